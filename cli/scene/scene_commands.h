/* The commands of the `iblkit-scene` program, and the inputs that they share. */
#ifndef CLI_SCENE_COMMANDS_H
#define CLI_SCENE_COMMANDS_H

#include "cli.h"
#include "iblkit/probe.h"

#include <math.h>

extern const cli_command render_command, probe_command, scene_info_command;

/* `time` starts as NAN. */
typedef struct staging_settings {
    ibl_scene_options scene;
    const char *environment, *animation, *variant, *splats;
    float time;
} staging_settings;

/* Rows of options, for settings with a field `staging`. */
/* clang-format off */
#define SCENE_FILE_OPTIONS(settings) \
    {"scene", "NAME", "which of the file's scenes to use, by name or number", cli_parse_text, \
     .offset = offsetof(settings, staging.scene.scene)}, \
    {"root", "DIR", "open no file that the scene refers to outside this folder", cli_parse_text, \
     .offset = offsetof(settings, staging.scene.root)}

#define SCENE_SPLATS_OPTION(settings) \
    {"splats", "FILE", "a capture to place the scene in", cli_parse_text, \
     .offset = offsetof(settings, staging.splats)}

#define SCENE_POSE_OPTIONS(settings) \
    {"animation", "NAME", "pose by this animation, by name or number (default: the first, if " \
     "there is a --time)", cli_parse_text, .offset = offsetof(settings, staging.animation)}, \
    {"time", "SECONDS", "the moment of the animation (default: its start)", cli_parse_number, \
     .offset = offsetof(settings, staging.time)}, \
    {"variant", "NAME", "material variant, by name or number", cli_parse_text, \
     .offset = offsetof(settings, staging.variant)}
/* clang-format on */

typedef struct staging {
    ibl_scene *scene;
    ibl_scene *capture;           /* whose splats `scene` borrows */
    ibl_environment *environment; /* NULL: the scene's backdrop, if any, and no light */
    float *studio;                /* the pixels of that environment, if it is the studio */
    const char **paths;
    ibl_inputs inputs;
} staging;

/* Opens the operand, or else the chart of spheres, poses it and notes its warnings. Close the
 * staging after a failure too. */
cli_exit open_staging(const cli_call *call, const staging_settings *given, staging *opened);

/* Decodes the images, and opens --env, or else the scene's own environment, with the call's edits.
 */
cli_exit light_staging(const cli_call *call, const staging_settings *given, staging *opened);

cli_exit light_by_studio(const cli_call *call, staging *opened);

/* As cli_report. Once the inputs are open, only the scene can be over a limit, so it is named. */
cli_exit report_drawing(const cli_call *call, ibl_status status);

void close_staging(const cli_call *call, staging *opened);

#endif
