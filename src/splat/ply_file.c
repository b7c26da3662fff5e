#include "splat/ply_file.h"

#include "splat/decode.h"

#include <inttypes.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define SPACES " \t\r"

static const struct {
    const char *name, *sized_name;
    uint32_t size;
} types[] = {
    [IBL_PLY_INT8] = {"char", "int8", 1},      [IBL_PLY_UINT8] = {"uchar", "uint8", 1},
    [IBL_PLY_INT16] = {"short", "int16", 2},   [IBL_PLY_UINT16] = {"ushort", "uint16", 2},
    [IBL_PLY_INT32] = {"int", "int32", 4},     [IBL_PLY_UINT32] = {"uint", "uint32", 4},
    [IBL_PLY_FLOAT] = {"float", "float32", 4}, [IBL_PLY_DOUBLE] = {"double", "float64", 8},
};

/* A keyword and its arguments; those that the line lacks are empty. */
typedef struct header_line {
    const char *keyword, *first, *second;
} header_line;

static header_line split_line(char *text)
{
    const char *words[3];
    char *rest = NULL;
    for (size_t i = 0; i < IBL_COUNT(words); i++) {
        const char *word = strtok_r(i ? NULL : text, SPACES, &rest);
        words[i] = word ? word : "";
    }
    return (header_line){words[0], words[1], words[2]};
}

static ibl_status set_encoding(ibl_context *context, ibl_ply *ply, const char *name)
{
    static const char *const names[] = {"binary_little_endian", "binary_big_endian", "ascii"};
    for (size_t i = 0; i < IBL_COUNT(names); i++) {
        ply->encoding = (ibl_ply_encoding)i;
        if (strcmp(name, names[i]) == 0)
            return IBL_OK;
    }
    return ibl_fail(context, IBL_ERROR_MALFORMED, "the PLY format \"%.40s\" is unknown", name);
}

static ibl_status add_element(ibl_context *context, ibl_ply *ply, const char *name,
                              const char *count)
{
    if (ply->element_count == IBL_PLY_MAX_ELEMENTS)
        return ibl_fail(context, IBL_ERROR_LIMIT, "the PLY header has over %d elements",
                        IBL_PLY_MAX_ELEMENTS);
    if (!count[0] || count[strspn(count, "0123456789")])
        return ibl_fail(context, IBL_ERROR_MALFORMED, "element %.40s: \"%.40s\" is not a count",
                        name, count);
    ply->elements[ply->element_count++] = (ibl_ply_element){
        name, ply->properties + ply->property_count, .row_count = strtoull(count, NULL, 10)};
    return IBL_OK;
}

static ibl_status add_property(ibl_context *context, ibl_ply *ply, const char *type_name,
                               const char *name)
{
    if (ply->element_count == 0)
        return ibl_fail(context, IBL_ERROR_MALFORMED, "a PLY property comes before any element");
    if (ply->property_count == IBL_PLY_MAX_PROPERTIES)
        return ibl_fail(context, IBL_ERROR_LIMIT, "the PLY header has over %d properties",
                        IBL_PLY_MAX_PROPERTIES);
    ibl_ply_element *element = &ply->elements[ply->element_count - 1];
    if (strcmp(type_name, "list") == 0) {
        element->has_list = true;
        return IBL_OK;
    }
    for (size_t i = 0; i < IBL_COUNT(types); i++) {
        if (strcmp(type_name, types[i].name) != 0 && strcmp(type_name, types[i].sized_name) != 0)
            continue;
        const ibl_ply_type type = ply->encoding == IBL_PLY_TEXT ? IBL_PLY_FLOAT : (ibl_ply_type)i;
        ply->properties[ply->property_count++] = (ibl_ply_property){name, type, element->row_size};
        element->property_count++;
        element->row_size += types[type].size;
        return IBL_OK;
    }
    return ibl_fail(context, IBL_ERROR_MALFORMED, "property %.40s: the type \"%.40s\" is unknown",
                    name, type_name);
}

