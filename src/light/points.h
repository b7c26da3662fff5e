/* The source as a rule of quadrature: radiance at Gauss points, as close together as a lobe needs.
 *
 * A large pixel is cut into parts of 2 x 2 points. Small pixels are gathered into blocks of up to
 * 6 x 6 points, whose values keep as many of the block's moments, and so can be negative. */
#ifndef IBL_LIGHT_POINTS_H
#define IBL_LIGHT_POINTS_H

#include "base/kernel.h"
#include "sphere/scan.h"

#define IBL_MOST_BLOCK_POINTS 6 /* along a side */

/* The columns or the rows of points. Arrays are padded to whole vectors. */
typedef struct ibl_point_axis {
    uint32_t count;
    float *places, *weights; /* in s or t */
    uint32_t *values;        /* the column or row of `radiance` */
} ibl_point_axis;

/* The part that each pixel along a block's side has in the value of each point. */
typedef float ibl_block_shares[IBL_MAX_BAND_ROWS][IBL_MOST_BLOCK_POINTS];

typedef struct ibl_light_points {
    ibl_sink sink;
    ibl_grid source;
    uint32_t block;                    /* pixels along a block's side; 1: there are no blocks */
    uint32_t order;                    /* points along the side of a block or a part; even */
    ibl_block_shares column_shares[2]; /* of a whole block, and of the last one */
    ibl_point_axis axes[2];
    uint32_t width, height; /* of each face of `radiance` */
    float *radiance;        /* RGB and a zero */
} ibl_light_points;

/* A sink. `narrowest` is the least width of the lobes that it serves. */
ibl_status ibl_light_points_create(ibl_context *context, const ibl_grid *source, float narrowest,
                                   ibl_light_points **points);

/* Scratch holds a row of this many RGBA pixels for each row of a block's points. */
static inline size_t ibl_scratch_pixels(size_t width)
{
    return IBL_ROUND_UP(width, IBL_ROW_PADDING);
}

/* For the block of `count` rows from `first`. */
void ibl_row_shares(const ibl_light_points *points, uint32_t first, uint32_t count,
                    ibl_block_shares shares);

IBL_DECLARE_KERNEL(ibl_status, ibl_points_consume,
                   (ibl_context * context, ibl_sink *sink, const ibl_scanned_band *band,
                    void *scratch));

#endif
