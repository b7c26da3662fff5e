/* The scene's punctual, hemispheric and ambient lights, placed in the world. */
#ifndef IBL_RENDER_LIGHTS_H
#define IBL_RENDER_LIGHTS_H

#include "render/light_index.h"

/* Every kind of point and spot light fades by one formula of these. */
typedef enum ibl_fade_term {
    IBL_FADE_PER_RANGE, /* 0 with no range */
    IBL_FADE_IS_LINEAR, /* else inverse-square */
    /* A cone's light rises from 0 at the edge, as the square of a ramp in the cosine. */
    IBL_FADE_EDGE_COSINE,
    IBL_FADE_EDGE_SLOPE,
    IBL_FADE_EXPONENT, /* of the cosine */
    IBL_FADE_BELL,     /* stops for each unit of 1 - cosine */
    IBL_FADE_TERMS
} ibl_fade_term;

typedef struct ibl_light {
    const ibl_scene_light *source;
    float4 position;
    float4 axis;                                /* against a beam, or toward a hemisphere's sky */
    float4 color, ground_color, specular_color; /* times the intensity */
    float fade[2][IBL_FADE_TERMS];              /* [1] on Blinn-Phong materials */
} ibl_light;

/* The first `lamps.count` items are the point and spot lights. */
typedef struct ibl_lights {
    ibl_light *items;
    uint32_t count;
    ibl_light_index lamps;
} ibl_lights;

/* Free them after a failure too. */
ibl_status ibl_place_lights(ibl_context *context, const ibl_scene *scene, ibl_lights *lights);
void ibl_lights_free(ibl_context *context, ibl_lights *lights);

/* A light that comes from all round, and so casts no shadow. */
static inline bool ibl_is_fill_light(const ibl_light *light)
{
    return light->source->kind == IBL_LIGHT_HEMISPHERIC || light->source->kind == IBL_LIGHT_AMBIENT;
}

/* Irradiance / pi */
float4 ibl_fill_light_on(const ibl_light *light, float4 normal);

typedef struct ibl_arrival {
    float4 to_light;
    float distance, attenuation;
} ibl_arrival;

/* Of any other light. */
ibl_arrival ibl_light_arrival(const ibl_light *light, float4 position, ibl_shading shading);

#endif
