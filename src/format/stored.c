/* A file as it is stored: its facts, and its levels ready to upload. */
#include "base/texture.h"
#include "format/cube_rows.h"
#include "format/encode.h"
#include "format/row_pass.h"
#include "format/six_images.h"
#include "format/texel_rows.h"

ibl_status ibl_file_inspect(ibl_context *context, const char *path, ibl_file_facts *facts)
{
    ibl_image image;
    const ibl_status status = ibl_image_or_faces_open(context, path, false, &image);
    *facts = image.facts;
    ibl_image_close(context, &image);
    return ibl_name_failure(context, status, path);
}

static void interleave(void *rgba, const ibl_band *band)
{
    float *texel = (float *)rgba + 4 * (size_t)band->first_row * band->width;
    for (uint32_t y = 0; y < band->row_count; y++) {
        const float *red = ibl_band_row(band, 0, y), *green = ibl_band_row(band, 1, y);
        const float *blue = ibl_band_row(band, 2, y);
        for (uint32_t x = 0; x < band->width; x++, texel += 4)
            memcpy(texel, (float[4]){red[x], green[x], blue[x], 1}, sizeof(float[4]));
    }
}

static ibl_status load_rows(ibl_context *context, ibl_image *image, float *rgba)
{
    ibl_rows *rows;
    IBL_TRY(ibl_image_take_rows(context, image, false, &rows));
    if (image->sheet && image->facts.layout == IBL_LAYOUT_CUBE)
        IBL_TRY(ibl_unfold_sheet(context, image->sheet, (ibl_frame){0}, &rows));
    const ibl_status status = ibl_visit_rows(context, rows, 0, rows->height, interleave, rgba);
    rows->destroy(context, rows);
    return status;
}

static ibl_status load_level(ibl_context *context, const ibl_image *image, uint32_t l,
                             ibl_texture *texture)
{
    uint8_t *pixels;
    ibl_status status = ibl_image_read_level(context, image, l, &pixels);
    void *unwanted = pixels;
    if (status == IBL_OK && texture->encoding == ibl_encoding_of_format(image->format)) {
        unwanted = texture->levels[l].pixels;
        texture->levels[l].pixels = pixels;
    } else if (status == IBL_OK) {
        const ibl_texels texels = ibl_image_texels(image, l, pixels);
        status = ibl_decode_texels(context, &texels, texture->levels[l].pixels);
    }
    ibl_free(context, unwanted);
    if (status == IBL_OK && image->converts)
        ibl_convert_rgba(&image->to_rec709, texture->levels[l].pixels,
                         texture->levels[l].size / sizeof(float[4]));
    return status;
}

/* As stored if that is an encoding, in Rec. 709, and no other is wanted, and otherwise as RGBA32F.
 */
static ibl_status load_levels(ibl_context *context, ibl_image *image, ibl_encoding wanted,
                              ibl_texture *texture)
{
    const ibl_file_facts *facts = &image->facts;
    const ibl_encoding own = image->rows || image->converts ? IBL_ENCODING_DEFAULT
                                                            : ibl_encoding_of_format(image->format);
    const ibl_encoding encoding = own && (!wanted || wanted == own) ? own : IBL_ENCODING_RGBA32F;
    IBL_TRY(ibl_texture_alloc(context, facts->layout, encoding, facts->width, facts->height,
                              facts->level_count, texture));
    for (uint32_t l = 0; l < facts->level_count; l++)
        texture->levels[l].roughness = facts->roughness[l];
    if (image->rows)
        return load_rows(context, image, texture->levels[0].pixels);
    for (uint32_t l = 0; l < facts->level_count; l++)
        IBL_TRY(load_level(context, image, l, texture));
    return IBL_OK;
}

static ibl_status load(ibl_context *context, ibl_image *image, ibl_load_options options,
                       ibl_stored *stored)
{
    if (options.rgbd) {
        const ibl_texel_format format = image->format;
        if (image->rows || format.channels != 4 || format.blue_first ||
            (format.kind != IBL_TEXEL_UNORM8 && format.kind != IBL_TEXEL_RGBD))
            return ibl_fail(context, IBL_ERROR_MALFORMED, "RGBD needs one image of 8-bit RGBA");
        image->format = ibl_format_of_encoding(IBL_ENCODING_RGBD);
        ibl_format_name(image->format, image->facts.encoding, sizeof image->facts.encoding);
    }
    stored->facts = image->facts;
    IBL_TRY(load_levels(context, image, options.encoding, &stored->texture));
    stored->harmonics = image->facts.sh;
    if (!image->facts.has_sh && image->facts.layout == IBL_LAYOUT_CUBE)
        IBL_TRY(ibl_project_cube(context, &stored->texture, &stored->harmonics));
    ibl_sh_to_polynomial(&stored->harmonics, &stored->polynomial);
    if (!options.encoding || options.encoding == stored->texture.encoding)
        return IBL_OK;
    ibl_texture floats = stored->texture;
    const ibl_status status =
        ibl_texture_encode(context, &floats, options.encoding, (ibl_frame){0}, &stored->texture);
    ibl_texture_free(context, &floats);
    return status;
}

/* Closes the image, which `status` says was opened or not. */
static ibl_status finish(ibl_context *context, ibl_status status, ibl_image *image,
                         const ibl_load_options *options, ibl_stored *stored)
{
    *stored = (ibl_stored){0};
    if (status == IBL_OK)
        status = load(context, image, options ? *options : (ibl_load_options){0}, stored);
    if (status != IBL_OK)
        ibl_texture_free(context, &stored->texture);
    ibl_image_close(context, image);
    return status;
}

ibl_status ibl_stored_open(ibl_context *context, const char *path, const ibl_load_options *options,
                           ibl_stored *stored)
{
    ibl_image image;
    const ibl_status status = options && options->rgbd
                                  ? ibl_image_open(context, path, &image)
                                  : ibl_image_or_faces_open(context, path, true, &image);
    return ibl_name_failure(context, finish(context, status, &image, options, stored), path);
}

ibl_status ibl_stored_from_bytes(ibl_context *context, const void *bytes, size_t size,
                                 const ibl_load_options *options, ibl_stored *stored)
{
    ibl_image image;
    const ibl_status status = ibl_image_from_bytes(context, bytes, size, &image);
    return finish(context, status, &image, options, stored);
}
