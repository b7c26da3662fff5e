/* A C face on simdjson's document. Loaders use json.h instead. */
#ifndef IBL_SCENE_JSON_PARSER_H
#define IBL_SCENE_JSON_PARSER_H

#include "iblkit/context.h"

#ifdef __cplusplus
extern "C" {
#endif

#define IBL_JSON_PADDING 64 /* readable bytes that must follow the text */
#define IBL_JSON_MAX_DEPTH 1024

typedef enum ibl_json_type {
    IBL_JSON_ABSENT = 0,
    IBL_JSON_BOOL,
    IBL_JSON_NUMBER,
    IBL_JSON_STRING,
    IBL_JSON_ARRAY,
    IBL_JSON_OBJECT
} ibl_json_type;

typedef struct ibl_json_parser ibl_json_parser;

typedef struct ibl_json_handle {
    uintptr_t opaque[2];
} ibl_json_handle;

typedef struct ibl_json_cursor {
    ibl_json_handle next, end;
} ibl_json_cursor;

/* Up to 4 GiB of text. IBL_ERROR_LIMIT means that it nests too deep; `cause` is static text. */
ibl_status ibl_json_parser_run(const void *text, size_t size, ibl_json_parser **parser,
                               ibl_json_handle *root, const char **cause);
void ibl_json_parser_destroy(ibl_json_parser *parser);

/* NULL when out of memory. */
const char *ibl_json_parser_text(ibl_json_parser *parser, ibl_json_handle value);

/* Each of the rest takes only a value of the type that it names. */
ibl_json_type ibl_json_handle_type(ibl_json_handle value);
bool ibl_json_handle_bool(ibl_json_handle boolean);
double ibl_json_handle_number(ibl_json_handle number);
const char *ibl_json_handle_string(ibl_json_handle string);
/* The last of that name, as glTF asks and JavaScript does. */
bool ibl_json_handle_member(ibl_json_handle object, const char *key, ibl_json_handle *member);
size_t ibl_json_handle_member_count(ibl_json_handle object); /* stops counting at 2^24 - 1 */
size_t ibl_json_handle_count(ibl_json_handle array);

/* These return the number of items converted before the first that does not fit. */
size_t ibl_json_handle_floats(ibl_json_handle array, float *numbers);
size_t ibl_json_handle_uint32s(ibl_json_handle array, uint32_t *numbers);

ibl_json_cursor ibl_json_handle_items(ibl_json_handle array);
ibl_json_cursor ibl_json_handle_members(ibl_json_handle object);
bool ibl_json_cursor_item(ibl_json_cursor *cursor, ibl_json_handle *item);
bool ibl_json_cursor_member(ibl_json_cursor *cursor, const char **key, ibl_json_handle *member);

#ifdef __cplusplus
}
#endif

#endif
