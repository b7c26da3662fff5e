/* Tangents that match MikkTSpace (Mikkelsen, "Simulation of Wrinkled Surfaces Revisited", 2008),
 * the basis that normal maps are baked in.
 *
 * Vertices equal in position, normal and UV are one point. Around a point, triangles that share an
 * edge and are mirrored alike in UV space form a fan. A fan's tangent is the sum of its triangles'
 * directions of rising u, each flattened against the normal and weighted by its angle at the point.
 * A vertex that lies in several fans is split. */
#include "base/parallel.h"
#include "scene/matrix.h"
#include "scene/model.h"

#include <cglm/vec3.h>
#include <string.h>

#define NONE UINT32_MAX
#define TRIANGLES_PER_TASK 4096
#define LOOKAHEAD 16 /* vertices whose slots are being fetched */

typedef enum facing {
    FACING_UPRIGHT, /* anticlockwise in the picture, where v runs down */
    FACING_MIRRORED,
    FACING_ANY,       /* no area in UV space: joins the first fan that reaches it */
    FACING_COLLAPSED, /* two corners in one place: joins no fan */
    FACING_ADOPTED    /* added to the facing that a fan gave it; it still starts none */
} facing;

typedef struct corner {
    vec3 share; /* of its fan's tangent */
    uint32_t next_at_point;
    uint32_t neighbors[2]; /* the corners at its point across its outgoing and incoming edge */
    uint32_t next_pending; /* in a list of unmatched edges, and later in its fan */
    uint32_t vertex;       /* after splitting; NONE until its fan is found */
} corner;

typedef struct vertex {
    uint32_t point;        /* the first vertex that equals it */
    uint32_t first_corner; /* of the point */
    uint32_t first_edge;   /* unmatched, from this point to the one being worked on */
    uint32_t fan, copy;    /* the last fan that used the vertex, and which copy it got */
} vertex;

typedef struct mesh {
    const ibl_geometry *geometry;
    const float *uvs;
    corner *corners;
    vertex *vertices;
    uint8_t *facings;
    uint32_t *sources; /* the original of each vertex after splitting */
    vec4 *tangents;
    uint32_t split_count;
} mesh;

static float *position_of(const mesh *m, uint32_t index)
{
    return m->geometry->positions + (size_t)index * 3;
}

static float *normal_of(const mesh *m, uint32_t index)
{
    return m->geometry->normals + (size_t)index * 3;
}

static void read_key(const mesh *m, uint32_t index, uint32_t key[8])
{
    float values[8];
    memcpy(values, position_of(m, index), sizeof(vec3));
    memcpy(values + 3, normal_of(m, index), sizeof(vec3));
    memcpy(values + 6, m->uvs + (size_t)index * 2, sizeof(vec2));
    for (int i = 0; i < 8; i++)
        values[i] += 0.0f; /* -0 becomes 0 */
    memcpy(key, values, sizeof values);
}

static uint32_t hash_vertex(const mesh *m, uint32_t index)
{
    uint32_t key[8];
    uint64_t hash = 0;
    read_key(m, index, key);
    for (int k = 0; k < 8; k++)
        hash = (hash ^ (hash >> 32) ^ key[k]) * 0x9E3779B97F4A7C15u;
    return (uint32_t)(hash >> 32);
}

static bool same_point(const mesh *m, uint32_t a, uint32_t b)
{
    uint32_t keys[2][8];
    read_key(m, a, keys[0]);
    read_key(m, b, keys[1]);
    return memcmp(keys[0], keys[1], sizeof keys[0]) == 0;
}

static ibl_status weld_points(ibl_context *context, mesh *m)
{
    const uint32_t count = m->geometry->vertex_count;
    const uint64_t slots = (uint64_t)count * 2 + 1;
    uint32_t *table = ibl_alloc(context, slots + count + LOOKAHEAD, sizeof *table);
    if (!table)
        return IBL_ERROR_MEMORY;
    memset(table, 0xFF, slots * sizeof *table);
    uint32_t *hashes = table + slots;
    for (uint32_t i = 0; i < count + LOOKAHEAD; i++)
        hashes[i] = i < count ? hash_vertex(m, i) : 0;
    for (uint32_t i = 0; i < count; i++) {
        __builtin_prefetch(&table[hashes[i + LOOKAHEAD] * slots >> 32]);
        size_t slot = hashes[i] * slots >> 32;
        while (table[slot] != NONE &&
               (hashes[table[slot]] != hashes[i] || !same_point(m, i, table[slot])))
            slot = slot + 1 == slots ? 0 : slot + 1;
        if (table[slot] == NONE)
            table[slot] = i;
        m->vertices[i] = (vertex){table[slot], NONE, NONE, NONE, i};
        m->sources[i] = i;
        memcpy(m->tangents[i], (vec4){1, 0, 0, 1}, sizeof(vec4));
    }
    ibl_free(context, table);
    return IBL_OK;
}

