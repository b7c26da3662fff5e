/* Each lane clips one quadrilateral to the cells of a chart, for kernels.
 *
 * The part beyond a point, in both x and y, is a fan of triangles from that point to what is left
 * of each side. A cell's part is a difference of four such. Solid angle is taken to vary linearly
 * across a quadrilateral, so a triangle's is its area times the mean at its corners. */
#ifndef IBL_SPHERE_QUAD_VECTOR_H
#define IBL_SPHERE_QUAD_VECTOR_H

#include "base/simd.h"
#include "sphere/chart.h"
#include "sphere/scan.h"

#define LEAST_SHARE 1e-6f /* of a quadrilateral: a smaller difference is rounding */
#define CLEARANCE 0.02f   /* cells; more than two charts can disagree by */
#define MOST_CELL_ROWS (2 * IBL_MAX_BAND_ROWS)

/* It runs toward greater x, as t goes from 0 to 1. */
typedef struct quad_side {
    vfloat x, y, dx, dy, inverse_dx, inverse_dy;
    vfloat sign; /* of its triangle, with the factors of the area and of the mean */
    vfloat density, density_change;
} quad_side;

/* Positions are from the first corner. */
typedef struct quad {
    quad_side sides[4];
    vfloat density, slope[2]; /* weight for each unit of signed area */
    vfloat least_weight;
    vfloat low[2], high[2];
    /* Every lane looks at a window of as many cells, which starts here, and at this cell. */
    vfloat start[2];
    vint first[2];
    int32_t count[2];
    bool overflows[2];        /* whether some lane reaches past its window's end */
    vint is_active, is_whole; /* whether it touches the chart; whether it is clear of the edges */
} quad;

IBL_INLINE vint vfloor(vfloat value)
{
    const vint whole = vtruncate(value);
    return whole + (vto_float(whole) > value);
}

IBL_INLINE vfloat vleast_of_four(const vfloat v[4])
{
    return vmin(vmin(v[0], v[1]), vmin(v[2], v[3]));
}

IBL_INLINE vfloat vgreatest_of_four(const vfloat v[4])
{
    return vmax(vmax(v[0], v[1]), vmax(v[2], v[3]));
}

IBL_INLINE void find_window(quad *q, const ibl_chart *chart, int axis, vfloat origin)
{
    const float start = (float)chart->first[axis], end = (float)(chart->last[axis] + 1);
    const vfloat low = q->low[axis] - chart->offset, high = q->high[axis] - chart->offset;
    const vfloat first = vto_float(vfloor(vclamp(low, start, end)));
    const vfloat needed = vto_float(-vfloor(-vclamp(high, start, end))) - first;
    const float count = vgreatest(vselect(q->is_active, needed, vsplat(0)));
    const vfloat moved = vmin(first, vsplat(end - count));
    q->count[axis] = (int32_t)count;
    q->first[axis] = vtruncate(moved);
    q->start[axis] = moved + chart->offset - origin;
    q->overflows[axis] = vmask_bits(q->is_active & (high > end)) != 0;
    q->low[axis] -= origin;
    q->high[axis] -= origin;
}

/* Returns whether any lane touches the chart. */
IBL_INLINE bool place_quad(quad *q, const ibl_chart *chart, const vfloat x[4], const vfloat y[4],
                           vint is_used)
{
    q->is_active = q->is_whole = is_used;
    for (int axis = 0; axis < 2; axis++) {
        const float start = (float)chart->first[axis] + chart->offset;
        const float end = (float)(chart->last[axis] + 1) + chart->offset;
        q->low[axis] = vleast_of_four(axis ? y : x);
        q->high[axis] = vgreatest_of_four(axis ? y : x);
        q->is_active &= (q->high[axis] > start) & (q->low[axis] < end);
        q->is_whole &= (q->low[axis] > start + CLEARANCE) & (q->high[axis] < end - CLEARANCE);
    }
    if (chart->layout == IBL_LAYOUT_PANORAMA) /* those across the far meridian */
        q->is_active &= (q->high[0] - q->low[0]) * chart->cell_side[0] < (float)IBL_PI;
    if (chart->facet_side) {
        const vfloat outward[4] = {x[0] + y[0], x[1] + y[1], x[2] + y[2], x[3] + y[3]};
        q->is_active &= vleast_of_four(outward) < (float)chart->facet_side * (1 - 2e-6f);
        q->is_whole &= vgreatest_of_four(outward) < (float)chart->facet_side - CLEARANCE;
    }
    if (!vmask_bits(q->is_active))
        return false;
    find_window(q, chart, 0, x[0]);
    find_window(q, chart, 1, y[0]);
    return true;
}

