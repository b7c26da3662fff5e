/* Adding objects to a scene, each with its defaults. */
#include "scene/builder.h"

#include "scene/accessor.h"
#include "scene/matrix.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define MAX_WARNINGS 100

/* `list` is the address of one of the scene's lists of pointers. Its capacity is its count, rounded
 * up to a power of two. */
static bool append(ibl_scene_builder *builder, void *list, uint32_t *count, const void *object)
{
    const void **items = NULL;
    memcpy(&items, list, sizeof items);
    if ((*count & (*count - 1)) == 0) {
        const void **grown = ibl_scene_alloc_raw(builder, *count * (size_t)2 + 1, sizeof *grown);
        if (!grown)
            return false;
        if (*count)
            memcpy(grown, items, *count * sizeof *grown);
        items = grown;
        memcpy(list, &items, sizeof items);
    }
    items[(*count)++] = object;
    return true;
}

/* How every named object starts. */
typedef struct object_head {
    uint32_t index;
    const char *name;
} object_head;

static void *add_object(ibl_scene_builder *builder, void *list, uint32_t *count, size_t size,
                        const char *name)
{
    const object_head head = {*count, ibl_scene_copy_text(builder, name)};
    void *object = ibl_scene_alloc(builder, 1, size);
    if (!head.name || !object || !append(builder, list, count, object))
        return NULL;
    return memcpy(object, &head, sizeof head);
}

#define ADD_OBJECT(list, count)                                                                    \
    add_object(builder, &builder->scene->list, &builder->scene->count,                             \
               sizeof **builder->scene->list, name)

static void fill(float *values, size_t count, float value)
{
    for (size_t i = 0; i < count; i++)
        values[i] = value;
}

ibl_scene_node *ibl_scene_add_node(ibl_scene_builder *builder, const char *name,
                                   ibl_scene_node *parent)
{
    ibl_scene_node *node = ADD_OBJECT(nodes, node_count);
    if (node) {
        node->parent = parent;
        node->rest = IBL_IDENTITY_TRANSFORM;
    }
    return node;
}

ibl_status ibl_scene_set_matrix(ibl_scene_builder *builder, ibl_scene_node *node,
                                const float matrix[16])
{
    node->rest = ibl_matrix_decompose(matrix);
    node->rest_matrix = ibl_scene_copy(builder, matrix, sizeof(float[16]));
    return node->rest_matrix ? IBL_OK : IBL_ERROR_MEMORY;
}

ibl_mesh *ibl_scene_add_mesh(ibl_scene_builder *builder, const char *name, size_t primitive_count)
{
    ibl_primitive *primitives = ibl_scene_alloc(builder, primitive_count, sizeof *primitives);
    ibl_mesh *mesh = primitives ? ADD_OBJECT(meshes, mesh_count) : NULL;
    if (mesh) {
        mesh->primitives = primitives;
        mesh->primitive_count = (uint32_t)primitive_count;
    }
    return mesh;
}

ibl_material *ibl_scene_add_material(ibl_scene_builder *builder, const char *name)
{
    ibl_material *material = ADD_OBJECT(materials, material_count);
    if (material) {
        fill(material->base_color, 4, 1);
        fill(material->specular_color, 3, 1);
        material->metallic = material->roughness = material->specular = 1;
        material->alpha_cutoff = 0.5f;
        material->ior = 1.5f;
        material->specular_power = 64;
    }
    return material;
}

static bool holds_color(ibl_map_slot slot)
{
    return slot == IBL_MAP_BASE_COLOR || slot == IBL_MAP_EMISSIVE ||
           slot == IBL_MAP_SPECULAR_COLOR || slot == IBL_MAP_SHEEN_COLOR ||
           slot == IBL_MAP_AMBIENT || slot == IBL_MAP_LIGHTMAP || slot == IBL_MAP_REFLECTION;
}

ibl_material_map *ibl_scene_add_map(ibl_scene_builder *builder, ibl_material *material,
                                    ibl_map_slot slot, const ibl_scene_image *image)
{
    ibl_material_map map = {.image = image,
                            .srgb = holds_color(slot),
                            .transform = {{1, 0, 0}, {0, 1, 0}},
                            .scale = {1, 1, 1, 1}};
    if (slot == IBL_MAP_NORMAL || slot == IBL_MAP_CLEARCOAT_NORMAL) {
        fill(map.scale, 3, 2);
        fill(map.bias, 3, -1);
    }
    ibl_material_map *stored = ibl_scene_copy(builder, &map, sizeof map);
    material->maps[slot] = stored;
    return stored;
}

ibl_scene_image *ibl_scene_add_image(ibl_scene_builder *builder, const char *name,
                                     const void *bytes, size_t size)
{
    ibl_scene_image *image = ADD_OBJECT(images, image_count);
    if (image) {
        image->bytes = bytes;
        image->size = size;
    }
    return image;
}

ibl_status ibl_scene_list_buffer(ibl_scene_builder *builder, ibl_scene_buffer *buffer)
{
    ibl_scene *scene = builder->scene;
    if (buffer->index < scene->buffer_count && scene->buffers[buffer->index] == buffer)
        return IBL_OK;
    buffer->index = scene->buffer_count;
    return append(builder, &scene->buffers, &scene->buffer_count, buffer) ? IBL_OK
                                                                          : IBL_ERROR_MEMORY;
}

