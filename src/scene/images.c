/* Decoding the images that materials read, and packing three of them into one. */
#include "base/parallel.h"
#include "pixel/scalar.h"
#include "scene/basis/basis.h"
#include "scene/mips.h"
#include "scene/model.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct image_job {
    ibl_context *context;
    ibl_scene_image *image;
    bool as_color, as_data;
    ibl_status status;
} image_job;

/* An HDR or GPU file that stands in for a picture. Values over 1 are clipped. */
static ibl_status decode_stored(ibl_context *context, ibl_span file, ibl_encoding encoding,
                                ibl_picture *picture)
{
    ibl_stored stored;
    IBL_TRY(ibl_stored_from_bytes(context, file.data, file.size,
                                  &(ibl_load_options){.encoding = encoding}, &stored));
    ibl_level *first = &stored.texture.levels[0];
    *picture =
        (ibl_picture){.width = first->width, .height = first->height, .pixels = first->pixels};
    first->pixels = NULL;
    ibl_texture_free(context, &stored.texture);
    return IBL_OK;
}

static ibl_status decode_picture(ibl_context *context, ibl_span file, ibl_encoding encoding,
                                 ibl_picture *picture)
{
    const ibl_container container = ibl_container_of_bytes(file);
    if (container == IBL_CONTAINER_PNG || container == IBL_CONTAINER_JPEG ||
        container == IBL_CONTAINER_WEBP)
        return ibl_picture_decode(context, file, picture);
    if (container == IBL_CONTAINER_KTX2) {
        ibl_ktx2 ktx;
        IBL_TRY(ibl_ktx2_parse(context, file, &ktx));
        if (ibl_is_basis(&ktx))
            return ibl_basis_decode(context, &ktx, picture);
    }
    return decode_stored(context, file, encoding, picture);
}

static ibl_status decode_texture(ibl_context *context, const ibl_scene_image *image,
                                 ibl_encoding encoding, ibl_texture *texture)
{
    ibl_picture picture;
    IBL_TRY(decode_picture(context, (ibl_span){image->bytes, image->size}, encoding, &picture));
    return ibl_build_mips(context, picture.pixels, picture.width, picture.height, encoding,
                          texture);
}

static ibl_status decode_image(const image_job *job)
{
    ibl_scene_image *image = job->image;
    if (job->as_color && !image->color.level_count)
        IBL_TRY(decode_texture(job->context, image, IBL_ENCODING_RGBA8_SRGB, &image->color));
    if (job->as_data && !image->data.level_count)
        IBL_TRY(decode_texture(job->context, image, IBL_ENCODING_RGBA8, &image->data));
    return IBL_OK;
}

static ibl_status run_job(void *data, size_t index, uint32_t worker)
{
    (void)worker;
    image_job *job = (image_job *)data + index;
    return job->status = decode_image(job);
}

static int largest_first(const void *left, const void *right)
{
    const ibl_scene_image *a = ((const image_job *)left)->image;
    const ibl_scene_image *b = ((const image_job *)right)->image;
    if (a->size != b->size)
        return a->size > b->size ? -1 : 1;
    return (a->index > b->index) - (a->index < b->index);
}

ibl_status ibl_scene_name_image(ibl_context *context, ibl_status status,
                                const ibl_scene_image *image)
{
    char place[300];
    (void)snprintf(place, sizeof place, *image->name ? "image %u (%.256s)" : "image %u",
                   image->index, image->name);
    return ibl_name_failure(context, status, place);
}

/* Several may have failed at once, so the first is decoded again for its own message. */
static ibl_status explain_failure(const image_job *jobs, size_t count, ibl_status status)
{
    for (size_t i = 0; i < count && status != IBL_ERROR_MEMORY; i++)
        if (jobs[i].status != IBL_OK)
            IBL_TRY(ibl_scene_name_image(jobs[i].context, decode_image(&jobs[i]), jobs[i].image));
    return status;
}

ibl_status ibl_scene_decode_images(ibl_context *context, ibl_scene *scene)
{
    image_job *jobs = ibl_alloc(context, scene->image_count, sizeof *jobs);
    if (!jobs)
        return IBL_ERROR_MEMORY;
    for (uint32_t i = 0; i < scene->image_count; i++)
        jobs[i] = (image_job){.context = context, .image = scene->images[i]};
    for (uint32_t i = 0; i < scene->material_count; i++)
        for (int slot = 0; slot < IBL_MAP_COUNT; slot++) {
            const ibl_material_map *map = scene->materials[i]->maps[slot];
            if (map && map->srgb)
                jobs[map->image->index].as_color = true;
            else if (map)
                jobs[map->image->index].as_data = true;
        }
    qsort(jobs, scene->image_count, sizeof *jobs, largest_first);
    const ibl_loop loop = {
        .task = run_job, .data = jobs, .count = scene->image_count, .stage = "textures"};
    const ibl_status status = explain_failure(jobs, loop.count, ibl_run_loop(context, &loop));
    ibl_free(context, jobs);
    return status;
}

static const ibl_level *first_level(const ibl_material_map *map)
{
    return map->srgb ? map->image->color.levels : map->image->data.levels;
}

/* `values` holds what each byte of each channel contributes. */
static float scalar_at(const ibl_level *level, float values[4][256], int64_t x, int64_t y)
{
    x = IBL_MIN(IBL_MAX(x, 0), level->width - 1);
    y = IBL_MIN(IBL_MAX(y, 0), level->height - 1);
    const uint8_t *texel = (const uint8_t *)level->pixels + (y * level->width + x) * 4;
    return values[0][texel[0]] + values[1][texel[1]] + values[2][texel[2]] + values[3][texel[3]];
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
            *channel = (uint8_t)(IBL_MIN(IBL_MAX(value, 0), 1) * 255 + 0.5);
        }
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
