/* Uploads and refilters, as an engine uses them. */
#include "gpu/gpu_fixture.h"
#include "iblkit/encode.h"
#include "pixel/scalar.h"

#define SIZE 32

static const float roughness[] = {0, 0.3f, 0.6f, 1};
static const ibl_filter_options filter = {.size = SIZE, .roughness = roughness, .level_count = 4};

static ibl_texture painted_cube(test_source source)
{
    const ibl_grid grid = ibl_grid_of_size(IBL_LAYOUT_CUBE, SIZE);
    ibl_environment *painted =
        painted_environment(gpu.cpu, source, &grid, &(ibl_environment_options){.exposure = -2});
    const ibl_texture cube = rounded_copy(&gpu, painted, IBL_LAYOUT_CUBE, SIZE);
    ibl_environment_destroy(gpu.cpu, painted);
    return cube;
}

/* Overwrites a cube on the GPU with half floats. */
static void replace_pixels(const ibl_vulkan_texture *cube, const ibl_texture *halves)
{
    ibl_gpu_buffer staging;
    assert_ok(gpu.cpu, ibl_gpu_buffer_create(gpu.cpu, gpu.vulkan, halves->levels[0].size,
                                             IBL_GPU_HOST_WRITES, &staging));
    memcpy(staging.mapped, halves->levels[0].pixels, staging.size);
    const VkBufferImageCopy copy = {.imageSubresource = ibl_gpu_faces(0, 0, 6),
                                    .imageExtent = {SIZE, SIZE, 1}};
    VkCommandBuffer commands = gpu.queue.commands;
    ibl_gpu_change_layout(gpu.vulkan, commands, cube->image, IBL_GPU_READABLE, IBL_GPU_WRITABLE);
    vkCmdCopyBufferToImage(commands, staging.handle, cube->image, IBL_GPU_WRITABLE, 1, &copy);
    ibl_gpu_change_layout(gpu.vulkan, commands, cube->image, IBL_GPU_WRITABLE, IBL_GPU_READABLE);
    run_commands(&gpu);
    ibl_gpu_buffer_free(gpu.vulkan, &staging);
}

static ibl_texture halves_of(const ibl_texture *floats)
{
    ibl_texture halves;
    assert_ok(gpu.cpu,
              ibl_texture_encode(gpu.cpu, floats, IBL_ENCODING_RGBA16F, (ibl_frame){0}, &halves));
    return halves;
}

static void replace_with(const ibl_vulkan_texture *cube, const ibl_texture *floats)
{
    ibl_texture halves = halves_of(floats);
    replace_pixels(cube, &halves);
    ibl_texture_free(gpu.cpu, &halves);
}

typedef struct probe {
    ibl_texture pixels;
    ibl_vulkan_texture cube;
    ibl_vulkan_refilter *refilter;
    const ibl_vulkan_lighting *lighting;
} probe;

static probe create_probe(ibl_context *context, test_source source,
                          ibl_vulkan_refilter_options options)
{
    probe p = {.pixels = painted_cube(source)};
    p.cube = upload_texture(&gpu, &p.pixels);
    options.source = source_of(&p.cube, IBL_LAYOUT_CUBE);
    options.filter = filter;
    assert_ok(context, ibl_vulkan_refilter_create(context, gpu.vulkan, &options, &p.refilter));
    p.lighting = ibl_vulkan_refilter_lighting(p.refilter);
    return p;
}

static void repaint(probe *p, test_source source)
{
    ibl_texture_free(gpu.cpu, &p->pixels);
    p->pixels = painted_cube(source);
    replace_with(&p->cube, &p->pixels);
}

static void destroy_probe(ibl_context *context, probe *p)
{
    ibl_vulkan_refilter_destroy(context, p->refilter);
    ibl_vulkan_texture_free(gpu.vulkan, &p->cube);
    ibl_texture_free(gpu.cpu, &p->pixels);
}

/* The lighting is that of the probe's pixels. */
static void check_lighting(const probe *p, bool is_windowed, const char *name)
{
    ibl_texture got = download_texture(&gpu, &p->lighting->levels, IBL_LAYOUT_CUBE);
    ibl_environment *source = environment_of(&gpu, &p->pixels);
    ibl_level_request levels[IBL_MAX_LEVELS];
    const uint32_t count = levels_of(&gpu, &filter, &got, levels);
    assert_memory_equal(got.levels[0].pixels, p->pixels.levels[0].pixels, got.levels[0].size);
    assert_accuracy_bar(gpu.cpu, source, levels + 1, count - 1, 100, name);
    ibl_summary summary;
    assert_ok(gpu.cpu, ibl_environment_summarize(gpu.cpu, source, &summary));
    ibl_sh sh = download_sh(&gpu, p->lighting);
    if (is_windowed)
        (void)ibl_sh_window(&summary.sh);
    assert_sh_near(&sh, &summary.sh, 0.01);
    if (is_windowed)
        assert_near(ibl_sh_window(&sh), 1, 0);
    ibl_environment_destroy(gpu.cpu, source);
    ibl_texture_free(gpu.cpu, &got);
}

