/* Makes a surface ready to draw: a primitive of triangles for each material's faces, whose vertices
 * are its points, split wherever a primvar differs between their corners. */

#include "usd/blend.h"

#define HOLE UINT32_MAX
#define MOST_COMPARISONS 16 /* with a point's earlier vertices */
#define NO_COLOR 0.18f

enum {
    POINTS,
    NORMALS,
    COLORS,
    OPACITIES,
    JOINTS,
    WEIGHTS,
    UVS,
    SOURCE_COUNT = UVS + IBL_MAX_UV_SETS
};

typedef struct vertex {
    uint32_t face, corner;
    uint32_t older; /* one more than the previous vertex of the same point, or 0 */
} vertex;

/* The faces of one material. */
typedef struct part {
    ibl_usd_object *material;
    uint32_t first_face, face_count; /* in `faces` */
    size_t triangle_count;
    uint32_t first_vertex, vertex_count;
    ibl_morph_target *targets;
} part;

typedef struct meshing {
    ibl_usd_importer *importer;
    ibl_usd_surface surface;
    part *parts;
    uint32_t part_count;
    uint32_t *faces;  /* in order of part */
    vertex *vertices; /* likewise */
    uint32_t vertex_count;
    uint32_t *newest;                      /* for each point, one more than its last vertex */
    uint32_t *face_scratch;                /* three numbers for each corner of the largest face */
    ibl_usd_primvar sources[SOURCE_COUNT]; /* of the current part */
} meshing;

static const float *element_of(const meshing *job, const ibl_usd_primvar *source, vertex at)
{
    const size_t indices[] = {[IBL_USD_PER_MESH] = 0,
                              [IBL_USD_PER_FACE] = at.face,
                              [IBL_USD_PER_POINT] = job->surface.corner_points[at.corner],
                              [IBL_USD_PER_CORNER] = at.corner};
    return (const float *)source->values + indices[source->rate] * source->width;
}

static ibl_status assign_faces(const meshing *job, const ibl_usd_object *object, const char *name,
                               uint32_t owner, uint32_t *owners)
{
    const ibl_usd_field faces = ibl_usd_get(object, name, IBL_USD_INTS, 1);
    bool in_range = true;
    for (uint32_t i = 0; i < faces.count; i++) {
        const uint32_t face = ((const uint32_t *)faces.data)[i];
        in_range &= face < job->surface.face_count;
        if (face < job->surface.face_count)
            owners[face] = owner;
    }
    return in_range ? IBL_OK
                    : ibl_scene_warn(job->importer->builder, "%s: some %s name no face",
                                     object->name, name);
}

/* The first part is for the faces of no subset. */
static ibl_status find_owners(meshing *job, uint32_t *owners)
{
    const ibl_usd_object *mesh = job->surface.object;
    job->parts[0].material = ibl_usd_link(mesh, "material", 0, IBL_USD_MATERIAL);
    for (uint32_t i = 1; i < job->part_count; i++) {
        const ibl_usd_object *subset = ibl_usd_link(mesh, "subsets", i - 1, IBL_USD_SUBSET);
        job->parts[i].material = ibl_usd_link(subset, "material", 0, IBL_USD_MATERIAL);
        if (subset)
            IBL_TRY(assign_faces(job, subset, "indices", i, owners));
    }
    return assign_faces(job, mesh, "holeIndices", HOLE, owners);
}

static ibl_status sort_into_parts(meshing *job)
{
    ibl_usd_importer *importer = job->importer;
    const ibl_usd_surface *surface = &job->surface;
    job->part_count = ibl_usd_link_count(surface->object, "subsets") + 1;
    job->parts = ibl_scene_scratch(importer->builder, job->part_count, sizeof *job->parts);
    job->faces = ibl_scene_scratch(importer->builder, surface->face_count, sizeof *job->faces);
    uint32_t *owners = ibl_scene_scratch(importer->builder, surface->face_count, sizeof *owners);
    if (!job->parts || !job->faces || !owners)
        return IBL_ERROR_MEMORY;
    IBL_TRY(find_owners(job, owners));

    uint32_t largest_face = 0;
    for (uint32_t face = 0; face < surface->face_count; face++) {
        const uint32_t size = ibl_usd_face_size(surface, face);
        if (size < 3)
            owners[face] = HOLE;
        if (owners[face] == HOLE)
            continue;
        job->parts[owners[face]].face_count++;
        job->parts[owners[face]].triangle_count += size - 2;
        largest_face = IBL_MAX(largest_face, size);
    }
    for (uint32_t i = 0, end = 0; i < job->part_count; i++)
        job->parts[i].first_face = end += job->parts[i].face_count;
    for (uint32_t face = surface->face_count; face-- > 0;)
        if (owners[face] != HOLE)
            job->faces[--job->parts[owners[face]].first_face] = face;

    const uint32_t all_parts = job->part_count;
    job->part_count = 0;
    for (uint32_t i = 0; i < all_parts; i++)
        if (job->parts[i].face_count)
            job->parts[job->part_count++] = job->parts[i];
    job->face_scratch = ibl_scene_scratch(importer->builder, largest_face, sizeof(uint32_t[3]));
    return job->face_scratch ? IBL_OK : IBL_ERROR_MEMORY;
}

