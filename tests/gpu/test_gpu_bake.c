/* A context whose device is the GPU, against brute force and against the CPU. */
#include "gpu/gpu_fixture.h"
#include "sphere/scan.h"

#include <stdlib.h>

#define SAMPLES 100

static void check_bar(test_source source, ibl_layout layout, uint32_t size,
                      ibl_filter_options options, size_t samples)
{
    const ibl_grid grid = ibl_grid_of_size(layout, size);
    const ibl_environment_options edits = {.rotation = source % 2 ? 37 : 0};
    ibl_environment *environment = painted_environment(gpu.cpu, source, &grid, &edits);
    ibl_texture texture;
    const long before = watch.submissions;
    assert_ok(gpu.context, ibl_filter(gpu.context, environment, &options, &texture, NULL));
    assert_true(watch.submissions > before);
    ibl_level_request levels[IBL_MAX_LEVELS];
    assert_accuracy_bar(gpu.cpu, environment, levels, levels_of(&gpu, &options, &texture, levels),
                        samples, test_source_name(source));
    ibl_texture_free(gpu.cpu, &texture);
    ibl_environment_destroy(gpu.cpu, environment);
}

static void ggx_meets_the_bar(void **state)
{
    (void)state;
    const ibl_filter_options options = {
        .size = 32, .roughness = (float[]){0.25f, 0.5f, 0.75f, 1}, .level_count = 4};
    for (test_source source = 0; source < TEST_SOURCE_COUNT; source++)
        check_bar(source, IBL_LAYOUT_PANORAMA, 96, options, SAMPLES);
}

/* Large levels are interpolated within tiles, except for lights near a tile or its horizon. */
static void lambert_and_large_levels_meet_the_bar(void **state)
{
    (void)state;
    const test_source sources[] = {SUN_AT_CUBE_CORNER, NEON_RING, STARS};
    for (size_t i = 0; i < IBL_COUNT(sources); i++)
        check_bar(sources[i], IBL_LAYOUT_PANORAMA, 96,
                  (ibl_filter_options){.lobe = IBL_LOBE_LAMBERT, .size = 90}, SAMPLES);
    check_bar(COLOURED_LAMPS, IBL_LAYOUT_PANORAMA, 96,
              (ibl_filter_options){.size = 128, .roughness = &(float){0.3f}, .level_count = 1},
              SAMPLES);
}

/* Hundreds of thin nodes meet at a panorama's pole, and their errors add up. */
static void a_narrow_lobe_is_right_at_a_pole(void **state)
{
    (void)state;
    enum { SIZE = 48 };
    const ibl_grid grid = ibl_grid_of_size(IBL_LAYOUT_PANORAMA, 96);
    ibl_environment *uniform = painted_environment(gpu.cpu, UNIFORM, &grid, NULL);
    const ibl_filter_options options = {
        .size = SIZE, .roughness = &(float){0.15f}, .level_count = 1};
    ibl_texture texture;
    assert_ok(gpu.context, ibl_filter(gpu.context, uniform, &options, &texture, NULL));
    for (int i = 0; i < 6 * SIZE * SIZE; i++)
        assert_near(((float *)texture.levels[0].pixels)[4 * i], 1, 0.0025);
    ibl_texture_free(gpu.cpu, &texture);
    ibl_environment_destroy(gpu.cpu, uniform);
}

static void a_lobe_narrower_than_a_texel_is_averaged(void **state)
{
    (void)state;
    check_bar(SUN_ON_SEAM, IBL_LAYOUT_PANORAMA, 32,
              (ibl_filter_options){.size = 16, .roughness = &(float){0.2f}, .level_count = 1}, 12);
}

static void charlie_meets_the_bar_from_a_cube_to_an_octahedral_map(void **state)
{
    (void)state;
    const ibl_filter_options options = {.lobe = IBL_LOBE_CHARLIE,
                                        .layout = IBL_LAYOUT_OCTAHEDRAL,
                                        .size = 24,
                                        .roughness = (float[]){1, 0.5f, 0.2f},
                                        .level_count = 3};
    const test_source sources[] = {SUN_ON_CUBE_EDGE, COLOURED_LAMPS, NEON_RING, WINDOW, NOISE};
    for (size_t i = 0; i < IBL_COUNT(sources); i++)
        check_bar(sources[i], IBL_LAYOUT_CUBE, 40, options, SAMPLES);
}

