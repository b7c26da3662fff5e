#include "support/exact.h"

static const double pi = IBL_PI;

static double hable(double x)
{
    return (x * (0.15 * x + 0.05) + 0.004) / (x * (0.15 * x + 0.5) + 0.06) - 1.0 / 15;
}

/* The model as it is published, in float64, for a unit sun direction. */
static double model(const ibl_sky *sky, const double d[3], int channel)
{
    const double lambda[3] = {680e-9, 550e-9, 450e-9}, k[3] = {0.686, 0.678, 0.666};
    const double divisor[3] = {94, 40, 18}, base[3] = {0, 0.0003, 0.00075};
    const double s[3] = {sky->sun_direction[0], sky->sun_direction[1], sky->sun_direction[2]};
    const double c =
        (d[0] * s[0] + d[1] * s[1] + d[2] * s[2]) / sqrt(s[0] * s[0] + s[1] * s[1] + s[2] * s[2]);
    const double g = fmaxf(fminf(sky->mie_g, 0.999f), -0.999f);
    const double beta_r =
        (sky->rayleigh - 1 + fmin(1, exp(s[1] / 900))) * 0.0005 / divisor[channel];
    const double beta_m = sky->mie_coefficient * 0.434 * 2e-18 * sky->turbidity * pi *
                          pow(2 * pi / lambda[channel], 2) * k[channel];
    const double energy = 1000 * fmax(0, 1 - exp(-(pi / 1.95 - acos(s[1])) / 1.5));
    const double z = acos(fmax(0, d[1]));
    const double mass = 1 / (cos(z) + 0.15 * pow(93.885 - z * 180 / pi, -1.253));
    const double f = exp(-mass * (8400 * beta_r + 1250 * beta_m));
    const double phase_r = 3 / (16 * pi) * (1 + pow((c + 1) / 2, 2));
    const double phase_m = (1 - g * g) / (4 * pi * pow(1 - 2 * g * c + g * g, 1.5));
    const double scatter = energy * (beta_r * phase_r + beta_m * phase_m) / (beta_r + beta_m);
    const double w = fmin(1, pow(1 - s[1], 5));
    const double light = pow(scatter * (1 - f), 1.5) * (1 - w + w * sqrt(scatter * f));
    const double x = fmin(fmax((c - 0.9999566769464484) / 2e-5, 0), 1);
    const double disc = x * x * (3 - 2 * x) * sky->sun_color[channel];
    const double color = 0.04 * (light + 0.1 * f + 19000 * energy * f * disc) + base[channel];
    if (!sky->tone_mapped)
        return color * sky->luminance;
    const double mapped = hable(color * log2(2 / pow(sky->luminance, 4))) / hable(1000);
    return pow(fmin(fmax(mapped, 0), 1), 2.2);
}

static ibl_texture draw(ibl_context *context, const ibl_sky *sky, ibl_layout layout, uint32_t size,
                        float rotation)
{
    ibl_environment *environment = NULL;
    const ibl_environment_options edits = {.layout = layout, .rotation = rotation};
    assert_ok(context, ibl_environment_from_sky(context, sky, size, &edits, &environment));
    ibl_texture texture;
    const ibl_filter_options level = {.layout = layout, .size = size, .level_count = 1};
    assert_ok(context, ibl_filter(context, environment, &level, &texture, NULL));
    ibl_environment_destroy(context, environment);
    return texture;
}

static void gives_babylon_lites_values(void **state)
{
    ibl_context *context = ((fixture *)*state)->context;
    ibl_sky sky = ibl_sky_defaults();
    sky.tone_mapped = true;
    ibl_texture cube = draw(context, &sky, IBL_LAYOUT_CUBE, 1, 0);
    const float *texels = cube.levels[0].pixels;
    const double east[3] = {0.40884, 0.44694, 0.46803}, zenith[3] = {0.00228, 0.02397, 0.12395};
    for (int c = 0; c < 3; c++) {
        assert_near(texels[c], east[c], 2e-5);
        assert_near(texels[2 * 4 + c], zenith[c], 2e-5);
    }
    ibl_texture_free(context, &cube);
    float color[3];
    ibl_sky_place_sun(&sky, -30, 0);
    assert_ok(context, ibl_sky_sun_color(context, &sky, color));
    assert_near(color[1], 0.2176, 1e-4);
}

static void follows_the_model(void **state)
{
    ibl_context *context = ((fixture *)*state)->context;
    const ibl_layout layouts[] = {IBL_LAYOUT_CUBE, IBL_LAYOUT_PANORAMA, IBL_LAYOUT_OCTAHEDRAL};
    uint64_t seed = 3;
    for (int trial = 0; trial < 12; trial++) {
        ibl_sky sky = ibl_sky_defaults();
        ibl_sky_place_sun(&sky, 95 * random_unit(&seed) - 5, 360 * random_unit(&seed));
        sky.luminance = 0.1f + random_unit(&seed);
        sky.turbidity = 20 * random_unit(&seed);
        sky.rayleigh = 0.1f + 4 * random_unit(&seed);
        sky.mie_coefficient = 0.05f * random_unit(&seed);
        sky.mie_g = 1.4f * random_unit(&seed) - 0.7f;
        sky.tone_mapped = trial % 2;
        const ibl_grid grid = ibl_grid_of_size(layouts[trial % 3], 100);
        ibl_texture texture = draw(context, &sky, grid.layout, grid.height, 0);
        for (uint32_t i = 0; i < ibl_grid_texels(&grid); i += 7) {
            const uint32_t row = i / grid.width;
            const float *s = sky.sun_direction, *texel = (float *)texture.levels[0].pixels + 4 * i;
            double d[3];
            ibl_grid_direction(&grid, row / grid.height, i % grid.width + 0.5,
                               row % grid.height + 0.5, d);
            for (int c = 0; c < 3 && d[0] * s[0] + d[1] * s[1] + d[2] * s[2] < 0.998; c++)
                assert_near(texel[c], model(&sky, d, c), 5e-4 * model(&sky, d, c) + 1e-9);
        }
        ibl_texture_free(context, &texture);
    }
}

