#include "render/shading.h"

#include "pixel/scalar.h"

/* Goes through the lights that shine on a surface: the lamps, and then all the others. */
typedef struct light_walk {
    const ibl_direct *direct;
    const ibl_surface *surface;
    uint32_t picks_left, cursor, others_done;
    bool visits_lamps;
    float
        weight; /* of the current light: more than 1 if it stands for lamps that were not picked */
} light_walk;

static light_walk start_walk(const ibl_direct *direct, const ibl_surface *surface, uint32_t picks)
{
    const bool picks_lamps = picks && picks < direct->stage->lights.lamps.count;
    return (light_walk){direct, surface, picks_lamps ? picks : 0, .visits_lamps = !picks_lamps};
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

static float4 shade_physically(const ibl_direct *direct, const ibl_surface *surface,
                               const ibl_bsdf *bsdf)
{
    float4 sum = surface->lightmap;
    light_walk walk = start_walk(direct, surface, direct->lamp_picks);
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

typedef struct phong_light {
    float4 diffuse, specular, ambient;
} phong_light;

static float highlight(const ibl_surface *surface, float4 to_light)
{
    const float4 half = normalize_or(to_light + surface->to_eye, surface->normal);
    return powf(saturate(dot3(surface->normal, half)),
                at_least(surface->material->specular_power, 1));
}

/* The sum is clamped afterwards, so it must be that of all the lamps, and not an estimate. */
static phong_light gather_phong_light(const ibl_direct *direct, const ibl_surface *surface)
{
    phong_light sum = {0};
    light_walk walk = start_walk(direct, surface, 0);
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
    const phong_light light = gather_phong_light(direct, surface);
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
