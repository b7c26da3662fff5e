#include "scene_commands.h"

#include <stdlib.h>
#include <string.h>

typedef struct points {
    float *xyz;
    size_t count;
} points;

typedef struct settings {
    staging_settings staging;
    const char *output;
    points at;
    uint32_t grid[3];
    ibl_bounds bounds; /* NAN if left out */
    ibl_probe_job job;
    bool merge;
} settings;

/* Returns the first of the new points, or NULL after printing that there is no memory. */
static float *add_points(points *list, size_t count)
{
    float *xyz = realloc(list->xyz, (list->count + count) * 3 * sizeof *xyz);
    if (!xyz) {
        cli_out_of_memory();
        return NULL;
    }
    *list = (points){xyz, list->count + count};
    return xyz + 3 * (list->count - count);
}

static bool parse_point(const cli_option *option, const char *text, void *field)
{
    float *point = add_points(field, 1);
    return point && cli_parse_vector(option, text, point);
}

static bool parse_whole_numbers(const cli_option *option, const char *text, char separator,
                                size_t count, uint32_t *wholes)
{
    float values[3];
    if (!cli_parse_numbers(option, text, separator, count, count, values))
        return false;
    for (size_t i = 0; i < count; i++) {
        wholes[i] = (uint32_t)values[i];
        if ((float)wholes[i] != values[i])
            return cli_reject(option, text, "whole numbers");
    }
    return true;
}

static bool parse_grid(const cli_option *option, const char *text, void *field)
{
    uint32_t *counts = field;
    if (!parse_whole_numbers(option, text, strchr(text, 'x') ? 'x' : ',', 3, counts))
        return false;
    return (double)counts[0] * counts[1] * counts[2] <= IBL_MAX_PROBES ||
           cli_reject(option, text, "at most %d probes", IBL_MAX_PROBES);
}

static bool parse_bounds(const cli_option *option, const char *text, void *field)
{
    float v[6];
    if (!cli_parse_numbers(option, text, ',', 6, 6, v))
        return false;
    *(ibl_bounds *)field = (ibl_bounds){{v[0], v[1], v[2]}, {v[3], v[4], v[5]}};
    return (v[0] <= v[3] && v[1] <= v[4] && v[2] <= v[5]) ||
           cli_reject(option, text, "the least corner, then the greatest");
}

/* Shard N is shard 0, so a job array may count from either 0 or 1. */
static bool parse_shard(const cli_option *option, const char *text, void *field)
{
    ibl_probe_job *job = field;
    uint32_t numbers[2] = {0};
    if (!parse_whole_numbers(option, text, '/', 2, numbers))
        return false;
    if (numbers[1] == 0 || numbers[0] > numbers[1])
        return cli_reject(option, text, "I/N, with I from 1 to N");
    job->shard_count = numbers[1];
    job->shard_index = (numbers[0] + numbers[1] - 1) % numbers[1];
    return true;
}

static cli_exit add_grid(const cli_call *call, settings *given, const ibl_scene *scene)
{
    const ibl_bounds *bounds = isnan(given->bounds.min[0]) ? &scene->bounds : &given->bounds;
    if (bounds->min[0] > bounds->max[0])
        return cli_error(CLI_FAILED, "%s: the scene is empty, so --grid needs --bounds",
                         call->operands[0]);
    float *xyz = add_points(&given->at, (size_t)given->grid[0] * given->grid[1] * given->grid[2]);
    if (!xyz)
        return CLI_FAILED;
    ibl_probe_grid(bounds, given->grid, xyz);
    return CLI_OK;
}

static cli_exit bake(const cli_call *call, const settings *given, staging *opened)
{
    cli_exit result = light_staging(call, &given->staging, opened);
    ibl_probe_report report = {0};
    if (result == CLI_OK)
        result =
            report_drawing(call, ibl_bake_probes(call->context, opened->scene, opened->environment,
                                                 &given->job, given->output, &report));
    if (result != CLI_OK)
        return result;
    if (given->staging.environment)
        cli_report_replaced(call, given->staging.environment, &report.environment);
    if (report.inside)
        cli_note(call, "%u of %u probes are inside geometry, and are flagged so", report.inside,
                 report.made);
    if (!report.wrote_manifest)
        cli_note(call, "%s: the last shard to finish here writes manifest.json; or use --merge",
                 given->output);
    return CLI_OK;
}

