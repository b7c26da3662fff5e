/* Checks and completes what a loader has built. See the head of builder.h. */
#include "base/parallel.h"
#include "iblkit/splats.h"
#include "scene/accessor.h"
#include "scene/matrix.h"
#include "scene/model.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_CHECKED_ELEMENTS ((uint64_t)1 << 32)
#define MAX_DRAWN_PRIMITIVES ((uint64_t)1 << 26)

/* What one pass finds in positions, indices or joints. Many primitives may share an accessor. */
typedef struct extent {
    const ibl_accessor *accessor;
    ibl_bounds bounds; /* of positions */
    bool finite;
    uint32_t largest; /* of integers */
} extent;

typedef struct extents {
    extent *items; /* sorted by accessor */
    size_t count;
} extents;

typedef struct attribute_rule {
    const char *name;
    const ibl_accessor *accessor;
    uint32_t fewest_components, most_components;
} attribute_rule;

static ibl_status check_attribute(ibl_context *context, const ibl_primitive *primitive,
                                  attribute_rule rule)
{
    const ibl_accessor *accessor = rule.accessor;
    if (accessor && accessor->count != primitive->positions->count)
        return ibl_fail(context, IBL_ERROR_MALFORMED, "has %u positions but %u %.80s",
                        primitive->positions->count, accessor->count, rule.name);
    if (accessor && (accessor->components < rule.fewest_components ||
                     accessor->components > rule.most_components))
        return ibl_fail(context, IBL_ERROR_MALFORMED, "its %.80s have %u components, not %u",
                        rule.name, accessor->components, rule.most_components);
    return IBL_OK;
}

#define CHECK_ATTRIBUTE(...)                                                                       \
    IBL_TRY(check_attribute(context, primitive, (attribute_rule){__VA_ARGS__}))

static ibl_status check_target(ibl_context *context, const ibl_primitive *primitive,
                               const ibl_morph_target *target)
{
    CHECK_ATTRIBUTE("morphed positions", target->positions, 3, 3);
    CHECK_ATTRIBUTE("morphed normals", target->normals, 3, 3);
    CHECK_ATTRIBUTE("morphed tangents", target->tangents, 3, 4);
    CHECK_ATTRIBUTE("morphed colours", target->colors, 3, 4);
    for (int set = 0; set < IBL_MAX_UV_SETS; set++)
        CHECK_ATTRIBUTE("morphed UVs", target->uvs[set], 2, 2);
    return IBL_OK;
}

static ibl_status check_joint_set(ibl_context *context, const ibl_primitive *primitive, int set)
{
    const ibl_accessor *joints = primitive->joints[set], *weights = primitive->weights[set];
    if (!joints != !weights)
        return ibl_fail(context, IBL_ERROR_MALFORMED, "set %d has %s", set,
                        joints ? "joints but no weights" : "weights but no joints");
    if (joints && !ibl_accessor_is_unsigned(joints))
        return ibl_fail(context, IBL_ERROR_MALFORMED, "its joints must be unsigned integers");
    CHECK_ATTRIBUTE("joints", joints, 1, 4);
    CHECK_ATTRIBUTE("weights", weights, 1, 4);
    return IBL_OK;
}

static ibl_status check_shape(ibl_context *context, const ibl_mesh *mesh,
                              const ibl_primitive *primitive)
{
    const ibl_accessor *indices = primitive->indices;
    if (!primitive->positions)
        return ibl_fail(context, IBL_ERROR_MALFORMED, "has no positions");
    if (primitive->positions->count > IBL_SCENE_MAX_ELEMENTS ||
        (indices && indices->count > IBL_SCENE_MAX_ELEMENTS))
        return ibl_fail(context, IBL_ERROR_LIMIT, "has more than %u vertices or indices",
                        IBL_SCENE_MAX_ELEMENTS);
    if (indices && (indices->components != 1 || !ibl_accessor_is_unsigned(indices)))
        return ibl_fail(context, IBL_ERROR_MALFORMED, "its indices must be unsigned scalars");
    CHECK_ATTRIBUTE("positions", primitive->positions, 3, 3);
    CHECK_ATTRIBUTE("normals", primitive->normals, 3, 3);
    CHECK_ATTRIBUTE("tangents", primitive->tangents, 3, 4);
    CHECK_ATTRIBUTE("colours", primitive->colors, 3, 4);
    for (int set = 0; set < IBL_MAX_UV_SETS; set++)
        CHECK_ATTRIBUTE("UVs", primitive->uvs[set], 2, 2);
    for (int set = 0; set < IBL_MAX_JOINT_SETS; set++)
        IBL_TRY(check_joint_set(context, primitive, set));
    for (uint32_t i = 0; i < primitive->other_attribute_count; i++)
        CHECK_ATTRIBUTE(primitive->other_attributes[i].name,
                        primitive->other_attributes[i].accessor, 1, 16);
    for (uint32_t i = 0; primitive->targets && i < mesh->target_count; i++)
        IBL_TRY(check_target(context, primitive, &primitive->targets[i]));
    return IBL_OK;
}

