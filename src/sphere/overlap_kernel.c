/* Finds the blocks of the result that lie on each chart of a band, and clips them to its cells. */
#include "sphere/angle_vector.h"
#include "sphere/grid_vector.h"
#include "sphere/overlap.h"
#include "sphere/quad_vector.h"

#include <math.h>

/* Toward a panorama's poles, sides bend, so quadrilaterals are quartered. They keep this many of
 * their widths from a pole if they are whole texels, or the least, down to a part of a pixel. */
#define TEXELS_FROM_POLE 64
#define LEAST_QUADS_FROM_POLE 16
#define FINEST_QUAD (1.0f / 64)

#define CORNERS 25

/* One chart of a slice. */
typedef struct job {
    ibl_context *context;
    const ibl_overlap *overlap;
    const ibl_chart *chart;
    const float *cells;
    ibl_shares *shares;
    float pitch, reach; /* radians for each texel of a square's side: across it, and around it */
} job;

/* Four by four squares of the result, in texels. */
typedef struct block {
    uint32_t face;
    float x, y, step;
} block;

/* Of a block, row by row, on the chart. */
typedef struct corners {
    float at[2][IBL_ROUND_UP(CORNERS, IBL_LANES)];
} corners;

/* The top left of each lane's square, from row `row` of the block on. Returns which are on the
 * face. */
IBL_INLINE vint squares_of(const job *j, const block *b, int row, vfloat *x, vfloat *y)
{
    const vint lane = vtruncate(vlane_indices());
    *x = b->x + b->step * vto_float(lane & 3);
    *y = b->y + b->step * vto_float((lane >> 2) + row);
    return (*x < (float)j->overlap->grid.width) & (*y < (float)j->overlap->grid.height);
}

IBL_INLINE vector3 vector_at(const job *j, uint32_t face, vfloat x, vfloat y)
{
    const ibl_grid *grid = &j->overlap->grid;
    return vgrid_vector(grid->layout, face, vface_coordinate(x, grid->width, grid->border),
                        vface_coordinate(y, grid->height, grid->border));
}

/* A bit for each square that may touch the chart. */
static unsigned squares_near_chart(const job *j, const block *b)
{
    const ibl_grid *grid = &j->overlap->grid;
    unsigned bits = 0;
    for (int row = 0; row < 4; row += IBL_FOURS) {
        vfloat x, y;
        vint is_near = squares_of(j, b, row, &x, &y);
        const vector3 v =
            vector_at(j, b->face, 0.5f * (x + vmin(x + b->step, vsplat((float)grid->width))),
                      0.5f * (y + vmin(y + b->step, vsplat((float)grid->height))));
        const vfloat ring = vsqrt(v.x * v.x + v.z * v.z);
        const vfloat least = -j->reach * b->step * vsqrt(vector3_dot(v, v));
        for (int i = 0; i < IBL_CHART_BOUNDS; i++) {
            const float *bound = j->chart->bounds[i];
            is_near &= vector3_dot(v, vector3_splat(bound)) + ring * bound[3] >= least;
        }
        bits |= vmask_bits(is_near) << 4 * row;
    }
    return bits;
}

static void project_corners(const job *j, const block *b, corners *c)
{
    const ibl_chart *chart = j->chart;
    for (int i = 0; i < CORNERS; i += IBL_LANES) {
        const vfloat index = vlane_indices() + (float)i;
        const vfloat row = vto_float(vtruncate((index + 0.5f) * 0.2f));
        vector3 v = vector_at(j, b->face, b->x + b->step * (index - 5 * row), b->y + b->step * row);
        /* A facet ends at the equator, which runs through corners only. Those beyond it are moved
         * onto it, where they add no area. */
        if (chart->facet_side)
            v.y = vselect(v.y * chart->project[2][1] > 0, v.y, vsplat(0));
        const vfloat x = vector3_dot(v, vector3_splat(chart->project[0]));
        const vfloat y = vector3_dot(v, vector3_splat(chart->project[1]));
        const vfloat w = vector3_dot(v, vector3_splat(chart->project[2]));
        if (chart->layout == IBL_LAYOUT_PANORAMA) {
            vstore(c->at[0] + i, vatan2(x, w) * (1 / chart->cell_side[0]));
            vstore(c->at[1] + i,
                   vatan2(vsqrt(v.x * v.x + v.z * v.z), y) * (1 / chart->cell_side[1]));
        } else {
            vstore(c->at[0] + i, x / w);
            vstore(c->at[1] + i, y / w);
        }
    }
}

