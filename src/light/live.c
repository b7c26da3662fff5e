#include "iblkit/live.h"

#include "sphere/environment.h"

#include <pthread.h>
#include <string.h>

typedef struct counted_frame {
    ibl_live_frame frame;
    atomic_uint holders;
    ibl_allocator allocator; /* it may outlive the handle */
} counted_frame;

struct ibl_live {
    ibl_context *context; /* the worker's alone */
    ibl_allocator allocator;
    ibl_progress progress; /* the caller's */
    ibl_live_options options;
    float roughness[IBL_MAX_LEVELS];
    pthread_t worker;

    pthread_mutex_t lock; /* guards all that follows */
    pthread_cond_t changed;
    counted_frame *published;
    ibl_environment *pending; /* the source of `latest`, until the worker takes it */
    uint64_t latest;
    uint64_t running; /* 0 while the worker is idle */
    /* The last update that the worker ended, and how. */
    uint64_t ended;
    ibl_status outcome;
    char message[IBL_MESSAGE_SIZE];
    uint32_t waiters;
    bool is_closing;
};

/* For allocating and freeing on a caller's thread. */
static ibl_context passing_context(ibl_allocator allocator)
{
    return (ibl_context){.options = {.threads = 1, .allocator = allocator},
                         .message_taken = ATOMIC_FLAG_INIT};
}

void ibl_live_release(const ibl_live_frame *frame)
{
    counted_frame *counted = (counted_frame *)frame;
    if (!counted || atomic_fetch_sub(&counted->holders, 1) > 1)
        return;
    ibl_context context = passing_context(counted->allocator);
    ibl_texture_free(&context, &counted->frame.texture);
    ibl_free(&context, counted);
}

const ibl_live_frame *ibl_live_acquire(ibl_live *live)
{
    pthread_mutex_lock(&live->lock);
    counted_frame *counted = live->published;
    atomic_fetch_add(&counted->holders, 1);
    pthread_mutex_unlock(&live->lock);
    return &counted->frame;
}

static ibl_status make_frame(ibl_live *live, const ibl_environment *source, uint64_t revision,
                             counted_frame **frame)
{
    counted_frame *made = ibl_alloc(live->context, 1, sizeof *made);
    if (!made)
        return IBL_ERROR_MEMORY;
    *made = (counted_frame){{.revision = revision}, 1, live->allocator};
    ibl_summary summary;
    const ibl_status status =
        ibl_filter(live->context, source, &live->options.filter, &made->frame.texture, &summary);
    if (status != IBL_OK) {
        ibl_free(live->context, made);
        return status;
    }
    made->frame.sh = summary.sh;
    if (!live->options.unwindowed_sh)
        (void)ibl_sh_window(&made->frame.sh);
    *frame = made;
    return IBL_OK;
}

/* A newer update cuts short the running one, but never two in a row: otherwise updates that come
 * faster than they are filtered would never show. Call it with the lock held. */
static bool is_superseded(const ibl_live *live)
{
    return live->pending && live->outcome != IBL_SUPERSEDED;
}

static bool report_progress(void *user, const char *stage, float fraction)
{
    ibl_live *live = user;
    if (live->progress.report && !live->progress.report(live->progress.user, stage, fraction))
        return false;
    pthread_mutex_lock(&live->lock);
    const bool goes_on = !live->is_closing && !is_superseded(live);
    pthread_mutex_unlock(&live->lock);
    return goes_on;
}

/* Returns the frame that is left over, if any. Call it with the lock held. */
static counted_frame *end_update(ibl_live *live, ibl_status status, counted_frame *frame)
{
    live->outcome = live->is_closing      ? IBL_CANCELLED
                    : is_superseded(live) ? IBL_SUPERSEDED
                                          : status;
    live->ended = live->running;
    live->running = 0;
    memcpy(live->message, live->context->message, sizeof live->message);
    pthread_cond_broadcast(&live->changed);
    if (live->outcome != IBL_OK)
        return frame;
    counted_frame *older = live->published;
    live->published = frame;
    return older;
}

