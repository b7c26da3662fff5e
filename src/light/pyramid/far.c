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

typedef struct far_sum {
    ibl_context *context;
    const ibl_pyramid_plan *plan;
    const ibl_far_lights *far;
    float *cells; /* each level's values, and then scratch */
} far_sum;

static ibl_mesh values_of(const far_sum *sum, size_t level)
{
    ibl_mesh values = sum->plan->levels[0].far;
    values.cells = sum->cells + level * ibl_mesh_floats(&values);
    return values;
}

static ibl_status sum_rows(void *data, size_t task, uint32_t worker)
{
    (void)worker;
    const far_sum *sum = data;
    const ibl_pyramid_plan *plan = sum->plan;
    const size_t l = task % plan->level_count;
    const int32_t first = 4 * (int32_t)(task / plan->level_count);
    const ibl_mesh values = values_of(sum, l);
    IBL_DISPATCH(sum->context, ibl_sum_far_rows)(plan, sum->far, &plan->levels[l], first, &values);
    return IBL_OK;
}

ibl_status ibl_fill_far_meshes(ibl_context *context, const ibl_pyramid_plan *plan,
                               const ibl_far_lights *far)
{
    const ibl_mesh *shape = &plan->levels[0].far;
    const size_t count = plan->level_count, floats = count * ibl_mesh_floats(shape);
    far_sum sum = {context, plan, far,
                   ibl_alloc(context, floats + ibl_row_scratch(shape), sizeof(float))};
    if (!sum.cells)
        return IBL_ERROR_MEMORY;
    const ibl_status status = ibl_run_loop(
        context, &(ibl_loop){sum_rows, &sum, .count = count * (size_t)shape->height / 4});
    for (size_t l = 0; l < count && status == IBL_OK; l++) {
        const ibl_mesh values = values_of(&sum, l);
        IBL_DISPATCH(context, ibl_sharpen)(&values, plan->levels[l].far.cells, sum.cells + floats);
    }
    ibl_free(context, sum.cells);
    return status;
}
