#include "format/ktx_keys.h"

#include "base/decimal.h"
#include "format/ktx2.h"

#include <math.h>
#include <stdlib.h>

/* In the order that KTX2 demands. */
#define ORIENTATION_KEY "KTXorientation"
#define WRITER_KEY "KTXwriter"
#define ENCODING_KEY "iblkit.encoding"
#define FRAME_KEY "iblkit.frame"
#define ROUGHNESS_KEY "iblkit.roughness"
#define SH_KEY "sh"

#define SH_VALUES 27

ibl_span ibl_ktx_value(ibl_span key_values, const char *key)
{
    const size_t key_size = strlen(key) + 1;
    ibl_reader reader = {.bytes = key_values};
    while (ibl_reader_left(&reader)) {
        const ibl_span pair = ibl_read_span(&reader, ibl_read_u32(&reader));
        if (ibl_starts_with(pair, key, key_size)) {
            const bool ends_in_zero = pair.size > key_size && pair.data[pair.size - 1] == 0;
            return (ibl_span){pair.data + key_size, pair.size - key_size - ends_in_zero};
        }
        (void)ibl_read_span(&reader, -pair.size % 4);
    }
    return (ibl_span){0};
}

static void add_pair(ibl_ktx_keys *keys, const char *key, const char *value, bool with_zero)
{
    const uint32_t key_size = (uint32_t)strlen(key) + 1;
    const uint32_t value_size = (uint32_t)strlen(value) + with_zero;
    uint8_t *next = ibl_put_u32(keys->bytes + keys->size, key_size + value_size);
    (void)ibl_put_bytes(ibl_put_bytes(next, key, key_size), value, value_size);
    keys->size += 4 + IBL_ROUND_UP(key_size + value_size, 4);
}

/* Filament splits on single characters, and takes a final zero for part of the last number. */
static void add_numbers(ibl_ktx_keys *keys, const char *key, const float *values, size_t count,
                        size_t in_a_line, bool with_zero)
{
    char text[SH_VALUES * sizeof(ibl_decimal)], *next = text;
    for (size_t i = 0; i < count; i++) {
        const ibl_decimal number = ibl_format_decimal(values[i]);
        next = (char *)ibl_put_bytes((uint8_t *)next, number.text, strlen(number.text));
        *next++ = (i + 1) % in_a_line ? ' ' : '\n';
    }
    *next = 0;
    add_pair(keys, key, text, with_zero);
}

void ibl_write_ktx_keys(const ibl_texture *texture, const ibl_save_options *options,
                        ibl_ktx_keys *keys)
{
    const bool is_ktx2 = options->container == IBL_CONTAINER_KTX2;
    *keys = (ibl_ktx_keys){0};
    add_pair(keys, ORIENTATION_KEY, is_ktx2 ? "rd" : "S=r,T=d", true);
    if (is_ktx2) /* KTX1 reserves such keys, and has not defined this one */
        add_pair(keys, WRITER_KEY, "iblkit " IBL_VERSION_TEXT, true);
    if (options->encoding == IBL_ENCODING_RGBD)
        add_pair(keys, ENCODING_KEY, "rgbd", true);
    if (texture->faces == 6) {
        char axes[] = "+x+y+z";
        for (size_t i = 0; i < 3 && options->frame.axes[i]; i++) {
            axes[2 * i] = options->frame.axes[i] < 0 ? '-' : '+';
            axes[2 * i + 1] = " xyz"[abs(options->frame.axes[i])];
        }
        add_pair(keys, FRAME_KEY, axes, true);
    }
    float roughness[IBL_MAX_LEVELS];
    for (uint32_t l = 0; l < texture->level_count; l++)
        roughness[l] = texture->levels[l].roughness;
    add_numbers(keys, ROUGHNESS_KEY, roughness, texture->level_count, texture->level_count, true);
    if (options->sh) {
        float values[SH_VALUES];
        memcpy(values, options->sh, sizeof values);
        add_numbers(keys, SH_KEY, values, SH_VALUES, 3, is_ktx2);
    }
}

/* Fills `destination` only if all the numbers are there. */
static bool read_numbers(ibl_span text, size_t count, void *destination)
{
    const char *next = (const char *)text.data;
    float values[SH_VALUES];
    for (size_t i = 0; i < count; i++) {
        double value;
        if (!next || !ibl_parse_decimal(&next, (const char *)text.data + text.size, &value) ||
            !isfinite(values[i] = (float)value))
            return false;
    }
    memcpy(destination, values, count * sizeof *values);
    return true;
}

static ibl_status read_frame(ibl_context *context, ibl_span text, ibl_frame *frame)
{
    for (size_t i = 0; text.size == 6 && i < 3; i++) {
        const int axis = text.data[2 * i + 1] - 'x' + 1;
        frame->axes[i] = (int8_t)(axis < 1 || axis > 3      ? 4
                                  : text.data[2 * i] == '-' ? -axis
                                                            : axis);
    }
    if (text.size != 6 || !ibl_frame_is_valid(*frame))
        return ibl_fail(context, IBL_ERROR_MALFORMED, "the key " FRAME_KEY " is damaged");
    return IBL_OK;
}

ibl_status ibl_read_ktx_keys(ibl_context *context, ibl_span keys, ibl_image *image)
{
    ibl_file_facts *facts = &image->facts;
    if (image->format.kind == IBL_TEXEL_UNORM8 && image->format.channels == 4 &&
        ibl_starts_with(ibl_ktx_value(keys, ENCODING_KEY), "rgbd", 4))
        image->format = ibl_format_of_encoding(IBL_ENCODING_RGBD);
    (void)read_numbers(ibl_ktx_value(keys, ROUGHNESS_KEY), facts->level_count, facts->roughness);
    facts->has_sh = read_numbers(ibl_ktx_value(keys, SH_KEY), SH_VALUES, &facts->sh);
    if (facts->layout != IBL_LAYOUT_CUBE) {
        const ibl_span orientation = ibl_ktx_value(keys, ORIENTATION_KEY);
        image->bottom_up = orientation.data && memchr(orientation.data, 'u', orientation.size);
        if (orientation.data && memchr(orientation.data, 'l', orientation.size))
            return ibl_fail(context, IBL_ERROR_UNSUPPORTED,
                            "rows that run from right to left are not supported");
        return IBL_OK;
    }
    const ibl_span frame = ibl_ktx_value(keys, FRAME_KEY);
    return frame.data ? read_frame(context, frame, &facts->frame) : IBL_OK;
}