static ibl_status find_sources(meshing *job, const ibl_usd_material *material)
{
    static const float no_color[3] = {NO_COLOR, NO_COLOR, NO_COLOR};
    ibl_usd_importer *importer = job->importer;
    const ibl_usd_surface *surface = &job->surface;
    ibl_usd_primvar *sources = job->sources;
    memset(sources, 0, sizeof job->sources);
    sources[POINTS] = (ibl_usd_primvar){surface->points, 3, IBL_USD_PER_POINT};
    sources[NORMALS] = surface->normals;
    sources[UVS] = surface->uvs;
    if (material->color_name)
        sources[COLORS] = (ibl_usd_primvar){no_color, 3, IBL_USD_PER_MESH};
    for (uint32_t set = 0; set < material->uv_count; set++) {
        sources[UVS + set] = surface->uvs;
        IBL_TRY(ibl_usd_find_primvar(importer, surface, material->uv_names[set], IBL_USD_FLOATS, 2,
                                     &sources[UVS + set]));
    }
    IBL_TRY(ibl_usd_find_primvar(importer, surface, material->color_name, IBL_USD_FLOATS, 3,
                                 &sources[COLORS]));
    IBL_TRY(ibl_usd_find_primvar(importer, surface, material->opacity_name, IBL_USD_FLOATS, 1,
                                 &sources[OPACITIES]));
    IBL_TRY(ibl_usd_find_primvar(importer, surface, "skel:jointIndices", IBL_USD_INTS, 1,
                                 &sources[JOINTS]));
    return ibl_usd_find_primvar(importer, surface, "skel:jointWeights", IBL_USD_FLOATS, 1,
                                &sources[WEIGHTS]);
}

static bool are_alike(const meshing *job, vertex a, vertex b)
{
    for (const ibl_usd_primvar *source = job->sources; source < job->sources + SOURCE_COUNT;
         source++)
        if ((source->rate == IBL_USD_PER_FACE || source->rate == IBL_USD_PER_CORNER) &&
            memcmp(element_of(job, source, a), element_of(job, source, b),
                   source->width * sizeof(float)) != 0)
            return false;
    return true;
}

/* Counted from the part's first. */
static uint32_t vertex_at(meshing *job, const part *own, uint32_t face, uint32_t corner)
{
    uint32_t *newest = &job->newest[job->surface.corner_points[corner]];
    const vertex wanted = {face, corner, *newest};
    uint32_t candidate = *newest;
    for (int i = 0; i < MOST_COMPARISONS && candidate > own->first_vertex; i++) {
        if (are_alike(job, job->vertices[candidate - 1], wanted))
            return candidate - 1 - own->first_vertex;
        candidate = job->vertices[candidate - 1].older;
    }
    job->vertices[job->vertex_count] = wanted;
    *newest = ++job->vertex_count;
    return job->vertex_count - 1 - own->first_vertex;
}

static void index_part(meshing *job, part *own, uint32_t *indices)
{
    own->first_vertex = job->vertex_count;
    for (uint32_t i = 0; i < own->face_count; i++) {
        const uint32_t face = job->faces[own->first_face + i];
        const uint32_t size = ibl_usd_face_size(&job->surface, face);
        uint32_t *vertices = job->face_scratch;
        for (uint32_t k = 0; k < size; k++)
            vertices[k] = vertex_at(job, own, face, job->surface.face_starts[face] + k);
        ibl_usd_triangulate(&job->surface, face, vertices + size, indices);
        for (uint32_t k = 0; k < 3 * (size - 2); k++, indices++)
            *indices = vertices[*indices];
    }
    own->vertex_count = job->vertex_count - own->first_vertex;
}

