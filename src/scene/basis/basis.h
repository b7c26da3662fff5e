/* Basis Universal textures in KTX2, decoded to RGBA8. All of it is safe inside parallel tasks. */
#ifndef IBL_SCENE_BASIS_H
#define IBL_SCENE_BASIS_H

#include "format/ktx2.h"
#include "format/picture.h"

typedef uint8_t ibl_texel_block[16][4]; /* 4x4 RGBA, row by row */

static inline bool ibl_is_basis(const ibl_ktx2 *ktx)
{
    return ktx->color_model == IBL_KTX2_MODEL_ETC1S || ktx->color_model == IBL_KTX2_MODEL_UASTC;
}

/* The first level. */
ibl_status ibl_basis_decode(ibl_context *context, const ibl_ktx2 *ktx, ibl_picture *picture);

/* For the two codecs. Each allocates the pixels only once it knows that its data is whole. */
ibl_status ibl_etc1s_decode(ibl_context *context, const ibl_ktx2 *ktx, ibl_picture *picture);
ibl_status ibl_uastc_decode(ibl_context *context, const ibl_ktx2 *ktx, ibl_picture *picture);

/* Allocates the pixels, and fills them block by block in raster order. */
ibl_status ibl_basis_fill(ibl_context *context, ibl_picture *picture,
                          void (*decode)(const void *data, size_t index, ibl_texel_block texels),
                          const void *data);

static inline size_t ibl_basis_block_count(const ibl_picture *picture)
{
    return (size_t)IBL_DIV_UP(picture->width, 4) * IBL_DIV_UP(picture->height, 4);
}

#endif