/* As Brush and Postshot put it. */
static bool says_antialiased(header_line comment)
{
    return strcasecmp(comment.first, "postshot.anti_aliasing=1") == 0 ||
           (strcasecmp(comment.first, "SplatRenderMode:") == 0 &&
            strcasecmp(comment.second, "mip") == 0);
}

static ibl_status parse_header(ibl_context *context, ibl_ply *ply, uint64_t *size)
{
    for (char *text = ply->header, *end; (end = strchr(text, '\n')); text = end + 1) {
        *end = 0;
        const header_line line = split_line(text);
        if (strcmp(line.keyword, "format") == 0 && ply->element_count == 0)
            IBL_TRY(set_encoding(context, ply, line.first));
        if (strcmp(line.keyword, "comment") == 0)
            ply->antialiased |= says_antialiased(line);
        if (strcmp(line.keyword, "element") == 0)
            IBL_TRY(add_element(context, ply, line.first, line.second));
        if (strcmp(line.keyword, "property") == 0)
            IBL_TRY(add_property(context, ply, line.first, line.second));
        if (strcmp(line.keyword, "end_header") == 0) {
            *size = (uint64_t)(end + 1 - ply->header);
            return IBL_OK;
        }
    }
    return ibl_fail(context, IBL_ERROR_MALFORMED,
                    "the PLY header is truncated, or is longer than %d bytes", IBL_PLY_MAX_HEADER);
}

/* Places the readable elements one after another, from `*end` and within `limit`. */
static ibl_status place_elements(ibl_context *context, ibl_ply *ply, uint64_t *end, uint64_t limit)
{
    for (uint32_t i = 0; i < ply->element_count && !ply->elements[i].has_list; i++) {
        ibl_ply_element *element = &ply->elements[i];
        if (element->row_size && element->row_count > (limit - *end) / element->row_size)
            return ibl_fail(context, IBL_ERROR_MALFORMED,
                            "the file is truncated: element %.40s has %" PRIu64
                            " rows, more than the data holds",
                            element->name, element->row_count);
        element->offset = *end;
        *end += element->row_count * element->row_size;
    }
    return IBL_OK;
}

static ibl_status parse_numbers(ibl_context *context, char *text, float *numbers, size_t count)
{
    const locale_t c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!c_locale)
        return ibl_fail(context, IBL_ERROR_MEMORY, "out of memory");
    size_t parsed = 0;
    for (char *end = NULL; parsed < count; parsed++, text = end) {
        numbers[parsed] = strtof_l(text, &end, c_locale);
        if (end == text)
            break;
    }
    freelocale(c_locale);
    if (parsed == count)
        return IBL_OK;
    text += strspn(text, SPACES "\n");
    if (!*text)
        return ibl_fail(context, IBL_ERROR_MALFORMED, "the file is truncated");
    return ibl_fail(context, IBL_ERROR_MALFORMED, "value %zu of the data is not a number: \"%.*s\"",
                    parsed + 1, (int)IBL_MIN(strcspn(text, SPACES "\n"), 20), text);
}

static ibl_status convert_text(ibl_context *context, ibl_ply *ply, uint64_t header_size)
{
    const size_t text_size = (size_t)(ply->rows.size - header_size);
    const uint64_t most_numbers = text_size / 2 + 1;
    uint64_t size = 0;
    IBL_TRY(place_elements(context, ply, &size, most_numbers * sizeof(float)));
    char *text = ibl_alloc_zeroed(context, text_size + 1, 1);
    float *numbers = ibl_alloc(context, (size_t)size, 1);
    ibl_status status = text && numbers
                            ? ibl_input_read(context, &ply->rows, header_size, text_size, text)
                            : IBL_ERROR_MEMORY;
    if (status == IBL_OK)
        status = parse_numbers(context, text, numbers, (size_t)size / sizeof(float));
    ibl_free(context, text);
    ply->rows = ibl_input_borrow(numbers, (size_t)size);
    ply->rows.owned = numbers;
    return status;
}

