#include "base/pool.h"

#include <pthread.h>
#include <sched.h>
#include <unistd.h>

/* Waking a sleeping thread costs as much as a short loop, and loops come in quick succession. */
#define YIELDS_BEFORE_SLEEP 400

struct ibl_pool {
    pthread_mutex_t lock;
    pthread_cond_t posted, drained;
    atomic_uint generation; /* counts posted jobs */
    atomic_uint running;    /* pool threads inside the current job */
    void (*work)(void *job, uint32_t index);
    void *job;
    uint32_t next_index, count;
    bool stopping;
    uint32_t thread_count;
    pthread_t threads[];
};

uint32_t ibl_processor_count(void)
{
#if defined(__EMSCRIPTEN__)
    const long count = 1;
#elif defined(_WIN32)
    const long count = pthread_num_processors_np();
#elif defined(__linux__)
    cpu_set_t allowed;
    const long count = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                           ? CPU_COUNT(&allowed)
                           : sysconf(_SC_NPROCESSORS_ONLN);
#else
    const long count = sysconf(_SC_NPROCESSORS_ONLN);
#endif
    return (uint32_t)IBL_MIN(IBL_MAX(count, 1), IBL_MAX_THREADS);
}

static void *serve(void *argument)
{
    struct ibl_pool *pool = argument;
    unsigned seen = 0;
    for (;;) {
        for (int i = 0; i < YIELDS_BEFORE_SLEEP && atomic_load(&pool->generation) == seen; i++)
            sched_yield();
        pthread_mutex_lock(&pool->lock);
        while (atomic_load(&pool->generation) == seen)
            pthread_cond_wait(&pool->posted, &pool->lock);
        seen = atomic_load(&pool->generation);
        const bool stopping = pool->stopping;
        if (pool->next_index < pool->count) {
            const uint32_t index = pool->next_index++;
            atomic_fetch_add(&pool->running, 1);
            pthread_mutex_unlock(&pool->lock);
            pool->work(pool->job, index);
            pthread_mutex_lock(&pool->lock);
            if (atomic_fetch_sub(&pool->running, 1) == 1)
                pthread_cond_signal(&pool->drained);
        }
        pthread_mutex_unlock(&pool->lock);
        if (stopping)
            return NULL;
    }
}

/* Linux may queue a new thread behind its creator, and take milliseconds to move it to an idle
 * processor. Barring the creator's for a moment moves it at once. */
static void move_off_this_processor(pthread_t thread)
{
#if defined(__linux__) && defined(__GLIBC__)
    cpu_set_t allowed;
    const int here = sched_getcpu();
    if (here < 0 || sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return;
    cpu_set_t others = allowed;
    CPU_CLR(here, &others);
    if (pthread_setaffinity_np(thread, sizeof others, &others) == 0)
        (void)pthread_setaffinity_np(thread, sizeof allowed, &allowed);
#else
    (void)thread;
#endif
}

/* Threads that cannot be had only make the work slower, so that is no error. */
static struct ibl_pool *pool_with_threads(ibl_context *context, uint32_t wanted)
{
    struct ibl_pool *pool = context->pool;
    if (!pool) {
        pool = ibl_alloc_zeroed(context, 1,
                                sizeof *pool + context->options.threads * sizeof(pthread_t));
        if (!pool)
            return NULL;
        pthread_mutex_init(&pool->lock, NULL);
        pthread_cond_init(&pool->posted, NULL);
        pthread_cond_init(&pool->drained, NULL);
        context->pool = pool;
    }
    while (pool->thread_count < wanted &&
           pthread_create(&pool->threads[pool->thread_count], NULL, serve, pool) == 0)
        move_off_this_processor(pool->threads[pool->thread_count++]);
    return pool;
}

void ibl_pool_run(ibl_context *context, void (*work)(void *job, uint32_t index), void *job,
                  uint32_t count)
{
    struct ibl_pool *pool = pool_with_threads(context, count - 1);
    if (!pool) {
        work(job, 0);
        return;
    }
    pthread_mutex_lock(&pool->lock);
    pool->work = work;
    pool->job = job;
    pool->next_index = 1;
    pool->count = count;
    atomic_fetch_add(&pool->generation, 1);
    pthread_mutex_unlock(&pool->lock);
    pthread_cond_broadcast(&pool->posted);

    work(job, 0);

    for (int i = 0; i < YIELDS_BEFORE_SLEEP && atomic_load(&pool->running) > 0; i++)
        sched_yield();
    pthread_mutex_lock(&pool->lock);
    pool->count = 0;
    while (atomic_load(&pool->running) > 0)
        pthread_cond_wait(&pool->drained, &pool->lock);
    pthread_mutex_unlock(&pool->lock);
}

void ibl_pool_stop(ibl_context *context)
{
    struct ibl_pool *pool = context->pool;
    if (!pool)
        return;
    pthread_mutex_lock(&pool->lock);
    pool->stopping = true;
    atomic_fetch_add(&pool->generation, 1);
    pthread_mutex_unlock(&pool->lock);
    pthread_cond_broadcast(&pool->posted);
    for (uint32_t i = 0; i < pool->thread_count; i++)
        pthread_join(pool->threads[i], NULL);
    pthread_cond_destroy(&pool->drained);
    pthread_cond_destroy(&pool->posted);
    pthread_mutex_destroy(&pool->lock);
    ibl_free(context, pool);
    context->pool = NULL;
}
