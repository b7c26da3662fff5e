/* What the programs print: messages on stderr and JSON on stdout. */
#include "progress.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

static void print_line(const char *format, va_list arguments)
{
    char text[8192];
    (void)vsnprintf(text, sizeof text, format, arguments);
    for (char *c = text; *c; c++) /* a name must not break the line or steer the terminal */
        if (iscntrl((unsigned char)*c))
            *c = '?';
    flockfile(stderr);
    cli_progress_erase();
    (void)fprintf(stderr, "iblkit: %s\n", text);
    funlockfile(stderr);
}

cli_exit cli_error(cli_exit code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_line(format, arguments);
    va_end(arguments);
    return code;
}

cli_exit cli_out_of_memory(void)
{
    return cli_error(CLI_FAILED, "out of memory");
}

void cli_note(const cli_call *call, const char *format, ...)
{
    if (call->quiet)
        return;
    va_list arguments;
    va_start(arguments, format);
    print_line(format, arguments);
    va_end(arguments);
}

cli_exit cli_report(const cli_call *call, ibl_status status)
{
    cli_progress_erase();
    if (status == IBL_OK)
        return CLI_OK;
    return cli_error(status == IBL_ERROR_ARGUMENT ? CLI_USAGE : CLI_FAILED, "%s",
                     ibl_context_message(call->context));
}

void cli_report_replaced(const cli_call *call, const char *input, const ibl_summary *summary)
{
    if (summary->negative_count || summary->nan_count || summary->infinite_count)
        cli_note(call,
                 "%s: %" PRIu64 " negative and %" PRIu64 " NaN values count as 0, and %" PRIu64
                 " infinite ones as the largest finite value",
                 input, summary->negative_count, summary->nan_count, summary->infinite_count);
}

char *cli_format(const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return length < 0 ? NULL : text;
}

json_t *cli_json_floats(const float *values, size_t count)
{
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++) {
        if (json_array_append_new(array, json_real(values[i])) != 0) {
            json_decref(array);
            return NULL;
        }
    }
    return array;
}

cli_exit cli_print_json(json_t *value)
{
    if (!value)
        return cli_out_of_memory();
    cli_progress_erase();
    json_dumpf(value, stdout, JSON_REAL_PRECISION(9)); /* cli_main reports a failed write */
    putchar('\n');
    json_decref(value);
    return CLI_OK;
}
