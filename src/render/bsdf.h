/* glTF's material as four lobes: clearcoat over sheen over specular over diffuse.
 *
 * Each layer passes on what it does not reflect toward the eye, as told by the split-sum table, so
 * a white material reflects exactly all light. Previews and paths share these weights. */
#ifndef IBL_RENDER_BSDF_H
#define IBL_RENDER_BSDF_H

#include "render/sequence.h"
#include "render/surface.h"

/* GGX with height-correlated Smith masking and Schlick's Fresnel term. */
typedef struct ibl_gloss {
    float4 normal;
    float4 f0, f90; /* scaled for multiple scattering, and for the layers above */
    float4 albedo;
    float roughness, alpha, view_cosine;
    float view_root; /* the view's part of the masking term */
} ibl_gloss;

typedef struct ibl_bsdf {
    float4 to_eye;
    ibl_gloss specular, coat;
    float4 diffuse;
    float4 sheen, sheen_albedo; /* Charlie with Ashikhmin's visibility, about specular.normal */
    float sheen_roughness;
    float matte_chance, coat_chance; /* of sampling those lobes; specular has the rest */
} ibl_bsdf;

typedef struct ibl_scattering {
    float4 value;  /* the BSDF times the cosine */
    float density; /* with which ibl_sample_bsdf picks the direction, per steradian */
} ibl_scattering;

/* `table` is that of ibl_split_sum. No gloss is smoother than `least_roughness`. */
void ibl_prepare_bsdf(const ibl_surface *surface, const ibl_level *table, float least_roughness,
                      ibl_bsdf *bsdf);

ibl_scattering ibl_evaluate_bsdf(const ibl_bsdf *bsdf, float4 to_light);

/* A unit direction. `roughness` is that of the lobe that it came from. */
float4 ibl_sample_bsdf(const ibl_bsdf *bsdf, ibl_pair pair, float *roughness);

/* Density cosine / pi. */
float4 ibl_sample_cosine(float4 normal, ibl_pair pair);

#endif
