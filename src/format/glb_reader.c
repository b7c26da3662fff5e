/* The EXT_lights_image_based of a binary glTF, as Babylon reads it. The rest of the scene is not
 * looked at. */
#include "format/container.h"
#include "format/gltf_harmonics.h"
#include "format/rgbd_faces.h"

#include <math.h>

#define EXTENSION "EXT_lights_image_based"
#define HEADER_SIZE 12
#define LONGEST_JSON (1 << 20)

static const json_t *item_at(const json_t *object, const char *key, uint64_t index)
{
    return json_array_get(json_object_get(object, key), (size_t)IBL_MIN(index, SIZE_MAX));
}

static const json_t *extension_of(const json_t *object)
{
    return json_object_get(json_object_get(object, "extensions"), EXTENSION);
}

static double number_or(const json_t *value, double absent)
{
    return value ? json_number_value(value) : absent;
}

static bool read_coefficients(const json_t *light, ibl_sh *sh)
{
    for (size_t i = 0; i < 27; i++) {
        const json_t *value =
            json_array_get(item_at(light, "irradianceCoefficients", i / 3), i % 3);
        if (!json_is_number(value) || fabs(json_number_value(value)) > 1e37)
            return false;
        sh->irradiance[i / 3][i % 3] = (float)json_number_value(value) / ibl_gltf_sh_factor(i / 3);
    }
    return true;
}

static ibl_status find_face(ibl_context *context, const json_t *root, const json_t *light,
                            ibl_span body, uint32_t index, ibl_image *image)
{
    const json_t *number = json_array_get(item_at(light, "specularImages", index / 6), index % 6);
    const json_t *picture = item_at(root, "images", ibl_count_of(number));
    const json_t *view = item_at(root, "bufferViews", ibl_count_at(picture, "bufferView"));
    if (ibl_count_at(view, "buffer") != 0 || json_object_get(item_at(root, "buffers", 0), "uri"))
        return ibl_fail(context, IBL_ERROR_UNSUPPORTED, "the light's images are not in this file");
    const json_t *offset = json_object_get(view, "byteOffset");
    return ibl_place_rgbd_face(context, image, index, body, offset ? ibl_count_of(offset) : 0,
                               ibl_count_at(view, "byteLength"));
}

static ibl_status read_light(ibl_context *context, const json_t *root, ibl_span body,
                             ibl_image *image)
{
    const json_t *shown = json_object_get(root, "scene");
    const json_t *scene = item_at(root, "scenes", shown ? ibl_count_of(shown) : 0);
    const json_t *light =
        item_at(extension_of(root), "lights", ibl_count_at(extension_of(scene), "light"));
    if (!light)
        return ibl_fail(context, IBL_ERROR_UNSUPPORTED,
                        "not an image: it is a glTF scene with no " EXTENSION);
    if (number_or(json_object_get(light, "intensity"), 1) != 1 ||
        fabs(number_or(item_at(light, "rotation", 3), 1)) != 1)
        return ibl_fail(context, IBL_ERROR_UNSUPPORTED,
                        "its light is turned or scaled, so it can be read only as a scene");
    const uint32_t size = (uint32_t)IBL_MIN(ibl_count_at(light, "specularImageSize"), UINT32_MAX);
    const uint32_t levels = (uint32_t)json_array_size(json_object_get(light, "specularImages"));
    IBL_TRY(ibl_image_set_shape(context, image, size, size, 6, levels));
    for (uint32_t i = 0; i < 6 * levels; i++)
        IBL_TRY(find_face(context, root, light, body, i, image));
    ibl_describe_rgbd_faces(image, (levels - 1) / log2(IBL_MAX(size, 2)));
    image->facts.has_sh = read_coefficients(light, &image->facts.sh);
    return ibl_read_frame_key(context, json_object_get(light, "extras"), &image->facts.frame);
}

static ibl_span read_chunk(ibl_reader *reader)
{
    const uint32_t size = ibl_read_u32(reader);
    (void)ibl_read_u32(reader); /* the type: JSON is always first, and the binary data second */
    return ibl_read_span(reader, size);
}

ibl_status ibl_read_glb(ibl_context *context, ibl_image *image)
{
    ibl_reader reader = {.bytes = ibl_image_bytes(image)};
    (void)ibl_read_span(&reader, HEADER_SIZE);
    const ibl_span text = read_chunk(&reader);
    const ibl_span body = ibl_reader_left(&reader) ? read_chunk(&reader) : (ibl_span){0};
    if (reader.overrun)
        return ibl_truncated(context);
    if (text.size > LONGEST_JSON)
        return ibl_fail(context, IBL_ERROR_LIMIT,
                        "a glTF with over 1 MiB of JSON can be read only as a scene");
    json_error_t error;
    json_t *root = json_loadb((const char *)text.data, text.size, JSON_DECODE_INT_AS_REAL, &error);
    if (!root)
        return ibl_fail(context, IBL_ERROR_MALFORMED, "its first chunk is not JSON: %s",
                        error.text);
    const ibl_status status = read_light(context, root, body, image);
    json_decref(root);
    return status;
}
