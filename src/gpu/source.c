#include "gpu/source.h"

#include "base/simd.h"
#include "gpu/plan.h"

#include <math.h>
#include <pthread.h>
#include <string.h>

#define STAGING_BYTES (32u << 20)
#define MOST_SLOTS 8

/* Threads fill the staging buffer's slots at once, and take turns to send them. */
typedef struct sender {
    ibl_sink sink;
    VkImage image;
    ibl_gpu_buffer staging;
    VkDeviceSize slot_bytes;
    uint32_t slot_count;
    pthread_mutex_t slot_locks[MOST_SLOTS];
    pthread_mutex_t lock; /* over what follows */
    ibl_gpu_queue *queue;
    ibl_status status; /* after a failure the command buffer is unusable */
} sender;

static void interleave(const ibl_band *band, float *texels)
{
    for (uint32_t y = 0; y < band->row_count; y++) {
        const float *red = ibl_band_row(band, 0, y), *green = ibl_band_row(band, 1, y);
        const float *blue = ibl_band_row(band, 2, y);
        for (uint32_t x = 0; x < band->width; x++, texels += 4)
            memcpy(texels, &(float4){red[x], green[x], blue[x], 1}, sizeof(float4));
    }
}

float ibl_gpu_gain(const ibl_summary *summary)
{
    int exponent = 0;
    (void)frexpf(fmaxf(summary->max[0], fmaxf(summary->max[1], summary->max[2])), &exponent);
    return ldexpf(1, -IBL_MIN(IBL_MAX(exponent, -100), 100));
}

static ibl_status copy_to_image(ibl_context *context, sender *s, const ibl_scanned_band *band,
                                VkDeviceSize offset)
{
    const VkBufferImageCopy copy = {.bufferOffset = offset,
                                    .imageSubresource = ibl_gpu_faces(0, band->face, 1),
                                    .imageOffset = {0, (int32_t)band->face_row, 0},
                                    .imageExtent = {band->pixels.width, band->pixels.row_count, 1}};
    s->queue->vulkan->vk.vkCmdCopyBufferToImage(s->queue->commands, s->staging.handle, s->image,
                                                IBL_GPU_WRITABLE, 1, &copy);
    return ibl_gpu_queue_run(context, s->queue);
}

static ibl_status send_band(ibl_context *context, ibl_sink *sink, const ibl_scanned_band *band,
                            void *scratch)
{
    (void)scratch;
    sender *s = (sender *)sink;
    const uint32_t slot = band->index % s->slot_count;
    pthread_mutex_lock(&s->slot_locks[slot]);
    interleave(&band->pixels, (float *)s->staging.mapped + slot * s->slot_bytes / sizeof(float));
    pthread_mutex_lock(&s->lock);
    if (s->status == IBL_OK)
        s->status = copy_to_image(context, s, band, slot * s->slot_bytes);
    const ibl_status status = s->status;
    pthread_mutex_unlock(&s->lock);
    pthread_mutex_unlock(&s->slot_locks[slot]);
    return status;
}

static ibl_status send_bands(ibl_context *context, const ibl_environment *environment, sender *s,
                             ibl_summary *summary)
{
    const ibl_vulkan *vulkan = s->queue->vulkan;
    IBL_TRY(ibl_gpu_buffer_create(context, vulkan, s->slot_count * s->slot_bytes,
                                  IBL_GPU_HOST_WRITES, &s->staging));
    ibl_gpu_change_layout(vulkan, s->queue->commands, s->image, VK_IMAGE_LAYOUT_UNDEFINED,
                          IBL_GPU_WRITABLE);
    IBL_TRY(ibl_scan(context, environment, (ibl_sink *[]){&s->sink}, 1, summary));
    ibl_gpu_change_layout(vulkan, s->queue->commands, s->image, IBL_GPU_WRITABLE, IBL_GPU_READABLE);
    return ibl_gpu_queue_run(context, s->queue);
}

ibl_status ibl_gpu_send_environment(ibl_context *context, ibl_gpu_queue *queue,
                                    const ibl_environment *environment, VkImage image,
                                    ibl_summary *summary)
{
    const ibl_grid *grid = &environment->grid;
    sender s = {.sink = {.consume = send_band},
                .image = image,
                .slot_bytes = IBL_GPU_TEXEL_BYTES * grid->width * ibl_scan_band_rows(grid),
                .lock = PTHREAD_MUTEX_INITIALIZER,
                .queue = queue};
    const uint32_t useful = IBL_MIN(ibl_context_threads(context), MOST_SLOTS);
    s.slot_count = (uint32_t)IBL_MIN(IBL_DIV_UP(STAGING_BYTES, s.slot_bytes), useful);
    for (uint32_t i = 0; i < s.slot_count; i++)
        pthread_mutex_init(&s.slot_locks[i], NULL);
    const ibl_status status = send_bands(context, environment, &s, summary);
    for (uint32_t i = 0; i < s.slot_count; i++)
        pthread_mutex_destroy(&s.slot_locks[i]);
    pthread_mutex_destroy(&s.lock);
    ibl_gpu_buffer_free(queue->vulkan, &s.staging);
    return status;
}
