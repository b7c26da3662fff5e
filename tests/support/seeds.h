/* Tests hand the files that they generate to the fuzzers. */
#ifndef TESTS_SEEDS_H
#define TESTS_SEEDS_H

#include <stddef.h>

/* Saves an input for tests/fuzz/fuzz_TARGET.c, if IBLKIT_SEEDS names a folder. Large inputs are
 * left out, because they slow a fuzzer down. */
void save_seed(const char *target, const void *bytes, size_t size);

#endif
