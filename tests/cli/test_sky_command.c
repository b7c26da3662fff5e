#include "cli/sample.h"

enum { CONSTANT, Y, Z, X };

static void any_size_and_layout_holds_the_same_light(void **state)
{
    const fixture *f = *state;
    assert_succeeds(run_iblkit(f, "sky -o panorama.exr --size 128"));
    assert_succeeds(run_iblkit(f, "sky -o cube.ktx2 --size 100 --format rgba32f"));
    const ibl_sh direct = sh_from(f, "sky"), panorama = sh_from(f, "panorama.exr"),
                 cube = sh_from(f, "cube.ktx2");
    assert_sh_near(&panorama, &direct, 0.02);
    assert_sh_near(&cube, &direct, 0.02);
}

static void angles_and_vectors_place_the_same_sun(void **state)
{
    const fixture *f = *state;
    assert_succeeds(run_iblkit(f, "sky -o vector.exr --size 32 --sun 0,1,1"));
    assert_succeeds(run_iblkit(f, "sky -o angles.exr --size 32 --elevation 45 --azimuth 90"));
    const ibl_sh sh = sh_from(f, "vector.exr");
    const ibl_sh by_angles = sh_from(f, "angles.exr");
    assert_sh_near(&by_angles, &sh, 1e-3);
    assert_true(sh.irradiance[Z][0] > 0.5 * sh.irradiance[CONSTANT][0]);
}

static void tone_mapped_pixels_are_babylon_lites(void **state)
{
    const fixture *f = *state;
    assert_succeeds(run_iblkit(f, "sky -o sky.ktx2 --size 1 --format rgba32f --tone-mapped"));
    ibl_stored stored;
    assert_ok(f->context,
              ibl_stored_open(f->context, scratch_path(f, "sky.ktx2").text, NULL, &stored));
    const float(*faces)[4] = stored.texture.levels[0].pixels;
    const double along_x[3] = {0.40884, 0.44694, 0.46803}, up[3] = {0.00228, 0.02397, 0.12395};
    for (int c = 0; c < 3; c++) {
        assert_near(faces[0][c], along_x[c], 1e-4);
        assert_near(faces[2][c], up[c], 1e-4);
    }
    ibl_texture_free(f->context, &stored.texture);
}

static void bake_takes_the_sky_even_beside_a_folder_of_that_name(void **state)
{
    const fixture *f = *state;
    for (int run = 0; run < 2; run++)
        assert_succeeds(run_iblkit(f, "bake sky -o sky --for filament --size 16 --sun -1,1,0"));
    const ibl_sh sh = sh_from(f, "sky/filament_skybox.ktx");
    assert_true(sh.irradiance[X][0] < -0.5 * sh.irradiance[CONSTANT][0]);
}

static void bad_skies_are_usage_errors(void **state)
{
    const fixture *f = *state;
    assert_exits(run_iblkit(f, "sky -o a.hdr --sun 0,0,0"), 2, "direction");
    assert_exits(run_iblkit(f, "sky -o a.hdr --sun 0,1,0 --azimuth 3"), 2, "not both");
    assert_exits(run_iblkit(f, "sky -o a.hdr --mie-g 1.5"), 2, "--mie-g");
    assert_exits(run_iblkit(f, "bake a.hdr -o out --turbidity 3"), 2, "only to the input 'sky'");
    assert_false(exists(f, "a.hdr"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(any_size_and_layout_holds_the_same_light),
        FIXTURE_TEST(angles_and_vectors_place_the_same_sun),
        FIXTURE_TEST(tone_mapped_pixels_are_babylon_lites),
        FIXTURE_TEST(bake_takes_the_sky_even_beside_a_folder_of_that_name),
        FIXTURE_TEST(bad_skies_are_usage_errors),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
