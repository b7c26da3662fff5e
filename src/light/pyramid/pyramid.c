#include "light/pyramid/pyramid.h"

#include "base/parallel.h"
#include "light/pyramid/far.h"
#include "light/pyramid/gather.h"

/* Meshes are slow to pass between cores, so a few threads each take a plane of their own. More
 * share the rows of several. */
#define MOST_THREADS_APART 3
#define MOST_STACKS 6
#define STACK_BUDGET ((size_t)64 << 20)

typedef struct pyramid {
    ibl_context *context;
    ibl_pyramid_plan plan;
    ibl_stack stacks[MOST_STACKS];
    uint32_t first, count; /* the planes in the stacks; none while the far meshes are gathered */
    ibl_far_lights far;
} pyramid;

static ibl_status fill_stack(void *data, size_t index, uint32_t worker)
{
    (void)worker;
    pyramid *p = data;
    return ibl_fill_stacks(p->context, &p->plan, &p->plan.planes[p->first + index],
                           &p->stacks[index], 1);
}

static size_t square_count(const ibl_pyramid_level *level)
{
    return ibl_square_count(&level->request->grid, level->task_side);
}

static ibl_status gather_square(void *data, size_t task, uint32_t worker)
{
    (void)worker;
    const pyramid *p = data;
    size_t l = 0;
    for (; task >= square_count(&p->plan.levels[l]); l++)
        task -= square_count(&p->plan.levels[l]);
    const ibl_pyramid_level *level = &p->plan.levels[l];
    ibl_gather gather = {&p->plan, level,
                         .square = ibl_square_at(&level->request->grid, level->task_side, task)};
    if (p->count == 0)
        IBL_DISPATCH(p->context, ibl_gather_square)(&gather);
    for (uint32_t i = 0; i < p->count; i++) {
        gather.plane = p->stacks[i].plane;
        gather.tiers = p->stacks[i].sums[l];
        IBL_DISPATCH(p->context, ibl_gather_square)(&gather);
    }
    return IBL_OK;
}

static ibl_status gather(pyramid *p)
{
    const float share = 1 / (float)(p->plan.plane_count + 1);
    const float end = p->count ? share * (float)(p->first + p->count) : 1;
    ibl_loop loop = {gather_square, p, .stage = "filtering",
                     .from = ibl_job_progress(p->plan.job, share * (float)p->first),
                     .to = ibl_job_progress(p->plan.job, end)};
    for (size_t l = 0; l < p->plan.level_count; l++)
        loop.count += square_count(&p->plan.levels[l]);
    return ibl_run_loop(p->context, &loop);
}

static ibl_status fill_stacks(pyramid *p, uint32_t threads)
{
    if (threads == p->count && threads <= MOST_THREADS_APART)
        return ibl_run_loop(p->context, &(ibl_loop){fill_stack, p, .count = p->count});
    return ibl_fill_stacks(p->context, &p->plan, p->plan.planes + p->first, p->stacks, p->count);
}

static ibl_status run(pyramid *p, const ibl_filter_job *job, const ibl_light_points *points)
{
    IBL_TRY(ibl_plan_pyramid(p->context, job, points, &p->plan));
    const uint32_t threads = ibl_loop_workers(p->context, &(ibl_loop){.count = SIZE_MAX});
    IBL_TRY(ibl_stack_create(p->context, &p->plan, threads, p->stacks));
    const size_t affordable = IBL_MAX(STACK_BUDGET / p->stacks->bytes, 1);
    p->count = (uint32_t)IBL_MIN(threads > MOST_THREADS_APART ? MOST_STACKS : threads, affordable);
    for (uint32_t i = 1; i < p->count; i++)
        IBL_TRY(ibl_stack_create(p->context, &p->plan, 1, &p->stacks[i]));
    for (; p->first < p->plan.plane_count; p->first += p->count) {
        p->count = IBL_MIN(p->count, p->plan.plane_count - p->first);
        IBL_TRY(fill_stacks(p, threads));
        IBL_TRY(gather(p));
        for (uint32_t i = 0; i < p->count; i++)
            IBL_TRY(ibl_add_far_lights(p->context, &p->plan, &p->stacks[i], &p->far));
    }
    p->count = 0;
    IBL_TRY(ibl_fill_far_meshes(p->context, &p->plan, &p->far));
    return gather(p);
}

ibl_status ibl_filter_by_pyramid(ibl_context *context, const ibl_filter_job *job,
                                 const ibl_light_points *points)
{
    pyramid p = {.context = context};
    const ibl_status status = run(&p, job, points);
    for (size_t i = 0; i < MOST_STACKS; i++)
        ibl_stack_free(context, &p.stacks[i]);
    ibl_pyramid_plan_free(context, &p.plan);
    ibl_free(context, p.far.lights);
    return status;
}
