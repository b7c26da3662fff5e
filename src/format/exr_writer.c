/* Writes OpenEXR scan lines with ZIP compression. The library is not used: it would take longer to
 * load than this takes to run. */
#include "base/texture.h"
#include "format/chunks.h"
#include "format/container.h"
#include "format/deflate.h"
#include "format/exr.h"
#include "format/exr_codec.h"

#define ZIP_ROWS 16
#define CHUNK_PREFIX 8 /* first row and size */

enum { PIXEL_HALF = 1, PIXEL_FLOAT = 2, COMPRESSION_ZIP = 3, ENVMAP_CUBE = 1, VERSION = 2 };

const ibl_sheet ibl_exr_cube_sheet = {
    1, 6, {{0, 0, 1, 0}, {0, 1, 1, 0}, {0, 2, 0, 1}, {0, 3, 0, 1}, {0, 4, 1, 0}, {0, 5, 1, 0}}, 0};

typedef struct exr_job {
    const ibl_level *image;
    size_t channels, channel_bytes, row_bytes;
} exr_job;

static uint8_t *put_attribute(uint8_t *out, const char *name, const char *type, const void *value,
                              size_t size)
{
    out = ibl_put_bytes(ibl_put_bytes(out, name, strlen(name) + 1), type, strlen(type) + 1);
    return ibl_put_bytes(ibl_put_u32(out, (uint32_t)size), value, size);
}

static uint8_t *put_channels(uint8_t *out, const exr_job *job)
{
    uint8_t list[4 * 18 + 1], *next = list;
    for (size_t c = job->channels == 4 ? 0 : 1; c < 4; c++) {
        const uint32_t facts[4] = {job->channel_bytes == 2 ? PIXEL_HALF : PIXEL_FLOAT, 0, 1, 1};
        next = ibl_put_bytes(ibl_put_bytes(next, (char[]){"ABGR"[c], 0}, 2), facts, sizeof facts);
    }
    *next++ = 0;
    return put_attribute(out, "channels", "chlist", list, (size_t)(next - list));
}

static uint8_t *put_header(uint8_t *out, const exr_job *job, bool is_cube, bool is_atlas)
{
    const uint32_t window[4] = {0, 0, job->image->width - 1, job->image->height - 1};
    const float one = 1, origin[2] = {0, 0};
    out = ibl_put_u32(ibl_put_bytes(out, IBL_EXR_MAGIC, IBL_MAGIC_SIZE(IBL_EXR_MAGIC)), VERSION);
    out = put_channels(out, job);
    out = put_attribute(out, "compression", "compression", &(uint8_t){COMPRESSION_ZIP}, 1);
    out = put_attribute(out, "dataWindow", "box2i", window, sizeof window);
    out = put_attribute(out, "displayWindow", "box2i", window, sizeof window);
    if (is_cube)
        out = put_attribute(out, "envmap", "envmap", &(uint8_t){ENVMAP_CUBE}, 1);
    if (is_atlas)
        out = put_attribute(out, IBL_EXR_ATLAS_ATTRIBUTE, "int", &(uint32_t){1}, 4);
    out = put_attribute(out, "lineOrder", "lineOrder", &(uint8_t){0}, 1);
    out = put_attribute(out, "pixelAspectRatio", "float", &one, sizeof one);
    out = put_attribute(out, "screenWindowCenter", "v2f", origin, sizeof origin);
    out = put_attribute(out, "screenWindowWidth", "float", &one, sizeof one);
    *out = 0;
    return out + 1;
}

/* Each row holds its channels in turn. Constant sizes let the compiler vectorise. */
static inline void split_rows(const uint8_t *restrict rows, size_t width, size_t row_count,
                              size_t channels, size_t bytes, uint8_t *restrict out)
{
    for (size_t y = 0; y < row_count; y++, rows += width * channels * bytes)
        for (size_t c = channels; c-- > 0; out += width * bytes)
            for (size_t x = 0; x < width; x++)
                memcpy(out + x * bytes, rows + (x * channels + c) * bytes, bytes);
}

/* ZIP's predictor: the even bytes and then the odd ones, each less the one before. */
static void predict(const uint8_t *restrict bytes, size_t size, uint8_t *restrict out)
{
    const size_t half = size / 2;
    out[0] = bytes[0];
    out[half] = (uint8_t)(bytes[1] - bytes[size - 2] + 128);
    for (size_t i = 1; i < half; i++) {
        out[i] = (uint8_t)(bytes[2 * i] - bytes[2 * i - 2] + 128);
        out[half + i] = (uint8_t)(bytes[2 * i + 1] - bytes[2 * i - 1] + 128);
    }
}

static uint8_t *compress_band(void *data, const ibl_chunk *chunk)
{
    const exr_job *job = data;
    const size_t width = job->image->width, size = chunk->row_count * job->row_bytes;
    const uint8_t *rows = chunk->rows;
    uint8_t *plain = chunk->scratch, *start = chunk->out + CHUNK_PREFIX;
    if (job->channel_bytes == 2)
        split_rows(rows, width, chunk->row_count, 4, 2, plain);
    else if (job->channels == 3)
        split_rows(rows, width, chunk->row_count, 3, 4, plain);
    else
        split_rows(rows, width, chunk->row_count, 4, 4, plain);
    predict(plain, size, plain + size);
    const ibl_span predicted = {plain + size, size};
    uint8_t *end = ibl_deflate(predicted, true, ibl_put_bytes(start, IBL_ZLIB_HEADER, 2));
    end = ibl_put_u32(end, __builtin_bswap32(ibl_adler32(predicted)));
    if ((size_t)(end - start) >= size) /* readers take such a chunk to be plain */
        end = ibl_put_bytes(start, plain, size);
    (void)ibl_put_u32(ibl_put_u32(chunk->out, chunk->first_row), (uint32_t)(end - start));
    return end;
}

ibl_status ibl_write_exr(ibl_context *context, const ibl_texture *texture,
                         const ibl_save_options *options, ibl_buffer *file)
{
    const ibl_level *image = &texture->levels[0];
    const size_t channels = ibl_format_of_encoding(options->encoding).channels;
    exr_job job = {image, channels, ibl_face_bytes(options->encoding, 1, 1) / channels,
                   ibl_face_bytes(options->encoding, image->width, 1)};
    uint8_t header[512];
    const uint8_t *end =
        put_header(header, &job, texture->layout == IBL_LAYOUT_CUBE, options->cube_uv_atlas);
    const size_t header_size = (size_t)(end - header), chunks = IBL_DIV_UP(image->height, ZIP_ROWS);
    const ibl_chunked_file plan = {
        .image = texture,
        .encoding = options->encoding,
        .front_size = header_size + chunks * sizeof(uint64_t),
        .chunk_rows = ZIP_ROWS,
        .chunk_bound = CHUNK_PREFIX + IBL_DEFLATE_BOUND(ZIP_ROWS * job.row_bytes),
        .scratch_size = job.row_bytes * ZIP_ROWS * 2,
        .compress = compress_band,
        .data = &job,
    };
    IBL_TRY(ibl_compress_chunks(context, &plan, file));
    uint8_t *table = ibl_put_bytes(file->data, header, header_size);
    ibl_reader reader = {{file->data, file->size}, .position = plan.front_size};
    for (size_t i = 0; i < chunks; i++) {
        table = ibl_put_u64(table, reader.position);
        (void)ibl_read_u32(&reader);
        (void)ibl_read_span(&reader, ibl_read_u32(&reader));
    }
    return IBL_OK;
}
