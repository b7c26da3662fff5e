/* Buffers, images and barriers. A zeroed or half-made resource may be freed. */
#ifndef IBL_GPU_RESOURCES_H
#define IBL_GPU_RESOURCES_H

#include "gpu/device.h"
#include "sphere/grid.h"

/* The layouts of an image that shaders sample, and of one that is being copied to. */
#define IBL_GPU_READABLE VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL
#define IBL_GPU_WRITABLE VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL

typedef enum ibl_gpu_access {
    IBL_GPU_PRIVATE,
    IBL_GPU_HOST_WRITES,
    IBL_GPU_HOST_READS
} ibl_gpu_access;

typedef struct ibl_gpu_buffer {
    VkBuffer handle;
    VkDeviceMemory memory;
    VkDeviceSize size;
    void *mapped; /* coherent; NULL if private */
} ibl_gpu_buffer;

/* For storage, uniforms and copies. */
ibl_status ibl_gpu_buffer_create(ibl_context *context, const ibl_vulkan *vulkan, VkDeviceSize size,
                                 ibl_gpu_access access, ibl_gpu_buffer *buffer);
void ibl_gpu_buffer_free(const ibl_vulkan *vulkan, ibl_gpu_buffer *buffer);

static inline VkDescriptorBufferInfo ibl_gpu_whole(const ibl_gpu_buffer *buffer)
{
    return (VkDescriptorBufferInfo){buffer->handle, 0, buffer->size};
}

ibl_status ibl_gpu_check_side(ibl_context *context, const ibl_vulkan *vulkan, const ibl_grid *grid);

/* An image that can be sampled, stored to and copied, as ibl_vulkan_texture describes it but in
 * `format` and in no layout yet. */
ibl_status ibl_gpu_texture_create(ibl_context *context, const ibl_vulkan *vulkan,
                                  const ibl_grid *grid, uint32_t level_count, VkFormat format,
                                  ibl_vulkan_texture *texture);

/* The view that kernels take: one level, with a layer for each face. */
ibl_status ibl_gpu_view_faces(ibl_context *context, const ibl_vulkan *vulkan, VkImage image,
                              VkFormat format, VkImageSubresourceLayers faces, VkImageView *view);

static inline VkImageSubresourceLayers ibl_gpu_faces(uint32_t level, uint32_t first, uint32_t count)
{
    return (VkImageSubresourceLayers){VK_IMAGE_ASPECT_COLOR_BIT, level, first, count};
}

/* Orders earlier kernels before later ones. */
void ibl_gpu_between_kernels(const ibl_vulkan *vulkan, VkCommandBuffer commands);

/* Orders every earlier command before every later one. */
void ibl_gpu_between_commands(const ibl_vulkan *vulkan, VkCommandBuffer commands);

/* The same, and changes the layout of a whole image. */
void ibl_gpu_change_layout(const ibl_vulkan *vulkan, VkCommandBuffer commands, VkImage image,
                           VkImageLayout from, VkImageLayout to);

#endif
