/* Builds the tree depth first, a vector of neighbouring nodes at a time, so that a band's pixels
 * are read once and only the nodes worth keeping ever reach memory. */
#include "light/tree_build.h"

#include "light/node_seal.h"
#include "light/pixel_blocks.h"

#include <math.h>

#define DARKNESS 1e-25f /* added to every radiance, so that black nodes have a place too */
#define FIRST_BLOCK ((size_t)128)                                /* quads */
#define LARGEST_BLOCK (((size_t)2 << 20) / sizeof(ibl_quad) - 1) /* fills one huge page */

typedef struct linked_nodes {
    node_vector nodes;
    ibl_link links[IBL_LANES];
    unsigned linked; /* a bit for each lane that has children; other links are not set */
} linked_nodes;

typedef struct builder {
    ibl_context *context;
    const ibl_light_tree *tree;
    const ibl_scanned_band *band; /* NULL above the bands */
    uint32_t face;
    seal_limits limits;
    ibl_quad_block **blocks; /* owns the blocks that this builder begins */
    ibl_quad_block **open;   /* the block that this thread is filling, from band to band */
    bool out_of_memory;
    /* Of a panorama's cells: the band's rows, and the even and odd columns below the current top.
     */
    float *sin_polar, *cos_polar;
    vfloat (*longitudes)[2][2];
} builder;

/* Four children, in the order of a quad. `pixels` says that they are cells, whose dipoles and
 * errors are zero. Merging offsets from the new mean, not raw moments, is what keeps floats exact
 * enough. */
