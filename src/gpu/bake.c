/* Levels for the host: the source goes up, and each level comes back a region at a time. */
#include "gpu/gpu.h"

#include "base/parallel.h"
#include "gpu/session.h"
#include "gpu/source.h"
#include "light/lobe.h"

#include <pthread.h>
#include <string.h>

/* The most in a region, unless one row has more. */
#define REGION_TEXELS (1u << 18)
#define REGION_SAMPLES (1u << 20)
/* Threads take turns on the GPU, and copy their results out at once. */
#define MOST_WORKERS 8

typedef struct part {
    const ibl_level_request *request;
    ibl_gpu_region region;
} part;

typedef struct bake {
    const ibl_environment *environment;
    const ibl_level_request *requests;
    size_t request_count;
    ibl_summary summary;

    ibl_context *context;
    pthread_mutex_t lock; /* held by the thread whose turn it is */
    ibl_status status;    /* after a failure the command buffer is unusable */
    ibl_gpu_queue *queue;
    ibl_gpu_job job;
    ibl_gpu_tree_plan plan;
    ibl_vulkan_texture source;
    ibl_gpu_buffer tree, samples, results;
    VkDeviceSize result_bytes; /* for each worker */
    ibl_gpu_bindings bindings;
    part *parts;
    size_t part_count, part_capacity;
} bake;

static ibl_status add_part(bake *b, const ibl_level_request *request, ibl_gpu_region region)
{
    part *parts =
        ibl_grow(b->context, b->parts, &b->part_capacity, b->part_count + 1, sizeof *parts);
    if (!parts)
        return IBL_ERROR_MEMORY;
    b->parts = parts;
    parts[b->part_count++] = (part){request, region};
    return IBL_OK;
}

static ibl_status split_level(bake *b, const ibl_level_request *request)
{
    const ibl_gpu_region whole = ibl_gpu_whole_region(&request->grid);
    const uint64_t side = IBL_MAX(ibl_gpu_samples_per_side(request), 1);
    const uint64_t texels = IBL_MIN(REGION_TEXELS, REGION_SAMPLES / (side * side));
    uint32_t rows = (uint32_t)IBL_MAX(texels / whole.grid.width, 1);
    if (rows >= whole.row_count * whole.face_count)
        return add_part(b, request, whole);
    if (rows > IBL_GPU_MAX_TILE)
        rows -= rows % IBL_GPU_MAX_TILE;
    for (uint32_t face = 0; face < whole.face_count; face++)
        for (uint32_t row = 0; row < whole.row_count; row += rows)
            IBL_TRY(add_part(
                b, request,
                (ibl_gpu_region){whole.grid, face, 1, row, IBL_MIN(rows, whole.row_count - row)}));
    return IBL_OK;
}

static ibl_gpu_level_plan plan_part(const bake *b, const part *p)
{
    return ibl_gpu_plan_level(&b->plan, p->request, p->region, IBL_KERNEL_FINISH_TO_BUFFER);
}

static ibl_status create_level_buffers(bake *b, uint32_t workers)
{
    VkDeviceSize sample_bytes = 0, result_bytes = 0;
    for (size_t i = 0; i < b->part_count; i++) {
        const VkDeviceSize samples = plan_part(b, &b->parts[i]).sample_bytes;
        const size_t result = ibl_gpu_region_texels(&b->parts[i].region) * IBL_GPU_TEXEL_BYTES;
        sample_bytes = IBL_MAX(sample_bytes, samples);
        result_bytes = IBL_MAX(result_bytes, result);
    }
    const ibl_vulkan *vulkan = b->job.vulkan;
    IBL_TRY(ibl_gpu_buffer_create(b->context, vulkan, sample_bytes, IBL_GPU_PRIVATE, &b->samples));
    b->bindings.samples = ibl_gpu_whole(&b->samples);
    b->result_bytes = IBL_ROUND_UP(result_bytes, vulkan->limits.minStorageBufferOffsetAlignment);
    return ibl_gpu_buffer_create(b->context, vulkan, workers * b->result_bytes, IBL_GPU_HOST_READS,
                                 &b->results);
}

