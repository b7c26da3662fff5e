/* Each picture library behind one function. */
#ifndef IBL_FORMAT_PICTURE_CODECS_H
#define IBL_FORMAT_PICTURE_CODECS_H

#include "format/picture.h"
#include "format/stream.h"

/* A codec's own struct starts with this. Before the first read, the picture's depth may be lowered
 * to 8, and the channels from 4 to 3. */
typedef struct ibl_picture_stream {
    ibl_stream stream;
    ibl_picture picture; /* without pixels */
    uint32_t channels;
    bool is_one_piece; /* all its rows must be read at once */
    ibl_feed feed;
} ibl_picture_stream;

static inline size_t ibl_picture_row_bytes(const ibl_picture_stream *source)
{
    return (size_t)source->picture.width * source->channels * (source->picture.bits / 8);
}

typedef struct ibl_picture_codec {
    size_t size; /* of its own struct, whose further fields start as zero */
    /* Reads the header. The stream is closed after a failure too. */
    ibl_status (*start)(ibl_context *context, ibl_picture_stream *source);
    ibl_stream functions;
} ibl_picture_codec;

extern const ibl_picture_codec ibl_png_codec, ibl_jpeg_codec, ibl_webp_codec;

#endif
