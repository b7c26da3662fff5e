#include "levels.h"

const cli_choice lobes[] = {
    {"ggx", IBL_LOBE_GGX},
    {"charlie", IBL_LOBE_CHARLIE},
    {"lambert", IBL_LOBE_LAMBERT},
    {0},
};

bool parse_roughness(const cli_option *option, const char *text, void *field)
{
    roughness_list *list = field;
    list->count = cli_parse_numbers(option, text, ',', 1, IBL_MAX_LEVELS, list->values);
    return list->count != 0;
}

const cli_choice output_layouts[] = {
    CLI_LAYOUT_CHOICES,
    {"six-files", LAYOUT_SIX_FILES},
    {0},
};

static bool is_cube_in_one_image(int layout)
{
    return layout >= IBL_LAYOUT_HORIZONTAL_CROSS;
}

ibl_layout grid_layout_of(const level_file *file)
{
    const bool is_cube =
        file->layout != IBL_LAYOUT_PANORAMA && file->layout != IBL_LAYOUT_OCTAHEDRAL;
    return is_cube ? IBL_LAYOUT_CUBE : (ibl_layout)file->layout;
}

cli_exit write_levels(const cli_call *call, const level_file *file, ibl_filter_options filter)
{
    filter.layout = grid_layout_of(file);
    ibl_summary summary = {0};
    const ibl_save_options save = {
        .encoding = file->encoding,
        .layout = is_cube_in_one_image(file->layout) ? (ibl_layout)file->layout : IBL_LAYOUT_AUTO,
        .six_files = file->layout == LAYOUT_SIX_FILES,
        .sh = &summary.sh,
        .zstd = file->zstd,
        .inputs = cli_inputs(call),
    };
    ibl_environment *environment = NULL;
    ibl_texture texture = {0};
    ibl_status status = ibl_check_save(call->context, filter.layout, file->output, &save);
    if (status == IBL_OK)
        status = cli_open_environment(call, call->operands[0], &environment);
    if (status == IBL_OK) {
        if (filter.size == 0)
            filter.size = ibl_environment_size(environment, filter.layout);
        status = ibl_filter(call->context, environment, &filter, &texture, &summary);
    }
    ibl_environment_destroy(call->context, environment);
    if (status == IBL_OK) {
        ibl_sh_window(&summary.sh);
        status = ibl_texture_save(call->context, &texture, file->output, &save);
    }
    ibl_texture_free(call->context, &texture);
    if (status == IBL_OK)
        cli_report_replaced(call, call->operands[0], &summary);
    return cli_report(call, status);
}

cli_exit choose_unfiltered_layout(level_file *file)
{
    const ibl_container container = ibl_container_of_name(file->output);
    if (container == IBL_CONTAINER_ENV)
        return cli_error(CLI_USAGE, "%s: a .env holds filtered levels; use bake --for babylon",
                         file->output);
    const bool is_for_cubes = container == IBL_CONTAINER_KTX2 || container == IBL_CONTAINER_KTX1 ||
                              container == IBL_CONTAINER_DDS;
    if (file->layout == IBL_LAYOUT_AUTO && !is_for_cubes)
        file->layout = IBL_LAYOUT_PANORAMA;
    return CLI_OK;
}

cli_exit write_unfiltered(const cli_call *call, const level_file *file, uint32_t size)
{
    const ibl_filter_options unfiltered = {
        .size = size, .roughness = (const float[]){0}, .level_count = 1};
    return write_levels(call, file, unfiltered);
}
