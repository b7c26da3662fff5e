#include "render/lights.h"

static ibl_light place_light(const ibl_scene_node *node)
{
    const ibl_scene_light *source = node->light;
    const float *axis = node->world + (source->kind == IBL_LIGHT_HEMISPHERIC ? 4 : 8);
    const float intensity = at_least(source->intensity, 0);
    return (ibl_light){
        .source = source,
        .position =
            clamp4(load3(node->world + 12), -IBL_MAX_RENDER_COORDINATE, IBL_MAX_RENDER_COORDINATE),
        .axis = normalize_or(load3(axis), (float4){0, 1, 0, 0}),
        .color = max4(load3(source->color), splat4(0)) * intensity,
        .ground_color = max4(load3(source->ground_color), splat4(0)) * intensity,
        .specular_color = max4(load3(source->specular_color), splat4(0)) * intensity,
        .inner_cosine = cosf(source->inner_cone),
        .outer_cosine = cosf(source->outer_cone),
    };
}

static void add_lights(const ibl_scene *scene, bool lamps, ibl_lights *lights)
{
    for (uint32_t i = 0; i < scene->node_count; i++) {
        const ibl_scene_light *light = scene->nodes[i]->light;
        if (light && lamps == (light->kind == IBL_LIGHT_POINT || light->kind == IBL_LIGHT_SPOT))
            lights->items[lights->count++] = place_light(scene->nodes[i]);
    }
}

static ibl_status index_lamps(ibl_context *context, ibl_lights *lights)
{
    ibl_light_cluster *lamps = ibl_alloc(context, lights->count + 1, sizeof *lamps);
    if (!lamps)
        return IBL_ERROR_MEMORY;
    for (uint32_t i = 0; i < lights->count; i++) {
        const ibl_light *lamp = &lights->items[i];
        lamps[i] =
            (ibl_light_cluster){{lamp->position, lamp->position},
                                at_most(largest3(lamp->color), 1e30f),
                                .range = lamp->source->range > 0 ? lamp->source->range : INFINITY};
    }
    const ibl_status status = ibl_index_lights(context, lamps, lights->count, &lights->lamps);
    ibl_free(context, lamps);
    return status;
}

ibl_status ibl_place_lights(ibl_context *context, const ibl_scene *scene, ibl_lights *lights)
{
    size_t count = 0;
    for (uint32_t i = 0; i < scene->node_count; i++)
        count += scene->nodes[i]->light != NULL;
    *lights = (ibl_lights){.items = ibl_alloc(context, count + 1, sizeof(ibl_light))};
    if (!lights->items)
        return IBL_ERROR_MEMORY;
    add_lights(scene, true, lights);
    IBL_TRY(index_lamps(context, lights));
    add_lights(scene, false, lights);
    return IBL_OK;
}

void ibl_lights_free(ibl_context *context, ibl_lights *lights)
{
    ibl_light_index_free(context, &lights->lamps);
    ibl_free(context, lights->items);
}

float4 ibl_fill_light_on(const ibl_light *light, float4 normal)
{
    if (light->source->kind == IBL_LIGHT_AMBIENT)
        return light->color;
    return mix4(light->ground_color, light->color, 0.5f + 0.5f * dot3(normal, light->axis));
}

static float fade_with_distance(const ibl_scene_light *source, float distance, bool is_physical)
{
    const float fraction = source->range > 0 && !is_physical ? distance / source->range : 0;
    if (source->falloff != IBL_FALLOFF_INVERSE_SQUARE && !is_physical)
        return saturate(1 - fraction);
    return saturate(1 - square(square(fraction))) / at_least(square(distance), 1e-12f);
}

static float fade_with_angle(const ibl_light *light, float cosine, bool is_physical)
{
    if (is_physical)
        return powf(0.01f, (1 - cosine) / at_least(1 - light->outer_cosine, 1e-7f));
    if (cosine <= light->outer_cosine)
        return 0;
    if (light->source->spot_exponent != 0)
        return powf(at_least(cosine, 1e-6f), light->source->spot_exponent);
    const float width = at_least(light->inner_cosine - light->outer_cosine, 1e-3f);
    return square(saturate((cosine - light->outer_cosine) / width));
}

ibl_arrival ibl_light_arrival(const ibl_light *light, float4 position, ibl_shading shading)
{
    if (light->source->kind == IBL_LIGHT_DIRECTIONAL)
        return (ibl_arrival){light->axis, INFINITY, 1};
    const float4 offset = light->position - position;
    const float distance = length3(offset);
    const bool is_physical =
        light->source->falloff == IBL_FALLOFF_BY_SHADING && shading != IBL_SHADING_BLINN_PHONG;
    ibl_arrival arrival = {normalize_or(offset, light->axis), distance,
                           fade_with_distance(light->source, distance, is_physical)};
    if (light->source->kind == IBL_LIGHT_SPOT)
        arrival.attenuation *=
            fade_with_angle(light, dot3(arrival.to_light, light->axis), is_physical);
    return arrival;
}
