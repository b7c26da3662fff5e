#include "commands.h"
#include "meaning.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#define SAME_ROUGHNESS 0.002f

typedef struct settings {
    level_meaning meaning;
    const char *heat_map;
    uint32_t samples;
    bool align, json;
} settings;

typedef struct report {
    const char *reference, *measured;
    ibl_comparison found;
    bool was_aligned;
} report;

/* JSON has no infinity, which is the ratio of light to darkness. */
static json_t *json_of_ratio(double ratio)
{
    return isfinite(ratio) ? json_real(ratio) : json_null();
}

static json_t *json_of_level(const ibl_level_error *level, int index)
{
    return json_pack("{si si sf sf sI sI so so so so}", "level", index, "size", (int)level->size,
                     "roughness", level->roughness, "reference_roughness",
                     level->reference_roughness, "texels", (json_int_t)level->texels, "sampled",
                     (json_int_t)level->sampled, "mean", json_of_ratio(level->mean), "p99",
                     json_of_ratio(level->p99), "worst", json_of_ratio(level->worst), "energy",
                     json_of_ratio(level->energy));
}

static cli_exit print_json(const report *r)
{
    const ibl_comparison *found = &r->found;
    json_t *levels = json_array(), *misalignment = json_null();
    for (uint32_t l = 0; l < found->level_count; l++)
        json_array_append_new(levels, json_of_level(&found->levels[l], (int)l));
    if (found->misalignment[0]) {
        const int8_t *axes = found->frame.axes;
        misalignment = json_pack("{ss sb s[iii] sb}", "description", found->misalignment,
                                 "mirrored", found->is_mirrored, "axes", axes[0], axes[1], axes[2],
                                 "undone", r->was_aligned);
    }
    return cli_print_json(json_pack("{ss sb ss so so}", "reference", found->is_swapped ? "B" : "A",
                                    "exact", found->is_exact, "lobe",
                                    cli_choice_name(lobes, (int)found->lobe), "misalignment",
                                    misalignment, "levels", levels));
}

static void print_level(const ibl_level_error *level, uint32_t index)
{
    printf("%5u %5u %10.3f %9.3f%% %9.3f%% %9.3f%% %8.4f  ", index, level->size, level->roughness,
           100 * level->mean, 100 * level->p99, 100 * level->worst, level->energy);
    if (level->sampled < level->texels)
        printf("%" PRIu64 " of ", level->sampled);
    printf("%" PRIu64, level->texels);
    if (fabsf(level->roughness - level->reference_roughness) > SAME_ROUGHNESS)
        printf("  (the reference has roughness %.3f)", level->reference_roughness);
    printf("\n");
}

static void print_table(const report *r)
{
    const ibl_comparison *found = &r->found;
    printf("%s against %s%s\n", r->measured, found->is_exact ? "the exact integral of " : "",
           r->reference);
    if (found->rule[0])
        printf("lobe %s, roughness %s\n", cli_choice_name(lobes, (int)found->lobe), found->rule);
    printf("\nlevel  size  roughness       mean       99th      worst   energy  texels\n");
    for (uint32_t l = 0; l < found->level_count; l++)
        print_level(&found->levels[l], l);
    if (found->misalignment[0])
        printf("\nThe two differ by %s.\n%s\n", found->misalignment,
               r->was_aligned ? "That was undone before measuring."
                              : "The figures include that: --for names the file's engine, and "
                                "--align undoes it.");
}

static ibl_status compare(const cli_call *call, const ibl_compare_options *options,
                          ibl_comparison *found)
{
    const char *const *sides = call->operands;
    const bool swap = cli_is_sky(sides[1]);
    if (!cli_is_sky(sides[swap]))
        return ibl_compare_files(call->context, sides[0], sides[1], options, found);
    ibl_environment *sky = NULL;
    ibl_status status = cli_open_environment(call, sides[swap], &sky);
    if (status == IBL_OK)
        status = ibl_compare_file(call->context, sky, sides[!swap], options, found);
    ibl_environment_destroy(call->context, sky);
    found->is_swapped = swap;
    return status;
}

static cli_exit run(const cli_call *call, void *parsed)
{
    const settings *given = parsed;
    const ibl_compare_options options = {call->environment, meaning_of(&given->meaning),
                                         given->samples, given->align, given->heat_map != NULL};
    if (given->heat_map && ibl_container_of_name(given->heat_map) != IBL_CONTAINER_PNG)
        return cli_error(CLI_USAGE, "%s: a heat map is a .png", given->heat_map);
    report r = {.was_aligned = given->align};
    ibl_status status = compare(call, &options, &r.found);
    if (status == IBL_OK && given->heat_map)
        status = ibl_texture_save(call->context, &r.found.heat_map, given->heat_map,
                                  &(ibl_save_options){.inputs = cli_inputs(call)});
    ibl_texture_free(call->context, &r.found.heat_map);
    const cli_exit result = cli_report(call, status);
    if (result != CLI_OK)
        return result;

    r.reference = call->operands[r.found.is_swapped];
    r.measured = call->operands[!r.found.is_swapped];
    cli_report_replaced(call, r.reference, &r.found.reference);
    if (r.found.replaced)
        cli_note(call, "%s: replaced %" PRIu64 " negative, NaN or infinite values", r.measured,
                 r.found.replaced);
    if (given->json)
        return print_json(&r);
    print_table(&r);
    return CLI_OK;
}

static const cli_option options[] = {
    {"json", NULL, "print JSON, with errors as fractions", cli_parse_switch,
     .offset = offsetof(settings, json)},
    {"heat-map", "FILE.png", "draw where the errors lie", cli_parse_text,
     offsetof(settings, heat_map), .letter = 'o'},
    LEVEL_MEANING_OPTIONS,
    {"samples", "N", "texels of each level to integrate (default 1536, fewer above 1k)",
     cli_parse_count, offsetof(settings, samples), .min = 6, .max = 1e6},
    {"align", NULL, "undo a mirror or quarter turn before measuring", cli_parse_switch,
     .offset = offsetof(settings, align)},
    {0},
};

const cli_command compare_command = {
    .name = "compare",
    .summary = "measure a baked file against its source, or against another",
    .usage = "A B",
    .description =
        "Prints the mean, 99th-percentile and worst error of each level, and the ratio of its "
        "energy to the reference's. It says so if the two differ by a mirror or a quarter turn.\n"
        "With a source as one side, the other, from any tool, is measured against the exact "
        "integral of that source. Otherwise B is measured against A. --for, --lobe and --roughness "
        "describe the measured side; --rotate, --exposure and --clamp edit the reference.",
    .examples = {"studio.hdr baked/filament_ibl.ktx", "studio.hdr other.env --heat-map errors.png",
                 "studio.hdr diffuse.ktx2 --lobe lambert --json", "old.ktx2 new.ktx2"},
    .min_operands = 2,
    .max_operands = 2,
    .shared_options = CLI_ENVIRONMENT_OPTIONS | CLI_SKY_OPTIONS | CLI_THREAD_OPTIONS,
    .options = options,
    .settings_size = sizeof(settings),
    .run = run,
};
