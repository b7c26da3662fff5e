#include "cli/sample.h"

#include <stdio.h>

#define SMALL "--for filament --size 16"

static void assert_baked_from(const fixture *f, const char *folder, const char *input)
{
    assert_succeeds(run_iblkit(f, "bake '%s' -o alone " SMALL, input));
    assert_succeeds(run_shell(f, "diff -r alone '%s'", folder));
}

static void a_bad_file_is_reported_and_the_rest_are_baked(void **state)
{
    const fixture *f = *state;
    for (int i = 1; i <= 12; i++) {
        char name[32];
        (void)snprintf(name, sizeof name, "in/%d.hdr", i);
        write_sample(f, name, 16, (float)i);
    }
    assert_succeeds(run_shell(f, "cd in && echo >5.hdr && echo >notes.txt && echo >._1.hdr && "
                                 "mv 7.hdr 'sí ❤.v2.HDR' && mkdir older.hdr"));
    assert_exits(run_iblkit(f, "bake in/ -o out --threads 3 " SMALL), 1, "in/5.hdr: ");
    assert_string_equal(run_shell(f, "ls out/*/manifest.json | wc -l").out, "11\n");
    assert_baked_from(f, "out/12", "in/12.hdr");
    assert_baked_from(f, "out/sí ❤.v2", "in/sí ❤.v2.HDR");
}

static void inputs_with_one_stem_get_separate_folders(void **state)
{
    const fixture *f = *state;
    static const char *const cases[][2] = {{"a/day.hdr", "out/day"},
                                           {"b/day.hdr", "out/day-3"},
                                           {"Day.exr", "out/Day-4"},
                                           {"day-2.hdr", "out/day-2"},
                                           {"...hdr", "out/hdr"}};
    for (size_t i = 0; i < IBL_COUNT(cases); i++)
        write_sample(f, cases[i][0], 16, (float)i + 1);
    assert_succeeds(run_iblkit(f, "bake a/day.hdr b Day.exr day-2.hdr ...hdr -o out " SMALL));
    for (size_t i = 0; i < IBL_COUNT(cases); i++)
        assert_baked_from(f, cases[i][1], cases[i][0]);
}

static void six_faces_are_one_input_among_others(void **state)
{
    const fixture *f = *state;
    write_sample(f, "day.hdr", 16, 1);
    assert_succeeds(run_iblkit(f, "convert day.hdr -o in/room.hdr --to six-files"));
    assert_succeeds(run_iblkit(f, "lut -o in/preview.png --size 4"));
    assert_succeeds(run_iblkit(f, "bake in -o one " SMALL));
    assert_baked_from(f, "one", "in/room_ny.hdr");
    assert_succeeds(run_shell(f, "mv day.hdr in && rm in/preview.png"));
    assert_succeeds(run_iblkit(f, "bake in -o out " SMALL));
    assert_string_equal(run_shell(f, "ls out").out, "day\nroom_px\n");
}

static void no_bake_overwrites_another_input(void **state)
{
    const fixture *f = *state;
    write_sample(f, "day.hdr", 16, 1);
    write_sample(f, "night.hdr", 16, 2);
    assert_succeeds(run_iblkit(f, "convert night.hdr -o room.hdr --to six-files"));
    /* How the other input comes to lie where day.hdr's atlas would go, and its operand. */
    static const char *const cases[][2] = {{"cp night.hdr", "out/day/three_atlas.hdr"},
                                           {"ln night.hdr", "night.hdr"},
                                           {"ln -s ../../night.hdr", "night.hdr"},
                                           {"ln -s ../../room_nz.hdr", "room_px.hdr"}};
    for (size_t i = 0; i < 2 * IBL_COUNT(cases); i++) {
        assert_succeeds(run_shell(f,
                                  "rm -rf out new && mkdir -p out/day && %s out/day/three_atlas.hdr"
                                  " && cp out/day/three_atlas.hdr before",
                                  cases[i / 2][0]));
        assert_exits(run_iblkit(f, "bake day.hdr %s -o %s --for three-atlas --size 16",
                                cases[i / 2][1], i % 2 ? "new/../out" : "out"),
                     1, "it is an input");
        assert_succeeds(run_shell(f, "cmp before out/day/three_atlas.hdr"));
    }
}

static void a_missing_gpu_is_reported_once(void **state)
{
    const fixture *f = *state;
    write_sample(f, "day.hdr", 16, 1);
    assert_succeeds(run_shell(f, "mkdir in && for i in $(seq 12); do cp day.hdr in/$i.hdr; done"));
    assert_exits(run_shell(f, "VK_DRIVER_FILES=none.json VK_ICD_FILENAMES=none.json "
                              "$IBLKIT_COMMAND bake in -o out --device gpu --threads 2"),
                 1, "no usable GPU");
    assert_false(exists(f, "out"));
}

static void a_folder_without_images_is_refused(void **state)
{
    const fixture *f = *state;
    assert_succeeds(run_shell(f, "mkdir in && echo >in/notes.txt"));
    assert_exits(run_iblkit(f, "bake in -o out"), 1, "in: holds no images");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(a_bad_file_is_reported_and_the_rest_are_baked),
        FIXTURE_TEST(inputs_with_one_stem_get_separate_folders),
        FIXTURE_TEST(six_faces_are_one_input_among_others),
        FIXTURE_TEST(no_bake_overwrites_another_input),
        FIXTURE_TEST(a_missing_gpu_is_reported_once),
        FIXTURE_TEST(a_folder_without_images_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
