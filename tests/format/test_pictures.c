/* PNG, JPEG and WebP, and the deflate stream under our PNG and EXR. */
#include "format/deflate.h"
#include "support/seeds.h"
#include "support/textures.h"

#include "base/context.h"

#include <png.h>
#include <stdio.h>
#include <stdlib.h>
#include <webp/encode.h>
#include <zlib.h>

#include <jpeglib.h>

enum { HEIGHT = 24, WIDTH = 2 * HEIGHT };
typedef enum codec { PNG, JPEG, PROGRESSIVE_JPEG, WEBP, LOSSY_WEBP, CODECS } codec;

/* Release with free(), as the next function's result. */
static ibl_buffer png_file(png_uint_32 format, const void *pixels, const void *palette)
{
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = WIDTH,
                       .height = HEIGHT,
                       .format = format,
                       .colormap_entries = palette ? 2 : 0};
    png_alloc_size_t size = 65536;
    uint8_t *bytes = malloc(size);
    require(png_image_write_to_memory(&image, bytes, &size, 0, pixels, 0, palette), "%s",
            image.message);
    return (ibl_buffer){bytes, size};
}

static ibl_buffer jpeg_file(const uint8_t *rgba, bool progressive)
{
    struct jpeg_error_mgr errors;
    struct jpeg_compress_struct encoder = {.err = jpeg_std_error(&errors)};
    uint8_t *bytes = NULL;
    unsigned long size = 0;
    jpeg_create_compress(&encoder);
    jpeg_mem_dest(&encoder, &bytes, &size);
    encoder.image_width = WIDTH;
    encoder.image_height = HEIGHT;
    encoder.input_components = 4;
    encoder.in_color_space = JCS_EXT_RGBA;
    jpeg_set_defaults(&encoder);
    jpeg_set_quality(&encoder, 95, TRUE);
    if (progressive)
        jpeg_simple_progression(&encoder);
    jpeg_start_compress(&encoder, TRUE);
    for (size_t y = 0; y < HEIGHT; y++)
        (void)jpeg_write_scanlines(&encoder, &(JSAMPROW){(JSAMPROW)rgba + y * 4 * WIDTH}, 1);
    jpeg_finish_compress(&encoder);
    jpeg_destroy_compress(&encoder);
    return (ibl_buffer){bytes, size};
}

static ibl_buffer direction_picture(ibl_context *context, codec kind)
{
    ibl_texture floats = direction_texture(context, IBL_LAYOUT_PANORAMA, HEIGHT, 1), bytes;
    assert_ok(context, ibl_texture_encode(context, &floats, IBL_ENCODING_RGBA8_SRGB, STANDARD_FRAME,
                                          &bytes));
    const uint8_t *rgba = bytes.levels[0].pixels;
    ibl_buffer file = {0};
    if (kind == PNG) {
        file = png_file(PNG_FORMAT_RGBA, rgba, NULL);
    } else if (kind == WEBP) {
        file.size = WebPEncodeLosslessRGBA(rgba, WIDTH, HEIGHT, 4 * WIDTH, &file.data);
    } else if (kind == LOSSY_WEBP) {
        file.size = WebPEncodeRGBA(rgba, WIDTH, HEIGHT, 4 * WIDTH, 95, &file.data);
    } else {
        file = jpeg_file(rgba, kind == PROGRESSIVE_JPEG);
    }
    ibl_texture_free(context, &floats);
    ibl_texture_free(context, &bytes);
    return file;
}

static void panoramas_are_srgb_and_told_by_content(void **state)
{
    const fixture *f = *state;
    for (codec kind = PNG; kind < CODECS; kind++) {
        const ibl_buffer file = direction_picture(f->context, kind);
        write_file(scratch_path(f, "misnamed.hdr").text, file.data, file.size);
        assert_file_shows_directions(f->context, scratch_path(f, "misnamed.hdr").text);
        free(file.data);
    }
}

static void a_header_may_follow_megabytes_of_metadata(void **state)
{
    const fixture *f = *state;
    const ibl_buffer jpeg = direction_picture(f->context, JPEG);
    const size_t segment = 65536, count = 40, size = count * segment + jpeg.size;
    uint8_t *file = calloc(size, 1);
    require(file, "out of memory");
    memcpy(file, jpeg.data, 2);
    for (size_t i = 0; i < count; i++)
        (void)ibl_put_bytes(file + 2 + i * segment, "\xff\xe1\xff\xfe", 4);
    memcpy(file + 2 + count * segment, jpeg.data + 2, jpeg.size - 2);
    write_file(scratch_path(f, "long.jpg").text, file, size);
    assert_file_shows_directions(f->context, scratch_path(f, "long.jpg").text);
    free(file);
    free(jpeg.data);
}