static ibl_status name_primitive(ibl_context *context, ibl_status status, const ibl_mesh *mesh,
                                 const ibl_primitive *primitive)
{
    if (status == IBL_OK)
        return status;
    char place[160];
    (void)snprintf(place, sizeof place,
                   *mesh->name ? "meshes[%u].primitives[%td] (\"%.80s\")"
                               : "meshes[%u].primitives[%td]",
                   mesh->index, primitive - mesh->primitives, mesh->name);
    return ibl_name_failure(context, status, place);
}

static void measure_block(extent *found, uint32_t first, uint32_t count)
{
    const ibl_accessor *accessor = found->accessor;
    if (accessor->components == 3) {
        float positions[IBL_VERTEX_BLOCK * 3];
        ibl_accessor_read_range(accessor, first, count, 3, positions);
        ibl_bounds_add_points(&found->bounds, positions, count);
        found->finite &= ibl_are_finite(positions, count * 3);
    }
    if (ibl_accessor_is_unsigned(accessor)) {
        uint32_t integers[IBL_VERTEX_BLOCK * 4], largest = found->largest;
        ibl_accessor_read_integers(accessor, first, count, integers);
        for (uint32_t i = 0; i < count * accessor->components; i++)
            largest = IBL_MAX(largest, integers[i]);
        found->largest = largest;
    }
}

static ibl_status measure_extent(void *data, size_t index, uint32_t worker)
{
    (void)worker;
    extent *found = (extent *)data + index;
    const uint32_t count = found->accessor->count;
    for (uint32_t first = 0; first < count; first += IBL_VERTEX_BLOCK)
        measure_block(found, first, IBL_MIN(count - first, IBL_VERTEX_BLOCK));
    return IBL_OK;
}

/* By what they read: exporters often give each primitive its own accessor to the same vertices. */
static int compare_extents(const void *left, const void *right)
{
    const ibl_accessor *a = ((const extent *)left)->accessor;
    const ibl_accessor *b = ((const extent *)right)->accessor;
    const uintptr_t pairs[][2] = {
        {(uintptr_t)a->buffer->data + a->offset, (uintptr_t)b->buffer->data + b->offset},
        {a->count, b->count},
        {a->stride, b->stride},
        {a->component, b->component},
        {a->components, b->components},
        {a->normalized, b->normalized}};
    for (size_t i = 0; i < IBL_COUNT(pairs); i++)
        if (pairs[i][0] != pairs[i][1])
            return pairs[i][0] < pairs[i][1] ? -1 : 1;
    return 0;
}

static const extent *extent_of(const extents *all, const ibl_accessor *accessor)
{
    return bsearch(&(extent){.accessor = accessor}, all->items, all->count, sizeof(extent),
                   compare_extents);
}

/* Only counts while there is no room yet. */
static void list_extent(extents *all, const ibl_accessor *accessor)
{
    if (accessor && all->items)
        all->items[all->count] = (extent){accessor, ibl_empty_bounds(), true, 0};
    all->count += accessor != NULL;
}

static void list_extents(const ibl_scene *scene, extents *all)
{
    all->count = 0;
    for (uint32_t m = 0; m < scene->mesh_count; m++)
        for (uint32_t p = 0; p < scene->meshes[m]->primitive_count; p++) {
            const ibl_primitive *primitive = &scene->meshes[m]->primitives[p];
            list_extent(all, primitive->positions);
            list_extent(all, primitive->indices);
            for (int set = 0; set < IBL_MAX_JOINT_SETS; set++)
                list_extent(all, primitive->joints[set]);
        }
}

