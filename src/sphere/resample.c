#include "sphere/resample.h"

#include "base/simd.h"
#include "sphere/enlarge.h"
#include "sphere/overlap.h"
#include "sphere/resize.h"

#include <math.h>

#define WIDEST_PIXEL 1.2 /* in texels; a source with wider ones is enlarged smoothly first */

/* For a source whose pixels each land on a texel. */
typedef struct copy_sink {
    ibl_sink sink;
    ibl_grid grid;
    double rotation;
    float *texels;
} copy_sink;

/* Where the centre of a source pixel lands, in texels of the face that is returned. */
static uint32_t turn_pixel(const copy_sink *copy, uint32_t face, uint32_t x, uint32_t y,
                           int32_t texel[2])
{
    double from[3], column = 0, row = 0;
    ibl_grid_direction(&copy->grid, face, x + 0.5, y + 0.5, from);
    float to[3];
    ibl_turn(copy->rotation, (const float[]){(float)from[0], (float)from[1], (float)from[2]}, to);
    face = ibl_grid_locate(&copy->grid, (const double[]){to[0], to[1], to[2]}, &column, &row);
    texel[0] = (int32_t)column;
    texel[1] = (int32_t)row;
    return face;
}

static ibl_status copy_band(ibl_context *context, ibl_sink *sink, const ibl_scanned_band *band,
                            void *scratch)
{
    (void)context;
    (void)scratch;
    const copy_sink *copy = (const copy_sink *)sink;
    const ptrdiff_t width = copy->grid.width;
    const bool wraps = copy->grid.layout == IBL_LAYOUT_PANORAMA;
    for (uint32_t y = 0; y < band->pixels.row_count; y++) {
        int32_t first[2], second[2];
        const size_t face = turn_pixel(copy, band->face, 0, band->face_row + y, first);
        (void)turn_pixel(copy, band->face, width > 1, band->face_row + y, second);
        const ptrdiff_t step = wraps ? 1 : (second[1] - first[1]) * width + second[0] - first[0];
        const ptrdiff_t wrap_from = wraps ? width - first[0] : width;
        float *start =
            copy->texels + 4 * ((face * copy->grid.height + first[1]) * width + first[0]);
        const float *red = ibl_band_row(&band->pixels, 0, y);
        const float *green = ibl_band_row(&band->pixels, 1, y);
        const float *blue = ibl_band_row(&band->pixels, 2, y);
        for (ptrdiff_t x = 0; x < width; x++) {
            const float4 texel = {red[x], green[x], blue[x], 1};
            memcpy(start + 4 * (x < wrap_from ? x * step : x - width), &texel, sizeof texel);
        }
    }
    return IBL_OK;
}

static void destroy_copy(ibl_context *context, ibl_sink *sink)
{
    ibl_free(context, sink);
}

static bool is_copy(const ibl_grid *source, double rotation, const ibl_grid *grid)
{
    const double symmetries = grid->layout == IBL_LAYOUT_PANORAMA ? grid->width : 4;
    return source->layout == grid->layout && source->width == grid->width &&
           source->height == grid->height && grid->border == 0 &&
           fabs(remainder(rotation, 2 * IBL_PI / symmetries)) < 1e-9;
}

ibl_status ibl_averaging_sink(ibl_context *context, const ibl_grid *source, double rotation,
                              const ibl_grid *grid, float *texels, ibl_sink **sink)
{
    if (is_copy(source, rotation, grid)) {
        copy_sink *copy = ibl_alloc(context, 1, sizeof *copy);
        if (!copy)
            return IBL_ERROR_MEMORY;
        *copy =
            (copy_sink){{.consume = copy_band, .destroy = destroy_copy}, *grid, rotation, texels};
        *sink = &copy->sink;
        return IBL_OK;
    }
    if (ibl_can_resize(source, rotation, grid))
        return ibl_resize_sink(context, source, rotation, grid, texels, sink);
    return ibl_overlap_sink(context, source, rotation, grid, texels, sink);
}

static uint32_t enlargement_factor(double pixel, double texel)
{
    return pixel <= WIDEST_PIXEL * texel ? 1 : (uint32_t)ceil(pixel / texel - 1e-6);
}

void ibl_enlargement_factors(const ibl_grid *source, const ibl_grid *grid, uint32_t factors[2])
{
    const bool is_panorama = source->layout == IBL_LAYOUT_PANORAMA;
    const double texel = ibl_grid_pitch(grid), pixel = ibl_grid_pitch(source);
    factors[0] = enlargement_factor(is_panorama ? 2 * IBL_PI / source->width : pixel, texel);
    factors[1] = enlargement_factor(is_panorama ? IBL_PI / source->height : pixel, texel);
}

bool ibl_resample_averages(const ibl_environment *environment, const ibl_grid *grid)
{
    uint32_t factors[2];
    ibl_enlargement_factors(&environment->grid, grid, factors);
    return factors[0] * factors[1] == 1 &&
           !is_copy(&environment->grid, environment->rotation, grid);
}

ibl_status ibl_resample_sink(ibl_context *context, const ibl_environment *environment,
                             const ibl_grid *grid, float *texels, ibl_sink **sink)
{
    const ibl_grid *source = &environment->grid;
    uint32_t factors[2];
    ibl_enlargement_factors(source, grid, factors);
    if (factors[0] * factors[1] == 1 || is_copy(source, environment->rotation, grid))
        return ibl_averaging_sink(context, source, environment->rotation, grid, texels, sink);
    const ibl_grid enlarged = ibl_enlarged_grid(source, factors);
    ibl_sink *next = NULL;
    IBL_TRY(ibl_averaging_sink(context, &enlarged, environment->rotation, grid, texels, &next));
    return ibl_enlarge_sink(context, source, factors, next, sink);
}
