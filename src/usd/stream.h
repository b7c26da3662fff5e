/* Reads the records of stream_format.h. Every getter takes a NULL object as one with no fields. */
#ifndef IBL_USD_STREAM_H
#define IBL_USD_STREAM_H

#include "base/bytes.h"
#include "base/context.h"
#include "usd/stream_format.h"

typedef struct ibl_usd_field {
    const char *name;
    ibl_usd_record_type type;
    uint32_t count, width;
    const void *data;
} ibl_usd_field;

typedef struct ibl_usd_object {
    const char *name;
    ibl_usd_record_type type;
    uint32_t field_count;
    const ibl_usd_field *fields;
    struct ibl_usd_object *all; /* that links count from */
    void *made;                 /* what the importer made of it */
} ibl_usd_object;

typedef struct ibl_usd_stream {
    ibl_usd_object *objects;
    ibl_usd_field *fields;
    size_t object_count, field_count;
} ibl_usd_stream;

/* Checks every size, string and link; an error in the stream becomes the failure. The result points
 * into `bytes`. Free it even on failure. */
ibl_status ibl_usd_stream_parse(ibl_context *context, ibl_span bytes, ibl_usd_stream *stream);
void ibl_usd_stream_free(ibl_context *context, ibl_usd_stream *stream);

/* Has no elements if there is no such field. A `width` of 0 takes any. */
ibl_usd_field ibl_usd_get(const ibl_usd_object *object, const char *name, ibl_usd_record_type type,
                          uint32_t width);

/* These give the fallback, or leave `values`, unless the field is there and finite. A single number
 * fills all of `values`, and a vector as many as it has. */
float ibl_usd_float(const ibl_usd_object *object, const char *name, float fallback);
bool ibl_usd_vector(const ibl_usd_object *object, const char *name, float *values, uint32_t count);
const char *ibl_usd_text(const ibl_usd_object *object, const char *name, const char *fallback);

bool ibl_usd_text_is(const ibl_usd_object *object, const char *name, const char *text);
bool ibl_usd_is_finite(ibl_usd_field floats);

/* NULL if there is no such link, or it leads to another type. */
ibl_usd_object *ibl_usd_link(const ibl_usd_object *object, const char *name, uint32_t index,
                             ibl_usd_record_type type);
uint32_t ibl_usd_link_count(const ibl_usd_object *object, const char *name);

#endif
