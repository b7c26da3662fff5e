/* The geometry of grid.h, a vector of points at a time, for kernels. */
#ifndef IBL_SPHERE_GRID_VECTOR_H
#define IBL_SPHERE_GRID_VECTOR_H

#include "base/simd.h"
#include "sphere/grid.h"

typedef struct vector3 {
    vfloat x, y, z;
} vector3;

IBL_INLINE vector3 vector3_splat(const float v[3])
{
    return (vector3){vsplat(v[0]), vsplat(v[1]), vsplat(v[2])};
}

IBL_INLINE vector3 vector3_scale(vector3 a, vfloat factor)
{
    return (vector3){a.x * factor, a.y * factor, a.z * factor};
}

/* a + b * factor */
IBL_INLINE vector3 vector3_add_scaled(vector3 a, vector3 b, vfloat factor)
{
    return (vector3){a.x + b.x * factor, a.y + b.y * factor, a.z + b.z * factor};
}

IBL_INLINE vector3 vector3_subtract(vector3 a, vector3 b)
{
    return (vector3){a.x - b.x, a.y - b.y, a.z - b.z};
}

IBL_INLINE vfloat vector3_dot(vector3 a, vector3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

/* The inverse of ibl_turn: to where a direction is stored. */
IBL_INLINE vector3 vector3_unturn(vector3 d, float sine, float cosine)
{
    return (vector3){d.x * cosine - d.z * sine, d.y, d.x * sine + d.z * cosine};
}

/* A point of a face, and how it moves with s and t. */
typedef struct grid_point {
    vector3 direction, along_s, along_t;
    vfloat density; /* steradians for each unit of s times t */
} grid_point;

IBL_INLINE grid_point panorama_point(vfloat sin_longitude, vfloat cos_longitude, vfloat sin_polar,
                                     vfloat cos_polar)
{
    const float pi = (float)IBL_PI;
    const vfloat x = sin_polar * cos_longitude, z = sin_polar * sin_longitude;
    const vector3 south = {cos_polar * cos_longitude, -sin_polar, cos_polar * sin_longitude};
    return (grid_point){{x, cos_polar, z},
                        {-pi * z, vsplat(0), pi * x},
                        vector3_scale(south, vsplat(pi / 2)),
                        sin_polar * (pi * pi / 2)};
}

/* Projects a point of a plane, which spans a unit of volume with the plane's two axes. */
IBL_INLINE grid_point projected_point(vector3 point, vector3 axis_s, vector3 axis_t)
{
    const vfloat inverse = 1.0f / vsqrt(vector3_dot(point, point));
    const vector3 unit = vector3_scale(point, inverse);
    return (grid_point){
        unit, vector3_scale(vector3_add_scaled(axis_s, unit, -vector3_dot(axis_s, unit)), inverse),
        vector3_scale(vector3_add_scaled(axis_t, unit, -vector3_dot(axis_t, unit)), inverse),
        inverse * inverse * inverse};
}

IBL_INLINE vector3 cube_vector(uint32_t face, vfloat s, vfloat t)
{
    const float(*axes)[3] = ibl_cube_axes[face];
    const vector3 row = vector3_add_scaled(vector3_splat(axes[2]), vector3_splat(axes[1]), t);
    return vector3_add_scaled(row, vector3_splat(axes[0]), s);
}

IBL_INLINE grid_point cube_point(uint32_t face, vfloat s, vfloat t)
{
    return projected_point(cube_vector(face, s, t), vector3_splat(ibl_cube_axes[face][0]),
                           vector3_splat(ibl_cube_axes[face][1]));
}

IBL_INLINE vector3 octahedral_vector(vfloat s, vfloat t)
{
    const vfloat y = 1.0f - vabs(s) - vabs(t), x = 1.0f - vabs(t), z = 1.0f - vabs(s);
    return (vector3){vselect(y < 0, vselect(s < 0, -x, x), s), y,
                     vselect(y < 0, vselect(t < 0, -z, z), t)};
}

IBL_INLINE grid_point octahedral_point(vfloat s, vfloat t)
{
    const vfloat zero = vsplat(0), one = vsplat(1);
    const vfloat sign_s = vselect(s < 0, -one, one), sign_t = vselect(t < 0, -one, one);
    const vector3 point = octahedral_vector(s, t);
    const vfloat straight = vselect(point.y < 0, zero, one);
    const vfloat swapped = vselect(point.y < 0, -sign_s * sign_t, zero);
    return projected_point(point, (vector3){straight, -sign_s, swapped},
                           (vector3){swapped, -sign_t, straight});
}

IBL_INLINE grid_point vgrid_point(ibl_layout layout, uint32_t face, vfloat s, vfloat t)
{
    if (layout == IBL_LAYOUT_CUBE)
        return cube_point(face, s, t);
    if (layout == IBL_LAYOUT_OCTAHEDRAL)
        return octahedral_point(s, t);
    vfloat sin_longitude, cos_longitude, sin_polar, cos_polar;
    vsincos(s * (float)IBL_PI, &sin_longitude, &cos_longitude);
    /* Measuring from the nearer pole keeps the sine's digits there. */
    vsincos((1.0f - vabs(t)) * (float)(IBL_PI / 2), &sin_polar, &cos_polar);
    return panorama_point(sin_longitude, cos_longitude, sin_polar,
                          vselect(t > 0, -cos_polar, cos_polar));
}

/* Toward the point, of any length. */
IBL_INLINE vector3 vgrid_vector(ibl_layout layout, uint32_t face, vfloat s, vfloat t)
{
    return layout == IBL_LAYOUT_CUBE         ? cube_vector(face, s, t)
           : layout == IBL_LAYOUT_OCTAHEDRAL ? octahedral_vector(s, t)
                                             : vgrid_point(layout, face, s, t).direction;
}

/* s or t of a position given in texels. */
IBL_INLINE vfloat vface_coordinate(vfloat texels, uint32_t side, uint32_t border)
{
    return (texels - 0.5f * (float)side) * (2.0f / (float)(side - 2 * border));
}

#endif