static void the_narrowest_level_is_left_to_the_cpu(void **state)
{
    (void)state;
    const ibl_filter_options options = {IBL_LOBE_CHARLIE, .size = 16,
                                        .roughness = (float[]){0.06f, 0.5f}, .level_count = 2};
    check_bar(WINDOW, IBL_LAYOUT_PANORAMA, 32, options, SAMPLES / 4);
}

static void an_octahedral_map_filters_to_a_panorama(void **state)
{
    (void)state;
    const ibl_filter_options options = {.layout = IBL_LAYOUT_PANORAMA,
                                        .size = 36,
                                        .roughness = (float[]){0.3f, 0.8f},
                                        .level_count = 2};
    check_bar(SUN_AT_POLE, IBL_LAYOUT_OCTAHEDRAL, 100, options, SAMPLES);
    check_bar(WINDOW, IBL_LAYOUT_OCTAHEDRAL, 100, options, SAMPLES);
}

/* Returns how many submissions the GPU took. When magnifying, only the CPU blends the innermost
 * half pixel across a panorama's pole. */
static long check_unfiltered(test_source source, ibl_grid from, ibl_grid to)
{
    const ibl_environment_options edits = {.rotation = from.layout == to.layout ? 0 : 20};
    ibl_environment *environment = painted_environment(gpu.cpu, source, &from, &edits);
    const size_t count = 4 * ibl_grid_texels(&to);
    float *got = calloc(2 * count, sizeof *got), *expected = got + count;
    require(got, "out of memory");
    ibl_summary summary;
    const long before = watch.submissions;
    assert_ok(gpu.context,
              ibl_compute_levels(gpu.context, environment,
                                 &(ibl_level_request){.grid = to, .texels = got}, 1, &summary));
    assert_ok(gpu.cpu,
              ibl_compute_levels(gpu.cpu, environment,
                                 &(ibl_level_request){.grid = to, .texels = expected}, 1, NULL));
    double mean[3], apart = 0, total = 0;
    mean_over_sphere(&to, got, mean);
    for (int c = 0; c < 3 && to.border == 0; c++)
        assert_near(mean[c] / summary.mean[c], 1, 0.002);
    for (size_t i = 0; i < count; i += 4) {
        apart += fabsf(got[i] - expected[i]);
        total += expected[i];
        require(got[i + 3] == 1, "texel %zu has no alpha", i / 4);
    }
    assert_near(apart / total, 0, source == SUN_AT_POLE ? 0.04 : 0.01);
    free(got);
    ibl_environment_destroy(gpu.cpu, environment);
    return watch.submissions - before;
}

static void unfiltered_levels_keep_energy_and_match_the_cpu(void **state)
{
    (void)state;
    const ibl_grid panorama = ibl_grid_of_size(IBL_LAYOUT_PANORAMA, 64);
    const test_source sources[] = {SUN_ON_SEAM, SUN_AT_POLE, SUN_AT_CUBE_CORNER, NOISE};
    for (size_t i = 0; i < IBL_COUNT(sources); i++)
        for (uint32_t size = 4; size <= 100; size *= 5)
            check_unfiltered(sources[i], panorama, ibl_grid_of_size(IBL_LAYOUT_CUBE, size));
    check_unfiltered(NOISE, panorama, (ibl_grid){IBL_LAYOUT_CUBE, 18, 18, 1});
    check_unfiltered(SUN_ON_CUBE_EDGE, ibl_grid_of_size(IBL_LAYOUT_CUBE, 40),
                     ibl_grid_of_size(IBL_LAYOUT_OCTAHEDRAL, 50));
    check_unfiltered(STARS, ibl_grid_of_size(IBL_LAYOUT_OCTAHEDRAL, 100),
                     ibl_grid_of_size(IBL_LAYOUT_PANORAMA, 30));
}

