#include "batch.h"

#include "input_guard.h"
#include "progress.h"

#include <ctype.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Whole files share out better than the steps of one bake, but each holds its own memory. */
#define MAX_LANES 16
/* Each opens the GPU for itself. A second keeps it busy while the first reads and writes. */
#define MAX_GPU_LANES 2

typedef struct batch {
    const cli_call *call;
    baker *bake;
    const void *settings;
    input_list inputs;
    input_guard guard;
    char **folders;
    ibl_context_options lane_options;
    atomic_size_t next, finished, baked;
    atomic_bool lost_gpu;
} batch;

bool is_batch(const cli_call *call)
{
    return call->operand_count > 1 || is_folder_of_inputs(call, call->operands[0]);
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

/* The entry of `folder` in the set of those taken, added as 0 if it is new. Many file systems take
 * no notice of case. NULL after a lack of memory. */
static json_t *entry_of(json_t *taken, const char *folder)
{
    char *key = folder ? strdup(folder) : NULL;
    for (char *letter = key; letter && *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    if (key && !json_object_get(taken, key))
        (void)json_object_set_new_nocheck(taken, key, json_integer(0));
    json_t *entry = json_object_get(taken, key);
    free(key);
    return entry;
}

/* An entry counts the inputs that have tried its name. */
static json_int_t count_use(json_t *entry)
{
    (void)json_integer_set(entry, json_integer_value(entry) + 1);
    return json_integer_value(entry);
}

/* Gives the input its plain folder if that is free, or if `may_number`, the next free number. */
static bool name_folder(batch *b, const char *output, json_t *taken, size_t i, bool may_number)
{
    char *folder = folder_for(output, b->inputs.paths[i], 1);
    json_t *const plain = entry_of(taken, folder), *entry = plain;
    while (may_number && json_integer_value(entry) > 0) {
        free(folder);
        folder = folder_for(output, b->inputs.paths[i], (size_t)count_use(plain));
        entry = entry_of(taken, folder);
    }
    if (!entry || json_integer_value(entry) > 0) {
        free(folder);
        return entry != NULL;
    }
    (void)count_use(entry);
    b->folders[i] = folder;
    if (may_number)
        cli_note(b->call, "%s shares its name, so it goes to %s", b->inputs.paths[i], folder);
    return true;
}

/* Every input asks for its plain stem before any is numbered, so a number never displaces one. */
static bool name_folders(batch *b, const char *output)
{
    b->folders = calloc(b->inputs.count, sizeof *b->folders);
    json_t *taken = json_object();
    bool has_memory = b->folders && taken;
    for (int may_number = 0; may_number < 2; may_number++)
        for (size_t i = 0; has_memory && i < b->inputs.count; i++)
            has_memory = b->folders[i] || name_folder(b, output, taken, i, may_number);
    json_decref(taken);
    return has_memory;
}

static bool report_progress(void *user, const char *stage, float fraction)
{
    (void)stage;
    (void)fraction;
    batch *b = user;
    return cli_progress_show("baking", (float)atomic_load(&b->finished) / (float)b->inputs.count);
}

/* Returns its context. A GPU driver can deadlock if one thread ends while another closes a device.
 */
static void *run_lane(void *argument)
{
    batch *b = argument;
    cli_call call = *b->call;
    if (ibl_context_create(&b->lane_options, &call.context) != IBL_OK) {
        cli_out_of_memory();
        return NULL;
    }
    for (size_t i; !cli_interrupted() && (i = atomic_fetch_add(&b->next, 1)) < b->inputs.count;) {
        const ibl_inputs inputs = inputs_at_risk(&b->guard, b->folders[i]);
        const ibl_status status =
            b->bake(&call, &(bake_job){b->inputs.paths[i], b->folders[i], inputs, b->settings});
        if (status == IBL_ERROR_DEVICE) /* the rest would fail in the same words */
            atomic_store(&b->next, b->inputs.count);
        if (status != IBL_ERROR_DEVICE || !atomic_exchange(&b->lost_gpu, true))
            (void)cli_report(&call, status);
        atomic_fetch_add(&b->baked, status == IBL_OK);
        atomic_fetch_add(&b->finished, 1);
    }
    return call.context;
}

static cli_exit run_lanes(batch *b)
{
    const size_t threads = ibl_context_threads(b->call->context);
    const size_t most =
        b->call->context_options.device == IBL_DEVICE_GPU ? MAX_GPU_LANES : MAX_LANES;
    size_t lanes = 1; /* with about four files each, so that no large one is left to one thread */
    while (lanes < threads && lanes < most && 4 * lanes < b->inputs.count)
        lanes++;
    b->lane_options = b->call->context_options;
    b->lane_options.threads = (uint32_t)((threads + lanes - 1) / lanes);
    b->lane_options.progress = (ibl_progress){report_progress, b};

    pthread_t others[MAX_LANES];
    size_t started = 0;
    while (started + 1 < lanes && pthread_create(&others[started], NULL, run_lane, b) == 0)
        started++;
    void *contexts[MAX_LANES] = {run_lane(b)};
    for (size_t i = 0; i < started; i++)
        pthread_join(others[i], &contexts[i + 1]);
    for (size_t i = 0; i <= started; i++)
        ibl_context_destroy(contexts[i]);
    return atomic_load(&b->baked) == b->inputs.count ? CLI_OK : CLI_FAILED;
}

cli_exit bake_batch(const cli_call *call, const char *output, baker *bake, const void *settings)
{
    batch b = {.call = call, .bake = bake, .settings = settings};
    bool failed = false;
    for (size_t i = 0; i < call->operand_count; i++)
        failed |= add_operand(call, &b.inputs, call->operands[i]) != CLI_OK;
    if (b.inputs.count > 0) {
        const bool has_memory = name_folders(&b, output) && open_input_guard(&b.inputs, &b.guard);
        failed |= (has_memory ? run_lanes(&b) : cli_out_of_memory()) != CLI_OK;
    }
    close_input_guard(&b.guard);
    for (size_t i = 0; i < b.inputs.count; i++)
        free(b.folders ? b.folders[i] : NULL);
    free_inputs(&b.inputs);
    free(b.folders);
    return failed ? CLI_FAILED : CLI_OK;
}
