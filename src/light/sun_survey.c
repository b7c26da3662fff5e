/* Averaging squares of pixels costs far less than clipping each pixel to the level's texels. */
#include "light/sun_survey.h"

#include "sphere/scan.h"

#include <string.h>

#define SQUARES_PER_TEXEL 6

typedef struct shrinker {
    ibl_sink sink;
    uint32_t side; /* of a square */
    float *means;  /* RGB */
} shrinker;

static ibl_status shrink(ibl_context *context, ibl_sink *sink, const ibl_scanned_band *scanned,
                         void *scratch)
{
    (void)context;
    const shrinker *s = (const shrinker *)sink;
    const ibl_band *band = &scanned->pixels;
    const size_t side = s->side, width = band->width, squares = width / side;
    size_t row = band->first_row / side;
    float *restrict columns = scratch;
    for (uint32_t top = 0; top < band->row_count; top += side, row++)
        for (int c = 0; c < 3; c++) {
            memset(columns, 0, width * sizeof *columns);
            for (uint32_t y = top; y < top + side; y++) {
                const float *pixels = ibl_band_row(band, c, y);
                for (size_t x = 0; x < width; x++)
                    columns[x] += pixels[x];
            }
            float *mean = s->means + 3 * row * squares + c;
            for (size_t x = 0; x < width; x += side, mean += 3) {
                float sum = 0;
                for (size_t i = 0; i < side; i++)
                    sum += columns[x + i];
                *mean = sum / (float)(side * side);
            }
        }
    return IBL_OK;
}

ibl_status ibl_survey(ibl_context *context, const ibl_environment *environment,
                      const ibl_level_request *level, ibl_summary *summary)
{
    const ibl_grid *grid = &environment->grid;
    const double widest = ibl_grid_pitch(&level->grid) / SQUARES_PER_TEXEL / ibl_grid_pitch(grid);
    uint32_t side = 1;
    for (uint32_t next = 2; next <= ibl_scan_band_rows(grid) && next <= widest; next *= 2)
        side = (grid->width | grid->height) & (next - 1) ? side : next;
    if (side == 1)
        return ibl_compute_levels(context, environment, level, 1, summary);
    ibl_environment small = {.grid = {grid->layout, grid->width / side, grid->height / side, 0},
                             .rotation = environment->rotation,
                             .gain = 1};
    shrinker s = {{.scratch_size = grid->width * sizeof(float), .consume = shrink},
                  side,
                  ibl_alloc(context, ibl_grid_texels(&small.grid), 3 * sizeof(float))};
    if (!s.means)
        return IBL_ERROR_MEMORY;
    IBL_TRY(ibl_rows_from_pixels(context, s.means, small.grid.width,
                                 small.grid.height * ibl_grid_faces(grid), 3, s.means,
                                 &small.rows));
    ibl_status status = ibl_scan(context, environment, (ibl_sink *[]){&s.sink}, 1, summary);
    if (status == IBL_OK)
        status = ibl_compute_levels(context, &small, level, 1, NULL);
    small.rows->destroy(context, small.rows);
    return status;
}
