/* Points of a grid as directions, in the conventions of sphere/grid.h. */

uint face_count(uint shape)
{
    return shape == IBL_GPU_CUBE ? 6 : 1;
}

vec2 grid_size(ibl_gpu_grid grid)
{
    return vec2(grid.width, grid.height);
}

/* (s, t) of a point that is given in texels from a face's corner. */
vec2 face_point(ibl_gpu_grid grid, vec2 texels)
{
    return (2 * texels - grid_size(grid)) / (grid_size(grid) - 2 * grid.border);
}

/* The cosine and sine of pi x. Vulkan's own may be off by 0.0005, which is a whole pixel. */
vec2 half_turns(float x)
{
    float quarter = round(2 * x), a = PI * (x - 0.5 * quarter), aa = a * a;
    vec2 v = vec2(1 + aa * (-1 / 2.0 + aa * (1 / 24.0 + aa * (-1 / 720.0 + aa / 40320.0))),
                  a + a * aa * (-1 / 6.0 + aa * (1 / 120.0 + aa * (-1 / 5040.0 + aa / 362880.0))));
    v = (int(quarter) & 1) != 0 ? vec2(-v.y, v.x) : v;
    return (int(quarter) & 2) != 0 ? -v : v;
}

/* The inverse of that. Vulkan's atan may be off by 0.001, which one Newton step removes. */
float half_turns_to(vec2 v)
{
    float rough = atan(v.y, v.x) / PI;
    vec2 along = half_turns(rough);
    return rough + (along.x * v.y - along.y * v.x) / (PI * dot(along, v));
}

/* From a face's own frame to the grid's. */
mat3 face_frame(uint shape, uint face)
{
    if (shape != IBL_GPU_CUBE)
        return mat3(1);
    float side = (face & 1) == 0 ? 1.0 : -1.0;
    if (face < 2)
        return mat3(0, 0, -side, 0, -1, 0, side, 0, 0);
    return face < 4 ? mat3(1, 0, 0, 0, 0, side, 0, side, 0)
                    : mat3(side, 0, 0, 0, -1, 0, 0, 0, side);
}

/* The unit direction of (s, t) in the face's own frame, and in w the steradians per unit of s t. */
vec4 local_direction(uint shape, vec2 point)
{
    if (shape == IBL_GPU_PANORAMA) {
        vec2 around = half_turns(point.x), down = half_turns(0.5 * point.y);
        return vec4(down.x * around.x, -down.y, down.x * around.y, PI * PI / 2 * down.x);
    }
    vec3 v = vec3(point, 1);
    if (shape == IBL_GPU_OCTAHEDRAL) {
        float up = 1 - abs(point.x) - abs(point.y);
        vec2 signs = mix(vec2(1), vec2(-1), lessThan(point, vec2(0)));
        v = vec3(up < 0 ? signs * (1 - abs(point.yx)) : point, up).xzy;
    }
    float scale = inversesqrt(dot(v, v));
    return vec4(v * scale, scale * scale * scale);
}

/* Where the target's region keeps a texel, whose row and face count from the region's first. */
uint region_index(uvec3 texel)
{
    return (texel.z * job.target.row_count + texel.y) * job.target.grid.width + texel.x;
}

/* Item `index` of the region, and whether there is one. */
bool find_texel(uint index, out uvec3 texel)
{
    texel = unflatten(index, uvec2(job.target.grid.width, job.target.row_count));
    return texel.z < job.target.face_count;
}

/* As local_direction, but in the world, for a point in texels from the region's corner. */
vec4 target_direction(vec2 texels, uint face)
{
    vec2 point = face_point(job.target.grid, texels + vec2(0, job.target.first_row));
    vec4 local = local_direction(target_shape, point);
    return vec4(face_frame(target_shape, job.target.first_face + face) * local.xyz, local.w);
}
