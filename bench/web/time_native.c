/* time_native FILE TARGET SIZE FORMAT prints the milliseconds of a bake to memory, on one
 * thread: what the WebAssembly module's bake() does. */
#include "../timing.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static ibl_status bake(ibl_context *context, const char *path, const ibl_bake_options *options)
{
    ibl_environment *environment = NULL;
    ibl_baked baked = {0};
    ibl_status status = ibl_environment_open(context, path, NULL, &environment);
    if (status == IBL_OK)
        status = ibl_bake(context, environment, options, &baked);
    ibl_baked_free(context, &baked);
    ibl_environment_destroy(context, environment);
    return status;
}

int main(int argc, char **argv)
{
    ibl_context *context;
    if (argc != 5 || ibl_context_create(&(ibl_context_options){.threads = 1}, &context) != IBL_OK) {
        (void)fprintf(stderr, "usage: time_native FILE TARGET SIZE FORMAT\n");
        return 2;
    }
    ibl_bake_options options = {.size = (uint32_t)strtoul(argv[3], NULL, 10)};
    for (uint32_t target = 1; target < IBL_TARGET_ALL; target *= 2)
        if (strcmp(argv[2], ibl_target_name(target)) == 0)
            options.targets = target;
    for (ibl_encoding encoding = IBL_ENCODING_RGBA32F; encoding <= IBL_ENCODING_BC6H; encoding++)
        if (strcmp(argv[4], ibl_encoding_name(encoding)) == 0)
            options.encoding = encoding;
    const double started = milliseconds(CLOCK_MONOTONIC);
    const ibl_status status = bake(context, argv[1], &options);
    printf("%.3f\n", milliseconds(CLOCK_MONOTONIC) - started);
    if (status != IBL_OK)
        (void)fprintf(stderr, "%s\n", ibl_context_message(context));
    ibl_context_destroy(context);
    return status != IBL_OK;
}
