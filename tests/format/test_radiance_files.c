/* Radiance files as programs really save them, and as we write them. */
#include "base/bytes.h"
#include "base/context.h"
#include "support/seeds.h"
#include "support/textures.h"

#include <stdio.h>
#include <stdlib.h>

enum { WIDTH = 20, HEIGHT = 10, ROOM = 200000 };
typedef enum coding { FLAT, OLD_RUNS, NEW_RUNS, CODINGS } coding;

#define CLEAN_HEADER "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n"

/* RGBE bytes with runs both across and down. */
static uint32_t pixel_at(uint32_t x, uint32_t y)
{
    x = IBL_MIN(x, 13);
    y = IBL_MAX(y, 3);
    return (128 + 9 * x) | (20 * y) << 8 | (x * y) << 16 | (125 + x % 5) << 24;
}

static uint8_t *put_scanline(uint8_t *out, const uint32_t *pixels, uint32_t count, coding how)
{
    if (how == NEW_RUNS)
        out = ibl_put_u32(out, 0x0202 | count << 24);
    for (uint32_t c = 0; c < (how == NEW_RUNS ? 4 : 1); c++) {
        for (uint32_t i = 0, run; i < count; i += run) {
            for (run = 1; how != FLAT && i + run < count && pixels[i + run] == pixels[i];)
                run++;
            if (how == NEW_RUNS)
                out =
                    ibl_put_bytes(out, (uint8_t[]){run > 1 ? 128 + run : 1, pixels[i] >> 8 * c}, 2);
            else
                out = ibl_put_u32(out, pixels[i]);
            if (how == OLD_RUNS && run > 1)
                out = ibl_put_u32(out, 0x010101 | (run - 1) << 24);
        }
    }
    return out;
}

/* The orientation's bits are: right to left, bottom to top, by columns. Release with free(). */
static ibl_buffer sample_file(const char *header, const char *line_end, int orientation, coding how)
{
    const bool mirrored = orientation & 1, upward = orientation & 2, columns = orientation & 4;
    char across[16], down[16], *text = malloc(ROOM);
    require(text, "out of memory");
    (void)snprintf(across, sizeof across, "%cX %d", mirrored ? '-' : '+', WIDTH);
    (void)snprintf(down, sizeof down, "%cY %d", upward ? '+' : '-', HEIGHT);
    uint8_t *out =
        (uint8_t *)text + snprintf(text, ROOM, "%s%s %s%s", header, columns ? across : down,
                                   columns ? down : across, line_end);
    for (uint32_t line = 0; line < (columns ? WIDTH : HEIGHT); line++) {
        uint32_t pixels[WIDTH], count = columns ? HEIGHT : WIDTH;
        for (uint32_t i = 0; i < count; i++) {
            const uint32_t x = columns ? line : i, y = columns ? i : line;
            pixels[i] = pixel_at(mirrored ? WIDTH - 1 - x : x, upward ? HEIGHT - 1 - y : y);
        }
        out = put_scanline(out, pixels, count, how);
    }
    const ibl_buffer file = {(uint8_t *)text, (size_t)(out - (uint8_t *)text)};
    save_seed("radiance", file.data, file.size);
    return file;
}

static double channel_at(uint32_t i, int c)
{
    const uint32_t pixel = pixel_at(i % WIDTH, i / WIDTH);
    return ldexp(pixel >> 8 * c & 255, (int)(pixel >> 24) - 136);
}

/* Frees the file. */
static ibl_file_facts check_pixels(ibl_context *context, ibl_buffer file)
{
    ibl_stored stored = load_floats(context, file.data, file.size);
    assert_int_equal(stored.facts.width, WIDTH);
    for (uint32_t i = 0; i < WIDTH * HEIGHT; i++)
        for (int c = 0; c < 3; c++)
            assert_near(level_texel(&stored.texture.levels[0], i)[c], channel_at(i, c), 0);
    ibl_texture_free(context, &stored.texture);
    free(file.data);
    return stored.facts;
}

