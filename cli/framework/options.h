/* The options of a command: its own and the shared ones. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include "cli.h"

#define CLI_MAX_OPTIONS 64
#define CLI_CHOICES_SIZE 256

typedef struct cli_option_list {
    const cli_option *items[CLI_MAX_OPTIONS];
    size_t own_count; /* these come first; the offsets of the rest are into a cli_call */
    size_t count;
} cli_option_list;

cli_option_list cli_options_of(const cli_command *command);

/* Fills in the call and the settings, or prints a usage error. `arguments` starts with the
 * command's name and is reordered. Parsing stops at --help. */
cli_exit cli_parse_arguments(const cli_command *command, int count, char **arguments,
                             cli_call *call, void *settings, bool *wants_help);

/* Writes the names into `text`, and returns it. */
const char *cli_join_choices(const cli_choice *choices, const char *separator,
                             char text[CLI_CHOICES_SIZE]);

#endif
