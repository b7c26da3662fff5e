#include "batch.h"
#include "commands.h"

typedef struct settings {
    const char *output;
    bool extract_sun;
} settings;

static ibl_status bake_without_sun(const cli_call *call, const ibl_environment *environment,
                                   const bake_job *job, ibl_summary *summary)
{
    ibl_sun sun;
    ibl_environment *remainder;
    ibl_status status = ibl_extract_sun(call->context, environment, &sun, &remainder, summary);
    if (status != IBL_OK)
        return status;
    ibl_bake_options options = call->bake;
    options.sun = &sun;
    status = ibl_bake_to_folder(call->context, remainder ? remainder : environment, &options,
                                job->folder, job->protected, NULL);
    if (status == IBL_OK && !remainder)
        cli_note(call, "%s: no sun stands out, so all of its light is baked", job->input);
    ibl_environment_destroy(call->context, remainder);
    return status;
}

static ibl_status bake_one(const cli_call *call, const bake_job *job)
{
    const settings *given = job->settings;
    ibl_environment *environment = NULL;
    ibl_summary summary;
    ibl_status status = cli_open_environment(call, job->input, &environment);
    if (status == IBL_OK && given->extract_sun)
        status = bake_without_sun(call, environment, job, &summary);
    else if (status == IBL_OK)
        status = ibl_bake_to_folder(call->context, environment, &call->bake, job->folder,
                                    job->protected, &summary);
    ibl_environment_destroy(call->context, environment);
    if (status == IBL_OK)
        cli_report_replaced(call, job->input, &summary);
    return status;
}

static cli_exit run(const cli_call *call, void *parsed)
{
    const settings *given = parsed;
    if (is_batch(call))
        return bake_batch(call, given->output, bake_one, given);
    const bake_job job = {call->operands[0], given->output, cli_inputs(call), given};
    return cli_report(call, bake_one(call, &job));
}

static const cli_option options[] = {
    CLI_OUTPUT_OPTION(settings, "DIR", "folder to write to"),
    {"extract-sun", NULL, "move the dominant light from the cubes to the manifest, to cast shadows",
     cli_parse_switch, .offset = offsetof(settings, extract_sun)},
    {0},
};

const cli_command bake_command = {
    .name = "bake",
    .summary = "write the lighting files that an engine loads",
    .usage = "INPUT... -o DIR",
    .description =
        "Writes each target's prefiltered cubes and tables, and a manifest.json that names the "
        "files, each level's roughness, the frame and the spherical harmonics.\n"
        "Several inputs, or a folder of them, are a batch: each goes to a folder under DIR that "
        "is named after it, and a bad file does not stop the others.\n"
        "The input `sky` is the procedural sky; write ./sky for a file of that name.",
    .examples = {"studio.hdr -o out --for babylon,three,bevy",
                 "studio.exr -o out --for filament --size 512 --rotate 90",
                 "noon.hdr -o out --for three --extract-sun", "panoramas/ -o out --for all"},
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .shared_options = CLI_BAKE_OPTIONS | CLI_SKY_OPTIONS | CLI_ENVIRONMENT_OPTIONS |
                      CLI_DEVICE_OPTION | CLI_THREAD_OPTIONS,
    .options = options,
    .settings_size = sizeof(settings),
    .run = run,
};
