/* Meshes: each sub-mesh becomes a primitive that reads its own range of the shared vertices. */
#include "scene/babylon/babylon.h"

#include <string.h>

#define CLOCKWISE 0 /* "sideOrientation": how front faces turn on the screen */

/* All that decides a primitive's vertices and indices. */
typedef struct cut {
    uint32_t first, count; /* indices, or vertices if there are none */
    ibl_topology topology;
    bool is_reversed, is_flat, has_encoded_colors, has_vertex_alpha;
} cut;

typedef struct geometry {
    ibl_json json;
    bool is_read;
    ibl_babylon_vertices vertices;
    const ibl_accessor *decoded_colors;
    /* The last mesh that was made of it, for clones to share. */
    const ibl_mesh *mesh;
    const cut *cuts;
} geometry;

ibl_status ibl_babylon_index_geometries(ibl_babylon *loader)
{
    const ibl_json *kinds = ibl_babylon_keep(loader, &loader->root, "geometries");
    if (!kinds)
        return IBL_ERROR_MEMORY;
    if (kinds->type != IBL_JSON_OBJECT)
        return IBL_OK;
    return ibl_babylon_index_list(loader, &loader->geometries, kinds, "vertexData",
                                  sizeof(geometry), NULL);
}

/* A standard material multiplies by its vertices' colours while they are sRGB-encoded. */
static ibl_status decode_colors(ibl_babylon *loader, geometry *shared)
{
    const ibl_accessor *stored = shared->vertices.whole.colors;
    if (shared->decoded_colors)
        return IBL_OK;
    float *colors = ibl_scene_copy(loader->builder, stored->buffer->data, stored->buffer->size);
    if (!colors)
        return IBL_ERROR_MEMORY;
    for (size_t i = 0; i < stored->count; i++)
        for (size_t c = i * stored->components; c < i * stored->components + 3; c++)
            colors[c] = ibl_babylon_linear(colors[c]);
    shared->decoded_colors = ibl_scene_add_accessor(loader->builder, colors, stored->count,
                                                    IBL_COMPONENT_FLOAT, stored->components);
    return shared->decoded_colors ? IBL_OK : IBL_ERROR_MEMORY;
}

/* Replaces an accessor by some of its elements, and at most `width` of their components. */
static ibl_status narrow(ibl_babylon *loader, const ibl_accessor **accessor, uint32_t first,
                         uint32_t count, uint32_t width)
{
    if (!*accessor || (count == (*accessor)->count && width >= (*accessor)->components))
        return IBL_OK;
    ibl_accessor part = **accessor;
    part.offset += (size_t)first * part.stride;
    part.count = count;
    part.components = IBL_MIN(part.components, width);
    *accessor = ibl_scene_copy(loader->builder, &part, sizeof part);
    return *accessor ? IBL_OK : IBL_ERROR_MEMORY;
}

/* Gives the primitive its indices, counted from the lowest, and returns their range. */
static ibl_status cut_indices(ibl_babylon *loader, const ibl_json *json, cut part,
                              ibl_primitive *primitive, uint32_t *lowest, uint32_t *highest)
{
    const uint32_t *stored =
        primitive->indices ? (const uint32_t *)primitive->indices->buffer->data + part.first : NULL;
    uint32_t low = stored ? UINT32_MAX : part.first, high = stored ? 0 : low + part.count - 1;
    for (uint32_t i = 0; stored && i < part.count; i++) {
        low = IBL_MIN(low, stored[i]);
        high = IBL_MAX(high, stored[i]);
    }
    if (high >= primitive->positions->count)
        return ibl_json_fail(json, IBL_ERROR_MALFORMED,
                             "index %u is out of range: there are %u vertices", high,
                             primitive->positions->count);
    *lowest = low;
    *highest = high;
    if (!part.is_reversed && (low == 0 || !stored)) {
        /* The search above took as long as a copy. */
        IBL_TRY(ibl_scene_spend(loader->builder, stored ? part.count * sizeof *stored : 0));
        return narrow(loader, &primitive->indices, part.first, part.count, 1);
    }
    uint32_t *indices = ibl_scene_alloc_raw(loader->builder, part.count, sizeof *indices);
    if (!indices)
        return IBL_ERROR_MEMORY;
    for (uint32_t i = 0; i < part.count; i++)
        indices[i] = stored ? stored[i] - low : i;
    for (uint32_t i = 0; part.is_reversed && i + 2 < part.count; i += 3) {
        const uint32_t second = indices[i + 1];
        indices[i + 1] = indices[i + 2];
        indices[i + 2] = second;
    }
    primitive->indices =
        ibl_scene_add_accessor(loader->builder, indices, part.count, IBL_COMPONENT_UINT32, 1);
    return primitive->indices ? IBL_OK : IBL_ERROR_MEMORY;
}

