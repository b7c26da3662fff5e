/* How the pyramid will filter a set of levels: its planes, its tiers, and each level's part in
 * them. Tiers are meshes whose spacing doubles; docs/method.md has the derivation. */
#ifndef IBL_LIGHT_PYRAMID_PLAN_H
#define IBL_LIGHT_PYRAMID_PLAN_H

#include "light/pyramid/plane.h"
#include "light/pyramid/pyramid.h"

#define IBL_MOST_TIERS 16
#define IBL_WIDEST_TASK 32       /* texels */
#define IBL_LOG_STEP 0.69314718f /* from each Gaussian's variance to the next */

/* Its lobe is proportional to c / |l - depth n|^4. */
typedef struct ibl_pyramid_level {
    const ibl_level_request *request;
    const ibl_lobe_plan *lobe;
    float alpha, depth;
    float scale,
        mirror_part;    /* as in ibl_lobe_plan, but for an alpha that may be under the floor */
    uint32_t finest;    /* the tier that it starts at */
    uint32_t task_side; /* texels */
    ibl_mesh far;       /* what the tiers leave out: the upper half of the sphere above the lower */
} ibl_pyramid_level;

typedef struct ibl_pyramid_plan {
    const ibl_filter_job *job;
    const ibl_light_points *points;
    float sin_rotation, cos_rotation;
    ibl_pyramid_level *levels;
    size_t level_count;
    ibl_plane *planes;
    uint32_t plane_count, tier_count;
    float spacing; /* of the finest tier */
} ibl_pyramid_plan;

/* Free the plan even after a failure. */
ibl_status ibl_plan_pyramid(ibl_context *context, const ibl_filter_job *job,
                            const ibl_light_points *points, ibl_pyramid_plan *plan);
void ibl_pyramid_plan_free(ibl_context *context, ibl_pyramid_plan *plan);

static inline float ibl_tier_spacing(const ibl_pyramid_plan *plan, uint32_t tier)
{
    return plan->spacing * (float)(1U << tier);
}

#endif
