/* The light tree: a quadtree over the source's own pixels, kept only as deep as the lobes need.
 *
 * A node stands in for its pixels through moments of their directions l, weighted by red + green +
 * blue flux. For a normal n and c = n . mean, each channel then adds
 *     flux * (K(c) + K''(c) / 2 * n' covariance n) + K'(c) * n . dipole. */
#ifndef IBL_LIGHT_TREE_H
#define IBL_LIGHT_TREE_H

#include "light/lobe.h"
#include "sphere/scan.h"

enum {
    IBL_NODE_FLUX = 0,
    IBL_NODE_MEAN = 3,       /* not normalised, so that n . mean is the exact mean cosine */
    IBL_NODE_COVARIANCE = 6, /* xx, yy, zz, xy, xz, yz */
    /* A channel's flux times the offset of its own mean. Green's is minus the sum of these two. */
    IBL_NODE_RED_DIPOLE = 12,
    IBL_NODE_BLUE_DIPOLE = 15,
    IBL_NODE_VARIANCE = 18, /* the covariance's trace, which is 1 - |mean|^2 */
    /* The flux that its errors count with: more than its own if it is a sliver near a pole, because
     * the slivers beside it all err alike. */
    IBL_NODE_STAKE,
    IBL_NODE_RADIUS, /* of a ball about the mean that holds every pixel */
    /* What the moments miss, for each unit of flux: in radians squared, cubed, and plain radians.
     */
    IBL_NODE_COLOUR_ERROR,
    IBL_NODE_SKEW_ERROR,
    IBL_NODE_HORIZON_ERROR,
    IBL_NODE_DIMMEST, /* radiance of its darkest part about as large as the narrowest lobe */
    IBL_NODE_FIELDS
};

/* What lies below a node: nothing (0), a quad (its address), or a cell of uniform radiance, which
 * can be split without end (odd; see node_vector.h). */
typedef uint64_t ibl_link;

/* Four siblings. Those outside the image have no flux and no radius. */
typedef struct ibl_quad {
    _Alignas(16) float fields[IBL_NODE_FIELDS][4];
    ibl_link links[4];
} ibl_quad;

typedef struct ibl_quad_block {
    struct ibl_quad_block *next;
    size_t used, capacity;
    ibl_quad quads[];
} ibl_quad_block;

typedef struct ibl_light_tree {
    ibl_sink sink;
    ibl_grid source;
    /* The source's grid, with each pixel cut into 2^zoom cells if it is too large to count as flat.
     */
    ibl_grid cells;
    uint32_t zoom_x, zoom_y;
    uint32_t block_level;       /* of the largest nodes that pixel_blocks.h may make; 0: none */
    uint32_t small_block_level; /* of the largest of those that are far smaller than any lobe */
    float narrowest;            /* the least width of the lobes that it serves */
    float least_light;          /* in any texel that it serves, if that is known; else 0 */
    float horizon_slope;        /* the greatest slope of a normalised lobe at its horizon */
    /* Each band yields one row of nodes of this level, and the levels above are built from those.
     */
    uint32_t band_level, band_count;
    void *band_tops;
    ibl_quad_block **blocks; /* for each band, and lastly for the levels above */
    const ibl_quad *roots[6];
} ibl_light_tree;

/* The tree is a sink: it is complete after a scan of the source. Unless `least_light` is known, the
 * scan must ask for a summary. */
ibl_status ibl_light_tree_create(ibl_context *context, const ibl_grid *source,
                                 const ibl_lobe_plan *lobes, size_t lobe_count, float least_light,
                                 ibl_light_tree **tree);

/* Takes one more quad from a list of blocks, or returns NULL. */
ibl_quad *ibl_new_quad(ibl_context *context, ibl_quad_block **blocks, size_t block_capacity);
void ibl_free_quads(ibl_context *context, ibl_quad_block *blocks);

#endif