static void each_frame_meets_the_bar_and_allocates_nothing(void **state)
{
    fixture *f = *state;
    probe p = create_probe(f->context, UNIFORM, (ibl_vulkan_refilter_options){0});
    for (test_source source = 0; source < TEST_SOURCE_COUNT; source++) {
        repaint(&p, source);
        const long calls = watch.calls;
        f->allocations_left = 1;
        assert_true(ibl_vulkan_refilter_record(p.refilter, gpu.queue.commands));
        assert_int_equal(atomic_exchange(&f->allocations_left, -1), 1);
        assert_int_equal(watch.calls, calls);
        check_lighting(&p, true, test_source_name(source));
    }
    destroy_probe(f->context, &p);
}

static void slices_change_nothing_until_the_last(void **state)
{
    ibl_context *context = ((fixture *)*state)->context;
    probe p = create_probe(context, SUN_ON_SEAM,
                           (ibl_vulkan_refilter_options){.unwindowed_sh = true, .slices = 5});
    assert_true(ibl_vulkan_refilter_record(p.refilter, gpu.queue.commands));
    for (int round = 0; round < 2; round++) {
        ibl_texture next = painted_cube(round ? STARS : WINDOW);
        replace_with(&p.cube, &next);
        for (int slice = 0; slice < 4; slice++)
            assert_false(ibl_vulkan_refilter_record(p.refilter, gpu.queue.commands));
        check_lighting(&p, false, "the earlier source");
        ibl_texture_free(gpu.cpu, &p.pixels);
        p.pixels = next;
        assert_true(ibl_vulkan_refilter_record(p.refilter, gpu.queue.commands));
    }
    check_lighting(&p, false, "the last source");
    destroy_probe(context, &p);
}

static void bad_values_do_not_spread(void **state)
{
    ibl_context *context = ((fixture *)*state)->context;
    probe p = create_probe(context, NOISE, (ibl_vulkan_refilter_options){0});
    ibl_texture halves = halves_of(&p.pixels);
    const uint16_t stored[] = {0x7e00, 0xfe00, 0xbc00, 0xfc00, 0x7c00}; /* NaNs, -1, -Inf, Inf */
    for (size_t i = 0; i < IBL_COUNT(stored); i++) {
        ((uint16_t *)halves.levels[0].pixels)[4000 * i + i % 3] = stored[i];
        ((float *)p.pixels.levels[0].pixels)[4000 * i + i % 3] = i < 4 ? 0 : IBL_HALF_MAX;
    }
    replace_pixels(&p.cube, &halves);
    assert_true(ibl_vulkan_refilter_record(p.refilter, gpu.queue.commands));
    check_lighting(&p, true, "bad values");
    ibl_texture_free(gpu.cpu, &halves);
    destroy_probe(context, &p);
}

static void check_upload(const ibl_texture *floats, ibl_encoding encoding)
{
    ibl_texture encoded, expected;
    assert_ok(gpu.cpu, ibl_texture_encode(gpu.cpu, floats, encoding, (ibl_frame){0}, &encoded));
    assert_ok(gpu.cpu, ibl_texture_decode(gpu.cpu, &encoded, (ibl_frame){0}, &expected));
    ibl_vulkan_texture uploaded = upload_texture(&gpu, &encoded);
    assert_true(uploaded.view && uploaded.sampler);
    ibl_texture got = download_texture(&gpu, &uploaded, floats->layout);
    assert_int_equal(got.level_count, floats->level_count);
    for (uint32_t l = 0; l < got.level_count; l++)
        for (size_t i = 0; i < got.levels[l].size / sizeof(float); i++) {
            const float value = ((const float *)expected.levels[l].pixels)[i];
            assert_near(((const float *)got.levels[l].pixels)[i], value, 1e-3 * value + 1e-7);
        }
    ibl_vulkan_texture_free(gpu.vulkan, &uploaded);
    ibl_texture_free(gpu.cpu, &got);
    ibl_texture_free(gpu.cpu, &expected);
    ibl_texture_free(gpu.cpu, &encoded);
}

