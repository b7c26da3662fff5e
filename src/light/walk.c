#include "light/walk.h"

#include "base/parallel.h"
#include "light/squares.h"

typedef struct walks {
    ibl_context *context;
    const ibl_filter_job *job;
    const ibl_light_tree *tree;
    const float *known;
} walks;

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
    const walks *w = data;
    const ibl_filter_job *job = w->job;
    size_t l = 0;
    for (; task >= task_count(&job->requests[l].grid); l++)
        task -= task_count(&job->requests[l].grid);
    const ibl_grid *grid = &job->requests[l].grid;
    const ibl_square square = ibl_square_at(grid, task_side(grid), task);
    const ibl_walk walk = {
        .tree = w->tree,
        .summary = job->summary,
        .level = &job->requests[l],
        .lobe = &job->lobes[l],
        .known = w->known,
        .rotation = job->environment->rotation,
        .face = square.face,
        .x = square.x,
        .y = square.y,
        .side = task_side(grid),
    };
    return IBL_DISPATCH(w->context, ibl_walk_tiles)(w->context, &walk);
}

ibl_status ibl_filter_by_walk(ibl_context *context, const ibl_filter_job *job,
                              const ibl_light_tree *tree, const float *known)
{
    walks w = {context, job, tree, known};
    ibl_loop loop = {filter_square, &w, .stage = "filtering", .from = job->from, .to = job->to};
    for (size_t l = 0; l < job->count; l++)
        loop.count += task_count(&job->requests[l].grid);
    return ibl_run_loop(context, &loop);
}
