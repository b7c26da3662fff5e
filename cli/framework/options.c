#include "options.h"

#include "sky_options.h"

#include <assert.h>
#include <float.h>
#include <getopt.h>
#include <stdio.h>
#include <string.h>

/* getopt_long returns this plus an option's place in the list, which no letter can equal. */
#define FIRST_CODE 256

const cli_choice cli_layouts[] = {CLI_LAYOUT_CHOICES, {0}};

const cli_choice cli_encodings[] = {
    {"rgba16f", IBL_ENCODING_RGBA16F},
    {"rgba32f", IBL_ENCODING_RGBA32F},
    {"rgb9e5", IBL_ENCODING_RGB9E5},
    {"r11g11b10f", IBL_ENCODING_R11G11B10F},
    {"rgbd", IBL_ENCODING_RGBD},
    {"bc6h", IBL_ENCODING_BC6H},
    {0},
};

const cli_choice cli_targets[] = {
    {"all", IBL_TARGET_ALL}, /* first, so that the rest is the list of single targets */
    {"gltf", IBL_TARGET_GLTF},
    {"filament", IBL_TARGET_FILAMENT},
    {"babylon", IBL_TARGET_BABYLON},
    {"three", IBL_TARGET_THREE},
    {"three-atlas", IBL_TARGET_THREE_ATLAS},
    {"bevy", IBL_TARGET_BEVY},
    {"opengl", IBL_TARGET_OPENGL},
    {"gltf-ext", IBL_TARGET_GLTF_EXT},
    {0},
};

static const cli_choice devices[] = {{"cpu", IBL_DEVICE_CPU}, {"gpu", IBL_DEVICE_GPU}, {0}};

static const cli_choice instruction_sets[] = {
    {"best", IBL_SIMD_BEST},
    {"baseline", IBL_SIMD_BASELINE},
    {"avx2", IBL_SIMD_AVX2},
    {"avx512", IBL_SIMD_AVX512},
    {0},
};

const cli_choice cli_windows[] = {{"auto", false}, {"off", true}, {0}};

#define FIELD(name) .offset = offsetof(cli_call, name)

static const cli_option bake_options[] = {
    {"for", "TARGET,...", "engines to bake for (default gltf)", cli_parse_choices,
     FIELD(bake.targets), .choices = cli_targets},
    {"size", "N", "face size of level 0, a power of two (default 256)", cli_parse_count,
     FIELD(bake.size), .min = IBL_MIN_BAKE_SIZE, .max = IBL_MAX_BAKE_SIZE},
    {"format", "F", "encoding of the cubes, if not the target's usual one", cli_parse_choice,
     FIELD(bake.encoding), .choices = cli_encodings},
    {"webp", NULL, "babylon: store WebP faces in the .env", cli_parse_switch, FIELD(bake.webp)},
    {"dds", NULL, "babylon: write a prefiltered .dds as well", cli_parse_switch, FIELD(bake.dds)},
    {"window", "MODE", "keep the harmonics' irradiance non-negative (default auto)",
     cli_parse_toggle, FIELD(bake.unwindowed_sh), .choices = cli_windows},
    {0},
};

static const cli_option environment_options[] = {
    {"layout", "LAYOUT", "layout of the input, if its shape does not tell", cli_parse_choice,
     FIELD(environment.layout), .choices = cli_layouts},
    {"rotate", "DEG", "turn the environment anticlockwise, seen from above", cli_parse_number,
     FIELD(environment.rotation)},
    {"exposure", "EV", "brighten the environment by this many stops", cli_parse_number,
     FIELD(environment.exposure), .min = -64, .max = 64},
    {"clamp", "MAX", "dim brighter pixels to this value, keeping their hue", cli_parse_number,
     FIELD(environment.clamp), .min = FLT_MIN, .max = FLT_MAX},
    {0},
};

static const cli_option device_options[] = {
    {"device", "DEVICE", "where to filter (default cpu)", cli_parse_choice,
     FIELD(context_options.device), .choices = devices},
    {0},
};

static const cli_option thread_options[] = {
    {"threads", "N", "threads to use (default: all processors)", cli_parse_count,
     FIELD(context_options.threads), .min = 1, .max = IBL_MAX_THREADS},
    {"simd", "SET", "widest vector instructions to use", cli_parse_choice,
     FIELD(context_options.simd), .choices = instruction_sets},
    {0},
};

static const cli_option universal_options[] = {
    {"quiet", NULL, "print no notes and no progress", cli_parse_switch, FIELD(quiet),
     .letter = 'q'},
    {"help", NULL, "show this help", .letter = 'h'},
    {0},
};

