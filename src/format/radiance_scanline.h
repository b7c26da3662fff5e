/* One scanline of a Radiance picture, in any of its three codings. */
#ifndef IBL_FORMAT_RADIANCE_SCANLINE_H
#define IBL_FORMAT_RADIANCE_SCANLINE_H

#include "base/kernel.h"

/* Runs are copied in whole vectors, so this many bytes past both input and planes must exist. */
#define IBL_SCANLINE_SLACK 192

enum { IBL_SCANLINE_SHORT = -1, IBL_SCANLINE_DAMAGED = -2 };

static inline size_t ibl_longest_scanline(uint32_t length)
{
    return 8 * (size_t)length + 4;
}

/* Unpacks into four planes of `length` bytes, one after the other; with no planes, only measures.
 * Returns the bytes used, or one of the two failures. */
IBL_DECLARE_KERNEL(ptrdiff_t, ibl_unpack_scanline,
                   (const uint8_t *bytes, size_t size, uint32_t length, uint8_t *planes));

/* Mantissa times 2^(exponent - 136), stored in whole vectors. */
IBL_DECLARE_KERNEL(void, ibl_expand_rgbe,
                   (const uint8_t *planes, uint32_t length, float *const channels[3]));

#endif
