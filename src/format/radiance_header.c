#include "format/radiance_header.h"

#include "base/decimal.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define USUAL_HEADER ((size_t)4096)
#define LONGEST_HEADER ((size_t)16 << 20)

bool ibl_is_radiance(const uint8_t *start, size_t size)
{
    return size >= 2 && start[0] == '#' && start[1] == '?';
}

static const char *skip_blanks(const char *text)
{
    return text + strspn(text, " \t\r");
}

static const char *value_of(const char *line, const char *key)
{
    return strncmp(line, key, strlen(key)) == 0 ? skip_blanks(line + strlen(key)) : NULL;
}

/* Indented lines quote the headers of the pictures that this one was made from, and do not count.
 */
static ibl_status read_variable(ibl_context *context, const char *line, ibl_radiance_header *header)
{
    const char *exposure = value_of(line, "EXPOSURE="), *format = value_of(line, "FORMAT=");
    double factor;
    if (exposure && ibl_parse_decimal(&exposure, exposure + strlen(exposure), &factor) &&
        isnormal(header->exposure * factor) && factor > 0)
        header->exposure *= factor;
    header->is_atlas |= value_of(line, IBL_RADIANCE_ATLAS_LINE) != NULL;
    if (!format)
        return IBL_OK;
    header->is_xyz = value_of(format, "32-bit_rle_xyze");
    if (header->is_xyz || value_of(format, "32-bit_rle_rgbe"))
        return IBL_OK;
    return ibl_fail(context, IBL_ERROR_UNSUPPORTED,
                    "the Radiance format \"%.40s\" is not supported", format);
}

typedef struct axis {
    char sign, name;
    unsigned long long count;
} axis;

static const char *read_axis(const char *text, axis *read)
{
    text = skip_blanks(text);
    if ((text[0] != '-' && text[0] != '+') || (text[1] != 'X' && text[1] != 'Y'))
        return NULL;
    const char *digits = skip_blanks(text + 2);
    char *end = NULL;
    *read = (axis){text[0], text[1], strtoull(digits, &end, 10)};
    return *digits >= '0' && *digits <= '9' ? end : NULL;
}

static ibl_status read_resolution(ibl_context *context, const char *line, ibl_radiance_order *order)
{
    axis outer, inner;
    const char *rest = read_axis(line, &outer);
    rest = rest ? read_axis(rest, &inner) : NULL;
    if (!rest || *skip_blanks(rest) || outer.name == inner.name)
        return ibl_fail(context, IBL_ERROR_MALFORMED,
                        "the Radiance header does not end with a size such as -Y 512 +X 1024");
    const bool columns = outer.name == 'X';
    const axis *x = columns ? &outer : &inner, *y = columns ? &inner : &outer;
    IBL_TRY(ibl_check_image_size(context, x->count, y->count));
    order->scanline_count = (uint32_t)outer.count;
    order->scanline_length = (uint32_t)inner.count;
    order->scanlines_are_columns = columns;
    order->bottom_to_top = y->sign == '+';
    order->right_to_left = x->sign == '-';
    return IBL_OK;
}

/* Leaves order->start at 0 if the header goes on past the text. */
static ibl_status read_lines(ibl_context *context, char *text, size_t size,
                             ibl_radiance_header *header, ibl_radiance_order *order)
{
    *header = (ibl_radiance_header){.exposure = 1};
    bool variables_ended = false;
    for (char *line = text, *end; (end = memchr(line, '\n', size - (size_t)(line - text)));
         line = end + 1) {
        *end = 0;
        if (skip_blanks(line) == end) {
            variables_ended |= *line != '\t' && *line != ' ';
        } else if (variables_ended) {
            order->start = (uint64_t)(end + 1 - text);
            return read_resolution(context, line, order);
        } else {
            IBL_TRY(read_variable(context, line, header));
        }
    }
    return IBL_OK;
}

ibl_status ibl_read_radiance_header(ibl_context *context, const ibl_input *input,
                                    ibl_radiance_header *header, ibl_radiance_order *order)
{
    *order = (ibl_radiance_order){0};
    for (size_t reach = USUAL_HEADER; reach <= LONGEST_HEADER; reach *= 16) {
        const size_t size = (size_t)IBL_MIN(reach, input->size);
        char *text = ibl_alloc(context, size, 1);
        if (!text)
            return IBL_ERROR_MEMORY;
        ibl_status status = ibl_input_read(context, input, 0, size, text);
        if (status == IBL_OK)
            status = read_lines(context, text, size, header, order);
        ibl_free(context, text);
        if (status != IBL_OK || order->start)
            return status;
        if (size == input->size)
            return ibl_fail(context, IBL_ERROR_MALFORMED,
                            "the file is truncated: it ends inside the Radiance header");
    }
    return ibl_fail(context, IBL_ERROR_LIMIT, "the Radiance header is over the limit of 16 MiB");
}
