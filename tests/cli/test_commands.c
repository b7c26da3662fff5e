#include "cli/sample.h"

#include <stdio.h>
#include <string.h>

enum { CONSTANT, Y, Z, X };
#define BAND_1 (0.4 * 2 / 3)

/* `x_gain` and `z_gain` are how strongly red follows x, and blue follows z. */
static void assert_sample_light(const ibl_sh sh, double x_gain, double z_gain)
{
    assert_near(sh.irradiance[CONSTANT][1], 0.5, 0.005);
    assert_near(sh.irradiance[Y][1], BAND_1, 0.005);
    assert_near(sh.irradiance[X][0], x_gain * BAND_1, 0.005);
    assert_near(sh.irradiance[Z][2], z_gain * BAND_1, 0.005);
}

static void assert_shape(const fixture *f, const char *name, const char *kind, int width,
                         int height, int levels)
{
    char line[TEST_PATH_SIZE];
    (void)snprintf(line, sizeof line, "info %s", name);
    json_t *info = json_from(f, line);
    assert_string_equal(json_string_value(json_object_get(info, "kind")), kind);
    assert_int_equal(json_integer_value(json_object_get(info, "width")), width);
    assert_int_equal(json_integer_value(json_object_get(info, "height")), height);
    assert_int_equal(json_integer_value(json_object_get(info, "levels")), levels);
    json_decref(info);
}

static void sh_follows_the_target_and_the_edits(void **state)
{
    const fixture *f = *state;
    write_sample(f, "in.exr", 32, 1);
    assert_sample_light(sh_from(f, "in.exr"), 1, 1);
    assert_sample_light(sh_from(f, "in.exr --for three"), -1, 1);
    assert_sample_light(sh_from(f, "in.exr --rotate 180"), -1, -1);
    const ibl_sh filament = sh_from(f, "in.exr --for filament --exposure 1");
    assert_near(filament.irradiance[Z][0], 2 * BAND_1, 0.005);
    assert_near(filament.irradiance[X][2], -2 * BAND_1, 0.005);
    assert_true(sh_from(f, "in.exr --clamp 0.1").irradiance[CONSTANT][0] < 0.1);
}

static void every_layout_converts_and_reads_back(void **state)
{
    const fixture *f = *state;
    write_sample(f, "in.hdr", 32, 1);
    const struct {
        const char *arguments, *result;
        int width, height;
    } cases[] = {
        {"-o cube.ktx2 --zstd", "cube.ktx2", 16, 16},
        {"-o cube.dds --size 32 --format r11g11b10f", "cube.dds", 32, 32},
        {"-o cube.exr --to cube", "cube.exr", 16, 16},
        {"-o same.exr", "same.exr", 64, 32},
        {"-o a.hdr --to horizontal-cross", "a.hdr", 64, 48},
        {"-o b.hdr --to vertical-cross", "b.hdr", 48, 64},
        {"-o c.exr --to horizontal-strip", "c.exr", 96, 16},
        {"-o d.hdr --to vertical-strip", "d.hdr", 16, 96},
        {"-o e.exr --to octahedral", "e.exr --layout octahedral", 32, 32},
        {"-o faces/f.hdr --to six-files", "faces", 16, 16},
    };
    for (size_t i = 0; i < IBL_COUNT(cases); i++) {
        assert_succeeds(run_iblkit(f, "convert in.hdr %s", cases[i].arguments));
        assert_shape(f, cases[i].result, "environment", cases[i].width, cases[i].height, 1);
        assert_sample_light(sh_from(f, cases[i].result), 1, 1);
    }
    assert_succeeds(run_iblkit(f, "bake faces -o out --size 16"));
    assert_true(exists(f, "out/manifest.json")); /* one cube, not a batch of six */
}

static void filter_writes_the_levels_asked_for(void **state)
{
    const fixture *f = *state;
    write_sample(f, "in.hdr", 32, 1);
    assert_succeeds(run_iblkit(f, "filter in.hdr -o a.ktx2 --size 32 --roughness 0,0.3,1"));
    assert_shape(f, "a.ktx2", "environment", 32, 32, 3);
    assert_succeeds(run_iblkit(f, "filter in.hdr -o b.ktx --size 8 --lobe lambert"));
    assert_shape(f, "b.ktx", "environment", 8, 8, 1);
    assert_near(sh_from(f, "b.ktx").irradiance[Y][1], BAND_1 * 2 / 3, 0.005);
    assert_succeeds(run_iblkit(f, "filter in.hdr -o c.exr --size 16 --to panorama --lobe charlie"));
    assert_shape(f, "c_m2.exr", "environment", 8, 4, 1);
}

