/* What one pass over an environment finds: its repairs, its edits and its harmonics. */
#include "support/exact.h"

#include <stdlib.h>

static ibl_summary summary_of(ibl_context *context, const float *pixels, const ibl_grid *grid,
                              ibl_environment_options options)
{
    options.layout = grid->layout;
    ibl_environment *environment = NULL;
    ibl_summary summary;
    assert_ok(context, ibl_environment_from_pixels(context, pixels, grid->width,
                                                   grid->height * ibl_grid_faces(grid), 3, &options,
                                                   &environment));
    assert_ok(context, ibl_environment_summarize(context, environment, &summary));
    ibl_environment_destroy(context, environment);
    return summary;
}

static void random_direction(uint64_t *seed, float n[3])
{
    const float y = 2 * random_unit(seed) - 1, turn = 2 * (float)IBL_PI * random_unit(seed);
    n[0] = sqrtf(1 - y * y) * cosf(turn);
    n[1] = y;
    n[2] = sqrtf(1 - y * y) * sinf(turn);
}

/* The cosine lobe scales bands 0, 1 and 2 by 1, 2/3 and 1/4, and nine terms hold all of this. */
static double three_bands(const double d[3], double first, double second)
{
    return 3 + first * (d[0] - 0.5 * d[1] + 0.3 * d[2]) +
           second * (d[0] * d[1] - 0.6 * d[1] * d[2] + 0.4 * d[0] * d[2] + d[0] * d[0] -
                     0.3 * d[1] * d[1] - 0.7 * d[2] * d[2]);
}

static void harmonics_give_the_irradiance_in_every_layout(void **state)
{
    const fixture *f = *state;
    const ibl_layout layouts[] = {IBL_LAYOUT_PANORAMA, IBL_LAYOUT_CUBE, IBL_LAYOUT_OCTAHEDRAL};
    for (size_t g = 0; g < IBL_COUNT(layouts); g++) {
        const ibl_grid grid = ibl_grid_of_size(layouts[g], 100);
        float *pixels = paint_source(UNIFORM, &grid);
        for (size_t i = 0; i < 3 * ibl_grid_texels(&grid); i++) {
            const size_t row = i / 3 / grid.width, column = i / 3 % grid.width;
            double d[3];
            ibl_grid_direction(&grid, (uint32_t)(row / grid.height), (double)column + 0.5,
                               (double)(row % grid.height) + 0.5, d);
            pixels[i] = (float)(three_bands(d, 1, 1) * (double)(i % 3 + 1));
        }
        const ibl_summary summary =
            summary_of(f->context, pixels, &grid, (ibl_environment_options){.rotation = 90});
        free(pixels);
        ibl_sh windowed = summary.sh;
        assert_near(ibl_sh_window(&windowed), 1, 0);
        assert_memory_equal(&windowed, &summary.sh, sizeof windowed);
        uint64_t seed = 3;
        for (int i = 0; i < 50; i++) {
            float n[3], rgb[3];
            random_direction(&seed, n);
            ibl_sh_evaluate(&summary.sh, n, rgb);
            const double unturned[3] = {-n[2], n[1], n[0]};
            for (int c = 0; c < 3; c++)
                assert_near(rgb[c], three_bands(unturned, 2.0 / 3, 0.25) * (c + 1), 3e-3);
        }
    }
}

static float least_irradiance(const ibl_sh *sh)
{
    uint64_t seed = 5;
    float least = INFINITY;
    for (int i = 0; i < 50000; i++) {
        float n[3], rgb[3];
        random_direction(&seed, n);
        ibl_sh_evaluate(sh, n, rgb);
        least = fminf(least, fminf(fminf(rgb[0], rgb[1]), rgb[2]));
    }
    return least;
}

static void the_window_is_the_least_that_removes_ringing(void **state)
{
    const fixture *f = *state;
    const ibl_grid grid = ibl_grid_of_size(IBL_LAYOUT_PANORAMA, 64);
    const test_source sources[] = {SUN_AT_POLE, SUN_ON_BLACK, COLOURED_LAMPS, WINDOW};
    for (size_t s = 0; s < IBL_COUNT(sources); s++) {
        float *pixels = paint_source(sources[s], &grid);
        ibl_summary summary = summary_of(f->context, pixels, &grid, (ibl_environment_options){0});
        free(pixels);
        require(least_irradiance(&summary.sh) < 0, "%s does not ring",
                test_source_name(sources[s]));
        require(ibl_sh_window(&summary.sh) < 1, "no window");
        const float least = least_irradiance(&summary.sh);
        require(least >= 0 && least < 0.005f * summary.mean[0], "the darkest is %g", least);
        assert_memory_equal(summary.sh.irradiance[0], summary.mean, sizeof summary.mean);
    }
}

static void bad_values_are_counted_and_replaced(void **state)
{
    const fixture *f = *state;
    const ibl_grid grid = ibl_grid_of_size(IBL_LAYOUT_PANORAMA, 40);
    float *clean = paint_source(UNIFORM, &grid), *damaged = paint_source(UNIFORM, &grid);
    const float bad[] = {INFINITY, -2, -INFINITY, NAN, 7}, good[] = {7, 0, 0, 0, 7};
    for (size_t i = 0; i < IBL_COUNT(bad); i++) {
        damaged[2000 * i + 900] = bad[i];
        clean[2000 * i + 900] = good[i];
    }
    const ibl_summary got = summary_of(f->context, damaged, &grid, (ibl_environment_options){0});
    const ibl_summary expected = summary_of(f->context, clean, &grid, (ibl_environment_options){0});
    assert_memory_equal(&got.sh, &expected.sh, sizeof got.sh);
    assert_int_equal(got.negative_count, 2);
    assert_int_equal(got.nan_count, 1);
    assert_int_equal(got.infinite_count, 1);
    free(clean);
    free(damaged);
}

static void the_clamp_follows_exposure_and_keeps_hue(void **state)
{
    const fixture *f = *state;
    const ibl_grid grid = ibl_grid_of_size(IBL_LAYOUT_PANORAMA, 32);
    float *pixels = paint_source(SUN_ON_SEAM, &grid);
    const ibl_summary summary = summary_of(f->context, pixels, &grid,
                                           (ibl_environment_options){.exposure = 2, .clamp = 100});
    free(pixels);
    for (int c = 0; c < 3; c++) {
        assert_near(summary.max[c], 100.0 / (1 << c), 1e-3);
        assert_near(summary.min[c], 0.4, 1e-6);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(harmonics_give_the_irradiance_in_every_layout),
        FIXTURE_TEST(the_window_is_the_least_that_removes_ringing),
        FIXTURE_TEST(bad_values_are_counted_and_replaced),
        FIXTURE_TEST(the_clamp_follows_exposure_and_keeps_hue),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
