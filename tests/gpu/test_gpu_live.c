/* Live environments on an engine's device. */
#include "gpu/gpu_fixture.h"
#include "pixel/scalar.h"

#include <pthread.h>
#include <sched.h>

static ibl_vulkan_live *create_live(ibl_context *context, ibl_vulkan_live_options options)
{
    ibl_vulkan_live *live = NULL;
    assert_ok(context, ibl_vulkan_live_create(context, gpu.vulkan, &options, &live));
    return live;
}

static uint64_t run_frame(ibl_vulkan_live *live)
{
    const long calls = watch.calls;
    const uint64_t shown = ibl_vulkan_live_record(live, gpu.queue.commands);
    assert_int_equal(watch.calls, calls);
    run_commands(&gpu);
    return shown;
}

static ibl_texture show_sky(ibl_vulkan_live *live, const ibl_sky *sky,
                            const ibl_environment_options *edits)
{
    uint64_t revision = 0;
    assert_ok(gpu.cpu, ibl_vulkan_live_set_sky(gpu.cpu, live, sky, edits, &revision));
    assert_int_equal(run_frame(live), revision);
    return download_texture(&gpu, &ibl_vulkan_live_lighting(live)->levels, IBL_LAYOUT_CUBE);
}

/* ---- Skies ---- */

static void a_sky_matches_the_cpu(void **state)
{
    ibl_context *context = ((fixture *)*state)->context;
    const ibl_filter_options mirror = {.size = 48, .level_count = 1};
    ibl_vulkan_live *live = create_live(context, (ibl_vulkan_live_options){.filter = mirror});
    for (int i = 0; i < 4; i++) {
        ibl_sky sky = ibl_sky_defaults();
        ibl_sky_place_sun(&sky, i == 1 ? 1 : 35.3f, 45);
        sky.mie_g = i == 1 ? -1 : sky.mie_g;
        sky.tone_mapped = i == 2;
        const ibl_environment_options edits = {
            .rotation = 30.0f * (float)i, .exposure = -3, .clamp = i == 3 ? 2 : 6e4f};
        ibl_texture got = show_sky(live, &sky, &edits), expected;
        ibl_environment *environment = NULL;
        ibl_summary summary;
        assert_ok(context, ibl_environment_from_sky(context, &sky, 48, &edits, &environment));
        assert_ok(context, ibl_filter(context, environment, &mirror, &expected, &summary));
        for (size_t k = 0; k < got.levels[0].size / sizeof(float); k++) {
            const float value = ((const float *)expected.levels[0].pixels)[k];
            assert_near(((const float *)got.levels[0].pixels)[k], value, 3e-3 * value + 1e-6);
        }
        const ibl_sh sh = download_sh(&gpu, ibl_vulkan_live_lighting(live));
        (void)ibl_sh_window(&summary.sh);
        assert_sh_near(&sh, &summary.sh, 0.01);
        ibl_texture_free(context, &expected);
        ibl_texture_free(gpu.cpu, &got);
        ibl_environment_destroy(context, environment);
    }
    ibl_vulkan_live_destroy(context, live);
}

static void a_sun_too_bright_for_half_floats_keeps_its_energy(void **state)
{
    ibl_context *context = ((fixture *)*state)->context;
    const ibl_grid grid = ibl_grid_of_size(IBL_LAYOUT_CUBE, 100);
    ibl_vulkan_live *live =
        create_live(context, (ibl_vulkan_live_options){.filter = {.size = 100, .level_count = 1}});
    for (int i = 0; i < 3; i++) {
        ibl_sky sky = ibl_sky_defaults();
        ibl_sky_place_sun(&sky, i == 1 ? 35.3f : 60, 45); /* the second is on a corner */
        ibl_texture got =
            show_sky(live, &sky, &(ibl_environment_options){.exposure = 3.0f * (float)(i + 1)});
        const ibl_sh sh = download_sh(&gpu, ibl_vulkan_live_lighting(live));
        const float *texels = got.levels[0].pixels;
        double mean[3];
        mean_over_sphere(&grid, texels, mean);
        for (int c = 0; c < 3; c++)
            assert_near(mean[c] / sh.irradiance[0][c], 1, 0.005);
        int full = 0;
        for (size_t k = 0; k < ibl_grid_texels(&grid); k++) {
            full += texels[4 * k] > 0.999f * IBL_HALF_MAX;
            assert_near(texels[4 * k + 3], 1, 0);
        }
        assert_true(full > 4);
        ibl_texture_free(gpu.cpu, &got);
    }
    ibl_vulkan_live_destroy(context, live);
}

