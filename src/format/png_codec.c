#include "format/compression.h"
#include "format/container.h"
#include "format/png_lines.h"

#include <png.h>

typedef struct png_session {
    ibl_context *context;
    ibl_reader reader;
    ibl_status failure;
    png_structp png;
    png_infop info;
} png_session;

static void on_error(png_structp png, png_const_charp text)
{
    png_session *session = png_get_error_ptr(png);
    if (session->failure == IBL_OK)
        session->failure = session->reader.overrun ? ibl_truncated(session->context)
                                                   : ibl_fail(session->context, IBL_ERROR_MALFORMED,
                                                              "the PNG is damaged: %s", text);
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
    ibl_read_into(&session->reader, destination, size);
    if (session->reader.overrun)
        png_error(png, "truncated");
}

static ibl_status measure(png_session *session, ibl_picture *picture)
{
    png_structp png = session->png;
    png_infop info = session->info;
    picture->width = png_get_image_width(png, info);
    picture->height = png_get_image_height(png, info);
    picture->bits = png_get_bit_depth(png, info) == 16 ? 16 : 8;
    picture->has_alpha = png_get_color_type(png, info) & PNG_COLOR_MASK_ALPHA ||
                         png_get_valid(png, info, PNG_INFO_tRNS);
    IBL_TRY(ibl_check_image_size(session->context, picture->width, picture->height));
    const uint64_t inflated = (uint64_t)png_get_rowbytes(png, info) * picture->height;
    return inflated / IBL_ZLIB_LARGEST_RATIO > session->reader.bytes.size
               ? ibl_truncated(session->context)
               : IBL_OK;
}

static void read_pixels(png_structp png, const ibl_picture *picture)
{
    png_set_expand(png);
    png_set_gray_to_rgb(png);
    png_set_add_alpha(png, 0xffff, PNG_FILLER_AFTER);
    if (picture->bits == 16)
        png_set_swap(png);
    else
        png_set_scale_16(png);
    const size_t row_bytes = ibl_picture_row_bytes(picture);
    for (int passes = png_set_interlace_handling(png); passes > 0; passes--)
        for (size_t y = 0; y < picture->height; y++)
            png_read_row(png, picture->pixels + y * row_bytes, NULL);
}

static bool has_plain_lines(const png_session *session, const ibl_picture *picture)
{
    png_structp png = session->png;
    png_infop info = session->info;
    return (png_get_color_type(png, info) & ~PNG_COLOR_MASK_ALPHA) == PNG_COLOR_TYPE_RGB &&
           png_get_bit_depth(png, info) == picture->bits &&
           png_get_interlace_type(png, info) == PNG_INTERLACE_NONE &&
           !png_get_valid(png, info, PNG_INFO_tRNS);
}

static ibl_status run(png_session *session, ibl_picture *picture)
{
    if (setjmp(png_jmpbuf(session->png)))
        return session->failure;
    png_set_read_fn(session->png, session, read_bytes);
    png_set_user_limits(session->png, PNG_UINT_31_MAX, PNG_UINT_31_MAX); /* ours say more */
    png_set_keep_unknown_chunks(session->png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
    png_read_info(session->png, session->info);
    if (!picture->pixels)
        return measure(session, picture);
    if (!has_plain_lines(session, picture) ||
        !ibl_png_read_lines(session->context, session->reader.bytes,
                            png_get_channels(session->png, session->info), picture))
        read_pixels(session->png, picture);
    return IBL_OK;
}

ibl_status ibl_png_codec(ibl_context *context, ibl_span file, ibl_picture *picture)
{
    png_session session = {.context = context, .reader = {.bytes = file}};
    session.png = png_create_read_struct_2(PNG_LIBPNG_VER_STRING, &session, on_error, on_warning,
                                           &session, allocate, release);
    session.info = png_create_info_struct(session.png);
    const ibl_status status = session.info ? run(&session, picture) : IBL_ERROR_MEMORY;
    png_destroy_read_struct(&session.png, &session.info, NULL);
    return status;
}
