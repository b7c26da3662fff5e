/* Which kernels run for a tree or a level, with what parameters and how many workgroups. */
#ifndef IBL_GPU_PLAN_H
#define IBL_GPU_PLAN_H

#include "gpu/device.h"
#include "light/levels.h"

#define IBL_GPU_MAX_TREE_PASSES IBL_DIV_UP(IBL_GPU_MAX_DEPTH, IBL_GPU_TREE_DEPTHS)
#define IBL_GPU_TEXEL_BYTES (4 * sizeof(float))

typedef struct ibl_gpu_pass {
    ibl_gpu_program program;
    ibl_gpu_parameters parameters;
    uint32_t group_count; /* 0: there is nothing to do */
    uint64_t group_cost;  /* an estimate, where summing one node for one texel costs 1 */
} ibl_gpu_pass;

typedef struct ibl_gpu_tree_plan {
    ibl_grid grid;
    double rotation;
    ibl_gpu_source source;
    VkDeviceSize bytes;
    ibl_gpu_pass passes[IBL_GPU_MAX_TREE_PASSES];
} ibl_gpu_tree_plan;

/* The tree over a source that suits all the requests. Their texels are not read. */
ibl_gpu_tree_plan ibl_gpu_plan_tree(const ibl_grid *grid, double rotation, float gain,
                                    const ibl_level_request *requests, size_t count);

ibl_gpu_pass ibl_gpu_plan_harmonics(const ibl_gpu_tree_plan *tree, bool is_windowed);

typedef struct ibl_gpu_level_plan {
    ibl_gpu_pass filter, finish;
    VkDeviceSize sample_bytes; /* that pass from one to the other */
} ibl_gpu_level_plan;

ibl_gpu_region ibl_gpu_whole_region(const ibl_grid *grid);

static inline size_t ibl_gpu_region_texels(const ibl_gpu_region *region)
{
    return (size_t)region->grid.width * region->row_count * region->face_count;
}

/* The filtered samples on a side of each texel: 0 if the level is unfiltered, and more than 1 if
 * its lobe is averaged. */
uint32_t ibl_gpu_samples_per_side(const ibl_level_request *request);

/* `finish` is the kernel that writes the region. */
ibl_gpu_level_plan ibl_gpu_plan_level(const ibl_gpu_tree_plan *tree,
                                      const ibl_level_request *request, ibl_gpu_region region,
                                      ibl_gpu_kernel finish);

/* Follows `finish`, which writes a whole level to an image, and has it mark what overflows. */
ibl_gpu_pass ibl_gpu_plan_spread(ibl_gpu_pass *finish);

ibl_gpu_pass ibl_gpu_plan_sky(const ibl_grid *grid);

ibl_gpu_pass ibl_gpu_plan_split_sum(ibl_masking masking, ibl_gpu_region region);

#endif
