#include "sphere/panorama_to_cube.h"

#include "base/parallel.h"
#include "sphere/cube_strips.h"

#include <math.h>

/* In pixels at the equator. A strip's light is spread across it, so this bounds the blur. */
#define WIDEST_STRIP 1.5
/* The least latitude that a texel spans, at a cube's corner, as a part of that at a face's centre.
 */
#define NARROWEST_TEXEL 0.23
#define FEWEST_JOINED_ROWS 1024 /* wider strips would lose some of a sun's energy */
#define COLUMNS_PER_TASK 16

typedef struct merge_job {
    ibl_context *context;
    const ibl_cube_strips *strips;
    ibl_cell_light *sums; /* 3N for each worker */
} merge_job;

static ibl_status merge_columns(void *data, size_t task, uint32_t worker)
{
    const merge_job *job = data;
    const ibl_cube_strips *strips = job->strips;
    const uint32_t first = (uint32_t)task * COLUMNS_PER_TASK;
    for (uint32_t c = first; c < IBL_MIN(first + COLUMNS_PER_TASK, strips->column_count); c++)
        IBL_DISPATCH(job->context, ibl_strips_merge)
    (strips, c, job->sums + (size_t)worker * 3 * strips->size);
    return IBL_OK;
}

static ibl_status finish(ibl_context *context, ibl_sink *sink)
{
    merge_job job = {context, (const ibl_cube_strips *)sink, NULL};
    const ibl_loop loop = {.task = merge_columns,
                           .data = &job,
                           .count = IBL_DIV_UP(job.strips->column_count, COLUMNS_PER_TASK)};
    job.sums = ibl_alloc_zeroed(
        context, (size_t)ibl_loop_workers(context, &loop) * 3 * job.strips->size, sizeof *job.sums);
    const ibl_status status = job.sums ? ibl_run_loop(context, &loop) : IBL_ERROR_MEMORY;
    ibl_free(context, job.sums);
    return status;
}

static void destroy(ibl_context *context, ibl_sink *sink)
{
    ibl_cube_strips *strips = (ibl_cube_strips *)sink;
    for (uint32_t band = 0; strips->shared && band < strips->band_count; band++)
        ibl_free(context, strips->shared[band].starts);
    ibl_free(context, strips->shared);
    ibl_free(context, strips->area_above);
    ibl_free(context, strips);
}

static ibl_cube_strips plan_strips(const ibl_grid *panorama, double rotation, uint32_t size)
{
    const double texel = 2.0 / size;
    uint32_t joined = 1;
    while (joined < IBL_MOST_JOINED_ROWS && panorama->height % (2 * joined) == 0 &&
           panorama->height / (2 * joined) >= FEWEST_JOINED_ROWS &&
           2 * joined * IBL_PI / panorama->height < NARROWEST_TEXEL * texel)
        joined *= 2;
    const double row = joined * IBL_PI / panorama->height;
    uint32_t strips_per_texel = (uint32_t)ceil(texel / (WIDEST_STRIP * row));
    strips_per_texel += strips_per_texel * size % 2; /* so that no strip lies in two lunes */
    const uint32_t band_rows = ibl_scan_band_rows(panorama) / joined;
    /* The first lune starts 45 degrees west of +X, which is the panorama's middle. */
    const double start = fmod(0.375 + rotation / (2 * IBL_PI), 1) * panorama->width;
    return (ibl_cube_strips){
        .panorama = {panorama->layout, panorama->width, panorama->height / joined, 0},
        .joined_rows = joined,
        .size = size,
        .band_rows = band_rows,
        .band_count = ibl_scan_band_count(panorama),
        .strips_per_texel = strips_per_texel,
        .strip_count = strips_per_texel * size / 2,
        .column_count = IBL_DIV_UP(size, 2),
        .slot_count = (uint32_t)((band_rows + 1) * row / (NARROWEST_TEXEL * texel)) + 4,
        .first_pixel = (uint32_t)start % panorama->width,
        .first_fraction = start - floor(start),
    };
}

ibl_status ibl_panorama_to_cube_sink(ibl_context *context, const ibl_grid *panorama,
                                     double rotation, uint32_t size, float *texels, ibl_sink **sink)
{
    ibl_cube_strips *strips = ibl_alloc(context, 1, sizeof *strips);
    if (!strips)
        return IBL_ERROR_MEMORY;
    *strips = plan_strips(panorama, rotation, size);
    strips->texels = texels;
    strips->sink = (ibl_sink){IBL_DISPATCH(context, ibl_strips_scratch_size)(strips),
                              IBL_DISPATCH(context, ibl_strips_consume), finish, destroy};
    const size_t table = (size_t)(strips->band_count + 1) * strips->strip_count;
    strips->area_above = ibl_alloc(context, table + strips->strip_count + 1, sizeof(double));
    strips->shared = ibl_alloc_zeroed(context, strips->band_count, sizeof *strips->shared);
    if (!strips->area_above || !strips->shared) {
        destroy(context, &strips->sink);
        return IBL_ERROR_MEMORY;
    }
    IBL_DISPATCH(context, ibl_strips_measure)(strips, strips->area_above + table);
    *sink = &strips->sink;
    return IBL_OK;
}
