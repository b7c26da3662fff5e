/* Encoding linear floats, read in any of a face's eight orientations. */
#ifndef IBL_PIXEL_ENCODE_H
#define IBL_PIXEL_ENCODE_H

#include "pixel/texels.h"

/* Two more encodings of four bytes a texel, which only writers use. */
#define IBL_ENCODING_TONE_MAPPED ((ibl_encoding)(IBL_ENCODING_RGBA8_SRGB + 1))
#define IBL_ENCODING_RGBE ((ibl_encoding)(IBL_ENCODING_RGBA8_SRGB + 2))

/* The largest value that every channel can hold. */
static inline float ibl_encoding_ceiling(ibl_encoding encoding)
{
    switch ((int)encoding) {
    case IBL_ENCODING_RGBA16F:
    case IBL_ENCODING_BC6H:
        return 65504;
    case IBL_ENCODING_RGB9E5:
        return 65408;
    case IBL_ENCODING_R11G11B10F:
        return 64512;
    case IBL_ENCODING_RGBD:
        return 255;
    case IBL_ENCODING_RGBA8:
    case IBL_ENCODING_RGBA8_SRGB:
        return 1;
    case IBL_ENCODING_RGBE:
    case IBL_ENCODING_TONE_MAPPED:
        return 0x1.fep126f;
    default:
        return 0x1.fffffep127f;
    }
}

/* RGBA32F texel (x, y) is at first + x * step_x + y * step_y. */
typedef struct ibl_walk {
    const float *first;
    ptrdiff_t step_x, step_y;
    uint32_t width, height;
} ibl_walk;

/* Encodes rows into their place in `face`, whose stored rows are `row_bytes` apart. `first_row` is
 * a multiple of IBL_TILE_HEIGHT. Texels over the ceiling are dimmed to it; returns the largest
 * value before that. */
IBL_DECLARE_KERNEL(float, ibl_encode_rows,
                   (const ibl_walk *source, uint32_t first_row, uint32_t row_count,
                    ibl_encoding encoding, uint8_t *face, size_t row_bytes));

#endif
