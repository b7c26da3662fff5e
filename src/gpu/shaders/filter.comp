/* Sums the light tree through a lobe, for one tile of texels in each workgroup.
 *
 * The workgroup walks down the tree, one node to an invocation. A node is opened while its
 * estimated error is large beside the least light that the tile can receive; the others are summed
 * at once. In a large tile most nodes are summed only at 8 x 8 Chebyshev points, and interpolated.
 * Nothing depends on the order in which invocations run, so a still source gives a still result. */
#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
#include "grid.glsl"
#include "group.glsl"
#include "source.glsl"
#define TREE_ACCESS restrict readonly
#include "node.glsl"
#include "lobe.glsl"

const uint GROUP = IBL_GPU_GROUP, POINTS = IBL_GPU_TILE_POINTS;
layout(local_size_x = GROUP) in;

layout(binding = IBL_GPU_BINDING_SAMPLES) restrict buffer Samples { vec4 samples[]; };

/* Errors are measured against no less than 1% of the environment's mean. This is less, by as much
 * as a tile's least light usually falls short of its true light. */
const float DARKEST = 0.004;

/* Each step takes GROUP / 4 nodes and leaves at most GROUP, one depth further down. */
shared uint to_open[GROUP * 3 / 4 * (IBL_GPU_MAX_DEPTH - 2) + GROUP / 4];
/* Nodes for the tile's points from the front, and nodes for each of its texels from the back. */
shared packed_node batch[GROUP];
shared uvec2 count_parts[GROUP / 4]; /* one for each subgroup */

uvec3 tile_corner; /* in the region */

bool is_interpolated()
{
    return job.tile > POINTS;
}

/* ---- Keys: a node's face, then a 1 that marks its depth, then its row and column ---- */

uint key_of(uint depth, uvec3 place)
{
    return place.z << 29 | 1u << 2 * depth | place.y << depth | place.x;
}

uvec3 place_of(uint key, out uint depth)
{
    depth = findMSB(key & 0x1fffffff) / 2;
    return uvec3(uvec2(key, key >> depth) & ((1u << depth) - 1), key >> 29);
}

/* ---- The tile's directions ---- */

/* Along a side, in texels from the first texel's centre. */
float point_offset(uint i)
{
    const float chebyshev[POINTS] = {0.0096073598, 0.0842651938, 0.2222148835, 0.4024548390,
                                     0.5975451610, 0.7777851165, 0.9157348062, 0.9903926402};
    return is_interpolated() ? chebyshev[i] * (job.tile - 1) : float(i);
}

vec3 tile_direction(vec2 offset)
{
    vec2 texels = tile_corner.xy + offset + 0.5;
    if (target_shape == IBL_GPU_OCTAHEDRAL) /* the others carry on smoothly past their edges */
        texels = min(texels, vec2(job.target.grid.width, job.target.row_count) - 0.5);
    return target_direction(texels, tile_corner.z).xyz;
}

float tile_radius(vec3 centre)
{
    float radius = 0;
    [[unroll]] for (int i = 0; i < 4; i++) radius =
        max(radius, distance(centre, tile_direction(vec2(i & 1, i >> 1) * (job.tile - 1))));
    return radius;
}

/* Whether a texel of the tile lies in the region, and where its sample is kept. */
bool find_sample(uvec2 offset, out uint index)
{
    uvec3 texel = tile_corner + uvec3(offset, 0);
    index = region_index(texel);
    return texel.x < job.target.grid.width && texel.y < job.target.row_count;
}

/* ---- What becomes of each node ---- */

const uint TO_OPEN = 0, FOR_POINTS = 1, FOR_TEXELS = 2, UNSEEN = 3;

/* Returns how many invocations chose each fate, and gives each its rank among those of its own.
 * Also adds the workgroup's `least` to `total_least`. */
