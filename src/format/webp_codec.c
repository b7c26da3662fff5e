#include "format/container.h"
#include "format/picture_codecs.h"

#include <webp/decode.h>
#include <webp/encode.h>

#define FASTEST_LOSSLESS 0

static ibl_status status_of(ibl_context *context, VP8StatusCode code)
{
    switch (code) {
    case VP8_STATUS_OK:
        return IBL_OK;
    case VP8_STATUS_OUT_OF_MEMORY:
        return ibl_fail(context, IBL_ERROR_MEMORY, "out of memory in the WebP decoder");
    case VP8_STATUS_NOT_ENOUGH_DATA:
        return ibl_truncated(context);
    case VP8_STATUS_UNSUPPORTED_FEATURE:
        return ibl_fail(context, IBL_ERROR_UNSUPPORTED, "animated WebP is not supported");
    default:
        return ibl_fail(context, IBL_ERROR_MALFORMED, "the WebP is damaged");
    }
}

static ibl_status start(ibl_context *context, ibl_picture_stream *source)
{
    ibl_span front;
    WebPBitstreamFeatures features;
    IBL_TRY(ibl_feed_take(context, &source->feed, SIZE_MAX, &front));
    IBL_TRY(status_of(context, WebPGetFeatures(front.data, front.size, &features)));
    source->picture.width = (uint32_t)features.width;
    source->picture.height = (uint32_t)features.height;
    source->picture.has_alpha = features.has_alpha;
    source->is_one_piece = true;
    return ibl_check_image_size(context, source->picture.width, source->picture.height);
}

static ibl_status read_rows(ibl_context *context, ibl_stream *stream, uint32_t count, uint8_t *rows)
{
    const ibl_picture_stream *source = (const ibl_picture_stream *)stream;
    const size_t row_bytes = ibl_picture_row_bytes(source);
    WebPDecoderConfig config;
    if (!WebPInitDecoderConfig(&config))
        return ibl_fail(context, IBL_ERROR_UNSUPPORTED, "libwebp is of another version");
    config.output.colorspace = source->channels == 4 ? MODE_RGBA : MODE_RGB;
    config.output.is_external_memory = 1;
    config.output.u.RGBA.rgba = rows;
    config.output.u.RGBA.stride = (int)row_bytes;
    config.output.u.RGBA.size = count * row_bytes;
    ibl_input file = *source->feed.input;
    file.owned = NULL;
    IBL_TRY(ibl_input_load(context, &file));
    const VP8StatusCode code = WebPDecode(file.bytes, (size_t)file.size, &config);
    ibl_free(context, file.owned);
    return status_of(context, code);
}

static void close_stream(ibl_context *context, ibl_stream *stream)
{
    ibl_free(context, stream);
}

const ibl_picture_codec ibl_webp_codec = {
    sizeof(ibl_picture_stream), start, {read_rows, close_stream}};

ibl_status ibl_encode_webp(ibl_context *context, const ibl_level *image, ibl_buffer *file)
{
    WebPConfig config;
    WebPPicture picture;
    WebPMemoryWriter writer;
    if (!WebPConfigInit(&config) || !WebPConfigLosslessPreset(&config, FASTEST_LOSSLESS) ||
        !WebPPictureInit(&picture))
        return ibl_fail(context, IBL_ERROR_UNSUPPORTED, "libwebp is of another version");
    WebPMemoryWriterInit(&writer);
    config.exact = 1;
    picture.use_argb = 1;
    picture.width = (int)image->width;
    picture.height = (int)image->height;
    picture.writer = WebPMemoryWrite;
    picture.custom_ptr = &writer;
    const ibl_status status =
        WebPPictureImportRGBA(&picture, image->pixels, 4 * picture.width) &&
                WebPEncode(&config, &picture)
            ? ibl_allocate_file(context, writer.size, 0, file)
            : ibl_fail(context, IBL_ERROR_MEMORY, "the WebP encoder failed with error %d",
                       (int)picture.error_code);
    if (status == IBL_OK)
        memcpy(file->data, writer.mem, writer.size);
    WebPMemoryWriterClear(&writer);
    WebPPictureFree(&picture);
    return status;
}
