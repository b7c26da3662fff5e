/* A file whose body is bands of rows, each compressed by itself and in parallel. */
#ifndef IBL_FORMAT_CHUNKS_H
#define IBL_FORMAT_CHUNKS_H

#include "base/context.h"
#include "iblkit/texture.h"

typedef struct ibl_chunk {
    uint32_t index, first_row, row_count;
    const uint8_t *rows; /* in the file's encoding */
    uint8_t *scratch, *out;
} ibl_chunk;

typedef struct ibl_chunked_file {
    /* In `encoding`, or RGBA32F to be encoded a chunk at a time. That may still have six faces,
     * which are then laid out as the sheet whose size and layout it has. */
    const ibl_texture *image;
    ibl_encoding encoding;
    size_t front_size, back_size; /* room that the caller fills, before and after the chunks */
    uint32_t chunk_rows;
    size_t chunk_bound, scratch_size;
    uint8_t *(*compress)(void *data, const ibl_chunk *chunk); /* returns the end of its output */
    void *data;
} ibl_chunked_file;

/* Allocates `file`. Its size then reaches to the end of the last chunk. */
ibl_status ibl_compress_chunks(ibl_context *context, const ibl_chunked_file *plan,
                               ibl_buffer *file);

#endif
