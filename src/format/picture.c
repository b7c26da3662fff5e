#include "format/picture.h"

#include "format/container.h"
#include "format/picture_codecs.h"
#include "format/png_lines.h"

/* Holds the header, unless the picture comes with a great deal of metadata. */
#define USUAL_FRONT (1 << 20)

static ibl_status run_codec(ibl_context *context, ibl_span file, ibl_picture *picture)
{
    switch (ibl_container_of_bytes(file)) {
    case IBL_CONTAINER_PNG:
        return ibl_png_codec(context, file, picture);
    case IBL_CONTAINER_JPEG:
        return ibl_jpeg_codec(context, file, picture);
    case IBL_CONTAINER_WEBP:
        return ibl_webp_codec(context, file, picture);
    default:
        return ibl_fail(context, IBL_ERROR_UNSUPPORTED, "the picture is not PNG, JPEG or WebP");
    }
}

ibl_status ibl_picture_measure(ibl_context *context, ibl_span file, ibl_picture *picture)
{
    *picture = (ibl_picture){.bits = 8};
    IBL_TRY(run_codec(context, file, picture));
    return ibl_check_image_size(context, picture->width, picture->height);
}

/* The picture has been measured. Its depth is 8 or the file's. */
static ibl_status decode(ibl_context *context, ibl_span file, ibl_picture *picture)
{
    picture->pixels =
        ibl_alloc(context, picture->height, ibl_picture_row_bytes(picture) + IBL_PICTURE_ROW_SLACK);
    const ibl_status status =
        picture->pixels ? run_codec(context, file, picture) : IBL_ERROR_MEMORY;
    if (status != IBL_OK) {
        ibl_free(context, picture->pixels);
        picture->pixels = NULL;
    }
    return status;
}

ibl_status ibl_picture_decode(ibl_context *context, ibl_span file, ibl_picture *picture)
{
    IBL_TRY(ibl_picture_measure(context, file, picture));
    picture->bits = 8;
    return decode(context, file, picture);
}

static ibl_status decode_image(ibl_context *context, const ibl_image *image, uint32_t level,
                               uint8_t **pixels)
{
    (void)level;
    ibl_picture picture = {image->facts.width, image->facts.height,
                           image->format.kind == IBL_TEXEL_UNORM16 ? 16 : 8, true, NULL};
    ibl_buffer file = {NULL, (size_t)image->input.size};
    ibl_status status =
        ibl_image_read_part(context, image, (ibl_extent){0, image->input.size}, &file.data);
    if (status == IBL_OK && image->facts.container == IBL_CONTAINER_PNG)
        ibl_png_join_data(file);
    if (status == IBL_OK)
        status = decode(context, (ibl_span){file.data, file.size}, &picture);
    ibl_buffer_free(context, &file);
    *pixels = picture.pixels;
    return status;
}

static ibl_status measure_front(ibl_context *context, const ibl_image *image, uint64_t size,
                                ibl_picture *picture)
{
    uint8_t *front;
    ibl_status status = ibl_image_read_part(context, image, (ibl_extent){0, size}, &front);
    if (status == IBL_OK)
        status = ibl_picture_measure(context, (ibl_span){front, (size_t)size}, picture);
    ibl_free(context, front);
    return status;
}

ibl_status ibl_read_picture(ibl_context *context, ibl_image *image)
{
    ibl_picture picture;
    if (image->input.size <= USUAL_FRONT ||
        measure_front(context, image, USUAL_FRONT, &picture) != IBL_OK)
        IBL_TRY(measure_front(context, image, image->input.size, &picture));
    image->format = (ibl_texel_format){picture.bits == 16 ? IBL_TEXEL_UNORM16 : IBL_TEXEL_UNORM8,
                                       .channels = 4, .srgb = true};
    image->unpack = decode_image;
    return ibl_image_set_shape(context, image, picture.width, picture.height, 1, 1);
}
