#include "gpu/refilter.h"
#include "gpu/gpu.h"

#define LEVEL_FORMAT VK_FORMAT_R16G16B16A16_SFLOAT
/* A multiple of every device's alignment for offsets. */
#define LEVEL_BLOCK_BYTES (sizeof(uint32_t) * 6 * IBL_GPU_BLOCK_WORDS)
#define SH_BYTES (9 * IBL_GPU_TEXEL_BYTES)

typedef struct refilter_plan {
    ibl_level_request requests[IBL_MAX_LEVELS];
    uint32_t level_count;
    ibl_gpu_tree_plan tree;
    ibl_gpu_level_plan levels[IBL_MAX_LEVELS];
    ibl_gpu_pass harmonics, spreads[IBL_MAX_LEVELS];
    VkDeviceSize sample_offsets[IBL_MAX_LEVELS + 1];
} refilter_plan;

static ibl_status grid_of_source(ibl_context *context, const ibl_vulkan *vulkan,
                                 const ibl_vulkan_source *source, ibl_grid *grid)
{
    *grid = (ibl_grid){source->layout ? source->layout : IBL_LAYOUT_CUBE, source->width,
                       source->height, 0};
    if (!source->image || !source->format || grid->width == 0 || grid->height == 0)
        return ibl_fail(context, IBL_ERROR_ARGUMENT,
                        "the source needs an image, a format and a size");
    if (grid->layout != IBL_LAYOUT_PANORAMA &&
        (grid->width != grid->height ||
         (grid->layout != IBL_LAYOUT_CUBE && grid->layout != IBL_LAYOUT_OCTAHEDRAL)))
        return ibl_fail(context, IBL_ERROR_ARGUMENT,
                        "the source must be a panorama, or a square cube or octahedral map");
    return ibl_gpu_check_side(context, vulkan, grid);
}

static bool can_exceed_halves(VkFormat format)
{
    return format >= VK_FORMAT_R32_SFLOAT && format <= VK_FORMAT_R64G64B64A64_SFLOAT;
}

static ibl_status make_plan(ibl_context *context, const ibl_vulkan *vulkan,
                            const ibl_vulkan_refilter_options *options, refilter_plan *plan)
{
    ibl_grid source;
    IBL_TRY(grid_of_source(context, vulkan, &options->source, &source));
    IBL_TRY(ibl_list_levels(context, &options->filter, plan->requests, &plan->level_count));
    plan->tree = ibl_gpu_plan_tree(&source, 0, 1, plan->requests, plan->level_count);
    plan->harmonics = ibl_gpu_plan_harmonics(&plan->tree, !options->unwindowed_sh);
    for (uint32_t l = 0; l < plan->level_count; l++) {
        const ibl_level_request *request = &plan->requests[l];
        if (ibl_is_too_narrow_for_gpu(request))
            return ibl_fail(context, IBL_ERROR_LIMIT,
                            "level %u: a refilter's Charlie roughness is 0, or at least %g", l,
                            (double)IBL_GPU_LEAST_CHARLIE);
        plan->levels[l] = ibl_gpu_plan_level(
            &plan->tree, request, ibl_gpu_whole_region(&request->grid), IBL_KERNEL_FINISH_TO_IMAGE);
        if (can_exceed_halves(options->source.format))
            plan->spreads[l] = ibl_gpu_plan_spread(&plan->levels[l].finish);
        plan->sample_offsets[l + 1] =
            plan->sample_offsets[l] + IBL_ROUND_UP(plan->levels[l].sample_bytes,
                                                   vulkan->limits.minStorageBufferOffsetAlignment);
    }
    return IBL_OK;
}

static ibl_status create_resources(ibl_context *context, const ibl_vulkan_source *source,
                                   const refilter_plan *plan, ibl_vulkan_refilter *r)
{
    const ibl_vulkan *vulkan = r->job.vulkan;
    ibl_vulkan_texture *levels = &r->lighting.levels;
    IBL_TRY(ibl_gpu_view_faces(
        context, vulkan, source->image, source->format,
        ibl_gpu_faces(0, source->first_layer, ibl_grid_faces(&plan->tree.grid)), &r->source_view));
    IBL_TRY(ibl_gpu_texture_create(context, vulkan, &plan->requests[0].grid, plan->level_count,
                                   LEVEL_FORMAT, levels));
    for (uint32_t l = 0; l < plan->level_count; l++)
        IBL_TRY(ibl_gpu_view_faces(context, vulkan, levels->image, LEVEL_FORMAT,
                                   ibl_gpu_faces(l, 0, levels->faces), &r->level_views[l]));
    IBL_TRY(ibl_gpu_buffer_create(context, vulkan, plan->tree.bytes, IBL_GPU_PRIVATE, &r->tree));
    IBL_TRY(ibl_gpu_buffer_create(context, vulkan, plan->sample_offsets[plan->level_count],
                                  IBL_GPU_PRIVATE, &r->samples));
    IBL_TRY(ibl_gpu_buffer_create(context, vulkan, plan->level_count * LEVEL_BLOCK_BYTES,
                                  IBL_GPU_PRIVATE, &r->overflowing_blocks));
    IBL_TRY(ibl_gpu_buffer_create(context, vulkan, SH_BYTES, IBL_GPU_PRIVATE, &r->sh));
    r->lighting.sh = ibl_gpu_whole(&r->sh);
    return IBL_OK;
}

