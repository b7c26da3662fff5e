/* Which nodes are sealed: kept without their children. All limits apply to bounds, which real
 * errors stay well below. */
#ifndef IBL_LIGHT_NODE_SEAL_H
#define IBL_LIGHT_NODE_SEAL_H

#include "light/node_vector.h"

#include <math.h>

/* A node is sealed if it would do even as the only light in the sky, right under the narrowest
 * lobe.
 */
#define SEALED_ERROR 0.006f
#define SEALED_HORIZON_ERROR 0.003f
#define LARGEST_SEALED 0.05f /* radius */
/* Where the texels' least light is known, so is one that is dim beside it. These are the parts of
 * that light that each kind of error counts against. */
#define SMOOTH_SHARE 0.2f
#define HORIZON_SHARE 0.3f
/* Nodes on an edge that lies along a horizon err alike; this many do to each width of the lobe. */
#define EDGE_CROWDING 0.5f

typedef struct seal_limits {
    float rate;     /* as node_error takes it */
    float smooth;   /* of stake times that error */
    float horizon;  /* of flux times horizon error */
    float crowding; /* the factor on the part of that error which comes from unevenness */
} seal_limits;

/* Errors count against 1% of the mean, and a band's share of the mean may be all that is known. */
static inline seal_limits seal_limits_for(const ibl_light_tree *tree, float band_flux)
{
    const float known = tree->least_light, narrowest = tree->narrowest;
    const float least = fmaxf(0.01f * band_flux / (float)(4 * IBL_PI), HORIZON_SHARE * known);
    return (seal_limits){1 / (3 * narrowest * narrowest),
                         SMOOTH_SHARE * known / tree->horizon_slope,
                         SEALED_HORIZON_ERROR * least / tree->horizon_slope,
                         known > 0 ? EDGE_CROWDING / narrowest : 0};
}

IBL_INLINE unsigned unsealable_lanes(const seal_limits *limits, const node_vector *nodes)
{
    const vfloat *node = nodes->fields, flux = node[0] + node[1] + node[2];
    const vfloat error = node_error(node[IBL_NODE_COLOUR_ERROR], node[IBL_NODE_SKEW_ERROR],
                                    node[IBL_NODE_VARIANCE], vsplat(limits->rate));
    const vfloat horizon = node[IBL_NODE_HORIZON_ERROR];
    const vfloat uneven = horizon - UNIFORM_HORIZON_ERROR * vrough_sqrt(node[IBL_NODE_VARIANCE]);
    const vint needed =
        ((error > SEALED_ERROR) & (error * node[IBL_NODE_STAKE] >= limits->smooth)) |
        (flux * (horizon + limits->crowding * uneven) > limits->horizon) |
        (node[IBL_NODE_RADIUS] > LARGEST_SEALED);
    return vmask_bits(needed & (flux > 0));
}

#endif
