#include "format/chunks.h"

#include "base/parallel.h"
#include "format/container.h"

typedef struct compression {
    const ibl_chunked_file *plan;
    ibl_buffer *file;
    uint8_t *scratch;
    size_t *sizes; /* NULL on one thread, which writes each chunk straight after the last */
} compression;

static uint8_t *slot(const compression *job, size_t index)
{
    return job->file->data + job->plan->front_size + index * job->plan->chunk_bound;
}

static ibl_status compress_chunk(void *data, size_t index, uint32_t worker)
{
    const compression *job = data;
    const ibl_chunked_file *plan = job->plan;
    const uint32_t first_row = (uint32_t)index * plan->chunk_rows;
    const ibl_chunk chunk = {
        .index = (uint32_t)index,
        .first_row = first_row,
        .row_count = IBL_MIN(plan->chunk_rows, plan->height - first_row),
        .scratch = job->scratch + worker * plan->scratch_size,
        .out = job->sizes ? slot(job, index) : job->file->data + job->file->size,
    };
    const size_t size = (size_t)(plan->compress(plan->data, &chunk) - chunk.out);
    if (job->sizes)
        job->sizes[index] = size;
    else
        job->file->size += size;
    return IBL_OK;
}

ibl_status ibl_compress_chunks(ibl_context *context, const ibl_chunked_file *plan, ibl_buffer *file)
{
    compression job = {.plan = plan, .file = file};
    const ibl_loop loop = {.task = compress_chunk,
                           .data = &job,
                           .count = IBL_DIV_UP(plan->height, plan->chunk_rows),
                           .stage = "compressing"};
    const uint32_t workers = ibl_loop_workers(context, &loop);
    IBL_TRY(ibl_allocate_file(
        context, plan->front_size + (uint64_t)loop.count * plan->chunk_bound + plan->back_size, 0,
        file));
    file->size = plan->front_size;
    job.scratch = ibl_alloc(context, workers, plan->scratch_size);
    job.sizes = workers > 1 ? ibl_alloc(context, loop.count, sizeof *job.sizes) : NULL;
    const ibl_status status = job.scratch && (job.sizes || workers == 1)
                                  ? ibl_run_loop(context, &loop)
                                  : IBL_ERROR_MEMORY;
    for (size_t i = 0; status == IBL_OK && job.sizes && i < loop.count; i++) {
        memmove(file->data + file->size, slot(&job, i), job.sizes[i]);
        file->size += job.sizes[i];
    }
    ibl_free(context, job.scratch);
    ibl_free(context, job.sizes);
    return status;
}
