#include "support/support.h"
#include "target/tables.h"

static void the_built_in_tables_are_what_the_integrator_gives(void **state)
{
    (void)state;
    ibl_context *context;
    assert_int_equal(
        ibl_context_create(&(ibl_context_options){.simd = IBL_SIMD_BASELINE}, &context), IBL_OK);
    const ibl_file *prebuilt = ibl_prebuilt_tables;
    for (unsigned i = 0; i < IBL_TARGET_COUNT && prebuilt->path; i++) {
        for (const ibl_output *output = ibl_target_rows[i].outputs; output->name; output++) {
            if (output->kind != IBL_OUTPUT_TABLE)
                continue;
            ibl_buffer fresh;
            assert_ok(context, ibl_encode_table(context, output, &fresh));
            assert_string_equal(prebuilt->path, output->name);
            assert_int_equal(prebuilt->size, fresh.size);
            assert_memory_equal(prebuilt->bytes, fresh.data, fresh.size);
            ibl_buffer_free(context, &fresh);
            prebuilt++;
        }
    }
    ibl_context_destroy(context);
    if (prebuilt == ibl_prebuilt_tables)
        skip(); /* a cross build */
}

static const float *texel_of(const ibl_texture *table, size_t x, size_t y)
{
    return (const float *)table->levels[0].pixels + 4 * (y * table->levels[0].width + x);
}

static void each_target_gets_its_channels_and_axes(void **state)
{
    const fixture *f = *state;
    const float a = 0.8349f, b = 0.0223f, sheen = 0.2296f; /* at n.v = 0.5 and roughness 0.5 */
    const struct {
        ibl_target target;
        float centre[3];
        size_t x, y; /* of the roughest texel that faces the viewer, whose A is near 0.35 */
        int channel;
    } cases[] = {
        {IBL_TARGET_GLTF, {a, b, sheen}, 14, 14, 0},
        {IBL_TARGET_BABYLON, {b, a + b, sheen}, 14, 14, 1},
        {IBL_TARGET_FILAMENT, {b, a + b, sheen}, 14, 0, 1},
        {IBL_TARGET_THREE, {a, b, 0}, 14, 14, 0},
        {IBL_TARGET_OPENGL, {0.7285f, 0.0185f, 0}, 14, 14, 0},
    };
    for (size_t i = 0; i < IBL_COUNT(cases); i++) {
        ibl_texture table;
        assert_ok(f->context, ibl_target_lut(f->context, cases[i].target, 15, &table));
        for (int c = 0; c < 3; c++)
            assert_near(texel_of(&table, 7, 7)[c], cases[i].centre[c], 0.002);
        assert_near(texel_of(&table, cases[i].x, cases[i].y)[cases[i].channel], 0.35, 0.02);
        const bool transposed = cases[i].target == IBL_TARGET_THREE;
        const float *smooth =
            transposed ? texel_of(&table, 0, 14) : texel_of(&table, 14, 14 - cases[i].y);
        assert_near(smooth[cases[i].channel], 1, 0.01);
        ibl_texture_free(f->context, &table);
    }
}

/* The built-in tables come from the baseline, and the other tests use the widest set. */
static void every_instruction_set_gives_the_same_table(void **state)
{
    const fixture *f = *state;
    ibl_context *baseline;
    assert_int_equal(
        ibl_context_create(&(ibl_context_options){.simd = IBL_SIMD_BASELINE}, &baseline), IBL_OK);
    for (uint32_t target = 1; target < IBL_TARGET_ALL; target *= 2) {
        ibl_texture narrow, wide;
        assert_ok(baseline, ibl_target_lut(baseline, target, 0, &narrow));
        assert_ok(f->context, ibl_target_lut(f->context, target, 0, &wide));
        for (size_t i = 0; i < wide.levels[0].size / sizeof(float); i++)
            assert_near(texel_of(&narrow, 0, 0)[i], texel_of(&wide, 0, 0)[i], 0.001);
        ibl_texture_free(baseline, &narrow);
        ibl_texture_free(f->context, &wide);
    }
    ibl_context_destroy(baseline);
}

static void babylons_png_is_rgbd(void **state)
{
    const fixture *f = *state;
    const test_path path = scratch_path(f, "brdf.png");
    assert_ok(f->context, ibl_target_save_lut(f->context, IBL_TARGET_BABYLON, 0, 0, path.text));
    const ibl_load_options rgbd = {IBL_ENCODING_RGBA32F, .rgbd = true};
    ibl_stored ours, theirs;
    const test_path shipped = corpus_path("env/brdf-lut.png");
    assert_ok(f->context, ibl_stored_open(f->context, path.text, &rgbd, &ours));
    assert_ok(f->context, ibl_stored_open(f->context, shipped.text, &rgbd, &theirs));
    assert_int_equal(ours.facts.width, theirs.facts.width);
    for (size_t y = 64; y < 256; y += 9) /* theirs is sampled, and noisy where smooth or grazing */
        for (size_t x = 32; x < 256; x += 9)
            for (int c = 0; c < 3; c++)
                assert_near(texel_of(&ours.texture, x, y)[c], texel_of(&theirs.texture, x, y)[c],
                            0.02);
    ibl_texture_free(f->context, &ours.texture);
    ibl_texture_free(f->context, &theirs.texture);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_built_in_tables_are_what_the_integrator_gives),
        FIXTURE_TEST(each_target_gets_its_channels_and_axes),
        FIXTURE_TEST(every_instruction_set_gives_the_same_table),
        FIXTURE_TEST(babylons_png_is_rgbd),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
