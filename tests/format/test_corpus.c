/* Real files from other programs, where IBLKIT_CORPUS has them. */
#include "base/context.h"
#include "support/textures.h"

#include <glob.h>

static ibl_summary summary_of(ibl_context *context, const char *name)
{
    ibl_environment *environment;
    ibl_summary summary;
    assert_ok(context, ibl_environment_open(context, corpus_path(name).text, NULL, &environment));
    assert_ok(context, ibl_environment_summarize(context, environment, &summary));
    ibl_environment_destroy(context, environment);
    return summary;
}

static void every_file_opens_and_holds_light(void **state)
{
    ibl_context *context = ((fixture *)*state)->context;
    glob_t found;
    assert_int_equal(glob(corpus_path("{env,exr,hdr/writers}/*").text, GLOB_BRACE, NULL, &found),
                     0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        ibl_file_facts facts;
        ibl_environment *environment;
        ibl_summary summary;
        assert_ok(context, ibl_file_inspect(context, found.gl_pathv[i], &facts));
        const ibl_environment_options options = {
            .layout = facts.layout == IBL_LAYOUT_FLAT ? IBL_LAYOUT_PANORAMA : IBL_LAYOUT_AUTO};
        assert_ok(context,
                  ibl_environment_open(context, found.gl_pathv[i], &options, &environment));
        assert_ok(context, ibl_environment_summarize(context, environment, &summary));
        require(summary.mean[0] > 0 && isfinite(summary.mean[0]), "%s has a mean of %g",
                found.gl_pathv[i], summary.mean[0]);
        ibl_environment_destroy(context, environment);
    }
    globfree(&found);
}

static void two_files_of_one_environment_agree(void **state)
{
    ibl_context *context = ((fixture *)*state)->context;
    const char *const pairs[][2] = {{"env/environment.env", "env/environment.dds"},
                                    {"exr/WavyLinesCube.exr", "exr/WavyLinesLatLong.exr"}};
    for (size_t i = 0; i < IBL_COUNT(pairs); i++) {
        const ibl_summary a = summary_of(context, pairs[i][0]),
                          b = summary_of(context, pairs[i][1]);
        assert_sh_near(&a.sh, &b.sh, 0.02);
    }
}

static void cmgens_cube_agrees_with_its_panorama(void **state)
{
    ibl_context *context = ((fixture *)*state)->context;
    const ibl_summary cube = summary_of(context, "env/lightroom_ibl.ktx");
    const ibl_summary panorama = summary_of(context, "hdr/lightroom_14b.hdr");
    assert_sh_near(&cube.sh, &panorama.sh, 0.03);
}

static void stored_harmonics_match_the_stored_texels(void **state)
{
    ibl_context *context = ((fixture *)*state)->context;
    const char *const names[] = {"env/environment.dds", "env/lightroom_ibl.ktx",
                                 "env/Studio_Softbox_2Umbrellas_cube_specular.env"};
    for (size_t i = 0; i < IBL_COUNT(names); i++) {
        ibl_stored stored;
        assert_ok(context, ibl_stored_open(context, corpus_path(names[i]).text, NULL, &stored));
        float into_frame[3][3];
        ibl_frame_matrix(stored.facts.frame, into_frame);
        ibl_sh projected = summary_of(context, names[i]).sh;
        ibl_sh_transform(&projected, (const float(*)[3])into_frame);
        for (int k = 0; k < 4; k++)
            for (int c = 0; c < 3; c++)
                assert_near(stored.harmonics.irradiance[k][c], projected.irradiance[k][c],
                            0.15 * projected.irradiance[0][c]);
        ibl_texture_free(context, &stored.texture);
    }
}

static void babylons_table_decodes_to_its_known_values(void **state)
{
    ibl_context *context = ((fixture *)*state)->context;
    ibl_stored table;
    assert_ok(context, ibl_stored_open(context, corpus_path("env/brdf-lut.png").text,
                                       &(ibl_load_options){IBL_ENCODING_RGBA32F, true}, &table));
    const float expected[3] = {0.022f, 0.851f, 0.231f};
    for (int c = 0; c < 3; c++)
        assert_near(level_texel(&table.texture.levels[0], 128 * 256 + 128)[c], expected[c], 0.008);
    ibl_texture_free(context, &table.texture);
}

/* The sums are from a separate decoder, written from the format's description. */
static void radiance_from_other_writers_has_the_right_pixels(void **state)
{
    ibl_context *context = ((fixture *)*state)->context;
    const struct {
        const char *name;
        double weighted_sum;
    } files[] = {
        {"hdr/writers/old-rle.hdr", 12109399.5},
        {"hdr/writers/photoshop_8x8.hdr", 21480},
        {"hdr/writers/radiance_mesh_cyl.hdr", 73611.02246},
        {"hdr/writers/radiance_pinterp.hdr", 15450445.25},
        {"hdr/writers/rgbr4x4.hdr", 838.1541748},
        {"hdr/writers/scale.hdr", 4.470917229e+41},
    };
    for (size_t n = 0; n < IBL_COUNT(files); n++) {
        ibl_stored stored;
        assert_ok(context,
                  ibl_stored_open(context, corpus_path(files[n].name).text, NULL, &stored));
        double sum = 0;
        for (size_t i = 0; i < level_texel_count(&stored.texture.levels[0]); i++)
            for (int c = 0; c < 3; c++)
                sum +=
                    (double)(i % 97 + 1) * (c + 1) * level_texel(&stored.texture.levels[0], i)[c];
        assert_near(sum / files[n].weighted_sum, 1, 1e-8);
        ibl_texture_free(context, &stored.texture);
    }
}

static void values_that_are_no_light_are_counted(void **state)
{
    ibl_context *context = ((fixture *)*state)->context;
    ibl_summary summary;
    assert_ok(context, ibl_file_summarize_flat(
                           context, corpus_path("exr/BrightRingsNanInf.exr").text, &summary));
    assert_int_equal(summary.nan_count, 6);
    assert_int_equal(summary.infinite_count, 6);
    assert_int_equal(summary.negative_count, 6);
    assert_near(summary.max[0], 1025, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(every_file_opens_and_holds_light),
        FIXTURE_TEST(two_files_of_one_environment_agree),
        FIXTURE_TEST(cmgens_cube_agrees_with_its_panorama),
        FIXTURE_TEST(stored_harmonics_match_the_stored_texels),
        FIXTURE_TEST(babylons_table_decodes_to_its_known_values),
        FIXTURE_TEST(radiance_from_other_writers_has_the_right_pixels),
        FIXTURE_TEST(values_that_are_no_light_are_counted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
