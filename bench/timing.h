#ifndef BENCH_TIMING_H
#define BENCH_TIMING_H

#include "iblkit/iblkit.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static inline double milliseconds(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return 1e3 * (double)now.tv_sec + 1e-6 * (double)now.tv_nsec;
}

static inline void check(const ibl_context *context, ibl_status status)
{
    if (status == IBL_OK)
        return;
    (void)fprintf(stderr, "%s\n", context ? ibl_context_message(context) : "out of memory");
    exit(1);
}

#endif
