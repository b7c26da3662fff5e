/* KTX2, KTX1, DDS and .env, as we write them. */
#include "base/bytes.h"
#include "base/context.h"
#include "support/seeds.h"
#include "support/textures.h"

#include <stdlib.h>
#include <zstd.h>

static const ibl_container gpu_containers[] = {IBL_CONTAINER_KTX2, IBL_CONTAINER_KTX1,
                                               IBL_CONTAINER_DDS};

static ibl_buffer saved(ibl_context *context, const ibl_texture *texture, ibl_save_options options)
{
    ibl_buffer file;
    assert_ok(context, ibl_texture_save_to_buffer(context, texture, &options, &file));
    save_seed(options.container == IBL_CONTAINER_KTX2 ? "ktx"
                                                      : ibl_container_name(options.container),
              file.data, file.size);
    return file;
}

static uint32_t word_at(const ibl_buffer *file, size_t offset)
{
    require(offset + 4 <= file->size, "the file ends before %zu", offset);
    uint32_t word;
    memcpy(&word, file->data + offset, sizeof word);
    return word;
}

#define assert_words(file, offset, ...)                                                            \
    assert_memory_equal((file).data + (offset), ((uint32_t[]){__VA_ARGS__}),                       \
                        sizeof((uint32_t[]){__VA_ARGS__}))

static void check_same_texels(ibl_context *context, const ibl_texture *source,
                              ibl_save_options options)
{
    ibl_buffer file = saved(context, source, options);
    ibl_texture expected;
    ibl_stored stored;
    assert_ok(context,
              ibl_texture_encode(context, source, options.encoding, options.frame, &expected));
    assert_ok(context, ibl_stored_from_bytes(context, file.data, file.size, NULL, &stored));
    assert_int_equal(stored.facts.container, options.container);
    assert_int_equal(stored.texture.encoding, options.encoding);
    assert_int_equal(stored.texture.layout, source->layout);
    assert_int_equal(stored.texture.level_count, source->level_count);
    for (uint32_t l = 0; l < source->level_count; l++) {
        const ibl_level *level = &stored.texture.levels[l];
        assert_int_equal(level->size, expected.levels[l].size);
        assert_memory_equal(level->pixels, expected.levels[l].pixels, level->size);
        assert_near(level->roughness, source->levels[l].roughness, 1e-5);
    }
    ibl_texture_free(context, &expected);
    ibl_texture_free(context, &stored.texture);
    ibl_buffer_free(context, &file);
}

static void every_encoding_comes_back_bit_for_bit(void **state)
{
    ibl_context *context = ((fixture *)*state)->context;
    ibl_texture sources[] = {random_texture(context, IBL_LAYOUT_CUBE, 4, 4, 3),
                             random_texture(context, IBL_LAYOUT_CUBE, 13, 13, 4),
                             random_texture(context, IBL_LAYOUT_PANORAMA, 10, 5, 4),
                             random_texture(context, IBL_LAYOUT_FLAT, 1, 1, 1)};
    for (size_t s = 0; s < IBL_COUNT(sources); s++) {
        for (ibl_encoding e = IBL_ENCODING_RGBA32F; e <= IBL_ENCODING_RGBA8_SRGB; e++) {
            for (size_t c = 0; c < (e == IBL_ENCODING_RGBA8 ? 1 : IBL_COUNT(gpu_containers)); c++)
                check_same_texels(context, &sources[s],
                                  (ibl_save_options){.container = gpu_containers[c], e});
            check_same_texels(context, &sources[s],
                              (ibl_save_options){.container = IBL_CONTAINER_KTX2, e, .zstd = true});
        }
        ibl_texture_free(context, &sources[s]);
    }
}

static void reading_undoes_the_frame(void **state)
{
    ibl_context *context = ((fixture *)*state)->context;
    ibl_texture source = direction_texture(context, IBL_LAYOUT_CUBE, 16, 5);
    const ibl_frame frames[] = {{{0}}, {{3, 2, -1}}, {{-1, 2, 3}}, {{2, -3, 1}}};
    for (ibl_container c = IBL_CONTAINER_KTX2; c <= IBL_CONTAINER_ENV; c++) {
        for (size_t i = 0; i < IBL_COUNT(frames); i++) {
            ibl_buffer file =
                saved(context, &source, (ibl_save_options){.container = c, .frame = frames[i]});
            ibl_environment *environment;
            assert_ok(context, ibl_environment_from_bytes(context, file.data, file.size, NULL,
                                                          &environment));
            assert_shows_directions(context, environment, ibl_container_name(c));
            ibl_buffer_free(context, &file);
        }
    }
    ibl_texture_free(context, &source);
}

