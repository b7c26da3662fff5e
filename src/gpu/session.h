/* The Vulkan instance and device that a context opens for itself, on first use. */
#ifndef IBL_GPU_SESSION_H
#define IBL_GPU_SESSION_H

#include "gpu/job.h"
#include "gpu/queue.h"

typedef struct ibl_gpu_session {
    ibl_vulkan_options handles;
    VkPhysicalDeviceProperties properties;
    uint32_t queue_family;
    VkQueue queue;
    ibl_vulkan *vulkan;
} ibl_gpu_session;

/* Finds the system's Vulkan loader. It stays loaded: drivers leave threads and exit handlers. */
ibl_status ibl_gpu_find_loader(ibl_context *context, PFN_vkGetInstanceProcAddr *loader);

/* Sets context->gpu to a session on the best device that `loader` offers. */
ibl_status ibl_gpu_session_open(ibl_context *context, PFN_vkGetInstanceProcAddr loader);

/* Runs `work` on the context's session. If the device fails, the next call opens it afresh. */
ibl_status ibl_gpu_with_queue(ibl_context *context,
                              ibl_status (*work)(ibl_context *context, ibl_gpu_queue *queue,
                                                 void *data),
                              void *data);

/* Runs a job in submissions that are each far too short to trip a watchdog, and clears it. */
ibl_status ibl_gpu_run_job(ibl_context *context, ibl_gpu_queue *queue, ibl_gpu_job *job);

#endif
