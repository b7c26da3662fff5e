/* Data that can only be decoded from its start to its end. */
#ifndef IBL_FORMAT_STREAM_H
#define IBL_FORMAT_STREAM_H

#include "base/bytes.h"
#include "base/input.h"

/* A decoder's own struct starts with this. For one thread at a time. */
typedef struct ibl_stream ibl_stream;
struct ibl_stream {
    /* The next stored rows, packed. After a failure the stream can only be closed. */
    ibl_status (*read)(ibl_context *context, ibl_stream *stream, uint32_t count, uint8_t *rows);
    void (*close)(ibl_context *context, ibl_stream *stream);
};

/* What such a decoder reads: a part of a file, a piece at a time. */
typedef struct ibl_feed {
    const ibl_input *input;
    uint64_t offset, end; /* of what has not been taken */
    ibl_span ready;
    uint8_t buffer[1 << 16];
} ibl_feed;

void ibl_feed_start(ibl_feed *feed, const ibl_input *input, uint64_t offset, uint64_t end);

/* From 1 to `most` bytes, which last until the next call. At the end, the file is truncated. */
ibl_status ibl_feed_take(ibl_context *context, ibl_feed *feed, size_t most, ibl_span *bytes);

/* Copies exactly `size` bytes, or skips them if `destination` is NULL. */
ibl_status ibl_feed_read(ibl_context *context, ibl_feed *feed, size_t size, void *destination);

#endif
