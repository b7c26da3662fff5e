#include "base/parallel.h"

#include "base/pool.h"

#ifdef __SSE2__
#include <xmmintrin.h>
#endif

typedef struct running_loop {
    ibl_context *context;
    const ibl_loop *loop;
    bool reports;
    atomic_size_t next, finished;
    atomic_int status;
    atomic_flag reporting;
} running_loop;

/* Products of dark texels and a lobe's tail underflow, which x86 handles a hundred times slower. */
static unsigned flush_denormals(void)
{
#ifdef __SSE2__
    const unsigned flush_to_zero = 0x8000, denormals_are_zero = 0x40, saved = _mm_getcsr();
    _mm_setcsr(saved | flush_to_zero | denormals_are_zero);
    return saved;
#else
    return 0;
#endif
}

static void restore_denormals(unsigned saved)
{
#ifdef __SSE2__
    _mm_setcsr(saved);
#else
    (void)saved;
#endif
}

static ibl_status report(running_loop *run)
{
    if (!run->reports || atomic_flag_test_and_set(&run->reporting))
        return IBL_OK;
    const ibl_progress *progress = &run->context->options.progress;
    const ibl_loop *loop = run->loop;
    const float done = (float)atomic_load(&run->finished) / (float)loop->count;
    const float to = loop->to > 0 ? loop->to : 1;
    const float fraction = done < 1 ? loop->from + done * (to - loop->from) : to;
    if (!progress->report(progress->user, loop->stage, fraction))
        return ibl_fail(run->context, IBL_CANCELLED, "cancelled"); /* and never call it again */
    atomic_flag_clear(&run->reporting);
    return IBL_OK;
}

static void drain(void *job, uint32_t worker)
{
    running_loop *run = job;
    const unsigned saved = flush_denormals();
    while (atomic_load(&run->status) == IBL_OK) {
        const size_t index = atomic_fetch_add(&run->next, 1);
        if (index >= run->loop->count)
            break;
        ibl_status status = report(run);
        if (status == IBL_OK)
            status = run->loop->task(run->loop->data, index, worker);
        atomic_fetch_add(&run->finished, 1);
        int expected = IBL_OK;
        if (status != IBL_OK)
            atomic_compare_exchange_strong(&run->status, &expected, (int)status);
    }
    restore_denormals(saved);
}

uint32_t ibl_loop_workers(const ibl_context *context, const ibl_loop *loop)
{
    uint32_t workers = context->in_parallel ? 1 : context->options.threads;
    if (loop->max_workers)
        workers = IBL_MIN(workers, loop->max_workers);
    return (uint32_t)IBL_MAX(IBL_MIN(workers, loop->count), 1);
}

ibl_status ibl_run_loop(ibl_context *context, const ibl_loop *loop)
{
    if (loop->count == 0)
        return IBL_OK;
    running_loop run = {
        .context = context,
        .loop = loop,
        .reports = loop->stage && context->options.progress.report && !context->in_parallel,
        .reporting = ATOMIC_FLAG_INIT,
    };
    const uint32_t workers = ibl_loop_workers(context, loop);
    if (workers == 1) {
        drain(&run, 0);
    } else {
        const ibl_scheduler *host = &context->options.scheduler;
        atomic_flag_clear(&context->message_taken);
        context->in_parallel = true;
        if (host->run)
            host->run(host->user, drain, &run, workers);
        else
            ibl_pool_run(context, drain, &run, workers);
        context->in_parallel = false;
    }
    const ibl_status status = (ibl_status)atomic_load(&run.status);
    return status == IBL_OK ? report(&run) : status;
}
