#include "format/image.h"

#include "format/container.h"
#include "format/picture.h"
#include "format/texel_rows.h"

static ibl_status read_header(ibl_context *context, ibl_image *image)
{
    if (image->input.size == 0)
        return ibl_fail(context, IBL_ERROR_MALFORMED, "the file is empty");
    uint8_t start[IBL_SIGNATURE_BYTES];
    const size_t size = (size_t)IBL_MIN(image->input.size, sizeof start);
    IBL_TRY(ibl_input_read(context, &image->input, 0, size, start));
    image->facts.container = ibl_container_of_bytes((ibl_span){start, size});
    if (image->facts.container == IBL_CONTAINER_UNKNOWN)
        return ibl_fail(context, IBL_ERROR_UNSUPPORTED,
                        "not an image: its content is not Radiance, OpenEXR, KTX, DDS, .env, PNG, "
                        "JPEG or WebP");
    const ibl_container_traits *traits = &ibl_containers[image->facts.container];
    if (!traits->streams)
        IBL_TRY(ibl_input_load(context, &image->input));
    IBL_TRY(traits->read(context, image));
    if (!image->rows)
        ibl_format_name(image->format, image->facts.encoding, sizeof image->facts.encoding);
    return IBL_OK;
}

static ibl_status open_input(ibl_context *context, ibl_status status, ibl_input input,
                             ibl_image *image)
{
    *image = (ibl_image){.facts = {.exposure = 1}, .input = input};
    if (status == IBL_OK)
        status = read_header(context, image);
    if (status != IBL_OK)
        ibl_image_close(context, image);
    return status;
}

ibl_status ibl_image_open(ibl_context *context, const char *path, ibl_image *image)
{
    ibl_input input;
    const ibl_status status = ibl_input_open(context, path, &input);
    return open_input(context, status, input, image);
}

ibl_status ibl_image_from_bytes(ibl_context *context, const void *bytes, size_t size,
                                ibl_image *image)
{
    return open_input(context, IBL_OK, ibl_input_borrow(bytes, bytes ? size : 0), image);
}

void ibl_image_close(ibl_context *context, ibl_image *image)
{
    ibl_input_close(context, &image->input);
    if (image->rows)
        image->rows->destroy(context, image->rows);
    image->rows = NULL;
}

ibl_status ibl_image_set_shape(ibl_context *context, ibl_image *image, uint32_t width,
                               uint32_t height, uint32_t faces, uint32_t level_count)
{
    if (faces != 1 && faces != 6)
        return ibl_fail(context, IBL_ERROR_MALFORMED, "it has %u faces, not 1 or 6", faces);
    if (faces == 6 && width != height)
        return ibl_fail(context, IBL_ERROR_MALFORMED, "its faces are %ux%u, not square", width,
                        height);
    IBL_TRY(ibl_check_image_size(context, width, (uint64_t)height * faces));
    if (level_count < 1 || level_count > IBL_MAX_LEVELS ||
        IBL_MAX(width, height) >> (level_count - 1) == 0)
        return ibl_fail(context, IBL_ERROR_MALFORMED, "%ux%u cannot have %u levels", width, height,
                        level_count);
    image->facts.layout = faces == 6 ? IBL_LAYOUT_CUBE : ibl_layout_of_shape(width, height);
    image->facts.width = width;
    image->facts.height = height;
    image->facts.level_count = level_count;
    return IBL_OK;
}

/* The largest block of three.js's cubeUV atlas. */
static const ibl_sheet atlas_sheet = {
    3, 4, {{0, 3, 1, 0}, {0, 2, 1, 0}, {1, 3, 1, 0}, {1, 2, 1, 0}, {2, 3, 1, 0}, {2, 2, 1, 0}}, 1};

void ibl_image_mark_atlas(ibl_image *image)
{
    if (image->facts.height < 16 || image->facts.height / 4 * 3 > image->facts.width)
        return;
    image->facts.layout = IBL_LAYOUT_FLAT;
    image->sheet = &atlas_sheet;
}

uint64_t ibl_image_face_bytes(const ibl_image *image, uint32_t level)
{
    return (uint64_t)ibl_row_bytes(image->format, ibl_level_side(image->facts.width, level)) *
           ibl_row_count(image->format, ibl_level_side(image->facts.height, level));
}

ibl_status ibl_image_level(ibl_context *context, const ibl_image *image, uint32_t level,
                           ibl_texels *texels, void **owned)
{
    const uint32_t width = ibl_level_side(image->facts.width, level);
    const uint32_t height = ibl_level_side(image->facts.height, level);
    const uint32_t faces = ibl_image_faces(image), rows = ibl_row_count(image->format, height);
    *owned = NULL;
    if (image->unpack) {
        *owned = ibl_alloc(context, (size_t)faces * rows, ibl_row_bytes(image->format, width));
        if (!*owned)
            return IBL_ERROR_MEMORY;
        *texels = ibl_packed_texels(image->format, width, height, faces, *owned);
        IBL_TRY(image->unpack(context, image, level, *owned));
    } else {
        *texels = (ibl_texels){image->format,
                               width,
                               height,
                               faces,
                               (ptrdiff_t)(image->stored[level][0].size / rows),
                               {0}};
        for (uint32_t face = 0; face < faces; face++)
            texels->faces[face] = image->stored[level][face].data;
    }
    if (!image->bottom_up)
        return IBL_OK;
    if (rows != height)
        return ibl_fail(context, IBL_ERROR_UNSUPPORTED, "bottom-up BC6H is not supported");
    for (uint32_t face = 0; face < faces; face++)
        texels->faces[face] += (rows - 1) * (size_t)texels->row_bytes;
    texels->row_bytes = -texels->row_bytes;
    return IBL_OK;
}

ibl_status ibl_image_take_rows(ibl_context *context, ibl_image *image, ibl_rows **rows)
{
    *rows = image->rows;
    image->rows = NULL;
    if (*rows)
        return IBL_OK;
    ibl_texels texels;
    void *owned;
    const ibl_status status = ibl_image_level(context, image, 0, &texels, &owned);
    if (status != IBL_OK) {
        ibl_free(context, owned);
        return status;
    }
    if (!owned) { /* the texels lie in the file's own bytes */
        owned = image->input.owned;
        image->input.owned = NULL;
    }
    return ibl_rows_from_texels(context, &texels, owned, rows);
}
