/* PNG's commonest form, RGB or RGBA with no interlacing, read through ISA-L. libpng, on zlib, takes
 * twice as long, and libdeflate cannot stream. */
#ifndef IBL_FORMAT_PNG_LINES_H
#define IBL_FORMAT_PNG_LINES_H

#include "base/kernel.h"
#include "format/picture_codecs.h"

typedef struct ibl_png_lines ibl_png_lines;

/* Reads the next rows, at the file's depth. At first `*lines` is NULL, and the feed has just passed
 * the length and type of the first IDAT chunk. The caller frees `*lines`, after a failure too. */
ibl_status ibl_png_read_lines(ibl_context *context, ibl_picture_stream *source,
                              size_t stored_channels, ibl_png_lines **lines, uint32_t count,
                              uint8_t *rows);

#define IBL_PNG_ROW_SLACK 2

/* Undoes the filter that a line starts with. All three arrays need IBL_PNG_ROW_SLACK more bytes.
 * False for an unknown filter. */
IBL_DECLARE_KERNEL(bool, ibl_png_unfilter,
                   (const ibl_picture_stream *source, const uint8_t *line, size_t stored_channels,
                    const uint8_t *above, uint8_t *row));

#endif
