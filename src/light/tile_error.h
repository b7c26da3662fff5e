/* Estimates of what a tile loses by taking a node whole, and by passing its light on through
 * interpolation. All are absolute, in red + green + blue radiance. Distances are chords. */
#ifndef IBL_LIGHT_TILE_ERROR_H
#define IBL_LIGHT_TILE_ERROR_H

#include "light/tile_sum.h"

#include <math.h>

/* Factors on each kind of error, measured so that no kind alone comes near the accuracy bar. */
#define KINK_NODE 2.0f
#define GGX_KINK_RULE 0.08f
#define CHARLIE_KINK_RULE 0.03f
#define CHARLIE_RATE 0.083f
#define CHARLIE_POLE 20.0f
#define CHARLIE_CUSP 0.3f
#define CHARLIE_CROWDING 0.25f

#define HARMLESS_ERROR 0.001f /* of a node's own light */

/* The fields of a vector of nodes that decide their fate, and where they lie from the tile. */
typedef struct candidates {
    vfloat flux, stake, radius, variance, colour_error, skew_error, horizon_error;
    vector3 mean;
    vfloat distance, cosine; /* between the node's mean and the tile's centre */
} candidates;

/* How a tile's points stand in for the texels. */
typedef struct tile_rule {
    int order;    /* the error falls as this power of the square of (span / lobe length); 0: none */
    float span;   /* radius of what one interpolation or quadrature covers */
    float factor; /* the error where the lobe is far shorter than that, as a part of its size */
    float slack;  /* scales the tolerance */
    float slight; /* a node is opened, not deferred, if this rule errs by less; in tolerances */
    /* The light that errors count against may be far below a node's own. So an error is ignored if
     * it is harmless beside that node, and a kink if no point's own horizon cuts the node. */
    bool is_close;
    bool is_last; /* no smaller tile follows, so nothing can be deferred */
} tile_rule;

typedef struct tile_errors {
    vfloat node, rule;
} tile_errors;

/* `size` is the lobe's greatest value between the node and the tile, and `pole` the squared
 * distance to its nearest singularity, which sets how fast polynomials converge. */
IBL_INLINE void add_smooth_errors(const candidates *nodes, const tile_rule *rule, vfloat size,
                                  vfloat rate, vfloat pole, tile_errors *errors)
{
    const vfloat light = nodes->stake * size;
    /* Even nodes all err one way, so they get none of the rule's slack. */
    const vfloat variance = nodes->variance * __builtin_sqrtf(rule->slack);
    const vfloat error = node_error(nodes->colour_error, nodes->skew_error, variance, rate);
    errors->node +=
        light * (rule->is_close ? vselect(error > HARMLESS_ERROR, error, vsplat(0)) : error);
    if (rule->order == 0)
        return;
    /* The projection onto a face has a singularity of its own, at a distance of 1. */
    vfloat ratio =
        vrough_reciprocal(1 + vmin(pole, vsplat(1)) * (4.6f / (rule->span * rule->span)));
    for (int power = 1; power < rule->order; power *= 2)
        ratio *= ratio;
    errors->rule += light * ratio * rule->factor;
}

IBL_INLINE void add_ggx_errors(const ibl_lobe_plan *lobe, const candidates *nodes,
                               const tile_rule *rule, vfloat near, tile_errors *errors)
{
    const float width_squared = 2 / (lobe->sharpness + 1e-6f);
    const vfloat size = ggx_shape(0.5f * near * near, lobe->sharpness).value * lobe->scale;
    add_smooth_errors(nodes, rule, size, vrough_reciprocal(near * near + 3 * width_squared),
                      1.5f * near * near + width_squared, errors);
}

IBL_INLINE void add_charlie_errors(const ibl_lobe_plan *lobe, const candidates *nodes,
                                   const tile_rule *rule, vfloat near, vfloat far,
                                   tile_errors *errors)
{
    const float power = lobe->sharpness, steepness = (power + 1) * (power + 1);
    const vfloat t = vclamp(0.5f * far * far, 1e-12f, 1);
    const vfloat size = charlie_shape(t, power).value * (1 - t + 1 / (power + 1)) * lobe->scale;
    add_smooth_errors(nodes, rule, size, CHARLIE_RATE * steepness * vrough_reciprocal(t),
                      (CHARLIE_POLE / steepness) * t, errors);
    /* The narrower the ring, the more nodes lie along it, and they err alike. */
    errors->node *= IBL_MAX(CHARLIE_CROWDING * power, 1);
    if (power >= 2)
        return;
    /* A low power has a cusp toward the normal, which only the spread of the light rounds off. */
    const vfloat cusp = 0.5f * (near * near + 3 * nodes->variance) + 1e-12f;
    const vfloat rise = charlie_shape(cusp + rule->span * rule->span, power).value;
    add_smooth_errors(nodes, rule, CHARLIE_CUSP * lobe->scale * rise,
                      0.1f * vrough_reciprocal(cusp), 6 * cusp, errors);
}

