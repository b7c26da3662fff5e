#include "render/probe.h"

#include "base/texture.h"
#include "render/film.h"

#include <stdio.h>

#define DEFAULT_SIZE 256
/* Filtering averages many texels, so a large cube needs few paths for each. */
#define PATHS_PER_ROW 2048
#define LEAST_SAMPLES 8
#define MOST_SAMPLES 64
#define SOURCE_SIZE 512

/* The sky is resampled straight to the probe's size, so a sun keeps its energy and gets no noise.
 */
static ibl_status make_sky(ibl_context *context, ibl_probe_rig *rig)
{
    const ibl_environment *visible = rig->stage.lighting.visible;
    if (!visible)
        return IBL_OK;
    const ibl_filter_options unfiltered = {
        .size = rig->size, .roughness = &(const float){0}, .level_count = 1};
    return ibl_filter(context, visible, &unfiltered, &rig->sky, &rig->summary);
}

ibl_status ibl_probe_rig_create(ibl_context *context, ibl_scene *scene,
                                const ibl_environment *environment, uint32_t size, uint32_t samples,
                                ibl_probe_rig **rig)
{
    *rig = NULL;
    if (size > IBL_MAX_BAKE_SIZE || samples > IBL_MAX_SAMPLES)
        return ibl_fail(context, IBL_ERROR_LIMIT, "a probe has at most size %d and %d samples",
                        IBL_MAX_BAKE_SIZE, IBL_MAX_SAMPLES);
    ibl_probe_rig *made = ibl_alloc_zeroed(context, 1, sizeof *made);
    if (!made)
        return IBL_ERROR_MEMORY;
    made->size = size ? size : DEFAULT_SIZE;
    const uint32_t suited = PATHS_PER_ROW / made->size;
    made->samples = samples ? samples : IBL_MIN(IBL_MAX(suited, LEAST_SAMPLES), MOST_SAMPLES);
    const ibl_lighting_needs needs = {.source_size = SOURCE_SIZE};
    ibl_status status = ibl_begin_stage(context, scene, &made->stage);
    if (status == IBL_OK)
        status = ibl_finish_stage(context, environment, &needs, NULL, &made->stage);
    if (status == IBL_OK)
        status = make_sky(context, made);
    if (status == IBL_OK)
        *rig = made;
    else
        ibl_probe_rig_destroy(context, made);
    return status;
}

void ibl_probe_rig_destroy(ibl_context *context, ibl_probe_rig *rig)
{
    if (!rig)
        return;
    ibl_texture_free(context, &rig->sky);
    ibl_stage_free(context, &rig->stage);
    ibl_free(context, rig);
}

static ibl_status trace_cube(ibl_context *context, const ibl_probe_rig *rig, const char *name,
                             float4 origin, float4 *texels)
{
    const size_t face_texels = (size_t)rig->size * rig->size;
    for (uint32_t face = 0; face < 6; face++) {
        char task[64];
        snprintf(task, sizeof task, "%s, face %u of 6", name, face + 1);
        /* Back faces are drawn: else a probe would see the sky through the walls of a solid. */
        const ibl_shot shot = {.stage = &rig->stage,
                               .view = ibl_cube_face_view(origin, face, rig->size),
                               .task = task,
                               .traces_paths = true,
                               .denoises = true,
                               .samples = rig->samples,
                               .seed = face};
        IBL_TRY(ibl_expose(context, &shot, texels + face * face_texels));
    }
    const float4 *sky = rig->sky.levels[0].pixels;
    for (size_t i = 0; i < 6 * face_texels; i++)
        texels[i] = with_alpha(sky ? texels[i] + sky[i] * (1 - texels[i][3]) : texels[i], 1);
    return IBL_OK;
}

ibl_status ibl_environment_of_cube(ibl_context *context, const ibl_texture *cube,
                                   ibl_environment **environment)
{
    const ibl_level *level = &cube->levels[0];
    const ibl_environment_options options = {.layout = IBL_LAYOUT_CUBE};
    return ibl_environment_from_pixels(context, level->pixels, level->width, 6 * level->height, 4,
                                       &options, environment);
}

static ibl_status project_cube(ibl_context *context, const ibl_texture *cube, ibl_sh *sh)
{
    ibl_environment *environment;
    IBL_TRY(ibl_environment_of_cube(context, cube, &environment));
    ibl_summary summary;
    const ibl_status status = ibl_environment_summarize(context, environment, &summary);
    ibl_environment_destroy(context, environment);
    if (status == IBL_OK)
        *sh = summary.sh;
    return status;
}

ibl_status ibl_capture_named_probe(ibl_context *context, const ibl_probe_rig *rig, const char *name,
                                   const float position[3], ibl_probe *probe, ibl_texture *cube)
{
    *cube = (ibl_texture){0};
    if (!(length3(load3(position)) < IBL_MAX_RENDER_COORDINATE))
        return ibl_fail(context, IBL_ERROR_ARGUMENT, "a probe's position is out of range");
    *probe = (ibl_probe){.position = {position[0], position[1], position[2]}};
    IBL_TRY(ibl_texture_alloc(context, IBL_LAYOUT_CUBE, IBL_ENCODING_RGBA32F, rig->size, rig->size,
                              1, cube));
    ibl_status status =
        trace_cube(context, rig, name, load3(probe->position), cube->levels[0].pixels);
    if (status == IBL_OK)
        status = project_cube(context, cube, &probe->sh);
    if (status == IBL_OK)
        status = ibl_survey_probe(context, &rig->stage, probe);
    if (status != IBL_OK)
        ibl_texture_free(context, cube);
    return status;
}

ibl_status ibl_capture_probe(ibl_context *context, const ibl_probe_rig *rig,
                             const float position[3], ibl_probe *probe, ibl_texture *cube)
{
    return ibl_capture_named_probe(context, rig, "probe", position, probe, cube);
}