static cli_exit run_job(const cli_call *call, settings *given, staging *opened)
{
    given->job.positions = given->at.xyz;
    given->job.count = (uint32_t)given->at.count;
    given->job.bake = call->bake;
    given->job.inputs = opened->inputs;
    return given->merge
               ? cli_report(call, ibl_merge_probes(call->context, &given->job, given->output))
               : bake(call, given, opened);
}

static cli_exit run(const cli_call *call, void *parsed)
{
    settings *given = parsed;
    staging opened = {0};
    cli_exit result = CLI_OK;
    if (!given->grid[0] && !isnan(given->bounds.min[0]))
        result = cli_error(CLI_USAGE, "--bounds needs --grid");
    else if (!given->grid[0] && given->at.count == 0)
        result = cli_error(CLI_USAGE, "give the probes' places with --at or --grid");
    if (result == CLI_OK)
        result = open_staging(call, &given->staging, &opened);
    if (result == CLI_OK && given->grid[0])
        result = add_grid(call, given, opened.scene);
    if (result == CLI_OK)
        result = run_job(call, given, &opened);
    close_staging(call, &opened);
    return result;
}

static void release(void *parsed)
{
    free(((settings *)parsed)->at.xyz);
}

#define FIELD(name) .offset = offsetof(settings, name)

static const cli_option options[] = {
    CLI_OUTPUT_OPTION(settings, "DIR", "folder for manifest.json and a folder for each probe"),
    {"at", "X,Y,Z", "a probe's position; may be repeated", parse_point, FIELD(at), .min = -1e15,
     .max = 1e15},
    {"grid", "NX,NY,NZ", "probes at the centres of so many equal cells", parse_grid, FIELD(grid),
     .min = 1, .max = IBL_MAX_PROBES},
    {"bounds", "X,Y,Z,X,Y,Z", "the corners of the grid (default: the scene's bounds)", parse_bounds,
     FIELD(bounds), .min = -1e15, .max = 1e15},
    {"env", "INPUT", "the environment, or none (default: the scene's own, else none)",
     cli_parse_text, FIELD(staging.environment)},
    {"samples", "N", "paths for each texel (default 2048 / size, but from 8 to 64)",
     cli_parse_count, FIELD(job.samples), .min = 1, .max = IBL_MAX_SAMPLES},
    {"shard", "I/N", "make only part I of N, counting from 1 or from 0", parse_shard, FIELD(job),
     .max = IBL_MAX_PROBES},
    {"merge", NULL, "only write manifest.json, of shards that were copied into DIR",
     cli_parse_switch, FIELD(merge)},
    SCENE_POSE_OPTIONS(settings),
    SCENE_SPLATS_OPTION(settings),
    SCENE_FILE_OPTIONS(settings),
    {0},
};

const cli_command probe_command = {
    .name = "probe",
    .summary = "capture light probes inside a scene, and bake them",
    .usage = "SCENE --at X,Y,Z -o DIR",
    .description =
        "Path-traces a cube at each point, lit by the scene's lights, its emissive "
        "surfaces and the environment, and bakes it as `iblkit bake` would. The manifest "
        "gives each probe's position, parallax box and spherical harmonics, and whether "
        "it is inside geometry.",
    .examples = {"level.glb --at 0,1.6,0 --at 4,1.6,-2 --env sky.hdr --for three -o probes",
                 "level.glb --grid 8,2,8 --size 64 --shard 3/16 -o probes"},
    .min_operands = 1,
    .max_operands = 1,
    .shared_options =
        CLI_BAKE_OPTIONS | CLI_ENVIRONMENT_OPTIONS | CLI_THREAD_OPTIONS | CLI_DEVICE_OPTION,
    .options = options,
    .settings_size = sizeof(settings),
    .defaults = &(const settings){.staging.time = NAN, .bounds.min = {NAN}},
    .run = run,
    .release = release,
};
