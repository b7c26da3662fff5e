#include "light/tree.h"

#include "light/tree_build.h"

#include <math.h>

#define LARGEST_FLAT_CELL 0.016 /* radians */
/* Of the narrowest lobe's width: a point of light, spread over such a block, loses 0.7%. */
#define WIDEST_PIXEL_BLOCK 0.15
#define LARGEST_PANORAMA_BLOCK 0.025 /* radians; a cube's rows are more often a texel's horizon */

ibl_quad *ibl_new_quad(ibl_context *context, ibl_quad_block **blocks, size_t block_capacity)
{
    ibl_quad_block *block = *blocks;
    if (!block || block->used == block->capacity) {
        block = ibl_alloc(context, 1, sizeof *block + block_capacity * sizeof(ibl_quad));
        if (!block)
            return NULL;
        *block = (ibl_quad_block){.next = *blocks, .capacity = block_capacity};
        *blocks = block;
    }
    return &block->quads[block->used++];
}

void ibl_free_quads(ibl_context *context, ibl_quad_block *blocks)
{
    while (blocks) {
        ibl_quad_block *next = blocks->next;
        ibl_free(context, blocks);
        blocks = next;
    }
}

static void destroy(ibl_context *context, ibl_sink *sink)
{
    ibl_light_tree *tree = (ibl_light_tree *)sink;
    for (uint32_t i = 0; tree->blocks && i <= tree->band_count; i++)
        ibl_free_quads(context, tree->blocks[i]);
    ibl_free(context, tree->blocks);
    ibl_free(context, tree->band_tops);
    ibl_free(context, tree);
}

static uint32_t zoom_for(double pitch)
{
    uint32_t zoom = 0;
    while (pitch > LARGEST_FLAT_CELL * (1U << zoom))
        zoom++;
    return zoom;
}

ibl_status ibl_light_tree_create(ibl_context *context, const ibl_grid *source,
                                 const ibl_lobe_plan *lobes, size_t lobe_count, float least_light,
                                 ibl_light_tree **created)
{
    ibl_light_tree *tree = ibl_alloc(context, 1, sizeof *tree);
    if (!tree)
        return IBL_ERROR_MEMORY;
    const bool is_panorama = source->layout == IBL_LAYOUT_PANORAMA;
    *tree = (ibl_light_tree){
        .sink = {0, IBL_DISPATCH(context, ibl_tree_consume), IBL_DISPATCH(context, ibl_tree_finish),
                 destroy},
        .source = *source,
        .cells = *source,
        .zoom_x = zoom_for(ibl_grid_pitch_along(source, 0)),
        .zoom_y = zoom_for(ibl_grid_pitch_along(source, 1)),
        .narrowest = INFINITY,
        .least_light = least_light,
        .band_count = ibl_scan_band_count(source),
    };
    tree->cells.width <<= tree->zoom_x;
    tree->cells.height <<= tree->zoom_y;
    tree->band_level = (uint32_t)__builtin_ctz(ibl_scan_band_rows(source)) + tree->zoom_y;
    /* A thread's open block, then sines and cosines: a vector of each for as many columns, and one
     * of each for as many rows. */
    tree->sink.scratch_size =
        IBL_ALIGNMENT + ((2 * (IBL_ROW_PADDING + 1) * sizeof(float)) << tree->band_level);
    for (size_t i = 0; i < lobe_count; i++) {
        tree->narrowest = fminf(tree->narrowest, lobes[i].width);
        tree->horizon_slope = fmaxf(tree->horizon_slope, lobes[i].horizon_slope);
    }
    const bool has_creases = source->layout == IBL_LAYOUT_OCTAHEDRAL;
    const double largest_block = is_panorama ? LARGEST_PANORAMA_BLOCK : LARGEST_FLAT_CELL;
    const double pixel = ibl_grid_pitch(source);
    for (uint32_t level = 1; level <= tree->band_level && !has_creases; level++) {
        const double side = pixel * (1U << level);
        if (side < fmin(WIDEST_PIXEL_BLOCK * tree->narrowest, largest_block))
            tree->block_level = tree->small_block_level = level;
        else if (side < largest_block && least_light > 0 && tree->zoom_x + tree->zoom_y == 0)
            tree->block_level = level;
    }
    tree->band_tops =
        ibl_alloc(context, tree->band_count, IBL_DISPATCH(context, ibl_tree_top_size)(tree));
    tree->blocks = ibl_alloc_zeroed(context, tree->band_count + 1, sizeof(ibl_quad_block *));
    if (!tree->band_tops || !tree->blocks) {
        destroy(context, &tree->sink);
        return IBL_ERROR_MEMORY;
    }
    *created = tree;
    return IBL_OK;
}
