/* Far light is smooth, so a large tile sums it at 8 x 8 Gauss points and hands it down by
 * interpolation. Near light is deferred to smaller tiles, down to those whose points are texels.
 *
 * A level that is averaged over its texels ends differently: its last tiles integrate by Gauss's
 * rule, with 2, 4 and then 8 points across a texel or a part of one, as far as each node needs. */
#include "light/walk.h"

#include "light/gauss.h"
#include "light/tile_select.h"

#define AVERAGED_SIDE 4           /* texels */
#define SMALLEST_PART (1.0f / 64) /* of a texel */
#define INTERPOLATION_FACTOR 0.5f
#define INTERPOLATION_SLIGHT 0.1f
#define QUADRATURE_FACTOR 0.1f
#define QUADRATURE_SLIGHT 2.0f
/* Averaging over a texel cancels most of the errors that vary in sign. Within its parts the nodes
 * are many, and what is left adds up. */
#define AVERAGED_SLACK 5.0f
#define PART_SLACK 2.5f
#define GUESS_MARGIN 0.8f
#define WRONG_GUESS 2.0f

typedef float tile_row __attribute__((vector_size(4 * TILE_SIDE), may_alias));

/* 1 / the product of each of the eight places' distances from the others. */
static const float lagrange_scales[TILE_SIDE] = {-403.92051f, 1296.9423f, -2168.2503f, 2693.7993f,
                                                 -2693.7993f, 2168.2503f, -1296.9423f, 403.92051f};

typedef struct tile {
    tile_light light;
    float places[2][TILE_SIDE]; /* of its columns and rows, in texels from the walk's corner */
    float start[2], extent[2];
    tile_nodes nodes;
} tile;

typedef struct walker {
    const ibl_walk *walk;
    const ibl_grid *grid;
    float size[2]; /* texels from the walk's corner to the face's edges */
    float sin_rotation, cos_rotation;
    selector selector;
} walker;

/* Gauss's rule of 2, 4 or 8 points, repeated to fill a row. The scales are the width of each. */
static void place_points(tile *t, int order, float scale_x, float scale_y)
{
    for (int i = 0; i < TILE_SIDE; i++) {
        const int repeat = i >> __builtin_ctz((unsigned)order);
        const float place = (float)repeat + ibl_gauss_places[order][i & (order - 1)];
        t->places[0][i] = t->start[0] + place * scale_x;
        t->places[1][i] = t->start[1] + place * scale_y;
    }
}

IBL_INLINE void enclose(tile_points *points, float margin)
{
    const size_t vectors = (size_t)(points->side * points->side) / IBL_LANES;
    vector3 sum = points->normals[0];
    for (size_t v = 1; v < vectors; v++)
        sum = vector3_add_scaled(sum, points->normals[v], vsplat(1));
    const float centre[3] = {vsum(sum.x), vsum(sum.y), vsum(sum.z)};
    const float length =
        sqrtf(centre[0] * centre[0] + centre[1] * centre[1] + centre[2] * centre[2]) + 1e-20f;
    for (int i = 0; i < 3; i++)
        points->centre[i] = centre[i] / length;
    vfloat farthest = {0};
    for (size_t v = 0; v < vectors; v++) {
        const vector3 gap = vector3_subtract(points->normals[v], vector3_splat(points->centre));
        farthest = vmax(farthest, vector3_dot(gap, gap));
    }
    points->radius = margin * sqrtf(vgreatest(farthest)) + 1e-6f;
}

/* Fills `points`, and `density` if it is not NULL. `margin` widens the ball to the tile's corners.
 */
static void find_normals(const walker *w, const tile *t, float margin, tile_points *points,
                         float *density)
{
    const ibl_grid *grid = w->grid;
    float columns[TILE_POINTS], rows[TILE_POINTS];
    for (int y = 0; y < TILE_SIDE; y++)
        for (int x = 0; x < TILE_SIDE; x++) {
            columns[y * TILE_SIDE + x] = t->places[0][x];
            rows[y * TILE_SIDE + x] = t->places[1][y];
        }
    for (size_t v = 0; v < TILE_VECTORS; v++) {
        const vfloat x = vload(columns + v * IBL_LANES) + (float)w->walk->x;
        const vfloat y = vload(rows + v * IBL_LANES) + (float)w->walk->y;
        const grid_point p =
            vgrid_point(grid->layout, w->walk->face, vface_coordinate(x, grid->width, grid->border),
                        vface_coordinate(y, grid->height, grid->border));
        points->normals[v] = vector3_unturn(p.direction, w->sin_rotation, w->cos_rotation);
        if (density)
            vstore(density + v * IBL_LANES, p.density);
    }
    points->side = TILE_SIDE;
    enclose(points, margin);
}

