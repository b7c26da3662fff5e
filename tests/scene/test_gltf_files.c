/* Text as people save it, and the rule on the files that a scene refers to. */
#include "scene/gltf_file.h"

#include "support/command.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define ACCENTED "caf\xC3\xA9 \xE2\x9D\xA4"

static void make_folder(const gltf_file *file, const char *name)
{
    (void)mkdir(scratch_path(file->f, name).text, 0777);
}

static void write_buffer(const gltf_file *file, const char *name)
{
    write_file(scratch_path(file->f, name).text, file->binary, file->binary_size);
}

static void write_picture(const gltf_file *file, const char *name)
{
    ibl_buffer png = encode_png(file->context, (uint8_t[]){1, 2, 3, 4}, 1, 1);
    write_file(scratch_path(file->f, name).text, png.data, png.size);
    ibl_buffer_free(file->context, &png);
}

static void make_link(const gltf_file *file, const char *name, const char *target)
{
    assert_int_equal(symlink(target, scratch_path(file->f, name).text), 0);
}

static void use_picture(gltf_file *file, const char *uri)
{
    set(file, "images/0/uri", "'%s'", uri);
    set(file, "textures/0/source", "0");
    set(file, "materials/0/emissiveTexture/index", "0");
}

/* Saves the scene as "model/scene", with no extension, and opens it. */
static ibl_status open_with_buffer(gltf_file *file, const char *uri)
{
    make_folder(file, "model");
    pack_text(file, uri);
    const test_path path = scratch_path(file->f, "model/scene");
    write_file(path.text, file->bytes.data, file->bytes.size);
    return ibl_scene_open(file->context, path.text, &file->options, &file->scene);
}

static void uris_may_be_encoded_unicode_or_written_for_windows(void **state)
{
    gltf_file *file = *state;
    make_folder(file, "model");
    make_folder(file, "model/maps");
    write_buffer(file, "model/" ACCENTED " 100%.BIN");
    write_picture(file, "model/maps/" ACCENTED ".png");
    const char *const spellings[][2] = {
        {ACCENTED " 100%.BIN", "maps/" ACCENTED ".png"},
        {"caf%C3%A9%20%e2%9d%a4%20100%25.BIN", "./maps/caf\\u00e9%20\\u2764.png"},
        {"..\\model\\" ACCENTED " 100%.BIN", "maps\\\\" ACCENTED ".png"},
        {" " ACCENTED " 100%.BIN\r\n", "\\tmaps/\\n" ACCENTED ".png "}};
    for (int i = 0; i < 4; i++) {
        use_picture(file, spellings[i][1]);
        assert_ok(file->context, open_with_buffer(file, spellings[i][0]));
        assert_floats(file->scene->bounds.max, 1, 1, 0);
        assert_int_equal(file->scene->image_count, 1);
        assert_int_equal(file->scene->file_count, 2);
    }
}

static void a_file_named_twice_is_stored_once(void **state)
{
    gltf_file *file = *state;
    write_picture(file, "a.png");
    use_picture(file, "../a.png");
    set(file, "images/1/uri", "'../model/../a.png'");
    set(file, "textures/1/source", "1");
    set(file, "materials/0/normalTexture/index", "1");
    assert_ok(file->context, open_with_buffer(file, NULL));
    assert_int_equal(file->scene->image_count, 1);
}

static void a_large_buffer_is_read_to_its_end(void **state)
{
    gltf_file *file = *state;
    const size_t offset = (5 << 20) - 16, size = offset + file->binary_size;
    uint8_t *bytes = calloc(size, 1);
    memcpy(bytes + offset, file->binary, file->binary_size);
    write_file(scratch_path(file->f, "large.bin").text, bytes, size);
    free(bytes);
    set(file, "buffers/0/byteLength", "%zu", size);
    set(file, "bufferViews/0/byteOffset", "%zu", offset);
    assert_ok(file->context, open_with_buffer(file, "../large.bin"));
    assert_floats(geometry_of(file, 0)->positions, 0, 0, 0, 1, 0, 0, 0, 1, 0);
}

