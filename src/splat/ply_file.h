/* The PLY container: tables of numbers, in text or in binary of either byte order. */
#ifndef IBL_SPLAT_PLY_FILE_H
#define IBL_SPLAT_PLY_FILE_H

#include "splat/ply_text.h"

#define IBL_PLY_MAX_HEADER 65536
#define IBL_PLY_MAX_ELEMENTS 64
#define IBL_PLY_MAX_PROPERTIES 1024 /* of all the elements */

typedef enum ibl_ply_type {
    IBL_PLY_INT8,
    IBL_PLY_UINT8,
    IBL_PLY_INT16,
    IBL_PLY_UINT16,
    IBL_PLY_INT32,
    IBL_PLY_UINT32,
    IBL_PLY_FLOAT,
    IBL_PLY_DOUBLE
} ibl_ply_type;

typedef enum ibl_ply_encoding {
    IBL_PLY_LITTLE_ENDIAN,
    IBL_PLY_BIG_ENDIAN,
    IBL_PLY_TEXT
} ibl_ply_encoding;

typedef struct ibl_ply_property {
    const char *name;
    ibl_ply_type type;
    uint32_t offset; /* in a row */
} ibl_ply_property;

typedef struct ibl_ply_element {
    const char *name;
    const ibl_ply_property *properties;
    uint32_t property_count, row_size;
    uint64_t row_count;
    uint64_t offset; /* in bytes; for text, in words */
    bool has_list;   /* then neither it nor any later element can be read */
} ibl_ply_element;

typedef struct ibl_ply {
    const ibl_input *input;
    ibl_ply_text text;
    ibl_ply_encoding encoding;
    bool antialiased; /* as a comment says */
    ibl_ply_element elements[IBL_PLY_MAX_ELEMENTS];
    ibl_ply_property properties[IBL_PLY_MAX_PROPERTIES];
    uint32_t element_count, property_count;
    char header[IBL_PLY_MAX_HEADER + 1]; /* holds the names */
} ibl_ply;

/* Checks that the file holds all the rows that it declares. Close `*ply` even on failure. */
ibl_status ibl_ply_open(ibl_context *context, const ibl_input *input, ibl_ply **ply);
void ibl_ply_close(ibl_context *context, ibl_ply *ply);

/* NULL unless it is there and can be read. */
const ibl_ply_element *ibl_ply_find_element(const ibl_ply *ply, const char *name);

/* The column, or -1. */
int ibl_ply_find_property(const ibl_ply_element *element, const char *name);

/* The columns of `count` names. Refuses the file if one is missing. */
ibl_status ibl_ply_require_properties(ibl_context *context, const ibl_ply_element *element,
                                      const char *const *names, size_t count, int *columns);

/* Rows as they are stored in a binary file. */
ibl_status ibl_ply_read_rows(ibl_context *context, const ibl_ply *ply,
                             const ibl_ply_element *element, uint64_t first, size_t count,
                             void *rows);

/* Rows of a float for each property. `values` needs ibl_ply_float_room() bytes for each row. */
ibl_status ibl_ply_read_floats(ibl_context *context, const ibl_ply *ply,
                               const ibl_ply_element *element, uint64_t first, size_t count,
                               float *values);

static inline size_t ibl_ply_float_room(const ibl_ply_element *element)
{
    return element->property_count * sizeof(float) + element->row_size;
}

#endif
