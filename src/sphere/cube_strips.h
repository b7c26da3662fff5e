/* The geometry behind panorama_to_cube.c.
 *
 * Cut the sphere into eight lunes at every 45 degrees of longitude; they are mirror images of each
 * other. Within a lune, each column of texels runs from a diagonal of the top face, down a side
 * face, to a diagonal of the bottom face, and crosses every row of the panorama that it meets just
 * once. A column is cut lengthwise into strips about a pixel wide. Light moves in two steps, each
 * of which shares it out by area and so keeps both energy and a constant: along each row into the
 * strips, and then down each strip into its cells, which are the texels.
 *
 * Cell numbers run 0..3N down a line: the top face, the side face, the bottom face. */
#ifndef IBL_SPHERE_CUBE_STRIPS_H
#define IBL_SPHERE_CUBE_STRIPS_H

#include "base/kernel.h"
#include "sphere/scan.h"

#define IBL_LUNES 8
#define IBL_MOST_JOINED_ROWS 4

/* One cell in every lune: red, green and blue flux, and area. */
typedef struct ibl_cell_light {
    float lunes[IBL_LUNES][4];
} ibl_cell_light;

/* Light in a cell that more than one band reaches. */
typedef struct ibl_shared_cell {
    ibl_cell_light light;
    uint32_t cell;
} ibl_shared_cell;

/* A band's shared cells: those of column c are cells[starts[c]..starts[c + 1]]. */
typedef struct ibl_shared_cells {
    uint32_t *starts;
    ibl_shared_cell *cells; /* in the block of `starts` */
} ibl_shared_cells;

typedef struct ibl_cube_strips {
    ibl_sink sink;
    /* Rows far thinner than any texel are averaged first, and count as one in all that follows. */
    uint32_t joined_rows;
    ibl_grid panorama;
    uint32_t size, band_rows, band_count;
    uint32_t strips_per_texel, strip_count, column_count; /* the counts are of one lune */
    uint32_t slot_count;  /* the most cells of one column that a band can reach */
    uint32_t first_pixel; /* where the first lune starts: this pixel, plus the fraction */
    double first_fraction;
    float *texels;
    /* Per strip: the area above each band, and lastly in all, as the rows measure it. */
    double *area_above;
    ibl_shared_cells *shared; /* for each band */
} ibl_cube_strips;

IBL_DECLARE_KERNEL(size_t, ibl_strips_scratch_size, (const ibl_cube_strips *strips));

/* Fills area_above. `edges` has room for strip_count + 1. */
IBL_DECLARE_KERNEL(void, ibl_strips_measure, (const ibl_cube_strips *strips, double *edges));

IBL_DECLARE_KERNEL(ibl_status, ibl_strips_consume,
                   (ibl_context * context, ibl_sink *sink, const ibl_scanned_band *band,
                    void *scratch));

/* Sums one column's shared cells over the bands. `sums` holds 3N zeroes, and is left so. */
IBL_DECLARE_KERNEL(void, ibl_strips_merge,
                   (const ibl_cube_strips *strips, uint32_t column, ibl_cell_light *sums));

#endif
