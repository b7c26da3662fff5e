/* Pours the light that a half float cannot hold into the nearest texels with room, so that a level
 * keeps its energy. One workgroup takes each face, and the light stays within it. */
#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
#include "grid.glsl"
#include "group.glsl"

const int GROUP = IBL_GPU_BLOCK_WORDS;
layout(local_size_x = GROUP) in;

layout(binding = IBL_GPU_BINDING_IMAGE, rgba16f) restrict coherent uniform image2DArray level;
layout(binding = IBL_GPU_BINDING_BUFFER) restrict buffer Blocks { uint overflowing[]; };

/* Bounds a frame's time where most of a face overflows. What is left then stays dimmed. */
int visits_left = 1 << 20;

struct window {
    ivec2 corner, size;
};

window window_of(ivec2 first, ivec2 end)
{
    first = max(first, 0);
    return window(first, min(end, ivec2(grid_size(job.target.grid))) - first);
}

int texel_count(window w)
{
    return w.size.x * w.size.y;
}

ivec3 texel_in(window w, int i)
{
    return ivec3(w.corner + ivec2(i % w.size.x, i / w.size.x), group_index());
}

/* In proportion to the texel's solid angle. */
float area_of(ivec3 texel)
{
    return target_direction(texel.xy + 0.5, texel.z).w;
}

void end_pass()
{
    memoryBarrierImage();
    barrier();
}

/* Returns a block's excess, by area, and its middle in texels. */
vec3 take_excess(uint block, out vec2 middle)
{
    ivec2 corner = ivec2(uvec2(block % IBL_GPU_BLOCKS, block / IBL_GPU_BLOCKS) * job.block);
    window w = window_of(corner, corner + int(job.block));
    vec3 excess = vec3(0);
    vec2 moment = vec2(0);
    for (int i = int(gl_LocalInvocationIndex); i < texel_count(w); i += GROUP) {
        ivec3 texel = texel_in(w, i);
        vec4 stored = imageLoad(level, texel);
        vec3 lost = stored.rgb * ((stored.a - 1) * area_of(texel));
        excess += lost;
        moment += sum_of(lost) * vec2(texel.xy);
        imageStore(level, texel, vec4(stored.rgb, 1));
    }
    excess = group_sum(vec4(excess, 0)).rgb;
    barrier();
    middle = group_sum(vec4(moment, 0, 0)).xy / max(sum_of(excess), 1e-20);
    end_pass();
    return excess;
}

/* How much of `hue` a texel can take, if it lies `inside` texels within a disc with a soft rim. */
float room_in(vec3 stored, vec3 hue, float inside)
{
    vec3 room = (HALF_MAX - stored) / max(hue, 1e-20);
    return min(room.r, min(room.g, room.b)) * clamp(inside, 0, 1);
}

/* Fills ever larger discs. */
void pour(vec3 excess, vec2 middle)
{
    float left = largest_of(excess), widest = 2.0 * job.target.grid.width;
    vec3 hue = excess / max(left, 1e-20);
    for (float r = 2; left > 0 && visits_left > 0 && r < widest; r += max(1, r / 4)) {
        window w = window_of(ivec2(ceil(middle - r)), ivec2(middle + r) + 1);
        visits_left -= max(texel_count(w), 4 * GROUP);
        float room = 0;
        for (int i = int(gl_LocalInvocationIndex); i < texel_count(w); i += GROUP) {
            ivec3 texel = texel_in(w, i);
            room += area_of(texel) *
                    room_in(imageLoad(level, texel).rgb, hue, r - distance(texel.xy, middle));
        }
        room = group_sum(vec4(room, 0, 0, 0)).x;
        float filled = room > left ? left / room : 1;
        for (int i = int(gl_LocalInvocationIndex); i < texel_count(w); i += GROUP) {
            ivec3 texel = texel_in(w, i);
            vec4 stored = imageLoad(level, texel);
            stored.rgb += filled * hue * room_in(stored.rgb, hue, r - distance(texel.xy, middle));
            imageStore(level, texel, min(stored, HALF_MAX));
        }
        end_pass();
        left -= room;
    }
}

void main()
{
    const uint none = 32 * GROUP;
    uint lane = gl_LocalInvocationIndex, word = group_index() * GROUP + lane;
    uint bits = overflowing[word];
    overflowing[word] = 0;
    for (;;) {
        uint block = uint(group_min(bits != 0 ? 32 * lane + findLSB(bits) : none));
        if (block == none)
            return;
        barrier();
        if (block / 32 == lane)
            bits &= bits - 1;
        vec2 middle;
        vec3 excess = take_excess(block, middle);
        pour(excess, middle);
    }
}