uvec3 count_fates(uint fate, out uint rank, float least, inout float total_least)
{
    uint mark = fate == UNSEEN ? 0 : 1u << 8 * fate, before = subgroupExclusiveAdd(mark), marks = 0;
    uvec2 part = uvec2(subgroupAdd(mark), floatBitsToUint(subgroupAdd(least)));
    if (subgroupElect())
        count_parts[gl_SubgroupID] = part;
    barrier();
    for (uint i = 0; i < gl_NumSubgroups; i++) {
        before += i < gl_SubgroupID ? count_parts[i].x : 0;
        marks += count_parts[i].x;
        total_least += uintBitsToFloat(count_parts[i].y);
    }
    rank = before >> 8 * fate & 0xff;
    return uvec3(marks, marks >> 8, marks >> 16) & 0xff;
}

/* ---- The walk ---- */

vec3 light_from_batch(vec3 normal, uint first, uint end, uint step)
{
    vec3 sum = vec3(0);
    for (uint i = first; i < end; i += step)
        sum += light_from(unpack_node(batch[i]), normal);
    return sum;
}

/* An invocation has one column of a large tile, and every so many of its rows. */
uvec2 first_own_texel()
{
    return uvec2(gl_LocalInvocationIndex & (job.tile - 1),
                 gl_LocalInvocationIndex >> findMSB(job.tile));
}

uint own_row_step()
{
    return GROUP >> findMSB(job.tile);
}

void add_to_texels(uint count, bool has_samples)
{
    uint index;
    for (uvec2 texel = first_own_texel(); texel.y < job.tile; texel.y += own_row_step())
        if (find_sample(texel, index)) {
            vec4 sum = has_samples ? samples[index] : vec4(0);
            sum.rgb += light_from_batch(tile_direction(texel), GROUP - count, GROUP, 1);
            samples[index] = sum;
        }
}

/* Puts the roots' parents on the stack, and returns their number. */
uint start_walk()
{
    uint depth = job.source.root_depth - 1, count = face_count(source_shape) << 2 * depth;
    uint lane = gl_LocalInvocationIndex;
    if (lane < count)
        to_open[lane] = key_of(depth, unflatten(lane, uvec2(1u << depth)));
    barrier();
    return count;
}

node child_of(uint key, uint quarter, out uint depth, out uvec3 place)
{
    place = place_of(key, depth);
    place.xy = 2 * place.xy + uvec2(quarter & 1, quarter >> 1);
    depth++;
    if (depth <= job.source.stored_depth)
        return stored_node(depth, place);
    return gathered_node(depth, place);
}

/* Of the tolerance. Near a panorama's poles, nodes are slivers side by side, which err alike. */
float share_of(node n)
{
    return source_shape == IBL_GPU_PANORAMA ? min(2 * (length(n.mean.xz) + n.radius), 1) : 1;
}

uint fate_of(outlook o, uint depth, float allowed)
{
    if (!o.is_seen)
        return UNSEEN;
    if (o.series_error > allowed && depth < IBL_GPU_MAX_DEPTH)
        return TO_OPEN;
    return is_interpolated() && o.interpolation_error > allowed ? FOR_TEXELS : FOR_POINTS;
}

/* Returns the light at `normal` of every `step`th node for the points, from `first`. The nodes for
 * texels are added to their samples, and `has_samples` tells whether there were any. */
