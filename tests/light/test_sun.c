#include "support/exact.h"

#include <stdlib.h>

#define NORMALS 96

static double dot(const float a[3], const double b[3])
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

/* The mean of max(cosine, 0) over a small disc whose middle has that cosine. */
static double disc_cosine(double cosine, double radius)
{
    if (fabs(cosine) >= radius)
        return fmax(cosine, 0);
    const double x = cosine / radius, chord = sqrt(1 - x * x);
    return radius * (x * (acos(-x) + x * chord) + 2.0 / 3 * chord * chord * chord) / IBL_PI;
}

/* Half of the normals are nearly edge-on to the sun, where a direction stands in worst. */
static void choose_normals(const ibl_sun *sun, ibl_exact_texel *texels)
{
    const ibl_grid grid = ibl_grid_of_size(IBL_LAYOUT_CUBE, 1024);
    uint64_t seed = 5;
    for (int i = 0; i < NORMALS; i++) {
        double normal[3];
        for (int axis = 0; axis < 3; axis++)
            normal[axis] = 2 * random_unit(&seed) - 1;
        const double along = i % 2 ? dot(sun->direction, normal) : 0;
        for (int axis = 0; axis < 3; axis++)
            normal[axis] -= (i % 4 == 1 ? 1 : 0.97) * along * sun->direction[axis];
        texels[i] = texel_toward(&(ibl_level_request){IBL_LOBE_LAMBERT, .grid = grid}, normal);
    }
}

/* Extracts the sun, checks that it and the remainder light every normal as the source does, and
 * destroys the source. Errors are relative to at least `floor` times the sun's irradiance. */
static ibl_sun check_extraction(ibl_context *context, ibl_environment *source, double floor,
                                ibl_summary *rest)
{
    ibl_sun sun;
    ibl_environment *remainder = NULL;
    ibl_summary whole;
    assert_ok(context, ibl_extract_sun(context, source, &sun, &remainder, &whole));
    require(remainder, "no sun was found");
    ibl_exact_texel before[NORMALS], after[NORMALS];
    choose_normals(&sun, before);
    choose_normals(&sun, after);
    assert_ok(context, ibl_exact_texels(context, source, before, NORMALS, NULL));
    assert_ok(context, ibl_exact_texels(context, remainder, after, NORMALS, rest));
    for (const ibl_exact_texel *at = after; at < after + NORMALS; at++) {
        double normal[3];
        ibl_grid_direction(&at->grid, at->face, at->x + 0.5, at->y + 0.5, normal);
        const double lit = disc_cosine(dot(sun.direction, normal), sun.angular_radius) / IBL_PI;
        float sum[3];
        for (int c = 0; c < 3; c++)
            sum[c] = (float)(at->rgb[c] + lit * sun.irradiance[c]);
        const double *exact = before[at - after].rgb;
        const double scale = fmax(fmax(exact[0], exact[2]), floor * sun.irradiance[0] / IBL_PI);
        for (int c = 0; c < 3; c++)
            assert_near(sum[c], exact[c], 0.01 * scale);
    }
    ibl_environment_destroy(context, remainder);
    ibl_environment_destroy(context, source);
    return sun;
}

static void finds_the_skys_sun(void **state)
{
    ibl_context *context = ((fixture *)*state)->context;
    const ibl_environment_options edits[] = {{IBL_LAYOUT_PANORAMA, .rotation = 0},
                                             {IBL_LAYOUT_CUBE, .exposure = -3},
                                             {IBL_LAYOUT_OCTAHEDRAL, .clamp = 5e4f}};
    const float places[][2] = {{25, 180}, {35.26f, 45}, {90, 0}};
    const uint32_t sizes[] = {400, 600, 400}; /* the cube is surveyed in squares of pixels */
    for (size_t i = 0; i < IBL_COUNT(edits); i++) {
        ibl_sky sky = ibl_sky_defaults();
        ibl_sky_place_sun(&sky, places[i][0], places[i][1]);
        ibl_environment *source = NULL;
        assert_ok(context, ibl_environment_from_sky(context, &sky, sizes[i], &edits[i], &source));
        ibl_summary rest;
        const ibl_sun sun = check_extraction(context, source, 0, &rest);
        for (int axis = 0; axis < 3; axis++)
            assert_near(sun.direction[axis], sky.sun_direction[axis], 1e-3);
        assert_true(sun.angular_radius > 0.008 && sun.angular_radius < 0.018); /* with glow */
        assert_true(rest.max[0] < 100);
    }
}

/* These suns are square, and so bright that edge-on their shape is all that counts. */
static void finds_a_sun_anywhere(void **state)
{
    ibl_context *context = ((fixture *)*state)->context;
    for (test_source source = SUN_ON_SEAM; source <= SUN_AT_CUBE_CORNER; source++) {
        const ibl_grid grid =
            ibl_grid_of_size(IBL_LAYOUT_PANORAMA, source == SUN_ON_CUBE_EDGE ? 1000 : 256);
        const ibl_environment_options edits = {.rotation = 50.0f * (float)source, .exposure = -2};
        ibl_summary rest;
        const ibl_sun sun = check_extraction(
            context, painted_environment(context, source, &grid, &edits), 0.1, &rest);
        assert_near(sun.irradiance[0] / sun.irradiance[2], 4, 0.01);
        assert_true(rest.max[0] < 10);
    }
}