/* weights[k][i] is the part that the parent's point k has in the child's point i. */
IBL_INLINE void lagrange_weights(const tile *parent, const tile *child, int axis,
                                 tile_row weights[TILE_SIDE])
{
    tile_row x, below = 1 + (tile_row){0}, above = below;
    memcpy(&x, child->places[axis], sizeof x);
    x = (x - parent->start[axis]) * (1 / parent->extent[axis]);
    for (int k = 0; k < TILE_SIDE; k++) {
        weights[k] = below * lagrange_scales[k];
        below *= x - ibl_gauss_places[TILE_SIDE][k];
    }
    for (int k = TILE_SIDE - 1; k >= 0; k--) {
        weights[k] *= above;
        above *= x - ibl_gauss_places[TILE_SIDE][k];
    }
}

static void interpolate(const tile *parent, tile *child)
{
    tile_row across[TILE_SIDE], down[TILE_SIDE];
    lagrange_weights(parent, child, 0, across);
    lagrange_weights(parent, child, 1, down);
    for (int c = 0; c < 3; c++) {
        const float *from = parent->light.channels[c];
        tile_row to[TILE_SIDE] = {{0}};
        for (int y = 0; y < TILE_SIDE; y++) {
            tile_row row = across[0] * from[y * TILE_SIDE];
            for (int x = 1; x < TILE_SIDE; x++)
                row += across[x] * from[y * TILE_SIDE + x];
            for (int j = 0; j < TILE_SIDE; j++)
                to[j] += row * down[y][j];
        }
        memcpy(child->light.channels[c], to, sizeof to);
    }
}

static float least_of_first(const tile_light *light, int count)
{
    vfloat least = vsplat(INFINITY);
    for (int i = 0; i < count; i += IBL_LANES)
        least = vmin(least, vload(light->channels[0] + i) + vload(light->channels[1] + i) +
                                vload(light->channels[2] + i));
    return IBL_MAX(vleast(least), 0);
}

static float least_of(const tile_light *light)
{
    return least_of_first(light, TILE_POINTS);
}

/* An octahedral map bends along its axes and its equator, and no polynomial follows a bend. */
static bool is_creased(const walker *w, const tile *t)
{
    if (w->grid->layout != IBL_LAYOUT_OCTAHEDRAL)
        return false;
    const float half = (float)w->grid->width / 2;
    const float x = fabsf((float)w->walk->x + t->start[0] + t->extent[0] / 2 - half);
    const float y = fabsf((float)w->walk->y + t->start[1] + t->extent[1] / 2 - half);
    return 2 * x < t->extent[0] || 2 * y < t->extent[1] ||
           2 * fabsf(x + y - half) < t->extent[0] + t->extent[1];
}

/* Of the texel in the tile's first column and its row y. */
static size_t texel_index(const walker *w, const tile *t, size_t y)
{
    const ibl_walk *walk = w->walk;
    const size_t row = (size_t)walk->face * w->grid->height + walk->y + (size_t)t->start[1] + y;
    return row * w->grid->width + walk->x + (size_t)t->start[0];
}

/* The exact result lies within the source's range, so holding to it can only help. */
static void write_texels(const walker *w, const tile *t)
{
    const ibl_walk *walk = w->walk;
    float4 texels[TILE_POINTS];
    for (int i = 0; i < TILE_POINTS; i += IBL_LANES) {
        vfloat rgb[3];
        for (int c = 0; c < 3; c++) {
            rgb[c] = vload(t->light.channels[c] + i);
            if (!walk->known)
                rgb[c] = vclamp(rgb[c], walk->summary->min[c], walk->summary->max[c]);
        }
        vstore_rgba((float *)(texels + i), rgb[0], rgb[1], rgb[2], vsplat(walk->known ? 0 : 1));
    }
    const size_t columns = (size_t)t->extent[0];
    for (size_t y = 0; y < (size_t)t->extent[1]; y++) {
        const size_t first = texel_index(w, t, y);
        float4 *to = (float4 *)walk->level->texels + first;
        const float4 *from = texels + y * TILE_SIDE;
        if (walk->known)
            for (size_t x = 0; x < columns; x++)
                to[x] += walk->known[first + x] < INFINITY ? from[x] : (float4){0};
        else if (columns == TILE_SIDE)
            memcpy(to, from, sizeof *to * TILE_SIDE);
        else
            memcpy(to, from, sizeof *to * columns);
    }
}

