#include "scene/basis/basis.h"

/* The data format descriptor's names for green kept in the place of alpha. */
#define ETC1S_CHANNEL_GGG 4
#define UASTC_CHANNEL_RRRG 5

ibl_status ibl_basis_fill(ibl_context *context, ibl_picture *picture,
                          void (*decode)(const void *data, size_t index, ibl_texel_block texels),
                          const void *data)
{
    const size_t width = picture->width, height = picture->height;
    picture->pixels = ibl_alloc(context, width * height, 4);
    if (!picture->pixels)
        return IBL_ERROR_MEMORY;
    size_t index = 0;
    for (size_t y = 0; y < height; y += 4)
        for (size_t x = 0; x < width; x += 4) {
            ibl_texel_block texels;
            decode(data, index++, texels);
            for (size_t row = 0; row < 4 && y + row < height; row++) {
                uint8_t *place = picture->pixels + ((y + row) * width + x) * 4;
                if (x + 4 <= width)
                    memcpy(place, texels[row * 4], 16);
                else
                    memcpy(place, texels[row * 4], (width - x) * 4);
            }
        }
    return IBL_OK;
}

ibl_status ibl_basis_decode(ibl_context *context, const ibl_ktx2 *ktx, ibl_picture *picture)
{
    if (ktx->depth != 1 || ktx->layers != 1 || ktx->faces != 1)
        return ibl_fail(context, IBL_ERROR_UNSUPPORTED,
                        "a Basis texture must be one flat image, not a cube, array or volume");
    *picture = (ibl_picture){.width = ktx->width, .height = ktx->height, .bits = 8};
    const bool etc1s = ktx->color_model == IBL_KTX2_MODEL_ETC1S;
    IBL_TRY(etc1s ? ibl_etc1s_decode(context, ktx, picture)
                  : ibl_uastc_decode(context, ktx, picture));
    const bool alpha_is_green =
        etc1s ? ktx->sample_count > 1 && ktx->channel_ids[1] == ETC1S_CHANNEL_GGG
              : ktx->channel_ids[0] == UASTC_CHANNEL_RRRG;
    for (size_t i = 0; alpha_is_green && i < (size_t)ktx->width * ktx->height; i++) {
        uint8_t *texel = picture->pixels + i * 4;
        memcpy(texel + 1, (uint8_t[]){texel[3], 0, 255}, 3);
    }
    return IBL_OK;
}
