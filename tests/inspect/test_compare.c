#include "inspect/room.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FILTER_ROOM "filter room.hdr --size 16 --roughness 0,0.5,1 --format rgba32f "

static double figure(const json_t *report, size_t level, const char *key)
{
    const json_t *value =
        json_object_get(json_array_get(json_object_get(report, "levels"), level), key);
    require(json_is_number(value), "level %zu has no %s", level, key);
    return json_number_value(value);
}

static size_t level_count(const json_t *report)
{
    return json_array_size(json_object_get(report, "levels"));
}

static const char *misalignment(const json_t *report)
{
    const char *words =
        json_string_value(json_object_get(json_object_get(report, "misalignment"), "description"));
    return words ? words : "none";
}

/* The tiniest levels cannot both be exact at their centres and keep the energy. */
static void require_agreement(json_t *report, double mean, const char *name)
{
    assert_true(level_count(report) > 0);
    for (size_t l = 0; l < level_count(report); l++)
        require(figure(report, l, "size") <= 2 || (figure(report, l, "mean") < mean &&
                                                   fabs(figure(report, l, "energy") - 1) < mean),
                "%s, level %zu: mean %g, energy %g", name, l, figure(report, l, "mean"),
                figure(report, l, "energy"));
    json_decref(report);
}

static void a_known_gain_is_reported_as_it_is(void **state)
{
    const fixture *f = *state;
    write_room(f, "room.hdr", false);
    assert_succeeds(run_iblkit(f, FILTER_ROOM "-o plain.ktx2"));
    assert_succeeds(run_iblkit(f, FILTER_ROOM "-o bright.ktx2 --exposure %.9f", log2(1.25)));
    static const char *const sides[] = {"compare room.hdr bright.ktx2",
                                        "compare bright.ktx2 room.hdr",
                                        "compare plain.ktx2 bright.ktx2"};
    for (size_t i = 0; i < IBL_COUNT(sides); i++) {
        json_t *report = json_from(f, sides[i]);
        assert_int_equal(level_count(report), 3);
        assert_int_equal(json_is_true(json_object_get(report, "exact")), i < 2);
        assert_string_equal(json_string_value(json_object_get(report, "reference")),
                            i == 1 ? "B" : "A");
        assert_string_equal(misalignment(report), "none");
        for (size_t l = 0; l < 3; l++) {
            assert_near(figure(report, l, "mean"), 0.25, 0.004);
            assert_near(figure(report, l, "p99"), 0.25, 0.013);
            assert_near(figure(report, l, "worst"), 0.25, 0.04);
            assert_near(figure(report, l, "energy"), 1.25, 0.002);
        }
        json_decref(report);
    }
}

/* A constant's exact integral is that constant, so every error here is known. */
static void planted_errors_give_their_mean_percentile_and_worst(void **state)
{
    ibl_context *context = ((fixture *)*state)->context;
    float pixels[32 * 16 * 3];
    for (size_t i = 0; i < IBL_COUNT(pixels); i++)
        pixels[i] = 2;
    ibl_environment *source;
    assert_ok(context, ibl_environment_from_pixels(context, pixels, 32, 16, 3, NULL, &source));
    const ibl_filter_options filter = {
        .size = 20, .roughness = (float[]){0, 0.5f}, .level_count = 2};
    ibl_texture levels;
    assert_ok(context, ibl_filter(context, source, &filter, &levels, NULL));
    for (size_t l = 0; l < 2; l++) {
        float *texels = levels.levels[l].pixels;
        const size_t count = levels.levels[l].size / 16;
        for (size_t i = 0; i < 4 * count; i++)
            texels[i] = i % 200 == 1 ? 2.2f : 2; /* 10% off in 2% of the texels */
        texels[4 * 77 + 2] = 3;
    }

    ibl_comparison all, few;
    assert_ok(context, ibl_compare(context, source, &levels, NULL, &all));
    for (const ibl_level_error *level = all.levels; level < all.levels + 2; level++) {
        assert_int_equal(level->sampled, level->texels);
        assert_near(level->mean, 0.002 + 0.5 / (double)level->texels, 4e-4);
        assert_near(level->p99, 0.1, 1e-3);
        assert_near(level->worst, 0.5, 1e-3);
    }
    assert_ok(context,
              ibl_compare(context, source, &levels, &(ibl_compare_options){.samples = 6}, &few));
    assert_int_equal(few.levels[1].sampled, 6);
    assert_near(few.levels[1].worst, 0.5, 1e-3);
    ibl_texture_free(context, &levels);
    ibl_environment_destroy(context, source);
}

