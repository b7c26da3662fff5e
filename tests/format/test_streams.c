/* Files that are one stream: any order of reading gives the library's own pixels, and reading from
 * top to bottom holds only a few of them. */
#include "support/seeds.h"
#include "support/textures.h"

#include "base/bytes.h"
#include "sphere/environment.h"

#include <png.h>
#include <stdio.h>
#include <stdlib.h>
#include <zlib.h>

#include <jpeglib.h>

/* Noise of this size fills the readers' buffers several times. */
enum { WIDTH = 101, HEIGHT = 2043, BAND = 7, BANDS = IBL_DIV_UP(HEIGHT, BAND) };
typedef enum kind { PNG, GREY_PNG, INTERLACED_PNG, JPEG, PROGRESSIVE_JPEG, ZSTD, ZLIB, KINDS } kind;

typedef struct sample {
    char *bytes; /* release with free() */
    size_t size;
    uint32_t width, height;
    uint8_t rgba[HEIGHT * WIDTH][4];
} sample;

static void write_png(sample *s, kind k, FILE *file)
{
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
    png_infop info = png_create_info_struct(png);
    png_init_io(png, file);
    png_set_IHDR(png, info, s->width, s->height, 8,
                 k == GREY_PNG ? PNG_COLOR_TYPE_GA : PNG_COLOR_TYPE_RGBA, k == INTERLACED_PNG, 0,
                 0);
    png_write_info(png, info);
    for (size_t i = 0, rows = (size_t)png_set_interlace_handling(png) * s->height; i < rows; i++)
        png_write_row(png, s->rgba[i % s->height * s->width]);
    png_write_end(png, NULL);
    png_destroy_write_struct(&png, &info);
    (void)fflush(file);
    png_image image = {.version = PNG_IMAGE_VERSION};
    require(png_image_begin_read_from_memory(&image, s->bytes, s->size), "%s", image.message);
    image.format = PNG_FORMAT_RGBA;
    require(png_image_finish_read(&image, NULL, s->rgba, 0, NULL), "%s", image.message);
}

static void write_jpeg(sample *s, kind k, FILE *file)
{
    struct jpeg_error_mgr errors;
    struct jpeg_compress_struct encoder = {.err = jpeg_std_error(&errors)};
    jpeg_create_compress(&encoder);
    jpeg_stdio_dest(&encoder, file);
    encoder.image_width = s->width;
    encoder.image_height = s->height;
    encoder.input_components = 4;
    encoder.in_color_space = JCS_EXT_RGBA;
    jpeg_set_defaults(&encoder);
    jpeg_set_quality(&encoder, 95, TRUE);
    if (k == PROGRESSIVE_JPEG)
        jpeg_simple_progression(&encoder);
    jpeg_start_compress(&encoder, TRUE);
    for (size_t y = 0; y < s->height; y++)
        (void)jpeg_write_scanlines(&encoder, &(JSAMPROW){s->rgba[y * s->width]}, 1);
    jpeg_finish_compress(&encoder);
    jpeg_destroy_compress(&encoder);
    struct jpeg_decompress_struct decoder = {.err = &errors};
    jpeg_create_decompress(&decoder);
    jpeg_mem_src(&decoder, (uint8_t *)s->bytes, s->size);
    (void)jpeg_read_header(&decoder, TRUE);
    decoder.out_color_space = JCS_EXT_RGBA;
    (void)jpeg_start_decompress(&decoder);
    for (size_t y = 0; y < s->height; y++)
        (void)jpeg_read_scanlines(&decoder, &(JSAMPROW){s->rgba[y * s->width]}, 1);
    jpeg_destroy_decompress(&decoder);
}

static void write_ktx2(ibl_context *context, sample *s, kind k, FILE *file)
{
    const ibl_texture texture = {IBL_LAYOUT_FLAT, IBL_ENCODING_RGBA8_SRGB, 1, 1,
                                 .levels = {{s->width, s->height, 0, s->rgba, sizeof s->rgba}}};
    const ibl_save_options options = {.container = IBL_CONTAINER_KTX2, .zstd = k == ZSTD};
    ibl_buffer saved;
    assert_ok(context, ibl_texture_save_to_buffer(context, &texture, &options, &saved));
    static uint8_t packed[2 * sizeof s->rgba];
    uLongf size = 0;
    if (k == ZLIB) { /* replaces the one level, and the scheme and the size in the header */
        const size_t plain_size = (size_t)4 * s->width * s->height;
        size = sizeof packed;
        assert_int_equal(compress(packed, &size, *s->rgba, plain_size), Z_OK);
        saved.size -= plain_size;
        (void)ibl_put_u32(saved.data + 44, 3);
        (void)ibl_put_u64(saved.data + 88, size);
    }
    (void)fwrite(saved.data, 1, saved.size, file);
    (void)fwrite(packed, 1, size, file);
    ibl_buffer_free(context, &saved);
}

static sample *make_sample(ibl_context *context, kind k, uint32_t width, uint32_t height)
{
    static sample s;
    s.width = width;
    s.height = height;
    uint64_t seed = k + 1;
    for (size_t i = 0; i < 4 * (size_t)width * height; i++)
        s.rgba[i / 4][i % 4] = (uint8_t)(100 * random_unit(&seed));
    FILE *file = open_memstream(&s.bytes, &s.size);
    if (k >= ZSTD)
        write_ktx2(context, &s, k, file);
    else
        (k < JPEG ? write_png : write_jpeg)(&s, k, file);
    (void)fclose(file);
    return &s;
}

