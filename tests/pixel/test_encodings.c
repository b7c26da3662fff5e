#include "pixel/mesa.h"
#include "pixel/scalar.h"

#include <string.h>

static const ibl_encoding small_floats[] = {IBL_ENCODING_RGBA16F, IBL_ENCODING_RGB9E5,
                                            IBL_ENCODING_R11G11B10F};

static void check_small_floats(const fixture *f)
{
    ibl_context *context = f->context;
    ibl_texture source = random_texture(context, IBL_LAYOUT_FLAT, 301, 25, 1);
    for (size_t i = 0; i < 4 * level_texel_count(&source.levels[0]); i++)
        level_texel(&source.levels[0], 0)[i] *= exp2f((float)(i / 4 % 21) - 9);
    for (size_t e = 0; e < IBL_COUNT(small_floats); e++) {
        ibl_texture encoded = encoded_as(context, &source, small_floats[e]);
        ibl_texture theirs = decode_with_mesa(context, &encoded, false);
        ibl_texture ours = round_trip(context, &source, small_floats[e]);
        assert_near(worst_difference(&theirs, &source), 0, encoding_precision(small_floats[e]));
        assert_near(worst_difference(&ours, &theirs), 0, 0);
        ibl_texture_free(context, &encoded);
        ibl_texture_free(context, &theirs);
        ibl_texture_free(context, &ours);
    }
    ibl_texture_free(context, &source);
}

static void mesa_reads_small_floats_as_we_do(void **state)
{
    with_each_instruction_set(*state, check_small_floats);
}

static void every_finite_half_survives(void **state)
{
    ibl_context *context = ((fixture *)*state)->context;
    enum { FINITE = 0x7c00 };
    static uint16_t halves[FINITE][4];
    for (size_t i = 0; i < FINITE; i++)
        memcpy(halves[i], (uint16_t[]){i, FINITE - 1 - i, i / 2, 0x3c00}, sizeof halves[i]);
    const ibl_texture source = {IBL_LAYOUT_FLAT,
                                IBL_ENCODING_RGBA16F,
                                1,
                                1,
                                {{256, FINITE / 256, 0, halves, sizeof halves}}};
    ibl_texture floats = encoded_as(context, &source, IBL_ENCODING_RGBA32F);
    ibl_texture again = encoded_as(context, &floats, IBL_ENCODING_RGBA16F);
    ibl_texture theirs = decode_with_mesa(context, &source, false);
    assert_memory_equal(again.levels[0].pixels, halves, sizeof halves);
    assert_near(worst_difference(&floats, &theirs), 0, 0);
    for (size_t i = 0; i < FINITE; i++) {
        assert_true(ibl_half_to_float((uint16_t)i) == *level_texel(&theirs.levels[0], i));
        assert_int_equal(ibl_float_to_half(ibl_half_to_float((uint16_t)i)), i);
    }
    ibl_texture_free(context, &floats);
    ibl_texture_free(context, &again);
    ibl_texture_free(context, &theirs);
}

static void rgbd_follows_babylons_formula(void **state)
{
    ibl_context *context = ((fixture *)*state)->context;
    ibl_texture source = random_texture(context, IBL_LAYOUT_FLAT, 97, 31, 1);
    ibl_texture encoded = encoded_as(context, &source, IBL_ENCODING_RGBD);
    ibl_texture decoded = round_trip(context, &source, IBL_ENCODING_RGBD);
    for (size_t i = 0; i < level_texel_count(&source.levels[0]); i++) {
        const float *rgb = level_texel(&source.levels[0], i);
        const uint8_t *bytes = (const uint8_t *)encoded.levels[0].pixels + 4 * i;
        assert_int_equal(bytes[3], fminf(floorf(255 / fmaxf(rgb[0], fmaxf(rgb[1], rgb[2]))), 255));
        for (int c = 0; c < 3; c++) {
            assert_near(bytes[c], 255 * pow((double)rgb[c] * bytes[3] / 255, 1 / 2.2), 0.51);
            assert_near(level_texel(&decoded.levels[0], i)[c],
                        pow(bytes[c] / 255.0, 2.2) * 255 / bytes[3], 1e-4);
        }
    }
    ibl_texture_free(context, &source);
    ibl_texture_free(context, &encoded);
    ibl_texture_free(context, &decoded);
}

static void every_srgb_byte_survives(void **state)
{
    ibl_context *context = ((fixture *)*state)->context;
    uint8_t bytes[256][4];
    for (int i = 0; i < 256; i++)
        memset(bytes[i], i, 4);
    const ibl_texture source = {
        IBL_LAYOUT_FLAT, IBL_ENCODING_RGBA8_SRGB, 1, 1, {{256, 1, 0, bytes, sizeof bytes}}};
    ibl_texture floats = encoded_as(context, &source, IBL_ENCODING_RGBA32F);
    ibl_texture again = encoded_as(context, &floats, IBL_ENCODING_RGBA8_SRGB);
    assert_near(level_texel(&floats.levels[0], 128)[0], 0.2158605, 1e-6);
    assert_near(level_texel(&floats.levels[0], 128)[3], 128 / 255.0, 1e-6);
    assert_memory_equal(again.levels[0].pixels, bytes, sizeof bytes);
    ibl_texture_free(context, &floats);
    ibl_texture_free(context, &again);
}

