/* The optional floor: a matte disc under the scene that fades toward its rim. */
#ifndef IBL_RENDER_GROUND_H
#define IBL_RENDER_GROUND_H

#include "render/cube.h"
#include "render/tracer.h"

typedef struct ibl_ground ibl_ground;

/* Adds the disc to the world, as its last part. Release it with ibl_free, after the world. */
ibl_status ibl_add_ground(ibl_context *context, ibl_world *world, const float color[3],
                          ibl_ground **ground);

/* `ground` may be NULL. */
bool ibl_is_ground(const ibl_ground *ground, const ibl_surface *surface);

/* For previews: bakes the environment's light on the disc, with the scene's shadows. */
ibl_status ibl_light_ground(ibl_context *context, ibl_ground *ground, const ibl_tracer *tracer,
                            const ibl_cube *source);

/* Irradiance / pi, as baked. */
float4 ibl_ground_light(const ibl_ground *ground, float4 position);

#endif