static inline void flatten(vec3 direction, vec3 normal, vec3 flat)
{
    glm_vec3_copy(direction, flat);
    glm_vec3_muladds(normal, -glm_vec3_dot(normal, direction), flat);
    if (!ibl_normalize(flat))
        glm_vec3_zero(flat);
}

static facing find_rising_u(const mesh *m, const uint32_t indices[3], vec3 edges[3], vec3 rising_u)
{
    for (int c = 0; c < 3; c++)
        if (glm_vec3_eq(edges[c], 0))
            return FACING_COLLAPSED;
    const float *a = m->uvs + (size_t)indices[0] * 2, *b = m->uvs + (size_t)indices[1] * 2,
                *c = m->uvs + (size_t)indices[2] * 2;
    /* In double the products are exact, so that UVs along one line give no area. */
    const double area =
        (double)(b[0] - a[0]) * (c[1] - a[1]) - (double)(b[1] - a[1]) * (c[0] - a[0]);
    glm_vec3_scale(edges[0], c[1] - a[1], rising_u);
    glm_vec3_muladds(edges[2], b[1] - a[1], rising_u);
    if (!(fabs(area) > FLT_MIN) || !ibl_normalize(rising_u))
        return FACING_ANY;
    if (area < 0)
        glm_vec3_negate(rising_u);
    return area < 0 ? FACING_UPRIGHT : FACING_MIRRORED;
}

static void weigh_triangle(mesh *m, size_t triangle)
{
    const uint32_t *indices = m->geometry->indices + triangle * 3;
    vec3 edges[3], rising_u = {0};
    for (int c = 0; c < 3; c++)
        glm_vec3_sub(position_of(m, indices[(c + 1) % 3]), position_of(m, indices[c]), edges[c]);
    const facing side = find_rising_u(m, indices, edges, rising_u);
    m->facings[triangle] = (uint8_t)side;
    for (int c = 0; c < 3; c++) {
        corner *at = &m->corners[triangle * 3 + c];
        *at = (corner){.neighbors = {NONE, NONE}, .vertex = NONE};
        if (side >= FACING_ANY)
            continue;
        float *normal = normal_of(m, indices[c]);
        vec3 outgoing, incoming;
        flatten(edges[c], normal, outgoing);
        flatten(edges[(c + 2) % 3], normal, incoming);
        flatten(rising_u, normal, at->share);
        const float angle = acosf(glm_clamp(-glm_vec3_dot(outgoing, incoming), -1, 1));
        glm_vec3_scale(at->share, angle, at->share);
    }
}

static ibl_status weigh_triangles(void *data, size_t index, uint32_t worker)
{
    (void)worker;
    mesh *m = data;
    const size_t end = IBL_MIN((index + 1) * TRIANGLES_PER_TASK, m->geometry->index_count / 3);
    for (size_t triangle = index * TRIANGLES_PER_TASK; triangle < end; triangle++)
        weigh_triangle(m, triangle);
    return IBL_OK;
}

/* The point `steps` corners further round the triangle. */
static vertex *point_at(const mesh *m, uint32_t c, uint32_t steps)
{
    const uint32_t index = m->geometry->indices[c - c % 3 + (c + steps) % 3];
    return &m->vertices[m->vertices[index].point];
}

static void match_edges(mesh *m, uint32_t first_corner)
{
    corner *corners = m->corners;
    for (uint32_t c = first_corner; c != NONE; c = corners[c].next_at_point) {
        corners[c].next_pending = point_at(m, c, 2)->first_edge;
        point_at(m, c, 2)->first_edge = c;
    }
    for (uint32_t c = first_corner; c != NONE; c = corners[c].next_at_point) {
        const uint32_t other = point_at(m, c, 1)->first_edge;
        if (other == NONE)
            continue;
        point_at(m, c, 1)->first_edge = corners[other].next_pending;
        corners[c].neighbors[0] = other;
        corners[other].neighbors[1] = c;
    }
    for (uint32_t c = first_corner; c != NONE; c = corners[c].next_at_point)
        point_at(m, c, 2)->first_edge = NONE;
}

static void join_fan(mesh *m, uint32_t c, uint32_t fan)
{
    const uint32_t index = m->geometry->indices[c];
    vertex *original = &m->vertices[index];
    if (original->fan != NONE && original->fan != fan) {
        original->copy = m->split_count++;
        m->sources[original->copy] = index;
    }
    original->fan = fan;
    m->corners[c].vertex = original->copy;
}

