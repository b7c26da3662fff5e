/* The three ways in which texels cover the sphere, and the direction of each point.
 * Crosses and strips are cubes rearranged, so only readers and writers know them. */
#ifndef IBL_SPHERE_GRID_H
#define IBL_SPHERE_GRID_H

#include "base/context.h"
#include "iblkit/texture.h"

/* A point of a face is (s, t), each from -1 to 1, rightward and downward.
 *
 * Panorama:   longitude atan2(z, x) = pi s, and the angle from +Y is pi (t + 1) / 2.
 * Cube:       the vector (s, t, 1) times the face's row of ibl_cube_axes.
 * Octahedral: +Y in the middle, +X to the right, +Z downward and -Y in the corners. */
typedef struct ibl_grid {
    ibl_layout layout;
    uint32_t width, height; /* of one face, border included */
    uint32_t border;        /* cubes only: texels on each side that reach past the face's edge */
} ibl_grid;

/* [face][along s, along t, outward][xyz] */
IBL_INTERNAL extern const float ibl_cube_axes[6][3][3];

static inline bool ibl_is_grid_layout(ibl_layout layout)
{
    return layout == IBL_LAYOUT_PANORAMA || layout == IBL_LAYOUT_CUBE ||
           layout == IBL_LAYOUT_OCTAHEDRAL;
}

static inline ibl_grid ibl_grid_of_size(ibl_layout layout, uint32_t size)
{
    return (ibl_grid){layout, layout == IBL_LAYOUT_PANORAMA ? 2 * size : size, size, 0};
}

static inline uint32_t ibl_grid_faces(const ibl_grid *grid)
{
    return grid->layout == IBL_LAYOUT_CUBE ? 6 : 1;
}

static inline size_t ibl_grid_texels(const ibl_grid *grid)
{
    return (size_t)grid->width * grid->height * ibl_grid_faces(grid);
}

/* The unit direction at (x, y), in texels from a face's top left corner; centres are at halves. */
IBL_INTERNAL void ibl_grid_direction(const ibl_grid *grid, uint32_t face, double x, double y,
                                     double direction[3]);

/* The inverse, for a direction of any length. Returns the face. */
IBL_INTERNAL uint32_t ibl_grid_locate(const ibl_grid *grid, const double direction[3], double *x,
                                      double *y);

/* Steradians between three unit vectors. */
double ibl_triangle_solid_angle(const double a[3], const double b[3], const double c[3]);

/* Steradians in texel (x, y), exactly. */
IBL_INTERNAL double ibl_grid_solid_angle(const ibl_grid *grid, uint32_t x, uint32_t y);

/* The side of the widest texel, in radians. */
IBL_INTERNAL double ibl_grid_pitch(const ibl_grid *grid);

/* Its width (axis 0) or its height (axis 1), which differ only in a panorama. */
double ibl_grid_pitch_along(const ibl_grid *grid, int axis);

/* Radians from its middle within which any block of width x height texels lies. */
double ibl_grid_reach(const ibl_grid *grid, double width, double height);

/* Takes a stored direction to where an environment's `rotation` puts it. */
void ibl_turn(double rotation, const float stored[3], float turned[3]);

#endif
