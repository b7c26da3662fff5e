#include "gpu/device.h"

#include "spirv/filter.h"
#include "spirv/finish_to_buffer.h"
#include "spirv/finish_to_image.h"
#include "spirv/harmonics.h"
#include "spirv/sky.h"
#include "spirv/split_sum.h"
#include "spirv/spread.h"
#include "spirv/tree.h"

#include <string.h>

static const struct {
    const uint32_t *words;
    size_t size;
} kernels[IBL_KERNEL_COUNT] = {
    [IBL_KERNEL_TREE] = {spirv_tree, sizeof spirv_tree},
    [IBL_KERNEL_FILTER] = {spirv_filter, sizeof spirv_filter},
    [IBL_KERNEL_HARMONICS] = {spirv_harmonics, sizeof spirv_harmonics},
    [IBL_KERNEL_FINISH_TO_BUFFER] = {spirv_finish_to_buffer, sizeof spirv_finish_to_buffer},
    [IBL_KERNEL_FINISH_TO_IMAGE] = {spirv_finish_to_image, sizeof spirv_finish_to_image},
    [IBL_KERNEL_SPREAD] = {spirv_spread, sizeof spirv_spread},
    [IBL_KERNEL_SKY] = {spirv_sky, sizeof spirv_sky},
    [IBL_KERNEL_SPLIT_SUM] = {spirv_split_sum, sizeof spirv_split_sum},
};

/* We fill volk's table ourselves: its loader keeps every function in a global of the same name,
 * which would collide with an engine's own, and which two contexts would race to write. */
/* clang-format off */
#define DEVICE_FUNCTIONS(X)                                                                        \
    X(vkAllocateCommandBuffers) X(vkAllocateDescriptorSets) X(vkAllocateMemory)                    \
    X(vkBeginCommandBuffer) X(vkBindBufferMemory) X(vkBindImageMemory) X(vkCmdBindDescriptorSets)  \
    X(vkCmdBindPipeline) X(vkCmdCopyBufferToImage) X(vkCmdDispatch) X(vkCmdFillBuffer)             \
    X(vkCmdPipelineBarrier) X(vkCmdPushConstants) X(vkCmdSetEvent) X(vkCmdUpdateBuffer)            \
    X(vkCreateBuffer) X(vkCreateCommandPool) X(vkCreateComputePipelines) X(vkCreateDescriptorPool) \
    X(vkCreateDescriptorSetLayout) X(vkCreateEvent) X(vkCreateFence) X(vkCreateImage)              \
    X(vkCreateImageView) X(vkCreatePipelineLayout) X(vkCreateSampler) X(vkCreateShaderModule)      \
    X(vkDestroyBuffer) X(vkDestroyCommandPool) X(vkDestroyDescriptorPool)                          \
    X(vkDestroyDescriptorSetLayout) X(vkDestroyEvent) X(vkDestroyFence) X(vkDestroyImage)          \
    X(vkDestroyImageView) X(vkDestroyPipeline) X(vkDestroyPipelineLayout) X(vkDestroySampler)      \
    X(vkDestroyShaderModule) X(vkEndCommandBuffer) X(vkFreeMemory)                                 \
    X(vkGetBufferMemoryRequirements) X(vkGetDeviceQueue) X(vkGetEventStatus)                       \
    X(vkGetImageMemoryRequirements) X(vkMapMemory) X(vkQueueSubmit) X(vkQueueWaitIdle)             \
    X(vkResetCommandPool) X(vkResetEvent) X(vkResetFences) X(vkUpdateDescriptorSets)               \
    X(vkWaitForFences)
/* clang-format on */

static void load_functions(const ibl_vulkan_options *options, struct VolkDeviceTable *table)
{
    const PFN_vkGetDeviceProcAddr find = IBL_INSTANCE_FUNCTION(options, vkGetDeviceProcAddr);
#define LOAD(name) table->name = (PFN_##name)find(options->device, #name);
    DEVICE_FUNCTIONS(LOAD)
#undef LOAD
}

