/* Opening the GPU, losing it and lacking it, through the API and the command. */
#include "gpu/gpu_fixture.h"
#include "iblkit/file.h"
#include "iblkit/live.h"
#include "support/command.h"

#define NO_DRIVER "VK_DRIVER_FILES=none.json VK_ICD_FILENAMES=none.json "

/* Copies a small cube, which needs little compiling. */
static ibl_status copy_cube(ibl_context *context, uint32_t size)
{
    const ibl_grid grid = ibl_grid_of_size(IBL_LAYOUT_CUBE, size);
    ibl_environment *source = painted_environment(context, UNIFORM, &grid, NULL);
    ibl_texture copy;
    const ibl_status status = ibl_filter(
        context, source, &(ibl_filter_options){.size = size, .level_count = 1}, &copy, NULL);
    if (status == IBL_OK)
        assert_near(*(float *)copy.levels[0].pixels, 1, 0);
    ibl_texture_free(context, &copy);
    ibl_environment_destroy(context, source);
    return status;
}

static ibl_context *gpu_context(const fixture *f, ibl_progress progress)
{
    const ibl_context_options options = {
        .device = IBL_DEVICE_GPU, .allocator = f->allocator, .progress = progress};
    ibl_context *context = NULL;
    assert_int_equal(ibl_context_create(&options, &context), IBL_OK);
    assert_null(context->gpu);
    return context;
}

static void a_lost_device_is_reported_and_opened_again(void **state)
{
    ibl_context *context = gpu_context(*state, (ibl_progress){0});
    assert_vk(volkInitialize());
    assert_ok(context, ibl_gpu_session_open(context, watched_proc_addr));
    watch.calls = 0;
    assert_ok(context, copy_cube(context, 4));
    watch.failure = VK_ERROR_DEVICE_LOST;
    watch.failing_call = 2 * watch.calls; /* the last wait */
    assert_refused(context, copy_cube(context, 4), IBL_ERROR_DEVICE, "the GPU was lost");
    assert_null(context->gpu);
    assert_ok(context, copy_cube(context, 4));
    ibl_context_destroy(context);
}

static bool stop_when_filtering(void *user, const char *stage, float fraction)
{
    (void)user, (void)fraction;
    return strcmp(stage, "filtering") != 0;
}

static void a_job_can_be_cancelled_or_too_large(void **state)
{
    ibl_context *context = gpu_context(*state, (ibl_progress){stop_when_filtering, NULL});
    assert_int_equal(copy_cube(context, 4), IBL_CANCELLED);
    context->gpu->vulkan->limits.maxImageDimensionCube = 8;
    assert_refused(context, copy_cube(context, 9), IBL_ERROR_LIMIT, "limit of 8 on a side");
    context->gpu->vulkan->largest_buffer = 64;
    assert_refused(context, copy_cube(context, 4), IBL_ERROR_LIMIT, "over the GPU's limit");
    ibl_context_destroy(context);
}

static void VKAPI_CALL report_pairs(VkPhysicalDevice device,
                                    VkPhysicalDeviceProperties2 *properties)
{
    vkGetPhysicalDeviceProperties2(device, properties);
    VkPhysicalDeviceSubgroupProperties *more = properties->pNext;
    if (more && more->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES)
        more->subgroupSize = 2;
}

static PFN_vkVoidFunction VKAPI_CALL proc_addr_of_pairs(VkInstance instance, const char *name)
{
    return strcmp(name, "vkGetPhysicalDeviceProperties2") == 0 ? (PFN_vkVoidFunction)report_pairs
                                                               : watched_proc_addr(instance, name);
}

static void small_subgroups_are_refused(void **state)
{
    ibl_context *context = gpu_context(*state, (ibl_progress){0});
    assert_vk(volkInitialize());
    assert_refused(context, ibl_gpu_session_open(context, proc_addr_of_pairs), IBL_ERROR_DEVICE,
                   "subgroups of four or more");
    ibl_context_destroy(context);
}

