/* Blends ellipses, front to back, into a tile that fits the first-level cache. */
#ifndef IBL_RENDER_SPLAT_BLEND_H
#define IBL_RENDER_SPLAT_BLEND_H

#include "render/splat_project.h"

#define IBL_SPLAT_TILE 32 /* pixels along a side */
#define IBL_PATCH 4 /* likewise; most ellipses are a few pixels across, so vectors are square */
#define IBL_PATCH_PIXELS (IBL_PATCH * IBL_PATCH)
#define IBL_TILE_PATCHES (IBL_SPLAT_TILE / IBL_PATCH)

typedef struct ibl_patch {
    float color[3][IBL_PATCH_PIXELS]; /* sRGB-encoded, and premultiplied */
    float clear[IBL_PATCH_PIXELS];    /* the light that all the splats so far let through */
    /* The surface: its depth, what it lets through, and what the splats before it do. */
    float depth[IBL_PATCH_PIXELS], open[IBL_PATCH_PIXELS], clear_before[IBL_PATCH_PIXELS];
} ibl_patch;

typedef struct ibl_splat_tile {
    _Alignas(IBL_ALIGNMENT) ibl_patch patches[IBL_TILE_PATCHES][IBL_TILE_PATCHES];
    uint64_t unfilled; /* a bit for each patch that is not opaque yet, row by row */
    int left, top;
} ibl_splat_tile;

/* Takes ellipses[i] and rows[i] for each i of `chosen`. All must touch the tile. */
IBL_DECLARE_KERNEL(void, ibl_blend_ellipses,
                   (ibl_splat_tile * tile, const ibl_ellipse *ellipses,
                    const ibl_ellipse_rows *rows, const uint16_t *chosen, size_t count));

#endif
