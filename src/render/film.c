#include "render/film.h"

#include "base/parallel.h"
#include "render/denoise.h"
#include "render/splats.h"

#define MAX_LAYERS 64
#define OPAQUE_COVERAGE 0.9999f
#define MAX_RADIANCE 1e30f
#define GLOSS_ALBEDO 0.05f /* of a black surface */

#define TILE 48
#define SPAN (TILE + 2) /* with a ring of neighbours to compare against */
#define PATH_TILE 8

/* Differences in the displayed value, from 0 to 1, that call for more samples. */
#define SLIGHT_CONTRAST 0.04f
#define STRONG_CONTRAST 0.12f
#define RAY_WIDTH 0.7f /* in pixels: maps stay crisp, and more samples catch what shimmers */
#define FEW_SAMPLES 4
#define MANY_SAMPLES 16

/* In sixteenths of a pixel from its centre: the standard pattern of 16x multisampling, ordered so
 * that the first four make a rotated grid. */
static const int8_t pattern[MANY_SAMPLES][2] = {
    {-2, 6}, {5, 3},  {3, -5},  {-5, -2}, {1, 1},  {-1, -3}, {-3, 2}, {4, -1},
    {2, 5},  {0, -7}, {-4, -6}, {-6, 4},  {-8, 0}, {7, -4},  {6, 7},  {-7, -8}};

typedef struct pixel {
    float4 sum, displayed;
    uint8_t samples; /* of the pattern; 0 while `sum` is the one at the centre */
    bool is_queued;
} pixel;

typedef struct tile {
    int left, top, width, height;
    pixel pixels[SPAN][SPAN]; /* [1][1] is at (left, top) */
    uint8_t queue[TILE * TILE][2];
    int queue_length;
} tile;

typedef struct exposure {
    const ibl_shot *shot;
    ibl_canvas canvas;
    uint32_t tile_side, tiles_across;
    tile *tiles;       /* one for each worker */
    ibl_guide *guides; /* one for each pixel, to denoise by */
} exposure;

static void add_to_guide(ibl_guide *guide, const ibl_surface *surface, float share)
{
    guide->emission += clamp4(surface->emission, 0, MAX_RADIANCE) * share;
    guide->albedo += (clamp4(surface->base_color, 0, 1) + GLOSS_ALBEDO) * share;
    guide->normal += surface->normal * share;
    guide->position += surface->position * share;
}

/* Blended surfaces are laid over each other from the front. `guide` may be NULL. */
static float4 shade_ray(const ibl_shot *shot, ibl_ray ray, ibl_sequence *sequence, ibl_guide *guide)
{
    const ibl_stage *stage = shot->stage;
    const ibl_passage passage = {.back_faces = shot->culls_back_faces};
    float4 sum = {0};
    ibl_hit hit;
    for (int layer = 0; layer < MAX_LAYERS && ibl_trace(stage->tracer, &ray, passage, &hit);
         layer++) {
        ibl_surface surface;
        ibl_describe_surface(&stage->world, &ray, &hit, &surface);
        const float share = (1 - sum[3]) * surface.base_color[3];
        if (share > 0) {
            const float4 radiance = shot->traces_paths
                                        ? ibl_shade_path(stage, &shot->view, &surface, sequence)
                                        : ibl_shade_preview(stage, &shot->view, &surface);
            sum += with_alpha(clamp4(radiance, 0, MAX_RADIANCE), 1) * share;
            if (guide)
                add_to_guide(guide, &surface, share);
        }
        if (sum[3] >= OPAQUE_COVERAGE)
            return with_alpha(sum, 1);
        ray.start = hit.distance * (1 + 0x1p-20f) + 1e-30f;
    }
    return sum;
}

/* Each sample filters the maps over its own share of the pixel. */
static void sample_evenly(const exposure *e, uint32_t x, uint32_t y)
{
    const ibl_shot *shot = e->shot;
    const float count = (float)shot->samples, width = at_least(1 / sqrtf(count), 0.25f);
    const uint32_t index = y * shot->view.width + x;
    double sum[4] = {0}, reflected_sum = 0, reflected_squares = 0;
    ibl_guide guide = {0};
    for (uint32_t i = 0; i < shot->samples; i++) {
        ibl_sequence sequence = start_sequence(hash_bits(shot->seed) + index, i);
        const ibl_pair place = shot->samples > 1 ? next_pair(&sequence) : (ibl_pair){0.5f, 0.5f};
        const ibl_ray ray =
            ibl_view_ray(&shot->view, (float)x + place.u, (float)y + place.v, width);
        const float4 emitted_before = guide.emission;
        const float4 color = shade_ray(shot, ray, &sequence, e->guides ? &guide : NULL);
        for (int c = 0; c < 4; c++)
            sum[c] += color[c];
        const double reflected = luminance(color - (guide.emission - emitted_before));
        reflected_sum += reflected;
        reflected_squares += reflected * reflected;
    }
    e->canvas.color[index] = (float4){sum[0], sum[1], sum[2], sum[3]} / count;
    if (!e->guides)
        return;
    const double spread = fmax(reflected_squares - reflected_sum * reflected_sum / count, 0);
    e->guides[index] =
        (ibl_guide){guide.emission / count, guide.albedo / count, guide.normal / count,
                    guide.position / count, (float)(spread / (count * at_least(count - 1, 1)))};
}