/* A cap out to 45 degrees from +Y just fits on the top face, and covers a known part of it. */
static void an_unfiltered_level_is_held_to_the_area_average(void **state)
{
    ibl_context *context = ((fixture *)*state)->context;
    float pixels[32 * 16 * 3];
    for (size_t i = 0; i < IBL_COUNT(pixels); i++)
        pixels[i] = i < IBL_COUNT(pixels) / 4 ? 2 : 1;
    ibl_environment *source;
    assert_ok(context, ibl_environment_from_pixels(context, pixels, 32, 16, 3, NULL, &source));
    ibl_texture cube;
    assert_ok(context, ibl_filter(context, source,
                                  &(ibl_filter_options){.size = 1, .level_count = 1}, &cube, NULL));
    float *texels = cube.levels[0].pixels;
    for (size_t i = 0; i < 24; i++)
        texels[i] = i / 4 == 2 ? (float)(1 + 3 * (1 - M_SQRT1_2)) : 1;
    ibl_comparison comparison;
    assert_ok(context, ibl_compare(context, source, &cube, NULL, &comparison));
    assert_near(comparison.levels[0].worst, 0, 2e-5);
    ibl_texture_free(context, &cube);
    ibl_environment_destroy(context, source);
}

static void each_targets_files_are_understood(void **state)
{
    const fixture *f = *state;
    write_room(f, "room.hdr", false);
    assert_succeeds(run_iblkit(f, "bake room.hdr -o out --for all --dds --size 32"));
    assert_succeeds(
        run_shell(f, "cp out/filament_ibl.ktx other.ktx; cp out/babylon.env other.env"));
    assert_succeeds(run_iblkit(f, "convert room.hdr -o cube.exr --to cube"));
    assert_succeeds(run_iblkit(
        f, "filter room.hdr -o octahedral.ktx2 --to octahedral --size 32 --roughness 0,0.5"));
    static const char *const sides[] = {"out",
                                        "out/manifest.json",
                                        "out --for three",
                                        "out/gltf_charlie.ktx2",
                                        "out/gltf_lambert.ktx2",
                                        "out/filament_ibl.ktx",
                                        "out/filament_skybox.ktx",
                                        "out/babylon.env",
                                        "out/babylon.dds",
                                        "out/three_atlas.hdr",
                                        "out/bevy_specular.ktx2",
                                        "out/bevy_diffuse.ktx2",
                                        "out/opengl_specular.ktx",
                                        "out/gltf_ext.glb",
                                        "cube.exr",
                                        "octahedral.ktx2",
                                        "other.ktx",
                                        "other.env"};
    for (size_t i = 0; i < IBL_COUNT(sides); i++) {
        char line[128];
        (void)snprintf(line, sizeof line, "compare room.hdr %s --samples 54", sides[i]);
        json_t *report = json_from(f, line);
        assert_string_equal(misalignment(report), "none");
        require_agreement(report, 0.01, sides[i]);
    }
}