static void grey_palette_and_16_bit_png_are_srgb_too(void **state)
{
    ibl_context *context = ((fixture *)*state)->context;
    static uint8_t greys[WIDTH * HEIGHT * 6], indices[WIDTH * HEIGHT];
    memset(greys, 128, sizeof greys);
    const ibl_buffer files[] = {png_file(PNG_FORMAT_GRAY, greys, NULL),
                                png_file(PNG_FORMAT_GA, greys, NULL),
                                png_file(PNG_FORMAT_RGB_COLORMAP, indices, greys),
                                png_file(PNG_FORMAT_LINEAR_RGB, greys, NULL)};
    for (size_t i = 0; i < IBL_COUNT(files); i++) {
        ibl_summary summary;
        assert_ok(context, summarize_bytes(context, files[i].data, files[i].size, &summary));
        for (int c = 0; c < 3; c++)
            assert_near(summary.mean[c], 0.2158605, 1e-5);
        free(files[i].data);
    }
}

/* Bytes in PNG's order, in small IDAT chunks, with libpng's choice among `filters` for each row. */
static void write_filtered_png(const char *path, const uint8_t *bytes, uint32_t width, int channels,
                               int bits, int filters)
{
    FILE *file = fopen(path, "wb");
    require(file, "cannot write %s", path);
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
    png_infop info = png_create_info_struct(png);
    png_init_io(png, file);
    png_set_compression_buffer_size(png, 100);
    png_set_filter(png, 0, filters);
    png_set_IHDR(png, info, width, HEIGHT, bits,
                 channels == 4 ? PNG_COLOR_TYPE_RGBA : PNG_COLOR_TYPE_RGB, PNG_INTERLACE_NONE, 0,
                 0);
    png_write_info(png, info);
    for (size_t y = 0; y < HEIGHT; y++)
        png_write_row(png, bytes + y * png_get_rowbytes(png, info));
    png_write_end(png, NULL);
    png_destroy_write_struct(&png, &info);
    (void)fclose(file);
}

static void assert_holds_bytes(const ibl_level *level, const uint8_t *bytes, size_t channels,
                               size_t depth)
{
    for (size_t i = 0; i < 4 * level_texel_count(level); i++) {
        const uint8_t *stored = bytes + (i / 4 * channels + i % 4) * depth;
        const double value = i % 4 < channels ? (256 * stored[0] + stored[depth - 1]) / 65535.0 : 1;
        assert_near(level_texel(level, 0)[i],
                    i % 4 == 3        ? value
                    : value < 0.04045 ? value / 12.92
                                      : pow((value + 0.055) / 1.055, 2.4),
                    1e-5);
    }
}

static void check_png_filters(const fixture *f)
{
    const test_path path = scratch_path(f, "filtered.png");
    const int filters[] = {PNG_FILTER_NONE, PNG_FILTER_SUB,   PNG_FILTER_UP,
                           PNG_FILTER_AVG,  PNG_FILTER_PAETH, PNG_ALL_FILTERS};
    static uint8_t bytes[WIDTH * HEIGHT * 8];
    uint64_t seed = 4;
    for (size_t i = 0; i < sizeof bytes; i++) /* coarse enough for Paeth's ties */
        bytes[i] = (uint8_t)(17 * (int)(16 * random_unit(&seed)));
    for (int i = 0; i < 8 * (int)IBL_COUNT(filters); i++) {
        const int channels = 3 + i % 2, depth = i & 2 ? 2 : 1;
        write_filtered_png(path.text, bytes, i & 4 ? WIDTH : 1, channels, 8 * depth,
                           filters[i / 8]);
        size_t size;
        uint8_t *file = read_file(path.text, &size);
        save_seed("png", file, size);
        ibl_stored stored[2] = {load_floats(f->context, file, size)};
        assert_ok(f->context, ibl_stored_open(f->context, path.text,
                                              &(ibl_load_options){.encoding = IBL_ENCODING_RGBA32F},
                                              &stored[1]));
        for (int way = 0; way < 2; way++) {
            assert_holds_bytes(&stored[way].texture.levels[0], bytes, (size_t)channels,
                               (size_t)depth);
            ibl_texture_free(f->context, &stored[way].texture);
        }
        file[size / 2] ^= 1;
        if (i & 4)
            assert_file_refused(f->context, file, size, IBL_ERROR_MALFORMED, "the ");
        free(file);
    }
}

