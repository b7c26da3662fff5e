/* Reads meshes at the texels' centres, or averages them over the texels by Gauss's rule. */
#ifndef IBL_LIGHT_PYRAMID_GATHER_H
#define IBL_LIGHT_PYRAMID_GATHER_H

#include "light/pyramid/plan.h"
#include "light/squares.h"

typedef struct ibl_gather {
    const ibl_pyramid_plan *plan;
    const ibl_pyramid_level *level;
    ibl_square square;
    const ibl_plane *plane; /* NULL: the far mesh */
    const ibl_mesh *tiers;  /* the level's sums on that plane */
} ibl_gather;

/* Adds light to a square of texels. The plan's first plane starts them, and the far mesh
 * finishes them. */
IBL_DECLARE_KERNEL(void, ibl_gather_square, (const ibl_gather *gather));

#endif
