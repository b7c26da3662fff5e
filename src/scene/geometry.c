/* A primitive as tight float arrays and a plain list of indices. */
#include "base/parallel.h"
#include "scene/accessor.h"
#include "scene/matrix.h"
#include "scene/model.h"

#include <cglm/vec3.h>
#include <string.h>

#define SPARE_BYTES 16
#define VERTICES_PER_TASK (64 * IBL_VERTEX_BLOCK)
#define STREAM_COUNT (4 + IBL_MAX_UV_SETS)

/* One of a geometry's vertex arrays. */
typedef struct stream {
    float **values;
    uint32_t width;
} stream;

static stream stream_of(ibl_geometry *geometry, int index)
{
    const stream named[] = {{&geometry->positions, 3},
                            {&geometry->normals, 3},
                            {&geometry->tangents, 4},
                            {&geometry->colors, 4}};
    return index < 4 ? named[index] : (stream){&geometry->uvs[index - 4], 2};
}

void *ibl_geometry_array(ibl_context *context, size_t count, size_t width)
{
    uint32_t *words = ibl_alloc(context, count * width + SPARE_BYTES / 4, 4);
    if (words)
        memset(words + count * width, 0, SPARE_BYTES);
    return words;
}

ibl_status ibl_geometry_gather(ibl_context *context, ibl_geometry *geometry,
                               const uint32_t *sources, uint32_t count)
{
    float *gathered[STREAM_COUNT] = {0};
    bool complete = true;
    for (int s = 0; s < STREAM_COUNT && complete; s++) {
        const stream old = stream_of(geometry, s);
        if (*old.values)
            complete = (gathered[s] = ibl_geometry_array(context, count, old.width)) != NULL;
    }
    for (int s = 0; s < STREAM_COUNT; s++) {
        const stream old = stream_of(geometry, s);
        if (!complete || !gathered[s]) {
            ibl_free(context, gathered[s]);
            continue;
        }
        for (size_t i = 0; i < count; i++) /* the spare bytes allow one size of copy */
            memcpy(gathered[s] + i * old.width, *old.values + (size_t)sources[i] * old.width,
                   SPARE_BYTES);
        ibl_free(context, *old.values);
        *old.values = gathered[s];
    }
    if (complete)
        geometry->vertex_count = count;
    return complete ? IBL_OK : IBL_ERROR_MEMORY;
}

static uint32_t element_count(const ibl_primitive *primitive)
{
    return (primitive->indices ? primitive->indices : primitive->positions)->count;
}

uint64_t ibl_primitive_triangle_count(const ibl_primitive *primitive)
{
    const uint32_t count = element_count(primitive);
    switch (primitive->topology) {
    case IBL_TOPOLOGY_TRIANGLES:
        return count / 3;
    case IBL_TOPOLOGY_TRIANGLE_STRIP:
    case IBL_TOPOLOGY_TRIANGLE_FAN:
        return count < 3 ? 0 : count - 2;
    default:
        return 0;
    }
}

static size_t listed_index_count(const ibl_primitive *primitive)
{
    const size_t count = element_count(primitive);
    switch (primitive->topology) {
    case IBL_TOPOLOGY_POINTS:
        return count;
    case IBL_TOPOLOGY_LINES:
        return count / 2 * 2;
    case IBL_TOPOLOGY_LINE_LOOP:
        return count < 2 ? 0 : count * 2;
    case IBL_TOPOLOGY_LINE_STRIP:
        return count < 2 ? 0 : (count - 1) * 2;
    default:
        return ibl_primitive_triangle_count(primitive) * 3;
    }
}

static ibl_topology listed_topology(ibl_topology topology)
{
    if (topology == IBL_TOPOLOGY_POINTS)
        return topology;
    return topology >= IBL_TOPOLOGY_LINES ? IBL_TOPOLOGY_LINES : IBL_TOPOLOGY_TRIANGLES;
}

/* Which element of a strip, fan or loop of `count` elements is entry i of its list. */
static size_t listed_element(ibl_topology topology, size_t i, uint32_t count)
{
    const size_t triangle = i / 3, corner = i % 3;
    switch (topology) {
    case IBL_TOPOLOGY_TRIANGLE_STRIP:
        return triangle + (triangle % 2 && corner ? 3 - corner : corner);
    case IBL_TOPOLOGY_TRIANGLE_FAN:
        return corner == 2 ? 0 : triangle + corner + 1;
    default:
        return (i + 1) / 2 % count;
    }
}

