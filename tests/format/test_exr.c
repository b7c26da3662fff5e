#include "base/bytes.h"
#include "base/context.h"
#include "format/exr_samples.h"
#include "support/seeds.h"
#include "support/textures.h"

#include <stdlib.h>

static ibl_buffer sample_file(const fixture *f, const ibl_texture *source, exr_recipe recipe)
{
    const test_path path = scratch_path(f, "sample.exr");
    write_exr_sample(path.text, &source->levels[0], &recipe);
    ibl_buffer file;
    file.data = read_file(path.text, &file.size);
    return file;
}

static ibl_texture through_exr(const fixture *f, const ibl_texture *source, exr_recipe recipe)
{
    const ibl_buffer file = sample_file(f, source, recipe);
    const ibl_stored stored = load_floats(f->context, file.data, file.size);
    free(file.data);
    return stored.texture;
}

static void check_recipe(const fixture *f, const ibl_texture *source, exr_recipe recipe,
                         double tolerance)
{
    ibl_texture got = through_exr(f, source, recipe);
    const double worst = worst_difference(&got, source);
    require(worst <= tolerance, "codec %d, half %d, tiles of %d: off by %g", recipe.codec,
            recipe.half, recipe.tile_size, worst);
    ibl_texture_free(f->context, &got);
}

static void every_codec_in_lines_and_tiles_of_halves_and_floats(void **state)
{
    const fixture *f = *state;
    /* Taller than a DWAB chunk, and no multiple of any chunk or tile. */
    ibl_texture source = blank_texture(f->context, IBL_LAYOUT_FLAT, 43, 301, 1);
    for (size_t i = 0; i < 4 * level_texel_count(&source.levels[0]); i++) {
        const size_t x = i / 4 % 43, y = i / 4 / 43;
        level_texel(&source.levels[0], 0)[i] = 3 + sinf((float)x / 9 + (float)y / 13 + i % 4);
    }
    for (int i = 0; i < 4 * EXR_CODECS; i++) {
        const exr_recipe recipe = {.codec = i / 4, .half = i % 2, .tile_size = i & 2 ? 24 : 0};
        check_recipe(f, &source, recipe,
                     recipe.codec >= EXR_B44     ? 0.02
                     : recipe.half               ? 0x1p-11
                     : recipe.codec == EXR_PXR24 ? 0x1p-15
                                                 : 0);
    }
    ibl_texture_free(f->context, &source);
}

/* Steps give runs and few ranks. Noise gives long codes, and in a wide image, ranks of 16 bits. */
static ibl_texture piz_texture(ibl_context *context, uint32_t width, uint32_t height, bool is_noisy)
{
    ibl_texture source = random_texture(context, IBL_LAYOUT_FLAT, width, height, 1);
    for (size_t i = 0; i < level_texel_count(&source.levels[0]); i++)
        for (size_t c = !is_noisy || i % width < width / 2 ? 0 : 1; c < 3; c++)
            level_texel(&source.levels[0], i)[c] =
                (float)(1 + (i % width / 5 + i / width / 3 + c) % 7);
    return source;
}

static void piz_of_any_shape_reads_as_the_library_reads_it(void **state)
{
    const fixture *f = *state;
    const uint32_t sizes[][2] = {{1, 70},  {900, 1}, {2, 67},   {7, 45},
                                 {31, 63}, {77, 34}, {2501, 39}};
    for (size_t i = 0; i < 4 * IBL_COUNT(sizes); i++) {
        ibl_texture source = piz_texture(f->context, sizes[i / 4][0], sizes[i / 4][1], i & 2);
        ibl_texture got = through_exr(f, &source, (exr_recipe){.codec = EXR_PIZ, .half = i % 2});
        read_exr_sample(scratch_path(f, "sample.exr").text, &source.levels[0]);
        assert_memory_equal(got.levels[0].pixels, source.levels[0].pixels, source.levels[0].size);
        ibl_texture_free(f->context, &got);
        ibl_texture_free(f->context, &source);
    }
}

static void a_float_sun_is_not_clipped(void **state)
{
    const fixture *f = *state;
    ibl_texture source = random_texture(f->context, IBL_LAYOUT_PANORAMA, 16, 8, 1);
    level_texel(&source.levels[0], 20)[0] = 2e5f;
    check_recipe(f, &source, (exr_recipe){.codec = EXR_ZIP}, 0);
    ibl_texture_free(f->context, &source);
}

