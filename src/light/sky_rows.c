/* The sky as rows of pixels. Most take the value at their centre. Those that are too wide for the
 * sun's disc or the peak of its glow are integrated, over cells that halve until they are not. */
#include "light/sky.h"
#include "sphere/environment.h"

#include <math.h>

#define DEFAULT_SIZE 256
/* Radians: the disc's outer radius, and a cell that resolves the fading of its rim. */
#define DISC_RADIUS 0.00931
#define DISC_CELL 0.0007
/* A cell's side, as a part of the distance over which the glow changes. */
#define GLOW_CELL 0.2
#define BATCH (8 * IBL_ROW_PADDING)

typedef struct sky_rows {
    ibl_rows rows;
    ibl_grid grid;
    ibl_sky_terms terms;
} sky_rows;

/* Pixels of one face, or cells of one pixel: those of a finer grid. */
typedef struct region {
    ibl_grid grid;
    uint32_t face, x, y, width, height;
} region;

typedef struct integral {
    const ibl_context *context;
    const sky_rows *sky;
    ibl_sky_pixel_taker *take;
    void *data;
    float directions[3][BATCH];
    double solid_angles[BATCH];
    size_t count;
    double flux[3], solid_angle;
} integral;

static double distance(const double direction[3], const float toward[3])
{
    double square = 0;
    for (int i = 0; i < 3; i++)
        square += (direction[i] - toward[i]) * (direction[i] - toward[i]);
    return sqrt(square);
}

/* Whether any of the region's cells may be too wide. Also gives the region's centre. */
static bool needs_detail(const ibl_sky_terms *terms, const region *area, double centre[3])
{
    const double cell = ibl_grid_pitch(&area->grid), width = area->width, height = area->height;
    const double reach = ibl_grid_reach(&area->grid, width, height);
    ibl_grid_direction(&area->grid, area->face, area->x + width / 2, area->y + height / 2, centre);
    if (cell > DISC_CELL && distance(centre, terms->toward_sun) < DISC_RADIUS + reach)
        return true;
    const double from_peak = fmax(distance(centre, terms->toward_peak) - reach, 0);
    const double peak_width = 1 - terms->g;
    return cell > GLOW_CELL * sqrt(from_peak * from_peak + peak_width * peak_width);
}

static void sum_batch(integral *sum)
{
    float values[3][BATCH];
    IBL_DISPATCH(sum->context, ibl_sky_points)
    (&sum->sky->terms, sum->count,
     (const float *const[]){sum->directions[0], sum->directions[1], sum->directions[2]},
     (float *const[]){values[0], values[1], values[2]});
    for (size_t i = 0; i < sum->count; i++) {
        for (int c = 0; c < 3; c++)
            sum->flux[c] += sum->solid_angles[i] * values[c][i];
        sum->solid_angle += sum->solid_angles[i];
    }
    sum->count = 0;
}

static void integrate_cell(integral *sum, const region *cell)
{
    double centre[3];
    if (needs_detail(&sum->sky->terms, cell, centre)) {
        const ibl_grid finer = {cell->grid.layout, 2 * cell->grid.width, 2 * cell->grid.height, 0};
        for (uint32_t i = 0; i < 4; i++)
            integrate_cell(
                sum, &(region){finer, cell->face, 2 * cell->x + i % 2, 2 * cell->y + i / 2, 1, 1});
        return;
    }
    for (int i = 0; i < 3; i++)
        sum->directions[i][sum->count] = (float)centre[i];
    sum->solid_angles[sum->count++] = ibl_grid_solid_angle(&cell->grid, cell->x, cell->y);
    if (sum->count == BATCH)
        sum_batch(sum);
}

/* Halves the region down to the pixels that need it, and integrates those. */
static void refine(integral *sum, region area)
{
    double centre[3];
    /* Babylon Lite's values are those at the centres. */
    if (sum->sky->terms.tone_mapped || !needs_detail(&sum->sky->terms, &area, centre))
        return;
    if (area.width * area.height == 1) {
        integrate_cell(sum, &area);
        sum_batch(sum);
        float rgb[3];
        for (int c = 0; c < 3; c++) {
            rgb[c] = (float)(sum->flux[c] / sum->solid_angle);
            sum->flux[c] = 0;
        }
        sum->solid_angle = 0;
        sum->take(sum->data, area.x, area.face * area.grid.height + area.y, rgb);
        return;
    }
    region rest = area;
    if (area.width > area.height) {
        area.width /= 2;
        rest.x += area.width;
        rest.width -= area.width;
    } else {
        area.height /= 2;
        rest.y += area.height;
        rest.height -= area.height;
    }
    refine(sum, area);
    refine(sum, rest);
}

