/* Numbers as text, with a full stop whatever the host's locale. */
#ifndef IBL_BASE_DECIMAL_H
#define IBL_BASE_DECIMAL_H

#include "base/context.h"

typedef struct ibl_decimal {
    char text[32];
} ibl_decimal;

/* Valid JSON that reads back as the same float. NaN and infinity become 0. */
IBL_INTERNAL ibl_decimal ibl_format_decimal(float value);

/* Reads a finite number after any white space, and moves `*text` past it. False if there is none.
 */
IBL_INTERNAL bool ibl_parse_decimal(const char **text, const char *end, double *value);

#endif
