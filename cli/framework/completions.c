#include "help.h"

#include "options.h"

#include <stdio.h>

/* Words for the current place come from a function for each command, given the word before. Where
 * there are none, bash completes file names. */
static const char bash_driver[] =
    "_iblkit() {\n"
    "    local word=$2 words=\n"
    "    if [ \"$COMP_CWORD\" = 1 ]; then\n"
    "        words=$_iblkit_commands\n"
    "    elif declare -F \"_iblkit_${COMP_WORDS[1]}\" >/dev/null; then\n"
    "        \"_iblkit_${COMP_WORDS[1]}\" \"$3\"\n"
    "    fi\n"
    "    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$word\")\n"
    "}\n"
    "complete -o default -F _iblkit iblkit\n";

static void print_bash_command(const cli_command *command)
{
    const cli_option_list list = cli_options_of(command);
    printf("_iblkit_%s() {\n    case $1 in\n", command->name);
    for (size_t i = 0; i < list.count; i++) {
        char choices[CLI_CHOICES_SIZE];
        if (list.items[i]->choices)
            printf("    --%s) words='%s' ;;\n", list.items[i]->name,
                   cli_join_choices(list.items[i]->choices, " ", choices));
    }
    printf("    *) [[ $word != -* ]] || words='");
    for (size_t i = 0; i < list.count; i++)
        printf(" --%s", list.items[i]->name);
    printf("' ;;\n    esac\n}\n");
}

void cli_print_bash_completions(const cli_program *program)
{
    if (!program->is_scene_program) {
        printf("_iblkit_commands='--help --version");
        for (const cli_command *const *command = program->commands; *command; command++)
            printf(" %s", (*command)->name);
        printf("'\n%s", bash_driver);
    }
    for (const cli_command *const *command = program->commands; *command; command++)
        if (cli_is_documented_here(program, *command))
            print_bash_command(*command);
}

/* Within single quotes, for _arguments and _describe. */
static void print_zsh_text(const char *text)
{
    for (; *text; text++) {
        if (*text == '\'')
            printf("'\\''");
        else
            printf("%s%c", strchr(":[]\\", *text) ? "\\" : "", *text);
    }
}

static void print_zsh_option(const cli_option *option)
{
    char choices[CLI_CHOICES_SIZE];
    if (option->letter)
        printf("    {-%c,--%s}'[", option->letter, option->name);
    else
        printf("    --%s'[", option->name);
    print_zsh_text(option->help);
    if (option->choices)
        printf("]:%s:(%s)", option->name, cli_join_choices(option->choices, " ", choices));
    else if (option->value_name)
        printf("]:%s:%s", option->name, option->parse == cli_parse_text ? "_files" : " ");
    else
        putchar(']');
    printf("' \\\n");
}

void cli_print_zsh_completions(const cli_program *program)
{
    if (!program->is_scene_program) {
        printf("#compdef iblkit\nlocal -a names=(\n");
        for (const cli_command *const *command = program->commands; *command; command++) {
            printf("    '%s:", (*command)->name);
            print_zsh_text((*command)->summary);
            printf("'\n");
        }
        printf(")\n((CURRENT > 2)) || { _describe command names; return; }\n"
               "shift words\n((CURRENT--))\n");
    }
    for (const cli_command *const *command = program->commands; *command; command++) {
        if (!cli_is_documented_here(program, *command))
            continue;
        printf("[[ $words[1] != %s ]] || { _arguments \\\n", (*command)->name);
        const cli_option_list list = cli_options_of(*command);
        for (size_t i = 0; i < list.count; i++)
            print_zsh_option(list.items[i]);
        printf("    '*:file:_files'; return; }\n");
    }
}

/* Ends a `complete` line. */
static void print_fish_description(const char *text)
{
    printf(" -d '");
    for (; *text; text++)
        printf("%s%c", *text == '\'' || *text == '\\' ? "\\" : "", *text);
    printf("'\n");
}

static void print_fish_option(const cli_command *command, const cli_option *option)
{
    char choices[CLI_CHOICES_SIZE];
    printf("complete -c iblkit -n '__fish_seen_subcommand_from %s' -l %s", command->name,
           option->name);
    if (option->letter)
        printf(" -s %c", option->letter);
    if (option->choices)
        printf(" -x -a '%s'", cli_join_choices(option->choices, " ", choices));
    else if (option->value_name)
        printf(" -r");
    print_fish_description(option->help);
}

void cli_print_fish_completions(const cli_program *program)
{
    for (const cli_command *const *command = program->commands; *command; command++) {
        if (!cli_is_documented_here(program, *command))
            continue;
        printf("complete -c iblkit -n __fish_use_subcommand -f -a %s", (*command)->name);
        print_fish_description((*command)->summary);
        const cli_option_list list = cli_options_of(*command);
        for (size_t i = 0; i < list.count; i++)
            print_fish_option(*command, list.items[i]);
    }
}
