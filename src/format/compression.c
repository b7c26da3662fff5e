#include "format/compression.h"

#include <isa-l/igzip_lib.h>
#include <libdeflate.h>
#include <zstd.h>
#include <zstd_errors.h>

/* Level 3 makes a cube about 2% smaller in twice the time. */
#define ZSTD_LEVEL 1

static ibl_status zstd_failure(ibl_context *context, size_t result)
{
    if (ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation)
        return ibl_fail(context, IBL_ERROR_MEMORY, "out of memory in zstd");
    return ibl_fail(context, IBL_ERROR_MALFORMED, "the zstd data is damaged: %s",
                    ZSTD_isError(result) ? ZSTD_getErrorName(result) : "it has the wrong size");
}

static ibl_status zlib_failure(ibl_context *context)
{
    return ibl_fail(context, IBL_ERROR_MALFORMED, "the zlib data is damaged");
}

ibl_status ibl_zstd_compress(ibl_context *context, ibl_span source, uint32_t workers,
                             uint8_t *destination, size_t *size)
{
    ZSTD_CCtx *encoder = ZSTD_createCCtx();
    if (!encoder)
        return ibl_fail(context, IBL_ERROR_MEMORY, "out of memory in zstd");
    (void)ZSTD_CCtx_setParameter(encoder, ZSTD_c_compressionLevel, ZSTD_LEVEL);
    (void)ZSTD_CCtx_setParameter(encoder, ZSTD_c_nbWorkers, (int)workers); /* if it has threads */
    *size =
        ZSTD_compress2(encoder, destination, IBL_ZSTD_BOUND(source.size), source.data, source.size);
    (void)ZSTD_freeCCtx(encoder);
    return ZSTD_isError(*size) ? zstd_failure(context, *size) : IBL_OK;
}

ibl_status ibl_zstd_decompress(ibl_context *context, ibl_span source, void *destination,
                               size_t size)
{
    const size_t result = ZSTD_decompress(destination, size, source.data, source.size);
    return result == size ? IBL_OK : zstd_failure(context, result);
}

ibl_status ibl_zlib_decompress(ibl_context *context, ibl_span source, void *destination,
                               size_t size)
{
    struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
    if (!inflater)
        return ibl_fail(context, IBL_ERROR_MEMORY, "out of memory in libdeflate");
    const enum libdeflate_result result =
        libdeflate_zlib_decompress(inflater, source.data, source.size, destination, size, NULL);
    libdeflate_free_decompressor(inflater);
    if (result != LIBDEFLATE_SUCCESS)
        return zlib_failure(context);
    return IBL_OK;
}

typedef struct level_stream {
    ibl_stream stream;
    ZSTD_DCtx *zstd; /* NULL for zlib */
    struct inflate_state zlib;
    ZSTD_inBuffer in;
    size_t row_bytes;
    uint32_t rows_left;
    ibl_feed feed;
} level_stream;

/* Goes as far as the input and the output allow. */
static ibl_status decode_some(ibl_context *context, level_stream *own, ZSTD_outBuffer *out,
                              bool *has_ended)
{
    if (own->zstd) {
        const size_t result = ZSTD_decompressStream(own->zstd, out, &own->in);
        *has_ended = result == 0;
        return ZSTD_isError(result) ? zstd_failure(context, result) : IBL_OK;
    }
    struct inflate_state *zlib = &own->zlib;
    const uint32_t room = (uint32_t)IBL_MIN(out->size - out->pos, INT32_MAX);
    zlib->next_in = (uint8_t *)own->in.src + own->in.pos;
    zlib->avail_in = (uint32_t)(own->in.size - own->in.pos);
    zlib->next_out = (uint8_t *)out->dst + out->pos;
    zlib->avail_out = room;
    if (isal_inflate(zlib) != ISAL_DECOMP_OK)
        return zlib_failure(context);
    own->in.pos = own->in.size - zlib->avail_in;
    out->pos += room - zlib->avail_out;
    *has_ended = zlib->block_state == ISAL_BLOCK_FINISH;
    return IBL_OK;
}

static ibl_status refill(ibl_context *context, level_stream *own)
{
    if (own->in.pos < own->in.size || own->feed.offset == own->feed.end)
        return own->zstd ? zstd_failure(context, 0) : zlib_failure(context);
    ibl_span bytes;
    IBL_TRY(ibl_feed_take(context, &own->feed, SIZE_MAX, &bytes));
    own->in = (ZSTD_inBuffer){bytes.data, bytes.size, 0};
    return IBL_OK;
}

/* After the last row this goes on to the end, where the checksum is. */
static ibl_status read_level(ibl_context *context, ibl_stream *stream, uint32_t count,
                             uint8_t *rows)
{
    level_stream *own = (level_stream *)stream;
    ZSTD_outBuffer out = {.size = count * own->row_bytes};
    out.dst = rows;
    own->rows_left -= count;
    for (bool is_stuck = !own->in.src;;) {
        if (is_stuck)
            IBL_TRY(refill(context, own));
        const size_t had = own->in.pos + out.pos;
        bool has_ended = false;
        IBL_TRY(decode_some(context, own, &out, &has_ended));
        if (out.pos == out.size && (own->rows_left || has_ended))
            return IBL_OK;
        is_stuck = own->in.pos + out.pos == had;
    }
}

static void close_level(ibl_context *context, ibl_stream *stream)
{
    (void)ZSTD_freeDCtx(((level_stream *)stream)->zstd);
    ibl_free(context, stream);
}

ibl_status ibl_open_compressed_level(ibl_context *context, const ibl_image *image, uint32_t level,
                                     bool is_zstd, ibl_stream **stream)
{
    level_stream *own = ibl_alloc(context, 1, sizeof *own);
    if (!own)
        return IBL_ERROR_MEMORY;
    own->zstd = is_zstd ? ZSTD_createDCtx() : NULL;
    if (is_zstd && !own->zstd) {
        ibl_free(context, own);
        return ibl_fail(context, IBL_ERROR_MEMORY, "out of memory in zstd");
    }
    isal_inflate_init(&own->zlib);
    own->zlib.crc_flag = ISAL_ZLIB;
    own->in = (ZSTD_inBuffer){0};
    const ibl_extent stored = image->stored[level][0];
    ibl_feed_start(&own->feed, &image->input, stored.offset, stored.offset + stored.size);
    own->row_bytes = ibl_row_bytes(image->format, ibl_level_side(image->facts.width, level));
    own->rows_left = ibl_image_faces(image) * ibl_image_stored_rows(image, level);
    own->stream = (ibl_stream){read_level, close_level};
    *stream = &own->stream;
    return IBL_OK;
}