static void every_encoding_round_trips_at_any_size(void **state)
{
    ibl_context *context = ((fixture *)*state)->context;
    for (uint32_t size = 1; size < 300; size += 1 + size / 2) {
        ibl_texture source = blank_texture(context, IBL_LAYOUT_FLAT, size, 1 + size % 7, 1);
        for (size_t i = 0; i < 4 * level_texel_count(&source.levels[0]); i++)
            level_texel(&source.levels[0], 0)[i] =
                0.6f + 0.3f * sinf((float)(i >> 2) * 0.01f + i % 4);
        for (ibl_encoding e = IBL_ENCODING_RGBA32F; e <= IBL_ENCODING_RGBA8_SRGB; e++) {
            ibl_texture decoded = round_trip(context, &source, e);
            const double worst = worst_difference(&decoded, &source);
            require(worst <= encoding_precision(e), "%s, %u wide: %g", ibl_encoding_name(e), size,
                    worst);
            ibl_texture_free(context, &decoded);
        }
        ibl_texture_free(context, &source);
    }
}

static void no_encoding_lets_nan_infinity_or_a_negative_through(void **state)
{
    ibl_context *context = ((fixture *)*state)->context;
    const float values[] = {NAN, -NAN, INFINITY, -INFINITY, -1, -0.0f, 3e38f, 1e-42f, 65520};
    ibl_texture source = blank_texture(context, IBL_LAYOUT_CUBE, 9, 9, 1);
    source.levels[0].roughness = 0.5f;
    uint64_t seed = 1;
    for (size_t i = 0; i < 4 * level_texel_count(&source.levels[0]); i++)
        level_texel(&source.levels[0], 0)[i] = values[(size_t)(9 * random_unit(&seed))];
    for (ibl_encoding e = IBL_ENCODING_RGBA32F; e <= IBL_ENCODING_RGBA8_SRGB; e++) {
        ibl_texture decoded = round_trip(context, &source, e);
        for (size_t i = 0; i < 4 * level_texel_count(&decoded.levels[0]); i++) {
            const float value = level_texel(&decoded.levels[0], 0)[i];
            require(isfinite(value) && value >= 0, "%s gives %g", ibl_encoding_name(e), value);
        }
        ibl_texture_free(context, &decoded);
    }
    ibl_texture_free(context, &source);
}

static void check_frame(ibl_context *context, const ibl_texture *standard, ibl_frame frame)
{
    ibl_texture turned, back;
    assert_ok(context, ibl_texture_encode(context, standard, IBL_ENCODING_RGBA32F, frame, &turned));
    for (size_t i = 0; i < level_texel_count(&turned.levels[0]); i++) {
        const float *own = level_texel(&standard->levels[0], i);
        for (int c = 0; c < 3; c++) {
            const int8_t axis = frame.axes[c];
            assert_near(level_texel(&turned.levels[0], i)[c],
                        axis > 0 ? own[axis - 1] : 1 - own[-axis - 1], 1e-6);
        }
    }
    assert_ok(context, ibl_texture_decode(context, &turned, frame, &back));
    assert_near(worst_difference(&back, standard), 0, 0);
    ibl_texture_free(context, &turned);
    ibl_texture_free(context, &back);
}

static void all_48_frames_turn_a_cube_and_turn_it_back(void **state)
{
    ibl_context *context = ((fixture *)*state)->context;
    ibl_texture standard = direction_texture(context, IBL_LAYOUT_CUBE, 19, 1), unused;
    static const int8_t orders[6][3] = {{1, 2, 3}, {1, 3, 2}, {2, 1, 3},
                                        {2, 3, 1}, {3, 1, 2}, {3, 2, 1}};
    for (int i = 0; i < 48; i++) {
        ibl_frame frame;
        for (int c = 0; c < 3; c++)
            frame.axes[c] = (int8_t)(orders[i / 8][c] * (i >> c & 1 ? -1 : 1));
        check_frame(context, &standard, frame);
    }
    assert_refused(context,
                   ibl_texture_encode(context, &standard, IBL_ENCODING_RGBA16F,
                                      (ibl_frame){{1, 1, 2}}, &unused),
                   IBL_ERROR_ARGUMENT, "three axes");
    ibl_texture_free(context, &standard);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(mesa_reads_small_floats_as_we_do),
        FIXTURE_TEST(every_finite_half_survives),
        FIXTURE_TEST(rgbd_follows_babylons_formula),
        FIXTURE_TEST(every_srgb_byte_survives),
        FIXTURE_TEST(every_encoding_round_trips_at_any_size),
        FIXTURE_TEST(no_encoding_lets_nan_infinity_or_a_negative_through),
        FIXTURE_TEST(all_48_frames_turn_a_cube_and_turn_it_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
