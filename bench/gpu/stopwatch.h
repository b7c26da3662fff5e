/* Times commands on the GPU, with timestamp queries. */
#ifndef BENCH_GPU_STOPWATCH_H
#define BENCH_GPU_STOPWATCH_H

#include "gpu/gpu_support.h"

/* The median time of what `record` puts in e->queue.commands, in the best of many rounds: a GPU
 * lowers its clock whenever it has waited for the host. */
double milliseconds_of(engine *e, void (*record)(engine *e, void *data), void *data);

#endif