ibl_status ibl_gpu_check(ibl_context *context, VkResult result, const char *action)
{
    switch (result) {
    case VK_SUCCESS:
        return IBL_OK;
    case VK_ERROR_OUT_OF_DEVICE_MEMORY:
        return ibl_fail(context, IBL_ERROR_MEMORY, "cannot %s: the GPU is out of memory", action);
    case VK_ERROR_OUT_OF_HOST_MEMORY:
        return ibl_fail(context, IBL_ERROR_MEMORY, "cannot %s: out of memory", action);
    case VK_ERROR_DEVICE_LOST:
        return ibl_fail(context, IBL_ERROR_DEVICE, "cannot %s: the GPU was lost", action);
    default:
        return ibl_fail(context, IBL_ERROR_DEVICE, "cannot %s: Vulkan error %d", action, result);
    }
}

VkResult ibl_gpu_null_on_failure(VkResult result, void *handle)
{
    if (result != VK_SUCCESS)
        memset(handle, 0, sizeof(uint64_t)); /* the size of every handle that a device makes */
    return result;
}

/* Fills a structure that extends VkPhysicalDeviceProperties2. */
static void get_more_properties(const ibl_vulkan_options *options, void *more)
{
    VkPhysicalDeviceProperties2 properties = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, .pNext = more};
    IBL_INSTANCE_FUNCTION(options, vkGetPhysicalDeviceProperties2)
    (options->physical_device, &properties);
}

bool ibl_gpu_is_capable(const ibl_vulkan_options *options, VkPhysicalDeviceProperties *properties)
{
    IBL_INSTANCE_FUNCTION(options, vkGetPhysicalDeviceProperties)
    (options->physical_device, properties);
    if (properties->apiVersion < VK_API_VERSION_1_1 ||
        !IBL_INSTANCE_FUNCTION(options, vkGetPhysicalDeviceProperties2))
        return false;
    VkPhysicalDeviceSubgroupProperties subgroups = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES};
    get_more_properties(options, &subgroups);
    return subgroups.subgroupSize >= 4 && subgroups.supportedStages & VK_SHADER_STAGE_COMPUTE_BIT &&
           subgroups.supportedOperations & VK_SUBGROUP_FEATURE_ARITHMETIC_BIT;
}

VkDescriptorType ibl_gpu_descriptor_type(uint32_t binding)
{
    return binding == IBL_GPU_BINDING_SOURCE  ? VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE
           : binding == IBL_GPU_BINDING_IMAGE ? VK_DESCRIPTOR_TYPE_STORAGE_IMAGE
                                              : VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
}

/* Before Vulkan 1.3, a device states no limit on buffers but that on allocations. */
static VkDeviceSize largest_buffer(const ibl_vulkan_options *options, uint32_t api_version)
{
    VkPhysicalDeviceMaintenance4Properties buffers = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_4_PROPERTIES,
        .maxBufferSize = UINT64_MAX};
    VkPhysicalDeviceMaintenance3Properties allocations = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_3_PROPERTIES,
        .pNext = api_version >= VK_API_VERSION_1_3 ? &buffers : NULL};
    get_more_properties(options, &allocations);
    return IBL_MIN(allocations.maxMemoryAllocationSize, buffers.maxBufferSize);
}

static VkResult create_layouts(ibl_vulkan *vulkan)
{
    _Static_assert(sizeof(ibl_gpu_parameters) <= 128, "some devices take no more push constants");
    VkDescriptorSetLayoutBinding bindings[IBL_GPU_BINDINGS];
    for (uint32_t i = 0; i < IBL_GPU_BINDINGS; i++)
        bindings[i] = (VkDescriptorSetLayoutBinding){i, ibl_gpu_descriptor_type(i), 1,
                                                     VK_SHADER_STAGE_COMPUTE_BIT, NULL};
    const VkDescriptorSetLayoutCreateInfo set = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
        .bindingCount = IBL_GPU_BINDINGS,
        .pBindings = bindings};
    const VkPipelineLayoutCreateInfo pipeline = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
        .setLayoutCount = 1,
        .pSetLayouts = &vulkan->set_layout,
        .pushConstantRangeCount = 1,
        .pPushConstantRanges =
            &(VkPushConstantRange){VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(ibl_gpu_parameters)}};
    const VkResult result =
        IBL_GPU_CREATE(vulkan, vkCreateDescriptorSetLayout, &set, &vulkan->set_layout);
    if (result != VK_SUCCESS)
        return result;
    return IBL_GPU_CREATE(vulkan, vkCreatePipelineLayout, &pipeline, &vulkan->pipeline_layout);
}

