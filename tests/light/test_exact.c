/* The brute force that every accuracy test relies on, against values from other sources. */
#include "support/exact.h"

#include <jansson.h>
#include <string.h>

static ibl_exact_texel texel_of(const json_t *record)
{
    const char *lobe = NULL;
    int size = 0, face = 0, x = 0, y = 0;
    require(json_unpack((json_t *)record, "{s:s, s:[iiii]}", "lobe", &lobe, "texel", &size, &face,
                        &x, &y) == 0,
            "a malformed record");
    return (ibl_exact_texel){
        .lobe = strcmp(lobe, "ggx") == 0       ? IBL_LOBE_GGX
                : strcmp(lobe, "charlie") == 0 ? IBL_LOBE_CHARLIE
                                               : IBL_LOBE_LAMBERT,
        .roughness = (float)json_number_value(json_object_get(record, "roughness")),
        .grid = ibl_grid_of_size(IBL_LAYOUT_CUBE, (uint32_t)size),
        .face = (uint32_t)face,
        .x = (uint32_t)x,
        .y = (uint32_t)y,
    };
}

static void check_panorama(ibl_context *context, const char *name, const json_t *panorama)
{
    const json_t *records = json_object_get(panorama, "texels");
    ibl_exact_texel texels[64];
    const size_t count = json_array_size(records);
    require(count > 0 && count <= IBL_COUNT(texels), "%zu records", count);
    for (size_t i = 0; i < count; i++)
        texels[i] = texel_of(json_array_get(records, i));
    ibl_environment *environment = NULL;
    ibl_summary summary;
    assert_ok(context, ibl_environment_open(context, corpus_path(name).text, NULL, &environment));
    assert_ok(context, ibl_exact_texels(context, environment, texels, count, &summary));
    ibl_environment_destroy(context, environment);
    for (size_t c = 0; c < 3; c++) {
        const double mean = json_number_value(json_array_get(json_object_get(panorama, "mean"), c));
        assert_near(summary.mean[c], mean, 1e-4 * mean);
        for (size_t i = 0; i < count; i++) {
            const json_t *rgb = json_object_get(json_array_get(records, i), "rgb");
            const double expected = json_number_value(json_array_get(rgb, c));
            assert_near(texels[i].rgb[c], expected, 1e-3 * expected);
        }
    }
}

static void it_agrees_with_the_corpus_table(void **state)
{
    const fixture *f = *state;
    json_t *table = json_load_file(corpus_path("exact.json").text, 0, NULL);
    json_t *panoramas = json_object_get(table, "panoramas"), *panorama = NULL;
    require(json_object_size(panoramas) > 0, "no panoramas");
    const char *name = NULL;
    json_object_foreach(panoramas, name, panorama) check_panorama(f->context, name, panorama);
    json_decref(table);
}

/* The filter clamps to the source's range, so only the brute force can get this wrong. */
static void every_lobe_integrates_to_one(void **state)
{
    const fixture *f = *state;
    const ibl_grid cube = ibl_grid_of_size(IBL_LAYOUT_CUBE, 16);
    const ibl_grid sources[] = {
        ibl_grid_of_size(IBL_LAYOUT_PANORAMA, 256), ibl_grid_of_size(IBL_LAYOUT_PANORAMA, 4),
        ibl_grid_of_size(IBL_LAYOUT_CUBE, 50), ibl_grid_of_size(IBL_LAYOUT_OCTAHEDRAL, 128)};
    for (size_t s = 0; s < IBL_COUNT(sources); s++) {
        ibl_exact_texel texels[] = {
            {IBL_LOBE_GGX, 0.2f, cube, 0, 3, 5, {0}},     {IBL_LOBE_GGX, 0.6f, cube, 2, 8, 8, {0}},
            {IBL_LOBE_CHARLIE, 0.1f, cube, 1, 0, 9, {0}}, {IBL_LOBE_CHARLIE, 1, cube, 3, 2, 1, {0}},
            {IBL_LOBE_LAMBERT, 1, cube, 5, 15, 4, {0}},
        };
        ibl_environment *environment = painted_environment(f->context, UNIFORM, &sources[s], NULL);
        assert_ok(f->context,
                  ibl_exact_texels(f->context, environment, texels, IBL_COUNT(texels), NULL));
        for (size_t i = 0; i < IBL_COUNT(texels); i++)
            assert_near(texels[i].rgb[1], 1, 5e-4);
        ibl_environment_destroy(f->context, environment);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(it_agrees_with_the_corpus_table),
        FIXTURE_TEST(every_lobe_integrates_to_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
