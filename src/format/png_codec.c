#include "format/compression.h"
#include "format/container.h"
#include "format/png_lines.h"

#include <png.h>

typedef struct png_session {
    ibl_picture_stream source;
    ibl_context *context; /* of the current call */
    ibl_status failure;
    png_structp png;
    png_infop info;
    int passes; /* 0 until libpng has been asked for rows */
    ibl_png_lines *lines;
} png_session;

static void on_error(png_structp png, png_const_charp text)
{
    png_session *session = png_get_error_ptr(png);
    if (session->failure == IBL_OK)
        session->failure =
            ibl_fail(session->context, IBL_ERROR_MALFORMED, "the PNG is damaged: %s", text);
    png_longjmp(png, 1);
}

static void on_warning(png_structp png, png_const_charp text)
{
    (void)png;
    (void)text;
}

static png_voidp allocate(png_structp png, png_alloc_size_t size)
{
    png_session *session = png_get_mem_ptr(png);
    void *block = ibl_alloc(session->context, size, 1);
    if (!block)
        session->failure = IBL_ERROR_MEMORY;
    return block;
}

static void release(png_structp png, png_voidp block)
{
    ibl_free(((png_session *)png_get_mem_ptr(png))->context, block);
}

static void read_bytes(png_structp png, png_bytep destination, size_t size)
{
    png_session *session = png_get_io_ptr(png);
    const ibl_status status =
        ibl_feed_read(session->context, &session->source.feed, size, destination);
    if (status != IBL_OK) {
        session->failure = status;
        png_longjmp(png, 1);
    }
}

static ibl_status measure(png_session *session)
{
    png_structp png = session->png;
    png_infop info = session->info;
    ibl_picture *picture = &session->source.picture;
    picture->width = png_get_image_width(png, info);
    picture->height = png_get_image_height(png, info);
    picture->bits = png_get_bit_depth(png, info) == 16 ? 16 : 8;
    picture->has_alpha = png_get_color_type(png, info) & PNG_COLOR_MASK_ALPHA ||
                         png_get_valid(png, info, PNG_INFO_tRNS);
    session->source.is_one_piece = png_get_interlace_type(png, info) != PNG_INTERLACE_NONE;
    IBL_TRY(ibl_check_image_size(session->context, picture->width, picture->height));
    const uint64_t inflated = (uint64_t)png_get_rowbytes(png, info) * picture->height;
    return inflated / IBL_ZLIB_LARGEST_RATIO > session->source.feed.end
               ? ibl_truncated(session->context)
               : IBL_OK;
}

static ibl_status start(ibl_context *context, ibl_picture_stream *source)
{
    png_session *session = (png_session *)source;
    session->context = context;
    session->png = png_create_read_struct_2(PNG_LIBPNG_VER_STRING, session, on_error, on_warning,
                                            session, allocate, release);
    session->info = png_create_info_struct(session->png);
    if (!session->info)
        return IBL_ERROR_MEMORY;
    if (setjmp(png_jmpbuf(session->png)))
        return session->failure;
    png_set_read_fn(session->png, session, read_bytes);
    png_set_user_limits(session->png, PNG_UINT_31_MAX, PNG_UINT_31_MAX); /* ours say more */
    png_set_keep_unknown_chunks(session->png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
    png_read_info(session->png, session->info);
    return measure(session);
}

/* Returns the number of passes. */
static int choose_conversions(png_structp png, const ibl_picture_stream *source)
{
    png_set_expand(png);
    png_set_gray_to_rgb(png);
    if (source->channels == 4)
        png_set_add_alpha(png, 0xffff, PNG_FILLER_AFTER);
    else
        png_set_strip_alpha(png);
    if (source->picture.bits == 16)
        png_set_swap(png);
    else
        png_set_scale_16(png);
    return png_set_interlace_handling(png);
}

static void read_any_rows(png_session *session, uint32_t count, uint8_t *rows)
{
    if (!session->passes)
        session->passes = choose_conversions(session->png, &session->source);
    for (int pass = 0; pass < session->passes; pass++)
        for (size_t y = 0; y < count; y++)
            png_read_row(session->png, rows + y * ibl_picture_row_bytes(&session->source), NULL);
}

static bool has_plain_lines(const png_session *session)
{
    png_structp png = session->png;
    png_infop info = session->info;
    return (png_get_color_type(png, info) & ~PNG_COLOR_MASK_ALPHA) == PNG_COLOR_TYPE_RGB &&
           png_get_bit_depth(png, info) == session->source.picture.bits &&
           !session->source.is_one_piece && !png_get_valid(png, info, PNG_INFO_tRNS);
}

static ibl_status read_rows(ibl_context *context, ibl_stream *stream, uint32_t count, uint8_t *rows)
{
    png_session *session = (png_session *)stream;
    session->context = context;
    if (has_plain_lines(session))
        return ibl_png_read_lines(context, &session->source,
                                  png_get_channels(session->png, session->info), &session->lines,
                                  count, rows);
    if (setjmp(png_jmpbuf(session->png)))
        return session->failure;
    read_any_rows(session, count, rows);
    return IBL_OK;
}

static void close_stream(ibl_context *context, ibl_stream *stream)
{
    png_session *session = (png_session *)stream;
    session->context = context;
    png_destroy_read_struct(&session->png, &session->info, NULL);
    ibl_free(context, session->lines);
    ibl_free(context, session);
}

const ibl_picture_codec ibl_png_codec = {sizeof(png_session), start, {read_rows, close_stream}};