static void data_uris_of_every_length_decode(void **state)
{
    gltf_file *file = *state;
    for (int padding = 0; padding < 3; padding++) {
        set(file, PRIMITIVE "attributes/POSITION", "%d",
            ADD_FLOATS(file, "VEC3", 3, [8] = 1.1f + padding));
        memmove(file->binary + padding, file->binary + file->binary_size - 36, 36);
        file->binary_size = 36 + padding;
        set(file, "buffers/0/byteLength", "%d", 36 + padding);
        set(file, "bufferViews/1/byteOffset", "%d", padding);
        pack_text(file, NULL);
        assert_ok(file->context, load_packed(file));
        assert_true(file->scene->bounds.max[2] == 1.1f + padding);
        start_triangle(file);
    }
}

static void data_uris_may_have_escapes_line_breaks_or_no_base64(void **state)
{
    gltf_file *file = *state;
    set(file, "accessors/0", "{'bufferView':0,'type':'VEC3','componentType':5121,'count':3}");
    set(file, "bufferViews/0/byteLength", "9");
    set(file, "buffers/0/byteLength", "9");
    const char *const uris[] = {"data:application/gltf-buffer,%00%00%00A%fb%ff%00%00%00",
                                " DATA:;base64,AAAAQ\r\nfv%2FAAAA%3D"};
    for (int i = 0; i < 2; i++) {
        pack_text(file, uris[i]);
        assert_ok(file->context, load_packed(file));
        assert_floats(geometry_of(file, 0)->positions, 0, 0, 0, 65, 251, 255, 0, 0, 0);
    }
}

static ibl_status load_respelled(gltf_file *file, const char *start, const char *old,
                                 const char *replacement)
{
    pack_text(file, NULL);
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    (void)fputs(start, stream);
    const char *next = (const char *)file->bytes.data;
    for (const char *found; (found = strstr(next, old)); next = found + strlen(old))
        (void)fprintf(stream, "%.*s%s", (int)(found - next), next, replacement);
    (void)fputs(next, stream);
    (void)fclose(stream);
    free(file->bytes.data);
    file->bytes = (ibl_buffer){(uint8_t *)text, size};
    return load_packed(file);
}

static void text_as_windows_saves_it_loads_or_names_the_cause(void **state)
{
    gltf_file *file = *state;
    ibl_context *context = file->context;
    set(file, "nodes/0/name", "'" ACCENTED "'");
    assert_ok(context, load_respelled(file, "\xEF\xBB\xBF\r\n", "\n", "\r\n"));
    assert_string_equal(file->scene->nodes[0]->name, ACCENTED);
    assert_ok(context, load_respelled(file, "", "\"mesh\": 0", "\"mesh\": 0.0e0"));
    assert_refused(context, load_respelled(file, "", "\xC3\xA9", "\xE9"), IBL_ERROR_MALFORMED,
                   "the text is not UTF-8 at line 8");
    assert_refused(context, load_respelled(file, "", "\"2.0\"", "\"2.0\","), IBL_ERROR_MALFORMED,
                   "invalid JSON at line 4");
    assert_refused(context, load_respelled(file, "", "caf", "maps\\caf"), IBL_ERROR_MALFORMED,
                   "line 8, column 18: invalid escape");
    assert_refused(context, load_respelled(file, "\n// exported\n", "\n", "\n"),
                   IBL_ERROR_MALFORMED, "invalid JSON at line 2");
    assert_refused(context, load_respelled(file, "", "\"", "'"), IBL_ERROR_MALFORMED,
                   "invalid JSON at line 2");
    ibl_scene *scene = NULL;
    const char *const wide[] = {"\xFF\xFE{\0}\0", "\xFE\xFF\0\n\0{", "{\0}\0\n\0", "\0{\0}\0\n"};
    for (int i = 0; i < 4; i++)
        assert_refused(context, ibl_scene_from_bytes(context, wide[i], 6, NULL, &scene),
                       IBL_ERROR_UNSUPPORTED, "UTF-16");
}

