/* A procedural clear sky: Rayleigh and Mie single scattering, and the sun. See docs/sky.md. */
#ifndef IBLKIT_SKY_H
#define IBLKIT_SKY_H

#include "environment.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Zero is meaningful here, so start from ibl_sky_defaults(). Beside each field is its range. */
typedef struct ibl_sky {
    float sun_direction[3]; /* towards the sun; any length but 0 */
    float luminance;        /* 0 to 1e6: scales the radiance, or darkens a tone-mapped sky */
    float turbidity;        /* 0 to 1000: haze */
    float rayleigh;         /* 0 to 1000: scattering by air, which makes the sky blue */
    float mie_coefficient;  /* 0 to 10: scattering by haze */
    float mie_g;            /* -1 to 1: how much of that goes forward, as a glow round the sun */
    float sun_color[3];     /* 0 to 1e6: multiplies the sun's disc; black removes it */
    bool tone_mapped;       /* Babylon Lite's values, from 0 to 1, instead of radiance */
} ibl_sky;

/* Babylon's defaults, with the sun 40 degrees up. */
IBL_API ibl_sky ibl_sky_defaults(void);

/* Degrees. Azimuth 0 is +X, the middle of a panorama, and 90 is +Z. */
IBL_API void ibl_sky_place_sun(ibl_sky *sky, float elevation, float azimuth);

IBL_API ibl_status ibl_check_sky(ibl_context *context, const ibl_sky *sky);

/* The sky at the middle of the sun. If it is tone-mapped this is Babylon Lite's sun colour, which
 * is never below 0.218. */
IBL_API ibl_status ibl_sky_sun_color(ibl_context *context, const ibl_sky *sky, float rgb[3]);

#define IBL_MAX_SKY_SIZE 16384

/* The sky as an environment of size N (default 256), on the grid that options->layout names: a cube
 * (default), a panorama or an octahedral map. Pixels are computed as they are read. The sun is
 * integrated over them, so its energy is the same at any size. `options` may be NULL. */
IBL_API ibl_status ibl_environment_from_sky(ibl_context *context, const ibl_sky *sky, uint32_t size,
                                            const ibl_environment_options *options,
                                            ibl_environment **environment);

#ifdef __cplusplus
}
#endif

#endif
