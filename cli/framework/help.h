/* Text for people and for shells, printed on stdout from the commands' tables. */
#ifndef CLI_HELP_H
#define CLI_HELP_H

#include "cli.h"

#include <string.h>

#define CLI_TAGLINE "bake image-based lighting that any engine loads as it is"

void cli_print_overview(const cli_program *program);
void cli_print_help(const cli_command *command);

/* Both programs have `info`, and the main one describes it. */
static inline bool cli_is_documented_here(const cli_program *program, const cli_command *command)
{
    return command->run && !(program->is_scene_program && strcmp(command->name, "info") == 0);
}

/* The scene program prints only its own commands, to follow the main program's text. */
void cli_print_manual(const cli_program *program);
void cli_print_bash_completions(const cli_program *program);
void cli_print_zsh_completions(const cli_program *program);
void cli_print_fish_completions(const cli_program *program);

#endif