ibl_status ibl_ply_open(ibl_context *context, const ibl_input *input, ibl_ply **result)
{
    ibl_ply *ply = *result = ibl_alloc_zeroed(context, 1, sizeof *ply);
    if (!ply)
        return IBL_ERROR_MEMORY;
    ply->rows = ibl_input_view(input);
    IBL_TRY(
        ibl_input_read(context, input, 0, IBL_MIN(input->size, IBL_PLY_MAX_HEADER), ply->header));
    uint64_t end = 0;
    IBL_TRY(parse_header(context, ply, &end));
    return ply->encoding == IBL_PLY_TEXT ? convert_text(context, ply, end)
                                         : place_elements(context, ply, &end, input->size);
}

void ibl_ply_close(ibl_context *context, ibl_ply *ply)
{
    if (ply)
        ibl_free(context, ply->rows.owned);
    ibl_free(context, ply);
}

const ibl_ply_element *ibl_ply_find_element(const ibl_ply *ply, const char *name)
{
    for (uint32_t i = 0; i < ply->element_count && !ply->elements[i].has_list; i++)
        if (strcmp(ply->elements[i].name, name) == 0)
            return &ply->elements[i];
    return NULL;
}

int ibl_ply_find_property(const ibl_ply_element *element, const char *name)
{
    for (uint32_t i = 0; i < element->property_count; i++)
        if (strcmp(element->properties[i].name, name) == 0)
            return (int)i;
    return -1;
}

ibl_status ibl_ply_require_properties(ibl_context *context, const ibl_ply_element *element,
                                      const char *const *names, size_t count, int *columns)
{
    for (size_t i = 0; i < count; i++) {
        columns[i] = ibl_ply_find_property(element, names[i]);
        if (columns[i] < 0)
            return ibl_fail(context, IBL_ERROR_UNSUPPORTED,
                            "this PLY holds no Gaussian splats: element %s has no property %s",
                            element->name, names[i]);
    }
    return IBL_OK;
}

ibl_status ibl_ply_read_rows(ibl_context *context, const ibl_ply *ply,
                             const ibl_ply_element *element, uint64_t first, size_t count,
                             void *rows)
{
    return ibl_input_read(context, &ply->rows, element->offset + first * element->row_size,
                          count * element->row_size, rows);
}

static float stored_value(const uint8_t *bytes, ibl_ply_type type, bool big_endian)
{
    const uint32_t size = types[type].size;
    union {
        uint64_t bits;
        float single;
        double twice;
    } value = {0};
    for (uint32_t i = 0; i < size; i++)
        value.bits = value.bits << 8 | bytes[big_endian ? i : size - 1 - i];
    switch (type) {
    case IBL_PLY_INT8:
        return (int8_t)value.bits;
    case IBL_PLY_INT16:
        return (int16_t)value.bits;
    case IBL_PLY_INT32:
        return (float)(int32_t)value.bits;
    case IBL_PLY_FLOAT:
        return value.single;
    case IBL_PLY_DOUBLE:
        return (float)value.twice;
    default:
        return (float)value.bits;
    }
}

ibl_status ibl_ply_read_floats(ibl_context *context, const ibl_ply *ply,
                               const ibl_ply_element *element, uint64_t first, size_t count,
                               float *values)
{
    const bool big_endian = ply->encoding == IBL_PLY_BIG_ENDIAN;
    const uint32_t columns = element->property_count;
    bool stored_as_wanted = !big_endian;
    for (uint32_t k = 0; k < columns; k++)
        stored_as_wanted &= element->properties[k].type == IBL_PLY_FLOAT;
    if (stored_as_wanted)
        return ibl_ply_read_rows(context, ply, element, first, count, values);

    uint8_t *row = (uint8_t *)(values + count * columns);
    IBL_TRY(ibl_ply_read_rows(context, ply, element, first, count, row));
    for (size_t i = 0; i < count; i++, row += element->row_size)
        for (uint32_t k = 0; k < columns; k++) {
            const ibl_ply_property *property = &element->properties[k];
            *values++ = stored_value(row + property->offset, property->type, big_endian);
        }
    return IBL_OK;
}
