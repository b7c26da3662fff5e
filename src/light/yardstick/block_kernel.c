#include "light/yardstick/block.h"

#include "light/yardstick/double_vector.h"

#define ORDER IBL_RULE_ORDER
#define FETCH_AHEAD 64    /* pixels: a square has more rows than the processor follows itself */
#define WIDEST_REACH 0.32 /* radians: over more, a grid's own bending shows */
/* The errors of the rules on a ramp of unit slope, at its worst place and direction, for a block
 * whose longer side is 2. They are of the polynomial, and of Gauss's rule on a pixel. */
#define LARGEST_KINK 0.14
#define MEAN_KINK 0.0055
#define KINK_DEVIATION 0.0175
#define PIXEL_KINK 0.018

/* Each point's Lagrange polynomial, at a place in [0, 1]. */
IBL_INLINE void lagrange(const double scales[ORDER], double place, double values[ORDER])
{
    double before = 1, after = 1;
    for (int i = 0; i < ORDER; i++) {
        values[i] = scales[i] * before;
        before *= place - ibl_long_rule.places[i];
    }
    for (int i = ORDER - 1; i >= 0; i--) {
        values[i] *= after;
        after *= place - ibl_long_rule.places[i];
    }
}

IBL_INLINE void add_scaled(double *restrict sum, const double *restrict values, double scale)
{
    for (size_t i = 0; i < ORDER; i += DOUBLE_LANES)
        *(vdouble *)&sum[i] += scale * at(values, i);
}

void IBL_KERNEL(ibl_fill_block_tables)(uint32_t side, ibl_block_tables *tables)
{
    double values[ORDER];
    for (int i = 0; i < ORDER; i++) {
        lagrange((double[ORDER]){1, 1, 1, 1, 1, 1, 1, 1}, ibl_long_rule.places[i], values);
        tables->scales[i] = 1 / values[i];
    }
    for (uint32_t pixels = 1; pixels <= side; pixels++)
        for (uint32_t p = 0; p < pixels; p++) {
            memset(tables->of_pixel[pixels][p], 0, sizeof values);
            for (size_t k = 0; k < ibl_short_rule.order; k++) {
                lagrange(tables->scales, (p + ibl_short_rule.places[k]) / pixels, values);
                add_scaled(tables->of_pixel[pixels][p], values, ibl_short_rule.weights[k]);
            }
        }
}

static const float *pixels_at(const ibl_block_source *source, int channel, uint32_t x, uint32_t y)
{
    return ibl_band_row(&source->band->pixels, channel, y - source->band->face_row) + x;
}

IBL_INLINE vdouble load_pixels(const float *pixels)
{
    vdouble values = {0};
    for (int lane = 0; lane < DOUBLE_LANES; lane++)
        values[lane] = pixels[lane];
    return values;
}

static void weigh_pixels(const ibl_block_source *source, ibl_region r, ibl_block_weights *weights)
{
    const double(*across)[ORDER] = source->tables->of_pixel[r.width];
    const double(*down)[ORDER] = source->tables->of_pixel[r.height];
    const size_t stride = source->band->pixels.stride;
    const uint32_t skipped = r.x % DOUBLE_LANES; /* so that no vector passes the end of a row */
    for (int c = 0; c < 3; c++) {
        const float *pixels = pixels_at(source, c, r.x - skipped, r.y);
        double columns[ORDER + 1][IBL_MAX_BAND_ROWS]; /* the last is the energy */
        for (uint32_t x = 0; x < skipped + r.width; x += DOUBLE_LANES) {
            vdouble sums[ORDER + 1];
            for (int j = 0; j <= ORDER; j++)
                sums[j] = (vdouble){0};
            for (uint32_t y = 0; y < r.height; y++) {
                __builtin_prefetch(pixels + y * stride + x + FETCH_AHEAD, 0, 2);
                const vdouble values = load_pixels(pixels + y * stride + x);
                for (int j = 0; j < ORDER; j++)
                    sums[j] += down[y][j] * values;
                sums[ORDER] += values * values;
            }
            for (int j = 0; j <= ORDER; j++)
                *(vdouble *)&columns[j][x] = sums[j];
        }
        for (size_t i = 0; i < ORDER; i += DOUBLE_LANES) {
            vdouble sums[ORDER];
            for (int j = 0; j < ORDER; j++)
                sums[j] = (vdouble){0};
            for (uint32_t x = 0; x < r.width; x++)
                for (int j = 0; j < ORDER; j++)
                    sums[j] += columns[j][skipped + x] * at(across[x], i);
            for (int j = 0; j < ORDER; j++)
                *(vdouble *)&weights->of_point[c][j][i] = sums[j];
        }
        weights->energy[c] = 0;
        for (uint32_t x = 0; x < r.width; x++)
            weights->energy[c] += columns[ORDER][skipped + x];
    }
}

