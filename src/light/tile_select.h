/* Sorts the nodes that reach a tile: summed here, opened, or left to the tiles within it. */
#ifndef IBL_LIGHT_TILE_SELECT_H
#define IBL_LIGHT_TILE_SELECT_H

#include "light/tile_error.h"

#include <math.h>

/* The error allowed to one node, as a part of the least light in the tile. */
#define TOLERANCE 2e-3f
/* Opening helps a node that is large beside the tile, or one whose own error is the trouble. */
#define OPEN_RATIO 0.5f
#define SMALL_TILE 0.2f /* radius */
#define CORNER_MARGIN 0.8f
#define SPLIT_CELLS_PER_BLOCK 64
#define SUM_BATCH 256

/* A quad's address, with a bit in its low four for each node that is meant. */
typedef uintptr_t quad_entry;

typedef struct entry_list {
    quad_entry *entries;
    size_t count, capacity;
} entry_list;

typedef struct selector {
    ibl_context *context;
    const ibl_light_tree *tree;
    const ibl_lobe_plan *lobe;
    float floor;         /* the least light that errors count against */
    float last_least;    /* light in the quarter tile that was finished last */
    bool is_partial;     /* it sums only some of the light, or only some texels */
    entry_list deferred; /* a stack: each tile's list follows its parent's */
    entry_list queue;
    ibl_quad_block *split_cells;
    bool out_of_memory;
} selector;

/* What a tile takes over from the tile around it. */
typedef struct tile_nodes {
    size_t first, count; /* in the deferred stack */
    float dimmest;       /* of nearby nodes that are no longer listed */
    float least;         /* light in the tile */
    bool is_checked;     /* `least` was found in this very tile's texels */
} tile_nodes;

static bool reserve_entries(selector *s, entry_list *list, size_t more)
{
    if (list->count + more <= list->capacity)
        return true;
    quad_entry *grown =
        ibl_grow(s->context, list->entries, &list->capacity, list->count + more, sizeof *grown);
    list->entries = grown ? grown : list->entries;
    s->out_of_memory |= !grown;
    return grown;
}

/* A pixel can be wider than a lobe, or bright enough for the horizon to matter within it. */
static const ibl_quad *split_cell(selector *s, const ibl_quad *parent, int lane)
{
    ibl_quad *quad = ibl_new_quad(s->context, &s->split_cells, SPLIT_CELLS_PER_BLOCK);
    s->out_of_memory |= !quad;
    if (!quad)
        return NULL;
    const cell_place place = place_of_cell(parent->links[lane]);
    const ibl_grid *grid = &s->tree->cells;
    const double ds = 1.0 / ((double)grid->width * (1U << place.depth));
    const double dt = 1.0 / ((double)grid->height * (1U << place.depth));
    const vfloat right = {0, 1, 0, 1}, down = {0, 0, 1, 1};
    const grid_point centres = vgrid_point(
        grid->layout, place.face, (float)((2 * place.x + 0.5) * ds - 1) + right * (float)ds,
        (float)((2 * place.y + 0.5) * dt - 1) + down * (float)dt);
    const cell_shape shape =
        shape_of_cell(grid->layout, centres, vsplat((float)ds), vsplat((float)dt));
    const float area = shape.area[0] + shape.area[1] + shape.area[2] + shape.area[3];
    vfloat radiance[3];
    for (int c = 0; c < 3; c++)
        radiance[c] = vsplat(parent->fields[IBL_NODE_FLUX + c][lane] / area);
    const node_vector nodes = node_of_cell(&shape, radiance);
    for (int f = 0; f < IBL_NODE_FIELDS; f++)
        memcpy(quad->fields[f], &nodes.fields[f], sizeof quad->fields[f]);
    for (uint32_t i = 0; i < 4; i++) {
        const cell_place part = {place.face, place.depth + 1, 2 * place.x + i % 2,
                                 2 * place.y + i / 2};
        quad->links[i] = part.depth < DEEPEST_CELL ? link_to_cell(part) : 0;
    }
    return quad;
}

/* A vector's worth of quads. */
typedef struct quad_group {
    const ibl_quad *quads[IBL_FOURS];
    unsigned meant;
} quad_group;

IBL_INLINE quad_group group_at(const quad_entry *entries, size_t count)
{
    quad_group group = {.meant = 0};
    for (size_t q = 0; q < IBL_FOURS; q++) {
        const quad_entry entry = entries[IBL_MIN(q, count - 1)];
        group.quads[q] = quad_of_link(entry & ~(quad_entry)15);
        group.meant |= (q < count ? (unsigned)entry & 15 : 0) << 4 * q;
    }
    return group;
}

IBL_INLINE vfloat group_field(const quad_group *group, int field)
{
    const float *fours[IBL_FOURS];
    for (int q = 0; q < IBL_FOURS; q++)
        fours[q] = group->quads[q]->fields[field];
    return vload_fours(fours);
}

