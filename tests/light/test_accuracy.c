/* The accuracy bar, for every lobe, against brute force. */
#include "support/exact.h"

#include <glob.h>
#include <stdlib.h>

/* Sanitizers and emulators slow the brute force tenfold; those runs check fewer texels. */
#ifdef TESTS_RUN_SLOWLY
#define SAMPLES 6
#else
#define SAMPLES 100
#endif

typedef struct level {
    ibl_lobe lobe;
    float roughness;
    uint32_t size;
    ibl_layout layout;
    uint32_t border;
} level;

typedef struct chain {
    const level *levels;
    size_t count;
} chain;

#define CHAIN(levels) ((chain){levels, IBL_COUNT(levels)})
#define GGX(r, n)                                                                                  \
    {                                                                                              \
        IBL_LOBE_GGX, r, .size = (n)                                                               \
    }
#define CHARLIE(r, n)                                                                              \
    {                                                                                              \
        IBL_LOBE_CHARLIE, r, .size = (n)                                                           \
    }

/* The narrowest lobe decides how deep the tree is kept, so each lobe is also filtered alone. */
static const level ggx[] = {GGX(0.134f, 128), GGX(0.293f, 64), GGX(0.5f, 32), GGX(1, 16)};
static const level charlie[] = {CHARLIE(0.25f, 128), CHARLIE(0.5f, 64), CHARLIE(1, 64)};
static const level lambert[] = {{IBL_LOBE_LAMBERT, 1, .size = 32}};

static void check_chain(ibl_context *context, const ibl_environment *environment, chain wanted,
                        size_t samples, const char *name)
{
    ibl_level_request requests[16] = {0};
    for (size_t l = 0; l < wanted.count; l++) {
        const level *next = &wanted.levels[l];
        ibl_grid grid = ibl_grid_of_size(next->layout ? next->layout : IBL_LAYOUT_CUBE, next->size);
        grid.border = next->border;
        requests[l] = (ibl_level_request){next->lobe, next->roughness, grid,
                                          malloc(ibl_grid_texels(&grid) * 4 * sizeof(float))};
    }
    assert_ok(context, ibl_compute_levels(context, environment, requests, wanted.count, NULL));
    assert_accuracy_bar(context, environment, requests, wanted.count, samples, name);
    for (size_t l = 0; l < wanted.count; l++)
        free(requests[l].texels);
}

static void check_all_lobes(ibl_context *context, ibl_environment *environment, size_t samples,
                            const char *name)
{
    check_chain(context, environment, CHAIN(ggx), samples, name);
    check_chain(context, environment, CHAIN(charlie), samples, name);
    check_chain(context, environment, CHAIN(lambert), samples, name);
    ibl_environment_destroy(context, environment);
}

static void check_painted(ibl_context *context, test_source source, ibl_grid grid, size_t samples)
{
    check_all_lobes(context, painted_environment(context, source, &grid, NULL), samples,
                    test_source_name(source));
}

static void real_panoramas(void **state)
{
    const fixture *f = *state;
    glob_t found;
    require(glob(corpus_path("hdr/*.hdr").text, 0, NULL, &found) == 0, "no panoramas");
    for (size_t i = 0; i < found.gl_pathc; i++) {
        const char *path = found.gl_pathv[i];
        ibl_environment *environment = NULL;
        assert_ok(f->context, ibl_environment_open(f->context, path, NULL, &environment));
        check_all_lobes(f->context, environment, SAMPLES, path);
    }
    globfree(&found);
}

static void suns_lamps_and_windows(void **state)
{
    const fixture *f = *state;
    for (test_source source = 0; source < TEST_SOURCE_COUNT; source++)
        check_painted(f->context, source, ibl_grid_of_size(IBL_LAYOUT_PANORAMA, 256), SAMPLES);
    check_painted(f->context, COLOURED_LAMPS, ibl_grid_of_size(IBL_LAYOUT_PANORAMA, 512), SAMPLES);
}

static void small_odd_and_cube_sources(void **state)
{
    const fixture *f = *state;
    const ibl_grid grids[] = {
        ibl_grid_of_size(IBL_LAYOUT_PANORAMA, 32), ibl_grid_of_size(IBL_LAYOUT_PANORAMA, 167),
        ibl_grid_of_size(IBL_LAYOUT_CUBE, 100), ibl_grid_of_size(IBL_LAYOUT_OCTAHEDRAL, 200)};
    for (size_t g = 0; g < IBL_COUNT(grids); g++) {
        check_painted(f->context, SUN_AT_CUBE_CORNER, grids[g], SAMPLES / 2);
        check_painted(f->context, NOISE, grids[g], SAMPLES / 2);
    }
    check_painted(f->context, NOISE, ibl_grid_of_size(IBL_LAYOUT_PANORAMA, 1), SAMPLES / 6);
}

