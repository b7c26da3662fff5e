#include "light/pyramid/points.h"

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

/* Makes a row of RGBA pixels for each row of a block's points. */
static void sum_down(const ibl_band *pixels, uint32_t first, uint32_t count,
                     ibl_block_shares shares, float *rows)
{
    for (size_t x = 0; x < pixels->width; x += IBL_LANES) {
        vfloat sums[IBL_BLOCK_POINTS][3] = {{{0}}};
        for (uint32_t y = 0; y < count; y++)
            for (int c = 0; c < 3; c++) {
                const vfloat value = vload(ibl_band_row(pixels, c, first + y) + x);
                for (int k = 0; k < IBL_BLOCK_POINTS; k++)
                    sums[k][c] += value * shares[y][k];
            }
        for (size_t k = 0; k < IBL_BLOCK_POINTS; k++)
            vstore_rgba(rows + 4 * (k * ibl_scratch_pixels(pixels->width) + x), sums[k][0],
                        sums[k][1], sums[k][2], vsplat(0));
    }
}

static void sum_across(const ibl_light_points *points, const float4 *pixels, float4 *values)
{
    for (uint32_t x = 0; x < points->source.width; x += points->block) {
        const uint32_t count = IBL_MIN(points->block, points->source.width - x);
        const ibl_block_shares *shares = &points->column_shares[count < points->block];
        float4 sums[IBL_BLOCK_POINTS] = {{0}};
        for (uint32_t i = 0; i < count; i++)
            for (int k = 0; k < IBL_BLOCK_POINTS; k++)
                sums[k] += pixels[x + i] * (*shares)[i][k];
        for (int k = 0; k < IBL_BLOCK_POINTS; k++)
            *values++ = sums[k];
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
        const uint32_t first_value = (band->face_row + y) / points->block * IBL_BLOCK_POINTS;
        ibl_block_shares shares;
        ibl_row_shares(&points->source, band->face_row + y, count, shares);
        sum_down(&band->pixels, y, count, shares, scratch);
        for (uint32_t k = 0; k < IBL_BLOCK_POINTS; k++)
            sum_across(points, (const float4 *)scratch + k * ibl_scratch_pixels(band->pixels.width),
                       (float4 *)row_of_values(points, band->face, first_value + k));
    }
    return IBL_OK;
}
