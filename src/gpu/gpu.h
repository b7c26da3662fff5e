/* What the rest of the library calls when a context's device is the GPU. Needs no Vulkan header. */
#ifndef IBL_GPU_GPU_H
#define IBL_GPU_GPU_H

#include "light/levels.h"

/* Below this roughness Charlie takes the GPU's walk seconds, for which a driver drops the device.
 */
#define IBL_GPU_LEAST_CHARLIE 0.07f

static inline bool ibl_is_too_narrow_for_gpu(const ibl_level_request *request)
{
    return request->lobe == IBL_LOBE_CHARLIE && request->roughness > 0 &&
           request->roughness < IBL_GPU_LEAST_CHARLIE;
}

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
