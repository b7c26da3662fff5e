/* Many bakes at once: naming their folders and sharing out the processors. */
#ifndef CLI_BATCH_H
#define CLI_BATCH_H

#include "cli.h"

/* Whether the operands are several inputs or a folder of them, rather than one environment. */
bool is_batch(const cli_call *call);

typedef struct bake_job {
    const char *input, *folder;
    ibl_inputs protected;
    const void *settings;
} bake_job;

typedef ibl_status baker(const cli_call *call, const bake_job *job);

/* Bakes each input into a folder of its own under `output`. A failure stops no other input,
 * unless it is the GPU's. */
cli_exit bake_batch(const cli_call *call, const char *output, baker *bake, const void *settings);

#endif
