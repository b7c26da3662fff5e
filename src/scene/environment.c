/* A scene's own environment, brought into the world's frame. */
#include "sphere/environment.h"
#include "base/parallel.h"
#include "iblkit/file.h"
#include "scene/model.h"

#include <math.h>
#include <string.h>

typedef struct turning {
    const ibl_scene_environment *source;
    double frame[3][3];
    ibl_grid grid;
    ibl_stored images[6]; /* RGBA32F */
    float *pixels;        /* RGB */
} turning;

static void add_texel(const turning *t, uint32_t face, int64_t x, int64_t y, float weight,
                      float color[3])
{
    const int64_t width = t->grid.width, height = t->grid.height;
    x = t->grid.layout == IBL_LAYOUT_PANORAMA ? (x + width) % width
                                              : IBL_MIN(IBL_MAX(x, 0), width - 1);
    y = IBL_MIN(IBL_MAX(t->source->upside_down ? height - 1 - y : y, 0), height - 1);
    const float *texel =
        (const float *)t->images[face].texture.levels[0].pixels + (y * width + x) * 4;
    for (int c = 0; c < 3 && weight > 1e-6f; c++)
        color[c] += weight * texel[c] * t->source->color[c];
}

static ibl_status turn_row(void *data, size_t index, uint32_t worker)
{
    (void)worker;
    const turning *t = data;
    float *color = t->pixels + index * t->grid.width * 3;
    for (uint32_t column = 0; column < t->grid.width; column++, color += 3) {
        double world[3], stored[3], x, y;
        ibl_grid_direction(&t->grid, (uint32_t)(index / t->grid.height), column + 0.5,
                           (double)(index % t->grid.height) + 0.5, world);
        for (int i = 0; i < 3; i++)
            stored[i] =
                t->frame[i][0] * world[0] + t->frame[i][1] * world[1] + t->frame[i][2] * world[2];
        const uint32_t face = ibl_grid_locate(&t->grid, stored, &x, &y);
        const double left = floor(x - 0.5), top = floor(y - 0.5);
        color[0] = color[1] = color[2] = 0;
        for (int j = 0; j < 2; j++)
            for (int i = 0; i < 2; i++)
                add_texel(t, face, (int64_t)left + i, (int64_t)top + j,
                          (float)((1 - fabs(x - 0.5 - left - i)) * (1 - fabs(y - 0.5 - top - j))),
                          color);
    }
    return IBL_OK;
}

static ibl_status decode_face(ibl_context *context, turning *t, uint32_t face)
{
    const ibl_scene_image *image = t->source->images[face];
    const ibl_load_options options = {IBL_ENCODING_RGBA32F, t->source->rgbd};
    IBL_TRY(ibl_stored_from_bytes(context, image->bytes, image->size, &options, &t->images[face]));
    const ibl_level *first = t->images[0].texture.levels, *level = t->images[face].texture.levels;
    const bool cube = t->source->faces == 6;
    t->grid =
        (ibl_grid){cube ? IBL_LAYOUT_CUBE : IBL_LAYOUT_PANORAMA, first->width, first->height, 0};
    if (cube && (level->width != first->width || level->height != first->width))
        return ibl_fail(context, IBL_ERROR_MALFORMED,
                        "is %ux%u, but a cube's faces must be equal squares", level->width,
                        level->height);
    return IBL_OK;
}

/* A cube in one file, such as a .env or a DDS, is six faces that follow each other. */
static void split_cube(turning *t)
{
    const ibl_level *level = t->images[0].texture.levels;
    t->grid.layout = IBL_LAYOUT_CUBE;
    for (size_t face = 1; face < 6; face++)
        t->images[face].texture.levels[0].pixels =
            (uint8_t *)level->pixels + face * level->size / 6;
}

static ibl_status turn_images(ibl_context *context, turning *t)
{
    for (uint32_t face = 0; face < t->source->faces; face++)
        IBL_TRY(
            ibl_scene_name_image(context, decode_face(context, t, face), t->source->images[face]));
    if (t->source->faces == 1 && t->images[0].texture.faces == 6)
        split_cube(t);
    t->pixels = ibl_alloc(context, ibl_grid_texels(&t->grid), 3 * sizeof(float));
    if (!t->pixels)
        return IBL_ERROR_MEMORY;
    const size_t rows = (size_t)t->grid.height * ibl_grid_faces(&t->grid);
    return ibl_run_loop(context, &(ibl_loop){.task = turn_row, .data = t, .count = rows});
}

static ibl_status fill_constant(ibl_context *context, turning *t)
{
    t->grid = ibl_grid_of_size(IBL_LAYOUT_PANORAMA, 16);
    t->pixels = ibl_alloc(context, ibl_grid_texels(&t->grid), 3 * sizeof(float));
    for (size_t i = 0; t->pixels && i < ibl_grid_texels(&t->grid); i++)
        memcpy(t->pixels + i * 3, t->source->color, sizeof t->source->color);
    return t->pixels ? IBL_OK : IBL_ERROR_MEMORY;
}

ibl_status ibl_scene_open_environment(ibl_context *context, ibl_scene *scene,
                                      const ibl_scene_environment *source,
                                      const ibl_environment_options *options,
                                      ibl_environment **environment)
{
    *environment = NULL;
    turning t = {.source = source};
    const bool mirrored = ibl_scene_store_of(scene)->left_handed;
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            t.frame[i][j] = mirrored && j == 0 ? -source->frame[i][j] : source->frame[i][j];
    const ibl_status status =
        source->level_count ? turn_images(context, &t) : fill_constant(context, &t);
    for (uint32_t face = 0; source->level_count && face < source->faces; face++)
        ibl_texture_free(context, &t.images[face].texture);
    if (status != IBL_OK) {
        ibl_free(context, t.pixels);
        return status;
    }
    ibl_rows *rows = NULL;
    IBL_TRY(ibl_rows_from_pixels(context, t.pixels, t.grid.width,
                                 t.grid.height * ibl_grid_faces(&t.grid), 3, t.pixels, &rows));
    return ibl_environment_from_rows(context, rows, t.grid.layout, NULL, options, environment);
}
