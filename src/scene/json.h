/* Reading JSON scene files. A value knows its place, such as "meshes[3].primitives[0].mode", and
 * the document keeps the first failure, so a loader reads many fields and then checks once.
 *
 * A missing value, or null, is absent: it gives the fallback and has no members or items. A value
 * of the wrong type does too, but also fails the document. */
#ifndef IBL_SCENE_JSON_H
#define IBL_SCENE_JSON_H

#include "base/input.h"
#include "scene/json_parser.h"

typedef struct ibl_json_document {
    ibl_context *context;
    ibl_json_parser *parser;
    ibl_status status; /* the first failure */
} ibl_json_document;

/* Points to the value that it came from, which must outlive it. */
typedef struct ibl_json {
    ibl_json_document *document;
    const struct ibl_json *parent;
    const char *key; /* in an object; else NULL */
    size_t index;    /* in its array or object */
    ibl_json_type type;
    ibl_json_handle handle;
    ibl_json_cursor cursor;
} ibl_json;

/* UTF-8, with or without a byte-order mark. The input need not be loaded, nor kept afterwards. */
ibl_status ibl_json_parse(ibl_context *context, const ibl_input *input, ibl_json_document *document,
                          ibl_json *root);

/* Ends the life of its strings too. A zeroed document may be freed. */
void ibl_json_free(ibl_json_document *document);

/* Fails the document with "PLACE: cause", unless it has failed already. Returns its status. */
ibl_status ibl_json_fail(const ibl_json *value, ibl_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Unless `status` is IBL_OK, fails the document with the context's message as the cause. */
ibl_status ibl_json_name_failure(const ibl_json *value, ibl_status status);

static inline ibl_status ibl_json_status(const ibl_json *value)
{
    return value->document->status;
}

static inline bool ibl_json_present(const ibl_json *value)
{
    return value->type != IBL_JSON_ABSENT;
}

/* Takes time in proportion to the number of members, so it refuses more than 1024. */
ibl_json ibl_json_get(const ibl_json *object, const char *key);
bool ibl_json_has(const ibl_json *object, const char *key);
/* Fails the document if the member is absent. */
ibl_json ibl_json_require(const ibl_json *object, const char *key);

/* Of an array. */
size_t ibl_json_count(const ibl_json *array);

/* A loop over an array's items or an object's members, which stops once the document has failed. */
#define IBL_JSON_EACH(item, array)                                                                 \
    for (ibl_json item = ibl_json_start(array, IBL_JSON_ARRAY); ibl_json_next(&(item));)
#define IBL_JSON_EACH_MEMBER(item, object)                                                         \
    for (ibl_json item = ibl_json_start(object, IBL_JSON_OBJECT); ibl_json_next(&(item));)
ibl_json ibl_json_start(const ibl_json *container, ibl_json_type type);
bool ibl_json_next(ibl_json *item);

/* These read member `key` of `value`, or `value` itself if `key` is NULL. */
bool ibl_json_bool(const ibl_json *value, const char *key, bool fallback);
float ibl_json_float(const ibl_json *value, const char *key, float fallback); /* finite */
const char *ibl_json_string(const ibl_json *value, const char *key, const char *fallback);
/* How far a light or a camera reaches. Writers put their largest number for "no limit", which gives
 * 0 here, as does a negative one. */
float ibl_json_reach(const ibl_json *value, const char *key, float fallback);
/* A whole number from 0 to `most`. */
uint64_t ibl_json_whole(const ibl_json *value, const char *key, uint64_t most, uint64_t fallback);
/* An array of exactly `count` numbers. Returns false, and leaves `numbers`, if it is absent. */
bool ibl_json_floats(const ibl_json *value, const char *key, float *numbers, size_t count);
bool ibl_json_uint32s(const ibl_json *value, const char *key, uint32_t *numbers, size_t count);
/* The place of a string in `choices`, which ends with NULL. */
int ibl_json_choice(const ibl_json *value, const char *key, const char *const *choices,
                    int fallback);

/* The value as compact JSON, valid until the next such call; NULL if absent or on failure. */
const char *ibl_json_text(const ibl_json *value);

#endif
