/* vulkan_draw_model MODEL PICTURE [ENVIRONMENT]: draws a model under a live environment, with its
 * base colour, roughness, metalness and occlusion. The sun of a sky rises from frame to frame; the
 * environment, if one is given, then takes its place. The last frame is saved. */
#include "renderer.h"

#include <iblkit/file.h>
#include <iblkit/scene.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SIDE 512
#define CUBE_SIZE 64
#define FRAMES 2
#define CAMERA_DISTANCE 3.0f /* in radii of the model */

typedef struct material {
    ibl_vulkan_texture color, orm;
    VkDescriptorSet set;
} material;

/* Vertices, then indices. */
typedef struct mesh {
    mapped_buffer buffer;
    uint32_t vertex_count, index_count;
    const ibl_scene_node *node;
    const ibl_material *material;
} mesh;

typedef struct world {
    headless gpu;
    renderer renderer;
    ibl_scene *scene;
    ibl_vulkan_live *live;
    ibl_vulkan_texture split_sum;
    material *materials; /* the scene's, then a plain one for the sky */
    mesh *meshes, sky;
    size_t mesh_count;
} world;

static void *allocate(size_t count, size_t size)
{
    void *block = calloc(count + 1, size);
    check_vulkan(block ? VK_SUCCESS : VK_ERROR_OUT_OF_HOST_MEMORY);
    return block;
}

static material upload_material(const world *w, const ibl_material *source)
{
    float one[4] = {1, 1, 1, 1};
    const ibl_texture white = {
        IBL_LAYOUT_FLAT, IBL_ENCODING_RGBA32F, 1, 1, {{1, 1, 0, one, sizeof one}}};
    const ibl_material_map *map = source->maps[IBL_MAP_BASE_COLOR];
    ibl_texture orm;
    check_iblkit(&w->gpu, ibl_material_pack_orm(w->gpu.context, source, &orm));
    material made = {.color = headless_upload(&w->gpu, !map        ? &white
                                                       : map->srgb ? &map->image->color
                                                                   : &map->image->data),
                     .orm = headless_upload(&w->gpu, &orm)};
    ibl_texture_free(w->gpu.context, &orm);
    made.set = renderer_add_material(&w->gpu, &w->renderer, ibl_vulkan_live_lighting(w->live),
                                     &w->split_sum, made.color.view, made.orm.view);
    return made;
}

static mesh upload_mesh(const world *w, const ibl_geometry *geometry)
{
    const size_t index_bytes = geometry->index_count * sizeof *geometry->indices;
    const mesh made = {.buffer = mapped_buffer_create(
                           &w->gpu, geometry->vertex_count * sizeof(vertex) + index_bytes,
                           VK_BUFFER_USAGE_VERTEX_BUFFER_BIT | VK_BUFFER_USAGE_INDEX_BUFFER_BIT),
                       .vertex_count = geometry->vertex_count,
                       .index_count = (uint32_t)geometry->index_count};
    vertex *vertices = made.buffer.bytes;
    for (size_t i = 0; i < geometry->vertex_count; i++) {
        vertices[i] = (vertex){0};
        memcpy(vertices[i].position, geometry->positions + 3 * i, sizeof vertices->position);
        memcpy(vertices[i].normal, geometry->normals + 3 * i, sizeof vertices->normal);
        if (geometry->uvs[0])
            memcpy(vertices[i].uv, geometry->uvs[0] + 2 * i, sizeof vertices->uv);
    }
    memcpy(vertices + geometry->vertex_count, geometry->indices, index_bytes);
    return made;
}

static void upload_meshes(world *w)
{
    const ibl_scene *scene = w->scene;
    size_t most = 0;
    for (uint32_t n = 0; n < scene->node_count; n++)
        most += scene->nodes[n]->mesh ? scene->nodes[n]->mesh->primitive_count : 0;
    w->meshes = allocate(most, sizeof *w->meshes);
    for (uint32_t n = 0; n < scene->node_count; n++) {
        const ibl_scene_node *node = scene->nodes[n];
        for (uint32_t p = 0; node->mesh && p < node->mesh->primitive_count; p++) {
            const ibl_primitive *primitive = &node->mesh->primitives[p];
            if (ibl_primitive_triangle_count(primitive) == 0)
                continue;
            ibl_geometry geometry;
            check_iblkit(&w->gpu,
                         ibl_primitive_geometry(w->gpu.context, primitive, node, &geometry));
            mesh *added = &w->meshes[w->mesh_count++];
            *added = upload_mesh(w, &geometry);
            added->node = node;
            added->material = primitive->material;
            ibl_geometry_free(w->gpu.context, &geometry);
        }
    }
    float far_triangle[] = {-50, -50, -50, 150, -50, -50, -50, 150, -50};
    w->sky = upload_mesh(w, &(ibl_geometry){.vertex_count = 3,
                                            .positions = far_triangle,
                                            .normals = far_triangle,
                                            .indices = (uint32_t[]){0, 1, 2},
                                            .index_count = 3});
}

static world create_world(const char *model)
{
    world w = {.gpu = headless_open()};
    ibl_context *context = w.gpu.context;
    check_iblkit(&w.gpu, ibl_scene_open(context, model, NULL, &w.scene));
    check_iblkit(&w.gpu, ibl_scene_decode_images(context, w.scene));
    const ibl_vulkan_live_options options = {.filter.size = CUBE_SIZE};
    check_iblkit(&w.gpu, ibl_vulkan_live_create(context, w.gpu.vulkan, &options, &w.live));
    ibl_texture table;
    check_iblkit(&w.gpu, ibl_split_sum(context, IBL_MASKING_CORRELATED_SMITH, 64, &table));
    w.split_sum = headless_upload(&w.gpu, &table);
    ibl_texture_free(context, &table);

    const uint32_t count = w.scene->material_count;
    w.renderer = renderer_create(&w.gpu, SIDE, count + 1);
    w.materials = allocate(count + 1, sizeof *w.materials);
    for (uint32_t i = 0; i <= count; i++)
        w.materials[i] =
            upload_material(&w, i < count ? w.scene->materials[i] : &(ibl_material){0});
    upload_meshes(&w);
    return w;
}

