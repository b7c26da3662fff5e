/* The stored rows of an image that is one stream, for any thread and in any order. */
#ifndef IBL_FORMAT_ROW_CACHE_H
#define IBL_FORMAT_ROW_CACHE_H

#include "format/image.h"

typedef struct ibl_row_cache ibl_row_cache;

/* Takes the image's input, unless it fails. */
ibl_status ibl_row_cache_create(ibl_context *context, ibl_image *image, ibl_row_cache **cache);
void ibl_row_cache_destroy(ibl_context *context, ibl_row_cache *cache);

/* Rows are counted through all the faces. */
ibl_status ibl_row_cache_read(ibl_context *context, ibl_row_cache *cache, uint32_t first,
                              uint32_t count, uint8_t *rows);

/* After a failure all reads fail until this is called, so that each thread of a pass does not
 * decode its own way to the damage. */
void ibl_row_cache_end_pass(ibl_row_cache *cache);

#endif
