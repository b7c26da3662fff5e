#include "scene/uri.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { NOT_A_DIGIT = 0x80 };

/* Steps past one byte or its escape. A percent sign that starts no escape stands for itself. */
static uint8_t take_byte(const char **text)
{
    const char *c = (*text)++;
    if (*c != '%' || !isxdigit((unsigned char)c[1]) || !isxdigit((unsigned char)c[2]))
        return (uint8_t)*c;
    *text += 2;
    return (uint8_t)strtol((const char[]){c[1], c[2], '\0'}, NULL, 16);
}

static const char *skip_blanks(const char *text)
{
    while (*text && (unsigned char)*text <= ' ')
        text++;
    return text;
}

ibl_status ibl_uri_to_path(ibl_context *context, const char *uri, char path[PATH_MAX])
{
    size_t length = 0, without_last_blanks = 0;
    for (const char *c = skip_blanks(uri); *c; c += strspn(c, "\t\r\n")) {
        const bool is_blank = (unsigned char)*c <= ' ';
        path[length] = (char)take_byte(&c);
        if (!path[length] || ++length == PATH_MAX)
            return ibl_fail(context, IBL_ERROR_MALFORMED, "%.200s: is not a usable path", uri);
        if (!is_blank)
            without_last_blanks = length;
    }
    path[without_last_blanks] = '\0';
    return IBL_OK;
}

static void make_base64_table(uint8_t values[256])
{
    const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    memset(values, NOT_A_DIGIT, 256);
    for (uint8_t i = 0; i < 64; i++)
        values[(uint8_t)digits[i]] = i;
}

/* Returns where it stopped: at `end`, unless the text is not base64. */
static const char *decode_base64(const char *text, const char *end, uint8_t *bytes, size_t *size)
{
    uint8_t values[256], *next = bytes;
    make_base64_table(values);
    for (uint32_t bits = 0, bit_count = 0; text < end;) {
        for (; bit_count == 0 && end - text >= 4; text += 4) {
            const uint8_t *digits = (const uint8_t *)text;
            const uint8_t a = values[digits[0]], b = values[digits[1]], c = values[digits[2]],
                          d = values[digits[3]];
            if ((a | b | c | d) & NOT_A_DIGIT)
                break;
            *next++ = (uint8_t)(a << 2 | b >> 4);
            *next++ = (uint8_t)(b << 4 | c >> 2);
            *next++ = (uint8_t)(c << 6 | d);
        }
        /* One at a time around padding, a line break or an escape. */
        const char *start = text;
        const uint8_t digit = text < end ? take_byte(&text) : '=';
        if (digit && strchr("= \t\r\n", digit))
            continue;
        if (values[digit] == NOT_A_DIGIT)
            return start;
        bits = bits << 6 | values[digit];
        bit_count += 6;
        if (bit_count >= 8)
            *next++ = (uint8_t)(bits >> (bit_count -= 8));
    }
    *size = (size_t)(next - bytes);
    return text;
}

bool ibl_is_data_uri(const char *uri)
{
    return strncasecmp(skip_blanks(uri), "data:", 5) == 0 && strchr(uri, ',');
}

ibl_status ibl_scene_read_data_uri(ibl_scene_builder *builder, const char *uri, ibl_span *bytes)
{
    const char marker[] = ";base64,", *text = strchr(uri, ',') + 1;
    const size_t marker_length = sizeof marker - 1, length = strlen(text);
    const bool is_base64 = (size_t)(text - uri) >= marker_length &&
                           strncasecmp(text - marker_length, marker, marker_length) == 0;
    uint8_t *decoded = ibl_scene_alloc_raw(builder, IBL_DIV_UP(length, 4), is_base64 ? 3 : 4);
    if (!decoded)
        return IBL_ERROR_MEMORY;
    *bytes = (ibl_span){decoded, 0};
    if (!is_base64) {
        while (*text)
            decoded[bytes->size++] = take_byte(&text);
        return IBL_OK;
    }
    const char *stop = decode_base64(text, text + length, decoded, &bytes->size);
    if (stop != text + length)
        return ibl_fail(builder->context, IBL_ERROR_MALFORMED,
                        "character %td of the data URI is not base64", stop - uri);
    return IBL_OK;
}
