/* Gathers what the viewer shows: a source is baked, and a baked file is taken as it is. */
#include "base/texture.h"
#include "inspect/level.h"
#include "inspect/page.h"
#include "inspect/subject.h"
#include "sphere/faces.h"
#include "sphere/sh.h"
#include "target/atlas.h"

#include <assert.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>

#define SOURCE_SIZE 256
#define LAMBERT_SIZE 32
#define LUT_SIZE 64

typedef struct job {
    ibl_context *context;
    ibl_view_options options;
    ibl_subject subject;
    const ibl_environment *source;
    ibl_environment *opened; /* the source, or a baked file's first level, if the job made it */
    ibl_page_content content;
    ibl_summary summary;
} job;

__attribute__((format(printf, 3, 4))) static void add_fact(job *j, const char *label,
                                                           const char *format, ...)
{
    assert(j->content.fact_count < IBL_MAX_PAGE_FACTS);
    ibl_page_fact *fact = &j->content.facts[j->content.fact_count++];
    fact->label = label;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fact->value, sizeof fact->value, format, arguments);
    va_end(arguments);
}

static void describe_file(job *j)
{
    const ibl_file_facts *facts = &j->subject.facts;
    if (facts->container == IBL_CONTAINER_UNKNOWN)
        return;
    add_fact(j, "Format", "%s, %s", ibl_container_name(facts->container), facts->encoding);
    add_fact(j, "Size", "%u × %u%s", (unsigned)facts->width, (unsigned)facts->height,
             facts->layout == IBL_LAYOUT_CUBE ? " × 6 faces" : "");
}

static void describe_levels(job *j, ibl_lobe lobe, const char *rule)
{
    static const char *const lobes[] = {"GGX", "Charlie", "Lambert"};
    add_fact(j, "Levels", "%u of %s%s%s", (unsigned)j->content.levels.level_count, lobes[lobe],
             *rule ? ", roughness " : "", rule);
    const uint64_t replaced = j->subject.replaced + j->summary.negative_count +
                              j->summary.nan_count + j->summary.infinite_count;
    if (replaced)
        add_fact(j, "Replaced", "%llu negative, NaN or infinite values",
                 (unsigned long long)replaced);
}

static void take_projected_sh(job *j, const char *from)
{
    j->content.sh = j->summary.sh;
    const bool windowed = ibl_sh_window(&j->content.sh) < 1;
    add_fact(j, "SH", "projected from %s%s", from, windowed ? ", and windowed" : "");
}

static ibl_level_request request_for(const ibl_texture *cubes, uint32_t level, ibl_lobe lobe)
{
    return (ibl_level_request){lobe, cubes->levels[level].roughness,
                               ibl_grid_of_level(cubes, level), cubes->levels[level].pixels};
}

/* Computes the Lambert cube and the first `count` levels. */
static ibl_status compute_from(job *j, const ibl_environment *environment, uint32_t count,
                               ibl_lobe lobe)
{
    ibl_level_request requests[IBL_MAX_LEVELS + 1];
    for (uint32_t l = 0; l < count; l++)
        requests[l] = request_for(&j->content.levels, l, lobe);
    requests[count] = request_for(&j->content.lambert, 0, IBL_LOBE_LAMBERT);
    return ibl_compute_levels(j->context, environment, requests, count + 1, &j->summary);
}

static ibl_status bake_source(job *j)
{
    const ibl_level_meaning *meaning = &j->options.meaning;
    const ibl_target target = meaning->target ? meaning->target : IBL_TARGET_GLTF;
    const uint32_t size = j->options.size ? j->options.size : SOURCE_SIZE;
    float by_rule[IBL_MAX_LEVELS];
    uint32_t count = meaning->level_count;
    if (!count)
        IBL_TRY(ibl_target_levels(j->context, target, size, by_rule, &count));
    const float *roughness = meaning->level_count ? meaning->roughness : by_rule;
    for (uint32_t l = 0; l < count; l++) {
        const bool is_atlas = target == IBL_TARGET_THREE_ATLAS;
        const uint32_t side = is_atlas ? ibl_atlas_grid(size, l).width : IBL_MAX(size >> l, 1);
        IBL_TRY(ibl_texture_add_cube(j->context, &j->content.levels, side, roughness[l]));
    }
    if (!j->source)
        IBL_TRY(
            ibl_environment_open(j->context, j->subject.path, &j->options.environment, &j->opened));
    IBL_TRY(compute_from(j, j->source ? j->source : j->opened, count, meaning->lobe));
    char rule[sizeof j->subject.rule];
    snprintf(rule, sizeof rule, "by the rule for %s", ibl_target_name(target));
    describe_levels(j, meaning->lobe, meaning->level_count ? "as given" : rule);
    take_projected_sh(j, "the source");
    j->content.source_mean = j->summary.mean;
    return IBL_OK;
}