/* Steradians for each cell at (x, y), times `scale`, and their slope. */
IBL_INLINE void find_density(quad *q, const ibl_chart *chart, vfloat x, vfloat y, vfloat scale)
{
    const float *side = chart->cell_side, tilt = chart->facet_side ? 1 : 0;
    scale *= side[0] * side[1];
    x *= side[0];
    y *= side[1];
    if (chart->layout == IBL_LAYOUT_PANORAMA) {
        vfloat sine, cosine;
        vsincos(y, &sine, &cosine);
        q->density = scale * sine;
        q->slope[0] = vsplat(0);
        q->slope[1] = scale * side[1] * cosine;
        return;
    }
    /* A point v of a flat chart has 1 / |v|^3 steradians for each unit of x times y. */
    const vfloat z = 1.0f - tilt * (x + y), inverse_square = 1.0f / (x * x + y * y + z * z);
    q->density = scale * inverse_square * vsqrt(inverse_square);
    const vfloat rate = -3.0f * side[0] * q->density * inverse_square;
    q->slope[0] = rate * (x - tilt * z);
    q->slope[1] = rate * (y - tilt * z);
}

/* `scale` is the weight of a steradian. */
IBL_INLINE void weigh_quad(quad *q, const ibl_chart *chart, const vfloat corner_x[4],
                           const vfloat corner_y[4], float scale)
{
    vfloat x[4], y[4];
    for (int i = 0; i < 4; i++) {
        x[i] = corner_x[i] - corner_x[0];
        y[i] = corner_y[i] - corner_y[0];
    }
    const vfloat area = 0.5f * (x[2] * (y[3] - y[1]) - y[2] * (x[3] - x[1]));
    const vfloat middle_x = 0.25f * (x[1] + x[2] + x[3]), middle_y = 0.25f * (y[1] + y[2] + y[3]);
    find_density(q, chart, corner_x[0] + middle_x, corner_y[0] + middle_y,
                 vselect(area < 0, vsplat(-scale), vsplat(scale)));
    q->least_weight =
        vselect(q->is_active, LEAST_SHARE * area * q->density, vsplat(__builtin_inff()));
    q->density -= q->slope[0] * middle_x + q->slope[1] * middle_y;
    const vfloat tiny = vsplat(1e-15f), sixth = vsplat(1.0f / 6);
    for (int i = 0; i < 4; i++) {
        const int next = (i + 1) % 4;
        const vint is_reversed = x[next] < x[i];
        quad_side *s = &q->sides[i];
        s->x = vmin(x[i], x[next]);
        s->y = vselect(is_reversed, y[next], y[i]);
        s->dx = vmax(vabs(x[next] - x[i]), tiny);
        s->dy = vselect(is_reversed, y[i] - y[next], y[next] - y[i]);
        s->dy = vselect(vabs(s->dy) < tiny, tiny, s->dy);
        const vfloat inverse = 1.0f / (s->dx * s->dy);
        s->inverse_dx = inverse * s->dy;
        s->inverse_dy = inverse * s->dx;
        s->sign = vselect(is_reversed ^ (s->dy < 0), -sixth, sixth);
        s->density = q->density + q->slope[0] * s->x + q->slope[1] * s->y;
        s->density_change = q->slope[0] * s->dx + q->slope[1] * s->dy;
    }
}

IBL_INLINE vfloat line_of_window(const quad *q, int axis, int32_t index)
{
    return vmin(vmax(q->start[axis] + (float)index, q->low[axis]), q->high[axis]);
}

/* The weight beyond the window's line `column`, and beyond each of the lines `rows`. */
IBL_INLINE void weigh_beyond(const quad *q, int32_t column, const vfloat *rows, int32_t row_count,
                             vfloat *weights)
{
    const vfloat x = line_of_window(q, 0, column), one = vsplat(1);
    const vfloat on_line = q->density + q->slope[0] * x;
    vfloat entry[4], fixed_end[4], cross[4], cross_change[4], density[4];
    for (int i = 0; i < 4; i++) {
        const quad_side *s = &q->sides[i];
        entry[i] = vclamp((x - s->x) * s->inverse_dx, 0, 1);
        fixed_end[i] = vselect(s->dy < 0, entry[i], one);
        cross[i] = (s->x - x) * s->dy * s->sign;
        cross_change[i] = s->dx * s->sign;
        density[i] = on_line + 2.0f * s->density + fixed_end[i] * s->density_change;
    }
    for (int32_t row = 0; row < row_count; row++) {
        const vfloat y = rows[row], at_apex = q->slope[1] * y;
        vfloat parts[4];
        for (int i = 0; i < 4; i++) {
            const quad_side *s = &q->sides[i];
            const vfloat rise = y - s->y, end = vmin(vmax(rise * s->inverse_dy, entry[i]), one);
            parts[i] = (fixed_end[i] - end) * (cross[i] + rise * cross_change[i]) *
                       (density[i] + end * s->density_change + at_apex);
        }
        weights[row] = (parts[0] + parts[1]) + (parts[2] + parts[3]);
    }
}

