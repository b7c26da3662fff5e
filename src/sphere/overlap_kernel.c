/* Each lane clips one quadrilateral to the cells under it.
 *
 * By Green's theorem, the solid angle of the part that lies in one row of cells and beyond a line
 * is a sum over the four sides, so a cell's is the difference of two such sums. Solid angle is
 * taken to vary linearly across a quadrilateral. */
#include "sphere/grid_vector.h"
#include "sphere/overlap.h"

/* Of the light in a row of cells: a smaller difference is rounding. */
#define LEAST_SHARE 2e-6f
/* Corners with less w than this are far outside the chart, or behind it. */
#define LEAST_DEPTH 0.05f

typedef struct point {
    vfloat x, y;
    vint is_in_front;
} point;

typedef struct quad {
    vfloat x[4], y[4];          /* around it, from `origin` */
    vfloat origin[2];           /* the first corner, less the chart's offset */
    vfloat left, right;         /* the least and the greatest x */
    vfloat density, slope[2];   /* weight for each unit of signed area, at the origin */
    vfloat weight;              /* of all of it */
    vint first[2], last[2];     /* the chart's cells that it may touch */
    vint is_active, is_clipped; /* whether there are any; whether it may reach out of one */
} quad;

/* The sides, cut to one row of cells. */
typedef struct row_sides {
    vfloat x[4][2], y[4][2];
    vfloat top;
} row_sides;

/* What the lanes read and add to. */
typedef struct lanes {
    float4 light[IBL_LANES]; /* pixels with a weight of 1 if scattering, else sums */
    float4 *table;           /* NULL if gathering */
    const ibl_overlap_tile *tile;
} lanes;

IBL_INLINE vint vfloor(vfloat value)
{
    const vint whole = vtruncate(value);
    return whole + (vto_float(whole) > value);
}

IBL_INLINE point project_corners(const ibl_overlap_tile *tile, uint32_t x, uint32_t y)
{
    const ibl_overlap *overlap = tile->overlap;
    const ibl_grid *quads = &overlap->quads;
    vector3 direction;
    if (quads->layout == IBL_LAYOUT_PANORAMA) {
        direction =
            panorama_point(vload(overlap->longitude[0] + x), vload(overlap->longitude[1] + x),
                           vsplat(overlap->polar[0][y]), vsplat(overlap->polar[1][y]))
                .direction;
    } else {
        const vfloat s = vface_coordinate(vlane_indices() + (float)x, quads->width, 0);
        const vfloat t = vface_coordinate(vsplat((float)y), quads->height, 0);
        direction = vgrid_point(quads->layout, tile->face, s, t).direction;
    }
    const float(*project)[3] = tile->chart->project;
    const vfloat w = vector3_dot(direction, vector3_splat(project[2]));
    const vfloat inverse = 1.0f / vmax(w, vsplat(LEAST_DEPTH));
    return (point){vector3_dot(direction, vector3_splat(project[0])) * inverse,
                   vector3_dot(direction, vector3_splat(project[1])) * inverse, w > LEAST_DEPTH};
}

IBL_INLINE void find_cells(quad *q, const ibl_chart *chart, int axis, vfloat a, vfloat b, vfloat c,
                           vfloat d)
{
    const vfloat low = vmin(vmin(a, b), vmin(c, d)) - chart->offset;
    const vfloat high = vmax(vmax(a, b), vmax(c, d)) - chart->offset;
    const float start = (float)chart->first[axis], end = (float)(chart->last[axis] + 1);
    q->origin[axis] = a - chart->offset;
    q->first[axis] = vfloor(vclamp(low, start, end));
    q->last[axis] = -vfloor(-vclamp(high, start, end)) - 1;
    q->is_active &= q->first[axis] <= q->last[axis];
    q->is_clipped |= (q->first[axis] != q->last[axis]) | (low < start) | (high > end);
}

