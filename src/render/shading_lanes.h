/* The formulas of shading, for a vector of directions. Previews give each lane a lamp, and paths
 * take one lane. */
#ifndef IBL_RENDER_SHADING_LANES_H
#define IBL_RENDER_SHADING_LANES_H

#include "render/bsdf.h"
#include "render/lights.h"

/* 0 where it would be too small to matter, since denormal numbers are slow. */
IBL_INLINE vfloat flushed_exp2(vfloat power)
{
    return vselect(power > -64, vexp2(power), vsplat(0));
}

IBL_INLINE vfloat raised(vfloat base, float power)
{
    return flushed_exp2(vlog2(vmax(base, vsplat(1e-30f))) * power);
}

/* `terms` are indexed by ibl_fade_term. `cosine` is that of the angle from the lamp's axis. */
IBL_INLINE vfloat lamp_fading(const vfloat terms[IBL_FADE_TERMS], vfloat distance, vfloat cosine)
{
    const vfloat fraction = distance * terms[IBL_FADE_PER_RANGE], squared = fraction * fraction;
    const vfloat inverse_square =
        (1 - squared * squared) / vmax(distance * distance, vsplat(1e-12f));
    const vfloat cone =
        vclamp((cosine - terms[IBL_FADE_EDGE_COSINE]) * terms[IBL_FADE_EDGE_SLOPE], 0, 1);
    const vfloat fading =
        vmax(vselect(terms[IBL_FADE_IS_LINEAR] > 0, 1 - fraction, inverse_square), vsplat(0)) *
        cone * cone;
    if (!vmask_bits((terms[IBL_FADE_EXPONENT] != 0) | (terms[IBL_FADE_BELL] != 0)))
        return fading;
    return fading * flushed_exp2(terms[IBL_FADE_EXPONENT] * vlog2(vmax(cosine, vsplat(1e-6f))) +
                                 terms[IBL_FADE_BELL] * (1 - cosine));
}

/* In these, `nl` is the light's cosine, not below 0, and `sine_squared` is that of the angle from
 * the normal to the half vector. */

typedef struct gloss_lanes {
    vfloat value;   /* the lobe times the cosine, without the Fresnel term */
    vfloat density; /* of its visible normals' reflections, per steradian */
} gloss_lanes;

IBL_INLINE gloss_lanes gloss_lobe(const ibl_gloss *gloss, vfloat nl, vfloat sine_squared)
{
    const float aa = square(gloss->alpha), nv = gloss->view_cosine;
    const vfloat root = sine_squared + aa * (1 - sine_squared);
    const vfloat masking = nl * gloss->view_root + nv * vsqrt(aa + (1 - aa) * nl * nl);
    const vfloat shared = aa * (0.5f / IBL_PIF) / (root * root * masking);
    return (gloss_lanes){shared * nl, shared * masking / (nv + gloss->view_root)};
}

/* The share of f90 in Schlick's Fresnel term. `cosine` is between the light and the half vector. */
IBL_INLINE vfloat grazing_share(vfloat cosine)
{
    const vfloat grazing = vclamp(1 - cosine, 0, 1), squared = grazing * grazing;
    return squared * squared * grazing;
}

/* The lobe times the cosine. */
IBL_INLINE vfloat sheen_lobe(const ibl_bsdf *bsdf, vfloat nl, vfloat sine_squared)
{
    const float power = 1 / square(bsdf->sheen_roughness), nv = bsdf->specular.view_cosine;
    const vfloat distribution = (2 + power) / (2 * IBL_PIF) * raised(sine_squared, 0.5f * power);
    return distribution * nl / (4 * (nl + nv - nl * nv));
}

/* `cosine` is between the normal and the half vector. */
IBL_INLINE vfloat phong_highlight(const ibl_material *material, vfloat cosine)
{
    return raised(vmin(cosine, vsplat(1)), at_least(material->specular_power, 1));
}

#endif