IBL_INLINE void merge(const node_vector children[4], bool pixels, float narrowest,
                      node_vector *parent)
{
    vfloat flux[3] = {{0}}, weights[4], area = {0}, total = vsplat(1e-37f);
    for (int i = 0; i < 4; i++) {
        const vfloat *child = children[i].fields;
        for (int c = 0; c < 3; c++)
            flux[c] += child[IBL_NODE_FLUX + c];
        weights[i] = child[0] + child[1] + child[2] + DARKNESS * child[NODE_AREA];
        area += child[NODE_AREA];
        total += weights[i];
    }
    const vfloat inverse = 1.0f / total;
    const vector3 origin = vector3_at(children[0].fields + IBL_NODE_MEAN);
    vector3 drift = {{0}, {0}, {0}};
    for (int i = 0; i < 4; i++) {
        weights[i] *= inverse;
        if (i > 0)
            drift = vector3_add_scaled(
                drift, vector3_subtract(vector3_at(children[i].fields + IBL_NODE_MEAN), origin),
                weights[i]);
    }
    const vector3 mean = vector3_add_scaled(origin, drift, vsplat(1));

    vfloat covariance[6] = {{0}}, radius = {0}, colour = {0}, peak = {0}, skew_squared = {0};
    vfloat dimmest = vsplat(INFINITY);
    vector3 red = {{0}, {0}, {0}}, blue = red, skew = red;
    for (int i = 0; i < 4; i++) {
        const vfloat *child = children[i].fields, weight = weights[i];
        const vector3 offset = vector3_subtract(vector3_at(child + IBL_NODE_MEAN), mean);
        const vfloat squared = vector3_dot(offset, offset);
        const vfloat reach = vrough_sqrt(squared) + child[IBL_NODE_RADIUS];
        const vfloat red_excess = child[0] - weight * flux[0];
        const vfloat blue_excess = child[2] - weight * flux[2];
        for (int k = 0; k < 6; k++)
            covariance[k] += weight * child[IBL_NODE_COVARIANCE + k];
        add_outer_product(covariance, offset, weight);
        red = vector3_add_scaled(red, offset, red_excess);
        blue = vector3_add_scaled(blue, offset, blue_excess);
        skew = vector3_add_scaled(skew, offset, weight * squared);
        radius = vmax(radius, vselect(child[NODE_AREA] > 0, reach, radius));
        colour += (vabs(red_excess) + vabs(blue_excess)) * inverse * squared * 0.5f;
        peak += weight * child[NODE_PEAK];
        dimmest = vmin(dimmest, child[IBL_NODE_DIMMEST]);
        if (pixels)
            continue;
        const vector3 child_red = vector3_at(child + IBL_NODE_RED_DIPOLE);
        const vector3 child_blue = vector3_at(child + IBL_NODE_BLUE_DIPOLE);
        red = vector3_add_scaled(red, child_red, vsplat(1));
        blue = vector3_add_scaled(blue, child_blue, vsplat(1));
        skew = vector3_add_scaled(skew, offset, 2 * weight * child[IBL_NODE_VARIANCE]);
        skew_squared += weight * weight * child[NODE_SKEW_SQUARED];
        colour += weight * child[IBL_NODE_COLOUR_ERROR] * 0.5f +
                  (vabs(vector3_dot(child_red, offset)) + vabs(vector3_dot(child_blue, offset))) *
                      inverse;
    }
    const vfloat variance = covariance[0] + covariance[1] + covariance[2];
    const vfloat deviation = vrough_sqrt(variance);
    const vfloat radiance = total * vrough_reciprocal(area + 1e-37f);
    skew_squared += vector3_dot(skew, skew);
    /* Points of light can hide a third moment from its vector part, as in a triangle. */
    const vfloat emptiness = vmax(1 - radiance * vrough_reciprocal(peak + DARKNESS), vsplat(0));
    const vfloat skew_error =
        vrough_sqrt(skew_squared) + 0.3f * emptiness * emptiness * variance * deviation;

    vfloat *out = parent->fields;
    for (int c = 0; c < 3; c++)
        out[IBL_NODE_FLUX + c] = flux[c];
    for (int k = 0; k < 6; k++)
        out[IBL_NODE_COVARIANCE + k] = covariance[k];
    vector3_put(out + IBL_NODE_MEAN, mean);
    vector3_put(out + IBL_NODE_RED_DIPOLE, red);
    vector3_put(out + IBL_NODE_BLUE_DIPOLE, blue);
    out[IBL_NODE_VARIANCE] = variance;
    out[IBL_NODE_STAKE] = node_stake(flux[0] + flux[1] + flux[2], variance, area);
    out[IBL_NODE_RADIUS] = radius;
    out[IBL_NODE_COLOUR_ERROR] = colour;
    out[IBL_NODE_SKEW_ERROR] = skew_error;
    out[IBL_NODE_HORIZON_ERROR] =
        UNIFORM_HORIZON_ERROR * deviation +
        0.2f * (skew_error + colour * deviation) * vrough_reciprocal(variance + 1e-30f);
    out[IBL_NODE_DIMMEST] = vselect((radius < narrowest) & (area > 0), radiance, dimmest);
    out[NODE_AREA] = area;
    out[NODE_PEAK] = peak;
    out[NODE_SKEW_SQUARED] = skew_squared;
}

static ibl_quad *take_quad(builder *b)
{
    ibl_quad_block *open = *b->open;
    if (open && open->used < open->capacity)
        return &open->quads[open->used++];
    const size_t capacity = open ? IBL_MIN(8 * open->capacity, LARGEST_BLOCK) : FIRST_BLOCK;
    ibl_quad *quad = ibl_new_quad(b->context, b->blocks, capacity);
    *b->open = *b->blocks;
    return quad;
}

/* Stores the children of each parent in `kept`, whose links the caller then fills in. */
static void store_quads(builder *b, const node_vector children[4], unsigned kept,
                        linked_nodes *parent, ibl_quad *quads[IBL_LANES])
{
    float turned[IBL_NODE_FIELDS][IBL_LANES][4];
    for (int f = 0; f < IBL_NODE_FIELDS; f++)
        vstore_rgba((float *)turned[f], children[0].fields[f], children[1].fields[f],
                    children[2].fields[f], children[3].fields[f]);
    for (; kept && !b->out_of_memory; kept &= kept - 1) {
        const int lane = __builtin_ctz(kept);
        ibl_quad *quad = quads[lane] = take_quad(b);
        b->out_of_memory = !quad;
        if (!quad)
            return;
        for (int f = 0; f < IBL_NODE_FIELDS; f++)
            memcpy(quad->fields[f], turned[f][lane], sizeof quad->fields[f]);
        parent->links[lane] = (uintptr_t)quad;
        parent->linked |= 1U << lane;
    }
}