/* A point v of the chart's plane has 1 / |v|^3 steradians for each unit of x times y. */
IBL_INLINE void weigh(quad *q, const ibl_overlap_tile *tile, point corner)
{
    const float side = tile->chart->cell_side, tilt = tile->chart->facet_side ? 1 : 0;
    const vfloat centre_x = 0.25f * (q->x[1] + q->x[2] + q->x[3]);
    const vfloat centre_y = 0.25f * (q->y[1] + q->y[2] + q->y[3]);
    const vfloat x = (corner.x + centre_x) * side, y = (corner.y + centre_y) * side;
    const vfloat z = 1.0f - tilt * (x + y), inverse_square = 1.0f / (x * x + y * y + z * z);
    const vfloat areas[2] = {0.5f * (q->x[1] * q->y[2] - q->y[1] * q->x[2]),
                             0.5f * (q->x[2] * q->y[3] - q->y[2] * q->x[3])};
    const vfloat area = areas[0] + areas[1];
    const vfloat scale = vsplat(side * side * tile->overlap->weight_scale);
    const vfloat density =
        vselect(area < 0, -scale, scale) * inverse_square * vsqrt(inverse_square);
    const vfloat rate = -3.0f * side * density * inverse_square;
    q->slope[0] = rate * (x - tilt * z);
    q->slope[1] = rate * (y - tilt * z);
    q->density = density - q->slope[0] * centre_x - q->slope[1] * centre_y;
    q->weight = area * q->density;
    for (int i = 0; i < 2; i++) /* each triangle, at its centroid */
        q->weight +=
            areas[i] * (1.0f / 3) *
            (q->slope[0] * (q->x[i + 1] + q->x[i + 2]) + q->slope[1] * (q->y[i + 1] + q->y[i + 2]));
}

/* Returns whether any lane touches the chart. */
IBL_INLINE bool make_quad(quad *q, const ibl_overlap_tile *tile, uint32_t x, const point p[4])
{
    const ibl_chart *chart = tile->chart;
    q->is_active = (vlane_indices() < (float)(tile->right - x)) & p[0].is_in_front &
                   p[1].is_in_front & p[2].is_in_front & p[3].is_in_front;
    q->is_clipped = (vint){0};
    find_cells(q, chart, 0, p[0].x, p[1].x, p[2].x, p[3].x);
    find_cells(q, chart, 1, p[0].y, p[1].y, p[2].y, p[3].y);
    if (chart->facet_side) {
        q->is_active &= q->first[0] + q->first[1] < chart->facet_side;
        q->is_clipped |= q->first[0] + q->first[1] == chart->facet_side - 1;
    }
    if (!vmask_bits(q->is_active))
        return false;
    for (int i = 0; i < 4; i++) {
        q->x[i] = p[i].x - p[0].x;
        q->y[i] = p[i].y - p[0].y;
    }
    q->left = vmin(vmin(q->x[0], q->x[1]), vmin(q->x[2], q->x[3]));
    q->right = vmax(vmax(q->x[0], q->x[1]), vmax(q->x[2], q->x[3]));
    weigh(q, tile, p[0]);
    return true;
}

IBL_INLINE row_sides cut_to_row(const quad *q, const vfloat run[4], vint row)
{
    row_sides sides = {.top = vto_float(row + 1) - q->origin[1]};
    const vfloat bottom = vto_float(row) - q->origin[1];
    for (int i = 0; i < 4; i++)
        for (int end = 0; end < 2; end++) {
            const int corner = (i + end) % 4;
            sides.y[i][end] = vmin(vmax(q->y[corner], bottom), sides.top);
            sides.x[i][end] = q->x[corner] + (sides.y[i][end] - q->y[corner]) * run[i];
        }
    return sides;
}

/* The weight of the part in the row where x > line - slant * y. */
IBL_INLINE vfloat weight_beyond(const quad *q, const row_sides *sides, vfloat line, vfloat slant)
{
    const vfloat zero = vsplat(0), half_slope = 0.5f * q->slope[0];
    const vfloat on_line = q->density + q->slope[0] * line;
    const vfloat along_line = q->slope[1] - q->slope[0] * slant;
    vfloat sum = zero;
    for (int i = 0; i < 4; i++) {
        const vfloat *y = sides->y[i];
        const vfloat a = sides->x[i][0] - line + slant * y[0];
        const vfloat b = sides->x[i][1] - line + slant * y[1];
        const vfloat crossing = y[0] + (y[1] - y[0]) * vclamp(a / (a - b), 0, 1);
        const vfloat y0 = vselect(a < 0, crossing, y[0]), y1 = vselect(b < 0, crossing, y[1]);
        const vfloat x0 = vmax(a, zero), x1 = vmax(b, zero), dx = x1 - x0, dy = y1 - y0;
        const vfloat x_middle = x0 + 0.5f * dx, y_middle = y0 + 0.5f * dy;
        sum += dy * x_middle * (on_line + along_line * y_middle + half_slope * x_middle) +
               dy * dx * (half_slope * dx + along_line * dy) * (1.0f / 12);
    }
    return sum;
}