static void all_eight_orientations_in_all_three_codings(void **state)
{
    for (int i = 0; i < 8 * CODINGS; i++)
        (void)check_pixels(((fixture *)*state)->context,
                           sample_file(CLEAN_HEADER, "\n", i % 8, (coding)(i / 8)));
}

static void untidy_headers_change_nothing(void **state)
{
    ibl_context *context = ((fixture *)*state)->context;
    static char long_line[ROOM / 2];
    (void)snprintf(long_line, sizeof long_line, "#?RADIANCE\n# %099000d\n\n", 0);
    const char *const headers[] = {
        "#?RGBE\nFORMAT=32-bit_rle_rgbe\n\n",
        "#?RADIANCE\n#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n",
        "#?RADIANCE\n\n",
        "#?RADIANCE\n# caf\xc3\xa9 \xff\nGAMMA=1\nPRIMARIES=0 0 0 0 0 0 0 0\nFORMAT= "
        "32-bit_rle_rgbe \n\n",
        "#?RADIANCE\npcomb "
        "a.hdr\n\tFORMAT=32-bit_rle_xyze\n\tEXPOSURE=9\nFORMAT=32-bit_rle_rgbe\n\n",
        long_line,
    };
    for (size_t i = 0; i < IBL_COUNT(headers); i++)
        assert_near(check_pixels(context, sample_file(headers[i], "\n", 0, NEW_RUNS)).exposure, 1,
                    0);
    (void)check_pixels(
        context, sample_file("#?RADIANCE\r\nFORMAT=32-bit_rle_rgbe\r\n\r\n", "\r\n", 0, NEW_RUNS));
    const ibl_buffer exposed =
        sample_file("#?RADIANCE\nEXPOSURE=2.5\nEXPOSURE= 2e1\n\n", "\n", 0, FLAT);
    assert_near(check_pixels(context, exposed).exposure, 50, 1e-9);
}

static void xyze_becomes_rec709(void **state)
{
    ibl_context *context = ((fixture *)*state)->context;
    const ibl_buffer file = sample_file("#?RADIANCE\nFORMAT=32-bit_rle_xyze\n\n", "\n", 0, FLAT);
    ibl_stored stored = load_floats(context, file.data, file.size);
    for (uint32_t i = 0; i < WIDTH * HEIGHT; i++) {
        const float *rgb = level_texel(&stored.texture.levels[0], i);
        assert_near(0.4124 * rgb[0] + 0.3576 * rgb[1] + 0.1805 * rgb[2], channel_at(i, 0), 1e-3);
        assert_near(0.2126 * rgb[0] + 0.7152 * rgb[1] + 0.0722 * rgb[2], channel_at(i, 1), 1e-3);
    }
    ibl_texture_free(context, &stored.texture);
    free(file.data);
}

static void what_we_write_reads_back_within_half_a_step(void **state)
{
    const fixture *f = *state;
    const test_path path = scratch_path(f, "\xe7\xa9\xba caf\xc3\xa9.HDR");
    /* Only widths from 8 to 32767 can be run-length coded. */
    const uint32_t widths[] = {1, 7, 8, 129, 700, 32768};
    for (size_t w = 0; w < IBL_COUNT(widths); w++) {
        ibl_texture source =
            random_texture(f->context, IBL_LAYOUT_FLAT, widths[w], widths[w] > 1000 ? 1 : 19, 1);
        for (size_t i = 1; i < level_texel_count(&source.levels[0]); i++)
            if (i % 400 > 100 || i % 11 < 4)
                memcpy(level_texel(&source.levels[0], i), level_texel(&source.levels[0], i - 1),
                       16);
        ibl_stored stored;
        assert_ok(f->context, ibl_texture_save(f->context, &source, path.text, NULL));
        assert_ok(f->context, ibl_stored_open(f->context, path.text, NULL, &stored));
        assert_near(worst_difference(&stored.texture, &source), 0, 0x1.01p-8);
        ibl_texture_free(f->context, &stored.texture);
        ibl_texture_free(f->context, &source);
    }
}