static void any_encoding_and_layout_uploads(void **state)
{
    (void)state;
    const ibl_grid grid = ibl_grid_of_size(IBL_LAYOUT_PANORAMA, 16);
    ibl_environment *noise = painted_environment(gpu.cpu, NOISE, &grid, NULL);
    ibl_texture texture;
    for (ibl_layout layout = IBL_LAYOUT_PANORAMA; layout <= IBL_LAYOUT_OCTAHEDRAL; layout++) {
        const ibl_filter_options mips = {
            .layout = layout, .size = 12, .roughness = (float[4]){0}, .level_count = 4};
        assert_ok(gpu.cpu, ibl_filter(gpu.cpu, noise, &mips, &texture, NULL));
        for (ibl_encoding e = IBL_ENCODING_RGBA32F; e <= IBL_ENCODING_RGBA8_SRGB; e++)
            check_upload(&texture, e);
        ibl_texture_free(gpu.cpu, &texture);
    }
    assert_ok(gpu.cpu, ibl_split_sum(gpu.cpu, IBL_MASKING_CORRELATED_SMITH, 16, &texture));
    check_upload(&texture, IBL_ENCODING_RGBA32F);
    ibl_texture_free(gpu.cpu, &texture);
    ibl_environment_destroy(gpu.cpu, noise);
}

static ibl_status upload_and_create(ibl_context *context, void *pixels)
{
    ibl_vulkan_texture cube;
    IBL_TRY(ibl_vulkan_upload(context, gpu.vulkan, gpu.queue.handle, gpu.context->gpu->queue_family,
                              pixels, &cube));
    const ibl_vulkan_refilter_options options = {source_of(&cube, IBL_LAYOUT_CUBE), filter, false,
                                                 1};
    ibl_vulkan_refilter *refilter = NULL;
    const ibl_status status = ibl_vulkan_refilter_create(context, gpu.vulkan, &options, &refilter);
    ibl_vulkan_refilter_destroy(context, refilter);
    ibl_vulkan_texture_free(gpu.vulkan, &cube);
    return status;
}

static void exhausted_memory_is_a_clean_error(void **state)
{
    ibl_texture pixels = painted_cube(UNIFORM);
    sweep_gpu_failures(*state, upload_and_create, &pixels);
    ibl_texture_free(gpu.cpu, &pixels);
}

static void wrong_calls_are_refused(void **state)
{
    ibl_context *context = ((fixture *)*state)->context;
    ibl_vulkan *vulkan = NULL;
    assert_refused(context, ibl_vulkan_create(context, &(ibl_vulkan_options){0}, &vulkan),
                   IBL_ERROR_ARGUMENT, "an instance");
    assert_refused(context, upload_and_create(context, &(ibl_texture){0}), IBL_ERROR_ARGUMENT,
                   "1 to");
    float texels[6 * 2][4] = {0};
    ibl_texture oblong = {IBL_LAYOUT_CUBE, IBL_ENCODING_RGBA32F, 6, 1,
                          .levels = {{2, 1, 0, texels, sizeof texels}}};
    assert_refused(context, upload_and_create(context, &oblong), IBL_ERROR_ARGUMENT,
                   "width and height");
    probe p = create_probe(context, UNIFORM, (ibl_vulkan_refilter_options){0});
    ibl_vulkan_refilter *refilter = NULL;
    ibl_vulkan_refilter_options options = {0};
    assert_refused(context, ibl_vulkan_refilter_create(context, gpu.vulkan, &options, &refilter),
                   IBL_ERROR_ARGUMENT, "needs an image");
    options.source = source_of(&p.cube, IBL_LAYOUT_CUBE);
    options.filter.level_count = 12;
    assert_refused(context, ibl_vulkan_refilter_create(context, gpu.vulkan, &options, &refilter),
                   IBL_ERROR_ARGUMENT, "room for 9 levels");
    options.filter =
        (ibl_filter_options){IBL_LOBE_CHARLIE, .level_count = 2, .roughness = (float[]){0, 0.05f}};
    assert_refused(context, ibl_vulkan_refilter_create(context, gpu.vulkan, &options, &refilter),
                   IBL_ERROR_LIMIT, "level 1: a refilter's Charlie roughness");
    options.source.height--;
    assert_refused(context, ibl_vulkan_refilter_create(context, gpu.vulkan, &options, &refilter),
                   IBL_ERROR_ARGUMENT, "square");
    destroy_probe(context, &p);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GPU_TEST(each_frame_meets_the_bar_and_allocates_nothing),
        GPU_TEST(slices_change_nothing_until_the_last),
        GPU_TEST(bad_values_do_not_spread),
        GPU_TEST(any_encoding_and_layout_uploads),
        GPU_TEST(exhausted_memory_is_a_clean_error),
        GPU_TEST(wrong_calls_are_refused),
    };
    return run_gpu_tests(tests, IBL_COUNT(tests));
}
