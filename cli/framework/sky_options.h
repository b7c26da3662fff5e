/* The options that describe the procedural sky. */
#ifndef CLI_SKY_OPTIONS_H
#define CLI_SKY_OPTIONS_H

#include "options.h"

extern const cli_option cli_sky_options[];

cli_sky cli_default_sky(void);

/* Places the sun, or prints a usage error. `given` tells which of the list's options were. */
cli_exit cli_complete_sky(const cli_option_list *list, const bool *given, cli_call *call);

#endif
