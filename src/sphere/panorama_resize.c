#include "sphere/panorama_resize.h"

#include "base/simd.h"
#include "sphere/texel_sums.h"

#include <math.h>

/* The part of a source column that lies in one column of the result. */
typedef struct column_piece {
    uint32_t from, to;
    float width; /* in columns of the result */
} column_piece;

typedef struct panorama_resize {
    ibl_texel_sums sums;
    ibl_grid source, grid;
    size_t piece_count;
    column_piece pieces[]; /* ordered by `to` */
} panorama_resize;

static void cut_columns(panorama_resize *resize, double rotation)
{
    const uint32_t width = resize->source.width;
    const double step = (double)width / resize->grid.width, shift = rotation / (2 * IBL_PI) * width;
    for (uint32_t to = 0; to < resize->grid.width; to++) {
        const double left = shift + to * step, right = shift + (to + 1) * step;
        for (uint32_t from = (uint32_t)left; from < right; from++) {
            const double overlap = (fmin(right, from + 1) - fmax(left, from)) / step;
            if (overlap > 1e-9)
                resize->pieces[resize->piece_count++] =
                    (column_piece){from % width, to, (float)overlap};
        }
    }
}

/* Sums the band's rows by their solid angle within `row` of the result, and returns the weight. */
static float sum_rows(const panorama_resize *resize, const ibl_scanned_band *band, uint32_t row,
                      float *restrict line)
{
    const uint32_t width = resize->source.width;
    /* Angles from +Y are counted in a unit that makes both grids' rows whole. */
    const uint64_t source_step = resize->grid.height, step = resize->source.height;
    const double unit = IBL_PI / (double)(source_step * step);
    float total = 0;
    memset(line, 0, 3 * sizeof *line * width);
    for (uint32_t y = 0; y < band->pixels.row_count; y++) {
        const uint64_t top = IBL_MAX((band->face_row + y) * source_step, row * step);
        const uint64_t bottom = IBL_MIN((band->face_row + y + 1) * source_step, (row + 1) * step);
        if (bottom <= top)
            continue;
        const float weight = (float)(sin((double)(top + bottom) * unit / 2) *
                                     sin((double)(bottom - top) * unit / 2) * resize->grid.height);
        total += weight;
        for (int c = 0; c < 3; c++) {
            const float *restrict pixels = ibl_band_row(&band->pixels, c, y);
            for (size_t x = 0; x < width; x++)
                line[c * (size_t)width + x] += weight * pixels[x];
        }
    }
    return total;
}

static void sum_columns(const panorama_resize *resize, const float *line, float weight,
                        uint32_t row, ibl_share *shares)
{
    const size_t width = resize->source.width;
    const column_piece *piece = resize->pieces, *end = piece + resize->piece_count;
    for (uint32_t to = 0; to < resize->grid.width; to++) {
        float4 sum = {0};
        for (; piece < end && piece->to == to; piece++) {
            const float *pixel = line + piece->from;
            sum += piece->width * (float4){pixel[0], pixel[width], pixel[2 * width], weight};
        }
        memcpy(shares[to].sum, &sum, sizeof sum);
        shares[to].texel = row * resize->grid.width + to;
    }
}

static ibl_status share_band(ibl_context *context, const ibl_texel_sums *sums,
                             const ibl_scanned_band *band, void *scratch, ibl_shares *shares)
{
    const panorama_resize *resize = (const panorama_resize *)sums;
    const uint64_t height = resize->grid.height, end_row = band->face_row + band->pixels.row_count;
    const uint32_t first = (uint32_t)(band->face_row * height / resize->source.height);
    const uint32_t end = (uint32_t)IBL_DIV_UP(end_row * height, resize->source.height);
    IBL_TRY(ibl_shares_reserve(context, shares, (size_t)(end - first) * resize->grid.width));
    for (uint32_t row = first; row < end; row++) {
        const float weight = sum_rows(resize, band, row, scratch);
        sum_columns(resize, scratch, weight, row, shares->items + shares->count);
        shares->count += resize->grid.width;
    }
    return IBL_OK;
}

ibl_status ibl_panorama_resize_sink(ibl_context *context, const ibl_grid *source, double rotation,
                                    const ibl_grid *grid, float *texels, ibl_sink **sink)
{
    const size_t most_pieces = (size_t)source->width + grid->width + 1;
    ibl_texel_sums *sums = NULL;
    IBL_TRY(ibl_texel_sums_create(context,
                                  sizeof(panorama_resize) + most_pieces * sizeof(column_piece),
                                  source, grid, texels, &sums));
    panorama_resize *resize = (panorama_resize *)sums;
    resize->source = *source;
    resize->grid = *grid;
    cut_columns(resize, rotation);
    sums->share_band = share_band;
    sums->sink.scratch_size = 3 * sizeof(float) * source->width;
    *sink = &sums->sink;
    return IBL_OK;
}
