#include "format/chunks.h"

#include "base/parallel.h"
#include "base/texture.h"
#include "format/container.h"
#include "format/encode.h"
#include "format/exr.h"

#include <pthread.h>

/* Chunks join the file as soon as their turn comes, so no more of it is touched than they fill. */
typedef struct compression {
    ibl_context *context;
    const ibl_chunked_file *plan;
    size_t count, encoded_size, worker_size;
    uint8_t *workers;     /* each has encoded rows, scratch and output */
    pthread_mutex_t lock; /* guards the rest */
    ibl_buffer *file;
    ibl_buffer *waiting; /* chunks that were done before their turn */
    size_t turn;
} compression;

static void append(compression *job, ibl_buffer bytes)
{
    memcpy(job->file->data + job->file->size, bytes.data, bytes.size);
    job->file->size += bytes.size;
    job->turn++;
}

static ibl_status hand_in(compression *job, size_t index, ibl_buffer bytes)
{
    if (index != job->turn) {
        uint8_t *copy = ibl_alloc(job->context, bytes.size, 1);
        if (!copy)
            return IBL_ERROR_MEMORY;
        job->waiting[index] = (ibl_buffer){memcpy(copy, bytes.data, bytes.size), bytes.size};
        return IBL_OK;
    }
    append(job, bytes);
    while (++index < job->count && job->waiting[index].data) {
        append(job, job->waiting[index]);
        ibl_buffer_free(job->context, &job->waiting[index]);
    }
    return IBL_OK;
}

static void encode_sheet_rows(const compression *job, const ibl_chunk *chunk, uint8_t *encoded)
{
    const ibl_texture *image = job->plan->image;
    const ibl_encoding encoding = job->plan->encoding;
    const bool is_exr = image->layout == IBL_LAYOUT_CUBE;
    const ibl_sheet *sheet = is_exr ? &ibl_exr_cube_sheet : ibl_sheet_of_layout(image->layout);
    const uint32_t size = image->levels[0].width / sheet->columns;
    const size_t row_bytes = ibl_face_bytes(encoding, image->levels[0].width, 1);
    if (sheet->columns * sheet->rows > 6)
        memset(encoded, 0, chunk->row_count * row_bytes);
    for (uint32_t face = 0; face < 6; face++) {
        const uint32_t top = sheet->cells[face].row * size, first = IBL_MAX(top, chunk->first_row);
        const uint32_t end = IBL_MIN(top + size, chunk->first_row + chunk->row_count);
        if (first >= end)
            continue;
        const ibl_face_turn turn = ibl_face_in_frame(is_exr ? IBL_FRAME_EXR : (ibl_frame){0}, face);
        ibl_walk walk = ibl_walk_of_face((const float *)image->levels[0].pixels +
                                             (size_t)4 * turn.source * size * size,
                                         &(ibl_level){.width = size, .height = size}, turn,
                                         sheet->cells[face].flip_u, sheet->cells[face].flip_v);
        walk.first += (ptrdiff_t)(first - top) * walk.step_y;
        walk.height = end - first;
        uint8_t *out = encoded + (first - chunk->first_row) * row_bytes +
                       ibl_face_bytes(encoding, sheet->cells[face].column * size, 1);
        (void)IBL_DISPATCH(job->context, ibl_encode_rows)(&walk, 0, walk.height, encoding, out,
                                                          row_bytes);
    }
}

static const uint8_t *rows_of(const compression *job, const ibl_chunk *chunk, uint8_t *encoded)
{
    const ibl_texture *image = job->plan->image;
    if (image->faces == 6) {
        encode_sheet_rows(job, chunk, encoded);
        return encoded;
    }
    const uint32_t width = image->levels[0].width;
    const void *rows = (const uint8_t *)image->levels[0].pixels +
                       ibl_face_bytes(image->encoding, width, chunk->first_row);
    if (job->encoded_size == 0)
        return rows;
    const ibl_walk walk = {rows, 4, 4 * (ptrdiff_t)width, width, chunk->row_count};
    (void)IBL_DISPATCH(job->context,
                       ibl_encode_rows)(&walk, 0, walk.height, job->plan->encoding, encoded,
                                        ibl_face_bytes(job->plan->encoding, width, 1));
    return encoded;
}

static ibl_status compress_chunk(void *data, size_t index, uint32_t worker)
{
    compression *job = data;
    const ibl_chunked_file *plan = job->plan;
    uint8_t *own = job->workers + worker * job->worker_size;
    const uint32_t first_row = (uint32_t)index * plan->chunk_rows;
    ibl_chunk chunk = {
        .index = (uint32_t)index,
        .first_row = first_row,
        .row_count = IBL_MIN(plan->chunk_rows, plan->image->levels[0].height - first_row),
        .scratch = own + job->encoded_size,
        .out = own + job->encoded_size + plan->scratch_size,
    };
    chunk.rows = rows_of(job, &chunk, own);
    const size_t size = (size_t)(plan->compress(plan->data, &chunk) - chunk.out);
    pthread_mutex_lock(&job->lock);
    const ibl_status status = hand_in(job, index, (ibl_buffer){chunk.out, size});
    pthread_mutex_unlock(&job->lock);
    return status;
}

ibl_status ibl_compress_chunks(ibl_context *context, const ibl_chunked_file *plan, ibl_buffer *file)
{
    const ibl_level *image = &plan->image->levels[0];
    compression job = {context, plan, IBL_DIV_UP(image->height, plan->chunk_rows), .file = file};
    const ibl_loop loop = {compress_chunk, &job, job.count, .stage = "compressing"};
    IBL_TRY(ibl_allocate_file(
        context, plan->front_size + (uint64_t)job.count * plan->chunk_bound + plan->back_size, 0,
        file));
    file->size = plan->front_size;
    if (plan->image->encoding == IBL_ENCODING_RGBA32F)
        job.encoded_size = ibl_face_bytes(plan->encoding, image->width, plan->chunk_rows);
    job.worker_size =
        IBL_ROUND_UP(job.encoded_size + plan->scratch_size + plan->chunk_bound, IBL_ALIGNMENT);
    job.workers = ibl_alloc(context, ibl_loop_workers(context, &loop), job.worker_size);
    job.waiting = ibl_alloc_zeroed(context, job.count, sizeof *job.waiting);
    pthread_mutex_init(&job.lock, NULL);
    const ibl_status status =
        job.workers && job.waiting ? ibl_run_loop(context, &loop) : IBL_ERROR_MEMORY;
    pthread_mutex_destroy(&job.lock);
    for (size_t i = job.turn; job.waiting && i < job.count; i++)
        ibl_buffer_free(context, &job.waiting[i]);
    ibl_free(context, job.workers);
    ibl_free(context, job.waiting);
    return status;
}
