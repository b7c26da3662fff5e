#include "sphere/band_statistics.h"

#include "sphere/grid_vector.h"

#include <math.h>

/* Cells a side with which the midpoint rule is good to 3e-5. */
#define FINE_CUBE 128
#define FINE_OCTAHEDRAL 512

bool IBL_KERNEL(ibl_band_range)(const ibl_band *band, ibl_band_statistics *statistics)
{
    const size_t width = band->width, whole = width - width % IBL_LANES;
    const vint in_row = vlane_indices() < (float)(width - whole);
    vfloat doubt = {0}; /* stays 0 unless it meets NaN or an infinity */
    bool negative = false;
    for (int c = 0; c < 3; c++) {
        vfloat low = vsplat(INFINITY), high = {0};
        for (uint32_t y = 0; y < band->row_count; y++) {
            float *row = ibl_band_row(band, c, y);
            memset(row + width, 0, (band->stride - width) * sizeof *row);
            for (size_t x = 0; x < width; x += IBL_LANES) {
                const vfloat value = vload(row + x);
                low = vmin(x < whole ? value : vselect(in_row, value, low), low);
                high = vmax(value, high);
                doubt = (vfloat)((vint)doubt | (vint)(value * 0.0f));
            }
        }
        statistics->min[c] = vleast(low);
        statistics->max[c] = vgreatest(high);
        negative |= statistics->min[c] < 0;
    }
    return !negative && !vmask_bits(doubt != 0);
}

void IBL_KERNEL(ibl_band_scale)(const ibl_band *band, float gain, float ceiling)
{
    for (size_t i = 0; i < band->row_count * band->stride; i += IBL_LANES) {
        vfloat largest = {0};
        for (int c = 0; c < 3; c++)
            largest = vmax(largest, vload(band->planes[c] + i));
        const vint over = largest * gain > ceiling;
        for (int c = 0; c < 3; c++) {
            const vfloat value = vload(band->planes[c] + i);
            vstore(band->planes[c] + i, vselect(over, value / largest * ceiling, value * gain));
        }
    }
}

/* Sums down each column of the band against the five functions of the polar angle that the moments
 * need, then across against those of the longitude. Both are integrated exactly over each pixel. */
static void panorama_moments(const ibl_grid *grid, const ibl_scanned_band *band,
                             ibl_moments moments[3])
{
    enum { ONE, COS, COS2, SIN, SIN_COS, POLAR_COUNT };
    float polar[IBL_MAX_BAND_ROWS][POLAR_COUNT];
    double above[POLAR_COUNT] = {0};
    for (uint32_t y = 0; y <= band->pixels.row_count; y++) {
        const double angle = IBL_PI * (band->face_row + y) / grid->height;
        const double s = sin(angle), c = cos(angle);
        const double primitive[] = {-c, s * s / 2, -c * c * c / 3, (angle - s * c) / 2,
                                    s * s * s / 3};
        for (int k = 0; k < POLAR_COUNT; k++) {
            if (y > 0)
                polar[y - 1][k] = (float)(primitive[k] - above[k]);
            above[k] = primitive[k];
        }
    }
    const double step = 2 * IBL_PI / grid->width, once = 2 * sin(step / 2), twice = sin(step);
    vfloat sums[3][9] = {{{0}}};
    for (uint32_t x = 0; x < grid->width; x += IBL_LANES) {
        vfloat s, c;
        vsincos((float)IBL_PI * vface_coordinate(vlane_indices() + (x + 0.5f), grid->width, 0), &s,
                &c);
        for (int channel = 0; channel < 3; channel++) {
            vfloat column[POLAR_COUNT] = {{0}};
            for (uint32_t y = 0; y < band->pixels.row_count; y++) {
                const vfloat value = vload(ibl_band_row(&band->pixels, channel, y) + x);
                for (int k = 0; k < POLAR_COUNT; k++)
                    column[k] += value * polar[y][k];
            }
            const vfloat ring = column[ONE] - column[COS2];
            const vfloat terms[] = {
                column[ONE],         column[SIN] * c,        column[COS],
                column[SIN] * s,     column[COS2],           column[SIN_COS] * c,
                column[SIN_COS] * s, ring * (c * c - s * s), ring * (s * c)};
            for (int k = 0; k < 9; k++)
                sums[channel][k] += terms[k];
        }
    }
    for (int channel = 0; channel < 3; channel++) {
        const vfloat *sum = sums[channel];
        const double flux = step * vsum(sum[0]), yy = step * vsum(sum[4]);
        const double xx_less_zz = twice * vsum(sum[7]);
        const ibl_moments added = {flux,
                                   {once * vsum(sum[1]), step * vsum(sum[2]), once * vsum(sum[3])},
                                   .xx = (flux - yy + xx_less_zz) / 2,
                                   .yy = yy,
                                   .xy = once * vsum(sum[5]),
                                   .yz = once * vsum(sum[6]),
                                   .xz = twice * vsum(sum[8])};
        ibl_moments_add(&moments[channel], &added);
    }
}

/* Adds the light of one sample in each pixel, at (dx, dy) within it. */
static void sample_moments(const ibl_grid *grid, const ibl_scanned_band *band, float dx, float dy,
                           double weight, ibl_moments moments[3])
{
    vfloat sums[3][9] = {{{0}}};
    for (uint32_t y = 0; y < band->pixels.row_count; y++) {
        const vfloat t = vface_coordinate(vsplat(band->face_row + y + dy), grid->height, 0);
        for (uint32_t x = 0; x < grid->width; x += IBL_LANES) {
            const vfloat s = vface_coordinate(vlane_indices() + (x + dx), grid->width, 0);
            const grid_point point = vgrid_point(grid->layout, band->face, s, t);
            const vector3 d = point.direction;
            const vfloat terms[] = {vsplat(1), d.x,       d.y,       d.z,      d.x * d.x,
                                    d.y * d.y, d.x * d.y, d.y * d.z, d.x * d.z};
            for (int c = 0; c < 3; c++) {
                const vfloat flux = vload(ibl_band_row(&band->pixels, c, y) + x) * point.density;
                for (int k = 0; k < 9; k++)
                    sums[c][k] += flux * terms[k];
            }
        }
    }
    for (int c = 0; c < 3; c++) {
        double sum[9];
        for (int k = 0; k < 9; k++)
            sum[k] = weight * vsum(sums[c][k]);
        const ibl_moments added = {sum[0], {sum[1], sum[2], sum[3]}, sum[4], sum[5], sum[6], sum[7],
                                   sum[8]};
        ibl_moments_add(&moments[c], &added);
    }
}

void IBL_KERNEL(ibl_band_moments)(const ibl_grid *grid, const ibl_scanned_band *band,
                                  ibl_moments moments[3])
{
    if (grid->layout == IBL_LAYOUT_PANORAMA) {
        panorama_moments(grid, band, moments);
        return;
    }
    const uint32_t cells = grid->layout == IBL_LAYOUT_CUBE ? FINE_CUBE : FINE_OCTAHEDRAL;
    const uint32_t parts = IBL_DIV_UP(cells, grid->width);
    const double weight = 4.0 / ((double)grid->width * grid->height * parts * parts);
    for (uint32_t j = 0; j < parts; j++)
        for (uint32_t i = 0; i < parts; i++)
            sample_moments(grid, band, (i + 0.5f) / parts, (j + 0.5f) / parts, weight, moments);
}