/* The radiance of the even and the odd cells of a row, from column x on. */
IBL_INLINE void load_radiance(const builder *b, uint32_t x, uint32_t y, vfloat radiance[2][3])
{
    const ibl_band *pixels = &b->band->pixels;
    const uint32_t zoom = b->tree->zoom_x, row = (y >> b->tree->zoom_y) - b->band->face_row;
    for (int c = 0; c < 3; c++) {
        const float *values = ibl_band_row(pixels, c, IBL_MIN(row, pixels->row_count - 1));
        if (zoom == 0) {
            const vfloat left = vload(values + x), right = vload(values + x + IBL_LANES);
            radiance[0][c] = veven(left, right);
            radiance[1][c] = vodd(left, right);
            continue;
        }
        float repeated[IBL_LANES];
        for (uint32_t lane = 0; lane < IBL_LANES; lane++)
            repeated[lane] = values[(x + 2 * lane) >> zoom];
        radiance[0][c] = radiance[1][c] = vload(repeated);
    }
}

/* Cell i of the quad that starts at (x, y). */
IBL_INLINE node_vector cell_as_node(const builder *b, ibl_layout layout, uint32_t x, uint32_t y,
                                    uint32_t i, const vfloat radiance[3])
{
    const ibl_grid *grid = &b->tree->cells;
    const uint32_t band_mask = (1U << b->tree->band_level) - 1, row = y + i / 2;
    const vfloat column = 2 * vlane_indices() + ((float)(x + i % 2) + 0.5f);
    grid_point centre;
    if (layout == IBL_LAYOUT_PANORAMA) {
        const vfloat *longitude = b->longitudes[x / (2 * IBL_LANES) & band_mask / 2][i % 2];
        centre = panorama_point(longitude[0], longitude[1], vsplat(b->sin_polar[row & band_mask]),
                                vsplat(b->cos_polar[row & band_mask]));
    } else {
        centre = vgrid_point(layout, b->face, vface_coordinate(column, grid->width, 0),
                             vface_coordinate(vsplat((float)row + 0.5f), grid->height, 0));
    }
    cell_shape shape = shape_of_cell(layout, centre, vsplat(2.0f / (float)grid->width),
                                     vsplat(2.0f / (float)grid->height));
    const float width = row < grid->height ? (float)grid->width : 0;
    shape.area = vselect(column < width, shape.area, vsplat(0));
    node_vector node = node_of_cell(&shape, radiance);
    vfloat *fields = node.fields;
    fields[NODE_AREA] = shape.area;
    fields[NODE_PEAK] = fields[IBL_NODE_DIMMEST];
    fields[IBL_NODE_DIMMEST] = vselect(shape.area > 0, fields[IBL_NODE_DIMMEST], vsplat(INFINITY));
    return node;
}

static __attribute__((noinline)) void cells_of_any_layout(const builder *b, uint32_t x, uint32_t y,
                                                          node_vector nodes[4])
{
    vfloat radiance[2][3];
#pragma GCC unroll 1
    for (uint32_t i = 0; i < 4; i++) {
        if (i % 2 == 0)
            load_radiance(b, x, y + i / 2, radiance);
        nodes[i] = cell_as_node(b, b->tree->cells.layout, x, y, i, radiance[i % 2]);
    }
}

/* Few cells are kept, so they are worked out again here instead of being saved for every merge. */
static void store_cells(builder *b, uint32_t x, uint32_t y, unsigned kept, linked_nodes *parent)
{
    node_vector cells[4];
    ibl_quad *quads[IBL_LANES];
    cells_of_any_layout(b, x, y, cells);
    store_quads(b, cells, kept, parent, quads);
    for (unsigned left = parent->linked; left; left &= left - 1) {
        const uint32_t lane = (uint32_t)__builtin_ctz(left);
        for (uint32_t i = 0; i < 4; i++)
            quads[lane]->links[i] =
                link_to_cell((cell_place){b->face, 0, x + 2 * lane + i % 2, y + i / 2});
    }
}

