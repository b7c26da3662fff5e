#include "light/spectrum/census.h"

#include <math.h>
#include <string.h>

#define BIN_SHIFT 22
#define MOST_SAMPLES (1 << 17)
#define WIDEST_PIXEL 255 /* in the unit of the areas */

static ibl_status consume(ibl_context *context, ibl_sink *sink, const ibl_scanned_band *band,
                          void *scratch)
{
    (void)context;
    (void)scratch;
    ibl_census *census = (ibl_census *)sink;
    const ibl_grid *grid = &census->source;
    const ibl_band *pixels = &band->pixels;
    const size_t step = ibl_grid_texels(grid) / MOST_SAMPLES + 1;
    unsigned areas[IBL_CENSUS_BINS] = {0};
    for (uint32_t y = 0; y < pixels->row_count; y++) {
        const size_t row = band->face_row + y;
        const double polar = IBL_PI * ((double)row + 0.5) / grid->height;
        const unsigned area =
            (unsigned)ceil(WIDEST_PIXEL * (grid->layout == IBL_LAYOUT_PANORAMA ? sin(polar) : 1));
        for (size_t x = row % step; x < pixels->width; x += step) {
            float brightness = 0;
            for (int c = 0; c < 3; c++)
                brightness = IBL_MAX(ibl_band_row(pixels, c, y)[x], brightness);
            uint32_t bits = 0;
            memcpy(&bits, &brightness, sizeof bits);
            areas[bits >> BIN_SHIFT] += area;
        }
    }
    for (size_t bin = 0; bin < IBL_CENSUS_BINS; bin++)
        if (areas[bin])
            atomic_fetch_add(&census->areas[bin], areas[bin]);
    return IBL_OK;
}

static void destroy(ibl_context *context, ibl_sink *sink)
{
    (void)context;
    (void)sink;
}

void ibl_census_start(ibl_census *census, const ibl_grid *source)
{
    *census = (ibl_census){{0, consume, NULL, destroy}, .source = *source};
}

float ibl_census_mean_under(const ibl_census *census, float ceiling)
{
    double sum = 0, total = 0;
    for (uint32_t bin = 0; bin < IBL_CENSUS_BINS; bin++) {
        const uint32_t bits = (2 * bin + 1) << (BIN_SHIFT - 1);
        float brightness = 0;
        memcpy(&brightness, &bits, sizeof bits);
        const double area = atomic_load(&census->areas[bin]);
        sum += area * fminf(brightness, ceiling);
        total += area;
    }
    return (float)(sum / total);
}