vec3 walk(vec3 normal, uint first, uint step, out bool has_samples)
{
    vec3 centre = tile_direction(vec2(0.5 * (job.tile - 1))), light = vec3(0);
    float radius = tile_radius(centre), least = 0, least_summed = 0;
    uint lane = gl_LocalInvocationIndex;
    has_samples = false;
    for (uint waiting = start_walk(); waiting > 0;) {
        uint taken = min(waiting, GROUP / 4), depth = 0;
        waiting -= taken;
        uvec3 place = uvec3(0);
        node n = DARK;
        if (lane / 4 < taken)
            n = child_of(to_open[waiting + lane / 4], lane % 4, depth, place);
        outlook o = look_at(n, centre, radius);

        /* The first step sees all the roots, and so the whole environment's flux. */
        vec2 sums = group_sum(vec4(o.least, sum_of(n.flux), 0, 0)).xy;
        least = max(least, max(least_summed + sums.x, DARKEST / (4 * PI) * sums.y / job.scale));

        uint fate = fate_of(o, depth, job.tolerance * least * share_of(n)), rank;
        uvec3 counts = count_fates(fate, rank, fate == TO_OPEN ? 0 : o.least, least_summed);
        if (fate == TO_OPEN)
            to_open[waiting + rank] = key_of(depth, place);
        else if (fate != UNSEEN)
            batch[fate == FOR_POINTS ? rank : GROUP - 1 - rank] = pack_node(n);
        waiting += counts[TO_OPEN];
        barrier();

        light += light_from_batch(normal, first, counts[FOR_POINTS], step);
        if (counts[FOR_TEXELS] > 0) {
            add_to_texels(counts[FOR_TEXELS], has_samples);
            has_samples = true;
        }
    }
    return light;
}

/* ---- From points to texels. The batch's room is used again: `a` holds the light at each point,
 * and `b` and `c` the points' weights for each column or row. ---- */

void tabulate_weights(uint texel)
{
    float weights[POINTS];
    [[unroll]] for (uint i = 0; i < POINTS; i++) {
        float above = 1, below = 1;
        [[unroll]] for (uint j = 0; j < POINTS; j++) {
            above *= j == i ? 1 : texel - point_offset(j);
            below *= j == i ? 1 : point_offset(i) - point_offset(j);
        }
        weights[i] = above / below;
    }
    batch[texel].b = vec4(weights[0], weights[1], weights[2], weights[3]);
    batch[texel].c = vec4(weights[4], weights[5], weights[6], weights[7]);
}

float weight_of(uint point, uint texel)
{
    return point < 4 ? batch[texel].b[point & 3] : batch[texel].c[point & 3];
}

void interpolate_to_texels(bool has_samples)
{
    uvec2 texel = first_own_texel();
    vec3 column[POINTS];
    [[unroll]] for (uint y = 0; y < POINTS; y++) {
        column[y] = vec3(0);
        [[unroll]] for (uint x = 0; x < POINTS; x++)
            column[y] += weight_of(x, texel.x) * batch[y * POINTS + x].a.rgb;
    }
    for (uint index; texel.y < job.tile; texel.y += own_row_step())
        if (find_sample(texel, index)) {
            vec3 light = has_samples ? samples[index].rgb : vec3(0);
            [[unroll]] for (uint y = 0; y < POINTS; y++)
                light += weight_of(y, texel.y) * column[y];
            samples[index] = vec4(job.scale * light, 0);
        }
}

void main()
{
    uvec2 region = uvec2(job.target.grid.width, job.target.row_count);
    tile_corner =
        unflatten(group_index(), divide_up(region, job.tile)) * uvec3(job.tile, job.tile, 1);

    /* The invocations that share a point each take a share of the nodes. */
    uint lane = gl_LocalInvocationIndex, side_bits = findMSB(min(job.tile, POINTS));
    uint point_count = 1u << 2 * side_bits;
    uvec2 point = uvec2(lane, lane >> side_bits) & ((1u << side_bits) - 1);
    vec3 normal = tile_direction(vec2(point_offset(point.x), point_offset(point.y)));
    bool has_samples;
    vec3 light = walk(normal, lane >> 2 * side_bits, GROUP >> 2 * side_bits, has_samples);

    barrier();
    batch[lane].a.rgb = light;
    if (is_interpolated() && lane < job.tile)
        tabulate_weights(lane);
    for (uint apart = GROUP / 2; apart >= point_count; apart /= 2) {
        barrier();
        if (lane < apart)
            batch[lane].a.rgb += batch[lane + apart].a.rgb;
    }
    barrier();

    uint index;
    if (is_interpolated())
        interpolate_to_texels(has_samples);
    else if (lane < point_count && find_sample(point, index))
        samples[index] = vec4(job.scale * batch[lane].a.rgb, 0);
}