/* Takes what is known of the light in `side` texels from (x, y) of the tile. Returns false if none
 * of them is wanted. */
static bool recall_light(walker *w, const tile *t, size_t x, size_t y, size_t side)
{
    if (!w->walk->known)
        return true;
    vfloat least = vsplat(INFINITY);
    const size_t right = IBL_MIN(x + side, (size_t)t->extent[0]);
    for (size_t row = y; row < IBL_MIN(y + side, (size_t)t->extent[1]); row++) {
        const float *known = w->walk->known + texel_index(w, t, row);
        for (size_t column = x; column < right; column += IBL_LANES)
            least = vmin(least, vselect(vlane_indices() < (float)(right - column),
                                        vload(known + column), least));
    }
    w->selector.floor = vleast(least);
    return w->selector.floor < INFINITY;
}

/* Sums in the layout of a tile of texels; the fourth is the solid angle. */
typedef struct texel_sums {
    float start[2];
    float sums[4][TILE_POINTS];
} texel_sums;

static int points_per_texel(float side)
{
    return side > 2 ? 2 : side > 1 ? 4 : 8;
}

/* `t` covers `side` texels, and its light holds what was interpolated into it. The first call
 * covers its texels whole, and so measures their solid angles. */
static void integrate(walker *w, tile *t, float side, bool is_first, float least, texel_sums *into)
{
    const int per_texel = points_per_texel(side), shift = __builtin_ctz((unsigned)per_texel);
    const float part = IBL_MIN(side, 1);
    _Alignas(IBL_ALIGNMENT) float density[TILE_POINTS];
    tile_points points;
    find_normals(w, t, 1.15f, &points, density);
    const size_t stack_mark = w->selector.deferred.count;
    if (t->nodes.count > 0) {
        const tile_rule rule = {
            .order = side > SMALLEST_PART ? per_texel : 0,
            .span = points.radius * part / side,
            .factor = QUADRATURE_FACTOR * part,
            .slack = side == AVERAGED_SIDE ? AVERAGED_SLACK : PART_SLACK,
            .slight = QUADRATURE_SLIGHT,
            .is_last = side <= SMALLEST_PART,
        };
        least += least_of(&t->light);
        t->nodes = select_nodes(&w->selector, &points, &rule, t->nodes, least, &t->light);
    }
    const float *weights = ibl_gauss_weights[per_texel];
    const int corner =
        (int)(t->start[1] - into->start[1]) * TILE_SIDE + (int)(t->start[0] - into->start[0]);
    for (int y = 0; y < TILE_SIDE; y++)
        for (int x = 0; x < TILE_SIDE; x++) {
            const int i = y * TILE_SIDE + x;
            const int texel = corner + (y >> shift) * TILE_SIDE + (x >> shift);
            const float area = density[i] * weights[x & (per_texel - 1)] *
                               weights[y & (per_texel - 1)] * part * part;
            for (int c = 0; c < 3; c++)
                into->sums[c][texel] += area * t->light.channels[c][i];
            into->sums[3][texel] += is_first ? area : 0;
        }
    for (int i = 0; i < 4 && t->nodes.count > 0; i++) {
        tile child = {
            .start = {t->start[0] + (i & 1 ? side / 2 : 0), t->start[1] + (i & 2 ? side / 2 : 0)},
            .nodes = t->nodes};
        const float scale = IBL_MIN(side / 2, 1);
        place_points(&child, points_per_texel(side / 2), scale, scale);
        if (child.start[0] < w->size[0] && child.start[1] < w->size[1])
            integrate(w, &child, side / 2, false, is_first ? least_of(&t->light) : least, into);
    }
    w->selector.deferred.count = stack_mark;
}

