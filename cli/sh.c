#include "commands.h"

#include <stdio.h>

typedef struct settings {
    ibl_target target;
    bool unwindowed, json;
} settings;

static const char *const basis_names[9] = {"1",  "y",        "z",  "x",        "xy",
                                           "yz", "3z^2 - 1", "xz", "x^2 - y^2"};

static json_t *json_of_polynomial(const ibl_sh *sh)
{
    ibl_polynomial p;
    ibl_sh_to_polynomial(sh, &p);
    return json_pack("{so so so so so so so so so}", "x", cli_json_floats(p.x, 3), "y",
                     cli_json_floats(p.y, 3), "z", cli_json_floats(p.z, 3), "xx",
                     cli_json_floats(p.xx, 3), "yy", cli_json_floats(p.yy, 3), "zz",
                     cli_json_floats(p.zz, 3), "yz", cli_json_floats(p.yz, 3), "zx",
                     cli_json_floats(p.zx, 3), "xy", cli_json_floats(p.xy, 3));
}

static cli_exit print_json(const ibl_sh *sh, ibl_target target, float window)
{
    json_t *rows = json_array();
    for (int k = 0; k < 9; k++)
        json_array_append_new(rows, cli_json_floats(sh->irradiance[k], 3));
    json_t *polynomial = target == IBL_TARGET_BABYLON ? json_of_polynomial(sh) : NULL;
    return cli_print_json(json_pack("{so ss sf so*}", "irradiance", rows, "target",
                                    ibl_target_name(target), "window", window, "polynomial",
                                    polynomial));
}

static cli_exit run(const cli_call *call, void *parsed)
{
    const settings *given = parsed;
    ibl_summary summary;
    const cli_exit result = cli_report(call, cli_summarize(call, call->operands[0], &summary));
    if (result != CLI_OK)
        return result;
    cli_report_replaced(call, call->operands[0], &summary);

    ibl_sh sh = summary.sh;
    const float window = given->unwindowed ? 1 : ibl_sh_window(&sh);
    float matrix[3][3];
    ibl_frame_matrix(ibl_target_frame(given->target), matrix);
    ibl_sh_transform(&sh, (const float(*)[3])matrix);
    if (given->json)
        return print_json(&sh, given->target, window);
    for (int k = 0; k < 9; k++)
        printf("%13.6g %13.6g %13.6g  // %s\n", sh.irradiance[k][0], sh.irradiance[k][1],
               sh.irradiance[k][2], basis_names[k]);
    return CLI_OK;
}

static const cli_option options[] = {
    {"for", "TARGET", "use this engine's frame (default gltf, the standard one)", cli_parse_choice,
     offsetof(settings, target), .choices = cli_targets + 1},
    {"window", "MODE", "keep irradiance non-negative (default auto)", cli_parse_toggle,
     offsetof(settings, unwindowed), .choices = cli_windows},
    {"json", NULL, "print JSON", cli_parse_switch, .offset = offsetof(settings, json)},
    {0},
};

const cli_command sh_command = {
    .name = "sh",
    .summary = "print an environment's spherical harmonics",
    .usage = "INPUT",
    .description = "Prints nine RGB coefficients, ready for a shader: irradiance / pi at a normal "
                   "is their sum, each times the term printed beside it.",
    .examples = {"studio.hdr --json", "studio.hdr --for filament --window off"},
    .min_operands = 1,
    .max_operands = 1,
    .shared_options = CLI_ENVIRONMENT_OPTIONS | CLI_THREAD_OPTIONS,
    .options = options,
    .settings_size = sizeof(settings),
    .defaults = &(const settings){.target = IBL_TARGET_GLTF},
    .run = run,
};
