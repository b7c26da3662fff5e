/* PNG's commonest form, RGB or RGBA with no interlacing, read through libdeflate. libpng, on zlib,
 * takes twice as long. */
#ifndef IBL_FORMAT_PNG_LINES_H
#define IBL_FORMAT_PNG_LINES_H

#include "base/kernel.h"
#include "format/picture_codecs.h"

/* Fills a picture of the file's size and depth. False for anything amiss, for libpng to judge. */
bool ibl_png_read_lines(ibl_context *context, ibl_span file, size_t channels,
                        const ibl_picture *picture);

/* Rewrites a file in place with one IDAT chunk, which saves reading it a copy of them all. */
void ibl_png_join_data(ibl_buffer file);

/* Undoes the filters of `lines`, which may lie at the end of the picture's own memory, and reads up
 * to two bytes past them. False for an unknown filter. */
IBL_DECLARE_KERNEL(bool, ibl_png_unfilter,
                   (const uint8_t *lines, size_t channels, const ibl_picture *picture));

#endif
