/* Inverse trigonometry, a vector at a time, for kernels. The polynomials are Abramowitz and
 * Stegun's 4.4.46 and 4.4.49, which are good to 2e-8 before rounding. */
#ifndef IBL_SPHERE_ANGLE_VECTOR_H
#define IBL_SPHERE_ANGLE_VECTOR_H

#include "base/simd.h"

IBL_INLINE vfloat vacos(vfloat cosine)
{
    static const float terms[] = {-0.0012624911f, 0.0066700901f, -0.0170881256f, 0.0308918810f,
                                  -0.0501743046f, 0.0889789874f, -0.2145988016f, 1.5707963050f};
    const vfloat x = vabs(cosine);
    vfloat angle = {0};
    for (size_t i = 0; i < IBL_COUNT(terms); i++)
        angle = angle * x + terms[i];
    angle *= vsqrt(1 - x);
    return vselect(cosine < 0, (float)IBL_PI - angle, angle);
}

IBL_INLINE vfloat vatan2(vfloat y, vfloat x)
{
    static const float terms[] = {-0.0161657367f, 0.0429096138f, -0.0752896400f, 0.1065626393f,
                                  -0.1420889944f, 0.1999355085f, -0.3333314528f, 1};
    const vfloat z = vmin(vabs(x), vabs(y)) / vmax(vmax(vabs(x), vabs(y)), vsplat(1e-30f));
    vfloat angle = vsplat(0.0028662257f);
    for (size_t i = 0; i < IBL_COUNT(terms); i++)
        angle = angle * (z * z) + terms[i];
    angle *= z;
    angle = vselect(vabs(y) > vabs(x), (float)(IBL_PI / 2) - angle, angle);
    angle = vselect(x < 0, (float)IBL_PI - angle, angle);
    return vselect(y < 0, -angle, angle);
}

#endif