static ibl_status expose_evenly(void *data, size_t index, uint32_t worker)
{
    (void)worker;
    const exposure *e = data;
    const ibl_view *view = &e->shot->view;
    const uint32_t left = (uint32_t)(index % e->tiles_across) * e->tile_side;
    const uint32_t top = (uint32_t)(index / e->tiles_across) * e->tile_side;
    for (uint32_t y = top; y < IBL_MIN(top + e->tile_side, view->height); y++)
        for (uint32_t x = left; x < IBL_MIN(left + e->tile_side, view->width); x++)
            sample_evenly(e, x, y);
    return IBL_OK;
}

/* Roughly as a tone curve and the sRGB curve would leave it. */
static float4 as_displayed(const ibl_shot *shot, float4 color)
{
    const float4 exposed = color * shot->gain, compressed = exposed / (exposed + 1);
    return (float4){sqrtf(compressed[0]), sqrtf(compressed[1]), sqrtf(compressed[2]), color[3]};
}

static float contrast(float4 a, float4 b)
{
    const float4 difference = max4(a - b, b - a);
    return at_least(largest3(difference), difference[3]);
}

static float4 sample_in_tile(const ibl_shot *shot, const tile *t, float x, float y)
{
    const ibl_ray ray =
        ibl_view_ray(&shot->view, (float)t->left + x - 0.5f, (float)t->top + y - 0.5f, RAY_WIDTH);
    return shade_ray(shot, ray, NULL, NULL);
}

static void enqueue(tile *t, int x, int y)
{
    if (x < 1 || y < 1 || x > t->width || y > t->height || t->pixels[y][x].is_queued)
        return;
    t->pixels[y][x].is_queued = true;
    t->queue[t->queue_length][0] = (uint8_t)x;
    t->queue[t->queue_length++][1] = (uint8_t)y;
}

/* Returns whether the pixel changed enough for its neighbours to look again. That follows a wire
 * thinner than a pixel through the stretches where it misses every centre. */
static bool refine(const ibl_shot *shot, tile *t, int x, int y)
{
    pixel *p = &t->pixels[y][x];
    float most = 0;
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++)
            most = at_least(contrast(p->displayed, t->pixels[y + dy][x + dx].displayed), most);
    int wanted = most > 2 * STRONG_CONTRAST ? MANY_SAMPLES
                 : most > SLIGHT_CONTRAST   ? FEW_SAMPLES
                                            : 0;
    if (wanted <= p->samples)
        return false;
    if (p->samples == 0)
        p->sum = splat4(0);
    for (; p->samples < wanted; p->samples++) {
        const int8_t *offset = pattern[p->samples];
        const float4 color = sample_in_tile(shot, t, (float)x + ((float)offset[0] + 0.5f) / 16,
                                            (float)y + ((float)offset[1] + 0.5f) / 16);
        p->sum += color;
        if (contrast(as_displayed(shot, color), p->displayed) > STRONG_CONTRAST)
            wanted = MANY_SAMPLES;
    }
    const float4 before = p->displayed;
    p->displayed = as_displayed(shot, p->sum / (float)p->samples);
    return contrast(before, p->displayed) > SLIGHT_CONTRAST;
}

static void refine_from(const ibl_shot *shot, tile *t, int x, int y)
{
    enqueue(t, x, y);
    while (t->queue_length > 0) {
        t->queue_length--;
        x = t->queue[t->queue_length][0];
        y = t->queue[t->queue_length][1];
        const bool changed = refine(shot, t, x, y);
        for (int i = 0; changed && i < 9; i++)
            enqueue(t, x + i % 3 - 1, y + i / 3 - 1);
        t->pixels[y][x].is_queued = false;
    }
}