static void repeated_keys_and_huge_numbers_read_as_in_javascript(void **state)
{
    gltf_file *file = *state;
    ibl_context *context = file->context;
    set(file, "nodes/0/name", "'\\\"100000000000000000000'");
    assert_ok(context, load_respelled(file, "", "\"mesh\": 0", "\"mesh\": 7, \"mesh\": 0"));
    assert_ok(context, load_respelled(file, "", "\"mesh\": 0",
                                      "\"translation\": [-250000000000000000000, "
                                      "0.1000000000000000000001, 1000000000000000000000e-21]"));
    const float *moved = file->scene->nodes[0]->rest.translation;
    assert_true(moved[0] == -2.5e20f && moved[1] == 0.1f && moved[2] == 1);
    assert_string_equal(file->scene->nodes[0]->name, "\"100000000000000000000");

    set(file, "cameras/0", "{'type':'perspective','perspective':{'yfov':1,'zfar':1e308}}");
    set(file, "extensions/KHR_lights_punctual/lights/0", "{'type':'point','range':1e308}");
    assert_true(load(file)->cameras[0]->far_plane == 0 && file->scene->lights[0]->range == 0);
}

static void text_over_the_limit_is_refused_unread(void **state)
{
    gltf_file *file = *state;
    const test_path path = scratch_path(file->f, "huge.gltf");
    write_file(path.text, "{\"", 2);
    assert_int_equal(truncate(path.text, (off_t)1 << 32), 0);
    assert_refused(file->context, ibl_scene_open(file->context, path.text, NULL, &file->scene),
                   IBL_ERROR_LIMIT, "4 GiB");
}

static void missing_and_short_files_are_named(void **state)
{
    gltf_file *file = *state;
    assert_refused(file->context, open_with_buffer(file, "gone.bin"), IBL_ERROR_IO,
                   "model/scene: buffers[0].uri: gone.bin: cannot open: No such file");
    write_file(scratch_path(file->f, "model/short.bin").text, file->binary, 35);
    assert_refused(file->context, open_with_buffer(file, "short.bin"), IBL_ERROR_MALFORMED,
                   "short.bin: the file is truncated: it has 35 bytes of 36");
    use_picture(file, "gone.png");
    assert_refused(file->context, open_with_buffer(file, NULL), IBL_ERROR_IO,
                   "images[0].uri: gone.png: cannot open");
}

static void only_relative_paths_are_followed(void **state)
{
    gltf_file *file = *state;
    write_buffer(file, "a.bin");
    const test_path absolute = scratch_path(file->f, "a.bin");
    char url[TEST_PATH_SIZE + 8], encoded[TEST_PATH_SIZE + 8];
    (void)snprintf(url, sizeof url, "file://%s", absolute.text);
    (void)snprintf(encoded, sizeof encoded, "%%2F%s", absolute.text + 1);
    const char *const uris[] = {absolute.text, url,       encoded,
                                "C:\\a.bin",   "\\a.bin", "made-up:a.bin"};
    for (size_t i = 0; i < sizeof uris / sizeof *uris; i++)
        assert_refused(file->context, open_with_buffer(file, uris[i]), IBL_ERROR_UNSUPPORTED,
                       "only by relative path");
    assert_refused(file->context, open_with_buffer(file, "../a.bin%00.bin"), IBL_ERROR_MALFORMED,
                   "is not a usable path");
}

static void only_regular_files_of_the_expected_kind_are_read(void **state)
{
    gltf_file *file = *state;
    ibl_context *context = file->context;
    make_folder(file, "folder.bin");
    assert_int_equal(mkfifo(scratch_path(file->f, "pipe.bin").text, 0600), 0);
    write_buffer(file, "notes.txt");
    make_link(file, "link.bin", "notes.txt");
    assert_refused(context, open_with_buffer(file, "../folder.bin"), IBL_ERROR_IO, "not a regular");
    assert_refused(context, open_with_buffer(file, "../pipe.bin"), IBL_ERROR_IO, "not a regular");
    assert_refused(context, open_with_buffer(file, "../notes.txt"), IBL_ERROR_UNSUPPORTED, ".bin");
    assert_refused(context, open_with_buffer(file, "../link.bin"), IBL_ERROR_UNSUPPORTED,
                   "links to");
    use_picture(file, "../notes.txt");
    assert_refused(context, open_with_buffer(file, NULL), IBL_ERROR_UNSUPPORTED, "is not a PNG");
}

