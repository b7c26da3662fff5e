/* Bytes to parse, from a file or from the caller's memory. */
#ifndef IBL_BASE_INPUT_H
#define IBL_BASE_INPUT_H

#include "base/context.h"

typedef struct ibl_input {
    const uint8_t *bytes; /* all of it, or NULL while it is only on disk */
    uint64_t size;
    int descriptor; /* -1 unless a file is open */
    void *owned;
} ibl_input;

/* A pipe is read to its end at once. Messages give the cause but not the path. */
IBL_INTERNAL ibl_status ibl_input_open(ibl_context *context, const char *path, ibl_input *input);

IBL_INTERNAL ibl_input ibl_input_borrow(const void *bytes, size_t size);

/* Safe from several threads. A range past the end is reported as a truncated file. */
IBL_INTERNAL ibl_status ibl_input_read(ibl_context *context, const ibl_input *input,
                                       uint64_t offset, size_t size, void *destination);

/* Makes `bytes` available. */
IBL_INTERNAL ibl_status ibl_input_load(ibl_context *context, ibl_input *input);

IBL_INTERNAL void ibl_input_close(ibl_context *context, ibl_input *input);

#endif
