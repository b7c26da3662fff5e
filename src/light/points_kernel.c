#include "light/points.h"

#include "base/simd.h"

static float *row_of_values(const ibl_light_points *points, uint32_t face, uint32_t row)
{
    return points->radiance + 4 * ((size_t)face * points->height + row) * points->width;
}

static void keep_pixels(const ibl_light_points *points, const ibl_scanned_band *band, float *row)
{
    const ibl_band *pixels = &band->pixels;
    for (uint32_t y = 0; y < pixels->row_count; y++) {
        for (size_t x = 0; x < pixels->width; x += IBL_LANES)
            vstore_rgba(row + 4 * x, vload(ibl_band_row(pixels, 0, y) + x),
                        vload(ibl_band_row(pixels, 1, y) + x),
                        vload(ibl_band_row(pixels, 2, y) + x), vsplat(0));
        memcpy(row_of_values(points, band->face, band->face_row + y), row,
               pixels->width * sizeof(float4));
    }
}

/* Makes a row of RGBA pixels for each row of a block's points, two at a time. */
static void sum_down(const ibl_band *pixels, uint32_t first, uint32_t count, uint32_t order,
                     ibl_block_shares shares, float *rows)
{
    const size_t stride = ibl_scratch_pixels(pixels->width);
    for (size_t x = 0; x < pixels->width; x += IBL_LANES)
        for (size_t pair = 0; pair < order; pair += 2) {
            vfloat sums[2][3] = {{{0}}};
            for (uint32_t y = 0; y < count; y++)
                for (int c = 0; c < 3; c++) {
                    const vfloat value = vload(ibl_band_row(pixels, c, first + y) + x);
                    for (size_t k = 0; k < 2; k++)
                        sums[k][c] += value * shares[y][pair + k];
                }
            for (size_t k = 0; k < 2; k++)
                vstore_rgba(rows + 4 * ((pair + k) * stride + x), sums[k][0], sums[k][1],
                            sums[k][2], vsplat(0));
        }
}

static void sum_across(const ibl_light_points *points, const float4 *pixels, float4 *values)
{
    const uint32_t block = points->block, order = points->order, width = points->source.width;
    for (uint32_t x = 0; x < width; x += block, values += order) {
        const uint32_t count = IBL_MIN(block, width - x);
        const float(*shares)[IBL_MOST_BLOCK_POINTS] = points->column_shares[count < block];
        float4 sums[IBL_MOST_BLOCK_POINTS] = {{0}};
        for (uint32_t i = 0; i < count; i++)
            for (int k = 0; k < IBL_MOST_BLOCK_POINTS; k++)
                sums[k] += pixels[x + i] * shares[i][k];
        for (uint32_t k = 0; k < IBL_MOST_BLOCK_POINTS; k++)
            if (k < order)
                values[k] = sums[k];
    }
}

ibl_status IBL_KERNEL(ibl_points_consume)(ibl_context *context, ibl_sink *sink,
                                          const ibl_scanned_band *band, void *scratch)
{
    (void)context;
    const ibl_light_points *points = (const ibl_light_points *)sink;
    if (points->block == 1) {
        keep_pixels(points, band, scratch);
        return IBL_OK;
    }
    for (uint32_t y = 0; y < band->pixels.row_count; y += points->block) {
        const uint32_t count = IBL_MIN(points->block, band->pixels.row_count - y);
        const uint32_t first_value = (band->face_row + y) / points->block * points->order;
        ibl_block_shares shares;
        ibl_row_shares(points, band->face_row + y, count, shares);
        sum_down(&band->pixels, y, count, points->order, shares, scratch);
        for (uint32_t k = 0; k < points->order; k++)
            sum_across(points, (const float4 *)scratch + ibl_scratch_pixels(band->pixels.width) * k,
                       (float4 *)row_of_values(points, band->face, first_value + k));
    }
    return IBL_OK;
}
