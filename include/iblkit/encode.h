/* Changing how a texture is held: its encoding, its frame and the arrangement of its faces. */
#ifndef IBLKIT_ENCODE_H
#define IBLKIT_ENCODE_H

#include "texture.h"

#ifdef __cplusplus
extern "C" {
#endif

/* How a cube is turned or mirrored. The texel that is looked up with the vector q holds the light
 * whose direction in the standard frame has components `axes`: 1, 2 and 3 stand for q.x, q.y and
 * q.z, and may be negated. Filament's frame, (q.z, q.y, -q.x), is {3, 2, -1}. All zero is the
 * standard frame. */
typedef struct ibl_frame {
    int8_t axes[3];
} ibl_frame;

/* The matrix that takes a standard direction to q, as ibl_sh_transform wants it. */
IBL_API void ibl_frame_matrix(ibl_frame frame, float matrix[3][3]);

/* The name that --format uses, such as "rgba16f". */
IBL_API const char *ibl_encoding_name(ibl_encoding encoding);

/* Makes a copy of `source` in another encoding. A cube is also taken from the standard frame into
 * `frame`.
 *
 * Negative and NaN values become 0, and no limit shifts a hue. What a float encoding cannot hold is
 * spread to neighbouring texels, so that each level keeps its energy. RGBD does the same in levels
 * with a roughness above 0, and clips the others. RGBA8 and RGBA8_SRGB clip at 1. */
IBL_API ibl_status ibl_texture_encode(ibl_context *context, const ibl_texture *source,
                                      ibl_encoding encoding, ibl_frame frame, ibl_texture *encoded);

/* Makes a linear RGBA32F copy of `source`. A cube is also taken from `frame` into the standard
 * frame. */
IBL_API ibl_status ibl_texture_decode(ibl_context *context, const ibl_texture *source,
                                      ibl_frame frame, ibl_texture *decoded);

/* Makes a cross or a strip of a cube, or a cube of a cross or a strip, in any encoding but BC6H.
 * The empty cells of a cross are zero. */
IBL_API ibl_status ibl_texture_rearrange(ibl_context *context, const ibl_texture *source,
                                         ibl_layout layout, ibl_texture *rearranged);

#ifdef __cplusplus
}
#endif

#endif