/* Waits for an update and starts it. NULL once the handle is closing. */
static ibl_environment *take_update(ibl_live *live, uint64_t *revision)
{
    pthread_mutex_lock(&live->lock);
    while (!live->pending && !live->is_closing)
        pthread_cond_wait(&live->changed, &live->lock);
    ibl_environment *source = live->is_closing ? NULL : live->pending;
    if (source) {
        live->pending = NULL;
        *revision = live->running = live->latest;
    }
    pthread_mutex_unlock(&live->lock);
    return source;
}

static void *work(void *data)
{
    ibl_live *live = data;
    uint64_t revision = 0;
    for (ibl_environment *source; (source = take_update(live, &revision));) {
        counted_frame *frame = NULL;
        const ibl_status status = make_frame(live, source, revision, &frame);
        ibl_environment_destroy(live->context, source);
        pthread_mutex_lock(&live->lock);
        frame = end_update(live, status, frame);
        pthread_mutex_unlock(&live->lock);
        ibl_live_release((ibl_live_frame *)frame);
    }
    return NULL;
}

ibl_status ibl_live_set_environment(ibl_live *live, ibl_environment *environment,
                                    uint64_t *revision)
{
    if (!environment)
        return IBL_ERROR_ARGUMENT;
    ibl_context context = passing_context(live->allocator);
    pthread_mutex_lock(&live->lock);
    ibl_environment *superseded = live->pending;
    live->pending = environment;
    live->latest++;
    if (revision)
        *revision = live->latest;
    pthread_cond_broadcast(&live->changed);
    pthread_mutex_unlock(&live->lock);
    ibl_environment_destroy(&context, superseded);
    return IBL_OK;
}

ibl_status ibl_live_set_sky(ibl_live *live, const ibl_sky *sky,
                            const ibl_environment_options *options, uint64_t *revision)
{
    /* On the grid of level 0, which is then a copy. */
    ibl_environment_options edits = options ? *options : (ibl_environment_options){0};
    edits.layout = live->options.filter.layout;
    ibl_context context = passing_context(live->allocator);
    ibl_environment *source = NULL;
    IBL_TRY(ibl_environment_from_sky(&context, sky, live->options.filter.size, &edits, &source));
    return ibl_live_set_environment(live, source, revision);
}

ibl_status ibl_live_set_pixels(ibl_live *live, ibl_layout layout, const float *pixels,
                               uint32_t size, uint32_t channels,
                               const ibl_environment_options *options, uint64_t *revision)
{
    if (!pixels || size == 0 || channels < 3 || channels > 4 || !ibl_is_grid_layout(layout))
        return IBL_ERROR_ARGUMENT;
    if (size > IBL_MAX_IMAGE_SIDE)
        return IBL_ERROR_LIMIT;
    ibl_context context = passing_context(live->allocator);
    const ibl_grid grid = ibl_grid_of_size(layout, size);
    const uint32_t height = grid.height * ibl_grid_faces(&grid);
    IBL_TRY(ibl_check_image_size(&context, grid.width, height));
    const size_t pixel_size = channels * sizeof *pixels;
    float *copy = ibl_alloc(&context, ibl_grid_texels(&grid), pixel_size);
    if (!copy)
        return IBL_ERROR_MEMORY;
    memcpy(copy, pixels, ibl_grid_texels(&grid) * pixel_size);
    ibl_rows *rows = NULL;
    ibl_environment *source = NULL;
    IBL_TRY(ibl_rows_from_pixels(&context, copy, grid.width, height, channels, copy, &rows));
    IBL_TRY(ibl_environment_from_rows(&context, rows, layout, NULL, options, &source));
    return ibl_live_set_environment(live, source, revision);
}

/* Call it with the lock held. */
static bool is_in_hand(const ibl_live *live, uint64_t revision)
{
    if (revision == live->running)
        return revision != 0;
    return revision == live->latest && live->pending && !live->is_closing;
}

