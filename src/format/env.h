/* Babylon's .env: JSON, then an RGBD image for each face of each level. */
#ifndef IBL_FORMAT_ENV_H
#define IBL_FORMAT_ENV_H

#include "base/context.h"
#include "iblkit/file.h"

/* Encodes a standard RGBA32F cube in `frame` as RGBD images with their rows reversed, in parallel.
 * images[6 * level + face] are the caller's to free; after a failure they are all empty. */
ibl_status ibl_encode_rgbd_faces(ibl_context *context, const ibl_texture *cube, ibl_frame frame,
                                 bool webp, ibl_buffer images[6 * IBL_MAX_LEVELS]);

/* Our own key, which Babylon ignores: the axes of a frame that is not Babylon's. A glTF light has
 * it in its extras. */
#define IBL_ENV_FRAME_KEY "iblkit.frame"

/* The keys of the polynomial, in the order of ibl_polynomial. */
extern const char *const ibl_polynomial_keys[9];

#endif
