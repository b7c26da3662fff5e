/* Emissive triangles as lights to aim at. A part is chosen by its power, and then one of its
 * shape's triangles, so instances share their tables. */
#ifndef IBL_RENDER_EMITTERS_H
#define IBL_RENDER_EMITTERS_H

#include "render/sequence.h"
#include "render/surface.h"

typedef struct ibl_emitters {
    float *part_totals;      /* NULL if nothing emits */
    float **triangle_totals; /* by shape; NULL for those that do not emit */
} ibl_emitters;

/* Free them after a failure too. */
ibl_status ibl_find_emitters(ibl_context *context, const ibl_world *world, ibl_emitters *emitters);
void ibl_emitters_free(ibl_context *context, const ibl_world *world, ibl_emitters *emitters);

typedef struct ibl_light_sample {
    float4 direction, radiance;
    float distance; /* that must be clear */
    float density;  /* per steradian; 0 if the sample is of no use */
} ibl_light_sample;

ibl_light_sample ibl_sample_emitters(const ibl_emitters *emitters, const ibl_world *world,
                                     float4 from, ibl_pair choice, ibl_pair place);

/* The density with which that would have picked the ray that made the hit. */
float ibl_emitter_density(const ibl_emitters *emitters, const ibl_world *world, const ibl_hit *hit,
                          const ibl_surface *surface);

#endif
