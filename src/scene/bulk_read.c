/* Reading a large file on all threads. Most of the time goes to the first touch of each page. */
#include "base/parallel.h"
#include "scene/model.h"

#define BYTES_PER_TASK ((size_t)2 << 20)

typedef struct reading {
    ibl_context *context;
    const ibl_input *input;
    size_t size;
    uint8_t *bytes;
} reading;

static ibl_status read_part(void *data, size_t index, uint32_t worker)
{
    (void)worker;
    const reading *r = data;
    const size_t offset = index * BYTES_PER_TASK;
    return ibl_input_read(r->context, r->input, offset, IBL_MIN(r->size - offset, BYTES_PER_TASK),
                          r->bytes + offset);
}

ibl_status ibl_scene_bulk_read(ibl_scene_builder *builder, const ibl_input *input, size_t size,
                               const uint8_t **bytes)
{
    reading r = {builder->context, input, size, ibl_scene_alloc_raw(builder, size, 1)};
    *bytes = r.bytes;
    if (!r.bytes)
        return IBL_ERROR_MEMORY;
    const ibl_loop loop = {
        .task = read_part, .data = &r, .count = IBL_DIV_UP(size, BYTES_PER_TASK)};
    return ibl_run_loop(builder->context, &loop);
}
