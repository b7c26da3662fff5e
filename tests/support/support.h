/* What every test program needs: cmocka, a context that counts its memory, and scratch files. */
#ifndef TESTS_SUPPORT_H
#define TESTS_SUPPORT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "iblkit/iblkit.h"

#include <math.h>
#include <stdatomic.h>

#define TEST_PATH_SIZE 1024

typedef struct fixture {
    ibl_context *context;
    ibl_allocator allocator;
    atomic_long live_blocks;
    atomic_long allocations_left; /* negative: no limit. At 0 one allocation fails */
    char folder[TEST_PATH_SIZE];  /* empty at first, and removed afterwards */
} fixture;

int fixture_set_up(void **state);
int fixture_tear_down(void **state); /* fails the test if a block leaked */

/* A test whose *state is a fixture. */
#define FIXTURE_TEST(function)                                                                     \
    cmocka_unit_test_setup_teardown(function, fixture_set_up, fixture_tear_down)

/* cmocka's own failures are not marked as ending the function, which misleads the analyser. */
_Noreturn void fail_test(const char *file, int line, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

#define require(condition, ...) ((condition) ? (void)0 : fail_test(__FILE__, __LINE__, __VA_ARGS__))

#define assert_ok(context, call) require((call) == IBL_OK, "%s", ibl_context_message(context))

#define assert_near(got, expected, tolerance)                                                      \
    check_near(__FILE__, __LINE__, #got, got, expected, tolerance)
void check_near(const char *file, int line, const char *name, double got, double expected,
                double tolerance);

/* The array starts with these values, each within `tolerance` times its size, or times 1. */
#define assert_floats_near(tolerance, got, ...)                                                    \
    check_floats(__FILE__, __LINE__, #got, got, (const float[]){__VA_ARGS__},                      \
                 sizeof((const float[]){__VA_ARGS__}) / sizeof(float), tolerance)
void check_floats(const char *file, int line, const char *name, const float *got,
                  const float *expected, size_t count, float tolerance);

/* Every term is within `tolerance` times the constant term of its channel. */
void assert_sh_near(const ibl_sh *got, const ibl_sh *expected, double tolerance);

/* The call gives `status`, and its message contains `words`. */
#define assert_refused(context, call, status, words)                                               \
    check_refused(__FILE__, __LINE__, context, call, status, words)
void check_refused(const char *file, int line, const ibl_context *context, ibl_status got,
                   ibl_status expected, const char *words);

typedef struct test_path {
    char text[TEST_PATH_SIZE];
} test_path;

/* A file under IBLKIT_CORPUS. Skips the test if that is not set. */
test_path corpus_path(const char *name);
test_path scratch_path(const fixture *f, const char *name);

void write_file(const char *path, const void *bytes, size_t size);
/* Ends with a zero byte that `size` does not count. Release with free(). */
uint8_t *read_file(const char *path, size_t *size);

/* Fails each allocation of `attempt` in turn, until it runs with none failed. `attempt` frees what
 * it made; it must leak nothing, and either succeed or report IBL_ERROR_MEMORY. */
void sweep_allocation_failures(fixture *f, ibl_status (*attempt)(ibl_context *context, void *data),
                               void *data);

/* Runs `check` on the fixture, with a context for each instruction set in turn. */
void with_each_instruction_set(fixture *f, void (*check)(const fixture *f));

/* Uniform in [0, 1), from a state that the test seeds. */
float random_unit(uint64_t *state);

#endif
