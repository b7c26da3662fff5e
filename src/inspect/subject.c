#include "inspect/subject.h"

#include "base/input.h"
#include "base/texture.h"
#include "format/filesystem.h"
#include "inspect/level.h"
#include "target/atlas.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#define MANIFEST "manifest.json"
#define LONGEST_MANIFEST (1 << 20)
#define LONGEST_OUTPUT_NAME 64
#define MOST_SOURCE_TEXELS (4096 * 2048)

ibl_status ibl_check_meaning(ibl_context *context, const ibl_level_meaning *meaning)
{
    if (meaning->target && !ibl_target_row_of(meaning->target))
        return ibl_fail(context, IBL_ERROR_ARGUMENT, "levels follow the rule of one target");
    if ((unsigned)meaning->lobe > IBL_LOBE_LAMBERT)
        return ibl_fail(context, IBL_ERROR_ARGUMENT, "unknown lobe %d", (int)meaning->lobe);
    if (meaning->level_count > IBL_MAX_LEVELS || (meaning->level_count && !meaning->roughness))
        return ibl_fail(context, IBL_ERROR_ARGUMENT,
                        "each level needs a roughness, and there are at most %d", IBL_MAX_LEVELS);
    for (uint32_t l = 0; l < meaning->level_count; l++)
        if (!(meaning->roughness[l] >= 0 && meaning->roughness[l] <= 1))
            return ibl_fail(context, IBL_ERROR_ARGUMENT, "roughness must be from 0 to 1");
    return IBL_OK;
}

static bool holds_levels(const ibl_output *output)
{
    return output->kind != IBL_OUTPUT_TABLE && output->kind != IBL_OUTPUT_THREE_LOADER;
}

/* Files of earlier bakes may lie in the folder too, so only those that the manifest names count. */
static ibl_status name_specular_file(ibl_context *context, const char *manifest, ibl_target target,
                                     const char **name)
{
    ibl_input input;
    IBL_TRY(ibl_input_open(context, manifest, &input));
    const size_t size = (size_t)IBL_MIN(input.size, LONGEST_MANIFEST);
    char *text = ibl_alloc_zeroed(context, size + 1, 1);
    const ibl_status status =
        text ? ibl_input_read(context, &input, 0, size, text) : IBL_ERROR_MEMORY;
    ibl_input_close(context, &input);
    *name = NULL;
    for (unsigned i = 0; status == IBL_OK && !*name && i < IBL_TARGET_COUNT; i++)
        if ((!target || target >> i & 1) && strstr(text, ibl_target_rows[i].outputs->name))
            *name = ibl_target_rows[i].outputs->name;
    ibl_free(context, text);
    if (status != IBL_OK || *name)
        return status;
    return ibl_fail(context, IBL_ERROR_MALFORMED, "it names no specular cube%s%s",
                    target ? " for " : "", target ? ibl_target_name(target) : "");
}

/* A bake's folder or manifest stands for its first specular file. */
static ibl_status resolve_path(ibl_context *context, const char *path, ibl_target target,
                               char **resolved)
{
    const bool is_manifest = strcmp(ibl_path_name(path), MANIFEST) == 0;
    size_t length = is_manifest ? (size_t)(ibl_path_name(path) - path) : strlen(path);
    char *file = *resolved = ibl_alloc(context, strlen(path) + 1 + LONGEST_OUTPUT_NAME, 1);
    if (!file)
        return IBL_ERROR_MEMORY;
    memcpy(file, path, strlen(path) + 1);
    if (length && !ibl_is_separator(path[length - 1]))
        file[length++] = '/';
    memcpy(file + length, MANIFEST, sizeof MANIFEST);
    if (!*path || stat(file, &(struct stat){0}) != 0) {
        memcpy(file, path, strlen(path) + 1);
        return IBL_OK;
    }
    const char *name = NULL;
    IBL_TRY(ibl_name_failure(context, name_specular_file(context, file, target, &name), file));
    (void)snprintf(file + length, LONGEST_OUTPUT_NAME, "%s", name);
    return IBL_OK;
}

