/* resave INPUT KIND OUTPUT saves a panorama as other programs do, with each format's own library.
 */
#include "format/exr_samples.h"
#include "iblkit/iblkit.h"

#include <png.h>
#include <stdio.h>
#include <string.h>
#include <webp/encode.h>

#include <jpeglib.h>

#define QUALITY 90

static bool write_png(const ibl_level *image, const char *path)
{
    uint8_t *pixels = image->pixels;
    for (size_t i = 0; i < image->size / 4; i++)
        memmove(pixels + 3 * i, pixels + 4 * i, 3);
    png_image png = {.version = PNG_IMAGE_VERSION,
                     .width = image->width,
                     .height = image->height,
                     .format = PNG_FORMAT_RGB};
    return png_image_write_to_file(&png, path, 0, pixels, 0, NULL);
}

static bool write_jpeg(const ibl_level *image, FILE *file)
{
    struct jpeg_error_mgr errors;
    struct jpeg_compress_struct encoder = {.err = jpeg_std_error(&errors)};
    jpeg_create_compress(&encoder);
    jpeg_stdio_dest(&encoder, file);
    encoder.image_width = image->width;
    encoder.image_height = image->height;
    encoder.input_components = 4;
    encoder.in_color_space = JCS_EXT_RGBA;
    jpeg_set_defaults(&encoder);
    jpeg_set_quality(&encoder, QUALITY, TRUE);
    jpeg_start_compress(&encoder, TRUE);
    for (size_t y = 0; y < image->height; y++)
        (void)jpeg_write_scanlines(&encoder,
                                   &(JSAMPROW){(JSAMPROW)image->pixels + 4 * y * image->width}, 1);
    jpeg_finish_compress(&encoder);
    jpeg_destroy_compress(&encoder);
    return true;
}

static int put_webp_bytes(const uint8_t *bytes, size_t size, const WebPPicture *picture)
{
    return fwrite(bytes, 1, size, picture->custom_ptr) == size;
}

/* WebP ends one pixel short of 16k. */
static bool write_webp(const ibl_level *image, bool lossless, FILE *file)
{
    WebPConfig config;
    WebPPicture picture;
    if (!WebPConfigInit(&config) || !WebPPictureInit(&picture))
        return false;
    config.method = 0;
    config.quality = lossless ? 0 : QUALITY;
    config.lossless = picture.use_argb = lossless;
    picture.width = image->width > WEBP_MAX_DIMENSION ? WEBP_MAX_DIMENSION : (int)image->width;
    picture.height = (int)image->height;
    picture.writer = put_webp_bytes;
    picture.custom_ptr = file;
    const bool written = WebPPictureImportRGBA(&picture, image->pixels, 4 * (int)image->width) &&
                         WebPEncode(&config, &picture);
    WebPPictureFree(&picture);
    return written;
}

static bool write_kind(const ibl_level *image, const char *kind, const char *path)
{
    if (strncmp(kind, "exr-", 4) == 0) {
        write_exr_sample(path, image,
                         &(exr_recipe){.codec = strstr(kind, "dwab") ? EXR_DWAB : EXR_PIZ,
                                       .half = !strstr(kind, "float")});
        return true;
    }
    if (strcmp(kind, "png") == 0)
        return write_png(image, path);
    FILE *file = fopen(path, "wb");
    if (!file)
        return false;
    const bool written = strcmp(kind, "jpeg") == 0
                             ? write_jpeg(image, file)
                             : write_webp(image, strstr(kind, "lossless") != NULL, file);
    return fclose(file) == 0 && written;
}

int main(int argc, char **argv)
{
    ibl_context *context;
    if (argc != 4 || ibl_context_create(NULL, &context) != IBL_OK) {
        (void)fputs("usage: resave INPUT exr-piz|exr-piz-float|exr-dwab|png|jpeg|webp|"
                    "webp-lossless OUTPUT\n",
                    stderr);
        return 2;
    }
    const ibl_load_options options = {
        .encoding = strncmp(argv[2], "exr-", 4) ? IBL_ENCODING_RGBA8_SRGB : IBL_ENCODING_RGBA32F};
    ibl_stored stored;
    const bool loaded = ibl_stored_open(context, argv[1], &options, &stored) == IBL_OK;
    const bool written = loaded && write_kind(&stored.texture.levels[0], argv[2], argv[3]);
    if (!written)
        (void)fprintf(stderr, "%s\n", loaded ? "cannot write" : ibl_context_message(context));
    ibl_texture_free(context, &stored.texture);
    ibl_context_destroy(context);
    return !written;
}