static void a_stored_cube_has_its_harmonics_in_its_own_frame(void **state)
{
    ibl_context *context = ((fixture *)*state)->context;
    ibl_texture source = direction_texture(context, IBL_LAYOUT_CUBE, 16, 5);
    for (ibl_container c = IBL_CONTAINER_KTX2; c <= IBL_CONTAINER_ENV; c++) {
        ibl_buffer file =
            saved(context, &source, (ibl_save_options){.container = c, .frame = {{3, 2, 1}}});
        ibl_stored stored = load_floats(context, file.data, file.size);
        /* In Babylon's frame, blue follows x: 0.5 + 0.4 x. */
        assert_near(stored.harmonics.irradiance[0][2], 0.5, 1e-3);
        assert_near(stored.harmonics.irradiance[3][2], 0.2667, 1e-3);
        assert_near(stored.polynomial.x[2], 0.1778, 1e-3);
        assert_near(stored.polynomial.z[0], 0.1778, 1e-3);
        assert_near(stored.polynomial.yy[1], 0.5, 1e-3);
        assert_true(level_texel(&stored.texture.levels[0], 0)[1] > 0.7f); /* the top row is first */
        ibl_texture_free(context, &stored.texture);
        ibl_buffer_free(context, &file);
    }
    ibl_texture_free(context, &source);
}

static void given_harmonics_are_kept(void **state)
{
    ibl_context *context = ((fixture *)*state)->context;
    ibl_texture source = random_texture(context, IBL_LAYOUT_CUBE, 2, 2, 2);
    ibl_sh sh;
    uint64_t seed = 2;
    for (int i = 0; i < 27; i++)
        sh.irradiance[i / 3][i % 3] = random_unit(&seed) - 0.5f;
    const ibl_container holders[] = {IBL_CONTAINER_KTX2, IBL_CONTAINER_KTX1, IBL_CONTAINER_ENV};
    for (size_t c = 0; c < IBL_COUNT(holders); c++) {
        ibl_buffer file =
            saved(context, &source, (ibl_save_options){.container = holders[c], .sh = &sh});
        ibl_stored stored = load_floats(context, file.data, file.size);
        float turn[3][3];
        ibl_frame_matrix(stored.facts.frame, turn);
        ibl_sh expected = sh;
        ibl_sh_transform(&expected, (const float(*)[3])turn);
        assert_true(stored.facts.has_sh);
        for (int i = 0; i < 27; i++)
            assert_near(stored.harmonics.irradiance[i / 3][i % 3],
                        expected.irradiance[i / 3][i % 3], 1e-6);
        ibl_texture_free(context, &stored.texture);
        ibl_buffer_free(context, &file);
    }
    ibl_texture_free(context, &source);
}

static void env_round_trips_as_png_and_as_webp(void **state)
{
    ibl_context *context = ((fixture *)*state)->context;
    ibl_texture source = random_texture(context, IBL_LAYOUT_CUBE, 32, 32, 6);
    for (int webp = 0; webp < 2; webp++) {
        ibl_buffer file = saved(context, &source,
                                (ibl_save_options){.container = IBL_CONTAINER_ENV, .webp = webp});
        assert_non_null(strstr((char *)file.data + 8, webp ? "image/webp" : "image/png"));
        ibl_stored stored;
        ibl_texture decoded;
        assert_ok(context, ibl_stored_from_bytes(context, file.data, file.size, NULL, &stored));
        assert_ok(context,
                  ibl_texture_decode(context, &stored.texture, stored.facts.frame, &decoded));
        assert_near(worst_difference(&decoded, &source), 0, encoding_precision(IBL_ENCODING_RGBD));
        ibl_texture_free(context, &decoded);
        ibl_texture_free(context, &stored.texture);
        ibl_buffer_free(context, &file);
    }
    ibl_texture_free(context, &source);
}

/* The words of each descriptor from its colour model on, as the Khronos specifications give them.
 */
