/* What a build with no third-party library can and cannot do. */
#include "support/textures.h"

static void ktx_dds_and_radiance_round_trip(void **state)
{
    const fixture *f = *state;
    ibl_texture cube = direction_texture(f->context, IBL_LAYOUT_CUBE, 16, 1);
    const char *const names[] = {"a.ktx2", "a.ktx", "a.dds", "a.hdr"};
    for (size_t i = 0; i < 4; i++) {
        const test_path path = scratch_path(f, names[i]);
        assert_ok(f->context, ibl_texture_save(f->context, &cube, path.text, NULL));
        assert_file_shows_directions(f->context, path.text);
    }
    ibl_texture_free(f->context, &cube);
}

static void env_exr_and_png_are_written_but_not_read(void **state)
{
    ibl_context *context = ((fixture *)*state)->context;
    ibl_texture cube = direction_texture(context, IBL_LAYOUT_CUBE, 1, 1);
    const ibl_container containers[] = {IBL_CONTAINER_ENV, IBL_CONTAINER_EXR, IBL_CONTAINER_PNG};
    for (size_t i = 0; i < 3; i++) {
        ibl_buffer file;
        assert_ok(context,
                  ibl_texture_save_to_buffer(
                      context, &cube, &(ibl_save_options){.container = containers[i]}, &file));
        assert_file_refused(context, file.data, file.size, IBL_ERROR_UNSUPPORTED, "leaves out");
        ibl_buffer_free(context, &file);
    }
    ibl_texture_free(context, &cube);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(ktx_dds_and_radiance_round_trip),
        FIXTURE_TEST(env_exr_and_png_are_written_but_not_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
