#include "support/exact.h"
#include "target/plan.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

static ibl_environment *panorama_of(const fixture *f, test_source source, uint32_t height)
{
    const ibl_grid grid = ibl_grid_of_size(IBL_LAYOUT_PANORAMA, height);
    return painted_environment(f->context, source, &grid, NULL);
}

static const ibl_file *file_named(const ibl_baked *baked, const char *name)
{
    size_t i = 0;
    while (i < baked->file_count && strcmp(baked->files[i].path, name) != 0)
        i++;
    require(i < baked->file_count, "no file is named %s", name);
    return &baked->files[i];
}

static json_t *manifest_of(const ibl_baked *baked)
{
    const ibl_file *file = file_named(baked, "manifest.json");
    json_error_t error;
    json_t *manifest = json_loadb(file->bytes, file->size, JSON_REJECT_DUPLICATES, &error);
    require(manifest, "line %d: %s", error.line, error.text);
    return manifest;
}

static double number_at(const json_t *array, size_t index)
{
    return json_number_value(json_array_get(array, index));
}

static void reading_a_targets_file_undoes_its_frame(void **state)
{
    const fixture *f = *state;
    static const char *const names[] = {
        "gltf_ggx.ktx2", "filament_ibl.ktx",   "filament_skybox.ktx", "babylon.env",
        "babylon.dds",   "three.ktx2",         "three_atlas.exr",     "three_atlas.hdr",
        "gltf_ext.glb",  "bevy_specular.ktx2", "opengl_specular.ktx",
    };
    const ibl_grid grid = ibl_grid_of_size(IBL_LAYOUT_PANORAMA, 64);
    const ibl_environment_options askew = {.rotation = 25, .clamp = 100};
    ibl_environment *source = painted_environment(f->context, WINDOW, &grid, &askew);
    const ibl_bake_options options = {IBL_TARGET_ALL, 64, .encoding = IBL_ENCODING_RGBA16F};
    ibl_baked baked;
    assert_ok(f->context, ibl_bake(f->context, source, &options, &baked));
    for (size_t i = 0; i < IBL_COUNT(names); i++) {
        print_message("%s\n", names[i]);
        const ibl_file *file = file_named(&baked, names[i]);
        ibl_environment *read;
        ibl_summary summary;
        assert_ok(f->context,
                  ibl_environment_from_bytes(f->context, file->bytes, file->size, NULL, &read));
        assert_ok(f->context, ibl_environment_summarize(f->context, read, &summary));
        assert_sh_near(&summary.sh, &baked.summary.sh, 0.03);
        ibl_environment_destroy(f->context, read);
    }
    ibl_baked_free(f->context, &baked);
    ibl_environment_destroy(f->context, source);
}

static void assert_env_keeps_energy(const fixture *f, const ibl_environment *source)
{
    ibl_baked baked;
    const ibl_bake_options options = {.targets = IBL_TARGET_BABYLON};
    assert_ok(f->context, ibl_bake(f->context, source, &options, &baked));
    assert_true(baked.summary.max[0] > 1e4);
    const ibl_file *file = file_named(&baked, "babylon.env");
    ibl_stored stored;
    assert_ok(f->context, ibl_stored_from_bytes(
                              f->context, file->bytes, file->size,
                              &(ibl_load_options){.encoding = IBL_ENCODING_RGBA32F}, &stored));
    assert_int_equal(stored.texture.level_count, 9);
    for (uint32_t level = 1; level < 9; level++) {
        const ibl_grid grid = ibl_grid_of_size(IBL_LAYOUT_CUBE, 256 >> level);
        double mean[3];
        mean_over_sphere(&grid, stored.texture.levels[level].pixels, mean);
        print_message("level %u keeps %.4f\n", (unsigned)level, mean[1] / baked.summary.mean[1]);
        for (int c = 0; c < 3; c++)
            assert_near(mean[c] / baked.summary.mean[c], 1, 0.03);
    }
    for (int c = 0; c < 3; c++)
        assert_near(stored.harmonics.irradiance[0][c] / baked.summary.mean[c], 1, 0.001);
    ibl_texture_free(f->context, &stored.texture);
    ibl_baked_free(f->context, &baked);
}

static void an_env_keeps_a_suns_energy(void **state)
{
    const fixture *f = *state;
    ibl_environment *source = panorama_of(f, SUN_ON_SEAM, 512);
    assert_env_keeps_energy(f, source);
    ibl_environment_destroy(f->context, source);
}

static void an_env_of_a_real_midday_keeps_its_energy_and_meets_the_bar(void **state)
{
    const fixture *f = *state;
    const test_path path = corpus_path("hdr/noon_grass_1k.hdr");
    ibl_environment *source;
    assert_ok(f->context, ibl_environment_open(f->context, path.text, NULL, &source));
    assert_env_keeps_energy(f, source);

    ibl_plan *plan;
    assert_ok(
        f->context,
        ibl_plan_create(f->context, &(ibl_bake_options){.targets = IBL_TARGET_BABYLON}, &plan));
    assert_near(powf(plan->requests[1].roughness, 2), 0.0093, 0.0001);
    assert_ok(f->context,
              ibl_compute_levels(f->context, source, plan->requests, plan->request_count, NULL));
    assert_accuracy_bar(f->context, source, plan->requests + 1, 2, 200, "noon");
    ibl_plan_destroy(f->context, plan);
    ibl_environment_destroy(f->context, source);
}

