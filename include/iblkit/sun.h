/* Taking the dominant light out of an environment. See docs/sky.md. */
#ifndef IBLKIT_SUN_H
#define IBLKIT_SUN_H

#include "environment.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A light that was taken out of the environment, for the engine to draw with shadows. */
typedef struct ibl_sun {
    float direction[3];   /* towards the sun: a unit vector in the standard frame */
    float irradiance[3];  /* on a surface that faces it */
    float angular_radius; /* radians */
} ibl_sun;

/* Finds the brightest small light, after the environment's rotation, exposure and clamp. The
 * remainder is the environment without it; it borrows `environment`, so destroy it first. Where no
 * light stands out, as under an overcast sky, *remainder is NULL and *sun is zero.
 * `summary`, of the whole environment, may be NULL. */
IBL_API ibl_status ibl_extract_sun(ibl_context *context, const ibl_environment *environment,
                                   ibl_sun *sun, ibl_environment **remainder, ibl_summary *summary);

#ifdef __cplusplus
}
#endif

#endif
