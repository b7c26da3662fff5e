#include "target/json_writer.h"

#include "base/decimal.h"

#include <assert.h>
#include <stdarg.h>
#include <stdio.h>

#define LONGEST_PIECE 256

static void append_list(ibl_json_writer *json, const char *format, va_list arguments)
{
    uint8_t *data = json->failed ? NULL
                                 : ibl_grow(json->context, json->text.data, &json->capacity,
                                            json->text.size + LONGEST_PIECE, 1);
    json->failed = !data;
    if (!data)
        return;
    const int length = vsnprintf((char *)data + json->text.size, LONGEST_PIECE, format, arguments);
    assert(length >= 0 && length < LONGEST_PIECE);
    json->text = (ibl_buffer){data, json->text.size + (size_t)length};
}

__attribute__((format(printf, 2, 3))) static void append(ibl_json_writer *json, const char *format,
                                                         ...)
{
    va_list arguments;
    va_start(arguments, format);
    append_list(json, format, arguments);
    va_end(arguments);
}

static void start_value(ibl_json_writer *json, const char *key)
{
    if (json->depth > 0)
        append(json, "%s\n%*s", json->after_value ? "," : "", 2 * json->depth, "");
    if (key)
        append(json, "\"%s\": ", key);
    json->after_value = true;
}

void ibl_json_open(ibl_json_writer *json, const char *key, char bracket)
{
    ibl_json_put(json, key, "%c", bracket);
    json->depth++;
    json->after_value = false;
}

void ibl_json_close(ibl_json_writer *json, char bracket)
{
    json->depth--;
    append(json, "\n%*s%c%s", 2 * json->depth, "", bracket, json->depth ? "" : "\n");
    json->after_value = true;
}

void ibl_json_put(ibl_json_writer *json, const char *key, const char *format, ...)
{
    start_value(json, key);
    va_list arguments;
    va_start(arguments, format);
    append_list(json, format, arguments);
    va_end(arguments);
}

void ibl_json_put_float(ibl_json_writer *json, const char *key, float value)
{
    ibl_json_put(json, key, "%s", ibl_format_decimal(value).text);
}

void ibl_json_put_floats(ibl_json_writer *json, const char *key, const float *values, size_t count)
{
    ibl_json_put(json, key, "[");
    for (size_t i = 0; i < count; i++)
        append(json, "%s%s", ibl_format_decimal(values[i]).text, i + 1 < count ? ", " : "]");
}

void ibl_json_put_sh(ibl_json_writer *json, const char *key, const ibl_sh *sh)
{
    ibl_json_open(json, key, '[');
    for (int k = 0; k < 9; k++)
        ibl_json_put_floats(json, NULL, sh->irradiance[k], 3);
    ibl_json_close(json, ']');
}

ibl_status ibl_json_finish(ibl_json_writer *json, ibl_buffer *text)
{
    if (json->failed)
        ibl_buffer_free(json->context, &json->text);
    *text = json->text;
    return json->failed ? IBL_ERROR_MEMORY : IBL_OK;
}
