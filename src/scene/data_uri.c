/* Bytes written into a scene's text. */
#include "scene/builder.h"

#include <string.h>

enum { NOT_A_DIGIT = 0x80 };

static void make_base64_table(uint8_t values[256])
{
    const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    memset(values, NOT_A_DIGIT, 256);
    for (uint8_t i = 0; i < 64; i++)
        values[(uint8_t)digits[i]] = i;
}

/* Returns where it stopped: at `end`, unless the text is not base64. */
static const uint8_t *decode_base64(const uint8_t *text, const uint8_t *end, uint8_t *bytes,
                                    size_t *size)
{
    uint8_t values[256], *next = bytes;
    make_base64_table(values);
    for (; end - text >= 4; text += 4) {
        const uint8_t a = values[text[0]], b = values[text[1]], c = values[text[2]],
                      d = values[text[3]];
        if ((a | b | c | d) & NOT_A_DIGIT)
            break;
        *next++ = (uint8_t)(a << 2 | b >> 4);
        *next++ = (uint8_t)(b << 4 | c >> 2);
        *next++ = (uint8_t)(c << 6 | d);
    }
    /* The padding, or all that follows a line break. */
    for (uint32_t bits = 0, bit_count = 0; text < end; text++) {
        if (strchr("= \t\r\n", *text))
            continue;
        if (values[*text] == NOT_A_DIGIT)
            break;
        bits = bits << 6 | values[*text];
        bit_count += 6;
        if (bit_count >= 8)
            *next++ = (uint8_t)(bits >> (bit_count -= 8));
    }
    *size = (size_t)(next - bytes);
    return text;
}

ibl_status ibl_scene_read_data_uri(ibl_scene_builder *builder, const char *uri,
                                   const uint8_t **bytes, size_t *size)
{
    const char marker[] = ";base64", *comma = strchr(uri, ',');
    const size_t marker_length = sizeof marker - 1;
    if (!comma || (size_t)(comma - uri) < marker_length ||
        strncasecmp(comma - marker_length, marker, marker_length) != 0)
        return ibl_fail(builder->context, IBL_ERROR_UNSUPPORTED, "a data URI must be in base64");
    const uint8_t *text = (const uint8_t *)comma + 1;
    const size_t length = strlen(comma + 1);
    uint8_t *decoded = ibl_scene_alloc_raw(builder, IBL_DIV_UP(length, 4), 3);
    if (!decoded)
        return IBL_ERROR_MEMORY;
    const uint8_t *stop = decode_base64(text, text + length, decoded, size);
    if (stop != text + length)
        return ibl_fail(builder->context, IBL_ERROR_MALFORMED,
                        "character %td of the data URI is not base64", stop - (const uint8_t *)uri);
    *bytes = decoded;
    return IBL_OK;
}
