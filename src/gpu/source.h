/* An environment's pixels on the GPU. */
#ifndef IBL_GPU_SOURCE_H
#define IBL_GPU_SOURCE_H

#include "gpu/queue.h"
#include "gpu/resources.h"
#include "sphere/scan.h"

#define IBL_GPU_SOURCE_FORMAT VK_FORMAT_R32G32B32A32_SFLOAT

/* The power of two that brings the brightest value near 1. */
float ibl_gpu_gain(const ibl_summary *summary);

/* Streams the environment into `image`, which has its grid and that format, through a small buffer.
 * Leaves it readable. */
ibl_status ibl_gpu_send_environment(ibl_context *context, ibl_gpu_queue *queue,
                                    const ibl_environment *environment, VkImage image,
                                    ibl_summary *summary);

#endif
