#include "format/container.h"
#include "format/picture_codecs.h"

#include <turbojpeg.h>

/* Every 8x8 block takes at least a bit. */
#define MOST_PIXELS_IN_A_BYTE 512

static ibl_status damaged(ibl_context *context, tjhandle decoder)
{
    return ibl_fail(context, IBL_ERROR_MALFORMED, "the JPEG is truncated or damaged: %s",
                    tjGetErrorStr2(decoder));
}

/* Cameras and editors leave harmless oddities, which are only warnings; so is missing data. */
static bool is_failure(tjhandle decoder, int result)
{
    const char *text = tjGetErrorStr2(decoder);
    return result != 0 && (tjGetErrorCode(decoder) != TJERR_WARNING ||
                           strstr(text, "remature end") || strstr(text, "bad Huffman"));
}

static ibl_status run(ibl_context *context, tjhandle decoder, ibl_span file, ibl_picture *picture)
{
    if (picture->pixels) {
        const int result =
            tjDecompress2(decoder, file.data, file.size, picture->pixels, (int)picture->width, 0,
                          (int)picture->height, TJPF_RGBA, TJFLAG_ACCURATEDCT | TJFLAG_LIMITSCANS);
        return is_failure(decoder, result) ? damaged(context, decoder) : IBL_OK;
    }
    int width = 0, height = 0, subsampling = 0, color_space = 0;
    /* An unusual subsampling is reported as a failure, though the size is set and it decodes. */
    (void)tjDecompressHeader3(decoder, file.data, file.size, &width, &height, &subsampling,
                              &color_space);
    if (width <= 0 || height <= 0)
        return damaged(context, decoder);
    if (color_space == TJCS_CMYK || color_space == TJCS_YCCK)
        return ibl_fail(context, IBL_ERROR_UNSUPPORTED, "CMYK JPEG is not supported");
    picture->width = (uint32_t)width;
    picture->height = (uint32_t)height;
    IBL_TRY(ibl_check_image_size(context, picture->width, picture->height));
    return (uint64_t)picture->width * picture->height / MOST_PIXELS_IN_A_BYTE > file.size
               ? ibl_truncated(context)
               : IBL_OK;
}

ibl_status ibl_jpeg_codec(ibl_context *context, ibl_span file, ibl_picture *picture)
{
    tjhandle decoder = tjInitDecompress();
    if (!decoder)
        return ibl_fail(context, IBL_ERROR_MEMORY, "out of memory in the JPEG decoder");
    const ibl_status status = run(context, decoder, file, picture);
    (void)tjDestroy(decoder);
    return status;
}
