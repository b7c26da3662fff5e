#include "light/levels.h"

#include "gpu/gpu.h"
#include "light/pyramid/pyramid.h"
#include "light/spectrum/spectrum.h"
#include "light/walk.h"
#include "sphere/resample.h"

typedef enum method { PYRAMID, WALK, SPECTRUM, METHOD_COUNT } method;

typedef struct batch {
    ibl_context *context;
    const ibl_environment *environment;
    ibl_summary summary;
    ibl_sink **sinks;
    size_t sink_count;
    ibl_light_tree *tree;
    ibl_light_points *points;
    ibl_census census;
    /* The filtered levels, by method. Within each the narrowest is first, which is the most costly,
     * so that the threads finish together. */
    ibl_level_request *levels;
    ibl_lobe_plan *lobes;
    size_t starts[METHOD_COUNT + 1];
} batch;

static void add_filtered(batch *b, const ibl_level_request *request, ibl_lobe_plan lobe)
{
    const method m = ibl_pyramid_suits(&request->grid, &lobe) ? PYRAMID
                     : ibl_spectrum_suits(&lobe)              ? SPECTRUM
                                                              : WALK;
    size_t at = b->starts[METHOD_COUNT];
    for (; at > b->starts[m + 1] || (at > b->starts[m] && b->lobes[at - 1].width > lobe.width);
         at--) {
        b->levels[at] = b->levels[at - 1];
        b->lobes[at] = b->lobes[at - 1];
    }
    b->levels[at] = *request;
    b->lobes[at] = lobe;
    for (size_t later = m + 1; later <= METHOD_COUNT; later++)
        b->starts[later]++;
}

/* Each method that has levels gets an equal part of the progress. */
static ibl_filter_job job_of(const batch *b, method m)
{
    float before = 0, all = 0;
    for (method other = 0; other < METHOD_COUNT; other++) {
        before = other == m ? all : before;
        all += (float)(b->starts[other + 1] > b->starts[other]);
    }
    const size_t first = b->starts[m];
    return (ibl_filter_job){b->environment,
                            &b->summary,
                            b->levels + first,
                            b->lobes + first,
                            b->starts[m + 1] - first,
                            before / IBL_MAX(all, 1),
                            (before + 1) / IBL_MAX(all, 1)};
}

static ibl_status add_level(batch *b, const ibl_level_request *request)
{
    const ibl_environment *environment = b->environment;
    ibl_sink **next = &b->sinks[b->sink_count];
    if (ibl_is_unfiltered(request)) {
        IBL_TRY(ibl_resample_sink(b->context, environment, &request->grid, request->texels, next));
    } else {
        const ibl_lobe_plan lobe = ibl_plan_lobe(request);
        add_filtered(b, request, lobe);
        if (lobe.mirror_part == 0)
            return IBL_OK;
        IBL_TRY(ibl_averaging_sink(b->context, &environment->grid, environment->rotation,
                                   &request->grid, request->texels, next));
    }
    b->sink_count++;
    return IBL_OK;
}

static ibl_status run(batch *b, const ibl_level_request *requests, size_t count)
{
    for (size_t i = 0; i < count; i++)
        IBL_TRY(add_level(b, &requests[i]));
    const ibl_grid *source = &b->environment->grid;
    const ibl_filter_job pyramid = job_of(b, PYRAMID), walk = job_of(b, WALK);
    const ibl_filter_job spectrum = job_of(b, SPECTRUM);
    if (pyramid.count > 0) {
        IBL_TRY(ibl_light_points_create(b->context, source, pyramid.lobes->width, &b->points));
        b->sinks[b->sink_count++] = &b->points->sink;
    }
    if (walk.count > 0) {
        IBL_TRY(ibl_light_tree_create(b->context, source, walk.lobes, walk.count, 0, &b->tree));
        b->sinks[b->sink_count++] = &b->tree->sink;
    }
    if (spectrum.count > 0) {
        ibl_census_start(&b->census, source);
        b->sinks[b->sink_count++] = &b->census.sink;
    }
    IBL_TRY(ibl_scan(b->context, b->environment, b->sinks, b->sink_count, &b->summary));
    if (pyramid.count > 0)
        IBL_TRY(ibl_filter_by_pyramid(b->context, &pyramid, b->points));
    if (walk.count > 0)
        IBL_TRY(ibl_filter_by_walk(b->context, &walk, b->tree, NULL));
    return spectrum.count > 0 ? ibl_filter_by_spectrum(b->context, &spectrum, &b->census) : IBL_OK;
}

static ibl_status compute_on_cpu(ibl_context *context, const ibl_environment *environment,
                                 const ibl_level_request *requests, size_t count,
                                 ibl_summary *summary)
{
    batch b = {
        .context = context,
        .environment = environment,
        .sinks = ibl_alloc(context, count + METHOD_COUNT, sizeof(ibl_sink *)),
        .levels = ibl_alloc(context, count, sizeof *b.levels),
        .lobes = ibl_alloc(context, count, sizeof *b.lobes),
    };
    const ibl_status status =
        b.sinks && b.levels && b.lobes ? run(&b, requests, count) : IBL_ERROR_MEMORY;
    if (status == IBL_OK && summary)
        *summary = b.summary;
    for (size_t i = 0; i < b.sink_count; i++)
        b.sinks[i]->destroy(context, b.sinks[i]);
    ibl_free(context, b.sinks);
    ibl_free(context, b.levels);
    ibl_free(context, b.lobes);
    return status;
}

/* A GPU has only the walk, which for the narrowest lobes is slower than two cores, or less exact.
 */
static bool suits_a_gpu(const ibl_level_request *request)
{
    return ibl_is_unfiltered(request) ||
           (!ibl_is_too_narrow_for_gpu(request) && ibl_plan_lobe(request).mirror_part == 0);
}

ibl_status ibl_compute_levels(ibl_context *context, const ibl_environment *environment,
                              const ibl_level_request *requests, size_t count, ibl_summary *summary)
{
    if (context->options.device != IBL_DEVICE_GPU)
        return compute_on_cpu(context, environment, requests, count, summary);
    ibl_level_request *sorted = ibl_alloc(context, count, sizeof *sorted);
    if (!sorted)
        return IBL_ERROR_MEMORY;
    size_t on_gpu = 0, on_cpu = 0;
    for (size_t i = 0; i < count; i++)
        sorted[suits_a_gpu(&requests[i]) ? on_gpu++ : count - ++on_cpu] = requests[i];
    ibl_status status = ibl_gpu_compute_levels(context, environment, sorted, on_gpu, summary);
    if (status == IBL_OK && on_cpu > 0)
        status = compute_on_cpu(context, environment, sorted + on_gpu, on_cpu, NULL);
    ibl_free(context, sorted);
    return status;
}
