/* The brute force that every accuracy test relies on, against values from other sources. */
#include "support/exact.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#define TOLERANCE 2e-4

static ibl_exact_texel texel_of(const json_t *record)
{
    const char *lobe = NULL;
    int size = 0, face = 0, x = 0, y = 0;
    require(json_unpack((json_t *)record, "{s:s, s:[iiii]}", "lobe", &lobe, "texel", &size, &face,
                        &x, &y) == 0,
            "a malformed record");
    return (ibl_exact_texel){
        .lobe = strcmp(lobe, "ggx") == 0       ? IBL_LOBE_GGX
                : strcmp(lobe, "charlie") == 0 ? IBL_LOBE_CHARLIE
                                               : IBL_LOBE_LAMBERT,
        .roughness = (float)json_number_value(json_object_get(record, "roughness")),
        .grid = ibl_grid_of_size(IBL_LAYOUT_CUBE, (uint32_t)size),
        .face = (uint32_t)face,
        .x = (uint32_t)x,
        .y = (uint32_t)y,
    };
}

static void check_panorama(ibl_context *context, const char *name, const json_t *panorama)
{
    const json_t *records = json_object_get(panorama, "texels");
    ibl_exact_texel texels[64];
    const size_t count = json_array_size(records);
    require(count > 0 && count <= IBL_COUNT(texels), "%zu records", count);
    for (size_t i = 0; i < count; i++)
        texels[i] = texel_of(json_array_get(records, i));
    ibl_environment *environment = NULL;
    ibl_summary summary;
    assert_ok(context, ibl_environment_open(context, corpus_path(name).text, NULL, &environment));
    assert_ok(context, ibl_exact_texels(context, environment, texels, count, &summary));
    ibl_environment_destroy(context, environment);
    for (size_t c = 0; c < 3; c++) {
        const double mean = json_number_value(json_array_get(json_object_get(panorama, "mean"), c));
        assert_near(summary.mean[c], mean, 1e-4 * mean);
        for (size_t i = 0; i < count; i++) {
            const json_t *rgb = json_object_get(json_array_get(records, i), "rgb");
            const double expected = json_number_value(json_array_get(rgb, c));
            assert_near(texels[i].rgb[c], expected, 1e-3 * expected);
        }
    }
}

static void it_agrees_with_the_corpus_table(void **state)
{
    const fixture *f = *state;
    json_t *table = json_load_file(corpus_path("exact.json").text, 0, NULL);
    json_t *panoramas = json_object_get(table, "panoramas"), *panorama = NULL;
    require(json_object_size(panoramas) > 0, "no panoramas");
    const char *name = NULL;
    json_object_foreach(panoramas, name, panorama) check_panorama(f->context, name, panorama);
    json_decref(table);
}

/* The filter clamps to the source's range, so only the brute force can get this wrong. */
static void every_lobe_integrates_to_one(void **state)
{
    const fixture *f = *state;
    const ibl_grid cube = ibl_grid_of_size(IBL_LAYOUT_CUBE, 16);
    const ibl_grid sources[] = {
        ibl_grid_of_size(IBL_LAYOUT_PANORAMA, 256), ibl_grid_of_size(IBL_LAYOUT_PANORAMA, 4),
        ibl_grid_of_size(IBL_LAYOUT_CUBE, 50), ibl_grid_of_size(IBL_LAYOUT_OCTAHEDRAL, 128)};
    for (size_t s = 0; s < IBL_COUNT(sources); s++) {
        ibl_exact_texel texels[] = {
            {IBL_LOBE_GGX, 0.2f, cube, 0, 3, 5, {0}},
            {IBL_LOBE_GGX, 0.6f, cube, 2, 8, 8, {0}},
            {IBL_LOBE_CHARLIE, 0.1f, cube, 1, 0, 9, {0}},
            {IBL_LOBE_CHARLIE, 1, cube, 3, 2, 1, {0}},
            {IBL_LOBE_LAMBERT, 1, cube, 5, 15, 4, {0}},
            {IBL_LOBE_GGX, 0.005f, cube, 4, 0, 7, {0}},
            {IBL_LOBE_CHARLIE, 0.02f, cube, 1, 0, 9, {0}},
            {IBL_LOBE_GGX, 0.3f, sources[1], 0, 7, 0, {0}},
        };
        ibl_environment *environment = painted_environment(f->context, UNIFORM, &sources[s], NULL);
        assert_ok(f->context,
                  ibl_exact_texels(f->context, environment, texels, IBL_COUNT(texels), NULL));
        for (size_t i = 0; i < IBL_COUNT(texels); i++)
            assert_near(texels[i].rgb[1], 1, TOLERANCE);
        ibl_environment_destroy(f->context, environment);
    }
}