static ibl_status send_source(bake *b)
{
    const ibl_grid *grid = &b->environment->grid;
    IBL_TRY(ibl_name_failure(b->context,
                             ibl_gpu_texture_create(b->context, b->job.vulkan, grid, 1,
                                                    IBL_GPU_SOURCE_FORMAT, &b->source),
                             b->environment->name));
    b->bindings.source.imageLayout = IBL_GPU_READABLE;
    IBL_TRY(ibl_gpu_view_faces(b->context, b->job.vulkan, b->source.image, IBL_GPU_SOURCE_FORMAT,
                               ibl_gpu_faces(0, 0, b->source.faces),
                               &b->bindings.source.imageView));
    return ibl_gpu_send_environment(b->context, b->queue, b->environment, b->source.image,
                                    &b->summary);
}

static ibl_status add_tree(bake *b)
{
    IBL_TRY(
        ibl_gpu_buffer_create(b->context, b->job.vulkan, b->plan.bytes, IBL_GPU_PRIVATE, &b->tree));
    b->bindings.tree = ibl_gpu_whole(&b->tree);
    return ibl_gpu_job_add_tree(b->context, &b->job, &b->plan, &b->bindings);
}

static ibl_status run_part(bake *b, const part *p, VkDeviceSize offset)
{
    const ibl_gpu_level_plan plan = plan_part(b, p);
    b->bindings.buffer = (VkDescriptorBufferInfo){b->results.handle, offset, b->result_bytes};
    if (plan.filter.group_count > 0 && !b->tree.handle)
        IBL_TRY(add_tree(b));
    IBL_TRY(ibl_gpu_job_add(b->context, &b->job, &plan.filter, &b->bindings));
    ibl_gpu_job_wait(&b->job);
    IBL_TRY(ibl_gpu_job_add(b->context, &b->job, &plan.finish, &b->bindings));
    return ibl_gpu_run_job(b->context, b->queue, &b->job);
}

static ibl_status compute_part(void *data, size_t index, uint32_t worker)
{
    bake *b = data;
    const part *p = &b->parts[index];
    const VkDeviceSize offset = worker * b->result_bytes;
    pthread_mutex_lock(&b->lock);
    if (b->status == IBL_OK)
        b->status = run_part(b, p, offset);
    const ibl_status status = b->status;
    pthread_mutex_unlock(&b->lock);
    IBL_TRY(status);
    const ibl_gpu_region *region = &p->region;
    const size_t first_row = (size_t)region->first_face * region->grid.height + region->first_row;
    memcpy(p->request->texels + 4 * first_row * region->grid.width,
           (const uint8_t *)b->results.mapped + offset,
           ibl_gpu_region_texels(region) * IBL_GPU_TEXEL_BYTES);
    return IBL_OK;
}

static ibl_status compute_parts(bake *b)
{
    IBL_TRY(send_source(b));
    b->plan = ibl_gpu_plan_tree(&b->environment->grid, b->environment->rotation,
                                ibl_gpu_gain(&b->summary), b->requests, b->request_count);
    for (size_t i = 0; i < b->request_count; i++)
        IBL_TRY(split_level(b, &b->requests[i]));
    if (b->part_count == 0)
        return IBL_OK;
    const ibl_loop loop = {.task = compute_part,
                           .data = b,
                           .count = b->part_count,
                           .stage = "filtering",
                           .max_workers = MOST_WORKERS};
    IBL_TRY(create_level_buffers(b, ibl_loop_workers(b->context, &loop)));
    return ibl_run_loop(b->context, &loop);
}

static ibl_status run_bake(ibl_context *context, ibl_gpu_queue *queue, void *data)
{
    bake *b = data;
    ibl_vulkan *vulkan = context->gpu->vulkan;
    b->context = context;
    b->queue = queue;
    b->job.vulkan = vulkan;
    const ibl_status status = compute_parts(b);
    ibl_gpu_job_clear(&b->job);
    ibl_gpu_buffer_free(vulkan, &b->results);
    ibl_gpu_buffer_free(vulkan, &b->samples);
    ibl_gpu_buffer_free(vulkan, &b->tree);
    vulkan->vk.vkDestroyImageView(vulkan->device, b->bindings.source.imageView, NULL);
    ibl_vulkan_texture_free(vulkan, &b->source);
    ibl_free(context, b->parts);
    return status;
}

ibl_status ibl_gpu_compute_levels(ibl_context *context, const ibl_environment *environment,
                                  const ibl_level_request *requests, size_t count,
                                  ibl_summary *summary)
{
    bake b = {.environment = environment,
              .requests = requests,
              .request_count = count,
              .lock = PTHREAD_MUTEX_INITIALIZER};
    const ibl_status status = ibl_gpu_with_queue(context, run_bake, &b);
    pthread_mutex_destroy(&b.lock);
    if (status == IBL_OK && summary)
        *summary = b.summary;
    return status;
}
