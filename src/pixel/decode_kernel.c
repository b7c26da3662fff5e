#include "pixel/bc6h.h"
#include "pixel/small_float.h"
#include "pixel/texels.h"

typedef uint16_t vshort __attribute__((vector_size(2 * IBL_LANES)));

/* Fills a vector from up to `left` bytes, with zeros after them. */
IBL_INLINE void load_at_most(void *vector, size_t size, const uint8_t *source, size_t left)
{
    if (left >= size)
        memcpy(vector, source, size);
    else
        memcpy(memset(vector, 0, size), source, left);
}

IBL_INLINE vuint widen_halves(vshort halves)
{
#if IBL_LANES == 16
    return (vuint)_mm512_cvtph_ps((__m256i)halves);
#elif IBL_LANES == 8
    return (vuint)_mm256_cvtph_ps((__m128i)halves);
#else
    const vuint bits = __builtin_convertvector(halves, vuint);
    return (vuint)vfrom_small_float((vint)(bits & 0x7fff), 10) | (bits & 0x8000) << 16;
#endif
}

void IBL_KERNEL(ibl_decode_halves)(const uint8_t *source, size_t count, float *values)
{
    for (size_t i = 0; i < count; i += IBL_LANES) {
        vshort halves;
        load_at_most(&halves, sizeof halves, source + 2 * i, 2 * (count - i));
        const vuint floats = widen_halves(halves);
        if (count - i >= IBL_LANES)
            vstore(values + i, (vfloat)floats);
        else
            memcpy(values + i, &floats, (count - i) * sizeof *values);
    }
}

/* In place, from the end. */
static void add_alpha(float *values, size_t count)
{
    for (size_t i = count; i-- > 0;) {
        const float4 texel = {values[3 * i], values[3 * i + 1], values[3 * i + 2], 1};
        memcpy(values + 4 * i, &texel, sizeof texel);
    }
}

static void decode_packed(ibl_texel_kind kind, const uint8_t *source, size_t count, float *rgba)
{
    for (size_t i = 0; i < count; i += IBL_LANES) {
        vuint word;
        load_at_most(&word, sizeof word, source + 4 * i, 4 * (count - i));
        vfloat rgb[3];
        for (int c = 0; c < 3; c++) {
            if (kind == IBL_TEXEL_RGB9E5)
                rgb[c] = vto_float((vint)(word >> 9 * c & 511)) *
                         (vfloat)(((word >> 27) + (127 - 15 - 9)) << 23);
            else
                rgb[c] = vfrom_small_float((vint)(word >> 11 * c & 2047), c < 2 ? 6 : 5);
        }
        vstore_rgba(rgba + 4 * i, rgb[0], rgb[1], rgb[2], vsplat(1));
    }
}

static void decode_bytes(const ibl_decoder *decoder, const uint8_t *source, size_t count,
                         float *rgba)
{
    const ibl_texel_format format = decoder->texels.format;
    const float *curve = decoder->curve;
    const int red = format.blue_first ? 2 : 0;
    for (size_t i = 0; i < count; i++, source += format.channels) {
        float4 texel = {curve[source[red]], curve[source[1]], curve[source[2 - red]], 1};
        if (format.kind == IBL_TEXEL_RGBD) {
            texel *= 255.0f / (float)IBL_MAX(source[3], 1);
            texel[3] = 1;
        } else if (format.channels == 4 && !format.opaque) {
            texel[3] = (float)source[3] * (1.0f / 255);
        }
        memcpy(rgba + 4 * i, &texel, sizeof texel);
    }
}

static void apply_srgb(float *rgba, size_t count)
{
    for (size_t i = 0; i < count; i += IBL_LANES) {
        vfloat texel[4];
        vload_rgba(rgba + 4 * i, texel);
        for (int c = 0; c < 3; c++)
            texel[c] = vselect(texel[c] <= 0.04045f, texel[c] * (1 / 12.92f),
                               vexp2(2.4f * vlog2((texel[c] + 0.055f) / 1.055f)));
        vstore_rgba(rgba + 4 * i, texel[0], texel[1], texel[2], texel[3]);
    }
}

