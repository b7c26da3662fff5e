/* Filters one square of a level by walking a quadtree of tiles against the light tree. */
#ifndef IBL_LIGHT_WALK_H
#define IBL_LIGHT_WALK_H

#include "base/kernel.h"
#include "light/tree.h"

typedef struct ibl_walk {
    const ibl_light_tree *tree;
    const ibl_summary *summary;
    const ibl_level_request *level;
    const ibl_lobe_plan *lobe;
    double rotation;
    uint32_t face, x, y;
    uint32_t side; /* a power of two, at least 8; the square is cut off at the face's edges */
} ibl_walk;

IBL_DECLARE_KERNEL(ibl_status, ibl_walk_tiles, (ibl_context * context, const ibl_walk *walk));

#endif