ibl_scene_buffer *ibl_scene_add_buffer(ibl_scene_builder *builder, const void *data, size_t size)
{
    ibl_scene_buffer *buffer =
        ibl_scene_copy(builder, &(ibl_scene_buffer){.data = data, .size = size}, sizeof *buffer);
    return buffer && ibl_scene_list_buffer(builder, buffer) == IBL_OK ? buffer : NULL;
}

ibl_accessor *ibl_scene_add_accessor(ibl_scene_builder *builder, const void *data, uint32_t count,
                                     ibl_component component, uint32_t components)
{
    const uint32_t stride = ibl_component_size(component) * components;
    const ibl_accessor accessor = {.buffer =
                                       ibl_scene_add_buffer(builder, data, (size_t)count * stride),
                                   .stride = stride,
                                   .count = count,
                                   .component = component,
                                   .components = components};
    return accessor.buffer ? ibl_scene_copy(builder, &accessor, sizeof accessor) : NULL;
}

ibl_scene_light *ibl_scene_add_light(ibl_scene_builder *builder, const char *name,
                                     ibl_light_kind kind)
{
    ibl_scene_light *light = ADD_OBJECT(lights, light_count);
    if (light) {
        light->kind = kind;
        fill(light->color, 3, 1);
        fill(light->specular_color, 3, 1);
        light->intensity = 1;
        light->outer_cone = (float)(IBL_PI / 4);
    }
    return light;
}

ibl_scene_camera *ibl_scene_add_camera(ibl_scene_builder *builder, const char *name)
{
    return ADD_OBJECT(cameras, camera_count);
}

ibl_skin *ibl_scene_add_skin(ibl_scene_builder *builder, const char *name, uint32_t joint_count)
{
    ibl_skin *skin = ADD_OBJECT(skins, skin_count);
    if (!skin)
        return NULL;
    skin->joint_count = joint_count;
    skin->joints = ibl_scene_alloc(builder, joint_count, sizeof(ibl_scene_node *));
    skin->joint_matrices = ibl_scene_alloc_raw(builder, (size_t)joint_count + 1, sizeof(float[16]));
    return skin->joints && skin->joint_matrices ? skin : NULL;
}

ibl_animation *ibl_scene_add_animation(ibl_scene_builder *builder, const char *name)
{
    return ADD_OBJECT(animations, animation_count);
}

ibl_status ibl_scene_split_matrix_keys(ibl_scene_builder *builder, const float *times,
                                       const float *matrices, uint32_t count, ibl_track tracks[3])
{
    float *translations = ibl_scene_alloc_raw(builder, count, sizeof(ibl_transform));
    if (!translations)
        return IBL_ERROR_MEMORY;
    float *rotations = translations + (size_t)3 * count, *scales = rotations + (size_t)4 * count;
    for (size_t i = 0; i < count; i++) {
        const ibl_transform key = ibl_matrix_decompose(matrices + 16 * i);
        memcpy(translations + 3 * i, key.translation, sizeof key.translation);
        memcpy(rotations + 4 * i, key.rotation, sizeof key.rotation);
        memcpy(scales + 3 * i, key.scale, sizeof key.scale);
    }
    const float *values[] = {[IBL_ANIMATED_TRANSLATION] = translations,
                             [IBL_ANIMATED_ROTATION] = rotations,
                             [IBL_ANIMATED_SCALE] = scales};
    for (size_t property = 0; property < IBL_COUNT(values); property++)
        tracks[property] = (ibl_track){.property = (ibl_animated_property)property,
                                       .key_count = count,
                                       .times = times,
                                       .values = values[property]};
    return IBL_OK;
}

ibl_scene_environment *ibl_scene_add_environment(ibl_scene_builder *builder, const char *name,
                                                 uint32_t level_count, uint32_t faces)
{
    const ibl_scene_environment environment = {
        .name = ibl_scene_copy_text(builder, name),
        .images = ibl_scene_alloc(builder, (size_t)level_count * faces, sizeof(ibl_scene_image *)),
        .level_count = level_count,
        .faces = faces,
        .color = {1, 1, 1},
        .frame = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
    if (!environment.name || !environment.images)
        return NULL;
    return ibl_scene_copy(builder, &environment, sizeof environment);
}

ibl_status ibl_scene_warn(ibl_scene_builder *builder, const char *format, ...)
{
    ibl_scene *scene = builder->scene;
    if (scene->warning_count == MAX_WARNINGS)
        return IBL_OK;
    char text[IBL_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);

    /* A warning quotes the file just as a failure does, so it is made printable the same way. */
    ibl_context printable = {.message_taken = ATOMIC_FLAG_INIT};
    ibl_set_message(&printable, "%s", text);
    for (uint32_t i = 0; i < scene->warning_count; i++)
        if (strcmp(scene->warnings[i], printable.message) == 0)
            return IBL_OK;
    const char *copy = ibl_scene_copy_text(builder, printable.message);
    return copy && append(builder, &scene->warnings, &scene->warning_count, copy)
               ? IBL_OK
               : IBL_ERROR_MEMORY;
}

ibl_status ibl_scene_note_file(ibl_scene_builder *builder, const char *path)
{
    const char *copy = ibl_scene_copy_text(builder, path);
    return copy && append(builder, &builder->scene->files, &builder->scene->file_count, copy)
               ? IBL_OK
               : IBL_ERROR_MEMORY;
}
