#include "gpu/plan.h"

#include "light/lobe.h"
#include "sphere/resample.h"

#include <math.h>

/* Angles are in radians. */
#define WIDEST_STORED_NODE (1.0 / 32) /* the bottom of the stored tree; few walks go below it */
#define WIDEST_TILE 0.5               /* wider ones have too much light near their horizon */
#define WIDEST_PIECE 0.06             /* of a texel, so that its edges stay nearly straight */
#define NARROW_RING 0.125             /* see tolerance_of */
#define PIXELS_ACROSS_STORED_NODE 4
#define PIXELS_ACROSS_PIECE 3
#define SAMPLES_ACROSS_LOBE 2.5
#define TOLERANCE 0.0015 /* as in ibl_gpu_parameters */
/* Half of the largest buffer that every device can bind. */
#define LARGEST_TREE (64u << 20)

/* Costs, in the unit of ibl_gpu_pass. */
#define COST_OF_PIXEL 4
#define COST_OF_OVERLAP 8
#define COST_OF_SPLIT_SUM 5000
#define TYPICAL_NODES 600

static uint32_t shape_of(const ibl_grid *grid)
{
    return grid->layout == IBL_LAYOUT_CUBE       ? IBL_GPU_CUBE
           : grid->layout == IBL_LAYOUT_PANORAMA ? IBL_GPU_PANORAMA
                                                 : IBL_GPU_OCTAHEDRAL;
}

/* The largest power of two that is at most `limit`, kept within two others. */
static uint32_t power_of_two_within(double limit, uint32_t least, uint32_t most)
{
    uint32_t power = least;
    while (power < most && 2.0 * power <= limit)
        power *= 2;
    return power;
}

/* ---- The tree ---- */

static VkDeviceSize tree_bytes(const ibl_grid *grid, uint32_t stored_depth)
{
    const VkDeviceSize nodes_per_face = ((VkDeviceSize)4 << 2 * stored_depth) / 3;
    return nodes_per_face * ibl_grid_faces(grid) * IBL_GPU_NODE_BYTES;
}

static ibl_gpu_source plan_source(const ibl_grid *grid, double narrowest_lobe)
{
    /* The roots are as many as one step of the filter takes. */
    ibl_gpu_source source = {.grid = {grid->width, grid->height, 0},
                             .root_depth = grid->layout == IBL_LAYOUT_CUBE ? 2 : 3};
    while (1u << source.pixel_depth < IBL_MAX(grid->width, grid->height))
        source.pixel_depth++;
    /* Nodes under 2 x 2 pixels are no quicker to load than to make, unless the pixels are wide. */
    const double pixel = ibl_grid_pitch(grid);
    const double widest = fmin(WIDEST_STORED_NODE, PIXELS_ACROSS_STORED_NODE * pixel);
    const double wanted =
        fmax(fmin(widest, narrowest_lobe / 4), fmin(2 * pixel, WIDEST_STORED_NODE));
    source.stored_depth = source.root_depth + IBL_GPU_SH_DEPTH;
    while (ldexp(pixel, (int)source.pixel_depth - (int)source.stored_depth) > 1.001 * wanted &&
           tree_bytes(grid, source.stored_depth + 1) <= LARGEST_TREE)
        source.stored_depth++;
    return source;
}

static ibl_gpu_pass plan_tree_pass(const ibl_gpu_tree_plan *tree, uint32_t depth)
{
    const double side = ldexp(1, (int)tree->source.pixel_depth - (int)depth);
    const double block = side * IBL_GPU_TREE_SIDE;
    const double inputs = depth == tree->source.stored_depth ? fmax(side * side, 1) : 4;
    return (ibl_gpu_pass){
        .program = {IBL_KERNEL_TREE, shape_of(&tree->grid), 0, 0},
        .parameters = {.source = tree->source, .depth = depth},
        .group_count =
            (uint32_t)(ceil(tree->grid.width / block) * ceil(tree->grid.height / block)) *
            ibl_grid_faces(&tree->grid),
        .group_cost = (uint64_t)(COST_OF_PIXEL * inputs * IBL_GPU_TREE_SIDE * IBL_GPU_TREE_SIDE)};
}

ibl_gpu_tree_plan ibl_gpu_plan_tree(const ibl_grid *grid, double rotation, float gain,
                                    const ibl_level_request *requests, size_t count)
{
    double narrowest_lobe = IBL_PI;
    for (size_t i = 0; i < count; i++)
        if (!ibl_is_unfiltered(&requests[i]))
            narrowest_lobe = fmin(narrowest_lobe, ibl_plan_lobe(&requests[i]).width);
    ibl_gpu_tree_plan tree = {
        .grid = *grid, .rotation = rotation, .source = plan_source(grid, narrowest_lobe)};
    tree.source.gain = gain;
    tree.source.turn_cos = (float)cos(rotation);
    tree.source.turn_sin = (float)sin(rotation);
    tree.bytes = tree_bytes(grid, tree.source.stored_depth);
    const uint32_t depths = tree.source.stored_depth - tree.source.root_depth + 1;
    for (uint32_t i = 0; i * IBL_GPU_TREE_DEPTHS < depths; i++)
        tree.passes[i] = plan_tree_pass(&tree, tree.source.stored_depth - i * IBL_GPU_TREE_DEPTHS);
    return tree;
}

