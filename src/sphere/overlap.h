/* Area averages between any two grids of which one is a cube or an octahedral map.
 *
 * The result's texels, cut small enough to have straight sides, are laid as quadrilaterals on the
 * source's charts, and take from each cell the part that they cover. Neighbours share their
 * corners, so every cell's light is given out once.
 *
 * A quarter turn takes a panorama's pixels to pixels and the result's texels to texels, and so does
 * a mirror if the panorama is not turned. One clipping then serves four or eight copies. */
#ifndef IBL_SPHERE_OVERLAP_H
#define IBL_SPHERE_OVERLAP_H

#include "base/kernel.h"
#include "sphere/chart.h"
#include "sphere/texel_sums.h"

/* `rotation` is as in ibl_environment, and `texels` as in ibl_resample_sink. Source pixels are
 * uniform. */
ibl_status ibl_overlap_sink(ibl_context *context, const ibl_grid *source, double rotation,
                            const ibl_grid *grid, float *texels, ibl_sink **sink);

/* The rest is shared with the kernel. */

#define IBL_MOST_COPIES 8

/* Where a copy of a face has texel (x, y), modulo 2^32. */
typedef struct ibl_face_copy {
    uint32_t first, along_x, along_y;
} ibl_face_copy;

typedef struct ibl_overlap {
    ibl_texel_sums sums;
    ibl_grid source, grid;
    double rotation;
    float quad_side; /* in texels: a power of two, at most 1 */
    /* Copy i is i % 4 quarter turns east, and from 4 on is then mirrored about +X. */
    uint32_t copy_count;
    ibl_face_copy copies[6][IBL_MOST_COPIES];
    /* A band is taken a slice of columns at a time, as RGBA cells with their copies side by side.
     */
    uint32_t slice_columns;
    size_t slice_stride; /* floats from one row to the next */
} ibl_overlap;

/* Fills `cells` with the box's pixels and their copies, each with a weight of 1. */
IBL_DECLARE_KERNEL(void, ibl_load_slice,
                   (const ibl_overlap *overlap, const ibl_band *band, const ibl_texel_box *box,
                    float *cells));

IBL_DECLARE_KERNEL(ibl_status, ibl_overlap_band,
                   (ibl_context * context, const ibl_texel_sums *sums, const ibl_scanned_band *band,
                    void *scratch, ibl_shares *shares));

#endif
