/* time_live_update SIZE prints the median milliseconds from setting a new sky to its published
 * frame: the sky, the GGX levels and the harmonics. */
#include "../timing.h"

#define UPDATES 101

static int compare(const void *left, const void *right)
{
    const double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

int main(int argc, char **argv)
{
    ibl_context *context = NULL;
    ibl_live *live = NULL;
    const ibl_live_options options = {.filter.size = argc > 1 ? strtoul(argv[1], NULL, 10) : 0};
    check(NULL, ibl_context_create(NULL, &context));
    check(context, ibl_live_create(context, &options, &live));
    double times[UPDATES];
    for (int i = 0; i < UPDATES; i++) { /* through a day, from dawn to dusk */
        ibl_sky sky = ibl_sky_defaults();
        ibl_sky_place_sun(&sky, 180.0f * (float)i / (UPDATES - 1), 20 + (float)i);
        uint64_t revision = 0;
        const double started = milliseconds(CLOCK_MONOTONIC);
        check(context, ibl_live_set_sky(live, &sky, NULL, &revision));
        check(context, ibl_live_wait(context, live, revision));
        times[i] = milliseconds(CLOCK_MONOTONIC) - started;
    }
    qsort(times, UPDATES, sizeof *times, compare);
    printf("%.2f\n", times[UPDATES / 2]);
    ibl_live_destroy(live);
    ibl_context_destroy(context);
    return 0;
}
