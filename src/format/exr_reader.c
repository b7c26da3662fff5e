/* OpenEXR as rows. Each thread opens the file for itself and decodes its own chunks. */
#include "format/container.h"
#include "format/exr.h"
#include "format/exr_lines.h"
#include "format/primaries.h"

#include <stdio.h>

#define ROOMY_TILE ((int64_t)2048 * 2048)

typedef struct exr_rows {
    ibl_rows rows;
    ibl_input input;
    ibl_exr_header header;
    ibl_exr_window data; /* relative to the image */
    bool converts;
    ibl_matrix to_rec709;
} exr_rows;

typedef struct exr_cursor {
    ibl_context *context;
    const exr_rows *exr;
    ibl_exr_file *file;
    ibl_exr_chunk chunk;
    ibl_band data_row; /* if the data reaches past the image's sides */
} exr_cursor;

static bool read_source(const void *user, uint64_t offset, size_t size, void *destination)
{
    const exr_cursor *cursor = user;
    return ibl_input_read(cursor->context, &cursor->exr->input, offset, size, destination) ==
           IBL_OK;
}

static ibl_exr_source source_of(const exr_cursor *cursor)
{
    return (ibl_exr_source){read_source, cursor, cursor->exr->input.size};
}

/* Reads the data's rows from `first` into `band`, at row `y` and column `x`. */
static ibl_status read_data(exr_cursor *cursor, int64_t first, int64_t count, const ibl_band *band,
                            int64_t x, int64_t y)
{
    ibl_exr_rows wanted = {(uint32_t)first, (uint32_t)count, {0}, band->stride};
    for (int c = 0; c < 3; c++)
        wanted.planes[c] = ibl_band_row(band, c, (uint32_t)y) + x;
    const exr_rows *exr = cursor->exr;
    if (exr->header.lines.rows)
        return ibl_exr_read_lines(cursor->context, &exr->input, &exr->header, &cursor->chunk,
                                  &wanted);
    const ibl_exr_source source = source_of(cursor);
    char cause[IBL_EXR_CAUSE_SIZE];
    const ibl_status status = ibl_exr_read(&source, &cursor->file, &wanted, cause);
    return status == IBL_OK ? IBL_OK : ibl_fail(cursor->context, status, "%s", cause);
}

/* The image is the display window: black where there is no data, and without what lies outside. */
static ibl_status read_windowed(exr_cursor *cursor, const ibl_band *band)
{
    const ibl_exr_window *data = &cursor->exr->data;
    const int64_t first_row = band->first_row, width = band->width;
    const int64_t top = IBL_MAX(first_row, data->y), left = IBL_MAX(data->x, 0);
    const int64_t bottom = IBL_MIN(first_row + band->row_count, data->y + data->height);
    const int64_t right = IBL_MIN(width, data->x + data->width);
    if (bottom - top != band->row_count || right - left != width)
        for (int c = 0; c < 3; c++)
            memset(band->planes[c], 0, band->row_count * band->stride * sizeof(float));
    if (top >= bottom || left >= right)
        return IBL_OK;
    if (right - left == data->width)
        return read_data(cursor, top - data->y, bottom - top, band, left, top - first_row);
    if (!cursor->data_row.planes[0])
        IBL_TRY(ibl_band_alloc(cursor->context, (uint32_t)data->width, 1, &cursor->data_row));
    for (int64_t y = top; y < bottom; y++) {
        IBL_TRY(read_data(cursor, y - data->y, 1, &cursor->data_row, 0, 0));
        for (int c = 0; c < 3; c++)
            memcpy(ibl_band_row(band, c, (uint32_t)(y - first_row)) + left,
                   cursor->data_row.planes[c] + (left - data->x),
                   (size_t)(right - left) * sizeof(float));
    }
    return IBL_OK;
}

static ibl_status read_band(ibl_context *context, ibl_rows *rows, void **cursor,
                            const ibl_band *band)
{
    if (!*cursor && !(*cursor = ibl_alloc_zeroed(context, 1, sizeof(exr_cursor))))
        return IBL_ERROR_MEMORY;
    exr_cursor *own = *cursor;
    own->context = context;
    own->exr = (const exr_rows *)rows;
    IBL_TRY(read_windowed(own, band));
    if (own->exr->converts)
        ibl_convert_band(&own->exr->to_rec709, band);
    return IBL_OK;
}

