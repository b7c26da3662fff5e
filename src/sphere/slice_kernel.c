/* Turns a band's planes into the cells that overlap_kernel.c gathers. */
#include "base/simd.h"
#include "sphere/overlap.h"

#define LANE_REVERSED(i) (IBL_LANES - 1 - (i))

/* Lanes that lie outside the row are 0. */
IBL_INLINE vfloat load_within(const float *row, ptrdiff_t x, ptrdiff_t length)
{
    if (__builtin_expect(x >= 0 && x + IBL_LANES <= length, 1))
        return vload(row + x);
    float values[IBL_LANES] = {0};
    const ptrdiff_t first = IBL_MAX(x, 0), end = IBL_MIN(x + IBL_LANES, length);
    memcpy(values + (first - x), row + first, (size_t)(end - first) * sizeof *row);
    return vload(values);
}

/* Stores lane 0 of every vector, then lane 1, and so on, with `stride` floats from each vector's
 * worth to the next. `count` is a power of two, and at most IBL_LANES. */
IBL_INLINE void store_interleaved(vfloat *vectors, size_t count, float *to, size_t stride)
{
#pragma GCC unroll 4
    for (size_t done = 1; done < count; done *= 2) {
        vfloat zipped[IBL_LANES];
#pragma GCC unroll 8
        for (size_t i = 0; i < count / 2; i++) {
            zipped[2 * i] = vzip_low(vectors[i], vectors[i + count / 2]);
            zipped[2 * i + 1] = vzip_high(vectors[i], vectors[i + count / 2]);
        }
#pragma GCC unroll 16
        for (size_t i = 0; i < count; i++)
            vectors[i] = zipped[i];
    }
#pragma GCC unroll 16
    for (size_t i = 0; i < count; i++)
        vstore(to + i * stride, vectors[i]);
}

/* One channel of a copy, from column x of the first copy on. */
IBL_INLINE vfloat load_copy(const ibl_band *band, int channel, uint32_t y, size_t x, size_t copy)
{
    const ptrdiff_t turned = (ptrdiff_t)(x + copy % 4 * (band->width / 4));
    const vfloat v = load_within(ibl_band_row(band, channel, y),
                                 copy < 4 ? turned : (ptrdiff_t)band->width - turned - IBL_LANES,
                                 (ptrdiff_t)band->stride);
    return copy < 4 ? v : __builtin_shufflevector(v, v, IBL_EACH_LANE(LANE_REVERSED));
}

/* Takes the band by value, so that stores cannot be thought to change it. */
IBL_INLINE void load_row(ibl_band band, uint32_t y, ibl_texel_box box, size_t copies, float *cells)
{
    const size_t cell = 4 * copies, group = IBL_MIN(cell, IBL_LANES);
    for (size_t x = 0; x < box.count[0]; x += IBL_LANES)
#pragma GCC unroll 8
        for (size_t first = 0; first < cell; first += group) {
            vfloat vectors[IBL_LANES];
#pragma GCC unroll 16
            for (size_t i = 0; i < group; i++)
                vectors[i] = i % 4 == 3 ? vsplat(1)
                                        : load_copy(&band, (int)(i % 4), y, box.first[0] + x,
                                                    (first + i) / 4);
            store_interleaved(vectors, group, cells + cell * x + first, IBL_MAX(cell, IBL_LANES));
        }
}

void IBL_KERNEL(ibl_load_slice)(const ibl_overlap *overlap, const ibl_band *band,
                                const ibl_texel_box *box, float *cells)
{
    const uint32_t repeats = ibl_cells_per_texel(&overlap->source);
    for (uint32_t y = 0; y < box->count[1] * repeats; y++) {
        float *row = cells + y * overlap->slice_stride;
        if (overlap->copy_count == 8)
            load_row(*band, y, *box, 8, row);
        else if (overlap->copy_count == 4)
            load_row(*band, y, *box, 4, row);
        else
            load_row(*band, y / repeats, *box, 1, row);
        for (size_t x = 2 * (size_t)box->count[0] - 1; repeats == 2 && x > 0; x--)
            memcpy(row + 4 * x, row + 4 * (x / 2), sizeof(float4));
    }
}
