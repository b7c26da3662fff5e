/* What the rest of the library calls when a context's device is the GPU. Needs no Vulkan header. */
#ifndef IBL_GPU_GPU_H
#define IBL_GPU_GPU_H

#include "light/levels.h"

#ifdef IBL_HAS_VULKAN

/* As ibl_compute_levels. */
ibl_status ibl_gpu_compute_levels(ibl_context *context, const ibl_environment *environment,
                                  const ibl_level_request *requests, size_t count,
                                  ibl_summary *summary);

/* Fills the RGBA32F texels of ibl_split_sum. */
ibl_status ibl_gpu_split_sum(ibl_context *context, ibl_masking masking, uint32_t size,
                             float *texels);

#else

#define ibl_gpu_compute_levels(context, ...)                                                       \
    ibl_fail(context, IBL_ERROR_DEVICE, "no usable GPU: this build has no Vulkan back end")
#define ibl_gpu_split_sum ibl_gpu_compute_levels

#endif

#endif
