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

/* Stores lane 0 of every vector, then lane 1, and so on. `count` is a power of two. */
IBL_INLINE void store_interleaved(vfloat *vectors, size_t count, float *to)
{
#pragma GCC unroll 5
    for (size_t done = 1; done < count; done *= 2) {
        vfloat zipped[4 * IBL_MOST_COPIES];
#pragma GCC unroll 16
        for (size_t i = 0; i < count / 2; i++) {
            zipped[2 * i] = vzip_low(vectors[i], vectors[i + count / 2]);
            zipped[2 * i + 1] = vzip_high(vectors[i], vectors[i + count / 2]);
        }
#pragma GCC unroll 32
        for (size_t i = 0; i < count; i++)
            vectors[i] = zipped[i];
    }
#pragma GCC unroll 32
    for (size_t i = 0; i < count; i++)
        vstore(to + i * IBL_LANES, vectors[i]);
}

IBL_INLINE void load_row(const ibl_band *band, uint32_t y, const ibl_texel_box *box, size_t copies,
                         float *cells)
{
    const ptrdiff_t width = band->width;
    for (size_t x = 0; x < box->count[0]; x += IBL_LANES) {
        vfloat vectors[4 * IBL_MOST_COPIES];
#pragma GCC unroll 8
        for (size_t copy = 0; copy < copies; copy++) {
            const ptrdiff_t turned = (ptrdiff_t)(box->first[0] + x + copy % 4 * (band->width / 4));
            const ptrdiff_t first = copy < 4 ? turned : width - turned - IBL_LANES;
#pragma GCC unroll 3
            for (int c = 0; c < 3; c++) {
                const vfloat v =
                    load_within(ibl_band_row(band, c, y), first, (ptrdiff_t)band->stride);
                vectors[4 * copy + c] =
                    copy < 4 ? v : __builtin_shufflevector(v, v, IBL_EACH_LANE(LANE_REVERSED));
            }
            vectors[4 * copy + 3] = vsplat(1);
        }
        store_interleaved(vectors, 4 * copies, cells + 4 * copies * x);
    }
}

void IBL_KERNEL(ibl_load_slice)(const ibl_overlap *overlap, const ibl_band *band,
                                const ibl_texel_box *box, float *cells)
{
    const uint32_t repeats = ibl_cells_per_texel(&overlap->source);
    for (uint32_t y = 0; y < box->count[1] * repeats; y++) {
        float *row = cells + y * overlap->slice_stride;
        if (overlap->copy_count == 8)
            load_row(band, y, box, 8, row);
        else if (overlap->copy_count == 4)
            load_row(band, y, box, 4, row);
        else
            load_row(band, y / repeats, box, 1, row);
        for (size_t x = 2 * (size_t)box->count[0] - 1; repeats == 2 && x > 0; x--)
            memcpy(row + 4 * x, row + 4 * (x / 2), sizeof(float4));
    }
}
