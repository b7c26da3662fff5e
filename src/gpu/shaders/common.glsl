/* What every kernel starts with. */
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_samplerless_texture_functions : require
#extension GL_KHR_shader_subgroup_arithmetic : require

#include "gpu/parameters.h"

layout(push_constant) uniform Parameters { ibl_gpu_parameters job; };

layout(constant_id = 0) const uint source_shape = IBL_GPU_CUBE;
layout(constant_id = 1) const uint target_shape = IBL_GPU_CUBE;
layout(constant_id = 2) const uint variant = 0;

const float PI = 3.14159265358979;
const float HALF_MAX = 65504.0;

uint group_index()
{
    return job.first_group + gl_WorkGroupID.x;
}

/* The column, row and face of item `index`, where each face has `size` items. */
uvec3 unflatten(uint index, uvec2 size)
{
    uint row = index / size.x;
    return uvec3(index - row * size.x, row % size.y, row / size.y);
}

uvec2 divide_up(uvec2 size, uint step)
{
    return (size + step - 1) / step;
}

float sum_of(vec3 v)
{
    return v.x + v.y + v.z;
}

float largest_of(vec3 v)
{
    return max(v.x, max(v.y, v.z));
}