static void drop_cursor(ibl_context *context, void *data)
{
    exr_cursor *cursor = data;
    ibl_exr_close(cursor->file);
    ibl_free(context, cursor->chunk.bytes);
    ibl_free(context, cursor->data_row.planes[0]);
    ibl_free(context, cursor);
}

static void destroy(ibl_context *context, ibl_rows *rows)
{
    ibl_input_close(context, &((exr_rows *)rows)->input);
    ibl_free(context, rows);
}

static ibl_status place_windows(ibl_context *context, const ibl_exr_header *header, exr_rows *exr)
{
    const ibl_exr_window data = header->data;
    /* An environment map is its data window, and so is data that was merely moved. */
    const bool is_whole = header->map != IBL_EXR_PLAIN || (data.width == header->display.width &&
                                                           data.height == header->display.height);
    const ibl_exr_window shown = is_whole ? data : header->display;
    IBL_TRY(ibl_check_image_size(context, (uint64_t)IBL_MAX(data.width, 0),
                                 (uint64_t)IBL_MAX(data.height, 0)));
    IBL_TRY(ibl_check_image_size(context, (uint64_t)IBL_MAX(shown.width, 0),
                                 (uint64_t)IBL_MAX(shown.height, 0)));
    /* The library allocates a whole tile, however little of it the image covers. */
    if ((uint64_t)header->tile_width * header->chunk_rows >
        (uint64_t)IBL_MAX(data.width * data.height, ROOMY_TILE))
        return ibl_fail(context, IBL_ERROR_LIMIT,
                        "its tiles of %ux%u are larger than both the image and 2048x2048",
                        header->tile_width, header->chunk_rows);
    /* Each chunk has an offset and a prefix, whatever its content. */
    const uint32_t chunk_rows = (uint32_t)IBL_MIN(IBL_MAX(header->chunk_rows, 1), data.height);
    if ((uint64_t)data.height / chunk_rows * 16 > exr->input.size)
        return ibl_truncated(context);
    exr->data = (ibl_exr_window){data.x - shown.x, data.y - shown.y, data.width, data.height};
    exr->rows.width = (uint32_t)shown.width;
    exr->rows.height = (uint32_t)shown.height;
    exr->rows.chunk_rows = chunk_rows;
    return IBL_OK;
}

static ibl_status describe_map(ibl_context *context, ibl_exr_map map, ibl_image *image)
{
    const uint32_t width = image->rows->width, height = image->rows->height;
    if (map == IBL_EXR_CUBE) {
        if (height != 6 * width)
            return ibl_fail(context, IBL_ERROR_MALFORMED,
                            "it is marked as a cube map, but %ux%u is not six squares", width,
                            height);
        image->sheet = &ibl_exr_cube_sheet;
        image->facts.frame = IBL_FRAME_EXR;
        return ibl_image_set_shape(context, image, width, width, 6, 1);
    }
    IBL_TRY(ibl_image_set_shape(context, image, width, height, 1, 1));
    if (map == IBL_EXR_LATLONG)
        image->facts.layout = IBL_LAYOUT_PANORAMA;
    if (map == IBL_EXR_ATLAS)
        ibl_image_mark_atlas(image);
    return IBL_OK;
}

ibl_status ibl_read_exr(ibl_context *context, ibl_image *image)
{
    exr_rows *exr = ibl_alloc(context, 1, sizeof *exr);
    if (!exr)
        return IBL_ERROR_MEMORY;
    *exr = (exr_rows){.rows = {.read = read_band, .drop_cursor = drop_cursor, .destroy = destroy},
                      .input = image->input};
    image->input = ibl_input_borrow(NULL, 0);
    image->rows = &exr->rows;

    const exr_cursor cursor = {.context = context, .exr = exr};
    const ibl_exr_source source = source_of(&cursor);
    const ibl_exr_header *header = &exr->header;
    char cause[IBL_EXR_CAUSE_SIZE];
    const ibl_status status = ibl_exr_describe(&source, &exr->header, cause);
    if (status != IBL_OK)
        return ibl_fail(context, status, "%s", cause);
    IBL_TRY(place_windows(context, header, exr));
    if (header->has_chromaticities) {
        if (!ibl_matrix_to_rec709(header->chromaticities, &exr->to_rec709))
            return ibl_fail(context, IBL_ERROR_MALFORMED,
                            "its chromaticities make no colour space");
        exr->converts = !ibl_matrix_is_identity(&exr->to_rec709);
    }
    (void)snprintf(image->facts.encoding, sizeof image->facts.encoding, "%s", header->encoding);
    return describe_map(context, header->map, image);
}
