/* The world bounds of a posed scene: those of its vertices, not of their turned boxes. */
#include "iblkit/splats.h"
#include "scene/matrix.h"
#include "scene/model.h"

#include <math.h>
#include <string.h>

/* Of rigid meshes. Beyond this the turned box stands in, so that time stays linear in the file. */
#define MOST_VISITED_VERTICES ((uint64_t)1 << 27)
/* A first pass takes one copy in so many. After it few others stick out, even if they stand in
 * rows.
 */
#define SAMPLING_STEP 257

typedef struct survey {
    ibl_scene *scene;
    uint64_t visited_vertices;
} survey;

ibl_bounds ibl_empty_bounds(void)
{
    return (ibl_bounds){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
}

void ibl_bounds_add_points(ibl_bounds *bounds, const float *points, size_t count)
{
    ibl_bounds box = *bounds;
    for (size_t i = 0; i < count; i++)
        for (int axis = 0; axis < 3; axis++) {
            box.min[axis] = IBL_MIN(box.min[axis], points[i * 3 + axis]);
            box.max[axis] = IBL_MAX(box.max[axis], points[i * 3 + axis]);
        }
    *bounds = box;
}

static ibl_bounds move_box(const ibl_bounds *box, const float matrix[16])
{
    ibl_bounds moved;
    for (int row = 0; row < 3; row++) {
        moved.min[row] = moved.max[row] = matrix[12 + row];
        for (int column = 0; column < 3; column++) {
            const float a = matrix[column * 4 + row] * box->min[column];
            const float b = matrix[column * 4 + row] * box->max[column];
            moved.min[row] += IBL_MIN(a, b);
            moved.max[row] += IBL_MAX(a, b);
        }
    }
    return moved;
}

void ibl_bounds_add_box(ibl_bounds *bounds, const ibl_bounds *box)
{
    for (int axis = 0; axis < 3; axis++) {
        bounds->min[axis] = IBL_MIN(bounds->min[axis], box->min[axis]);
        bounds->max[axis] = IBL_MAX(bounds->max[axis], box->max[axis]);
    }
}

static bool contains(const ibl_bounds *outer, const ibl_bounds *inner)
{
    for (int axis = 0; axis < 3; axis++)
        if (inner->min[axis] < outer->min[axis] || inner->max[axis] > outer->max[axis])
            return false;
    return true;
}

static bool keeps_axes(const float matrix[16])
{
    for (int row = 0; row < 3; row++)
        if ((matrix[row] != 0) + (matrix[4 + row] != 0) + (matrix[8 + row] != 0) > 1)
            return false;
    return true;
}

/* A column of the matrix at a time, with an idle fourth row, so that it vectorises. */
static void add_moved_points(ibl_bounds *bounds, const float *points, size_t count,
                             const float matrix[16])
{
    float min[4] = {0}, max[4] = {0};
    memcpy(min, bounds->min, sizeof bounds->min);
    memcpy(max, bounds->max, sizeof bounds->max);
    for (size_t i = 0; i < count; i++, points += 3)
#pragma GCC unroll 1
        for (int row = 0; row < 4; row++) {
            const float moved = matrix[row] * points[0] + matrix[4 + row] * points[1] +
                                matrix[8 + row] * points[2] + matrix[12 + row];
            min[row] = IBL_MIN(min[row], moved);
            max[row] = IBL_MAX(max[row], moved);
        }
    memcpy(bounds->min, min, sizeof bounds->min);
    memcpy(bounds->max, max, sizeof bounds->max);
}

static void add_vertices(ibl_bounds *bounds, const ibl_primitive *primitive,
                         const ibl_scene_node *node, const float matrix[16])
{
    float positions[IBL_VERTEX_BLOCK * 3];
    ibl_vertex_block block = {.positions = positions};
    for (; block.first < primitive->positions->count; block.first += block.count) {
        block.count = IBL_MIN(primitive->positions->count - block.first, IBL_VERTEX_BLOCK);
        ibl_read_posed_vertices(primitive, node, &block);
        add_moved_points(bounds, positions, block.count, matrix);
    }
}

static void add_rigid(survey *s, const ibl_primitive *primitive, const float matrix[16])
{
    const ibl_bounds box = move_box(&primitive->bounds, matrix);
    if (contains(&s->scene->bounds, &box))
        return;
    if (keeps_axes(matrix) || s->visited_vertices > MOST_VISITED_VERTICES) {
        ibl_bounds_add_box(&s->scene->bounds, &box);
        return;
    }
    s->visited_vertices += primitive->positions->count;
    add_vertices(&s->scene->bounds, primitive, NULL, matrix);
}

/* Every `step`-th copy, from one that differs from node to node. Deformed ones wait for step 1. */
static void add_mesh(survey *s, const ibl_scene_node *node, uint32_t step)
{
    const bool deformed = ibl_node_is_deformed(node);
    const uint32_t count = deformed && step > 1 ? 0 : ibl_node_copy_count(node);
    for (uint32_t copy = node->index % step; copy < count; copy += step) {
        float matrix[16];
        ibl_node_copy_matrix(s->scene, node, copy, matrix);
        for (uint32_t p = 0; p < node->mesh->primitive_count; p++) {
            const ibl_primitive *primitive = &node->mesh->primitives[p];
            if (deformed)
                add_vertices(&s->scene->bounds, primitive, node, matrix);
            else if (primitive->positions->count)
                add_rigid(s, primitive, matrix);
        }
    }
}

static ibl_status add_nodes(ibl_context *context, survey *s, uint32_t step)
{
    const ibl_scene *scene = s->scene;
    ibl_bounds *bounds = &s->scene->bounds;
    for (uint32_t i = 0; i < scene->node_count; i++) {
        const ibl_scene_node *node = scene->nodes[i];
        add_mesh(s, node, step);
        if (node->splats && node->splats->count) {
            const ibl_bounds box = move_box(&node->splats->bounds, node->world);
            ibl_bounds_add_box(bounds, &box);
        }
        const bool empty = bounds->min[0] > bounds->max[0];
        if (!ibl_are_finite(node->world, 16) ||
            !(empty || (ibl_are_finite(bounds->min, 3) && ibl_are_finite(bounds->max, 3))))
            return ibl_fail(context, IBL_ERROR_MALFORMED,
                            "node \"%.80s\" is moved beyond the range of a float", node->name);
    }
    return IBL_OK;
}

ibl_status ibl_scene_measure(ibl_context *context, ibl_scene *scene)
{
    survey s = {scene, 0};
    scene->bounds = ibl_empty_bounds();
    IBL_TRY(add_nodes(context, &s, SAMPLING_STEP));
    return add_nodes(context, &s, 1);
}
