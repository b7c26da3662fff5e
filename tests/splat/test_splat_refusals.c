/* Damaged and oversized files get a clear error, before any memory is spent on their claims. */
#include "splat/gaussian.h"

#include "base/bytes.h"
#include "support/scenes.h"
#include "support/seeds.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define MEGABYTE ((size_t)1 << 20)

static void *allocate_little(void *user, size_t size)
{
    const fixture *f = user;
    return size > 4 * MEGABYTE ? NULL : f->allocator.allocate(f->allocator.user, size);
}

static void check_file(fixture *f, const char *path, ibl_status status, const char *words)
{
    const ibl_context_options options = {.allocator = {allocate_little, f->allocator.release, f}};
    ibl_context *context = NULL;
    ibl_scene *scene = NULL;
    assert_int_equal(ibl_context_create(&options, &context), IBL_OK);
    assert_refused(context, ibl_scene_open(context, path, NULL, &scene), status, words);
    assert_non_null(strstr(ibl_context_message(context), path));
    ibl_context_destroy(context);
}

static void check_bytes(fixture *f, const void *bytes, size_t size, ibl_status status,
                        const char *words)
{
    write_file(scratch_path(f, "bad").text, bytes, size);
    check_file(f, scratch_path(f, "bad").text, status, words);
}

static void check_text(fixture *f, const char *text, ibl_status status, const char *words)
{
    check_bytes(f, text, strlen(text), status, words);
}

static test_path write_small(const fixture *f, splat_format format)
{
    const capture source = make_capture(9, 1);
    const test_path path = write_capture(&source, format, f->folder);
    free(source.splats);
    return path;
}

/* Replaces the first `old` in a file. */
static void edit(const char *path, const char *old, const char *replacement)
{
    size_t size = 0;
    uint8_t *bytes = read_file(path, &size);
    const uint8_t *place = memmem(bytes, size, old, strlen(old));
    FILE *file = fopen(path, "wb");
    require(place && file, "%s has no %s", path, old);
    const size_t before = (size_t)(place - bytes);
    (void)fwrite(bytes, 1, before, file);
    (void)fputs(replacement, file);
    (void)fwrite(place + strlen(old), 1, size - before - strlen(old), file);
    assert_int_equal(fclose(file), 0);
    free(bytes);
}

/* A .splat has no count, and text may lose the last digits of its last number. */
static bool may_end_at(splat_format format, size_t length, size_t size)
{
    return format == FORMAT_DOT_SPLAT ? length % 32 == 0
                                      : format == FORMAT_TEXT_PLY && length + 16 > size;
}

static void refuses_every_truncation(void **state)
{
    const fixture *f = *state;
    for (splat_format format = 0; format < FORMAT_COUNT; format++) {
        if (format == FORMAT_SOG_FOLDER)
            continue;
        size_t size = 0;
        uint8_t *bytes = read_file(write_small(f, format).text, &size);
        /* Each fuzzer is named as its format's extension. */
        save_seed(strrchr(format_file_names[format], '.') + 1, bytes, size);
        for (size_t length = 1; length < size; length++) {
            uint8_t *cut = malloc(length); /* so that ASan sees a read past it */
            require(cut, "out of memory");
            ibl_scene *scene = NULL;
            const ibl_status status =
                ibl_scene_from_bytes(f->context, memcpy(cut, bytes, length), length, NULL, &scene);
            require(status == IBL_ERROR_MALFORMED || may_end_at(format, length, size),
                    "%s cut to %zu bytes: status %d, %s", format_file_names[format], length,
                    (int)status, ibl_context_message(f->context));
            ibl_scene_destroy(f->context, scene);
            free(cut);
        }
        free(bytes);
    }
}

static void survives_every_failed_allocation(void **state)
{
    for (splat_format format = 0; format < FORMAT_COUNT; format++) {
        test_path path = write_small(*state, format);
        sweep_allocation_failures(*state, open_and_destroy, path.text);
    }
}

static void refuses_ply_counts_past_the_data(void **state)
{
    static const char *const counts[] = {"vertex 12", "vertex 100000000",
                                         "vertex 99999999999999999999999"};
    for (splat_format format = FORMAT_PLY; format <= FORMAT_COMPRESSED_PLY; format++)
        for (size_t i = 0; i < sizeof counts / sizeof *counts; i++) {
            const test_path path = write_small(*state, format);
            edit(path.text, "vertex 9", counts[i]);
            check_file(*state, path.text, IBL_ERROR_MALFORMED, "truncated");
        }
}

static void names_what_is_wrong_with_a_ply(void **state)
{
    static const struct {
        splat_format format;
        ibl_status status;
        const char *old, *replacement, *words;
    } faults[] = {
        {FORMAT_PLY, IBL_ERROR_MALFORMED, "vertex 9", "vertex -9", "not a count"},
        {FORMAT_PLY, IBL_ERROR_MALFORMED, "f_rest_8", "other", "no whole degree"},
        {FORMAT_PLY, IBL_ERROR_MALFORMED, "float x", "half x", "\"half\" is unknown"},
        {FORMAT_PLY, IBL_ERROR_UNSUPPORTED, "opacity", "density", "no property opacity"},
        {FORMAT_TEXT_PLY, IBL_ERROR_MALFORMED, "end_header\r\n", "end_header\r\n1,5 ", "\"1,5\""},
        {FORMAT_COMPRESSED_PLY, IBL_ERROR_MALFORMED, "chunk 1", "chunk 0", "too few rows"},
        {FORMAT_COMPRESSED_PLY, IBL_ERROR_MALFORMED, "sh 9", "sh 8", "8 rows for 9 splats"},
        {FORMAT_COMPRESSED_PLY, IBL_ERROR_MALFORMED, "uint packed", "uchar packed", "wrong type"},
    };
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) {
        const test_path path = write_small(*state, faults[i].format);
        edit(path.text, faults[i].old, faults[i].replacement);
        check_file(*state, path.text, faults[i].status, faults[i].words);
    }
    check_text(*state,
               "ply\nformat ascii 1.0\nelement vertex 1\nproperty float x\nproperty float y\n"
               "property float z\nend_header\n0 0 0\n",
               IBL_ERROR_UNSUPPORTED, "holds no Gaussian splats");
}

