/* Paints a sky, one pixel to an invocation. */
#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
#include "grid.glsl"
#include "gpu/sky.h"

#define SKY_FUNCTION
#define SKY_REAL float
#define SKY_SCALAR float
#define SKY_CLAMP clamp
#define SKY_SQRT sqrt
#define SKY_EXP exp
#define SKY_POWER pow
#define SKY_ASIN asin
#include "light/sky_formulas.h"

layout(local_size_x = IBL_GPU_GROUP) in;

layout(binding = IBL_GPU_BINDING_BUFFER) restrict readonly buffer Sky { ibl_gpu_sky sky; };
layout(binding = IBL_GPU_BINDING_IMAGE, rgba32f) restrict writeonly uniform image2DArray result;

#define VECTOR(array) vec3(array[0], array[1], array[2])

float gap(vec3 direction, vec3 toward)
{
    return 0.5 * dot(direction - toward, direction - toward);
}

vec3 sky_toward(vec3 direction)
{
    float sun_gap = gap(direction, VECTOR(sky.terms.toward_sun));
    float rayleigh = sky_rayleigh_phase(sun_gap), disc = sky_disc(sun_gap);
    float mie = sky_mie_phase(gap(direction, VECTOR(sky.terms.toward_peak)), sky.terms.g);
    float air_mass = sky_air_mass(direction.y);
    vec3 rgb;
    [[unroll]] for (int c = 0; c < 3; c++) {
        float value = sky.terms.exposure *
                      sky_channel(sky.terms.rayleigh[c] * rayleigh + sky.terms.mie[c] * mie,
                                  sky.terms.sun[c] * disc, sky.terms.extinction[c] * air_mass,
                                  sky.terms.dusk, sky.terms.night[c]);
        rgb[c] = sky.terms.tone_mapped != 0 ? sky_tone_map(value, sky.terms.darkest) : value;
    }
    return rgb;
}

/* The first integrated pixel whose index is no lower, or else their count. */
uint place_of(uint index)
{
    uint place = 0;
    for (uint end = sky.pixel_count; place < end;) {
        uint middle = (place + end) / 2;
        if (sky.pixels[middle].index < index)
            place = middle + 1;
        else
            end = middle;
    }
    return place;
}

void main()
{
    uint index = group_index() * IBL_GPU_GROUP + gl_LocalInvocationIndex;
    uvec3 pixel;
    if (!find_texel(index, pixel))
        return;
    uint place = place_of(index);
    vec3 rgb = place < sky.pixel_count && sky.pixels[place].index == index
                   ? VECTOR(sky.pixels[place].rgb)
                   : sky_toward(target_direction(pixel.xy + 0.5, pixel.z).xyz);
    rgb *= min(sky.gain, sky.ceiling / max(largest_of(rgb), 1e-12));
    imageStore(result, ivec3(pixel), vec4(rgb, 1));
}