/* Gives the accessor's data, to be filled; NULL when out of memory. */
static void *add_attribute(const meshing *job, size_t count, ibl_component component,
                           uint32_t components, const ibl_accessor **accessor)
{
    ibl_scene_builder *builder = job->importer->builder;
    const size_t size = component == IBL_COMPONENT_UINT16 ? 2 : 4;
    void *data = ibl_scene_alloc_raw(builder, count, components * size);
    *accessor =
        data ? ibl_scene_add_accessor(builder, data, (uint32_t)count, component, components) : NULL;
    return *accessor ? data : NULL;
}

static float *gather(const meshing *job, const part *own, const ibl_usd_primvar *source,
                     uint32_t components, const ibl_accessor **accessor)
{
    float *values =
        add_attribute(job, own->vertex_count, IBL_COMPONENT_FLOAT, components, accessor);
    for (size_t i = 0; values && i < own->vertex_count; i++) {
        const float *element = element_of(job, source, job->vertices[own->first_vertex + i]);
        for (uint32_t k = 0; k < components; k++)
            values[i * components + k] = element[k];
    }
    return values;
}

static ibl_status add_uvs(const meshing *job, const part *own, ibl_primitive *primitive)
{
    for (int set = 0; set < IBL_MAX_UV_SETS && job->sources[UVS + set].values; set++) {
        float *uvs = gather(job, own, &job->sources[UVS + set], 2, &primitive->uvs[set]);
        if (!uvs)
            return IBL_ERROR_MEMORY;
        for (size_t i = 0; i < own->vertex_count; i++)
            uvs[2 * i + 1] = 1 - uvs[2 * i + 1];
    }
    return IBL_OK;
}

static ibl_status add_colors(const meshing *job, const part *own, ibl_primitive *primitive,
                             bool *translucent)
{
    const ibl_usd_primvar *colors = &job->sources[COLORS], *opacities = &job->sources[OPACITIES];
    if (!colors->values && !opacities->values)
        return IBL_OK;
    float(*rgba)[4] =
        add_attribute(job, own->vertex_count, IBL_COMPONENT_FLOAT, 4, &primitive->colors);
    if (!rgba)
        return IBL_ERROR_MEMORY;
    for (uint32_t i = 0; i < own->vertex_count; i++) {
        const vertex at = job->vertices[own->first_vertex + i];
        for (int k = 0; k < 3; k++)
            rgba[i][k] = colors->values ? element_of(job, colors, at)[k] : 1;
        rgba[i][3] = opacities->values ? *element_of(job, opacities, at) : 1;
        *translucent |= rgba[i][3] < 1;
    }
    return IBL_OK;
}

static ibl_status add_influences(const meshing *job, const part *own, ibl_primitive *primitive)
{
    const ibl_usd_primvar *joints = &job->sources[JOINTS], *weights = &job->sources[WEIGHTS];
    const uint32_t count = IBL_MIN(IBL_MIN(joints->width, weights->width), 4 * IBL_MAX_JOINT_SETS);
    if (IBL_MIN(joints->width, weights->width) > count)
        IBL_TRY(ibl_scene_warn(job->importer->builder, "%s keeps only %u joints for each point",
                               job->surface.object->name, count));
    for (uint32_t set = 0; 4 * set < count; set++) {
        uint16_t(*set_joints)[4] =
            add_attribute(job, own->vertex_count, IBL_COMPONENT_UINT16, 4, &primitive->joints[set]);
        float(*set_weights)[4] =
            add_attribute(job, own->vertex_count, IBL_COMPONENT_FLOAT, 4, &primitive->weights[set]);
        if (!set_joints || !set_weights)
            return IBL_ERROR_MEMORY;
        for (uint32_t i = 0; i < own->vertex_count; i++) {
            const vertex at = job->vertices[own->first_vertex + i];
            const uint32_t *own_joints = (const uint32_t *)element_of(job, joints, at);
            for (uint32_t k = 0, n = 4 * set; k < 4; k++, n++) {
                set_joints[i][k] = n < count ? (uint16_t)IBL_MIN(own_joints[n], UINT16_MAX) : 0;
                set_weights[i][k] = n < count ? element_of(job, weights, at)[n] : 0;
            }
        }
    }
    return IBL_OK;
}

