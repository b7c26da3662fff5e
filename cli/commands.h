/* The commands of the `iblkit` program, one to a file. */
#ifndef CLI_COMMANDS_H
#define CLI_COMMANDS_H

#include "cli.h"

extern const cli_command bake_command;
extern const cli_command filter_command;
extern const cli_command convert_command;
extern const cli_command sh_command;
extern const cli_command lut_command;
extern const cli_command sky_command;
extern const cli_command info_command;
extern const cli_command compare_command;
extern const cli_command view_command;

#endif
