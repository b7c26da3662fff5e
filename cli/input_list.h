/* The inputs that the operands of a batch stand for. */
#ifndef CLI_INPUT_LIST_H
#define CLI_INPUT_LIST_H

#include "cli.h"

typedef struct input_list {
    char **paths;
    size_t count;
    size_t environment_count; /* of those found in folders, how many have an environment's shape */
} input_list;

bool is_folder_of_inputs(const cli_call *call, const char *path);

/* Adds a file, or a folder's images in order of name. Prints a failure. */
cli_exit add_operand(const cli_call *call, input_list *list, const char *operand);

void free_inputs(input_list *list);

#endif
