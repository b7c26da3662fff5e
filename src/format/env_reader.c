#include "base/parallel.h"
#include "format/container.h"
#include "format/env.h"
#include "format/picture.h"

#include <jansson.h>
#include <math.h>

#define LONGEST_MANIFEST (1 << 20)
#define USUAL_LEVEL_SCALE 0.8

typedef struct level_job {
    ibl_context *context;
    const ibl_image *image;
    uint32_t level;
    uint8_t *pixels;
} level_job;

static ibl_status decode_face(void *data, size_t face, uint32_t worker)
{
    (void)worker;
    const level_job *job = data;
    const uint32_t size = ibl_level_side(job->image->facts.width, job->level);
    const ibl_picture picture = {size, size, 8, true, job->pixels + face * size * size * 4};
    return ibl_picture_decode_into(job->context, job->image->stored[job->level][face], &picture);
}

static ibl_status decode_level(ibl_context *context, const ibl_image *image, uint32_t level,
                               uint8_t *pixels)
{
    level_job job = {context, image, level, pixels};
    return ibl_run_loop(context, &(ibl_loop){.task = decode_face, .data = &job, .count = 6});
}

/* UINT64_MAX for anything but a whole number. */
static uint64_t count_at(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    const double number = json_is_number(value) ? json_number_value(value) : -1;
    return number >= 0 && number < 0x1p53 && number == floor(number) ? (uint64_t)number
                                                                     : UINT64_MAX;
}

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

static ibl_status find_face(ibl_context *context, const json_t *entry, ibl_span body, uint32_t size,
                            ibl_span *face)
{
    if (!ibl_subspan(body, count_at(entry, "position"), count_at(entry, "length"), face))
        return ibl_truncated(context);
    ibl_picture picture;
    IBL_TRY(ibl_picture_measure(context, *face, &picture));
    if (picture.width != size || picture.height != size)
        return ibl_fail(context, IBL_ERROR_MALFORMED, "a face is %ux%u instead of %ux%u",
                        picture.width, picture.height, size, size);
    return IBL_OK;
}

static ibl_status read_manifest(ibl_context *context, const json_t *root, ibl_span body,
                                ibl_image *image)
{
    const uint64_t version = count_at(root, "version"), width = count_at(root, "width");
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
    for (uint32_t i = 0; i < count; i++)
        IBL_TRY(find_face(context, json_array_get(entries, i), body,
                          ibl_level_side(facts->width, i / 6), &image->stored[i / 6][i % 6]));
    const double scale = json_number_value(json_object_get(specular, "lodGenerationScale"));
    for (uint32_t l = 1; l < facts->level_count; l++)
        facts->roughness[l] =
            (float)sqrt(fmin(exp2(l / (scale > 0 ? scale : USUAL_LEVEL_SCALE)) / facts->width, 1));
    facts->has_sh = read_polynomial(json_object_get(root, "irradiance"), &facts->sh);
    return IBL_OK;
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
    image->format = ibl_format_of_encoding(IBL_ENCODING_RGBD);
    image->facts.frame = IBL_FRAME_BABYLON;
    image->bottom_up = true;
    image->unpack = decode_level;
    const ibl_status status =
        read_manifest(context, root, ibl_read_span(&reader, ibl_reader_left(&reader)), image);
    json_decref(root);
    return status;
}