/* Here the tree starts from blocks of pixels. */
static void a_source_far_finer_than_its_lobes(void **state)
{
    const fixture *f = *state;
    static const level wide[] = {GGX(0.36f, 64), CHARLIE(0.36f, 32)};
    const ibl_grid panorama = ibl_grid_of_size(IBL_LAYOUT_PANORAMA, 810);
    const ibl_grid cube = ibl_grid_of_size(IBL_LAYOUT_CUBE, 520);
    const test_source sources[] = {COLOURED_LAMPS, STARS, WINDOW};
    for (size_t s = 0; s < IBL_COUNT(sources); s++) {
        ibl_environment *environment = painted_environment(
            f->context, sources[s], sources[s] == STARS ? &cube : &panorama, NULL);
        check_chain(f->context, environment, CHAIN(wide), SAMPLES / 3,
                    test_source_name(sources[s]));
        ibl_environment_destroy(f->context, environment);
    }
}

typedef struct painting {
    test_source source;
    ibl_grid grid;
} painting;

static void check_paintings(ibl_context *context, const painting *cases, size_t count,
                            float rotation, chain wanted, size_t samples)
{
    for (const painting *p = cases; p < cases + count; p++) {
        ibl_environment *environment = painted_environment(
            context, p->source, &p->grid, &(ibl_environment_options){.rotation = rotation});
        check_chain(context, environment, wanted, samples, test_source_name(p->source));
        ibl_environment_destroy(context, environment);
    }
}

static void check_turned(ibl_context *context, chain wanted, size_t samples)
{
    const ibl_grid grid = ibl_grid_of_size(IBL_LAYOUT_PANORAMA, 128);
    const painting cases[] = {{SUN_ON_CUBE_EDGE, grid}, {STARS, grid}};
    check_paintings(context, cases, IBL_COUNT(cases), 37, wanted, samples);
}

static void narrow_lobes(void **state)
{
    const fixture *f = *state;
    static const level narrow[] = {GGX(0.0964f, 128), CHARLIE(0.15f, 16)};
    check_turned(f->context, CHAIN(narrow), SAMPLES / 2);
#ifndef TESTS_RUN_SLOWLY
    static const level narrowest[] = {GGX(0.048f, 512), GGX(0.054f, 256)};
    const ibl_grid grid = ibl_grid_of_size(IBL_LAYOUT_PANORAMA, 256);
    ibl_environment *environment = painted_environment(f->context, COLOURED_LAMPS, &grid, NULL);
    check_chain(f->context, environment, CHAIN(narrowest), SAMPLES / 2, "lamps");
    static const level in_many_planes[] = {GGX(0.04f, 384)};
    check_chain(f->context, environment, CHAIN(in_many_planes), SAMPLES / 5, "lamps");
    ibl_environment_destroy(f->context, environment);
#endif
}

/* Lamps go to the walk, edges along a horizon leave texels in doubt, and the rest needs neither. */
static void narrow_charlie_lobes(void **state)
{
    const fixture *f = *state;
    static const level narrow[] = {CHARLIE(0.1f, 96),
                                   {IBL_LOBE_CHARLIE, 0.17f, 45, .layout = IBL_LAYOUT_PANORAMA}};
    const painting cases[] = {{SUN_AT_POLE, ibl_grid_of_size(IBL_LAYOUT_PANORAMA, 128)},
                              {HALF_LIT, ibl_grid_of_size(IBL_LAYOUT_PANORAMA, 750)},
                              {WINDOW, ibl_grid_of_size(IBL_LAYOUT_CUBE, 99)},
                              {NEON_RING, ibl_grid_of_size(IBL_LAYOUT_OCTAHEDRAL, 300)},
                              {NOISE, ibl_grid_of_size(IBL_LAYOUT_PANORAMA, 16)}};
    check_paintings(f->context, cases, IBL_COUNT(cases), 37, CHAIN(narrow), SAMPLES / 2);
#ifndef TESTS_RUN_SLOWLY
    static const level narrowest[] = {CHARLIE(0.032f, 64)};
    ibl_environment *environment = NULL;
    assert_ok(f->context,
              ibl_environment_open(f->context, corpus_path("hdr/studio_small_03_1k.hdr").text, NULL,
                                   &environment));
    check_chain(f->context, environment, CHAIN(narrowest), SAMPLES / 2, "studio");
    ibl_environment_destroy(f->context, environment);
#endif
}

/* Such a level is a blend. It meets the bar not far below the floor, and always keeps the energy.
 */
