#include "format/exr_zip.h"

#include "format/compression.h"
#include "pixel/texels.h"

typedef uint8_t byte16 __attribute__((vector_size(16)));

/* Moves each byte up by `count` places, with zeros behind it. */
#define SHIFTED(bytes, count)                                                                      \
    __builtin_shufflevector((byte16){0}, bytes, 16 - (count), 17 - (count), 18 - (count),          \
                            19 - (count), 20 - (count), 21 - (count), 22 - (count), 23 - (count),  \
                            24 - (count), 25 - (count), 26 - (count), 27 - (count), 28 - (count),  \
                            29 - (count), 30 - (count), 31 - (count))

/* Each byte after the first is stored as its difference from the one before, plus 128. */
static void add_up(uint8_t *bytes, size_t size)
{
    uint8_t sum = 128;
    size_t i = 0;
    for (; i + sizeof(byte16) <= size; i += sizeof(byte16)) {
        byte16 sums;
        memcpy(&sums, bytes + i, sizeof sums);
        sums ^= 128;
        sums += SHIFTED(sums, 1);
        sums += SHIFTED(sums, 2);
        sums += SHIFTED(sums, 4);
        sums += SHIFTED(sums, 8);
        const byte16 totals = sums + sum;
        memcpy(bytes + i, &totals, sizeof totals);
        sum += sums[15];
    }
    for (; i < size; i++)
        bytes[i] = sum += bytes[i] ^ 128;
}

/* The even bytes are stored before the odd ones. */
static void interleave(const uint8_t *restrict halves, size_t size, uint8_t *restrict out)
{
    for (size_t i = 0; i < size / 2; i++) {
        out[2 * i] = halves[i];
        out[2 * i + 1] = halves[size / 2 + i];
    }
}

static ibl_status load_chunk(ibl_context *context, const ibl_input *input,
                             const ibl_exr_header *header, uint32_t index, ibl_exr_chunk *chunk)
{
    const ibl_exr_zip *zip = &header->zip;
    const uint32_t first = index * zip->rows;
    const uint32_t count = IBL_MIN(zip->rows, (uint32_t)header->data.height - first);
    const size_t size = count * zip->row_bytes;
    uint64_t offset;
    struct {
        int32_t y;
        uint32_t size;
    } prefix;
    chunk->row_count = 0;
    IBL_TRY(
        ibl_input_read(context, input, zip->table + index * sizeof offset, sizeof offset, &offset));
    IBL_TRY(ibl_input_read(context, input, offset, sizeof prefix, &prefix));
    if (prefix.y != header->data.y + first || prefix.size > size ||
        prefix.size < size / IBL_ZLIB_LARGEST_RATIO)
        return ibl_fail(context, IBL_ERROR_MALFORMED, "the file is unfinished or damaged at row %u",
                        first);
    if (!chunk->bytes &&
        !(chunk->bytes = ibl_alloc(context, (size_t)2 * zip->rows, zip->row_bytes)))
        return IBL_ERROR_MEMORY;
    IBL_TRY(ibl_input_read(context, input, offset + sizeof prefix, prefix.size, chunk->bytes));
    if (prefix.size < size) { /* otherwise it is stored plain */
        uint8_t *inflated = chunk->bytes + size;
        IBL_TRY(
            ibl_zlib_decompress(context, (ibl_span){chunk->bytes, prefix.size}, inflated, size));
        add_up(inflated, size);
        interleave(inflated, size, chunk->bytes);
    }
    *chunk = (ibl_exr_chunk){chunk->bytes, first, count};
    return IBL_OK;
}

ibl_status ibl_exr_read_zip(ibl_context *context, const ibl_input *input,
                            const ibl_exr_header *header, ibl_exr_chunk *chunk,
                            const ibl_exr_rows *rows)
{
    const ibl_exr_zip *zip = &header->zip;
    const size_t width = (size_t)header->data.width;
    for (uint32_t y = rows->first; y < rows->first + rows->count; y++) {
        if (y - chunk->first_row >= chunk->row_count)
            IBL_TRY(load_chunk(context, input, header, y / zip->rows, chunk));
        for (int c = 0; c < 3; c++) {
            const uint8_t *stored =
                chunk->bytes + (y - chunk->first_row) * zip->row_bytes + zip->starts[c];
            float *values = rows->planes[c] + (y - rows->first) * rows->stride;
            if (zip->is_half[c])
                IBL_DISPATCH(context, ibl_decode_halves)(stored, width, values);
            else
                memcpy(values, stored, width * sizeof *values);
        }
    }
    return IBL_OK;
}
