#include "format/picture.h"

#include "format/container.h"
#include "format/picture_codecs.h"

static ibl_status open_picture(ibl_context *context, const ibl_input *input,
                               ibl_container container, ibl_picture_stream **opened)
{
    const ibl_picture_codec *codec = container == IBL_CONTAINER_PNG    ? &ibl_png_codec
                                     : container == IBL_CONTAINER_JPEG ? &ibl_jpeg_codec
                                     : container == IBL_CONTAINER_WEBP ? &ibl_webp_codec
                                                                       : NULL;
    if (!codec)
        return ibl_fail(context, IBL_ERROR_UNSUPPORTED, "the picture is not PNG, JPEG or WebP");
    ibl_picture_stream *source = ibl_alloc_zeroed(context, 1, codec->size);
    if (!source)
        return IBL_ERROR_MEMORY;
    source->stream = codec->functions;
    source->picture.bits = 8;
    source->channels = 4;
    ibl_feed_start(&source->feed, input, 0, input->size);
    const ibl_status status = codec->start(context, source);
    if (status == IBL_OK)
        *opened = source;
    else
        source->stream.close(context, &source->stream);
    return status;
}

ibl_status ibl_picture_measure(ibl_context *context, ibl_span file, ibl_picture *picture)
{
    const ibl_input input = ibl_input_borrow(file.data, file.size);
    ibl_picture_stream *source;
    *picture = (ibl_picture){0};
    IBL_TRY(open_picture(context, &input, ibl_container_of_bytes(file), &source));
    *picture = source->picture;
    source->stream.close(context, &source->stream);
    return IBL_OK;
}

ibl_status ibl_picture_decode(ibl_context *context, ibl_span file, ibl_picture *picture)
{
    const ibl_input input = ibl_input_borrow(file.data, file.size);
    ibl_picture_stream *source;
    *picture = (ibl_picture){0};
    IBL_TRY(open_picture(context, &input, ibl_container_of_bytes(file), &source));
    source->picture.bits = 8;
    *picture = source->picture;
    uint8_t *pixels = ibl_alloc(context, picture->height, ibl_picture_row_bytes(source));
    const ibl_status status =
        pixels ? source->stream.read(context, &source->stream, picture->height, pixels)
               : IBL_ERROR_MEMORY;
    source->stream.close(context, &source->stream);
    if (status == IBL_OK)
        picture->pixels = pixels;
    else
        ibl_free(context, pixels);
    return status;
}

static ibl_status open_stream(ibl_context *context, const ibl_image *image, uint32_t level,
                              ibl_stream **stream)
{
    (void)level;
    ibl_picture_stream *source;
    IBL_TRY(open_picture(context, &image->input, image->facts.container, &source));
    source->channels = image->format.channels;
    if (source->picture.height == image->facts.height &&
        source->is_one_piece == image->is_one_piece &&
        ibl_picture_row_bytes(source) == ibl_row_bytes(image->format, image->facts.width)) {
        *stream = &source->stream;
        return IBL_OK;
    }
    source->stream.close(context, &source->stream);
    return ibl_fail(context, IBL_ERROR_IO, "the file changed while it was being read");
}

ibl_status ibl_read_picture(ibl_context *context, ibl_image *image)
{
    ibl_picture_stream *source;
    IBL_TRY(open_picture(context, &image->input, image->facts.container, &source));
    const ibl_picture picture = source->picture;
    image->is_one_piece = source->is_one_piece;
    source->stream.close(context, &source->stream);
    image->format = (ibl_texel_format){picture.bits == 16 ? IBL_TEXEL_UNORM16 : IBL_TEXEL_UNORM8,
                                       .channels = 4, .srgb = true};
    image->open_stream = open_stream;
    image->can_drop_alpha = true;
    return ibl_image_set_shape(context, image, picture.width, picture.height, 1, 1);
}
