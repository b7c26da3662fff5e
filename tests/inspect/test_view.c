/* The command's side of the viewer. tests/web checks what the page shows. */
#include "inspect/room.h"

#include <stdlib.h>
#include <string.h>

static void sources_and_baked_files_alike_give_a_page(void **state)
{
    const fixture *f = *state;
    write_room(f, "room.hdr", false);
    assert_succeeds(run_iblkit(f, "bake room.hdr -o out --for all --dds --size 16"));
    assert_succeeds(run_iblkit(f, "filter room.hdr -o flat.ktx2 --to octahedral --size 32"));
    static const char *const inputs[] = {
        "room.hdr --size 16",    "room.hdr --size 16 --for three-atlas",
        "out --for bevy",        "room.hdr --size 16 --lobe charlie --roughness 0.5,1",
        "out/babylon.env",       "out/filament_ibl.ktx --rotate 30",
        "out/three_atlas.hdr",   "flat.ktx2",
        "out/gltf_lambert.ktx2", "sky --elevation 20 --size 16"};
    for (size_t i = 0; i < IBL_COUNT(inputs); i++) {
        assert_succeeds(run_iblkit(f, "view %s -o page.html", inputs[i]));
        size_t size;
        char *page = (char *)read_file(scratch_path(f, "page.html").text, &size);
        require(strstr(page, "\"levels\": [") && strstr(page, "</html>"), "%s", inputs[i]);
        free(page);
    }
}

static void bad_requests_leave_no_page(void **state)
{
    const fixture *f = *state;
    write_sample(f, "in.hdr", 8, 1);
    assert_succeeds(run_shell(f, "head -c 200 in.hdr >cut.hdr; cp in.hdr in.html"));
    assert_exits(run_iblkit(f, "view in.hdr"), 2, "--output is missing");
    assert_exits(run_iblkit(f, "view in.hdr -o page.png"), 2, ".html");
    assert_exits(run_iblkit(f, "view in.hdr -o page.html --size 2048"), 2, "1024");
    assert_exits(run_iblkit(f, "view in.hdr -o page.html --size 100"), 2, "power of two");
    assert_exits(run_iblkit(f, "view absent.hdr -o page.html"), 1, "absent.hdr");
    assert_exits(run_iblkit(f, "view cut.hdr -o page.html"), 1, "cut.hdr");
    assert_exits(run_iblkit(f, "view in.html -o in.html --size 16"), 1, "in.html");
    assert_false(exists(f, "page.html"));
    assert_succeeds(run_shell(f, "cmp in.hdr in.html"));
}

static ibl_status view(ibl_context *context, void *path)
{
    ibl_buffer page;
    const ibl_view_options options = {.meaning = {.roughness = (float[]){1}, 1}, .size = 2};
    const ibl_status status = ibl_view_file(context, path, &options, &page, NULL);
    ibl_buffer_free(context, &page);
    return status;
}

static void a_lack_of_memory_is_reported(void **state)
{
    fixture *f = *state;
    write_sample(f, "in.hdr", 4, 1);
    assert_succeeds(run_iblkit(f, "filter in.hdr -o b.ktx2 --size 2 --roughness 0,1"));
    sweep_allocation_failures(f, view, scratch_path(f, "in.hdr").text);
    sweep_allocation_failures(f, view, scratch_path(f, "b.ktx2").text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(sources_and_baked_files_alike_give_a_page),
        FIXTURE_TEST(bad_requests_leave_no_page),
        FIXTURE_TEST(a_lack_of_memory_is_reported),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