static void recognise_name(ibl_subject *subject)
{
    for (const ibl_target_row *row = ibl_target_rows; row < ibl_target_rows + IBL_TARGET_COUNT;
         row++)
        for (const ibl_output *output = row->outputs; output->name; output++)
            if (holds_levels(output) && strcmp(output->name, subject->name) == 0) {
                subject->target = row;
                subject->output = output;
            }
}

static bool is_texture_container(ibl_container container)
{
    return (container >= IBL_CONTAINER_KTX2 && container <= IBL_CONTAINER_ENV) ||
           container == IBL_CONTAINER_GLB;
}

ibl_status ibl_subject_identify(ibl_context *context, const char *path, ibl_target target,
                                ibl_subject *subject)
{
    *subject = (ibl_subject){0};
    IBL_TRY(resolve_path(context, path, target, &subject->path));
    subject->name = ibl_path_name(subject->path);
    struct stat status;
    if (stat(subject->path, &status) == 0 && S_ISFIFO(status.st_mode))
        return IBL_OK; /* it can be read only once */
    IBL_TRY(ibl_file_inspect(context, subject->path, &subject->facts));
    recognise_name(subject);
    const ibl_file_facts *facts = &subject->facts;
    subject->is_baked = subject->output || (is_texture_container(facts->container) &&
                                            (facts->level_count > 1 || facts->roughness[0] > 0));
    return IBL_OK;
}

static bool states_roughness(const ibl_file_facts *facts)
{
    for (uint32_t l = 0; l < facts->level_count; l++)
        if (facts->roughness[l] > 0)
            return true;
    return false;
}

/* The engine to assume for another tool's file; NULL if the file speaks for itself. */
static const ibl_target_row *usual_target(const ibl_file_facts *facts)
{
    if (states_roughness(facts) || facts->level_count < 2)
        return NULL;
    return ibl_target_row_of(facts->container == IBL_CONTAINER_KTX1   ? IBL_TARGET_FILAMENT
                             : facts->container == IBL_CONTAINER_KTX2 ? IBL_TARGET_GLTF
                             : facts->container == IBL_CONTAINER_GLB  ? IBL_TARGET_GLTF_EXT
                                                                      : IBL_TARGET_BABYLON);
}

static ibl_status read_source(ibl_context *context, const char *path, ibl_layout layout,
                              ibl_texture *level, uint64_t *replaced)
{
    ibl_environment *source = NULL;
    IBL_TRY(
        ibl_environment_open(context, path, &(ibl_environment_options){.layout = layout}, &source));
    ibl_grid grid = source->grid;
    while (ibl_grid_texels(&grid) > MOST_SOURCE_TEXELS)
        grid = (ibl_grid){grid.layout, IBL_DIV_UP(grid.width, 2), IBL_DIV_UP(grid.height, 2), 0};
    ibl_summary summary = {0};
    ibl_status status = ibl_texture_alloc(context, grid.layout, IBL_ENCODING_RGBA32F, grid.width,
                                          grid.height, 1, level);
    const ibl_level_request request = {.grid = grid, .texels = level->levels[0].pixels};
    if (status == IBL_OK)
        status = ibl_compute_levels(context, source, &request, 1, &summary);
    ibl_environment_destroy(context, source);
    *replaced += summary.negative_count + summary.nan_count + summary.infinite_count;
    return status;
}

/* No container records an octahedral map, but a square with a roughness can be nothing else. */
static ibl_layout layout_of_levels(const ibl_file_facts *facts, ibl_layout named)
{
    if (facts->layout != IBL_LAYOUT_FLAT)
        return facts->layout;
    if (named == IBL_LAYOUT_PANORAMA)
        return named;
    const bool is_octahedral = named == IBL_LAYOUT_OCTAHEDRAL || states_roughness(facts);
    return is_octahedral && facts->width == facts->height ? IBL_LAYOUT_OCTAHEDRAL : IBL_LAYOUT_FLAT;
}

