#include "sphere/scan.h"

#include "base/parallel.h"
#include "sphere/band_statistics.h"

#include <math.h>
#include <pthread.h>

/* Leaves room in a float for sums over the sphere. */
#define BRIGHTEST 1e30f
/* All threads' buffers together, so that a many-core machine stays within the memory promise. */
#define BUFFER_BUDGET ((size_t)112 << 20)

typedef struct scan_worker {
    ibl_band band;
    void *cursor;
    uint8_t *scratch;
} scan_worker;

typedef struct scan {
    ibl_context *context;
    const ibl_environment *environment;
    ibl_sink *const *sinks;
    ibl_band_test *needs; /* or NULL */
    size_t sink_count, scratch_size;
    uint32_t band_rows, band_count, bands_per_task;
    bool wants_moments;
    scan_worker *workers;
    ibl_band_statistics *statistics; /* for each band, so that they are summed in a fixed order */
    pthread_mutex_t lock;
    float largest_finite; /* guarded by the lock; negative until an infinity is met */
} scan;

uint32_t ibl_scan_band_rows(const ibl_grid *grid)
{
    const size_t rows = (size_t)grid->height * ibl_grid_faces(grid);
    return rows <= 1024 ? 16 : rows <= 8192 ? 32 : IBL_MAX_BAND_ROWS;
}

uint32_t ibl_scan_band_count(const ibl_grid *grid)
{
    return ibl_grid_faces(grid) * IBL_DIV_UP(grid->height, ibl_scan_band_rows(grid));
}

static ibl_scanned_band band_at(const scan *pass, uint32_t index, const ibl_band *buffer)
{
    const ibl_grid *grid = &pass->environment->grid;
    const uint32_t bands_per_face = pass->band_count / ibl_grid_faces(grid);
    ibl_scanned_band band = {*buffer, index, index / bands_per_face,
                             index % bands_per_face * pass->band_rows, 0};
    band.pixels.first_row = band.face * grid->height + band.face_row;
    band.pixels.row_count = IBL_MIN(pass->band_rows, grid->height - band.face_row);
    return band;
}

static ibl_status read_band(const scan *pass, void **cursor, const ibl_scanned_band *band)
{
    ibl_rows *rows = pass->environment->rows;
    return rows->read(pass->context, rows, cursor, &band->pixels);
}

static float largest_finite_in(const ibl_band *band, float largest)
{
    for (int c = 0; c < 3; c++)
        for (uint32_t y = 0; y < band->row_count; y++) {
            const float *row = ibl_band_row(band, c, y);
            for (uint32_t x = 0; x < band->width; x++)
                largest = row[x] > largest && row[x] < INFINITY ? row[x] : largest;
        }
    return largest;
}

/* Infinities are rare, so the first one pays for a pass of its own. */
static ibl_status find_largest_finite(scan *pass)
{
    ibl_band buffer;
    IBL_TRY(ibl_band_alloc(pass->context, pass->environment->grid.width, pass->band_rows, &buffer));
    void *cursor = NULL;
    float largest = 0;
    ibl_status status = IBL_OK;
    for (uint32_t i = 0; i < pass->band_count && status == IBL_OK; i++) {
        const ibl_scanned_band band = band_at(pass, i, &buffer);
        status = read_band(pass, &cursor, &band);
        largest = largest_finite_in(&band.pixels, largest);
    }
    ibl_rows_drop_cursor(pass->context, pass->environment->rows, cursor);
    ibl_free(pass->context, buffer.planes[0]);
    if (status == IBL_OK)
        pass->largest_finite = largest;
    return status;
}