void IBL_KERNEL(ibl_weigh_squares)(const ibl_block_source *source)
{
    const uint32_t width = source->grid->width, side = source->side;
    for (uint32_t x = 0; x < width; x += side)
        weigh_pixels(source,
                     (ibl_region){x, source->band->face_row, IBL_MIN(side, width - x),
                                  source->band->pixels.row_count},
                     &source->squares[x / side]);
}

/* This loses nothing, as a square's points integrate the wider block's polynomials exactly. */
static void merge_squares(const ibl_block_source *source, ibl_region r, ibl_block_weights *weights)
{
    *weights = (ibl_block_weights){0};
    for (uint32_t x = 0; x < r.width; x += source->side) {
        const ibl_block_weights *square = &source->squares[(r.x + x) / source->side];
        double values[ORDER][ORDER];
        for (int i = 0; i < ORDER; i++) {
            const double place = x + IBL_MIN(source->side, r.width - x) * ibl_long_rule.places[i];
            lagrange(source->tables->scales, place / r.width, values[i]);
        }
        for (int c = 0; c < 3; c++) {
            weights->energy[c] += square->energy[c];
            for (int j = 0; j < ORDER; j++)
                for (int i = 0; i < ORDER; i++)
                    add_scaled(weights->of_point[c][j], values[i], square->of_point[c][j][i]);
        }
    }
}

/* The places of a block's points along one axis, and last of its middle. A panorama's directions
 * are products of those on its equator and on its middle meridian, which blocks can share. */
typedef struct axis {
    double places[ORDER + 1], directions[ORDER + 1][3];
} axis;

static void lay_axis(const ibl_grid *grid, const ibl_rule *rule, bool is_down, uint32_t first,
                     uint32_t length, axis *a)
{
    for (size_t i = 0; i <= rule->order; i++) {
        const double place = a->places[i] =
            first + length * (i < rule->order ? rule->places[i] : 0.5);
        if (grid->layout == IBL_LAYOUT_PANORAMA)
            ibl_grid_direction(grid, 0, is_down ? grid->width / 2.0 : place,
                               is_down ? place : grid->height / 2.0, a->directions[i]);
    }
}

/* Returns the steradians there for each square texel of a grid that is 1 x 1. */
IBL_INLINE double point_at(const ibl_grid *grid, uint32_t face, const axis *across, size_t i,
                           const axis *down, size_t j, double d[3])
{
    if (grid->layout == IBL_LAYOUT_PANORAMA) {
        const double ring = down->directions[j][0];
        d[0] = ring * across->directions[i][0];
        d[1] = down->directions[j][1];
        d[2] = ring * across->directions[i][2];
        return 2 * IBL_PI * IBL_PI * ring;
    }
    ibl_grid_direction(grid, face, across->places[i], down->places[j], d);
    const double near =
        grid->layout == IBL_LAYOUT_CUBE ? fabs(d[face / 2]) : fabs(d[0]) + fabs(d[1]) + fabs(d[2]);
    return 4 * near * near * near;
}

/* An octahedral map folds along its two middle lines, and the diamond that joins their ends. */
static bool is_creased(const ibl_grid *grid, ibl_region r)
{
    const double half = grid->width / 2.0;
    const double x = fabs(r.x + r.width / 2.0 - half), y = fabs(r.y + r.height / 2.0 - half);
    return grid->layout == IBL_LAYOUT_OCTAHEDRAL &&
           (2 * x < r.width || 2 * y < r.height || 2 * fabs(x + y - half) < r.width + r.height);
}

/* Returns half of the block's longer side, in radians. */
static double measure(const ibl_grid *grid, ibl_block *block)
{
    const ibl_region r = block->region;
    const bool is_panorama = grid->layout == IBL_LAYOUT_PANORAMA;
    const double reach = block->radius = ibl_grid_reach(grid, r.width, r.height);
    double across = r.width, down = r.height;
    if (is_panorama) {
        down *= IBL_PI / 2 / grid->height;
        across *=
            IBL_PI / grid->width * IBL_MIN(sqrt(1 - block->centre[1] * block->centre[1]) + down, 1);
        block->radius = sqrt(across * across + down * down);
    }
    const double half = block->radius * IBL_MAX(across, down) / sqrt(across * across + down * down);
    block->coarseness = (half + block->radius) / 2;
    if (r.width * r.height > 1 && IBL_MAX(r.width, r.height) <= IBL_FEW_PIXELS)
        block->coarseness *= 0.75; /* each pixel spans two points, and evens out the error */
    if (is_panorama && (r.y == 0 || r.y + r.height == grid->height))
        block->coarseness *=
            2; /* a pixel at the pole has far less area than those that set the error */
    block->is_creased = is_creased(grid, r);
    if (reach > WIDEST_REACH)
        block->coarseness = INFINITY;
    return half;
}

