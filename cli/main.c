#include "commands.h"

/* These run in iblkit-scene, so that a bake never loads the scene libraries. */
static const cli_command render_command = {
    .name = "render",
    .summary = "draw a scene, or test spheres, lit by an environment",
};

static const cli_command probe_command = {
    .name = "probe",
    .summary = "capture light probes inside a scene, and bake them",
};

/* clang-format off */
static const cli_command *const commands[] = {
    &bake_command,
    &filter_command,
    &convert_command,
    &sh_command,
    &lut_command,
    &sky_command,
    &render_command,
    &probe_command,
    &info_command,
    &compare_command,
    &view_command,
    NULL,
};
/* clang-format on */

int main(int argc, char **argv)
{
    return cli_main(&(cli_program){.commands = commands}, argc, argv);
}
