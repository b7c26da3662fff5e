#include "render/lights.h"

#include "render/shading_lanes.h"

#define BELL_AT_OUTER_CONE 0.01f

static void describe_fading(const ibl_scene_light *source, bool on_blinn_phong,
                            float terms[IBL_FADE_TERMS])
{
    const bool is_physical = source->falloff == IBL_FALLOFF_BY_SHADING && !on_blinn_phong;
    const bool is_spot = source->kind == IBL_LIGHT_SPOT, has_edge = is_spot && !is_physical;
    const float outer = cosf(source->outer_cone);
    const float edge_width =
        source->spot_exponent != 0 ? 1e-12f : at_least(cosf(source->inner_cone) - outer, 1e-3f);
    terms[IBL_FADE_PER_RANGE] = source->range > 0 && !is_physical ? 1 / source->range : 0;
    terms[IBL_FADE_IS_LINEAR] = source->falloff != IBL_FALLOFF_INVERSE_SQUARE && !is_physical;
    terms[IBL_FADE_EDGE_COSINE] = has_edge ? outer : -3;
    terms[IBL_FADE_EDGE_SLOPE] = has_edge ? 1 / edge_width : 1;
    terms[IBL_FADE_EXPONENT] = has_edge ? source->spot_exponent : 0;
    terms[IBL_FADE_BELL] =
        is_spot && is_physical ? log2f(BELL_AT_OUTER_CONE) / at_least(1 - outer, 1e-7f) : 0;
}

static ibl_light place_light(const ibl_scene_node *node)
{
    const ibl_scene_light *source = node->light;
    const float *axis = node->world + (source->kind == IBL_LIGHT_HEMISPHERIC ? 4 : 8);
    const float intensity = at_least(source->intensity, 0);
    ibl_light light = {
        .source = source,
        .position =
            clamp4(load3(node->world + 12), -IBL_MAX_RENDER_COORDINATE, IBL_MAX_RENDER_COORDINATE),
        .axis = normalize_or(load3(axis), (float4){0, 1, 0, 0}),
        .color = max4(load3(source->color), splat4(0)) * intensity,
        .ground_color = max4(load3(source->ground_color), splat4(0)) * intensity,
        .specular_color = max4(load3(source->specular_color), splat4(0)) * intensity,
    };
    describe_fading(source, false, light.fade[0]);
    describe_fading(source, true, light.fade[1]);
    return light;
}

static void add_lights(const ibl_scene *scene, bool lamps, ibl_lights *lights)
{
    for (uint32_t i = 0; i < scene->node_count; i++) {
        const ibl_scene_light *light = scene->nodes[i]->light;
        if (light && lamps == (light->kind == IBL_LIGHT_POINT || light->kind == IBL_LIGHT_SPOT))
            lights->items[lights->count++] = place_light(scene->nodes[i]);
    }
}

/* The furthest that the lamp reaches on any of the scene's materials. */
static float range_of(const ibl_light *lamp, bool all_blinn_phong)
{
    const float per_range = lamp->fade[all_blinn_phong][IBL_FADE_PER_RANGE];
    return per_range > 0 ? 1 / per_range : INFINITY;
}

static ibl_status index_lamps(ibl_context *context, const ibl_scene *scene, ibl_lights *lights)
{
    ibl_light_cluster *lamps = ibl_alloc(context, lights->count + 1, sizeof *lamps);
    if (!lamps)
        return IBL_ERROR_MEMORY;
    bool all_blinn_phong = true;
    for (uint32_t i = 0; i < scene->material_count; i++)
        all_blinn_phong &= scene->materials[i]->shading != IBL_SHADING_PBR;
    for (uint32_t i = 0; i < lights->count; i++) {
        const ibl_light *lamp = &lights->items[i];
        lamps[i] = (ibl_light_cluster){{lamp->position, lamp->position},
                                       at_most(largest3(lamp->color), 1e30f),
                                       .range = range_of(lamp, all_blinn_phong)};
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
    IBL_TRY(index_lamps(context, scene, lights));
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

ibl_arrival ibl_light_arrival(const ibl_light *light, float4 position, ibl_shading shading)
{
    if (light->source->kind == IBL_LIGHT_DIRECTIONAL)
        return (ibl_arrival){light->axis, INFINITY, 1};
    const float4 offset = light->position - position, to_light = normalize_or(offset, light->axis);
    const float distance = length3(offset);
    vfloat terms[IBL_FADE_TERMS];
    for (int i = 0; i < IBL_FADE_TERMS; i++)
        terms[i] = vsplat(light->fade[shading == IBL_SHADING_BLINN_PHONG][i]);
    const vfloat fading = lamp_fading(terms, vsplat(distance), vsplat(dot3(to_light, light->axis)));
    return (ibl_arrival){to_light, distance, fading[0]};
}
