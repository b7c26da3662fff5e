/* Draws Gaussian splats: projected, sorted by depth and blended front to back. */
#ifndef IBL_RENDER_SPLATS_H
#define IBL_RENDER_SPLATS_H

#include "iblkit/scene.h"
#include "render/view.h"

/* Composites the splats of every node with the surfaces in `canvas`. Splats behind a surface show
 * through as far as its coverage lets them. Does nothing if the scene has none. */
ibl_status ibl_draw_splats(ibl_context *context, const ibl_scene *scene, const ibl_view *view,
                           const ibl_canvas *canvas);

#endif
