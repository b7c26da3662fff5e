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
    struct jpeg_decompress_struct decoder;
    struct jpeg_error_mgr errors;
    struct jpeg_progress_mgr progress;
    ibl_context *context;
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
    give_up(session, code == JWRN_JPEG_EOF ? ibl_truncated(session->context)
                                           : ibl_fail(session->context, status,
                                                      "the JPEG cannot be decoded: %s", text));
}

/* After these warnings the library would go on, and invent pixels. */
static void on_message(j_common_ptr common, int level)
{
    const int code = common->err->msg_code;
    if (level < 0 && (code == JWRN_JPEG_EOF || code == JWRN_HIT_MARKER ||
                      code == JWRN_HUFF_BAD_CODE || code == JWRN_MUST_RESYNC))
        on_error(common);
}

static void on_progress(j_common_ptr common)
{
    jpeg_session *session = common->client_data;
    if (session->decoder.input_scan_number > MOST_SCANS)
        give_up(session, ibl_fail(session->context, IBL_ERROR_LIMIT,
                                  "the JPEG is over the limit of %d scans", MOST_SCANS));
}

static ibl_status measure(const jpeg_session *session, ibl_span file, ibl_picture *picture)
{
    if (session->decoder.num_components == 4)
        return ibl_fail(session->context, IBL_ERROR_UNSUPPORTED, "CMYK JPEG is not supported");
    picture->width = session->decoder.image_width;
    picture->height = session->decoder.image_height;
    IBL_TRY(ibl_check_image_size(session->context, picture->width, picture->height));
    return (uint64_t)picture->width * picture->height / MOST_PIXELS_IN_A_BYTE > file.size
               ? ibl_truncated(session->context)
               : IBL_OK;
}

static ibl_status run(jpeg_session *session, ibl_span file, ibl_picture *picture)
{
    j_decompress_ptr decoder = &session->decoder;
    if (setjmp(session->escape))
        return session->failure;
    jpeg_create_decompress(decoder);
    decoder->progress = &session->progress;
    jpeg_mem_src(decoder, file.data, file.size);
    (void)jpeg_read_header(decoder, TRUE);
    if (!picture->pixels)
        return measure(session, file, picture);
    decoder->out_color_space = JCS_EXT_RGBA;
    (void)jpeg_start_decompress(decoder);
    while (decoder->output_scanline < picture->height) {
        JSAMPROW row = picture->pixels + ibl_picture_row_bytes(picture) * decoder->output_scanline;
        (void)jpeg_read_scanlines(decoder, &row, 1);
    }
    return IBL_OK;
}

ibl_status ibl_jpeg_codec(ibl_context *context, ibl_span file, ibl_picture *picture)
{
    jpeg_session session = {.context = context, .progress = {.progress_monitor = on_progress}};
    session.decoder.client_data = &session;
    session.decoder.err = jpeg_std_error(&session.errors);
    session.errors.error_exit = on_error;
    session.errors.emit_message = on_message;
    const ibl_status status = run(&session, file, picture);
    jpeg_destroy_decompress(&session.decoder);
    return status;
}
