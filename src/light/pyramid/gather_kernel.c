#include "light/pyramid/gather.h"

#include "light/gauss.h"
#include "light/pyramid/far.h"
#include "light/spline.h"

#include <math.h>

/* A texel is cut into parts, each with a rule of its own. These are the widest for each rule, as a
 * share of the length over which the light changes: the lobe's width, or half of the way to the
 * nearest light. */
#define ONE_POINT_PART 0.22f
#define TWO_POINT_PART 0.88f
#define THREE_POINT_PART 1.5f
#define FAR_LENGTH 1.8f /* that length on the far mesh, in its cells */
/* How far outside the piece's bounds a tier reaches, in its own cells. */
#define TIER_REACH (IBL_MESH_MARGIN - 2)

/* What every patch needs. As a local copy it stays in registers, though the stores might alias. */
typedef struct reader {
    ibl_layout layout;
    uint32_t face;
    float middle[2], step[2]; /* from parts to s and t */
    float sin_rotation, cos_rotation, depth;
    ibl_plane plane;
    const ibl_mesh *finest, *end; /* of the tiers */
    ibl_mesh far;
} reader;

/* A vector of parts, four to a row. Those past the square's edges repeat its last. */
typedef struct patch {
    vfloat x, y;                       /* of their corners, in parts */
    const ibl_mesh *finest, *coarsest; /* that they may read */
} patch;

IBL_INLINE grid_point normals_at(const reader *r, vfloat x, vfloat y)
{
    grid_point point = vgrid_point(r->layout, r->face, (x - r->middle[0]) * r->step[0],
                                   (y - r->middle[1]) * r->step[1]);
    point.direction = vector3_unturn(point.direction, r->sin_rotation, r->cos_rotation);
    return point;
}

/* Where depth * normal falls: x and y on the plane, and in z the stretch of the lobe's width. */
IBL_INLINE vector3 project(const reader *r, vector3 normal)
{
    const vector3 d = in_axes(normal, r->plane.axes);
    const float depth = r->depth;
    const vfloat inverse = 1 / vmax(1 + depth * (depth + 2 * d.z), vsplat(1e-4f));
    /* Straight behind the plane the place returns to its middle, at a great height. */
    return (vector3){vselect(d.z > -0.9f, 4 * depth * inverse * d.x, vsplat(1e3f)),
                     4 * depth * inverse * d.y, (1 + depth) * (1 + depth) * inverse};
}

IBL_INLINE vfloat gap_along(const ibl_plane *plane, int axis, vfloat place)
{
    return vmax(vmax(plane->low[axis] - place, place - plane->high[axis]), vsplat(0));
}

/* To the piece's bounds. */
IBL_INLINE vfloat squared_gap(const ibl_plane *plane, vector3 place)
{
    const vfloat x = gap_along(plane, 0, place.x), y = gap_along(plane, 1, place.y);
    return x * x + y * y;
}

/* The finest tier that reaches across any of the gaps, or else across all of them. */
IBL_INLINE const ibl_mesh *tier_across(const ibl_mesh *mesh, const ibl_mesh *end, vfloat gaps,
                                       bool any)
{
    for (; mesh < end; mesh++) {
        const vint reached = gaps <= TIER_REACH * mesh->spacing;
        if (any ? vmask_bits(reached) != 0 : vmask_bits(~reached) == 0)
            break;
    }
    return mesh;
}

/* Returns the order of the rule for the patch, or 0 if the plane gives it no light. */
IBL_INLINE int plan_patch(const reader *r, const ibl_lobe_plan *lobe, bool is_far, bool is_whole,
                          patch *p)
{
    if (is_far && !lobe->is_averaged)
        return 1;
    const grid_point centre = normals_at(r, p->x + 0.5f, p->y + 0.5f);
    vfloat side = {0}, length = vsplat(FAR_LENGTH * r->far.spacing);
    if (lobe->is_averaged)
        side = vrough_sqrt(
            vmax(vector3_dot(centre.along_s, centre.along_s) * (r->step[0] * r->step[0]),
                 vector3_dot(centre.along_t, centre.along_t) * (r->step[1] * r->step[1])));
    if (!is_far) {
        const vector3 place = project(r, centre.direction);
        const vfloat gap = vrough_sqrt(squared_gap(&r->plane, place));
        const vfloat slack = side * vmin(place.z, vsplat(4)) + 1e-3f * gap;
        /* A dark part of a texel still counts toward its area. */
        p->finest = tier_across(r->finest, r->end - !is_whole, gap - slack, true);
        if (p->finest == r->end)
            return 0;
        p->coarsest = tier_across(p->finest, r->end - 1, gap + slack, false);
        length = vmax(0.5f * (gap - slack) * vrough_reciprocal(place.z), vsplat(lobe->width));
    }
    /* One point misses the taper of a panorama's texels. */
    const float one_point = r->layout == IBL_LAYOUT_CUBE ? ONE_POINT_PART : 0;
    return vmask_bits(side > TWO_POINT_PART * length) ? 3
           : vmask_bits(side > one_point * length)    ? 2
                                                      : 1;
}