static ibl_status repair(scan *pass, const ibl_band *band, ibl_band_statistics *statistics)
{
    const size_t count = band->row_count * band->stride;
    for (int c = 0; c < 3; c++) {
        uint32_t negative = 0, nan = 0, infinite = 0;
        float *values = band->planes[c];
        for (size_t i = 0; i < count; i++) {
            negative += values[i] < 0;
            nan += isnan(values[i]) != 0;
            infinite += values[i] == INFINITY;
            values[i] = values[i] > 0 ? values[i] : 0;
        }
        statistics->negative_count += negative;
        statistics->nan_count += nan;
        statistics->infinite_count += infinite;
    }
    if (statistics->infinite_count == 0)
        return IBL_OK;
    pthread_mutex_lock(&pass->lock);
    const ibl_status status = pass->largest_finite < 0 ? find_largest_finite(pass) : IBL_OK;
    const float largest = pass->largest_finite;
    pthread_mutex_unlock(&pass->lock);
    for (int c = 0; c < 3; c++)
        for (size_t i = 0; i < count; i++)
            band->planes[c][i] = IBL_MIN(band->planes[c][i], largest);
    return status;
}

static ibl_status prepare(scan *pass, ibl_scanned_band *band)
{
    const ibl_environment *environment = pass->environment;
    const ibl_context *context = pass->context;
    ibl_band_statistics *statistics = &pass->statistics[band->index];
    if (!IBL_DISPATCH(context, ibl_band_range)(&band->pixels, statistics)) {
        IBL_TRY(repair(pass, &band->pixels, statistics));
        (void)IBL_DISPATCH(context, ibl_band_range)(&band->pixels, statistics);
    }
    const float ceiling = environment->clamp > 0 ? fminf(environment->clamp, BRIGHTEST) : BRIGHTEST;
    const float *max = statistics->max;
    if (environment->gain != 1 || fmaxf(fmaxf(max[0], max[1]), max[2]) > ceiling) {
        IBL_DISPATCH(context, ibl_band_scale)(&band->pixels, environment->gain, ceiling);
        (void)IBL_DISPATCH(context, ibl_band_range)(&band->pixels, statistics);
    }
    if (pass->wants_moments)
        IBL_DISPATCH(context, ibl_band_moments)(&environment->grid, band, statistics->moments);
    for (int c = 0; c < 3; c++)
        band->flux += (float)statistics->moments[c].flux;
    return IBL_OK;
}

static ibl_status scan_bands(void *data, size_t task, uint32_t worker_index)
{
    scan *pass = data;
    scan_worker *worker = &pass->workers[worker_index];
    if (!worker->scratch) {
        IBL_TRY(ibl_band_alloc(pass->context, pass->environment->grid.width, pass->band_rows,
                               &worker->band));
        worker->scratch = ibl_alloc_zeroed(pass->context, pass->scratch_size, 1);
        if (!worker->scratch)
            return IBL_ERROR_MEMORY;
    }
    const uint32_t first = (uint32_t)task * pass->bands_per_task;
    for (uint32_t i = first; i < IBL_MIN(first + pass->bands_per_task, pass->band_count); i++) {
        ibl_scanned_band band = band_at(pass, i, &worker->band);
        if (pass->needs && !pass->needs(*pass->sinks, band.pixels.first_row, band.pixels.row_count))
            continue;
        IBL_TRY(read_band(pass, &worker->cursor, &band));
        IBL_TRY(prepare(pass, &band));
        uint8_t *scratch = worker->scratch;
        for (size_t s = 0; s < pass->sink_count; s++) {
            ibl_sink *sink = pass->sinks[s];
            IBL_TRY(sink->consume(pass->context, sink, &band, scratch));
            scratch += IBL_ROUND_UP(sink->scratch_size, IBL_ALIGNMENT);
        }
    }
    return IBL_OK;
}