static void a_folder_stands_for_its_last_bake(void **state)
{
    const fixture *f = *state;
    write_room(f, "room.hdr", false);
    assert_succeeds(run_iblkit(f, "bake room.hdr -o out --for gltf --size 16 --exposure 1"));
    assert_succeeds(run_iblkit(f, "bake room.hdr -o out --for three --size 16"));
    require_agreement(json_from(f, "compare room.hdr out --samples 6"), 0.01, "out");
    assert_exits(run_iblkit(f, "compare room.hdr out --for gltf"), 1, "no specular cube for gltf");
}

static void mirrors_and_quarter_turns_are_named_and_undone(void **state)
{
    const fixture *f = *state;
    write_room(f, "room.hdr", false);
    write_room(f, "flipped.hdr", true);
    static const char *const cases[][2] = {
        {"room.hdr --rotate 90", "a quarter turn about Y, as by --rotate 90"},
        {"room.hdr --rotate -90", "a quarter turn about Y, as by --rotate -90"},
        {"room.hdr --rotate 180", "a half turn"},
        {"flipped.hdr", "a mirror that negates Z"},
        {"flipped.hdr --rotate 180", "a mirror that negates X"},
        {"flipped.hdr --rotate 90", "a mirror and a quarter turn"},
    };
    for (size_t i = 0; i < IBL_COUNT(cases); i++) {
        assert_succeeds(run_iblkit(f, "filter %s -o b.ktx2 --size 8 --roughness 0,1", cases[i][0]));
        const command_result result = run_iblkit(f, "compare room.hdr b.ktx2");
        assert_succeeds(result);
        require(strstr(result.out, cases[i][1]), "%s: %s", cases[i][0], result.out);
        require_agreement(json_from(f, "compare room.hdr b.ktx2 --align"), 0.003, cases[i][0]);
    }
    json_t *sources = json_from(f, "compare room.hdr flipped.hdr");
    assert_non_null(strstr(misalignment(sources), "flipped left to right"));
    json_decref(sources);

    assert_succeeds(run_iblkit(f, "filter room.hdr -o b.ktx2 --size 8 --rotate 10 --roughness 0"));
    json_t *slight = json_from(f, "compare room.hdr b.ktx2");
    assert_string_equal(misalignment(slight), "none");
    json_decref(slight);
}

static void a_wrong_roughness_shows_as_error(void **state)
{
    const fixture *f = *state;
    write_room(f, "room.hdr", false);
    assert_succeeds(run_iblkit(f, FILTER_ROOM "-o b.ktx2"));
    json_t *report = json_from(f, "compare room.hdr b.ktx2 --roughness 0,0.3");
    assert_int_equal(level_count(report), 2);
    assert_true(figure(report, 1, "worst") > 0.3);
    json_decref(report);
}

static void the_sky_serves_as_a_source(void **state)
{
    const fixture *f = *state;
    assert_succeeds(run_iblkit(f, "bake sky --elevation 20 -o out --for three --size 16"));
    require_agreement(json_from(f, "compare out sky --elevation 20 --samples 6"), 0.01, "sky");
}

/* How many pixels have the colour of errors from 10% to 30%. */
static size_t red_pixels(const fixture *f, const char *name)
{
    ibl_stored picture;
    assert_ok(f->context, ibl_stored_open(f->context, scratch_path(f, name).text, NULL, &picture));
    const ibl_level *level = &picture.texture.levels[0];
    size_t count = 0;
    for (size_t i = 0; i < level->size; i += 4)
        count += memcmp((uint8_t *)level->pixels + i, (uint8_t[]){216, 36, 44}, 3) == 0;
    ibl_texture_free(f->context, &picture.texture);
    return count;
}

static void the_heat_map_shows_the_errors(void **state)
{
    const fixture *f = *state;
    write_room(f, "room.hdr", false);
    assert_succeeds(run_iblkit(f, FILTER_ROOM "-o b.ktx2"));
    assert_succeeds(run_iblkit(f, "compare b.ktx2 b.ktx2 --heat-map same.png"));
    assert_succeeds(run_iblkit(f, "compare b.ktx2 b.ktx2 --heat-map dim.png --exposure 0.3"));
    assert_int_equal(red_pixels(f, "dim.png") - red_pixels(f, "same.png"), 3 * 6 * 128 * 128);
}

