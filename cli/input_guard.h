/* Which inputs a bake of a batch has to protect. The library looks up each one that it is given, so
 * giving it all of them for every bake would take time in the square of their number. */
#ifndef CLI_INPUT_GUARD_H
#define CLI_INPUT_GUARD_H

#include "input_list.h"

typedef struct input_guard {
    ibl_inputs all;
    struct file_identity *identities; /* sorted */
    size_t identity_count;
} input_guard;

/* Borrows the list. False after a lack of memory. */
bool open_input_guard(const input_list *list, input_guard *guard);

/* A zeroed guard may be closed. */
void close_input_guard(input_guard *guard);

/* None if no file in `folder` can be an input, and otherwise all. */
ibl_inputs inputs_at_risk(const input_guard *guard, const char *folder);

#endif
