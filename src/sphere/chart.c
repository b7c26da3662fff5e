#include "sphere/chart.h"

#include <math.h>

/* Narrows a flat chart to the box. Returns false if nothing is left. */
static bool keep_box(ibl_chart *chart, const ibl_texel_box *box, uint32_t cells_per_texel)
{
    for (int axis = 0; axis < 2; axis++) {
        chart->origin[axis] -= (int32_t)(box->first[axis] * cells_per_texel);
        const int32_t last = (int32_t)(box->count[axis] * cells_per_texel) - 1;
        const int32_t a = -chart->origin[axis] * chart->step[axis];
        const int32_t b = (last - chart->origin[axis]) * chart->step[axis];
        chart->first[axis] = IBL_MAX(chart->first[axis], IBL_MIN(a, b));
        chart->last[axis] = IBL_MIN(chart->last[axis], IBL_MAX(a, b));
    }
    return chart->first[0] <= chart->last[0] && chart->first[1] <= chart->last[1] &&
           (!chart->facet_side || chart->first[0] + chart->first[1] < chart->facet_side);
}

/* Keeps the side of a plane where a, b and c times the rows of `project` is positive. */
static void set_bound(ibl_chart *chart, int index, double a, double b, double c)
{
    double normal[3], square = 0;
    for (int i = 0; i < 3; i++) {
        normal[i] = a * chart->project[0][i] + b * chart->project[1][i] + c * chart->project[2][i];
        square += normal[i] * normal[i];
    }
    for (int i = 0; i < 3; i++)
        chart->bounds[index][i] = (float)(normal[i] / sqrt(square));
}

static void project_flat(ibl_chart *chart, const float axes[3][3], double rotation)
{
    for (int row = 0; row < 3; row++) {
        ibl_turn(rotation, axes[row], chart->project[row]);
        for (int i = 0; row < 2 && i < 3; i++)
            chart->project[row][i] /= chart->cell_side[row];
    }
    const double low = chart->offset, high = chart->offset + 1;
    set_bound(chart, 0, 1, 0, -(chart->first[0] + low));
    set_bound(chart, 1, -1, 0, chart->last[0] + high);
    set_bound(chart, 2, 0, 1, -(chart->first[1] + low));
    set_bound(chart, 3, 0, -1, chart->last[1] + high);
    if (chart->facet_side)
        set_bound(chart, 4, -1, -1, chart->facet_side);
}

static ibl_chart cube_chart(const ibl_grid *grid, double rotation, const ibl_texel_box *box)
{
    const int32_t side = (int32_t)grid->width, half = side / 2;
    ibl_chart chart = {
        .layout = IBL_LAYOUT_CUBE,
        .cell_side = {2.0f / (float)side, 2.0f / (float)side},
        .offset = side % 2 ? -0.5f : 0,
        .first = {-half, -half},
        .last = {side - half - 1, side - half - 1},
        .origin = {half, half},
        .step = {1, 1},
    };
    (void)keep_box(&chart, box, 1);
    project_flat(&chart, ibl_cube_axes[box->face], rotation);
    return chart;
}

/* Returns false if the facet misses the box. */
static bool facet_chart(const ibl_grid *grid, double rotation, const ibl_texel_box *box,
                        uint32_t octant, ibl_chart *chart)
{
    const int32_t side = (int32_t)(grid->width * ibl_cells_per_texel(grid) / 2);
    const bool is_lower = octant & 4;
    *chart = (ibl_chart){.layout = IBL_LAYOUT_OCTAHEDRAL,
                         .cell_side = {1.0f / (float)side, 1.0f / (float)side},
                         .last = {side - 1, side - 1},
                         .facet_side = side};
    for (int axis = 0; axis < 2; axis++) {
        const bool is_negative = octant >> axis & 1;
        const int32_t inner = is_negative ? side - 1 : side, outer = is_negative ? 0 : 2 * side - 1;
        chart->origin[axis] = is_lower ? outer : inner;
        chart->step[axis] = is_lower == is_negative ? 1 : -1;
    }
    if (!keep_box(chart, box, ibl_cells_per_texel(grid)))
        return false;
    const float x = octant & 1 ? -1 : 1, z = octant & 2 ? -1 : 1;
    const float upper[3][3] = {{x, 0, 0}, {0, 0, z}, {x, 1, z}};
    const float lower[3][3] = {{0, 0, z}, {x, 0, 0}, {x, -1, z}};
    project_flat(chart, is_lower ? lower : upper, rotation);
    return true;
}

static ibl_chart panorama_chart(const ibl_grid *grid, double rotation, const ibl_texel_box *box)
{
    const double across = 2 * IBL_PI / grid->width, down = IBL_PI / grid->height;
    const int32_t middle = (int32_t)box->count[0] / 2, rows = (int32_t)box->count[1];
    const int32_t above = (int32_t)box->first[1], below = (int32_t)grid->height - above - rows;
    const int32_t first_row = IBL_MIN(above, below), pole = above <= below ? 1 : -1;
    const double longitude = (box->first[0] + middle) * across - IBL_PI - rotation;
    const float sine = (float)sin(longitude), cosine = (float)cos(longitude);
    ibl_chart chart = {
        .layout = IBL_LAYOUT_PANORAMA,
        .project = {{-sine, 0, cosine}, {0, (float)pole, 0}, {cosine, 0, sine}},
        .cell_side = {(float)across, (float)down},
        .first = {-middle, first_row},
        .last = {(int32_t)box->count[0] - middle - 1, first_row + rows - 1},
        .origin = {middle, pole > 0 ? -above : below + rows - 1},
        .step = {1, pole},
    };
    for (int end = 0; end < 2; end++) {
        const double inward = end ? -1 : 1;
        const double meridian = across * (end ? chart.last[0] + 1 : chart.first[0]);
        const double polar = down * (first_row + end * rows);
        set_bound(&chart, end, inward * cos(meridian), 0, -inward * sin(meridian));
        chart.bounds[2 + end][1] = (float)(-inward * pole * sin(polar));
        chart.bounds[2 + end][3] = (float)(inward * cos(polar));
    }
    const double halfway = box->count[0] % 2 * across / 2;
    set_bound(&chart, 4, sin(halfway), 0, cos(halfway));
    return chart;
}

uint32_t ibl_box_charts(const ibl_grid *grid, double rotation, const ibl_texel_box *box,
                        ibl_chart charts[IBL_MAX_CHARTS])
{
    if (grid->layout != IBL_LAYOUT_OCTAHEDRAL) {
        charts[0] = grid->layout == IBL_LAYOUT_CUBE ? cube_chart(grid, rotation, box)
                                                    : panorama_chart(grid, rotation, box);
        return 1;
    }
    uint32_t count = 0;
    for (uint32_t octant = 0; octant < 8; octant++)
        count += facet_chart(grid, rotation, box, octant, &charts[count]);
    return count;
}