static ibl_status list_indices(ibl_context *context, const ibl_primitive *primitive,
                               ibl_geometry *geometry)
{
    const uint32_t count = element_count(primitive);
    uint32_t *elements = ibl_geometry_array(context, count, 1);
    if (!elements)
        return IBL_ERROR_MEMORY;
    if (primitive->indices)
        ibl_accessor_read_integers(primitive->indices, 0, count, elements);
    else
        for (uint32_t i = 0; i < count; i++)
            elements[i] = i;

    geometry->topology = listed_topology(primitive->topology);
    geometry->index_count = listed_index_count(primitive);
    if (geometry->topology == primitive->topology) {
        geometry->indices = elements;
        return IBL_OK;
    }
    geometry->indices = ibl_geometry_array(context, geometry->index_count, 1);
    for (size_t i = 0; geometry->indices && i < geometry->index_count; i++)
        geometry->indices[i] = elements[listed_element(primitive->topology, i, count)];
    ibl_free(context, elements);
    return geometry->indices ? IBL_OK : IBL_ERROR_MEMORY;
}

typedef struct vertex_job {
    const ibl_primitive *primitive;
    const ibl_scene_node *node;
    const ibl_geometry *geometry;
    atomic_bool lacks_a_normal;
} vertex_job;

static float *from_vertex(float *values, size_t first, uint32_t width)
{
    return values ? values + first * width : NULL;
}

static void keep_finite(float *values, size_t count)
{
    for (size_t i = 0; values && i < count; i++)
        values[i] = fabsf(values[i]) < INFINITY ? values[i] : 0;
}

static void clean_block(vertex_job *job, const ibl_vertex_block *block)
{
    keep_finite(block->positions, block->count * 3);
    keep_finite(block->colors, block->count * 4);
    for (int set = 0; set < IBL_MAX_UV_SETS; set++)
        keep_finite(block->uvs[set], block->count * 2);
    for (uint32_t i = 0; block->normals && i < block->count; i++)
        if (!ibl_normalize(block->normals + i * 3)) {
            glm_vec3_zero(block->normals + i * 3);
            atomic_store_explicit(&job->lacks_a_normal, true, memory_order_relaxed);
        }
    for (uint32_t i = 0; block->tangents && i < block->count; i++) {
        float *tangent = block->tangents + i * 4;
        if (!ibl_normalize(tangent))
            glm_vec3_copy(GLM_XUP, tangent);
        tangent[3] = tangent[3] < 0 ? -1 : 1;
    }
}

static ibl_status read_vertex_range(void *data, size_t index, uint32_t worker)
{
    (void)worker;
    vertex_job *job = data;
    const ibl_geometry *geometry = job->geometry;
    const size_t end = IBL_MIN((index + 1) * VERTICES_PER_TASK, geometry->vertex_count);
    for (size_t first = index * VERTICES_PER_TASK; first < end; first += IBL_VERTEX_BLOCK) {
        ibl_vertex_block block = {.first = (uint32_t)first,
                                  .count = (uint32_t)IBL_MIN(end - first, IBL_VERTEX_BLOCK),
                                  .positions = from_vertex(geometry->positions, first, 3),
                                  .normals = from_vertex(geometry->normals, first, 3),
                                  .tangents = from_vertex(geometry->tangents, first, 4),
                                  .colors = from_vertex(geometry->colors, first, 4)};
        for (int set = 0; set < IBL_MAX_UV_SETS; set++)
            block.uvs[set] = from_vertex(geometry->uvs[set], first, 2);
        ibl_read_posed_vertices(job->primitive, job->node, &block);
        clean_block(job, &block);
    }
    return IBL_OK;
}

static ibl_status allocate_vertices(ibl_context *context, const ibl_primitive *primitive,
                                    ibl_geometry *geometry)
{
    /* Tangents mean nothing without the normals that they were made for. */
    const ibl_accessor *sources[STREAM_COUNT] = {primitive->positions, primitive->normals,
                                                 primitive->normals ? primitive->tangents : NULL,
                                                 primitive->colors};
    memcpy(sources + 4, primitive->uvs, sizeof primitive->uvs);
    geometry->vertex_count = primitive->positions->count;
    for (int s = 0; s < STREAM_COUNT; s++) {
        const stream made = stream_of(geometry, s);
        if (sources[s] &&
            !(*made.values = ibl_geometry_array(context, geometry->vertex_count, made.width)))
            return IBL_ERROR_MEMORY;
    }
    return IBL_OK;
}

