#include "commands.h"
#include "levels.h"

typedef struct settings {
    level_file file;
    uint32_t size;
} settings;

static cli_exit run(const cli_call *call, void *parsed)
{
    settings *given = parsed;
    const cli_exit result = choose_unfiltered_layout(&given->file);
    return result == CLI_OK ? write_unfiltered(call, &given->file, given->size) : result;
}

static const cli_option options[] = {
    LEVEL_FILE_OPTIONS,
    {"size", "N", "face size, or a panorama's height (default: as detailed as the input)",
     cli_parse_count, offsetof(settings, size), .min = 1, .max = 2 * IBL_MAX_CUBE_SIZE},
    {0},
};

const cli_command convert_command = {
    .name = "convert",
    .summary = "change an environment's layout, size or file format",
    .usage = "INPUT -o FILE",
    .description = "Resamples without filtering, and keeps the light's energy. By default a KTX or "
                   "DDS file gets a cube, and any other a panorama. A PNG is tone-mapped for "
                   "viewing.",
    .examples = {"studio.env -o studio.hdr", "studio.exr -o skybox.ktx2 --size 1024 --format bc6h",
                 "studio.hdr -o faces/studio.png --to six-files"},
    .min_operands = 1,
    .max_operands = 1,
    .shared_options = CLI_ENVIRONMENT_OPTIONS | CLI_DEVICE_OPTION | CLI_THREAD_OPTIONS,
    .options = options,
    .settings_size = sizeof(settings),
    .run = run,
};
