/* The lighting integrals: prefiltered levels, spherical harmonics and split-sum tables. */
#ifndef IBLKIT_FILTER_H
#define IBLKIT_FILTER_H

#include "environment.h"

#ifdef __cplusplus
extern "C" {
#endif

#define IBL_MAX_CUBE_SIZE 8192

typedef enum ibl_lobe { IBL_LOBE_GGX = 0, IBL_LOBE_CHARLIE, IBL_LOBE_LAMBERT } ibl_lobe;

/* Zero selects the default for every field. */
typedef struct ibl_filter_options {
    ibl_lobe lobe;
    ibl_layout layout; /* a cube (default), a panorama or an octahedral map */
    uint32_t size;     /* N of level 0; level l has N >> l. Default 256 */
    /* Perceptual roughness of each level, from 0 (unfiltered) to 1. Without it the levels are
     * evenly spaced from 0 to 1, five by default. Lambert has one level and no roughness. */
    const float *roughness;
    uint32_t level_count;
} ibl_filter_options;

/* Filters into an RGBA32F texture, with alpha 1. `options` and `summary` may be NULL. */
IBL_API ibl_status ibl_filter(ibl_context *context, const ibl_environment *environment,
                              const ibl_filter_options *options, ibl_texture *texture,
                              ibl_summary *summary);

/* Applies the least windowing that keeps irradiance non-negative in every direction and channel.
 * Returns the factor that band 1 was scaled by: 1 if none was needed. */
IBL_API float ibl_sh_window(ibl_sh *sh);

/* Irradiance / pi at a unit normal. */
IBL_API void ibl_sh_evaluate(const ibl_sh *sh, const float normal[3], float rgb[3]);

/* The same light in another frame, where `matrix` (orthogonal, row-major, mirrors allowed) takes a
 * direction of the old frame to the new. */
IBL_API void ibl_sh_transform(ibl_sh *sh, const float matrix[3][3]);

typedef enum ibl_masking {
    IBL_MASKING_CORRELATED_SMITH = 0,
    IBL_MASKING_SCHLICK /* separable, with k = roughness^2 / 2 */
} ibl_masking;

#define IBL_MAX_LUT_SIZE 4096

/* The split-sum table as a flat RGBA32F texture: specular = F0 * red + F90 * green, and blue is the
 * albedo of Charlie sheen. Texel (x, y) has n.v = (x + 0.5) / size and perceptual roughness
 * (y + 0.5) / size. */
IBL_API ibl_status ibl_split_sum(ibl_context *context, ibl_masking masking, uint32_t size,
                                 ibl_texture *texture);

#ifdef __cplusplus
}
#endif

#endif
