#include "iblkit/render.h"

#include "base/parallel.h"
#include "base/texture.h"
#include "render/film.h"

#include <float.h>

#define DEFAULT_SIDE 1024
#define DEFAULT_PATH_SAMPLES 128
#define MAX_CUBE_SIZE 1024
#define GROUND_SOURCE_SIZE 128

typedef struct backing {
    const ibl_shot *shot;
    float4 *pixels;
    float4 plain; /* premultiplied */
} backing;

static bool all_within(const float *values, size_t count, float low, float high)
{
    for (size_t i = 0; values && i < count; i++)
        if (!(values[i] >= low && values[i] <= high))
            return false;
    return true;
}

static ibl_status check_options(ibl_context *context, const ibl_render_options *o)
{
    const ibl_framing *f = &o->framing;
    if (o->width > IBL_MAX_RENDER_SIDE || o->height > IBL_MAX_RENDER_SIDE)
        return ibl_fail(context, IBL_ERROR_LIMIT, "a side of the picture is over %d pixels",
                        IBL_MAX_RENDER_SIDE);
    if (o->samples > IBL_MAX_SAMPLES)
        return ibl_fail(context, IBL_ERROR_LIMIT, "more than %d samples for each pixel",
                        IBL_MAX_SAMPLES);
    const struct {
        const char *name;
        const float *values;
        size_t count;
        float low, high;
    } ranges[] = {
        {"eye", f->eye, 3, -IBL_MAX_RENDER_COORDINATE, IBL_MAX_RENDER_COORDINATE},
        {"target", f->target, 3, -IBL_MAX_RENDER_COORDINATE, IBL_MAX_RENDER_COORDINATE},
        {"orbit", f->orbit, 2, -FLT_MAX, FLT_MAX},
        {"fov", &f->fov, 1, 0, 179},
        {"zoom", &f->zoom, 1, 0, 1e6f},
        {"background_color", o->background_color, 3, 0, FLT_MAX},
        {"blur", &o->blur, 1, 0, 1},
        {"ground_color", o->ground_color, 3, 0, 1},
        {"exposure", &o->exposure, 1, -64, 64},
    };
    for (size_t i = 0; i < IBL_COUNT(ranges); i++)
        if (!all_within(ranges[i].values, ranges[i].count, ranges[i].low, ranges[i].high))
            return ibl_fail(context, IBL_ERROR_ARGUMENT, "%s must be from %g to %g", ranges[i].name,
                            ranges[i].low, ranges[i].high);
    return IBL_OK;
}

static ibl_lighting_needs needs_of(const ibl_render_options *options, const ibl_view *view)
{
    /* A backdrop needs no texels finer than the pixels. */
    const float pixels_across_face = view->orthographic ? 1 : 2 * view->focal_y;
    return (ibl_lighting_needs){
        .prefiltered = !options->reference,
        .source_size = options->reference ? MAX_CUBE_SIZE
                       : options->ground  ? GROUND_SOURCE_SIZE
                                          : 0,
        .backdrop_size = options->background == IBL_BACKGROUND_AUTO
                             ? (uint32_t)clampf(pixels_across_face, 1, MAX_CUBE_SIZE)
                             : 0,
        .backdrop_blur = options->blur,
    };
}

static float4 plain_background(const ibl_scene *scene, const ibl_render_options *options)
{
    if (options->background == IBL_BACKGROUND_TRANSPARENT)
        return splat4(0);
    if (options->background == IBL_BACKGROUND_COLOR || !scene->clear_color)
        return with_alpha(load3(options->background_color), 1);
    return with_alpha(clamp4(load3(scene->clear_color), 0, FLT_MAX), 1) *
           saturate(scene->clear_color[3]);
}

static ibl_status back_row(void *data, size_t y, uint32_t worker)
{
    (void)worker;
    const backing *b = data;
    const ibl_view *view = &b->shot->view;
    const ibl_cube *backdrop = &b->shot->stage->lighting.backdrop;
    const float4 gain = with_alpha(splat4(b->shot->gain), 1);
    float4 *row = b->pixels + y * view->width;
    for (uint32_t x = 0; x < view->width; x++) {
        const float open = 1 - row[x][3];
        float4 behind = b->plain;
        if (backdrop->texels && open > 0) {
            const ibl_ray ray = ibl_view_ray(view, (float)x + 0.5f, (float)y + 0.5f, 0);
            behind = with_alpha(ibl_read_cube_smoothly(backdrop, ray.direction), 1) * gain;
        }
        row[x] = min4(row[x] * gain + behind * open, splat4(FLT_MAX));
    }
    return IBL_OK;
}

static ibl_status draw(ibl_context *context, ibl_stage *stage, const ibl_environment *environment,
                       const ibl_render_options *options, ibl_texture *picture)
{
    const uint32_t width = options->width ? options->width : DEFAULT_SIDE;
    const uint32_t height = options->height ? options->height : DEFAULT_SIDE;
    ibl_shot shot = {.stage = stage,
                     .task = "rendering",
                     .traces_paths = options->reference,
                     .denoises = options->reference && options->denoise,
                     .culls_back_faces = true,
                     .samples = options->samples,
                     .gain = exp2f(options->exposure)};
    if (options->reference && !shot.samples)
        shot.samples = DEFAULT_PATH_SAMPLES;
    IBL_TRY(ibl_frame_view(context, stage->scene, &stage->world, &options->framing, width, height,
                           &shot.view));
    if (options->ground) {
        const float grey[3] = {0.4f, 0.4f, 0.4f};
        IBL_TRY(ibl_add_ground(context, &stage->world,
                               options->ground_color ? options->ground_color : grey,
                               &stage->ground));
    }
    const ibl_lighting_needs needs = needs_of(options, &shot.view);
    IBL_TRY(ibl_finish_stage(context, environment, &needs, &shot.view, stage));
    if (options->summary)
        *options->summary = stage->lighting.summary;

    IBL_TRY(ibl_texture_alloc(context, IBL_LAYOUT_FLAT, IBL_ENCODING_RGBA32F, width, height, 1,
                              picture));
    backing b = {&shot, picture->levels[0].pixels, plain_background(stage->scene, options)};
    IBL_TRY(ibl_expose(context, &shot, b.pixels));
    return ibl_run_loop(context, &(ibl_loop){.task = back_row, .data = &b, .count = height});
}

ibl_status ibl_render(ibl_context *context, ibl_scene *scene, const ibl_environment *environment,
                      const ibl_render_options *options, ibl_texture *picture)
{
    const ibl_render_options defaults = {0};
    options = options ? options : &defaults;
    *picture = (ibl_texture){0};
    IBL_TRY(check_options(context, options));
    ibl_stage stage;
    ibl_status status = ibl_begin_stage(context, scene, &stage);
    if (status == IBL_OK)
        status = draw(context, &stage, environment, options, picture);
    ibl_stage_free(context, &stage);
    if (status != IBL_OK)
        ibl_texture_free(context, picture);
    return status;
}
