/* Mip chains of RGBA8 textures. */
#ifndef IBL_SCENE_MIPS_H
#define IBL_SCENE_MIPS_H

#include "base/context.h"
#include "iblkit/texture.h"

/* Makes a texture whose first level is `pixels`, a block from ibl_alloc that it takes even on
 * failure. Each further level, down to 1x1, averages the one before by area, in linear light if the
 * encoding is sRGB. Safe inside parallel tasks. */
ibl_status ibl_build_mips(ibl_context *context, uint8_t *pixels, uint32_t width, uint32_t height,
                          ibl_encoding encoding, ibl_texture *texture);

#endif