static void ktx2_describes_each_format_as_specified(void **state)
{
    ibl_context *context = ((fixture *)*state)->context;
    enum { ONE = 0x3f800000, RGBSDA_709_LINEAR = 0x010101 };
    const uint32_t minus_one = 0xbf800000;
    const struct {
        ibl_encoding encoding;
        uint32_t vk_format, type_size, samples, words[4 + 4 * 6];
    } formats[] = {
        // clang-format off
        {IBL_ENCODING_RGBA16F, 97, 2, 4, {RGBSDA_709_LINEAR, 0, 8, 0,
            0xc00f0000, 0, minus_one, ONE, 0xc10f0010, 0, minus_one, ONE,
            0xc20f0020, 0, minus_one, ONE, 0xcf0f0030, 0, minus_one, ONE}},
        {IBL_ENCODING_RGB32F, 106, 4, 3, {RGBSDA_709_LINEAR, 0, 12, 0,
            0xc01f0000, 0, minus_one, ONE, 0xc11f0020, 0, minus_one, ONE,
            0xc21f0040, 0, minus_one, ONE}},
        {IBL_ENCODING_R11G11B10F, 122, 4, 3, {RGBSDA_709_LINEAR, 0, 4, 0,
            0x800a0000, 0, 0, ONE, 0x810a000b, 0, 0, ONE, 0x82090016, 0, 0, ONE}},
        {IBL_ENCODING_RGB9E5, 123, 4, 6, {RGBSDA_709_LINEAR, 0, 4, 0,
            0x00080000, 0, 0, 8448, 0x2004001b, 0, 15, 31,
            0x01080009, 0, 0, 8448, 0x2104001b, 0, 15, 31,
            0x02080012, 0, 0, 8448, 0x2204001b, 0, 15, 31}},
        {IBL_ENCODING_BC6H, 143, 1, 1, {0x010185, 0x0303, 16, 0, 0x807f0000, 0, 0, ONE}},
        {IBL_ENCODING_RGBA8_SRGB, 43, 1, 4, {0x020101, 0, 4, 0,
            0x00070000, 0, 0, 255, 0x01070008, 0, 0, 255,
            0x02070010, 0, 0, 255, 0x1f070018, 0, 0, 255}},
        // clang-format on
    };
    ibl_texture source = random_texture(context, IBL_LAYOUT_CUBE, 4, 4, 3);
    for (size_t i = 0; i < IBL_COUNT(formats); i++) {
        ibl_buffer file =
            saved(context, &source,
                  (ibl_save_options){.container = IBL_CONTAINER_KTX2, formats[i].encoding});
        const uint32_t descriptor = 80 + 3 * 24, size = 28 + 16 * formats[i].samples;
        assert_words(file, 12, formats[i].vk_format, formats[i].type_size, 4, 4, 0, 0, 6, 3, 0,
                     descriptor, size, descriptor + size);
        assert_words(file, descriptor, size, 0, 2 | (size - 4) << 16);
        assert_memory_equal(file.data + descriptor + 12, formats[i].words, size - 12);
        /* Levels lie smallest first, each aligned to its texel, up to the file's end. */
        uint32_t end = descriptor + size + word_at(&file, 60);
        for (size_t l = 3; l-- > 0;) {
            assert_int_equal(word_at(&file, 80 + 24 * l), IBL_ROUND_UP(end, formats[i].words[2]));
            end = word_at(&file, 80 + 24 * l) + word_at(&file, 88 + 24 * l);
        }
        assert_int_equal(end, file.size);
        ibl_buffer_free(context, &file);
    }
    ibl_texture_free(context, &source);
}

static void ktx2_keys_are_sorted_padded_and_terminated(void **state)
{
    ibl_context *context = ((fixture *)*state)->context;
    ibl_texture source = random_texture(context, IBL_LAYOUT_CUBE, 1, 1, 1);
    ibl_buffer file =
        saved(context, &source,
              (ibl_save_options){
                  .container = IBL_CONTAINER_KTX2, IBL_ENCODING_RGBD, .sh = &(ibl_sh){{{0}}}});
    const char *previous = "";
    size_t at = word_at(&file, 56), count = 0;
    const size_t end = at + word_at(&file, 60);
    for (; at < end; at += 4 + IBL_ROUND_UP(word_at(&file, at), 4), count++) {
        const char *key = (const char *)file.data + at + 4;
        assert_true(strcmp(previous, key) < 0);
        assert_int_equal(key[word_at(&file, at) - 1], 0);
        previous = key;
    }
    assert_int_equal(at, end);
    assert_int_equal(count, 6);
    ibl_buffer_free(context, &file);
    ibl_texture_free(context, &source);
}

