/* Each stretch of the file is measured from the first four bytes that look like a scanline's start.
 * Pixels can look like that too, so a stretch counts only if the one before it ends right there. */
#include "format/radiance_index.h"

#include "base/parallel.h"
#include "format/radiance_scanline.h"

#include <string.h>

/* The file is read once more for this, which fewer threads would not win back. */
#define FEWEST_THREADS 4

typedef struct stretch {
    uint32_t *starts; /* from its beginning; the last is that of a scanline beyond it */
    size_t count, capacity;
} stretch;

typedef struct indexing {
    ibl_context *context;
    const ibl_input *input;
    const ibl_radiance_order *order;
    stretch *stretches;
    uint8_t *buffers; /* for each worker */
    size_t stretch_size, buffer_size;
} indexing;

static ibl_status measure_stretch(void *data, size_t index, uint32_t worker)
{
    const indexing *job = data;
    const uint32_t length = job->order->scanline_length;
    const uint64_t offset = job->order->start + (uint64_t)index * job->stretch_size;
    const size_t size = (size_t)IBL_MIN(job->input->size - offset, job->buffer_size);
    uint8_t *bytes = job->buffers + worker * job->buffer_size;
    IBL_TRY(ibl_input_read(job->context, job->input, offset, size, bytes));
    const uint8_t mark[4] = {2, 2, (uint8_t)(length >> 8), (uint8_t)length};
    size_t at = 0;
    while (at + sizeof mark <= size && memcmp(bytes + at, mark, sizeof mark) != 0)
        at++;
    for (stretch *s = &job->stretches[index];;) {
        uint32_t *starts = ibl_grow(job->context, s->starts, &s->capacity,
                                    IBL_MAX(s->count + 1, 64), sizeof *starts);
        if (!starts)
            return IBL_ERROR_MEMORY;
        s->starts = starts;
        starts[s->count++] = (uint32_t)at;
        if (at >= job->stretch_size)
            return IBL_OK;
        const ptrdiff_t used = IBL_DISPATCH(job->context, ibl_unpack_scanline)(
            bytes + at, IBL_MIN(size - at, ibl_longest_scanline(length)), length, NULL);
        if (used < 0)
            return IBL_OK;
        at += (size_t)used;
    }
}

static uint32_t join_stretches(const indexing *job, size_t count, uint64_t *starts)
{
    uint32_t measured = 0;
    for (size_t i = 0; i < count; i++) {
        const stretch *s = &job->stretches[i];
        const uint64_t offset = job->order->start + (uint64_t)i * job->stretch_size;
        if (offset + s->starts[0] != starts[measured])
            break;
        for (size_t k = 1; k < s->count && measured < job->order->scanline_count; k++)
            starts[++measured] = offset + s->starts[k];
    }
    return measured;
}

ibl_status ibl_index_scanlines(ibl_context *context, const ibl_input *input,
                               const ibl_radiance_order *order, size_t stretch_size,
                               uint64_t *starts, uint32_t *measured)
{
    const size_t longest = ibl_longest_scanline(order->scanline_length);
    const uint64_t size =
        IBL_MIN(input->size - order->start, (uint64_t)longest * order->scanline_count);
    indexing job = {context, input, order, .stretch_size = stretch_size,
                    .buffer_size = stretch_size + longest};
    const ibl_loop loop = {measure_stretch, &job, .count = (size_t)IBL_DIV_UP(size, stretch_size)};
    const uint32_t workers = ibl_loop_workers(context, &loop);
    *measured = 0;
    if (workers < FEWEST_THREADS)
        return IBL_OK;
    job.stretches = ibl_alloc_zeroed(context, loop.count, sizeof *job.stretches);
    job.buffers = ibl_alloc(context, workers, job.buffer_size);
    const ibl_status status =
        job.stretches && job.buffers ? ibl_run_loop(context, &loop) : IBL_ERROR_MEMORY;
    if (status == IBL_OK)
        *measured = join_stretches(&job, loop.count, starts);
    for (size_t i = 0; job.stretches && i < loop.count; i++)
        ibl_free(context, job.stretches[i].starts);
    ibl_free(context, job.stretches);
    ibl_free(context, job.buffers);
    return status;
}
