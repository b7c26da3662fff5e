/* Unfiltered levels against brute-force area averages. */
#include "support/exact.h"

#include "light/exact.h"

#include <stdlib.h>

/* Measures every `step`th texel, and destroys the source. */
static void require_bar(ibl_context *context, ibl_environment *source, ibl_grid grid, uint32_t step)
{
    const size_t count = ibl_grid_texels(&grid) / step;
    const ibl_level_request level = {.grid = grid,
                                     .texels = malloc(ibl_grid_texels(&grid) * sizeof(float[4]))};
    ibl_exact_texel *exact = calloc(count, sizeof *exact);
    require(level.texels && exact, "out of memory");
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t row = i * step / grid.width;
        exact[i] = (ibl_exact_texel){.grid = grid,
                                     .face = row / grid.height,
                                     .x = i * step % grid.width,
                                     .y = row % grid.height};
    }
    ibl_summary summary;
    assert_ok(context, ibl_compute_levels(context, source, &level, 1, &summary));
    assert_ok(context, ibl_exact_texels(context, source, exact, count, NULL));
    double sum = 0;
    size_t over_one_percent = 0;
    for (size_t i = 0; i < count; i++) {
        const double error =
            ibl_texel_error(level.texels + 4 * i * step, exact[i].rgb, summary.mean);
        require(error < 0.03, "%u wide to %u: texel %zu is off by %g", source->grid.width,
                grid.width, i * step, error);
        sum += error;
        over_one_percent += error > 0.01;
    }
    assert_true(sum < 0.0025 * (double)count && over_one_percent <= count / 100);
    free(exact);
    free(level.texels);
    ibl_environment_destroy(context, source);
}

/* With eight copies, with four and with one; with texels cut and whole; and in several slices. */
static void every_path_averages_noise(void **state)
{
    ibl_context *context = ((fixture *)*state)->context;
    const ibl_layout panorama = IBL_LAYOUT_PANORAMA, cube = IBL_LAYOUT_CUBE,
                     octahedral = IBL_LAYOUT_OCTAHEDRAL;
    const struct {
        ibl_grid from, to;
        float degrees;
        uint32_t step;
    } cases[] = {
        {{panorama, 512, 256, 0}, {cube, 104, 104, 0}, 0, 7},
        {{panorama, 200, 101, 0}, {octahedral, 37, 37, 0}, 0, 1},
        {{panorama, 1040, 60, 0}, {cube, 9, 9, 1}, 0, 5},
        {{panorama, 100, 50, 0}, {cube, 21, 21, 0}, 10, 1},
        {{panorama, 50, 31, 0}, {cube, 2, 2, 0}, -100.5f, 1},
        {{octahedral, 45, 45, 0}, {cube, 13, 13, 0}, 0, 1},
        {{octahedral, 531, 531, 0}, {octahedral, 250, 250, 0}, 7, 61},
        {{cube, 110, 110, 0}, {panorama, 400, 200, 0}, 225, 13},
    };
    for (size_t i = 0; i < IBL_COUNT(cases); i++) {
        const ibl_environment_options turned = {.rotation = cases[i].degrees};
        require_bar(context, painted_environment(context, NOISE, &cases[i].from, &turned),
                    cases[i].to, cases[i].step);
    }
}

static void real_panoramas_meet_the_bar(void **state)
{
    ibl_context *context = ((fixture *)*state)->context;
    static const char *const names[] = {"hdr/noon_grass_1k.hdr", "hdr/studio_small_03_1k.hdr"};
    for (size_t i = 0; i < IBL_COUNT(names); i++) {
        ibl_environment *source = NULL;
        assert_ok(context,
                  ibl_environment_open(context, corpus_path(names[i]).text, NULL, &source));
        require_bar(context, source, ibl_grid_of_size(IBL_LAYOUT_CUBE, 256), 7);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(every_path_averages_noise),
        FIXTURE_TEST(real_panoramas_meet_the_bar),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