static void finish_averaged(walker *w, const tile *parent, tile *t)
{
    /* Few texels, at a face's corner or in a tiny level, get more points each. So do large ones
     * that bend. */
    const float extent = IBL_MAX(t->extent[0], t->extent[1]);
    const bool bends = is_creased(w, t) && ibl_grid_pitch(w->grid) > 0.1;
    const int side = bends ? 1 : extent > 2 ? AVERAGED_SIDE : (int)extent;
    texel_sums texels = {.start = {t->start[0], t->start[1]}};
    for (int y = 0; y < (int)t->extent[1]; y += side)
        for (int x = 0; x < (int)t->extent[0]; x += side) {
            tile square = {.start = {t->start[0] + (float)x, t->start[1] + (float)y},
                           .nodes = t->nodes};
            place_points(&square, points_per_texel((float)side), 1, 1);
            interpolate(parent, &square);
            integrate(w, &square, (float)side, true, 0, &texels);
        }
    for (int c = 0; c < 3; c++)
        for (int i = 0; i < AVERAGED_SIDE * TILE_SIDE; i++)
            t->light.channels[c][i] = texels.sums[c][i] / (texels.sums[3][i] + 1e-30f);
    write_texels(w, t);
}

/* The first of the QUARTER_SIDE floats of one coordinate that start at `point`. */
IBL_INLINE float *coordinates_at(const tile_points *points, int axis, int point)
{
    return (float *)&points->normals[point / IBL_LANES] + axis * IBL_LANES + point % IBL_LANES;
}

/* No bound on the light under a narrow Charlie lobe comes near it. Instead it is taken to be about
 * what the last quarter had, and the sum is repeated if it turns out to be less. */
static void sum_quarter(selector *s, const tile_points *points, tile_nodes nodes, tile_light *light)
{
    const int count = QUARTER_SIDE * QUARTER_SIDE;
    const tile_rule rule = {.slack = 1, .is_close = s->is_partial, .is_last = true};
    const float bound = fmaxf(fmaxf(nodes.least, s->floor), least_of_first(light, count));
    if (!s->lobe->is_charlie) {
        (void)select_nodes(s, points, &rule, nodes, bound, light);
        return;
    }
    const tile_light inherited = *light;
    for (;; *light = inherited) {
        const float guess = IBL_MAX(GUESS_MARGIN * s->last_least, bound);
        (void)select_nodes(s, points, &rule, nodes, guess, light);
        s->last_least = least_of_first(light, count);
        if (!(s->last_least < guess) || guess == bound)
            return;
    }
}

/* A narrow lobe needs fine nodes only near each point, so a quarter of the tile needs fewer. */
static void finish_quarter(selector *s, const tile_points *whole, int corner, tile *t)
{
    const size_t row_size = QUARTER_SIDE * sizeof(float);
    tile_points points;
    tile_light light;
    points.side = QUARTER_SIDE;
    for (int i = 0; i < 3; i++)
        for (int y = 0; y < QUARTER_SIDE; y++) {
            const int from = corner + y * TILE_SIDE, to = y * QUARTER_SIDE;
            memcpy(coordinates_at(&points, i, to), coordinates_at(whole, i, from), row_size);
            memcpy(light.channels[i] + to, t->light.channels[i] + from, row_size);
        }
    enclose(&points, 1);
    sum_quarter(s, &points, t->nodes, &light);
    for (int i = 0; i < 3; i++)
        for (int y = 0; y < QUARTER_SIDE; y++)
            memcpy(t->light.channels[i] + corner + y * TILE_SIDE,
                   light.channels[i] + y * QUARTER_SIDE, row_size);
}

static void finish_at_centres(walker *w, const tile *parent, tile *t)
{
    for (int axis = 0; axis < 2; axis++)
        for (int i = 0; i < TILE_SIDE; i++)
            t->places[axis][i] = t->start[axis] + IBL_MIN(i + 0.5f, t->extent[axis] - 0.5f);
    interpolate(parent, t);
    if (t->nodes.count > 0) {
        tile_points points;
        find_normals(w, t, 1, &points, NULL);
        const tile_rule rule = {
            .slack = 1, .is_last = !w->walk->known && w->selector.lobe->width > points.radius};
        t->nodes =
            select_nodes(&w->selector, &points, &rule, t->nodes, least_of(&t->light), &t->light);
        for (int i = 0; i < 4 && t->nodes.count > 0; i++) {
            const int x = i % 2 * QUARTER_SIDE, y = i / 2 * QUARTER_SIDE;
            if (recall_light(w, t, (size_t)x, (size_t)y, QUARTER_SIDE))
                finish_quarter(&w->selector, &points, y * TILE_SIDE + x, t);
        }
    }
    write_texels(w, t);
}

/* Quads split from cells serve only the tile that split them and those within it. */
static void release_split_cells(selector *s, const ibl_quad_block *kept, size_t used)
{
    while (s->split_cells != kept) {
        ibl_quad_block *block = s->split_cells;
        s->split_cells = block->next;
        ibl_free(s->context, block);
    }
    s->split_cells->used = used;
}

