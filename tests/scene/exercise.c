#include "scene/exercise.h"

#include "base/context.h"
#include "scene/accessor.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define MOST_ITEMS 8 /* of each list, to stay quick */

#define promise(condition)                                                                         \
    ((condition) ? (void)0 : ((void)fputs("broken promise: " #condition "\n", stderr), abort()))

static void check_accessor(const ibl_scene *scene, const ibl_accessor *accessor)
{
    if (!accessor || !accessor->count)
        return;
    const ibl_scene_buffer *buffer = accessor->buffer;
    promise(buffer->index < scene->buffer_count && scene->buffers[buffer->index] == buffer);
    promise(accessor->offset + (accessor->count - 1) * (size_t)accessor->stride +
                accessor->components * ibl_component_size(accessor->component) <=
            buffer->size);
}

static void check_finite(const float *values, size_t count)
{
    for (size_t i = 0; values && i < count; i++)
        promise(isfinite(values[i]));
}

static ibl_status use_primitive(ibl_context *context, const ibl_scene *scene,
                                const ibl_scene_node *node, const ibl_primitive *primitive)
{
    const ibl_accessor *const accessors[] = {
        primitive->indices, primitive->positions, primitive->normals,   primitive->tangents,
        primitive->colors,  primitive->uvs[0],    primitive->joints[0], primitive->weights[0]};
    for (size_t i = 0; i < IBL_COUNT(accessors); i++)
        check_accessor(scene, accessors[i]);
    promise(primitive->material == scene->materials[primitive->material->index]);

    ibl_geometry geometry;
    IBL_TRY(ibl_primitive_geometry(context, primitive, node, &geometry));
    const size_t count = geometry.vertex_count;
    for (size_t i = 0; i < geometry.index_count; i++)
        promise(geometry.indices[i] < count);
    promise(geometry.normals || geometry.topology != IBL_TOPOLOGY_TRIANGLES);
    check_finite(geometry.positions, count * 3);
    check_finite(geometry.normals, count * 3);
    check_finite(geometry.tangents, count * 4);
    check_finite(geometry.colors, count * 4);
    check_finite(geometry.uvs[0], count * 2);
    ibl_geometry_free(context, &geometry);
    return IBL_OK;
}

static ibl_status use_nodes(ibl_context *context, const ibl_scene *scene)
{
    for (uint32_t i = 0; i < IBL_MIN(scene->node_count, MOST_ITEMS); i++) {
        const ibl_scene_node *node = scene->nodes[i];
        promise(node->index == i && node->name && (!node->parent || node->parent->index < i));
        check_finite(node->world, 16);
        for (uint32_t p = 0; node->mesh && p < IBL_MIN(node->mesh->primitive_count, MOST_ITEMS);
             p++)
            IBL_TRY(use_primitive(context, scene, node, &node->mesh->primitives[p]));
    }
    return IBL_OK;
}

static ibl_status use_pictures(ibl_context *context, ibl_scene *scene)
{
    IBL_TRY(ibl_scene_decode_images(context, scene));
    if (scene->material_count) {
        ibl_texture packed;
        IBL_TRY(ibl_material_pack_orm(context, scene->materials[0], &packed));
        ibl_texture_free(context, &packed);
    }
    ibl_environment *environment = NULL;
    if (scene->environment)
        IBL_TRY(ibl_scene_open_environment(context, scene, scene->environment, NULL, &environment));
    ibl_environment_destroy(context, environment);
    return IBL_OK;
}

static ibl_status use_scene(ibl_context *context, ibl_scene *scene)
{
    IBL_TRY(use_nodes(context, scene));
    if (scene->variant_count)
        IBL_TRY(ibl_scene_choose_variant(context, scene, scene->variants[0]));
    for (uint32_t i = 0; i < IBL_MIN(scene->animation_count, MOST_ITEMS); i++) {
        const ibl_animation *animation = scene->animations[i];
        IBL_TRY(ibl_scene_pose(context, scene, animation,
                               0.7f * animation->start + 0.3f * animation->end));
        IBL_TRY(use_nodes(context, scene));
    }
    return use_pictures(context, scene);
}

ibl_status exercise_scene(ibl_context *context, const void *bytes, size_t size,
                          const ibl_scene_options *options)
{
    ibl_scene *scene = NULL;
    IBL_TRY(ibl_scene_from_bytes(context, bytes, size, options, &scene));
    const ibl_status status = use_scene(context, scene);
    ibl_scene_destroy(context, scene);
    return status;
}
