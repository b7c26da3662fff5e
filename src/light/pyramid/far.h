/* The Gaussians that are wider than the tiers', summed directly between two coarse sets of points.
 * Here the lobe has its true cosine and horizon. */
#ifndef IBL_LIGHT_PYRAMID_FAR_H
#define IBL_LIGHT_PYRAMID_FAR_H

#include "light/pyramid/stack.h"

/* A cell of the mesh above a plane's top tier, as a point of light. */
typedef struct ibl_far_light {
    float direction[3], flux[3];
    float stretch;
    uint32_t plane;
} ibl_far_light;

typedef struct ibl_far_lights {
    ibl_far_light *lights; /* in order of plane */
    size_t count, capacity;
} ibl_far_lights;

/* Of the planes of a far mesh's halves. */
static const float ibl_far_axes[2][3][3] = {{{1, 0, 0}, {0, 0, 1}, {0, 1, 0}},
                                            {{1, 0, 0}, {0, 0, 1}, {0, -1, 0}}};

ibl_status ibl_add_far_lights(ibl_context *context, const ibl_pyramid_plan *plan,
                              const ibl_stack *stack, ibl_far_lights *far);

/* Fills every level's far mesh. */
ibl_status ibl_fill_far_meshes(ibl_context *context, const ibl_pyramid_plan *plan,
                               const ibl_far_lights *far);

/* Fills four rows of `values`, which has the shape of the level's far mesh, under
 * the lobe c / |l - depth n|^4. */
IBL_DECLARE_KERNEL(void, ibl_sum_far_rows,
                   (const ibl_pyramid_plan *plan, const ibl_far_lights *far,
                    const ibl_pyramid_level *level, int32_t first, const ibl_mesh *values));

#endif