static float visit(walker *w, const tile *parent, float x, float y, float side);

/* Returns the least light in its texels, under a lobe whose tiles guess at that. */
static float filter_tile(walker *w, const tile *parent, tile *t, float side)
{
    selector *s = &w->selector;
    const ibl_quad_block *block_mark = s->split_cells;
    const size_t cell_mark = block_mark->used, stack_mark = s->deferred.count;
    float darkest = INFINITY;
    if (s->lobe->is_averaged && side == AVERAGED_SIDE) {
        finish_averaged(w, parent, t);
    } else if (!s->lobe->is_averaged && side == TILE_SIDE) {
        finish_at_centres(w, parent, t);
        darkest = guesses_at_tiles(s) ? least_of(&t->light) : INFINITY;
    } else {
        place_points(t, TILE_SIDE, t->extent[0], t->extent[1]);
        interpolate(parent, t);
        if (t->nodes.count > 0) {
            const bool creased = is_creased(w, t);
            tile_points points;
            find_normals(w, t, creased ? 1.2f : 1.05f, &points, NULL);
            const tile_rule rule = {4, points.radius, creased ? INFINITY : INTERPOLATION_FACTOR,
                                    s->lobe->is_averaged ? PART_SLACK : 1,
                                    .slight = INTERPOLATION_SLIGHT};
            t->nodes = select_nodes(s, &points, &rule, t->nodes, least_of(&t->light), &t->light);
        }
        for (int i = 0; i < 4; i++)
            darkest = fminf(darkest, visit(w, t, t->start[0] + (i & 1 ? side / 2 : 0),
                                           t->start[1] + (i & 2 ? side / 2 : 0), side / 2));
    }
    s->deferred.count = stack_mark;
    release_split_cells(s, block_mark, cell_mark);
    return darkest;
}

/* A tile that turns out far darker than it guessed is filtered again. */
static float visit(walker *w, const tile *parent, float x, float y, float side)
{
    selector *s = &w->selector;
    if (x >= w->size[0] || y >= w->size[1] || s->out_of_memory)
        return INFINITY;
    tile t;
    t.start[0] = x;
    t.start[1] = y;
    t.extent[0] = IBL_MIN(side, w->size[0] - x);
    t.extent[1] = IBL_MIN(side, w->size[1] - y);
    t.nodes = parent->nodes;
    if (!recall_light(w, &t, 0, 0, (size_t)side))
        return INFINITY;
    const float darkest = filter_tile(w, parent, &t, side), least = IBL_MAX(darkest, s->floor);
    if (parent->nodes.count == 0 || !(t.nodes.least > WRONG_GUESS * least))
        return darkest;
    t.nodes = parent->nodes;
    t.nodes.is_checked = true;
    t.nodes.least = least;
    return filter_tile(w, parent, &t, side);
}

ibl_status IBL_KERNEL(ibl_walk_tiles)(ibl_context *context, const ibl_walk *walk)
{
    const float *mean = walk->summary->mean, side = (float)walk->side;
    const ibl_grid *grid = &walk->level->grid;
    walker w = {
        .walk = walk,
        .grid = grid,
        .size = {(float)(grid->width - walk->x), (float)(grid->height - walk->y)},
        .sin_rotation = (float)sin(walk->rotation),
        .cos_rotation = (float)cos(walk->rotation),
        .selector = {context, walk->tree, walk->lobe,
                     .floor = 0.01f * (mean[0] + mean[1] + mean[2]),
                     .last_least = mean[0] + mean[1] + mean[2], .is_partial = walk->known},
    };
    selector *s = &w.selector;
    s->out_of_memory = !ibl_new_quad(context, &s->split_cells, SPLIT_CELLS_PER_BLOCK);
    if (reserve_entries(s, &s->deferred, 1024) && reserve_entries(s, &s->queue, 1024)) {
        for (uint32_t face = 0; face < ibl_grid_faces(&walk->tree->cells); face++)
            s->deferred.entries[s->deferred.count++] = (quad_entry)walk->tree->roots[face] | 15;
        const tile darkness = {.extent = {side, side},
                               .nodes = {0, s->deferred.count, INFINITY, .least = 0}};
        (void)visit(&w, &darkness, 0, 0, side);
    }
    ibl_free_quads(context, s->split_cells);
    ibl_free(context, s->deferred.entries);
    ibl_free(context, s->queue.entries);
    return s->out_of_memory ? IBL_ERROR_MEMORY : IBL_OK;
}
