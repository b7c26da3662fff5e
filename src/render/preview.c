#include "render/shading.h"

/* Lagarde and de Rousiers 2014, "Moving Frostbite to Physically Based Rendering": a rough lobe
 * leans toward the normal, and a smooth one seen face on escapes some of the occlusion. */
static float4 shade_gloss(const ibl_lighting *lighting, const ibl_surface *surface,
                          const ibl_gloss *gloss)
{
    if (!(largest3(gloss->albedo) > 0))
        return splat4(0);
    const float4 direction =
        mix4(reflect3(surface->to_eye, gloss->normal), gloss->normal, square(gloss->alpha));
    float open = surface->occlusion;
    if (open < 1)
        open = saturate(powf(gloss->view_cosine + open, exp2f(-16 * gloss->alpha - 1)) - 1 + open);
    return gloss->albedo * open * ibl_read_gloss(lighting, direction, gloss->roughness);
}

/* In [0, 1). */
static float noise_at(float4 position)
{
    const int4 bits = (int4)position;
    return bits_to_unit(hash_bits(hash_bits((uint32_t)bits[0]) + (uint32_t)bits[2]));
}

float4 ibl_shade_preview(const ibl_stage *stage, const ibl_view *view, const ibl_surface *surface)
{
    if (surface->unlit)
        return surface->emission;
    const ibl_lighting *lighting = &stage->lighting;
    const bool is_ground = ibl_is_ground(stage->ground, surface);
    ibl_bsdf bsdf;
    ibl_prepare_bsdf(surface, &lighting->split_sum.levels[0], 0, &bsdf);
    const ibl_direct direct = {stage, view, .shadow_seed = is_ground, .with_fill_lights = true,
                               .lamp_choice = is_ground ? noise_at(surface->position) : 0};
    const float4 local =
        ibl_coated_emission(surface, &bsdf) + ibl_shade_direct(&direct, surface, &bsdf);
    if (is_ground)
        return local + bsdf.diffuse * ibl_ground_light(stage->ground, surface->position);

    /* Some engines read sheen along the reflection. Its lobe is a ring about the normal, and read
     * so it is much closer to a path-traced picture. */
    float4 matte = bsdf.diffuse * ibl_read_diffuse(lighting, surface->normal);
    if (bsdf.sheen_roughness > 0)
        matte +=
            bsdf.sheen_albedo * ibl_read_sheen(lighting, surface->normal, bsdf.sheen_roughness);
    return local + matte * surface->occlusion + shade_gloss(lighting, surface, &bsdf.specular) +
           shade_gloss(lighting, surface, &bsdf.coat);
}
