#include "format/png_lines.h"

#include "format/compression.h"
#include "format/container.h"

#include <libdeflate.h>

#define CHUNK_FRONT 8 /* length and type */
#define EMPTY_END "\0\0\0\0IEND\xae\x42\x60\x82"

/* The IDAT chunks, which follow each other. */
typedef struct data_chunks {
    size_t start, count, size;
} data_chunks;

/* The type and the data, over which the CRC is taken. */
static ibl_span read_chunk(ibl_reader *reader, uint32_t *crc)
{
    const uint64_t size = __builtin_bswap32(ibl_read_u32(reader));
    const ibl_span chunk = ibl_read_span(reader, 4 + size);
    *crc = __builtin_bswap32(ibl_read_u32(reader));
    return chunk;
}

/* None, if the file is cut short or one is damaged. */
static data_chunks find_data(ibl_span file)
{
    ibl_reader reader = {file, .position = IBL_MAGIC_SIZE(IBL_PNG_MAGIC)};
    for (data_chunks found = {0};;) {
        const size_t start = reader.position;
        uint32_t crc;
        const ibl_span chunk = read_chunk(&reader, &crc);
        const bool is_data = ibl_starts_with(chunk, "IDAT", 4);
        if (reader.overrun || (is_data && libdeflate_crc32(0, chunk.data, chunk.size) != crc))
            return (data_chunks){0};
        if (is_data)
            found = (data_chunks){found.count ? found.start : start, found.count + 1,
                                  found.size + chunk.size - 4};
        else if (found.count)
            return found;
    }
}

static void gather(ibl_span file, data_chunks data, uint8_t *out)
{
    ibl_reader reader = {file, .position = data.start};
    for (size_t i = 0; i < data.count; i++) {
        const uint8_t *start = file.data + reader.position + CHUNK_FRONT;
        const size_t size = __builtin_bswap32(ibl_read_u32(&reader));
        reader.position += 4 + size + 4; /* the type, the data and the CRC */
        out = (uint8_t *)memmove(out, start, size) + size;
    }
}

void ibl_png_join_data(ibl_buffer file)
{
    const ibl_span bytes = {file.data, file.size};
    const data_chunks data = find_data(bytes);
    if (data.count < 2 || data.size > INT32_MAX)
        return;
    uint8_t *chunk = file.data + data.start;
    gather(bytes, data, chunk + CHUNK_FRONT);
    (void)ibl_put_u32(chunk, __builtin_bswap32((uint32_t)data.size));
    uint8_t *end = ibl_put_u32(chunk + CHUNK_FRONT + data.size,
                               __builtin_bswap32(libdeflate_crc32(0, chunk + 4, 4 + data.size)));
    (void)ibl_put_bytes(end, EMPTY_END, sizeof EMPTY_END - 1);
}

bool ibl_png_read_lines(ibl_context *context, ibl_span file, size_t channels,
                        const ibl_picture *picture)
{
    const data_chunks data = find_data(file);
    uint8_t *joined = data.count > 1 ? ibl_alloc(context, data.size, 1) : NULL;
    if (data.count != 1 && !joined)
        return false;
    if (joined)
        gather(file, data, joined);
    const ibl_span stream = {joined ? joined : file.data + data.start + CHUNK_FRONT, data.size};
    /* Each line is a filter's byte and a row. They end so late that no pixel overtakes its bytes.
     */
    const size_t row_bytes = ibl_picture_row_bytes(picture);
    const size_t size = (1 + row_bytes / 4 * channels) * picture->height;
    uint8_t *lines = picture->pixels + (1 + row_bytes) * picture->height - size;
    const bool inflated = ibl_zlib_decompress(context, stream, lines, size) == IBL_OK;
    ibl_free(context, joined);
    return inflated && IBL_DISPATCH(context, ibl_png_unfilter)(lines, channels, picture);
}
