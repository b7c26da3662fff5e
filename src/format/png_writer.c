/* Writes 8-bit PNG with no colour-management chunks, which would make a browser alter RGBD. */
#include "format/chunks.h"
#include "format/container.h"
#include "format/deflate.h"

#define CHUNK_OVERHEAD 12 /* length, type and CRC */
#define HEADER_BYTES 13
#define BAND_BYTES 60000
#define PAETH_FILTER 4
#define CRC_SLICES 8

enum { COLOR_RGB = 2, COLOR_RGBA = 6 };

typedef struct png_job {
    const ibl_level *image;
    size_t channels, line_bytes; /* a line is the filter's byte and a row */
    uint32_t *checksums;         /* of each band */
    uint32_t crc_table[CRC_SLICES][256];
} png_job;

static void fill_crc_table(uint32_t table[CRC_SLICES][256])
{
    for (uint32_t byte = 0; byte < 256; byte++) {
        uint32_t crc = byte;
        for (int bit = 0; bit < 8; bit++)
            crc = crc >> 1 ^ (crc & 1 ? 0xedb88320 : 0);
        table[0][byte] = crc;
    }
    for (int slice = 1; slice < CRC_SLICES; slice++)
        for (int byte = 0; byte < 256; byte++)
            table[slice][byte] =
                table[slice - 1][byte] >> 8 ^ table[0][table[slice - 1][byte] & 255];
}

static uint32_t crc_of(const png_job *job, const uint8_t *bytes, const uint8_t *end)
{
    uint32_t crc = UINT32_MAX;
    for (; end - bytes >= CRC_SLICES; bytes += CRC_SLICES) {
        uint64_t word;
        memcpy(&word, bytes, sizeof word);
        word ^= crc;
        crc = 0;
        for (int slice = 0; slice < CRC_SLICES; slice++)
            crc ^= job->crc_table[slice][word >> 8 * (CRC_SLICES - 1 - slice) & 255];
    }
    for (; bytes < end; bytes++)
        crc = crc >> 8 ^ job->crc_table[0][(crc ^ *bytes) & 255];
    return ~crc;
}

static uint8_t *put_big_endian(uint8_t *place, uint32_t value)
{
    return ibl_put_u32(place, __builtin_bswap32(value));
}

/* Frames the data that lies from 8 bytes after `start` up to `end`. */
static uint8_t *close_chunk(const png_job *job, uint8_t *start, const char type[4], uint8_t *end)
{
    (void)ibl_put_bytes(put_big_endian(start, (uint32_t)(end - start - 8)), type, 4);
    return put_big_endian(end, crc_of(job, start + 4, end));
}

static inline uint8_t distance(uint8_t a, uint8_t b)
{
    return (uint8_t)(IBL_MAX(a, b) - IBL_MIN(a, b));
}

/* Paeth's predictor in bytes alone, so that it vectorises widely. If left and up lie on the same
 * side of the corner, the corner is the furthest from the estimate and never wins. */
static inline uint8_t predict(uint8_t left, uint8_t up, uint8_t corner)
{
    const uint8_t to_left = distance(up, corner), to_up = distance(left, corner);
    const uint8_t to_corner = (left < corner) == (up < corner) ? 255 : distance(to_left, to_up);
    const uint8_t nearer = to_left <= to_up ? left : up;
    return IBL_MIN(to_left, to_up) <= to_corner ? nearer : corner;
}

static void filter_rgba(const uint8_t *restrict row, const uint8_t *restrict above, size_t size,
                        uint8_t *restrict out)
{
    for (size_t i = 0; i < 4; i++)
        out[i] = (uint8_t)(row[i] - (above ? above[i] : 0));
    if (above)
        for (size_t i = 4; i < size; i++)
            out[i] = (uint8_t)(row[i] - predict(row[i - 4], above[i], above[i - 4]));
    else
        for (size_t i = 4; i < size; i++)
            out[i] = (uint8_t)(row[i] - row[i - 4]);
}