static void equal_levels_are_computed_once(void **state)
{
    const fixture *f = *state;
    const ibl_bake_options options = {.targets = IBL_TARGET_GLTF | IBL_TARGET_OPENGL, .size = 512};
    ibl_plan *plan;
    assert_ok(f->context, ibl_plan_create(f->context, &options, &plan));
    /* One mirror level, five each of glTF's GGX and Charlie, three more for OpenGL, and a 32 cube
     * that is both Lambert and OpenGL's roughest GGX. */
    assert_int_equal(plan->request_count, 1 + 5 + 5 + 3 + 1);
    ibl_plan_destroy(f->context, plan);
}

static void the_manifest_describes_every_file_and_the_sun(void **state)
{
    const fixture *f = *state;
    ibl_environment *source = panorama_of(f, WINDOW, 32);
    const ibl_sun sun = {{0.6f, 0.64f, 0.48f}, {3, 2, 1e-7f}, 0.0047f};
    const ibl_bake_options options = {IBL_TARGET_ALL, 16, .dds = true, .sun = &sun};
    ibl_baked baked;
    assert_ok(f->context, ibl_bake(f->context, source, &options, &baked));
    json_t *manifest = manifest_of(&baked), *target, *entry, *direction, *irradiance;
    const char *name, *centre;
    size_t index, named = 0;
    json_object_foreach(json_object_get(manifest, "targets"), name, target)
    {
        json_array_foreach(json_object_get(target, "files"), index, entry) named +=
            file_named(&baked, json_string_value(json_object_get(entry, "file")))->size > 0;
    }
    assert_int_equal(named + 1, baked.file_count);
    assert_int_equal(json_unpack(manifest, "{s{so} s{s{s{ss} s{so}}}}", "sun", "irradiance",
                                 &irradiance, "targets", "filament", "frame", "centre", &centre,
                                 "sun", "direction", &direction),
                     0);
    assert_near(number_at(irradiance, 2), 1e-7, 1e-14);
    assert_string_equal(centre, "+z");
    assert_near(number_at(direction, 0), -0.48, 1e-6);
    assert_near(number_at(direction, 2), 0.6, 1e-6);
    json_decref(manifest);
    ibl_baked_free(f->context, &baked);
    ibl_environment_destroy(f->context, source);
}

static void wrong_options_are_refused(void **state)
{
    const fixture *f = *state;
    const struct {
        ibl_bake_options options;
        const char *words;
    } cases[] = {
        {{.targets = IBL_TARGET_ALL + 1}, "unknown targets"},
        {{.size = 100}, "power of two"},
        {{.size = 2 * IBL_MAX_BAKE_SIZE}, "power of two"},
        {{IBL_TARGET_THREE, .encoding = IBL_ENCODING_BC6H}, "three cannot load bc6h"},
        {{.encoding = IBL_ENCODING_RGBA8}, "gltf cannot load"},
        {{.webp = true}, "babylon"},
        {{.position = (const float[]){0, NAN, 0}}, "finite"},
    };
    for (size_t i = 0; i < IBL_COUNT(cases); i++)
        assert_refused(f->context, ibl_check_bake(f->context, &cases[i].options),
                       IBL_ERROR_ARGUMENT, cases[i].words);
}

typedef struct small_bake {
    ibl_environment *source;
    ibl_bake_options options;
} small_bake;

static ibl_status bake_and_free(ibl_context *context, void *data)
{
    const small_bake *bake = data;
    ibl_baked baked;
    const ibl_status status = ibl_bake(context, bake->source, &bake->options, &baked);
    ibl_baked_free(context, &baked);
    return status;
}

static void a_bake_survives_any_failed_allocation(void **state)
{
    fixture *f = *state;
    small_bake bake = {panorama_of(f, UNIFORM, 4), {.size = IBL_MIN_BAKE_SIZE}};
    for (bake.options.targets = 1; bake.options.targets < IBL_TARGET_ALL; bake.options.targets *= 2)
        sweep_allocation_failures(f, bake_and_free, &bake);
    ibl_environment_destroy(f->context, bake.source);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(reading_a_targets_file_undoes_its_frame),
        FIXTURE_TEST(an_env_keeps_a_suns_energy),
        FIXTURE_TEST(an_env_of_a_real_midday_keeps_its_energy_and_meets_the_bar),
        FIXTURE_TEST(equal_levels_are_computed_once),
        FIXTURE_TEST(the_manifest_describes_every_file_and_the_sun),
        FIXTURE_TEST(wrong_options_are_refused),
        FIXTURE_TEST(a_bake_survives_any_failed_allocation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
