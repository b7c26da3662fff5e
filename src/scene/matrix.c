#include "scene/matrix.h"

#include <cglm/cglm.h>
#include <string.h>

static void load(const float matrix[16], mat4 columns)
{
    memcpy(columns, matrix, sizeof(mat4));
}

void ibl_matrix_identity(float matrix[16])
{
    const mat4 identity = GLM_MAT4_IDENTITY_INIT;
    memcpy(matrix, identity, sizeof identity);
}

bool ibl_is_identity_matrix(const float matrix[16])
{
    bool same = true;
    for (int i = 0; i < 16; i++)
        same &= matrix[i] == (float)(i % 5 == 0);
    return same;
}

void ibl_matrix_multiply(const float left[16], const float right[16], float product[16])
{
    mat4 a, b, result;
    load(left, a);
    load(right, b);
    glm_mat4_mul(a, b, result);
    memcpy(product, result, sizeof result);
}

void ibl_matrix_invert(const float matrix[16], float inverse[16])
{
    mat4 columns, result;
    load(matrix, columns);
    glm_mat4_inv(columns, result);
    memcpy(inverse, result, sizeof result);
}

void ibl_matrix_compose(const ibl_transform *transform, float matrix[16])
{
    versor rotation;
    mat4 columns;
    memcpy(rotation, transform->rotation, sizeof rotation);
    glm_quat_normalize(rotation);
    glm_quat_mat4(rotation, columns);
    for (int axis = 0; axis < 3; axis++) {
        glm_vec4_scale(columns[axis], transform->scale[axis], columns[axis]);
        columns[3][axis] = transform->translation[axis];
    }
    memcpy(matrix, columns, sizeof columns);
}

ibl_transform ibl_matrix_decompose(const float matrix[16])
{
    ibl_transform transform = IBL_IDENTITY_TRANSFORM;
    mat4 columns;
    load(matrix, columns);
    bool has_rotation = true;
    for (int axis = 0; axis < 3; axis++) {
        transform.translation[axis] = columns[3][axis];
        transform.scale[axis] = glm_vec3_norm(columns[axis]);
        has_rotation &= ibl_normalize(columns[axis]);
    }
    if (ibl_matrix_determinant(matrix) < 0) {
        transform.scale[0] = -transform.scale[0];
        glm_vec3_negate(columns[0]);
    }
    if (has_rotation) {
        versor rotation;
        glm_mat4_quat(columns, rotation);
        glm_quat_normalize(rotation);
        memcpy(transform.rotation, rotation, sizeof rotation);
    }
    return transform;
}

float ibl_matrix_determinant(const float matrix[16])
{
    mat4 columns;
    vec3 across;
    load(matrix, columns);
    glm_vec3_cross(columns[1], columns[2], across);
    return glm_vec3_dot(columns[0], across);
}

void ibl_matrix_apply_to_normal(const float matrix[16], float normal[3])
{
    mat4 columns;
    mat3 cofactors;
    load(matrix, columns);
    for (int axis = 0; axis < 3; axis++)
        glm_vec3_cross(columns[(axis + 1) % 3], columns[(axis + 2) % 3], cofactors[axis]);
    glm_mat3_mulv(cofactors, normal, normal);
    if (glm_vec3_dot(columns[0], cofactors[0]) < 0)
        glm_vec3_negate(normal);
}