static ibl_status measure_extents(ibl_context *context, const ibl_scene *scene, extents *all)
{
    list_extents(scene, all);
    all->items = ibl_alloc(context, all->count, sizeof(extent));
    if (!all->items)
        return IBL_ERROR_MEMORY;
    list_extents(scene, all);
    qsort(all->items, all->count, sizeof(extent), compare_extents);
    size_t distinct = 0;
    uint64_t elements = 0;
    for (size_t i = 0; i < all->count; i++)
        if (!distinct || compare_extents(&all->items[i], &all->items[distinct - 1]) != 0) {
            elements += all->items[i].accessor->count;
            all->items[distinct++] = all->items[i];
        }
    all->count = distinct;
    if (elements > MAX_CHECKED_ELEMENTS)
        return ibl_fail(context, IBL_ERROR_LIMIT,
                        "the meshes have more than 2^32 vertices and indices");
    return ibl_run_loop(
        context, &(ibl_loop){.task = measure_extent, .data = all->items, .count = all->count});
}

static ibl_status check_values(ibl_context *context, const extents *all, ibl_primitive *primitive)
{
    const extent *positions = extent_of(all, primitive->positions);
    if (!positions->finite)
        return ibl_fail(context, IBL_ERROR_MALFORMED, "a position is infinite or not a number");
    primitive->bounds = positions->bounds;
    if (!primitive->indices || !primitive->indices->count)
        return IBL_OK;
    const uint32_t largest = extent_of(all, primitive->indices)->largest;
    if (largest >= primitive->positions->count)
        return ibl_fail(context, IBL_ERROR_MALFORMED,
                        "index %u is out of range: there are %u vertices", largest,
                        primitive->positions->count);
    return IBL_OK;
}

/* Exporters leave anything in the joints that have no weight. */
static ibl_status check_weighted_joints(ibl_context *context, const ibl_accessor *joint_set,
                                        const ibl_accessor *weight_set, const ibl_skin *skin)
{
    for (uint32_t vertex = 0; vertex < joint_set->count; vertex++) {
        uint32_t joints[4];
        float weights[4];
        ibl_accessor_read_integers(joint_set, vertex, 1, joints);
        ibl_accessor_read_range(weight_set, vertex, 1, joint_set->components, weights);
        for (uint32_t i = 0; i < joint_set->components; i++)
            if (weights[i] != 0 && joints[i] >= skin->joint_count)
                return ibl_fail(context, IBL_ERROR_MALFORMED,
                                "joint %u of vertex %u is out of range: its skin has %u joints",
                                joints[i], vertex, skin->joint_count);
    }
    return IBL_OK;
}

static ibl_status check_skin(ibl_context *context, const extents *all, ibl_scene_node *node)
{
    bool has_joints = false;
    for (uint32_t p = 0; node->mesh && p < node->mesh->primitive_count; p++) {
        const ibl_primitive *primitive = &node->mesh->primitives[p];
        has_joints |= primitive->joints[0] != NULL;
        for (int set = 0; set < IBL_MAX_JOINT_SETS; set++) {
            const ibl_accessor *joints = primitive->joints[set];
            if (!joints || extent_of(all, joints)->largest < node->skin->joint_count)
                continue;
            const ibl_status status =
                check_weighted_joints(context, joints, primitive->weights[set], node->skin);
            IBL_TRY(name_primitive(context, status, node->mesh, primitive));
        }
    }
    if (!has_joints || !node->skin->joint_count)
        node->skin = NULL;
    return IBL_OK;
}

static ibl_status check_meshes(ibl_context *context, const ibl_scene *scene, extents *all)
{
    IBL_TRY(measure_extents(context, scene, all));
    for (uint32_t m = 0; m < scene->mesh_count; m++) {
        const ibl_mesh *mesh = scene->meshes[m];
        for (uint32_t p = 0; p < mesh->primitive_count; p++)
            IBL_TRY(name_primitive(context, check_values(context, all, &mesh->primitives[p]), mesh,
                                   &mesh->primitives[p]));
    }
    for (uint32_t i = 0; i < scene->node_count; i++)
        if (scene->nodes[i]->skin)
            IBL_TRY(check_skin(context, all, scene->nodes[i]));
    return IBL_OK;
}

