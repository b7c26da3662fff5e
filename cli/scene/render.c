#include "scene_commands.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Stops. The procedural sky has Babylon's scale, in which it averages 7. */
#define SKY_EXPOSURE (-3)

/* An option that is left out stays NAN. */
typedef struct settings {
    staging_settings staging;
    const char *output, *camera;
    ibl_render_options render;
    ibl_tone_options tone;
    float eye[3], target[3], orbit[2], ground_color[3];
    float environment_exposure;
} settings;

static bool parse_size(const cli_option *option, const char *text, void *field)
{
    ibl_render_options *render = field;
    float sides[2];
    const size_t count =
        cli_parse_numbers(option, text, strchr(text, 'X') ? 'X' : 'x', 1, 2, sides);
    if (count == 0)
        return false;
    render->width = (uint32_t)sides[0];
    render->height = (uint32_t)sides[count - 1];
    return ((float)render->width == sides[0] && (float)render->height == sides[count - 1]) ||
           cli_reject(option, text, "whole numbers");
}

static bool parse_orbit(const cli_option *option, const char *text, void *field)
{
    return cli_parse_numbers(option, text, ',', 2, 2, field) != 0;
}

static bool parse_background(const cli_option *option, const char *text, void *field)
{
    static const struct {
        const char *name;
        ibl_background background;
        float grey, blur;
    } words[] = {
        {"skybox", IBL_BACKGROUND_AUTO, 0, 0},
        {"blurred", IBL_BACKGROUND_AUTO, 0, 0.35f},
        {"transparent", IBL_BACKGROUND_TRANSPARENT, 0, 0},
        {"black", IBL_BACKGROUND_COLOR, 0, 0},
        {"white", IBL_BACKGROUND_COLOR, 1, 0},
    };
    ibl_render_options *render = field;
    for (size_t i = 0; i < CLI_COUNT(words); i++) {
        if (strcmp(text, words[i].name) != 0)
            continue;
        render->background = words[i].background;
        render->blur = render->blur ? render->blur : words[i].blur;
        for (int c = 0; c < 3; c++)
            render->background_color[c] = words[i].grey;
        return true;
    }
    render->background = IBL_BACKGROUND_COLOR;
    if (!strchr(text, ','))
        return cli_reject(option, text, "skybox, blurred, transparent, black, white or R,G,B");
    return cli_parse_vector(option, text, render->background_color);
}

static const float *if_given(const float *values)
{
    return isnan(values[0]) ? NULL : values;
}

static cli_exit check_settings(const settings *given)
{
    const ibl_container container = ibl_container_of_name(given->output);
    if (container != IBL_CONTAINER_PNG && container != IBL_CONTAINER_EXR &&
        container != IBL_CONTAINER_RADIANCE)
        return cli_error(CLI_USAGE, "%s: a render is a .png, .exr or .hdr file", given->output);
    if (container == IBL_CONTAINER_RADIANCE &&
        given->render.background == IBL_BACKGROUND_TRANSPARENT)
        return cli_error(CLI_USAGE, "%s: a .hdr file cannot be transparent", given->output);
    if (!!given->camera + !!if_given(given->eye) + !!if_given(given->orbit) > 1)
        return cli_error(CLI_USAGE, "give only one of --camera, --eye and --orbit");
    if (given->render.denoise && !given->render.reference)
        return cli_error(CLI_USAGE, "--denoise needs --reference");
    if (if_given(given->target) && !if_given(given->eye))
        return cli_error(CLI_USAGE, "--target needs --eye");
    if (given->camera && given->render.framing.fov)
        return cli_error(CLI_USAGE, "a --camera has its own field of view; use --zoom, not --fov");
    return CLI_OK;
}

static ibl_status save(const cli_call *call, const settings *given, const staging *opened,
                       const ibl_texture *picture)
{
    ibl_save_options options = {.inputs = opened->inputs};
    if (ibl_container_of_name(given->output) != IBL_CONTAINER_PNG) {
        if (given->render.background == IBL_BACKGROUND_TRANSPARENT)
            options.encoding = IBL_ENCODING_RGBA32F;
        return ibl_texture_save(call->context, picture, given->output, &options);
    }
    ibl_texture display;
    ibl_status status = ibl_tone_map(call->context, picture, &given->tone, &display);
    if (status == IBL_OK)
        status = ibl_texture_save(call->context, &display, given->output, &options);
    ibl_texture_free(call->context, &display);
    return status;
}

static cli_exit draw(const cli_call *call, const settings *given, staging *opened)
{
    ibl_summary summary = {0};
    ibl_render_options options = given->render;
    options.framing.eye = if_given(given->eye);
    options.framing.target = if_given(given->target);
    options.framing.orbit = if_given(given->orbit);
    options.ground_color = if_given(given->ground_color);
    options.ground |= options.ground_color != NULL;
    options.summary = &summary;
    ibl_texture picture = {0};
    ibl_status status = IBL_OK;
    if (given->camera)
        status = ibl_scene_find_camera(call->context, opened->scene, given->camera,
                                       &options.framing.camera);
    if (status == IBL_OK)
        status = ibl_render(call->context, opened->scene, opened->environment, &options, &picture);
    if (status == IBL_OK)
        status = save(call, given, opened, &picture);
    ibl_texture_free(call->context, &picture);
    if (status == IBL_OK && given->staging.environment)
        cli_report_replaced(call, given->staging.environment, &summary);
    return report_drawing(call, status);
}