/* A whole texel is written. Parts are summed by texel, and left to be joined with the others. */
IBL_INLINE void give_sums(const job *j, const block *b, const quad *q, vfloat x, vfloat y,
                          size_t copies, float4 *sums)
{
    unsigned used = vmask_bits(q->is_active);
    const unsigned whole = b->step == 1 ? vmask_bits(q->is_whole) : 0;
    for (size_t lane = 1; b->step < 1 && lane < IBL_LANES; lane++) {
        const size_t first = b->step == 0.5f ? lane & 0xa : 0; /* of this lane's texel */
        if (first == lane || !(used >> lane & 1))
            continue;
        for (size_t copy = 0; copy < copies; copy++)
            sums[first * copies + copy] += sums[lane * copies + copy];
        used = (used & ~(1u << lane)) | 1u << first;
    }
    float *texels = j->overlap->sums.texels;
    ibl_share *next = j->shares->items + j->shares->count;
    for (size_t copy = 0; copy < copies; copy++) {
        const ibl_face_copy to = j->overlap->copies[b->face][copy];
        const vuint texel =
            to.first + to.along_x * (vuint)vtruncate(x) + to.along_y * (vuint)vtruncate(y);
        for (unsigned left = used & whole; left; left &= left - 1) {
            const size_t lane = (size_t)__builtin_ctz(left);
            const float4 sum = sums[lane * copies + copy], mean = sum / sum[3];
            memcpy(texels + 4 * (size_t)texel[lane], &mean, sizeof mean);
        }
        for (unsigned left = used & ~whole; left; left &= left - 1, next++) {
            const size_t lane = (size_t)__builtin_ctz(left);
            memcpy(next->sum, &sums[lane * copies + copy], sizeof next->sum);
            next->texel = texel[lane];
        }
    }
    j->shares->count = (size_t)(next - j->shares->items);
}

/* Not inlined, which would put its large frame into the recursion that calls it. */
__attribute__((noinline)) static ibl_status clip_block(const job *j, const block *b,
                                                       const corners *c)
{
    static const int around[4] = {0, 1, 6, 5};
    const uint32_t copies = j->overlap->copy_count;
    IBL_TRY(ibl_shares_reserve(j->context, j->shares, (size_t)16 * copies));
    for (int row = 0; row < 4; row += IBL_FOURS) {
        vfloat at[2][4], x, y;
        for (int axis = 0; axis < 2; axis++)
            for (int i = 0; i < 4; i++) {
                const float *rows[IBL_FOURS];
                for (int r = 0; r < IBL_FOURS; r++)
                    rows[r] = &c->at[axis][5 * (row + r) + around[i]];
                at[axis][i] = vload_fours(rows);
            }
        quad q;
        if (!place_quad(&q, j->chart, at[0], at[1], squares_of(j, b, row, &x, &y)))
            continue;
        weigh_quad(&q, j->chart, at[0], at[1], 1 / (j->pitch * j->pitch));
        _Alignas(IBL_ALIGNMENT) float4 sums[IBL_LANES * IBL_MOST_COPIES];
        for (size_t copy = 0; copy < copies; copy++)
            for (size_t i = 0; i < 4; i++)
                vstore((float *)sums + (4 * copy + i) * IBL_LANES, vsplat(0));
        gather_cells(&q, j->chart, j->cells, (int32_t)j->overlap->slice_stride, (int32_t)copies,
                     (float *)sums);
        give_sums(j, b, &q, x, y, copies, sums);
    }
    return IBL_OK;
}

static float rows_from_pole(const job *j, float y)
{
    return IBL_MIN(y, (float)j->overlap->source.height - y);
}

/* Makes the corners of a quarter meet those of neighbours that stay whole: the middle of a side
 * leaves the straight line only within `limit` rows of a pole, and by degrees. */