IBL_INLINE candidates load_candidates(const quad_group *group, const tile_points *tile)
{
    const vector3 mean = {group_field(group, IBL_NODE_MEAN), group_field(group, IBL_NODE_MEAN + 1),
                          group_field(group, IBL_NODE_MEAN + 2)};
    const vector3 centre = vector3_splat(tile->centre), gap = vector3_subtract(mean, centre);
    return (candidates){
        .flux = group_field(group, 0) + group_field(group, 1) + group_field(group, 2),
        .stake = group_field(group, IBL_NODE_STAKE),
        .radius = group_field(group, IBL_NODE_RADIUS),
        .variance = group_field(group, IBL_NODE_VARIANCE),
        .colour_error = group_field(group, IBL_NODE_COLOUR_ERROR),
        .skew_error = group_field(group, IBL_NODE_SKEW_ERROR),
        .horizon_error = group_field(group, IBL_NODE_HORIZON_ERROR),
        .mean = mean,
        .distance = vrough_sqrt(vector3_dot(gap, gap)),
        .cosine = vector3_dot(mean, centre),
    };
}

/* A GGX lobe has at least half of its weight within its width of the normal. */
IBL_INLINE vfloat dimmest_nearby(const selector *s, const quad_group *group, unsigned lanes,
                                 const candidates *nodes, const tile_points *tile)
{
    const vint nearby = nodes->distance < nodes->radius + tile->radius + s->lobe->width;
    return vselect(nearby & vmask_of_bits(lanes), group_field(group, IBL_NODE_DIMMEST),
                   vsplat(INFINITY));
}

IBL_INLINE bool guesses_at_tiles(const selector *s)
{
    return s->lobe->is_charlie && s->lobe->sharpness >= 2 && !s->is_partial;
}

/* Charlie's light comes from near the horizon, where a bound for a whole tile is almost zero. Over
 * a small tile, though, the darkest corner is near the darkest point, and more so if the tile is no
 * larger than the lobe. A dark spot can fit between the corners, and under low powers it often
 * does. */
static float darkest_corner(const selector *s, const tile_points *tile, tile_nodes inherited)
{
    const int side = tile->side;
    const vector3 corners[4] = {normal_of_point(tile, 0), normal_of_point(tile, side - 1),
                                normal_of_point(tile, side * side - side),
                                normal_of_point(tile, side * side - 1)};
    vfloat sums[4] = {{0}};
    for (size_t i = 0; i < inherited.count; i += IBL_FOURS) {
        const quad_group group =
            group_at(s->deferred.entries + inherited.first + i, inherited.count - i);
        const candidates nodes = load_candidates(&group, tile);
        for (int k = 0; k < 4; k++)
            sums[k] += vselect(
                vmask_of_bits(group.meant),
                charlie_light_at(s->lobe, &nodes, vector3_dot(nodes.mean, corners[k])), vsplat(0));
    }
    return fminf(fminf(vsum(sums[0]), vsum(sums[1])), fminf(vsum(sums[2]), vsum(sums[3])));
}

/* A lower bound on the tile's light: what it inherits plus the least that the nodes can add, or
 * else what the darkest nearby radiance would give. */
static float least_light_of_tile(const selector *s, const tile_points *tile, tile_nodes inherited,
                                 float least_inherited)
{
    const float power = s->lobe->sharpness;
    const float margin = tile->radius < 3 / power ? CORNER_MARGIN : CORNER_MARGIN / 4;
    if (guesses_at_tiles(s) && tile->radius < fminf(fmaxf(3 / power, SMALL_TILE), 0.1f * power))
        return fmaxf(least_inherited + margin * darkest_corner(s, tile, inherited), s->floor);
    vfloat sum = {0}, dimmest = vsplat(inherited.dimmest);
    for (size_t i = 0; i < inherited.count; i += IBL_FOURS) {
        const quad_group group =
            group_at(s->deferred.entries + inherited.first + i, inherited.count - i);
        const candidates nodes = load_candidates(&group, tile);
        sum += vselect(vmask_of_bits(group.meant), least_light(s->lobe, &nodes, tile->radius),
                       vsplat(0));
        dimmest = vmin(dimmest, dimmest_nearby(s, &group, group.meant, &nodes, tile));
    }
    const float darkest = vleast(dimmest);
    const float nearby = s->lobe->is_charlie || darkest == INFINITY ? 0 : 0.5f * darkest;
    return IBL_MAX(IBL_MAX(least_inherited + vsum(sum), nearby), s->floor);
}

/* Nodes waiting to be summed: [0] clear of every point's horizon, [1] on one. */
typedef struct sum_batches {
    node_ref nodes[2][SUM_BATCH + IBL_LANES];
    size_t counts[2];
} sum_batches;

IBL_INLINE void batch_nodes(sum_batches *batches, int kind, const quad_group *group, unsigned lanes)
{
    node_ref *next = batches->nodes[kind] + batches->counts[kind];
    for (; lanes; lanes &= lanes - 1) {
        const unsigned lane = (unsigned)__builtin_ctz(lanes);
        *next++ = (const float *)group->quads[lane / 4]->fields + lane % 4;
    }
    batches->counts[kind] = (size_t)(next - batches->nodes[kind]);
}

