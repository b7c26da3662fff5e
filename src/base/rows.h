/* An image that is read a band of rows at a time. Readers produce these; the lighting consumes
 * them. */
#ifndef IBL_BASE_ROWS_H
#define IBL_BASE_ROWS_H

#include "base/context.h"

/* Floats in the widest vector. */
#define IBL_ROW_PADDING 16

/* Linear Rec. 709 rows, one plane for each channel. Planes are aligned, and `stride` is a multiple
 * of IBL_ROW_PADDING, so whole vectors may be stored past `width`. */
typedef struct ibl_band {
    uint32_t first_row, row_count, width;
    size_t stride; /* floats from one row to the next */
    float *planes[3];
} ibl_band;

/* A reader's own struct starts with this. */
typedef struct ibl_rows ibl_rows;
struct ibl_rows {
    uint32_t width, height;
    /* Rows that the format decodes together; one thread then reads all their bands in turn. */
    uint32_t chunk_rows;
    /* Fills the band with the values as stored, NaN and all. Called from several threads at once,
     * for any rows and any number of times, but mostly from top to bottom. `*cursor` starts as NULL
     * and is the calling thread's to keep buffers in. */
    ibl_status (*read)(ibl_context *context, ibl_rows *rows, void **cursor, const ibl_band *band);
    /* Frees a cursor. NULL: ibl_free does. */
    void (*drop_cursor)(ibl_context *context, void *cursor);
    void (*destroy)(ibl_context *context, ibl_rows *rows);
};

static inline float *ibl_band_row(const ibl_band *band, int channel, uint32_t row_in_band)
{
    return band->planes[channel] + row_in_band * band->stride;
}

/* The extra vector keeps rows of a power-of-two width out of each other's cache sets. */
static inline size_t ibl_band_stride(uint32_t width)
{
    return IBL_ROUND_UP((size_t)width, IBL_ROW_PADDING) + IBL_ROW_PADDING;
}

/* Fills in a band's width, stride and planes. Free planes[0]. */
IBL_INTERNAL ibl_status ibl_band_alloc(ibl_context *context, uint32_t width, uint32_t row_count,
                                       ibl_band *band);

IBL_INTERNAL void ibl_rows_drop_cursor(ibl_context *context, const ibl_rows *rows, void *cursor);

/* Refuses an empty image, and one over the limits. Call it before allocating for a header's size.
 */
IBL_INTERNAL ibl_status ibl_check_image_size(ibl_context *context, uint64_t width, uint64_t height);

/* Rows over interleaved floats of 3 or 4 channels. `owned`, which may be NULL, is freed with the
 * rows, or at once on failure. */
IBL_INTERNAL ibl_status ibl_rows_from_pixels(ibl_context *context, const float *pixels,
                                             uint32_t width, uint32_t height, uint32_t channels,
                                             void *owned, ibl_rows **rows);

#endif
