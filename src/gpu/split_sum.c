#include "gpu/gpu.h"

#include "base/parallel.h"
#include "gpu/resources.h"
#include "gpu/session.h"

#include <string.h>

#define ROWS_AT_ONCE 128

typedef struct table {
    ibl_masking masking;
    ibl_grid grid;
    float *texels;
    ibl_context *context;
    ibl_gpu_queue *queue;
    ibl_gpu_job job;
    ibl_gpu_buffer result;
} table;

static ibl_status fill_rows(void *data, size_t index, uint32_t worker)
{
    (void)worker;
    table *t = data;
    ibl_gpu_region region = ibl_gpu_whole_region(&t->grid);
    region.first_row = (uint32_t)index * ROWS_AT_ONCE;
    region.row_count = IBL_MIN(ROWS_AT_ONCE, t->grid.height - region.first_row);
    const ibl_gpu_pass pass = ibl_gpu_plan_split_sum(t->masking, region);
    IBL_TRY(ibl_gpu_job_add(t->context, &t->job, &pass,
                            &(ibl_gpu_bindings){.buffer = ibl_gpu_whole(&t->result)}));
    IBL_TRY(ibl_gpu_run_job(t->context, t->queue, &t->job));
    memcpy(t->texels + (size_t)4 * region.first_row * t->grid.width, t->result.mapped,
           ibl_gpu_region_texels(&region) * IBL_GPU_TEXEL_BYTES);
    return IBL_OK;
}

static ibl_status fill_table(ibl_context *context, ibl_gpu_queue *queue, void *data)
{
    table *t = data;
    t->context = context;
    t->queue = queue;
    t->job.vulkan = context->gpu->vulkan;
    const ibl_loop loop = {.task = fill_rows,
                           .data = t,
                           .count = IBL_DIV_UP(t->grid.height, ROWS_AT_ONCE),
                           .stage = "integrating",
                           .max_workers = 1};
    ibl_status status = ibl_gpu_buffer_create(context, t->job.vulkan,
                                              IBL_GPU_TEXEL_BYTES * ROWS_AT_ONCE * t->grid.width,
                                              IBL_GPU_HOST_READS, &t->result);
    if (status == IBL_OK)
        status = ibl_run_loop(context, &loop);
    ibl_gpu_job_clear(&t->job);
    ibl_gpu_buffer_free(t->job.vulkan, &t->result);
    return status;
}

ibl_status ibl_gpu_split_sum(ibl_context *context, ibl_masking masking, uint32_t size,
                             float *texels)
{
    table t = {.masking = masking, .grid = {IBL_LAYOUT_FLAT, size, size, 0}, .texels = texels};
    return ibl_gpu_with_queue(context, fill_table, &t);
}
