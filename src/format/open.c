/* From a file, its bytes or plain pixels to an environment in the standard frame. */
#include "format/cross_check.h"
#include "format/cube_rows.h"
#include "format/six_images.h"
#include "sphere/environment.h"

static ibl_status refuse_shape(ibl_context *context, uint32_t width, uint32_t height)
{
    if (width == height)
        return ibl_fail(
            context, IBL_ERROR_UNSUPPORTED,
            "%ux%u is no known layout: a square image needs the octahedral layout to be "
            "named, or must be one of six faces named _px, _nx and so on",
            width, height);
    return ibl_fail(context, IBL_ERROR_UNSUPPORTED,
                    "%ux%u is no known layout: a panorama is 2:1, a cross 4:3 or 3:4, and a strip "
                    "6:1 or 1:6; name the panorama layout to use any shape",
                    width, height);
}

static bool can_be(const ibl_file_facts *facts, ibl_layout layout)
{
    if (facts->layout == IBL_LAYOUT_CUBE)
        return false;
    if (layout == IBL_LAYOUT_OCTAHEDRAL)
        return facts->width == facts->height;
    return layout == IBL_LAYOUT_PANORAMA ||
           layout == ibl_layout_of_shape(facts->width, facts->height);
}

/* Gives a grid's layout, and for a cube the sheet that its rows form. */
static ibl_status choose_layout(ibl_context *context, const ibl_image *image, ibl_layout *layout,
                                const ibl_sheet **sheet)
{
    const ibl_file_facts *facts = &image->facts;
    const bool is_cube = facts->layout == IBL_LAYOUT_CUBE;
    if (*layout == IBL_LAYOUT_FLAT || (unsigned)*layout > IBL_LAYOUT_VERTICAL_STRIP)
        return ibl_fail(context, IBL_ERROR_ARGUMENT, "%s is not an environment",
                        ibl_layout_phrase(*layout));
    *sheet = image->sheet
                 ? image->sheet
                 : ibl_sheet_of_layout(is_cube ? IBL_LAYOUT_VERTICAL_STRIP : facts->layout);
    if (*layout == IBL_LAYOUT_AUTO)
        *layout = *sheet ? IBL_LAYOUT_CUBE : facts->layout;
    if (*layout == IBL_LAYOUT_FLAT)
        return refuse_shape(context, facts->width, facts->height);
    if (*layout == IBL_LAYOUT_CUBE && *sheet)
        return IBL_OK;
    if (!can_be(facts, *layout))
        return ibl_fail(context, IBL_ERROR_MALFORMED, "%s of %ux%u cannot be read as %s",
                        is_cube ? "a cube" : "an image", facts->width, facts->height,
                        ibl_layout_phrase(*layout));
    *sheet = ibl_sheet_of_layout(*layout);
    if (*sheet)
        *layout = IBL_LAYOUT_CUBE;
    return IBL_OK;
}

static ibl_status wrap_image(ibl_context *context, ibl_image *image, const char *name,
                             const ibl_environment_options *options, ibl_environment **environment)
{
    ibl_layout layout = options ? options->layout : IBL_LAYOUT_AUTO;
    const ibl_sheet *sheet = NULL;
    const bool is_guessed_cross =
        layout == IBL_LAYOUT_AUTO && (image->facts.layout == IBL_LAYOUT_HORIZONTAL_CROSS ||
                                      image->facts.layout == IBL_LAYOUT_VERTICAL_CROSS);
    ibl_rows *rows;
    IBL_TRY(choose_layout(context, image, &layout, &sheet));
    IBL_TRY(ibl_image_take_rows(context, image, sheet && sheet->columns > 1, &rows));
    const ibl_status status = is_guessed_cross ? ibl_check_cross(context, sheet, rows) : IBL_OK;
    if (status != IBL_OK) {
        rows->destroy(context, rows);
        return status;
    }
    if (sheet)
        IBL_TRY(ibl_unfold_sheet(context, sheet, image->facts.frame, &rows));
    return ibl_environment_from_rows(context, rows, layout, name, options, environment);
}

/* Closes the image, which `status` says was opened or not. */
static ibl_status finish(ibl_context *context, ibl_status status, ibl_image *image,
                         const char *name, const ibl_environment_options *options,
                         ibl_environment **environment)
{
    *environment = NULL;
    if (status == IBL_OK)
        status = wrap_image(context, image, name, options, environment);
    ibl_image_close(context, image);
    return ibl_name_failure(context, status, name);
}

ibl_status ibl_environment_open(ibl_context *context, const char *path,
                                const ibl_environment_options *options,
                                ibl_environment **environment)
{
    const ibl_layout layout = options ? options->layout : IBL_LAYOUT_AUTO;
    ibl_image image;
    const ibl_status status = layout == IBL_LAYOUT_AUTO || layout == IBL_LAYOUT_CUBE
                                  ? ibl_image_or_faces_open(context, path, true, &image)
                                  : ibl_image_open(context, path, &image);
    return finish(context, status, &image, path, options, environment);
}

ibl_status ibl_environment_from_bytes(ibl_context *context, const void *bytes, size_t size,
                                      const ibl_environment_options *options,
                                      ibl_environment **environment)
{
    ibl_image image;
    const ibl_status status = ibl_image_from_bytes(context, bytes, size, &image);
    return finish(context, status, &image, NULL, options, environment);
}

ibl_status ibl_environment_from_pixels(ibl_context *context, const float *pixels, uint32_t width,
                                       uint32_t height, uint32_t channels,
                                       const ibl_environment_options *options,
                                       ibl_environment **environment)
{
    ibl_image image = {.input = ibl_input_borrow(NULL, 0)};
    ibl_status status =
        pixels && (channels == 3 || channels == 4)
            ? ibl_image_set_shape(context, &image, width, height, 1, 1)
            : ibl_fail(context, IBL_ERROR_ARGUMENT, "pixels of 3 or 4 channels are needed");
    if (status == IBL_OK)
        status = ibl_rows_from_pixels(context, pixels, width, height, channels, NULL, &image.rows);
    return finish(context, status, &image, NULL, options, environment);
}