/* Gives each corner whose normal is zero that of its triangle. */
static void fill_normals_from_faces(ibl_geometry *geometry)
{
    vec3 *positions = (vec3 *)geometry->positions, *normals = (vec3 *)geometry->normals;
    for (size_t i = 0; i < geometry->index_count; i += 3) {
        const uint32_t *corners = geometry->indices + i;
        vec3 first_edge, second_edge, normal;
        glm_vec3_sub(positions[corners[1]], positions[corners[0]], first_edge);
        glm_vec3_sub(positions[corners[2]], positions[corners[0]], second_edge);
        glm_vec3_cross(first_edge, second_edge, normal);
        if (!ibl_normalize(normal))
            continue;
        for (int c = 0; c < 3; c++)
            if (glm_vec3_eq(normals[corners[c]], 0))
                glm_vec3_copy(normal, normals[corners[c]]);
    }
    for (uint32_t i = 0; i < geometry->vertex_count; i++)
        if (glm_vec3_eq(normals[i], 0))
            glm_vec3_copy(GLM_YUP, normals[i]);
}

/* One vertex for each corner, with a zero normal. */
static ibl_status separate_faces(ibl_context *context, ibl_geometry *geometry)
{
    const size_t count = geometry->index_count;
    IBL_TRY(ibl_geometry_gather(context, geometry, geometry->indices, (uint32_t)count));
    for (size_t i = 0; i < count; i++)
        geometry->indices[i] = (uint32_t)i;
    geometry->normals = ibl_geometry_array(context, count, 3);
    if (!geometry->normals)
        return IBL_ERROR_MEMORY;
    memset(geometry->normals, 0, count * sizeof(vec3));
    return IBL_OK;
}

static ibl_status build_geometry(ibl_context *context, const ibl_primitive *primitive,
                                 const ibl_scene_node *node, ibl_geometry *geometry)
{
    IBL_TRY(list_indices(context, primitive, geometry));
    IBL_TRY(allocate_vertices(context, primitive, geometry));
    vertex_job job = {.primitive = primitive, .node = node, .geometry = geometry};
    const size_t tasks = IBL_DIV_UP((size_t)geometry->vertex_count, VERTICES_PER_TASK);
    IBL_TRY(ibl_run_loop(context,
                         &(ibl_loop){.task = read_vertex_range, .data = &job, .count = tasks}));
    if (geometry->topology != IBL_TOPOLOGY_TRIANGLES)
        return IBL_OK;

    if (!primitive->normals)
        IBL_TRY(separate_faces(context, geometry));
    if (!primitive->normals || job.lacks_a_normal)
        fill_normals_from_faces(geometry);
    const ibl_material_map *const *maps = primitive->material->maps;
    const ibl_material_map *normal_map =
        maps[IBL_MAP_NORMAL] ? maps[IBL_MAP_NORMAL] : maps[IBL_MAP_CLEARCOAT_NORMAL];
    if (normal_map && !geometry->tangents && geometry->uvs[normal_map->uv_set])
        return ibl_geometry_make_tangents(context, geometry, normal_map->uv_set);
    return IBL_OK;
}

ibl_status ibl_primitive_geometry(ibl_context *context, const ibl_primitive *primitive,
                                  const ibl_scene_node *node, ibl_geometry *geometry)
{
    *geometry = (ibl_geometry){0};
    if (node && (!node->mesh || primitive < node->mesh->primitives ||
                 primitive >= node->mesh->primitives + node->mesh->primitive_count))
        return ibl_fail(context, IBL_ERROR_ARGUMENT, "the node does not carry the primitive");
    const ibl_status status = build_geometry(context, primitive, node, geometry);
    if (status != IBL_OK)
        ibl_geometry_free(context, geometry);
    return status;
}

void ibl_geometry_free(ibl_context *context, ibl_geometry *geometry)
{
    for (int s = 0; s < STREAM_COUNT; s++)
        ibl_free(context, *stream_of(geometry, s).values);
    ibl_free(context, geometry->indices);
    *geometry = (ibl_geometry){0};
}
