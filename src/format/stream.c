#include "format/stream.h"

#include "format/container.h"

void ibl_feed_start(ibl_feed *feed, const ibl_input *input, uint64_t offset, uint64_t end)
{
    feed->input = input;
    feed->offset = offset;
    feed->end = end;
    feed->ready = (ibl_span){0};
}

ibl_status ibl_feed_take(ibl_context *context, ibl_feed *feed, size_t most, ibl_span *bytes)
{
    if (feed->ready.size == 0) {
        const size_t size = (size_t)IBL_MIN(feed->end - feed->offset, sizeof feed->buffer);
        if (size == 0)
            return ibl_truncated(context);
        IBL_TRY(ibl_input_read(context, feed->input, feed->offset, size, feed->buffer));
        feed->ready = (ibl_span){feed->buffer, size};
    }
    *bytes = (ibl_span){feed->ready.data, IBL_MIN(most, feed->ready.size)};
    feed->ready = (ibl_span){bytes->data + bytes->size, feed->ready.size - bytes->size};
    feed->offset += bytes->size;
    return IBL_OK;
}

ibl_status ibl_feed_read(ibl_context *context, ibl_feed *feed, size_t size, void *destination)
{
    ibl_span bytes = {0};
    for (size_t done = 0; done < size; done += bytes.size) {
        IBL_TRY(ibl_feed_take(context, feed, size - done, &bytes));
        if (destination)
            memcpy((uint8_t *)destination + done, bytes.data, bytes.size);
    }
    return IBL_OK;
}
