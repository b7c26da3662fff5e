#include "support/support.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void *counted_allocate(void *user, size_t size)
{
    fixture *f = user;
    void *block = NULL;
    if (atomic_fetch_sub(&f->allocations_left, 1) == 0 || posix_memalign(&block, 64, size) != 0)
        return NULL;
    atomic_fetch_add(&f->live_blocks, 1);
    return block;
}

static void counted_release(void *user, void *block)
{
    atomic_fetch_sub(&((fixture *)user)->live_blocks, 1);
    free(block);
}

int fixture_set_up(void **state)
{
    fixture *f = calloc(1, sizeof *f);
    if (!f)
        return -1;
    *state = f;
    f->allocations_left = -1;
    f->allocator = (ibl_allocator){counted_allocate, counted_release, f};
    const char *temporary = getenv("TMPDIR");
    (void)snprintf(f->folder, sizeof f->folder, "%s/iblkit-test-XXXXXX",
                   temporary ? temporary : "/tmp");
    const ibl_context_options options = {.allocator = f->allocator};
    return mkdtemp(f->folder) && ibl_context_create(&options, &f->context) == IBL_OK ? 0 : -1;
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *walk)
{
    (void)facts;
    (void)kind;
    (void)walk;
    return remove(path);
}

int fixture_tear_down(void **state)
{
    fixture *f = *state;
    ibl_context_destroy(f->context);
    (void)nftw(f->folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    const long leaked = f->live_blocks;
    free(f);
    if (leaked)
        print_error("%ld blocks leaked\n", leaked);
    return leaked ? -1 : 0;
}

void fail_test(const char *file, int line, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vprint_error(format, arguments);
    va_end(arguments);
    print_error("\n");
    _fail(file, line);
    abort();
}

void check_near(const char *file, int line, const char *name, double got, double expected,
                double tolerance)
{
    if (!(fabs(got - expected) <= tolerance))
        fail_test(file, line, "%s is %.9g, not %.9g within %g", name, got, expected, tolerance);
}

void check_floats(const char *file, int line, const char *name, const float *got,
                  const float *expected, size_t count, float tolerance)
{
    if (!got)
        fail_test(file, line, "%s is NULL", name);
    for (size_t i = 0; i < count; i++)
        if (!(fabsf(got[i] - expected[i]) <= tolerance * fmaxf(1, fabsf(expected[i]))))
            fail_test(file, line, "%s[%zu] is %.9g, not %g", name, i, got[i], expected[i]);
}

void assert_sh_near(const ibl_sh *got, const ibl_sh *expected, double tolerance)
{
    for (int k = 0; k < 9; k++)
        for (int c = 0; c < 3; c++)
            assert_near(got->irradiance[k][c], expected->irradiance[k][c],
                        tolerance * expected->irradiance[0][c]);
}

void check_refused(const char *file, int line, const ibl_context *context, ibl_status got,
                   ibl_status expected, const char *words)
{
    const char *message = got == IBL_OK ? "" : ibl_context_message(context);
    if (got != expected || !strstr(message, words))
        fail_test(file, line, "got status %d \"%s\", not status %d with \"%s\"", (int)got, message,
                  (int)expected, words);
}

static test_path joined(const char *folder, const char *name)
{
    test_path path;
    require(snprintf(path.text, sizeof path.text, "%s/%s", folder, name) < TEST_PATH_SIZE,
            "the path of %s is too long", name);
    return path;
}

test_path corpus_path(const char *name)
{
    const char *corpus = getenv("IBLKIT_CORPUS");
    if (!corpus || !*corpus) {
        skip();
        abort();
    }
    return joined(corpus, name);
}

test_path scratch_path(const fixture *f, const char *name)
{
    return joined(f->folder, name);
}

void write_file(const char *path, const void *bytes, size_t size)
{
    FILE *file = fopen(path, "wb");
    require(file && fwrite(bytes, 1, size, file) == size && fclose(file) == 0, "cannot write %s",
            path);
}

uint8_t *read_file(const char *path, size_t *size)
{
    FILE *file = fopen(path, "rb");
    require(file && fseek(file, 0, SEEK_END) == 0, "cannot open %s", path);
    *size = (size_t)ftell(file);
    rewind(file);
    uint8_t *bytes = calloc(*size + 1, 1);
    require(bytes && fread(bytes, 1, *size, file) == *size && fclose(file) == 0, "cannot read %s",
            path);
    return bytes;
}

void sweep_allocation_failures(fixture *f, ibl_status (*attempt)(ibl_context *context, void *data),
                               void *data)
{
    const ibl_context_options options = {.threads = 1, .allocator = f->allocator};
    for (long allowed = 0;; allowed++) {
        const long before = f->live_blocks;
        ibl_context *context = NULL;
        require(ibl_context_create(&options, &context) == IBL_OK, "no context");
        f->allocations_left = allowed;
        const ibl_status status = attempt(context, data);
        const bool failed_one = f->allocations_left < 0;
        f->allocations_left = -1;
        require(status == IBL_OK || (failed_one && status == IBL_ERROR_MEMORY),
                "allocation %ld: status %d, %s", allowed, (int)status,
                ibl_context_message(context));
        ibl_context_destroy(context);
        require(f->live_blocks == before, "failing allocation %ld leaks", allowed);
        if (!failed_one)
            return;
    }
}

void with_each_instruction_set(fixture *f, void (*check)(const fixture *f))
{
    for (ibl_simd simd = IBL_SIMD_BASELINE; simd <= IBL_SIMD_AVX512; simd++) {
        const ibl_context_options options = {.simd = simd, .allocator = f->allocator};
        ibl_context_destroy(f->context);
        assert_int_equal(ibl_context_create(&options, &f->context), IBL_OK);
        check(f);
    }
}

float random_unit(uint64_t *state)
{
    *state = *state * 6364136223846793005ULL + 1442695040888963407ULL;
    return (float)(*state >> 40) / (float)(1 << 24);
}
