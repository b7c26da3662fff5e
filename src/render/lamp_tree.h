/* The point and spot lamps as a tree, each of whose nodes is one vector of lamps. A leaf holds real
 * ones. An inner node holds stand-ins, which from far enough away shine like all those below it. */
#ifndef IBL_RENDER_LAMP_TREE_H
#define IBL_RENDER_LAMP_TREE_H

#include "render/lights.h"

#define IBL_BLOCK_LAMPS 16
#define IBL_LAMP_TREE_DEPTH 128

/* The unused places are zero, and give no light. A stand-in's colours may be negative. */
typedef struct ibl_lamp_block {
    _Alignas(IBL_ALIGNMENT) float position[3][IBL_BLOCK_LAMPS];
    float axis[3][IBL_BLOCK_LAMPS];
    float colors[2][3][IBL_BLOCK_LAMPS]; /* [1] of Blinn-Phong's highlights */
    float fade[2][IBL_FADE_TERMS][IBL_BLOCK_LAMPS];
    int count;
} ibl_lamp_block;

typedef struct ibl_lamp_node {
    float4 middle, half_size;
    float radius;
    float range;        /* past the box; may be INFINITY */
    float per_range[2]; /* the least and the most of its lamps' */
    float clearance;    /* from the middle, past which the stand-ins serve; INFINITY with none */
    float power;        /* of all the lamps, with the channels added */
    uint32_t second;    /* child, or 0 in a leaf. The first follows the node. */
    bool is_shaped;     /* some of its lamps have a cone or a range */
} ibl_lamp_node;

/* The root is first, and blocks[i] belongs to nodes[i]. */
typedef struct ibl_lamp_tree {
    ibl_lamp_node *nodes;
    ibl_lamp_block *blocks;
    uint32_t count;
} ibl_lamp_tree;

/* Free it after a failure too. */
ibl_status ibl_build_lamp_tree(ibl_context *context, const ibl_lights *lights, ibl_lamp_tree *tree);
void ibl_lamp_tree_free(ibl_context *context, ibl_lamp_tree *tree);

/* Fills the empty block with some of its children's lamps, recoloured to shine like all of them.
 * Returns the clearance that they need. */
float ibl_choose_stand_ins(const ibl_lamp_node *node, const ibl_lamp_block *const children[2],
                           ibl_lamp_block *block);

#endif
