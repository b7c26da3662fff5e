/* Layers, packages, the files that a stage may open, damage, and the corpus. */
#include "usd/stages.h"

#include "iblkit/render.h"
#include "splat/capture.h"
#include "support/command.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define PART "#usda 1.0\n(defaultPrim = 'part')\n def Cube 'part' {}\n"

static void check_path(const fixture *f, const char *path, const ibl_scene_options *options,
                       const char *words)
{
    need_openusd();
    ibl_scene *scene = NULL;
    assert_refused(f->context, ibl_scene_open(f->context, path, options, &scene),
                   IBL_ERROR_MALFORMED, words);
}

static void check_stage(const fixture *f, const char *text, const char *words)
{
    check_path(f, write_layer(f, "bad.usda", text).text, NULL, words);
}

static void names_each_reference_that_is_not_resolved(void **state)
{
    const fixture *f = *state;
    char text[2 * TEST_PATH_SIZE];
    (void)snprintf(
        text, sizeof text,
        "#usda 1.0\n(subLayers = [@no layer.usda@])\n"
        "def 'a' (references = @part.usda@) {}\n def 'b' (payload = @no payload.usd@) {}\n"
        "def 'c' (references = @part.usda@</NoPrim>) {}\n def 'd' (references = @%s@) {}\n"
        "def 'e' (references = @pipe.usda@) {}\n"
        "def Cube 'f' { rel material:binding = </NoLook> }\n",
        write_layer(f, "part.usda", PART).text);
    assert_int_equal(mkfifo(scratch_path(f, "pipe.usda").text, 0600), 0);
    ibl_scene *scene = open_stage(f, text);
    assert_int_equal(scene->triangle_count, 24);
    static const char *const names[] = {"no layer.usda", "no payload.usd", "/NoPrim",
                                        "pipe.usda",     "/NoLook",        "not a relative path"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        require(has_warning(scene, names[i]), "no warning has %s", names[i]);
    assert_int_equal(scene->file_count, 1);
    assert_string_equal(scene->files[0], scratch_path(f, "part.usda").text);
    ibl_scene_destroy(f->context, scene);
}

static void keeps_references_inside_the_root(void **state)
{
    const fixture *f = *state;
    const test_path root = scratch_path(f, "inner");
    assert_int_equal(mkdir(root.text, 0700), 0);
    (void)write_layer(f, "part.usda", PART);
    const test_path path =
        write_layer(f, "inner/stage.usda", METRES "def 'a' (references = @../part.usda@) {}\n");
    check_path(f, path.text, &(ibl_scene_options){.root = root.text}, "outside the root");
    ibl_scene *scene = NULL;
    const ibl_scene_options wide = {.root = f->folder};
    assert_ok(f->context, ibl_scene_open(f->context, path.text, &wide, &scene));
    assert_int_equal(scene->triangle_count, 12);
    ibl_scene_destroy(f->context, scene);
}

static void reads_windows_text_under_any_name_and_from_memory(void **state)
{
    const fixture *f = *state;
    (void)write_layer(f, "part.usda", "\xef\xbb\xbf" PART);
    const char text[] = "\xef\xbb\xbf#usda 1.0\r\ndef \"a\" (references = @.\\part.usda@) {}\r\n";
    ibl_scene *scene = open_layer(f, write_layer(f, "sc\xc3\xa8ne [1].txt", text).text);
    assert_int_equal(scene->triangle_count, 12);
    ibl_scene_destroy(f->context, scene);
    for (int has_folder = 0; has_folder < 2; has_folder++) {
        const ibl_scene_options options = {.folder = has_folder ? f->folder : NULL};
        assert_ok(f->context,
                  ibl_scene_from_bytes(f->context, text, strlen(text), &options, &scene));
        assert_int_equal(scene->triangle_count, 12 * has_folder);
        ibl_scene_destroy(f->context, scene);
    }
}

static void reads_a_package_and_refuses_a_bad_one(void **state)
{
    const fixture *f = *state;
    const char stage[] = "#usda 1.0\ndef \"a\" (references = @parts/b.usda@</b>) {}\n";
    const char part[] = "#usda 1.0\ndef Cube \"b\" {}\n";
    zip_entry entries[] = {{"a.usda", stage, strlen(stage), false},
                           {"parts/b.usda", part, strlen(part), false}};
    const test_path path = scratch_path(f, "a.usdz");
    write_zip(path.text, entries, 2);
    ibl_scene *scene = open_layer(f, path.text);
    assert_int_equal(scene->triangle_count, 12);
    ibl_scene_destroy(f->context, scene);

    size_t size = 0;
    uint8_t *bytes = read_file(path.text, &size);
    write_file(path.text, bytes, size - 30);
    free(bytes);
    check_path(f, path.text, NULL, "truncated");
    entries[1].deflated = true;
    write_zip(path.text, entries, 2);
    check_path(f, path.text, NULL, "parts/b.usda is compressed");
    entries[1].name = "../b.usda";
    write_zip(path.text, entries, 2);
    check_path(f, path.text, NULL, "../b.usda leaves the archive");
}

static void refuses_damaged_stages(void **state)
{
    check_stage(*state, METRES "def Mesh 'm' {\n point3f[] points = [(0, 0",
                "truncated or damaged: line 4");
    check_stage(*state, "PXR-USDC and nothing more", "truncated or damaged");
    check_stage(*state,
                METRES
                "def Mesh 'm' {\n point3f[] points = [(0,0,0)]\n"
                " int[] faceVertexCounts = [2000000000]\n int[] faceVertexIndices = [0,0,0] }\n",
                "/m: faceVertexCounts[0] runs past");
    check_stage(*state,
                METRES "def Mesh 'm' {\n point3f[] points = [(0,0,0)]\n"
                       " int[] faceVertexCounts = [3]\n int[] faceVertexIndices = [0,-1,0] }\n",
                "faceVertexIndices[1] is -1");
    check_stage(*state,
                METRES "def PointInstancer 'p' { rel prototypes = </p>\n int[] protoIndices = [0]\n"
                       " point3f[] positions = [(0,0,0)] }\n",
                "instances itself");
}

/* Each of twelve levels has ten copies of the one before. */
static void write_nesting(const fixture *f, const char *format)
{
    char text[32768] = "#usda 1.0\n def 'all' (references = </level12>) {}\n"
                       "class 'level0' { def Cube 'c' {} }\n";
    size_t size = strlen(text);
    for (int level = 1; level <= 12; level++) {
        size += (size_t)sprintf(text + size, "class 'level%d' {\n", level);
        for (int copy = 0; copy < 10; copy++)
            size += (size_t)sprintf(text + size, format, copy, level - 1);
        size += (size_t)sprintf(text + size, "}\n");
    }
    (void)write_layer(f, "nested.usda", text);
}

static void refuses_a_trillion_nested_instances(void **state)
{
    write_nesting(*state, "def 'c%d' (instanceable = true; references = </level%d>) {}\n");
    check_path(*state, scratch_path(*state, "nested.usda").text, NULL, "over the limit");
    write_nesting(*state, "def PointInstancer 'c%d' { rel prototypes = </level%d>\n"
                          " int[] protoIndices = [0]\n point3f[] positions = [(0,0,0)] }\n");
    check_path(*state, scratch_path(*state, "nested.usda").text, NULL, "over the limit");
}

/* Each that moves becomes nodes of its own: here 4^13 times. */
static void counts_moving_instances_before_it_writes_them(void **state)
{
    char text[8192] = "#usda 1.0\n def 'all' (references = </level13>) {}\n"
                      "class 'level0' { def Cube 'c' {} }\n";
    for (int level = 1; level <= 13; level++)
        (void)sprintf(text + strlen(text),
                      "class 'level%d' {\n def PointInstancer 'c' { rel prototypes = </level%d>\n"
                      " int[] protoIndices = [0,0,0,0]\n point3f[] positions.timeSamples = {\n"
                      " 0: [(0,0,0),(0,0,1),(0,0,2),(0,0,3)], 1: [(1,0,0),(1,0,1),(1,0,2),(1,0,3)]"
                      "}\n}\n}\n",
                      level, level - 1);
    check_path(*state, write_layer(*state, "moving.usda", text).text, NULL, "16,777,216 prims");
}

static void stops_a_composition_that_outgrows_memory(void **state)
{
    write_nesting(*state, "def 'c%d' (references = </level%d>) {}\n");
    char script[2 * TEST_PATH_SIZE];
    (void)snprintf(script, sizeof script, "#!/bin/sh\nulimit -d 200000\nexec '%s' \"$@\"\n",
                   getenv("IBLKIT_USD"));
    write_file(scratch_path(*state, "capped").text, script, strlen(script));
    assert_exits(
        run_shell(*state, "chmod +x capped; IBLKIT_USD=./capped $IBLKIT_COMMAND info nested.usda"),
        1, "memory");
}

static const fixture *corpus_fixture; /* nftw passes no data */

static int render_file(const char *path, const struct stat *facts, int kind, struct FTW *walk)
{
    (void)facts;
    const char *name = path + walk->base;
    if (kind != FTW_F || !strstr(name, ".usd") || strcmp(name, "mtl.usda") == 0)
        return 0;
    ibl_context *context = corpus_fixture->context;
    ibl_scene *scene = open_layer(corpus_fixture, path);
    const bool is_faulty = strstr(path, "reference_prim_in") || strstr(name, "normalsTypes");
    require((scene->warning_count > 0) == is_faulty, "%s has %u warnings", path,
            scene->warning_count);
    const ibl_render_options options = {32, 32, .background = IBL_BACKGROUND_TRANSPARENT};
    ibl_texture picture;
    assert_ok(context, ibl_render(context, scene, NULL, &options, &picture));
    float coverage = 0;
    for (size_t i = 0; i < (size_t)32 * 32; i++)
        coverage += ((const float *)picture.levels[0].pixels)[4 * i + 3];
    require(coverage > 10, "%s covers %g pixels", path, coverage);
    ibl_texture_free(context, &picture);
    ibl_scene_destroy(context, scene);
    return 0;
}

static void renders_the_corpus(void **state)
{
    corpus_fixture = *state;
    need_openusd();
    assert_int_equal(nftw(corpus_path("usd").text, render_file, 16, 0), 0);
}

static void refuses_a_truncated_crate(void **state)
{
    size_t size = 0;
    need_openusd();
    uint8_t *bytes = read_file(corpus_path("usd/RiggedSimple.usdc").text, &size);
    for (size_t length = size - 1; length > 8; length = length * 2 / 5) {
        write_file(scratch_path(*state, "cut.usdc").text, bytes, length);
        check_path(*state, scratch_path(*state, "cut.usdc").text, NULL, "damaged");
    }
    free(bytes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(names_each_reference_that_is_not_resolved),
        FIXTURE_TEST(keeps_references_inside_the_root),
        FIXTURE_TEST(reads_windows_text_under_any_name_and_from_memory),
        FIXTURE_TEST(reads_a_package_and_refuses_a_bad_one),
        FIXTURE_TEST(refuses_damaged_stages),
        FIXTURE_TEST(refuses_a_trillion_nested_instances),
        FIXTURE_TEST(counts_moving_instances_before_it_writes_them),
        FIXTURE_TEST(stops_a_composition_that_outgrows_memory),
        FIXTURE_TEST(renders_the_corpus),
        FIXTURE_TEST(refuses_a_truncated_crate),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
