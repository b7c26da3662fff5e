/* Splats as the camera sees them: ellipses with one colour each. */
#ifndef IBL_RENDER_SPLAT_PROJECT_H
#define IBL_RENDER_SPLAT_PROJECT_H

#include "iblkit/splats.h"
#include "render/view.h"

/* Fainter than this, a splat is not drawn. */
#define IBL_LEAST_SPLAT_ALPHA (1.0f / 255)

/* At an offset (u, v) from (x, y), log2(alpha) = log_opacity + uu u^2 + uv u v + vv v^2. */
typedef struct ibl_ellipse {
    float x, y;
    float uu, uv, vv, log_opacity;
    float depth;
    float color[3];       /* sRGB-encoded */
    uint16_t left, right; /* the first and the last column that it touches */
} ibl_ellipse;

/* What finding and sorting an ellipse needs, apart so that a scan reads little. */
typedef struct ibl_ellipse_rows {
    uint16_t top, bottom;
    uint32_t order; /* rises with distance */
} ibl_ellipse_rows;

/* Writes those of the splats, placed by `world`, that show in the view. Returns how many. */
uint32_t ibl_project_splats(const ibl_splats *splats, const float world[16], const ibl_view *view,
                            ibl_ellipse *ellipses, ibl_ellipse_rows *rows);

#endif
