/* Decoding the images that materials read. */
#include "base/parallel.h"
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
    (void)snprintf(place, sizeof place, "image \"%.256s\"", image->name);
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