static void every_png_filter_is_undone(void **state)
{
    with_each_instruction_set(*state, check_png_filters);
}

/* Writes a PNG, and has libpng decode it. Release with free(). */
static uint8_t *through_png(ibl_context *context, const ibl_texture *source, ibl_encoding encoding)
{
    ibl_buffer file;
    assert_ok(context, ibl_texture_save_to_buffer(
                           context, source,
                           &(ibl_save_options){.container = IBL_CONTAINER_PNG, encoding}, &file));
    png_image image = {.version = PNG_IMAGE_VERSION};
    require(png_image_begin_read_from_memory(&image, file.data, file.size), "%s", image.message);
    image.format = PNG_FORMAT_RGBA;
    uint8_t *rgba = malloc((size_t)4 * image.width * image.height);
    require(png_image_finish_read(&image, NULL, rgba, 0, NULL) && !image.warning_or_error, "%s",
            image.message);
    ibl_buffer_free(context, &file);
    return rgba;
}

static void libpng_reads_the_bytes_that_we_write(void **state)
{
    ibl_context *context = ((fixture *)*state)->context;
    const uint32_t sizes[][2] = {{1, 1}, {3, 50}, {257, 130}, {20000, 2}};
    for (size_t i = 0; i < 2 * IBL_COUNT(sizes); i++) {
        const ibl_encoding encoding = i % 2 ? IBL_ENCODING_RGBD : IBL_ENCODING_RGBA8_SRGB;
        ibl_texture source =
            random_texture(context, IBL_LAYOUT_FLAT, sizes[i / 2][0], sizes[i / 2][1], 1);
        ibl_texture expected;
        assert_ok(context,
                  ibl_texture_encode(context, &source, encoding, STANDARD_FRAME, &expected));
        uint8_t *got = through_png(context, &source, encoding);
        assert_memory_equal(got, expected.levels[0].pixels, expected.levels[0].size);
        free(got);
        ibl_texture_free(context, &source);
        ibl_texture_free(context, &expected);
    }
}

static void only_a_picture_brighter_than_white_is_tone_mapped(void **state)
{
    ibl_context *context = ((fixture *)*state)->context;
    float greys[4][4] = {{0.2158605f, 0.2158605f, 0.2158605f, 1}, {1, 1, 1, 1}};
    const ibl_texture source = {
        IBL_LAYOUT_FLAT, IBL_ENCODING_RGBA32F, 1, 1, {{4, 1, 0, greys, sizeof greys}}};
    uint8_t *plain = through_png(context, &source, IBL_ENCODING_DEFAULT);
    memcpy(greys[2], (float[]){2, 2, 2, 1, 2e5f, 1e5f, 5e4f, 1}, 2 * sizeof *greys);
    uint8_t *mapped = through_png(context, &source, IBL_ENCODING_DEFAULT);
    assert_int_equal(plain[0], 128);
    assert_int_equal(plain[4], 255);
    assert_int_equal(mapped[0], 128);
    assert_true(mapped[4] < mapped[8] && mapped[8] < mapped[12]);
    assert_int_equal(mapped[12], 255);
    free(plain);
    free(mapped);
}

static void an_rgbd_table_is_decoded_on_request(void **state)
{
    ibl_context *context = ((fixture *)*state)->context;
    ibl_texture source = random_texture(context, IBL_LAYOUT_FLAT, 16, 16, 1);
    ibl_buffer file;
    ibl_stored stored;
    assert_ok(context,
              ibl_texture_save_to_buffer(
                  context, &source,
                  &(ibl_save_options){.container = IBL_CONTAINER_PNG, IBL_ENCODING_RGBD}, &file));
    assert_ok(context,
              ibl_stored_from_bytes(context, file.data, file.size,
                                    &(ibl_load_options){IBL_ENCODING_RGBA32F, true}, &stored));
    assert_near(worst_difference(&stored.texture, &source), 0,
                encoding_precision(IBL_ENCODING_RGBD));
    ibl_texture_free(context, &stored.texture);
    ibl_texture_free(context, &source);
    ibl_buffer_free(context, &file);
}

