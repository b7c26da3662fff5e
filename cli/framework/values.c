/* Strict parsers of options' values. The programs never leave the "C" locale. */
#include "options.h"

#include <float.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

bool cli_reject(const cli_option *option, const char *text, const char *expected, ...)
{
    char expectation[2 * CLI_CHOICES_SIZE];
    va_list arguments;
    va_start(arguments, expected);
    (void)vsnprintf(expectation, sizeof expectation, expected, arguments);
    va_end(arguments);
    cli_error(CLI_USAGE, "--%s '%s': expected %s", option->name, text, expectation);
    return false;
}

bool cli_parse_switch(const cli_option *option, const char *text, void *field)
{
    (void)option;
    (void)text;
    *(bool *)field = true;
    return true;
}

bool cli_parse_text(const cli_option *option, const char *text, void *field)
{
    *(const char **)field = text;
    return *text || cli_reject(option, text, "%s", option->value_name);
}

static bool has_range(const cli_option *option)
{
    return option->min != 0 || option->max != 0;
}

bool cli_parse_count(const cli_option *option, const char *text, void *field)
{
    const double max = has_range(option) ? option->max : UINT32_MAX, value = strtod(text, NULL);
    if (!*text || text[strspn(text, "0123456789")] || value < option->min || value > max)
        return cli_reject(option, text, "a whole number from %.0f to %.0f", option->min, max);
    *(uint32_t *)field = (uint32_t)value;
    return true;
}

static void reject_numbers(const cli_option *option, const char *text, size_t least, size_t most)
{
    char amount[64] = "a number", range[64] = "";
    if (most > 1)
        (void)snprintf(amount, sizeof amount, "%s: %s%zu numbers", option->value_name,
                       least < most ? "up to " : "", most);
    if (option->min == FLT_MIN && option->max == FLT_MAX)
        strcpy(range, " above 0");
    else if (has_range(option))
        (void)snprintf(range, sizeof range, " from %g to %g", option->min, option->max);
    cli_reject(option, text, "%s%s", amount, range);
}

size_t cli_parse_numbers(const cli_option *option, const char *text, char separator, size_t least,
                         size_t most, float *values)
{
    const char *start = text;
    for (size_t count = 1; count <= most; count++) {
        /* Cut at the separator first, or strtof would read "0x5" as one hexadecimal number. */
        char word[64], *end;
        const size_t length = strcspn(start, (char[]){separator, 0});
        (void)snprintf(word, sizeof word, "%.*s", (int)length, start);
        const float value = strtof(word, &end);
        if (length == 0 || end != word + length || !isfinite(value) ||
            (has_range(option) && (value < (float)option->min || value > (float)option->max)))
            break;
        values[count - 1] = value;
        if (!start[length] && count >= least)
            return count;
        if (!start[length])
            break;
        start += length + 1;
    }
    reject_numbers(option, text, least, most);
    return 0;
}

bool cli_parse_number(const cli_option *option, const char *text, void *field)
{
    return cli_parse_numbers(option, text, ',', 1, 1, field) != 0;
}

bool cli_parse_vector(const cli_option *option, const char *text, void *field)
{
    return cli_parse_numbers(option, text, ',', 3, 3, field) != 0;
}

const char *cli_choice_name(const cli_choice *choices, int value)
{
    while (choices->name && choices->value != value)
        choices++;
    return choices->name;
}

const char *cli_join_choices(const cli_choice *choices, const char *separator,
                             char text[CLI_CHOICES_SIZE])
{
    text[0] = 0;
    for (; choices->name; choices++) {
        const size_t used = strlen(text);
        (void)snprintf(text + used, CLI_CHOICES_SIZE - used, "%s%s", used ? separator : "",
                       choices->name);
    }
    return text;
}

/* Looks up the first `length` characters of `word`, which lies in `text`. */
static bool find_choice(const cli_option *option, const char *text, const char *word, size_t length,
                        int *value)
{
    for (const cli_choice *choice = option->choices; choice->name; choice++) {
        if (strlen(choice->name) == length && strncasecmp(choice->name, word, length) == 0) {
            *value = choice->value;
            return true;
        }
    }
    char names[CLI_CHOICES_SIZE];
    return cli_reject(option, text, "one of %s", cli_join_choices(option->choices, ", ", names));
}

bool cli_parse_choice(const cli_option *option, const char *text, void *field)
{
    return find_choice(option, text, text, strlen(text), field);
}

bool cli_parse_toggle(const cli_option *option, const char *text, void *field)
{
    int value = 0;
    const bool found = cli_parse_choice(option, text, &value);
    *(bool *)field = value != 0;
    return found;
}

bool cli_parse_choices(const cli_option *option, const char *text, void *field)
{
    for (const char *word = text;; word++) {
        word += strspn(word, " ");
        const size_t length = strcspn(word, ",");
        int bits = 0;
        if (!find_choice(option, text, word, length, &bits))
            return false;
        *(uint32_t *)field |= (uint32_t)bits;
        word += length;
        if (!*word)
            return true;
    }
}
