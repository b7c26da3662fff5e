#include "format/row_pass.h"

#include "base/parallel.h"

#define BAND_ROWS 16

typedef struct reader {
    ibl_band band;
    void *cursor;
} reader;

typedef struct pass {
    ibl_context *context;
    ibl_rows *rows;
    void (*visit)(void *data, const ibl_band *band);
    void *data;
    uint32_t first_row, end_row, task_rows;
    reader *readers; /* one for each worker */
} pass;

static ibl_status visit_chunk(void *data, size_t index, uint32_t worker)
{
    const pass *p = data;
    reader *own = &p->readers[worker];
    ibl_band *band = &own->band;
    if (!band->planes[0])
        IBL_TRY(ibl_band_alloc(p->context, p->rows->width, BAND_ROWS, band));
    const uint32_t first = p->first_row + (uint32_t)index * p->task_rows;
    const uint32_t end = IBL_MIN(first + p->task_rows, p->end_row);
    for (band->first_row = first; band->first_row < end; band->first_row += BAND_ROWS) {
        band->row_count = IBL_MIN(BAND_ROWS, end - band->first_row);
        IBL_TRY(p->rows->read(p->context, p->rows, &own->cursor, band));
        p->visit(p->data, band);
    }
    return IBL_OK;
}

ibl_status ibl_visit_rows(ibl_context *context, ibl_rows *rows, uint32_t first_row,
                          uint32_t end_row, void (*visit)(void *data, const ibl_band *band),
                          void *data)
{
    pass p = {context, rows, visit, data, first_row, end_row, IBL_MAX(rows->chunk_rows, BAND_ROWS),
              NULL};
    const ibl_loop loop = {.task = visit_chunk,
                           .data = &p,
                           .count = IBL_DIV_UP(end_row - first_row, p.task_rows),
                           .stage = "reading"};
    const uint32_t workers = ibl_loop_workers(context, &loop);
    p.readers = ibl_alloc_zeroed(context, workers, sizeof *p.readers);
    if (!p.readers)
        return IBL_ERROR_MEMORY;
    const ibl_status status = ibl_run_loop(context, &loop);
    for (uint32_t i = 0; i < workers; i++) {
        ibl_rows_drop_cursor(context, rows, p.readers[i].cursor);
        ibl_free(context, p.readers[i].band.planes[0]);
    }
    ibl_free(context, p.readers);
    return status;
}
