/* The light of every lamp on a surface, with no shadows, a vector of lamps at a time. Among many
 * lamps it is right to about 1%. */
#ifndef IBL_RENDER_LAMP_SUM_H
#define IBL_RENDER_LAMP_SUM_H

#include "render/bsdf.h"
#include "render/lamp_tree.h"

typedef struct ibl_phong_light {
    float4 diffuse, specular, ambient;
} ibl_phong_light;

/* The radiance that the BSDF sends to the eye. */
IBL_DECLARE_KERNEL(float4, ibl_sum_lamps,
                   (const ibl_lamp_tree *tree, const ibl_surface *surface, const ibl_bsdf *bsdf));

IBL_DECLARE_KERNEL(ibl_phong_light, ibl_sum_phong_lamps,
                   (const ibl_lamp_tree *tree, const ibl_surface *surface));

#define IBL_LAMP_RAYS 64

/* A shadow ray, and the irradiance that it stands for. */
typedef struct ibl_lamp_ray {
    float4 to_light, irradiance;
    float distance;
} ibl_lamp_ray;

/* Each lamp that gives 1 / IBL_LAMP_RAYS of the irradiance gets a ray, and the fainter ones share
 * the rest, as `choice` in [0, 1) decides. Returns the number of rays. */
IBL_DECLARE_KERNEL(uint32_t, ibl_choose_lamp_rays,
                   (const ibl_lamp_tree *tree, const ibl_surface *surface, float choice,
                    ibl_lamp_ray rays[IBL_LAMP_RAYS]));

/* The builds of those three that suit the processor. */
typedef struct ibl_lamp_kernels {
    __typeof__(ibl_sum_lamps_baseline) *sum;
    __typeof__(ibl_sum_phong_lamps_baseline) *sum_phong;
    __typeof__(ibl_choose_lamp_rays_baseline) *choose_rays;
} ibl_lamp_kernels;

#endif
