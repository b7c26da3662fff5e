#include "fuzz/fuzz.h"

#include "format/row_pass.h"
#include "sphere/environment.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LARGEST_BLOCK ((size_t)64 << 20)
#define MOST_PIXELS_READ 100000 /* a few bytes can describe an image that takes seconds */

static void *allocate(void *user, size_t size)
{
    (void)user;
    void *block = NULL;
    return size <= LARGEST_BLOCK && posix_memalign(&block, 64, size) == 0 ? block : NULL;
}

static void release(void *user, void *block)
{
    (void)user;
    free(block);
}

static void run_in_turn(void *user, void (*work)(void *job, uint32_t index), void *job,
                        uint32_t count)
{
    (void)user;
    while (count-- > 0)
        work(job, count);
}

ibl_context *fuzz_context_of(uint32_t threads)
{
    const ibl_context_options options = {.threads = threads,
                                         .allocator = {allocate, release, NULL},
                                         .scheduler = {run_in_turn, NULL}};
    ibl_context *context = NULL;
    if (ibl_context_create(&options, &context) != IBL_OK)
        abort();
    return context;
}

ibl_context *fuzz_context(void)
{
    return fuzz_context_of(1);
}

void fuzz_check_status(const ibl_context *context, ibl_status status)
{
    if (status == IBL_OK || (status != IBL_ERROR_ARGUMENT && *ibl_context_message(context)))
        return;
    (void)fprintf(stderr, "status %d, \"%s\"\n", (int)status, ibl_context_message(context));
    abort();
}

static void ignore_band(void *data, const ibl_band *band)
{
    (void)data;
    (void)band;
}

static ibl_status read_rows(ibl_context *context, const ibl_environment *environment)
{
    ibl_rows *rows = environment->rows;
    if ((uint64_t)rows->width * rows->height > MOST_PIXELS_READ)
        return IBL_OK;
    /* A stream holds what the first pass skips, starts over for the second, and keeps all after the
     * third turns back. */
    const uint32_t last = rows->height - 1;
    const uint32_t passes[][2] = {
        {last / 2, last + 1}, {last / 2, last / 2 + 1}, {0, last / 2 + 1}};
    for (size_t i = 0; i < IBL_COUNT(passes); i++)
        IBL_TRY(ibl_visit_rows(context, rows, passes[i][0], passes[i][1], ignore_band, NULL));
    return IBL_OK;
}

static ibl_status load_stored(ibl_context *context, const uint8_t *data, size_t size)
{
    ibl_stored stored;
    const ibl_load_options floats = {.encoding = IBL_ENCODING_RGBA32F};
    const ibl_status status =
        ibl_stored_from_bytes(context, data, size, size % 2 ? &floats : NULL, &stored);
    ibl_texture_free(context, &stored.texture);
    return status;
}

int fuzz_image_file(const uint8_t *data, size_t size, const char *magic)
{
    if (size < strlen(magic) || memcmp(data, magic, strlen(magic)) != 0)
        return 0;
    ibl_context *context = fuzz_context();
    ibl_environment *environment = NULL;
    ibl_status status = ibl_environment_from_bytes(context, data, size, NULL, &environment);
    if (status == IBL_ERROR_UNSUPPORTED)
        status = ibl_environment_from_bytes(
            context, data, size, &(ibl_environment_options){.layout = IBL_LAYOUT_PANORAMA},
            &environment);
    fuzz_check_status(context, status);
    if (environment)
        fuzz_check_status(context, read_rows(context, environment));
    /* Loading a cube projects its harmonics, which takes as long as a hundred other inputs. */
    if (environment && (environment->grid.layout != IBL_LAYOUT_CUBE || size % 61 < 2))
        fuzz_check_status(context, load_stored(context, data, size));
    ibl_environment_destroy(context, environment);
    ibl_context_destroy(context);
    return 0;
}
