/* Area averages, for unfiltered levels. They share nothing with the resampler but the directions of
 * the grids' corners. */
#ifndef IBL_LIGHT_YARDSTICK_AREA_H
#define IBL_LIGHT_YARDSTICK_AREA_H

#include "light/exact.h"
#include "sphere/scan.h"

/* A convex part of a texel. */
typedef struct ibl_texel_piece {
    double planes[4][3];  /* unit normals, inward, in the source's stored frame */
    double polar, radius; /* radians: from +Y to its middle, and from there to any part of it */
    size_t texel;
} ibl_texel_piece;

uint32_t ibl_texel_piece_count(const ibl_grid *grid);

/* Returns the texel's solid angle, as its pieces have it. */
double ibl_cut_texel(const ibl_exact_texel *texel, size_t index, double rotation,
                     ibl_texel_piece *pieces);

/* Adds the flux that the band has within each piece to its texel's sum. `scratch` has room for
 * `count` values. A pixel on a piece's edge takes about a microsecond. */
void ibl_clip_band(const ibl_grid *grid, const ibl_scanned_band *band,
                   const ibl_texel_piece *pieces, size_t count, uint32_t *scratch,
                   double (*sums)[3]);

#endif