static void dds_and_ktx1_headers_are_as_loaders_expect(void **state)
{
    ibl_context *context = ((fixture *)*state)->context;
    ibl_texture source = random_texture(context, IBL_LAYOUT_CUBE, 8, 8, 4);
    const ibl_save_options options[] = {
        {.container = IBL_CONTAINER_DDS, IBL_ENCODING_RGBA16F},
        {.container = IBL_CONTAINER_DDS, IBL_ENCODING_BC6H},
        {.container = IBL_CONTAINER_KTX1, IBL_ENCODING_R11G11B10F},
        {.container = IBL_CONTAINER_KTX1, IBL_ENCODING_R11G11B10F, .filament_header = true}};
    ibl_buffer files[IBL_COUNT(options)];
    for (size_t i = 0; i < IBL_COUNT(files); i++)
        files[i] = saved(context, &source, options[i]);
    assert_words(files[0], 4, 124, 0x2100f, 8, 8, 64, 0, 4);
    assert_words(files[0], 76, 32, 4, 113, 0, 0, 0, 0, 0, 0x401008, 0xfe00, 0, 0, 0);
    assert_int_equal(files[0].size, 128 + 6 * 8 * (64 + 16 + 4 + 1));
    assert_words(files[1], 8, 0xa1007, 8, 8, 64);
    assert_words(files[1], 128, 95, 3, 4, 1, 0);
    assert_int_equal(files[1].size, 148 + 6 * 16 * (4 + 1 + 1 + 1));
    assert_words(files[2], 12, 0x04030201, 0x8c3b, 4, 0x1907, 0x8c3a, 0x1907, 8, 8, 0, 0, 6, 4);
    assert_words(files[2], 64 + word_at(&files[2], 60), 8 * 8 * 4);
    assert_words(files[3], 16, 0x8c3a, 1, 0x1907, 0x8c3a, 0x8c3a);
    for (size_t i = 0; i < IBL_COUNT(files); i++)
        ibl_buffer_free(context, &files[i]);
    ibl_texture_free(context, &source);
}

static void what_a_container_cannot_hold_is_refused(void **state)
{
    ibl_context *context = ((fixture *)*state)->context;
    ibl_texture cube = random_texture(context, IBL_LAYOUT_CUBE, 8, 8, 2);
    const struct {
        ibl_save_options options;
        const char *words;
    } cases[] = {
        {{.container = IBL_CONTAINER_ENV}, "every level down to 1x1"},
        {{.container = IBL_CONTAINER_ENV, IBL_ENCODING_BC6H}, "a .env cannot hold bc6h"},
        {{.container = IBL_CONTAINER_EXR, IBL_ENCODING_RGB9E5}, "OpenEXR cannot hold rgb9e5"},
        {{.container = IBL_CONTAINER_PNG}, "more than one file"},
        {{.container = IBL_CONTAINER_JPEG}, "the output must be"},
        {{.container = IBL_CONTAINER_KTX2, .layout = IBL_LAYOUT_PANORAMA},
         "cannot be saved as a panorama"},
    };
    ibl_buffer file;
    for (size_t i = 0; i < IBL_COUNT(cases); i++)
        assert_refused(context,
                       ibl_texture_save_to_buffer(context, &cube, &cases[i].options, &file),
                       IBL_ERROR_ARGUMENT, cases[i].words);
    cube.levels[1].size--;
    assert_refused(context, ibl_texture_save_to_buffer(context, &cube, &cases[0].options, &file),
                   IBL_ERROR_ARGUMENT, "do not match");
    ibl_texture_free(context, &cube);
}

static void a_large_zstd_level_is_one_frame_at_any_thread_count(void **state)
{
    ibl_context *context = ((fixture *)*state)->context;
    ibl_texture source = direction_texture(context, IBL_LAYOUT_CUBE, 224, 1);
    const ibl_save_options options = {IBL_CONTAINER_KTX2, IBL_ENCODING_RGBA32F, .zstd = true};
    ibl_buffer file = saved(context, &source, options);
    const size_t start = word_at(&file, 80), size = word_at(&file, 88);
    assert_int_equal(ZSTD_findFrameCompressedSize(file.data + start, size), size);
    ibl_stored stored = load_floats(context, file.data, file.size);
    assert_near(worst_difference(&stored.texture, &source), 0, 0);
    for (uint32_t threads = 1; threads < 6; threads += 4) {
        ibl_context *other = NULL;
        assert_int_equal(ibl_context_create(&(ibl_context_options){.threads = threads}, &other),
                         IBL_OK);
        ibl_buffer again = saved(other, &source, options);
        assert_int_equal(again.size, file.size);
        assert_memory_equal(again.data, file.data, file.size);
        ibl_buffer_free(other, &again);
        ibl_context_destroy(other);
    }
    ibl_texture_free(context, &stored.texture);
    ibl_texture_free(context, &source);
    ibl_buffer_free(context, &file);
}

