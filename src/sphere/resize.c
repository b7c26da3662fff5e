#include "sphere/resize.h"

#include "base/simd.h"
#include "sphere/texel_sums.h"

#include <math.h>

/* From this size, solid angle is linear across a cube's pixel to 2e-4. */
#define SMALLEST_CUBE 64

/* The part of a source column that lies in one column of the result. */
typedef struct column_piece {
    uint32_t from, to;
    float width; /* in columns of the result */
    /* A point v of a cube's face has a solid angle that goes as 1 / |v|^3. Moving from the column's
     * middle to the piece's multiplies it by 1 + lean / |v|^2. */
    float lean;
} column_piece;

typedef struct resize {
    ibl_texel_sums sums;
    ibl_grid source, grid;
    size_t piece_count;
    column_piece pieces[]; /* ordered by `to` */
} resize;

/* One row of the result, still in the source's columns: sums of light, and of their weights. */
typedef struct line {
    float *light[3], *total, *weights;
} line;

bool ibl_can_resize(const ibl_grid *source, double rotation, const ibl_grid *grid)
{
    if (source->layout == IBL_LAYOUT_CUBE && grid->layout == IBL_LAYOUT_CUBE)
        return rotation == 0 && grid->border == 0 && source->width >= SMALLEST_CUBE;
    return source->layout == IBL_LAYOUT_PANORAMA && grid->layout == IBL_LAYOUT_PANORAMA;
}

static bool is_cube(const resize *r)
{
    return r->grid.layout == IBL_LAYOUT_CUBE;
}

static void cut_columns(resize *r, double rotation)
{
    const uint32_t width = r->source.width;
    const double step = (double)width / r->grid.width, shift = rotation / (2 * IBL_PI) * width;
    for (uint32_t to = 0; to < r->grid.width; to++) {
        const double left = shift + to * step, right = shift + (to + 1) * step;
        for (uint32_t from = (uint32_t)left; from < right; from++) {
            const double start = fmax(left, from), end = fmin(right, from + 1);
            const double middle = (2.0 * from + 1) / width - 1;
            const double lean = -3 * middle * ((start + end) / width - 1 - middle);
            if (end - start > 1e-9 * step)
                r->pieces[r->piece_count++] = (column_piece){
                    from % width, to, (float)((end - start) / step), is_cube(r) ? (float)lean : 0};
        }
    }
}

/* Proportional to the solid angle of each column between two heights, from 0 at the top to 1. */
static void weigh_columns(const resize *r, double top, double bottom, float *restrict weights)
{
    const int width = (int)r->source.width;
    if (!is_cube(r)) {
        const float weight = (float)(sin((top + bottom) * IBL_PI / 2) *
                                     sin((bottom - top) * IBL_PI / 2) * r->grid.height);
        for (int x = 0; x < width; x++)
            weights[x] = weight;
        return;
    }
    const float t = (float)(top + bottom - 1), height = (float)((bottom - top) * r->grid.height);
    const float step = 2 / (float)width;
    for (int x = 0; x < width; x++) {
        const float s = ((float)x + 0.5f) * step - 1, square = 1 + s * s + t * t;
        weights[x] = height / (square * sqrtf(square));
    }
}

static void add_row(size_t width, const float *restrict weights, const float *restrict pixels,
                    float *restrict sums)
{
    for (size_t x = 0; x < width; x++)
        sums[x] += weights[x] * pixels[x];
}

static void sum_rows(const resize *r, const ibl_scanned_band *band, uint32_t row, const line *sums)
{
    const size_t width = r->source.width;
    /* Heights are counted in a unit that makes both grids' rows whole. */
    const uint64_t source_step = r->grid.height, step = r->source.height;
    const double unit = 1 / (double)(source_step * step);
    memset(sums->light[0], 0, 4 * sizeof(float) * width);
    for (uint32_t y = 0; y < band->pixels.row_count; y++) {
        const uint64_t top = IBL_MAX((band->face_row + y) * source_step, row * step);
        const uint64_t bottom = IBL_MIN((band->face_row + y + 1) * source_step, (row + 1) * step);
        if (bottom <= top)
            continue;
        weigh_columns(r, (double)top * unit, (double)bottom * unit, sums->weights);
        for (int c = 0; c < 3; c++)
            add_row(width, sums->weights, ibl_band_row(&band->pixels, c, y), sums->light[c]);
        for (size_t x = 0; x < width; x++)
            sums->total[x] += sums->weights[x];
    }
}

/* Writes the row's texels, or if `shares` is not NULL one share of each. */
static void sum_columns(const resize *r, const line *sums, uint32_t face, uint32_t row,
                        ibl_share *shares)
{
    const column_piece *piece = r->pieces, *end = piece + r->piece_count;
    const float step = 2 / (float)r->grid.width, t = ((float)row + 0.5f) * step - 1;
    for (uint32_t to = 0; to < r->grid.width; to++) {
        const float s = ((float)to + 0.5f) * step - 1, inverse_square = 1 / (1 + s * s + t * t);
        float4 sum = {0};
        for (; piece < end && piece->to == to; piece++) {
            const size_t x = piece->from;
            sum +=
                piece->width * (1 + piece->lean * inverse_square) *
                (float4){sums->light[0][x], sums->light[1][x], sums->light[2][x], sums->total[x]};
        }
        const uint32_t texel = (face * r->grid.height + row) * r->grid.width + to;
        if (shares) {
            shares[to] = (ibl_share){{sum[0], sum[1], sum[2], sum[3]}, texel};
        } else {
            sum /= sum[3];
            memcpy(r->sums.texels + 4 * (size_t)texel, &sum, sizeof sum);
        }
    }
}

static ibl_status share_band(ibl_context *context, const ibl_texel_sums *sums,
                             const ibl_scanned_band *band, void *scratch, ibl_shares *shares)
{
    const resize *r = (const resize *)sums;
    const size_t width = r->source.width;
    float *floats = scratch;
    const line row_sums = {
        {floats, floats + width, floats + 2 * width}, floats + 3 * width, floats + 4 * width};
    const uint64_t height = r->grid.height, end_row = band->face_row + band->pixels.row_count;
    const uint32_t first = (uint32_t)(band->face_row * height / r->source.height);
    const uint32_t end = (uint32_t)IBL_DIV_UP(end_row * height, r->source.height);
    for (uint32_t row = first; row < end; row++) {
        sum_rows(r, band, row, &row_sums);
        const uint64_t top = (uint64_t)row * r->source.height;
        if (top >= band->face_row * height && top + r->source.height <= end_row * height) {
            sum_columns(r, &row_sums, band->face, row, NULL);
            continue;
        }
        IBL_TRY(ibl_shares_reserve(context, shares, r->grid.width));
        sum_columns(r, &row_sums, band->face, row, shares->items + shares->count);
        shares->count += r->grid.width;
    }
    return IBL_OK;
}

ibl_status ibl_resize_sink(ibl_context *context, const ibl_grid *source, double rotation,
                           const ibl_grid *grid, float *texels, ibl_sink **sink)
{
    const size_t most_pieces = (size_t)source->width + grid->width + 1;
    ibl_texel_sums *sums = NULL;
    IBL_TRY(ibl_texel_sums_create(context, sizeof(resize) + most_pieces * sizeof(column_piece),
                                  source, grid, texels, &sums));
    resize *r = (resize *)sums;
    r->source = *source;
    r->grid = *grid;
    cut_columns(r, rotation);
    sums->share_band = share_band;
    sums->sink.scratch_size = 5 * sizeof(float) * source->width;
    *sink = &sums->sink;
    return IBL_OK;
}
