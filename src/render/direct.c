#include "render/shading.h"

#include "pixel/scalar.h"

/* Among many lights, the dim ones get a shadow ray only now and then, and count for more. */
typedef struct shadows {
    const ibl_direct *direct;
    const ibl_surface *surface;
    uint32_t seed;
    float brightness_so_far;
} shadows;

#define SURE_SHADOW_SHARE 0.2f /* of the light so far */

static float visibility(shadows *s, const ibl_arrival *arrival, float brightness)
{
    if (!s->direct->shadow_seed)
        return 1;
    s->brightness_so_far += brightness;
    s->seed = hash_bits(s->seed + 1);
    const bool is_one_of_few = s->direct->stage->lights.count <= 8;
    const float chance =
        is_one_of_few ? 1 : saturate(brightness / (SURE_SHADOW_SHARE * s->brightness_so_far));
    if (!(brightness > 0) || bits_to_unit(s->seed) >= chance ||
        ibl_is_blocked(s->direct->stage->tracer, s->surface->departure, arrival->to_light,
                       arrival->distance, s->seed))
        return 0;
    return 1 / chance;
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
    const ibl_lights *lights = &direct->stage->lights;
    shadows s = {direct, surface, direct->shadow_seed, 0};
    float4 sum = surface->lightmap;
    for (const ibl_light *light = lights->items; light < lights->items + lights->count; light++) {
        if (ibl_is_fill_light(light)) {
            if (direct->with_fill_lights)
                sum += surface->occlusion * reflect_fill_light(light, surface, bsdf);
            continue;
        }
        const ibl_arrival arrival =
            ibl_light_arrival(light, surface->position, surface->material->shading);
        if (arrival.attenuation == 0)
            continue;
        const float4 reflected =
            ibl_evaluate_bsdf(bsdf, arrival.to_light).value * light->color * arrival.attenuation;
        sum += reflected * visibility(&s, &arrival, largest3(reflected));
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

static phong_light gather_phong_light(const ibl_direct *direct, const ibl_surface *surface)
{
    const ibl_lights *lights = &direct->stage->lights;
    shadows s = {direct, surface, direct->shadow_seed, 0};
    phong_light sum = {0};
    for (const ibl_light *light = lights->items; light < lights->items + lights->count; light++) {
        if (!ibl_is_fill_light(light)) {
            const ibl_arrival arrival =
                ibl_light_arrival(light, surface->position, surface->material->shading);
            const float4 diffuse = light->color * saturate(dot3(surface->normal, arrival.to_light));
            const float4 specular = light->specular_color * highlight(surface, arrival.to_light);
            const float brightness = arrival.attenuation * largest3(diffuse + specular);
            const float strength = arrival.attenuation * visibility(&s, &arrival, brightness);
            sum.diffuse += diffuse * strength;
            sum.specular += specular * strength;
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
    const float4 texel = encode(surface->base_texel), emission = encode(surface->emission);
    const float4 added = material->emissive_is_added ? emission : splat4(0);
    const float4 glow = emission - added;
    float4 color = min4(lit * texel + glow, max4(texel, glow)) * encode(surface->ambient) + added +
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
