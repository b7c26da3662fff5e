#include "pixel/bc6h.h"
#include "pixel/mesa.h"
#include "pixel/scalar.h"
#include "support/exact.h"
#include "support/seeds.h"

#include <string.h>

static void any_block_decodes_as_in_mesa(void **state)
{
    ibl_context *context = ((fixture *)*state)->context;
    enum { BLOCKS = 4096 };
    static uint8_t blocks[BLOCKS][IBL_BC6H_BLOCK_BYTES];
    uint64_t seed = 6;
    for (size_t i = 0; i < sizeof blocks; i++)
        blocks[i / 16][i % 16] = (uint8_t)(256 * random_unit(&seed));
    save_seed("bc6h", blocks, 10 * sizeof *blocks);
    const ibl_texture encoded = {
        IBL_LAYOUT_FLAT, IBL_ENCODING_BC6H, 1, 1, {{4, 4 * BLOCKS, 0, blocks, sizeof blocks}}};
    for (int is_signed = 0; is_signed < 2; is_signed++) {
        ibl_texture theirs = decode_with_mesa(context, &encoded, is_signed);
        for (size_t b = 0; b < BLOCKS; b++) {
            uint16_t ours[16][4];
            ibl_bc6h_decode(blocks[b], is_signed, ours);
            for (size_t i = 0; i < 16 * 3; i++) {
                const float expected = level_texel(&theirs.levels[0], 16 * b + i / 3)[i % 3];
                require(ibl_half_to_float(ours[i / 3][i % 3]) == expected,
                        "block %zu of mode bits %02x, signed %d: %g, not %g", b, blocks[b][0] & 31,
                        is_signed, ibl_half_to_float(ours[i / 3][i % 3]), expected);
            }
        }
        ibl_texture_free(context, &theirs);
    }
}

typedef struct loss {
    double mean, energy; /* the mean error of a texel, and the worst change of a channel's sum */
} loss;

static loss measure_loss(ibl_context *context, const ibl_texture *source)
{
    ibl_texture encoded;
    assert_ok(context,
              ibl_texture_encode(context, source, IBL_ENCODING_BC6H, STANDARD_FRAME, &encoded));
    save_seed("bc6h", encoded.levels[0].pixels, IBL_MIN(encoded.levels[0].size, 160));
    ibl_texture decoded = decode_with_mesa(context, &encoded, false);
    const ibl_level *level = &source->levels[0];
    const ibl_grid grid = {source->layout, level->width, level->height, 0};
    double before[3], after[3];
    mean_over_sphere(&grid, level->pixels, before);
    mean_over_sphere(&grid, decoded.levels[0].pixels, after);
    loss found = {0};
    for (int c = 0; c < 3; c++)
        found.energy = fmax(found.energy, fabs(after[c] / before[c] - 1));
    for (size_t i = 0; i < level_texel_count(level); i++) {
        const float *got = level_texel(&decoded.levels[0], i), *wanted = level_texel(level, i);
        double error = 0, scale = 0.01 * before[1];
        for (int c = 0; c < 3; c++) {
            error = fmax(error, fabs((double)got[c] - wanted[c]));
            scale = fmax(scale, wanted[c]);
        }
        found.mean += error / scale / (double)level_texel_count(level);
    }
    ibl_texture_free(context, &encoded);
    ibl_texture_free(context, &decoded);
    return found;
}

static void check_smooth_light(const fixture *f)
{
    ibl_context *context = f->context;
    ibl_texture source = direction_texture(context, IBL_LAYOUT_CUBE, 64, 1);
    const loss found = measure_loss(context, &source);
    assert_near(found.mean, 0, 0.008);
    assert_near(found.energy, 0, 0.001);
    ibl_texture_free(context, &source);
}

static void smooth_light_loses_little_with_any_instruction_set(void **state)
{
    with_each_instruction_set(*state, check_smooth_light);
}

static void a_flat_colour_is_kept_to_a_half(void **state)
{
    ibl_context *context = ((fixture *)*state)->context;
    const float colours[][4] = {{1, 1, 1, 1}, {0.25f, 3, 700, 1}, {65504, 0, 1e-3f, 1}};
    ibl_texture source = blank_texture(context, IBL_LAYOUT_CUBE, 4, 4, 1);
    for (size_t i = 0; i < level_texel_count(&source.levels[0]); i++)
        memcpy(level_texel(&source.levels[0], i), colours[i / 16 % 3], sizeof *colours);
    assert_near(measure_loss(context, &source).mean, 0, 1e-6);
    ibl_texture_free(context, &source);
}

static void real_panoramas_lose_little(void **state)
{
    ibl_context *context = ((fixture *)*state)->context;
    const char *const names[] = {"hdr/dikhololo_night_1k.hdr", "hdr/noon_grass_1k.hdr",
                                 "hdr/studio_small_03_1k.hdr", "hdr/venice_sunset_1k.hdr"};
    for (size_t i = 0; i < 2 * IBL_COUNT(names); i++) {
        const bool is_rough = i % 2;
        const ibl_filter_options options = {.size = is_rough ? 32 : 128,
                                            .roughness = &(float){is_rough ? 0.3f : 0},
                                            .level_count = 1};
        ibl_environment *environment;
        ibl_texture source;
        assert_ok(context, ibl_environment_open(context, corpus_path(names[i / 2]).text, NULL,
                                                &environment));
        assert_ok(context, ibl_filter(context, environment, &options, &source, NULL));
        const loss found = measure_loss(context, &source);
        print_message("%s, roughness %.1f: mean error %.2f%%, energy %.2f%%\n", names[i / 2],
                      *options.roughness, 100 * found.mean, 100 * found.energy);
        assert_near(found.mean, 0, 0.05);
        assert_near(found.energy, 0, 0.03);
        ibl_texture_free(context, &source);
        ibl_environment_destroy(context, environment);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(any_block_decodes_as_in_mesa),
        FIXTURE_TEST(smooth_light_loses_little_with_any_instruction_set),
        FIXTURE_TEST(a_flat_colour_is_kept_to_a_half),
        FIXTURE_TEST(real_panoramas_lose_little),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
