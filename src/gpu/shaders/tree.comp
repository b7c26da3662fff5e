/* Builds four depths of the light tree, from the source or from the depth below them. */
#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
#include "grid.glsl"
#include "source.glsl"
#define TREE_ACCESS restrict
#include "node.glsl"

const uint SIDE = IBL_GPU_TREE_SIDE;
layout(local_size_x = SIDE * SIDE) in;

shared packed_node made[SIDE][SIDE];

/* Moments are moved to the common mean before they are added, which loses no digits. */
node merged(node parts[4])
{
    node whole = DARK;
    [[unroll]] for (int i = 0; i < 4; i++)
        whole.flux += parts[i].flux;
    if (sum_of(whole.flux) < FAINTEST)
        return DARK;
    float per_weight = 1 / sum_of(whole.flux);
    [[unroll]] for (int i = 0; i < 4; i++)
        whole.mean += sum_of(parts[i].flux) * per_weight * parts[i].mean;
    [[unroll]] for (int i = 0; i < 4; i++) {
        node part = parts[i];
        float share = sum_of(part.flux) * per_weight;
        vec3 offset = part.mean - whole.mean;
        whole.squares += share * (part.squares + offset * offset);
        whole.products += share * (part.products + offset * offset.yzx);
        whole.red_dipole += part.red_dipole + part.flux.r * offset;
        whole.blue_dipole += part.blue_dipole + part.flux.b * offset;
        float tint = sum_of(abs(part.flux - share * whole.flux)) * per_weight;
        whole.mottling += share * part.mottling + tint * dot(offset, offset) +
                          dipole_size(part, per_weight) * length(offset);
        whole.radius = max(whole.radius, share > 0 ? length(offset) + part.radius : 0);
    }
    return whole;
}

node deepest_node(uvec3 place)
{
    if (job.depth == job.source.stored_depth)
        return gathered_node(job.depth, place);
    node parts[4];
    [[unroll]] for (uint i = 0; i < 4; i++)
        parts[i] = stored_node(job.depth + 1, uvec3(2 * place.xy + uvec2(i & 1, i >> 1), place.z));
    return merged(parts);
}

void keep(node n, uint depth, uvec3 place, uvec2 slot)
{
    made[slot.y][slot.x] = pack_node(n);
    if (is_in_source(depth, place))
        tree[node_index(depth, place)] = pack_node(n);
}

void main()
{
    /* It must match the host's count, and Vulkan does not promise an exact division. */
    ivec2 stops = ivec2(int(job.depth) - int(job.source.pixel_depth));
    uvec2 nodes = uvec2(ceil(ldexp(grid_size(job.source.grid), stops)));
    uvec3 block = unflatten(group_index(), divide_up(nodes, SIDE));
    uint lane = gl_LocalInvocationIndex;
    uvec2 local = uvec2(lane % SIDE, lane / SIDE);
    uvec3 place = uvec3(block.xy * SIDE + local, block.z);
    keep(deepest_node(place), job.depth, place, local);

    /* A parent takes the slot of its first child. */
    uint rises = min(IBL_GPU_TREE_DEPTHS - 1, job.depth - job.source.root_depth);
    for (uint rise = 1; rise <= rises; rise++) {
        barrier();
        uint side = SIDE >> rise, apart = 1u << (rise - 1);
        if (lane < side * side) {
            local = uvec2(lane % side, lane / side);
            uvec2 slot = local << rise;
            node parts[4];
            [[unroll]] for (uint i = 0; i < 4; i++)
                parts[i] = unpack_node(made[slot.y + (i >> 1) * apart][slot.x + (i & 1) * apart]);
            keep(merged(parts), job.depth - rise, uvec3(block.xy * side + local, block.z), slot);
        }
    }
}