static void put_in_band(void *data, uint32_t column, uint32_t row, const float rgb[3])
{
    const ibl_band *band = data;
    for (int c = 0; c < 3; c++)
        ibl_band_row(band, c, row - band->first_row)[column] = rgb[c];
}

static ibl_status read_sky(ibl_context *context, ibl_rows *rows, void **cursor,
                           const ibl_band *band)
{
    (void)cursor;
    const sky_rows *sky = (const sky_rows *)rows;
    const ibl_grid *grid = &sky->grid;
    integral sum = {.context = context, .sky = sky, .take = put_in_band, .data = (void *)band};
    for (uint32_t done = 0; done < band->row_count;) {
        const uint32_t face = (band->first_row + done) / grid->height;
        const uint32_t top = (band->first_row + done) % grid->height;
        const uint32_t count = IBL_MIN(band->row_count - done, grid->height - top);
        for (uint32_t y = top; y < top + count; y++, done++) {
            float *const values[3] = {ibl_band_row(band, 0, done), ibl_band_row(band, 1, done),
                                      ibl_band_row(band, 2, done)};
            IBL_DISPATCH(context, ibl_sky_row)(&sky->terms, grid, face, y, values);
        }
        refine(&sum, (region){*grid, face, 0, top, grid->width, count});
    }
    return IBL_OK;
}

ibl_sky_terms ibl_sky_details(const ibl_context *context, const ibl_environment *environment,
                              ibl_sky_pixel_taker *take, void *data)
{
    const sky_rows *sky = (const sky_rows *)environment->rows;
    integral sum = {.context = context, .sky = sky, .take = take, .data = data};
    for (uint32_t face = 0; face < ibl_grid_faces(&sky->grid); face++)
        refine(&sum, (region){sky->grid, face, 0, 0, sky->grid.width, sky->grid.height});
    return sky->terms;
}

static void destroy_sky(ibl_context *context, ibl_rows *rows)
{
    ibl_free(context, rows);
}

ibl_status ibl_environment_from_sky(ibl_context *context, const ibl_sky *sky, uint32_t size,
                                    const ibl_environment_options *options,
                                    ibl_environment **environment)
{
    *environment = NULL;
    IBL_TRY(ibl_check_sky(context, sky));
    const ibl_layout layout = options && options->layout ? options->layout : IBL_LAYOUT_CUBE;
    if (!ibl_is_grid_layout(layout))
        return ibl_fail(context, IBL_ERROR_ARGUMENT,
                        "a sky is computed as a cube, a panorama or an octahedral map");
    if (size > IBL_MAX_SKY_SIZE)
        return ibl_fail(context, IBL_ERROR_LIMIT, "a sky's size is at most %d", IBL_MAX_SKY_SIZE);
    sky_rows *rows = ibl_alloc(context, 1, sizeof *rows);
    if (!rows)
        return IBL_ERROR_MEMORY;
    const ibl_grid grid = ibl_grid_of_size(layout, size ? size : DEFAULT_SIZE);
    *rows = (sky_rows){
        .rows = {grid.width, grid.height * ibl_grid_faces(&grid), .read = read_sky,
                 .destroy = destroy_sky},
        .grid = grid,
        .terms = ibl_plan_sky(sky),
    };
    IBL_TRY(ibl_environment_from_rows(context, &rows->rows, layout, "sky", options, environment));
    /* The sky is symmetric about +Y, so turning the sun turns all of it, with no resampling. */
    ibl_turn((*environment)->rotation, rows->terms.toward_sun, rows->terms.toward_sun);
    ibl_turn((*environment)->rotation, rows->terms.toward_peak, rows->terms.toward_peak);
    (*environment)->rotation = 0;
    return IBL_OK;
}
