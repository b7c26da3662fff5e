/* Points, directions and colours on the compiler's vectors, so that formulas read as in a shader.
 * The fourth lane is a colour's alpha; geometry ignores it. */
#ifndef IBL_RENDER_VECTOR_H
#define IBL_RENDER_VECTOR_H

#include "base/simd.h"

#include <math.h>

#define IBL_PIF ((float)IBL_PI)

IBL_INLINE float4 splat4(float value)
{
    return (float4){value, value, value, value};
}

IBL_INLINE float4 load3(const float *values)
{
    return (float4){values[0], values[1], values[2], 0};
}

IBL_INLINE float4 load4(const float *values)
{
    float4 vector;
    memcpy(&vector, values, sizeof vector);
    return vector;
}

IBL_INLINE void store3(float *values, float4 vector)
{
    memcpy(values, &vector, 3 * sizeof(float));
}

IBL_INLINE float4 with_alpha(float4 color, float alpha)
{
    color[3] = alpha;
    return color;
}

/* These, and their forms for four lanes, give a bound where `value` is NaN. */
IBL_INLINE float at_least(float value, float low)
{
    return value > low ? value : low;
}

IBL_INLINE float at_most(float value, float high)
{
    return value < high ? value : high;
}

IBL_INLINE float clampf(float value, float low, float high)
{
    return at_most(at_least(value, low), high);
}

IBL_INLINE float saturate(float value)
{
    return clampf(value, 0, 1);
}

IBL_INLINE float4 max4(float4 v, float4 low)
{
    for (int i = 0; i < 4; i++)
        v[i] = at_least(v[i], low[i]);
    return v;
}

IBL_INLINE float4 min4(float4 v, float4 high)
{
    for (int i = 0; i < 4; i++)
        v[i] = at_most(v[i], high[i]);
    return v;
}

IBL_INLINE float4 clamp4(float4 v, float low, float high)
{
    return min4(max4(v, splat4(low)), splat4(high));
}

IBL_INLINE float square(float value)
{
    return value * value;
}

IBL_INLINE float4 mix4(float4 a, float4 b, float t)
{
    return a + (b - a) * t;
}

IBL_INLINE float dot3(float4 a, float4 b)
{
    const float4 product = a * b;
    return product[0] + product[1] + product[2];
}

IBL_INLINE float4 cross3(float4 a, float4 b)
{
    const float4 rotated = a * __builtin_shufflevector(b, b, 1, 2, 0, 3) -
                           b * __builtin_shufflevector(a, a, 1, 2, 0, 3);
    return __builtin_shufflevector(rotated, rotated, 1, 2, 0, 3);
}

IBL_INLINE float length3(float4 v)
{
    return sqrtf(dot3(v, v));
}

/* `fallback` where `v` has no direction. */
IBL_INLINE float4 normalize_or(float4 v, float4 fallback)
{
    const float squared = dot3(v, v);
    return squared > 0 && squared < INFINITY ? v / sqrtf(squared) : fallback;
}

IBL_INLINE float4 normalize3(float4 v)
{
    return v / length3(v);
}

/* `v` and the result both point away from the surface. */
IBL_INLINE float4 reflect3(float4 v, float4 normal)
{
    return normal * (2 * dot3(v, normal)) - v;
}

IBL_INLINE float largest3(float4 v)
{
    return at_least(at_least(v[0], v[1]), v[2]);
}

IBL_INLINE float luminance(float4 color)
{
    return dot3(color, (float4){0.2126f, 0.7152f, 0.0722f, 0});
}

/* `matrix` is 4x4 and column-major. */
IBL_INLINE float4 transform_direction(const float matrix[16], float4 v)
{
    return load4(matrix) * v[0] + load4(matrix + 4) * v[1] + load4(matrix + 8) * v[2];
}

IBL_INLINE float4 transform_point(const float matrix[16], float4 v)
{
    return transform_direction(matrix, v) + load3(matrix + 12);
}

/* Completes a unit normal to an orthonormal basis (Duff et al. 2017). */
IBL_INLINE void complete_basis(float4 n, float4 *tangent, float4 *bitangent)
{
    const float sign = copysignf(1, n[2]), a = -1 / (sign + n[2]), b = n[0] * n[1] * a;
    *tangent = (float4){1 + sign * n[0] * n[0] * a, sign * b, -sign * n[0], 0};
    *bitangent = (float4){b, sign + n[1] * n[1] * a, -n[1], 0};
}

#endif
