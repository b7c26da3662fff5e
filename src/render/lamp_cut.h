/* Which of the lamp tree's nodes light one point by their stand-ins, and which must be opened.
 *
 * Stand-ins serve where the light changes smoothly from one lamp's place to the next. That takes a
 * clearance in space, and one in angle from each lobe's peak, which keeps glints exact. Light is
 * not smooth across the horizon or the edge of a cone or a range; there a node must also be faint.
 */
#ifndef IBL_RENDER_LAMP_CUT_H
#define IBL_RENDER_LAMP_CUT_H

#include "render/lamp_tree.h"
#include "render/shading_lanes.h"

/* What one node may leave in doubt, over the irradiance that has been found so far. Its error is a
 * few hundredths of that. */
#define MOST_DOUBT 0.05f
#define UNEVEN_RANGES 8 /* times the doubt, since stand-ins know nothing of the others' ranges */

/* A point's lobes are judged together, one to a lane. The last lane holds the eye's direction. */
enum { BASE_LANE, COAT_LANE, SHEEN_LANE, EYE_LANE };

typedef struct lamp_receiver {
    float4 position, normal, to_eye;
    float4 axes[3]; /* x, y and z of each lane's normal */
    float4 view_cosines;
    /* The square of how far the half vector can move before a lobe changes greatly: where it is
     * along the normal, and across it. Between them it is linear in the squared sine. */
    float4 width_along, width_across;
    bool is_phong;
} lamp_receiver;

typedef enum node_verdict { NODE_IS_DARK, NODE_SERVES, NODE_OPENS } node_verdict;

IBL_INLINE float4 abs4(float4 v)
{
    return (float4)((int4)v & INT32_MAX);
}

#define ANY_WIDTH 1e9f

/* With no lobe but the diffuse one. */
IBL_INLINE lamp_receiver matte_receiver(const ibl_surface *surface, float4 coat_normal)
{
    const float4 n = surface->normal, c = coat_normal, v = surface->to_eye;
    return (lamp_receiver){
        surface->position,
        n,
        v,
        {{n[0], c[0], n[0], v[0]}, {n[1], c[1], n[1], v[1]}, {n[2], c[2], n[2], v[2]}},
        {dot3(n, v), dot3(c, v), dot3(n, v), 0},
        splat4(ANY_WIDTH),
        splat4(ANY_WIDTH),
        surface->material->shading == IBL_SHADING_BLINN_PHONG};
}

/* Sheen and Blinn-Phong are bells, whose far flanks hold too little to need their own width. */
#define BELL_FLANK 0.125f

IBL_INLINE lamp_receiver physical_receiver(const ibl_surface *surface, const ibl_bsdf *bsdf)
{
    const bool has_coat = bsdf->coat_chance > 0;
    lamp_receiver r = matte_receiver(surface, has_coat ? bsdf->coat.normal : surface->normal);
    /* GGX falls as a power of the angle, so it is as wide as its peak is far. */
    if (largest3(bsdf->specular.albedo) > 0) {
        r.width_along[BASE_LANE] = square(bsdf->specular.alpha);
        r.width_across[BASE_LANE] = 1;
    }
    if (has_coat) {
        r.width_along[COAT_LANE] = square(bsdf->coat.alpha);
        r.width_across[COAT_LANE] = 1;
    }
    if (bsdf->sheen_roughness > 0) {
        r.width_across[SHEEN_LANE] = 2 * square(bsdf->sheen_roughness);
        r.width_along[SHEEN_LANE] = r.width_across[SHEEN_LANE] + BELL_FLANK;
    }
    return r;
}

IBL_INLINE lamp_receiver phong_receiver(const ibl_surface *surface)
{
    lamp_receiver r = matte_receiver(surface, surface->normal);
    r.width_along[BASE_LANE] = 2 / at_least(surface->material->specular_power, 1);
    r.width_across[BASE_LANE] = r.width_along[BASE_LANE] + BELL_FLANK;
    return r;
}

/* `cosines` are those of the light with each lane. As the light l moves by `angle`, the half vector
 * moves by angle / |l + v| at most. */
