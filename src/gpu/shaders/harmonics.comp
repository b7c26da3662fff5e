/* The nine terms of ibl_sh, from the moments that the light tree holds. One workgroup. */
#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
#include "grid.glsl"
#include "group.glsl"
#include "source.glsl"
#define TREE_ACCESS restrict readonly
#include "node.glsl"

layout(local_size_x = IBL_GPU_GROUP) in;

layout(binding = IBL_GPU_BINDING_BUFFER) restrict writeonly buffer Result { vec4 irradiance[9]; };

const bool is_windowed = variant == 1;

/* Bands 0 and 1 are exact. Band 2 lets the channels share the node's covariance. */
void add_node(inout vec3 sums[9], node n)
{
    vec3 dipoles[3] = {n.red_dipole, -n.red_dipole - n.blue_dipole, n.blue_dipole};
    [[unroll]] for (int c = 0; c < 3; c++) {
        vec3 m = n.mean, d = dipoles[c], first = n.flux[c] * m + d;
        vec3 squares = n.flux[c] * (m * m + n.squares) + 2 * m * d;
        vec3 products = n.flux[c] * (m * m.yzx + n.products) + m * d.yzx + d * m.yzx;
        float terms[9] = {n.flux[c], first.y, first.z, first.x, products.x, products.y,
                          3 * squares.z - n.flux[c], products.z, squares.x - squares.y};
        [[unroll]] for (int k = 0; k < 9; k++)
            sums[k][c] += terms[k];
    }
}

/* The factor of ibl_sh_window. Each invocation takes one channel and one starting normal downhill,
 * and lowers its factor whenever the irradiance there is negative. */
float window_factor(vec3 terms[9])
{
    const uint starts = IBL_GPU_GROUP / 3 + 1;
    uint start = gl_LocalInvocationIndex / 3, c = gl_LocalInvocationIndex % 3;
    float s[9];
    [[unroll]] for (int k = 0; k < 9; k++)
        s[k] = terms[k][c] / max(terms[0][c], FAINTEST);
    vec3 linear = vec3(s[3], s[1], s[2]);
    mat3 quadratic = 0.5 * mat3(2 * (s[8] - s[6]), s[4], s[7], s[4], -2 * (s[8] + s[6]), s[5], s[7],
                                s[5], 4 * s[6]);
    float y = 1 - (2 * start + 1.0) / starts, factor = 1;
    vec3 n = vec3(sqrt(1 - y * y) * half_turns(0.763932 * start), y).xzy;
    for (int step = 0; step < 16; step++) {
        float cubed = factor * factor * factor;
        vec3 slope = factor * linear + 2 * cubed * (quadratic * n);
        n = normalize(n - 0.25 * (slope - dot(slope, n) * n));
        float first = dot(linear, n), second = dot(n, quadratic * n);
        if (1 + factor * first + cubed * second >= 0)
            continue;
        float enough = 0;
        for (int i = 0; i < 14; i++) {
            float tried = 0.5 * (enough + factor);
            bool suffices = 1 + tried * (first + tried * tried * second) >= 0;
            enough = suffices ? tried : enough;
            factor = suffices ? factor : tried;
        }
    }
    factor = group_min(factor);
    return factor < 1 ? factor - 3e-4 : 1; /* the search stops just short */
}

void main()
{
    const float factors[9] = {1 / 4.0,   1 / 2.0,  1 / 2.0,   1 / 2.0,  15 / 16.0,
                              15 / 16.0, 5 / 64.0, 15 / 16.0, 15 / 64.0};
    uint depth = job.source.root_depth + IBL_GPU_SH_DEPTH, lane = gl_LocalInvocationIndex;
    vec3 terms[9];
    [[unroll]] for (int k = 0; k < 9; k++)
        terms[k] = vec3(0);
    for (uint i = lane; i < face_count(source_shape) << 2 * depth; i += IBL_GPU_GROUP) {
        uvec2 place = uvec2(i, i >> depth) & ((1u << depth) - 1);
        add_node(terms, stored_node(depth, uvec3(place, i >> 2 * depth)));
    }
    [[unroll]] for (int k = 0; k < 9; k++) {
        terms[k] = group_sum(vec4(terms[k], 0)).rgb * (factors[k] / PI);
        barrier();
    }
    float window = is_windowed ? window_factor(terms) : 1;
    vec3 bands = vec3(1, window, window * window * window) / job.source.gain;
    if (lane == 0)
        [[unroll]] for (int k = 0; k < 9; k++)
            irradiance[k] = vec4(terms[k] * bands[k == 0 ? 0 : k < 4 ? 1 : 2], 0);
}
