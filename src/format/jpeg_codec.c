/* JPEG through libjpeg, whose warnings tell a harmless oddity from missing data. */
#include "format/container.h"
#include "format/picture_codecs.h"

#include <setjmp.h>
#include <stdio.h>

#include <jpeglib.h>

#include <jerror.h>

/* Every 8x8 block takes at least a bit. */
#define MOST_PIXELS_IN_A_BYTE 512
/* Each scan passes over the whole image; real files have about ten. */
#define MOST_SCANS 100

typedef struct jpeg_session {
    ibl_picture_stream source;
    struct jpeg_decompress_struct decoder;
    struct jpeg_error_mgr errors;
    struct jpeg_progress_mgr progress;
    struct jpeg_source_mgr bytes;
    ibl_context *context; /* of the current call */
    ibl_status failure;
    jmp_buf escape;
} jpeg_session;

static _Noreturn void give_up(jpeg_session *session, ibl_status failure)
{
    session->failure = failure;
    longjmp(session->escape, 1);
}

static void on_error(j_common_ptr common)
{
    jpeg_session *session = common->client_data;
    char text[JMSG_LENGTH_MAX];
    common->err->format_message(common, text);
    const int code = common->err->msg_code;
    const ibl_status status = code == JERR_OUT_OF_MEMORY ? IBL_ERROR_MEMORY : IBL_ERROR_MALFORMED;
    give_up(session, ibl_fail(session->context, status, "the JPEG cannot be decoded: %s", text));
}

/* After these warnings the library would go on, and invent pixels. */
static void on_message(j_common_ptr common, int level)
{
    const int code = common->err->msg_code;
    if (level < 0 &&
        (code == JWRN_HIT_MARKER || code == JWRN_HUFF_BAD_CODE || code == JWRN_MUST_RESYNC))
        on_error(common);
}

static void on_progress(j_common_ptr common)
{
    jpeg_session *session = common->client_data;
    if (session->decoder.input_scan_number > MOST_SCANS)
        give_up(session, ibl_fail(session->context, IBL_ERROR_LIMIT,
                                  "the JPEG is over the limit of %d scans", MOST_SCANS));
}

static boolean fill_bytes(j_decompress_ptr decoder)
{
    jpeg_session *session = decoder->client_data;
    ibl_span bytes;
    const ibl_status status =
        ibl_feed_take(session->context, &session->source.feed, SIZE_MAX, &bytes);
    if (status != IBL_OK)
        give_up(session, status);
    session->bytes.next_input_byte = bytes.data;
    session->bytes.bytes_in_buffer = bytes.size;
    return TRUE;
}

static void skip_bytes(j_decompress_ptr decoder, long count)
{
    struct jpeg_source_mgr *bytes = decoder->src;
    size_t left = (size_t)IBL_MAX(count, 0);
    for (; left > bytes->bytes_in_buffer; (void)fill_bytes(decoder))
        left -= bytes->bytes_in_buffer;
    bytes->next_input_byte += left;
    bytes->bytes_in_buffer -= left;
}

static void do_nothing(j_decompress_ptr decoder)
{
    (void)decoder;
}

static ibl_status measure(jpeg_session *session)
{
    ibl_picture *picture = &session->source.picture;
    if (session->decoder.num_components == 4)
        return ibl_fail(session->context, IBL_ERROR_UNSUPPORTED, "CMYK JPEG is not supported");
    picture->width = session->decoder.image_width;
    picture->height = session->decoder.image_height;
    IBL_TRY(ibl_check_image_size(session->context, picture->width, picture->height));
    return (uint64_t)picture->width * picture->height / MOST_PIXELS_IN_A_BYTE >
                   session->source.feed.end
               ? ibl_truncated(session->context)
               : IBL_OK;
}

static ibl_status start(ibl_context *context, ibl_picture_stream *source)
{
    jpeg_session *session = (jpeg_session *)source;
    j_decompress_ptr decoder = &session->decoder;
    session->context = context;
    decoder->client_data = session;
    decoder->err = jpeg_std_error(&session->errors);
    session->errors.error_exit = on_error;
    session->errors.emit_message = on_message;
    session->progress.progress_monitor = on_progress;
    session->bytes = (struct jpeg_source_mgr){.init_source = do_nothing,
                                              .fill_input_buffer = fill_bytes,
                                              .skip_input_data = skip_bytes,
                                              .resync_to_restart = jpeg_resync_to_restart,
                                              .term_source = do_nothing};
    if (setjmp(session->escape))
        return session->failure;
    jpeg_create_decompress(decoder);
    decoder->progress = &session->progress;
    decoder->src = &session->bytes;
    (void)jpeg_read_header(decoder, TRUE);
    return measure(session);
}

/* For a progressive file, the first call decodes and holds every coefficient. */
static ibl_status read_rows(ibl_context *context, ibl_stream *stream, uint32_t count, uint8_t *rows)
{
    jpeg_session *session = (jpeg_session *)stream;
    j_decompress_ptr decoder = &session->decoder;
    session->context = context;
    if (setjmp(session->escape))
        return session->failure;
    if (decoder->output_scanline == 0) {
        decoder->out_color_space = session->source.channels == 4 ? JCS_EXT_RGBA : JCS_EXT_RGB;
        (void)jpeg_start_decompress(decoder);
    }
    for (size_t y = 0; y < count; y++) {
        JSAMPROW row = rows + y * ibl_picture_row_bytes(&session->source);
        (void)jpeg_read_scanlines(decoder, &row, 1);
    }
    return IBL_OK;
}

static void close_stream(ibl_context *context, ibl_stream *stream)
{
    jpeg_destroy_decompress(&((jpeg_session *)stream)->decoder);
    ibl_free(context, stream);
}

const ibl_picture_codec ibl_jpeg_codec = {sizeof(jpeg_session), start, {read_rows, close_stream}};
