#include "commands.h"
#include "levels.h"

typedef struct settings {
    level_file file;
    uint32_t size;
} settings;

static cli_exit run(const cli_call *call, void *parsed)
{
    settings *given = parsed;
    const ibl_container container = ibl_container_of_name(given->file.output);
    if (container == IBL_CONTAINER_ENV)
        return cli_error(CLI_USAGE, "%s: a .env holds filtered levels; use bake --for babylon",
                         given->file.output);
    const bool is_for_cubes = container == IBL_CONTAINER_KTX2 || container == IBL_CONTAINER_KTX1 ||
                              container == IBL_CONTAINER_DDS;
    if (given->file.layout == IBL_LAYOUT_AUTO && !is_for_cubes)
        given->file.layout = IBL_LAYOUT_PANORAMA;
    const ibl_filter_options unfiltered = {
        .size = given->size, .roughness = (const float[]){0}, .level_count = 1};
    return write_levels(call, &given->file, unfiltered);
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
    .shared_options = CLI_ENVIRONMENT_OPTIONS | CLI_THREAD_OPTIONS,
    .options = options,
    .settings_size = sizeof(settings),
    .run = run,
};
