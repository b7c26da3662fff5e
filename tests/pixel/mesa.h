/* An independent decoder of texels: Mesa's software OpenGL. */
#ifndef TESTS_PIXEL_MESA_H
#define TESTS_PIXEL_MESA_H

#include "support/textures.h"

/* Level 0 of a half, RGB9E5, R11G11B10F or BC6H texture, as RGBA32F with its faces in a column. */
ibl_texture decode_with_mesa(ibl_context *context, const ibl_texture *encoded, bool is_signed);

#endif
