#include "render/world.h"

#include "base/parallel.h"

typedef struct gathering {
    ibl_context *context;
    const ibl_scene *scene;
    ibl_world *world;
    ibl_shape **rigid_shapes; /* for each mesh, the first of its undeformed shapes */
} gathering;

static ibl_shape *shapes_of_node(gathering *g, const ibl_scene_node *node)
{
    const bool is_rigid = !ibl_node_is_deformed(node);
    if (is_rigid && g->rigid_shapes[node->mesh->index])
        return g->rigid_shapes[node->mesh->index];
    ibl_shape *shapes = g->world->shapes + g->world->shape_count;
    g->world->shape_count += node->mesh->primitive_count;
    for (uint32_t i = 0; i < node->mesh->primitive_count; i++) {
        const ibl_primitive *primitive = &node->mesh->primitives[i];
        shapes[i] =
            (ibl_shape){.primitive = primitive, .node = node, .material = primitive->material};
    }
    if (is_rigid)
        g->rigid_shapes[node->mesh->index] = shapes;
    return shapes;
}

/* Files hide a node by scaling it to nothing. One flattened axis still leaves a surface. */
static bool is_visible(const float matrix[16])
{
    int axes = 0;
    for (int i = 0; i < 3; i++)
        axes += length3(load4(matrix + 4 * i)) > 0;
    return axes >= 2;
}

static void add_parts(gathering *g, const ibl_scene_node *node)
{
    ibl_shape *shapes = shapes_of_node(g, node);
    for (uint32_t copy = 0; copy < ibl_node_copy_count(node); copy++) {
        ibl_part part;
        ibl_node_copy_matrix(g->scene, node, copy, part.matrix);
        if (!is_visible(part.matrix))
            continue;
        part.mirrored = ibl_determinant(part.matrix) < 0;
        for (uint32_t i = 0; i < node->mesh->primitive_count; i++) {
            part.shape = &shapes[i];
            shapes[i].part_count++;
            g->world->parts[g->world->part_count++] = part;
        }
    }
}

static ibl_status make_geometry(void *data, size_t index, uint32_t worker)
{
    (void)worker;
    const gathering *g = data;
    ibl_shape *shape = &g->world->shapes[index];
    if (shape->part_count == 0)
        return IBL_OK;
    IBL_TRY(ibl_primitive_geometry(g->context, shape->primitive, shape->node, &shape->geometry));
    for (int slot = 0; slot < IBL_MAP_COUNT; slot++)
        shape->has_maps |= shape->material->maps[slot] != NULL;
    shape->box = ibl_empty_box();
    for (size_t i = 0; i < shape->geometry.vertex_count; i++) {
        const float4 position = load4(shape->geometry.positions + 3 * i);
        shape->box = ibl_box_union(shape->box, (ibl_box){position, position});
    }
    return IBL_OK;
}

static ibl_status make_room(gathering *g)
{
    uint64_t most_shapes = 0, most_parts = 0;
    for (uint32_t i = 0; i < g->scene->node_count; i++) {
        const ibl_scene_node *node = g->scene->nodes[i];
        if (!node->mesh)
            continue;
        most_shapes += node->mesh->primitive_count;
        most_parts += (uint64_t)node->mesh->primitive_count * ibl_node_copy_count(node);
        if (IBL_MAX(most_shapes, most_parts) > IBL_MAX_DRAWN_PRIMITIVES)
            return ibl_fail(g->context, IBL_ERROR_LIMIT,
                            "the scene draws more than %u primitives, instances counted",
                            IBL_MAX_DRAWN_PRIMITIVES);
    }
    g->world->shapes = ibl_alloc(g->context, most_shapes + 1, sizeof(ibl_shape));
    g->world->parts = ibl_alloc(g->context, most_parts + 1, sizeof(ibl_part));
    g->rigid_shapes = ibl_alloc_zeroed(g->context, g->scene->mesh_count + 1, sizeof(void *));
    return g->world->shapes && g->world->parts && g->rigid_shapes ? IBL_OK : IBL_ERROR_MEMORY;
}

ibl_status ibl_gather_world(ibl_context *context, const ibl_scene *scene, ibl_world *world)
{
    *world = (ibl_world){0};
    ibl_fill_byte_values(&world->byte_values);
    gathering g = {context, scene, world, NULL};
    const ibl_status status = make_room(&g);
    for (uint32_t i = 0; status == IBL_OK && i < scene->node_count; i++)
        if (scene->nodes[i]->mesh)
            add_parts(&g, scene->nodes[i]);
    ibl_free(context, g.rigid_shapes);
    IBL_TRY(status);
    const ibl_loop loop = {.task = make_geometry, .data = &g, .count = world->shape_count};
    IBL_TRY(ibl_run_loop(context, &loop));
    return ibl_outline_world(context, scene, world);
}

void ibl_world_free(ibl_context *context, ibl_world *world)
{
    for (uint32_t i = 0; i < world->shape_count; i++)
        if (world->shapes[i].primitive) /* the ground keeps its own vertices */
            ibl_geometry_free(context, &world->shapes[i].geometry);
    ibl_free(context, world->shapes);
    ibl_free(context, world->parts);
    ibl_free(context, world->splat_outline);
}
