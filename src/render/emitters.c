#include "render/emitters.h"

#include "render/distribution.h"

/* Of the emissive factor: keeps triangles whose map is dark where it was looked at in the draw. */
#define LEAST_BRIGHTNESS 0.002f

static bool emits(const ibl_shape *shape)
{
    return shape->geometry.topology == IBL_TOPOLOGY_TRIANGLES && shape->geometry.index_count > 0 &&
           shape->material->shading != IBL_SHADING_UNLIT &&
           largest3(load3(shape->material->emissive)) > 0;
}

static float triangle_power(const ibl_world *world, const ibl_part *part, uint32_t triangle)
{
    static const float places[4][2] = {
        {0.33f, 0.33f}, {0.17f, 0.17f}, {0.67f, 0.17f}, {0.17f, 0.67f}};
    float brightness = LEAST_BRIGHTNESS * largest3(load3(part->shape->material->emissive));
    for (int i = 0; i < 4; i++) {
        const ibl_hit hit = {part, triangle, places[i][0], places[i][1], 0};
        brightness += 0.25f * largest3(ibl_emission_at(world, &hit));
    }
    float4 corners[3];
    return clampf(brightness * length3(ibl_triangle_corners(part, triangle, corners)), 0, 1e30f);
}

/* Roughly, by how much the part's matrix scales areas. */
static float area_scale(const ibl_part *part)
{
    const float4 x = load4(part->matrix), y = load4(part->matrix + 4), z = load4(part->matrix + 8);
    return length3(cross3(y, z)) + length3(cross3(z, x)) + length3(cross3(x, y));
}

/* A shape's triangles are weighed as its first part places them. `powers` is by shape. */
static ibl_status weigh_parts(ibl_context *context, const ibl_world *world, float *powers,
                              ibl_emitters *emitters)
{
    for (uint32_t i = 0; i < world->part_count; i++) {
        const ibl_part *part = &world->parts[i];
        if (!emits(part->shape))
            continue;
        const size_t shape = part->shape - world->shapes;
        if (!emitters->triangle_totals[shape]) {
            const size_t count = ibl_element_count(&part->shape->geometry);
            float *weights = emitters->triangle_totals[shape] =
                ibl_alloc(context, count, sizeof(float));
            if (!weights)
                return IBL_ERROR_MEMORY;
            for (uint32_t triangle = 0; triangle < count; triangle++)
                weights[triangle] = triangle_power(world, part, triangle);
            powers[shape] = (float)ibl_accumulate_weights(weights, count) / area_scale(part);
        }
        emitters->part_totals[i] = clampf(powers[shape] * area_scale(part), 0, 1e30f);
    }
    return IBL_OK;
}

ibl_status ibl_find_emitters(ibl_context *context, const ibl_world *world, ibl_emitters *emitters)
{
    *emitters = (ibl_emitters){ibl_alloc_zeroed(context, world->part_count + 1, sizeof(float)),
                               ibl_alloc_zeroed(context, world->shape_count + 1, sizeof(float *))};
    float *powers = ibl_alloc_zeroed(context, world->shape_count + 1, sizeof(float));
    const ibl_status status = emitters->part_totals && emitters->triangle_totals && powers
                                  ? weigh_parts(context, world, powers, emitters)
                                  : IBL_ERROR_MEMORY;
    ibl_free(context, powers);
    if (status == IBL_OK && ibl_accumulate_weights(emitters->part_totals, world->part_count) == 0)
        ibl_emitters_free(context, world, emitters);
    return status;
}

void ibl_emitters_free(ibl_context *context, const ibl_world *world, ibl_emitters *emitters)
{
    for (uint32_t i = 0; emitters->triangle_totals && i < world->shape_count; i++)
        ibl_free(context, emitters->triangle_totals[i]);
    ibl_free(context, emitters->triangle_totals);
    ibl_free(context, emitters->part_totals);
    *emitters = (ibl_emitters){0};
}

/* `seen_area` is the triangle's area times the cosine at which it is seen. */
static float density_of(const ibl_emitters *emitters, const ibl_world *world, const ibl_hit *hit,
                        float seen_area)
{
    const float *totals = emitters->triangle_totals[hit->part->shape - world->shapes];
    if (!totals || !(seen_area > 0))
        return 0;
    return ibl_item_chance(emitters->part_totals, hit->part - world->parts) *
           ibl_item_chance(totals, hit->element) * square(hit->distance) / seen_area;
}

static float coverage_at(const ibl_world *world, const ibl_hit *hit)
{
    const ibl_material *material = hit->part->shape->material;
    if (material->alpha_mode == IBL_ALPHA_OPAQUE)
        return 1;
    const float alpha = ibl_alpha_at(world, hit);
    return material->alpha_mode == IBL_ALPHA_MASK ? (float)(alpha >= material->alpha_cutoff)
                                                  : saturate(alpha);
}

ibl_light_sample ibl_sample_emitters(const ibl_emitters *emitters, const ibl_world *world,
                                     float4 from, ibl_pair choice, ibl_pair place)
{
    const ibl_part *part =
        &world->parts[ibl_choose_item(emitters->part_totals, world->part_count, &choice.u)];
    const float *totals = emitters->triangle_totals[part->shape - world->shapes];
    const uint32_t count = (uint32_t)ibl_element_count(&part->shape->geometry);
    const float root = sqrtf(place.u);
    ibl_hit hit = {part, ibl_choose_item(totals, count, &choice.v), root * (1 - place.v),
                   root * place.v, 0};
    float4 corners[3];
    const float4 front = ibl_triangle_corners(part, hit.element, corners);
    const float4 point = corners[0] * (1 - root) + corners[1] * hit.u + corners[2] * hit.v;
    hit.distance = length3(point - from);
    const float4 direction = (point - from) / hit.distance;
    const float seen_area = -0.5f * dot3(front, direction);
    return (ibl_light_sample){
        .direction = direction,
        .radiance = ibl_emission_at(world, &hit) * coverage_at(world, &hit),
        .distance = 0.9995f * hit.distance - 1e-5f * length3(point),
        .density = density_of(emitters, world, &hit,
                              part->shape->material->double_sided ? fabsf(seen_area) : seen_area)};
}

float ibl_emitter_density(const ibl_emitters *emitters, const ibl_world *world, const ibl_hit *hit,
                          const ibl_surface *surface)
{
    if (!emitters->part_totals)
        return 0;
    return density_of(emitters, world, hit,
                      surface->area * dot3(surface->face_normal, surface->to_eye));
}
