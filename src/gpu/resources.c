#include "gpu/resources.h"

#define EVERY_ACCESS (VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT)
#define MAPPABLE (VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT)

static uint32_t types_with(const ibl_vulkan *vulkan, VkMemoryPropertyFlags flags)
{
    uint32_t types = 0;
    for (uint32_t i = 0; i < vulkan->memory.memoryTypeCount; i++)
        if ((vulkan->memory.memoryTypes[i].propertyFlags & flags) == flags)
            types |= 1u << i;
    return types;
}

/* Vulkan promises a mappable type for every buffer and a device-local one for every resource, and
 * lists the plainest and fastest types first. */
static ibl_status allocate(ibl_context *context, const ibl_vulkan *vulkan,
                           const VkMemoryRequirements *needs, ibl_gpu_access access,
                           VkDeviceMemory *memory)
{
    uint32_t types =
        needs->memoryTypeBits &
        types_with(vulkan,
                   access == IBL_GPU_PRIVATE ? VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT : MAPPABLE);
    const uint32_t cached = types & types_with(vulkan, VK_MEMORY_PROPERTY_HOST_CACHED_BIT);
    if (access == IBL_GPU_HOST_READS && cached)
        types = cached;
    const VkMemoryAllocateInfo info = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                       .allocationSize = needs->size,
                                       .memoryTypeIndex = (uint32_t)__builtin_ctz(types)};
    const uint32_t heap = vulkan->memory.memoryTypes[info.memoryTypeIndex].heapIndex;
    return ibl_gpu_check(context,
                         needs->size > vulkan->memory.memoryHeaps[heap].size
                             ? VK_ERROR_OUT_OF_DEVICE_MEMORY
                             : IBL_GPU_CREATE(vulkan, vkAllocateMemory, &info, memory),
                         "allocate GPU memory");
}

ibl_status ibl_gpu_buffer_create(ibl_context *context, const ibl_vulkan *vulkan, VkDeviceSize size,
                                 ibl_gpu_access access, ibl_gpu_buffer *buffer)
{
    const struct VolkDeviceTable *vk = &vulkan->vk;
    const char *action = "create a GPU buffer";
    const VkBufferCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
        .size = size,
        .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
                 VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT};
    *buffer = (ibl_gpu_buffer){.size = size};
    if (size > vulkan->largest_buffer) /* even asking for too large a buffer is invalid */
        return ibl_fail(context, IBL_ERROR_LIMIT,
                        "a buffer of %.0f MiB is over the GPU's limit of %.0f MiB",
                        (double)size / (1 << 20), (double)vulkan->largest_buffer / (1 << 20));
    IBL_TRY(ibl_gpu_check(context, IBL_GPU_CREATE(vulkan, vkCreateBuffer, &info, &buffer->handle),
                          action));
    VkMemoryRequirements needs;
    vk->vkGetBufferMemoryRequirements(vulkan->device, buffer->handle, &needs);
    IBL_TRY(allocate(context, vulkan, &needs, access, &buffer->memory));
    VkResult result = vk->vkBindBufferMemory(vulkan->device, buffer->handle, buffer->memory, 0);
    if (result == VK_SUCCESS && access != IBL_GPU_PRIVATE)
        result = vk->vkMapMemory(vulkan->device, buffer->memory, 0, size, 0, &buffer->mapped);
    return ibl_gpu_check(context, result, action);
}

void ibl_gpu_buffer_free(const ibl_vulkan *vulkan, ibl_gpu_buffer *buffer)
{
    vulkan->vk.vkDestroyBuffer(vulkan->device, buffer->handle, NULL);
    vulkan->vk.vkFreeMemory(vulkan->device, buffer->memory, NULL);
    *buffer = (ibl_gpu_buffer){0};
}

ibl_status ibl_gpu_check_side(ibl_context *context, const ibl_vulkan *vulkan, const ibl_grid *grid)
{
    const uint32_t limit =
        IBL_MIN(1u << IBL_GPU_MAX_DEPTH, grid->layout == IBL_LAYOUT_CUBE
                                             ? vulkan->limits.maxImageDimensionCube
                                             : vulkan->limits.maxImageDimension2D);
    if (grid->width > limit || grid->height > limit)
        return ibl_fail(context, IBL_ERROR_LIMIT, "%ux%u is over the GPU's limit of %u on a side",
                        grid->width, grid->height, limit);
    return IBL_OK;
}

static ibl_status create_view(ibl_context *context, const ibl_vulkan *vulkan, VkImage image,
                              VkImageViewType type, VkFormat format, VkImageSubresourceRange range,
                              VkImageView *view)
{
    const VkImageViewCreateInfo info = {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                        .image = image,
                                        .viewType = type,
                                        .format = format,
                                        .subresourceRange = range};
    return ibl_gpu_check(context, IBL_GPU_CREATE(vulkan, vkCreateImageView, &info, view),
                         "create an image view");
}

ibl_status ibl_gpu_view_faces(ibl_context *context, const ibl_vulkan *vulkan, VkImage image,
                              VkFormat format, VkImageSubresourceLayers faces, VkImageView *view)
{
    const VkImageSubresourceRange range = {faces.aspectMask, faces.mipLevel, 1,
                                           faces.baseArrayLayer, faces.layerCount};
    return create_view(context, vulkan, image, VK_IMAGE_VIEW_TYPE_2D_ARRAY, format, range, view);
}

