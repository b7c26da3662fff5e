#include "light/levels.h"

#include "base/parallel.h"
#include "gpu/gpu.h"
#include "light/pyramid/pyramid.h"
#include "light/squares.h"
#include "light/walk.h"
#include "sphere/resample.h"

typedef struct batch {
    ibl_context *context;
    const ibl_environment *environment;
    ibl_summary summary;
    ibl_sink **sinks;
    size_t sink_count;
    ibl_light_tree *tree;
    ibl_light_points *points;
    /* The filtered levels: the pyramid's, then the walk's. Within each the narrowest is first,
     * which is the most costly, so that the threads finish together. */
    ibl_level_request *levels;
    ibl_lobe_plan *lobes;
    size_t level_count, pyramid_count;
} batch;

/* One task filters a square of this many texels. Each starts from the tree's root, which a larger
 * square shares among more texels; smaller ones spread better over threads. */
static uint32_t task_side(const ibl_grid *grid)
{
    const uint32_t face = grid->layout == IBL_LAYOUT_CUBE ? grid->height : grid->height / 2;
    uint32_t side = 16;
    while (side * (side < 64 ? 3 : 6) < face)
        side *= 2;
    return side;
}

static size_t task_count(const ibl_grid *grid)
{
    return ibl_square_count(grid, task_side(grid));
}

static ibl_status filter_square(void *data, size_t task, uint32_t worker)
{
    (void)worker;
    const batch *b = data;
    size_t l = b->pyramid_count;
    for (; task >= task_count(&b->levels[l].grid); l++)
        task -= task_count(&b->levels[l].grid);
    const ibl_grid *grid = &b->levels[l].grid;
    const ibl_square square = ibl_square_at(grid, task_side(grid), task);
    const ibl_walk walk = {
        .tree = b->tree,
        .summary = &b->summary,
        .level = &b->levels[l],
        .lobe = &b->lobes[l],
        .rotation = b->environment->rotation,
        .face = square.face,
        .x = square.x,
        .y = square.y,
        .side = task_side(grid),
    };
    return IBL_DISPATCH(b->context, ibl_walk_tiles)(b->context, &walk);
}

static void add_filtered(batch *b, const ibl_level_request *request, ibl_lobe_plan lobe)
{
    const bool by_pyramid = ibl_pyramid_suits(&request->grid, &lobe);
    const size_t first = by_pyramid ? 0 : b->pyramid_count;
    const size_t end = by_pyramid ? b->pyramid_count++ : b->level_count;
    size_t at = b->level_count++;
    for (; at > end || (at > first && b->lobes[at - 1].width > lobe.width); at--) {
        b->levels[at] = b->levels[at - 1];
        b->lobes[at] = b->lobes[at - 1];
    }
    b->levels[at] = *request;
    b->lobes[at] = lobe;
}

static ibl_status make_sinks(batch *b, const ibl_level_request *requests, size_t count)
{
    for (const ibl_level_request *request = requests; request < requests + count; request++) {
        if (!ibl_is_unfiltered(request)) {
            const ibl_lobe_plan lobe = ibl_plan_lobe(request);
            add_filtered(b, request, lobe);
            if (lobe.mirror_part == 0)
                continue;
        }
        IBL_TRY(ibl_resample_sink(b->context, b->environment, &request->grid, request->texels,
                                  &b->sinks[b->sink_count]));
        b->sink_count++;
    }
    const ibl_grid *source = &b->environment->grid;
    if (b->pyramid_count > 0) {
        IBL_TRY(ibl_light_points_create(b->context, source, b->lobes[0].width, &b->points));
        b->sinks[b->sink_count++] = &b->points->sink;
    }
    if (b->level_count > b->pyramid_count) {
        IBL_TRY(ibl_light_tree_create(b->context, source, b->lobes + b->pyramid_count,
                                      b->level_count - b->pyramid_count, &b->tree));
        b->sinks[b->sink_count++] = &b->tree->sink;
    }
    return IBL_OK;
}

static ibl_status run(batch *b, const ibl_level_request *requests, size_t count)
{
    IBL_TRY(make_sinks(b, requests, count));
    IBL_TRY(ibl_scan(b->context, b->environment, b->sinks, b->sink_count, &b->summary));
    ibl_loop walks = {.task = filter_square, .data = b, .stage = "filtering"};
    for (size_t l = b->pyramid_count; l < b->level_count; l++)
        walks.count += task_count(&b->levels[l].grid);
    if (b->pyramid_count > 0) {
        walks.from = walks.count > 0 ? 0.75f : 1;
        const ibl_pyramid_job job = {
            b->points, &b->summary,      b->environment->rotation, b->levels,
            b->lobes,  b->pyramid_count, .progress = walks.from};
        IBL_TRY(ibl_filter_by_pyramid(b->context, &job));
    }
    return ibl_run_loop(b->context, &walks);
}

ibl_status ibl_compute_levels(ibl_context *context, const ibl_environment *environment,
                              const ibl_level_request *requests, size_t count, ibl_summary *summary)
{
    if (context->options.device == IBL_DEVICE_GPU)
        return ibl_gpu_compute_levels(context, environment, requests, count, summary);
    batch b = {
        .context = context,
        .environment = environment,
        .sinks = ibl_alloc(context, count + 2, sizeof(ibl_sink *)),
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