static ibl_status complete_mesh(ibl_scene_builder *builder, ibl_mesh *mesh,
                                const ibl_material **default_material)
{
    for (uint32_t p = 0; p < mesh->primitive_count; p++) {
        ibl_primitive *primitive = &mesh->primitives[p];
        IBL_TRY(name_primitive(builder->context, check_shape(builder->context, mesh, primitive),
                               mesh, primitive));
        if (!primitive->material && !*default_material &&
            !(*default_material = ibl_scene_add_material(builder, "default")))
            return IBL_ERROR_MEMORY;
        if (!primitive->material)
            primitive->material = *default_material;
        primitive->own_material = primitive->material;
        for (uint32_t v = 0; primitive->variant_materials && v < builder->scene->variant_count; v++)
            if (!primitive->variant_materials[v])
                primitive->variant_materials[v] = primitive->material;
    }
    if (!mesh->target_count)
        return IBL_OK;
    if (!mesh->target_names &&
        !(mesh->target_names = ibl_scene_alloc(builder, mesh->target_count, sizeof(char *))))
        return IBL_ERROR_MEMORY;
    for (uint32_t i = 0; i < mesh->target_count; i++)
        if (!mesh->target_names[i])
            mesh->target_names[i] = "";
    return IBL_OK;
}

static ibl_status complete_node(ibl_scene_builder *builder, ibl_scene_node *node)
{
    if (node->parent) {
        node->next_sibling = node->parent->first_child;
        node->parent->first_child = node;
    }
    if (!node->mesh || !node->mesh->target_count)
        return IBL_OK;
    if (!node->rest_weights)
        node->rest_weights = ibl_scene_alloc(builder, node->mesh->target_count, sizeof(float));
    if (node->rest_weights)
        node->weights =
            ibl_scene_copy(builder, node->rest_weights, node->mesh->target_count * sizeof(float));
    return node->weights ? IBL_OK : IBL_ERROR_MEMORY;
}

ibl_status ibl_scene_check_drawn(ibl_context *context, uint64_t primitives)
{
    if (primitives > MAX_DRAWN_PRIMITIVES)
        return ibl_fail(context, IBL_ERROR_LIMIT, "the scene draws more than 2^26 primitives");
    return IBL_OK;
}

static ibl_status count_drawn(ibl_context *context, ibl_scene *scene)
{
    uint64_t primitives = 0;
    scene->triangle_count = scene->splat_count = 0;
    for (uint32_t i = 0; i < scene->node_count; i++) {
        const ibl_scene_node *node = scene->nodes[i];
        const uint64_t copies = ibl_node_copy_count(node);
        scene->splat_count += node->splats ? node->splats->count : 0;
        if (!copies)
            continue;
        primitives += copies * node->mesh->primitive_count;
        IBL_TRY(ibl_scene_check_drawn(context, primitives));
        for (uint32_t p = 0; p < node->mesh->primitive_count; p++)
            scene->triangle_count +=
                copies * ibl_primitive_triangle_count(&node->mesh->primitives[p]);
    }
    return IBL_OK;
}

static void time_animation(ibl_animation *animation)
{
    for (uint32_t i = 0; i < animation->track_count; i++) {
        const ibl_track *track = &animation->tracks[i];
        const float start = track->times[0], end = track->times[track->key_count - 1];
        animation->start = i ? IBL_MIN(animation->start, start) : start;
        animation->end = i ? IBL_MAX(animation->end, end) : end;
    }
}

ibl_status ibl_scene_finish(ibl_scene_builder *builder)
{
    ibl_context *context = builder->context;
    ibl_scene *scene = builder->scene;
    const ibl_material *default_material = NULL;
    for (uint32_t i = 0; i < scene->mesh_count; i++)
        IBL_TRY(complete_mesh(builder, scene->meshes[i], &default_material));
    for (uint32_t i = scene->node_count; i-- > 0;)
        IBL_TRY(complete_node(builder, scene->nodes[i]));
    for (uint32_t i = 0; i < scene->animation_count; i++)
        time_animation(scene->animations[i]);
    IBL_TRY(count_drawn(context, scene));
    IBL_TRY(ibl_scene_check_deformation(context, scene));

    extents all = {0};
    const ibl_status status = check_meshes(context, scene, &all);
    ibl_free(context, all.items);
    IBL_TRY(status);

    for (int column = 0; builder->options.left_handed && column < 4; column++)
        scene->root_transform[column * 4] *= -1;
    return ibl_scene_pose(context, scene, NULL, 0);
}
