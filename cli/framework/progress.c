#include "progress.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#define SECONDS_BEFORE_BAR 0.5
#define SECONDS_BETWEEN_DRAWS 0.1
#define ERASE_LINE "\r\033[K"

static atomic_int caught_signal;

/* Guarded by stderr's lock, but for `enabled`, which is set before any thread starts. */
static struct {
    bool enabled, visible;
    double next_draw;
} bar;

static double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static void catch_signal(int number)
{
    atomic_store(&caught_signal, number);
}

bool cli_interrupted(void)
{
    return atomic_load(&caught_signal) != 0;
}

bool cli_progress_show(const char *stage, float fraction)
{
    static const char full[] = "##############################";
    const int width = sizeof full - 1;
    if (bar.enabled) {
        flockfile(stderr);
        const double now = seconds_now();
        if (now >= bar.next_draw) {
            (void)fprintf(stderr, ERASE_LINE "[%-*.*s] %3d%% %s", width, (int)(fraction * width),
                          full, (int)(fraction * 100), stage);
            bar.visible = true;
            bar.next_draw = now + SECONDS_BETWEEN_DRAWS;
        }
        funlockfile(stderr);
    }
    return !cli_interrupted();
}

static bool report(void *user, const char *stage, float fraction)
{
    (void)user;
    return cli_progress_show(stage, fraction);
}

ibl_progress cli_progress_start(bool show_bar)
{
    bar.enabled = show_bar && isatty(STDERR_FILENO);
    bar.next_draw = seconds_now() + SECONDS_BEFORE_BAR;

    /* A second interrupt ends the process at once. One that is ignored, as by nohup, stays so. */
    const struct sigaction once = {.sa_handler = catch_signal, .sa_flags = SA_RESETHAND};
    const int interrupts[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < CLI_COUNT(interrupts); i++) {
        struct sigaction before;
        if (sigaction(interrupts[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(interrupts[i], &once, NULL);
    }
    (void)signal(SIGXFSZ, SIG_IGN); /* a file size limit is then an ordinary failed write */
    return (ibl_progress){report, NULL};
}

void cli_progress_erase(void)
{
    flockfile(stderr);
    if (bar.visible)
        (void)fputs(ERASE_LINE, stderr);
    bar.visible = false;
    funlockfile(stderr);
}

void cli_progress_finish(void)
{
    cli_progress_erase();
    if (cli_interrupted())
        (void)raise(atomic_load(&caught_signal));
}