static ibl_status expose_adaptively(void *data, size_t index, uint32_t worker)
{
    const exposure *e = data;
    const ibl_shot *shot = e->shot;
    tile *t = &e->tiles[worker];
    t->left = (int)(index % e->tiles_across) * TILE;
    t->top = (int)(index / e->tiles_across) * TILE;
    t->width = IBL_MIN(TILE, (int)shot->view.width - t->left);
    t->height = IBL_MIN(TILE, (int)shot->view.height - t->top);
    t->queue_length = 0;
    bool is_empty = true;
    for (int y = 0; y < t->height + 2; y++) {
        for (int x = 0; x < t->width + 2; x++) {
            const float4 color = sample_in_tile(shot, t, (float)x, (float)y);
            t->pixels[y][x] = (pixel){.sum = color, .displayed = as_displayed(shot, color)};
            is_empty &= color[3] == 0;
        }
    }
    for (int y = 1; y <= t->height && !is_empty; y++)
        for (int x = 1; x <= t->width; x++)
            refine_from(shot, t, x, y);
    for (int y = 0; y < t->height; y++) {
        float4 *row = e->canvas.color + (size_t)(t->top + y) * shot->view.width + t->left;
        for (int x = 0; x < t->width; x++) {
            const pixel *p = &t->pixels[y + 1][x + 1];
            row[x] = p->sum / (float)IBL_MAX(p->samples, 1);
        }
    }
    return IBL_OK;
}

static ibl_status expose_surfaces(ibl_context *context, exposure *e)
{
    const ibl_shot *shot = e->shot;
    e->tile_side = shot->samples ? PATH_TILE : TILE;
    e->tiles_across = IBL_DIV_UP(shot->view.width, e->tile_side);
    const ibl_loop loop = {.task = shot->samples ? expose_evenly : expose_adaptively,
                           .data = e,
                           .count = (size_t)e->tiles_across *
                                    IBL_DIV_UP(shot->view.height, e->tile_side),
                           .stage = shot->task};
    if (!shot->samples) {
        e->tiles = ibl_alloc(context, ibl_loop_workers(context, &loop), sizeof(tile));
        if (!e->tiles)
            return IBL_ERROR_MEMORY;
    } else if (shot->denoises) {
        e->guides =
            ibl_alloc(context, (size_t)shot->view.width * shot->view.height, sizeof(ibl_guide));
        if (!e->guides)
            return IBL_ERROR_MEMORY;
    }
    ibl_status status = ibl_run_loop(context, &loop);
    if (status == IBL_OK && e->guides)
        status =
            ibl_denoise(context, shot->view.width, shot->view.height, e->guides, e->canvas.color);
    ibl_free(context, e->guides);
    ibl_free(context, e->tiles);
    return status;
}

static ibl_status measure_depth(void *data, size_t y, uint32_t worker)
{
    (void)worker;
    const exposure *e = data;
    const ibl_view *view = &e->shot->view;
    const ibl_passage passage = {.back_faces = e->shot->culls_back_faces};
    for (uint32_t x = 0; x < view->width; x++) {
        const ibl_ray ray = ibl_view_ray(view, (float)x + 0.5f, (float)y + 0.5f, 0);
        ibl_hit hit;
        e->canvas.depth[y * view->width + x] =
            ibl_trace(e->shot->stage->tracer, &ray, passage, &hit)
                ? hit.distance * dot3(ray.direction, view->forward)
                : INFINITY;
    }
    return IBL_OK;
}

static ibl_status add_splats(ibl_context *context, exposure *e)
{
    const ibl_view *view = &e->shot->view;
    e->canvas.depth = ibl_alloc(context, (size_t)view->width * view->height, sizeof(float));
    if (!e->canvas.depth)
        return IBL_ERROR_MEMORY;
    ibl_status status =
        ibl_run_loop(context, &(ibl_loop){.task = measure_depth, .data = e, .count = view->height});
    if (status == IBL_OK)
        status = ibl_draw_splats(context, e->shot->stage->scene, view, &e->canvas);
    ibl_free(context, e->canvas.depth);
    return status;
}

ibl_status ibl_expose(ibl_context *context, const ibl_shot *shot, float4 *color)
{
    exposure e = {.shot = shot, .canvas = {.color = color}};
    if (shot->stage->world.part_count)
        IBL_TRY(expose_surfaces(context, &e));
    else
        memset(color, 0, (size_t)shot->view.width * shot->view.height * sizeof *color);
    return shot->stage->scene->splat_count ? add_splats(context, &e) : IBL_OK;
}
