#include "pixel/encode.h"

#include "base/texture.h"
#include "pixel/bc6h.h"
#include "pixel/scalar.h"
#include "pixel/small_float.h"

#include <float.h>

/* A vector of texels. */
typedef struct colors {
    vfloat rgb[3], alpha;
    vfloat largest; /* of the three channels */
} colors;

IBL_INLINE colors load_in_range(const float *rgba, float ceiling, vfloat *peak)
{
    vfloat texel[4];
    vload_rgba(rgba, texel);
    colors color = {.alpha = vclamp(texel[3], 0, 1)};
    for (int c = 0; c < 3; c++)
        color.rgb[c] = vabs(vclamp(texel[c], 0, FLT_MAX)); /* -0 may survive a maximum */
    color.largest = vmax(color.rgb[0], vmax(color.rgb[1], color.rgb[2]));
    *peak = vmax(*peak, color.largest);
    const vint over = color.largest > ceiling;
    if (__builtin_expect(vmask_bits(over) != 0, 0)) {
        for (int c = 0; c < 3; c++)
            color.rgb[c] = vselect(over, color.rgb[c] / color.largest * ceiling, color.rgb[c]);
        color.largest = vmin(color.largest, vsplat(ceiling));
    }
    return color;
}

IBL_INLINE vuint rounded(vfloat value)
{
    return (vuint)vtruncate(value + 0.5f);
}

/* Three mantissas of `bits` each under the exponent of the largest, which is returned with a
 * float's bias and is at least `least_exponent`. */
IBL_INLINE vuint share_exponent(const colors *color, int bits, int least_exponent, vuint *mantissas)
{
    const vfloat least = (vfloat)((vint){0} + (least_exponent << 23));
    const vuint exponent = ((vuint)vmax(color->largest, least) + (1u << (23 - bits))) >> 23;
    const vfloat scale = (vfloat)((2 * 127 + bits - 1 - exponent) << 23);
    *mantissas = rounded(color->rgb[0] * scale) | rounded(color->rgb[1] * scale) << bits |
                 rounded(color->rgb[2] * scale) << 2 * bits;
    return exponent;
}

IBL_INLINE vuint pack_rgb9e5(const colors *color)
{
    vuint mantissas;
    const vuint exponent = share_exponent(color, 9, 127 - 16, &mantissas);
    return mantissas | (exponent - (127 - 16)) << 27;
}

IBL_INLINE vuint pack_rgbe(const colors *color)
{
    vuint mantissas;
    const vuint exponent = share_exponent(color, 8, 8, &mantissas);
    /* Too small to normalise is black: readers take mantissas of 1, 1, 1 for a run. */
    return (mantissas | (exponent + 2) << 24) & (vuint)((mantissas & 0x808080) != 0);
}

IBL_INLINE vuint pack_r11g11b10f(const colors *color)
{
    return (vuint)vto_small_float(color->rgb[0], 6) |
           (vuint)vto_small_float(color->rgb[1], 6) << 11 |
           (vuint)vto_small_float(color->rgb[2], 5) << 22;
}

IBL_INLINE vfloat power(vfloat value, float exponent)
{
    return vexp2(exponent * vlog2(vmax(value, vsplat(FLT_MIN))));
}

IBL_INLINE vuint pack_bytes(const vfloat rgb[3], vuint alpha)
{
    return rounded(rgb[0] * 255) | rounded(rgb[1] * 255) << 8 | rounded(rgb[2] * 255) << 16 |
           alpha << 24;
}

IBL_INLINE vuint pack_rgbd(const colors *color)
{
    const vint divisor = vtruncate(255 / vmax(color->largest, vsplat(1)));
    vfloat rgb[3];
    for (int c = 0; c < 3; c++)
        rgb[c] = power(color->rgb[c] * vto_float(divisor) * (1.0f / 255), 1 / IBL_RGBD_GAMMA);
    return pack_bytes(rgb, (vuint)divisor);
}

IBL_INLINE vuint pack_srgb(const colors *color)
{
    vfloat rgb[3];
    for (int c = 0; c < 3; c++)
        rgb[c] = vselect(color->rgb[c] <= 0.0031308f, color->rgb[c] * 12.92f,
                         1.055f * power(color->rgb[c], 1 / 2.4f) - 0.055f);
    return pack_bytes(rgb, rounded(color->alpha * 255));
}