/* Every fifth texel of each level, against brute force. */
static void a_moving_sun_does_not_flicker(void **state)
{
    enum { SOURCE = 48, TEXELS = 6 * (16 * 16 + 8 * 8 + 4 * 4 + 2 * 2), STRIDE = 5 };
    ibl_context *context = ((fixture *)*state)->context;
    const ibl_filter_options filter = {
        .size = 16, .roughness = (float[]){0.25f, 0.5f, 0.75f, 1}, .level_count = 4};
    ibl_vulkan_live *live =
        create_live(context, (ibl_vulkan_live_options){.filter = filter, .source_size = SOURCE});
    static ibl_exact_texel exact[TEXELS / STRIDE];
    static double offsets[TEXELS / STRIDE][3]; /* from the exact value, a frame earlier */
    double worst = 0;
    for (int step = 0; step < 8; step++) {
        ibl_sky sky = ibl_sky_defaults();
        ibl_sky_place_sun(&sky, 34.8f + 0.15f * (float)step, 44.5f + 0.15f * (float)step);
        ibl_texture got = show_sky(live, &sky, NULL);
        const float *texels[IBL_COUNT(exact)];
        for (uint32_t i = 0; i < IBL_COUNT(exact); i++) {
            uint32_t at = i * STRIDE, l = 0, size = filter.size;
            for (; at >= 6 * size * size; l++, size /= 2)
                at -= 6 * size * size;
            texels[i] = (const float *)got.levels[l].pixels + 4 * at;
            exact[i] = (ibl_exact_texel){.roughness = filter.roughness[l],
                                         .grid = ibl_grid_of_size(IBL_LAYOUT_CUBE, size),
                                         .face = at / size / size,
                                         .x = at % size,
                                         .y = at / size % size};
        }
        ibl_environment *environment = NULL;
        ibl_summary summary;
        assert_ok(context, ibl_environment_from_sky(context, &sky, SOURCE, NULL, &environment));
        assert_ok(context,
                  ibl_exact_texels(context, environment, exact, IBL_COUNT(exact), &summary));
        for (size_t i = 0; i < IBL_COUNT(exact); i++) {
            float moved[3];
            for (int c = 0; c < 3; c++) {
                moved[c] = (float)(texels[i][c] - offsets[i][c]);
                offsets[i][c] = texels[i][c] - exact[i].rgb[c];
            }
            worst = fmax(worst, ibl_texel_error(moved, exact[i].rgb, summary.mean));
        }
        ibl_environment_destroy(context, environment);
        ibl_texture_free(gpu.cpu, &got);
    }
    print_message("the change is off by at most %.2f%%\n", 100 * worst);
    assert_true(worst <= 0.01);
    ibl_vulkan_live_destroy(context, live);
}

/* ---- Updates. Each source is uniform, so that its lighting tells which it was. ---- */

static const ibl_vulkan_live_options tiny = {
    .filter = {.size = 2, .roughness = (float[]){0, 1}, .level_count = 2}, .slices = 3};

static ibl_status set_uniform(ibl_context *context, ibl_vulkan_live *live, float value,
                              uint64_t *revision)
{
    float pixels[6 * 2 * 2 * 3];
    for (size_t i = 0; i < IBL_COUNT(pixels); i++)
        pixels[i] = value;
    ibl_environment *environment = NULL;
    IBL_TRY(ibl_environment_from_pixels(context, pixels, 2, 12, 3,
                                        &(ibl_environment_options){.layout = IBL_LAYOUT_CUBE},
                                        &environment));
    const ibl_status status = ibl_vulkan_live_set_environment(context, live, environment, revision);
    ibl_environment_destroy(context, environment);
    return status;
}

/* Checks that the levels and the SH agree, and returns their value. */
static float shown_value(const ibl_vulkan_live *live)
{
    const ibl_vulkan_lighting *lighting = ibl_vulkan_live_lighting(live);
    ibl_texture got = download_texture(&gpu, &lighting->levels, IBL_LAYOUT_CUBE);
    const float value = *(const float *)got.levels[0].pixels;
    assert_near(*(const float *)got.levels[1].pixels, value, 0.004 * value);
    assert_near(download_sh(&gpu, lighting).irradiance[0][0], value, 0.001 * value);
    ibl_texture_free(gpu.cpu, &got);
    return value;
}

static void the_latest_update_wins(void **state)
{
    ibl_context *context = ((fixture *)*state)->context;
    ibl_vulkan_live *live = create_live(context, tiny);
    const ibl_vulkan_lighting held = *ibl_vulkan_live_lighting(live);
    assert_int_equal(run_frame(live), 0);
    assert_near(shown_value(live), 0, 0);

    uint64_t revisions[3];
    assert_ok(context, set_uniform(context, live, 1, &revisions[0]));
    assert_int_equal(run_frame(live), 0);
    assert_ok(context, set_uniform(context, live, 2, &revisions[1]));
    assert_ok(context, set_uniform(context, live, 3, &revisions[2]));
    ibl_sky wrong = ibl_sky_defaults();
    wrong.turbidity = -1;
    assert_refused(context, ibl_vulkan_live_set_sky(context, live, &wrong, NULL, NULL),
                   IBL_ERROR_ARGUMENT, "turbidity");
    for (int i = 0; i < 3; i++)
        assert_int_equal(ibl_vulkan_live_is_superseded(live, revisions[i]), i == 1);

    /* The refilter in hand ends first, so a steady stream of updates still shows. */
    const float values[] = {0, 1, 1, 1, 3, 3};
    for (size_t i = 0; i < IBL_COUNT(values); i++) {
        assert_int_equal(run_frame(live), values[i] ? revisions[(int)values[i] - 1] : 0);
        assert_near(shown_value(live), values[i], 0);
    }
    assert_true(ibl_vulkan_live_is_superseded(live, revisions[0]));
    assert_memory_equal(&held, ibl_vulkan_live_lighting(live), sizeof held);

    const long calls = watch.calls; /* the earlier updates' buffers serve again */
    for (int i = 0; i < 5; i++)
        assert_ok(context, set_uniform(context, live, 4, NULL));
    assert_int_equal(watch.calls, calls);
    assert_int_equal(run_frame(live), revisions[2]);
    ibl_vulkan_live_destroy(context, live);
}

