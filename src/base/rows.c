#include "base/rows.h"

#include "iblkit/environment.h"

ibl_status ibl_band_alloc(ibl_context *context, uint32_t width, uint32_t row_count, ibl_band *band)
{
    const size_t stride = ibl_band_stride(width);
    const size_t plane = stride * row_count;
    float *floats = ibl_alloc_zeroed(context, 3 * plane, sizeof *floats);
    if (!floats)
        return IBL_ERROR_MEMORY;
    *band = (ibl_band){0, row_count, width, stride, {floats, floats + plane, floats + 2 * plane}};
    return IBL_OK;
}

void ibl_rows_drop_cursor(ibl_context *context, const ibl_rows *rows, void *cursor)
{
    if (cursor && rows->drop_cursor)
        rows->drop_cursor(context, cursor);
    else
        ibl_free(context, cursor);
}

ibl_status ibl_check_image_size(ibl_context *context, uint64_t width, uint64_t height)
{
    if (width == 0 || height == 0)
        return ibl_fail(context, IBL_ERROR_MALFORMED, "the image has no pixels");
    if (width > IBL_MAX_IMAGE_SIDE || height > IBL_MAX_IMAGE_SIDE ||
        width * height > IBL_MAX_IMAGE_PIXELS)
        return ibl_fail(context, IBL_ERROR_LIMIT,
                        "%.0fx%.0f is too large: the limit is 32768x16384 pixels in all, and %d "
                        "on a side",
                        (double)width, (double)height, IBL_MAX_IMAGE_SIDE);
    return IBL_OK;
}

typedef struct pixel_rows {
    ibl_rows rows;
    const float *pixels;
    uint32_t channels;
    void *owned;
} pixel_rows;

static inline void split_channels(const float *restrict pixels, size_t channels, size_t width,
                                  float *restrict red, float *restrict green, float *restrict blue)
{
    for (size_t x = 0; x < width; x++) {
        red[x] = pixels[channels * x];
        green[x] = pixels[channels * x + 1];
        blue[x] = pixels[channels * x + 2];
    }
}

static ibl_status read_pixels(ibl_context *context, ibl_rows *rows, void **cursor,
                              const ibl_band *band)
{
    (void)context;
    (void)cursor;
    const pixel_rows *image = (const pixel_rows *)rows;
    for (uint32_t y = 0; y < band->row_count; y++) {
        const float *row =
            image->pixels + (size_t)(band->first_row + y) * rows->width * image->channels;
        float *red = ibl_band_row(band, 0, y), *green = ibl_band_row(band, 1, y);
        float *blue = ibl_band_row(band, 2, y);
        /* A constant stride lets the compiler vectorise. */
        if (image->channels == 4)
            split_channels(row, 4, rows->width, red, green, blue);
        else
            split_channels(row, 3, rows->width, red, green, blue);
    }
    return IBL_OK;
}

static void destroy_pixels(ibl_context *context, ibl_rows *rows)
{
    ibl_free(context, ((pixel_rows *)rows)->owned);
    ibl_free(context, rows);
}

ibl_status ibl_rows_from_pixels(ibl_context *context, const float *pixels, uint32_t width,
                                uint32_t height, uint32_t channels, void *owned, ibl_rows **rows)
{
    pixel_rows *image = ibl_alloc(context, 1, sizeof *image);
    if (!image) {
        ibl_free(context, owned);
        return IBL_ERROR_MEMORY;
    }
    *image = (pixel_rows){
        .rows = {.width = width, .height = height, .read = read_pixels, .destroy = destroy_pixels},
        .pixels = pixels,
        .channels = channels,
        .owned = owned,
    };
    *rows = &image->rows;
    return IBL_OK;
}
