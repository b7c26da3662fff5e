/* What the fuzzers do with a splat file of any format. */
#ifndef TESTS_SPLAT_EXERCISE_H
#define TESTS_SPLAT_EXERCISE_H

#include "fuzz/fuzz.h"

/* Loads, draws and transforms the splats. Aborts if they break a promise of splats.h. */
void exercise_splats(const void *bytes, size_t size);

#endif