ibl_status ibl_vulkan_create(ibl_context *context, const ibl_vulkan_options *options,
                             ibl_vulkan **vulkan)
{
    *vulkan = NULL;
    if (!options || !options->get_instance_proc_addr || !options->instance ||
        !options->physical_device || !options->device)
        return ibl_fail(context, IBL_ERROR_ARGUMENT,
                        "Vulkan needs vkGetInstanceProcAddr, an instance, a physical device and "
                        "a device");
    VkPhysicalDeviceProperties properties;
    if (!ibl_gpu_is_capable(options, &properties))
        return ibl_fail(context, IBL_ERROR_DEVICE, "%s lacks " IBL_GPU_NEEDS,
                        properties.deviceName);
    ibl_vulkan *created = ibl_alloc_zeroed(context, 1, sizeof *created);
    if (!created)
        return IBL_ERROR_MEMORY;
    created->device = options->device;
    created->pipeline_cache = options->pipeline_cache;
    created->limits = properties.limits;
    created->largest_buffer = largest_buffer(options, properties.apiVersion);
    IBL_INSTANCE_FUNCTION(options, vkGetPhysicalDeviceMemoryProperties)
    (options->physical_device, &created->memory);
    load_functions(options, &created->vk);
    const ibl_status status = ibl_gpu_check(context, create_layouts(created), "set up the GPU");
    if (status == IBL_OK)
        *vulkan = created;
    else
        ibl_vulkan_destroy(context, created);
    return status;
}

void ibl_vulkan_destroy(ibl_context *context, ibl_vulkan *vulkan)
{
    if (!vulkan)
        return;
    for (size_t i = 0; i < IBL_COUNT(vulkan->pipelines); i++)
        vulkan->vk.vkDestroyPipeline(vulkan->device, vulkan->pipelines[i], NULL);
    vulkan->vk.vkDestroyPipelineLayout(vulkan->device, vulkan->pipeline_layout, NULL);
    vulkan->vk.vkDestroyDescriptorSetLayout(vulkan->device, vulkan->set_layout, NULL);
    ibl_free(context, vulkan);
}

static VkResult compile(const ibl_vulkan *vulkan, ibl_gpu_program program, VkPipeline *pipeline)
{
    const VkShaderModuleCreateInfo code = {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                           .codeSize = kernels[program.kernel].size,
                                           .pCode = kernels[program.kernel].words};
    VkShaderModule module;
    VkResult result = IBL_GPU_CREATE(vulkan, vkCreateShaderModule, &code, &module);
    if (result != VK_SUCCESS)
        return result;
    const uint32_t values[] = {program.source_shape, program.target_shape, program.variant};
    VkSpecializationMapEntry entries[IBL_COUNT(values)];
    for (uint32_t i = 0; i < IBL_COUNT(values); i++)
        entries[i] = (VkSpecializationMapEntry){i, i * sizeof *values, sizeof *values};
    const VkComputePipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                  .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                  .module = module,
                  .pName = "main",
                  .pSpecializationInfo =
                      &(VkSpecializationInfo){IBL_COUNT(values), entries, sizeof values, values}},
        .layout = vulkan->pipeline_layout};
    result = vulkan->vk.vkCreateComputePipelines(vulkan->device, vulkan->pipeline_cache, 1, &info,
                                                 NULL, pipeline);
    vulkan->vk.vkDestroyShaderModule(vulkan->device, module, NULL);
    return result;
}

ibl_status ibl_gpu_pipeline(ibl_context *context, ibl_vulkan *vulkan, ibl_gpu_program program,
                            VkPipeline *pipeline)
{
    const size_t shapes = program.source_shape * IBL_GPU_SHAPES + program.target_shape;
    VkPipeline *kept =
        &vulkan->pipelines[(shapes * IBL_KERNEL_COUNT + program.kernel) * IBL_GPU_VARIANTS +
                           program.variant];
    if (!*kept)
        IBL_TRY(ibl_gpu_check(context, compile(vulkan, program, kept), "compile a shader"));
    *pipeline = *kept;
    return IBL_OK;
}