static void finds_the_sun_of_real_panoramas(void **state)
{
    ibl_context *context = ((fixture *)*state)->context;
    const char *const names[] = {"hdr/noon_grass_1k.hdr", "hdr/venice_sunset_1k.hdr",
                                 "exr/StageEnvLatLong.exr", "hdr/studio_small_03_1k.hdr"};
    for (size_t i = 0; i < IBL_COUNT(names); i++) {
        ibl_environment *source = NULL;
        assert_ok(context,
                  ibl_environment_open(context, corpus_path(names[i]).text, NULL, &source));
        check_extraction(context, source, 0, NULL);
    }
}

static void check_no_sun(ibl_context *context, ibl_environment *source)
{
    ibl_sun sun;
    ibl_environment *remainder = NULL;
    assert_ok(context, ibl_extract_sun(context, source, &sun, &remainder, NULL));
    assert_true(!remainder && sun.irradiance[0] == 0);
    ibl_environment_destroy(context, source);
}

/* A lamp at +Z, `stretch` times as wide as it is high, in a dim room. */
static ibl_environment *lamp_in_a_room(ibl_context *context, float *pixels, const ibl_grid *grid,
                                       double stretch)
{
    for (size_t i = 0; i < ibl_grid_texels(grid); i++) {
        const size_t row = i / grid->width;
        double d[3];
        ibl_grid_direction(grid, 0, (double)(i % grid->width) + 0.5, (double)row + 0.5, d);
        const bool is_lit = d[2] > 0 && hypot(d[0] / stretch, d[1]) < 0.05;
        pixels[3 * i] = pixels[3 * i + 1] = pixels[3 * i + 2] = is_lit ? 5000 : 0.5f;
    }
    ibl_environment *environment = NULL;
    assert_ok(context, ibl_environment_from_pixels(context, pixels, grid->width, grid->height, 3,
                                                   &(ibl_environment_options){.rotation = 70},
                                                   &environment));
    return environment;
}

static void takes_a_wide_lamp_whole_only_if_it_is_round(void **state)
{
    ibl_context *context = ((fixture *)*state)->context;
    const ibl_grid grid = ibl_grid_of_size(IBL_LAYOUT_PANORAMA, 512);
    float *pixels = malloc(ibl_grid_texels(&grid) * 3 * sizeof *pixels);
    require(pixels, "out of memory");
    const ibl_sun sun =
        check_extraction(context, lamp_in_a_room(context, pixels, &grid, 1), 0, NULL);
    assert_near(sun.angular_radius, 0.05, 0.002);
    assert_near(sun.irradiance[1] / (5000 * IBL_PI * 0.05 * 0.05), 1, 0.03);
    const ibl_sun core =
        check_extraction(context, lamp_in_a_room(context, pixels, &grid, 0.5), 0, NULL);
    assert_true(core.irradiance[1] < 0.8 * sun.irradiance[1] / 2);
    free(pixels);
}

static void finds_none_where_none_stands_out(void **state)
{
    ibl_context *context = ((fixture *)*state)->context;
    const test_source sources[] = {UNIFORM, NOISE, WINDOW};
    const ibl_grid grids[] = {ibl_grid_of_size(IBL_LAYOUT_PANORAMA, 128),
                              ibl_grid_of_size(IBL_LAYOUT_PANORAMA, 1)};
    for (size_t s = 0; s < IBL_COUNT(sources); s++)
        for (size_t g = 0; g < IBL_COUNT(grids); g++)
            check_no_sun(context, painted_environment(context, sources[s], &grids[g], NULL));
    ibl_sky veiled = ibl_sky_defaults(), black = ibl_sky_defaults();
    veiled.sun_color[0] = veiled.sun_color[1] = veiled.sun_color[2] = black.luminance = 0;
    for (int i = 0; i < 2; i++) {
        ibl_environment *source = NULL;
        assert_ok(context,
                  ibl_environment_from_sky(context, i ? &black : &veiled, 64, NULL, &source));
        check_no_sun(context, source);
    }
}

static ibl_status attempt_extraction(ibl_context *context, void *source)
{
    ibl_sun sun;
    ibl_environment *remainder = NULL;
    ibl_summary summary;
    IBL_TRY(ibl_extract_sun(context, source, &sun, &remainder, NULL));
    const ibl_status status = ibl_environment_summarize(context, remainder, &summary);
    ibl_environment_destroy(context, remainder);
    return status;
}

static void survives_failed_allocations(void **state)
{
    ibl_context *context = ((fixture *)*state)->context;
    const ibl_sky sky = ibl_sky_defaults();
    ibl_environment *source = NULL;
    assert_ok(context, ibl_environment_from_sky(context, &sky, 48, NULL, &source));
    sweep_allocation_failures(*state, attempt_extraction, source);
    ibl_environment_destroy(context, source);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(finds_the_skys_sun),
        FIXTURE_TEST(finds_a_sun_anywhere),
        FIXTURE_TEST(finds_the_sun_of_real_panoramas),
        FIXTURE_TEST(takes_a_wide_lamp_whole_only_if_it_is_round),
        FIXTURE_TEST(finds_none_where_none_stands_out),
        FIXTURE_TEST(survives_failed_allocations),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
