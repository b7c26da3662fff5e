/* OpenEXR's commonest forms, plain and ZIP scan lines, read without the library, which
 * takes three times as long. */
#ifndef IBL_FORMAT_EXR_ZIP_H
#define IBL_FORMAT_EXR_ZIP_H

#include "base/input.h"
#include "format/exr_codec.h"

/* The chunk that one thread decoded last. Zero it at first, and free `bytes` at the end. */
typedef struct ibl_exr_chunk {
    uint8_t *bytes;
    uint32_t first_row, row_count;
} ibl_exr_chunk;

/* As ibl_exr_read, for a file whose header has `zip.rows`. */
ibl_status ibl_exr_read_zip(ibl_context *context, const ibl_input *input,
                            const ibl_exr_header *header, ibl_exr_chunk *chunk,
                            const ibl_exr_rows *rows);

#endif
