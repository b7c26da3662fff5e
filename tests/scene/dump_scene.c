/* dump_scene SCENE ARRAYS [ANIMATION TIME] prints what iblkit loaded as JSON, for the checks
 * against other loaders. Arrays go to the file ARRAYS, and stand in the JSON as [byte offset,
 * length]. */
#include "iblkit/scene.h"

#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>

static ibl_context *context;
static FILE *arrays;

static void check(ibl_status status)
{
    if (status == IBL_OK)
        return;
    (void)fprintf(stderr, "%s\n", ibl_context_message(context));
    exit(1);
}

static json_t *array(const void *values, size_t count, size_t size)
{
    if (!values)
        return json_null();
    json_t *range = json_pack("[II]", (json_int_t)ftell(arrays), (json_int_t)count);
    if (fwrite(values, size, count, arrays) != count)
        exit(1);
    return range;
}

static json_t *numbers(const float *values, size_t count)
{
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(list, json_real(values[i]));
    return list;
}

static json_t *dump_geometry(const ibl_geometry *geometry)
{
    const size_t count = geometry->vertex_count;
    json_t *dump = json_object();
    json_object_set_new(dump, "indices", array(geometry->indices, geometry->index_count, 4));
    json_object_set_new(dump, "position", array(geometry->positions, count * 3, 4));
    json_object_set_new(dump, "normal", array(geometry->normals, count * 3, 4));
    json_object_set_new(dump, "tangent", array(geometry->tangents, count * 4, 4));
    json_object_set_new(dump, "color", array(geometry->colors, count * 4, 4));
    json_object_set_new(dump, "uv", array(geometry->uvs[0], count * 2, 4));
    return dump;
}

static json_t *dump_primitive(const ibl_primitive *primitive, const ibl_scene_node *node)
{
    ibl_geometry geometry;
    check(ibl_primitive_geometry(context, primitive, node, &geometry));
    json_t *dump = dump_geometry(&geometry);
    json_object_set_new(dump, "material", json_integer(primitive->material->index));
    if (geometry.topology == IBL_TOPOLOGY_TRIANGLES && geometry.uvs[0]) {
        check(ibl_geometry_make_tangents(context, &geometry, 0));
        json_object_set_new(dump, "withTangents", dump_geometry(&geometry));
    }
    ibl_geometry_free(context, &geometry);
    return dump;
}

static json_t *dump_node(const ibl_scene *scene, const ibl_scene_node *node)
{
    json_t *copies = json_array(), *primitives = json_array();
    for (uint32_t copy = 0; copy < ibl_node_copy_count(node); copy++) {
        float matrix[16];
        ibl_node_copy_matrix(scene, node, copy, matrix);
        json_array_append_new(copies, numbers(matrix, 16));
    }
    for (uint32_t p = 0; node->mesh && p < node->mesh->primitive_count; p++)
        json_array_append_new(primitives, dump_primitive(&node->mesh->primitives[p], node));
    return json_pack("{ss so so so}", "name", node->name, "world", numbers(node->world, 16),
                     "copies", copies, "primitives", primitives);
}

static json_t *dump_material(const ibl_material *m)
{
    json_t *maps = json_array();
    for (int slot = 0; slot < IBL_MAP_COUNT; slot++) {
        const ibl_material_map *map = m->maps[slot];
        json_array_append_new(maps, map ? json_pack("{si si s[oo]}", "image", map->image->index,
                                                    "uvSet", map->uv_set, "transform",
                                                    numbers(map->transform[0], 3),
                                                    numbers(map->transform[1], 3))
                                        : json_null());
    }
    return json_pack("{ss so sf sf so so sf sf si sb so}", "name", m->name, "baseColor",
                     numbers(m->base_color, 4), "metallic", m->metallic, "roughness", m->roughness,
                     "emissive", numbers(m->emissive, 3), "sheenColor", numbers(m->sheen_color, 3),
                     "sheenRoughness", m->sheen_roughness, "specular", m->specular, "alphaMode",
                     m->alpha_mode, "doubleSided", m->double_sided, "maps", maps);
}

static json_t *dump_image(const ibl_scene_image *image)
{
    const ibl_level *level = (image->color.level_count ? &image->color : &image->data)->levels;
    return json_pack("{sI si si so}", "size", (json_int_t)image->size, "width", level->width,
                     "height", level->height, "pixels", array(level->pixels, level->size, 1));
}

static json_t *dump_scene(const ibl_scene *scene)
{
    json_t *nodes = json_array(), *materials = json_array(), *images = json_array();
    for (uint32_t i = 0; i < scene->node_count; i++)
        json_array_append_new(nodes, dump_node(scene, scene->nodes[i]));
    for (uint32_t i = 0; i < scene->material_count; i++)
        json_array_append_new(materials, dump_material(scene->materials[i]));
    for (uint32_t i = 0; i < scene->image_count; i++)
        json_array_append_new(images, dump_image(scene->images[i]));
    return json_pack("{so so so s[oo] s{si si si si si si sI}}", "nodes", nodes, "materials",
                     materials, "images", images, "bounds", numbers(scene->bounds.min, 3),
                     numbers(scene->bounds.max, 3), "counts", "meshes", scene->mesh_count,
                     "cameras", scene->camera_count, "lights", scene->light_count, "skins",
                     scene->skin_count, "animations", scene->animation_count, "variants",
                     scene->variant_count, "triangles", (json_int_t)scene->triangle_count);
}

int main(int count, char **arguments)
{
    if ((count != 3 && count != 5) || ibl_context_create(NULL, &context) != IBL_OK ||
        !(arrays = fopen(arguments[2], "wb")))
        return 2;
    ibl_scene *scene = NULL;
    check(ibl_scene_open(context, arguments[1], NULL, &scene));
    check(ibl_scene_decode_images(context, scene));
    if (count == 5) {
        const ibl_animation *animation = NULL;
        check(ibl_scene_find_animation(context, scene, arguments[3], &animation));
        check(ibl_scene_pose(context, scene, animation, strtof(arguments[4], NULL)));
    }
    json_t *dump = dump_scene(scene);
    const bool failed = json_dumpf(dump, stdout, JSON_COMPACT) != 0 || fclose(arrays) != 0;
    json_decref(dump);
    ibl_scene_destroy(context, scene);
    ibl_context_destroy(context);
    return failed;
}