static void bad_requests_name_their_cause(void **state)
{
    const fixture *f = *state;
    write_room(f, "room.hdr", false);
    write_room(f, "room.png", false);
    assert_succeeds(run_iblkit(f, FILTER_ROOM "-o b.ktx2"));
    assert_succeeds(run_iblkit(f, "lut -o lut.ktx2 --size 8"));
    assert_succeeds(run_shell(f, "head -c 900 b.ktx2 >cut.ktx2; echo hello >words.txt"));
    assert_exits(run_iblkit(f, "compare room.hdr"), 2, "missing");
    assert_exits(run_iblkit(f, "compare room.hdr b.ktx2 --heat-map map.exr"), 2, ".png");
    assert_exits(run_iblkit(f, "compare room.hdr b.ktx2 --roughness 0,0,0,0"), 2, "has 3 levels");
    assert_exits(run_iblkit(f, "compare room.hdr absent.ktx2"), 1, "absent.ktx2");
    assert_exits(run_iblkit(f, "compare room.hdr cut.ktx2"), 1, "cut.ktx2");
    assert_exits(run_iblkit(f, "compare words.txt b.ktx2"), 1, "words.txt");
    assert_exits(run_iblkit(f, "compare room.hdr lut.ktx2"), 1, "lut.ktx2");
    assert_exits(run_iblkit(f, "compare room.png b.ktx2 --heat-map room.png"), 1, "room.png");
}

static ibl_status compare_with_everything(ibl_context *context, void *data)
{
    const fixture *f = data;
    const ibl_compare_options options = {.samples = 6, .align = true, .heat_map = true};
    ibl_comparison found;
    const ibl_status status = ibl_compare_files(context, scratch_path(f, "in.hdr").text,
                                                scratch_path(f, "b.ktx2").text, &options, &found);
    ibl_texture_free(context, &found.heat_map);
    return status;
}

static void a_lack_of_memory_is_reported(void **state)
{
    fixture *f = *state;
    write_sample(f, "in.hdr", 4, 1);
    assert_succeeds(run_iblkit(f, "filter in.hdr -o b.ktx2 --size 2 --roughness 1 --rotate 90"));
    sweep_allocation_failures(f, compare_with_everything, f);
}

/* cmgen made this file from this panorama. */
static void another_tools_bake_lines_up_with_its_source(void **state)
{
    char line[3 * TEST_PATH_SIZE];
    (void)snprintf(line, sizeof line, "compare '%s' '%s' --samples 24",
                   corpus_path("hdr/lightroom_14b.hdr").text,
                   corpus_path("env/lightroom_ibl.ktx").text);
    json_t *report = json_from(*state, line);
    assert_string_equal(misalignment(report), "none");
    assert_near(figure(report, 0, "energy"), 1, 0.05);
    json_decref(report);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(a_known_gain_is_reported_as_it_is),
        FIXTURE_TEST(planted_errors_give_their_mean_percentile_and_worst),
        FIXTURE_TEST(an_unfiltered_level_is_held_to_the_area_average),
        FIXTURE_TEST(each_targets_files_are_understood),
        FIXTURE_TEST(a_folder_stands_for_its_last_bake),
        FIXTURE_TEST(mirrors_and_quarter_turns_are_named_and_undone),
        FIXTURE_TEST(a_wrong_roughness_shows_as_error),
        FIXTURE_TEST(the_sky_serves_as_a_source),
        FIXTURE_TEST(the_heat_map_shows_the_errors),
        FIXTURE_TEST(bad_requests_name_their_cause),
        FIXTURE_TEST(a_lack_of_memory_is_reported),
        FIXTURE_TEST(another_tools_bake_lines_up_with_its_source),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
