#include "render/shading.h"

#include "pixel/scalar.h"
#include "render/shading_lanes.h"

/* Goes through the lights that shine on a surface: the lamps, and then all the others. */
typedef struct light_walk {
    const ibl_direct *direct;
    const ibl_surface *surface;
    uint32_t picks_left, cursor, others_done;
    bool visits_lamps;
    float weight;     /* of the current light: over 1 if it stands for lamps that were not picked */
    bool skips_lamps; /* they are to be summed instead */
} light_walk;

static light_walk start_walk(const ibl_direct *direct, const ibl_surface *surface, uint32_t picks)
{
    const uint32_t count = direct->stage->lights.lamps.count;
    if (picks && count > picks)
        return (light_walk){direct, surface, .picks_left = picks};
    const bool sums = count > (direct->shadow_seed ? IBL_LAMP_RAYS : 0);
    return (light_walk){direct, surface, .visits_lamps = !sums, .skips_lamps = sums};
}

IBL_INLINE const ibl_light *next_light(light_walk *w)
{
    const ibl_lights *lights = &w->direct->stage->lights;
    uint32_t lamp;
    while (w->picks_left > 0) {
        const float picks = (float)w->direct->lamp_picks;
        float unit =
            at_most(((float)--w->picks_left + w->direct->lamp_choice) / picks, IBL_BELOW_ONE);
        const float chance = ibl_pick_light(&lights->lamps, w->surface->position, &unit, &lamp);
        w->weight = 1 / (picks * chance);
        if (chance > 0)
            return &lights->items[lamp];
    }
    w->weight = 1;
    if (w->visits_lamps &&
        ibl_next_light_in_range(&lights->lamps, w->surface->position, &w->cursor, &lamp))
        return &lights->items[lamp];
    w->visits_lamps = false;
    const uint32_t other = lights->lamps.count + w->others_done++;
    return other < lights->count ? &lights->items[other] : NULL;
}

static bool is_shadowed(const light_walk *w, const ibl_arrival *arrival)
{
    return w->direct->shadow_seed &&
           ibl_is_blocked(w->direct->stage->tracer, w->surface->departure, arrival->to_light,
                          arrival->distance, w->direct->shadow_seed);
}

/* As in Babylon, a hemispheric light's highlight is that of a beam from its sky. */
static float4 reflect_fill_light(const ibl_light *light, const ibl_surface *surface,
                                 const ibl_bsdf *bsdf)
{
    const float4 matte =
        (bsdf->diffuse + bsdf->sheen_albedo) * ibl_fill_light_on(light, surface->normal);
    if (light->source->kind == IBL_LIGHT_AMBIENT)
        return matte + (bsdf->specular.albedo + bsdf->coat.albedo) * light->color;
    ibl_bsdf glossy = *bsdf;
    glossy.diffuse = glossy.sheen = splat4(0);
    return matte + ibl_evaluate_bsdf(&glossy, light->axis).value * light->color;
}

/* Multiplying the exact sum by this leaves noise only within shadows (Heitz et al. 2018). */
static float4 unshadowed_share(const ibl_direct *direct, const ibl_surface *surface)
{
    if (!direct->shadow_seed)
        return splat4(1);
    const ibl_stage *stage = direct->stage;
    ibl_lamp_ray rays[IBL_LAMP_RAYS];
    const uint32_t count =
        stage->lamp_kernels.choose_rays(&stage->lamp_tree, surface, direct->lamp_choice, rays);
    float4 arrived = {0}, all = {0};
    for (const ibl_lamp_ray *ray = rays; ray < rays + count; ray++) {
        all += ray->irradiance;
        if (!ibl_is_blocked(stage->tracer, surface->departure, ray->to_light, ray->distance,
                            direct->shadow_seed))
            arrived += ray->irradiance;
    }
    return min4(arrived / all, splat4(1)); /* 0 / 0 gives 1 */
}

static float4 shade_physically(const ibl_direct *direct, const ibl_surface *surface,
                               const ibl_bsdf *bsdf)
{
    float4 sum = surface->lightmap;
    light_walk walk = start_walk(direct, surface, direct->lamp_picks);
    if (walk.skips_lamps)
        sum += direct->stage->lamp_kernels.sum(&direct->stage->lamp_tree, surface, bsdf) *
               unshadowed_share(direct, surface);
    for (const ibl_light *light; (light = next_light(&walk));) {
        if (ibl_is_fill_light(light)) {
            if (direct->with_fill_lights)
                sum += surface->occlusion * reflect_fill_light(light, surface, bsdf);
            continue;
        }
        const ibl_arrival arrival =
            ibl_light_arrival(light, surface->position, surface->material->shading);
        if (arrival.attenuation == 0)
            continue;
        const float4 reflected = ibl_evaluate_bsdf(bsdf, arrival.to_light).value * light->color;
        if (largest3(reflected) > 0 && !is_shadowed(&walk, &arrival))
            sum += reflected * (arrival.attenuation * walk.weight);
    }
    return sum;
}