IBL_INLINE vector3 normal_of_point(const tile_points *tile, int point)
{
    const vector3 *n = &tile->normals[point / IBL_LANES];
    const int lane = point % IBL_LANES;
    return vector3_splat((float[]){n->x[lane], n->y[lane], n->z[lane]});
}

IBL_INLINE vint cut_by_a_horizon(const candidates *nodes, const tile_points *tile)
{
    vfloat nearest = vsplat(INFINITY);
    for (int point = 0; point < tile->side * tile->side; point++)
        nearest = vmin(nearest, vabs(vector3_dot(nodes->mean, normal_of_point(tile, point))));
    return nearest < nodes->radius;
}

IBL_INLINE tile_errors estimate_errors(const ibl_lobe_plan *lobe, const candidates *nodes,
                                       const tile_points *tile, const tile_rule *rule)
{
    const vfloat reach = nodes->radius + tile->radius;
    /* Little of a node's light lies at its rim, but that is what counts where it meets the tile. */
    const vfloat gap = vmax(nodes->distance - reach, vsplat(0));
    const vfloat near = gap + vmin(0.6f * nodes->radius, gap);
    tile_errors errors = {{0}, {0}};
    if (lobe->is_charlie)
        add_charlie_errors(lobe, nodes, rule, near, nodes->distance + reach, &errors);
    else
        add_ggx_errors(lobe, nodes, rule, near, &errors);
    /* Every lobe has a kink at the horizon. Interpolation errs alike for all nodes along it, so
     * each gets a part of the tolerance that shrinks with its part of the circle. */
    const vint is_cut = rule->is_close ? cut_by_a_horizon(nodes, tile) : nodes->cosine < reach;
    const vfloat kink = vselect(is_cut, nodes->stake * lobe->horizon_slope, vsplat(0));
    errors.node += KINK_NODE * kink * nodes->horizon_error;
    if (rule->order) /* a node's own extent rounds the kink off */
        errors.rule += kink * (lobe->is_charlie ? CHARLIE_KINK_RULE : GGX_KINK_RULE) * rule->span *
                       rule->span * vrough_rsqrt(reach) *
                       vrough_reciprocal(rule->span + 10 * vrough_sqrt(nodes->variance));
    return errors;
}

/* At most what the nodes give to any point of the tile. */
IBL_INLINE vfloat least_light(const ibl_lobe_plan *lobe, const candidates *nodes, float tile_radius)
{
    const vfloat reach = vrough_sqrt(nodes->variance) + tile_radius;
    const vfloat far = nodes->distance + reach, t = vmin(0.5f * far * far, vsplat(1));
    if (!lobe->is_charlie)
        return nodes->flux * lobe->scale * (1 - t) * ggx_shape(t, lobe->sharpness).value;
    const vfloat near = vmax(nodes->distance - reach, vsplat(1e-6f));
    const vfloat t_near = vmin(0.5f * near * near, vsplat(1));
    return nodes->flux * lobe->scale *
           vmin((1 - t) * charlie_shape(t, lobe->sharpness).value,
                (1 - t_near) * charlie_shape(t_near, lobe->sharpness).value);
}

/* Roughly what the nodes give to one normal under Charlie. A node wider than the lobe's ring has
 * only part of its light in it. */
IBL_INLINE vfloat charlie_light_at(const ibl_lobe_plan *lobe, const candidates *nodes,
                                   vfloat cosine)
{
    const vfloat t = vclamp(1 - cosine, 1e-12f, 1);
    const vfloat part = vmin(lobe->width * vrough_rsqrt(nodes->variance + 1e-30f), vsplat(1));
    return nodes->flux * part * lobe->scale * (1 - t) * charlie_shape(t, lobe->sharpness).value;
}

#endif
