/* Adds nodes' light to a tile: the filter's innermost loop. */
#ifndef IBL_LIGHT_TILE_SUM_H
#define IBL_LIGHT_TILE_SUM_H

#include "light/lobe_vector.h"
#include "light/tile.h"

/* Points at a node's first field in its quad. */
typedef const float *node_ref;

IBL_INLINE float node_field(node_ref node, int field)
{
    return node[4 * field];
}

IBL_INLINE vfloat dot_with_field(vector3 n, node_ref node, int field)
{
    return n.x * node_field(node, field) + n.y * node_field(node, field + 1) +
           n.z * node_field(node, field + 2);
}

/* Far past the horizon Charlie's shape overflows, and zero times that is no number. */
IBL_INLINE lobe_series charlie_shape_at(const ibl_lobe_plan *lobe, vfloat t)
{
    return charlie_shape(vclamp(t, 1e-12f, 1 + 8 / lobe->sharpness), lobe->sharpness);
}

IBL_INLINE lobe_series kernel_at(lobe_series shape, bool on_horizon, vfloat t, vfloat spread)
{
    const vfloat c = 1 - t;
    if (!on_horizon)
        return lobe_kernel(shape, c, vsplat(1));
    /* The cosine is taken as uniform within `reach` of c, which gives it the right variance. */
    const vfloat squared = vmax(3 * spread, vsplat(1e-24f)), inverse = vrough_rsqrt(squared);
    const vfloat lit = vclamp(0.5f + 0.5f * c * inverse, 0, 1), reach = squared * inverse;
    return lobe_kernel(shape, vmax(c, lit * lit * reach), lit);
}

/* Builds with four lanes have too few registers, or too long a chain of dependent steps, to take a
 * node from start to finish. They take each step for a batch of nodes. */
#define NODE_BATCH (IBL_LANES == 4 ? 32 : 1)

IBL_INLINE void sum_nodes(const ibl_lobe_plan *shared_lobe, bool is_charlie, bool on_horizon,
                          const tile_points *points, const node_ref *nodes, size_t count,
                          tile_light *light)
{
    const ibl_lobe_plan lobe = *shared_lobe;
    const size_t vectors = (size_t)(points->side * points->side) / IBL_LANES;
    for (size_t v = 0; v < vectors && count > 0; v++) {
        const vector3 n = points->normals[v];
        const vfloat products[6] = {n.x * n.x,     n.y * n.y,     n.z * n.z,
                                    2 * n.x * n.y, 2 * n.x * n.z, 2 * n.y * n.z};
        vfloat sums[3] = {{0}}, red_shift = {0}, blue_shift = {0};
        for (size_t first = 0; first < count; first += NODE_BATCH) {
            const node_ref *batch = nodes + first;
            const size_t size = IBL_MIN(count - first, NODE_BATCH);
            struct {
                vfloat t, spread, weight, slope;
                lobe_series charlie;
            } terms[NODE_BATCH];
            for (size_t i = 0; i < size; i++) {
                const vector3 gap = {n.x - node_field(batch[i], IBL_NODE_MEAN),
                                     n.y - node_field(batch[i], IBL_NODE_MEAN + 1),
                                     n.z - node_field(batch[i], IBL_NODE_MEAN + 2)};
                terms[i].t = 0.5f * (node_field(batch[i], IBL_NODE_VARIANCE) + gap.x * gap.x +
                                     gap.y * gap.y + gap.z * gap.z);
                vfloat spread = products[0] * node_field(batch[i], IBL_NODE_COVARIANCE);
                for (int k = 1; k < 6; k++)
                    spread += products[k] * node_field(batch[i], IBL_NODE_COVARIANCE + k);
                terms[i].spread = spread;
            }
            for (size_t i = 0; is_charlie && i < size; i++)
                terms[i].charlie = charlie_shape_at(&lobe, terms[i].t);
            for (size_t i = 0; i < size; i++) {
                const vfloat t = terms[i].t, spread = terms[i].spread;
                const lobe_series shape =
                    is_charlie ? terms[i].charlie : ggx_shape(t, lobe.sharpness);
                const lobe_series kernel = kernel_at(shape, on_horizon, t, spread);
                const vfloat variance = vsplat(node_field(batch[i], IBL_NODE_VARIANCE));
                terms[i].weight =
                    kernel.value +
                    kernel.curve *
                        (is_charlie ? spread : ggx_spread(t, lobe.sharpness, spread, variance));
                terms[i].slope = kernel.slope;
            }
            for (size_t i = 0; i < size; i++) {
                for (int c = 0; c < 3; c++)
                    sums[c] += terms[i].weight * node_field(batch[i], IBL_NODE_FLUX + c);
                red_shift += terms[i].slope * dot_with_field(n, batch[i], IBL_NODE_RED_DIPOLE);
                blue_shift += terms[i].slope * dot_with_field(n, batch[i], IBL_NODE_BLUE_DIPOLE);
            }
        }
        const vfloat shifts[3] = {red_shift, -red_shift - blue_shift, blue_shift};
        for (int c = 0; c < 3; c++) {
            float *values = light->channels[c] + v * IBL_LANES;
            vstore(values, vload(values) + (sums[c] + shifts[c]) * lobe.scale);
        }
    }
}

/* `on_horizon` must be set if any part of a node is below the horizon of any point. */
static __attribute__((noinline)) void add_nodes(const ibl_lobe_plan *lobe, bool on_horizon,
                                                const tile_points *points, const node_ref *nodes,
                                                size_t count, tile_light *light)
{
    if (lobe->is_charlie && on_horizon)
        sum_nodes(lobe, true, true, points, nodes, count, light);
    else if (lobe->is_charlie)
        sum_nodes(lobe, true, false, points, nodes, count, light);
    else if (on_horizon)
        sum_nodes(lobe, false, true, points, nodes, count, light);
    else
        sum_nodes(lobe, false, false, points, nodes, count, light);
}

#endif
