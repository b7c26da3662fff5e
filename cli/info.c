#include "commands.h"

#include <inttypes.h>
#include <stdio.h>

typedef struct settings {
    bool json;
    const char *scene, *root; /* the scene program reads these again */
} settings;

static const char *kind_of(const ibl_file_facts *facts)
{
    return facts->layout == IBL_LAYOUT_FLAT ? "image" : "environment";
}

static bool states_roughness(const ibl_file_facts *facts)
{
    return facts->roughness[facts->level_count - 1] > 0 || facts->roughness[0] > 0;
}

static cli_exit print_json(const ibl_file_facts *facts, const ibl_summary *summary)
{
    json_t *roughness =
        states_roughness(facts) ? cli_json_floats(facts->roughness, facts->level_count) : NULL;
    /* clang-format off */
    return cli_print_json(json_pack("{ss ss ss ss* si si si so* sf so so so sI sI sI}",
        "kind", kind_of(facts),
        "container", ibl_container_name(facts->container),
        "encoding", facts->encoding,
        "layout", cli_choice_name(cli_layouts, (int)facts->layout),
        "width", (int)facts->width,
        "height", (int)facts->height,
        "levels", (int)facts->level_count,
        "roughness", roughness,
        "exposure", facts->exposure,
        "mean", cli_json_floats(summary->mean, 3),
        "min", cli_json_floats(summary->min, 3),
        "max", cli_json_floats(summary->max, 3),
        "negative", (json_int_t)summary->negative_count,
        "nan", (json_int_t)summary->nan_count,
        "infinite", (json_int_t)summary->infinite_count));
    /* clang-format on */
}

static void print_floats(const char *label, const float *values, size_t count)
{
    printf("%-10s", label);
    for (size_t i = 0; i < count; i++)
        printf(" %.5g", values[i]);
    putchar('\n');
}

static void print_text(const ibl_file_facts *facts, const ibl_summary *summary)
{
    printf("kind       %s\n", kind_of(facts));
    printf("format     %s, %s\n", ibl_container_name(facts->container), facts->encoding);
    if (facts->layout != IBL_LAYOUT_FLAT)
        printf("layout     %s\n", cli_choice_name(cli_layouts, (int)facts->layout));
    printf("size       %" PRIu32 " x %" PRIu32 "\n", facts->width, facts->height);
    printf("levels     %" PRIu32 "\n", facts->level_count);
    if (states_roughness(facts))
        print_floats("roughness", facts->roughness, facts->level_count);
    if (facts->exposure != 1)
        printf("exposure   %g (not applied)\n", facts->exposure);
    print_floats("mean", summary->mean, 3);
    print_floats("min", summary->min, 3);
    print_floats("max", summary->max, 3);
}

static cli_exit run(const cli_call *call, void *parsed)
{
    const settings *given = parsed;
    const char *path = call->operands[0];
    if (ibl_container_of_file(call->context, path) == IBL_CONTAINER_GLB)
        cli_start_scene_program(call->argv);
    ibl_file_facts facts;
    ibl_status status = ibl_file_inspect(call->context, path, &facts);
    if (status != IBL_OK && status != IBL_ERROR_IO && facts.container == IBL_CONTAINER_UNKNOWN)
        cli_start_scene_program(call->argv);
    if (status != IBL_OK)
        return cli_report(call, status);
    if (call->environment.layout != IBL_LAYOUT_AUTO)
        facts.layout = call->environment.layout;

    ibl_summary summary;
    if (facts.layout != IBL_LAYOUT_FLAT)
        status = cli_summarize(call, path, &summary);
    /* A photograph may have the shape of a cross. */
    if (facts.layout == IBL_LAYOUT_FLAT || status == IBL_ERROR_UNSUPPORTED) {
        facts.layout = IBL_LAYOUT_FLAT;
        status = ibl_file_summarize_flat(call->context, path, &summary);
    }
    const cli_exit result = cli_report(call, status);
    if (result != CLI_OK)
        return result;
    cli_report_replaced(call, path, &summary);
    if (given->json)
        return print_json(&facts, &summary);
    print_text(&facts, &summary);
    return CLI_OK;
}

static const cli_option options[] = {
    {"json", NULL, "print JSON", cli_parse_switch, .offset = offsetof(settings, json)},
    {"scene", "NAME", "which of the file's scenes to use, by name or number", cli_parse_text,
     .offset = offsetof(settings, scene)},
    {"root", "DIR", "open no file that the scene refers to outside this folder", cli_parse_text,
     .offset = offsetof(settings, root)},
    {0},
};

const cli_command info_command = {
    .name = "info",
    .summary = "describe an image, an environment, a scene or splats",
    .usage = "FILE",
    .description = "Prints a file's format, size and levels, and the mean and range of its values. "
                   "An environment's mean is over the sphere. For a scene or splats it prints "
                   "counts and bounds.",
    .examples = {"studio.hdr", "model.glb --json"},
    .min_operands = 1,
    .max_operands = 1,
    .shared_options = CLI_ENVIRONMENT_OPTIONS | CLI_THREAD_OPTIONS,
    .options = options,
    .settings_size = sizeof(settings),
    .run = run,
};
