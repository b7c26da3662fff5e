/* A sky as the sky kernel reads it, declared once for C and GLSL. */
#ifndef IBL_GPU_SKY_H
#define IBL_GPU_SKY_H

#include "gpu/parameters.h"
#ifdef GL_core_profile
#include "light/sky_terms.h"
#else
#include "light/sky.h"
typedef struct ibl_gpu_sky_pixel ibl_gpu_sky_pixel;
typedef struct ibl_gpu_sky ibl_gpu_sky;
#endif

/* Keeps a sky within the 64 KiB that a command buffer can carry. */
#define IBL_GPU_SKY_PIXELS 4000

struct ibl_gpu_sky_pixel {
    uint32_t index;
    float rgb[3];
};

struct ibl_gpu_sky {
    ibl_sky_terms terms;
    float gain, ceiling;
    /* Those that the host has integrated, in order of index. */
    uint32_t pixel_count;
    ibl_gpu_sky_pixel pixels[IBL_GPU_SKY_PIXELS];
};

#ifndef GL_core_profile
/* For an environment from ibl_environment_from_sky. False if it has too many integrated pixels, as
 * a large panorama has with the sun at its pole. */
bool ibl_gpu_describe_sky(const ibl_context *context, const ibl_environment *environment,
                          ibl_gpu_sky *sky);
#endif

#endif
