#include "scene/json.h"

#include <inttypes.h>
#include <jansson.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define PLACE_SIZE 384
#define MAX_MEMBERS 1024
#define SAFE_INTEGER_DIGITS 18
#define UNLIMITED_REACH 1e18
/* Jansson can say where text goes wrong, but is too slow to ask about more than this. */
#define LARGEST_EXPLAINED_TEXT ((size_t)16 << 20)

static ibl_status explain_bad_text(ibl_context *context, const char *text, size_t size,
                                   const char *cause)
{
    if (size <= LARGEST_EXPLAINED_TEXT) {
        json_error_t error;
        json_t *parsed = json_loadb(text, size, JSON_ALLOW_NUL | JSON_DECODE_INT_AS_REAL, &error);
        json_decref(parsed);
        if (!parsed)
            return ibl_fail(context, IBL_ERROR_MALFORMED, "%s at line %d, column %d: %s",
                            json_error_code(&error) == json_error_invalid_utf8
                                ? "the text is not UTF-8"
                                : "invalid JSON",
                            error.line, error.column, error.text);
    }
    return ibl_fail(context, IBL_ERROR_MALFORMED, "invalid JSON: %s", cause);
}

/* simdjson refuses integers beyond 64 bits, which is how some writers spell FLT_MAX. This turns
 * their last three digits into an exponent. The text is followed by a zero. */
static bool respell_long_integers(char *text)
{
    bool changed = false;
    for (bool in_string = false; *text; text++) {
        in_string ^= *text == '"';
        if (in_string) {
            text += text[0] == '\\' && text[1];
            continue;
        }
        text += *text == '-' && text[1];
        const size_t length = strspn(text, "0123456789.eE+-");
        if (length > SAFE_INTEGER_DIGITS && strspn(text, "0123456789") == length) {
            text[length - 3] = 'e';
            text[length - 2] = '0';
            text[length - 1] = '3';
            changed = true;
        }
        text += length ? length - 1 : 0;
    }
    return changed;
}

static ibl_status parse_padded(char *text, size_t size, ibl_json *root)
{
    ibl_context *context = root->document->context;
    ibl_json_parser **parser = &root->document->parser;
    const char *cause = NULL;
    ibl_status status = ibl_json_parser_run(text, size, parser, &root->handle, &cause);
    if (status == IBL_ERROR_MALFORMED && respell_long_integers(text))
        status = ibl_json_parser_run(text, size, parser, &root->handle, &cause);
    if (status == IBL_ERROR_MALFORMED)
        return explain_bad_text(context, text, size, cause);
    if (status == IBL_ERROR_LIMIT)
        return ibl_fail(context, status, "the JSON nests too deep: the limit is %d",
                        IBL_JSON_MAX_DEPTH);
    if (status != IBL_OK)
        return ibl_fail(context, status, "out of memory");
    root->type = ibl_json_handle_type(root->handle);
    return IBL_OK;
}

