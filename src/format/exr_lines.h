/* OpenEXR's commonest forms, plain, ZIP and PIZ scan lines, read without the library, which takes
 * up to three times as long. */
#ifndef IBL_FORMAT_EXR_LINES_H
#define IBL_FORMAT_EXR_LINES_H

#include "base/input.h"
#include "format/exr_codec.h"

/* The chunk that one thread decoded last. Zero it at first, and free `bytes` at the end. */
typedef struct ibl_exr_chunk {
    uint8_t *bytes;
    uint32_t first_row, row_count;
} ibl_exr_chunk;

/* As ibl_exr_read, for a file whose header has `lines.rows`. */
ibl_status ibl_exr_read_lines(ibl_context *context, const ibl_input *input,
                              const ibl_exr_header *header, ibl_exr_chunk *chunk,
                              const ibl_exr_rows *rows);

/* The decoders of one chunk, whose `stored` bytes lie at the start of `bytes`. They leave its plain
 * rows there, and may use as much room again after them, and then IBL_EXR_CHUNK_SLACK. */
#define IBL_EXR_CHUNK_SLACK 16
typedef ibl_status ibl_exr_decoder(ibl_context *context, const ibl_exr_header *header,
                                   size_t row_count, size_t stored, uint8_t *bytes);
ibl_exr_decoder ibl_exr_undo_zip, ibl_exr_undo_piz;

#endif