static ibl_status add_primitive(meshing *job, part *own, ibl_primitive *primitive)
{
    ibl_usd_material *material = NULL;
    IBL_TRY(ibl_usd_use_material(job->importer, own->material, &material));
    IBL_TRY(find_sources(job, material));
    uint32_t *indices =
        add_attribute(job, 3 * own->triangle_count, IBL_COMPONENT_UINT32, 1, &primitive->indices);
    if (!indices)
        return IBL_ERROR_MEMORY;
    index_part(job, own, indices);
    if (!gather(job, own, &job->sources[POINTS], 3, &primitive->positions) ||
        (job->sources[NORMALS].values &&
         !gather(job, own, &job->sources[NORMALS], 3, &primitive->normals)))
        return IBL_ERROR_MEMORY;
    bool translucent = false;
    IBL_TRY(add_uvs(job, own, primitive));
    IBL_TRY(add_colors(job, own, primitive, &translucent));
    IBL_TRY(add_influences(job, own, primitive));
    primitive->material =
        ibl_usd_material_variant(job->importer, material, job->surface.double_sided, translucent);
    return primitive->material ? IBL_OK : IBL_ERROR_MEMORY;
}

static ibl_status add_target(const meshing *job, ibl_usd_blend *blend, ibl_mesh *mesh,
                             uint32_t index)
{
    const ibl_usd_object *shape =
        ibl_usd_link(job->surface.object, "blendShapes", index, IBL_USD_BLEND_SHAPE);
    mesh->target_names[index] = shape ? shape->name : NULL;
    IBL_TRY(ibl_usd_blend_read(job->importer, &job->surface, shape, blend));
    const ibl_usd_primvar offsets = {blend->offsets, 3, IBL_USD_PER_POINT};
    const ibl_usd_primvar normal_offsets = {blend->normal_offsets, 3, IBL_USD_PER_POINT};
    for (const part *own = job->parts; own < job->parts + job->part_count; own++) {
        ibl_morph_target *target = &own->targets[index];
        if (!gather(job, own, &offsets, 3, &target->positions) ||
            (job->surface.normals.values &&
             !gather(job, own, &normal_offsets, 3, &target->normals)))
            return IBL_ERROR_MEMORY;
    }
    return IBL_OK;
}

static ibl_status add_targets(const meshing *job, ibl_mesh *mesh)
{
    ibl_usd_importer *importer = job->importer;
    const uint32_t count = ibl_usd_link_count(job->surface.object, "blendShapes");
    if (!count || !ibl_usd_text_is(job->surface.object, "type", "Mesh"))
        return IBL_OK;
    mesh->target_count = count;
    mesh->target_names = ibl_scene_alloc(importer->builder, count, sizeof *mesh->target_names);
    if (!mesh->target_names)
        return IBL_ERROR_MEMORY;
    for (uint32_t i = 0; i < job->part_count; i++) {
        mesh->primitives[i].targets = job->parts[i].targets =
            ibl_scene_alloc(importer->builder, count, sizeof(ibl_morph_target));
        if (!job->parts[i].targets)
            return IBL_ERROR_MEMORY;
    }
    ibl_usd_blend blend;
    IBL_TRY(ibl_usd_blend_prepare(importer, &job->surface, &blend));
    for (uint32_t i = 0; i < count; i++)
        IBL_TRY(add_target(job, &blend, mesh, i));
    return IBL_OK;
}

ibl_status ibl_usd_add_mesh(ibl_usd_importer *importer, ibl_usd_object *object)
{
    meshing job = {.importer = importer};
    const ibl_usd_surface *surface = &job.surface;
    IBL_TRY(ibl_usd_read_surface(importer, object, &job.surface));
    if (surface->face_count)
        IBL_TRY(sort_into_parts(&job));
    if (!job.part_count)
        return IBL_OK;
    job.vertices = ibl_scene_scratch(importer->builder, surface->face_starts[surface->face_count],
                                     sizeof(vertex));
    job.newest = ibl_scene_scratch(importer->builder, surface->point_count, sizeof *job.newest);
    ibl_mesh *mesh = object->made =
        ibl_scene_add_mesh(importer->builder, ibl_usd_short_name(object), job.part_count);
    if (!job.vertices || !job.newest || !mesh)
        return IBL_ERROR_MEMORY;
    for (uint32_t i = 0; i < job.part_count; i++)
        IBL_TRY(add_primitive(&job, &job.parts[i], &mesh->primitives[i]));
    return add_targets(&job, mesh);
}
