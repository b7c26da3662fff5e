#include "batch.h"

#include "progress.h"

#include <dirent.h>
#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

/* Whole files share out better than the steps of one bake, but each holds its own memory. */
#define MAX_LANES 16

typedef struct batch {
    const cli_call *call;
    baker *bake;
    const void *settings;
    char **inputs, **folders;
    size_t count;
    ibl_context_options lane_options;
    atomic_size_t next, finished, baked;
} batch;

static bool is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static bool is_folder_of_inputs(const cli_call *call, const char *path)
{
    ibl_file_facts facts;
    return !cli_is_sky(path) && is_folder(path) &&
           ibl_file_inspect(call->context, path, &facts) != IBL_OK;
}

bool is_batch(const cli_call *call)
{
    return call->operand_count > 1 || is_folder_of_inputs(call, call->operands[0]);
}

/* Takes `path`, which is NULL after a lack of memory. */
static bool add_input(batch *b, char *path)
{
    char **inputs = path ? realloc(b->inputs, (b->count + 1) * sizeof *inputs) : NULL;
    if (!inputs) {
        free(path);
        return false;
    }
    b->inputs = inputs;
    b->inputs[b->count++] = path;
    return true;
}

/* An image's name counts too, so that a damaged one is reported rather than passed over. */
static bool is_image(ibl_context *context, const char *path)
{
    ibl_container container = ibl_container_of_file(context, path);
    if (!container && !is_folder(path))
        container = ibl_container_of_name(path);
    return container && container != IBL_CONTAINER_GLB;
}

static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

static cli_exit add_folder(batch *b, const char *folder)
{
    struct dirent **entries;
    const int count = scandir(folder, &entries, is_visible, alphasort);
    if (count < 0)
        return cli_error(CLI_FAILED, "%s: %s", folder, strerror(errno));
    const char *slash = folder[strlen(folder) - 1] == '/' ? "" : "/";
    const size_t before = b->count;
    bool has_memory = true;
    for (int i = 0; i < count; free(entries[i++])) {
        char *path = cli_format("%s%s%s", folder, slash, entries[i]->d_name);
        if (path && !is_image(b->call->context, path))
            free(path);
        else
            has_memory &= add_input(b, path);
    }
    free(entries);
    if (!has_memory)
        return cli_out_of_memory();
    return b->count > before ? CLI_OK : cli_error(CLI_FAILED, "%s: holds no images", folder);
}

static cli_exit add_operand(batch *b, const char *operand)
{
    if (is_folder_of_inputs(b->call, operand))
        return add_folder(b, operand);
    return add_input(b, strdup(operand)) ? CLI_OK : cli_out_of_memory();
}

/* OUTPUT/STEM, with -NUMBER after it unless that is 1. */
static char *folder_for(const char *output, const char *input, size_t number)
{
    const char *end = input + strlen(input), *start;
    while (end > input && end[-1] == '/')
        end--;
    for (start = end; start > input && start[-1] != '/';)
        start--;
    start += strspn(start, "."); /* so that no stem is hidden, or means a parent */
    const char *dot = strrchr(start, '.');
    const int length = (int)((dot ? dot : end) - start);
    char suffix[32] = "";
    if (number > 1)
        (void)snprintf(suffix, sizeof suffix, "-%zu", number);
    return cli_format("%s/%.*s%s%s", output, length, start, length ? "" : "input", suffix);
}

/* Many file systems take no notice of case. */
static bool is_taken(const batch *b, const char *folder)
{
    for (size_t i = 0; i < b->count; i++)
        if (b->folders[i] && strcasecmp(b->folders[i], folder) == 0)
            return true;
    return false;
}

/* Every input asks for its plain stem before any is numbered, so a number never displaces one. */
static bool name_folders(batch *b, const char *output)
{
    b->folders = calloc(b->count, sizeof *b->folders);
    for (size_t named = 0, number = 1; b->folders && named < b->count; number++) {
        for (size_t i = 0; i < b->count; i++) {
            if (b->folders[i])
                continue;
            char *folder = folder_for(output, b->inputs[i], number);
            if (!folder)
                return false;
            if (is_taken(b, folder)) {
                free(folder);
                continue;
            }
            if (number > 1)
                cli_note(b->call, "%s shares its name, so it goes to %s", b->inputs[i], folder);
            b->folders[i] = folder;
            named++;
        }
    }
    return b->folders != NULL;
}

static bool report_progress(void *user, const char *stage, float fraction)
{
    (void)stage;
    (void)fraction;
    batch *b = user;
    return cli_progress_show("baking", (float)atomic_load(&b->finished) / (float)b->count);
}

static void *run_lane(void *argument)
{
    batch *b = argument;
    cli_call call = *b->call;
    if (ibl_context_create(&b->lane_options, &call.context) != IBL_OK) {
        cli_out_of_memory();
        return NULL;
    }
    const ibl_inputs inputs = {(const char *const *)b->inputs, b->count};
    for (size_t i; !cli_interrupted() && (i = atomic_fetch_add(&b->next, 1)) < b->count;) {
        if (b->bake(&call, &(bake_job){b->inputs[i], b->folders[i], inputs, b->settings}) == CLI_OK)
            atomic_fetch_add(&b->baked, 1);
        atomic_fetch_add(&b->finished, 1);
    }
    ibl_context_destroy(call.context);
    return NULL;
}

static cli_exit run_lanes(batch *b)
{
    const size_t threads = ibl_context_threads(b->call->context);
    size_t lanes = threads < MAX_LANES ? threads : MAX_LANES;
    if (b->count < 4 * lanes) /* one large file must not be left to one thread */
        lanes = (b->count + 3) / 4;
    b->lane_options = b->call->context_options;
    b->lane_options.threads = (uint32_t)((threads + lanes - 1) / lanes);
    b->lane_options.progress = (ibl_progress){report_progress, b};

    pthread_t others[MAX_LANES];
    size_t started = 0;
    while (started + 1 < lanes && pthread_create(&others[started], NULL, run_lane, b) == 0)
        started++;
    run_lane(b);
    while (started > 0)
        pthread_join(others[--started], NULL);
    return atomic_load(&b->baked) == b->count ? CLI_OK : CLI_FAILED;
}

cli_exit bake_batch(const cli_call *call, const char *output, baker *bake, const void *settings)
{
    batch b = {.call = call, .bake = bake, .settings = settings};
    bool failed = false;
    for (size_t i = 0; i < call->operand_count; i++)
        failed |= add_operand(&b, call->operands[i]) != CLI_OK;
    if (b.count > 0)
        failed |= (name_folders(&b, output) ? run_lanes(&b) : cli_out_of_memory()) != CLI_OK;
    for (size_t i = 0; i < b.count; i++) {
        free(b.inputs[i]);
        free(b.folders ? b.folders[i] : NULL);
    }
    free(b.inputs);
    free(b.folders);
    return failed ? CLI_FAILED : CLI_OK;
}