/* Call it with the lock held. */
static ibl_status outcome_of(ibl_context *context, const ibl_live *live, uint64_t revision)
{
    if (revision > live->latest)
        return ibl_fail(context, IBL_ERROR_ARGUMENT, "there has been no such update");
    if (revision == live->published->frame.revision)
        return IBL_OK;
    if (live->is_closing)
        return ibl_fail(context, IBL_CANCELLED, "the live environment was destroyed");
    if (revision == live->ended && live->outcome != IBL_SUPERSEDED)
        return ibl_fail(context, live->outcome, "%s", live->message);
    return ibl_fail(context, IBL_SUPERSEDED, "a later update took this one's place");
}

ibl_status ibl_live_wait(ibl_context *context, ibl_live *live, uint64_t revision)
{
    pthread_mutex_lock(&live->lock);
    ibl_context unheard = passing_context(live->allocator);
    live->waiters++;
    while (is_in_hand(live, revision))
        pthread_cond_wait(&live->changed, &live->lock);
    const ibl_status status = outcome_of(context ? context : &unheard, live, revision);
    if (--live->waiters == 0 && live->is_closing)
        pthread_cond_broadcast(&live->changed);
    pthread_mutex_unlock(&live->lock);
    return status;
}

static void free_live(ibl_live *live)
{
    ibl_context context = passing_context(live->allocator);
    ibl_environment_destroy(&context, live->pending);
    ibl_live_release((ibl_live_frame *)live->published);
    ibl_context_destroy(live->context);
    pthread_cond_destroy(&live->changed);
    pthread_mutex_destroy(&live->lock);
    ibl_free(&context, live);
}

void ibl_live_destroy(ibl_live *live)
{
    if (!live)
        return;
    pthread_mutex_lock(&live->lock);
    live->is_closing = true;
    pthread_cond_broadcast(&live->changed);
    while (live->waiters > 0)
        pthread_cond_wait(&live->changed, &live->lock);
    pthread_mutex_unlock(&live->lock);
    pthread_join(live->worker, NULL);
    free_live(live);
}

/* Filtering a black sky tries the options and the device, and starts the context's threads. */
static ibl_status publish_black(ibl_live *live)
{
    ibl_sky night = ibl_sky_defaults();
    night.luminance = 0;
    ibl_environment *source = NULL;
    IBL_TRY(ibl_environment_from_sky(live->context, &night, 16, NULL, &source));
    const ibl_status status = make_frame(live, source, 0, &live->published);
    ibl_environment_destroy(live->context, source);
    return status;
}

static ibl_status start(ibl_context *context, ibl_live *live)
{
    ibl_filter_options *filter = &live->options.filter;
    if (filter->roughness && filter->level_count <= IBL_MAX_LEVELS)
        filter->roughness =
            memcpy(live->roughness, filter->roughness, filter->level_count * sizeof(float));
    ibl_context_options options = context->options;
    options.progress = (ibl_progress){report_progress, live};
    if (ibl_context_create(&options, &live->context) != IBL_OK)
        return ibl_fail(context, IBL_ERROR_MEMORY, "out of memory");
    const ibl_status status = publish_black(live);
    if (status != IBL_OK)
        return ibl_fail(context, status, "%s", live->context->message);
    live->progress = context->options.progress;
    if (pthread_create(&live->worker, NULL, work, live) != 0)
        return ibl_fail(context, IBL_ERROR_MEMORY, "cannot start a thread");
    return IBL_OK;
}

ibl_status ibl_live_create(ibl_context *context, const ibl_live_options *options, ibl_live **live)
{
    *live = NULL;
    ibl_live *created = ibl_alloc_zeroed(context, 1, sizeof *created);
    if (!created)
        return IBL_ERROR_MEMORY;
    created->allocator = context->options.allocator;
    if (options)
        created->options = *options;
    pthread_mutex_init(&created->lock, NULL);
    pthread_cond_init(&created->changed, NULL);
    const ibl_status status = start(context, created);
    if (status == IBL_OK)
        *live = created;
    else
        free_live(created);
    return status;
}
