/* Filtered importance sampling, as engines do it: each sample is one trilinear cube fetch. */
#version 450

layout(constant_id = 0) const uint LANES = 1; /* invocations that share a texel's samples */
layout(local_size_x = 8, local_size_y = 4, local_size_z_id = 0) in;

layout(binding = 0) uniform samplerCube source;
/* A direction about +Z and the mip to read. Those below the horizon are left out. */
layout(binding = 1) uniform Table { vec4 table[1024]; };
layout(binding = 2, rgba16f) restrict writeonly uniform image2DArray result;
layout(push_constant) uniform Level {
    uint size, sample_count;
    float per_weight;
};

shared vec3 parts[LANES][32];

vec3 direction_of(uvec3 texel)
{
    vec2 p = 2 * (texel.xy + 0.5) / size - 1;
    float side = (texel.z & 1) == 0 ? 1.0 : -1.0;
    return normalize(texel.z < 2   ? vec3(side, -p.y, -side * p.x)
                     : texel.z < 4 ? vec3(p.x, side, side * p.y)
                                   : vec3(side * p.x, -p.y, side));
}

void main()
{
    uvec3 texel = uvec3(gl_GlobalInvocationID.xy, gl_WorkGroupID.z);
    vec3 n = direction_of(texel), sum = vec3(0);
    vec3 t = normalize(cross(texel.z / 2 == 1 ? vec3(0, 0, 1) : vec3(0, 1, 0), n));
    mat3 frame = mat3(t, cross(n, t), n);
    uint lane = gl_LocalInvocationID.z, slot = gl_LocalInvocationIndex % 32;
    /* The table is padded with samples of no weight, so four fetches can be in flight. */
    for (uint i = 4 * lane; i < sample_count; i += 4 * LANES)
        for (uint j = 0; j < 4; j++) {
            vec4 l = table[i + j];
            sum += l.z * textureLod(source, frame * l.xyz, l.w).rgb;
        }
    parts[lane][slot] = sum;
    barrier();
    if (lane > 0 || max(texel.x, texel.y) >= size)
        return;
    for (uint i = 1; i < LANES; i++)
        sum += parts[i][slot];
    imageStore(result, ivec3(texel), vec4(sum * per_weight, 1));
}
