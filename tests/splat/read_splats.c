/* read_splats FILE [VALUES] prints, as JSON, what loading a splat file took. It writes the arrays
 * to VALUES, one after another. */
#include "iblkit/splats.h"

#include <stdio.h>
#include <sys/resource.h>
#include <time.h>

static double seconds_now(void)
{
    struct timespec now;
    (void)clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static bool write_values(const ibl_splats *splats, const char *path)
{
    FILE *file = fopen(path, "wb");
    if (!file)
        return false;
    (void)fwrite(splats->positions, sizeof *splats->positions, splats->count, file);
    (void)fwrite(splats->scales, sizeof *splats->scales, splats->count, file);
    (void)fwrite(splats->rotations, sizeof *splats->rotations, splats->count, file);
    (void)fwrite(splats->colors, sizeof *splats->colors, splats->count, file);
    if (splats->sh)
        (void)fwrite(splats->sh, sizeof *splats->sh * ibl_splats_sh_count(splats), splats->count,
                     file);
    return fclose(file) == 0;
}

static bool report(const ibl_splats *splats, double seconds)
{
    struct rusage usage;
    return splats && getrusage(RUSAGE_SELF, &usage) == 0 &&
           printf("{\"count\": %u, \"harmonics\": %u, \"antialiased\": %d, \"seconds\": %g, "
                  "\"peakBytes\": %ld}\n",
                  splats->count, ibl_splats_sh_count(splats), splats->antialiased, seconds,
                  usage.ru_maxrss * 1024) > 0;
}

int main(int argc, char **argv)
{
    const double start = seconds_now();
    ibl_context *context = NULL;
    ibl_scene *scene = NULL;
    if (argc < 2 || ibl_context_create(NULL, &context) != IBL_OK)
        return 2;
    bool done = ibl_scene_open(context, argv[1], NULL, &scene) == IBL_OK;
    if (!done)
        (void)fprintf(stderr, "%s\n", ibl_context_message(context));
    done = done && report(scene->nodes[0]->splats, seconds_now() - start) &&
           (argc < 3 || write_values(scene->nodes[0]->splats, argv[2]));
    ibl_scene_destroy(context, scene);
    ibl_context_destroy(context);
    return !done;
}
