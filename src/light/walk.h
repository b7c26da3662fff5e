/* The filter for wide lobes: a walk of a quadtree of tiles against the light tree. */
#ifndef IBL_LIGHT_WALK_H
#define IBL_LIGHT_WALK_H

#include "base/kernel.h"
#include "light/tree.h"

/* Without `known`, it fills the levels. With it, the job has one level, and the tree's light is
 * added to each texel where `known` is finite. That is then the least light, in red + green + blue,
 * that the texel will have in the end, which errors count against. It has room for a vector more.
 */
ibl_status ibl_filter_by_walk(ibl_context *context, const ibl_filter_job *job,
                              const ibl_light_tree *tree, const float *known);

/* One square of a level. */
typedef struct ibl_walk {
    const ibl_light_tree *tree;
    const ibl_summary *summary;
    const ibl_level_request *level;
    const ibl_lobe_plan *lobe;
    const float *known;
    double rotation;
    uint32_t face, x, y;
    uint32_t side; /* a power of two, at least 8; the square is cut off at the face's edges */
} ibl_walk;

IBL_DECLARE_KERNEL(ibl_status, ibl_walk_tiles, (ibl_context * context, const ibl_walk *walk));

#endif
