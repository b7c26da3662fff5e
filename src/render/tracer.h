/* Finds what rays hit. The only part that knows Embree. */
#ifndef IBL_RENDER_TRACER_H
#define IBL_RENDER_TRACER_H

#include "render/surface.h"

typedef struct ibl_tracer ibl_tracer;

/* Which surfaces a ray passes through. It always does where a mask is cut out. */
typedef struct ibl_passage {
    bool back_faces; /* those of single-sided materials, as an engine culls them */
    /* If not 0, this seeds the chance of passing through a blended surface. Else all are hit. */
    uint32_t blend_seed;
} ibl_passage;

/* Points and lines get a width in the pixels of `view`, or without one in proportion to the world.
 * Without one, rays cannot pass through back faces, which spares a call for each hit.
 * The world must outlive the tracer. Destroy the tracer after a failure too. */
ibl_status ibl_tracer_create(ibl_context *context, const ibl_world *world, const ibl_view *view,
                             ibl_tracer **tracer);
void ibl_tracer_destroy(ibl_context *context, ibl_tracer *tracer);

bool ibl_trace(const ibl_tracer *tracer, const ibl_ray *ray, ibl_passage passage, ibl_hit *hit);

bool ibl_is_blocked(const ibl_tracer *tracer, float4 origin, float4 direction, float distance,
                    uint32_t blend_seed);

#endif
