#include "format/exr_lines.h"

#include "format/compression.h"
#include "pixel/texels.h"

static ibl_status load_chunk(ibl_context *context, const ibl_input *input,
                             const ibl_exr_header *header, uint32_t index, ibl_exr_chunk *chunk)
{
    const ibl_exr_lines *lines = &header->lines;
    const uint32_t first = index * lines->rows;
    const uint32_t count = IBL_MIN(lines->rows, (uint32_t)header->data.height - first);
    const size_t size = count * lines->row_bytes;
    uint64_t offset;
    struct {
        int32_t y;
        uint32_t size;
    } prefix;
    chunk->row_count = 0;
    IBL_TRY(ibl_input_read(context, input, lines->table + index * sizeof offset, sizeof offset,
                           &offset));
    IBL_TRY(ibl_input_read(context, input, offset, sizeof prefix, &prefix));
    if (prefix.y != header->data.y + first || prefix.size > size ||
        prefix.size < size / IBL_ZLIB_LARGEST_RATIO)
        return ibl_fail(context, IBL_ERROR_MALFORMED, "the file is unfinished or damaged at row %u",
                        first);
    if (!chunk->bytes && !(chunk->bytes = ibl_alloc(context, (size_t)2 * lines->rows,
                                                    lines->row_bytes + IBL_EXR_CHUNK_SLACK)))
        return IBL_ERROR_MEMORY;
    IBL_TRY(ibl_input_read(context, input, offset + sizeof prefix, prefix.size, chunk->bytes));
    ibl_exr_decoder *decode = lines->is_piz ? ibl_exr_undo_piz : ibl_exr_undo_zip;
    if (prefix.size < size) /* otherwise it is stored plain */
        IBL_TRY(decode(context, header, count, prefix.size, chunk->bytes));
    *chunk = (ibl_exr_chunk){chunk->bytes, first, count};
    return IBL_OK;
}

ibl_status ibl_exr_read_lines(ibl_context *context, const ibl_input *input,
                              const ibl_exr_header *header, ibl_exr_chunk *chunk,
                              const ibl_exr_rows *rows)
{
    const ibl_exr_lines *lines = &header->lines;
    const size_t width = (size_t)header->data.width;
    for (uint32_t y = rows->first; y < rows->first + rows->count; y++) {
        if (y - chunk->first_row >= chunk->row_count)
            IBL_TRY(load_chunk(context, input, header, y / lines->rows, chunk));
        for (int c = 0; c < 3; c++) {
            const uint8_t *stored =
                chunk->bytes + (y - chunk->first_row) * lines->row_bytes + lines->starts[c];
            float *values = rows->planes[c] + (y - rows->first) * rows->stride;
            if (lines->is_half[c])
                IBL_DISPATCH(context, ibl_decode_halves)(stored, width, values);
            else
                memcpy(values, stored, width * sizeof *values);
        }
    }
    return IBL_OK;
}
