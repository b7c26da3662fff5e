/* Separate contexts share nothing: threads that each use one, from the very first call, get the
 * same bytes. Under ThreadSanitizer this also finds races that do not show. */
#include "base/context.h"
#include "support/support.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

#define THREADS 3

typedef struct job {
    test_path folder;
    ibl_context *context;
    ibl_baked baked;
    ibl_status status;
} job;

/* Saves a sky, and opens the file. */
static ibl_status open_saved_sky(const job *work, ibl_environment **environment)
{
    const ibl_sky sky = ibl_sky_defaults();
    const ibl_filter_options unfiltered = {
        .layout = IBL_LAYOUT_PANORAMA, .size = 48, .level_count = 1};
    ibl_environment *source = NULL;
    ibl_texture texture;
    IBL_TRY(ibl_environment_from_sky(work->context, &sky, 40, NULL, &source));
    ibl_status status = ibl_filter(work->context, source, &unfiltered, &texture, NULL);
    ibl_environment_destroy(work->context, source);
    char path[TEST_PATH_SIZE + 16];
    (void)snprintf(path, sizeof path, "%s/sky.hdr", work->folder.text);
    if (status == IBL_OK)
        status = ibl_texture_save(work->context, &texture, path, NULL);
    ibl_texture_free(work->context, &texture);
    return status == IBL_OK ? ibl_environment_open(work->context, path, NULL, environment) : status;
}

static void *bake_without_the_sun(void *data)
{
    job *work = data;
    ibl_environment *source = NULL, *remainder = NULL;
    ibl_sun sun;
    const ibl_bake_options options = {
        IBL_TARGET_FILAMENT | IBL_TARGET_THREE_ATLAS | IBL_TARGET_BEVY, 16, .sun = &sun};
    work->status = ibl_context_create(&(ibl_context_options){.threads = 3}, &work->context);
    if (work->status == IBL_OK)
        work->status = open_saved_sky(work, &source);
    if (work->status == IBL_OK)
        work->status = ibl_extract_sun(work->context, source, &sun, &remainder, NULL);
    if (work->status == IBL_OK)
        work->status = ibl_bake(work->context, remainder, &options, &work->baked);
    ibl_environment_destroy(work->context, remainder);
    ibl_environment_destroy(work->context, source);
    return NULL;
}

static void concurrent_bakes_are_equal(void **state)
{
    job jobs[THREADS] = {0};
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++) {
        jobs[i].folder = scratch_path(*state, (const char[]){(char)('a' + i), 0});
        assert_int_equal(pthread_create(&threads[i], NULL, bake_without_the_sun, &jobs[i]), 0);
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    const ibl_baked *first = &jobs[0].baked;
    for (int i = 0; i < THREADS; i++) {
        assert_ok(jobs[i].context, jobs[i].status);
        assert_int_equal(jobs[i].baked.file_count, first->file_count);
        for (size_t n = 0; n < first->file_count; n++) {
            assert_int_equal(jobs[i].baked.files[n].size, first->files[n].size);
            assert_memory_equal(jobs[i].baked.files[n].bytes, first->files[n].bytes,
                                first->files[n].size);
        }
    }
    for (int i = 0; i < THREADS; i++) {
        ibl_baked_free(jobs[i].context, &jobs[i].baked);
        ibl_context_destroy(jobs[i].context);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {FIXTURE_TEST(concurrent_bakes_are_equal)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
