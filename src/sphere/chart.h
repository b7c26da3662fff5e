/* The flat pieces of a grid: a cube's six faces, or an octahedral map's eight facets. On each,
 * great circles are straight lines and texels are unit squares. */
#ifndef IBL_SPHERE_CHART_H
#define IBL_SPHERE_CHART_H

#include "sphere/grid.h"

#define IBL_MAX_CHARTS 8

/* Coordinates count cells from the point nearest a pole or a face's centre, where floats are
 * finest. Cell i spans i + offset to i + 1 + offset. */
typedef struct ibl_chart {
    float project[3][3]; /* a direction to (x w, y w, w) */
    float offset;
    int32_t first[2], last[2]; /* cells along x and y */
    int32_t facet_side;        /* if not 0, only x + y < facet_side belongs to the chart */
    float cell_side;           /* where the plane is at a distance of 1 along an axis */
    uint32_t face;
    int32_t origin[2], step[2], shift; /* see ibl_chart_texel */
} ibl_chart;

/* The column (axis 0) or row (axis 1) of the face's texel that holds a cell. */
static inline uint32_t ibl_chart_texel(const ibl_chart *chart, int axis, int32_t cell)
{
    return (uint32_t)(chart->origin[axis] + chart->step[axis] * cell) >> chart->shift;
}

/* The charts take directions before they are turned by `rotation`. Returns how many there are. */
uint32_t ibl_grid_charts(const ibl_grid *grid, double rotation, ibl_chart charts[IBL_MAX_CHARTS]);

/* Narrows the chart to some rows of its face. Returns false if nothing is left. */
bool ibl_chart_keep_rows(ibl_chart *chart, uint32_t first_row, uint32_t row_count);

/* False only if no direction within `radius` radians of the unit `centre` is on the chart. */
bool ibl_chart_may_touch(const ibl_chart *chart, const double centre[3], double radius);

#endif
