/* A camera and the picture that it fills: one for a render, and one for each face of a probe. */
#ifndef IBL_RENDER_VIEW_H
#define IBL_RENDER_VIEW_H

#include "render/vector.h"

/* A world point p has depth z = (p - origin) . forward, and lands at
 *     x = width / 2 + focal_x * (p - origin) . right / z
 *     y = height / 2 + focal_y * (p - origin) . down / z
 * without the division if the view is orthographic. Pixel centres are at halves. The axes are
 * orthonormal, of either handedness: a cube's faces are mirror images of a camera's. */
typedef struct ibl_view {
    float4 origin, right, down, forward;
    float focal_x, focal_y;
    float near_plane, far_plane; /* depths; the first may be 0, and the second INFINITY */
    bool orthographic;
    uint32_t width, height;
} ibl_view;

/* The view's width * height pixels, top row first. Splats are composited over `color`, where they
 * are nearer than `depth`; the background goes behind both afterwards. */
typedef struct ibl_canvas {
    float4 *color; /* linear radiance, premultiplied by the coverage in the fourth lane */
    float *depth;  /* of the nearest surface at each pixel's centre, or INFINITY */
} ibl_canvas;

#endif
