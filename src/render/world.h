/* A posed scene as a flat list of things that rays can hit. */
#ifndef IBL_RENDER_WORLD_H
#define IBL_RENDER_WORLD_H

#include "iblkit/render.h"
#include "render/texel.h"

#define IBL_MAX_RENDER_COORDINATE 2e15f /* Embree's limit is 1.8e18 */

typedef struct ibl_box {
    float4 min, max;
} ibl_box;

/* A primitive's vertices, stored once however many parts draw them. */
typedef struct ibl_shape {
    const ibl_primitive *primitive;
    const ibl_scene_node *node; /* the first that carries it */
    const ibl_material *material;
    ibl_geometry geometry;
    ibl_box box;
    bool has_maps;
    uint32_t part_count;
} ibl_shape;

/* One drawn copy of a shape. */
typedef struct ibl_part {
    float matrix[16];
    const ibl_shape *shape;
    bool mirrored;
} ibl_part;

typedef struct ibl_world {
    ibl_shape *shapes;
    ibl_part *parts;
    uint32_t shape_count, part_count;
    float4 *splat_outline; /* a sample of the splats, without strays */
    size_t splat_outline_count;
    bool is_empty; /* or a single point; the box then has a side of 2 */
    ibl_box box;   /* without the ground */
    ibl_byte_values byte_values;
} ibl_world;

/* Leaves room for one more shape and part. Free the world after a failure too. */
ibl_status ibl_gather_world(ibl_context *context, const ibl_scene *scene, ibl_world *world);
void ibl_world_free(ibl_context *context, ibl_world *world);

/* Fills `splat_outline`, `is_empty` and `box`. */
ibl_status ibl_outline_world(ibl_context *context, const ibl_scene *scene, ibl_world *world);

/* For each of four directions, the largest dot product with a point of the world. */
float4 ibl_world_reach(const ibl_world *world, const float4 directions[4]);

/* Sorts at least one value, and returns the one `fraction` of the way up. */
float ibl_quantile(float *values, size_t count, float fraction);

static inline uint32_t ibl_corner_count(const ibl_geometry *geometry)
{
    return geometry->topology == IBL_TOPOLOGY_TRIANGLES ? 3
           : geometry->topology == IBL_TOPOLOGY_LINES   ? 2
                                                        : 1;
}

/* Triangles, lines or points. */
static inline size_t ibl_element_count(const ibl_geometry *geometry)
{
    return geometry->index_count / ibl_corner_count(geometry);
}

static inline float4 ibl_world_vertex(const ibl_part *part, uint32_t vertex)
{
    const float *position = part->shape->geometry.positions + 3 * (size_t)vertex;
    return transform_point(part->matrix, load4(position));
}

static inline float ibl_determinant(const float matrix[16])
{
    return dot3(load4(matrix), cross3(load4(matrix + 4), load4(matrix + 8)));
}

static inline ibl_box ibl_empty_box(void)
{
    return (ibl_box){splat4(INFINITY), splat4(-INFINITY)};
}

static inline ibl_box ibl_box_union(ibl_box a, ibl_box b)
{
    return (ibl_box){min4(b.min, a.min), max4(b.max, a.max)};
}

static inline float4 ibl_box_middle(const ibl_box *box)
{
    return (box->min + box->max) * 0.5f;
}

static inline float ibl_box_diagonal(const ibl_box *box)
{
    return length3(box->max - box->min);
}

#endif
