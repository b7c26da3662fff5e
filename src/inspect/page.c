/* Texels and text alike go in as base 64, so no name can be taken for markup. */
#include "inspect/page.h"

#include "pixel/scalar.h"
#include "target/json_writer.h"

#define PLACEHOLDER "@LIGHTING@"

static const uint8_t page_bytes[] = {
#include "viewer.html.inc"
    0};

/* Room for `size` more bytes of the page, or NULL once memory has run out. */
static uint8_t *extend(ibl_json_writer *json, size_t size)
{
    uint8_t *data = json->failed ? NULL
                                 : ibl_grow(json->context, json->text.data, &json->capacity,
                                            json->text.size + size, 1);
    json->failed = !data;
    if (!data)
        return NULL;
    json->text = (ibl_buffer){data, json->text.size + size};
    return data + json->text.size - size;
}

static void put_markup(ibl_json_writer *json, const char *markup, size_t size)
{
    uint8_t *place = extend(json, size);
    if (place)
        memcpy(place, markup, size);
}

/* Without padding, which browsers do not need. */
static void put_base64(ibl_json_writer *json, const char *key, const void *data, size_t size)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    const uint8_t *bytes = data;
    ibl_json_put(json, key, "\"");
    uint8_t *text = extend(json, IBL_DIV_UP(4 * size, 3));
    for (size_t i = 0; text && i < size; i += 3) {
        const uint32_t group = (uint32_t)bytes[i] << 16 | (i + 1 < size ? bytes[i + 1] << 8 : 0) |
                               (i + 2 < size ? bytes[i + 2] : 0);
        for (size_t digit = 0; digit < 4 && i + digit <= size; digit++)
            *text++ = (uint8_t)digits[group >> (18 - 6 * digit) & 63];
    }
    put_markup(json, "\"", 1);
}

static void put_text(ibl_json_writer *json, const char *key, const char *text)
{
    put_base64(json, key, text, strlen(text));
}

/* RGB half floats, scaled by the power of two that puts the brightest near the top of their range.
 */
static void put_image(ibl_json_writer *json, const char *key, const ibl_level *image)
{
    const float *texels = image->pixels;
    const size_t count = image->size / (4 * sizeof *texels);
    uint16_t *halves = ibl_alloc(json->context, count, 3 * sizeof *halves);
    if (!halves) {
        json->failed = true;
        return;
    }
    float peak = 0x1p-100f;
    for (const float *rgb = texels; rgb < texels + 4 * count; rgb += 4)
        for (int c = 0; c < 3; c++)
            peak = IBL_MAX(peak, rgb[c]);
    const int exponent = ilogbf(peak) - 15;
    const float scale = ldexpf(1, -exponent);
    for (size_t i = 0; i < count; i++)
        for (int c = 0; c < 3; c++)
            halves[3 * i + c] = ibl_float_to_half(IBL_MAX(texels[4 * i + c], 0) * scale);

    ibl_json_open(json, key, '{');
    ibl_json_put(json, "size", "%u", (unsigned)image->width);
    ibl_json_put_float(json, "roughness", image->roughness);
    ibl_json_put(json, "exponent", "%d", exponent);
    put_base64(json, "halves", halves, 3 * count * sizeof *halves);
    ibl_json_close(json, '}');
    ibl_free(json->context, halves);
}

static void put_content(ibl_json_writer *json, const ibl_page_content *content)
{
    ibl_json_open(json, NULL, '{');
    put_text(json, "name", content->name);
    ibl_json_open(json, "facts", '{');
    for (size_t i = 0; i < content->fact_count; i++)
        put_text(json, content->facts[i].label, content->facts[i].value);
    ibl_json_close(json, '}');
    ibl_json_put_sh(json, "sh", &content->sh);
    if (content->source_mean)
        ibl_json_put_floats(json, "sourceMean", content->source_mean, 3);
    put_image(json, "lut", &content->lut.levels[0]);
    put_image(json, "lambert", &content->lambert.levels[0]);
    ibl_json_open(json, "levels", '[');
    for (uint32_t l = 0; l < content->levels.level_count; l++)
        put_image(json, NULL, &content->levels.levels[l]);
    ibl_json_close(json, ']');
    ibl_json_close(json, '}');
}

ibl_status ibl_make_page(ibl_context *context, const ibl_page_content *content, ibl_buffer *page)
{
    const char *markup = (const char *)page_bytes, *gap = strstr(markup, PLACEHOLDER);
    const char *rest = gap + strlen(PLACEHOLDER);
    ibl_json_writer json = {.context = context};
    put_markup(&json, markup, (size_t)(gap - markup));
    put_content(&json, content);
    put_markup(&json, rest, strlen(rest));
    return ibl_json_finish(&json, page);
}
