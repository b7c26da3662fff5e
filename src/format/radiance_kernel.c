#include "format/radiance_scanline.h"

#include "base/simd.h"

#define LONGEST_RUN 128

typedef uint8_t vbytes __attribute__((vector_size(4 * IBL_LANES)));

/* Runs and literals alternate unpredictably, so one branchless copy serves both. */
IBL_INLINE void copy_code(uint8_t *destination, const uint8_t *source, bool is_run)
{
    const vbytes literal_mask = (vbytes){0} + (uint8_t)(is_run - 1);
    const vbytes repeated = ((vbytes){0} + source[0]) & ~literal_mask;
    for (size_t i = 0; i < LONGEST_RUN; i += sizeof(vbytes)) {
        vbytes chunk;
        memcpy(&chunk, source + i, sizeof chunk);
        chunk = (chunk & literal_mask) | repeated;
        memcpy(destination + i, &chunk, sizeof chunk);
    }
}

/* The coding of 1991: each of the four bytes of a pixel has its own run-length coded plane. */
IBL_INLINE ptrdiff_t unpack_planar(const uint8_t *bytes, size_t size, size_t length,
                                   uint8_t *planes, bool stores)
{
    size_t used = 4, filled = 0;
    for (size_t end = length; end <= 4 * length; end += length) {
        while (filled < end) {
            if (used >= size)
                return IBL_SCANLINE_SHORT;
            const size_t code = bytes[used], is_run = code > LONGEST_RUN;
            if (code == 0)
                return IBL_SCANLINE_DAMAGED;
            if (stores)
                copy_code(planes + filled, bytes + used + 1, is_run);
            filled += code - is_run * LONGEST_RUN;
            used += 1 + (code ^ ((code ^ 1) & -is_run));
        }
        if (filled > end)
            return IBL_SCANLINE_DAMAGED;
    }
    return used <= size ? (ptrdiff_t)used : IBL_SCANLINE_SHORT;
}

static bool is_repeat(const uint8_t *pixel)
{
    uint32_t word = 0;
    memcpy(&word, pixel, sizeof word);
    return (word & 0xffffff) == 0x010101;
}

static ptrdiff_t unpack_flat(const uint8_t *restrict bytes, size_t length, uint8_t *restrict planes)
{
    for (size_t x = 0; planes && x < length; x++)
        for (size_t c = 0; c < 4; c++)
            planes[c * length + x] = bytes[4 * x + c];
    return (ptrdiff_t)(4 * length);
}

/* The older coding: the pixel (1, 1, 1, n) repeats the last one, and each further such pixel gives
 * the next byte of the count. */
static ptrdiff_t unpack_repeats(const uint8_t *bytes, size_t size, size_t length, uint8_t *planes)
{
    size_t used = 0;
    unsigned shift = 0;
    for (size_t x = 0; x < length; used += 4) {
        if (used + 4 > size)
            return IBL_SCANLINE_SHORT;
        const uint8_t *pixel = bytes + used;
        const bool repeats = is_repeat(pixel);
        const size_t count = repeats ? (size_t)pixel[3] << shift : 1;
        if (repeats && (x == 0 || shift > 16 || count > length - x))
            return IBL_SCANLINE_DAMAGED;
        for (size_t c = 0; planes && c < 4; c++) {
            uint8_t *next = planes + c * length + x;
            memset(next, repeats ? next[-1] : pixel[c], count);
        }
        shift = repeats ? shift + 8 : 0;
        x += count;
    }
    return (ptrdiff_t)used;
}

ptrdiff_t IBL_KERNEL(ibl_unpack_scanline)(const uint8_t *bytes, size_t size, uint32_t length,
                                          uint8_t *planes)
{
    if (size < 4)
        return IBL_SCANLINE_SHORT;
    if (bytes[0] == 2 && bytes[1] == 2) {
        if ((uint32_t)(bytes[2] << 8 | bytes[3]) == length)
            return planes ? unpack_planar(bytes, size, length, planes, true)
                          : unpack_planar(bytes, size, length, NULL, false);
        if (bytes[2] < 128 && length >= 8 && length < 32768)
            return IBL_SCANLINE_DAMAGED; /* no true pixel has three small mantissas */
    }
    unsigned has_repeats = size < 4 * (size_t)length;
    if (!has_repeats)
        for (size_t x = 0; x < length; x++)
            has_repeats |= is_repeat(bytes + 4 * x);
    return has_repeats ? unpack_repeats(bytes, size, length, planes)
                       : unpack_flat(bytes, length, planes);
}

void IBL_KERNEL(ibl_expand_rgbe)(const uint8_t *planes, uint32_t length, float *const channels[3])
{
    float *const outputs[3] = {channels[0], channels[1], channels[2]};
    for (size_t x = 0; x < length; x += IBL_LANES) {
        /* Exponents under 10 would be denormal, and 0 means black. */
        const vint biased = vload_bytes(planes + 3 * (size_t)length + x) - (136 - 127);
        const vfloat scale = (vfloat)((biased & (biased > 0)) << 23);
        for (size_t c = 0; c < 3; c++)
            vstore(outputs[c] + x, vto_float(vload_bytes(planes + c * length + x)) * scale);
    }
}