static void a_large_level_comes_back_in_parts(void **state)
{
    (void)state;
    const ibl_grid cube = ibl_grid_of_size(IBL_LAYOUT_CUBE, 520);
    assert_true(check_unfiltered(NOISE, cube, cube) >= ibl_scan_band_count(&cube) + 12);
    check_bar(SUN_ON_SEAM, IBL_LAYOUT_PANORAMA, 32,
              (ibl_filter_options){.lobe = IBL_LOBE_LAMBERT, .size = 600}, SAMPLES);
}

static void the_table_matches_the_cpu(void **state)
{
    (void)state;
    for (ibl_masking masking = 0; masking <= IBL_MASKING_SCHLICK; masking++) {
        const uint32_t size = masking ? 24 : 130; /* more rows than are made at once */
        ibl_texture got, expected;
        assert_ok(gpu.context, ibl_split_sum(gpu.context, masking, size, &got));
        assert_ok(gpu.cpu, ibl_split_sum(gpu.cpu, masking, size, &expected));
        const float *a = got.levels[0].pixels, *b = expected.levels[0].pixels;
        for (uint32_t i = 0; i < 4 * size * size; i++)
            assert_near(a[i], b[i], 1e-3 * fmax(b[i], 1));
        ibl_texture_free(gpu.cpu, &got);
        ibl_texture_free(gpu.cpu, &expected);
    }
}

static void any_scale_of_light_filters_alike(void **state)
{
    (void)state;
    const ibl_grid grid = ibl_grid_of_size(IBL_LAYOUT_PANORAMA, 16);
    for (int stops = -60; stops <= 60; stops += 120) {
        ibl_environment *uniform = painted_environment(
            gpu.cpu, UNIFORM, &grid, &(ibl_environment_options){.exposure = (float)stops});
        const ibl_filter_options options = {.lobe = IBL_LOBE_LAMBERT, .size = 4};
        ibl_texture texture;
        assert_ok(gpu.context, ibl_filter(gpu.context, uniform, &options, &texture, NULL));
        for (int i = 0; i < 6 * 4 * 4; i++)
            assert_near(ldexp(((float *)texture.levels[0].pixels)[4 * i], -stops), 1, 0.0025);
        ibl_texture_free(gpu.cpu, &texture);
        ibl_environment_destroy(gpu.cpu, uniform);
    }
}

static ibl_status bake_with_borrowed_gpu(ibl_context *context, void *environment)
{
    const ibl_filter_options options = {.size = 2, .roughness = (float[]){0, 1}, .level_count = 2};
    context->options.device = IBL_DEVICE_GPU;
    context->gpu = gpu.context->gpu;
    ibl_texture texture;
    ibl_status status = ibl_filter(context, environment, &options, &texture, NULL);
    ibl_texture_free(context, &texture);
    if (status == IBL_OK)
        status = ibl_split_sum(context, IBL_MASKING_SCHLICK, 2, &texture);
    ibl_texture_free(context, &texture);
    context->gpu = NULL;
    return status;
}

static void exhausted_memory_is_a_clean_error(void **state)
{
    const ibl_grid grid = ibl_grid_of_size(IBL_LAYOUT_PANORAMA, 24);
    ibl_environment *environment = painted_environment(gpu.cpu, UNIFORM, &grid, NULL);
    sweep_gpu_failures(*state, bake_with_borrowed_gpu, environment);
    ibl_environment_destroy(gpu.cpu, environment);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GPU_TEST(ggx_meets_the_bar),
        GPU_TEST(lambert_and_large_levels_meet_the_bar),
        GPU_TEST(a_narrow_lobe_is_right_at_a_pole),
        GPU_TEST(a_lobe_narrower_than_a_texel_is_averaged),
        GPU_TEST(charlie_meets_the_bar_from_a_cube_to_an_octahedral_map),
        GPU_TEST(the_narrowest_level_is_left_to_the_cpu),
        GPU_TEST(an_octahedral_map_filters_to_a_panorama),
        GPU_TEST(unfiltered_levels_keep_energy_and_match_the_cpu),
        GPU_TEST(a_large_level_comes_back_in_parts),
        GPU_TEST(the_table_matches_the_cpu),
        GPU_TEST(any_scale_of_light_filters_alike),
        GPU_TEST(exhausted_memory_is_a_clean_error),
    };
    return run_gpu_tests(tests, IBL_COUNT(tests));
}
