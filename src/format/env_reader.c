#include "format/container.h"
#include "format/env.h"
#include "format/rgbd_faces.h"

#include <math.h>

#define LONGEST_MANIFEST (1 << 20)
#define USUAL_LEVEL_SCALE 0.8

static bool read_polynomial(const json_t *irradiance, ibl_sh *sh)
{
    float terms[9][3];
    for (size_t i = 0; i < 27; i++) {
        const json_t *value =
            json_array_get(json_object_get(irradiance, ibl_polynomial_keys[i / 3]), i % 3);
        if (!json_is_number(value) || fabs(json_number_value(value)) > 1e37)
            return false;
        terms[i / 3][i % 3] = (float)json_number_value(value);
    }
    ibl_polynomial polynomial;
    memcpy(&polynomial, terms, sizeof polynomial);
    ibl_sh_from_polynomial(&polynomial, sh);
    return true;
}

static ibl_status read_manifest(ibl_context *context, const json_t *root, ibl_span body,
                                ibl_image *image)
{
    const uint64_t version = ibl_count_at(root, "version"), width = ibl_count_at(root, "width");
    const json_t *specular = json_object_get(root, "specular");
    const json_t *entries = json_object_get(specular, "mipmaps");
    const size_t count = json_array_size(entries);
    if (version > 2 && version != UINT64_MAX)
        return ibl_fail(context, IBL_ERROR_UNSUPPORTED, ".env version %.0f is not supported",
                        (double)version);
    if (width > UINT32_MAX || count == 0 || count % 6)
        return ibl_fail(context, IBL_ERROR_MALFORMED,
                        "the manifest lacks a width, or six specular images for each level");
    IBL_TRY(ibl_image_set_shape(context, image, (uint32_t)width, (uint32_t)width, 6,
                                (uint32_t)(count / 6)));
    ibl_file_facts *facts = &image->facts;
    for (uint32_t i = 0; i < count; i++) {
        const json_t *entry = json_array_get(entries, i);
        IBL_TRY(ibl_place_rgbd_face(context, image, i, body, ibl_count_at(entry, "position"),
                                    ibl_count_at(entry, "length")));
    }
    const double scale = json_number_value(json_object_get(specular, "lodGenerationScale"));
    ibl_describe_rgbd_faces(image, scale > 0 ? scale : USUAL_LEVEL_SCALE);
    facts->has_sh = read_polynomial(json_object_get(root, "irradiance"), &facts->sh);
    return ibl_read_frame_key(context, root, &image->facts.frame);
}

ibl_status ibl_read_env(ibl_context *context, ibl_image *image)
{
    ibl_reader reader = {ibl_image_bytes(image), .position = IBL_MAGIC_SIZE(IBL_ENV_MAGIC)};
    const uint8_t *start = reader.bytes.data + reader.position;
    const uint8_t *end = memchr(start, 0, ibl_reader_left(&reader));
    if (!end)
        return ibl_truncated(context);
    if (end - start > LONGEST_MANIFEST)
        return ibl_fail(context, IBL_ERROR_LIMIT, "the manifest is over the limit of 1 MiB");
    const ibl_span text = ibl_read_span(&reader, (size_t)(end - start) + 1);
    json_error_t error;
    json_t *root =
        json_loadb((const char *)text.data, text.size - 1, JSON_DECODE_INT_AS_REAL, &error);
    if (!root)
        return ibl_fail(context, IBL_ERROR_MALFORMED, "the manifest is not JSON: %s", error.text);
    const ibl_status status =
        read_manifest(context, root, ibl_read_span(&reader, ibl_reader_left(&reader)), image);
    json_decref(root);
    return status;
}