static void destroy_world(world *w)
{
    for (size_t i = 0; i < w->mesh_count; i++)
        mapped_buffer_destroy(&w->gpu, &w->meshes[i].buffer);
    mapped_buffer_destroy(&w->gpu, &w->sky.buffer);
    for (uint32_t i = 0; i <= w->scene->material_count; i++) {
        ibl_vulkan_texture_free(w->gpu.vulkan, &w->materials[i].color);
        ibl_vulkan_texture_free(w->gpu.vulkan, &w->materials[i].orm);
    }
    free(w->meshes);
    free(w->materials);
    renderer_destroy(&w->gpu, &w->renderer);
    ibl_vulkan_texture_free(w->gpu.vulkan, &w->split_sum);
    ibl_vulkan_live_destroy(w->gpu.context, w->live);
    ibl_scene_destroy(w->gpu.context, w->scene);
    headless_close(&w->gpu);
}

/* Follows `matrix` with the move and scale that put the model in front of the camera. */
static void frame_model(const ibl_bounds *bounds, float matrix[16])
{
    const float *min = bounds->min, *max = bounds->max;
    const float radius = hypotf(hypotf(max[0] - min[0], max[1] - min[1]), max[2] - min[2]) / 2;
    for (int i = 0; i < 3; i++) {
        matrix[12 + i] -= (min[i] + max[i]) / 2;
        for (int column = 0; column < 4; column++)
            matrix[4 * column + i] /= radius;
    }
    matrix[14] -= CAMERA_DISTANCE;
}

static void draw(const world *w, const mesh *m, uint32_t material_index,
                 const draw_constants *constants)
{
    VkCommandBuffer commands = w->gpu.commands;
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, w->renderer.layout, 0, 1,
                            &w->materials[material_index].set, 0, NULL);
    vkCmdPushConstants(commands, w->renderer.layout, VK_SHADER_STAGE_ALL_GRAPHICS, 0,
                       sizeof *constants, constants);
    vkCmdBindVertexBuffers(commands, 0, 1, &m->buffer.handle, &(VkDeviceSize){0});
    vkCmdBindIndexBuffer(commands, m->buffer.handle, m->vertex_count * sizeof(vertex),
                         VK_INDEX_TYPE_UINT32);
    vkCmdDrawIndexed(commands, m->index_count, 1, 0, 0, 0);
}

static void draw_frame(const world *w)
{
    headless_begin_frame(&w->gpu);
    (void)ibl_vulkan_live_record(w->live, w->gpu.commands);
    renderer_begin(&w->gpu, &w->renderer);
    for (const mesh *m = w->meshes; m < w->meshes + w->mesh_count; m++) {
        const ibl_material *look = m->material;
        draw_constants constants = {
            .metallic = look->metallic,
            .roughness = look->roughness,
            .alpha_cutoff = look->alpha_mode == IBL_ALPHA_MASK ? look->alpha_cutoff : 0};
        memcpy(constants.base_color, look->base_color, sizeof constants.base_color);
        for (uint32_t copy = 0; copy < ibl_node_copy_count(m->node); copy++) {
            ibl_node_copy_matrix(w->scene, m->node, copy, constants.to_view);
            frame_model(&w->scene->bounds, constants.to_view);
            draw(w, m, look->index, &constants);
        }
    }
    draw(w, &w->sky, w->scene->material_count,
         &(draw_constants){.to_view = {[0] = 1, [5] = 1, [10] = 1, [15] = 1}, .is_sky = true});
    renderer_end(&w->gpu, &w->renderer);
    headless_end_frame(&w->gpu);
}

/* Either could as well run on another thread. */
static void set_sky(const world *w, float elevation)
{
    ibl_sky sky = ibl_sky_defaults();
    ibl_sky_place_sun(&sky, elevation, 50);
    const ibl_environment_options edits = {.exposure = -4};
    check_iblkit(&w->gpu, ibl_vulkan_live_set_sky(w->gpu.context, w->live, &sky, &edits, NULL));
}

static void set_environment(const world *w, const char *path)
{
    ibl_environment *environment = NULL;
    check_iblkit(&w->gpu, ibl_environment_open(w->gpu.context, path, NULL, &environment));
    check_iblkit(&w->gpu,
                 ibl_vulkan_live_set_environment(w->gpu.context, w->live, environment, NULL));
    ibl_environment_destroy(w->gpu.context, environment);
}

int main(int count, char **arguments)
{
    if (count < 3) {
        (void)fputs("usage: vulkan_draw_model MODEL PICTURE [ENVIRONMENT]\n", stderr);
        return 2;
    }
    world w = create_world(arguments[1]);
    for (int frame = 0; frame < FRAMES; frame++) {
        if (count > 3 && frame == FRAMES - 1)
            set_environment(&w, arguments[3]);
        else
            set_sky(&w, 30 + (float)frame);
        draw_frame(&w);
    }
    const ibl_texture picture = {
        IBL_LAYOUT_FLAT,
        IBL_ENCODING_RGBA32F,
        1,
        1,
        {{SIDE, SIDE, 0, w.renderer.pixels.bytes, sizeof(float[SIDE][SIDE][4])}}};
    check_iblkit(&w.gpu, ibl_texture_save(w.gpu.context, &picture, arguments[2], NULL));
    destroy_world(&w);
    return 0;
}
