#include "render/emitters.h"

#include "render/distribution.h"

/* Of the emissive factor: keeps triangles whose map is dark where it was looked at in the draw. */
#define LEAST_BRIGHTNESS 0.002f
#define MOST_RUNS 16384 /* and one more for each part */
#define LEAST_RUN_LENGTH 2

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

static uint32_t triangle_count(const ibl_part *part)
{
    return (uint32_t)ibl_element_count(&part->shape->geometry);
}

static uint32_t run_count(const ibl_emitters *emitters, const ibl_part *part)
{
    return emits(part->shape) ? IBL_DIV_UP(triangle_count(part), emitters->run_length) : 0;
}

/* Roughly, by how much the part's matrix scales areas. */
static float area_scale(const ibl_part *part)
{
    const float4 x = load4(part->matrix), y = load4(part->matrix + 4), z = load4(part->matrix + 8);
    return length3(cross3(y, z)) + length3(cross3(z, x)) + length3(cross3(x, y));
}

/* Weighs a shape's triangles as this part places them. The runs' boxes are in the shape's space,
 * and their powers for a scale of 1. */
static void weigh_runs(const ibl_world *world, const ibl_part *part, const ibl_emitters *emitters,
                       float *weights, ibl_light_cluster *runs)
{
    const ibl_geometry *geometry = &part->shape->geometry;
    for (size_t first = 0; first < triangle_count(part); first += emitters->run_length) {
        const size_t count = IBL_MIN(emitters->run_length, triangle_count(part) - first);
        ibl_box box = ibl_empty_box();
        for (size_t i = 3 * first; i < 3 * (first + count); i++) {
            const float4 corner = load4(geometry->positions + 3 * (size_t)geometry->indices[i]);
            box = ibl_box_union(box, (ibl_box){corner, corner});
        }
        for (size_t i = first; i < first + count; i++)
            weights[i] = triangle_power(world, part, (uint32_t)i);
        const double power = ibl_accumulate_weights(weights + first, count) / area_scale(part);
        *runs++ = (ibl_light_cluster){box, (float)fmin(power, 1e30), .range = INFINITY};
    }
}

static void place_run(const ibl_part *part, ibl_light_cluster *run)
{
    const float4 middle = transform_point(part->matrix, ibl_box_middle(&run->box));
    float4 half = {0};
    for (size_t i = 0; i < 3; i++) {
        const float4 edge = load3(part->matrix + 4 * i) * (run->box.max - run->box.min)[i];
        half += 0.5f * max4(edge, -edge);
    }
    run->box = (ibl_box){middle - half, middle + half};
    run->power = clampf(run->power * area_scale(part), 0, 1e30f);
}

/* `weighed` is scratch: for each shape, the runs of its first part. */
static ibl_status describe_runs(ibl_context *context, const ibl_world *world,
                                ibl_emitters *emitters, ibl_light_cluster *runs,
                                const ibl_light_cluster **weighed)
{
    for (uint32_t i = 0; i < world->part_count; i++) {
        const ibl_part *part = &world->parts[i];
        if (!emits(part->shape))
            continue;
        const size_t shape = part->shape - world->shapes;
        ibl_light_cluster *own = runs + emitters->first_runs[i];
        if (weighed[shape]) {
            memcpy(own, weighed[shape], run_count(emitters, part) * sizeof *own);
            continue;
        }
        emitters->triangle_totals[shape] = ibl_alloc(context, triangle_count(part), sizeof(float));
        if (!emitters->triangle_totals[shape])
            return IBL_ERROR_MEMORY;
        weigh_runs(world, part, emitters, emitters->triangle_totals[shape], own);
        weighed[shape] = own;
    }
    for (uint32_t i = 0; i < world->part_count; i++) {
        for (uint32_t run = emitters->first_runs[i]; run < emitters->first_runs[i + 1]; run++) {
            emitters->run_parts[run] = i;
            place_run(&world->parts[i], &runs[run]);
        }
    }
    return IBL_OK;
}

