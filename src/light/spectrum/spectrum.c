/* Harmonics up to a few times the lobe's sharpness serve dim light well, but ring beside bright
 * light. So the walk sums what is brightest, and then any texel that the harmonics leave in doubt.
 */
#include "light/spectrum/spectrum.h"

#include "base/parallel.h"
#include "base/simd.h"
#include "light/spectrum/excess.h"
#include "light/spectrum/globe.h"
#include "light/walk.h"

#include <math.h>

#define LEAST_SHARPNESS 12.0f
/* Past the lobe's sharpness its harmonics fall as the square of their degree. The time goes as the
 * cube of the degree, and the memory as its square. */
#define DEGREES_PER_SHARPNESS 3.0f
#define LEAST_DEGREE 200.0f
#define MOST_DEGREE 3400.0f
/* Typical costs, in a common unit: of the walk, for a doubtful texel and each unit of sharpness;
 * and of a sum to twice the degree, for each degree squared and for each texel. */
#define DOUBT_COST 0.15f
#define HARMONIC_COST 1.3f
#define TEXEL_COST 0.2f
/* The harmonics take light up to this many times their own mean. */
#define CEILING 100.0f
/* A texel is in doubt if its highest harmonics swing by this part of its light. */
#define DOUBT 0.006f

typedef struct level_filter {
    ibl_context *context;
    const ibl_filter_job *job; /* of one level */
    float floor;               /* the least light that errors count against */
    float ceiling, degree;
    ibl_light_points *points;
    ibl_light_tree *tree;
    float *known; /* as the walk takes it */
} level_filter;

bool ibl_spectrum_suits(const ibl_lobe_plan *lobe)
{
    return lobe->is_charlie && lobe->sharpness > LEAST_SHARPNESS;
}

static float largest_of(const float rgb[3])
{
    return IBL_MAX(IBL_MAX(rgb[0], rgb[1]), rgb[2]);
}

/* A ceiling lowers the mean below it, and so itself. */
static float choose_ceiling(const ibl_summary *summary, const ibl_census *census)
{
    const float mean = largest_of(summary->mean);
    float ceiling = CEILING * mean;
    for (int round = 0; round < 8; round++)
        ceiling = CEILING * fmaxf(ibl_census_mean_under(census, ceiling), 0.01f * mean);
    return ceiling;
}

static ibl_filter_job part_of(const ibl_filter_job *job, float from, float to)
{
    ibl_filter_job part = *job;
    part.from = ibl_job_progress(job, from);
    part.to = ibl_job_progress(job, to);
    return part;
}

static void drop_source(level_filter *f)
{
    if (f->points)
        f->points->sink.destroy(f->context, &f->points->sink);
    if (f->tree)
        f->tree->sink.destroy(f->context, &f->tree->sink);
    f->points = NULL;
    f->tree = NULL;
}

/* Until the end, a texel's alpha is the swing of its highest harmonics. */
static float least_light_in(const level_filter *f, const float texel[4])
{
    return IBL_MAX(texel[0] + texel[1] + texel[2] - texel[3], f->floor);
}

static ibl_status sum_all_texels(level_filter *f)
{
    const ibl_filter_job *job = f->job;
    const ibl_grid *source = &job->environment->grid;
    IBL_TRY(ibl_light_points_create(f->context, source, ibl_globe_detail(f->degree), &f->points));
    const bool has_excess = largest_of(job->summary->max) > f->ceiling;
    if (has_excess)
        IBL_TRY(ibl_light_tree_create(f->context, source, job->lobes, 1, f->floor, &f->tree));
    IBL_TRY(ibl_scan_with_ceiling(f->context, job->environment, f->ceiling, &f->points->sink,
                                  has_excess ? &f->tree->sink : NULL));
    const ibl_filter_job harmonics = part_of(job, 0, 0.6f), excess = part_of(job, 0.6f, 0.8f);
    IBL_TRY(ibl_filter_on_globe(f->context, &harmonics, f->points, f->degree));
    if (!has_excess)
        return IBL_OK;
    for (size_t i = 0; i < ibl_grid_texels(&job->requests->grid); i++)
        f->known[i] = least_light_in(f, job->requests->texels + 4 * i);
    return ibl_filter_by_walk(f->context, &excess, f->tree, f->known);
}

