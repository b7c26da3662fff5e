/* The model's matrices are plain float[16], column-major; cglm does the arithmetic. */
#ifndef IBL_SCENE_MATRIX_H
#define IBL_SCENE_MATRIX_H

#include "iblkit/scene.h"

#include <math.h>

#define IBL_IDENTITY_TRANSFORM ((ibl_transform){.rotation = {0, 0, 0, 1}, .scale = {1, 1, 1}})

void ibl_matrix_identity(float matrix[16]);
bool ibl_is_identity_matrix(const float matrix[16]);
/* `product` may be either factor. */
void ibl_matrix_multiply(const float left[16], const float right[16], float product[16]);
void ibl_matrix_invert(const float matrix[16], float inverse[16]);
/* The rotation need not be of unit length. */
void ibl_matrix_compose(const ibl_transform *transform, float matrix[16]);
/* Shear is lost. A mirroring matrix gets a negative X scale. */
ibl_transform ibl_matrix_decompose(const float matrix[16]);
/* Of the upper 3x3; negative if the matrix mirrors. */
float ibl_matrix_determinant(const float matrix[16]);

/* In place. `w` is 1 for a point and 0 for a direction. */
static inline void ibl_matrix_apply(const float matrix[16], float vector[3], float w)
{
    const float x = vector[0], y = vector[1], z = vector[2];
    for (int row = 0; row < 3; row++)
        vector[row] =
            matrix[row] * x + matrix[4 + row] * y + matrix[8 + row] * z + matrix[12 + row] * w;
}

/* In place, by the inverse transpose up to a positive factor. */
void ibl_matrix_apply_to_normal(const float matrix[16], float normal[3]);

/* Has no early exit, so that it vectorises. */
static inline bool ibl_are_finite(const void *floats, size_t count)
{
    int finite = 1;
    for (size_t i = 0; i < count; i++)
        finite &= fabsf(((const float *)floats)[i]) < INFINITY;
    return finite;
}

/* Scales to unit length, however short. Leaves it, and returns false, if it has no direction. */
static inline bool ibl_normalize(float vector[3])
{
    const double x = vector[0], y = vector[1], z = vector[2];
    const double squared = x * x + y * y + z * z;
    if (!(squared > 0 && squared < INFINITY))
        return false;
    const bool fits_float = squared > 1e-30 && squared < 1e30;
    const double scale = fits_float ? 1 / sqrtf((float)squared) : 1 / sqrt(squared);
    for (int axis = 0; axis < 3; axis++)
        vector[axis] = (float)(vector[axis] * scale);
    return true;
}

#endif
