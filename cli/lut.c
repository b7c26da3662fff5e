#include "commands.h"

typedef struct settings {
    const char *output;
    ibl_target target;
    uint32_t size;
    ibl_encoding encoding;
} settings;

static cli_exit run(const cli_call *call, void *parsed)
{
    const settings *given = parsed;
    return cli_report(call, ibl_target_save_lut(call->context, given->target, given->size,
                                                given->encoding, given->output));
}

static const cli_option options[] = {
    CLI_OUTPUT_OPTION(settings, "FILE", "a .ktx2, .ktx, .dds, .exr, .hdr or .png"),
    {"for", "TARGET", "whose shaders read it (default gltf)", cli_parse_choice,
     offsetof(settings, target), .choices = cli_targets + 1},
    {"size", "N", "width and height (default 128; babylon 256)", cli_parse_count,
     offsetof(settings, size), .min = 1, .max = IBL_MAX_LUT_SIZE},
    {"format", "F", "encoding", cli_parse_choice, offsetof(settings, encoding),
     .choices = cli_encodings},
    {0},
};

const cli_command lut_command = {
    .name = "lut",
    .summary = "write the split-sum table of GGX and Charlie sheen",
    .usage = "-o FILE",
    .description = "Integrates the table that scales prefiltered light, with the channels, axes "
                   "and masking term that the target's shaders expect.",
    .examples = {"-o brdf.png --for babylon", "-o lut.exr --size 512"},
    .shared_options = CLI_DEVICE_OPTION | CLI_THREAD_OPTIONS,
    .options = options,
    .settings_size = sizeof(settings),
    .defaults = &(const settings){.target = IBL_TARGET_GLTF},
    .run = run,
};
