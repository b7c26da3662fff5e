/* The built-in threads, used when the host brings no scheduler. */
#ifndef IBL_BASE_POOL_H
#define IBL_BASE_POOL_H

#include "base/context.h"

uint32_t ibl_processor_count(void);

/* Calls work(job, 0) on this thread, and work(job, i), 0 < i < count, on each pool thread that is
 * ready before that call returns. So `work` must draw from a queue that any one call can empty. */
void ibl_pool_run(ibl_context *context, void (*work)(void *job, uint32_t index), void *job,
                  uint32_t count);

void ibl_pool_stop(ibl_context *context);

#endif
