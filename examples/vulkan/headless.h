/* What an engine has already: a device, a queue and a command buffer. Any failure ends the program.
 */
#ifndef HEADLESS_H
#define HEADLESS_H

#include <iblkit/vulkan.h>

typedef struct headless {
    VkInstance instance;
    VkPhysicalDevice physical_device;
    VkDevice device;
    uint32_t queue_family;
    VkQueue queue;
    VkCommandPool pool;
    VkCommandBuffer commands; /* of the current frame */

    ibl_context *context;
    ibl_vulkan *vulkan;
} headless;

headless headless_open(void);
void headless_close(headless *gpu);

void headless_begin_frame(const headless *gpu);
/* Submits the frame, and waits until the host can read its results. */
void headless_end_frame(const headless *gpu);

void check_vulkan(VkResult result);
void check_iblkit(const headless *gpu, ibl_status status);

VkDeviceMemory headless_allocate(const headless *gpu, VkMemoryRequirements needs,
                                 VkMemoryPropertyFlags flags);

typedef struct mapped_buffer {
    VkBuffer handle;
    VkDeviceMemory memory;
    void *bytes;
} mapped_buffer;

mapped_buffer mapped_buffer_create(const headless *gpu, VkDeviceSize size,
                                   VkBufferUsageFlags usage);
void mapped_buffer_destroy(const headless *gpu, mapped_buffer *buffer);

/* Uploads any texture as RGBA16F. */
ibl_vulkan_texture headless_upload(const headless *gpu, const ibl_texture *texture);

#endif
