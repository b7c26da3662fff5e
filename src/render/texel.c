#include "render/texel.h"

#include "pixel/scalar.h"

#define MAX_ANISOTROPY 8

typedef struct reader {
    const ibl_texture *texture;
    const ibl_sampler *sampler;
    const float *color_values, *alpha_values;
} reader;

void ibl_fill_byte_values(ibl_byte_values *values)
{
    for (int i = 0; i < 256; i++)
        values->of[0][i] = (float)i / 255;
    ibl_srgb_table(values->of[1]);
}

/* For values within the range of an int; floorf is a library call on baseline x86. */
static int round_down(float value)
{
    const int truncated = (int)value;
    return truncated - ((float)truncated > value);
}

/* Into 0..1 */
static float wrap_coordinate(float value, ibl_wrap wrap)
{
    if (wrap == IBL_WRAP_CLAMP)
        return saturate(value);
    value = clampf(value, -0x1p24f, 0x1p24f);
    const int whole = round_down(value);
    const float fraction = value - (float)whole;
    return wrap == IBL_WRAP_MIRROR && whole & 1 ? 1 - fraction : fraction;
}

/* For an index at most one past either end. */
static int wrap_index(int index, int size, ibl_wrap wrap)
{
    if (index < 0)
        return wrap == IBL_WRAP_REPEAT ? size - 1 : 0;
    if (index >= size)
        return wrap == IBL_WRAP_REPEAT ? 0 : size - 1;
    return index;
}

IBL_INLINE float4 fetch(const reader *r, const ibl_level *level, int x, int y)
{
    const uint8_t *bytes = (const uint8_t *)level->pixels + 4 * ((size_t)y * level->width + x);
    return (float4){r->color_values[bytes[0]], r->color_values[bytes[1]], r->color_values[bytes[2]],
                    r->alpha_values[bytes[3]]};
}

static float4 read_level(const reader *r, int mip, ibl_sampling sampling, float u, float v)
{
    const ibl_level *level = &r->texture->levels[mip];
    const int width = (int)level->width, height = (int)level->height;
    const float x = u * (float)width, y = v * (float)height;
    if (sampling == IBL_SAMPLING_NEAREST)
        return fetch(r, level, IBL_MIN((int)x, width - 1), IBL_MIN((int)y, height - 1));
    const int column = (int)(x + 0.5f), row = (int)(y + 0.5f);
    const int left = wrap_index(column - 1, width, r->sampler->wrap_u);
    const int right = wrap_index(column, width, r->sampler->wrap_u);
    const int top = wrap_index(row - 1, height, r->sampler->wrap_v);
    const int bottom = wrap_index(row, height, r->sampler->wrap_v);
    const float across = x + 0.5f - (float)column;
    return mix4(mix4(fetch(r, level, left, top), fetch(r, level, right, top), across),
                mix4(fetch(r, level, left, bottom), fetch(r, level, right, bottom), across),
                y + 0.5f - (float)row);
}

static float4 read_between_levels(const reader *r, float mip, float u, float v)
{
    const ibl_sampler *sampler = r->sampler;
    u = wrap_coordinate(u, sampler->wrap_u);
    v = wrap_coordinate(v, sampler->wrap_v);
    if (mip <= 0)
        return read_level(r, 0, sampler->magnify, u, v);
    mip = sampler->mip == IBL_SAMPLING_NONE ? 0 : at_most(mip, (float)r->texture->level_count - 1);
    if (sampler->mip == IBL_SAMPLING_NEAREST)
        return read_level(r, (int)(mip + 0.5f), sampler->minify, u, v);
    const int finer = (int)mip;
    const float4 texel = read_level(r, finer, sampler->minify, u, v);
    if (mip == (float)finer)
        return texel;
    return mix4(texel, read_level(r, finer + 1, sampler->minify, u, v), mip - (float)finer);
}

float4 ibl_read_map(const ibl_material_map *map, const ibl_byte_values *values,
                    const ibl_footprint *footprint)
{
    const reader r = {map->srgb ? &map->image->color : &map->image->data, &map->sampler,
                      values->of[map->srgb], values->of[0]};
    const float(*m)[3] = map->transform;
    const float u = m[0][0] * footprint->uv[0] + m[0][1] * footprint->uv[1] + m[0][2];
    const float v = m[1][0] * footprint->uv[0] + m[1][1] * footprint->uv[1] + m[1][2];
    float steps[2][2], texels[2];
    for (int i = 0; i < 2; i++) {
        const float *diameter = footprint->diameters[i];
        steps[i][0] = m[0][0] * diameter[0] + m[0][1] * diameter[1];
        steps[i][1] = m[1][0] * diameter[0] + m[1][1] * diameter[1];
        texels[i] = sqrtf(square(steps[i][0] * (float)r.texture->levels[0].width) +
                          square(steps[i][1] * (float)r.texture->levels[0].height));
    }
    /* Round taps in a row along the longer diameter. */
    const int longer = texels[1] > texels[0];
    const float ratio = texels[longer] / at_least(texels[!longer], 1);
    const int taps = (int)clampf(ratio + 0.5f, 1, MAX_ANISOTROPY);
    const float tap_width = at_least(texels[longer] / (float)taps, texels[!longer]);
    const float mip = tap_width > 1 ? log2f(tap_width) : 0;
    float4 sum = {0};
    for (int i = 0; i < taps; i++) {
        const float along = ((float)i + 0.5f) / (float)taps - 0.5f;
        sum += read_between_levels(&r, mip, u + along * steps[longer][0],
                                   v + along * steps[longer][1]);
    }
    return sum / (float)taps * load4(map->scale) + load4(map->bias);
}
