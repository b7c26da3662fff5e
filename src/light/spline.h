/* The 4 x 4 cells around a point of a mesh, and their cubic B-spline weights. */
#ifndef IBL_LIGHT_SPLINE_H
#define IBL_LIGHT_SPLINE_H

#include "sphere/grid_vector.h"

/* Vectors in a run of four RGBA cells. */
#define RUN_VECTORS (16 / IBL_LANES)
#define FOOTPRINT_POINTS ((size_t)9 * IBL_LANES)

/* Worked out a vector at a time, and then used a point at a time. */
typedef struct footprints {
    _Alignas(IBL_ALIGNMENT) int32_t corners[FOOTPRINT_POINTS]; /* in floats */
    int32_t strides[FOOTPRINT_POINTS];
    float fractions[FOOTPRINT_POINTS]; /* of the way between the middle columns */
    float row_weights[4][FOOTPRINT_POINTS];
} footprints;

/* x and y are in cells, at least 1 from the mesh's first and 2 from its last. `start` and `stride`
 * are in floats. */
IBL_INLINE void find_footprints(footprints *f, size_t at, vfloat x, vfloat y, vint start,
                                vint stride, vfloat weight)
{
    const vint column = vtruncate(x), row = vtruncate(y);
    const vint corner = start + (row - 1) * stride + (column - 1) * 4;
    memcpy(f->corners + at, &corner, sizeof corner);
    memcpy(f->strides + at, &stride, sizeof stride);
    vstore(f->fractions + at, x - vto_float(column));
    const vfloat below = y - vto_float(row), above = 1 - below;
    for (int i = 0; i < 2; i++) {
        const vfloat t = i ? above : below;
        vstore(f->row_weights[i ? 0 : 3] + at, weight * (1.0f / 6) * t * t * t);
        vstore(f->row_weights[i ? 2 : 1] + at, weight * (2.0f / 3 + t * t * (0.5f * t - 1)));
    }
}

#define FOR_RGBA(sixths) (sixths) / 6.0f, (sixths) / 6.0f, (sixths) / 6.0f, (sixths) / 6.0f
#define FOR_RUN(a, b, c, d) FOR_RGBA(a), FOR_RGBA(b), FOR_RGBA(c), FOR_RGBA(d)

/* One vector of a run's weights. */
IBL_INLINE vfloat column_weights(float fraction, size_t vector)
{
    static const float powers[4][16] = {{FOR_RUN(1, 4, 1, 0)},
                                        {FOR_RUN(-3, 0, 3, 0)},
                                        {FOR_RUN(3, -6, 3, 0)},
                                        {FOR_RUN(-1, 3, -3, 1)}};
    vfloat sum = vload(powers[3] + vector * IBL_LANES);
    for (int power = 2; power >= 0; power--)
        sum = sum * fraction + vload(powers[power] + vector * IBL_LANES);
    return sum;
}

/* Shares an RGBA value among the cells of point i, whose first is `run`. */
IBL_INLINE void deposit_point(const footprints *found, size_t i, const float *radiance, float *run,
                              size_t stride)
{
    const vfloat colour = vload_fours((const float *[]){radiance, radiance, radiance, radiance});
    for (size_t v = 0; v < RUN_VECTORS; v++) {
        const vfloat shares = colour * column_weights(found->fractions[i], v);
        for (size_t row = 0; row < 4; row++) {
            float *cells = run + row * stride + v * IBL_LANES;
            vstore(cells, vload(cells) + shares * found->row_weights[row][i]);
        }
    }
}

/* The cells' value at point i, once the RGBA texels in the vector are summed. */
IBL_INLINE vfloat read_point(const float *cells, const footprints *found, size_t i)
{
    vfloat sum = {0};
    for (size_t v = 0; v < RUN_VECTORS; v++) {
        const float *run = cells + found->corners[i] + v * IBL_LANES;
        vfloat columns = vload(run) * found->row_weights[0][i];
        for (ptrdiff_t row = 1; row < 4; row++)
            columns += vload(run + row * found->strides[i]) * found->row_weights[row][i];
        sum += columns * column_weights(found->fractions[i], v);
    }
    return sum;
}

/* Along the three axes of a plane. */
IBL_INLINE vector3 in_axes(vector3 direction, const float axes[3][3])
{
    return (vector3){vector3_dot(direction, vector3_splat(axes[0])),
                     vector3_dot(direction, vector3_splat(axes[1])),
                     vector3_dot(direction, vector3_splat(axes[2]))};
}

#endif