/* Noise, runs, and byte counts so uneven that the longest code has to be limited. */
static void fill_for_deflate(uint8_t *bytes, size_t size, int kind, uint64_t *seed)
{
    for (size_t i = 0; i < size; i++) {
        const float chance = random_unit(seed);
        bytes[i] = kind == 0 ? (uint8_t)(256 * chance)
                   : kind == 1
                       ? (i && chance > 0.02f ? bytes[i - 1] : (uint8_t)(int)(12800 * chance))
                   : kind == 2 ? (uint8_t)-log2f(chance + 1e-9f)
                               : 7;
    }
}

static void zlib_inflates_whatever_we_deflate(void **state)
{
    (void)state;
    enum { MOST = 140000 };
    static uint8_t plain[MOST], packed[IBL_DEFLATE_BOUND(MOST)], back[MOST];
    const size_t sizes[] = {1, 7, 155, 156, 157, 1000, 65535, 65536, MOST};
    uint64_t seed = 9;
    for (size_t i = 0; i < 4 * IBL_COUNT(sizes); i++) {
        const ibl_span piece = {plain, sizes[i / 4]};
        fill_for_deflate(plain, piece.size, (int)(i % 4), &seed);
        uint8_t *end = ibl_deflate(piece, true, ibl_put_bytes(packed, IBL_ZLIB_HEADER, 2));
        end = ibl_put_u32(end, __builtin_bswap32(ibl_adler32(piece)));
        assert_true((size_t)(end - packed) <= IBL_DEFLATE_BOUND(piece.size));
        uLongf size = MOST;
        assert_int_equal(uncompress(back, &size, packed, (uLong)(end - packed)), Z_OK);
        assert_int_equal(size, piece.size);
        assert_memory_equal(back, plain, size);
    }
}

static void a_header_that_promises_more_than_the_file_holds_is_refused(void **state)
{
    ibl_context *context = ((fixture *)*state)->context;
    const ibl_buffer file = direction_picture(context, PNG);
    const uint32_t heights[] = {16384, 1000000};
    for (size_t i = 0; i < 2; i++) {
        (void)ibl_put_u32(file.data + 16, __builtin_bswap32(2 * heights[i]));
        (void)ibl_put_u32(file.data + 20, __builtin_bswap32(heights[i]));
        (void)ibl_put_u32(file.data + 29,
                          __builtin_bswap32((uint32_t)crc32(0, file.data + 12, 17)));
        assert_file_refused(context, file.data, file.size,
                            i ? IBL_ERROR_LIMIT : IBL_ERROR_MALFORMED, i ? "limit" : "truncated");
    }
    free(file.data);
}

static void a_harmless_oddity_in_a_jpeg_hides_no_later_damage(void **state)
{
    fixture *f = *state;
    const ibl_buffer file = direction_picture(f->context, JPEG);
    file.data[11] = 9; /* an unknown JFIF version */
    sweep_file(f, file.data, file.size);
    free(file.data);
}

static void truncation_and_failed_allocations_end_cleanly(void **state)
{
    fixture *f = *state;
    for (codec kind = PNG; kind < CODECS; kind++) {
        const ibl_buffer file = direction_picture(f->context, kind);
        sweep_file(f, file.data, file.size);
        free(file.data);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(panoramas_are_srgb_and_told_by_content),
        FIXTURE_TEST(a_header_may_follow_megabytes_of_metadata),
        FIXTURE_TEST(grey_palette_and_16_bit_png_are_srgb_too),
        FIXTURE_TEST(every_png_filter_is_undone),
        FIXTURE_TEST(libpng_reads_the_bytes_that_we_write),
        FIXTURE_TEST(only_a_picture_brighter_than_white_is_tone_mapped),
        FIXTURE_TEST(an_rgbd_table_is_decoded_on_request),
        cmocka_unit_test(zlib_inflates_whatever_we_deflate),
        FIXTURE_TEST(a_header_that_promises_more_than_the_file_holds_is_refused),
        FIXTURE_TEST(a_harmless_oddity_in_a_jpeg_hides_no_later_damage),
        FIXTURE_TEST(truncation_and_failed_allocations_end_cleanly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
