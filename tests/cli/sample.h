/* Inputs and checks that the command's tests share. */
#ifndef TESTS_CLI_SAMPLE_H
#define TESTS_CLI_SAMPLE_H

#include "base/context.h"
#include "support/command.h"

#include <jansson.h>

/* Saves a panorama whose colour is gain * (0.5 + 0.4 * direction), in the fixture's folder. */
void write_sample(const fixture *f, const char *name, uint32_t height, float gain);

bool exists(const fixture *f, const char *name);

/* What a successful `iblkit ARGUMENTS --json` printed. */
json_t *json_from(const fixture *f, const char *arguments);

/* The nine coefficients that `iblkit sh ARGUMENTS` prints. */
ibl_sh sh_from(const fixture *f, const char *arguments);

#endif
