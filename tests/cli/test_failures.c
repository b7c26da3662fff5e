#include "cli/sample.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void bad_input_is_refused_by_name_and_cause(void **state)
{
    const fixture *f = *state;
    write_sample(f, "good.hdr", 64, 1);
    write_sample(f, "good.exr", 64, 1);
    static const char *const cases[][2] = {
        {"rm -f bad", "No such file"},
        {": >bad", "empty"},
        {"head -c 3000 good.hdr >bad", "truncated"},
        {"head -c 3000 good.exr >bad", "truncated"},
        {"echo 'Dear reader' >bad", "not a"},
        {"printf '#?RADIANCE\\n\\n-Y 1000000 +X 2000000\\n' >bad", "32768"},
        {"printf '#?RADIANCE\\n\\n-Y 16384 +X 32768\\n' >bad", "truncated"},
        {"(printf '#?RADIANCE\\n\\n-Y 2 +X 7\\n'; head -c 56 /dev/zero) >bad", "layout"},
    };
    static const char *const commands[] = {"bake -o out", "filter -o out/a.ktx2",
                                           "convert -o out/a.exr", "sh"};
    for (size_t i = 0; i < IBL_COUNT(cases); i++) {
        assert_succeeds(run_shell(f, "%s", cases[i][0]));
        for (size_t c = 0; c < IBL_COUNT(commands); c++) {
            const command_result result = run_iblkit(f, "%s bad", commands[c]);
            assert_exits(result, 1, "iblkit: bad: ");
            assert_exits(result, 1, cases[i][1]);
            assert_string_equal(result.out, "");
            assert_false(exists(f, "out"));
        }
    }
    assert_exits(run_iblkit(f, "info absent"), 1, "absent: cannot open: No such file");
    assert_exits(run_iblkit(f, "info 'two\nlines'"), 1, "two?lines");
}

static void a_failed_run_leaves_older_outputs_as_they_were(void **state)
{
    const fixture *f = *state;
    write_sample(f, "old.hdr", 16, 1);
    write_sample(f, "new.hdr", 16, 2);
    assert_succeeds(run_iblkit(f, "bake old.hdr -o out --for filament,three --size 64"));
    assert_succeeds(run_shell(f, "cp -r out before && head -c 200 new.hdr >cut.hdr"));
    assert_exits(run_iblkit(f, "bake cut.hdr -o out --for filament,three"), 1, "cut.hdr");

    /* Like a disk that fills up: there is room for Filament's files, but not for three's. */
    assert_exits(run_shell(f, "ulimit -f 400; exec \"$IBLKIT_COMMAND\" bake new.hdr -o out "
                              "--for filament,three --size 64"),
                 1, "three.ktx2: cannot write: File too large");
    assert_succeeds(run_shell(f, "diff -r before out"));

    assert_succeeds(run_shell(f, "mkdir out/babylon.env before/babylon.env"));
    assert_exits(run_iblkit(f, "bake new.hdr -o out --for filament,babylon --size 16"), 1,
                 "babylon.env");
    assert_succeeds(run_shell(f, "diff -r before out"));
}

static void an_unwritable_output_is_reported(void **state)
{
    const fixture *f = *state;
    write_sample(f, "in.hdr", 16, 1);
    assert_succeeds(run_shell(f, "echo text >file && mkdir -m 555 locked"));
    assert_exits(run_iblkit(f, "bake in.hdr -o file --size 16"), 1, "file");
    assert_exits(run_iblkit(f, "lut -o file/lut.png --size 4"), 1, "Not a directory");
    if (geteuid() != 0)
        assert_exits(run_iblkit(f, "bake in.hdr -o locked --size 16"), 1, "Permission denied");
    assert_exits(run_iblkit(f, "sh in.hdr >/dev/full"), 1, "No space left");
}

static void an_output_never_replaces_its_input(void **state)
{
    const fixture *f = *state;
    write_sample(f, "three_atlas.hdr", 16, 1);
    assert_succeeds(run_shell(f, "cp three_atlas.hdr copy"));
    assert_exits(run_iblkit(f, "convert three_atlas.hdr -o ./three_atlas.hdr"), 1,
                 "it is an input");
    assert_exits(run_iblkit(f, "bake three_atlas.hdr -o . --for three-atlas --size 16"), 1,
                 "input");
    assert_succeeds(run_shell(f, "cmp three_atlas.hdr copy"));
}

static void an_interrupt_cancels_and_writes_nothing(void **state)
{
    const fixture *f = *state;
    write_sample(f, "in.hdr", 16, 1);
    assert_succeeds(run_shell(f, "mkfifo pipe"));
    size_t size;
    uint8_t *bytes = read_file(scratch_path(f, "in.hdr").text, &size);
    const pid_t process = start_shell(f, "exec \"$IBLKIT_COMMAND\" bake pipe -o out");
    const int pipe = open(scratch_path(f, "pipe").text, O_WRONLY); /* waits until it is at work */
    assert_int_equal(write(pipe, bytes, size), size);
    kill(process, SIGINT);
    close(pipe);
    free(bytes);
    assert_exits(finish_shell(f, process), 128 + SIGINT, "cancelled");
    assert_false(exists(f, "out"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(bad_input_is_refused_by_name_and_cause),
        FIXTURE_TEST(a_failed_run_leaves_older_outputs_as_they_were),
        FIXTURE_TEST(an_unwritable_output_is_reported),
        FIXTURE_TEST(an_output_never_replaces_its_input),
        FIXTURE_TEST(an_interrupt_cancels_and_writes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
