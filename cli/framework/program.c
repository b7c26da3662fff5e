/* From a command line to the command that it names. */
#include "heap.h"
#include "help.h"
#include "options.h"
#include "progress.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifdef __APPLE__
#include <mach-o/dyld.h>
#endif

#define SCENE_PROGRAM "iblkit-scene"

static bool find_own_executable(char path[PATH_MAX])
{
#ifdef __APPLE__
    char link[PATH_MAX];
    return _NSGetExecutablePath(link, &(uint32_t){sizeof link}) == 0 && realpath(link, path);
#else
    return realpath("/proc/self/exe", path) != NULL;
#endif
}

void cli_start_scene_program(char **argv)
{
    char path[PATH_MAX + sizeof SCENE_PROGRAM];
    if (fflush(stdout) != 0 || !find_own_executable(path))
        return;
    memcpy(strrchr(path, '/') + 1, SCENE_PROGRAM, sizeof SCENE_PROGRAM);
    execv(path, argv);
}

static cli_exit check_bake_options(const cli_call *call)
{
    const ibl_bake_options *bake = &call->bake;
    const cli_exit result = cli_report(call, ibl_check_bake(call->context, bake));
    for (uint32_t bit = 1; result == CLI_OK && bake->encoding && bit <= bake->targets; bit *= 2)
        if ((bake->targets & bit) && !ibl_target_loads(bit, bake->encoding))
            cli_note(call, "%s cannot load %s cubes, and keeps its usual encoding",
                     ibl_target_name(bit), ibl_encoding_name(bake->encoding));
    return result;
}

static cli_exit run_in_context(const cli_command *command, cli_call *call, void *settings)
{
    cli_prepare_heap();
    call->context_options.progress = cli_progress_start(!call->quiet);
    if (ibl_context_create(&call->context_options, &call->context) != IBL_OK)
        return cli_out_of_memory();
    cli_exit result = CLI_OK;
    if (command->shared_options & CLI_BAKE_OPTIONS)
        result = check_bake_options(call);
    if (result == CLI_OK)
        result = command->run(call, settings);
    ibl_context_destroy(call->context);
    cli_progress_finish();
    return result;
}

static cli_exit parse_and_run(const cli_command *command, int argc, char **argv, char **reordered,
                              void *settings)
{
    memcpy(reordered, argv + 1, (size_t)argc * sizeof *argv);
    if (command->defaults)
        memcpy(settings, command->defaults, command->settings_size);
    cli_call call = {.argv = argv};
    bool wants_help = false;
    const cli_exit parsed =
        cli_parse_arguments(command, argc - 1, reordered, &call, settings, &wants_help);
    if (wants_help)
        cli_print_help(command);
    return parsed != CLI_OK || wants_help ? parsed : run_in_context(command, &call, settings);
}

static cli_exit run_command(const cli_command *command, int argc, char **argv)
{
    if (!command->run) {
        cli_start_scene_program(argv);
        return cli_error(CLI_FAILED, "%s needs " SCENE_PROGRAM " beside this program: %s",
                         command->name, strerror(errno));
    }
    char **reordered = calloc((size_t)argc, sizeof *argv);
    void *settings = calloc(1, command->settings_size + 1);
    const cli_exit result = reordered && settings
                                ? parse_and_run(command, argc, argv, reordered, settings)
                                : cli_out_of_memory();
    if (settings && command->release)
        command->release(settings);
    free(reordered);
    free(settings);
    return result;
}

static void print_version(const cli_program *program)
{
    (void)program;
    printf("iblkit %s\n", ibl_version());
}

static const struct {
    const char *name;
    void (*print)(const cli_program *program);
    bool continues_in_scene_program;
} texts[] = {
    {"--help", cli_print_overview, false},
    {"-h", cli_print_overview, false},
    {"help", cli_print_overview, false},
    {"--version", print_version, false},
    {"--manual", cli_print_manual, true},
    {"--bash-completion", cli_print_bash_completions, true},
    {"--zsh-completion", cli_print_zsh_completions, true},
    {"--fish-completion", cli_print_fish_completions, true},
};

static cli_exit dispatch(const cli_program *program, int argc, char **argv)
{
    if (argc < 2)
        return cli_error(CLI_USAGE, "a command is missing; see iblkit --help");
    if (argc == 3 && strcmp(argv[1], "help") == 0) {
        argv[1] = argv[2];
        argv[2] = "--help";
    }
    for (const cli_command *const *command = program->commands; *command; command++)
        if (strcmp(argv[1], (*command)->name) == 0)
            return run_command(*command, argc, argv);
    for (size_t i = 0; i < CLI_COUNT(texts); i++) {
        if (strcmp(argv[1], texts[i].name) != 0)
            continue;
        texts[i].print(program);
        if (texts[i].continues_in_scene_program && !program->is_scene_program)
            cli_start_scene_program(argv); /* a build without scenes has nothing to add */
        return CLI_OK;
    }
    return cli_error(CLI_USAGE, "unknown command '%s'; see iblkit --help", argv[1]);
}

int cli_main(const cli_program *program, int argc, char **argv)
{
    const cli_exit result = dispatch(program, argc, argv);
    if ((fflush(stdout) != 0 || ferror(stdout)) && result == CLI_OK)
        return cli_error(CLI_FAILED, "standard output: %s", strerror(errno));
    return result;
}
