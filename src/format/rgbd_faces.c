#include "format/rgbd_faces.h"

#include "base/parallel.h"
#include "format/container.h"
#include "format/env.h"
#include "format/picture.h"

#include <math.h>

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
    const ibl_extent stored = job->image->stored[job->level][face];
    const size_t size = (size_t)ibl_image_face_bytes(job->image, job->level);
    ibl_picture picture;
    IBL_TRY(ibl_picture_decode(
        job->context, (ibl_span){job->image->input.bytes + stored.offset, (size_t)stored.size},
        &picture));
    memcpy(job->pixels + face * size, picture.pixels, size);
    ibl_free(job->context, picture.pixels);
    return IBL_OK;
}

static ibl_status decode_level(ibl_context *context, const ibl_image *image, uint32_t level,
                               uint8_t **pixels)
{
    *pixels = ibl_image_alloc_level(context, image, level);
    level_job job = {context, image, level, *pixels};
    return *pixels ? ibl_run_loop(context, &(ibl_loop){decode_face, &job, .count = 6})
                   : IBL_ERROR_MEMORY;
}

uint64_t ibl_count_of(const json_t *value)
{
    const double number = json_is_number(value) ? json_number_value(value) : -1;
    return number >= 0 && number < 0x1p53 && number == floor(number) ? (uint64_t)number
                                                                     : UINT64_MAX;
}

ibl_status ibl_read_frame_key(ibl_context *context, const json_t *object, ibl_frame *frame)
{
    const json_t *axes = json_object_get(object, IBL_ENV_FRAME_KEY);
    for (size_t i = 0; axes && i < 3; i++)
        frame->axes[i] = (int8_t)fmax(-4, fmin(json_number_value(json_array_get(axes, i)), 4));
    if (!ibl_frame_is_valid(*frame))
        return ibl_fail(context, IBL_ERROR_MALFORMED, "the key " IBL_ENV_FRAME_KEY " is damaged");
    return IBL_OK;
}

ibl_status ibl_place_rgbd_face(ibl_context *context, ibl_image *image, uint32_t index,
                               ibl_span body, uint64_t position, uint64_t length)
{
    ibl_span face;
    const uint32_t size = ibl_level_side(image->facts.width, index / 6);
    if (!ibl_subspan(body, position, length, &face))
        return ibl_truncated(context);
    ibl_picture picture;
    IBL_TRY(ibl_picture_measure(context, face, &picture));
    if (picture.width != size || picture.height != size)
        return ibl_fail(context, IBL_ERROR_MALFORMED, "a face is %ux%u instead of %ux%u",
                        picture.width, picture.height, size, size);
    image->stored[index / 6][index % 6] =
        (ibl_extent){(uint64_t)(face.data - image->input.bytes), face.size};
    return IBL_OK;
}

void ibl_describe_rgbd_faces(ibl_image *image, double level_scale)
{
    image->format = ibl_format_of_encoding(IBL_ENCODING_RGBD);
    image->facts.frame = IBL_FRAME_BABYLON;
    image->bottom_up = true;
    image->unpack = decode_level;
    for (uint32_t l = 1; l < image->facts.level_count; l++)
        image->facts.roughness[l] =
            (float)sqrt(fmin(exp2(l / level_scale) / image->facts.width, 1));
}