static void assert_agrees(const ibl_exact_texel *got, const double expected[3],
                          const ibl_summary *summary)
{
    const float rgb[3] = {(float)got->rgb[0], (float)got->rgb[1], (float)got->rgb[2]};
    const double error = ibl_texel_error(rgb, expected, summary->mean);
    require(error < TOLERANCE, "lobe %d, roughness %g, texel %u %u %u: off by %g", (int)got->lobe,
            got->roughness, got->face, got->x, got->y, error);
}

/* The lobes as docs/conventions.md has them, but for a constant factor. */
static double lobe_at(const ibl_exact_texel *texel, double c)
{
    const double alpha = (double)texel->roughness * texel->roughness;
    const double root = (1 + alpha * alpha) - (1 - alpha * alpha) * c;
    return c <= 0                            ? 0
           : texel->lobe == IBL_LOBE_CHARLIE ? c * pow(1 - fmin(c, 1), 1 / (2 * alpha))
                                             : c / (root * root);
}

static double lobe_integral(const ibl_exact_texel *texel)
{
    enum { STEPS = 20000 };
    double sum = 0;
    for (int i = 0; i < STEPS; i++) {
        const double root = (i + 0.5) / STEPS;
        sum += lobe_at(texel, root * root) * 2 * root / STEPS;
    }
    return 2 * IBL_PI * sum;
}

enum { TEXELS_ON_ARC = 12 };

/* Adds a pixel to each texel's sum, as `cuts` x `cuts` points. */
static void add_pixel(const ibl_grid *grid, size_t pixel, const float rgb[3], uint32_t cuts,
                      const ibl_exact_texel *texels, double normals[][3], double sums[][3])
{
    const ibl_grid fine = {grid->layout, grid->width * cuts, grid->height * cuts, 0};
    const uint32_t row = (uint32_t)(pixel / grid->width);
    for (uint32_t i = 0; i < cuts * cuts; i++) {
        const uint32_t x = (uint32_t)(pixel % grid->width) * cuts + i % cuts;
        const uint32_t y = row % grid->height * cuts + i / cuts;
        double l[3];
        ibl_grid_direction(&fine, row / grid->height, x + 0.5, y + 0.5, l);
        const double area = ibl_grid_solid_angle(&fine, x, y);
        for (int t = 0; t < TEXELS_ON_ARC; t++) {
            const double *n = normals[t];
            const double k = lobe_at(&texels[t], n[0] * l[0] + n[1] * l[1] + n[2] * l[2]);
            for (int c = 0; c < 3; c++)
                sums[t][c] += area * k * rgb[c];
        }
    }
}

