/* A path tracer. At each vertex it aims at the environment and at an emitter, and samples the BSDF;
 * the power heuristic weighs the ways of finding the same light (Veach 1997). */
#include "render/shading.h"

#define MAX_BOUNCES 128
#define BOUNCES_BEFORE_ROULETTE 3
#define MAX_SURVIVAL 0.95f
#define FIRST_LAMP_PICKS 4 /* where the eye sees the light itself; after a bounce, one */
/* After a rough bounce, glosses are made this rough. That blurs caustics, which would otherwise be
 * scattered white dots, and keeps their energy. */
#define CAUSTIC_ROUGHNESS 0.4f

static float power_heuristic(float density, float other_density)
{
    return 1 / (1 + square(other_density / density));
}

/* What the sample's radiance is to be multiplied by. */
static float4 weigh_sample(const ibl_stage *stage, const ibl_surface *surface, const ibl_bsdf *bsdf,
                           const ibl_light_sample *sample, uint32_t seed)
{
    if (!(sample->density > 0))
        return splat4(0);
    const ibl_scattering scattering = ibl_evaluate_bsdf(bsdf, sample->direction);
    if (!(largest3(scattering.value * sample->radiance) > 0) ||
        ibl_is_blocked(stage->tracer, surface->departure, sample->direction, sample->distance,
                       seed))
        return splat4(0);
    return scattering.value *
           (power_heuristic(sample->density, scattering.density) / sample->density);
}

static float4 aim_at_lights(const ibl_stage *stage, const ibl_surface *surface,
                            const ibl_bsdf *bsdf, ibl_sequence *sequence)
{
    const ibl_cube *source = &stage->lighting.source;
    float4 sum = {0};
    if (source->texels) {
        /* Its texels are seldom in the cache, so they are read last, and only if they are seen. */
        ibl_light_sample sample = {.radiance = splat4(1), .distance = INFINITY};
        sample.direction = ibl_sample_cube(source, next_pair(sequence), &sample.density);
        const float4 weight = weigh_sample(stage, surface, bsdf, &sample, next_bits(sequence));
        if (largest3(weight) > 0)
            sum += weight * ibl_read_cube(source, sample.direction);
    }
    if (stage->emitters.index.count) {
        const ibl_pair choice = next_pair(sequence), place = next_pair(sequence);
        const ibl_light_sample sample =
            ibl_sample_emitters(&stage->emitters, &stage->world, surface->departure, choice, place);
        sum += sample.radiance * weigh_sample(stage, surface, bsdf, &sample, next_bits(sequence));
    }
    return sum;
}

/* Moves `surface` to what the ray hits, and gives the weighted light that is emitted there. Returns
 * false if the path ends. */
static bool follow(const ibl_stage *stage, const ibl_ray *ray, float density, uint32_t seed,
                   ibl_surface *surface, float4 *emitted)
{
    ibl_hit hit;
    if (!ibl_trace(stage->tracer, ray, (ibl_passage){.blend_seed = seed | 1}, &hit)) {
        const ibl_cube *source = &stage->lighting.source;
        *emitted = ibl_read_cube(source, ray->direction) *
                   power_heuristic(density, ibl_cube_density(source, ray->direction));
        return false;
    }
    ibl_describe_surface(&stage->world, ray, &hit, surface);
    if (surface->back_face && !surface->material->double_sided)
        surface->emission = splat4(0);
    *emitted = surface->emission *
               power_heuristic(density, ibl_emitter_density(&stage->emitters, &stage->world,
                                                            ray->origin, &hit, surface));
    return !surface->unlit;
}

float4 ibl_shade_path(const ibl_stage *stage, const ibl_view *view, const ibl_surface *first,
                      ibl_sequence *sequence)
{
    if (first->unlit)
        return first->emission;
    ibl_surface surface = *first;
    float4 radiance = {0}, throughput = splat4(1);
    float least_roughness = 0;
    for (int bounce = 0; bounce < MAX_BOUNCES; bounce++) {
        ibl_bsdf bsdf;
        ibl_prepare_bsdf(&surface, &stage->lighting.split_sum.levels[0], least_roughness, &bsdf);
        if (bounce == 0)
            radiance = ibl_coated_emission(&surface, &bsdf);
        /* Fill lights stand in for bounced light, so they do not bounce again but in mirrors. */
        ibl_direct direct = {stage, view, next_bits(sequence) | 1,
                             .with_fill_lights = least_roughness < CAUSTIC_ROUGHNESS,
                             .lamp_picks = bounce == 0 ? FIRST_LAMP_PICKS : 1};
        if (stage->lights.lamps.count > direct.lamp_picks)
            direct.lamp_choice = next_pair(sequence).u;
        radiance += throughput * ibl_shade_direct(&direct, &surface, &bsdf);
        radiance += throughput * aim_at_lights(stage, &surface, &bsdf, sequence);

        float roughness;
        const float4 direction = ibl_sample_bsdf(&bsdf, next_pair(sequence), &roughness);
        const ibl_scattering scattering = ibl_evaluate_bsdf(&bsdf, direction);
        if (!(scattering.density > 0))
            break;
        throughput *= scattering.value / scattering.density;
        least_roughness = clampf(roughness, least_roughness, CAUSTIC_ROUGHNESS);
        const float survival = bounce + 1 < BOUNCES_BEFORE_ROULETTE
                                   ? saturate(16 * largest3(throughput))
                                   : clampf(2 * largest3(throughput), 0, MAX_SURVIVAL);
        if (bits_to_unit(next_bits(sequence)) >= survival)
            break;
        throughput /= survival;

        const ibl_ray ray = {surface.departure, direction, .end = INFINITY};
        float4 emitted;
        const bool goes_on =
            follow(stage, &ray, scattering.density, next_bits(sequence), &surface, &emitted);
        radiance += throughput * emitted;
        if (!goes_on)
            break;
    }
    return radiance;
}