/* Blinn-Phong materials are authored for engines that add and multiply sRGB-encoded values, and
 * look wrong if shaded in linear light. So these functions work on encoded values. */

static float4 encode(float4 color)
{
    for (int i = 0; i < 3; i++)
        color[i] = ibl_linear_to_srgb(color[i]);
    return color;
}

static float4 decode(float4 color)
{
    for (int i = 0; i < 3; i++)
        color[i] = ibl_srgb_to_linear(color[i]);
    return color;
}

static float highlight(const ibl_surface *surface, float4 to_light)
{
    const float4 half = normalize_or(to_light + surface->to_eye, surface->normal);
    return phong_highlight(surface->material, vsplat(dot3(surface->normal, half)))[0];
}

/* The sum is clamped and decoded afterwards, so it must be that of all the lamps, not of a few. */
static ibl_phong_light gather_phong_light(const ibl_direct *direct, const ibl_surface *surface)
{
    ibl_phong_light sum = {0};
    light_walk walk = start_walk(direct, surface, 0);
    if (walk.skips_lamps) {
        const float4 share = unshadowed_share(direct, surface);
        sum = direct->stage->lamp_kernels.sum_phong(&direct->stage->lamp_tree, surface);
        sum.diffuse *= share;
        sum.specular *= share;
    }
    for (const ibl_light *light; (light = next_light(&walk));) {
        if (!ibl_is_fill_light(light)) {
            const ibl_arrival arrival =
                ibl_light_arrival(light, surface->position, surface->material->shading);
            const float4 diffuse = light->color * saturate(dot3(surface->normal, arrival.to_light));
            const float4 specular = light->specular_color * highlight(surface, arrival.to_light);
            if (arrival.attenuation * largest3(diffuse + specular) > 0 &&
                !is_shadowed(&walk, &arrival)) {
                sum.diffuse += diffuse * arrival.attenuation;
                sum.specular += specular * arrival.attenuation;
            }
        } else if (direct->with_fill_lights && light->source->kind == IBL_LIGHT_AMBIENT) {
            sum.ambient += light->color;
        } else if (direct->with_fill_lights) {
            sum.diffuse += ibl_fill_light_on(light, surface->normal);
            sum.specular += light->specular_color * highlight(surface, light->axis);
        }
    }
    return sum;
}

static float4 phong_reflection(const ibl_direct *direct, const ibl_surface *surface)
{
    const ibl_material *material = surface->material;
    const float4 mirrored = reflect3(surface->to_eye, surface->normal);
    if (material->reflection)
        return ibl_read_cube(&direct->stage->lighting.reflections[material->index], mirrored);
    if (!material->maps[IBL_MAP_REFLECTION])
        return splat4(0);
    /* A sphere map holds each direction where a mirror ball, seen along the view, would show it. */
    const ibl_view *view = direct->view;
    const float4 on_ball = normalize_or(mirrored - view->forward, view->right);
    const ibl_footprint footprint = {
        .uv = {0.5f + 0.5f * dot3(on_ball, view->right), 0.5f + 0.5f * dot3(on_ball, view->down)}};
    return ibl_read_map(material->maps[IBL_MAP_REFLECTION], &direct->stage->world.byte_values,
                        &footprint);
}

static float4 shade_blinn_phong(const ibl_direct *direct, const ibl_surface *surface)
{
    const ibl_material *material = surface->material;
    const ibl_phong_light light = gather_phong_light(direct, surface);
    const float4 lit = light.diffuse * encode(load3(material->base_color)) +
                       light.ambient * encode(load3(material->ambient_color));
    const float4 texel = encode(surface->base_texel) * encode(surface->ambient);
    const float4 emission = encode(surface->emission);
    const float4 added = material->emissive_is_added ? emission : splat4(0);
    const float4 glow = emission - added;
    float4 color = min4(lit * texel + glow, max4(texel, glow)) + added +
                   light.specular * encode(surface->specular_color) +
                   encode(phong_reflection(direct, surface));
    if (material->maps[IBL_MAP_LIGHTMAP])
        color = material->lightmap_multiplies ? color * encode(surface->lightmap)
                                              : color + encode(surface->lightmap);
    return decode(color) - surface->emission;
}

float4 ibl_shade_direct(const ibl_direct *direct, const ibl_surface *surface, const ibl_bsdf *bsdf)
{
    return surface->material->shading == IBL_SHADING_BLINN_PHONG
               ? shade_blinn_phong(direct, surface)
               : shade_physically(direct, surface, bsdf);
}
