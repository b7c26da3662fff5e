/* Makes a level's texels from its filtered samples, from the source, or from a mix of the two. */
#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
#include "grid.glsl"
#include "group.glsl"
#include "source.glsl"
#include "resample.glsl"
#include "output.glsl"

layout(local_size_x = IBL_GPU_GROUP) in;

layout(binding = IBL_GPU_BINDING_SAMPLES) restrict readonly buffer Samples { vec4 samples[]; };

/* Else each texel is one sample or one pixel, and the rest compiles to nothing. */
const bool averages = variant == 1;

shared vec4 partial_sums[IBL_GPU_GROUP];

uint first_texel()
{
    return group_index() * (IBL_GPU_GROUP / job.lanes);
}

/* Of the sums that a texel's lanes have made. */
vec3 ratio_over_lanes(vec4 sum, uint lanes)
{
    uint index = gl_LocalInvocationIndex;
    for (uint apart = lanes / 2; apart > 0; apart /= 2) {
        partial_sums[index] = sum;
        barrier();
        sum += partial_sums[index ^ apart];
        barrier();
    }
    return sum.w > 0 ? sum.rgb / sum.w : vec3(0);
}

/* The midpoint rule, with the corrections at its ends that make it exact for cubics. */
float rule_weight(uint i)
{
    uvec2 from_ends = uvec2(i, job.samples - 1 - i);
    vec2 corrections = 2 * vec2(equal(from_ends, uvec2(0))) - 3 * vec2(equal(from_ends, uvec2(1))) +
                       vec2(equal(from_ends, uvec2(2)));
    return 24 + corrections.x + corrections.y;
}

vec4 samples_in_texel(uvec3 texel, uint lane)
{
    uint side = job.samples;
    vec4 sum = vec4(0);
    for (uint i = lane; i < side * side; i += job.lanes) {
        uvec2 within = uvec2(i % side, i / side);
        uint row = (texel.z * job.target.row_count + texel.y) * side + within.y;
        vec3 light = samples[(row * job.target.grid.width + texel.x) * side + within.x].rgb;
        float density = target_direction(texel.xy + (within + 0.5) / side, texel.z).w;
        sum += vec4(light, 1) * (density * rule_weight(within.x) * rule_weight(within.y));
    }
    return sum;
}

/* First each texel's own lanes sum it, and then the whole workgroup sums each crowded one. */
vec3 resampled(uvec3 texel, bool exists, uint lane)
{
    uint slot = gl_LocalInvocationIndex / job.lanes, turn = slot, lanes = job.lanes;
    bool waits = exists && is_crowded(texel), sums = exists && !waits;
    vec3 own = vec3(0);
    for (;;) {
        vec3 average =
            ratio_over_lanes(sums ? source_in_texel(texel, lane, lanes) : vec4(0), lanes);
        own = turn == slot ? average : own;
        if (!bends_at_poles)
            return own;
        turn = uint(group_min(waits ? slot : IBL_GPU_GROUP));
        if (turn == IBL_GPU_GROUP)
            return own;
        waits = waits && turn != slot;
        sums = find_texel(first_texel() + turn, texel);
        lane = gl_LocalInvocationIndex;
        lanes = IBL_GPU_GROUP;
    }
}

vec3 averaged(uvec3 texel, bool exists, uint lane)
{
    vec3 filtered = vec3(0), unfiltered = vec3(0);
    if (job.samples > 0)
        filtered = ratio_over_lanes(exists ? samples_in_texel(texel, lane) : vec4(0), job.lanes);
    if (job.mirror_part > 0)
        unfiltered = resampled(texel, exists, lane);
    return (1 - job.mirror_part) * max(filtered, 0) + job.mirror_part * unfiltered;
}

vec3 copied(uvec3 texel)
{
    if (job.samples > 0)
        return max(samples[region_index(texel)].rgb, 0);
    return radiance(ivec2(texel.x, job.target.first_row + texel.y),
                    job.target.first_face + texel.z);
}

void main()
{
    uint lanes = averages ? job.lanes : 1, lane = gl_LocalInvocationIndex % lanes;
    uvec3 texel;
    bool exists = find_texel(first_texel() + gl_LocalInvocationIndex / lanes, texel);
    vec3 rgb = averages ? averaged(texel, exists, lane) : exists ? copied(texel) : vec3(0);
    if (exists && lane == 0)
        write_texel(texel, rgb / job.source.gain);
}