static ibl_status run_workers(scan *pass)
{
    const ibl_rows *rows = pass->environment->rows;
    const size_t buffered_rows = IBL_MAX(rows->chunk_rows, pass->band_rows) + pass->band_rows;
    const size_t worker_bytes =
        pass->scratch_size + buffered_rows * rows->width * 3 * sizeof(float);
    const ibl_loop loop = {
        .task = scan_bands,
        .data = pass,
        .count = IBL_DIV_UP(pass->band_count, pass->bands_per_task),
        .stage = "reading",
        .max_workers = (uint32_t)IBL_MAX(BUFFER_BUDGET / worker_bytes, 2),
    };
    const uint32_t worker_count = ibl_loop_workers(pass->context, &loop);
    pass->workers = ibl_alloc_zeroed(pass->context, worker_count, sizeof *pass->workers);
    if (!pass->workers)
        return IBL_ERROR_MEMORY;
    pthread_mutex_init(&pass->lock, NULL);
    const ibl_status status = ibl_run_loop(pass->context, &loop);
    pthread_mutex_destroy(&pass->lock);
    for (uint32_t w = 0; w < worker_count; w++) {
        ibl_rows_drop_cursor(pass->context, rows, pass->workers[w].cursor);
        ibl_free(pass->context, pass->workers[w].band.planes[0]);
        ibl_free(pass->context, pass->workers[w].scratch);
    }
    ibl_free(pass->context, pass->workers);
    return status;
}

static ibl_summary summarize(const scan *pass)
{
    ibl_summary summary = {.min = {INFINITY, INFINITY, INFINITY}};
    ibl_moments moments[3] = {{0}};
    for (uint32_t i = 0; i < pass->band_count; i++) {
        const ibl_band_statistics *band = &pass->statistics[i];
        for (int c = 0; c < 3; c++) {
            ibl_moments_add(&moments[c], &band->moments[c]);
            summary.min[c] = fminf(summary.min[c], band->min[c]);
            summary.max[c] = fmaxf(summary.max[c], band->max[c]);
        }
        summary.negative_count += band->negative_count;
        summary.nan_count += band->nan_count;
        summary.infinite_count += band->infinite_count;
    }
    summary.sh = ibl_sh_from_moments(moments);
    float turn[3][3];
    ibl_rotation_matrix(pass->environment->rotation, turn);
    ibl_sh_transform(&summary.sh, (const float(*)[3])turn);
    for (int c = 0; c < 3; c++)
        summary.mean[c] = summary.sh.irradiance[0][c];
    return summary;
}

static ibl_status run_scan(ibl_context *context, const ibl_environment *environment,
                           ibl_sink *const *sinks, size_t sink_count, ibl_band_test *needs,
                           ibl_summary *summary)
{
    scan pass = {
        .context = context,
        .environment = environment,
        .sinks = sinks,
        .needs = needs,
        .sink_count = sink_count,
        .band_rows = ibl_scan_band_rows(&environment->grid),
        .band_count = ibl_scan_band_count(&environment->grid),
        .wants_moments = summary != NULL,
        .largest_finite = -1,
    };
    pass.bands_per_task = IBL_MAX(environment->rows->chunk_rows / pass.band_rows, 1);
    for (size_t s = 0; s < sink_count; s++)
        pass.scratch_size += IBL_ROUND_UP(sinks[s]->scratch_size, IBL_ALIGNMENT);
    pass.statistics = ibl_alloc_zeroed(context, pass.band_count, sizeof *pass.statistics);
    ibl_status status = pass.statistics ? run_workers(&pass) : IBL_ERROR_MEMORY;
    if (status == IBL_OK && summary)
        *summary = summarize(&pass);
    ibl_free(context, pass.statistics);
    status = ibl_name_failure(context, status, environment->name);
    for (size_t s = 0; s < sink_count && status == IBL_OK; s++)
        if (sinks[s]->finish)
            status = sinks[s]->finish(context, sinks[s]);
    return status;
}

ibl_status ibl_scan(ibl_context *context, const ibl_environment *environment,
                    ibl_sink *const *sinks, size_t sink_count, ibl_summary *summary)
{
    return run_scan(context, environment, sinks, sink_count, NULL, summary);
}

ibl_status ibl_scan_part(ibl_context *context, const ibl_environment *environment, ibl_sink *sink,
                         ibl_band_test *needs)
{
    return run_scan(context, environment, &sink, 1, needs, NULL);
}

ibl_status ibl_environment_summarize(ibl_context *context, const ibl_environment *environment,
                                     ibl_summary *summary)
{
    return ibl_scan(context, environment, NULL, 0, summary);
}
