#include "light/pyramid/stack.h"

#include "base/parallel.h"

#include <string.h>

#define CELLS_PER_TASK 4096

/* One loop over some stacks. Each gets as many tasks as the largest needs. */
typedef struct step {
    ibl_context *context;
    const ibl_pyramid_plan *plan;
    const ibl_stack *stacks;
    size_t count;
    void (*run)(const struct step *s, const ibl_stack *stack, size_t task, float *scratch);
    uint32_t tier, parity;
    float stripe; /* height, in t */
} step;

/* A tier's mesh, after the `used` floats of the stack's cells, if it has any. */
static ibl_mesh next_mesh(const ibl_pyramid_plan *plan, const ibl_stack *stack, uint32_t tier,
                          size_t *used)
{
    ibl_mesh mesh = ibl_mesh_over(stack->plane, ibl_tier_spacing(plan, tier));
    mesh.cells = stack->cells ? stack->cells + *used : NULL;
    *used += ibl_mesh_floats(&mesh);
    return mesh;
}

/* Returns the floats that they take. */
static size_t lay_meshes(const ibl_pyramid_plan *plan, const ibl_plane *plane, ibl_stack *stack)
{
    size_t used = 0;
    stack->plane = plane;
    for (uint32_t tier = 0; tier <= plan->tier_count; tier++)
        stack->light[tier] = next_mesh(plan, stack, tier, &used);
    for (size_t l = 0; l < plan->level_count; l++)
        for (uint32_t tier = plan->levels[l].finest; tier < plan->tier_count; tier++)
            stack->sums[l][tier] = next_mesh(plan, stack, tier, &used);
    return used;
}

ibl_status ibl_stack_create(ibl_context *context, const ibl_pyramid_plan *plan, uint32_t workers,
                            ibl_stack *stack)
{
    *stack = (ibl_stack){.sums = ibl_alloc(context, plan->level_count, sizeof *stack->sums)};
    if (!stack->sums)
        return IBL_ERROR_MEMORY;
    for (uint32_t i = 0; i < plan->plane_count; i++) {
        const size_t bytes = lay_meshes(plan, &plan->planes[i], stack) * sizeof(float);
        stack->bytes = IBL_MAX(stack->bytes, bytes);
        stack->scratch_size = IBL_MAX(stack->scratch_size, ibl_row_scratch(stack->light));
    }
    stack->cells = ibl_alloc(context, stack->bytes, 1);
    stack->scratch = ibl_alloc(context, workers, stack->scratch_size * sizeof(float));
    return stack->cells && stack->scratch ? IBL_OK : IBL_ERROR_MEMORY;
}

void ibl_stack_free(ibl_context *context, ibl_stack *stack)
{
    ibl_free(context, stack->sums);
    ibl_free(context, stack->cells);
    ibl_free(context, stack->scratch);
}

static ibl_status run_task(void *data, size_t index, uint32_t worker)
{
    const step *s = data;
    float *scratch = s->stacks->scratch + worker * s->stacks->scratch_size;
    s->run(s, &s->stacks[index % s->count], index / s->count, scratch);
    return IBL_OK;
}

static int32_t rows_per_task(const ibl_mesh *mesh)
{
    return IBL_ROUND_UP(IBL_DIV_UP(CELLS_PER_TASK, mesh->width), IBL_BLUR_ROWS);
}

/* From the result to before `end`. */
static int32_t rows_of_task(const ibl_mesh *mesh, size_t task, int32_t *end)
{
    const int32_t first = (int32_t)task * rows_per_task(mesh);
    *end = IBL_MIN(first + rows_per_task(mesh), mesh->height);
    return first;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): every step has this type */
static void clear_rows(const step *s, const ibl_stack *stack, size_t task, float *scratch)
{
    (void)s;
    (void)scratch;
    for (int32_t end = 0, y = rows_of_task(stack->light, task, &end); y < end; y++)
        memset(ibl_mesh_row(stack->light, y), 0, 4 * sizeof(float) * (size_t)stack->light->width);
}

static void coarsen_rows(const step *s, const ibl_stack *stack, size_t task, float *scratch)
{
    const ibl_mesh *coarse = &stack->light[s->tier];
    for (int32_t end = 0, y = rows_of_task(coarse, task, &end); y < end; y++)
        IBL_DISPATCH(s->context, ibl_coarsen_row)(coarse - 1, coarse, y, scratch);
}