static ibl_status add_passes(ibl_context *context, const ibl_vulkan_source *source,
                             const refilter_plan *plan, ibl_vulkan_refilter *r)
{
    ibl_gpu_bindings bindings[IBL_MAX_LEVELS];
    for (uint32_t l = 0; l < plan->level_count; l++)
        bindings[l] = (ibl_gpu_bindings){
            .source = {.imageView = r->source_view,
                       .imageLayout =
                           source->image_layout ? source->image_layout : IBL_GPU_READABLE},
            .image = {.imageView = r->level_views[l], .imageLayout = VK_IMAGE_LAYOUT_GENERAL},
            .tree = ibl_gpu_whole(&r->tree),
            .samples = {r->samples.handle, plan->sample_offsets[l], plan->levels[l].sample_bytes},
            .buffer = {r->overflowing_blocks.handle, l * LEVEL_BLOCK_BYTES, LEVEL_BLOCK_BYTES}};
    IBL_TRY(ibl_gpu_job_add_tree(context, &r->job, &plan->tree, bindings));
    for (uint32_t l = 0; l < plan->level_count; l++)
        IBL_TRY(ibl_gpu_job_add(context, &r->job, &plan->levels[l].filter, &bindings[l]));

    r->first_visible_step = r->job.step_count;
    const ibl_gpu_bindings for_harmonics = {
        .source = bindings->source, .tree = bindings->tree, .buffer = r->lighting.sh};
    IBL_TRY(ibl_gpu_job_add(context, &r->job, &plan->harmonics, &for_harmonics));
    ibl_gpu_job_wait(&r->job);
    for (uint32_t l = 0; l < plan->level_count; l++)
        IBL_TRY(ibl_gpu_job_add(context, &r->job, &plan->levels[l].finish, &bindings[l]));
    ibl_gpu_job_wait(&r->job);
    for (uint32_t l = 0; l < plan->level_count; l++)
        IBL_TRY(ibl_gpu_job_add(context, &r->job, &plan->spreads[l], &bindings[l]));
    return IBL_OK;
}

ibl_status ibl_vulkan_refilter_create(ibl_context *context, ibl_vulkan *vulkan,
                                      const ibl_vulkan_refilter_options *options,
                                      ibl_vulkan_refilter **refilter)
{
    *refilter = NULL;
    refilter_plan plan = {0};
    IBL_TRY(make_plan(context, vulkan, options, &plan));
    ibl_vulkan_refilter *created = ibl_alloc_zeroed(context, 1, sizeof *created);
    if (!created)
        return IBL_ERROR_MEMORY;
    created->job.vulkan = vulkan;
    created->slices = IBL_MAX(options->slices, 1);
    created->slices_left = 1;
    ibl_status status = create_resources(context, &options->source, &plan, created);
    if (status == IBL_OK)
        status = add_passes(context, &options->source, &plan, created);
    if (status == IBL_OK)
        *refilter = created;
    else
        ibl_vulkan_refilter_destroy(context, created);
    return status;
}

void ibl_vulkan_refilter_destroy(ibl_context *context, ibl_vulkan_refilter *refilter)
{
    if (!refilter)
        return;
    const ibl_vulkan *vulkan = refilter->job.vulkan;
    ibl_gpu_job_clear(&refilter->job);
    ibl_gpu_buffer_free(vulkan, &refilter->sh);
    ibl_gpu_buffer_free(vulkan, &refilter->overflowing_blocks);
    ibl_gpu_buffer_free(vulkan, &refilter->samples);
    ibl_gpu_buffer_free(vulkan, &refilter->tree);
    for (uint32_t l = 0; l < IBL_MAX_LEVELS; l++)
        vulkan->vk.vkDestroyImageView(vulkan->device, refilter->level_views[l], NULL);
    vulkan->vk.vkDestroyImageView(vulkan->device, refilter->source_view, NULL);
    ibl_vulkan_texture_free(vulkan, &refilter->lighting.levels);
    ibl_free(context, refilter);
}

const ibl_vulkan_lighting *ibl_vulkan_refilter_lighting(const ibl_vulkan_refilter *refilter)
{
    return &refilter->lighting;
}

bool ibl_vulkan_refilter_record(ibl_vulkan_refilter *refilter, VkCommandBuffer commands)
{
    ibl_gpu_job *job = &refilter->job;
    if (refilter->slices_left > 1) {
        const uint64_t share = ibl_gpu_job_cost(job, job->step_count) / refilter->slices_left--;
        ibl_gpu_between_commands(job->vulkan, commands);
        ibl_gpu_job_record(job, commands, refilter->first_visible_step, share);
        return false;
    }
    if (!refilter->has_started)
        job->vulkan->vk.vkCmdFillBuffer(commands, refilter->overflowing_blocks.handle, 0,
                                        VK_WHOLE_SIZE, 0);
    refilter->has_started = true;
    VkImage levels = refilter->lighting.levels.image;
    ibl_gpu_change_layout(job->vulkan, commands, levels, VK_IMAGE_LAYOUT_UNDEFINED,
                          VK_IMAGE_LAYOUT_GENERAL);
    ibl_gpu_job_record(job, commands, job->step_count, UINT64_MAX);
    ibl_gpu_change_layout(job->vulkan, commands, levels, VK_IMAGE_LAYOUT_GENERAL, IBL_GPU_READABLE);
    job->next_step = 0;
    refilter->slices_left = refilter->slices;
    return true;
}