IBL_INLINE vint table_index(vint column, vint row)
{
    return (row & (IBL_TABLE_SIDE - 1)) * IBL_TABLE_STRIDE + (column & (IBL_TABLE_SIDE - 1));
}

IBL_INLINE void scatter(lanes *l, vint column, vint row, vfloat weight, unsigned used)
{
    const vint index = table_index(column, row);
    const int32_t first = index[__builtin_ctz(used)];
    float4 run = {0}; /* neighbours often share a cell */
    for (unsigned left = vmask_bits(index == first) & used; left; left &= left - 1)
        run += weight[__builtin_ctz(left)] * l->light[__builtin_ctz(left)];
    l->table[first] += run;
    for (unsigned left = vmask_bits(index != first) & used; left; left &= left - 1) {
        const int lane = __builtin_ctz(left);
        l->table[index[lane]] += weight[lane] * l->light[lane];
    }
}

IBL_INLINE void gather(lanes *l, vint column, vint row, vfloat weight, unsigned used)
{
    const ibl_chart *chart = l->tile->chart;
    const ibl_band *band = &l->tile->band->pixels;
    const vint x = (chart->origin[0] + chart->step[0] * column) >> chart->shift;
    const vint y = (chart->origin[1] + chart->step[1] * row) >> chart->shift;
    const vint index = (y - (int32_t)l->tile->band->face_row) * (int32_t)band->stride + x;
    for (; used; used &= used - 1) {
        const int lane = __builtin_ctz(used), at = index[lane];
        l->light[lane] += weight[lane] * (float4){band->planes[0][at], band->planes[1][at],
                                                  band->planes[2][at], 1};
    }
}

IBL_INLINE void add_cells(lanes *l, vint column, vint row, vfloat weight, vint is_used)
{
    const unsigned used = vmask_bits(is_used);
    if (used && l->table)
        scatter(l, column, row, weight, used);
    else if (used)
        gather(l, column, row, weight, used);
}

IBL_INLINE void clip_row(lanes *l, const quad *q, const row_sides *sides, vint row, vint is_in_row)
{
    const int32_t facet_side = l->tile->chart->facet_side;
    const vint diagonal = (facet_side ? facet_side - 1 : INT32_MAX / 2) - row;
    const vfloat zero = vsplat(0);
    vint column = q->first[0], is_in_cell = is_in_row & (column <= diagonal);
    vfloat before = weight_beyond(q, sides, vmax(vto_float(column) - q->origin[0], q->left), zero);
    const vfloat least = vabs(before) * LEAST_SHARE;
    for (; vmask_bits(is_in_cell); column += 1) {
        const vint is_halved = column == diagonal;
        const vfloat line = vto_float(column + 1 + is_halved) - q->origin[0];
        vfloat after = zero;
        if (vmask_bits(is_in_cell & (line < q->right)))
            after = weight_beyond(q, sides, line + vselect(is_halved, sides->top, zero),
                                  vselect(is_halved, vsplat(1), zero));
        add_cells(l, column, row, before - after, is_in_cell & (before - after > least));
        before = after;
        is_in_cell &= (column < q->last[0]) & ~is_halved;
    }
}

IBL_INLINE void clip_quad(lanes *l, const quad *q)
{
    if (!vmask_bits(q->is_active & q->is_clipped)) {
        add_cells(l, q->first[0], q->first[1], q->weight, q->is_active);
        return;
    }
    vfloat run[4]; /* dx / dy of each side */
    for (int i = 0; i < 4; i++) {
        const vfloat dx = q->x[(i + 1) % 4] - q->x[i], dy = q->y[(i + 1) % 4] - q->y[i];
        run[i] = vselect(vabs(dy) > 1e-9f * vabs(dx), dx / dy, vsplat(0));
    }
    vint is_in_row = q->is_active;
    for (vint row = q->first[1]; vmask_bits(is_in_row); row += 1) {
        const row_sides sides = cut_to_row(q, run, row);
        clip_row(l, q, &sides, row, is_in_row);
        is_in_row &= row < q->last[1];
    }
}

/* Moves `corners` from the quadrilaterals of row y - 1 to those of row y. */
IBL_INLINE void step_down(const ibl_overlap_tile *tile, uint32_t x, uint32_t y, point corners[4])
{
    corners[0] = y == tile->top ? project_corners(tile, x, y) : corners[3];
    corners[1] = y == tile->top ? project_corners(tile, x + 1, y) : corners[2];
    corners[2] = project_corners(tile, x + 1, y + 1);
    corners[3] = project_corners(tile, x, y + 1);
}