static void a_root_confines_files_to_a_folder(void **state)
{
    gltf_file *file = *state;
    make_folder(file, "model");
    make_folder(file, "model-2");
    write_buffer(file, "model/inside.bin");
    write_buffer(file, "model-2/outside.bin");
    write_picture(file, "outside.png");
    make_link(file, "model/link.bin", "../model-2/outside.bin");
    make_link(file, "model/up", "..");
    assert_ok(file->context, open_with_buffer(file, "link.bin"));

    const test_path root = scratch_path(file->f, "model/");
    file->options.root = root.text;
    assert_ok(file->context, open_with_buffer(file, "../model/inside.bin"));
    const char *const escapes[] = {"../model-2/outside.bin", "%2E%2E%5Cmodel-2/outside.bin",
                                   "link.bin", "up/model-2/outside.bin"};
    for (int i = 0; i < 4; i++)
        assert_refused(file->context, open_with_buffer(file, escapes[i]), IBL_ERROR_IO,
                       "lies outside the root folder");
    use_picture(file, "../outside.png");
    assert_refused(file->context, open_with_buffer(file, NULL), IBL_ERROR_IO, "outside the root");
}

static void each_command_keeps_to_its_root(void **state)
{
    gltf_file *file = *state;
    write_buffer(file, "a.bin");
    assert_ok(file->context, open_with_buffer(file, "../a.bin"));
    assert_succeeds(run_iblkit(file->f, "info model/scene --root ."));
    const char *const commands[] = {"info", "render -o a.png", "probe --at 0,0,1 -o probes"};
    for (int i = 0; i < 3; i++)
        assert_exits(run_iblkit(file->f, "%s model/scene --root model", commands[i]), 1,
                     "model/scene: buffers[0].uri: ../a.bin: lies outside the root folder model");
}

static void any_allocation_may_fail_while_files_are_read(void **state)
{
    gltf_file *file = *state;
    write_buffer(file, "a.bin");
    write_picture(file, "a.png");
    use_picture(file, "../a.png");
    assert_ok(file->context, open_with_buffer(file, "../a.bin"));
    test_path path = scratch_path(file->f, "model/scene");
    sweep_allocation_failures(file->f, open_and_destroy, path.text);
}

static void a_scene_in_memory_finds_files_only_in_a_given_folder(void **state)
{
    gltf_file *file = *state;
    write_buffer(file, "a.bin");
    pack_text(file, "a.bin");
    assert_refused(file->context, load_packed(file), IBL_ERROR_IO, "has no folder");
    file->options.folder = file->f->folder;
    assert_ok(file->context, load_packed(file));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GLTF_TEST(uris_may_be_encoded_unicode_or_written_for_windows),
        GLTF_TEST(a_file_named_twice_is_stored_once),
        GLTF_TEST(a_large_buffer_is_read_to_its_end),
        GLTF_TEST(data_uris_of_every_length_decode),
        GLTF_TEST(text_as_windows_saves_it_loads_or_names_the_cause),
        GLTF_TEST(data_uris_may_have_escapes_line_breaks_or_no_base64),
        GLTF_TEST(repeated_keys_and_huge_numbers_read_as_in_javascript),
        GLTF_TEST(text_over_the_limit_is_refused_unread),
        GLTF_TEST(missing_and_short_files_are_named),
        GLTF_TEST(only_relative_paths_are_followed),
        GLTF_TEST(only_regular_files_of_the_expected_kind_are_read),
        GLTF_TEST(a_root_confines_files_to_a_folder),
        GLTF_TEST(each_command_keeps_to_its_root),
        GLTF_TEST(any_allocation_may_fail_while_files_are_read),
        GLTF_TEST(a_scene_in_memory_finds_files_only_in_a_given_folder),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
