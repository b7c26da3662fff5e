/* Each picture library behind one function. */
#ifndef IBL_FORMAT_PICTURE_CODECS_H
#define IBL_FORMAT_PICTURE_CODECS_H

#include "format/picture.h"

/* For each row, this many bytes to work in follow the pixels. */
#define IBL_PICTURE_ROW_SLACK 3

static inline size_t ibl_picture_row_bytes(const ibl_picture *picture)
{
    return (size_t)picture->width * 4 * (picture->bits / 8);
}

/* Fills in the size, depth and alpha if `picture` has no pixels, and otherwise the pixels. */
typedef ibl_status ibl_picture_codec(ibl_context *context, ibl_span file, ibl_picture *picture);

ibl_picture_codec ibl_png_codec, ibl_jpeg_codec, ibl_webp_codec;

#endif