static void no_submission_is_long(void **state)
{
    (void)state;
    engine e = open_engine(true);
    const ibl_grid grid = ibl_grid_of_size(IBL_LAYOUT_CUBE, 8);
    ibl_gpu_buffer table;
    assert_ok(e.cpu, ibl_gpu_buffer_create(e.cpu, e.vulkan, 6 * 64 * IBL_GPU_TEXEL_BYTES,
                                           IBL_GPU_HOST_READS, &table));
    memset(table.mapped, 0, table.size);
    /* Three workgroups that claim to be slow. */
    ibl_gpu_pass pass = ibl_gpu_plan_split_sum(IBL_MASKING_SCHLICK, ibl_gpu_whole_region(&grid));
    pass.group_cost = 1u << 30;
    ibl_gpu_job job = {.vulkan = e.vulkan};
    assert_ok(e.cpu, ibl_gpu_job_add(e.cpu, &job, &pass,
                                     &(ibl_gpu_bindings){.buffer = ibl_gpu_whole(&table)}));
    watch.submissions = 0;
    assert_ok(e.cpu, ibl_gpu_run_job(e.cpu, &e.queue, &job));
    assert_int_equal(watch.submissions, 3);
    for (size_t face = 1; face < 6; face++)
        assert_memory_equal((float *)table.mapped + face * 64 * 4, table.mapped, table.size / 6);
    assert_true(*(float *)table.mapped > 0);
    ibl_gpu_buffer_free(e.vulkan, &table);
    close_engine(&e);
}

static void a_live_environment_can_use_the_gpu(void **state)
{
    ibl_context *context = gpu_context(*state, (ibl_progress){0});
    const ibl_live_options options = {.filter = {.size = 8, .level_count = 1}};
    const ibl_sky sky = ibl_sky_defaults();
    ibl_live *live = NULL;
    uint64_t revision = 0;
    assert_ok(context, ibl_live_create(context, &options, &live));
    assert_int_equal(ibl_live_set_sky(live, &sky, NULL, &revision), IBL_OK);
    assert_ok(context, ibl_live_wait(context, live, revision));
    const ibl_live_frame *frame = ibl_live_acquire(live);
    const ibl_grid grid = ibl_grid_of_size(IBL_LAYOUT_CUBE, 8);
    double mean[3];
    mean_over_sphere(&grid, frame->texture.levels[0].pixels, mean);
    assert_near(mean[0] / frame->sh.irradiance[0][0], 1, 1e-3);
    ibl_live_release(frame);
    ibl_live_destroy(live);
    ibl_context_destroy(context);
}

static void the_command_filters_on_the_gpu(void **state)
{
    const fixture *f = *state;
    assert_succeeds(run_iblkit(f, "sky -o sky.exr --to cube --size 16"));
    assert_succeeds(run_iblkit(
        f, "filter sky.exr -o out.ktx2 --lobe lambert --size 8 --format rgba32f --device gpu"));
    ibl_environment *source = NULL;
    ibl_stored out;
    assert_ok(f->context,
              ibl_environment_open(f->context, scratch_path(f, "sky.exr").text, NULL, &source));
    assert_ok(f->context,
              ibl_stored_open(f->context, scratch_path(f, "out.ktx2").text, NULL, &out));
    const ibl_level_request level = {IBL_LOBE_LAMBERT, 1, ibl_grid_of_size(IBL_LAYOUT_CUBE, 8),
                                     out.texture.levels[0].pixels};
    assert_accuracy_bar(f->context, source, &level, 1, 100, "the command");
    ibl_texture_free(f->context, &out.texture);
    ibl_environment_destroy(f->context, source);
}

static void only_the_gpu_needs_a_driver(void **state)
{
    const fixture *f = *state;
    const char *bake = NO_DRIVER "$IBLKIT_COMMAND bake sky -o out --size 16";
    assert_exits(run_shell(f, "%s --device gpu", bake), 1, "no usable GPU");
    assert_succeeds(run_shell(f, "test ! -e out"));
    assert_succeeds(run_shell(f, "LD_DEBUG=files %s 2>loaded", bake));
    assert_succeeds(run_shell(f, "grep -q libm.so loaded && ! grep libvulkan loaded"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GPU_TEST(a_lost_device_is_reported_and_opened_again),
        GPU_TEST(a_job_can_be_cancelled_or_too_large),
        GPU_TEST(small_subgroups_are_refused),
        GPU_TEST(no_submission_is_long),
        GPU_TEST(a_live_environment_can_use_the_gpu),
        GPU_TEST(the_command_filters_on_the_gpu),
        GPU_TEST(only_the_gpu_needs_a_driver),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
