#include "sphere/overlap.h"

#include <math.h>

/* Radians. Within this a side is straight, and solid angle is linear in position, to 1e-4. */
#define WIDEST_QUAD 0.02
#define SMALLEST_TILE 16
#define LARGEST_TILE 64

static bool is_gathering(const ibl_overlap *overlap)
{
    return overlap->grid.layout == IBL_LAYOUT_PANORAMA;
}

static bool may_touch(const ibl_overlap_tile *tile)
{
    const ibl_grid *quads = &tile->overlap->quads;
    const double width = tile->right - tile->left, height = tile->bottom - tile->top;
    double centre[3];
    ibl_grid_direction(quads, tile->face, tile->left + width / 2, tile->top + height / 2, centre);
    return ibl_chart_may_touch(tile->chart, centre, ibl_grid_reach(quads, width, height));
}

/* Halves the region until its parts are tiles, dropping those that miss the chart. */
static ibl_status share_region(ibl_context *context, ibl_overlap_tile region, void *table,
                               ibl_shares *shares)
{
    const ibl_overlap *overlap = region.overlap;
    if (!may_touch(&region))
        return IBL_OK;
    const uint32_t across = IBL_DIV_UP(region.right - region.left, overlap->tile_width);
    const uint32_t down = IBL_DIV_UP(region.bottom - region.top, overlap->tile_height);
    if (across == 1 && down == 1)
        return is_gathering(overlap)
                   ? IBL_DISPATCH(context, ibl_gather_tile)(context, &region, shares)
                   : IBL_DISPATCH(context, ibl_scatter_tile)(context, &region, table, shares);
    ibl_overlap_tile rest = region;
    if (down == 1 || (across > 1 && region.right - region.left > region.bottom - region.top))
        region.right = rest.left = region.left + across / 2 * overlap->tile_width;
    else
        region.bottom = rest.top = region.top + down / 2 * overlap->tile_height;
    IBL_TRY(share_region(context, region, table, shares));
    return share_region(context, rest, table, shares);
}

static ibl_status share_band(ibl_context *context, const ibl_texel_sums *sums,
                             const ibl_scanned_band *band, void *scratch, ibl_shares *shares)
{
    const ibl_overlap *overlap = (const ibl_overlap *)sums;
    const uint32_t first_row = band->face_row, row_count = band->pixels.row_count;
    for (uint32_t i = 0; i < overlap->chart_count; i++) {
        ibl_chart chart = overlap->charts[i];
        ibl_overlap_tile region = {overlap, &chart, band, .right = overlap->quads.width,
                                   .bottom = overlap->quads.height};
        if (!is_gathering(overlap)) {
            region.face = band->face;
            region.top = first_row * overlap->cuts[1];
            region.bottom = (first_row + row_count) * overlap->cuts[1];
        } else if (chart.face != band->face || !ibl_chart_keep_rows(&chart, first_row, row_count)) {
            continue;
        }
        IBL_TRY(share_region(context, region, scratch, shares));
    }
    return IBL_OK;
}

static ibl_grid cut_into_quads(const ibl_grid *grid, uint32_t cuts[2])
{
    cuts[0] = cuts[1] = (uint32_t)ceil(ibl_grid_pitch(grid) / WIDEST_QUAD);
    if (grid->layout == IBL_LAYOUT_PANORAMA) {
        cuts[0] = (uint32_t)ceil(2 * IBL_PI / grid->width / WIDEST_QUAD);
        cuts[1] = (uint32_t)ceil(IBL_PI / grid->height / WIDEST_QUAD);
    } else if (grid->layout == IBL_LAYOUT_OCTAHEDRAL && grid->width * cuts[0] % 2) {
        cuts[0] = cuts[1] = cuts[0] + 1; /* so that no crease crosses a side */
    }
    return (ibl_grid){grid->layout, grid->width * cuts[0], grid->height * cuts[1], 0};
}

static size_t table_floats(const ibl_grid *quads)
{
    const size_t corners = (size_t)quads->width + 1 + IBL_ROW_PADDING + quads->height + 1;
    return quads->layout == IBL_LAYOUT_PANORAMA ? 2 * corners : 0;
}

/* Float sines are too coarse for the sides of a 32k panorama's pixels. */
static void tabulate_corners(ibl_overlap *overlap)
{
    const uint32_t width = overlap->quads.width, height = overlap->quads.height;
    overlap->longitude[0] = overlap->tables;
    overlap->longitude[1] = overlap->longitude[0] + width + 1 + IBL_ROW_PADDING;
    overlap->polar[0] = overlap->longitude[1] + width + 1 + IBL_ROW_PADDING;
    overlap->polar[1] = overlap->polar[0] + height + 1;
    for (uint32_t x = 0; x <= width; x++) {
        const double longitude = IBL_PI * (2.0 * (x % width) / width - 1);
        overlap->longitude[0][x] = (float)sin(longitude);
        overlap->longitude[1][x] = (float)cos(longitude);
    }
    for (uint32_t y = 0; y <= height; y++) {
        overlap->polar[0][y] = (float)sin(IBL_PI * IBL_MIN(y, height - y) / height);
        overlap->polar[1][y] = (float)cos(IBL_PI * y / height);
    }
}

/* Scattered tiles cover about as many cells whatever the scale. Gathered ones are low, to follow
 * the band closely. */
static void size_tiles(ibl_overlap *overlap, double texel)
{
    const double quad = ibl_grid_pitch(&overlap->quads);
    uint32_t side = SMALLEST_TILE;
    while (!is_gathering(overlap) && side < LARGEST_TILE &&
           2 * side * quad <= SMALLEST_TILE * texel / 2)
        side *= 2;
    overlap->tile_width = side;
    overlap->tile_height = is_gathering(overlap) ? side / 2 : side;
}

ibl_status ibl_overlap_sink(ibl_context *context, const ibl_grid *source, double rotation,
                            const ibl_grid *grid, float *texels, ibl_sink **sink)
{
    const bool gathers = grid->layout == IBL_LAYOUT_PANORAMA;
    uint32_t cuts[2];
    const ibl_grid quads = cut_into_quads(gathers ? grid : source, cuts);
    ibl_texel_sums *sums = NULL;
    IBL_TRY(ibl_texel_sums_create(context,
                                  sizeof(ibl_overlap) + table_floats(&quads) * sizeof(float),
                                  source, grid, texels, &sums));
    ibl_overlap *overlap = (ibl_overlap *)sums;
    const double texel = ibl_grid_pitch(grid);
    overlap->grid = *grid;
    overlap->quads = quads;
    overlap->cuts[0] = cuts[0];
    overlap->cuts[1] = cuts[1];
    overlap->weight_scale = (float)(1 / (texel * texel));
    overlap->chart_count = gathers ? ibl_grid_charts(source, -rotation, overlap->charts)
                                   : ibl_grid_charts(grid, rotation, overlap->charts);
    size_tiles(overlap, texel);
    if (quads.layout == IBL_LAYOUT_PANORAMA)
        tabulate_corners(overlap);
    sums->share_band = share_band;
    sums->sink.scratch_size = gathers ? 0 : sizeof(float[IBL_TABLE_SIDE][IBL_TABLE_STRIDE][4]);
    *sink = &sums->sink;
    return IBL_OK;
}
