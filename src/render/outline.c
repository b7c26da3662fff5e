/* How far the scene reaches, for framing it and for standing it on the ground. */
#include "iblkit/splats.h"
#include "render/world.h"

#include <stdlib.h>

#define MAX_EXACT_COPIES 8 /* of a shape; with more, each is measured by its box */
#define SPLATS_LOOKED_AT 4096
/* Captures have strays far from their subject: splats over this many times further from the middle
 * than nine in ten are left out. */
#define STRAY_DISTANCE 2.0f

/* `products` is the matrix that takes a point to its dot products with the four directions. */
static float4 reach_of_part(const ibl_part *part, const float products[16], float4 reach)
{
    const ibl_shape *shape = part->shape;
    float4 columns[4];
    for (int i = 0; i < 4; i++)
        columns[i] = transform_direction(products, load4(part->matrix + 4 * i));
    if (shape->part_count > MAX_EXACT_COPIES) {
        for (int i = 0; i < 3; i++)
            columns[3] += max4(columns[i] * shape->box.min[i], columns[i] * shape->box.max[i]);
        return shape->geometry.vertex_count ? max4(columns[3], reach) : reach;
    }
    for (size_t i = 0; i < shape->geometry.vertex_count; i++) {
        const float *p = shape->geometry.positions + 3 * i;
        reach = max4(columns[0] * p[0] + columns[1] * p[1] + columns[2] * p[2] + columns[3], reach);
    }
    return reach;
}

float4 ibl_world_reach(const ibl_world *world, const float4 directions[4])
{
    float products[16];
    for (int i = 0; i < 16; i++)
        products[i] = directions[i % 4][i / 4];
    float4 reach = splat4(-INFINITY);
    for (uint32_t i = 0; i < world->part_count; i++)
        reach = reach_of_part(&world->parts[i], products, reach);
    for (size_t i = 0; i < world->splat_outline_count; i++)
        reach = max4(transform_direction(products, world->splat_outline[i]), reach);
    return reach;
}

static int compare_floats(const void *a, const void *b)
{
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

float ibl_quantile(float *values, size_t count, float fraction)
{
    qsort(values, count, sizeof *values, compare_floats);
    return values[(size_t)(fraction * (float)(count - 1) + 0.5f)];
}

static void outline_splats(ibl_world *world, const ibl_scene_node *node)
{
    const ibl_splats *splats = node->splats;
    const uint32_t step = IBL_DIV_UP(splats->count, SPLATS_LOOKED_AT), count = splats->count / step;
    float values[SPLATS_LOOKED_AT];
    float4 middle = {0};
    for (int axis = 0; axis < 3; axis++) {
        for (uint32_t i = 0; i < count; i++)
            values[i] = splats->positions[i * step][axis];
        middle[axis] = ibl_quantile(values, count, 0.5f);
    }
    for (uint32_t i = 0; i < count; i++)
        values[i] = length3(load3(splats->positions[i * step]) - middle);
    const float reach = STRAY_DISTANCE * ibl_quantile(values, count, 0.9f);
    for (uint32_t i = 0; i < count; i++)
        values[i] = largest3(load3(splats->scales[i * step]));
    const float margin = 2 * ibl_quantile(values, count, 0.5f);
    for (uint32_t i = 0; i < count; i++) {
        const float4 position = load3(splats->positions[i * step]);
        if (length3(position - middle) > reach)
            continue;
        float4 *pair = world->splat_outline + world->splat_outline_count;
        pair[0] = transform_point(node->world, position - margin);
        pair[1] = transform_point(node->world, position + margin);
        world->splat_outline_count += 2;
    }
}

ibl_status ibl_outline_world(ibl_context *context, const ibl_scene *scene, ibl_world *world)
{
    size_t most = 1;
    for (uint32_t i = 0; i < scene->node_count; i++)
        most += scene->nodes[i]->splats ? 2 * SPLATS_LOOKED_AT : 0;
    world->splat_outline = ibl_alloc(context, most, sizeof(float4));
    if (!world->splat_outline)
        return IBL_ERROR_MEMORY;
    for (uint32_t i = 0; i < scene->node_count; i++)
        if (scene->nodes[i]->splats && scene->nodes[i]->splats->count)
            outline_splats(world, scene->nodes[i]);

    const float4 upward[4] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    const float4 downward[4] = {{-1, 0, 0}, {0, -1, 0}, {0, 0, -1}};
    world->box = (ibl_box){-ibl_world_reach(world, downward), ibl_world_reach(world, upward)};
    const bool has_points = world->box.min[0] <= world->box.max[0];
    world->is_empty = !has_points || ibl_box_diagonal(&world->box) == 0;
    if (world->is_empty) {
        const float4 middle = has_points ? world->box.min : splat4(0);
        world->box = (ibl_box){middle - 1, middle + 1};
    }
    if (!(length3(world->box.min) + length3(world->box.max) < IBL_MAX_RENDER_COORDINATE))
        return ibl_fail(context, IBL_ERROR_LIMIT, "the scene reaches more than %g from the origin",
                        IBL_MAX_RENDER_COORDINATE / 2);
    return IBL_OK;
}
