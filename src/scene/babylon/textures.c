/* Flat textures: their images, samplers and transforms. */
#include "scene/babylon/babylon.h"
#include "scene/uri.h"

#include <cglm/quat.h>
#include <libdeflate.h>
#include <string.h>

#define KNOWN_IMAGES 4096

/* Each use of a texture repeats its name, or all its base64. A slot keeps the last that hashed to
 * it, so at worst an image is loaded again. */
typedef struct ibl_babylon_known_image {
    const char *source;
    const ibl_scene_image *image;
} known_image;

ibl_status ibl_babylon_load_image(ibl_babylon *loader, const ibl_json *place, const char *name,
                                  const ibl_scene_image **image)
{
    IBL_TRY(ibl_json_status(place)); /* a warning must not overwrite its message */
    char path[PATH_MAX];
    ibl_status status = ibl_uri_to_path(loader->context, name, path);
    if (status == IBL_OK)
        status = ibl_scene_add_image_file(loader->builder, path, image);
    if (status == IBL_OK || status == IBL_ERROR_MEMORY)
        return status;
    *image = NULL;
    return ibl_scene_warn(loader->builder, "a texture is left out: %s", loader->context->message);
}

static ibl_status load_embedded(ibl_babylon *loader, const ibl_json *uri, const char *name,
                                const ibl_scene_image **image)
{
    IBL_TRY(ibl_json_status(uri));
    ibl_span bytes;
    IBL_TRY(ibl_json_name_failure(
        uri, ibl_scene_read_data_uri(loader->builder, ibl_babylon_text(uri, NULL), &bytes)));
    if (ibl_scene_check_image(loader->context, bytes) != IBL_OK)
        return ibl_scene_warn(loader->builder, "a texture is left out: %.80s %s", name,
                              loader->context->message);
    *image = ibl_scene_add_image(loader->builder, name, bytes.data, bytes.size);
    return *image ? IBL_OK : IBL_ERROR_MEMORY;
}

static ibl_status load_once(ibl_babylon *loader, const ibl_json *source, const char *name,
                            const ibl_scene_image **image)
{
    if (!loader->known_images && !(loader->known_images = ibl_scene_scratch(
                                       loader->builder, KNOWN_IMAGES, sizeof(known_image))))
        return IBL_ERROR_MEMORY;
    const char *text = ibl_babylon_text(source, NULL);
    known_image *known =
        &loader->known_images[libdeflate_crc32(0, text, strlen(text)) % KNOWN_IMAGES];
    if (!known->source || strcmp(known->source, text) != 0) {
        *known = (known_image){text, NULL};
        IBL_TRY(
            ibl_is_data_uri(text)
                ? load_embedded(loader, source, ibl_is_data_uri(name) ? "" : name, &known->image)
                : ibl_babylon_load_image(loader, source, text, &known->image));
    }
    *image = known->image;
    return IBL_OK;
}

ibl_status ibl_babylon_load_texture_image(ibl_babylon *loader, const ibl_json *texture,
                                          const ibl_scene_image **image)
{
    *image = NULL;
    const ibl_json file = ibl_json_get(texture, "name");
    const char *name = ibl_babylon_text(&file, NULL);
    const char *const keys[] = {"base64String", "url", "name"};
    for (size_t i = 0; i < IBL_COUNT(keys); i++) {
        const ibl_json uri = ibl_json_get(texture, keys[i]);
        if (ibl_is_data_uri(ibl_babylon_text(&uri, NULL)))
            return load_once(loader, &uri, name, image);
    }
    if (ibl_babylon_flag(texture, "isRenderTarget", false) || ibl_json_has(texture, "mirrorPlane"))
        return ibl_scene_warn(loader->builder,
                              "a texture is left out: %.80s is drawn while the scene runs", name);
    return load_once(loader, &file, name, image);
}

