#include "base/decimal.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define NUMBER_CHARACTERS "0123456789+-eE"

ibl_decimal ibl_format_decimal(float value)
{
    ibl_decimal number;
    (void)snprintf(number.text, sizeof number.text, "%.9g", isfinite(value) ? value : 0);
    char *point = number.text + strspn(number.text, NUMBER_CHARACTERS);
    if (*point) {
        const char *fraction = point + strcspn(point, NUMBER_CHARACTERS);
        memmove(point + 1, fraction, strlen(fraction) + 1);
        *point = '.';
    }
    return number;
}

bool ibl_parse_decimal(const char **text, const char *end, double *value)
{
    const char *next = *text;
    while (next < end && (unsigned char)*next <= ' ')
        next++;
    char digits[64]; /* without the point, which is all that a locale changes */
    size_t length = 0;
    double scale = 1;
    bool in_fraction = false, in_exponent = false;
    for (; next < end && *next && strchr("." NUMBER_CHARACTERS, *next); next++) {
        if (length == sizeof digits - 1 || (*next == '.' && (in_fraction || in_exponent)))
            return false;
        in_exponent |= *next == 'e' || *next == 'E';
        scale *= in_fraction && !in_exponent ? 10 : 1;
        if (*next == '.')
            in_fraction = true;
        else
            digits[length++] = *next;
    }
    digits[length] = 0;
    char *stop;
    *value = strtod(digits, &stop) / scale;
    *text = next;
    return length > 0 && !*stop && isfinite(*value);
}
