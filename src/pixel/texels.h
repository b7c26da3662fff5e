/* Texels as files store them, and their decoding to linear floats. */
#ifndef IBL_PIXEL_TEXELS_H
#define IBL_PIXEL_TEXELS_H

#include "base/kernel.h"
#include "iblkit/texture.h"

typedef enum ibl_texel_kind {
    IBL_TEXEL_FLOAT,
    IBL_TEXEL_HALF,
    IBL_TEXEL_UNORM8,
    IBL_TEXEL_UNORM16,
    IBL_TEXEL_RGB10A2,
    IBL_TEXEL_RGB9E5,
    IBL_TEXEL_R11G11B10F,
    IBL_TEXEL_RGBD,
    IBL_TEXEL_BC6H,
    IBL_TEXEL_BC6H_SIGNED
} ibl_texel_kind;

/* Every ibl_encoding, and the further formats that we only read. */
typedef struct ibl_texel_format {
    ibl_texel_kind kind;
    uint8_t channels; /* 3 or 4 */
    bool blue_first;
    bool srgb;
    bool opaque; /* a fourth byte is only padding */
} ibl_texel_format;

/* One level, somewhere in memory. */
typedef struct ibl_texels {
    ibl_texel_format format;
    uint32_t width, height, face_count;
    size_t row_bytes; /* from one row down to the next; for BC6H, rows of blocks */
    const uint8_t *faces[6];
} ibl_texels;

ibl_texel_format ibl_format_of_encoding(ibl_encoding encoding);

/* IBL_ENCODING_DEFAULT for a format that is no ibl_encoding. */
ibl_encoding ibl_encoding_of_format(ibl_texel_format format);

void ibl_format_name(ibl_texel_format format, char *name, size_t size);

/* Without padding. A row of BC6H is a row of blocks. */
size_t ibl_row_bytes(ibl_texel_format format, uint32_t width);
uint32_t ibl_row_count(ibl_texel_format format, uint32_t height);

/* Faces that follow each other with no padding. */
ibl_texels ibl_packed_texels(ibl_texel_format format, uint32_t width, uint32_t height,
                             uint32_t face_count, const void *pixels);

/* Decoding goes a tile at a time, so that the floats stay in the first-level cache. */
#define IBL_TILE_WIDTH 256
#define IBL_TILE_HEIGHT 4

typedef struct ibl_tile {
    _Alignas(IBL_ALIGNMENT) float rows[IBL_TILE_HEIGHT][4 * IBL_TILE_WIDTH]; /* RGBA */
} ibl_tile;

typedef struct ibl_decoder {
    ibl_texels texels;
    float curve[256]; /* the linear value of each byte */
} ibl_decoder;

void ibl_decoder_init(ibl_decoder *decoder, const ibl_texels *texels);

/* Decodes the tile whose corner is (x, y), multiples of its size, as far as the face reaches. */
IBL_DECLARE_KERNEL(void, ibl_decode_tile,
                   (const ibl_decoder *decoder, uint32_t face, uint32_t x, uint32_t y,
                    ibl_tile *tile));

IBL_DECLARE_KERNEL(void, ibl_decode_halves, (const uint8_t *source, size_t count, float *values));

/* RGBA to planes, in whole vectors, so every array must be padded. */
IBL_DECLARE_KERNEL(void, ibl_split_rgb, (const float *rgba, size_t count, float *const planes[3]));

#endif
