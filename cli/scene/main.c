/* The `iblkit-scene` program, to which `iblkit` hands the commands that read scenes. */
#include "scene_commands.h"

static const cli_command *const commands[] = {&render_command, &probe_command, &scene_info_command,
                                              NULL};

int main(int argc, char **argv)
{
    return cli_main(&(cli_program){.commands = commands, .is_scene_program = true}, argc, argv);
}