static void bad_headers_are_refused_by_their_cause(void **state)
{
    const struct {
        const char *text;
        ibl_status status;
        const char *words;
    } cases[] = {
        {CLEAN_HEADER "-Y 99999999999 +X 199999999998\n", IBL_ERROR_LIMIT, "limit"},
        {CLEAN_HEADER "-Y 16384 +X 32768\n", IBL_ERROR_MALFORMED, "truncated"},
        {CLEAN_HEADER "-Y 0 +X 0\n", IBL_ERROR_MALFORMED, ""},
        {CLEAN_HEADER "-Y -4 +X 8\n", IBL_ERROR_MALFORMED, "size"},
        {CLEAN_HEADER "-Y 4 +Y 8\n", IBL_ERROR_MALFORMED, "size"},
        {"#?RADIANCE\nFORMAT=ascii\n\n-Y 4 +X 8\n", IBL_ERROR_UNSUPPORTED, "ascii"},
    };
    for (size_t i = 0; i < IBL_COUNT(cases); i++)
        assert_file_refused(((fixture *)*state)->context, cases[i].text, strlen(cases[i].text),
                            cases[i].status, cases[i].words);
}

static void truncation_and_failed_allocations_end_cleanly(void **state)
{
    for (int i = 0; i < 2 * CODINGS; i++) {
        const ibl_buffer file = sample_file(CLEAN_HEADER, "\n", i % 2 * 7, (coding)(i / 2));
        sweep_file(*state, file.data, file.size);
        free(file.data);
    }
}

enum { LARGE_WIDTH = 1024, LARGE_HEIGHT = 512 };

/* Of literal runs. From `first_decoy` on, the pixels' bytes also spell the start of a scanline. */
static ibl_buffer large_file(uint32_t first_decoy)
{
    char *text = malloc((size_t)5 * LARGE_WIDTH * LARGE_HEIGHT);
    require(text, "out of memory");
    uint8_t *out =
        (uint8_t *)text + sprintf(text, CLEAN_HEADER "-Y %d +X %d\n", LARGE_HEIGHT, LARGE_WIDTH);
    const uint8_t mark[4] = {2, 2, LARGE_WIDTH >> 8, LARGE_WIDTH & 255};
    for (uint32_t y = 0; y < LARGE_HEIGHT; y++) {
        out = ibl_put_bytes(out, mark, sizeof mark);
        for (uint32_t i = 0; i < 4 * LARGE_WIDTH; i++) {
            if (i % 128 == 0)
                *out++ = 128;
            const bool is_decoy = y >= first_decoy && i / LARGE_WIDTH == 2;
            *out++ = i >= 3 * LARGE_WIDTH ? 136 : is_decoy ? mark[i % 4] : (uint8_t)(y + i);
        }
    }
    return (ibl_buffer){(uint8_t *)text, (size_t)(out - (uint8_t *)text)};
}

static void many_threads_find_the_same_scanlines(void **state)
{
    (void)state;
    ibl_context *context = NULL;
    assert_int_equal(ibl_context_create(&(ibl_context_options){.threads = 5}, &context), IBL_OK);
    for (uint32_t first_decoy = 0; first_decoy <= LARGE_HEIGHT; first_decoy += LARGE_HEIGHT / 2) {
        const ibl_buffer file = large_file(first_decoy);
        ibl_stored stored = load_floats(context, file.data, file.size);
        for (uint32_t y = 0; y < LARGE_HEIGHT; y++)
            assert_near(level_texel(&stored.texture.levels[0], (size_t)y * LARGE_WIDTH + 7)[0],
                        (y + 7) % 256, 0);
        ibl_texture_free(context, &stored.texture);
        assert_file_refused(context, file.data, file.size - 5000, IBL_ERROR_MALFORMED,
                            "truncated in scanline 511");
        free(file.data);
    }
    ibl_context_destroy(context);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(all_eight_orientations_in_all_three_codings),
        FIXTURE_TEST(untidy_headers_change_nothing),
        FIXTURE_TEST(xyze_becomes_rec709),
        FIXTURE_TEST(what_we_write_reads_back_within_half_a_step),
        FIXTURE_TEST(bad_headers_are_refused_by_their_cause),
        cmocka_unit_test(many_threads_find_the_same_scanlines),
        FIXTURE_TEST(truncation_and_failed_allocations_end_cleanly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