static uint32_t cut_runs(const ibl_world *world, ibl_emitters *emitters)
{
    uint64_t triangles = 0;
    for (uint32_t i = 0; i < world->part_count; i++)
        triangles += emits(world->parts[i].shape) ? triangle_count(&world->parts[i]) : 0;
    emitters->run_length =
        (uint32_t)IBL_MIN(IBL_MAX(triangles / MOST_RUNS, LEAST_RUN_LENGTH), INT32_MAX);
    emitters->first_runs[0] = 0;
    for (uint32_t i = 0; i < world->part_count; i++)
        emitters->first_runs[i + 1] =
            emitters->first_runs[i] + run_count(emitters, &world->parts[i]);
    return emitters->first_runs[world->part_count];
}

ibl_status ibl_find_emitters(ibl_context *context, const ibl_world *world, ibl_emitters *emitters)
{
    *emitters = (ibl_emitters){
        .first_runs = ibl_alloc(context, world->part_count + 1, sizeof(uint32_t)),
        .triangle_totals = ibl_alloc_zeroed(context, world->shape_count + 1, sizeof(float *))};
    if (!emitters->first_runs || !emitters->triangle_totals)
        return IBL_ERROR_MEMORY;
    const uint32_t count = cut_runs(world, emitters);
    if (count == 0)
        return IBL_OK;
    emitters->run_parts = ibl_alloc(context, count, sizeof(uint32_t));
    ibl_light_cluster *runs = ibl_alloc(context, count, sizeof *runs);
    const ibl_light_cluster **weighed =
        ibl_alloc_zeroed(context, world->shape_count, sizeof(void *));
    ibl_status status = emitters->run_parts && runs && weighed
                            ? describe_runs(context, world, emitters, runs, weighed)
                            : IBL_ERROR_MEMORY;
    if (status == IBL_OK)
        status = ibl_index_lights(context, runs, count, &emitters->index);
    ibl_free(context, weighed);
    ibl_free(context, runs);
    return status;
}

void ibl_emitters_free(ibl_context *context, const ibl_world *world, ibl_emitters *emitters)
{
    for (uint32_t i = 0; emitters->triangle_totals && i < world->shape_count; i++)
        ibl_free(context, emitters->triangle_totals[i]);
    ibl_free(context, emitters->triangle_totals);
    ibl_free(context, emitters->first_runs);
    ibl_free(context, emitters->run_parts);
    ibl_light_index_free(context, &emitters->index);
}

/* `seen_area` is the triangle's area times the cosine at which it is seen. */
static float density_of(float chance, float distance, float seen_area)
{
    return seen_area > 0 ? chance * square(distance) / seen_area : 0;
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
    uint32_t run;
    float chance = ibl_pick_light(&emitters->index, from, &choice.u, &run);
    const ibl_part *part = &world->parts[emitters->run_parts[run]];
    const uint32_t first = (run - emitters->first_runs[part - world->parts]) * emitters->run_length;
    const float *totals = emitters->triangle_totals[part->shape - world->shapes] + first;
    const uint32_t triangle = ibl_choose_item(
        totals, IBL_MIN(emitters->run_length, triangle_count(part) - first), &choice.v);
    chance *= ibl_item_chance(totals, triangle);
    const float root = sqrtf(place.u);
    ibl_hit hit = {part, first + triangle, root * (1 - place.v), root * place.v, 0};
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
        .density = density_of(chance, hit.distance,
                              part->shape->material->double_sided ? fabsf(seen_area) : seen_area)};
}

float ibl_emitter_density(const ibl_emitters *emitters, const ibl_world *world, float4 from,
                          const ibl_hit *hit, const ibl_surface *surface)
{
    const float *totals = emitters->triangle_totals[hit->part->shape - world->shapes];
    if (!totals)
        return 0;
    const uint32_t run =
        emitters->first_runs[hit->part - world->parts] + hit->element / emitters->run_length;
    const uint32_t triangle = hit->element % emitters->run_length;
    const float chance = ibl_light_chance(&emitters->index, from, run) *
                         ibl_item_chance(totals + hit->element - triangle, triangle);
    return density_of(chance, hit->distance,
                      surface->area * dot3(surface->face_normal, surface->to_eye));
}
