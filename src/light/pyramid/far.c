#include "light/pyramid/far.h"

#include "base/parallel.h"

#include <math.h>

ibl_status ibl_add_far_lights(ibl_context *context, const ibl_pyramid_plan *plan,
                              const ibl_stack *stack, ibl_far_lights *far)
{
    const ibl_mesh *top = &stack->light[plan->tier_count];
    ibl_far_light *lights = ibl_grow(context, far->lights, &far->capacity,
                                     far->count + ibl_mesh_floats(top) / 4, sizeof *lights);
    if (!lights)
        return IBL_ERROR_MEMORY;
    far->lights = lights;
    const float h = top->spacing;
    for (int32_t y = 0; y < top->height; y++)
        for (int32_t x = 0; x < top->width; x++) {
            const float *cell = ibl_mesh_row(top, y) + 4 * (size_t)x;
            if (cell[0] == 0 && cell[1] == 0 && cell[2] == 0)
                continue;
            ibl_far_light *light = &lights[far->count++];
            const float shrink =
                ibl_direction_on_plane(stack->plane->axes, top->origin[0] + (float)x * h,
                                       top->origin[1] + (float)y * h, light->direction);
            for (int c = 0; c < 3; c++)
                light->flux[c] = cell[c] * shrink * shrink;
            light->stretch = 1 / shrink;
            light->plane = (uint32_t)(stack->plane - plan->planes);
        }
    return IBL_OK;
}

/* So far out, lobes differ little, and in step with alpha squared. Only the narrowest and the
 * widest are summed. */
typedef struct far_sum {
    ibl_context *context;
    const ibl_pyramid_plan *plan;
    const ibl_far_lights *far;
    size_t end_count;
    float *cells; /* the values of each end, of the level at hand, and then scratch */
} far_sum;

static ibl_mesh values_of(const far_sum *sum, size_t index)
{
    ibl_mesh values = sum->plan->levels[0].far;
    values.cells = sum->cells + index * ibl_mesh_floats(&values);
    return values;
}

static ibl_status sum_rows(void *data, size_t task, uint32_t worker)
{
    (void)worker;
    const far_sum *sum = data;
    const ibl_pyramid_plan *plan = sum->plan;
    const size_t end = task % sum->end_count;
    const ibl_pyramid_level *level = &plan->levels[end * (plan->level_count - 1)];
    const int32_t first = 4 * (int32_t)(task / sum->end_count);
    const ibl_mesh values = values_of(sum, end);
    IBL_DISPATCH(sum->context, ibl_sum_far_rows)(plan, sum->far, level, first, &values);
    return IBL_OK;
}

/* Takes an end's values to a level's. The distance to depth * n also scales with the depth. */
static float gain_from(const ibl_pyramid_level *end, const ibl_pyramid_level *level)
{
    const float gap = 2 * level->alpha / (1 + level->alpha); /* 1 - depth, with all its digits */
    const float scale = gap * gap * end->depth / level->depth;
    return level->scale * scale * scale;
}

static void blend_ends(const far_sum *sum, const ibl_pyramid_level *level)
{
    const ibl_pyramid_level *first = sum->plan->levels, *last = first + sum->plan->level_count - 1;
    const float least = first->alpha * first->alpha, span = last->alpha * last->alpha - least;
    const float part = span > 0 ? (level->alpha * level->alpha - least) / span : 0;
    const float gains[2] = {(1 - part) * gain_from(first, level), part * gain_from(last, level)};
    const float *ends[2] = {sum->cells, values_of(sum, sum->end_count - 1).cells};
    const ibl_mesh values = values_of(sum, 2);
    for (size_t i = 0; i < ibl_mesh_floats(&values); i++)
        values.cells[i] = gains[0] * ends[0][i] + gains[1] * ends[1][i];
    IBL_DISPATCH(sum->context, ibl_sharpen)(&values, level->far.cells, values_of(sum, 3).cells);
}

ibl_status ibl_fill_far_meshes(ibl_context *context, const ibl_pyramid_plan *plan,
                               const ibl_far_lights *far)
{
    const ibl_mesh *shape = &plan->levels[0].far;
    const size_t floats = 3 * ibl_mesh_floats(shape) + ibl_row_scratch(shape);
    far_sum sum = {context, plan, far, IBL_MIN(plan->level_count, 2),
                   ibl_alloc(context, floats, sizeof(float))};
    if (!sum.cells)
        return IBL_ERROR_MEMORY;
    const ibl_status status = ibl_run_loop(
        context, &(ibl_loop){sum_rows, &sum, .count = sum.end_count * (size_t)shape->height / 4});
    for (size_t l = 0; l < plan->level_count && status == IBL_OK; l++)
        blend_ends(&sum, &plan->levels[l]);
    ibl_free(context, sum.cells);
    return status;
}