static ibl_status narrow_deformers(ibl_babylon *loader, ibl_primitive *primitive,
                                   uint32_t target_count, uint32_t first, uint32_t count)
{
    for (int set = 0; set < IBL_MAX_JOINT_SETS; set++) {
        IBL_TRY(narrow(loader, &primitive->joints[set], first, count, 4));
        IBL_TRY(narrow(loader, &primitive->weights[set], first, count, 4));
    }
    if (target_count == 0)
        return IBL_OK;
    const size_t size = target_count * sizeof(ibl_morph_target);
    ibl_morph_target *targets = ibl_scene_copy(loader->builder, primitive->targets, size);
    if (!(primitive->targets = targets))
        return IBL_ERROR_MEMORY;
    for (uint32_t i = 0; i < target_count; i++) {
        IBL_TRY(narrow(loader, &targets[i].positions, first, count, 3));
        IBL_TRY(narrow(loader, &targets[i].normals, first, count, 3));
    }
    return IBL_OK;
}

static ibl_status cut_primitive(ibl_babylon *loader, const ibl_json *json, geometry *shared,
                                cut part, ibl_primitive *primitive)
{
    *primitive = shared->vertices.whole;
    primitive->topology = part.topology;
    if (part.is_flat)
        primitive->normals = NULL;
    if (part.has_encoded_colors) {
        IBL_TRY(decode_colors(loader, shared));
        primitive->colors = shared->decoded_colors;
    }
    uint32_t first = 0, last = 0;
    IBL_TRY(cut_indices(loader, json, part, primitive, &first, &last));
    const uint32_t count = last - first + 1;
    IBL_TRY(narrow(loader, &primitive->positions, first, count, 3));
    IBL_TRY(narrow(loader, &primitive->normals, first, count, 3));
    IBL_TRY(narrow(loader, &primitive->tangents, first, count, 4));
    IBL_TRY(narrow(loader, &primitive->colors, first, count, part.has_vertex_alpha ? 4 : 3));
    for (int set = 0; set < IBL_MAX_UV_SETS; set++)
        IBL_TRY(narrow(loader, &primitive->uvs[set], first, count, 2));
    return narrow_deformers(loader, primitive, shared->vertices.target_count, first, count);
}

static ibl_topology topology_of(const ibl_json *mesh, const ibl_json *material)
{
    /* By "fillMode". The second, wireframe, is drawn filled. */
    const ibl_topology modes[] = {
        IBL_TOPOLOGY_TRIANGLES,  IBL_TOPOLOGY_TRIANGLES,      IBL_TOPOLOGY_POINTS,
        IBL_TOPOLOGY_POINTS,     IBL_TOPOLOGY_LINES,          IBL_TOPOLOGY_LINE_LOOP,
        IBL_TOPOLOGY_LINE_STRIP, IBL_TOPOLOGY_TRIANGLE_STRIP, IBL_TOPOLOGY_TRIANGLE_FAN};
    if (strcmp(ibl_babylon_text(mesh, "type"), "LinesMesh") == 0)
        return IBL_TOPOLOGY_LINES;
    const size_t mode = (size_t)ibl_babylon_mode(material, "fillMode", 0);
    return mode < IBL_COUNT(modes) ? modes[mode] : IBL_TOPOLOGY_TRIANGLES;
}

static bool is_clockwise(const ibl_babylon *loader, const ibl_json *mesh, const ibl_json *material)
{
    int side = loader->z_sign > 0 ? CLOCKWISE : !CLOCKWISE;
    side = ibl_babylon_mode(mesh, "overrideMaterialSideOrientation", side);
    side = ibl_babylon_mode(mesh, "sideOrientation", side);
    return ibl_babylon_mode(material, "sideOrientation", side) == CLOCKWISE;
}

static ibl_status plan_cut(ibl_babylon *loader, const ibl_json *json, const ibl_primitive *whole,
                           const ibl_babylon_submesh *submesh, cut *part,
                           const ibl_material **material)
{
    const uint32_t available = (whole->indices ? whole->indices : whole->positions)->count;
    part->first = whole->indices ? submesh->first_index : submesh->first_vertex;
    part->count = whole->indices ? submesh->index_count : submesh->vertex_count;
    if ((uint64_t)part->first + part->count > available)
        return ibl_json_fail(json, IBL_ERROR_MALFORMED,
                             "a sub-mesh takes %u %s from number %u, but there are only %u",
                             part->count, whole->indices ? "indices" : "vertices", part->first,
                             available);
    ibl_babylon_material *source = ibl_babylon_material_of(loader, json, submesh->material);
    const ibl_babylon_usage usage = {
        .has_vertex_alpha = whole->colors && ibl_babylon_flag(json, "hasVertexAlpha", false),
        .has_tangents = whole->tangents && whole->normals,
        .visibility = ibl_json_float(json, "visibility", 1)};
    IBL_TRY(ibl_babylon_use_material(loader, source, usage, material));
    part->topology = topology_of(json, &source->json);
    part->is_reversed =
        part->topology == IBL_TOPOLOGY_TRIANGLES && is_clockwise(loader, json, &source->json);
    part->is_flat = ibl_babylon_flag(json, "useFlatShading", false);
    part->has_encoded_colors = whole->colors && (*material)->shading == IBL_SHADING_BLINN_PHONG;
    part->has_vertex_alpha = usage.has_vertex_alpha;
    return IBL_OK;
}