static void check_gzipped_spz(fixture *f, uint32_t version, uint32_t count, size_t size,
                              ibl_status status, const char *words)
{
    uint8_t *bytes = calloc(size, 1);
    require(bytes, "out of memory");
    (void)ibl_put_u32(ibl_put_u32(ibl_put_bytes(bytes, "NGSP", 4), version), count);
    write_gzip(scratch_path(f, "bad.spz").text, bytes, size);
    check_file(f, scratch_path(f, "bad.spz").text, status, words);
    free(bytes);
}

static void refuses_spz_bombs_and_wrong_counts(void **state)
{
    check_gzipped_spz(*state, 3, 10, 32 * MEGABYTE, IBL_ERROR_MALFORMED, "bomb");
    check_gzipped_spz(*state, 3, 100000000, MEGABYTE, IBL_ERROR_LIMIT, "bomb");
    check_gzipped_spz(*state, 3, UINT32_MAX, 64, IBL_ERROR_LIMIT, "over the limit");
    check_gzipped_spz(*state, 3, 100, 64, IBL_ERROR_MALFORMED, "more than the data holds");
    check_gzipped_spz(*state, 1, 1, 64, IBL_ERROR_UNSUPPORTED, "version 1");

    size_t size = 0;
    uint8_t *bytes = read_file(write_small(*state, FORMAT_SPZ_4).text, &size);
    for (uint32_t count = 8; count <= 10; count += 2) {
        (void)ibl_put_u32(bytes + 8, count);
        check_bytes(*state, bytes, size, IBL_ERROR_MALFORMED, "does not hold");
    }
    (void)ibl_put_u32(bytes + 8, 100000000);
    check_bytes(*state, bytes, size, IBL_ERROR_LIMIT, "bomb");

    /* A file that is really that large is refused unread. */
    const test_path large = scratch_path(*state, "large.spz");
    (void)ibl_put_u32(bytes + 8, 200000000);
    write_file(large.text, bytes, size);
    assert_int_equal(truncate(large.text, 2000000000), 0);
    check_file(*state, large.text, IBL_ERROR_LIMIT, "over the limit");
    free(bytes);
}

static void check_archive(fixture *f, zip_entry entry, ibl_status status, const char *words)
{
    size_t size = 0;
    (void)write_small(f, FORMAT_SOG_FOLDER);
    uint8_t *meta = read_file(scratch_path(f, "sog-folder/meta.json").text, &size);
    const zip_entry entries[] = {{"meta.json", meta, size, false}, entry};
    write_zip(scratch_path(f, "bad.sog").text, entries, 2);
    check_file(f, scratch_path(f, "bad.sog").text, status, words);
    free(meta);
}

static void refuses_zip_entries_that_leave_the_archive(void **state)
{
    static const char *const names[] = {"../means_l.webp", "a/../../b", "/means_l.webp",
                                        "..\\means_l.webp", "C:\\means_l.webp"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        check_archive(*state, (zip_entry){names[i], "x", 1, false}, IBL_ERROR_MALFORMED,
                      "leaves the archive");
    check_archive(*state, (zip_entry){"a..b", "x", 1, false}, IBL_ERROR_MALFORMED,
                  "means_l.webp: the archive has no such entry");
}

static void refuses_a_zip_bomb(void **state)
{
    void *zeros = calloc(32, MEGABYTE);
    check_archive(*state, (zip_entry){"means_l.webp", zeros, 32 * MEGABYTE, true}, IBL_ERROR_LIMIT,
                  "bomb");
    free(zeros);
}

static void names_what_is_wrong_with_a_sog(void **state)
{
    static const struct {
        ibl_status status;
        const char *old, *replacement, *words;
    } faults[] = {
        {IBL_ERROR_MALFORMED, "\"count\":9", "\"count\":100000000", "too few for 100000000"},
        {IBL_ERROR_UNSUPPORTED, "\"version\":2", "\"version\":9", "version 9"},
        {IBL_ERROR_MALFORMED, "\"quats\"", "\"other\"", "quats"},
        {IBL_ERROR_IO, "sh0.webp", "absent.webp", "absent.webp"},
        {IBL_ERROR_UNSUPPORTED, "sh0.webp", "/sh0.webp", "relative path"},
        {IBL_ERROR_MALFORMED, "shN_centroids", "quats", "not the size of a palette"},
    };
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) {
        const test_path folder = write_small(*state, FORMAT_SOG_FOLDER);
        edit(scratch_path(*state, "sog-folder/meta.json").text, faults[i].old,
             faults[i].replacement);
        check_file(*state, folder.text, faults[i].status, faults[i].words);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(refuses_every_truncation),
        FIXTURE_TEST(survives_every_failed_allocation),
        FIXTURE_TEST(refuses_ply_counts_past_the_data),
        FIXTURE_TEST(names_what_is_wrong_with_a_ply),
        FIXTURE_TEST(refuses_spz_bombs_and_wrong_counts),
        FIXTURE_TEST(refuses_zip_entries_that_leave_the_archive),
        FIXTURE_TEST(refuses_a_zip_bomb),
        FIXTURE_TEST(names_what_is_wrong_with_a_sog),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