IBL_INLINE void locate_in_tiers(const reader *r, const patch *p, vector3 normal, vfloat weight,
                                footprints *found, size_t at)
{
    const vector3 place = project(r, normal);
    const vfloat gap = squared_gap(&r->plane, place);
    vfloat x = vsplat(1), y = x, reached = {0};
    vint start = {0}, stride = {0};
    for (const ibl_mesh *mesh = p->coarsest + 1; mesh-- > p->finest;) {
        const float reach = TIER_REACH * mesh->spacing, per_unit = 1 / mesh->spacing;
        const vint inside = gap <= reach * reach;
        x = vselect(inside, (place.x - mesh->origin[0]) * per_unit, x);
        y = vselect(inside, (place.y - mesh->origin[1]) * per_unit, y);
        reached = vselect(inside, weight, reached);
        start = (inside & (int32_t)(mesh->cells - p->finest->cells)) | (~inside & start);
        stride = (inside & 4 * mesh->width) | (~inside & stride);
    }
    find_footprints(found, at, x, y, start, stride, reached * place.z * place.z);
}

IBL_INLINE void locate_far(const ibl_mesh *far, vector3 normal, vfloat weight, footprints *found,
                           size_t at)
{
    const vector3 d = in_axes(normal, ibl_far_axes[0]);
    const vfloat scale = 2 / far->spacing / (1 + vabs(d.z));
    find_footprints(found, at, d.x * scale - far->origin[0] / far->spacing,
                    d.y * scale - far->origin[1] / far->spacing,
                    (d.z < 0) & (int32_t)(ibl_mesh_floats(far) / 2), (vint){0} + 4 * far->width,
                    weight);
}

/* RGB times solid angle, and solid angle, in any unit. */
IBL_INLINE void read_patch(const reader *r, bool is_far, const patch *p, int order,
                           float4 values[IBL_LANES])
{
    const float *places = ibl_gauss_places[order], *weights = ibl_gauss_weights[order];
    footprints found;
    size_t count = 0;
    vfloat area = {0};
    for (int j = 0; j < order; j++)
        for (int i = 0; i < order; i++, count += IBL_LANES) {
            const grid_point point = normals_at(r, p->x + places[i], p->y + places[j]);
            const vfloat weight = point.density * (weights[i] * weights[j]);
            area += weight;
            if (is_far)
                locate_far(&r->far, point.direction, weight, &found, count);
            else
                locate_in_tiers(r, p, point.direction, weight, &found, count);
        }
    const float *cells = is_far ? r->far.cells : p->finest->cells;
    for (size_t lane = 0; lane < IBL_LANES; lane++) {
        vfloat sum = read_point(cells, &found, lane);
        for (size_t i = lane + IBL_LANES; i < count; i += IBL_LANES)
            sum += read_point(cells, &found, i);
        values[lane] = vsum_fours(sum) + (float4){0, 0, 0, area[lane]};
    }
}

typedef float4 square_sums[IBL_WIDEST_TASK][IBL_WIDEST_TASK];

static void add_square(const ibl_gather *g, uint32_t parts, const uint32_t end[2], square_sums sums)
{
    const bool is_far = !g->plane;
    const ibl_pyramid_level *level = g->level;
    const ibl_grid *grid = &level->request->grid;
    const ibl_lobe_plan lobe = *level->lobe;
    const uint32_t right = end[0] * parts, bottom = end[1] * parts;
    const reader r = {
        .layout = grid->layout,
        .face = g->square.face,
        .middle = {(float)(grid->width * parts) / 2, (float)(grid->height * parts) / 2},
        .step = {2 / (float)((grid->width - 2 * grid->border) * parts),
                 2 / (float)((grid->height - 2 * grid->border) * parts)},
        .sin_rotation = g->plan->sin_rotation,
        .cos_rotation = g->plan->cos_rotation,
        .depth = level->depth,
        .plane = is_far ? (ibl_plane){.face = 0} : *g->plane,
        .finest = is_far ? NULL : g->tiers + level->finest,
        .end = is_far ? NULL : g->tiers + g->plan->tier_count,
        .far = level->far,
    };
    const vint lanes = vtruncate(vlane_indices());
    for (uint32_t y = g->square.y * parts; y < bottom; y += IBL_FOURS)
        for (uint32_t x = g->square.x * parts; x < right; x += 4) {
            patch p = {.x = vmin(vto_float(lanes & 3) + (float)x, vsplat((float)(right - 1))),
                       .y = vmin(vto_float(lanes >> 2) + (float)y, vsplat((float)(bottom - 1)))};
            const int order = plan_patch(&r, &lobe, is_far, parts == 1, &p);
            float4 values[IBL_LANES];
            if (order == 0)
                continue;
            if (order == 1) /* whose normals the plan has found */
                read_patch(&r, is_far, &p, 1, values);
            else
                read_patch(&r, is_far, &p, order, values);
            uint32_t columns[4];
            for (uint32_t i = 0; i < 4; i++)
                columns[i] = (parts > 1 ? (x + i) / parts : x + i) - g->square.x;
            for (uint32_t j = 0; j < IBL_MIN(IBL_FOURS, bottom - y); j++) {
                float4 *row = sums[(y + j) / parts - g->square.y];
                for (uint32_t i = 0; i < IBL_MIN(4, right - x); i++)
                    row[columns[i]] += values[4 * j + i];
            }
        }
}

