/* Packing occlusion, roughness and metalness into one texture. */
#include "iblkit/scene.h"
#include "pixel/scalar.h"
#include "scene/mips.h"

#include <string.h>

static const ibl_level *first_level(const ibl_material_map *map)
{
    return map->srgb ? map->image->color.levels : map->image->data.levels;
}

/* `values` holds what each byte of each channel contributes. */
static float scalar_of(const uint8_t texel[4], float values[4][256])
{
    return values[0][texel[0]] + values[1][texel[1]] + values[2][texel[2]] + values[3][texel[3]];
}

static float scalar_at(const ibl_level *level, float values[4][256], int64_t x, int64_t y)
{
    x = IBL_MIN(IBL_MAX(x, 0), level->width - 1);
    y = IBL_MIN(IBL_MAX(y, 0), level->height - 1);
    return scalar_of((const uint8_t *)level->pixels + (y * level->width + x) * 4, values);
}

static uint8_t to_byte(float value)
{
    return (uint8_t)(IBL_MIN(IBL_MAX(value, 0), 1) * 255 + 0.5f);
}

static void tabulate_scalar(const ibl_material_map *map, float values[4][256])
{
    const float luminance[4] = {0.2126f, 0.7152f, 0.0722f, 0};
    for (int c = 0; c < 4; c++) {
        const float share =
            map->channel == IBL_CHANNEL_LUMINANCE ? luminance[c] : (float)((int)map->channel == c);
        for (int byte = 0; byte < 256; byte++) {
            const float stored = (float)byte / 255;
            const float texel = map->srgb && c < 3 ? ibl_srgb_to_linear(stored) : stored;
            values[c][byte] = share * (texel * map->scale[c] + map->bias[c]);
        }
    }
}

/* Fills every fourth byte of `channel`, magnifying bilinearly. */
static void pack_channel(const ibl_material_map *map, uint8_t *channel, uint32_t width,
                         uint32_t height)
{
    const ibl_level *level = first_level(map);
    float values[4][256];
    tabulate_scalar(map, values);
    if (level->width == width && level->height == height) {
        const uint8_t *texel = level->pixels;
        for (size_t i = 0; i < (size_t)width * height * 4; i += 4)
            channel[i] = to_byte(scalar_of(texel + i, values));
        return;
    }
    for (uint32_t y = 0; y < height; y++)
        for (uint32_t x = 0; x < width; x++, channel += 4) {
            const double u = (x + 0.5) * level->width / width - 0.5;
            const double v = (y + 0.5) * level->height / height - 0.5;
            const int64_t left = (int64_t)(u + 1) - 1, top = (int64_t)(v + 1) - 1;
            double value = 0;
            for (int j = 0; j <= (v > (double)top); j++)
                for (int i = 0; i <= (u > (double)left); i++)
                    value += (1 - fabs(u - (double)(left + i))) *
                             (1 - fabs(v - (double)(top + j))) *
                             scalar_at(level, values, left + i, top + j);
            *channel = to_byte((float)value);
        }
}

static bool same_mapping(const ibl_material_map *a, const ibl_material_map *b)
{
    bool same = a->uv_set == b->uv_set;
    for (int i = 0; i < 6; i++)
        same &= a->transform[i / 3][i % 3] == b->transform[i / 3][i % 3];
    return same;
}

ibl_status ibl_material_pack_orm(ibl_context *context, const ibl_material *material,
                                 ibl_texture *texture)
{
    const ibl_material_map *maps[3] = {material->maps[IBL_MAP_OCCLUSION],
                                       material->maps[IBL_MAP_ROUGHNESS],
                                       material->maps[IBL_MAP_METALLIC]};
    *texture = (ibl_texture){0};
    uint32_t width = 1, height = 1;
    for (int c = 0; c < 3; c++) {
        if (!maps[c])
            continue;
        if (!first_level(maps[c])->pixels)
            return ibl_fail(context, IBL_ERROR_ARGUMENT, "the scene's images are not decoded yet");
        if (maps[(c + 1) % 3] && !same_mapping(maps[c], maps[(c + 1) % 3]))
            return ibl_fail(context, IBL_ERROR_UNSUPPORTED,
                            "material \"%.80s\": occlusion, roughness and metalness differ in UV "
                            "set or transform, so they cannot share a texture",
                            material->name);
        width = IBL_MAX(width, first_level(maps[c])->width);
        height = IBL_MAX(height, first_level(maps[c])->height);
    }
    uint8_t *pixels = ibl_alloc(context, (size_t)width * height, 4);
    if (!pixels)
        return IBL_ERROR_MEMORY;
    memset(pixels, 255, (size_t)width * height * 4);
    for (int c = 0; c < 3; c++)
        if (maps[c])
            pack_channel(maps[c], pixels + c, width, height);
    return ibl_build_mips(context, pixels, width, height, IBL_ENCODING_RGBA8, texture);
}