static void the_colour_is_found_wherever_a_program_puts_it(void **state)
{
    const fixture *f = *state;
    ibl_texture source = random_texture(f->context, IBL_LAYOUT_PANORAMA, 80, 40, 1);
    const exr_recipe recipes[] = {
        {.codec = EXR_ZIP, .bottom_first = true},
        {.codec = EXR_ZIP, .bottom_first = true, .tile_size = 16},
        {.codec = EXR_ZIP, .after_depth_part = true},
        {.codec = EXR_ZIP, .x = -17, .y = 1003},
        {.codec = EXR_ZIP, .x = 5, .y = -7, .display = {0, 0, 80, 40}},
        {.codec = EXR_ZIP, .channels = {"View.Combined.R", "View.Combined.G", "View.Combined.B"}},
        {.codec = EXR_ZIP, .channels = {"rgba.red", "rgba.green", "rgba.blue"}},
        {.codec = EXR_ZIP, .channels = {"r", "g", "b"}},
    };
    for (size_t i = 0; i < IBL_COUNT(recipes); i++)
        check_recipe(f, &source, recipes[i], 0);
    ibl_texture grey = through_exr(f, &source, (exr_recipe){.channels = {"Y"}});
    for (int c = 0; c < 3; c++)
        assert_near(level_texel(&grey.levels[0], 99)[c], level_texel(&source.levels[0], 99)[0], 0);
    const ibl_buffer depth = sample_file(f, &source, (exr_recipe){.channels = {"Z"}});
    assert_file_refused(f->context, depth.data, depth.size, IBL_ERROR_UNSUPPORTED, "no R, G, B");
    free(depth.data);
    ibl_texture_free(f->context, &grey);
    ibl_texture_free(f->context, &source);
}

static void luminance_and_chroma_become_rgb(void **state)
{
    const fixture *f = *state;
    ibl_texture source = direction_texture(f->context, IBL_LAYOUT_PANORAMA, 80, 1);
    check_recipe(f, &source, (exr_recipe){.codec = EXR_ZIP, .luminance_chroma = true}, 0.04);
    ibl_texture_free(f->context, &source);
}

static void the_image_is_the_display_window(void **state)
{
    const fixture *f = *state;
    ibl_texture source = random_texture(f->context, IBL_LAYOUT_FLAT, 30, 50, 1);
    const int windows[][4] = {{-4, -3, 40, 60}, {5, 6, 20, 10}, {20, 40, 20, 20}, {99, 99, 2, 2}};
    for (size_t w = 0; w < IBL_COUNT(windows); w++) {
        exr_recipe recipe = {.codec = EXR_ZIP};
        memcpy(recipe.display, windows[w], sizeof recipe.display);
        ibl_texture got = through_exr(f, &source, recipe);
        assert_int_equal(got.levels[0].width, windows[w][2]);
        assert_int_equal(got.levels[0].height, windows[w][3]);
        for (int i = 0; i < windows[w][2] * windows[w][3]; i++) {
            const int x = windows[w][0] + i % windows[w][2], y = windows[w][1] + i / windows[w][2];
            const bool has_data = x >= 0 && x < 30 && y >= 0 && y < 50;
            assert_near(level_texel(&got.levels[0], i)[1],
                        has_data ? level_texel(&source.levels[0], y * 30 + x)[1] : 0, 0);
        }
        ibl_texture_free(f->context, &got);
    }
    ibl_texture_free(f->context, &source);
}

static void other_primaries_become_rec709(void **state)
{
    const fixture *f = *state;
    /* Each space with the published matrix from it to Rec. 709. */
    const struct {
        float chromaticities[8], matrix[3][3];
    } spaces[] = {
        {{0.713f, 0.293f, 0.165f, 0.830f, 0.128f, 0.044f, 0.32168f, 0.33767f}, /* ACEScg */
         {{1.7051f, -0.6218f, -0.0833f},
          {-0.1303f, 1.1408f, -0.0105f},
          {-0.024f, -0.129f, 1.153f}}},
        {{0.708f, 0.292f, 0.170f, 0.797f, 0.131f, 0.046f, 0.3127f, 0.329f}, /* Rec. 2020 */
         {{1.6605f, -0.5876f, -0.0728f},
          {-0.1246f, 1.1329f, -0.0083f},
          {-0.0182f, -0.1006f, 1.1187f}}},
        {{1, 0, 0, 1, 0, 0, 1 / 3.0f, 1 / 3.0f}, /* CIE XYZ */
         {{3.241f, -1.5374f, -0.4986f}, {-0.9692f, 1.876f, 0.0416f}, {0.0556f, -0.204f, 1.057f}}},
    };
    const float stored[4] = {0.5f, 0.6f, 0.4f, 1};
    const ibl_texture source = {.levels = {{1, 1, 0, (void *)stored, sizeof stored}}};
    for (size_t s = 0; s < IBL_COUNT(spaces); s++) {
        ibl_texture got =
            through_exr(f, &source, (exr_recipe){.chromaticities = spaces[s].chromaticities});
        for (int c = 0; c < 3; c++) {
            const float *row = spaces[s].matrix[c];
            assert_near(level_texel(&got.levels[0], 0)[c],
                        row[0] * stored[0] + row[1] * stored[1] + row[2] * stored[2], 3e-4);
        }
        ibl_texture_free(f->context, &got);
    }
}

static void a_cube_map_agrees_with_its_lat_long_map(void **state)
{
    const fixture *f = *state;
    write_exr_direction_cube(scratch_path(f, "cube.exr").text, 32);
    assert_file_shows_directions(f->context, scratch_path(f, "cube.exr").text);
}

