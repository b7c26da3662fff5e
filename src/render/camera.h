/* Places a view, and makes its rays. */
#ifndef IBL_RENDER_CAMERA_H
#define IBL_RENDER_CAMERA_H

#include "render/view.h"
#include "render/world.h"

/* A cone: its width at distance t is width + spread * t. The direction is a unit vector. */
typedef struct ibl_ray {
    float4 origin, direction;
    float start, end;
    float width, spread;
} ibl_ray;

ibl_status ibl_frame_view(ibl_context *context, const ibl_scene *scene, const ibl_world *world,
                          const ibl_framing *framing, uint32_t width, uint32_t height,
                          ibl_view *view);

/* A face of the standard cube. */
ibl_view ibl_cube_face_view(float4 origin, uint32_t face, uint32_t size);

/* Through (x, y), in pixels from the top left corner. `width` is in pixels too. */
IBL_INLINE ibl_ray ibl_view_ray(const ibl_view *view, float x, float y, float width)
{
    const float4 offset = view->right * ((x - 0.5f * (float)view->width) / view->focal_x) +
                          view->down * ((y - 0.5f * (float)view->height) / view->focal_y);
    const float pixel = width / view->focal_y;
    if (view->orthographic)
        return (ibl_ray){view->origin + offset, view->forward, view->near_plane,
                         view->far_plane,       pixel,         0};
    const float4 toward = view->forward + offset;
    const float slant = length3(toward);
    return (ibl_ray){
        view->origin, toward / slant, view->near_plane * slant, view->far_plane * slant, 0,
        pixel / slant};
}

#endif
