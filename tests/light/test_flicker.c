#include "support/exact.h"

#include <string.h>

#define SIZE 128
#define LEVELS 5
#define SAMPLES 96
#define STEPS 6

typedef struct snapshot {
    ibl_exact_texel exact[SAMPLES];
    float got[SAMPLES][3];
    ibl_summary summary;
} snapshot;

/* Half of the texels are round the sun, where the levels change fastest. */
static void choose_texels(const ibl_sky *sky, ibl_exact_texel *texels)
{
    uint64_t seed = 11;
    for (int i = 0; i < SAMPLES; i++) {
        const int level = 1 + i % (LEVELS - 1);
        const double pull = i < SAMPLES / 2 ? 12.0 / (level * level) : 0;
        double direction[3];
        for (int axis = 0; axis < 3; axis++)
            direction[axis] = pull * sky->sun_direction[axis] + 2 * random_unit(&seed) - 1;
        const ibl_grid grid = ibl_grid_of_size(IBL_LAYOUT_CUBE, SIZE >> level);
        texels[i] = texel_toward(
            &(ibl_level_request){.roughness = (float)level / (LEVELS - 1), .grid = grid},
            direction);
    }
}

static void take_snapshot(ibl_context *context, ibl_live *live, const ibl_sky *sky, snapshot *now)
{
    uint64_t revision = 0;
    assert_int_equal(ibl_live_set_sky(live, sky, NULL, &revision), IBL_OK);
    assert_ok(context, ibl_live_wait(context, live, revision));
    const ibl_live_frame *frame = ibl_live_acquire(live);
    for (int i = 0; i < SAMPLES; i++) {
        const float *texels = frame->texture.levels[1 + i % (LEVELS - 1)].pixels;
        memcpy(now->got[i], value_of_texel(texels, &now->exact[i]), sizeof now->got[i]);
    }
    ibl_live_release(frame);
    /* A finer sky than the handle's, so that its own pixels would count as flicker too. */
    ibl_environment *environment = NULL;
    assert_ok(context, ibl_environment_from_sky(context, sky, 4 * SIZE, NULL, &environment));
    assert_ok(context, ibl_exact_texels(context, environment, now->exact, SAMPLES, &now->summary));
    ibl_environment_destroy(context, environment);
}

/* The error of a texel that moved from its exact value by as much as the handle's did. */
static double worst_change_error(const snapshot *before, const snapshot *now)
{
    double worst = 0;
    for (int i = 0; i < SAMPLES; i++) {
        float moved[3];
        for (int c = 0; c < 3; c++)
            moved[c] = (float)(before->exact[i].rgb[c] + now->got[i][c] - before->got[i][c]);
        worst = fmax(worst, ibl_texel_error(moved, now->exact[i].rgb, now->summary.mean));
    }
    return worst;
}

static void a_moving_sun_does_not_flicker(void **state)
{
    ibl_context *context = ((fixture *)*state)->context;
    /* Elevation and azimuth: over a cube's corner, a face's middle, and the horizon. */
    const float starts[][2] = {{34.8f, 44.5f}, {88.9f, 10}, {2, 89.5f}};
    ibl_live *live = NULL;
    assert_ok(context, ibl_live_create(context, &(ibl_live_options){.filter.size = SIZE}, &live));
    for (size_t path = 0; path < IBL_COUNT(starts); path++) {
        ibl_sky sky = ibl_sky_defaults();
        ibl_sky_place_sun(&sky, starts[path][0], starts[path][1]);
        snapshot now;
        choose_texels(&sky, now.exact);
        take_snapshot(context, live, &sky, &now);
        double worst = 0;
        for (int step = 1; step <= STEPS; step++) {
            const snapshot before = now;
            ibl_sky_place_sun(&sky, starts[path][0] + 0.1f * (float)step,
                              starts[path][1] + 0.1f * (float)step);
            take_snapshot(context, live, &sky, &now);
            worst = fmax(worst, worst_change_error(&before, &now));
        }
        print_message("from elevation %g: the change is off by at most %.2f%%\n", starts[path][0],
                      100 * worst);
        assert_true(worst <= 0.01);
    }
    ibl_live_destroy(live);
}

int main(void)
{
    const struct CMUnitTest tests[] = {FIXTURE_TEST(a_moving_sun_does_not_flicker)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
