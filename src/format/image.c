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
           ibl_image_stored_rows(image, level);
}

ibl_status ibl_image_place_face(ibl_context *context, ibl_image *image, uint32_t level,
                                uint32_t face, uint64_t size, uint64_t *offset)
{
    image->stored[level][face] = (ibl_extent){*offset, size};
    *offset += size;
    return ibl_extent_fits(image->stored[level][face], image->input.size) ? IBL_OK
                                                                          : ibl_truncated(context);
}

ibl_status ibl_image_read_part(ibl_context *context, const ibl_image *image, ibl_extent part,
                               uint8_t **bytes)
{
    *bytes = NULL;
    if (!ibl_extent_fits(part, image->input.size))
        return ibl_truncated(context);
    const size_t size = (size_t)IBL_MIN(part.size, SIZE_MAX);
    *bytes = ibl_alloc(context, size, 1);
    return *bytes ? ibl_input_read(context, &image->input, part.offset, size, *bytes)
                  : IBL_ERROR_MEMORY;
}

ibl_texels ibl_image_texels(const ibl_image *image, uint32_t level, const uint8_t *pixels)
{
    return ibl_packed_texels(image->format, ibl_level_side(image->facts.width, level),
                             ibl_level_side(image->facts.height, level), ibl_image_faces(image),
                             pixels);
}

uint8_t *ibl_image_alloc_level(ibl_context *context, const ibl_image *image, uint32_t level)
{
    return ibl_alloc(context, ibl_image_faces(image),
                     (size_t)IBL_MIN(ibl_image_face_bytes(image, level), SIZE_MAX));
}

static ibl_status read_plain_level(ibl_context *context, const ibl_image *image, uint32_t level,
                                   uint8_t **pixels)
{
    uint8_t *next = *pixels = ibl_image_alloc_level(context, image, level);
    if (!next)
        return IBL_ERROR_MEMORY;
    const size_t size = (size_t)ibl_image_face_bytes(image, level);
    for (uint32_t face = 0; face < ibl_image_faces(image); face++) {
        const ibl_extent stored = image->stored[level][face];
        const uint32_t pieces =
            stored.size == size ? 1 : ibl_image_stored_rows(image, level); /* if padded */
        for (uint32_t i = 0; i < pieces; i++, next += size / pieces)
            IBL_TRY(ibl_input_read(context, &image->input,
                                   stored.offset + i * (stored.size / pieces), size / pieces,
                                   next));
    }
    return IBL_OK;
}

static ibl_status read_whole_stream(ibl_context *context, const ibl_image *image, uint32_t level,
                                    uint8_t **pixels)
{
    if (!(*pixels = ibl_image_alloc_level(context, image, level)))
        return IBL_ERROR_MEMORY;
    ibl_stream *stream;
    IBL_TRY(image->open_stream(context, image, level, &stream));
    const ibl_status status = stream->read(
        context, stream, ibl_image_faces(image) * ibl_image_stored_rows(image, level), *pixels);
    stream->close(context, stream);
    return status;
}

static void swap_rows(uint8_t *restrict first, uint8_t *restrict second, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        const uint8_t swapped = first[i];
        first[i] = second[i];
        second[i] = swapped;
    }
}

ibl_status ibl_image_read_level(ibl_context *context, const ibl_image *image, uint32_t level,
                                uint8_t **pixels)
{
    *pixels = NULL;
    const size_t rows = ibl_image_stored_rows(image, level);
    if (image->bottom_up && rows != ibl_level_side(image->facts.height, level))
        return ibl_fail(context, IBL_ERROR_UNSUPPORTED, "bottom-up BC6H is not supported");
    IBL_TRY((image->unpack        ? image->unpack
             : image->open_stream ? read_whole_stream
                                  : read_plain_level)(context, image, level, pixels));
    const size_t row_bytes = (size_t)ibl_image_face_bytes(image, level) / rows;
    for (size_t face = 0; image->bottom_up && face < ibl_image_faces(image); face++)
        for (size_t y = 0; y < rows / 2; y++)
            swap_rows(*pixels + (face * rows + y) * row_bytes,
                      *pixels + (face * rows + rows - 1 - y) * row_bytes, row_bytes);
    return IBL_OK;
}

void ibl_image_use_texels(ibl_image *image, const uint8_t *pixels)
{
    const size_t size = (size_t)ibl_image_face_bytes(image, 0);
    image->input = ibl_input_borrow(pixels, ibl_image_faces(image) * size);
    image->open_stream = NULL;
    for (size_t face = 0; face < 6; face++)
        image->stored[0][face] = (ibl_extent){face * size, size};
}

static ibl_status hold_level(ibl_context *context, ibl_image *image)
{
    uint8_t *pixels;
    const ibl_status status = ibl_image_read_level(context, image, 0, &pixels);
    if (status != IBL_OK) {
        ibl_free(context, pixels);
        return status;
    }
    ibl_input_close(context, &image->input);
    ibl_image_use_texels(image, pixels);
    image->input.owned = pixels;
    return IBL_OK;
}

ibl_status ibl_image_take_rows(ibl_context *context, ibl_image *image, bool at_once,
                               ibl_rows **rows)
{
    *rows = image->rows;
    image->rows = NULL;
    if (*rows)
        return IBL_OK;
    if (image->can_drop_alpha)
        image->format.channels = 3;
    if (image->unpack || image->bottom_up ||
        (image->open_stream && (at_once || image->is_one_piece)))
        IBL_TRY(hold_level(context, image));
    return ibl_rows_from_image(context, image, rows);
}
