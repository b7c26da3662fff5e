/* An environment: the light arriving from every direction, as linear Rec. 709 radiance. */
#ifndef IBLKIT_ENVIRONMENT_H
#define IBLKIT_ENVIRONMENT_H

#include "texture.h"

#ifdef __cplusplus
extern "C" {
#endif

#define IBL_MAX_IMAGE_SIDE 65536
#define IBL_MAX_IMAGE_PIXELS (32768ULL * 16384ULL)

/* Zero selects the default for every field. Exposure is applied before the clamp. */
typedef struct ibl_environment_options {
    ibl_layout layout;
    float rotation; /* degrees; turns the environment anticlockwise, seen from +Y */
    float exposure; /* stops */
    float clamp;    /* scales brighter pixels down until their largest channel is this; 0: none */
} ibl_environment_options;

/* Opening reads only what it needs to know the shape. Each call that uses the environment streams
 * its rows, so a large panorama is never whole in memory, and damage further into a file is
 * reported by that call. */
typedef struct ibl_environment ibl_environment;

/* The format is told by content. `path` is UTF-8. `options` may be NULL, here and below. */
IBL_API ibl_status ibl_environment_open(ibl_context *context, const char *path,
                                        const ibl_environment_options *options,
                                        ibl_environment **environment);

/* The bytes of a file. They are borrowed, and must outlive the environment. */
IBL_API ibl_status ibl_environment_from_bytes(ibl_context *context, const void *bytes, size_t size,
                                              const ibl_environment_options *options,
                                              ibl_environment **environment);

/* Tightly packed float pixels of 3 or 4 channels, top row first; a fourth channel is ignored. A
 * cube is its six faces in order, so N wide and 6N high. The pixels are borrowed, and must outlive
 * the environment. */
IBL_API ibl_status ibl_environment_from_pixels(ibl_context *context, const float *pixels,
                                               uint32_t width, uint32_t height, uint32_t channels,
                                               const ibl_environment_options *options,
                                               ibl_environment **environment);

IBL_API void ibl_environment_destroy(ibl_context *context, ibl_environment *environment);

/* The size N at which a panorama, a cube or an octahedral map has as many texels around the horizon
 * as the environment has. */
IBL_API uint32_t ibl_environment_size(const ibl_environment *environment, ibl_layout layout);

/* Nine-term spherical harmonics, ready for a shader: irradiance(n) / pi is the sum of
 * irradiance[k] times 1, y, z, x, xy, yz, 3z^2 - 1, xz, x^2 - y^2. */
typedef struct ibl_sh {
    float irradiance[9][3];
} ibl_sh;

/* What one pass over an environment finds, after its rotation, exposure and clamp. */
typedef struct ibl_summary {
    float mean[3]; /* over the sphere, by solid angle */
    float min[3], max[3];
    ibl_sh sh; /* not windowed */
    /* Channel values that were replaced: negative and NaN by 0, +Inf by the largest finite one. */
    uint64_t negative_count, nan_count, infinite_count;
} ibl_summary;

IBL_API ibl_status ibl_environment_summarize(ibl_context *context,
                                             const ibl_environment *environment,
                                             ibl_summary *summary);

#ifdef __cplusplus
}
#endif

#endif
