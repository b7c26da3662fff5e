/* From a rendered picture to one for a display. */
#include "iblkit/render.h"

#include "base/parallel.h"
#include "base/texture.h"
#include "format/encode.h"
#include "pixel/encode.h"
#include "render/vector.h"

#define MIDDLE_GREY 0.18f
#define BAND_ROWS 8

typedef struct grading {
    ibl_context *context;
    const ibl_level *source, *display;
    ibl_tone_options options;
    float4 *bands; /* one for each worker */
} grading;

/* Stephen Hill's fit of the ACES rendering and sRGB output transforms, with three.js's gain. */
static float4 aces(float4 color)
{
    static const float to_aces[16] = {0.59719f, 0.07600f, 0.02840f, 0,        0.35458f, 0.90834f,
                                      0.13383f, 0,        0.04823f, 0.01566f, 0.83777f};
    static const float to_srgb[16] = {1.60475f,  -0.10208f, -0.00327f, 0,
                                      -0.53108f, 1.10813f,  -0.07276f, 0,
                                      -0.07367f, -0.00605f, 1.07602f};
    const float4 v = transform_direction(to_aces, clamp4(color, 0, 1e6f) / 0.6f);
    const float4 curved =
        (v * (v + 0.0245786f) - 0.000090537f) / (v * (0.983729f * v + 0.4329510f) + 0.238081f);
    return transform_direction(to_srgb, curved);
}

static float4 grade(const ibl_tone_options *options, float4 pixel)
{
    float4 color = pixel[3] > 0 ? pixel / pixel[3] : splat4(0);
    for (int c = 0; c < 3 && options->contrast != 1; c++)
        color[c] = MIDDLE_GREY * powf(color[c] / MIDDLE_GREY, options->contrast);
    if (options->mapping == IBL_TONE_ACES)
        color = aces(color);
    return with_alpha(clamp4(color, 0, options->mapping == IBL_TONE_NEUTRAL ? 1e30f : 1), pixel[3]);
}

/* The neutral curve is the one that every HDR image gets on its way into a PNG. */
static ibl_status grade_band(void *data, size_t index, uint32_t worker)
{
    const grading *g = data;
    const uint32_t width = g->source->width, top = (uint32_t)index * BAND_ROWS;
    const uint32_t rows = IBL_MIN(BAND_ROWS, g->source->height - top);
    const size_t first = (size_t)top * width, count = (size_t)rows * width;
    float4 *graded = g->bands + (size_t)worker * BAND_ROWS * width;
    for (size_t i = 0; i < count; i++)
        graded[i] = grade(&g->options, load4((const float *)g->source->pixels + 4 * (first + i)));
    const ibl_texture band = {IBL_LAYOUT_FLAT, IBL_ENCODING_RGBA32F, 1, 1,
                              .levels = {{width, rows, 0, graded, count * sizeof *graded}}};
    const ibl_destination destination = {.encoding = g->options.mapping == IBL_TONE_NEUTRAL
                                                         ? IBL_ENCODING_TONE_MAPPED
                                                         : IBL_ENCODING_RGBA8_SRGB,
                                         .faces = {{(uint8_t *)g->display->pixels + 4 * first}}};
    return ibl_encode_into(g->context, &band, &destination);
}

ibl_status ibl_tone_map(ibl_context *context, const ibl_texture *picture,
                        const ibl_tone_options *options, ibl_texture *display)
{
    *display = (ibl_texture){0};
    grading g = {.context = context,
                 .source = &picture->levels[0],
                 .display = &display->levels[0],
                 .options = options ? *options : (ibl_tone_options){0}};
    if (g.options.contrast == 0)
        g.options.contrast = 1;
    IBL_TRY(ibl_check_texture(context, picture));
    if (picture->encoding != IBL_ENCODING_RGBA32F || picture->faces != 1)
        return ibl_fail(context, IBL_ERROR_ARGUMENT, "tone mapping needs a flat RGBA32F picture");
    if (!(g.options.contrast > 0 && isfinite(g.options.contrast)))
        return ibl_fail(context, IBL_ERROR_ARGUMENT, "contrast must be above 0");
    IBL_TRY(ibl_texture_alloc(context, IBL_LAYOUT_FLAT, IBL_ENCODING_RGBA8_SRGB, g.source->width,
                              g.source->height, 1, display));
    const ibl_loop loop = {
        .task = grade_band, .data = &g, .count = IBL_DIV_UP(g.source->height, BAND_ROWS)};
    g.bands =
        ibl_alloc(context, (size_t)ibl_loop_workers(context, &loop) * BAND_ROWS * g.source->width,
                  sizeof *g.bands);
    const ibl_status status = g.bands ? ibl_run_loop(context, &loop) : IBL_ERROR_MEMORY;
    ibl_free(context, g.bands);
    if (status != IBL_OK)
        ibl_texture_free(context, display);
    return status;
}
