/* The chart of spheres that is drawn when there is no scene. */
#include "iblkit/render.h"
#include "render/vector.h"
#include "scene/model.h"

#define ROWS 5
#define COLUMNS 7
#define SPACING 2.3f /* of spheres with a radius of 1 */
#define MERIDIANS 64
#define PARALLELS 33 /* with the poles */
#define QUADS (MERIDIANS * (PARALLELS - 1))

static const struct {
    const char *name;
    float grey, metallic, sheen;
} rows[ROWS] = {
    {"metal", 1, 1, 0},     {"half metal", 1, 0.5f, 0}, {"white", 1, 0, 0},
    {"black", 0.01f, 0, 0}, {"sheen", 0.01f, 0, 1},
};

static ibl_status make_sphere(ibl_scene_builder *builder, ibl_primitive *sphere)
{
    float(*points)[3] = ibl_scene_alloc(builder, MERIDIANS * PARALLELS, sizeof *points);
    uint32_t(*quads)[6] = ibl_scene_alloc(builder, QUADS, sizeof *quads);
    if (!points || !quads)
        return IBL_ERROR_MEMORY;
    for (uint32_t i = 0; i < MERIDIANS * PARALLELS; i++) {
        const uint32_t parallel = i / MERIDIANS, next = parallel * MERIDIANS + (i + 1) % MERIDIANS;
        const float polar = IBL_PIF * (float)parallel / (PARALLELS - 1);
        const float azimuth = 2 * IBL_PIF * (float)(i % MERIDIANS) / MERIDIANS;
        const float ring = at_least(sinf(polar), 0);
        store3(points[i], (float4){ring * cosf(azimuth), cosf(polar), ring * sinf(azimuth), 0});
        if (i < QUADS)
            memcpy(quads[i],
                   (uint32_t[]){i, next, next + MERIDIANS, i, next + MERIDIANS, i + MERIDIANS},
                   sizeof quads[i]);
    }
    sphere->normals = sphere->positions =
        ibl_scene_add_accessor(builder, points, MERIDIANS * PARALLELS, IBL_COMPONENT_FLOAT, 3);
    sphere->indices = ibl_scene_add_accessor(builder, quads, 6 * QUADS, IBL_COMPONENT_UINT32, 1);
    return sphere->positions && sphere->indices ? IBL_OK : IBL_ERROR_MEMORY;
}

static ibl_status add_sphere(ibl_scene_builder *builder, const ibl_primitive *sphere, size_t row,
                             size_t column)
{
    ibl_material *material = ibl_scene_add_material(builder, rows[row].name);
    ibl_mesh *mesh = ibl_scene_add_mesh(builder, rows[row].name, 1);
    ibl_scene_node *node = ibl_scene_add_node(builder, rows[row].name, NULL);
    if (!material || !mesh || !node)
        return IBL_ERROR_MEMORY;
    store3(material->base_color, splat4(rows[row].grey));
    store3(material->sheen_color, splat4(rows[row].sheen));
    material->metallic = rows[row].metallic;
    material->specular = 1 - rows[row].sheen;
    material->roughness = material->sheen_roughness = (float)column / (COLUMNS - 1);
    mesh->primitives[0] = *sphere;
    mesh->primitives[0].material = material;
    node->mesh = mesh;
    node->rest.translation[0] = SPACING * ((float)column - 0.5f * (COLUMNS - 1));
    node->rest.translation[1] = SPACING * (0.5f * (ROWS - 1) - (float)row);
    return IBL_OK;
}

static ibl_status build_chart(ibl_scene_builder *builder)
{
    ibl_primitive sphere = {0};
    IBL_TRY(make_sphere(builder, &sphere));
    for (size_t row = 0; row < ROWS; row++)
        for (size_t column = 0; column < COLUMNS; column++)
            IBL_TRY(add_sphere(builder, &sphere, row, column));
    builder->scene->metadata.format = "chart";
    return ibl_scene_finish(builder);
}

ibl_status ibl_scene_create_chart(ibl_context *context, ibl_scene **scene)
{
    *scene = NULL;
    ibl_scene_builder builder = {.context = context};
    IBL_TRY(ibl_scene_begin(&builder));
    const ibl_status status = build_chart(&builder);
    if (status == IBL_OK)
        *scene = builder.scene;
    else
        ibl_scene_destroy(context, builder.scene);
    return status;
}