/* Of red over the sphere, in rings round the sun that widen away from it. The sun's azimuth is 0.
 */
static double exact_mean(const ibl_sky *sky)
{
    const int rings = 1500, spokes = 90;
    const double y = sky->sun_direction[1], x = sqrt(1 - y * y);
    double sum = 0;
    for (int k = 0; k < rings; k++) {
        const double inner = pi * pow((double)k / rings, 3), outer = pi * pow((k + 1.0) / rings, 3);
        const double along = cos((inner + outer) / 2), across = sin((inner + outer) / 2);
        for (int j = 0; j < spokes; j++) {
            const double up = across * cos(pi * (j + 0.5) / spokes);
            const double d[3] = {along * x - up * y, along * y + up * x,
                                 across * sin(pi * (j + 0.5) / spokes)};
            sum += model(sky, d, 0) * (cos(inner) - cos(outer)) / (2 * spokes);
        }
    }
    return sum;
}

static void energy_does_not_depend_on_size(void **state)
{
    ibl_context *context = ((fixture *)*state)->context;
    const float elevations[] = {90, 45, 12, 30}, glows[] = {0.8f, 0.8f, 0.8f, 1};
    const struct {
        ibl_layout layout;
        uint32_t size;
    } grids[] = {{IBL_LAYOUT_CUBE, 16},
                 {IBL_LAYOUT_CUBE, 129},
                 {IBL_LAYOUT_PANORAMA, 32},
                 {IBL_LAYOUT_PANORAMA, 600},
                 {IBL_LAYOUT_OCTAHEDRAL, 100}};
    for (size_t e = 0; e < IBL_COUNT(elevations); e++) {
        ibl_sky sky = ibl_sky_defaults();
        ibl_sky_place_sun(&sky, elevations[e], 0);
        sky.mie_g = glows[e];
        const double expected = exact_mean(&sky);
        for (size_t g = 0; g < IBL_COUNT(grids); g++) {
            ibl_environment *environment = NULL;
            ibl_summary summary;
            assert_ok(context,
                      ibl_environment_from_sky(
                          context, &sky, grids[g].size,
                          &(ibl_environment_options){.layout = grids[g].layout}, &environment));
            assert_ok(context, ibl_environment_summarize(context, environment, &summary));
            assert_near(summary.mean[0] / expected, 1, 3e-3);
            ibl_environment_destroy(context, environment);
        }
    }
}

static void rotation_moves_the_sun(void **state)
{
    ibl_context *context = ((fixture *)*state)->context;
    ibl_sky sky = ibl_sky_defaults();
    ibl_sky_place_sun(&sky, 30, 50);
    ibl_texture turned = draw(context, &sky, IBL_LAYOUT_CUBE, 32, 35);
    ibl_sky_place_sun(&sky, 30, 15);
    ibl_texture moved = draw(context, &sky, IBL_LAYOUT_CUBE, 32, 0);
    const float *got = turned.levels[0].pixels, *expected = moved.levels[0].pixels;
    for (size_t i = 0; i < moved.levels[0].size / sizeof(float); i++)
        assert_near(got[i] / expected[i], 1, 1e-3);
    ibl_texture_free(context, &turned);
    ibl_texture_free(context, &moved);
}

static void is_finite_at_the_limits(void **state)
{
    ibl_context *context = ((fixture *)*state)->context;
    for (int corner = 0; corner < 128; corner++) {
        ibl_sky sky = {
            .sun_direction = {0, corner & 1 ? 1e-30f : -1e30f, 0},
            .luminance = corner & 2 ? 1e6f : 1e-6f,
            .turbidity = corner & 4 ? 1000 : 0,
            .rayleigh = corner & 8 ? 1000 : 0,
            .mie_coefficient = corner & 16 ? 10 : 0,
            .mie_g = corner & 32 ? 1 : -1,
            .sun_color = {1e6f, 1, 0},
            .tone_mapped = corner & 64,
        };
        ibl_environment *environment = NULL;
        ibl_summary summary;
        assert_ok(context, ibl_environment_from_sky(context, &sky, 3, NULL, &environment));
        assert_ok(context, ibl_environment_summarize(context, environment, &summary));
        assert_int_equal(summary.negative_count + summary.nan_count + summary.infinite_count, 0);
        ibl_environment_destroy(context, environment);
    }
}

static void refuses_bad_parameters(void **state)
{
    ibl_context *context = ((fixture *)*state)->context;
    ibl_sky sky = ibl_sky_defaults();
    ibl_environment *environment = NULL;
    assert_refused(context, ibl_environment_from_sky(context, &sky, 20000, NULL, &environment),
                   IBL_ERROR_LIMIT, "16384");
    sky.turbidity = NAN;
    assert_refused(context, ibl_check_sky(context, &sky), IBL_ERROR_ARGUMENT, "turbidity");
    assert_refused(context, ibl_check_sky(context, &(ibl_sky){0}), IBL_ERROR_ARGUMENT, "direction");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(gives_babylon_lites_values),     FIXTURE_TEST(follows_the_model),
        FIXTURE_TEST(energy_does_not_depend_on_size), FIXTURE_TEST(rotation_moves_the_sun),
        FIXTURE_TEST(is_finite_at_the_limits),        FIXTURE_TEST(refuses_bad_parameters),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
