/* A Vulkan device as the back end sees it: its functions, its limits and our pipelines. */
#ifndef IBL_GPU_DEVICE_H
#define IBL_GPU_DEVICE_H

#include <volk.h>

#include "base/context.h"
#include "gpu/parameters.h"
#include "iblkit/vulkan.h"

typedef enum ibl_gpu_kernel {
    IBL_KERNEL_TREE,
    IBL_KERNEL_FILTER,
    IBL_KERNEL_HARMONICS,
    IBL_KERNEL_FINISH_TO_BUFFER,
    IBL_KERNEL_FINISH_TO_IMAGE,
    IBL_KERNEL_SPREAD,
    IBL_KERNEL_SKY,
    IBL_KERNEL_SPLIT_SUM,
    IBL_KERNEL_COUNT
} ibl_gpu_kernel;

/* A kernel and its specialisation constants; see shaders/common.glsl. */
typedef struct ibl_gpu_program {
    ibl_gpu_kernel kernel;
    uint32_t source_shape, target_shape, variant;
} ibl_gpu_program;

struct ibl_vulkan {
    VkDevice device;
    struct VolkDeviceTable vk;
    VkPhysicalDeviceLimits limits;
    VkPhysicalDeviceMemoryProperties memory;
    VkDeviceSize largest_buffer;
    VkPipelineCache pipeline_cache;
    VkDescriptorSetLayout set_layout;
    VkPipelineLayout pipeline_layout;
    VkPipeline pipelines[IBL_GPU_SHAPES * IBL_GPU_SHAPES * IBL_KERNEL_COUNT * IBL_GPU_VARIANTS];
};

/* An instance's function, through `options`, an ibl_vulkan_options. */
#define IBL_INSTANCE_FUNCTION(options, name)                                                       \
    ((PFN_##name)(options)->get_instance_proc_addr((options)->instance, #name))

/* Turns a failure into a status and a message. `action` completes "cannot ...". */
ibl_status ibl_gpu_check(ibl_context *context, VkResult result, const char *action);

/* Calls a function that makes an object. Vulkan leaves the handle undefined after a failure; this
 * leaves it null, so that it may be destroyed. */
#define IBL_GPU_CREATE(vulkan, function, info, handle)                                             \
    ibl_gpu_null_on_failure((vulkan)->vk.function((vulkan)->device, info, NULL, handle), handle)
VkResult ibl_gpu_null_on_failure(VkResult result, void *handle);

#define IBL_GPU_NEEDS "Vulkan 1.1 and arithmetic in subgroups of four or more"

/* Whether options->physical_device has all that. */
bool ibl_gpu_is_capable(const ibl_vulkan_options *options, VkPhysicalDeviceProperties *properties);

VkDescriptorType ibl_gpu_descriptor_type(uint32_t binding);

/* The device keeps the pipeline. */
ibl_status ibl_gpu_pipeline(ibl_context *context, ibl_vulkan *vulkan, ibl_gpu_program program,
                            VkPipeline *pipeline);

#endif