static cli_exit run(const cli_call *parsed_call, void *parsed)
{
    const settings *given = parsed;
    cli_call call = *parsed_call;
    const bool is_sky = given->staging.environment && cli_is_sky(given->staging.environment);
    call.environment.exposure = !isnan(given->environment_exposure) ? given->environment_exposure
                                : is_sky                            ? SKY_EXPOSURE
                                                                    : 0;
    staging opened = {0};
    cli_exit result = check_settings(given);
    if (result == CLI_OK)
        result = open_staging(&call, &given->staging, &opened);
    if (result == CLI_OK)
        result = light_staging(&call, &given->staging, &opened);
    if (result == CLI_OK && !given->staging.environment && !opened.scene->environment &&
        !opened.scene->clear_color)
        result = light_by_studio(&call, &opened);
    if (result == CLI_OK)
        result = draw(&call, given, &opened);
    close_staging(&call, &opened);
    return result;
}

static const cli_choice tone_mappings[] = {
    {"neutral", IBL_TONE_NEUTRAL}, {"aces", IBL_TONE_ACES}, {"none", IBL_TONE_NONE}, {0}};

#define FIELD(name) .offset = offsetof(settings, name)

static const cli_option options[] = {
    CLI_OUTPUT_OPTION(settings, "FILE", "a tone-mapped .png, or a linear .exr or .hdr"),
    {"env", "INPUT", "the environment, or none (default: the scene's own, else a grey studio)",
     cli_parse_text, FIELD(staging.environment)},
    {"size", "WxH", "pixels (default 1024x1024)", parse_size, FIELD(render), .min = 1,
     .max = IBL_MAX_RENDER_SIDE},
    {"reference", NULL, "path-trace the source environment, with shadows and bounced light",
     cli_parse_switch, FIELD(render.reference)},
    {"samples", "N", "for each pixel (default 128 with --reference, else 1 to 16 as edges need)",
     cli_parse_count, FIELD(render.samples), .min = 1, .max = IBL_MAX_SAMPLES},
    {"denoise", NULL, "smooth the grain of --reference, so that fewer samples will do",
     cli_parse_switch, FIELD(render.denoise)},
    {"camera", "NAME", "one of the scene's cameras, by name or number", cli_parse_text,
     FIELD(camera)},
    {"orbit", "YAW,PITCH", "frame the scene from these degrees round from +Z, and up", parse_orbit,
     FIELD(orbit)},
    {"eye", "X,Y,Z", "look from this point", cli_parse_vector, FIELD(eye)},
    {"target", "X,Y,Z", "what --eye looks at (default: the middle of the scene)", cli_parse_vector,
     FIELD(target)},
    {"fov", "DEG", "vertical field of view (default 30, or 50 with --eye)", cli_parse_number,
     FIELD(render.framing.fov), .min = 0.01, .max = 179},
    {"zoom", "FACTOR", "magnify the middle of the picture", cli_parse_number,
     FIELD(render.framing.zoom), .min = 0.001, .max = 1000},
    SCENE_POSE_OPTIONS(settings),
    {"background", "KIND", "skybox (default), blurred, transparent, black, white, or linear R,G,B",
     parse_background, FIELD(render), .max = 1e6},
    {"blur", "ROUGHNESS", "how blurred the skybox is", cli_parse_number, FIELD(render.blur),
     .max = 1},
    {"ground", NULL, "stand the scene on a matte floor that takes shadows", cli_parse_switch,
     FIELD(render.ground)},
    {"ground-color", "R,G,B", "the floor's albedo (default 0.4,0.4,0.4)", cli_parse_vector,
     FIELD(ground_color), .max = 1},
    {"exposure", "EV", "brighten the picture by this many stops", cli_parse_number,
     FIELD(render.exposure), .min = -64, .max = 64},
    {"env-exposure", "EV", "brighten only the environment (default 0, or -3 for 'sky')",
     cli_parse_number, FIELD(environment_exposure), .min = -64, .max = 64},
    {"contrast", "POWER", "of a PNG, about middle grey (default 1)", cli_parse_number,
     FIELD(tone.contrast), .min = 0.1, .max = 10},
    {"tonemap", "CURVE", "of a PNG (default neutral)", cli_parse_choice, FIELD(tone.mapping),
     .choices = tone_mappings},
    SCENE_SPLATS_OPTION(settings),
    SCENE_FILE_OPTIONS(settings),
    {0},
};

const cli_command render_command = {
    .name = "render",
    .summary = "draw a scene, or test spheres, lit by an environment",
    .usage = "[SCENE] --env INPUT -o FILE",
    .description =
        "Draws a glTF, .babylon, USD or splat file as an engine would, from baked cubes, "
        "spherical harmonics and the split-sum table. --reference path-traces it "
        "instead.\nWithout a scene it draws a chart of spheres over roughness, "
        "metalness and sheen.",
    .examples = {"--env studio.hdr -o chart.png",
                 "sofa.glb --env studio.hdr -o sofa.png --ground --background blurred",
                 "fox.glb --env park.exr -o fox.exr --animation Run --time 0.4 --reference"},
    .max_operands = 1,
    .shared_options = CLI_ENVIRONMENT_OPTIONS | CLI_THREAD_OPTIONS | CLI_DEVICE_OPTION,
    .options = options,
    .settings_size = sizeof(settings),
    .defaults = &(const settings){.staging.time = NAN,
                                  .eye = {NAN},
                                  .target = {NAN},
                                  .orbit = {NAN},
                                  .ground_color = {NAN},
                                  .environment_exposure = NAN},
    .run = run,
};
