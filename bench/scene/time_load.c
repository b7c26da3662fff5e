/* Prints the milliseconds of one load, the peak kilobytes of the process, and the triangles. */
#include "time_load.h"

#include <stdio.h>
#include <sys/resource.h>
#include <time.h>

static double milliseconds(void)
{
    struct timespec now;
    (void)clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

int main(int count, char **arguments)
{
    if (count != 2)
        return 2;
    const double start = milliseconds();
    const unsigned long long triangles = load_scene(arguments[1]);
    const double elapsed = milliseconds() - start;
    struct rusage usage;
    (void)getrusage(RUSAGE_SELF, &usage);
    printf("%.3f %ld %llu\n", elapsed, usage.ru_maxrss, triangles);
    return !triangles;
}
