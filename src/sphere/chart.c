#include "sphere/chart.h"

static void set_projection(ibl_chart *chart, const float axes[3][3], double rotation)
{
    for (int row = 0; row < 3; row++) {
        ibl_turn(-rotation, axes[row], chart->project[row]);
        for (int i = 0; row < 2 && i < 3; i++)
            chart->project[row][i] /= chart->cell_side;
    }
}

static ibl_chart cube_chart(const ibl_grid *grid, uint32_t face, double rotation)
{
    const int32_t side = (int32_t)grid->width, half = side / 2;
    ibl_chart chart = {
        .offset = side % 2 ? -0.5f : 0,
        .first = {-half, -half},
        .last = {side - half - 1, side - half - 1},
        .cell_side = 2.0f / (float)(grid->width - 2 * grid->border),
        .face = face,
        .origin = {half, half},
        .step = {1, 1},
    };
    set_projection(&chart, ibl_cube_axes[face], rotation);
    return chart;
}

/* A map of odd size has creases through its texels, so its cells are quarters of them. */
static ibl_chart octahedral_chart(const ibl_grid *grid, uint32_t octant, double rotation)
{
    const int32_t shift = (int32_t)grid->width % 2, side = ((int32_t)grid->width << shift) / 2;
    const float x = octant & 1 ? -1 : 1, z = octant & 2 ? -1 : 1;
    const bool is_lower = octant & 4;
    ibl_chart chart = {.last = {side - 1, side - 1},
                       .facet_side = side,
                       .cell_side = 1.0f / (float)side,
                       .shift = shift};
    for (int axis = 0; axis < 2; axis++) {
        const bool is_negative = octant >> axis & 1;
        const int32_t inner = is_negative ? side - 1 : side, outer = is_negative ? 0 : 2 * side - 1;
        chart.origin[axis] = is_lower ? outer : inner;
        chart.step[axis] = is_lower == is_negative ? 1 : -1;
    }
    const float upper[3][3] = {{x, 0, 0}, {0, 0, z}, {x, 1, z}};
    const float lower[3][3] = {{0, 0, z}, {x, 0, 0}, {x, -1, z}};
    set_projection(&chart, is_lower ? lower : upper, rotation);
    return chart;
}

uint32_t ibl_grid_charts(const ibl_grid *grid, double rotation, ibl_chart charts[IBL_MAX_CHARTS])
{
    const bool is_cube = grid->layout == IBL_LAYOUT_CUBE;
    const uint32_t count = is_cube ? 6 : 8;
    for (uint32_t i = 0; i < count; i++)
        charts[i] = is_cube ? cube_chart(grid, i, rotation) : octahedral_chart(grid, i, rotation);
    return count;
}

bool ibl_chart_keep_rows(ibl_chart *chart, uint32_t first_row, uint32_t row_count)
{
    const int32_t top = (int32_t)(first_row << chart->shift);
    const int32_t bottom = (int32_t)((first_row + row_count) << chart->shift) - 1;
    const int32_t a = (top - chart->origin[1]) * chart->step[1];
    const int32_t b = (bottom - chart->origin[1]) * chart->step[1];
    chart->first[1] = IBL_MAX(chart->first[1], IBL_MIN(a, b));
    chart->last[1] = IBL_MIN(chart->last[1], IBL_MAX(a, b));
    return chart->first[1] <= chart->last[1];
}

/* Whether the cone lies wholly where a x + b y + c < 0. */
static bool is_behind(const ibl_chart *chart, double a, double b, double c, const double centre[3],
                      double radius)
{
    double distance = 0, norm = 0;
    for (int i = 0; i < 3; i++) {
        const double normal =
            a * chart->project[0][i] + b * chart->project[1][i] + c * chart->project[2][i];
        distance += normal * centre[i];
        norm += normal * normal;
    }
    return distance < 0 && distance * distance > radius * radius * norm;
}

bool ibl_chart_may_touch(const ibl_chart *chart, const double centre[3], double radius)
{
    const double low = chart->offset, high = chart->offset + 1;
    return !(is_behind(chart, 0, 1, -(chart->first[1] + low), centre, radius) ||
             is_behind(chart, 0, -1, chart->last[1] + high, centre, radius) ||
             is_behind(chart, 1, 0, -(chart->first[0] + low), centre, radius) ||
             is_behind(chart, -1, 0, chart->last[0] + high, centre, radius) ||
             (chart->facet_side && is_behind(chart, -1, -1, chart->facet_side, centre, radius)));
}
