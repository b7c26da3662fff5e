/* An environment in the forms that shading reads it in. */
#ifndef IBL_RENDER_LIGHTING_H
#define IBL_RENDER_LIGHTING_H

#include "iblkit/scene.h"
#include "render/cube.h"

#define IBL_GLOSS_LEVELS 8
#define IBL_SHEEN_LEVELS 4

typedef struct ibl_lighting_needs {
    bool prefiltered;       /* `gloss`, `sheen` and `sh` */
    uint32_t source_size;   /* the most that `source` needs; 0: none */
    uint32_t backdrop_size; /* likewise */
    float backdrop_blur;
} ibl_lighting_needs;

/* Cubes that are not needed, or that have no environment, are zeroed. */
typedef struct ibl_lighting {
    ibl_texture split_sum;
    ibl_summary summary;
    ibl_sh sh; /* windowed */
    ibl_cube gloss[IBL_GLOSS_LEVELS], sheen[IBL_SHEEN_LEVELS];
    ibl_cube source; /* unfiltered, and ready to sample */
    ibl_cube backdrop;
    const ibl_environment *visible; /* what lies behind the scene; may be NULL */
    ibl_environment *scenes_own;
    /* Blinn-Phong materials' own cubes, by material; those of one image share their texels. */
    ibl_cube *reflections;
} ibl_lighting;

/* A NULL environment is the scene's own. Free the lighting after a failure too. */
ibl_status ibl_prepare_lighting(ibl_context *context, ibl_scene *scene,
                                const ibl_environment *environment, const ibl_lighting_needs *needs,
                                ibl_lighting *lighting);
void ibl_lighting_free(ibl_context *context, const ibl_scene *scene, ibl_lighting *lighting);

/* Prefiltered radiance, between the two nearest levels. */
float4 ibl_read_gloss(const ibl_lighting *lighting, float4 direction, float roughness);
float4 ibl_read_sheen(const ibl_lighting *lighting, float4 direction, float roughness);

/* Irradiance / pi */
float4 ibl_read_diffuse(const ibl_lighting *lighting, float4 normal);

#endif