ibl_gpu_pass ibl_gpu_plan_harmonics(const ibl_gpu_tree_plan *tree, bool is_windowed)
{
    return (ibl_gpu_pass){.program = {IBL_KERNEL_HARMONICS, shape_of(&tree->grid), 0, is_windowed},
                          .parameters = {.source = tree->source},
                          .group_count = 1,
                          .group_cost = 1};
}

/* ---- Levels ---- */

ibl_gpu_region ibl_gpu_whole_region(const ibl_grid *grid)
{
    return (ibl_gpu_region){.grid = {grid->width, grid->height, grid->border},
                            .face_count = ibl_grid_faces(grid),
                            .row_count = grid->height};
}

uint32_t ibl_gpu_samples_per_side(const ibl_level_request *request)
{
    if (ibl_is_unfiltered(request))
        return 0;
    const ibl_lobe_plan lobe = ibl_plan_lobe(request);
    const double wanted = SAMPLES_ACROSS_LOBE * ibl_grid_pitch(&request->grid) / lobe.width;
    return lobe.is_averaged ? (uint32_t)fmax(ceil(wanted), 3) : 1;
}

/* A tile is interpolated only if the lobe is smooth across it, and the grid has no creases. Charlie
 * needs fine nodes all along a tile's horizon, so its tiles are kept narrower still. */
static uint32_t tile_side(const ibl_lobe_plan *lobe, ibl_layout layout, double pitch)
{
    const uint32_t most = power_of_two_within(1.001 * WIDEST_TILE / pitch, 1,
                                              layout == IBL_LAYOUT_OCTAHEDRAL ? IBL_GPU_TILE_POINTS
                                                                              : IBL_GPU_MAX_TILE);
    const uint32_t least = IBL_MIN(most, lobe->is_charlie ? 2 : IBL_GPU_TILE_POINTS);
    const double smooth = 2.001 * lobe->width / pitch;
    return power_of_two_within(lobe->is_charlie ? fmax(smooth / 4, fmin(smooth, 4)) : smooth, least,
                               most);
}

/* Charlie's light comes from a ring of nodes whose errors share a sign. The narrower the ring, the
 * more of them there are. */
static double tolerance_of(const ibl_lobe_plan *lobe)
{
    return TOLERANCE * (lobe->is_charlie ? fmin(lobe->width / NARROW_RING, 1) : 1);
}

static ibl_gpu_pass plan_filter(const ibl_gpu_tree_plan *tree, const ibl_level_request *request,
                                ibl_gpu_region region, uint32_t samples)
{
    const ibl_lobe_plan lobe = ibl_plan_lobe(request);
    region.grid.width *= samples;
    region.grid.height *= samples;
    region.grid.border *= samples;
    region.first_row *= samples;
    region.row_count *= samples;
    const uint32_t tile =
        tile_side(&lobe, request->grid.layout, ibl_grid_pitch(&request->grid) / samples);
    /* GGX is mostly interpolated; Charlie's ring of nodes is mostly summed for each texel. */
    const double nodes = TYPICAL_NODES * (lobe.is_charlie ? fmax(lobe.sharpness / 2, 1) : 1);
    const double points = tile * (lobe.is_charlie ? tile : IBL_GPU_TILE_POINTS);
    return (ibl_gpu_pass){.program = {IBL_KERNEL_FILTER, shape_of(&tree->grid),
                                      shape_of(&request->grid), lobe.is_charlie},
                          .parameters = {.source = tree->source,
                                         .target = region,
                                         .tile = tile,
                                         .sharpness = lobe.sharpness,
                                         .scale = lobe.scale,
                                         .tolerance = (float)tolerance_of(&lobe)},
                          .group_count = IBL_DIV_UP(region.grid.width, tile) *
                                         IBL_DIV_UP(region.row_count, tile) * region.face_count,
                          .group_cost = (uint64_t)(nodes * (IBL_GPU_GROUP / 4.0 + points))};
}

static bool is_copy(const ibl_gpu_tree_plan *tree, const ibl_grid *grid)
{
    return tree->rotation == 0 && grid->layout == tree->grid.layout && grid->border == 0 &&
           grid->width == tree->grid.width && grid->height == tree->grid.height;
}