IBL_INLINE void sum_batches_over(const selector *s, const tile_points *tile, sum_batches *batches,
                                 size_t least, tile_light *light)
{
    for (int kind = 0; kind < 2; kind++)
        if (batches->counts[kind] >= least) {
            add_nodes(s->lobe, kind, tile, batches->nodes[kind], batches->counts[kind], light);
            batches->counts[kind] = 0;
        }
}

/* Queues the children of the `wanted` nodes, and returns those that have none. */
IBL_INLINE unsigned open_nodes(selector *s, const quad_group *group, unsigned wanted)
{
    unsigned sealed = 0;
    quad_entry *next = s->queue.entries + s->queue.count;
    for (; wanted; wanted &= wanted - 1) {
        const int lane = __builtin_ctz(wanted);
        const ibl_link link = group->quads[lane / 4]->links[lane % 4];
        const ibl_quad *children =
            link & 1 ? split_cell(s, group->quads[lane / 4], lane % 4) : quad_of_link(link);
        *next = (quad_entry)children | 15;
        next += children != NULL;
        sealed |= (unsigned)(children == NULL) << lane;
    }
    s->queue.count = (size_t)(next - s->queue.entries);
    return sealed;
}

IBL_INLINE void defer_nodes(selector *s, const quad_group *group, unsigned lanes)
{
    for (int q = 0; q < IBL_FOURS; q++, lanes >>= 4) {
        s->deferred.entries[s->deferred.count] = (quad_entry)group->quads[q] | (lanes & 15);
        s->deferred.count += (lanes & 15) != 0;
    }
}

/* Adds to `light` every node that this tile's points can carry, and pushes the rest on the deferred
 * stack. A rule with an infinite factor sums nothing. */
static tile_nodes select_nodes(selector *s, const tile_points *tile, const tile_rule *rule,
                               tile_nodes inherited, float least_inherited, tile_light *light)
{
    /* A quarter is too small to repay a bound of its own. */
    const float least = tile->side == QUARTER_SIDE ? least_inherited
                        : inherited.is_checked
                            ? inherited.least
                            : least_light_of_tile(s, tile, inherited, least_inherited);
    const float tolerance = rule->slack * TOLERANCE * least;
    /* A tile of texels has no error of its own, and leaves small nodes for its quarters to open. */
    const float slight_error = rule->is_last ? INFINITY
                               : rule->order ? rule->slight * tolerance
                                             : -1;
    const size_t first_deferred = s->deferred.count;
    vfloat dimmest = vsplat(inherited.dimmest);
    sum_batches batches;
    batches.counts[0] = batches.counts[1] = 0;
    s->queue.count = 0;
    if (reserve_entries(s, &s->queue, inherited.count)) {
        s->queue.count = inherited.count;
        memcpy(s->queue.entries, s->deferred.entries + inherited.first,
               inherited.count * sizeof(quad_entry));
    }
    for (size_t next = 0; next < s->queue.count;) {
        if (!reserve_entries(s, &s->queue, IBL_LANES) ||
            !reserve_entries(s, &s->deferred, IBL_FOURS))
            break;
        const quad_group group = group_at(s->queue.entries + next, s->queue.count - next);
        next = IBL_MIN(next + IBL_FOURS, s->queue.count);
        const candidates nodes = load_candidates(&group, tile);
        const tile_errors errors = estimate_errors(s->lobe, &nodes, tile, rule);
        const vfloat reach = nodes.radius + tile->radius;
        const unsigned lit = group.meant & vmask_bits((nodes.stake > 0) & (nodes.cosine > -reach));
        const unsigned good = vmask_bits(errors.node + errors.rule <= tolerance);
        const unsigned carried = vmask_bits(errors.rule <= tolerance);
        const unsigned better_open =
            vmask_bits((nodes.radius > OPEN_RATIO * tile->radius) | (errors.rule <= slight_error));
        const unsigned wanted = lit & ~good & better_open;
        const unsigned sealed = open_nodes(s, &group, wanted);
        const unsigned summed = (lit & good) | (sealed & carried);
        const unsigned on_horizon = vmask_bits(nodes.cosine < reach);
        batch_nodes(&batches, 0, &group, summed & ~on_horizon);
        batch_nodes(&batches, 1, &group, summed & on_horizon);
        sum_batches_over(s, tile, &batches, SUM_BATCH, light);
        if (rule->is_last)
            continue;
        defer_nodes(s, &group, lit & ~summed & (~wanted | sealed));
        dimmest =
            vmin(dimmest, dimmest_nearby(s, &group, group.meant & (summed | ~lit), &nodes, tile));
    }
    sum_batches_over(s, tile, &batches, 1, light);
    return (tile_nodes){first_deferred, s->deferred.count - first_deferred, vleast(dimmest),
                        .least = least};
}

#endif
