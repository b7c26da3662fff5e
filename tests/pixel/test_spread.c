/* Light over an encoding's ceiling keeps its energy and its hue. */
#include "support/exact.h"
#include "support/textures.h"

#include <string.h>

static const float sun[3] = {2e5f, 1e5f, 5e4f};

static ibl_grid grid_of(const ibl_texture *texture)
{
    return (ibl_grid){texture->layout, texture->levels[0].width, texture->levels[0].height, 0};
}

/* A 2x2 sun from (x, y) of the first face, on a dim sky. */
static ibl_texture sunny(ibl_context *context, ibl_layout layout, size_t x, size_t y)
{
    ibl_texture texture = direction_texture(context, layout, 64, 1);
    const ibl_level *level = &texture.levels[0];
    for (size_t i = 0; i < 4; i++)
        memcpy(level_texel(level, (y + i / 2) * level->width + x + i % 2), sun, sizeof sun);
    return texture;
}

static void check_energy(ibl_context *context, const ibl_texture *source, ibl_encoding encoding,
                         double tolerance)
{
    ibl_texture decoded = round_trip(context, source, encoding);
    const ibl_grid grid = grid_of(source);
    double before[3], after[3];
    mean_over_sphere(&grid, source->levels[0].pixels, before);
    mean_over_sphere(&grid, decoded.levels[0].pixels, after);
    for (int c = 0; c < 3; c++)
        require(fabs(after[c] / before[c] - 1) <= tolerance,
                "%s in layout %d keeps %g of channel %d", ibl_encoding_name(encoding),
                (int)source->layout, after[c] / before[c], c);
    ibl_texture_free(context, &decoded);
}

static void a_sun_keeps_its_energy_wherever_it_lies(void **state)
{
    ibl_context *context = ((fixture *)*state)->context;
    const size_t places[][2] = {{30, 21}, {0, 0}, {0, 31}, {62, 62}, {13, 0}};
    for (ibl_layout layout = IBL_LAYOUT_PANORAMA; layout <= IBL_LAYOUT_OCTAHEDRAL; layout++) {
        for (size_t p = 0; p < IBL_COUNT(places); p++) {
            ibl_texture source = sunny(context, layout, places[p][0], places[p][1]);
            source.levels[0].roughness = 0.1f;
            check_energy(context, &source, IBL_ENCODING_RGBA16F, 0.001);
            check_energy(context, &source, IBL_ENCODING_RGB9E5, 0.004);
            check_energy(context, &source, IBL_ENCODING_R11G11B10F, 0.016);
            check_energy(context, &source, IBL_ENCODING_RGBD, 0.01);
            if (layout == IBL_LAYOUT_CUBE) /* a block knows nothing of solid angles */
                check_energy(context, &source, IBL_ENCODING_BC6H, 0.04);
            ibl_texture_free(context, &source);
        }
    }
}

/* Only the rows that spreading changed are encoded again, wherever a frame puts them. */
static void a_frame_only_moves_the_spread_texels(void **state)
{
    ibl_context *context = ((fixture *)*state)->context;
    const size_t size = 301, rows[] = {0, 55, 150, 244, 300, 170};
    ibl_texture source = direction_texture(context, IBL_LAYOUT_CUBE, (uint32_t)size, 1);
    for (size_t face = 0; face < 6; face++)
        memcpy(level_texel(&source.levels[0], (face * size + rows[face]) * size + 99), sun,
               sizeof sun);
    check_energy(context, &source, IBL_ENCODING_RGBA16F, 0.001);
    ibl_texture expected = round_trip(context, &source, IBL_ENCODING_RGBA16F);
    const ibl_frame frames[] = {{{3, 2, -1}}, {{1, -2, 3}}, {{-2, 1, 3}}};
    for (size_t i = 0; i < IBL_COUNT(frames); i++) {
        ibl_texture encoded, got;
        assert_ok(context,
                  ibl_texture_encode(context, &source, IBL_ENCODING_RGBA16F, frames[i], &encoded));
        assert_ok(context, ibl_texture_decode(context, &encoded, frames[i], &got));
        assert_near(worst_difference(&got, &expected), 0, 0);
        ibl_texture_free(context, &encoded);
        ibl_texture_free(context, &got);
    }
    ibl_texture_free(context, &expected);
    ibl_texture_free(context, &source);
}