IBL_INLINE void load_pixels(lanes *l, uint32_t x, uint32_t y)
{
    const uint32_t *cuts = l->tile->overlap->cuts;
    const ibl_band *band = &l->tile->band->pixels;
    const uint32_t row = y / cuts[1] - l->tile->band->face_row;
    const float *red = ibl_band_row(band, 0, row), *green = ibl_band_row(band, 1, row);
    const float *blue = ibl_band_row(band, 2, row);
    if (cuts[0] == 1) {
        vstore_rgba((float *)l->light, vload(red + x), vload(green + x), vload(blue + x),
                    vsplat(1));
        return;
    }
    for (uint32_t lane = 0; lane < IBL_LANES; lane++) {
        const uint32_t at = (x + lane) / cuts[0];
        l->light[lane] = (float4){red[at], green[at], blue[at], 1};
    }
}

IBL_INLINE void add_share(ibl_shares *shares, uint32_t texel, float4 sum)
{
    ibl_share *share = &shares->items[shares->count];
    memcpy(share->sum, &sum, sizeof sum);
    share->texel = texel;
    shares->count += sum[3] > 0;
}

static ibl_status empty_table(ibl_context *context, const lanes *l, const vfloat low[2],
                              const vfloat high[2], ibl_shares *shares)
{
    const ibl_chart *chart = l->tile->chart;
    const ibl_grid *grid = &l->tile->overlap->grid;
    const int32_t left = (int32_t)vleast(low[0]), right = (int32_t)vgreatest(high[0]);
    const int32_t top = (int32_t)vleast(low[1]), bottom = (int32_t)vgreatest(high[1]);
    if (right < left)
        return IBL_OK;
    IBL_TRY(ibl_shares_reserve(context, shares, (size_t)(right - left + 1) * (bottom - top + 1)));
    ibl_shares list = *shares;
    for (int32_t row = top; row <= bottom; row++) {
        const uint32_t y = chart->face * grid->height + ibl_chart_texel(chart, 1, row);
        float4 *cells = l->table + (row & (IBL_TABLE_SIDE - 1)) * IBL_TABLE_STRIDE;
        for (int32_t column = left; column <= right; column++) {
            float4 *cell = &cells[column & (IBL_TABLE_SIDE - 1)];
            add_share(&list, y * grid->width + ibl_chart_texel(chart, 0, column), *cell);
            *cell = (float4){0};
        }
    }
    *shares = list;
    return IBL_OK;
}

__attribute__((nonnull)) ibl_status IBL_KERNEL(ibl_scatter_tile)(ibl_context *context,
                                                                 const ibl_overlap_tile *tile,
                                                                 void *table, ibl_shares *shares)
{
    lanes l = {.table = table, .tile = tile};
    const vfloat far = vsplat(1e9f);
    vfloat low[2] = {far, far}, high[2] = {-far, -far};
    point corners[4] = {0};
    quad q;
    for (uint32_t x = tile->left; x < tile->right; x += IBL_LANES)
        for (uint32_t y = tile->top; y < tile->bottom; y++) {
            step_down(tile, x, y, corners);
            if (!make_quad(&q, tile, x, corners))
                continue;
            for (int axis = 0; axis < 2; axis++) {
                low[axis] = vmin(low[axis], vselect(q.is_active, vto_float(q.first[axis]), far));
                high[axis] = vmax(high[axis], vselect(q.is_active, vto_float(q.last[axis]), -far));
            }
            load_pixels(&l, x, y);
            clip_quad(&l, &q);
        }
    return empty_table(context, &l, low, high, shares);
}

ibl_status IBL_KERNEL(ibl_gather_tile)(ibl_context *context, const ibl_overlap_tile *tile,
                                       ibl_shares *shares)
{
    const ibl_overlap *overlap = tile->overlap;
    point corners[4] = {0};
    quad q;
    IBL_TRY(ibl_shares_reserve(context, shares, overlap->tile_width * overlap->tile_height));
    for (uint32_t x = tile->left; x < tile->right; x += IBL_LANES)
        for (uint32_t y = tile->top; y < tile->bottom; y++) {
            step_down(tile, x, y, corners);
            if (!make_quad(&q, tile, x, corners))
                continue;
            lanes l = {.tile = tile};
            clip_quad(&l, &q);
            const uint32_t row_start = y / overlap->cuts[1] * overlap->grid.width;
            for (uint32_t lane = 0; lane < IBL_LANES; lane++)
                add_share(shares, row_start + (x + lane) / overlap->cuts[0], l.light[lane]);
        }
    return IBL_OK;
}