static void lobes_below_the_floor(void **state)
{
#ifdef TESTS_RUN_SLOWLY
    skip();
#endif
    const fixture *f = *state;
    const ibl_grid grid = ibl_grid_of_size(IBL_LAYOUT_PANORAMA, 256);
    ibl_environment *environment = painted_environment(f->context, SUN_ON_CUBE_EDGE, &grid, NULL);
    ibl_level_request blend = {IBL_LOBE_GGX, 0.01f, ibl_grid_of_size(IBL_LAYOUT_CUBE, 32), NULL};
    blend.texels = malloc(ibl_grid_texels(&blend.grid) * 4 * sizeof(float));
    ibl_summary summary;
    assert_ok(f->context, ibl_compute_levels(f->context, environment, &blend, 1, &summary));
    double mean[3];
    mean_over_sphere(&blend.grid, blend.texels, mean);
    for (int c = 0; c < 3; c++)
        assert_near(mean[c], summary.mean[c], 0.003 * summary.mean[c]);
    free(blend.texels);
    ibl_environment_destroy(f->context, environment);
    static const level magnified[] = {GGX(0.025f, 256)};
    environment = painted_environment(f->context, NOISE, &grid, NULL);
    check_chain(f->context, environment, CHAIN(magnified), SAMPLES, "noise");
    ibl_environment_destroy(f->context, environment);
}

static void lobes_narrower_than_their_texels(void **state)
{
    const fixture *f = *state;
    static const level averaged[] = {
        {IBL_LOBE_GGX, 0.1524f, 32, .border = 1},
        {IBL_LOBE_GGX, 0.3f, 5, .layout = IBL_LAYOUT_OCTAHEDRAL},
        {IBL_LOBE_GGX, 0.3f, 7, .layout = IBL_LAYOUT_PANORAMA},
        GGX(0.15f, 17),
        GGX(0.5f, 2),
        GGX(0.6f, 1),
    };
    check_turned(f->context, CHAIN(averaged), SAMPLES / 6);
}

/* The middle texel of an odd face looks straight away from the opposite one, which is a pole of
 * that face's plane. The rest have oblong pixels, or sizes that leave a short last block of pixels.
 */
static void narrow_lobes_from_cubes_and_blocks(void **state)
{
    const fixture *f = *state;
    static const level narrow[] = {GGX(0.15f, 45),
                                   {IBL_LOBE_GGX, 0.15f, 50, .layout = IBL_LAYOUT_OCTAHEDRAL}};
    const painting cases[] = {{SUN_AT_POLE, ibl_grid_of_size(IBL_LAYOUT_PANORAMA, 64)},
                              {SUN_AT_POLE, ibl_grid_of_size(IBL_LAYOUT_PANORAMA, 363)},
                              {NOISE, {IBL_LAYOUT_PANORAMA, 700, 40, 0}},
                              {STARS, ibl_grid_of_size(IBL_LAYOUT_CUBE, 227)},
                              {STARS, ibl_grid_of_size(IBL_LAYOUT_OCTAHEDRAL, 150)}};
    check_paintings(f->context, cases, IBL_COUNT(cases), 0, CHAIN(narrow), SAMPLES / 2);
}

static void other_layouts_and_odd_sizes(void **state)
{
    const fixture *f = *state;
    static const level others[] = {
        {IBL_LOBE_GGX, 0.2f, 50, .layout = IBL_LAYOUT_PANORAMA},
        {IBL_LOBE_GGX, 0.2f, 77, .layout = IBL_LAYOUT_OCTAHEDRAL},
        {IBL_LOBE_CHARLIE, 0.4f, 32, .layout = IBL_LAYOUT_OCTAHEDRAL},
        GGX(0.3f, 100),
        GGX(1, 1),
    };
    check_turned(f->context, CHAIN(others), SAMPLES / 2);
}

static void every_instruction_set(void **state)
{
    (void)state;
    for (ibl_simd simd = IBL_SIMD_BASELINE; simd <= IBL_SIMD_AVX2; simd++) {
        ibl_context *context = NULL;
        assert_int_equal(ibl_context_create(&(ibl_context_options){.simd = simd}, &context),
                         IBL_OK);
        check_painted(context, STARS, ibl_grid_of_size(IBL_LAYOUT_PANORAMA, 128), SAMPLES / 2);
        static const level narrow[] = {CHARLIE(0.19f, 12)};
        const ibl_grid grid = ibl_grid_of_size(IBL_LAYOUT_CUBE, 20);
        ibl_environment *environment = painted_environment(context, NOISE, &grid, NULL);
        check_chain(context, environment, CHAIN(narrow), SAMPLES / 2, "noise");
        ibl_environment_destroy(context, environment);
        ibl_context_destroy(context);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(real_panoramas),
        FIXTURE_TEST(suns_lamps_and_windows),
        FIXTURE_TEST(small_odd_and_cube_sources),
        FIXTURE_TEST(a_source_far_finer_than_its_lobes),
        FIXTURE_TEST(narrow_lobes),
        FIXTURE_TEST(narrow_charlie_lobes),
        FIXTURE_TEST(lobes_below_the_floor),
        FIXTURE_TEST(lobes_narrower_than_their_texels),
        FIXTURE_TEST(narrow_lobes_from_cubes_and_blocks),
        FIXTURE_TEST(other_layouts_and_odd_sizes),
        cmocka_unit_test(every_instruction_set),
    };
#ifdef TESTS_ARE_EMULATED
    cmocka_set_test_filter("every_instruction_set");
#endif
    return cmocka_run_group_tests(tests, NULL, NULL);
}