static void decode_unorm16(const uint8_t *source, size_t count, float *values)
{
    for (size_t i = 0; i < count; i += IBL_LANES) {
        vshort stored;
        load_at_most(&stored, sizeof stored, source + 2 * i, 2 * (count - i));
        vstore(values + i, vto_float(__builtin_convertvector(stored, vint)) / 65535);
    }
}

static void decode_rgb10a2(const uint8_t *source, size_t count, float *rgba)
{
    for (size_t i = 0; i < count; i++) {
        uint32_t word;
        memcpy(&word, source + 4 * i, sizeof word);
        for (int c = 0; c < 4; c++)
            rgba[4 * i + c] = (float)(word >> 10 * c & 1023) / (c < 3 ? 1023.0f : 3.0f);
    }
}

static void decode_row(const ibl_decoder *decoder, const uint8_t *source, size_t count, float *rgba)
{
    const ibl_texel_format format = decoder->texels.format;
    switch (format.kind) {
    case IBL_TEXEL_FLOAT:
        memcpy(rgba, source, count * format.channels * sizeof *rgba);
        break;
    case IBL_TEXEL_HALF:
        IBL_KERNEL(ibl_decode_halves)(source, count * format.channels, rgba);
        break;
    case IBL_TEXEL_UNORM16:
        decode_unorm16(source, count * format.channels, rgba);
        break;
    case IBL_TEXEL_RGB10A2:
        decode_rgb10a2(source, count, rgba);
        break;
    case IBL_TEXEL_UNORM8:
    case IBL_TEXEL_RGBD:
        decode_bytes(decoder, source, count, rgba);
        return;
    default:
        decode_packed(format.kind, source, count, rgba);
        return;
    }
    if (format.channels == 3)
        add_alpha(rgba, count);
    if (format.srgb)
        apply_srgb(rgba, count);
}

static void decode_blocks(const uint8_t *blocks, bool is_signed, uint32_t width, ibl_tile *tile)
{
    uint16_t halves[IBL_TILE_HEIGHT][IBL_TILE_WIDTH][4];
    for (uint32_t x = 0; x < width; x += 4, blocks += IBL_BC6H_BLOCK_BYTES) {
        uint16_t block[16][4];
        ibl_bc6h_decode(blocks, is_signed, block);
        for (int y = 0; y < 4; y++)
            memcpy(halves[y] + x, block + 4 * y, sizeof block / 4);
    }
    for (int y = 0; y < 4; y++)
        IBL_KERNEL(ibl_decode_halves)((const uint8_t *)halves[y], 4 * (size_t)width, tile->rows[y]);
}

void IBL_KERNEL(ibl_decode_tile)(const ibl_decoder *decoder, uint32_t face, uint32_t x, uint32_t y,
                                 ibl_tile *tile)
{
    const ibl_texels *texels = &decoder->texels;
    const ibl_texel_kind kind = texels->format.kind;
    const uint32_t width = IBL_MIN(IBL_TILE_WIDTH, texels->width - x);
    const uint8_t *source = texels->faces[face] + ibl_row_bytes(texels->format, x) +
                            ibl_row_count(texels->format, y) * texels->row_bytes;
    if (kind == IBL_TEXEL_BC6H || kind == IBL_TEXEL_BC6H_SIGNED) {
        decode_blocks(source, kind == IBL_TEXEL_BC6H_SIGNED, width, tile);
        return;
    }
    for (uint32_t row = 0; row < IBL_TILE_HEIGHT && y + row < texels->height; row++)
        decode_row(decoder, source + row * texels->row_bytes, width, tile->rows[row]);
}

void IBL_KERNEL(ibl_split_rgb)(const float *rgba, size_t count, float *const planes[3])
{
    for (size_t i = 0; i < count; i += IBL_LANES) {
        vfloat texel[4];
        vload_rgba(rgba + 4 * i, texel);
        for (int c = 0; c < 3; c++)
            vstore(planes[c] + i, texel[c]);
    }
}
