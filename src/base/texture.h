#ifndef IBL_BASE_TEXTURE_H
#define IBL_BASE_TEXTURE_H

#include "base/context.h"
#include "iblkit/texture.h"

/* Bytes in one face. */
IBL_INTERNAL size_t ibl_face_bytes(ibl_encoding encoding, uint32_t width, uint32_t height);

/* Allocates uninitialised levels that halve from width x height, never below 1. Each level's pixels
 * are a block of their own. On failure the texture is zeroed. */
IBL_INTERNAL ibl_status ibl_texture_alloc(ibl_context *context, ibl_layout layout,
                                          ibl_encoding encoding, uint32_t width, uint32_t height,
                                          uint32_t level_count, ibl_texture *texture);

/* Appends an RGBA32F level of any size to a cube, which may start zeroed. */
ibl_status ibl_texture_add_cube(ibl_context *context, ibl_texture *cubes, uint32_t size,
                                float roughness);

#endif
