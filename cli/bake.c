#include "batch.h"
#include "commands.h"

typedef struct settings {
    const char *output;
} settings;

cli_exit bake_one(const cli_call *call, const char *input, const char *folder, ibl_inputs inputs)
{
    ibl_environment *environment = NULL;
    ibl_summary summary;
    ibl_status status = cli_open_environment(call, input, &environment);
    if (status == IBL_OK)
        status =
            ibl_bake_to_folder(call->context, environment, &call->bake, folder, inputs, &summary);
    ibl_environment_destroy(call->context, environment);
    if (status == IBL_OK)
        cli_report_replaced(call, input, &summary);
    return cli_report(call, status);
}

static cli_exit run(const cli_call *call, void *parsed)
{
    const settings *given = parsed;
    if (is_batch(call))
        return bake_batch(call, given->output);
    return bake_one(call, call->operands[0], given->output, cli_inputs(call));
}

static const cli_option options[] = {
    CLI_OUTPUT_OPTION(settings, "DIR", "folder to write to"),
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
        "is named after it, and a bad file does not stop the others.",
    .examples = {"studio.hdr -o out --for babylon,three,bevy",
                 "studio.exr -o out --for filament --size 512 --rotate 90",
                 "panoramas/ -o out --for all"},
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .shared_options =
        CLI_BAKE_OPTIONS | CLI_ENVIRONMENT_OPTIONS | CLI_DEVICE_OPTION | CLI_THREAD_OPTIONS,
    .options = options,
    .settings_size = sizeof(settings),
    .run = run,
};