static const ibl_save_options swept[] = {
    {.container = IBL_CONTAINER_KTX2},
    {.container = IBL_CONTAINER_KTX2, IBL_ENCODING_RGB9E5, .zstd = true, .frame = {{3, 2, 1}}},
    {.container = IBL_CONTAINER_KTX2, IBL_ENCODING_BC6H, IBL_LAYOUT_VERTICAL_CROSS},
    {.container = IBL_CONTAINER_KTX1, IBL_ENCODING_R11G11B10F, .filament_header = true},
    {.container = IBL_CONTAINER_DDS},
    {.container = IBL_CONTAINER_DDS, IBL_ENCODING_BC6H},
    {.container = IBL_CONTAINER_ENV},
    {.container = IBL_CONTAINER_ENV, .webp = true},
};

static ibl_status save_each(ibl_context *context, void *source)
{
    for (size_t i = 0; i < IBL_COUNT(swept); i++) {
        ibl_buffer file;
        IBL_TRY(ibl_texture_save_to_buffer(context, source, &swept[i], &file));
        ibl_buffer_free(context, &file);
    }
    return IBL_OK;
}

static void truncation_and_failed_allocations_end_cleanly(void **state)
{
    fixture *f = *state;
    ibl_texture source = random_texture(f->context, IBL_LAYOUT_CUBE, 2, 2, 2);
    for (size_t i = 0; i < IBL_COUNT(swept); i++) {
        ibl_buffer file = saved(f->context, &source, swept[i]);
        sweep_file(f, file.data, file.size);
        ibl_buffer_free(f->context, &file);
    }
    sweep_allocation_failures(f, save_each, &source);
    ibl_texture_free(f->context, &source);
}

static void a_gltf_light_and_an_atlas_are_swept_too(void **state)
{
    fixture *f = *state;
    ibl_environment *environment;
    assert_ok(f->context, ibl_environment_from_pixels(f->context, (float[]){1, 2, 3, 3, 2, 1}, 2, 1,
                                                      3, NULL, &environment));
    const ibl_bake_options options = {IBL_TARGET_GLTF_EXT | IBL_TARGET_THREE_ATLAS, .size = 16};
    ibl_baked baked;
    assert_ok(f->context, ibl_bake(f->context, environment, &options, &baked));
    size_t count = 0;
    for (const ibl_file *file = baked.files; file < baked.files + baked.file_count; file++) {
        const ibl_container container = ibl_container_of_name(file->path);
        if (container != IBL_CONTAINER_GLB && container != IBL_CONTAINER_RADIANCE)
            continue;
        save_seed(container == IBL_CONTAINER_GLB ? "glb_light" : "radiance", file->bytes,
                  file->size);
        sweep_file(f, file->bytes, file->size);
        count++;
    }
    assert_int_equal(count, 2);
    ibl_baked_free(f->context, &baked);
    ibl_environment_destroy(f->context, environment);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(every_encoding_comes_back_bit_for_bit),
        FIXTURE_TEST(reading_undoes_the_frame),
        FIXTURE_TEST(a_stored_cube_has_its_harmonics_in_its_own_frame),
        FIXTURE_TEST(given_harmonics_are_kept),
        FIXTURE_TEST(env_round_trips_as_png_and_as_webp),
        FIXTURE_TEST(ktx2_describes_each_format_as_specified),
        FIXTURE_TEST(ktx2_keys_are_sorted_padded_and_terminated),
        FIXTURE_TEST(dds_and_ktx1_headers_are_as_loaders_expect),
        FIXTURE_TEST(what_a_container_cannot_hold_is_refused),
        FIXTURE_TEST(a_large_zstd_level_is_one_frame_at_any_thread_count),
        FIXTURE_TEST(truncation_and_failed_allocations_end_cleanly),
        FIXTURE_TEST(a_gltf_light_and_an_atlas_are_swept_too),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
