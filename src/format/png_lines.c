#include "format/png_lines.h"

#include <isa-l/igzip_lib.h>
#include <libdeflate.h>

#define CHUNK_FRONT 8 /* length and type */
#define ZLIB_HEADER 2

struct ibl_png_lines {
    struct inflate_state inflater;
    uint32_t chunk_left, crc; /* of the IDAT chunk that is being read */
    uint32_t header_left, next_row;
    uint8_t bytes[]; /* two rows, and a line */
};

static ibl_status damaged(ibl_context *context, const char *cause)
{
    return ibl_fail(context, IBL_ERROR_MALFORMED, "the PNG is damaged: %s", cause);
}

static ibl_status start_chunk(ibl_context *context, ibl_feed *feed, ibl_png_lines *lines)
{
    uint32_t front[2];
    IBL_TRY(ibl_feed_read(context, feed, CHUNK_FRONT, front));
    lines->chunk_left = __builtin_bswap32(front[0]);
    lines->crc = libdeflate_crc32(0, "IDAT", 4);
    return memcmp(&front[1], "IDAT", 4) ? damaged(context, "it has too few rows") : IBL_OK;
}

static ibl_status take_data(ibl_context *context, ibl_feed *feed, ibl_png_lines *lines,
                            ibl_span *data)
{
    IBL_TRY(ibl_feed_take(context, feed, lines->chunk_left, data));
    lines->chunk_left -= (uint32_t)data->size;
    lines->crc = libdeflate_crc32(lines->crc, data->data, data->size);
    return IBL_OK;
}

static ibl_status finish_chunk(ibl_context *context, ibl_feed *feed, ibl_png_lines *lines)
{
    for (ibl_span unused; lines->chunk_left;)
        IBL_TRY(take_data(context, feed, lines, &unused));
    uint32_t crc;
    IBL_TRY(ibl_feed_read(context, feed, sizeof crc, &crc));
    return __builtin_bswap32(crc) == lines->crc ? IBL_OK : damaged(context, "IDAT: CRC error");
}

/* The chunks have checksums, so zlib's own header and checksum are passed over. */
static ibl_status refill(ibl_context *context, ibl_feed *feed, ibl_png_lines *lines)
{
    while (lines->chunk_left == 0) {
        IBL_TRY(finish_chunk(context, feed, lines));
        IBL_TRY(start_chunk(context, feed, lines));
    }
    ibl_span data;
    IBL_TRY(take_data(context, feed, lines, &data));
    const uint32_t skipped = IBL_MIN(lines->header_left, (uint32_t)data.size);
    lines->header_left -= skipped;
    lines->inflater.next_in = (uint8_t *)data.data + skipped;
    lines->inflater.avail_in = (uint32_t)data.size - skipped;
    return IBL_OK;
}

static ibl_status inflate_line(ibl_context *context, ibl_feed *feed, ibl_png_lines *lines,
                               uint8_t *line, size_t size)
{
    struct inflate_state *inflater = &lines->inflater;
    inflater->next_out = line;
    inflater->avail_out = (uint32_t)size;
    for (;;) {
        const uint32_t had = inflater->avail_in + inflater->avail_out;
        if (isal_inflate(inflater) != ISAL_DECOMP_OK)
            return damaged(context, "its zlib data is not valid");
        if (inflater->avail_out == 0)
            return IBL_OK;
        if (inflater->avail_in == 0)
            IBL_TRY(refill(context, feed, lines));
        else if (inflater->avail_in + inflater->avail_out == had)
            return damaged(context, "it has too few rows");
    }
}

ibl_status ibl_png_read_lines(ibl_context *context, ibl_picture_stream *source,
                              size_t stored_channels, ibl_png_lines **lines, uint32_t count,
                              uint8_t *rows)
{
    ibl_feed *feed = &source->feed;
    const size_t row_bytes = ibl_picture_row_bytes(source), room = row_bytes + IBL_PNG_ROW_SLACK;
    const size_t line_bytes = 1 + row_bytes / source->channels * stored_channels;
    ibl_png_lines *own = *lines;
    if (!own) {
        own = *lines =
            ibl_alloc_zeroed(context, 1, sizeof *own + 2 * room + line_bytes + IBL_PNG_ROW_SLACK);
        if (!own)
            return IBL_ERROR_MEMORY;
        isal_inflate_init(&own->inflater);
        own->header_left = ZLIB_HEADER;
        ibl_feed_start(feed, feed->input, feed->offset - CHUNK_FRONT, feed->end);
        IBL_TRY(start_chunk(context, feed, own));
        IBL_TRY(refill(context, feed, own));
    }
    uint8_t *line = own->bytes + 2 * room;
    for (uint32_t i = 0; i < count; i++) {
        const uint8_t *above = own->bytes + own->next_row % 2 * room;
        uint8_t *row = own->bytes + ++own->next_row % 2 * room;
        IBL_TRY(inflate_line(context, feed, own, line, line_bytes));
        if (!IBL_DISPATCH(context, ibl_png_unfilter)(source, line, stored_channels, above, row))
            return damaged(context, "a row has an unknown filter");
        memcpy(rows + i * row_bytes, row, row_bytes);
    }
    return own->next_row == source->picture.height ? finish_chunk(context, feed, own) : IBL_OK;
}
