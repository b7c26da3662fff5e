#include "help.h"

#include "options.h"

#include <stdio.h>
#include <string.h>

#define PAGE_WIDTH 80
#define HELP_COLUMN 24

/* Continues a line that has reached `column`, and ends it. */
static void print_wrapped(const char *text, int column, int indent)
{
    while (*text) {
        const int length = (int)strcspn(text, " \n");
        if (column > indent && column + 1 + length > PAGE_WIDTH) {
            putchar('\n');
            column = 0;
        }
        const int gap = column < indent ? indent - column : column > 0;
        column += printf("%*s%.*s", gap, "", length, text);
        text += length;
        if (*text == '\n') {
            printf("\n\n");
            column = 0;
        }
        text += *text != 0;
    }
    putchar('\n');
}

static void print_option(const cli_option *option)
{
    int column = option->letter ? printf("  -%c, ", option->letter) : printf("      ");
    column += printf("--%s ", option->name);
    if (option->value_name)
        column += printf("%s ", option->value_name);
    if (column >= HELP_COLUMN) {
        putchar('\n');
        column = 0;
    }
    char choices[CLI_CHOICES_SIZE], text[1024];
    (void)snprintf(text, sizeof text, "%s%s%s", option->help, option->choices ? ": " : "",
                   option->choices ? cli_join_choices(option->choices, ", ", choices) : "");
    print_wrapped(text, column, HELP_COLUMN);
}

void cli_print_help(const cli_command *command)
{
    printf("Usage: iblkit %s %s [OPTION...]\n\n", command->name, command->usage);
    print_wrapped(command->description, 0, 0);
    printf("\nOptions:\n");
    const cli_option_list list = cli_options_of(command);
    for (size_t i = 0; i < list.count; i++)
        print_option(list.items[i]);
    printf("\nExamples:\n");
    for (size_t i = 0; i < CLI_MAX_EXAMPLES && command->examples[i]; i++)
        printf("  iblkit %s %s\n", command->name, command->examples[i]);
}

void cli_print_overview(const cli_program *program)
{
    printf("iblkit: " CLI_TAGLINE "\n\nUsage: iblkit COMMAND [ARGUMENT...]\n\nCommands:\n");
    for (const cli_command *const *command = program->commands; *command; command++)
        printf("  %-9s %s\n", (*command)->name, (*command)->summary);
    printf("\nExamples:\n");
    for (const cli_command *const *command = program->commands; *command; command++)
        if ((*command)->examples[0])
            printf("  iblkit %s %s\n", (*command)->name, (*command)->examples[0]);
    printf("\nMore:\n"
           "  iblkit COMMAND --help     a command's options and examples\n"
           "  iblkit --version\n"
           "  iblkit --manual           the manual page, for man -l -\n"
           "  iblkit --bash-completion  a script for the shell; also --zsh- and --fish-\n");
}

/* Prints running text for roff, in which a newline starts a paragraph. */
static void print_roff(const char *text)
{
    printf("\\&");
    for (; *text; text++) {
        if (*text == '\n')
            printf("\n.PP\n\\&");
        else if (*text == '-' || *text == '\\')
            printf("\\%c", *text == '-' ? '-' : 'e');
        else
            putchar(*text);
    }
}

static void print_manual_option(const cli_option *option)
{
    printf(".TP\n\\fB");
    if (option->letter)
        printf("\\-%c, ", option->letter);
    printf("\\-\\-");
    print_roff(option->name);
    printf("\\fR%s%s\n", option->value_name ? " " : "",
           option->value_name ? option->value_name : "");
    print_roff(option->help);
    if (option->choices) {
        char choices[CLI_CHOICES_SIZE];
        printf(": ");
        print_roff(cli_join_choices(option->choices, ", ", choices));
    }
    putchar('\n');
}

static void print_manual_command(const cli_command *command)
{
    printf(".SS iblkit %s ", command->name);
    print_roff(command->usage);
    putchar('\n');
    print_roff(command->description);
    putchar('\n');
    const cli_option_list list = cli_options_of(command);
    for (size_t i = 0; i < list.count; i++)
        print_manual_option(list.items[i]);
    printf(".PP\n.EX\n");
    for (size_t i = 0; i < CLI_MAX_EXAMPLES && command->examples[i]; i++) {
        printf("iblkit %s ", command->name);
        print_roff(command->examples[i]);
        putchar('\n');
    }
    printf(".EE\n");
}

void cli_print_manual(const cli_program *program)
{
    if (!program->is_scene_program)
        printf(".TH IBLKIT 1 \"\" \"iblkit %s\"\n.SH NAME\niblkit \\- " CLI_TAGLINE "\n"
               ".SH SYNOPSIS\n.B iblkit\nCOMMAND [ARGUMENT...]\n"
               ".SH EXIT STATUS\n0 on success, 1 on bad input or a failed write, 2 on a usage "
               "error.\nOutputs appear whole or not at all.\n.SH COMMANDS\n",
               ibl_version());
    for (const cli_command *const *command = program->commands; *command; command++)
        if (cli_is_documented_here(program, *command))
            print_manual_command(*command);
}
