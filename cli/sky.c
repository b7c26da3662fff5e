#include "commands.h"
#include "levels.h"

typedef struct settings {
    level_file file;
    uint32_t size;
} settings;

static cli_exit run(const cli_call *parsed_call, void *parsed)
{
    settings *given = parsed;
    const cli_exit result = choose_unfiltered_layout(&given->file);
    if (result != CLI_OK)
        return result;
    cli_call call = *parsed_call;
    call.operands = (const char *const[]){"sky"};
    call.operand_count = 1;
    /* Computed on the output's own grid, so that nothing is resampled. */
    call.environment.layout = grid_layout_of(&given->file);
    const uint32_t usual_size = call.environment.layout == IBL_LAYOUT_CUBE ? 256 : 512;
    call.sky.size = given->size ? given->size : usual_size;
    /* A PNG must not tone-map it a second time. */
    if (call.sky.model.tone_mapped && !given->file.encoding &&
        ibl_container_of_name(given->file.output) == IBL_CONTAINER_PNG)
        given->file.encoding = IBL_ENCODING_RGBA8_SRGB;
    return write_unfiltered(&call, &given->file, call.sky.size);
}

static const cli_option options[] = {
    LEVEL_FILE_OPTIONS,
    {"size", "N", "face size (default 256), or a panorama's height (default 512)", cli_parse_count,
     offsetof(settings, size), .min = 1, .max = 2 * IBL_MAX_CUBE_SIZE},
    {0},
};

const cli_command sky_command = {
    .name = "sky",
    .summary = "write a procedural clear sky with its sun",
    .usage = "-o FILE",
    .description = "Writes the radiance of Babylon's sky model. The sun's disc has the same energy "
                   "at any size. By default a KTX or DDS file gets a cube, and any other a "
                   "panorama.\nTo bake it, give bake the input `sky` and the same options.",
    .examples = {"-o noon.exr --sun 0.2,1,0.1", "-o dusk.hdr --elevation 3 --turbidity 4",
                 "-o sky.ktx2 --size 128 --tone-mapped"},
    .shared_options = CLI_SKY_OPTIONS | CLI_ENVIRONMENT_OPTIONS | CLI_THREAD_OPTIONS,
    .options = options,
    .settings_size = sizeof(settings),
    .run = run,
};
