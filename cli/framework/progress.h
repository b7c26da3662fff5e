/* The progress bar and Ctrl-C. A process has one terminal and one set of signals, so these keep
 * their state to themselves. */
#ifndef CLI_PROGRESS_H
#define CLI_PROGRESS_H

#include "cli.h"

/* From now on an interrupt cancels the work, and long work shows a bar if `show_bar` is set and
 * stderr is a terminal. */
ibl_progress cli_progress_start(bool show_bar);

/* Safe from any thread. Returns false after an interrupt. */
bool cli_progress_show(const char *stage, float fraction);

bool cli_interrupted(void);

void cli_progress_erase(void);

/* After an interrupt, ends the process by that signal, so that a shell's loop stops too. */
void cli_progress_finish(void);

#endif
