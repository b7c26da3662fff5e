/* The world bounds of a posed scene: those of its vertices, not of their turned boxes. */
#include "iblkit/splats.h"
#include "scene/matrix.h"
#include "scene/model.h"

#include <math.h>

/* Of rigid meshes. Beyond this the turned box stands in, so that time stays linear in the file. */
#define MOST_VISITED_VERTICES ((uint64_t)1 << 27)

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

static void add_box(ibl_bounds *bounds, const ibl_bounds *box)
{
    ibl_bounds_add_points(bounds, box->min, 1);
    ibl_bounds_add_points(bounds, box->max, 1);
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

static void add_vertices(ibl_bounds *bounds, const ibl_primitive *primitive,
                         const ibl_scene_node *node, const float matrix[16])
{
    float positions[IBL_VERTEX_BLOCK * 3];
    ibl_vertex_block block = {.positions = positions};
    for (; block.first < primitive->positions->count; block.first += block.count) {
        block.count = IBL_MIN(primitive->positions->count - block.first, IBL_VERTEX_BLOCK);
        ibl_read_posed_vertices(primitive, node, &block);
        for (uint32_t i = 0; i < block.count; i++)
            ibl_matrix_apply(matrix, positions + i * 3, 1);
        ibl_bounds_add_points(bounds, positions, block.count);
    }
}

static void add_rigid(survey *s, const ibl_primitive *primitive, const float matrix[16])
{
    const ibl_bounds box = move_box(&primitive->bounds, matrix);
    if (contains(&s->scene->bounds, &box))
        return;
    if (keeps_axes(matrix) || s->visited_vertices > MOST_VISITED_VERTICES) {
        add_box(&s->scene->bounds, &box);
        return;
    }
    s->visited_vertices += primitive->positions->count;
    add_vertices(&s->scene->bounds, primitive, NULL, matrix);
}

static void add_mesh(survey *s, const ibl_scene_node *node)
{
    const bool deformed = ibl_node_is_deformed(node);
    for (uint32_t copy = 0; copy < ibl_node_copy_count(node); copy++) {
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

static bool is_finite(const float *values, size_t count)
{
    bool finite = true;
    for (size_t i = 0; i < count; i++)
        finite &= isfinite(values[i]) != 0;
    return finite;
}

ibl_status ibl_scene_measure(ibl_context *context, ibl_scene *scene)
{
    survey s = {scene, 0};
    ibl_bounds *bounds = &scene->bounds;
    *bounds = ibl_empty_bounds();
    for (uint32_t i = 0; i < scene->node_count; i++) {
        const ibl_scene_node *node = scene->nodes[i];
        add_mesh(&s, node);
        if (node->splats && node->splats->count) {
            const ibl_bounds box = move_box(&node->splats->bounds, node->world);
            add_box(bounds, &box);
        }
        const bool empty = bounds->min[0] > bounds->max[0];
        if (!is_finite(node->world, 16) ||
            !(empty || (is_finite(bounds->min, 3) && is_finite(bounds->max, 3))))
            return ibl_fail(context, IBL_ERROR_MALFORMED,
                            "node \"%.80s\" is moved beyond the range of a float", node->name);
    }
    return IBL_OK;
}
