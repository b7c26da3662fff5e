#include "scene_commands.h"

#include "iblkit/splats.h"

#include <stdlib.h>
#include <string.h>

static ibl_status pose(const cli_call *call, const staging_settings *given, ibl_scene *scene)
{
    if (!given->animation && (isnan(given->time) || scene->animation_count == 0)) {
        if (!isnan(given->time))
            cli_note(call, "the scene has no animation, so --time changes nothing");
        return IBL_OK;
    }
    const ibl_animation *animation = given->animation ? NULL : scene->animations[0];
    const ibl_status status =
        animation ? IBL_OK
                  : ibl_scene_find_animation(call->context, scene, given->animation, &animation);
    if (status != IBL_OK)
        return status;
    return ibl_scene_pose(call->context, scene, animation,
                          isnan(given->time) ? animation->start : given->time);
}

static cli_exit place_in_capture(const cli_call *call, const staging_settings *given,
                                 staging *opened)
{
    const ibl_scene_options options = {.root = given->scene.root};
    const ibl_status status =
        ibl_scene_open(call->context, given->splats, &options, &opened->capture);
    if (status != IBL_OK)
        return cli_report(call, status);
    const ibl_scene *capture = opened->capture;
    if (capture->splat_count == 0)
        return cli_error(CLI_FAILED, "%s: holds no splats", given->splats);
    for (uint32_t i = 0; i < capture->warning_count; i++)
        cli_note(call, "%s: %s", given->splats, capture->warnings[i]);
    return cli_report(call, ibl_scene_place_splats(call->context, opened->scene,
                                                   capture->nodes[0]->splats, NULL));
}

static bool list_inputs(const cli_call *call, const staging_settings *given, staging *opened)
{
    const ibl_scene *scene = opened->scene;
    const size_t capture_files = opened->capture ? opened->capture->file_count : 0;
    opened->paths = calloc(scene->file_count + capture_files + 3, sizeof *opened->paths);
    if (!opened->paths)
        return false;
    size_t count = 0;
    for (; count < scene->file_count; count++)
        opened->paths[count] = scene->files[count];
    for (size_t i = 0; i < capture_files; i++)
        opened->paths[count++] = opened->capture->files[i];
    if (given->splats)
        opened->paths[count++] = given->splats;
    if (call->operand_count)
        opened->paths[count++] = call->operands[0];
    if (given->environment)
        opened->paths[count++] = given->environment;
    opened->inputs = (ibl_inputs){opened->paths, count};
    return true;
}

cli_exit open_staging(const cli_call *call, const staging_settings *given, staging *opened)
{
    *opened = (staging){0};
    ibl_status status = call->operand_count ? ibl_scene_open(call->context, call->operands[0],
                                                             &given->scene, &opened->scene)
                                            : ibl_scene_create_chart(call->context, &opened->scene);
    if (status == IBL_OK && given->variant)
        status = ibl_scene_choose_variant(call->context, opened->scene, given->variant);
    if (status == IBL_OK)
        status = pose(call, given, opened->scene);
    if (status != IBL_OK)
        return cli_report(call, status);
    for (uint32_t i = 0; call->operand_count && i < opened->scene->warning_count; i++)
        cli_note(call, "%s: %s", call->operands[0], opened->scene->warnings[i]);
    const cli_exit placed = given->splats ? place_in_capture(call, given, opened) : CLI_OK;
    if (placed != CLI_OK)
        return placed;
    return list_inputs(call, given, opened) ? CLI_OK : cli_out_of_memory();
}

/* The library's messages name an image or a place, but not the scene's file. */
static cli_exit report_in_scene(const cli_call *call, ibl_status status)
{
    if (status == IBL_OK || status == IBL_CANCELLED || call->operand_count == 0)
        return cli_report(call, status);
    return cli_error(CLI_FAILED, "%s: %s", call->operands[0], ibl_context_message(call->context));
}

cli_exit report_drawing(const cli_call *call, ibl_status status)
{
    return status == IBL_ERROR_LIMIT ? report_in_scene(call, status) : cli_report(call, status);
}

cli_exit light_staging(const cli_call *call, const staging_settings *given, staging *opened)
{
    ibl_scene *scene = opened->scene;
    ibl_status status = ibl_scene_decode_images(call->context, scene);
    if (status == IBL_OK && !given->environment && scene->environment &&
        !scene->environment->is_backdrop)
        status = ibl_scene_open_environment(call->context, scene, scene->environment,
                                            &call->environment, &opened->environment);
    if (status != IBL_OK || !given->environment)
        return report_in_scene(call, status);
    if (strcmp(given->environment, "none") == 0) {
        scene->environment = NULL;
        return CLI_OK;
    }
    return cli_report(call, cli_open_environment(call, given->environment, &opened->environment));
}

void close_staging(const cli_call *call, staging *opened)
{
    ibl_environment_destroy(call->context, opened->environment);
    ibl_scene_destroy(call->context, opened->scene);
    ibl_scene_destroy(call->context, opened->capture);
    free(opened->studio);
    free(opened->paths);
}
