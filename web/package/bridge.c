/* What the WebAssembly module exports. src/bridge.ts is the other half.
 *
 * An instance serves one call and is then dropped, memory and all. So nothing here is freed, and a
 * failure does not return: the host throws. */
#include "base/context.h"
#include "iblkit/bake.h"

#include <string.h>

#define EXPORT(name) __attribute__((export_name(#name))) export_##name
#define IMPORT(name) __attribute__((import_module("host"), import_name(#name))) host_##name

#define DEFAULT_SIZE 256

_Noreturn void IMPORT(fail)(const char *message);
void IMPORT(progress)(const char *stage, float fraction);
void IMPORT(take_summary)(const float *mean, const float *max, double replaced);
void IMPORT(take_harmonics)(const ibl_sh *sh, const ibl_polynomial *polynomial);
void IMPORT(take_level)(uint32_t size, float roughness, const void *texels, size_t bytes);
void IMPORT(take_file)(const char *name, const void *bytes, size_t size);

typedef struct job {
    ibl_context *context;
    ibl_environment_options edits;
    ibl_environment *environment;
    ibl_bake_options output;
} job;

static void check(const job *j, ibl_status status)
{
    if (status != IBL_OK)
        host_fail(ibl_context_message(j->context));
}

static void refuse_name(const job *j, const char *what, const char *name)
{
    check(j, ibl_fail(j->context, IBL_ERROR_ARGUMENT, "unknown %s '%s'", what, name));
}

static bool report_progress(void *user, const char *stage, float fraction)
{
    (void)user;
    host_progress(stage, fraction);
    return true;
}

job *EXPORT(start)(void)
{
    ibl_context *context = NULL;
    const ibl_context_options options = {.progress = {.report = report_progress}};
    job *j = NULL;
    if (ibl_context_create(&options, &context) == IBL_OK)
        j = ibl_alloc_zeroed(context, 1, sizeof *j);
    if (!j)
        host_fail("out of memory");
    j->context = context;
    return j;
}

void *EXPORT(allocate)(job *j, size_t size)
{
    void *block = ibl_alloc(j->context, size, 1);
    check(j, block ? IBL_OK : IBL_ERROR_MEMORY);
    return block;
}

void EXPORT(set_edits)(job *j, ibl_layout layout, float rotation, float exposure, float clamp)
{
    j->edits = (ibl_environment_options){layout, rotation, exposure, clamp};
}

void EXPORT(open_file)(job *j, const void *bytes, size_t size)
{
    check(j, ibl_environment_from_bytes(j->context, bytes, size, &j->edits, &j->environment));
}

void EXPORT(open_pixels)(job *j, const float *pixels, uint32_t width, uint32_t height,
                         uint32_t channels)
{
    check(j, ibl_environment_from_pixels(j->context, pixels, width, height, channels, &j->edits,
                                         &j->environment));
}

/* `encoding` may be NULL. */
void EXPORT(set_output)(job *j, uint32_t size, const char *encoding, bool unwindowed)
{
    j->output.size = size ? size : DEFAULT_SIZE;
    j->output.unwindowed_sh = unwindowed;
    for (ibl_encoding known = IBL_ENCODING_RGBA32F; encoding && known <= IBL_ENCODING_BC6H; known++)
        if (strcmp(encoding, ibl_encoding_name(known)) == 0)
            j->output.encoding = known;
    if (encoding && !j->output.encoding)
        refuse_name(j, "format", encoding);
}

void EXPORT(add_target)(job *j, const char *name)
{
    uint32_t target = 1;
    while (target < IBL_TARGET_ALL && strcmp(name, ibl_target_name(target)) != 0)
        target *= 2;
    if (target > IBL_TARGET_ALL)
        refuse_name(j, "target", name);
    j->output.targets |= target;
}

static void give_summary(const ibl_summary *summary)
{
    host_take_summary(
        summary->mean, summary->max,
        (double)(summary->negative_count + summary->nan_count + summary->infinite_count));
}

static void give_levels(const ibl_texture *texture)
{
    for (const ibl_level *level = texture->levels; level < texture->levels + texture->level_count;
         level++)
        host_take_level(level->width, level->roughness, level->pixels, level->size);
}

static void give_harmonics(ibl_sh sh, ibl_frame frame)
{
    float matrix[3][3];
    ibl_frame_matrix(frame, matrix);
    ibl_sh_transform(&sh, (const float(*)[3])matrix);
    ibl_polynomial polynomial;
    ibl_sh_to_polynomial(&sh, &polynomial);
    host_take_harmonics(&sh, &polynomial);
}

static void give_file(const job *j, const char *name, const ibl_texture *levels, const ibl_sh *sh,
                      ibl_frame frame)
{
    const ibl_container container = ibl_container_of_name(name);
    const ibl_save_options options = {
        container, container == IBL_CONTAINER_ENV ? IBL_ENCODING_RGBD : j->output.encoding,
        .frame = frame, .sh = sh};
    ibl_buffer file;
    check(j, ibl_texture_save_to_buffer(j->context, levels, &options, &file));
    host_take_file(name, file.data, file.size);
}

/* `file_name`, unless NULL, asks for a file of that kind as well. */
void EXPORT(prefilter)(job *j, ibl_lobe lobe, const float *roughness, uint32_t level_count,
                       const char *file_name)
{
    const ibl_target target = j->output.targets ? j->output.targets : IBL_TARGET_GLTF;
    if (target == IBL_TARGET_THREE_ATLAS || !ibl_target_name(target))
        host_fail("prefilter takes one target whose levels are cubes; use bake for the others");
    float by_rule[IBL_MAX_LEVELS];
    ibl_filter_options options = {lobe, .size = j->output.size, level_count ? roughness : NULL,
                                  level_count};
    if (!level_count && lobe != IBL_LOBE_LAMBERT) {
        check(j,
              ibl_target_levels(j->context, target, options.size, by_rule, &options.level_count));
        options.roughness = by_rule;
    }
    ibl_texture levels, encoded;
    ibl_summary summary;
    check(j, ibl_filter(j->context, j->environment, &options, &levels, &summary));
    if (!j->output.unwindowed_sh)
        ibl_sh_window(&summary.sh);

    const ibl_frame frame = ibl_target_frame(target);
    const ibl_encoding encoding = j->output.encoding ? j->output.encoding : IBL_ENCODING_RGBA32F;
    encoded = levels;
    if (encoding != IBL_ENCODING_RGBA32F || target != IBL_TARGET_GLTF)
        check(j, ibl_texture_encode(j->context, &levels, encoding, frame, &encoded));
    give_summary(&summary);
    give_levels(&encoded);
    give_harmonics(summary.sh, frame);
    if (file_name)
        give_file(j, file_name, &levels, &summary.sh, frame);
}

void EXPORT(bake)(job *j, bool dds)
{
    ibl_baked baked;
    j->output.dds = dds;
    check(j, ibl_bake(j->context, j->environment, &j->output, &baked));
    give_summary(&baked.summary);
    for (const ibl_file *file = baked.files; file < baked.files + baked.file_count; file++)
        host_take_file(file->path, file->bytes, file->size);
}

void EXPORT(split_sum)(job *j, uint32_t size)
{
    ibl_texture table;
    check(j, ibl_split_sum(j->context, IBL_MASKING_CORRELATED_SMITH, size, &table));
    give_levels(&table);
}
