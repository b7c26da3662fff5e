#include "support/exact.h"

#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

static const ibl_live_options small = {.filter = {.size = 8, .level_count = 2}};

/* Holds the handle's thread in the middle of an update, from its progress callback. */
typedef struct gate {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    bool is_shut, is_holding;
} gate;

static bool pass_gate(void *user, const char *stage, float fraction)
{
    (void)stage;
    (void)fraction;
    gate *g = user;
    pthread_mutex_lock(&g->lock);
    g->is_holding = true;
    pthread_cond_broadcast(&g->changed);
    while (g->is_shut)
        pthread_cond_wait(&g->changed, &g->lock);
    pthread_mutex_unlock(&g->lock);
    return true;
}

static void set_gate(gate *g, bool is_shut)
{
    pthread_mutex_lock(&g->lock);
    g->is_shut = is_shut;
    g->is_holding = false;
    pthread_cond_broadcast(&g->changed);
    pthread_mutex_unlock(&g->lock);
}

static void await_gate(gate *g)
{
    pthread_mutex_lock(&g->lock);
    while (!g->is_holding)
        pthread_cond_wait(&g->changed, &g->lock);
    pthread_mutex_unlock(&g->lock);
}

static ibl_live *gated_live(const fixture *f, gate *g)
{
    *g = (gate){.lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
    ibl_context *context = NULL;
    const ibl_context_options options = {.allocator = f->allocator, .progress = {pass_gate, g}};
    assert_int_equal(ibl_context_create(&options, &context), IBL_OK);
    ibl_live *live = NULL;
    assert_ok(context, ibl_live_create(context, &small, &live));
    ibl_context_destroy(context);
    return live;
}

/* Returns the revision, or 0 on failure. The pixels are gone before they are filtered. */
static uint64_t set_grey(ibl_live *live, float value)
{
    float pixels[6 * 3];
    for (size_t i = 0; i < IBL_COUNT(pixels); i++)
        pixels[i] = value;
    uint64_t revision = 0;
    (void)ibl_live_set_pixels(live, IBL_LAYOUT_CUBE, pixels, 1, 3, NULL, &revision);
    return revision;
}

static bool is_grey(const ibl_live_frame *frame, float value)
{
    bool agrees = fabsf(frame->sh.irradiance[0][0] - value) <= 0.01f * value;
    for (uint32_t l = 0; l < frame->texture.level_count; l++) {
        const ibl_level *level = &frame->texture.levels[l];
        for (size_t i = 0; i < level->size / sizeof(float); i += 4)
            agrees &= fabsf(((const float *)level->pixels)[i] - value) <= 0.01f * value;
    }
    return agrees;
}

static void gives_what_the_filter_gives(void **state)
{
    ibl_context *context = ((fixture *)*state)->context;
    float roughness[] = {0, 0.6f};
    const ibl_live_options options = {{.size = 16, .roughness = roughness, .level_count = 2}, true};
    ibl_sky sky = ibl_sky_defaults();
    ibl_environment_options edits = {.exposure = 1};
    ibl_environment *environment = NULL;
    ibl_texture expected;
    ibl_summary summary;
    assert_ok(context, ibl_environment_from_sky(context, &sky, 16, &edits, &environment));
    assert_ok(context, ibl_filter(context, environment, &options.filter, &expected, &summary));

    ibl_live *live = NULL;
    uint64_t revision = 0;
    assert_ok(context, ibl_live_create(context, &options, &live));
    roughness[1] = 0.2f; /* everything was copied at its call */
    assert_int_equal(ibl_live_set_sky(live, &sky, &edits, &revision), IBL_OK);
    sky.turbidity = edits.exposure = -1;
    assert_int_equal(ibl_live_set_sky(live, &sky, NULL, NULL), IBL_ERROR_ARGUMENT);
    for (int source = 0; source < 2; source++) {
        assert_ok(context, ibl_live_wait(context, live, revision));
        const ibl_live_frame *frame = ibl_live_acquire(live);
        assert_int_equal(frame->revision, source + 1);
        assert_memory_equal(&frame->sh, &summary.sh, sizeof summary.sh);
        for (int l = 0; l < 2; l++)
            assert_memory_equal(frame->texture.levels[l].pixels, expected.levels[l].pixels,
                                expected.levels[l].size);
        ibl_live_release(frame);
        if (source == 0)
            assert_int_equal(ibl_live_set_environment(live, environment, &revision), IBL_OK);
    }
    assert_refused(context, ibl_live_wait(context, live, 9), IBL_ERROR_ARGUMENT, "no such update");
    ibl_live_destroy(live);
    ibl_texture_free(context, &expected);
}

static void the_latest_update_wins(void **state)
{
    gate g;
    ibl_live *live = gated_live(*state, &g);
    set_gate(&g, true);
    const uint64_t running = set_grey(live, 1);
    await_gate(&g);
    const uint64_t waiting = set_grey(live, 2), latest = set_grey(live, 3);
    assert_int_equal(ibl_live_wait(NULL, live, waiting), IBL_SUPERSEDED);
    const ibl_live_frame *first = ibl_live_acquire(live);
    set_gate(&g, false);
    assert_int_equal(ibl_live_wait(NULL, live, running), IBL_SUPERSEDED);
    assert_int_equal(ibl_live_wait(NULL, live, latest), IBL_OK);
    const ibl_live_frame *last = ibl_live_acquire(live);
    ibl_live_destroy(live);
    assert_true(first->revision == 0 && is_grey(first, 0));
    assert_true(last->revision == latest && is_grey(last, 3));
    ibl_live_release(first);
    ibl_live_release(last);
}

static bool interrupt_with_an_update(void *user, const char *stage, float fraction)
{
    (void)stage;
    (void)fraction;
    return set_grey(*(ibl_live **)user, 1) != 0;
}

static void a_flood_of_updates_still_shows(void **state)
{
    ibl_live *live = NULL;
    ibl_context *context = NULL;
    const ibl_context_options options = {.allocator = ((fixture *)*state)->allocator,
                                         .progress = {interrupt_with_an_update, &live}};
    assert_int_equal(ibl_context_create(&options, &context), IBL_OK);
    assert_ok(context, ibl_live_create(context, &small, &live));
    (void)set_grey(live, 1);
    uint64_t shown = 0;
    for (long tries = 0; shown == 0 && tries < 100000000; tries++) {
        const ibl_live_frame *frame = ibl_live_acquire(live);
        shown = frame->revision;
        ibl_live_release(frame);
        sched_yield();
    }
    assert_true(shown > 0);
    ibl_live_destroy(live);
    ibl_context_destroy(context);
}

static void *destroy_live(void *live)
{
    ibl_live_destroy(live);
    return NULL;
}

static void can_be_destroyed_in_mid_update(void **state)
{
    for (int round = 0; round < 20; round++) {
        gate g;
        ibl_live *live = gated_live(*state, &g);
        set_gate(&g, true);
        (void)set_grey(live, 1);
        await_gate(&g);
        if (round % 2)
            (void)set_grey(live, 2);
        pthread_t closer;
        assert_int_equal(pthread_create(&closer, NULL, destroy_live, live), 0);
        set_gate(&g, false);
        pthread_join(closer, NULL);
    }
}

static ibl_status read_damaged(ibl_context *context, ibl_rows *rows, void **cursor,
                               const ibl_band *band)
{
    (void)rows;
    (void)cursor;
    (void)band;
    return ibl_fail(context, IBL_ERROR_MALFORMED, "the file is damaged");
}

static void a_failure_keeps_the_frame(void **state)
{
    ibl_context *context = ((fixture *)*state)->context;
    ibl_live *live = NULL;
    assert_refused(context,
                   ibl_live_create(context, &(ibl_live_options){.filter.level_count = 99}, &live),
                   IBL_ERROR_ARGUMENT, "levels");
    assert_ok(context, ibl_live_create(context, &small, &live));
    assert_ok(context, ibl_live_wait(context, live, set_grey(live, 5)));
    const ibl_grid grid = ibl_grid_of_size(IBL_LAYOUT_CUBE, 8);
    ibl_environment *damaged = painted_environment(context, UNIFORM, &grid, NULL);
    damaged->rows->read = read_damaged;
    uint64_t revision = 0;
    assert_int_equal(ibl_live_set_environment(live, damaged, &revision), IBL_OK);
    assert_refused(context, ibl_live_wait(context, live, revision), IBL_ERROR_MALFORMED, "damaged");
    const ibl_live_frame *frame = ibl_live_acquire(live);
    assert_true(is_grey(frame, 5));
    ibl_live_release(frame);
    ibl_live_destroy(live);
}

/* Each of these threads returns NULL unless it saw something wrong. */
static void *update_and_read(void *live)
{
    uint64_t seen = 0;
    for (int i = 0; i < 60; i++) {
        const uint64_t revision = set_grey(live, (float)(1 + i % 7));
        const ibl_status status = i % 3 ? IBL_OK : ibl_live_wait(NULL, live, revision);
        const ibl_live_frame *frame = ibl_live_acquire(live);
        const bool is_whole = is_grey(frame, frame->sh.irradiance[0][0]) && frame->revision >= seen;
        seen = frame->revision;
        ibl_live_release(frame);
        if (!is_whole || (status != IBL_OK && status != IBL_SUPERSEDED))
            return live;
    }
    return NULL;
}

static void run_together(void *(*function)(void *), void *argument)
{
    pthread_t threads[4];
    for (size_t i = 0; i < IBL_COUNT(threads); i++)
        assert_int_equal(pthread_create(&threads[i], NULL, function, argument), 0);
    for (size_t i = 0; i < IBL_COUNT(threads); i++) {
        void *fault = NULL;
        pthread_join(threads[i], &fault);
        assert_null(fault);
    }
}

static void frames_are_whole_from_any_thread(void **state)
{
    ibl_context *context = ((fixture *)*state)->context;
    ibl_live *live = NULL;
    assert_ok(context, ibl_live_create(context, &small, &live));
    run_together(update_and_read, live);
    assert_ok(context, ibl_live_wait(context, live, 4 * 60));
    ibl_live_destroy(live);
}

static ibl_status attempt_update(ibl_context *context, void *data)
{
    (void)data;
    ibl_live *live = NULL;
    IBL_TRY(ibl_live_create(context, &small, &live));
    const uint64_t revision = set_grey(live, 1);
    const ibl_status status = revision ? ibl_live_wait(context, live, revision)
                                       : ibl_fail(context, IBL_ERROR_MEMORY, "out of memory");
    ibl_live_destroy(live);
    return status;
}

static void survives_failed_allocations(void **state)
{
    sweep_allocation_failures(*state, attempt_update, NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(gives_what_the_filter_gives),
        FIXTURE_TEST(the_latest_update_wins),
        FIXTURE_TEST(a_flood_of_updates_still_shows),
        FIXTURE_TEST(can_be_destroyed_in_mid_update),
        FIXTURE_TEST(a_failure_keeps_the_frame),
        FIXTURE_TEST(frames_are_whole_from_any_thread),
        FIXTURE_TEST(survives_failed_allocations),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
