/* Scanlines have no index, so whichever thread first needs one measures those before it, under a
 * lock. Unpacking, which costs far more, then runs in parallel. Many threads would queue for that
 * lock, so they make an index first. */
#include "format/radiance.h"

#include "format/radiance_index.h"
#include "format/radiance_scanline.h"

#include <pthread.h>
#include <string.h>

#define INDEXED_STRETCH ((size_t)512 << 10) /* bytes */

typedef struct radiance_rows {
    ibl_rows rows;
    ibl_input input;
    ibl_radiance_order order;
    bool is_xyz;
    pthread_mutex_t lock; /* guards the rest */
    uint8_t *transposed;  /* a picture stored by columns, whole, as rows of four planes */
    uint32_t measured;    /* starts[0..measured] are known */
    uint64_t starts[];
} radiance_rows;

/* One thread's view of the file. */
typedef struct window {
    uint8_t *bytes;
    size_t capacity, size;
    uint64_t offset;
    uint8_t planes[];
} window;

static void drop_window(ibl_context *context, void *cursor)
{
    ibl_free(context, ((window *)cursor)->bytes);
    ibl_free(context, cursor);
}

/* Makes the view cover `needed` bytes at `offset`; if it must be read, reads `wanted`. */
static ibl_status cover(ibl_context *context, const ibl_input *input, window *view, uint64_t offset,
                        uint64_t needed, uint64_t wanted)
{
    const uint64_t left = input->size - offset;
    if (view->bytes && offset >= view->offset &&
        offset + IBL_MIN(needed, left) <= view->offset + view->size)
        return IBL_OK;
    const size_t size = (size_t)IBL_MIN(wanted, left);
    view->size = 0;
    uint8_t *bytes = ibl_grow(context, view->bytes, &view->capacity, size + IBL_SCANLINE_SLACK, 1);
    if (!bytes)
        return IBL_ERROR_MEMORY;
    view->bytes = bytes;
    IBL_TRY(ibl_input_read(context, input, offset, size, bytes));
    memset(bytes + size, 0, IBL_SCANLINE_SLACK);
    view->offset = offset;
    view->size = size;
    return IBL_OK;
}

/* With no planes, records where the next scanline starts. */
static ibl_status unpack(ibl_context *context, radiance_rows *picture, const window *view,
                         uint32_t scanline, uint8_t *planes)
{
    const uint64_t start = picture->starts[scanline];
    const size_t skipped = (size_t)(start - view->offset);
    const size_t longest = ibl_longest_scanline(picture->order.scanline_length);
    const size_t size = IBL_MIN(view->size - skipped, longest);
    const ptrdiff_t used = IBL_DISPATCH(context, ibl_unpack_scanline)(
        view->bytes + skipped, size, picture->order.scanline_length, planes);
    if (used < 0)
        return ibl_fail(context, IBL_ERROR_MALFORMED, "the file is %s in scanline %u of %u",
                        used == IBL_SCANLINE_SHORT && size < longest ? "truncated" : "damaged",
                        scanline + 1, picture->order.scanline_count);
    if (!planes)
        picture->starts[scanline + 1] = start + (uint64_t)used;
    return IBL_OK;
}

/* Reads ahead by a guess at `batch` scanlines, so that the caller's are usually left in view. */
static ibl_status measure_until(ibl_context *context, radiance_rows *picture, window *view,
                                uint32_t end, uint32_t batch)
{
    const size_t longest = ibl_longest_scanline(picture->order.scanline_length);
    const uint64_t usual =
        IBL_MIN(picture->input.size / picture->order.scanline_count * 5 / 4, longest * 17 / 32);
    for (; picture->measured < end; picture->measured++) {
        const uint64_t ahead = IBL_MIN(end - picture->measured, batch) * usual + longest;
        IBL_TRY(cover(context, &picture->input, view, picture->starts[picture->measured], longest,
                      ahead));
        IBL_TRY(unpack(context, picture, view, picture->measured, NULL));
    }
    return IBL_OK;
}

static ibl_status cover_scanlines(ibl_context *context, const radiance_rows *picture, window *view,
                                  uint32_t first, uint32_t end)
{
    const uint64_t size = picture->starts[end] - picture->starts[first];
    return cover(context, &picture->input, view, picture->starts[first], size, size);
}

static ibl_status transpose(ibl_context *context, radiance_rows *picture, window *view)
{
    const size_t width = picture->rows.width, height = picture->rows.height;
    IBL_TRY(measure_until(context, picture, view, picture->rows.width, 16));
    uint8_t *whole = ibl_alloc(context, width * height + IBL_SCANLINE_SLACK, 4);
    if (!whole)
        return IBL_ERROR_MEMORY;
    for (uint32_t x = 0; x < width; x++) {
        ibl_status status = cover_scanlines(context, picture, view, x, x + 1);
        if (status == IBL_OK)
            status = unpack(context, picture, view, x, view->planes);
        if (status != IBL_OK) {
            ibl_free(context, whole);
            return status;
        }
        for (size_t y = 0; y < height; y++)
            for (size_t c = 0; c < 4; c++)
                whole[(4 * y + c) * width + x] = view->planes[c * height + y];
    }
    picture->transposed = whole;
    return IBL_OK;
}

