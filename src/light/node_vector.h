/* Nodes of the light tree in vectors: cells of uniform radiance, and how much a node can be wrong.
 */
#ifndef IBL_LIGHT_NODE_VECTOR_H
#define IBL_LIGHT_NODE_VECTOR_H

#include "light/tree.h"
#include "sphere/grid_vector.h"

/* Fields that only building needs follow those that a quad stores. */
enum {
    NODE_AREA = IBL_NODE_FIELDS,
    NODE_PEAK,         /* radiance, averaged by flux: far above the mean where light is in points */
    NODE_SKEW_SQUARED, /* the third moment's vector part, with the children's in quadrature */
    NODE_VECTOR_FIELDS
};

typedef struct node_vector {
    vfloat fields[NODE_VECTOR_FIELDS];
} node_vector;

IBL_INLINE vector3 vector3_at(const vfloat *fields)
{
    return (vector3){fields[0], fields[1], fields[2]};
}

IBL_INLINE void vector3_put(vfloat *fields, vector3 v)
{
    fields[0] = v.x;
    fields[1] = v.y;
    fields[2] = v.z;
}

/* covariance += weight * v v' */
IBL_INLINE void add_outer_product(vfloat covariance[6], vector3 v, vfloat weight)
{
    const vector3 w = vector3_scale(v, weight);
    covariance[0] += w.x * v.x;
    covariance[1] += w.y * v.y;
    covariance[2] += w.z * v.z;
    covariance[3] += w.x * v.y;
    covariance[4] += w.x * v.z;
    covariance[5] += w.y * v.z;
}

/* A small rectangle of a face, of uniform radiance. */
typedef struct cell_shape {
    vector3 mean;
    vfloat covariance[6], variance, area;
} cell_shape;

/* `centre` is the middle of a cell that measures ds by dt. */
IBL_INLINE cell_shape shape_of_cell(ibl_layout layout, grid_point centre, vfloat ds, vfloat dt)
{
    cell_shape cell = {.mean = centre.direction, .area = centre.density * ds * dt};
    vfloat spread_t = dt * dt * (1.0f / 12);
    if (layout == IBL_LAYOUT_PANORAMA) {
        /* Cells taper toward a pole, where they are triangles. */
        const vfloat shift = spread_t * centre.direction.y * (float)(IBL_PI * IBL_PI * IBL_PI / 4) *
                             vrough_reciprocal(centre.density);
        cell.mean = vector3_add_scaled(cell.mean, centre.along_t, shift);
        spread_t -= shift * shift;
    }
    add_outer_product(cell.covariance, centre.along_s, ds * ds * (1.0f / 12));
    add_outer_product(cell.covariance, centre.along_t, spread_t);
    cell.variance = cell.covariance[0] + cell.covariance[1] + cell.covariance[2];
    cell.mean = vector3_add_scaled(cell.mean, centre.direction, -0.5f * cell.variance);
    return cell;
}

/* A uniform rectangle's corners are sqrt(3) deviations from its middle. */
IBL_INLINE vfloat cell_radius(const cell_shape *cell)
{
    return vrough_sqrt(3.0f * cell->variance);
}

/* Where a lobe's horizon cuts a uniform cell, it errs by this part of the cell's deviation. */
#define UNIFORM_HORIZON_ERROR 0.02f

/* 12 variance / area is about a sliver's length over its width, and 2 for a square. */
IBL_INLINE vfloat node_stake(vfloat flux, vfloat variance, vfloat area)
{
    return flux * vmax(11 * variance * vrough_reciprocal(area + 1e-30f) - 1, vsplat(1));
}

IBL_INLINE node_vector node_of_cell(const cell_shape *cell, const vfloat radiance[3])
{
    node_vector node = {0};
    for (int c = 0; c < 3; c++)
        node.fields[IBL_NODE_FLUX + c] = radiance[c] * cell->area;
    vector3_put(node.fields + IBL_NODE_MEAN, cell->mean);
    for (int i = 0; i < 6; i++)
        node.fields[IBL_NODE_COVARIANCE + i] = cell->covariance[i];
    node.fields[IBL_NODE_VARIANCE] = cell->variance;
    node.fields[IBL_NODE_RADIUS] = cell_radius(cell);
    node.fields[IBL_NODE_HORIZON_ERROR] = UNIFORM_HORIZON_ERROR * vrough_sqrt(cell->variance);
    node.fields[IBL_NODE_DIMMEST] = radiance[0] + radiance[1] + radiance[2];
    node.fields[IBL_NODE_STAKE] =
        node_stake(node.fields[IBL_NODE_DIMMEST] * cell->area, cell->variance, cell->area);
    return node;
}

/* A node's error, as a part of its flux times the lobe's size there. `rate` is the inverse square
 * of the length over which the lobe changes. The factors follow the Taylor coefficients of
 * 1 / distance^4, halved where the sign varies from node to node. */
IBL_INLINE vfloat node_error(vfloat colour, vfloat skew, vfloat variance, vfloat rate)
{
    return rate * (5 * colour + 12 * skew * vrough_sqrt(rate) + 4 * variance * variance * rate);
}

/* A cell's link holds its place in the grid of cells, cut 2^depth times finer. */
typedef struct cell_place {
    uint32_t face, depth, x, y;
} cell_place;

#define DEEPEST_CELL 10

static inline ibl_link link_to_cell(cell_place p)
{
    return (ibl_link)p.y << 36 | (ibl_link)p.x << 8 | p.depth << 4 | p.face << 1 | 1;
}

static inline cell_place place_of_cell(ibl_link link)
{
    return (cell_place){link >> 1 & 7, link >> 4 & 15, link >> 8 & 0xfffffff,
                        (uint32_t)(link >> 36)};
}

static inline const ibl_quad *quad_of_link(ibl_link link)
{
    return (const ibl_quad *)(uintptr_t)link; /* NOLINT(performance-no-int-to-ptr) */
}

#endif
