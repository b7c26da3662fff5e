/* What a .env and a glTF light share: JSON that points to an RGBD picture for each face of each
 * level, in Babylon's frame and with its rows reversed. */
#ifndef IBL_FORMAT_RGBD_FACES_H
#define IBL_FORMAT_RGBD_FACES_H

#include "format/image.h"

#include <jansson.h>

/* UINT64_MAX for anything but a whole number. */
uint64_t ibl_count_of(const json_t *value);

static inline uint64_t ibl_count_at(const json_t *object, const char *key)
{
    return ibl_count_of(json_object_get(object, key));
}

/* Both follow ibl_image_set_shape. `index` is 6 * level + face. */
ibl_status ibl_place_rgbd_face(ibl_context *context, ibl_image *image, uint32_t index,
                               ibl_span body, uint64_t position, uint64_t length);

/* Shaders read level `level_scale` * log2(size * roughness^2). */
void ibl_describe_rgbd_faces(ibl_image *image, double level_scale);

/* Leaves `frame` as it is unless `object`, which may be NULL, has IBL_ENV_FRAME_KEY. */
ibl_status ibl_read_frame_key(ibl_context *context, const json_t *object, ibl_frame *frame);

#endif