static __attribute__((noinline)) void build_from_cells(builder *b, uint32_t x, uint32_t y,
                                                       linked_nodes *out)
{
    node_vector cells[4];
    if (b->tree->cells.layout == IBL_LAYOUT_PANORAMA) {
        /* The usual source has code of its own, which keeps its cells in registers. */
        vfloat radiance[4][3];
        load_radiance(b, x, y, radiance);
        load_radiance(b, x, y + 1, radiance + 2);
#pragma GCC unroll 4
        for (uint32_t i = 0; i < 4; i++)
            cells[i] = cell_as_node(b, IBL_LAYOUT_PANORAMA, x, y, i, radiance[i]);
        merge(cells, true, b->tree->narrowest, &out->nodes);
    } else {
        cells_of_any_layout(b, x, y, cells);
        merge(cells, true, b->tree->narrowest, &out->nodes);
    }
    const unsigned kept = unsealable_lanes(&b->limits, &out->nodes);
    if (kept)
        store_cells(b, x, y, kept, out);
}

/* `parts` are the top left, top right, bottom left and bottom right vectors of the level below. */
static __attribute__((noinline)) void build_from_parts(builder *b, const linked_nodes parts[4],
                                                       linked_nodes *out)
{
    node_vector children[4];
    for (int row = 0; row < 4; row += 2)
        for (int f = 0; f < NODE_VECTOR_FIELDS; f++) {
            const vfloat left = parts[row].nodes.fields[f], right = parts[row + 1].nodes.fields[f];
            children[row].fields[f] = veven(left, right);
            children[row + 1].fields[f] = vodd(left, right);
        }
    merge(children, false, b->tree->narrowest, &out->nodes);
    unsigned kept = b->band ? unsealable_lanes(&b->limits, &out->nodes)
                            : vmask_bits(out->nodes.fields[NODE_AREA] > 0);
    for (int p = 0; p < 4; p++)
        for (unsigned left = parts[p].linked; left; left &= left - 1)
            kept |= 1U << (p % 2 * IBL_LANES + __builtin_ctz(left)) / 2;
    if (!kept)
        return;
    ibl_quad *quads[IBL_LANES];
    store_quads(b, children, kept, out, quads);
    for (unsigned left = out->linked; left; left &= left - 1) {
        const int lane = __builtin_ctz(left);
        for (int i = 0; i < 4; i++) {
            const int column = 2 * lane + i % 2, child = column % IBL_LANES;
            const linked_nodes *part = &parts[i / 2 * 2 + column / IBL_LANES];
            quads[lane]->links[i] = part->linked >> child & 1 ? part->links[child] : 0;
        }
    }
}

/* Returns false if the blocks are not whole, or if one is too bright to be sealed. */
static bool build_from_blocks(const builder *b, uint32_t level, uint32_t x, uint32_t y,
                              linked_nodes *out)
{
    const ibl_grid *grid = &b->tree->cells;
    const uint32_t side = 1U << level, row = y - b->band->face_row;
    if (x + side * IBL_LANES > grid->width || y + side > grid->height)
        return false;
    const float *sin_polar = grid->layout == IBL_LAYOUT_PANORAMA ? b->sin_polar + row : NULL;
    nodes_of_blocks(grid, &(block_rows){&b->band->pixels, row, side, sin_polar}, b->face, x, y,
                    level > b->tree->small_block_level, &out->nodes);
    return !unsealable_lanes(&b->limits, &out->nodes);
}

static uint32_t tops_per_band(const ibl_light_tree *tree)
{
    return IBL_DIV_UP(tree->cells.width, (uint32_t)IBL_LANES << tree->band_level);
}

static linked_nodes *tops_of_band(const ibl_light_tree *tree, uint32_t band)
{
    return (linked_nodes *)tree->band_tops + (size_t)band * tops_per_band(tree);
}