/* Half of the texels have the brightest pixel on their horizon, or just above it. */
static void check_every_pixel(ibl_context *context, test_source source, ibl_grid grid,
                              const ibl_exact_texel lobes[2], uint32_t bright_cuts)
{
    float *pixels = paint_source(source, &grid);
    size_t best = 0;
    for (size_t i = 0; i < ibl_grid_texels(&grid); i++)
        best = pixels[3 * i] > pixels[3 * best] ? i : best;
    const size_t row = best / grid.width;
    double sun[3], normals[TEXELS_ON_ARC][3], sums[TEXELS_ON_ARC][3] = {0};
    ibl_grid_direction(&grid, (uint32_t)(row / grid.height), (double)(best % grid.width) + 0.5,
                       (double)(row % grid.height) + 0.5, sun);
    ibl_exact_texel texels[TEXELS_ON_ARC];
    for (int t = 0; t < TEXELS_ON_ARC; t++) {
        const int step = t / 2;
        const double away[3] = {cos(t + 1), 0.4, sin(t + 1)};
        const double along = away[0] * sun[0] + away[1] * sun[1] + away[2] * sun[2];
        const double angle =
            step < 3 ? 0.1 + 0.5 * step : IBL_PI / 2 - (step - 4) * 0.3 * ibl_grid_pitch(&grid);
        for (int k = 0; k < 3; k++)
            normals[t][k] = cos(angle) * sun[k] +
                            sin(angle) * (away[k] - along * sun[k]) / sqrt(1.16 - along * along);
        const ibl_level_request level = {lobes[t % 2].lobe, lobes[t % 2].roughness,
                                         ibl_grid_of_size(IBL_LAYOUT_CUBE, 2048), NULL};
        const ibl_exact_texel at = texels[t] = texel_toward(&level, normals[t]);
        ibl_grid_direction(&at.grid, at.face, at.x + 0.5, at.y + 0.5, normals[t]);
    }
    for (size_t i = 0; i < ibl_grid_texels(&grid); i++)
        if (pixels[3 * i] + pixels[3 * i + 1] + pixels[3 * i + 2] > 0)
            add_pixel(&grid, i, pixels + 3 * i, pixels[3 * i] > 1000 ? bright_cuts : 3, texels,
                      normals, sums);
    free(pixels);
    ibl_environment *environment = painted_environment(context, source, &grid, NULL);
    ibl_summary summary;
    assert_ok(context, ibl_exact_texels(context, environment, texels, TEXELS_ON_ARC, &summary));
    ibl_environment_destroy(context, environment);
    for (int t = 0; t < TEXELS_ON_ARC; t++) {
        const double integral = lobe_integral(&texels[t]);
        for (int c = 0; c < 3; c++)
            sums[t][c] /= integral;
        assert_agrees(&texels[t], sums[t], &summary);
    }
}

static void it_agrees_with_a_sum_over_every_pixel(void **state)
{
    const fixture *f = *state;
    const ibl_exact_texel wide[] = {{IBL_LOBE_GGX, .roughness = 1},
                                    {IBL_LOBE_CHARLIE, .roughness = 0.5f}};
    const ibl_exact_texel narrow[] = {{IBL_LOBE_GGX, .roughness = 0.3f},
                                      {IBL_LOBE_CHARLIE, .roughness = 0.3f}};
    const struct {
        test_source source;
        ibl_grid grid;
        const ibl_exact_texel *lobes;
    } cases[] = {
        {SUN_ON_SEAM, ibl_grid_of_size(IBL_LAYOUT_PANORAMA, 128), wide},
        {SUN_AT_POLE, ibl_grid_of_size(IBL_LAYOUT_PANORAMA, 101), narrow},
        {NOISE, ibl_grid_of_size(IBL_LAYOUT_PANORAMA, 150), narrow},
        {SUN_AT_CUBE_CORNER, ibl_grid_of_size(IBL_LAYOUT_CUBE, 70), narrow},
        {SUN_AT_POLE, ibl_grid_of_size(IBL_LAYOUT_OCTAHEDRAL, 131), wide},
        {SUN_ON_BLACK, ibl_grid_of_size(IBL_LAYOUT_PANORAMA, 600), narrow},
    };
    for (size_t i = 0; i < IBL_COUNT(cases); i++)
        check_every_pixel(f->context, cases[i].source, cases[i].grid, cases[i].lobes, 100);
}

static void check_narrowest_lobes(const fixture *f)
{
    const ibl_exact_texel lobes[] = {{IBL_LOBE_CHARLIE, .roughness = 0.02f},
                                     {IBL_LOBE_CHARLIE, .roughness = 0.06f}};
    check_every_pixel(f->context, SUN_ON_BLACK, ibl_grid_of_size(IBL_LAYOUT_PANORAMA, 256), lobes,
                      200);
}

static void a_ring_may_be_far_thinner_than_a_pixel(void **state)
{
    with_each_instruction_set(*state, check_narrowest_lobes);
}

