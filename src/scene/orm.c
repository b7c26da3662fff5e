/* Packing occlusion, roughness and metalness into one texture. */
#include "base/parallel.h"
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

typedef struct packing {
    const ibl_level *source;
    float values[4][256];
    uint8_t *channel; /* every fourth byte */
    uint32_t width, height;
} packing;

/* Magnifies bilinearly. */
static ibl_status pack_row(void *data, size_t y, uint32_t worker)
{
    (void)worker;
    packing *p = data;
    const ibl_level *source = p->source;
    uint8_t *row = p->channel + y * p->width * 4;
    if (source->width == p->width && source->height == p->height) {
        const uint8_t *texels = (const uint8_t *)source->pixels + y * p->width * 4;
        for (size_t i = 0; i < (size_t)p->width * 4; i += 4)
            row[i] = to_byte(scalar_of(texels + i, p->values));
        return IBL_OK;
    }
    const double v = ((double)y + 0.5) * source->height / p->height - 0.5;
    const double step = (double)source->width / p->width;
    const int64_t top = (int64_t)floor(v);
    const float down = (float)(v - (double)top);
    float left = 0, right = 0;
    int64_t column = -2; /* of `right` */
    for (size_t x = 0; x < p->width; x++) {
        const double u = ((double)x + 0.5) * step - 0.5;
        while ((double)column <= u) {
            left = right;
            column++;
            right = (1 - down) * scalar_at(source, p->values, column, top) +
                    down * scalar_at(source, p->values, column, top + 1);
        }
        row[x * 4] = to_byte(right + (float)((double)column - u) * (left - right));
    }
    return IBL_OK;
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
    for (int c = 0; c < 3; c++) {
        if (!maps[c])
            continue;
        packing p = {first_level(maps[c]), {{0}}, pixels + c, width, height};
        tabulate_scalar(maps[c], p.values);
        const ibl_status status =
            ibl_run_loop(context, &(ibl_loop){.task = pack_row, .data = &p, .count = height});
        if (status != IBL_OK) {
            ibl_free(context, pixels);
            return status;
        }
    }
    return ibl_build_mips(context, pixels, width, height, IBL_ENCODING_RGBA8, texture);
}
