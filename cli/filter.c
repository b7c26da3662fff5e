#include "commands.h"
#include "levels.h"

typedef struct settings {
    level_file file;
    ibl_lobe lobe;
    uint32_t size;
    roughness_list roughness;
} settings;

static cli_exit run(const cli_call *call, void *parsed)
{
    const settings *given = parsed;
    const ibl_filter_options filter = {
        .lobe = given->lobe,
        .size = given->size,
        .roughness = given->roughness.count ? given->roughness.values : NULL,
        .level_count = (uint32_t)given->roughness.count,
    };
    return write_levels(call, &given->file, filter);
}

static const cli_option options[] = {
    LEVEL_FILE_OPTIONS,
    {"lobe", "LOBE", "what to filter with (default ggx)", cli_parse_choice,
     offsetof(settings, lobe), .choices = lobes},
    {"size", "N", "face size of level 0, or a panorama's height (default 256)", cli_parse_count,
     offsetof(settings, size), .min = 1, .max = IBL_MAX_CUBE_SIZE},
    {"roughness", "R0,R1,...", "perceptual roughness of each level (default 0,0.25,0.5,0.75,1)",
     parse_roughness, offsetof(settings, roughness), .min = 0, .max = 1},
    {0},
};

const cli_command filter_command = {
    .name = "filter",
    .summary = "prefilter an environment at roughnesses of your choice",
    .usage = "INPUT -o FILE",
    .description =
        "Writes a cube in the standard frame, whose level L has size N >> L and the roughness at "
        "place L of the list. Roughness 0 is unfiltered, and Lambert has one level.\n"
        "Where FILE holds one image, each further level goes to NAME_mL beside it.",
    .examples = {"studio.hdr -o specular.ktx2 --roughness 0,0.2,0.5,1",
                 "studio.hdr -o diffuse.dds --lobe lambert --size 32",
                 "studio.hdr -o blurred.exr --to panorama --roughness 0.3"},
    .min_operands = 1,
    .max_operands = 1,
    .shared_options = CLI_ENVIRONMENT_OPTIONS | CLI_DEVICE_OPTION | CLI_THREAD_OPTIONS,
    .options = options,
    .settings_size = sizeof(settings),
    .defaults = &(const settings){.size = 256},
    .run = run,
};
