/* What a core-only build says when it is asked for a format that needs a library. */
#include "format/compression.h"
#include "format/container.h"
#include "format/picture.h"

static ibl_status left_out(ibl_context *context, const char *feature)
{
    return ibl_fail(context, IBL_ERROR_UNSUPPORTED, "this build of iblkit leaves out %s", feature);
}

#pragma GCC diagnostic ignored "-Wunused-parameter"

ibl_status ibl_read_exr(ibl_context *context, ibl_image *image)
{
    return left_out(context, "reading OpenEXR");
}

ibl_status ibl_read_env(ibl_context *context, ibl_image *image)
{
    return left_out(context, "reading .env");
}

ibl_status ibl_read_glb(ibl_context *context, ibl_image *image)
{
    return left_out(context, "reading glTF lights");
}

ibl_status ibl_read_picture(ibl_context *context, ibl_image *image)
{
    return left_out(context, "reading PNG, JPEG and WebP");
}

ibl_status ibl_encode_webp(ibl_context *context, const ibl_level *image, ibl_buffer *file)
{
    return left_out(context, "WebP");
}

ibl_status ibl_zstd_compress(ibl_context *context, ibl_span source, uint8_t *destination,
                             size_t *size)
{
    return left_out(context, "zstd");
}

ibl_status ibl_zstd_decompress(ibl_context *context, ibl_span source, void *destination,
                               size_t size)
{
    return left_out(context, "zstd");
}

ibl_status ibl_zlib_decompress(ibl_context *context, ibl_span source, void *destination,
                               size_t size)
{
    return left_out(context, "zlib");
}
