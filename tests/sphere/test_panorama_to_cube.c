#include "support/exact.h"

#include "sphere/panorama_to_cube.h"

#include <stdlib.h>

static float *to_cube(ibl_context *context, const ibl_environment *environment, uint32_t size,
                      ibl_summary *summary)
{
    const size_t count = (size_t)6 * size * size * 4;
    float *texels = malloc(count * sizeof *texels);
    require(texels, "out of memory");
    for (size_t i = 0; i < count; i++)
        texels[i] = NAN;
    ibl_sink *sink = NULL;
    assert_ok(context, ibl_panorama_to_cube_sink(context, &environment->grid, environment->rotation,
                                                 size, texels, &sink));
    assert_ok(context, ibl_scan(context, environment, &sink, 1, summary));
    sink->destroy(context, sink);
    return texels;
}

static const struct {
    uint32_t width, height, size;
    float rotation;
} shapes[] = {{1024, 512, 256, 0}, {1024, 512, 64, 33}, {750, 375, 99, -100.5f}, {512, 256, 1, 0},
              {601, 300, 2, 7},    {512, 256, 3, 225},  {1024, 512, 390, 0}};

static void energy_and_constants_are_kept(void **state)
{
    const fixture *f = *state;
    for (size_t s = 0; s < IBL_COUNT(shapes); s++)
        for (test_source source = 0; source < TEST_SOURCE_COUNT; source++) {
            const ibl_grid panorama = {IBL_LAYOUT_PANORAMA, shapes[s].width, shapes[s].height, 0};
            const ibl_grid cube = ibl_grid_of_size(IBL_LAYOUT_CUBE, shapes[s].size);
            const ibl_environment_options turned = {.rotation = shapes[s].rotation};
            ibl_environment *environment =
                painted_environment(f->context, source, &panorama, &turned);
            ibl_summary summary;
            float *texels = to_cube(f->context, environment, cube.width, &summary);
            double mean[3];
            mean_over_sphere(&cube, texels, mean);
            for (int c = 0; c < 3; c++)
                require(fabs(mean[c] / summary.mean[c] - 1) < 5e-4, "%s, shape %zu: energy x %f",
                        test_source_name(source), s, mean[c] / summary.mean[c]);
            for (size_t i = 0; i < 4 * ibl_grid_texels(&cube); i++)
                require(source == UNIFORM || i % 4 == 3 ? texels[i] == 1 : texels[i] >= 0,
                        "%s, shape %zu: value %zu is %g", test_source_name(source), s, i,
                        texels[i]);
            free(texels);
            ibl_environment_destroy(f->context, environment);
        }
}

static void a_4k_sun_survives_a_small_cube(void **state)
{
    const fixture *f = *state;
    const ibl_grid panorama = ibl_grid_of_size(IBL_LAYOUT_PANORAMA, 2048);
    const ibl_grid cube = ibl_grid_of_size(IBL_LAYOUT_CUBE, 64);
    ibl_environment *environment = painted_environment(f->context, SUN_ON_BLACK, &panorama, NULL);
    float *texels = to_cube(f->context, environment, cube.width, NULL);
    double mean[3];
    mean_over_sphere(&cube, texels, mean);
    const double sun_area = 4 * pow(IBL_PI / 2048, 2) * sqrt(13.0 / 14);
    assert_near(mean[0] * 4 * IBL_PI / (2e5 * sun_area), 1, 5e-4);
    free(texels);
    ibl_environment_destroy(f->context, environment);
}

/* The panorama shows 2 + direction, so a texel must show its own direction, turned back. A texel
 * that lies inside one pixel is up to half that pixel's diagonal from its centre. */
static void every_texel_looks_the_right_way(void **state)
{
    const fixture *f = *state;
    for (size_t s = 0; s < 3; s++) {
        const ibl_grid panorama = {IBL_LAYOUT_PANORAMA, shapes[s].width, shapes[s].height, 0};
        float *pixels = ibl_alloc(f->context, ibl_grid_texels(&panorama), 3 * sizeof *pixels);
        float *next = pixels;
        for (uint32_t y = 0; y < panorama.height; y++)
            for (uint32_t x = 0; x < panorama.width; x++) {
                const double longitude = 2 * IBL_PI * ((x + 0.5) / panorama.width - 0.5);
                const double polar = IBL_PI * (y + 0.5) / panorama.height;
                *next++ = (float)(2 + sin(polar) * cos(longitude));
                *next++ = (float)(2 + cos(polar));
                *next++ = (float)(2 + sin(polar) * sin(longitude));
            }
        ibl_rows *rows = NULL;
        ibl_environment *environment = NULL;
        assert_ok(f->context, ibl_rows_from_pixels(f->context, pixels, panorama.width,
                                                   panorama.height, 3, pixels, &rows));
        const ibl_environment_options turned = {.rotation = shapes[s].rotation};
        assert_ok(f->context, ibl_environment_from_rows(f->context, rows, IBL_LAYOUT_PANORAMA, NULL,
                                                        &turned, &environment));
        const ibl_grid cube = ibl_grid_of_size(IBL_LAYOUT_CUBE, shapes[s].size);
        float *texels = to_cube(f->context, environment, cube.width, NULL);
        const double angle = shapes[s].rotation * IBL_PI / 180, pixel = ibl_grid_pitch(&panorama);
        for (uint32_t row = 0; row < 6 * cube.height; row++)
            for (uint32_t x = 0; x < cube.width; x++) {
                double d[3];
                ibl_grid_direction(&cube, row / cube.height, x + 0.5, row % cube.height + 0.5, d);
                const float *texel = texels + 4 * ((size_t)row * cube.width + x);
                assert_near(texel[0], 2 + d[0] * cos(angle) - d[2] * sin(angle), 0.75 * pixel);
                assert_near(texel[1], 2 + d[1], 0.75 * pixel);
                assert_near(texel[2], 2 + d[0] * sin(angle) + d[2] * cos(angle), 0.75 * pixel);
            }
        free(texels);
        ibl_environment_destroy(f->context, environment);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(energy_and_constants_are_kept),
        FIXTURE_TEST(a_4k_sun_survives_a_small_cube),
        FIXTURE_TEST(every_texel_looks_the_right_way),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
