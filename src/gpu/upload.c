#include "format/encode.h"
#include "gpu/queue.h"
#include "gpu/resources.h"
#include "iblkit/encode.h"

#include <string.h>

typedef struct upload {
    ibl_texture halves;
    ibl_gpu_buffer staging;
    ibl_gpu_queue queue;
} upload;

static ibl_status check_levels(ibl_context *context, const ibl_texture *source)
{
    IBL_TRY(ibl_check_texture(context, source));
    const uint32_t width = source->levels[0].width, height = source->levels[0].height;
    for (uint32_t l = 0; l < source->level_count; l++)
        if ((width | height) >> l == 0 || source->levels[l].width != IBL_MAX(width >> l, 1) ||
            source->levels[l].height != IBL_MAX(height >> l, 1))
            return ibl_fail(context, IBL_ERROR_ARGUMENT,
                            "level %u of the texture to upload is not half of the one before", l);
    return IBL_OK;
}

static ibl_status copy_levels(ibl_context *context, const ibl_texture *halves, upload *u,
                              VkImage image)
{
    const ibl_vulkan *vulkan = u->queue.vulkan;
    VkBufferImageCopy copies[IBL_MAX_LEVELS] = {0};
    VkDeviceSize size = 0;
    for (uint32_t l = 0; l < halves->level_count; l++) {
        const ibl_level *level = &halves->levels[l];
        copies[l] = (VkBufferImageCopy){.bufferOffset = size,
                                        .imageSubresource = ibl_gpu_faces(l, 0, halves->faces),
                                        .imageExtent = {level->width, level->height, 1}};
        size += level->size;
    }
    IBL_TRY(ibl_gpu_buffer_create(context, vulkan, size, IBL_GPU_HOST_WRITES, &u->staging));
    for (uint32_t l = 0; l < halves->level_count; l++)
        memcpy((uint8_t *)u->staging.mapped + copies[l].bufferOffset, halves->levels[l].pixels,
               halves->levels[l].size);
    ibl_gpu_change_layout(vulkan, u->queue.commands, image, VK_IMAGE_LAYOUT_UNDEFINED,
                          IBL_GPU_WRITABLE);
    vulkan->vk.vkCmdCopyBufferToImage(u->queue.commands, u->staging.handle, image, IBL_GPU_WRITABLE,
                                      halves->level_count, copies);
    ibl_gpu_change_layout(vulkan, u->queue.commands, image, IBL_GPU_WRITABLE, IBL_GPU_READABLE);
    return ibl_gpu_queue_run(context, &u->queue);
}

static ibl_status send_texture(ibl_context *context, const ibl_texture *source, upload *u,
                               ibl_vulkan_texture *texture)
{
    IBL_TRY(check_levels(context, source));
    const ibl_grid grid = {source->layout, source->levels[0].width, source->levels[0].height, 0};
    IBL_TRY(ibl_gpu_texture_create(context, u->queue.vulkan, &grid, source->level_count,
                                   VK_FORMAT_R16G16B16A16_SFLOAT, texture));
    IBL_TRY(ibl_texture_encode(context, source, IBL_ENCODING_RGBA16F, (ibl_frame){0}, &u->halves));
    return copy_levels(context, &u->halves, u, texture->image);
}

ibl_status ibl_vulkan_upload(ibl_context *context, const ibl_vulkan *vulkan, VkQueue queue,
                             uint32_t queue_family, const ibl_texture *source,
                             ibl_vulkan_texture *texture)
{
    upload u = {0};
    *texture = (ibl_vulkan_texture){0};
    ibl_status status = ibl_gpu_queue_open(context, vulkan, queue, queue_family, &u.queue);
    if (status == IBL_OK)
        status = send_texture(context, source, &u, texture);
    ibl_gpu_queue_close(&u.queue);
    ibl_gpu_buffer_free(vulkan, &u.staging);
    ibl_texture_free(context, &u.halves);
    if (status != IBL_OK)
        ibl_vulkan_texture_free(vulkan, texture);
    return status;
}