IBL_INLINE bool clears_lobes(const lamp_receiver *r, float4 cosines, float angle)
{
    const float4 sum = cosines + r->view_cosines, along = sum * sum;
    const float4 across = 2 + 2 * cosines[EYE_LANE] - along;
    const float4 room = along * r->width_along + across * r->width_across;
    const int4 clears = square(angle) <= room;
    return clears[BASE_LANE] & clears[COAT_LANE] & clears[SHEEN_LANE];
}

typedef struct fading_range {
    float most, least;
} fading_range;

/* What cones and ranges let through, with the inverse square taken at `distance` for all the lamps.
 * Both fade steadily, with the distance and with the angle. */
IBL_INLINE fading_range bound_fading(const lamp_receiver *r, const ibl_lamp_node *node,
                                     const ibl_lamp_block *block, float4 to_light, float distance)
{
    vfloat terms[IBL_FADE_TERMS];
    for (int i = 0; i < IBL_FADE_TERMS; i++)
        terms[i] = vsplat(block->fade[r->is_phong][i][0]);
    if (terms[IBL_FADE_PER_RANGE][0] > 0)
        terms[IBL_FADE_PER_RANGE] = (vfloat){node->per_range[0], node->per_range[1]};
    const float4 axis = {block->axis[0][0], block->axis[1][0], block->axis[2][0], 0};
    const float cosine = dot3(to_light, axis), angle = node->radius / distance;
    const float spread = angle * (sqrtf(saturate(1 - square(cosine))) + angle) + 1e-3f;
    const vfloat sign = {1, -1}, distances = distance - sign * node->radius;
    vfloat fading = lamp_fading(terms, distances, vmin(cosine + sign * spread, vsplat(1)));
    if (terms[IBL_FADE_IS_LINEAR][0] == 0)
        fading *= distances * distances / square(distance);
    return (fading_range){fading[0], fading[1]};
}

/* The lanes of `irradiance` add up to what has been found so far. */
IBL_INLINE node_verdict judge_node(const lamp_receiver *r, const ibl_lamp_node *node,
                                   const ibl_lamp_block *block, vfloat irradiance)
{
    const float4 offset = node->middle - r->position;
    const float squared = dot3(offset, offset);
    if (node->range < INFINITY) {
        const float4 past = abs4(offset) - node->half_size, gap = (float4)((past > 0) & (int4)past);
        if (dot3(gap, gap) >= square(node->range))
            return NODE_IS_DARK;
    }
    if (node->second && !(squared > square(node->clearance)))
        return NODE_OPENS;
    float4 heights = {0}, reaches = {0};
    for (int i = 0; i < 3; i++) {
        heights += r->axes[i] * offset[i];
        reaches += abs4(r->axes[i]) * node->half_size[i];
    }
    /* Blinn-Phong's highlights take no heed of the horizon. */
    const float4 tops = heights + reaches;
    if (!r->is_phong && !(tops[BASE_LANE] > 0) && !(tops[COAT_LANE] > 0))
        return NODE_IS_DARK;
    if (!node->second)
        return NODE_SERVES;

    const float distance = sqrtf(squared), per_distance = 1 / distance;
    const bool is_linear = block->fade[r->is_phong][IBL_FADE_IS_LINEAR][0] > 0;
    const float plain = is_linear ? 1 : square(per_distance);
    const fading_range fading = node->is_shaped
                                    ? bound_fading(r, node, block, offset * per_distance, distance)
                                    : (fading_range){plain, plain};
    if (fading.most == 0)
        return NODE_IS_DARK;
    if (!clears_lobes(r, heights * per_distance, node->clearance * per_distance))
        return NODE_OPENS;
    const float4 sunk = (float4)((abs4(heights) < reaches) & (int4)reaches);
    const float doubt = (fading.most - fading.least) *
                            (node->per_range[0] < node->per_range[1] ? UNEVEN_RANGES : 1) +
                        fading.most * at_least(sunk[BASE_LANE], sunk[COAT_LANE]) * per_distance;
    return doubt == 0 || doubt * node->power < MOST_DOUBT * vsum(irradiance) ? NODE_SERVES
                                                                             : NODE_OPENS;
}

#endif