/* Darkens them, and returns their count and the least light in any. */
static size_t mark_doubtful_texels(const level_filter *f, float *least)
{
    const ibl_level_request *level = f->job->requests;
    size_t count = 0;
    *least = INFINITY;
    for (size_t i = 0; i < ibl_grid_texels(&level->grid); i++) {
        float *texel = level->texels + 4 * i;
        const float light = least_light_in(f, texel);
        f->known[i] = INFINITY;
        if (texel[3] <= DOUBT * light)
            continue;
        f->known[i] = light;
        *least = IBL_MIN(*least, light);
        texel[0] = texel[1] = texel[2] = 0;
        count++;
    }
    return count;
}

static ibl_status sum_doubtful_texels(level_filter *f, float least)
{
    const ibl_filter_job job = part_of(f->job, 0.8f, 0.99f);
    IBL_TRY(
        ibl_light_tree_create(f->context, &job.environment->grid, job.lobes, 1, least, &f->tree));
    IBL_TRY(ibl_scan(f->context, job.environment, (ibl_sink *[]){&f->tree->sink}, 1, NULL));
    return ibl_filter_by_walk(f->context, &job, f->tree, f->known);
}

/* The exact result lies within the source's range, so holding to it can only help. */
static ibl_status finish_row(void *data, size_t row, uint32_t worker)
{
    (void)worker;
    const ibl_filter_job *job = ((const level_filter *)data)->job;
    const float *min = job->summary->min, *max = job->summary->max;
    const float4 low = {min[0], min[1], min[2], 1}, high = {max[0], max[1], max[2], 1};
    const size_t width = job->requests->grid.width;
    float4 *texels = (float4 *)job->requests->texels + row * width;
    for (size_t x = 0; x < width; x++)
        texels[x] = float4_clamp(texels[x], low, high);
    return IBL_OK;
}

static bool repays_twice_the_degree(const level_filter *f, size_t doubtful)
{
    const float texels = (float)ibl_grid_texels(&f->job->requests->grid);
    return f->degree < 0.7f * MOST_DEGREE &&
           DOUBT_COST * (float)doubtful * f->job->lobes->sharpness >
               HARMONIC_COST * f->degree * f->degree + TEXEL_COST * texels;
}

static ibl_status filter_level(level_filter *f)
{
    f->degree = LEAST_DEGREE + DEGREES_PER_SHARPNESS * f->job->lobes->sharpness;
    float least = 0;
    for (;; f->degree = fminf(2 * f->degree, MOST_DEGREE)) {
        IBL_TRY(sum_all_texels(f));
        drop_source(f);
        if (!repays_twice_the_degree(f, mark_doubtful_texels(f, &least)))
            break;
    }
    if (least < INFINITY)
        IBL_TRY(sum_doubtful_texels(f, least));
    const ibl_grid *grid = &f->job->requests->grid;
    const ibl_loop rows = {finish_row,
                           f,
                           (size_t)ibl_grid_faces(grid) * grid->height,
                           "filtering",
                           .from = ibl_job_progress(f->job, 0.99f),
                           f->job->to};
    return ibl_run_loop(f->context, &rows);
}

ibl_status ibl_filter_by_spectrum(ibl_context *context, const ibl_filter_job *job,
                                  const ibl_census *census)
{
    const float *mean = job->summary->mean;
    const float floor = IBL_MAX(0.01f * (mean[0] + mean[1] + mean[2]), 1e-37f);
    const float ceiling = choose_ceiling(job->summary, census), count = (float)job->count;
    ibl_status status = IBL_OK;
    for (size_t l = 0; l < job->count && status == IBL_OK; l++) {
        ibl_filter_job one = part_of(job, (float)l / count, (float)(l + 1) / count);
        one.requests += l;
        one.lobes += l;
        one.count = 1;
        level_filter f = {context, &one, floor, .ceiling = ceiling};
        f.known = ibl_alloc(context, ibl_grid_texels(&one.requests->grid) + IBL_ROW_PADDING,
                            sizeof *f.known);
        status = f.known ? filter_level(&f) : IBL_ERROR_MEMORY;
        drop_source(&f);
        ibl_free(context, f.known);
    }
    return status;
}