/* The vector of nodes, each 2^level cells square, whose first cell is (x, y). */
static void build(builder *b, uint32_t level, uint32_t x, uint32_t y, linked_nodes *out)
{
    const ibl_light_tree *tree = b->tree;
    out->linked = 0;
    if (x >= tree->cells.width || y >= tree->cells.height) {
        out->nodes = (node_vector){.fields[IBL_NODE_DIMMEST] = vsplat(INFINITY)};
    } else if (!b->band && level == tree->band_level) {
        const uint32_t first = b->face * (tree->band_count / ibl_grid_faces(&tree->cells));
        *out = tops_of_band(tree, first + (y >> level))[(x >> level) / IBL_LANES];
    } else if (b->band && level <= tree->block_level && build_from_blocks(b, level, x, y, out)) {
        return;
    } else if (b->band && level == 1) {
        build_from_cells(b, x, y, out);
    } else {
        linked_nodes parts[4];
        for (uint32_t p = 0; p < 4; p++)
            build(b, level - 1, x + (p % 2 * IBL_LANES << (level - 1)), y + (p / 2 << (level - 1)),
                  &parts[p]);
        build_from_parts(b, parts, out);
    }
}

size_t IBL_KERNEL(ibl_tree_top_size)(const ibl_light_tree *tree)
{
    return tops_per_band(tree) * sizeof(linked_nodes);
}

static void tabulate_rows(const builder *b, uint32_t y)
{
    const ibl_grid *grid = &b->tree->cells;
    for (uint32_t i = 0; i < 1U << b->tree->band_level; i++) {
        const double polar = IBL_PI * (IBL_MIN(y + i, grid->height - 1) + 0.5) / grid->height;
        b->sin_polar[i] = (float)sin(polar);
        b->cos_polar[i] = (float)cos(polar);
    }
}

static void tabulate_columns(const builder *b, uint32_t x)
{
    const uint32_t width = b->tree->cells.width;
    for (uint32_t i = 0; i < 1U << b->tree->band_level && x + i / 2 * 2 * IBL_LANES < width; i++) {
        const uint32_t first = x + i / 2 * 2 * IBL_LANES + i % 2;
        const vfloat s = vface_coordinate(2 * vlane_indices() + ((float)first + 0.5f), width, 0);
        vfloat *longitude = b->longitudes[i / 2][i % 2];
        vsincos((float)IBL_PI * s, &longitude[0], &longitude[1]);
    }
}

ibl_status IBL_KERNEL(ibl_tree_consume)(ibl_context *context, ibl_sink *sink,
                                        const ibl_scanned_band *band, void *scratch)
{
    const ibl_light_tree *tree = (const ibl_light_tree *)sink;
    const uint32_t level = tree->band_level, y = band->face_row << tree->zoom_y;
    builder b = {
        .context = context,
        .tree = tree,
        .band = band,
        .face = band->face,
        .limits = seal_limits_for(tree, band->flux),
        .blocks = &tree->blocks[band->index],
        .open = scratch,
        .longitudes = (void *)((uint8_t *)scratch + IBL_ALIGNMENT),
    };
    b.sin_polar = (float *)(b.longitudes + (1U << level) / 2);
    b.cos_polar = b.sin_polar + (1U << level);
    const bool is_panorama = tree->cells.layout == IBL_LAYOUT_PANORAMA;
    if (is_panorama)
        tabulate_rows(&b, y);
    for (uint32_t i = 0; i < tops_per_band(tree); i++) {
        const uint32_t x = i * IBL_LANES << level;
        if (is_panorama)
            tabulate_columns(&b, x);
        build(&b, level, x, y, tops_of_band(tree, band->index) + i);
    }
    return b.out_of_memory ? IBL_ERROR_MEMORY : IBL_OK;
}

ibl_status IBL_KERNEL(ibl_tree_finish)(ibl_context *context, ibl_sink *sink)
{
    ibl_light_tree *tree = (ibl_light_tree *)sink;
    ibl_quad_block *open = NULL;
    builder b = {context, tree, .blocks = &tree->blocks[tree->band_count], .open = &open};
    uint32_t level = tree->band_level + 1;
    while (1U << level < IBL_MAX(tree->cells.width, tree->cells.height))
        level++;
    for (b.face = 0; b.face < ibl_grid_faces(&tree->cells); b.face++) {
        linked_nodes root;
        build(&b, level, 0, 0, &root);
        if (b.out_of_memory)
            return IBL_ERROR_MEMORY;
        tree->roots[b.face] = quad_of_link(root.links[0]);
    }
    return IBL_OK;
}
