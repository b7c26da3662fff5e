/* One plane's tiers: its light on each, and each level's sum of the blurs of that light. */
#ifndef IBL_LIGHT_PYRAMID_STACK_H
#define IBL_LIGHT_PYRAMID_STACK_H

#include "light/pyramid/plan.h"

typedef struct ibl_stack {
    const ibl_plane *plane;
    /* Radiance times area on the plane. The mesh above the top tier is sharpened. */
    ibl_mesh light[IBL_MOST_TIERS + 1];
    /* For each level: a tier's blurs and all coarser ones', without the square of the stretch. */
    ibl_mesh (*sums)[IBL_MOST_TIERS];
    float *cells, *scratch;
    size_t bytes;        /* of the cells */
    size_t scratch_size; /* floats for each worker */
} ibl_stack;

/* With room for any of the plan's planes. Stacks that are filled together use the first one's
 * scratch, which must be for all the `workers`. Free the stack even after a failure. */
ibl_status ibl_stack_create(ibl_context *context, const ibl_pyramid_plan *plan, uint32_t workers,
                            ibl_stack *stack);
void ibl_stack_free(ibl_context *context, ibl_stack *stack);

/* One for each of the planes, with every step shared among the threads. */
ibl_status ibl_fill_stacks(ibl_context *context, const ibl_pyramid_plan *plan,
                           const ibl_plane *planes, ibl_stack *stacks, size_t count);

/* Shares the light of the piece's rows from `first` to before `end` among the cells. */
IBL_DECLARE_KERNEL(void, ibl_deposit_rows,
                   (const ibl_light_points *points, const ibl_plane *plane, uint32_t first,
                    uint32_t end, const ibl_mesh *light));

#define IBL_BLUR_ROWS 4
#define IBL_SCRATCH_ROWS (3 * IBL_BLUR_ROWS + 1)

/* Floats of scratch that the kernels below need. */
static inline size_t ibl_row_scratch(const ibl_mesh *mesh)
{
    return ((size_t)mesh->width + (size_t)4 * IBL_MESH_MARGIN) * 4 * IBL_SCRATCH_ROWS;
}

/* One row of what depositing on the coarser mesh would have given. */
IBL_DECLARE_KERNEL(void, ibl_coarsen_row,
                   (const ibl_mesh *fine, const ibl_mesh *coarse, int32_t y, float *scratch));

/* IBL_BLUR_ROWS rows of a tier's sums, once the coarser tier's are complete. */
IBL_DECLARE_KERNEL(void, ibl_blur_rows,
                   (const ibl_pyramid_plan *plan, const ibl_stack *stack, uint32_t tier, int32_t y,
                    float *scratch));

/* Undoes the blur of one B-spline, for a smooth function. `to` has the mesh's size. */
IBL_DECLARE_KERNEL(void, ibl_sharpen, (const ibl_mesh *from, float *to, float *scratch));

#endif
