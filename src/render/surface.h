/* What a ray hit: the place, its normals, and the material's values there. */
#ifndef IBL_RENDER_SURFACE_H
#define IBL_RENDER_SURFACE_H

#include "render/camera.h"

typedef struct ibl_hit {
    const ibl_part *part;
    uint32_t element; /* the triangle, line or point */
    float u, v;       /* the weights of its second and third corners */
    float distance;
} ibl_hit;

/* Unit vectors in the world; the normals are turned to the side that the ray came from. */
typedef struct ibl_surface {
    const ibl_material *material;
    float4 position;
    float4 departure; /* where further rays start, clear of the surface */
    float4 to_eye, face_normal, normal, coat_normal;
    bool back_face;
    bool unlit; /* its colour is all in `emission` */
    float area; /* of the triangle */

    float4 base_color; /* with the alpha to blend by */
    float4 base_texel; /* the base colour without the material's factor */
    float4 emission, specular_color, sheen_color, ambient, lightmap;
    float metallic, roughness, occlusion, specular;
    float sheen_roughness, clearcoat, clearcoat_roughness;
} ibl_surface;

/* Maps are filtered over the ray's width. */
void ibl_describe_surface(const ibl_world *world, const ibl_ray *ray, const ibl_hit *hit,
                          ibl_surface *surface);

/* These two read the maps unfiltered. The alpha is that before any cutoff. */
float ibl_alpha_at(const ibl_world *world, const ibl_hit *hit);
float4 ibl_emission_at(const ibl_world *world, const ibl_hit *hit);

/* The triangle's corners in the world. Returns its normal on the front, as long as twice its area.
 */
float4 ibl_triangle_corners(const ibl_part *part, uint32_t triangle, float4 corners[3]);

#endif
