/* Where finished texels go: an engine's RGBA16F image, or floats for the host. */

#ifdef TO_IMAGE
layout(binding = IBL_GPU_BINDING_IMAGE, rgba16f) restrict writeonly uniform image2DArray result;
layout(binding = IBL_GPU_BINDING_BUFFER) restrict buffer Blocks { uint overflowing[]; };

/* A texel that is too bright is dimmed as a whole, which keeps its hue. Its alpha tells spread.comp
 * by how much. */
void write_texel(uvec3 texel, vec3 rgb)
{
    texel += uvec3(0, job.target.first_row, job.target.first_face);
    float dimming = largest_of(rgb) / HALF_MAX;
    bool spreads = job.block > 0 && dimming > 1;
    rgb = dimming > 1 ? rgb / dimming : rgb;
    imageStore(result, ivec3(texel), min(vec4(rgb, spreads ? dimming : 1), HALF_MAX));
    if (spreads) {
        uvec2 place = texel.xy / job.block;
        uint block = (texel.z * IBL_GPU_BLOCKS + place.y) * IBL_GPU_BLOCKS + place.x;
        atomicOr(overflowing[block / 32], 1u << block % 32);
    }
}
#else
layout(binding = IBL_GPU_BINDING_BUFFER) restrict writeonly buffer Result { vec4 result[]; };

void write_texel(uvec3 texel, vec3 rgb)
{
    result[region_index(texel)] = vec4(min(rgb, 3.4028234e38), 1);
}
#endif
