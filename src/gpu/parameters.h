/* What the host tells a kernel, declared once for C and GLSL. */
#ifndef IBL_GPU_PARAMETERS_H
#define IBL_GPU_PARAMETERS_H

#ifdef GL_core_profile
#define uint32_t uint
#else
#include <stdint.h>
typedef struct ibl_gpu_grid ibl_gpu_grid;
typedef struct ibl_gpu_source ibl_gpu_source;
typedef struct ibl_gpu_region ibl_gpu_region;
typedef struct ibl_gpu_parameters ibl_gpu_parameters;
#endif

/* The most invocations that every Vulkan device allows in a workgroup. */
#define IBL_GPU_GROUP 128

/* A workgroup of the tree kernel makes 8 x 8 nodes, and the three depths above them. */
#define IBL_GPU_TREE_SIDE 8
#define IBL_GPU_TREE_DEPTHS 4

#define IBL_GPU_NODE_BYTES 80
/* A node's face, depth and place fit in 32 bits down to here. */
#define IBL_GPU_MAX_DEPTH 14
/* The harmonics are summed over the nodes this far below the roots. */
#define IBL_GPU_SH_DEPTH 2

/* A tile of more texels than this on a side is interpolated from this many points on a side. */
#define IBL_GPU_TILE_POINTS 8
#define IBL_GPU_MAX_TILE 64

/* Light that is too bright for a half float is pooled in blocks, at most this many on a face's
 * side. Each has a bit that tells whether it holds any. */
#define IBL_GPU_BLOCKS 64
#define IBL_GPU_BLOCK_WORDS (IBL_GPU_BLOCKS * IBL_GPU_BLOCKS / 32)

/* Specialisation constants 0 and 1 are the source's shape and the target's. */
#define IBL_GPU_CUBE 0
#define IBL_GPU_PANORAMA 1
#define IBL_GPU_OCTAHEDRAL 2
#define IBL_GPU_SHAPES 3
/* Constant 2 chooses between the forms of a kernel. */
#define IBL_GPU_VARIANTS 2

#define IBL_GPU_BINDING_SOURCE 0  /* the environment, a layer for each face */
#define IBL_GPU_BINDING_TREE 1    /* nodes */
#define IBL_GPU_BINDING_SAMPLES 2 /* the filtered light, before it is finished */
#define IBL_GPU_BINDING_BUFFER 3  /* a result in floats, the blocks' bits, or a sky */
#define IBL_GPU_BINDING_IMAGE 4   /* a result in an image */
#define IBL_GPU_BINDINGS 5

/* As in ibl_grid. */
struct ibl_gpu_grid {
    uint32_t width, height, border;
};

/* Each face has a quadtree whose depth 0 is a square of 2^pixel_depth pixels, part of which may lie
 * outside the face. Depths from root_depth to stored_depth are kept in a buffer; deeper nodes, down
 * to parts of a pixel, are made from the source when they are needed. */
struct ibl_gpu_source {
    ibl_gpu_grid grid;
    uint32_t root_depth, stored_depth, pixel_depth;
    float gain;               /* applied on reading and undone on writing, to keep sums in range */
    float turn_cos, turn_sin; /* of the environment's rotation */
};

/* The same rows of consecutive faces. Buffers hold them tightly packed. */
struct ibl_gpu_region {
    ibl_gpu_grid grid;
    uint32_t first_face, face_count, first_row, row_count;
};

struct ibl_gpu_parameters {
    ibl_gpu_source source;
    ibl_gpu_region target;
    uint32_t first_group; /* where this dispatch starts in its pass */

    uint32_t depth; /* tree: the deepest that this pass makes */

    uint32_t tile;          /* filter: texels on a side of a workgroup's tile */
    float sharpness, scale; /* filter: as in ibl_lobe_plan */
    float tolerance;        /* filter: a node's error, as a part of a tile's least light */

    uint32_t samples; /* finish: filtered samples on a side of a texel; 0 if it is unfiltered */
    uint32_t pieces;  /* finish: the fewest parts into which a texel's side is cut to resample */
    uint32_t lanes;   /* finish: invocations that share a texel; a power of two */
    uint32_t enlarge_x, enlarge_y; /* finish: cells on each side of a source pixel */
    float mirror_part;             /* finish: as in ibl_lobe_plan */

    uint32_t block; /* finish and spread: texels on a side of a block; 0 if nothing is spread */
};

#endif
