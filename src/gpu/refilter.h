#ifndef IBL_GPU_REFILTER_H
#define IBL_GPU_REFILTER_H

#include "gpu/job.h"
#include "gpu/resources.h"

struct ibl_vulkan_refilter {
    ibl_vulkan_lighting lighting;
    VkImageView source_view, level_views[IBL_MAX_LEVELS];
    ibl_gpu_buffer tree, samples, sh, overflowing_blocks;
    ibl_gpu_job job;
    uint32_t first_visible_step; /* from here on, the job writes the lighting */
    uint32_t slices, slices_left;
    bool has_started;
};

#endif
