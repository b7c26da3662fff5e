/* The split-sum table, one texel to an invocation. */
#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
#include "grid.glsl"
#include "output.glsl"

float cosine_of(float angle)
{
    return half_turns(angle / PI).x;
}

#define LOBE_IN_GLSL
#define LUT_FUNCTION
#define LUT_REAL float
#define LUT_SPLAT float
#define LUT_SQRT sqrt
#define LUT_CLAMP clamp
#define LUT_POWER pow
#define LUT_COS(x) cosine_of(x)
#define LUT_ACOS acos
#define LUT_SCALAR_COS(x) LUT_COS(x)
#include "light/split_sum_formulas.h"

layout(local_size_x = IBL_GPU_GROUP) in;

const bool schlick_masking = variant == 1;

void main()
{
    uvec3 texel;
    if (!find_texel(group_index() * IBL_GPU_GROUP + gl_LocalInvocationIndex, texel))
        return;
    vec2 at = (texel.xy + vec2(0.5, job.target.first_row + 0.5)) / grid_size(job.target.grid);
    lut_terms ggx = ggx_albedo(at.x, at.y, schlick_masking);
    write_texel(texel, vec3(ggx.scale, ggx.bias, charlie_albedo(at.x, at.y)));
}