/* Places the points, and turns their weights into flux. Returns the largest pixel's solid angle
 * times half of the longer side. */
static double place_block(const ibl_grid *grid, uint32_t face, size_t order, const axis *across,
                          const axis *down, ibl_block *block)
{
    const double unit = 1.0 / (grid->width - 2 * grid->border) / (grid->height - 2 * grid->border);
    double densest = 0;
    block->point_count = order * order;
    for (size_t j = 0, at = 0; j < order; j++)
        for (size_t i = 0; i < order; i++, at++) {
            double d[3];
            const double density = unit * point_at(grid, face, across, i, down, j, d);
            densest = IBL_MAX(densest, density);
            for (int k = 0; k < 3; k++) {
                block->direction[k][at] = d[k];
                block->flux[k][at] *= density;
            }
        }
    (void)point_at(grid, face, across, order, down, order, block->centre);
    return densest * measure(grid, block);
}

/* A lone pixel is even, so Gauss's rule of half the order does as well on it. */
static void weigh_evenly(double radiance, double *weights)
{
    for (size_t i = 0; i < 16; i++)
        weights[i] = radiance * ibl_short_rule.weights[i / 4] * ibl_short_rule.weights[i % 4];
}

/* Puts the weights in `flux`. Returns the error on a ramp, for place_block's result to scale. */
static double weigh(const ibl_block_source *source, bool is_pixel, ibl_block *block)
{
    const ibl_region r = block->region;
    double error = 0;
    if (is_pixel) {
        for (int c = 0; c < 3; c++) {
            weigh_evenly(*pixels_at(source, c, r.x, r.y), block->flux[c]);
            error = IBL_MAX(error, PIXEL_KINK * *pixels_at(source, c, r.x, r.y));
        }
        return error;
    }
    ibl_block_weights weights;
    (r.width >= source->side ? merge_squares : weigh_pixels)(source, r, &weights);
    memcpy(block->flux, weights.of_point, sizeof block->flux);
    for (int c = 0; c < 3; c++) {
        double columns[ORDER] = {0}, light = 0;
        for (int j = 0; j < ORDER; j++)
            add_scaled(columns, weights.of_point[c][j], 1);
        for (int i = 0; i < ORDER; i++)
            light += columns[i];
        /* By Hoelder's inequality, or by Cauchy and Schwarz's on the light less its mean. */
        const double spread = sqrt(fabs(weights.energy[c] * r.width * r.height - light * light));
        error = IBL_MAX(error,
                        IBL_MIN(LARGEST_KINK * light, MEAN_KINK * light + KINK_DEVIATION * spread));
    }
    return error;
}

uint32_t IBL_KERNEL(ibl_make_blocks)(const ibl_block_source *source, ibl_region whole,
                                     uint32_t width, uint32_t height, ibl_block *blocks)
{
    const bool are_pixels = width == 1 && height == 1;
    const ibl_rule *rule = are_pixels ? &ibl_short_rule : &ibl_long_rule;
    axis across, downs[IBL_FEW_PIXELS];
    ibl_block *block = blocks;
    for (uint32_t x = 0; x < whole.width; x += width)
        for (uint32_t y = 0, row = 0; y < whole.height; y += height, row++, block++) {
            const ibl_region r = block->region =
                (ibl_region){whole.x + x, whole.y + y, IBL_MIN(width, whole.width - x),
                             IBL_MIN(height, whole.height - y)};
            if (y == 0)
                lay_axis(source->grid, rule, false, r.x, r.width, &across);
            if (x == 0)
                lay_axis(source->grid, rule, true, r.y, r.height, &downs[row]);
            const double error = weigh(source, are_pixels, block);
            block->kink_error = error * place_block(source->grid, source->band->face, rule->order,
                                                    &across, &downs[row], block);
        }
    return (uint32_t)(block - blocks);
}

void IBL_KERNEL(ibl_make_texel_block)(const ibl_grid *grid, uint32_t face, uint32_t x, uint32_t y,
                                      ibl_block *block)
{
    axis across, down;
    lay_axis(grid, &ibl_short_rule, false, x, 1, &across);
    lay_axis(grid, &ibl_short_rule, true, y, 1, &down);
    block->region = (ibl_region){x, y, 1, 1};
    for (int c = 0; c < 3; c++)
        weigh_evenly(1 / ibl_grid_solid_angle(grid, x, y), block->flux[c]);
    block->kink_error = PIXEL_KINK / ibl_grid_solid_angle(grid, x, y) *
                        place_block(grid, face, ibl_short_rule.order, &across, &down, block);
}
