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

ibl_status ibl_webp_codec(ibl_context *context, ibl_span file, ibl_picture *picture)
{
    WebPDecoderConfig config;
    if (!WebPInitDecoderConfig(&config))
        return ibl_fail(context, IBL_ERROR_UNSUPPORTED, "libwebp is of another version");
    if (!picture->pixels) {
        IBL_TRY(status_of(context, WebPGetFeatures(file.data, file.size, &config.input)));
        picture->width = (uint32_t)config.input.width;
        picture->height = (uint32_t)config.input.height;
        picture->has_alpha = config.input.has_alpha;
        return IBL_OK;
    }
    config.output.colorspace = MODE_RGBA;
    config.output.is_external_memory = 1;
    config.output.u.RGBA = (WebPRGBABuffer){picture->pixels, 4 * (int)picture->width,
                                            (size_t)4 * picture->width * picture->height};
    return status_of(context, WebPDecode(file.data, file.size, &config));
}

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
