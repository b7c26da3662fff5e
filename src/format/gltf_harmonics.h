/* The irradianceCoefficients of EXT_lights_image_based. */
#ifndef IBL_FORMAT_GLTF_HARMONICS_H
#define IBL_FORMAT_GLTF_HARMONICS_H

#include "base/context.h"

/* Takes term k of an ibl_sh to the extension's: irradiance E, not E / pi, on the orthonormal
 * harmonics, with the Condon-Shortley signs as Babylon reads them. */
static inline float ibl_gltf_sh_factor(size_t k)
{
    static const float basis[9] = {0.282095f,  -0.488603f, 0.488603f,  -0.488603f, 1.092548f,
                                   -1.092548f, 0.315392f,  -1.092548f, 0.546274f};
    return (float)IBL_PI / basis[k];
}

#endif