static void build_fan(mesh *m, uint32_t seed)
{
    corner *corners = m->corners;
    const uint8_t side = m->facings[seed / 3];
    vec4 tangent = {0, 0, 0, side == FACING_UPRIGHT ? 1 : -1};
    glm_vec3_copy(corners[seed].share, tangent);
    join_fan(m, seed, seed);
    corners[seed].next_pending = NONE;
    uint32_t last = seed;
    for (int way = 0; way < 2; way++)
        for (uint32_t c = corners[seed].neighbors[way]; c != NONE && corners[c].vertex == NONE;
             c = corners[c].neighbors[way]) {
            if (m->facings[c / 3] == FACING_ANY)
                m->facings[c / 3] = FACING_ADOPTED + side;
            if (m->facings[c / 3] % FACING_ADOPTED != side)
                break;
            glm_vec3_add(tangent, corners[c].share, tangent);
            join_fan(m, c, seed);
            corners[c].next_pending = last;
            last = c;
        }
    if (!ibl_normalize(tangent))
        glm_vec3_copy(GLM_XUP, tangent);
    for (uint32_t c = last; c != NONE; c = corners[c].next_pending)
        memcpy(m->tangents[corners[c].vertex], tangent, sizeof tangent);
}

static void build_fans(mesh *m)
{
    const uint32_t corner_count = (uint32_t)m->geometry->index_count;
    for (uint32_t c = corner_count; c-- > 0;)
        if (m->facings[c / 3] != FACING_COLLAPSED) {
            m->corners[c].next_at_point = point_at(m, c, 0)->first_corner;
            point_at(m, c, 0)->first_corner = c;
        }
    for (uint32_t i = 0; i < m->geometry->vertex_count; i++)
        match_edges(m, m->vertices[i].first_corner);
    for (uint32_t c = 0; c < corner_count; c++)
        if (m->corners[c].vertex == NONE && m->facings[c / 3] < FACING_ANY)
            build_fan(m, c);
}

/* A corner in no fan keeps its vertex, and with it the tangent of another corner there, if any. */
static ibl_status store_tangents(ibl_context *context, const mesh *m, ibl_geometry *geometry)
{
    float *tangents = ibl_geometry_array(context, m->split_count, 4);
    if (!tangents)
        return IBL_ERROR_MEMORY;
    if (m->split_count > geometry->vertex_count &&
        ibl_geometry_gather(context, geometry, m->sources, m->split_count) != IBL_OK) {
        ibl_free(context, tangents);
        return IBL_ERROR_MEMORY;
    }
    ibl_free(context, geometry->tangents);
    geometry->tangents = memcpy(tangents, m->tangents, m->split_count * sizeof(vec4));
    for (size_t c = 0; c < geometry->index_count; c++)
        if (m->corners[c].vertex != NONE)
            geometry->indices[c] = m->corners[c].vertex;
    return IBL_OK;
}

static ibl_status make_tangents(ibl_context *context, mesh *m, ibl_geometry *geometry)
{
    if (!m->corners || !m->vertices || !m->facings || !m->sources || !m->tangents)
        return IBL_ERROR_MEMORY;
    IBL_TRY(weld_points(context, m));
    const size_t tasks = IBL_DIV_UP(geometry->index_count / 3, TRIANGLES_PER_TASK);
    IBL_TRY(ibl_run_loop(context, &(ibl_loop){.task = weigh_triangles, .data = m, .count = tasks}));
    build_fans(m);
    return store_tangents(context, m, geometry);
}

ibl_status ibl_geometry_make_tangents(ibl_context *context, ibl_geometry *geometry, uint32_t uv_set)
{
    if (geometry->topology != IBL_TOPOLOGY_TRIANGLES || !geometry->normals ||
        uv_set >= IBL_MAX_UV_SETS || !geometry->uvs[uv_set])
        return ibl_fail(context, IBL_ERROR_ARGUMENT,
                        "tangents need triangles with normals and UV set %u", uv_set);
    const size_t most_vertices = geometry->vertex_count + geometry->index_count;
    mesh m = {.geometry = geometry,
              .uvs = geometry->uvs[uv_set],
              .corners = ibl_alloc(context, geometry->index_count, sizeof(corner)),
              .vertices = ibl_alloc(context, geometry->vertex_count, sizeof(vertex)),
              .facings = ibl_alloc(context, geometry->index_count / 3, 1),
              .sources = ibl_alloc(context, most_vertices, sizeof(uint32_t)),
              .tangents = ibl_alloc(context, most_vertices, sizeof(vec4)),
              .split_count = geometry->vertex_count};
    const ibl_status status = make_tangents(context, &m, geometry);
    void *const blocks[] = {m.corners, m.vertices, m.facings, m.sources, m.tangents};
    for (size_t i = 0; i < IBL_COUNT(blocks); i++)
        ibl_free(context, blocks[i]);
    return status;
}