static void the_library_reads_what_we_write(void **state)
{
    const fixture *f = *state;
    ibl_context *context = f->context;
    ibl_texture sources[] = {random_texture(context, IBL_LAYOUT_FLAT, 1, 1, 1),
                             random_texture(context, IBL_LAYOUT_FLAT, 333, 37, 1),
                             direction_texture(context, IBL_LAYOUT_PANORAMA, 50, 1)};
    for (size_t s = 0; s < IBL_COUNT(sources); s++) {
        for (ibl_encoding e = IBL_ENCODING_RGBA32F; e <= IBL_ENCODING_RGB32F; e++) {
            ibl_buffer file;
            assert_ok(context, ibl_texture_save_to_buffer(
                                   context, &sources[s],
                                   &(ibl_save_options){.container = IBL_CONTAINER_EXR, e}, &file));
            ibl_stored stored = load_floats(context, file.data, file.size);
            assert_string_equal(stored.facts.encoding, ibl_encoding_name(e));
            assert_near(worst_difference(&stored.texture, &sources[s]), 0, encoding_precision(e));
            ibl_texture theirs =
                blank_texture(context, IBL_LAYOUT_FLAT, stored.facts.width, stored.facts.height, 1);
            write_file(scratch_path(f, "ours.exr").text, file.data, file.size);
            read_exr_sample(scratch_path(f, "ours.exr").text, &theirs.levels[0]);
            assert_near(worst_difference(&theirs, &stored.texture), 0, 0);
            ibl_texture_free(context, &theirs);
            ibl_texture_free(context, &stored.texture);
            ibl_buffer_free(context, &file);
        }
        ibl_texture_free(context, &sources[s]);
    }
}

static void check_patched(ibl_context *context, ibl_buffer file, const char *attribute,
                          size_t offset, uint32_t word, ibl_status status, const char *words)
{
    uint8_t *place = memmem(file.data, file.size, attribute, strlen(attribute)), before[4];
    require(place, "no %s", attribute);
    memcpy(before, place + offset, sizeof before);
    (void)ibl_put_u32(place + offset, word);
    assert_file_refused(context, file.data, file.size, status, words);
    memcpy(place + offset, before, sizeof before);
}

static void absurd_sizes_are_refused_before_anything_is_allocated(void **state)
{
    const fixture *f = *state;
    ibl_texture source = random_texture(f->context, IBL_LAYOUT_PANORAMA, 8, 4, 1);
    const ibl_buffer file = sample_file(f, &source, (exr_recipe){.codec = EXR_ZIP, .tile_size = 4});
    const size_t window = sizeof "dataWindow" + sizeof "box2i" + 4;
    const size_t tile = sizeof "tiledesc" + 4;
    check_patched(f->context, file, "dataWindow", window + 8, 2000000000, IBL_ERROR_LIMIT, "limit");
    check_patched(f->context, file, "dataWindow", window - 4, 2000000000, IBL_ERROR_MALFORMED,
                  "truncated");
    check_patched(f->context, file, "dataWindow", window - 4, 20, IBL_ERROR_MALFORMED,
                  "wrong size");
    check_patched(f->context, file, "tiledesc", tile, 30000000, IBL_ERROR_LIMIT, "tiles");
    free(file.data);
    ibl_texture_free(f->context, &source);
}

static void truncation_and_failed_allocations_end_cleanly(void **state)
{
    fixture *f = *state;
    ibl_texture source = piz_texture(f->context, 72, 36, true);
    const exr_recipe recipes[] = {{.codec = EXR_ZIP, .half = true},
                                  {.codec = EXR_ZIP, .display = {2, 1, 20, 10}},
                                  {.codec = EXR_PIZ},
                                  {.codec = EXR_PIZ, .half = true},
                                  {.codec = EXR_DWAA, .tile_size = 16},
                                  {.codec = EXR_ZIP, .luminance_chroma = true},
                                  {.after_depth_part = true}};
    for (size_t i = 0; i < IBL_COUNT(recipes); i++) {
        const ibl_buffer file = sample_file(f, &source, recipes[i]);
        save_seed("exr", file.data, file.size);
        sweep_file(f, file.data, file.size);
        free(file.data);
    }
    ibl_texture_free(f->context, &source);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(every_codec_in_lines_and_tiles_of_halves_and_floats),
        FIXTURE_TEST(piz_of_any_shape_reads_as_the_library_reads_it),
        FIXTURE_TEST(a_float_sun_is_not_clipped),
        FIXTURE_TEST(the_colour_is_found_wherever_a_program_puts_it),
        FIXTURE_TEST(luminance_and_chroma_become_rgb),
        FIXTURE_TEST(the_image_is_the_display_window),
        FIXTURE_TEST(other_primaries_become_rec709),
        FIXTURE_TEST(a_cube_map_agrees_with_its_lat_long_map),
        FIXTURE_TEST(the_library_reads_what_we_write),
        FIXTURE_TEST(absurd_sizes_are_refused_before_anything_is_allocated),
        FIXTURE_TEST(truncation_and_failed_allocations_end_cleanly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
