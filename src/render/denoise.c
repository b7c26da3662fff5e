/* An edge-avoiding a-trous filter of the light that falls on surfaces, guided by its variance
 * (after Schied et al. 2017, "Spatiotemporal Variance-Guided Filtering"). Here two pixels trade
 * light, so what one loses the other gains; and as samples are added, the filter fades away. */
#include "render/denoise.h"

#include "base/parallel.h"

#define PASSES 4
#define DEVIATIONS 3.0f /* a difference of this many standard deviations gets half the weight */
#define LEAST_NORMAL_COSINE 0.85f
#define MOST_SLOPE 0.25f /* of the step between two pixels' positions, against their surfaces */

/* A light is a pixel's reflected colour over its albedo, with its variance in the fourth lane. */
typedef struct denoising {
    int width, height, step;
    ibl_guide *guides;
    float4 *color, *lights, *next_lights;
} denoising;

static ibl_status split_row(void *data, size_t y, uint32_t worker)
{
    (void)worker;
    const denoising *d = data;
    for (size_t i = y * d->width; i < (y + 1) * d->width; i++) {
        ibl_guide *guide = &d->guides[i];
        if (!(d->color[i][3] > 1e-6f)) {
            guide->normal = d->lights[i] = splat4(0);
            continue;
        }
        guide->normal = normalize_or(guide->normal, splat4(0));
        guide->position /= d->color[i][3];
        d->lights[i] = with_alpha((d->color[i] - guide->emission) / guide->albedo,
                                  guide->variance / square(luminance(guide->albedo)));
    }
    return IBL_OK;
}

/* From 0 to 1, and the same either way round. */
IBL_INLINE float likeness(const ibl_guide *a, const ibl_guide *b, float4 light_a, float4 light_b)
{
    const float facing =
        (dot3(a->normal, b->normal) - LEAST_NORMAL_COSINE) / (1 - LEAST_NORMAL_COSINE);
    if (!(facing > 0))
        return 0;
    const float4 step = b->position - a->position;
    const float slope =
        0.5f * (fabsf(dot3(step, a->normal)) + fabsf(dot3(step, b->normal))) / length3(step);
    const float surprise =
        square(luminance(light_a - light_b) / DEVIATIONS) / (light_a[3] + light_b[3]);
    return saturate(facing * saturate(1 - slope / MOST_SLOPE) / (1 + square(surprise)));
}

static float4 filter_pixel(const denoising *d, int x, int y)
{
    static const float spline[5] = {1 / 16.0f, 4 / 16.0f, 6 / 16.0f, 4 / 16.0f, 1 / 16.0f};
    const size_t here = (size_t)y * d->width + x;
    const float4 light = d->lights[here];
    float4 gained = {0};
    float kept = 1, variance = 0;
    for (int tap = 0; tap < 25; tap++) {
        const int column = x + (tap % 5 - 2) * d->step, row = y + (tap / 5 - 2) * d->step;
        if (tap == 12 || column < 0 || column >= d->width || row < 0 || row >= d->height)
            continue;
        const size_t there = (size_t)row * d->width + column;
        const float weight = spline[tap % 5] * spline[tap / 5] *
                             likeness(&d->guides[here], &d->guides[there], light, d->lights[there]);
        if (weight == 0)
            continue;
        gained += (d->lights[there] - light) *
                  min4(d->guides[here].albedo, d->guides[there].albedo) * weight;
        variance += square(weight) * d->lights[there][3];
        kept -= weight;
    }
    if (kept == 1)
        return light;
    return with_alpha(light + gained / d->guides[here].albedo, variance + square(kept) * light[3]);
}

static ibl_status filter_row(void *data, size_t y, uint32_t worker)
{
    (void)worker;
    const denoising *d = data;
    for (int x = 0; x < d->width; x++)
        d->next_lights[y * d->width + x] = filter_pixel(d, x, (int)y);
    return IBL_OK;
}

static ibl_status join_row(void *data, size_t y, uint32_t worker)
{
    (void)worker;
    const denoising *d = data;
    for (size_t i = y * d->width; i < (y + 1) * d->width; i++) {
        const ibl_guide *guide = &d->guides[i];
        if (dot3(guide->normal, guide->normal) > 0)
            d->color[i] = with_alpha(
                max4(guide->emission + d->lights[i] * guide->albedo, splat4(0)), d->color[i][3]);
    }
    return IBL_OK;
}

static ibl_status run_passes(ibl_context *context, denoising *d)
{
    IBL_TRY(ibl_run_loop(context, &(ibl_loop){.task = split_row, .data = d, .count = d->height}));
    for (d->step = 1; d->step < 1 << PASSES; d->step *= 2) {
        IBL_TRY(
            ibl_run_loop(context, &(ibl_loop){.task = filter_row, .data = d, .count = d->height}));
        float4 *filtered = d->next_lights;
        d->next_lights = d->lights;
        d->lights = filtered;
    }
    return ibl_run_loop(context, &(ibl_loop){.task = join_row, .data = d, .count = d->height});
}

ibl_status ibl_denoise(ibl_context *context, uint32_t width, uint32_t height, ibl_guide *guides,
                       float4 *color)
{
    const size_t count = (size_t)width * height;
    float4 *lights = ibl_alloc(context, 2 * count, sizeof *lights);
    if (!lights)
        return IBL_ERROR_MEMORY;
    denoising d = {(int)width, (int)height, 1, guides, color, lights, lights + count};
    const ibl_status status = run_passes(context, &d);
    ibl_free(context, lights);
    return status;
}
