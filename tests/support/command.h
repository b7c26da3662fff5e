/* Runs the built command, as a user would. */
#ifndef TESTS_COMMAND_H
#define TESTS_COMMAND_H

#include "support/support.h"

#include <sys/types.h>

typedef struct command_result {
    int exit_code; /* as a shell gives it: 128 plus the number of a signal that ended it */
    long peak_kilobytes;
    char out[16384], err[4096]; /* the start of each */
} command_result;

/* Runs `iblkit ARGUMENTS` through the shell, in the fixture's folder. */
command_result run_iblkit(const fixture *f, const char *arguments, ...)
    __attribute__((format(printf, 2, 3)));

/* Any shell line, in which $IBLKIT_COMMAND is the command. */
command_result run_shell(const fixture *f, const char *line, ...)
    __attribute__((format(printf, 2, 3)));

/* The same in two steps. */
pid_t start_shell(const fixture *f, const char *line);
command_result finish_shell(const fixture *f, pid_t process);

#define assert_succeeds(result) check_exit(__FILE__, __LINE__, result, 0, NULL)

/* It ended with `code` and one line on stderr, which contains `words`. */
#define assert_exits(result, code, words) check_exit(__FILE__, __LINE__, result, code, words)

void check_exit(const char *file, int line, command_result result, int code, const char *words);

#endif