static ibl_status open_sample(ibl_context *context, const sample *s, ibl_environment **environment)
{
    const ibl_environment_options options = {.layout = IBL_LAYOUT_PANORAMA};
    return ibl_environment_from_bytes(context, s->bytes, s->size, &options, environment);
}

static void check_band(const sample *s, const ibl_band *band)
{
    for (uint32_t i = 0; i < 3 * band->row_count * s->width; i++) {
        const uint8_t *pixel = s->rgba[band->first_row * s->width + i / 3];
        const double value = pixel[i % 3] / 255.0;
        assert_near(ibl_band_row(band, (int)(i % 3), i / 3 / s->width)[i / 3 % s->width],
                    value < 0.04045 ? value / 12.92 : pow((value + 0.055) / 1.055, 2.4), 1e-6);
    }
}

/* Checks every `step`th band, going round. Raises `most_blocks` to the most that were live. */
static ibl_status read_bands(fixture *f, const sample *s, ibl_rows *rows, uint32_t step,
                             long *most_blocks)
{
    ibl_band band;
    IBL_TRY(ibl_band_alloc(f->context, s->width, BAND, &band));
    void *cursor = NULL;
    ibl_status status = IBL_OK;
    const uint32_t count = IBL_DIV_UP(s->height, BAND);
    for (uint32_t i = 0; i < count && status == IBL_OK; i++) {
        band.first_row = i * step % count * BAND;
        band.row_count = IBL_MIN(BAND, s->height - band.first_row);
        status = rows->read(f->context, rows, &cursor, &band);
        if (status == IBL_OK)
            check_band(s, &band);
        *most_blocks = IBL_MAX(*most_blocks, f->live_blocks);
    }
    ibl_rows_drop_cursor(f->context, rows, cursor);
    ibl_free(f->context, band.planes[0]);
    return status;
}

static void rows_come_in_any_order_and_are_held_only_if_need_be(void **state)
{
    fixture *f = *state;
    for (kind k = 0; k < KINDS; k++) {
        const sample *s = make_sample(f->context, k, WIDTH, HEIGHT);
        const long before = f->live_blocks;
        ibl_environment *environment;
        assert_ok(f->context, open_sample(f->context, s, &environment));
        const uint32_t steps[] = {1, 1, BANDS - 1, 2, 1};
        for (size_t i = 0; i < IBL_COUNT(steps); i++) {
            long most = 0;
            assert_ok(f->context, read_bands(f, s, environment->rows, steps[i], &most));
            /* Each held row is a block. */
            if (k != INTERLACED_PNG)
                assert_true(i < 2 ? most < before + 20 : most > HEIGHT / 2);
        }
        ibl_environment_destroy(f->context, environment);
        free(s->bytes);
    }
}

static void many_threads_share_a_stream_and_its_failure(void **state)
{
    const fixture *f = *state;
    ibl_context *many = NULL;
    assert_int_equal(ibl_context_create(&(ibl_context_options){.threads = 7}, &many), IBL_OK);
    for (kind k = 0; k < KINDS; k++) {
        const sample *s = make_sample(f->context, k, WIDTH, HEIGHT);
        ibl_environment *plain, *streamed;
        ibl_summary expected, got;
        ibl_stored whole = load_floats(many, s->bytes, s->size);
        assert_ok(many, ibl_environment_from_pixels(
                            many, whole.texture.levels[0].pixels, WIDTH, HEIGHT, 4,
                            &(ibl_environment_options){.layout = IBL_LAYOUT_PANORAMA}, &plain));
        assert_ok(many, ibl_environment_summarize(many, plain, &expected));
        assert_ok(many, open_sample(many, s, &streamed));
        for (int pass = 0; pass < 4; pass++) {
            const bool is_damaged = (k == PNG || k == GREY_PNG || k == ZLIB) && pass % 3;
            s->bytes[s->size / 2] ^= is_damaged;
            const ibl_status status = ibl_environment_summarize(many, streamed, &got);
            s->bytes[s->size / 2] ^= is_damaged;
            if (is_damaged) {
                assert_refused(many, status, IBL_ERROR_MALFORMED, " is damaged");
            } else {
                assert_ok(many, status);
                assert_sh_near(&got.sh, &expected.sh, 0);
            }
        }
        ibl_environment_destroy(many, streamed);
        ibl_environment_destroy(many, plain);
        ibl_texture_free(many, &whole.texture);
        free(s->bytes);
    }
    ibl_context_destroy(many);
}

typedef struct attempt {
    fixture *f;
    const sample *s;
} attempt;

static ibl_status read_back_and_forth(ibl_context *context, void *data)
{
    const attempt *a = data;
    ibl_environment *environment;
    IBL_TRY(open_sample(context, a->s, &environment));
    ibl_status status = IBL_OK;
    for (uint32_t step = 2; step < 6 && status == IBL_OK; step++)
        status = read_bands(a->f, a->s, environment->rows, step % 4, &(long){0});
    ibl_environment_destroy(context, environment);
    return status;
}

static void truncation_and_failed_allocations_end_cleanly(void **state)
{
    fixture *f = *state;
    for (kind k = 0; k < KINDS; k++) {
        const sample *s = make_sample(f->context, k, 32, 16);
        save_seed(k >= ZSTD ? "ktx" : k < JPEG ? "png" : "jpeg", s->bytes, s->size);
        sweep_file(f, s->bytes, s->size);
        sweep_allocation_failures(f, read_back_and_forth, &(attempt){f, s});
        free(s->bytes);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(rows_come_in_any_order_and_are_held_only_if_need_be),
        FIXTURE_TEST(many_threads_share_a_stream_and_its_failure),
        FIXTURE_TEST(truncation_and_failed_allocations_end_cleanly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