/* One column of each lane's window. */
typedef struct cell_column {
    const float *cells;
    vint starts;
    ptrdiff_t stride;
    const vfloat *weights; /* of each row */
    int32_t row_count;
} cell_column;

IBL_INLINE void add_cells(const cell_column *column, float *sums)
{
    const float *row_cells = column->cells;
    float4 sum[IBL_LANES];
    memcpy(sum, sums, sizeof sum);
    for (int32_t row = 0; row < column->row_count; row++, row_cells += column->stride)
#pragma GCC unroll 16
        for (int lane = 0; lane < IBL_LANES; lane++)
            sum[lane] += ((const float *)&column->weights[row])[lane] *
                         *(const float4 *)(row_cells + column->starts[lane]);
    memcpy(sums, sum, sizeof sum);
}

/* The same for cells of 4 or 8 copies, which fill whole vectors, in the given lanes only. */
IBL_INLINE void add_wide_cells(const cell_column *column, unsigned lanes, size_t copies,
                               float *sums)
{
    for (; lanes; lanes &= lanes - 1) {
        const size_t lane = (size_t)__builtin_ctz(lanes);
        const float *cell = column->cells + column->starts[lane];
        float *total = sums + 4 * copies * lane;
        vfloat sum[32 / IBL_LANES];
        for (size_t i = 0; i < 4 * copies / IBL_LANES; i++)
            sum[i] = vload(total + i * IBL_LANES);
        for (int32_t row = 0; row < column->row_count; row++, cell += column->stride)
            for (size_t i = 0; i < 4 * copies / IBL_LANES; i++)
                sum[i] += column->weights[row][lane] * vload(cell + i * IBL_LANES);
        for (size_t i = 0; i < 4 * copies / IBL_LANES; i++)
            vstore(total + i * IBL_LANES, sum[i]);
    }
}

/* Adds the weighted cells under each lane to sums[lane][copy][4]. `cells` are the box's. */
IBL_INLINE void gather_cells(const quad *q, const ibl_chart *chart, const float *cells,
                             int32_t stride, int32_t copies, float *sums)
{
    const int32_t row_count = q->count[1], line_count = row_count + q->overflows[1];
    vfloat rows[MOST_CELL_ROWS + 1], beyond[MOST_CELL_ROWS + 1], weights[MOST_CELL_ROWS];
    vfloat strips[MOST_CELL_ROWS]; /* of each row, beyond the column at hand */
    for (int32_t row = 0; row <= row_count; row++) {
        rows[row] = line_of_window(q, 1, row);
        beyond[row] = vsplat(0);
    }
    if (q->overflows[0])
        weigh_beyond(q, q->count[0], rows, line_count, beyond);
    for (int32_t row = 0; row < row_count; row++)
        strips[row] = beyond[row] - beyond[row + 1];
    const vint starts = (chart->origin[0] + chart->step[0] * q->first[0]) * (4 * copies) +
                        (chart->origin[1] + chart->step[1] * q->first[1]) * stride;
    for (int32_t column = q->count[0] - 1; column >= 0; column--) {
        weigh_beyond(q, column, rows, line_count, beyond);
        vint is_touched = {0};
        for (int32_t row = 0; row < row_count; row++) {
            const vfloat strip = beyond[row] - beyond[row + 1], weight = strip - strips[row];
            weights[row] = vselect(weight > q->least_weight, weight, vsplat(0));
            is_touched |= weight > q->least_weight;
            strips[row] = strip;
        }
        const cell_column part = {cells, starts + chart->step[0] * column * 4 * copies,
                                  (ptrdiff_t)chart->step[1] * stride, weights, row_count};
        if (copies == 1)
            add_cells(&part, sums);
        else if (copies == 4)
            add_wide_cells(&part, vmask_bits(is_touched), 4, sums);
        else
            add_wide_cells(&part, vmask_bits(is_touched), 8, sums);
    }
}

#endif