static VkImageSubresourceRange whole_image(void)
{
    return (VkImageSubresourceRange){VK_IMAGE_ASPECT_COLOR_BIT, 0, VK_REMAINING_MIP_LEVELS, 0,
                                     VK_REMAINING_ARRAY_LAYERS};
}

static ibl_status create_sampler(ibl_context *context, const ibl_vulkan *vulkan, ibl_layout layout,
                                 VkSampler *sampler)
{
    const VkSamplerAddressMode clamp = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE;
    const VkSamplerCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
        .magFilter = VK_FILTER_LINEAR,
        .minFilter = VK_FILTER_LINEAR,
        .mipmapMode = VK_SAMPLER_MIPMAP_MODE_LINEAR,
        .addressModeU = layout == IBL_LAYOUT_PANORAMA ? VK_SAMPLER_ADDRESS_MODE_REPEAT : clamp,
        .addressModeV = clamp,
        .addressModeW = clamp,
        .maxLod = VK_LOD_CLAMP_NONE};
    return ibl_gpu_check(context, IBL_GPU_CREATE(vulkan, vkCreateSampler, &info, sampler),
                         "create a sampler");
}

ibl_status ibl_gpu_texture_create(ibl_context *context, const ibl_vulkan *vulkan,
                                  const ibl_grid *grid, uint32_t level_count, VkFormat format,
                                  ibl_vulkan_texture *texture)
{
    const struct VolkDeviceTable *vk = &vulkan->vk;
    const char *action = "create a GPU image";
    const bool is_cube = grid->layout == IBL_LAYOUT_CUBE;
    *texture = (ibl_vulkan_texture){.width = grid->width,
                                    .height = grid->height,
                                    .faces = ibl_grid_faces(grid),
                                    .level_count = level_count};
    IBL_TRY(ibl_gpu_check_side(context, vulkan, grid));
    const VkImageCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
        .flags = is_cube ? VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT : 0,
        .imageType = VK_IMAGE_TYPE_2D,
        .format = format,
        .extent = {grid->width, grid->height, 1},
        .mipLevels = level_count,
        .arrayLayers = texture->faces,
        .samples = VK_SAMPLE_COUNT_1_BIT,
        .usage = VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_STORAGE_BIT |
                 VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT};
    IBL_TRY(ibl_gpu_check(context, IBL_GPU_CREATE(vulkan, vkCreateImage, &info, &texture->image),
                          action));
    VkMemoryRequirements needs;
    vk->vkGetImageMemoryRequirements(vulkan->device, texture->image, &needs);
    IBL_TRY(allocate(context, vulkan, &needs, IBL_GPU_PRIVATE, &texture->memory));
    IBL_TRY(ibl_gpu_check(context,
                          vk->vkBindImageMemory(vulkan->device, texture->image, texture->memory, 0),
                          action));
    IBL_TRY(create_view(context, vulkan, texture->image,
                        is_cube ? VK_IMAGE_VIEW_TYPE_CUBE : VK_IMAGE_VIEW_TYPE_2D, format,
                        whole_image(), &texture->view));
    return create_sampler(context, vulkan, grid->layout, &texture->sampler);
}

void ibl_vulkan_texture_free(const ibl_vulkan *vulkan, ibl_vulkan_texture *texture)
{
    vulkan->vk.vkDestroySampler(vulkan->device, texture->sampler, NULL);
    vulkan->vk.vkDestroyImageView(vulkan->device, texture->view, NULL);
    vulkan->vk.vkDestroyImage(vulkan->device, texture->image, NULL);
    vulkan->vk.vkFreeMemory(vulkan->device, texture->memory, NULL);
    *texture = (ibl_vulkan_texture){0};
}

static void record_barrier(const ibl_vulkan *vulkan, VkCommandBuffer commands,
                           VkPipelineStageFlags stages, const VkImageMemoryBarrier *image)
{
    const VkMemoryBarrier memory = {.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                                    .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                                    .dstAccessMask = EVERY_ACCESS};
    vulkan->vk.vkCmdPipelineBarrier(commands, stages, stages, 0, 1, &memory, 0, NULL, image != NULL,
                                    image);
}

void ibl_gpu_between_kernels(const ibl_vulkan *vulkan, VkCommandBuffer commands)
{
    record_barrier(vulkan, commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, NULL);
}

void ibl_gpu_between_commands(const ibl_vulkan *vulkan, VkCommandBuffer commands)
{
    record_barrier(vulkan, commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, NULL);
}

void ibl_gpu_change_layout(const ibl_vulkan *vulkan, VkCommandBuffer commands, VkImage image,
                           VkImageLayout from, VkImageLayout to)
{
    const VkImageMemoryBarrier change = {.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                         .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                                         .dstAccessMask = EVERY_ACCESS,
                                         .oldLayout = from,
                                         .newLayout = to,
                                         .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                         .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                         .image = image,
                                         .subresourceRange = whole_image()};
    record_barrier(vulkan, commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, &change);
}
