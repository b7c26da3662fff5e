/* What every fuzz target shares. */
#ifndef TESTS_FUZZ_H
#define TESTS_FUZZ_H

#include "iblkit/iblkit.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed);

/* Changes one number of the JSON before `text_end`, which is not 0, and returns the new size. */
size_t fuzz_replace_number(uint8_t *data, size_t size, size_t most, size_t text_end,
                           unsigned *seed);

/* A mutator for a file that is all JSON. Most changes only break it, so half change a number. */
size_t fuzz_mutate_json(uint8_t *data, size_t size, size_t most, unsigned seed);

/* A context with one thread, in which allocations over 64 MiB fail as they would on a small
 * machine. */
ibl_context *fuzz_context(void);

/* Likewise, but work is split for so many threads. They run in turn. */
ibl_context *fuzz_context_of(uint32_t threads);

/* Aborts if a failure left no message, or blames the caller for what is wrong with the file. */
void fuzz_check_status(const ibl_context *context, ibl_status status);

/* Reads the bytes as stored and as an environment, if they start with `magic`. Returns what
 * LLVMFuzzerTestOneInput should. */
int fuzz_image_file(const uint8_t *data, size_t size, const char *magic);

#endif
