#include "light/points.h"

#include "light/gauss.h"

#include <math.h>

/* In widths of the lobe, for 2, 4 and 6 points. Each errs by about 0.5% at the peak of a lone
 * bright pixel. A part is of even radiance, so its two points do as well as a block's four. */
static const float widest_blocks[] = {0.1f, 0.8f, 1.4f};
#define WIDEST_PART 0.6f
/* No polynomial follows an octahedral map's creases, so its blocks and parts are this much smaller.
 */
#define CREASE_FACTOR 1.5f

static double lagrange(uint32_t order, uint32_t point, double x)
{
    const float *places = ibl_gauss_places[order];
    double product = 1;
    for (uint32_t k = 0; k < order; k++)
        product *= k == point ? 1 : (x - places[k]) / (places[point] - places[k]);
    return product;
}

/* Weighted by sin(angle + x * span) for x from 0 to 1, which must not wait for the points: near a
 * pole it would use up one of their moments. */
static void find_shares(uint32_t order, uint32_t count, double angle, double span,
                        ibl_block_shares shares)
{
    double scales[IBL_MOST_BLOCK_POINTS];
    for (uint32_t k = 0; k < order; k++)
        scales[k] = 1 / (sin(angle + span * ibl_gauss_places[order][k]) * count *
                         ibl_gauss_weights[order][k]);
    const uint32_t samples = order / 2 + 1; /* in a pixel */
    for (uint32_t pixel = 0; pixel < count; pixel++) {
        double sums[IBL_MOST_BLOCK_POINTS] = {0};
        for (uint32_t i = 0; i < samples; i++) {
            const double x = (pixel + (double)ibl_gauss_places[samples][i]) / count;
            const double weight = ibl_gauss_weights[samples][i] * sin(angle + span * x);
            for (uint32_t k = 0; k < order; k++)
                sums[k] += weight * lagrange(order, k, x);
        }
        for (uint32_t k = 0; k < order; k++)
            shares[pixel][k] = (float)(sums[k] * scales[k]);
    }
}

static void find_even_shares(uint32_t order, uint32_t count, ibl_block_shares shares)
{
    find_shares(order, count, IBL_PI / 2, 0, shares);
}

void ibl_row_shares(const ibl_light_points *points, uint32_t first, uint32_t count,
                    ibl_block_shares shares)
{
    const double row = IBL_PI / points->source.height;
    if (points->source.layout == IBL_LAYOUT_PANORAMA)
        find_shares(points->order, count, first * row, count * row, shares);
    else
        find_even_shares(points->order, count, shares);
}

/* For the fewest points, and no more of them than pixels. `pitch` is in widths of the lobe. */
static void choose_blocks(ibl_light_points *points, double pitch)
{
    points->block = 1;
    points->order = 2;
    for (uint32_t order = 2; order <= IBL_MOST_BLOCK_POINTS; order += 2)
        for (uint32_t side = 2; side <= ibl_scan_band_rows(&points->source); side *= 2)
            if (side >= order && side * pitch <= widest_blocks[order / 2 - 1] &&
                order * points->block < points->order * side) {
                points->block = side;
                points->order = order;
            }
}

/* `pitch` is a pixel's side, in widths of the lobe. Returns how many values the axis has. */
static uint32_t lay_axis(ibl_context *context, uint32_t pixels, double pitch, uint32_t block,
                         uint32_t order, ibl_point_axis *axis)
{
    const uint32_t parts = block > 1 ? 1 : (uint32_t)ceil(pitch / WIDEST_PART);
    axis->count = IBL_DIV_UP(pixels, block) * parts * order;
    const size_t room = (size_t)axis->count + IBL_ROW_PADDING;
    axis->places = ibl_alloc_zeroed(context, 2 * room, sizeof(float));
    axis->values = ibl_alloc_zeroed(context, room, sizeof *axis->values);
    if (!axis->places || !axis->values)
        return 0;
    axis->weights = axis->places + room;
    for (uint32_t i = 0; i < axis->count; i++) {
        const uint32_t piece = i / order;
        const double start = (double)piece * block / parts;
        const double length = fmin((double)block / parts, pixels - start);
        axis->places[i] =
            (float)(2 * (start + length * ibl_gauss_places[order][i % order]) / pixels - 1);
        axis->weights[i] = (float)(2 * length * ibl_gauss_weights[order][i % order] / pixels);
        axis->values[i] = block > 1 ? i : piece / parts;
    }
    return axis->values[axis->count - 1] + 1;
}

static void destroy(ibl_context *context, ibl_sink *sink)
{
    ibl_light_points *points = (ibl_light_points *)sink;
    for (int i = 0; i < 2; i++) {
        ibl_free(context, points->axes[i].places);
        ibl_free(context, points->axes[i].values);
    }
    ibl_free(context, points->radiance);
    ibl_free(context, points);
}

ibl_status ibl_light_points_create(ibl_context *context, const ibl_grid *source, float narrowest,
                                   ibl_light_points **created)
{
    ibl_light_points *points = ibl_alloc_zeroed(context, 1, sizeof *points);
    if (!points)
        return IBL_ERROR_MEMORY;
    const size_t row_size = 4 * sizeof(float) * ibl_scratch_pixels(source->width);
    points->sink = (ibl_sink){IBL_MOST_BLOCK_POINTS * row_size,
                              IBL_DISPATCH(context, ibl_points_consume), NULL, destroy};
    points->source = *source;
    const double scale = (source->layout == IBL_LAYOUT_OCTAHEDRAL ? CREASE_FACTOR : 1) / narrowest;
    const double across = ibl_grid_pitch_along(source, 0) * scale;
    const double down = ibl_grid_pitch_along(source, 1) * scale;
    choose_blocks(points, fmax(across, down));
    find_even_shares(points->order, points->block, points->column_shares[0]);
    find_even_shares(points->order, (source->width - 1) % points->block + 1,
                     points->column_shares[1]);
    points->width =
        lay_axis(context, source->width, across, points->block, points->order, &points->axes[0]);
    points->height =
        lay_axis(context, source->height, down, points->block, points->order, &points->axes[1]);
    if (points->width && points->height)
        points->radiance = ibl_alloc(context, (size_t)points->width * points->height,
                                     ibl_grid_faces(source) * (4 * sizeof(float)));
    if (!points->radiance) {
        destroy(context, &points->sink);
        return IBL_ERROR_MEMORY;
    }
    *created = points;
    return IBL_OK;
}
