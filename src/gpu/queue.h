/* Recording commands, running them and waiting: for bakes and uploads, never for a frame. */
#ifndef IBL_GPU_QUEUE_H
#define IBL_GPU_QUEUE_H

#include "gpu/device.h"

typedef struct ibl_gpu_queue {
    const ibl_vulkan *vulkan;
    VkQueue handle;
    VkCommandPool pool;
    VkFence fence;
    VkCommandBuffer commands; /* always open for recording */
} ibl_gpu_queue;

/* Close the queue even if this fails. */
ibl_status ibl_gpu_queue_open(ibl_context *context, const ibl_vulkan *vulkan, VkQueue handle,
                              uint32_t family, ibl_gpu_queue *queue);

/* Drops any commands that have not been run. A zeroed queue may be closed. */
void ibl_gpu_queue_close(ibl_gpu_queue *queue);

/* Runs what has been recorded, and returns when the host can read its results. */
ibl_status ibl_gpu_queue_run(ibl_context *context, ibl_gpu_queue *queue);

#endif
