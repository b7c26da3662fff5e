/* A block of pixels as a few points of light. Summing a function over the points gives the exact
 * integral, against the block's pixels, of the polynomial that matches the function at them. So the
 * error depends on how smooth the lobe is there, and not on where in the block the light lies. */
#ifndef IBL_LIGHT_YARDSTICK_BLOCK_H
#define IBL_LIGHT_YARDSTICK_BLOCK_H

#include "base/kernel.h"
#include "light/yardstick/geometry.h"
#include "sphere/scan.h"

#define IBL_BLOCK_POINTS (IBL_RULE_ORDER * IBL_RULE_ORDER)
#define IBL_FEW_PIXELS 4 /* on a side: the smallest block that is not a pixel */

typedef struct ibl_block {
    _Alignas(IBL_ALIGNMENT) double direction[3][IBL_BLOCK_POINTS];
    double flux[3][IBL_BLOCK_POINTS]; /* some may be negative */
    size_t point_count;               /* a multiple of 8 */
    ibl_region region;
    double centre[3], radius; /* radians */
    double coarseness; /* the radius to hold against the distance over which a lobe is smooth */
    bool is_creased;   /* the grid folds within it */
    /* The most that the sum of a ramp of unit slope can be off by. 0 for a black block. */
    double kink_error;
} ibl_block;

/* Integrals over a block, with a pixel as the unit of area. */
typedef struct ibl_block_weights {
    /* [channel][row][column]: of radiance times each point's Lagrange polynomial. */
    _Alignas(IBL_ALIGNMENT) double of_point[3][IBL_RULE_ORDER][IBL_RULE_ORDER];
    double energy[3]; /* of radiance squared */
} ibl_block_weights;

typedef struct ibl_block_tables {
    /* [side][pixel][point]: the polynomial's integral over each pixel of a block's side. */
    double of_pixel[IBL_MAX_BAND_ROWS + 1][IBL_MAX_BAND_ROWS][IBL_RULE_ORDER];
    double scales[IBL_RULE_ORDER]; /* that make each polynomial 1 at its point */
} ibl_block_tables;

typedef struct ibl_block_source {
    const ibl_grid *grid;
    const ibl_scanned_band *band;
    const ibl_block_tables *tables;
    uint32_t side;              /* of the band's squares: the rows of a full band */
    ibl_block_weights *squares; /* of each, from which wider blocks are made */
} ibl_block_source;

/* For sides of up to `side` pixels. */
IBL_DECLARE_KERNEL(void, ibl_fill_block_tables, (uint32_t side, ibl_block_tables *tables));

IBL_DECLARE_KERNEL(void, ibl_weigh_squares, (const ibl_block_source *source));

/* Cuts a region into blocks of the given size, and returns how many. Each must be a run of the
 * band's squares, or lie within one. */
IBL_DECLARE_KERNEL(uint32_t, ibl_make_blocks,
                   (const ibl_block_source *source, ibl_region whole, uint32_t width,
                    uint32_t height, ibl_block *blocks));

/* One texel, as if it were a pixel of unit flux. */
IBL_DECLARE_KERNEL(void, ibl_make_texel_block,
                   (const ibl_grid *grid, uint32_t face, uint32_t x, uint32_t y, ibl_block *block));

#endif
