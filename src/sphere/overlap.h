/* Area averages between any two grids of which one is a cube or an octahedral map.
 *
 * The texels of one grid, cut small enough to have straight sides, are laid as quadrilaterals on
 * the charts of the other, and clipped to its cells. A panorama has no charts, so it always gives
 * the quadrilaterals; otherwise the source does. */
#ifndef IBL_SPHERE_OVERLAP_H
#define IBL_SPHERE_OVERLAP_H

#include "base/kernel.h"
#include "sphere/chart.h"
#include "sphere/texel_sums.h"

/* `rotation` is as in ibl_environment, and `texels` as in ibl_resample_sink. Source pixels are
 * uniform, and no wider than IBL_WIDEST_PIXEL texels. */
ibl_status ibl_overlap_sink(ibl_context *context, const ibl_grid *source, double rotation,
                            const ibl_grid *grid, float *texels, ibl_sink **sink);

#define IBL_WIDEST_PIXEL 1.2

/* The rest is shared with the kernel. */

/* A tile's sums are kept in a table that wraps around, and is wider than any tile's footprint. */
#define IBL_TABLE_SIDE 128
#define IBL_TABLE_STRIDE (IBL_TABLE_SIDE + 4)

typedef struct ibl_overlap {
    ibl_texel_sums sums;
    ibl_grid grid, quads;
    uint32_t cuts[2]; /* quadrilaterals along each side of a texel */
    uint32_t tile_width, tile_height;
    float weight_scale; /* for each steradian */
    uint32_t chart_count;
    ibl_chart charts[IBL_MAX_CHARTS];
    float *longitude[2], *polar[2]; /* sine and cosine at a panorama's corners */
    float tables[];
} ibl_overlap;

/* Some quadrilaterals, and a chart that they may touch. */
typedef struct ibl_overlap_tile {
    const ibl_overlap *overlap;
    const ibl_chart *chart;
    const ibl_scanned_band *band;
    uint32_t face, left, top, right, bottom;
} ibl_overlap_tile;

/* Spreads source pixels over the result's cells. `table` is zero before and after. */
IBL_DECLARE_KERNEL(ibl_status, ibl_scatter_tile,
                   (ibl_context * context, const ibl_overlap_tile *tile, void *table,
                    ibl_shares *shares));

/* Collects the source's cells under the result's texels. */
IBL_DECLARE_KERNEL(ibl_status, ibl_gather_tile,
                   (ibl_context * context, const ibl_overlap_tile *tile, ibl_shares *shares));

#endif