typedef struct updater {
    pthread_t thread;
    ibl_vulkan_live *live;
    float first_value;
    int count;
    ibl_status status;
    atomic_bool is_held, is_inside; /* while it is held, an update stays in its progress callback */
} updater;

static bool pause_update(void *user, const char *stage, float fraction)
{
    (void)stage, (void)fraction;
    updater *u = user;
    for (u->is_inside = true; u->is_held;)
        sched_yield();
    return true;
}

static void *update(void *data)
{
    updater *u = data;
    ibl_context *context = NULL;
    u->status = ibl_context_create(
        &(ibl_context_options){.threads = 1, .progress = {pause_update, u}}, &context);
    for (int i = 0; i < u->count && (u->status == IBL_OK || u->status == IBL_SUPERSEDED); i++) {
        u->status = set_uniform(context, u->live, u->first_value + (float)i, NULL);
        sched_yield();
    }
    ibl_context_destroy(context);
    return NULL;
}

static void start(updater *u)
{
    assert_int_equal(pthread_create(&u->thread, NULL, update, u), 0);
    while (!u->is_inside)
        sched_yield();
}

static ibl_status finish(updater *u)
{
    u->is_held = false;
    pthread_join(u->thread, NULL);
    return u->status;
}

static void *release_soon(void *data)
{
    nanosleep(&(struct timespec){.tv_nsec = 50000000}, NULL);
    ((updater *)data)->is_held = false;
    return NULL;
}

static void threads_may_update_during_frames_and_destruction(void **state)
{
    ibl_context *context = ((fixture *)*state)->context;
    ibl_vulkan_live *live = create_live(context, tiny);
    updater many[] = {{.live = live, .first_value = 1, .count = 200},
                      {.live = live, .first_value = 301, .count = 200}};
    start(&many[0]);
    start(&many[1]);
    for (uint64_t frame = 0, shown = 0; frame < 9; frame++) {
        const uint64_t now = ibl_vulkan_live_record(live, gpu.queue.commands);
        assert_true(now >= shown);
        shown = now;
        (void)shown_value(live);
    }
    for (int i = 0; i < 2; i++) {
        const ibl_status status = finish(&many[i]);
        assert_true(status == IBL_OK || status == IBL_SUPERSEDED);
    }

    updater slow = {.live = live, .first_value = 1, .count = 1, .is_held = true};
    start(&slow);
    assert_ok(context, set_uniform(context, live, 777, NULL));
    assert_int_equal(finish(&slow), IBL_SUPERSEDED);
    for (int frame = 0; frame < 6; frame++)
        (void)run_frame(live);
    assert_near(shown_value(live), 777, 0);

    updater late = {.live = live, .first_value = 1, .count = 1, .is_held = true};
    pthread_t timer;
    start(&late);
    assert_int_equal(pthread_create(&timer, NULL, release_soon, &late), 0);
    ibl_vulkan_live_destroy(context, live);
    assert_false(late.is_held);
    pthread_join(timer, NULL);
    const ibl_status status = finish(&late);
    assert_true(status == IBL_CANCELLED || status == IBL_OK); /* if it got in first */
}

static ibl_status create_and_update(ibl_context *context, void *data)
{
    (void)data;
    const ibl_sky sky = ibl_sky_defaults();
    ibl_vulkan_live *live = NULL;
    IBL_TRY(ibl_vulkan_live_create(context, gpu.vulkan, &tiny, &live));
    ibl_status status = set_uniform(context, live, 1, NULL);
    if (status == IBL_OK)
        status = ibl_vulkan_live_set_sky(context, live, &sky, NULL, NULL);
    ibl_vulkan_live_destroy(context, live);
    return status;
}

static void exhausted_memory_is_a_clean_error(void **state)
{
    sweep_gpu_failures(*state, create_and_update, NULL);
}

/* An argument is a pattern for the tests to run. */
int main(int count, char **arguments)
{
    if (count > 1)
        cmocka_set_test_filter(arguments[1]);
    const struct CMUnitTest tests[] = {
        GPU_TEST(a_sky_matches_the_cpu),
        GPU_TEST(a_sun_too_bright_for_half_floats_keeps_its_energy),
        GPU_TEST(a_moving_sun_does_not_flicker),
        GPU_TEST(the_latest_update_wins),
        GPU_TEST(threads_may_update_during_frames_and_destruction),
        GPU_TEST(exhausted_memory_is_a_clean_error),
    };
    return run_gpu_tests(tests, IBL_COUNT(tests));
}