/* The levels in the file's own frame. */
static ibl_status read_levels(ibl_context *context, ibl_subject *subject, ibl_layout layout,
                              ibl_texture *levels)
{
    const bool is_atlas = subject->target && subject->target->outputs->kind == IBL_OUTPUT_ATLAS;
    if (!is_atlas && !is_texture_container(subject->facts.container))
        return read_source(context, subject->path, layout, levels, &subject->replaced);
    const ibl_load_options options = {.encoding = is_atlas ? IBL_ENCODING_RGBA32F : 0};
    ibl_stored stored;
    IBL_TRY(ibl_stored_open(context, subject->path, &options, &stored));
    if (!is_atlas) {
        *levels = stored.texture;
        levels->layout = layout_of_levels(&stored.facts, layout);
        return IBL_OK;
    }
    const ibl_status status = ibl_atlas_levels(context, &stored.texture.levels[0], levels);
    ibl_texture_free(context, &stored.texture);
    return ibl_name_failure(context, status, subject->path);
}

static ibl_status take_given_roughness(ibl_context *context, ibl_subject *subject,
                                       const ibl_level_meaning *meaning)
{
    ibl_texture *texture = &subject->levels;
    if (meaning->level_count > texture->level_count)
        return ibl_fail(context, IBL_ERROR_ARGUMENT,
                        "%s has %u level%s, but %u were given a roughness", subject->path,
                        texture->level_count, texture->level_count > 1 ? "s" : "",
                        meaning->level_count);
    while (texture->level_count > meaning->level_count) {
        ibl_level *last = &texture->levels[--texture->level_count];
        ibl_free(context, last->pixels);
        *last = (ibl_level){0};
    }
    for (uint32_t l = 0; l < texture->level_count; l++)
        texture->levels[l].roughness = meaning->roughness[l];
    snprintf(subject->rule, sizeof subject->rule, "as given");
    return IBL_OK;
}

static void assign_roughness(ibl_subject *subject, bool target_was_given)
{
    ibl_texture *texture = &subject->levels;
    const ibl_target_row *row = subject->target;
    const bool is_stated = states_roughness(&subject->facts);
    const bool by_rule = row && texture->level_count > 1 && (target_was_given || !is_stated);
    for (uint32_t l = 0; l < texture->level_count; l++) {
        ibl_level *level = &texture->levels[l];
        if (subject->lobe == IBL_LOBE_LAMBERT)
            level->roughness = 1;
        else if (!by_rule)
            level->roughness = subject->facts.roughness[l];
        else if (row->outputs->kind != IBL_OUTPUT_ATLAS) /* whose levels come with theirs */
            level->roughness = ibl_level_roughness(row->outputs->rule, texture->levels[0].height, l,
                                                   texture->level_count - 1);
    }
    if (by_rule)
        snprintf(subject->rule, sizeof subject->rule, "by the rule for %s", row->name);
    else if (is_stated)
        snprintf(subject->rule, sizeof subject->rule, "as the file states");
}

ibl_status ibl_subject_load(ibl_context *context, ibl_subject *subject,
                            const ibl_level_meaning *meaning, ibl_layout layout)
{
    if (meaning->target)
        subject->target = ibl_target_row_of(meaning->target);
    else if (!subject->target && subject->is_baked)
        subject->target = usual_target(&subject->facts);
    const bool own_frame = !subject->target || (subject->facts.frame.axes[0] && !meaning->target);
    if (!own_frame)
        subject->frame = subject->target->frame;
    else if (is_texture_container(subject->facts.container)) /* opening a source undoes its own */
        subject->frame = subject->facts.frame;
    subject->lobe = meaning->lobe || !subject->output ? meaning->lobe : subject->output->lobe;

    ibl_texture stored = {0};
    ibl_status status = read_levels(context, subject, layout, &stored);
    if (status == IBL_OK) {
        status = ibl_decode_levels(context, &stored, subject->frame, &subject->levels,
                                   &subject->replaced);
        status = ibl_name_failure(context, status, subject->path);
    }
    ibl_texture_free(context, &stored);
    IBL_TRY(status);
    if (meaning->level_count)
        return take_given_roughness(context, subject, meaning);
    assign_roughness(subject, meaning->target != 0);
    return IBL_OK;
}

void ibl_subject_free(ibl_context *context, ibl_subject *subject)
{
    ibl_free(context, subject->path);
    ibl_texture_free(context, &subject->levels);
}
