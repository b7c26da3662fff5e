#include "light/split_sum.h"

#include "sphere/angle_vector.h"

#include <math.h>

IBL_INLINE vfloat vcos(vfloat angle)
{
    vfloat sine, cosine;
    vsincos(angle, &sine, &cosine);
    return cosine;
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
