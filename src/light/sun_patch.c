#include "light/sun_patch.h"

#include "sphere/scan.h"

#include <math.h>
#include <string.h>

typedef struct patch_sink {
    ibl_sink sink;
    ibl_patch patch;
} patch_sink;

typedef struct patched_rows {
    ibl_rows rows;
    const ibl_environment *original;
    ibl_patch patch;
} patched_rows;

/* The first run that is not above `row`. */
static ibl_pixel_run *runs_from(const ibl_patch *patch, uint32_t row)
{
    size_t low = 0, high = patch->count;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (patch->runs[middle].row < row)
            low = middle + 1;
        else
            high = middle;
    }
    return patch->runs + low;
}

typedef struct run_list {
    const ibl_grid *grid;
    const float *centre;
    double radius;
    ibl_patch patch; /* with no runs, they are only counted */
} run_list;

/* Lists the runs from x to x + width, halving the span to drop what is too far away. */
static void list_runs(run_list *list, uint32_t row, uint32_t x, uint32_t width)
{
    const ibl_grid *grid = list->grid;
    double middle[3], cosine = 0;
    ibl_grid_direction(grid, row / grid->height, x + width / 2.0, row % grid->height + 0.5, middle);
    for (int i = 0; i < 3; i++)
        cosine += middle[i] * list->centre[i];
    if (cosine < cos(fmin(list->radius + ibl_grid_reach(grid, width, 1), IBL_PI)))
        return;
    if (width > IBL_RUN_PIXELS) {
        const uint32_t half = IBL_ROUND_UP(width / 2, IBL_RUN_PIXELS);
        list_runs(list, row, x, half);
        list_runs(list, row, x + half, width - half);
        return;
    }
    if (list->patch.runs)
        list->patch.runs[list->patch.count] = (ibl_pixel_run){.row = row, .x = x};
    list->patch.count++;
}

static void list_all_runs(run_list *list)
{
    list->patch.count = 0;
    for (uint32_t row = 0; row < list->grid->height * ibl_grid_faces(list->grid); row++)
        list_runs(list, row, 0, list->grid->width);
}

static bool has_runs_in(const ibl_sink *sink, uint32_t first_row, uint32_t row_count)
{
    const ibl_patch *patch = &((const patch_sink *)sink)->patch;
    return runs_from(patch, first_row) < runs_from(patch, first_row + row_count);
}

static ibl_status copy_runs(ibl_context *context, ibl_sink *sink, const ibl_scanned_band *scanned,
                            void *scratch)
{
    (void)context;
    (void)scratch;
    const ibl_patch *patch = &((const patch_sink *)sink)->patch;
    const ibl_band *band = &scanned->pixels;
    const ibl_pixel_run *end = runs_from(patch, band->first_row + band->row_count);
    for (ibl_pixel_run *run = runs_from(patch, band->first_row); run < end; run++)
        for (int c = 0; c < 3; c++)
            memcpy(run->rgb[c], ibl_band_row(band, c, run->row - band->first_row) + run->x,
                   sizeof run->rgb[c]);
    return IBL_OK;
}

ibl_status ibl_read_patch(ibl_context *context, const ibl_environment *environment,
                          const float centre[3], double radius, ibl_patch *patch)
{
    run_list list = {&environment->grid, centre, radius, {0}};
    list_all_runs(&list);
    list.patch.runs = ibl_alloc(context, list.patch.count, sizeof *list.patch.runs);
    if (!list.patch.runs)
        return IBL_ERROR_MEMORY;
    list_all_runs(&list);
    patch_sink copier = {{.consume = copy_runs}, list.patch};
    const ibl_status status = ibl_scan_part(context, environment, &copier.sink, has_runs_in);
    if (status == IBL_OK)
        *patch = list.patch;
    else
        ibl_free(context, list.patch.runs);
    return status;
}

/* Dropping a cursor needs the rows that it belongs to. */
typedef struct patched_cursor {
    const ibl_rows *rows;
    void *cursor;
} patched_cursor;

static ibl_status read_patched(ibl_context *context, ibl_rows *rows, void **cursor,
                               const ibl_band *band)
{
    const patched_rows *patched = (const patched_rows *)rows;
    ibl_rows *original = patched->original->rows;
    if (!*cursor)
        *cursor = ibl_alloc_zeroed(context, 1, sizeof(patched_cursor));
    patched_cursor *inner = *cursor;
    if (!inner)
        return IBL_ERROR_MEMORY;
    inner->rows = original;
    IBL_TRY(original->read(context, original, &inner->cursor, band));
    const ibl_pixel_run *end = runs_from(&patched->patch, band->first_row + band->row_count);
    for (const ibl_pixel_run *run = runs_from(&patched->patch, band->first_row); run < end; run++)
        for (uint32_t left = run->edited; left; left &= left - 1)
            for (int c = 0, i = __builtin_ctz(left); c < 3; c++)
                ibl_band_row(band, c, run->row - band->first_row)[run->x + i] =
                    run->rgb[c][i] / patched->original->gain;
    return IBL_OK;
}

static void drop_cursor(ibl_context *context, void *cursor)
{
    const patched_cursor *inner = cursor;
    ibl_rows_drop_cursor(context, inner->rows, inner->cursor);
    ibl_free(context, cursor);
}

static void destroy_patched(ibl_context *context, ibl_rows *rows)
{
    ibl_free(context, ((patched_rows *)rows)->patch.runs);
    ibl_free(context, rows);
}

ibl_status ibl_patched_environment(ibl_context *context, const ibl_environment *environment,
                                   ibl_patch patch, ibl_environment **patched)
{
    patched_rows *rows = ibl_alloc(context, 1, sizeof *rows);
    if (!rows) {
        ibl_free(context, patch.runs);
        return IBL_ERROR_MEMORY;
    }
    *rows = (patched_rows){*environment->rows, environment, patch};
    rows->rows.read = read_patched;
    rows->rows.drop_cursor = drop_cursor;
    rows->rows.destroy = destroy_patched;
    IBL_TRY(ibl_environment_from_rows(context, &rows->rows, environment->grid.layout,
                                      environment->name, NULL, patched));
    (*patched)->rotation = environment->rotation;
    (*patched)->gain = environment->gain;
    (*patched)->clamp = environment->clamp;
    return IBL_OK;
}
