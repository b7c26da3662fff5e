/* Textures as plain data, ready to upload. */
#ifndef IBLKIT_TEXTURE_H
#define IBLKIT_TEXTURE_H

#include "context.h"

#ifdef __cplusplus
extern "C" {
#endif

/* How an image covers the sphere; docs/conventions.md draws each. Beside each is its width and
 * height for size N. */
typedef enum ibl_layout {
    IBL_LAYOUT_AUTO = 0,         /* input: tell it from the file and its shape; output: a cube */
    IBL_LAYOUT_FLAT,             /* a picture or a table, not an environment */
    IBL_LAYOUT_PANORAMA,         /* 2N x N */
    IBL_LAYOUT_CUBE,             /* six faces of N x N: +X -X +Y -Y +Z -Z */
    IBL_LAYOUT_OCTAHEDRAL,       /* N x N */
    IBL_LAYOUT_HORIZONTAL_CROSS, /* 4N x 3N */
    IBL_LAYOUT_VERTICAL_CROSS,   /* 3N x 4N */
    IBL_LAYOUT_HORIZONTAL_STRIP, /* 6N x N */
    IBL_LAYOUT_VERTICAL_STRIP    /* N x 6N */
} ibl_layout;

typedef enum ibl_encoding {
    IBL_ENCODING_DEFAULT = 0, /* whatever suits the target or the container */
    IBL_ENCODING_RGBA32F,
    IBL_ENCODING_RGBA16F,
    IBL_ENCODING_RGB32F,
    IBL_ENCODING_RGB9E5,
    IBL_ENCODING_R11G11B10F,
    IBL_ENCODING_RGBD,
    IBL_ENCODING_BC6H,
    IBL_ENCODING_RGBA8,
    IBL_ENCODING_RGBA8_SRGB
} ibl_encoding;

#define IBL_MAX_LEVELS 16

typedef struct ibl_level {
    uint32_t width, height; /* of one face, in texels */
    float roughness;        /* perceptual; 0 when unfiltered or unknown */
    void *pixels;           /* the faces in order, each with its top row first and no padding */
    size_t size;            /* bytes, of all faces */
} ibl_level;

typedef struct ibl_texture {
    ibl_layout layout;
    ibl_encoding encoding;
    uint32_t faces; /* 6 for IBL_LAYOUT_CUBE, else 1 */
    uint32_t level_count;
    ibl_level levels[IBL_MAX_LEVELS];
} ibl_texture;

/* Frees the pixels and zeroes the texture. A zeroed texture may be freed. */
IBL_API void ibl_texture_free(ibl_context *context, ibl_texture *texture);

#ifdef __cplusplus
}
#endif

#endif