/* At most the angle from the square to the piece, and infinite if no tier reaches that far. */
static float clearance_of(const ibl_gather *g, const uint32_t end[2])
{
    const ibl_grid *grid = &g->level->request->grid;
    const ibl_square *square = &g->square;
    const float x = (float)(square->x + end[0]) / 2, y = (float)(square->y + end[1]) / 2;
    const grid_point middle = vgrid_point(grid->layout, square->face,
                                          vface_coordinate(vsplat(x), grid->width, grid->border),
                                          vface_coordinate(vsplat(y), grid->height, grid->border));
    const vector3 d =
        in_axes(vector3_unturn(middle.direction, g->plan->sin_rotation, g->plan->cos_rotation),
                g->plane->axes);
    /* The square lies within a cap, which the projection keeps a disc. Angles are from the plane's
     * middle, and a place is at twice the tangent of half of its angle. */
    const float reach = (float)ibl_grid_reach(grid, end[0] - square->x, end[1] - square->y);
    const float sine = sqrtf(d.x[0] * d.x[0] + d.y[0] * d.y[0]), angle = atan2f(sine, d.z[0]);
    if (angle + reach > 0.9f * (float)IBL_PI)
        return angle - reach > 0.7f * (float)IBL_PI ? INFINITY : 0;
    const float inner = tanf((angle - reach) / 2), outer = tanf((angle + reach) / 2);
    const vector3 centre = vector3_scale(d, vsplat((inner + outer) / (sine + 1e-20f)));
    const float gap = sqrtf(squared_gap(g->plane, centre)[0]) - (outer - inner);
    if (gap > TIER_REACH * g->tiers[g->plan->tier_count - 1].spacing)
        return INFINITY;
    return fmaxf(gap, 0) / (1 + (outer + gap / 2) * (outer + gap / 2));
}

static float4 *texels_of_row(const ibl_gather *g, uint32_t y)
{
    const ibl_level_request *request = g->level->request;
    const size_t row = (size_t)g->square.face * request->grid.height + g->square.y + y;
    return (float4 *)request->texels + row * request->grid.width + g->square.x;
}

static void start_texels(const ibl_gather *g, const uint32_t size[2])
{
    const float mirror = g->level->mirror_part;
    for (uint32_t y = 0; y < size[1]; y++) {
        float4 *texels = texels_of_row(g, y);
        for (uint32_t x = 0; x < size[0]; x++)
            texels[x] = mirror > 0 ? mirror * texels[x] : (float4){0};
    }
}

/* The exact result lies within the source's range, so holding the finished texels to it can only
 * help. */
static void add_means(const ibl_gather *g, const uint32_t size[2], square_sums sums)
{
    const float *min = g->plan->job->summary->min, *max = g->plan->job->summary->max;
    const float4 low = {min[0], min[1], min[2], 1}, high = {max[0], max[1], max[2], 1};
    const bool finishes = !g->plane;
    for (uint32_t y = 0; y < size[1]; y++) {
        float4 *texels = texels_of_row(g, y);
        for (uint32_t x = 0; x < size[0]; x++) {
            const float4 texel = texels[x] + sums[y][x] * (1 / (sums[y][x][3] + 1e-30f));
            texels[x] = finishes ? float4_clamp(texel, low, high) : texel;
        }
    }
}

void IBL_KERNEL(ibl_gather_square)(const ibl_gather *g)
{
    const ibl_grid *grid = &g->level->request->grid;
    const uint32_t size[2] = {IBL_MIN(g->level->task_side, grid->width - g->square.x),
                              IBL_MIN(g->level->task_side, grid->height - g->square.y)};
    const uint32_t end[2] = {g->square.x + size[0], g->square.y + size[1]};
    if (g->plane == g->plan->planes)
        start_texels(g, size);
    const float length = g->plane ? fmaxf(clearance_of(g, end) / 2, g->level->lobe->width)
                                  : FAR_LENGTH * g->level->far.spacing;
    if (length == INFINITY)
        return;
    const float widest = THREE_POINT_PART * length;
    const uint32_t parts =
        g->level->lobe->is_averaged ? (uint32_t)ceil(ibl_grid_pitch(grid) / widest) : 1;
    square_sums sums;
    memset(sums, 0, size[1] * sizeof *sums);
    add_square(g, parts, end, sums);
    add_means(g, size, sums);
}
