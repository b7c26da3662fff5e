#include "splat/ply_file.h"

#include <inttypes.h>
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
        ply->properties[ply->property_count++] =
            (ibl_ply_property){name, (ibl_ply_type)i, element->row_size};
        element->property_count++;
        element->row_size += types[i].size;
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

/* Places the readable elements one after another, from `start` and within `limit`. */
static ibl_status place_elements(ibl_context *context, ibl_ply *ply, uint64_t start, uint64_t limit)
{
    for (uint32_t i = 0; i < ply->element_count && !ply->elements[i].has_list; i++) {
        ibl_ply_element *element = &ply->elements[i];
        const uint32_t row =
            ply->encoding == IBL_PLY_TEXT ? element->property_count : element->row_size;
        if (row && element->row_count > (limit - start) / row)
            return ibl_fail(context, IBL_ERROR_MALFORMED,
                            "the file is truncated: element %.40s has %" PRIu64
                            " rows, more than the data holds",
                            element->name, element->row_count);
        element->offset = start;
        start += element->row_count * row;
    }
    return IBL_OK;
}

ibl_status ibl_ply_open(ibl_context *context, const ibl_input *input, ibl_ply **result)
{
    ibl_ply *ply = *result = ibl_alloc_zeroed(context, 1, sizeof *ply);
    if (!ply)
        return IBL_ERROR_MEMORY;
    ply->input = input;
    IBL_TRY(
        ibl_input_read(context, input, 0, IBL_MIN(input->size, IBL_PLY_MAX_HEADER), ply->header));
    uint64_t header_size = 0;
    IBL_TRY(parse_header(context, ply, &header_size));
    if (ply->encoding != IBL_PLY_TEXT)
        return place_elements(context, ply, header_size, input->size);
    IBL_TRY(ibl_ply_text_index(context, input, header_size, &ply->text));
    return place_elements(context, ply, 0, ibl_ply_text_word_count(&ply->text));
}

void ibl_ply_close(ibl_context *context, ibl_ply *ply)
{
    if (ply)
        ibl_free(context, ply->text.words_before);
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
    return ibl_input_read(context, ply->input, element->offset + first * element->row_size,
                          count * element->row_size, rows);
}

/* Called with a constant size, so that it becomes one load. */
static inline uint64_t stored_bits(const uint8_t *bytes, size_t size, bool big_endian)
{
    uint64_t bits = 0;
    memcpy(&bits, bytes, size);
    return big_endian ? __builtin_bswap64(bits) >> (64 - 8 * size) : bits;
}

static float stored_value(const uint8_t *bytes, ibl_ply_type type, bool big_endian)
{
    typedef union {
        uint64_t bits;
        float single;
        double twice;
    } number;
    switch (type) {
    case IBL_PLY_INT8:
        return (int8_t)*bytes;
    case IBL_PLY_UINT8:
        return *bytes;
    case IBL_PLY_INT16:
        return (int16_t)stored_bits(bytes, 2, big_endian);
    case IBL_PLY_UINT16:
        return (uint16_t)stored_bits(bytes, 2, big_endian);
    case IBL_PLY_INT32:
        return (float)(int32_t)stored_bits(bytes, 4, big_endian);
    case IBL_PLY_UINT32:
        return (float)(uint32_t)stored_bits(bytes, 4, big_endian);
    case IBL_PLY_FLOAT:
        return (number){stored_bits(bytes, 4, big_endian)}.single;
    default:
        return (float)(number){stored_bits(bytes, 8, big_endian)}.twice;
    }
}

ibl_status ibl_ply_read_floats(ibl_context *context, const ibl_ply *ply,
                               const ibl_ply_element *element, uint64_t first, size_t count,
                               float *values)
{
    const bool big_endian = ply->encoding == IBL_PLY_BIG_ENDIAN;
    const uint32_t columns = element->property_count;
    if (ply->encoding == IBL_PLY_TEXT)
        return ibl_ply_text_read(context, &ply->text, element->offset + first * columns,
                                 count * columns, values);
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
