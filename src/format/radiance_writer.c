/* Writes Radiance pictures, run-length coded where the width allows it. */
#include "format/chunks.h"
#include "format/container.h"
#include "format/radiance.h"

#include <stdio.h>

#define BAND_ROWS 16
#define SHORTEST_RUN 4
#define LONGEST_RUN 127
#define LONGEST_LITERAL 128

static bool can_be_coded(size_t width)
{
    return width >= 8 && width < 32768;
}

/* Where the next run starts, or `count`. Eight places are tried at once. */
static size_t find_run(const uint8_t *bytes, size_t at, size_t count)
{
    for (; at + SHORTEST_RUN <= count; at += 8) {
        uint64_t words[SHORTEST_RUN];
        for (int i = 0; i < SHORTEST_RUN; i++)
            memcpy(&words[i], bytes + at + i, sizeof *words);
        const uint64_t change =
            (words[0] ^ words[1]) | (words[1] ^ words[2]) | (words[2] ^ words[3]);
        const uint64_t zero_bytes = (change - 0x0101010101010101) & ~change & 0x8080808080808080;
        if (zero_bytes) {
            at += (size_t)__builtin_ctzll(zero_bytes) / 8;
            return at + SHORTEST_RUN <= count ? at : count;
        }
    }
    return count;
}

static uint8_t *put_channel(const uint8_t *bytes, size_t count, uint8_t *out)
{
    for (size_t at = 0; at < count;) {
        for (const size_t start = find_run(bytes, at, count); at < start;) {
            const size_t length = IBL_MIN(start - at, LONGEST_LITERAL);
            *out = (uint8_t)length;
            out = ibl_put_bytes(out + 1, bytes + at, length);
            at += length;
        }
        size_t run = 0;
        while (at + run < count && run < LONGEST_RUN && bytes[at + run] == bytes[at])
            run++;
        if (run)
            out = ibl_put_bytes(out, (uint8_t[]){(uint8_t)(128 + run), bytes[at]}, 2);
        at += run;
    }
    return out;
}

static void split_planes(const uint8_t *restrict rgbe, size_t width, uint8_t *restrict planes)
{
    for (size_t c = 0; c < 4; c++) {
        for (size_t x = 0; x < width; x++) {
            uint32_t texel;
            memcpy(&texel, rgbe + 4 * x, sizeof texel);
            planes[c * width + x] = (uint8_t)(texel >> 8 * c);
        }
    }
    memset(planes + 4 * width, 0, 8); /* find_run looks past the end */
}

static uint8_t *compress_band(void *data, const ibl_chunk *chunk)
{
    const ibl_level *image = data;
    const size_t width = image->width;
    const uint8_t *row = chunk->rows;
    if (!can_be_coded(width))
        return ibl_put_bytes(chunk->out, row, 4 * width * chunk->row_count);
    uint8_t *out = chunk->out;
    for (uint32_t y = 0; y < chunk->row_count; y++, row += 4 * width) {
        split_planes(row, width, chunk->scratch);
        out = ibl_put_bytes(out, (uint8_t[]){2, 2, (uint8_t)(width >> 8), (uint8_t)width}, 4);
        for (size_t c = 0; c < 4; c++)
            out = put_channel(chunk->scratch + c * width, width, out);
    }
    return out;
}

ibl_status ibl_write_radiance(ibl_context *context, const ibl_texture *texture,
                              const ibl_save_options *options, ibl_buffer *file)
{
    ibl_level image = texture->levels[0];
    char header[128];
    const size_t width = image.width;
    const ibl_chunked_file plan = {
        .image = texture,
        .encoding = options->encoding,
        .front_size = (size_t)snprintf(
            header, sizeof header, "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n%s\n-Y %u +X %u\n",
            options->cube_uv_atlas ? IBL_RADIANCE_ATLAS_LINE "\n" : "", image.height, image.width),
        .chunk_rows = BAND_ROWS,
        .chunk_bound = BAND_ROWS * (4 + 4 * (width + width / LONGEST_LITERAL + 1)),
        .scratch_size = 4 * width + 8,
        .compress = compress_band,
        .data = &image,
    };
    IBL_TRY(ibl_compress_chunks(context, &plan, file));
    memcpy(file->data, header, plan.front_size);
    return IBL_OK;
}
