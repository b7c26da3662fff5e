#include "format/container.h"
#include "format/encode.h"
#include "target/atlas.h"
#include "target/gltf_light.h"
#include "target/manifest.h"
#include "target/tables.h"

#include <string.h>

static const uint8_t three_loader[] = {
#include "three_loader.js.inc"
};

static ibl_status copy_bytes(ibl_context *context, const void *source, size_t size,
                             ibl_buffer *bytes)
{
    uint8_t *copy = ibl_alloc(context, size, 1);
    if (!copy)
        return IBL_ERROR_MEMORY;
    *bytes = (ibl_buffer){memcpy(copy, source, size), size};
    return IBL_OK;
}

static ibl_status fetch_table(ibl_context *context, const ibl_output *output, ibl_buffer *bytes)
{
    for (const ibl_file *table = ibl_prebuilt_tables; table->path; table++)
        if (strcmp(table->path, output->name) == 0)
            return copy_bytes(context, table->bytes, table->size, bytes);
    return ibl_encode_table(context, output, bytes);
}

/* The 24 and 6 texels of a .env's last levels are too few to average to the environment's mean: a
 * sun would gain or lose up to a third with its direction. They all cover the same solid angle. */
static void restore_energy(ibl_level *level, const float mean[3], float copy[][4])
{
    const size_t count = level->size / sizeof *copy;
    level->pixels = memcpy(copy, level->pixels, level->size);
    for (size_t c = 0; c < 3; c++) {
        double sum = 0;
        for (size_t i = 0; i < count; i++)
            sum += copy[i][c];
        for (size_t i = 0; i < count && sum > 0; i++)
            copy[i][c] *= (float)(mean[c] * (double)count / sum);
    }
}

static ibl_status copy_top(ibl_context *context, const void *chain, ibl_save_options options,
                           ibl_buffer *bytes)
{
    ibl_sh sh = *options.sh;
    ibl_sh_into_frame(&sh, options.frame);
    options.sh = &sh;
    return ibl_write_ktx1_top(context, chain, &options, bytes);
}

static ibl_status encode_cube(ibl_context *context, const ibl_plan *plan,
                              const ibl_planned_file *file, const ibl_baked *baked,
                              ibl_buffer *bytes)
{
    const ibl_container container = ibl_container_of_name(file->output->name);
    const ibl_save_options options = {
        .container = container,
        .encoding = file->encoding,
        .frame = file->frame,
        .sh = &plan->sh,
        .zstd = file->output->zstd,
        .webp = plan->options.webp && container == IBL_CONTAINER_ENV,
        .filament_header = file->target == ibl_target_row_of(IBL_TARGET_FILAMENT) &&
                           file->encoding == IBL_ENCODING_R11G11B10F,
    };
    if (file->output->repeats_top)
        return copy_top(context, baked->files[baked->file_count - 1].bytes, options, bytes);
    ibl_texture cube = ibl_planned_cube(file);
    float last_levels[2][24][4];
    for (uint32_t i = 0; i < 2 && container == IBL_CONTAINER_ENV; i++)
        restore_energy(&cube.levels[cube.level_count - 1 - i], plan->sh.irradiance[0],
                       last_levels[i]);
    return ibl_texture_save_to_buffer(context, &cube, &options, bytes);
}

static ibl_status encode_file(ibl_context *context, const ibl_plan *plan,
                              const ibl_planned_file *file, const ibl_baked *baked,
                              ibl_buffer *bytes)
{
    switch (file->output->kind) {
    case IBL_OUTPUT_ATLAS:
        return ibl_encode_atlas(context, file, bytes);
    case IBL_OUTPUT_GLTF_LIGHT:
        return ibl_encode_gltf_light(context, file, &plan->sh, bytes);
    case IBL_OUTPUT_TABLE:
        return fetch_table(context, file->output, bytes);
    case IBL_OUTPUT_THREE_LOADER:
        return copy_bytes(context, three_loader, sizeof three_loader, bytes);
    default:
        return encode_cube(context, plan, file, baked, bytes);
    }
}

static ibl_status carry_out(ibl_context *context, const ibl_environment *environment,
                            ibl_plan *plan, ibl_baked *baked)
{
    IBL_TRY(ibl_compute_levels(context, environment, plan->requests, plan->request_count,
                               &baked->summary));
    plan->sh = baked->summary.sh;
    plan->sh_window = plan->options.unwindowed_sh ? 1 : ibl_sh_window(&plan->sh);

    baked->files = ibl_alloc(context, plan->file_count + 1, sizeof *baked->files);
    if (!baked->files)
        return IBL_ERROR_MEMORY;
    ibl_buffer bytes;
    for (const ibl_planned_file *file = plan->files; file < plan->files + plan->file_count;
         file++) {
        IBL_TRY(encode_file(context, plan, file, baked, &bytes));
        baked->files[baked->file_count++] = (ibl_file){file->output->name, bytes.data, bytes.size};
    }
    IBL_TRY(ibl_encode_manifest(context, plan, &baked->summary, &bytes));
    baked->files[baked->file_count++] = (ibl_file){"manifest.json", bytes.data, bytes.size};
    return IBL_OK;
}

ibl_status ibl_bake(ibl_context *context, const ibl_environment *environment,
                    const ibl_bake_options *options, ibl_baked *baked)
{
    *baked = (ibl_baked){0};
    ibl_plan *plan;
    IBL_TRY(ibl_plan_create(context, options, &plan));
    const ibl_status status = carry_out(context, environment, plan, baked);
    ibl_plan_destroy(context, plan);
    if (status != IBL_OK)
        ibl_baked_free(context, baked);
    return status;
}

void ibl_baked_free(ibl_context *context, ibl_baked *baked)
{
    for (size_t i = 0; i < baked->file_count; i++)
        ibl_free(context, (void *)baked->files[i].bytes);
    ibl_free(context, baked->files);
    *baked = (ibl_baked){0};
}

ibl_status ibl_bake_to_folder(ibl_context *context, const ibl_environment *environment,
                              const ibl_bake_options *options, const char *folder,
                              ibl_inputs inputs, ibl_summary *summary)
{
    ibl_baked baked;
    IBL_TRY(ibl_bake(context, environment, options, &baked));
    if (summary)
        *summary = baked.summary;
    const ibl_status status =
        ibl_write_files(context, folder, baked.files, baked.file_count, inputs);
    ibl_baked_free(context, &baked);
    return status;
}
