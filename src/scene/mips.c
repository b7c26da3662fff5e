#include "scene/mips.h"

#include "pixel/scalar.h"

#include <string.h>

#define LINEAR_ONE 16383 /* fine enough that the darkest sRGB steps are five apart */

/* Between a colour channel's bytes and linear integers. Alpha is always linear. */
typedef struct curve {
    uint16_t to_linear[256];
    uint8_t to_byte[LINEAR_ONE + 1];
} curve;

static void make_srgb_curve(curve *c)
{
    int linear = 0;
    for (int byte = 0; byte < 256; byte++) {
        c->to_linear[byte] = (uint16_t)lrintf(ibl_srgb_to_linear((float)byte / 255) * LINEAR_ONE);
        const float end = ibl_srgb_to_linear(((float)byte + 0.5f) / 255) * LINEAR_ONE;
        const int count = IBL_MIN((int)ceilf(end), LINEAR_ONE + 1) - linear;
        memset(c->to_byte + linear, byte, (size_t)count);
        linear += count;
    }
}

static void halve_linear_row(const uint8_t *restrict top, const uint8_t *restrict bottom,
                             uint8_t *restrict row, size_t width)
{
    for (size_t x = 0; x < width; x++)
        for (size_t c = 0; c < 4; c++) {
            const size_t i = x * 8 + c;
            row[x * 4 + c] = (uint8_t)((top[i] + top[i + 4] + bottom[i] + bottom[i + 4] + 2) / 4);
        }
}

static void halve_srgb_row(const curve *srgb, const uint8_t *top, const uint8_t *bottom,
                           uint8_t *restrict row, size_t width)
{
    const uint16_t *linear = srgb->to_linear;
    for (size_t x = 0; x < width; x++, top += 8, bottom += 8, row += 4) {
        for (int c = 0; c < 3; c++)
            row[c] = srgb->to_byte[(linear[top[c]] + linear[top[c + 4]] + linear[bottom[c]] +
                                    linear[bottom[c + 4]] + 2) /
                                   4];
        row[3] = (uint8_t)((top[3] + top[7] + bottom[3] + bottom[7] + 2) / 4);
    }
}

/* How much of output texel i each of the source texels 2i, 2i + 1 and 2i + 2 covers. */
static uint32_t cover(uint32_t source_size, uint32_t i, float weights[3])
{
    const uint32_t size = source_size / 2;
    if (source_size % 2 == 0 || source_size == 1) {
        weights[0] = weights[1] = size ? 0.5f : 1;
        return size ? 2 : 1;
    }
    weights[0] = (float)(size - i) / (float)source_size;
    weights[1] = (float)size / (float)source_size;
    weights[2] = (float)(i + 1) / (float)source_size;
    return 3;
}

typedef float texel_sum __attribute__((vector_size(16)));

static inline texel_sum sum_column(const curve *srgb, const uint8_t *texel, size_t pitch,
                                   const float down[3], uint32_t rows)
{
    texel_sum sum = {0};
    for (uint32_t j = 0; j < rows; j++, texel += pitch) {
        const uint16_t *linear = srgb ? srgb->to_linear : NULL;
        sum += down[j] *
               (linear ? (texel_sum){linear[texel[0]], linear[texel[1]], linear[texel[2]], texel[3]}
                       : (texel_sum){texel[0], texel[1], texel[2], texel[3]});
    }
    return sum;
}

static void shrink_odd_row(const curve *srgb, const ibl_level *source, uint32_t y, uint8_t *row,
                           uint32_t width)
{
    float down[3], across[3];
    const uint32_t rows = cover(source->height, y, down);
    const size_t pitch = (size_t)source->width * 4;
    const uint8_t *top = (const uint8_t *)source->pixels + 2 * y * pitch;
    texel_sum column = {0};
    for (size_t x = 0; x < width; x++) {
        const uint32_t columns = cover(source->width, x, across);
        texel_sum sum = {0.5f, 0.5f, 0.5f, 0.5f};
        for (uint32_t i = 0; i < columns; i++) {
            if (i || !x || columns < 3) /* else it is the previous texel's last */
                column = sum_column(srgb, top + (2 * x + i) * 4, pitch, down, rows);
            sum += across[i] * column;
        }
        for (int c = 0; c < 4; c++)
            row[x * 4 + c] = srgb && c < 3 ? srgb->to_byte[(int)sum[c]] : (uint8_t)sum[c];
    }
}

static void shrink(const curve *srgb, const ibl_level *source, const ibl_level *level)
{
    const size_t source_pitch = (size_t)source->width * 4;
    for (uint32_t y = 0; y < level->height; y++) {
        const uint8_t *top = (const uint8_t *)source->pixels + 2 * y * source_pitch;
        uint8_t *row = (uint8_t *)level->pixels + (size_t)y * level->width * 4;
        if (source->width % 2 || source->height % 2)
            shrink_odd_row(srgb, source, y, row, level->width);
        else if (srgb)
            halve_srgb_row(srgb, top, top + source_pitch, row, level->width);
        else
            halve_linear_row(top, top + source_pitch, row, level->width);
    }
}

ibl_status ibl_build_mips(ibl_context *context, uint8_t *pixels, uint32_t width, uint32_t height,
                          ibl_encoding encoding, ibl_texture *texture)
{
    curve srgb;
    const bool is_srgb = encoding == IBL_ENCODING_RGBA8_SRGB;
    if (is_srgb)
        make_srgb_curve(&srgb);
    *texture = (ibl_texture){.layout = IBL_LAYOUT_FLAT, .encoding = encoding, .faces = 1};
    for (uint32_t l = 0; l < IBL_MAX_LEVELS && (width | height) >> l; l++) {
        ibl_level *level = &texture->levels[texture->level_count++];
        level->width = IBL_MAX(width >> l, 1);
        level->height = IBL_MAX(height >> l, 1);
        level->size = (size_t)level->width * level->height * 4;
        level->pixels = l ? ibl_alloc(context, level->size, 1) : pixels;
        if (!level->pixels) {
            ibl_texture_free(context, texture);
            return IBL_ERROR_MEMORY;
        }
        if (l)
            shrink(is_srgb ? &srgb : NULL, level - 1, level);
    }
    return IBL_OK;
}
