#include "cli/sample.h"

#include <string.h>

static void wrong_arguments_are_usage_errors(void **state)
{
    const fixture *f = *state;
    write_sample(f, "in.hdr", 8, 1);
    static const char *const cases[][2] = {
        {"", "a command is missing"},
        {"roast in.hdr", "unknown command 'roast'"},
        {"bake in.hdr", "--output is missing"},
        {"bake -o out", "an input is missing"},
        {"bake in.hdr -o", "-o needs a value"},
        {"bake in.hdr -o ''", "expected DIR"},
        {"bake in.hdr -o out --fast", "unknown option --fast"},
        {"bake in.hdr -o out -x", "unknown option -x"},
        {"bake in.hdr -o out --quiet=yes", "takes no value"},
        {"bake in.hdr -o out --for unity", "one of all, gltf"},
        {"bake in.hdr -o out --for three,", "one of all, gltf"},
        {"bake in.hdr -o out --format png", "one of rgba16f"},
        {"bake in.hdr -o out --for three --format bc6h", "three cannot load bc6h"},
        {"bake in.hdr -o out --size 0", "from 16 to 4096"},
        {"bake in.hdr -o out --size 100", "power of two"},
        {"bake in.hdr -o out --size 64px", "whole number"},
        {"bake in.hdr -o out --size 4294967552", "whole number"},
        {"bake in.hdr -o out --threads -1", "whole number"},
        {"bake in.hdr -o out --rotate nan", "a number"},
        {"bake in.hdr -o out --exposure 1,5", "a number"},
        {"bake in.hdr -o out --clamp 0", "above 0"},
        {"bake in.hdr -o out --device tpu", "one of cpu, gpu"},
        {"bake in.hdr -o out --layout sphere", "one of panorama"},
        {"filter in.hdr -o out.ktx2 --lobe phong", "one of ggx"},
        {"filter in.hdr -o out.ktx2 --roughness 0,,1", "from 0 to 1"},
        {"filter in.hdr -o out.ktx2 --roughness 0,1.5", "from 0 to 1"},
        {"filter in.hdr -o out.ktx2 --size 2 --roughness 0,0.5,1", "levels"},
        {"filter in.hdr in.hdr -o out.ktx2", "unexpected argument"},
        {"convert in.hdr -o out.tiff", "out.tiff"},
        {"convert in.hdr -o out.hdr --format bc6h", "bc6h"},
        {"convert in.hdr -o out.env", "bake --for babylon"},
        {"sh in.hdr --window maybe", "one of auto, off"},
        {"lut -o out.png --for all", "one of gltf"},
    };
    for (size_t i = 0; i < IBL_COUNT(cases); i++)
        assert_exits(run_iblkit(f, "%s", cases[i][0]), 2, cases[i][1]);
    assert_string_equal(run_shell(f, "ls").out, "in.hdr\n");
}

static void the_case_of_values_does_not_matter(void **state)
{
    const fixture *f = *state;
    write_sample(f, "in.hdr", 8, 1);
    assert_succeeds(run_iblkit(f, "bake in.hdr -o a --size 16 --for bevy,three --format rgba16f"));
    assert_succeeds(
        run_iblkit(f, "bake -o b --size=16 --for BEVY --for Three --format RGBA16F in.hdr"));
    assert_succeeds(run_shell(f, "diff -r a b"));
}

static void help_has_examples_and_every_option(void **state)
{
    const fixture *f = *state;
    static const char *const cases[][2] = {
        {"--help", "iblkit bake studio.hdr"}, {"--help", "  probe "},
        {"bake --help", "--rotate DEG"},      {"help filter", "ggx, charlie, lambert"},
        {"--version", "iblkit 0."},           {"--manual", ".SS iblkit bake"},
        {"--fish-completion", "-l lobe"},     {"--zsh-completion", ":lobe:(ggx charlie lambert)"},
    };
    for (size_t i = 0; i < IBL_COUNT(cases); i++) {
        const command_result result = run_iblkit(f, "%s", cases[i][0]);
        assert_succeeds(result);
        require(strstr(result.out, cases[i][1]), "%s lacks %s", cases[i][0], cases[i][1]);
    }
}

static void bash_completes_commands_options_and_values(void **state)
{
    const command_result result = run_shell(
        *state, "\"$IBLKIT_COMMAND\" --bash-completion >completions && bash -c '. ./completions; "
                "try() { COMP_WORDS=(\"$@\"); COMP_CWORD=$(($# - 1)); "
                "_iblkit iblkit \"${@: -1}\" \"${@: -2:1}\"; echo \"${COMPREPLY[*]}\"; }; "
                "try iblkit fi; try iblkit bake --ro; try iblkit bake --for thr'");
    assert_string_equal(result.out, "filter\n--rotate\nthree three-atlas\n");
}

static void long_work_shows_a_bar_on_a_terminal(void **state)
{
    const fixture *f = *state;
    write_sample(f, "in.hdr", 8, 1);
    /* The input arrives late through a pipe, and `script` supplies the terminal. */
    const command_result result = run_shell(
        f, "mkfifo pipe; (exec >pipe; sleep 0.6; cat in.hdr) & "
           "script -qec '\"$IBLKIT_COMMAND\" bake pipe -o out --size 16' /dev/null </dev/null");
    assert_succeeds(result);
    require(strstr(result.out, "% reading"), "no bar in: %s", result.out);
    assert_string_equal(strrchr(result.out, '\r'), "\r\033[K"); /* which erases it */
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(wrong_arguments_are_usage_errors),
        FIXTURE_TEST(the_case_of_values_does_not_matter),
        FIXTURE_TEST(help_has_examples_and_every_option),
        FIXTURE_TEST(long_work_shows_a_bar_on_a_terminal),
        FIXTURE_TEST(bash_completes_commands_options_and_values),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