/* Fills in how the source is resampled, and returns the cost of a texel. */
static double plan_resampling(const ibl_grid *source, const ibl_grid *grid,
                              ibl_gpu_parameters *parameters)
{
    uint32_t factors[2] = {1, 1}; /* a lobe, however narrow, sees uniform pixels */
    if (parameters->samples == 0)
        ibl_enlargement_factors(source, grid, factors);
    parameters->enlarge_x = factors[0];
    parameters->enlarge_y = factors[1];
    const double texel = ibl_grid_pitch(grid), pixels = fmax(texel / ibl_grid_pitch(source), 1);
    const double pieces = ceil(fmax(pixels / PIXELS_ACROSS_PIECE, texel / WIDEST_PIECE));
    /* Halves keep an octahedral map's creases along their edges and diagonals. */
    parameters->pieces = (uint32_t)fmax(pieces, grid->layout == IBL_LAYOUT_OCTAHEDRAL ? 2 : 1);
    return COST_OF_OVERLAP * pow(pixels + 2 * parameters->pieces, 2);
}

static ibl_gpu_pass plan_finish(const ibl_gpu_tree_plan *tree, const ibl_level_request *request,
                                ibl_gpu_region region, uint32_t samples, ibl_gpu_kernel kernel)
{
    ibl_gpu_parameters parameters = {.source = tree->source,
                                     .target = region,
                                     .samples = samples,
                                     .mirror_part =
                                         samples ? ibl_plan_lobe(request).mirror_part : 1};
    const bool resamples =
        parameters.mirror_part > 0 && (samples > 0 || !is_copy(tree, &request->grid));
    const bool averages = resamples || samples > 1;
    const double texel_cost =
        1 + (double)samples * samples +
        (resamples ? plan_resampling(&tree->grid, &request->grid, &parameters) : 0);
    const double parts = pow(IBL_MAX(samples, parameters.pieces), 2);
    parameters.lanes = power_of_two_within(parts, 1, IBL_GPU_GROUP);
    const uint32_t group_texels = IBL_GPU_GROUP / parameters.lanes;
    return (ibl_gpu_pass){
        .program = {kernel, shape_of(&tree->grid), shape_of(&request->grid), averages},
        .parameters = parameters,
        .group_count = (uint32_t)IBL_DIV_UP(ibl_gpu_region_texels(&region), group_texels),
        .group_cost = (uint64_t)(texel_cost * group_texels)};
}

ibl_gpu_level_plan ibl_gpu_plan_level(const ibl_gpu_tree_plan *tree,
                                      const ibl_level_request *request, ibl_gpu_region region,
                                      ibl_gpu_kernel finish)
{
    const uint32_t samples = ibl_gpu_samples_per_side(request);
    /* An unfiltered level has no samples, but its kernel must still be given a buffer. */
    const VkDeviceSize count = (VkDeviceSize)samples * samples * ibl_gpu_region_texels(&region);
    ibl_gpu_level_plan plan = {.finish = plan_finish(tree, request, region, samples, finish),
                               .sample_bytes = IBL_MAX(count, 1) * IBL_GPU_TEXEL_BYTES};
    if (samples > 0)
        plan.filter = plan_filter(tree, request, region, samples);
    return plan;
}

ibl_gpu_pass ibl_gpu_plan_spread(ibl_gpu_pass *finish)
{
    const ibl_gpu_region *level = &finish->parameters.target;
    finish->parameters.block = IBL_DIV_UP(level->grid.width, IBL_GPU_BLOCKS);
    return (ibl_gpu_pass){.program = {IBL_KERNEL_SPREAD, 0, finish->program.target_shape, 0},
                          .parameters = finish->parameters,
                          .group_count = level->face_count,
                          .group_cost = 1};
}

ibl_gpu_pass ibl_gpu_plan_sky(const ibl_grid *grid)
{
    return (ibl_gpu_pass){.program = {IBL_KERNEL_SKY, 0, shape_of(grid), 0},
                          .parameters = {.target = ibl_gpu_whole_region(grid)},
                          .group_count = (uint32_t)IBL_DIV_UP(ibl_grid_texels(grid), IBL_GPU_GROUP),
                          .group_cost = (uint64_t)COST_OF_PIXEL * IBL_GPU_GROUP};
}

ibl_gpu_pass ibl_gpu_plan_split_sum(ibl_masking masking, ibl_gpu_region region)
{
    return (ibl_gpu_pass){.program = {IBL_KERNEL_SPLIT_SUM, 0, 0, masking == IBL_MASKING_SCHLICK},
                          .parameters = {.target = region},
                          .group_count =
                              (uint32_t)IBL_DIV_UP(ibl_gpu_region_texels(&region), IBL_GPU_GROUP),
                          .group_cost = COST_OF_SPLIT_SUM * IBL_GPU_GROUP};
}
