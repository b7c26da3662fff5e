/* A piece of the source, in the stereographic projection about its middle, and meshes over it. */
#ifndef IBL_LIGHT_PYRAMID_PLANE_H
#define IBL_LIGHT_PYRAMID_PLANE_H

#include "light/points.h"

/* Cells on each side of a piece: 2 that its light is shared into, 8 of blur, 2 to interpolate. */
#define IBL_MESH_MARGIN 12

/* A direction d lies at 2 (d . axes[0], d . axes[1]) / (1 + d . axes[2]). A step on the plane is
 * 1 + |place|^2 / 4 times its angle, which is the stretch there. */
typedef struct ibl_plane {
    float axes[3][3];
    float low[2], high[2]; /* bounds of the piece */
    uint32_t face;
    uint32_t first[2], end[2]; /* its columns and rows of points */
} ibl_plane;

/* Coefficients of cubic B-splines, as RGBA. Cell (x, y) lies at origin + spacing * (x, y). */
typedef struct ibl_mesh {
    float *cells;
    int32_t width, height; /* multiples of 4 */
    float origin[2], spacing;
} ibl_mesh;

/* The source is cut in six, or an octahedral map in sixteen, and each of those into cuts x cuts
 * pieces. */
uint32_t ibl_piece_count(const ibl_grid *source, uint32_t cuts);
ibl_plane ibl_plane_of_piece(const ibl_light_points *points, uint32_t cuts, uint32_t piece);

/* Without its cells. Cell i of a mesh lies on cell 2 i - IBL_MESH_MARGIN of one twice as fine. */
ibl_mesh ibl_mesh_over(const ibl_plane *plane, float spacing);

/* The inverse of the projection. Returns 1 / the stretch. */
float ibl_direction_on_plane(const float axes[3][3], float x, float y, float direction[3]);

static inline size_t ibl_mesh_floats(const ibl_mesh *mesh)
{
    return 4 * (size_t)mesh->width * (size_t)mesh->height;
}

static inline float *ibl_mesh_row(const ibl_mesh *mesh, int32_t y)
{
    return mesh->cells + 4 * (size_t)mesh->width * (size_t)y;
}

#endif
