/* The environment's pixels. */

layout(binding = IBL_GPU_BINDING_SOURCE) uniform texture2DArray source;

/* Leaves room for every sum. */
const float BRIGHTEST = 1e24;

/* Negative and NaN values count as 0, and infinity as the largest half float. The tests are on bits
 * because a driver may assume that floats are finite. */
vec3 radiance(ivec2 pixel, uint face)
{
    const uvec3 infinity = uvec3(0x7f800000);
    vec3 stored = texelFetch(source, ivec3(pixel, face), 0).rgb;
    uvec3 bits = floatBitsToUint(stored);
    stored = mix(stored, vec3(HALF_MAX), equal(bits, infinity));
    return min(job.source.gain * mix(stored, vec3(0), greaterThan(bits, infinity)), BRIGHTEST);
}

/* From the source's frame to the world. */
mat3 source_turn()
{
    float c = job.source.turn_cos, s = job.source.turn_sin;
    return mat3(c, 0, -s, 0, 1, 0, s, 0, c);
}