static void join_corners(const job *j, const corners *whole, int quarter, float limit, corners *c)
{
    for (int i = 0; i < CORNERS; i++) {
        const int column = i % 5, row = i / 5;
        const int a = (quarter & 1) * 2 + column / 2 + 5 * ((quarter & 2) + row / 2);
        const int b = a + column % 2 + 5 * (row % 2);
        if (b == a + 6 || fabsf(whole->at[0][a] - whole->at[0][b]) * j->chart->cell_side[0] > 2)
            continue;
        const float inside = a == b ? 0 : 4 * (1 - rows_from_pole(j, c->at[1][i]) / limit);
        for (int axis = 0; axis < 2 && inside < 1; axis++) {
            const float straight = 0.5f * (whole->at[axis][a] + whole->at[axis][b]);
            c->at[axis][i] = straight + IBL_MAX(inside, 0) * (c->at[axis][i] - straight);
        }
    }
}

static ibl_status clip_or_quarter(const job *j, const block *b, const corners *c)
{
    const float width = b->step * j->pitch / j->chart->cell_side[1]; /* in rows */
    const float limit = width * IBL_MAX(TEXELS_FROM_POLE * b->step, LEAST_QUADS_FROM_POLE);
    if (j->chart->layout != IBL_LAYOUT_PANORAMA || width < FINEST_QUAD ||
        rows_from_pole(j, c->at[1][CORNERS / 2]) > limit + 3 * width)
        return clip_block(j, b, c);
    const unsigned near = squares_near_chart(j, b);
    for (int quarter = 0; quarter < 4; quarter++) {
        if (!(near >> ((quarter & 1) * 2 + (quarter & 2) * 4) & 0x33))
            continue;
        const block part = {b->face, b->x + (quarter & 1 ? 2 * b->step : 0),
                            b->y + (quarter & 2 ? 2 * b->step : 0), b->step / 2};
        corners finer;
        project_corners(j, &part, &finer);
        join_corners(j, c, quarter, limit, &finer);
        IBL_TRY(clip_or_quarter(j, &part, &finer));
    }
    return IBL_OK;
}

static ibl_status visit_block(const job *j, const block *b)
{
    if (b->step == j->overlap->quad_side) {
        corners c;
        project_corners(j, b, &c);
        return clip_or_quarter(j, b, &c);
    }
    for (unsigned left = squares_near_chart(j, b); left; left &= left - 1) {
        const int square = __builtin_ctz(left);
        IBL_TRY(visit_block(j, &(block){b->face, b->x + b->step * (float)(square & 3),
                                        b->y + b->step * (float)(square >> 2), b->step / 4}));
    }
    return IBL_OK;
}

ibl_status IBL_KERNEL(ibl_overlap_band)(ibl_context *context, const ibl_texel_sums *sums,
                                        const ibl_scanned_band *band, void *scratch,
                                        ibl_shares *shares)
{
    const ibl_overlap *overlap = (const ibl_overlap *)sums;
    const ibl_grid *grid = &overlap->grid;
    job j = {context,
             overlap,
             .cells = scratch,
             .shares = shares,
             .pitch = (float)ibl_grid_pitch(grid),
             .reach = (float)ibl_grid_reach(grid, 1, 1)};
    float step = 4 * overlap->quad_side;
    while (4 * step < (float)IBL_MAX(grid->width, grid->height))
        step *= 4;
    const uint32_t columns = overlap->source.width / overlap->copy_count;
    for (uint32_t x = 0; x < columns; x += overlap->slice_columns) {
        const ibl_texel_box box = {
            band->face,
            {x, band->face_row},
            {IBL_MIN(overlap->slice_columns, columns - x), band->pixels.row_count}};
        IBL_KERNEL(ibl_load_slice)(overlap, &band->pixels, &box, scratch);
        ibl_chart charts[IBL_MAX_CHARTS];
        const uint32_t count = ibl_box_charts(&overlap->source, overlap->rotation, &box, charts);
        for (j.chart = charts; j.chart < charts + count; j.chart++)
            for (uint32_t face = 0; face < ibl_grid_faces(grid); face++)
                IBL_TRY(visit_block(&j, &(block){face, 0, 0, step}));
    }
    return IBL_OK;
}