static uint8_t *compress_band(void *data, const ibl_chunk *chunk)
{
    const png_job *job = data;
    const size_t width = job->image->width;
    for (uint32_t i = 0; i < chunk->row_count; i++) {
        const size_t y = chunk->first_row + i;
        const uint8_t *row = chunk->rows + 4 * width * i;
        uint8_t *line = chunk->scratch + i * job->line_bytes;
        *line++ = PAETH_FILTER;
        filter_rgba(row, y ? row - 4 * width : NULL, 4 * width, line);
        for (size_t x = 1; job->channels == 3 && x < width; x++)
            memmove(line + 3 * x, line + 4 * x, 3);
    }
    const ibl_span lines = {chunk->scratch, chunk->row_count * job->line_bytes};
    job->checksums[chunk->index] = ibl_adler32(lines);
    uint8_t *out = ibl_put_bytes(chunk->out + 8, IBL_ZLIB_HEADER, chunk->index == 0 ? 2 : 0);
    out = ibl_deflate(lines, chunk->first_row + chunk->row_count == job->image->height, out);
    return close_chunk(job, chunk->out, "IDAT", out);
}

static bool is_opaque(const ibl_level *image)
{
    const uint8_t *pixels = image->pixels;
    uint32_t common = UINT32_MAX;
    for (size_t i = 0; i < (size_t)image->width * image->height; i++) {
        uint32_t texel;
        memcpy(&texel, pixels + 4 * i, sizeof texel);
        common &= texel;
    }
    return common >> 24 == 255;
}

static void put_front_and_back(const png_job *job, uint32_t band_rows, ibl_buffer *file)
{
    const uint32_t height = job->image->height;
    uint8_t *start = ibl_put_bytes(file->data, IBL_PNG_MAGIC, IBL_MAGIC_SIZE(IBL_PNG_MAGIC));
    uint8_t *next = put_big_endian(put_big_endian(start + 8, job->image->width), height);
    const uint8_t kind[5] = {8, job->channels == 4 ? COLOR_RGBA : COLOR_RGB};
    (void)close_chunk(job, start, "IHDR", ibl_put_bytes(next, kind, sizeof kind));

    uint32_t checksum = 1;
    for (uint32_t y = 0; y < height; y += band_rows)
        checksum = ibl_adler32_join(checksum, job->checksums[y / band_rows],
                                    IBL_MIN(band_rows, height - y) * job->line_bytes);
    start = file->data + file->size;
    start = close_chunk(job, start, "IDAT", put_big_endian(start + 8, checksum));
    file->size = (size_t)(close_chunk(job, start, "IEND", start + 8) - file->data);
}

ibl_status ibl_write_png(ibl_context *context, const ibl_texture *texture,
                         const ibl_save_options *options, ibl_buffer *file)
{
    const ibl_level *image = &texture->levels[0];
    /* Loaders tell RGBD by its four channels. */
    const size_t channels = options->encoding != IBL_ENCODING_RGBD && is_opaque(image) ? 3 : 4;
    png_job job = {.image = image, .channels = channels, .line_bytes = 1 + channels * image->width};
    const uint32_t band_rows =
        (uint32_t)IBL_MIN(IBL_MAX(BAND_BYTES / job.line_bytes, 1), image->height);
    const ibl_chunked_file plan = {
        .image = texture,
        .encoding = options->encoding,
        .front_size = IBL_MAGIC_SIZE(IBL_PNG_MAGIC) + CHUNK_OVERHEAD + HEADER_BYTES,
        .back_size = 2 * CHUNK_OVERHEAD + sizeof(uint32_t),
        .chunk_rows = band_rows,
        .chunk_bound = CHUNK_OVERHEAD + IBL_DEFLATE_BOUND(band_rows * job.line_bytes),
        .scratch_size = band_rows * job.line_bytes + image->width,
        .compress = compress_band,
        .data = &job,
    };
    job.checksums = ibl_alloc(context, IBL_DIV_UP(image->height, band_rows), sizeof(uint32_t));
    if (!job.checksums)
        return IBL_ERROR_MEMORY;
    fill_crc_table(job.crc_table);
    const ibl_status status = ibl_compress_chunks(context, &plan, file);
    if (status == IBL_OK)
        put_front_and_back(&job, band_rows, file);
    ibl_free(context, job.checksums);
    return status;
}
