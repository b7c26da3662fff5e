/* Indented JSON of our own keys, words and numbers. No text here comes from a user, so nothing is
 * escaped. Jansson is not used because WebAssembly builds do not have it. */
#ifndef IBL_TARGET_JSON_WRITER_H
#define IBL_TARGET_JSON_WRITER_H

#include "base/context.h"
#include "iblkit/environment.h"

/* Start with only the context set. A lack of memory is reported by ibl_json_finish. */
typedef struct ibl_json_writer {
    ibl_context *context;
    ibl_buffer text;
    size_t capacity;
    int depth;
    bool after_value, failed;
} ibl_json_writer;

/* `key` is NULL inside an array, and for the outermost value. */
IBL_INTERNAL void ibl_json_open(ibl_json_writer *json, const char *key, char bracket);
IBL_INTERNAL void ibl_json_close(ibl_json_writer *json, char bracket);

/* The format gives the value as JSON, and has no floating-point conversion. */
IBL_INTERNAL void ibl_json_put(ibl_json_writer *json, const char *key, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

void ibl_json_put_float(ibl_json_writer *json, const char *key, float value);
IBL_INTERNAL void ibl_json_put_floats(ibl_json_writer *json, const char *key, const float *values,
                                      size_t count);
IBL_INTERNAL void ibl_json_put_sh(ibl_json_writer *json, const char *key, const ibl_sh *sh);

/* Hands over the text, or frees it. */
IBL_INTERNAL ibl_status ibl_json_finish(ibl_json_writer *json, ibl_buffer *text);

#endif
