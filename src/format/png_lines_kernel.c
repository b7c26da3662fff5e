#include "format/png_lines.h"

#include "base/simd.h"

#include <stdlib.h>

enum { NONE, SUB, UP, AVERAGE, PAETH };

/* Each pixel needs the one before it, so a vector holds the four or eight bytes of just one. */
typedef int16_t pixel __attribute__((vector_size(16)));
typedef uint8_t pixel_bytes __attribute__((vector_size(16)));
typedef uint64_t pixel_words __attribute__((vector_size(16)));

IBL_INLINE pixel load_pixel(const uint8_t *bytes, size_t size)
{
    uint64_t word = 0;
    memcpy(&word, bytes, size);
    return (pixel)__builtin_shufflevector((pixel_bytes)(pixel_words){word}, (pixel_bytes){0}, 0, 16,
                                          1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
}

IBL_INLINE void store_pixel(uint8_t *bytes, size_t size, pixel value, uint64_t alpha)
{
    const pixel_bytes packed =
        __builtin_shufflevector((pixel_bytes)value, (pixel_bytes)value, 0, 2, 4, 6, 8, 10, 12, 14,
                                16, 18, 20, 22, 24, 26, 28, 30);
    const uint64_t word = ((pixel_words)packed)[0] | alpha;
    memcpy(bytes, &word, size);
}

IBL_INLINE pixel choose(pixel mask, pixel if_set, pixel if_clear)
{
    return (mask & if_set) | (~mask & if_clear);
}

IBL_INLINE pixel magnitude(pixel value)
{
    for (int i = 0; i < 8; i++)
        value[i] = (int16_t)abs(value[i]);
    return value;
}

IBL_INLINE pixel paeth(pixel left, pixel up, pixel corner)
{
    const pixel to_left = magnitude(up - corner), to_up = magnitude(left - corner);
    const pixel to_corner = magnitude(left + (up - 2 * corner));
    return choose((to_left > to_up) | (to_left > to_corner), choose(to_up > to_corner, corner, up),
                  left);
}

/* With three channels, each store's last bytes are overwritten by the next. */
IBL_INLINE void unfilter_row(int filter, size_t depth, const ibl_picture_stream *source,
                             const uint8_t *line, size_t stored_channels, const uint8_t *above,
                             uint8_t *row)
{
    const size_t size = 4 * depth, step = source->channels * depth;
    const size_t end = source->picture.width * step;
    const uint64_t opaque = depth == 1 ? 0xff000000 : 0xffff000000000000;
    pixel left = {0}, corner = {0};
    for (size_t at = 0; at < end; at += step, line += stored_channels * depth) {
        pixel value = load_pixel(line, size);
        if (depth == 2) /* to little-endian */
            value = __builtin_shufflevector(value, value, 1, 0, 3, 2, 5, 4, 7, 6);
        const pixel up = load_pixel(above + at, size);
        value += filter == PAETH     ? paeth(left, up, corner)
                 : filter == AVERAGE ? (left + up) >> 1
                 : filter == UP      ? up
                 : filter == SUB     ? left
                                     : (pixel){0};
        left = value & 255;
        corner = up;
        store_pixel(row + at, size, left, stored_channels == 3 ? opaque : 0);
    }
}

/* Each constant gives a loop of its own. */
IBL_INLINE bool unfilter(size_t depth, const ibl_picture_stream *source, const uint8_t *line,
                         size_t stored_channels, const uint8_t *above, uint8_t *row)
{
    const int filter = *line++;
    if (filter == NONE || filter == AVERAGE)
        unfilter_row(filter, depth, source, line, stored_channels, above, row);
    else if (filter == SUB)
        unfilter_row(SUB, depth, source, line, stored_channels, above, row);
    else if (filter == UP)
        unfilter_row(UP, depth, source, line, stored_channels, above, row);
    else if (filter == PAETH)
        unfilter_row(PAETH, depth, source, line, stored_channels, above, row);
    return filter <= PAETH;
}

bool IBL_KERNEL(ibl_png_unfilter)(const ibl_picture_stream *source, const uint8_t *line,
                                  size_t stored_channels, const uint8_t *above, uint8_t *row)
{
    return source->picture.bits == 8 ? unfilter(1, source, line, stored_channels, above, row)
                                     : unfilter(2, source, line, stored_channels, above, row);
}