/* The shoulder of Khronos PBR Neutral: colours are untouched up to a knee, then approach 1 and fade
 * toward white. Its toe is left out, since it removes a Fresnel term that a sky does not have. */
IBL_INLINE void tone_map(colors *color)
{
    const float knee = 0.8f, room = 1 - knee, desaturation = 0.15f;
    const vfloat peak = vmax(color->largest, vsplat(knee));
    const vfloat new_peak = 1 - room * room / (peak + room - knee);
    const vfloat kept = 1 / (desaturation * (peak - new_peak) + 1);
    for (int c = 0; c < 3; c++)
        color->rgb[c] = new_peak * (color->rgb[c] / peak * kept + (1 - kept));
}

IBL_INLINE vuint pack_word(colors *color, ibl_encoding encoding)
{
    switch ((int)encoding) {
    case IBL_ENCODING_RGB9E5:
        return pack_rgb9e5(color);
    case IBL_ENCODING_R11G11B10F:
        return pack_r11g11b10f(color);
    case IBL_ENCODING_RGBD:
        return pack_rgbd(color);
    case IBL_ENCODING_RGBE:
        return pack_rgbe(color);
    case IBL_ENCODING_RGBA8:
        return pack_bytes(color->rgb, rounded(color->alpha * 255));
    case IBL_ENCODING_TONE_MAPPED:
        tone_map(color);
        return pack_srgb(color);
    default:
        return pack_srgb(color);
    }
}

/* Encodes a vector of texels into as many vectors as a texel has words. */
IBL_INLINE void pack(colors *color, ibl_encoding encoding, float *words)
{
    if (encoding == IBL_ENCODING_RGBA32F) {
        vstore_rgba(words, color->rgb[0], color->rgb[1], color->rgb[2], color->alpha);
    } else if (encoding == IBL_ENCODING_RGB32F) {
        for (int i = 0; i < 3 * IBL_LANES; i++)
            words[i] = color->rgb[i % 3][i / 3];
    } else if (encoding == IBL_ENCODING_RGBA16F) {
        const vint rg = vto_small_float(color->rgb[0], 10) | vto_small_float(color->rgb[1], 10)
                                                                 << 16;
        const vint ba = vto_small_float(color->rgb[2], 10) | vto_small_float(vabs(color->alpha), 10)
                                                                 << 16;
        vstore(words, vzip_low((vfloat)rg, (vfloat)ba));
        vstore(words + IBL_LANES, vzip_high((vfloat)rg, (vfloat)ba));
    } else {
        vstore(words, (vfloat)pack_word(color, encoding));
    }
}

IBL_INLINE void encode_row_as(ibl_encoding encoding, size_t texel_bytes, const float *rgba,
                              size_t count, uint8_t *out, vfloat *peak)
{
    const float ceiling = ibl_encoding_ceiling(encoding);
    vfloat row_peak = *peak;
    for (size_t i = 0; i < count; i += IBL_LANES) {
        colors color = load_in_range(rgba + 4 * i, ceiling, &row_peak);
        float words[4 * IBL_LANES];
        pack(&color, encoding, words);
        if (count - i >= IBL_LANES)
            memcpy(out + i * texel_bytes, words, IBL_LANES * texel_bytes);
        else
            memcpy(out + i * texel_bytes, words, (count - i) * texel_bytes);
    }
    *peak = row_peak;
}

/* Each constant gives a loop of its own. */
static void encode_row(ibl_encoding encoding, const float *rgba, size_t count, uint8_t *out,
                       vfloat *peak)
{
    if (encoding == IBL_ENCODING_RGBA32F)
        encode_row_as(IBL_ENCODING_RGBA32F, 16, rgba, count, out, peak);
    else if (encoding == IBL_ENCODING_RGB32F)
        encode_row_as(IBL_ENCODING_RGB32F, 12, rgba, count, out, peak);
    else if (encoding == IBL_ENCODING_RGBA16F)
        encode_row_as(IBL_ENCODING_RGBA16F, 8, rgba, count, out, peak);
    else if (encoding == IBL_ENCODING_R11G11B10F)
        encode_row_as(IBL_ENCODING_R11G11B10F, 4, rgba, count, out, peak);
    else
        encode_row_as(encoding, 4, rgba, count, out, peak);
}