/* The texels of a level this fine are not averaged. */
static void check_against_finer_texels(ibl_context *context, const ibl_environment *environment,
                                       ibl_exact_texel whole)
{
    enum { CUTS = 40, PARTS = CUTS * CUTS };
    static ibl_exact_texel texels[PARTS + 1];
    for (uint32_t i = 0; i < PARTS; i++) {
        texels[i] = whole;
        texels[i].grid = ibl_grid_of_size(whole.grid.layout, whole.grid.height * CUTS);
        texels[i].x = whole.x * CUTS + i % CUTS;
        texels[i].y = whole.y * CUTS + i / CUTS;
    }
    texels[PARTS] = whole;
    assert_true(ibl_exact_is_averaged(&whole) && !ibl_exact_is_averaged(texels));
    ibl_summary summary;
    assert_ok(context, ibl_exact_texels(context, environment, texels, PARTS + 1, &summary));
    double mean[3] = {0};
    for (const ibl_exact_texel *part = texels; part < texels + PARTS; part++)
        for (int c = 0; c < 3; c++)
            mean[c] += part->rgb[c] * ibl_grid_solid_angle(&part->grid, part->x, part->y) /
                       ibl_grid_solid_angle(&whole.grid, whole.x, whole.y);
    assert_agrees(&texels[PARTS], mean, &summary);
}

static void an_averaged_texel_is_the_mean_of_its_points(void **state)
{
    const fixture *f = *state;
    const ibl_grid grid = ibl_grid_of_size(IBL_LAYOUT_PANORAMA, 48);
    ibl_environment *environment = painted_environment(f->context, SUN_ON_CUBE_EDGE, &grid,
                                                       &(ibl_environment_options){.rotation = 90});
    const ibl_level_request levels[] = {
        {IBL_LOBE_GGX, 0.2f, ibl_grid_of_size(IBL_LAYOUT_CUBE, 23), NULL},
        {IBL_LOBE_GGX, 0.2f, ibl_grid_of_size(IBL_LAYOUT_PANORAMA, 24), NULL},
        {IBL_LOBE_GGX, 0.18f, ibl_grid_of_size(IBL_LAYOUT_OCTAHEDRAL, 29), NULL}};
    const double directions[][3] = {{0, 1, -0.9}, {1, 0.01, 0}};
    for (size_t l = 0; l < IBL_COUNT(levels); l++)
        for (size_t d = 0; d < IBL_COUNT(directions); d++)
            check_against_finer_texels(f->context, environment,
                                       texel_toward(&levels[l], directions[d]));
    ibl_environment_destroy(f->context, environment);
}

/* On a plane, with z = 2 alpha, the part of the lobe beyond a line at distance d is
 * (1 - d / hypot(d, z)) / 2. The texel lies along the edge of a lit hemisphere. */
static void a_lobe_far_narrower_than_its_texel_leaks_over_an_edge(void **state)
{
    ibl_context *context = ((fixture *)*state)->context;
    static float pixels[128][256][3];
    for (size_t i = 0; i < sizeof pixels / sizeof(float) / 2; i++)
        pixels[i / 768][i / 3 % 256][i % 3] = 1;
    ibl_environment *source = NULL;
    assert_ok(context,
              ibl_environment_from_pixels(context, pixels[0][0], 256, 128, 3,
                                          &(ibl_environment_options){.rotation = 37}, &source));
    for (uint32_t size = 64; size <= 4096; size *= 8) {
        ibl_exact_texel texel = {IBL_LOBE_GGX, 0.005f, ibl_grid_of_size(IBL_LAYOUT_PANORAMA, size),
                                 .x = 11, .y = size / 2};
        assert_ok(context, ibl_exact_texels(context, source, &texel, 1, NULL));
        const double z = 2 * 0.005 * 0.005, height = IBL_PI / size;
        const double expected = (height + z - hypot(height, z)) / 2 / sin(height);
        assert_near(texel.rgb[0], expected, TOLERANCE * expected);
    }
    ibl_environment_destroy(context, source);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(it_agrees_with_the_corpus_table),
        FIXTURE_TEST(every_lobe_integrates_to_one),
        FIXTURE_TEST(it_agrees_with_a_sum_over_every_pixel),
        FIXTURE_TEST(a_ring_may_be_far_thinner_than_a_pixel),
        FIXTURE_TEST(an_averaged_texel_is_the_mean_of_its_points),
        FIXTURE_TEST(a_lobe_far_narrower_than_its_texel_leaks_over_an_edge),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