static void only_texels_near_the_sun_change_and_they_take_its_hue(void **state)
{
    ibl_context *context = ((fixture *)*state)->context;
    ibl_texture source = sunny(context, IBL_LAYOUT_CUBE, 30, 30);
    ibl_texture decoded = round_trip(context, &source, IBL_ENCODING_RGBA16F);
    size_t bright = 0;
    for (size_t i = 0; i < level_texel_count(&decoded.levels[0]); i++) {
        const float *rgb = level_texel(&decoded.levels[0], i);
        if (rgb[0] < 1) {
            assert_near(rgb[1], level_texel(&source.levels[0], i)[1], 1e-3);
            continue;
        }
        bright++;
        assert_in_range(i % 64, 28, 33);
        assert_in_range(i / 64, 28, 33);
        assert_near(rgb[1] / rgb[0], 0.5, 0.002);
        assert_near(rgb[2] / rgb[0], 0.25, 0.002);
    }
    assert_true(bright > 12);
    ibl_texture_free(context, &source);
    ibl_texture_free(context, &decoded);
}

static void rgbd_clips_a_mirror_level_without_shifting_its_hue(void **state)
{
    ibl_context *context = ((fixture *)*state)->context;
    ibl_texture source = sunny(context, IBL_LAYOUT_CUBE, 0, 0);
    ibl_texture decoded = round_trip(context, &source, IBL_ENCODING_RGBD);
    for (int c = 0; c < 3; c++)
        assert_near(level_texel(&decoded.levels[0], 0)[c], 255 * sun[c] / sun[0], 1);
    assert_true(level_texel(&decoded.levels[0], 2)[0] < 1);
    ibl_texture_free(context, &source);
    ibl_texture_free(context, &decoded);
}

static void a_level_with_no_room_is_dimmed_to_the_ceiling(void **state)
{
    ibl_context *context = ((fixture *)*state)->context;
    ibl_texture source = blank_texture(context, IBL_LAYOUT_CUBE, 16, 16, 1);
    for (size_t i = 0; i < level_texel_count(&source.levels[0]); i++)
        memcpy(level_texel(&source.levels[0], i), (float[]){2e5f, 1e5f, 5e4f, 1}, sizeof(float[4]));
    ibl_texture decoded = round_trip(context, &source, IBL_ENCODING_RGBA16F);
    for (size_t i = 0; i < level_texel_count(&decoded.levels[0]); i++)
        for (int c = 0; c < 3; c++)
            assert_near(level_texel(&decoded.levels[0], i)[c], 65504 * sun[c] / sun[0], 1);
    ibl_texture_free(context, &source);
    ibl_texture_free(context, &decoded);
}

static void many_lamps_keep_their_energy(void **state)
{
    ibl_context *context = ((fixture *)*state)->context;
    ibl_texture source = direction_texture(context, IBL_LAYOUT_CUBE, 48, 1);
    uint64_t seed = 5;
    for (int lamp = 0; lamp < 500; lamp++)
        level_texel(&source.levels[0], (size_t)(random_unit(&seed) * 6 * 48 * 48))[lamp % 3] =
            2e6f * random_unit(&seed);
    check_energy(context, &source, IBL_ENCODING_RGBA16F, 0.001);
    ibl_texture_free(context, &source);
}

static ibl_status encode_halves(ibl_context *context, void *source)
{
    ibl_texture encoded;
    const ibl_status status =
        ibl_texture_encode(context, source, IBL_ENCODING_RGBA16F, STANDARD_FRAME, &encoded);
    ibl_texture_free(context, &encoded);
    return status;
}

static void spreading_survives_any_failed_allocation(void **state)
{
    fixture *f = *state;
    ibl_texture source = sunny(f->context, IBL_LAYOUT_CUBE, 0, 0);
    sweep_allocation_failures(f, encode_halves, &source);
    ibl_texture_free(f->context, &source);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(a_sun_keeps_its_energy_wherever_it_lies),
        FIXTURE_TEST(a_frame_only_moves_the_spread_texels),
        FIXTURE_TEST(only_texels_near_the_sun_change_and_they_take_its_hue),
        FIXTURE_TEST(rgbd_clips_a_mirror_level_without_shifting_its_hue),
        FIXTURE_TEST(a_level_with_no_room_is_dimmed_to_the_ceiling),
        FIXTURE_TEST(many_lamps_keep_their_energy),
        FIXTURE_TEST(spreading_survives_any_failed_allocation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
