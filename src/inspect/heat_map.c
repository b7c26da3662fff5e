/* Draws errors as a picture: each level as a cross, over a key. */
#include "inspect/error_map.h"

#include "base/texture.h"

#include <string.h>

#define HEAT_FACE 128
#define HEAT_COLUMNS 3
#define HEAT_MARGIN 16
#define DOT 2 /* pixels */

/* Each colour stands for errors up to its limit. The second to fourth limits are the accuracy bar.
 */
static const struct heat_band {
    float limit;
    uint8_t color[4];
    const char *label;
} bands[] = {
    {0.001f, {24, 32, 72, 255}, "<0.1%"}, {0.0025f, {36, 92, 190, 255}, "<0.25%"},
    {0.01f, {44, 176, 128, 255}, "<1%"},  {0.03f, {244, 216, 64, 255}, "<3%"},
    {0.1f, {244, 132, 36, 255}, "<10%"},  {0.3f, {216, 36, 44, 255}, "<30%"},
    {0, {255, 255, 255, 255}, ">30%"},
};

/* The labels' characters, 3 dots by 5, with an octal digit for each row. */
static const char characters[] = "01235.%<>";
static const uint16_t glyphs[] = {075557, 026227, 071747, 071717, 074717,
                                  000002, 051245, 012421, 042124};

static const uint8_t *color_of(float error)
{
    size_t band = 0;
    while (band + 1 < IBL_COUNT(bands) && error > bands[band].limit)
        band++;
    return bands[band].color;
}

/* The index of the cell of `to` that holds the middle of a cell of `from`. */
static size_t cell_under(const ibl_grid *from, size_t cell, const ibl_grid *to)
{
    const size_t row = cell / from->width;
    double direction[3], x, y;
    ibl_grid_direction(from, (uint32_t)(row / from->height), (double)(cell % from->width) + 0.5,
                       (double)(row % from->height) + 0.5, direction);
    const size_t face = ibl_grid_locate(to, direction, &x, &y);
    return (face * to->height + IBL_MIN((size_t)y, to->height - 1)) * to->width +
           IBL_MIN((size_t)x, to->width - 1);
}

/* A pixel that covers several cells shows the worst. `texels` holds errors, then their colours. */
static void paint_cube(const ibl_error_map *map, float *texels)
{
    const ibl_grid cube = ibl_grid_of_size(IBL_LAYOUT_CUBE, HEAT_FACE);
    for (size_t i = 0; i < ibl_grid_texels(&cube); i++)
        texels[i] = map->errors[cell_under(&cube, i, &map->cells)];
    for (size_t i = 0; i < ibl_grid_texels(&map->cells); i++) {
        float *shown = &texels[cell_under(&map->cells, i, &cube)];
        *shown = IBL_MAX(*shown, map->errors[i]);
    }
    for (size_t i = 0; i < ibl_grid_texels(&cube); i++)
        memcpy(&texels[i], color_of(texels[i]), sizeof texels[i]);
}

static uint8_t *pixel_at(const ibl_level *picture, uint32_t x, uint32_t y)
{
    return (uint8_t *)picture->pixels + 4 * ((size_t)y * picture->width + x);
}

static ibl_status paint_cross(ibl_context *context, const ibl_error_map *map,
                              const ibl_level *picture, uint32_t left, uint32_t top)
{
    ibl_texture cube, cross = {0};
    IBL_TRY(ibl_texture_alloc(context, IBL_LAYOUT_CUBE, IBL_ENCODING_RGBA8_SRGB, HEAT_FACE,
                              HEAT_FACE, 1, &cube));
    paint_cube(map, cube.levels[0].pixels);
    const ibl_status status =
        ibl_texture_rearrange(context, &cube, IBL_LAYOUT_HORIZONTAL_CROSS, &cross);
    for (uint32_t y = 0; status == IBL_OK && y < cross.levels[0].height; y++)
        memcpy(pixel_at(picture, left, top + y), pixel_at(&cross.levels[0], 0, y),
               4 * (size_t)cross.levels[0].width);
    ibl_texture_free(context, &cube);
    ibl_texture_free(context, &cross);
    return status;
}

static void paint_label(const ibl_level *picture, const char *text, uint32_t left, uint32_t top)
{
    for (; *text; text++, left += 4 * DOT)
        for (uint32_t y = 0; y < 5 * DOT; y++)
            for (uint32_t x = 0; x < 3 * DOT; x++)
                if (glyphs[strchr(characters, *text) - characters] >> (14 - y / DOT * 3 - x / DOT) &
                    1)
                    memset(pixel_at(picture, left + x, top + y), 224, 3);
}

/* The bands in order along the bottom edge, and black behind everything. */
static void paint_key_and_backdrop(const ibl_level *picture)
{
    const uint32_t top = picture->height - HEAT_MARGIN, count = IBL_COUNT(bands);
    for (uint32_t y = 0; y < picture->height; y++)
        for (uint32_t x = 0; x < picture->width; x++) {
            if (y >= top)
                memcpy(pixel_at(picture, x, y), bands[x * count / picture->width].color, 4);
            pixel_at(picture, x, y)[3] = 255;
        }
    for (uint32_t i = 0; i < count; i++)
        paint_label(picture, bands[i].label, i * picture->width / count + 2 * DOT, top - 7 * DOT);
}

ibl_status ibl_draw_heat_map(ibl_context *context, const ibl_error_map *maps, uint32_t count,
                             ibl_texture *picture)
{
    const uint32_t across = 4 * HEAT_FACE + HEAT_MARGIN, down = 3 * HEAT_FACE + HEAT_MARGIN;
    IBL_TRY(ibl_texture_alloc(context, IBL_LAYOUT_FLAT, IBL_ENCODING_RGBA8_SRGB,
                              IBL_MIN(count, HEAT_COLUMNS) * across + HEAT_MARGIN,
                              IBL_DIV_UP(count, HEAT_COLUMNS) * down + 3 * HEAT_MARGIN, 1,
                              picture));
    const ibl_level *pixels = &picture->levels[0];
    memset(pixels->pixels, 0, pixels->size);
    for (uint32_t i = 0; i < count; i++) {
        const ibl_status status =
            paint_cross(context, &maps[i], pixels, HEAT_MARGIN + i % HEAT_COLUMNS * across,
                        HEAT_MARGIN + i / HEAT_COLUMNS * down);
        if (status != IBL_OK) {
            ibl_texture_free(context, picture);
            return status;
        }
    }
    paint_key_and_backdrop(pixels);
    return IBL_OK;
}