static ibl_wrap read_wrap(const ibl_json *texture, const char *key)
{
    const int mode = ibl_babylon_mode(texture, key, 1);
    return mode == 0 ? IBL_WRAP_CLAMP : mode == 2 ? IBL_WRAP_MIRROR : IBL_WRAP_REPEAT;
}

static ibl_sampler read_sampler(const ibl_json *texture)
{
    /* Bits for each "samplingMode" that takes the nearest texel. */
    const unsigned magnifying = 1 << 1 | 1 << 4 | 1 << 5 | 1 << 6 | 1 << 7 | 1 << 8;
    const unsigned minifying = 1 << 1 | 1 << 4 | 1 << 8 | 1 << 9 | 1 << 10 | 1 << 12;
    const int mode = IBL_MIN(ibl_babylon_mode(texture, "samplingMode", 3), 31);
    return (ibl_sampler){read_wrap(texture, "wrapU"), read_wrap(texture, "wrapV"),
                         magnifying >> mode & 1 ? IBL_SAMPLING_NEAREST : IBL_SAMPLING_LINEAR,
                         minifying >> mode & 1 ? IBL_SAMPLING_NEAREST : IBL_SAMPLING_LINEAR,
                         ibl_babylon_flag(texture, "noMipmap", false) ? IBL_SAMPLING_NONE
                                                                      : IBL_SAMPLING_LINEAR};
}

/* From a vertex's UV to the image's, both with V downwards. In between, Babylon's runs upwards. */
static void transform_uv(const ibl_json *texture, float u, float v, float result[2])
{
    vec3 scale = {ibl_json_float(texture, "uScale", 1), ibl_json_float(texture, "vScale", 1), 1};
    vec3 centre = {ibl_json_float(texture, "uRotationCenter", 0.5f),
                   ibl_json_float(texture, "vRotationCenter", 0.5f),
                   ibl_json_float(texture, "wRotationCenter", 0.5f)};
    const float angles[3] = {ibl_json_float(texture, "uAng", 0), ibl_json_float(texture, "vAng", 0),
                             ibl_json_float(texture, "wAng", 0)};
    const bool turns_first = ibl_babylon_flag(texture, "homogeneousRotationInUVTransform", false);
    vec3 point = {u - centre[0], 1 - v - centre[1], -centre[2]};
    versor rotation;
    ibl_babylon_euler(angles, rotation);
    if (turns_first)
        glm_quat_rotatev(rotation, point, point);
    glm_vec3_mul(point, scale, point);
    if (!turns_first)
        glm_quat_rotatev(rotation, point, point);
    glm_vec3_muladd(centre, scale, point);
    result[0] = point[0] + ibl_json_float(texture, "uOffset", 0);
    result[1] = point[1] + ibl_json_float(texture, "vOffset", 0);
    if (ibl_babylon_flag(texture, "invertY", true))
        result[1] = 1 - result[1];
}

ibl_status ibl_babylon_load_map(ibl_babylon *loader, const ibl_json *texture,
                                ibl_material *material, ibl_map_slot slot, ibl_material_map **map)
{
    *map = NULL;
    const ibl_scene_image *image = NULL;
    if (ibl_json_present(texture))
        IBL_TRY(ibl_babylon_load_texture_image(loader, texture, &image));
    if (!image)
        return IBL_OK;
    if (!(*map = ibl_scene_add_map(loader->builder, material, slot, image)))
        return IBL_ERROR_MEMORY;
    (*map)->sampler = read_sampler(texture);
    (*map)->uv_set = (uint32_t)ibl_json_whole(texture, "coordinatesIndex", IBL_MAX_UV_SETS - 1, 0);
    float origin[2], across[2], down[2];
    transform_uv(texture, 0, 0, origin);
    transform_uv(texture, 1, 0, across);
    transform_uv(texture, 0, 1, down);
    for (int i = 0; i < 2; i++)
        glm_vec3_copy((vec3){across[i] - origin[i], down[i] - origin[i], origin[i]},
                      (*map)->transform[i]);
    return ibl_json_status(texture);
}