static void lut_writes_a_table(void **state)
{
    const fixture *f = *state;
    assert_succeeds(run_iblkit(f, "lut -o lut.ktx2 --size 8 --for opengl"));
    assert_shape(f, "lut.ktx2", "image", 8, 8, 1);
}

static void the_bytes_do_not_depend_on_the_thread_count(void **state)
{
    const fixture *f = *state;
    write_sample(f, "in.hdr", 150, 3000);
    const int threads[] = {1, 2, 7};
    for (size_t i = 0; i < IBL_COUNT(threads); i++) {
        assert_succeeds(run_iblkit(f, "bake in.hdr -o %d --for all --dds --size 64 --threads %d",
                                   threads[i], threads[i]));
        assert_succeeds(run_shell(f, "test -s 1/babylon.dds && diff -r 1 %d", threads[i]));
    }
}

static double number_in(const fixture *f, const char *file, const char *key, size_t index)
{
    json_t *manifest = json_load_file(scratch_path(f, file).text, 0, NULL);
    const json_t *sun = json_object_get(manifest, "sun");
    const json_t *array = json_object_get(json_object_get(sun, key) ? sun : manifest, key);
    require(json_array_size(array) == 3, "%s has no %s", file, key);
    const double number = json_number_value(json_array_get(array, index));
    json_decref(manifest);
    return number;
}

static void an_extracted_sun_moves_to_the_manifest(void **state)
{
    const fixture *f = *state;
    assert_succeeds(run_iblkit(f, "sky -o in.exr --sun 0.6,0.8,0 --size 128"));
    assert_succeeds(run_iblkit(f, "bake in.exr -o whole --size 16"));
    assert_succeeds(run_iblkit(f, "bake in.exr -o split --size 16 --extract-sun --rotate 180"));
    assert_near(number_in(f, "split/manifest.json", "direction", 0), -0.6, 0.01);
    for (size_t c = 0; c < 3; c++) {
        const double whole = number_in(f, "whole/manifest.json", "mean", c);
        const double sun = number_in(f, "split/manifest.json", "irradiance", c) / (4 * IBL_PI);
        assert_true(sun > 0.1 * whole);
        assert_near(sun + number_in(f, "split/manifest.json", "mean", c), whole, 0.01 * whole);
    }

    write_sample(f, "overcast.hdr", 32, 1);
    assert_succeeds(run_iblkit(f, "bake overcast.hdr -o whole --size 16"));
    assert_exits(run_iblkit(f, "bake overcast.hdr -o split --size 16 --extract-sun"), 0, "no sun");
    assert_succeeds(run_shell(f, "grep -q '\"sun\": null' split/manifest.json && "
                                 "diff -r -x manifest.json whole split"));
}

static void replaced_values_are_counted(void **state)
{
    const fixture *f = *state;
    const test_path path = corpus_path("exr/BrightRingsNanInf.exr");
    const char *arguments = "--layout octahedral -o out --size 16";
    assert_exits(run_iblkit(f, "bake '%s' %s", path.text, arguments), 0, "NaN");
    assert_string_equal(run_iblkit(f, "bake '%s' %s --quiet", path.text, arguments).err, "");
}

static void a_16k_panorama_bakes_in_256_megabytes(void **state)
{
    const fixture *f = *state;
    if (IBLKIT_SANITIZED)
        skip();
    /* Black, unencoded pixels, which take no room on disk. `make bench` measures a real picture. */
    assert_succeeds(run_shell(f, "printf '#?RADIANCE\\n\\n-Y 8192 +X 16384\\n' >in.hdr && "
                                 "truncate -s +512M in.hdr"));
    const command_result result =
        run_iblkit(f, "bake in.hdr -o out --for gltf,filament --threads 8");
    assert_succeeds(result);
    assert_in_range(result.peak_kilobytes, 1, 256 * 1000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(sh_follows_the_target_and_the_edits),
        FIXTURE_TEST(every_layout_converts_and_reads_back),
        FIXTURE_TEST(filter_writes_the_levels_asked_for),
        FIXTURE_TEST(lut_writes_a_table),
        FIXTURE_TEST(the_bytes_do_not_depend_on_the_thread_count),
        FIXTURE_TEST(an_extracted_sun_moves_to_the_manifest),
        FIXTURE_TEST(replaced_values_are_counted),
        FIXTURE_TEST(a_16k_panorama_bakes_in_256_megabytes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
