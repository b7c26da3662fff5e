/* The parallel loop that all threaded work goes through, with progress and cancellation. */
#ifndef IBL_BASE_PARALLEL_H
#define IBL_BASE_PARALLEL_H

#include "base/context.h"

typedef struct ibl_loop {
    /* `worker` is below ibl_loop_workers() and is held by one task at a time, so it may index
     * scratch memory. A result must depend only on `index`, to be the same at any thread count. */
    ibl_status (*task)(void *data, size_t index, uint32_t worker);
    void *data;
    size_t count;
    const char *stage;    /* names the work to the progress callback; NULL: not reported */
    uint32_t max_workers; /* 0: the context's threads */
    float from, to;       /* the stage's progress, if other loops share it; a `to` of 0 is 1 */
} ibl_loop;

IBL_INTERNAL uint32_t ibl_loop_workers(const ibl_context *context, const ibl_loop *loop);

/* Starts the tasks in order of index, with denormals flushed to zero. After a failure or a
 * cancellation it starts no more, and returns that status. Inside a task it runs serially. */
IBL_INTERNAL ibl_status ibl_run_loop(ibl_context *context, const ibl_loop *loop);

#endif
