#include "base/decimal.h"
#include "base/parallel.h"
#include "format/container.h"
#include "format/encode.h"
#include "format/env.h"
#include "format/picture.h"
#include "format/texel_rows.h"

#include <stdarg.h>
#include <stdio.h>

typedef struct face_images {
    ibl_context *context;
    ibl_texture rgbd;
    bool webp;
    ibl_buffer *images;
} face_images;

static ibl_status compress_face(void *data, size_t index, uint32_t worker)
{
    (void)worker;
    const face_images *job = data;
    const ibl_texture face = ibl_face_view(&job->rgbd, index % 6, (uint32_t)(index / 6), 1);
    if (job->webp)
        return ibl_encode_webp(job->context, &face.levels[0], &job->images[index]);
    return ibl_write_png(job->context, &face, &(ibl_save_options){.encoding = IBL_ENCODING_RGBD},
                         &job->images[index]);
}

static void free_images(ibl_context *context, ibl_buffer images[6 * IBL_MAX_LEVELS])
{
    for (size_t i = 0; i < 6 * IBL_MAX_LEVELS; i++)
        ibl_buffer_free(context, &images[i]);
}

ibl_status ibl_encode_rgbd_faces(ibl_context *context, const ibl_texture *cube, ibl_frame frame,
                                 bool webp, ibl_buffer images[6 * IBL_MAX_LEVELS])
{
    memset(images, 0, sizeof *images * 6 * IBL_MAX_LEVELS);
    face_images job = {.context = context, .webp = webp, .images = images};
    const ibl_destination how = {IBL_ENCODING_RGBD, frame, .reversed_rows = true};
    IBL_TRY(ibl_encode_copy(context, cube, &how, &job.rgbd));
    const ibl_status status = ibl_run_loop(context, &(ibl_loop){.task = compress_face,
                                                                .data = &job,
                                                                .count = 6 * cube->level_count,
                                                                .stage = "compressing"});
    ibl_texture_free(context, &job.rgbd);
    if (status != IBL_OK)
        free_images(context, images);
    return status;
}

/* Holds the longest manifest: 96 entries of at most 66 bytes, and 27 numbers. */
typedef struct manifest {
    char text[8192];
    size_t length;
} manifest;

static __attribute__((format(printf, 2, 3))) void append(manifest *json, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    json->length += (size_t)vsnprintf(json->text + json->length, sizeof json->text - json->length,
                                      format, arguments);
    va_end(arguments);
}

/* Returns the size of all the images. */
static size_t describe(const ibl_texture *cube, const ibl_sh *sh, const ibl_save_options *options,
                       const ibl_buffer *images, manifest *json)
{
    ibl_polynomial polynomial;
    float terms[9][3];
    ibl_sh_to_polynomial(sh, &polynomial);
    memcpy(terms, &polynomial, sizeof terms);
    append(json, "{\"version\":2,\"width\":%u,\"imageType\":\"image/%s\",\"irradiance\":{",
           cube->levels[0].width, options->webp ? "webp" : "png");
    for (int k = 0; k < 9; k++)
        append(json, "%s\"%s\":[%s,%s,%s]", k ? "," : "", ibl_polynomial_keys[k],
               ibl_format_decimal(terms[k][0]).text, ibl_format_decimal(terms[k][1]).text,
               ibl_format_decimal(terms[k][2]).text);
    append(json, "},\"specular\":{\"mipmaps\":[");
    size_t position = 0;
    for (size_t i = 0; i < 6 * cube->level_count; position += images[i++].size)
        append(json, "%s{\"length\":%zu,\"position\":%zu}", i ? "," : "", images[i].size, position);
    append(json, "],\"lodGenerationScale\":0.8}"); /* Lite assumes this */
    const int8_t *axes = options->frame.axes;
    if (memcmp(axes, IBL_FRAME_BABYLON.axes, sizeof options->frame.axes) != 0)
        append(json, ",\"" IBL_ENV_FRAME_KEY "\":[%d,%d,%d]", axes[0], axes[1], axes[2]);
    append(json, "}");
    return position;
}

static ibl_status project_in_frame(ibl_context *context, const ibl_texture *cube, ibl_frame frame,
                                   ibl_sh *sh)
{
    IBL_TRY(ibl_project_cube(context, cube, sh));
    ibl_sh_into_frame(sh, frame);
    return IBL_OK;
}

ibl_status ibl_write_env(ibl_context *context, const ibl_texture *texture,
                         const ibl_save_options *options, ibl_buffer *file)
{
    if (texture->levels[0].width != 1u << (texture->level_count - 1))
        return ibl_fail(context, IBL_ERROR_ARGUMENT,
                        "a .env needs a size that is a power of two and every level down to 1x1; "
                        "baking for babylon makes those");
    ibl_sh sh;
    if (options->sh)
        sh = *options->sh;
    else
        IBL_TRY(project_in_frame(context, texture, options->frame, &sh));
    ibl_buffer images[6 * IBL_MAX_LEVELS];
    IBL_TRY(ibl_encode_rgbd_faces(context, texture, options->frame, options->webp, images));
    manifest json = {IBL_ENV_MAGIC, IBL_MAGIC_SIZE(IBL_ENV_MAGIC)};
    const size_t body = describe(texture, &sh, options, images, &json);
    const ibl_status status = ibl_allocate_file(context, (uint64_t)json.length + 1 + body, 0, file);
    if (status == IBL_OK) {
        uint8_t *next = ibl_put_bytes(file->data, json.text, json.length + 1);
        for (size_t i = 0; i < 6 * texture->level_count; i++)
            next = ibl_put_bytes(next, images[i].data, images[i].size);
    }
    free_images(context, images);
    return status;
}
