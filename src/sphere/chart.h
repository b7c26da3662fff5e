/* The pieces of a grid on which texels are unit squares: a cube's faces, an octahedral map's eight
 * facets, and a panorama's rectangles. On the first two, great circles are straight lines. */
#ifndef IBL_SPHERE_CHART_H
#define IBL_SPHERE_CHART_H

#include "sphere/grid.h"

#define IBL_MAX_CHARTS 8
#define IBL_CHART_BOUNDS 5

/* Some texels of one face: columns on axis 0 and rows on axis 1. */
typedef struct ibl_texel_box {
    uint32_t face, first[2], count[2];
} ibl_texel_box;

/* Coordinates count cells from a pole or a face's centre, where floats are finest. Cell i spans
 * i + offset to i + 1 + offset, and is cell origin + step * i of the box. */
typedef struct ibl_chart {
    ibl_layout layout;
    /* A direction to (x w, y w, w). A panorama's gives its parts eastward, toward the pole, and
     * toward the meridian where x is 0. */
    float project[3][3];
    float cell_side[2]; /* in radians, or where the plane is at a distance of 1 along an axis */
    float offset;
    int32_t first[2], last[2];
    int32_t facet_side; /* if not 0, only x + y < facet_side belongs to the chart */
    int32_t origin[2], step[2];
    /* Times a unit direction's (x, y, z, distance from the Y axis), none is below minus its angle
     * from the chart. */
    float bounds[IBL_CHART_BOUNDS][4];
} ibl_chart;

/* An octahedral map of odd size has creases through its texels, so it has two cells to a side. */
static inline uint32_t ibl_cells_per_texel(const ibl_grid *grid)
{
    return grid->layout == IBL_LAYOUT_OCTAHEDRAL && grid->width % 2 ? 2 : 1;
}

/* Returns how many charts cover the box. They take directions after `rotation`, which is as in
 * ibl_environment. A panorama's box is at most half a turn wide. */
uint32_t ibl_box_charts(const ibl_grid *grid, double rotation, const ibl_texel_box *box,
                        ibl_chart charts[IBL_MAX_CHARTS]);

#endif