/* Turns four rows into vectors that hold one texel of each of IBL_LANES blocks. */
static void encode_blocks(const float *const rows[IBL_TILE_HEIGHT], uint32_t width, uint8_t *out,
                          vfloat *peak)
{
    for (size_t x = 0; x < width; x += 4 * IBL_LANES) {
        float texels[16 * 3 * IBL_LANES];
        for (size_t y = 0; y < 4; y++) {
            colors run[4];
            for (size_t i = 0; i < 4; i++)
                run[i] = load_in_range(rows[y] + 4 * (x + i * IBL_LANES), IBL_HALF_MAX, peak);
            for (size_t c = 0; c < 3; c++) {
                float channel[4 * IBL_LANES];
                for (size_t i = 0; i < 4; i++)
                    vstore(channel + i * IBL_LANES, run[i].rgb[c]);
                vfloat columns[4];
                vload_rgba(channel, columns);
                for (size_t i = 0; i < 4; i++)
                    vstore(texels + ((4 * y + i) * 3 + c) * IBL_LANES, columns[i]);
            }
        }
        IBL_KERNEL(ibl_bc6h_encode)
        (texels, IBL_MIN(IBL_DIV_UP(width - x, 4), IBL_LANES), out + x / 4 * IBL_BC6H_BLOCK_BYTES);
    }
}

/* Points `rows` at a tile's texels, `padded` in each, repeating the last row and column. They are
 * copied only if they do not already lie so. */
static void gather(const ibl_walk *source, uint32_t x, uint32_t y, uint32_t padded, ibl_tile *tile,
                   const float *rows[IBL_TILE_HEIGHT])
{
    const uint32_t last = source->width - 1 - x;
    const ptrdiff_t step = source->step_x;
    for (uint32_t row = 0; row < IBL_TILE_HEIGHT; row++)
        rows[row] = source->first + (ptrdiff_t)x * step +
                    (ptrdiff_t)IBL_MIN(y + row, source->height - 1) * source->step_y;
    if (step == 4 && padded <= last + 1)
        return;
    for (uint32_t i = 0; i < padded; i++)
        for (uint32_t row = 0; row < IBL_TILE_HEIGHT; row++)
            memcpy(tile->rows[row] + 4 * i, rows[row] + (ptrdiff_t)IBL_MIN(i, last) * step,
                   sizeof(float4));
    for (uint32_t row = 0; row < IBL_TILE_HEIGHT; row++)
        rows[row] = tile->rows[row];
}

float IBL_KERNEL(ibl_encode_rows)(const ibl_walk *source, uint32_t first_row, uint32_t row_count,
                                  ibl_encoding encoding, uint8_t *face, size_t row_bytes)
{
    const bool in_blocks = encoding == IBL_ENCODING_BC6H;
    const uint32_t step = in_blocks ? 4 * IBL_LANES : IBL_LANES;
    vfloat peak = {0};
    ibl_tile tile;
    for (uint32_t y = first_row; y < first_row + row_count; y += IBL_TILE_HEIGHT) {
        for (uint32_t x = 0; x < source->width; x += IBL_TILE_WIDTH) {
            const uint32_t width = IBL_MIN(IBL_TILE_WIDTH, source->width - x);
            const float *rows[IBL_TILE_HEIGHT];
            gather(source, x, y, IBL_ROUND_UP(width, step), &tile, rows);
            uint8_t *out =
                face + (in_blocks ? y / 4 : y) * row_bytes + ibl_face_bytes(encoding, x, 1);
            if (in_blocks)
                encode_blocks(rows, width, out, &peak);
            else
                for (uint32_t row = 0; row < IBL_TILE_HEIGHT && y + row < source->height; row++)
                    encode_row(encoding, rows[row], width, out + row * row_bytes, &peak);
        }
    }
    return vgreatest(peak);
}