static bool has_same_cut(const geometry *shared, size_t place, const cut *part)
{
    /* Cuts come from zeroed memory, so their padding is equal too. */
    return shared->mesh && place < shared->mesh->primitive_count &&
           memcmp(&shared->cuts[place], part, sizeof *part) == 0;
}

static ibl_status make_mesh(ibl_babylon *loader, const ibl_json *json, geometry *shared,
                            const ibl_babylon_submesh *submeshes, size_t submesh_count,
                            bool is_mirrored)
{
    cut *cuts = ibl_scene_scratch(loader->builder, submesh_count, sizeof *cuts);
    const ibl_material **materials =
        ibl_scene_scratch(loader->builder, submesh_count, sizeof(void *));
    if (!cuts || !materials)
        return IBL_ERROR_MEMORY;
    size_t count = 0, unchanged = 0;
    for (size_t i = 0; i < submesh_count; i++) {
        IBL_TRY(plan_cut(loader, json, &shared->vertices.whole, &submeshes[i], &cuts[count],
                         &materials[count]));
        /* A skin, unlike a node, does not turn faces over when it mirrors them. */
        cuts[count].is_reversed ^= is_mirrored && cuts[count].topology == IBL_TOPOLOGY_TRIANGLES &&
                                   shared->vertices.whole.joints[0] &&
                                   ibl_babylon_has_skeleton(loader, json);
        if (has_same_cut(shared, count, &cuts[count]))
            unchanged += shared->mesh->primitives[count].material == materials[count];
        count += cuts[count].count > 0;
    }
    if (shared->mesh && unchanged == count && count == shared->mesh->primitive_count)
        return IBL_OK;
    ibl_mesh *mesh = ibl_scene_add_mesh(loader->builder, ibl_babylon_text(json, "name"), count);
    if (!mesh)
        return IBL_ERROR_MEMORY;
    mesh->target_count = shared->vertices.target_count;
    mesh->target_names = shared->vertices.target_names;
    for (size_t i = 0; i < count; i++) {
        if (has_same_cut(shared, i, &cuts[i]))
            mesh->primitives[i] = shared->mesh->primitives[i];
        else
            IBL_TRY(cut_primitive(loader, json, shared, cuts[i], &mesh->primitives[i]));
        mesh->primitives[i].material = materials[i];
    }
    shared->mesh = mesh;
    shared->cuts = cuts;
    return IBL_OK;
}

static ibl_status load_drawn_mesh(ibl_babylon *loader, const ibl_json *json, geometry *shared,
                                  bool is_mirrored, const ibl_mesh **mesh)
{
    if (!shared->is_read)
        IBL_TRY(ibl_babylon_read_vertices(loader, &shared->json, &shared->vertices));
    shared->is_read = true;
    ibl_babylon_vertices own = shared->vertices;
    if (!own.whole.positions)
        return IBL_OK;
    IBL_TRY(ibl_babylon_read_submeshes(loader, json, &own));
    IBL_TRY(ibl_babylon_read_morphs(loader, json, &own));
    geometry morphed = {.vertices = own};
    if (own.target_count)
        shared = &morphed;
    const ibl_babylon_submesh all = {.vertex_count = own.whole.positions->count,
                                     .index_count =
                                         own.whole.indices ? own.whole.indices->count : 0};
    IBL_TRY(make_mesh(loader, json, shared, own.submesh_count ? own.submeshes : &all,
                      IBL_MAX(own.submesh_count, 1), is_mirrored));
    *mesh = shared->mesh;
    return IBL_OK;
}

ibl_status ibl_babylon_load_mesh(ibl_babylon *loader, const ibl_json *json, bool is_mirrored,
                                 const ibl_mesh **mesh)
{
    *mesh = NULL;
    if (ibl_json_float(json, "visibility", 1) <= 0)
        return IBL_OK;
    const ibl_json sky =
        ibl_json_get(&ibl_babylon_material_of(loader, json, 0)->json, "reflectionTexture");
    if (ibl_babylon_mode(&sky, "coordinatesMode", 0) == IBL_BABYLON_SKYBOX_MODE &&
        ibl_babylon_is_environment(&sky))
        return ibl_babylon_offer_environment(loader, &sky, true);

    geometry *shared = ibl_babylon_find(&loader->geometries, json, "geometryUniqueId");
    if (!shared)
        shared = ibl_babylon_find(&loader->geometries, json, "geometryId");
    geometry inline_geometry = {.json = *json};
    IBL_TRY(load_drawn_mesh(loader, json, shared ? shared : &inline_geometry, is_mirrored, mesh));
    if (!shared && !*mesh && *ibl_babylon_text(json, "geometryId"))
        return ibl_scene_warn(loader->builder,
                              "mesh \"%.80s\" is left out: there is no vertex data \"%.80s\"",
                              ibl_babylon_text(json, "name"), ibl_babylon_text(json, "geometryId"));
    return IBL_OK;
}