/* The file's own SH, taken through the same changes as its levels. A clamp cannot be. */
static void take_stored_sh(job *j)
{
    const ibl_environment_options *edits = &j->options.environment;
    float from_file[3][3], turn[3][3];
    ibl_frame_matrix(ibl_frame_inverse(j->subject.frame), from_file);
    ibl_rotation_matrix(edits->rotation * (IBL_PI / 180), turn);
    ibl_sh *sh = &j->content.sh;
    *sh = j->subject.facts.sh;
    ibl_sh_transform(sh, (const float(*)[3])from_file);
    ibl_sh_transform(sh, (const float(*)[3])turn);
    for (int i = 0; i < 27; i++)
        sh->irradiance[i / 3][i % 3] *= exp2f(edits->exposure);
    add_fact(j, "SH", "as the file stores them; they also give the source's mean");
    j->content.source_mean = sh->irradiance[0];
}

static ibl_status show_baked(job *j)
{
    const ibl_environment_options *edits = &j->options.environment;
    const uint32_t largest = j->options.size ? j->options.size : IBL_MAX_VIEW_SIZE;
    IBL_TRY(ibl_subject_load(j->context, &j->subject, &j->options.meaning, edits->layout));
    const ibl_texture *stored = &j->subject.levels;
    for (uint32_t l = 0; l < stored->level_count; l++) {
        const uint32_t height = stored->levels[l].height;
        const uint32_t side = stored->layout == IBL_LAYOUT_CUBE ? height : IBL_DIV_UP(height, 2);
        IBL_TRY(ibl_texture_add_cube(j->context, &j->content.levels, IBL_MIN(side, largest),
                                     stored->levels[l].roughness));
        const ibl_level_request cube = request_for(&j->content.levels, l, IBL_LOBE_GGX);
        IBL_TRY(ibl_resample_level(j->context, stored, l, edits, &cube.grid, cube.texels, NULL));
    }
    IBL_TRY(ibl_level_as_environment(j->context, stored, 0, edits, &j->opened));
    IBL_TRY(compute_from(j, j->opened, 0, IBL_LOBE_GGX));
    describe_levels(j, j->subject.lobe, j->subject.rule);
    if (stored->layout != IBL_LAYOUT_CUBE || stored->levels[0].height > largest)
        add_fact(j, "Shown as", "cubes of up to %u", (unsigned)j->content.levels.levels[0].width);
    if (!ibl_frame_is_standard(j->subject.frame))
        add_fact(j, "Frame", "turned back from the engine's to the standard one");
    add_fact(j, "Lambert", "integrated from level 0");
    if (j->subject.facts.has_sh && edits->clamp == 0)
        take_stored_sh(j);
    else
        take_projected_sh(j, "level 0");
    return IBL_OK;
}

static ibl_status gather(job *j, const char *name)
{
    IBL_TRY(ibl_check_meaning(j->context, &j->options.meaning));
    if (j->options.size > IBL_MAX_VIEW_SIZE)
        return ibl_fail(j->context, IBL_ERROR_ARGUMENT, "the viewer's size is at most %d",
                        IBL_MAX_VIEW_SIZE);
    if (!j->source)
        IBL_TRY(ibl_subject_identify(j->context, name, j->options.meaning.target, &j->subject));
    j->content.name = j->source ? name : j->subject.name;
    describe_file(j);
    IBL_TRY(ibl_texture_add_cube(j->context, &j->content.lambert, LAMBERT_SIZE, 1));
    IBL_TRY(j->subject.is_baked ? show_baked(j) : bake_source(j));
    return ibl_split_sum(j->context, IBL_MASKING_CORRELATED_SMITH, LUT_SIZE, &j->content.lut);
}

/* Without a source, `name` is the path of the file to show. */
static ibl_status view(ibl_context *context, const ibl_environment *source, const char *name,
                       const ibl_view_options *options, ibl_buffer *page, ibl_summary *summary)
{
    *page = (ibl_buffer){0};
    job j = {.context = context, .source = source};
    if (options)
        j.options = *options;
    ibl_status status = gather(&j, name);
    if (status == IBL_OK)
        status = ibl_make_page(context, &j.content, page);
    if (summary)
        *summary = j.summary;
    ibl_environment_destroy(context, j.opened);
    ibl_subject_free(context, &j.subject);
    ibl_texture_free(context, &j.content.levels);
    ibl_texture_free(context, &j.content.lambert);
    ibl_texture_free(context, &j.content.lut);
    return status;
}

ibl_status ibl_view_file(ibl_context *context, const char *path, const ibl_view_options *options,
                         ibl_buffer *page, ibl_summary *summary)
{
    return view(context, NULL, path, options, page, summary);
}

ibl_status ibl_view_environment(ibl_context *context, const ibl_environment *source,
                                const char *name, const ibl_view_options *options, ibl_buffer *page,
                                ibl_summary *summary)
{
    return view(context, source, name, options, page, summary);
}