static void reverse(float *values, size_t count)
{
    for (size_t x = 0; x < count / 2; x++) {
        const float swapped = values[x];
        values[x] = values[count - 1 - x];
        values[count - 1 - x] = swapped;
    }
}

static void xyz_to_rec709(float *const channels[3], size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const float x = channels[0][i], y = channels[1][i], z = channels[2][i];
        channels[0][i] = 3.2409699f * x - 1.5373832f * y - 0.4986108f * z;
        channels[1][i] = -0.9692436f * x + 1.8759675f * y + 0.0415551f * z;
        channels[2][i] = 0.0556301f * x - 0.2039770f * y + 1.0569715f * z;
    }
}

static void expand(ibl_context *context, const radiance_rows *picture, const uint8_t *planes,
                   const ibl_band *band, uint32_t y)
{
    float *const channels[3] = {ibl_band_row(band, 0, y), ibl_band_row(band, 1, y),
                                ibl_band_row(band, 2, y)};
    IBL_DISPATCH(context, ibl_expand_rgbe)(planes, picture->rows.width, channels);
    for (int c = 0; c < 3 && picture->order.right_to_left; c++)
        reverse(channels[c], picture->rows.width);
    if (picture->is_xyz)
        xyz_to_rec709(channels, picture->rows.width);
}

static ibl_status read_band(ibl_context *context, ibl_rows *rows, void **cursor,
                            const ibl_band *band)
{
    radiance_rows *picture = (radiance_rows *)rows;
    const ibl_radiance_order *order = &picture->order;
    if (!*cursor)
        *cursor = ibl_alloc_zeroed(
            context, 1, sizeof(window) + 4 * (size_t)order->scanline_length + IBL_SCANLINE_SLACK);
    window *view = *cursor;
    if (!view)
        return IBL_ERROR_MEMORY;

    const uint32_t count = band->row_count;
    const uint32_t first =
        order->bottom_to_top ? rows->height - band->first_row - count : band->first_row;
    ibl_status status = IBL_OK;
    pthread_mutex_lock(&picture->lock);
    if (!order->scanlines_are_columns)
        status = measure_until(context, picture, view, first + count, count);
    else if (!picture->transposed)
        status = transpose(context, picture, view);
    pthread_mutex_unlock(&picture->lock);
    IBL_TRY(status);

    if (!order->scanlines_are_columns)
        IBL_TRY(cover_scanlines(context, picture, view, first, first + count));
    for (uint32_t i = 0; i < count; i++) {
        const uint8_t *planes = view->planes;
        if (order->scanlines_are_columns)
            planes = picture->transposed + 4 * (size_t)rows->width * (first + i);
        else
            IBL_TRY(unpack(context, picture, view, first + i, view->planes));
        expand(context, picture, planes, band, order->bottom_to_top ? count - 1 - i : i);
    }
    return IBL_OK;
}

static void destroy(ibl_context *context, ibl_rows *rows)
{
    radiance_rows *picture = (radiance_rows *)rows;
    pthread_mutex_destroy(&picture->lock);
    ibl_input_close(context, &picture->input);
    ibl_free(context, picture->transposed);
    ibl_free(context, picture);
}

ibl_status ibl_radiance_open(ibl_context *context, ibl_input *input, ibl_rows **rows,
                             ibl_radiance_header *header)
{
    ibl_radiance_header read = {0};
    ibl_radiance_order order = {0};
    ibl_status status = ibl_read_radiance_header(context, input, &read, &order);
    if (status == IBL_OK && (input->size - order.start) / 4 < order.scanline_count)
        status = ibl_fail(context, IBL_ERROR_MALFORMED,
                          "the file is truncated: it is too short for %u scanlines",
                          order.scanline_count);
    const size_t size = sizeof(radiance_rows) + (order.scanline_count + 1) * sizeof(uint64_t);
    radiance_rows *picture = status == IBL_OK ? ibl_alloc(context, 1, size) : NULL;
    if (!picture) {
        ibl_input_close(context, input);
        return status == IBL_OK ? IBL_ERROR_MEMORY : status;
    }
    const bool columns = order.scanlines_are_columns;
    *picture = (radiance_rows){
        .rows = {.width = columns ? order.scanline_count : order.scanline_length,
                 .height = columns ? order.scanline_length : order.scanline_count,
                 .read = read_band,
                 .drop_cursor = drop_window,
                 .destroy = destroy},
        .input = *input,
        .order = order,
        .is_xyz = read.is_xyz,
    };
    picture->starts[0] = order.start;
    pthread_mutex_init(&picture->lock, NULL);
    *input = ibl_input_borrow(NULL, 0);
    status = ibl_index_scanlines(context, &picture->input, &order, INDEXED_STRETCH, picture->starts,
                                 &picture->measured);
    if (status != IBL_OK) {
        destroy(context, &picture->rows);
        return status;
    }
    *rows = &picture->rows;
    if (header)
        *header = read;
    return IBL_OK;
}