static void blur_rows(const step *s, const ibl_stack *stack, size_t task, float *scratch)
{
    const ibl_mesh *light = &stack->light[s->tier];
    for (int32_t end = 0, y = rows_of_task(light, task, &end); y < end; y += IBL_BLUR_ROWS)
        IBL_DISPATCH(s->context, ibl_blur_rows)(s->plan, stack, s->tier, y, scratch);
}

/* Into the finest mesh's cells, which are needed no more. */
static void sharpen_top(const step *s, const ibl_stack *stack, size_t task, float *scratch)
{
    (void)task;
    const ibl_mesh *top = &stack->light[s->plan->tier_count];
    IBL_DISPATCH(s->context, ibl_sharpen)(top, stack->light[0].cells, scratch);
}

static ibl_status over_rows(step *s, uint32_t tier)
{
    int32_t tasks = 0;
    for (size_t i = 0; i < s->count; i++) {
        const ibl_mesh *mesh = &s->stacks[i].light[tier];
        tasks = IBL_MAX(tasks, IBL_DIV_UP(mesh->height, rows_per_task(mesh)));
    }
    s->tier = tier;
    return ibl_run_loop(s->context, &(ibl_loop){run_task, s, .count = s->count * (size_t)tasks});
}

static uint32_t first_row_of_stripe(const step *s, const ibl_plane *plane, size_t stripe)
{
    const float *places = s->plan->points->axes[1].places;
    uint32_t low = plane->first[1], high = plane->end[1];
    const float start = places[low] + (float)stripe * s->stripe;
    while (low < high) {
        const uint32_t middle = (low + high) / 2;
        if (places[middle] < start)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* NOLINTNEXTLINE(readability-non-const-parameter) */
static void deposit_stripe(const step *s, const ibl_stack *stack, size_t task, float *scratch)
{
    (void)scratch;
    const ibl_plane *plane = stack->plane;
    const uint32_t first = first_row_of_stripe(s, plane, 2 * task + s->parity);
    const uint32_t end = first_row_of_stripe(s, plane, 2 * task + s->parity + 1);
    const ibl_light_points *points = s->plan->points;
    IBL_DISPATCH(s->context, ibl_deposit_rows)(points, plane, first, end, stack->light);
}

/* Stripes are taller than a footprint's diagonal, so every second one can go at the same time. */
static ibl_status deposit(step *s)
{
    const ibl_light_points *points = s->plan->points;
    const float least_radians_per_t = points->source.layout == IBL_LAYOUT_PANORAMA ? 1.57f : 0.4f;
    const float *places = points->axes[1].places;
    s->stripe = 6 * s->plan->spacing / least_radians_per_t;
    size_t pairs = 0;
    for (size_t i = 0; i < s->count; i++) {
        const ibl_plane *plane = s->stacks[i].plane;
        const float height = places[plane->end[1] - 1] - places[plane->first[1]];
        pairs = IBL_MAX(pairs, (size_t)(height / s->stripe) / 2 + 2);
    }
    s->run = deposit_stripe;
    for (s->parity = 0; s->parity < 2; s->parity++)
        IBL_TRY(ibl_run_loop(s->context, &(ibl_loop){run_task, s, .count = s->count * pairs}));
    return IBL_OK;
}

ibl_status ibl_fill_stacks(ibl_context *context, const ibl_pyramid_plan *plan,
                           const ibl_plane *planes, ibl_stack *stacks, size_t count)
{
    for (size_t i = 0; i < count; i++)
        (void)lay_meshes(plan, &planes[i], &stacks[i]);
    step s = {context, plan, stacks, count, .run = clear_rows};
    IBL_TRY(over_rows(&s, 0));
    IBL_TRY(deposit(&s));
    s.run = coarsen_rows;
    for (uint32_t tier = 1; tier <= plan->tier_count; tier++)
        IBL_TRY(over_rows(&s, tier));
    s.run = blur_rows;
    for (uint32_t tier = plan->tier_count; tier-- > 0;)
        IBL_TRY(over_rows(&s, tier));
    s.run = sharpen_top;
    IBL_TRY(ibl_run_loop(context, &(ibl_loop){run_task, &s, .count = count}));
    for (size_t i = 0; i < count; i++)
        stacks[i].light[plan->tier_count].cells = stacks[i].light[0].cells;
    return IBL_OK;
}