static void append_options(cli_option_list *list, const cli_option *options)
{
    for (; options && options->name; options++) {
        bool is_taken = false; /* by one of the command's own */
        for (size_t i = 0; i < list->own_count; i++)
            is_taken |= strcmp(list->items[i]->name, options->name) == 0;
        assert(list->count < CLI_MAX_OPTIONS);
        if (!is_taken)
            list->items[list->count++] = options;
    }
}

cli_option_list cli_options_of(const cli_command *command)
{
    const unsigned shared = command->shared_options;
    cli_option_list list = {0};
    append_options(&list, command->options);
    list.own_count = list.count;
    append_options(&list, shared & CLI_BAKE_OPTIONS ? bake_options : NULL);
    append_options(&list, shared & CLI_SKY_OPTIONS ? cli_sky_options : NULL);
    append_options(&list, shared & CLI_ENVIRONMENT_OPTIONS ? environment_options : NULL);
    append_options(&list, shared & CLI_DEVICE_OPTION ? device_options : NULL);
    append_options(&list, shared & CLI_THREAD_OPTIONS ? thread_options : NULL);
    append_options(&list, universal_options);
    return list;
}

typedef struct getopt_tables {
    struct option names[CLI_MAX_OPTIONS + 1];
    char letters[2 * CLI_MAX_OPTIONS + 2];
} getopt_tables;

static getopt_tables tables_of(const cli_option_list *list)
{
    getopt_tables tables = {.letters = ":"}; /* tells a missing value from an unknown option */
    char *letter = tables.letters + 1;
    for (size_t i = 0; i < list->count; i++) {
        const cli_option *option = list->items[i];
        const int has_value = option->value_name ? required_argument : no_argument;
        tables.names[i] = (struct option){option->name, has_value, NULL, FIRST_CODE + (int)i};
        if (option->letter)
            *letter++ = option->letter;
        if (option->letter && option->value_name)
            *letter++ = ':';
    }
    return tables;
}

/* The list's count if no option has the code. */
static size_t place_of(const cli_option_list *list, int code)
{
    size_t i = 0;
    while (i < list->count && code != FIRST_CODE + (int)i && code != list->items[i]->letter)
        i++;
    return i;
}

static cli_exit refuse_option(const cli_command *command, int code, const char *argument)
{
    if (code == ':')
        return cli_error(CLI_USAGE, "%s needs a value", argument);
    if (optopt >= FIRST_CODE)
        return cli_error(CLI_USAGE, "%s: this option takes no value", argument);
    const char letter[] = {'-', (char)optopt, 0};
    return cli_error(CLI_USAGE, "unknown option %s; see iblkit %s --help",
                     optopt ? letter : argument, command->name);
}

static cli_exit check_complete(const cli_command *command, const cli_option_list *list,
                               const bool *given, const cli_call *call)
{
    const char *name = command->name, *usage = command->usage;
    if (call->operand_count > command->max_operands)
        return cli_error(CLI_USAGE, "unexpected argument '%s'; usage: iblkit %s %s",
                         call->operands[command->max_operands], name, usage);
    if (call->operand_count < command->min_operands)
        return cli_error(CLI_USAGE, "an input is missing; usage: iblkit %s %s", name, usage);
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i]->required && !given[i])
            return cli_error(CLI_USAGE, "--%s is missing; usage: iblkit %s %s",
                             list->items[i]->name, name, usage);
    return CLI_OK;
}

cli_exit cli_parse_arguments(const cli_command *command, int count, char **arguments,
                             cli_call *call, void *settings, bool *wants_help)
{
    const cli_option_list list = cli_options_of(command);
    const getopt_tables tables = tables_of(&list);
    bool given[CLI_MAX_OPTIONS] = {0};
    call->sky = cli_default_sky();
    int code;
    while ((code = getopt_long(count, arguments, tables.letters, tables.names, NULL)) != -1) {
        const size_t place = place_of(&list, code);
        if (place == list.count)
            return refuse_option(command, code, arguments[optind - 1]);
        const cli_option *option = list.items[place];
        *wants_help = !option->parse;
        if (*wants_help)
            return CLI_OK;
        char *fields = place < list.own_count ? settings : (void *)call;
        if (!option->parse(option, optarg, fields + option->offset))
            return CLI_USAGE;
        given[place] = true;
    }
    call->operands = (const char *const *)arguments + optind;
    call->operand_count = (size_t)(count - optind);
    const cli_exit result = check_complete(command, &list, given, call);
    return result == CLI_OK ? cli_complete_sky(&list, given, call) : result;
}