ibl_status ibl_json_parse(ibl_context *context, const ibl_input *input, ibl_json_document *document,
                          ibl_json *root)
{
    *document = (ibl_json_document){.context = context};
    *root = (ibl_json){.document = document};
    if (input->size > UINT32_MAX - IBL_JSON_PADDING)
        return ibl_fail(context, IBL_ERROR_LIMIT, "the JSON is over the limit of 4 GiB");
    const size_t size = (size_t)input->size;
    char *text = ibl_alloc(context, size + IBL_JSON_PADDING, 1);
    if (!text)
        return IBL_ERROR_MEMORY;
    memset(text + size, 0, IBL_JSON_PADDING);
    ibl_status status = ibl_input_read(context, input, 0, size, text);
    if (status == IBL_OK) {
        const size_t mark = memcmp(text, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
        status = parse_padded(text + mark, size - mark, root);
    }
    ibl_free(context, text);
    return status;
}

void ibl_json_free(ibl_json_document *document)
{
    ibl_json_parser_destroy(document->parser);
    document->parser = NULL;
}

static void append_place(const ibl_json *value, char place[PLACE_SIZE])
{
    if (!value->parent)
        return;
    append_place(value->parent, place);
    const size_t used = strlen(place);
    if (value->key)
        (void)snprintf(place + used, PLACE_SIZE - used, "%s%s", used ? "." : "", value->key);
    else
        (void)snprintf(place + used, PLACE_SIZE - used, "[%zu]", value->index);
}

ibl_status ibl_json_fail(const ibl_json *value, ibl_status status, const char *format, ...)
{
    ibl_json_document *document = value->document;
    if (document->status != IBL_OK)
        return document->status;
    char place[PLACE_SIZE] = "", cause[IBL_MESSAGE_SIZE];
    append_place(value, place);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    document->status =
        ibl_fail(document->context, status, "%s%s%s", place, *place ? ": " : "", cause);
    return status;
}

ibl_status ibl_json_name_failure(const ibl_json *value, ibl_status status)
{
    if (status == IBL_OK)
        return ibl_json_status(value);
    return ibl_json_fail(value, status, "%s", value->document->context->message);
}

static bool is_a(const ibl_json *value, ibl_json_type type)
{
    static const char *const names[] = {[IBL_JSON_BOOL] = "true or false",
                                        [IBL_JSON_NUMBER] = "a number",
                                        [IBL_JSON_STRING] = "a string",
                                        [IBL_JSON_ARRAY] = "an array",
                                        [IBL_JSON_OBJECT] = "an object"};
    if (value->type != type && value->type != IBL_JSON_ABSENT)
        (void)ibl_json_fail(value, IBL_ERROR_MALFORMED, "must be %s, not %s", names[type],
                            names[value->type]);
    return value->type == type;
}

ibl_json ibl_json_get(const ibl_json *object, const char *key)
{
    if (!key)
        return *object;
    ibl_json member = {.document = object->document, .parent = object, .key = key};
    if (!is_a(object, IBL_JSON_OBJECT))
        return member;
    if (ibl_json_handle_member_count(object->handle) > MAX_MEMBERS)
        (void)ibl_json_fail(object, IBL_ERROR_LIMIT, "has more than %d members", MAX_MEMBERS);
    else if (ibl_json_handle_member(object->handle, key, &member.handle))
        member.type = ibl_json_handle_type(member.handle);
    return member;
}

bool ibl_json_has(const ibl_json *object, const char *key)
{
    return ibl_json_get(object, key).type != IBL_JSON_ABSENT;
}

ibl_json ibl_json_require(const ibl_json *object, const char *key)
{
    const ibl_json member = ibl_json_get(object, key);
    if (!ibl_json_present(&member))
        (void)ibl_json_fail(&member, IBL_ERROR_MALFORMED, "is missing");
    return member;
}

size_t ibl_json_count(const ibl_json *array)
{
    return is_a(array, IBL_JSON_ARRAY) ? ibl_json_handle_count(array->handle) : 0;
}

ibl_json ibl_json_start(const ibl_json *container, ibl_json_type type)
{
    ibl_json item = {.document = container->document, .index = SIZE_MAX};
    if (is_a(container, type)) {
        item.parent = container;
        item.cursor = type == IBL_JSON_ARRAY ? ibl_json_handle_items(container->handle)
                                             : ibl_json_handle_members(container->handle);
    }
    return item;
}

bool ibl_json_next(ibl_json *item)
{
    if (!item->parent || ibl_json_status(item) != IBL_OK)
        return false;
    if (item->parent->type == IBL_JSON_ARRAY
            ? !ibl_json_cursor_item(&item->cursor, &item->handle)
            : !ibl_json_cursor_member(&item->cursor, &item->key, &item->handle))
        return false;
    item->index++;
    item->type = ibl_json_handle_type(item->handle);
    return true;
}

bool ibl_json_bool(const ibl_json *value, const char *key, bool fallback)
{
    const ibl_json member = ibl_json_get(value, key);
    return is_a(&member, IBL_JSON_BOOL) ? ibl_json_handle_bool(member.handle) : fallback;
}

float ibl_json_float(const ibl_json *value, const char *key, float fallback)
{
    const ibl_json member = ibl_json_get(value, key);
    if (!is_a(&member, IBL_JSON_NUMBER))
        return fallback;
    const float number = (float)ibl_json_handle_number(member.handle);
    if (isfinite(number))
        return number;
    (void)ibl_json_fail(&member, IBL_ERROR_MALFORMED, "is too large for a float");
    return fallback;
}

float ibl_json_reach(const ibl_json *value, const char *key, float fallback)
{
    const ibl_json member = ibl_json_get(value, key);
    if (!is_a(&member, IBL_JSON_NUMBER))
        return fallback;
    const double reach = ibl_json_handle_number(member.handle);
    return reach > 0 && reach < UNLIMITED_REACH ? (float)reach : 0;
}

const char *ibl_json_string(const ibl_json *value, const char *key, const char *fallback)
{
    const ibl_json member = ibl_json_get(value, key);
    return is_a(&member, IBL_JSON_STRING) ? ibl_json_handle_string(member.handle) : fallback;
}

uint64_t ibl_json_whole(const ibl_json *value, const char *key, uint64_t most, uint64_t fallback)
{
    const ibl_json member = ibl_json_get(value, key);
    if (!is_a(&member, IBL_JSON_NUMBER))
        return fallback;
    const double number = ibl_json_handle_number(member.handle);
    if (number >= 0 && number < 0x1p63 && number == floor(number) && (uint64_t)number <= most)
        return (uint64_t)number;
    const char *text = ibl_json_text(&member);
    (void)ibl_json_fail(&member, IBL_ERROR_MALFORMED,
                        "%s is out of range: it must be a whole number from 0 to %" PRIu64,
                        text ? text : "", most);
    return fallback;
}

static bool has_count(const ibl_json *array, size_t count)
{
    if (!is_a(array, IBL_JSON_ARRAY))
        return false;
    const size_t found = ibl_json_handle_count(array->handle);
    if (found != count)
        (void)ibl_json_fail(array, IBL_ERROR_MALFORMED, "must have %zu numbers, not %zu", count,
                            found);
    return found == count;
}

static bool all_converted(const ibl_json *array, size_t converted, size_t count, const char *kind)
{
    if (converted != count) {
        const ibl_json item = {.document = array->document, .parent = array, .index = converted};
        (void)ibl_json_fail(&item, IBL_ERROR_MALFORMED, "must be %s", kind);
    }
    return converted == count;
}

bool ibl_json_floats(const ibl_json *value, const char *key, float *numbers, size_t count)
{
    const ibl_json array = ibl_json_get(value, key);
    return has_count(&array, count) &&
           all_converted(&array, ibl_json_handle_floats(array.handle, numbers), count,
                         "a number that fits a float");
}

bool ibl_json_uint32s(const ibl_json *value, const char *key, uint32_t *numbers, size_t count)
{
    const ibl_json array = ibl_json_get(value, key);
    return has_count(&array, count) &&
           all_converted(&array, ibl_json_handle_uint32s(array.handle, numbers), count,
                         "a whole number from 0 to 4294967295");
}

int ibl_json_choice(const ibl_json *value, const char *key, const char *const *choices,
                    int fallback)
{
    const ibl_json member = ibl_json_get(value, key);
    const char *text = ibl_json_string(&member, NULL, NULL);
    if (!text)
        return fallback;
    for (int i = 0; choices[i]; i++)
        if (strcmp(text, choices[i]) == 0)
            return i;
    (void)ibl_json_fail(&member, IBL_ERROR_MALFORMED, "\"%.80s\" is not a known value", text);
    return fallback;
}

const char *ibl_json_text(const ibl_json *value)
{
    if (!ibl_json_present(value))
        return NULL;
    const char *text = ibl_json_parser_text(value->document->parser, value->handle);
    if (!text)
        (void)ibl_json_fail(value, IBL_ERROR_MEMORY, "out of memory");
    return text;
}
