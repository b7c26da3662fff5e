#include "light/split_sum.h"

#include "base/simd.h"

#include <math.h>

IBL_INLINE vfloat vcos(vfloat angle)
{
    vfloat sine, cosine;
    vsincos(angle, &sine, &cosine);
    return cosine;
}

/* Abramowitz and Stegun 4.4.46, to 2e-8. */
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

#define LUT_FUNCTION IBL_INLINE
#define LUT_REAL vfloat
#define LUT_SPLAT vsplat
#define LUT_SQRT vsqrt
#define LUT_CLAMP vclamp
#define LUT_POWER(x, p) vexp2((p)*vlog2(x))
#define LUT_COS vcos
#define LUT_ACOS vacos
#define LUT_SCALAR_COS cosf
#include "light/split_sum_formulas.h"

void IBL_KERNEL(ibl_split_sum_row)(ibl_masking masking, float roughness, const float *cosines,
                                   size_t count, float *texels)
{
    for (size_t x = 0; x < count; x += IBL_LANES) {
        const size_t lanes = IBL_MIN(count - x, IBL_LANES);
        vfloat nv = vsplat(1);
        memcpy(&nv, cosines + x, lanes * sizeof *cosines);
        const lut_terms ggx = masking == IBL_MASKING_SCHLICK ? ggx_albedo(nv, roughness, true)
                                                             : ggx_albedo(nv, roughness, false);
        float rgba[4 * IBL_LANES];
        vstore_rgba(rgba, ggx.scale, ggx.bias, charlie_albedo(nv, roughness), vsplat(1));
        memcpy(texels + 4 * x, rgba, lanes * sizeof(float4));
    }
}
