/* Emissive triangles as lights to aim at. Each emitting part is cut into runs of triangles. A run
 * is picked by its place and power, and then one of its triangles, from tables that instances
 * share. */
#ifndef IBL_RENDER_EMITTERS_H
#define IBL_RENDER_EMITTERS_H

#include "render/light_index.h"
#include "render/sequence.h"
#include "render/surface.h"

typedef struct ibl_emitters {
    ibl_light_index index; /* of the runs; empty if nothing emits */
    uint32_t run_length;
    uint32_t *first_runs;    /* by part */
    uint32_t *run_parts;     /* by run */
    float **triangle_totals; /* by shape, running within each run; NULL if it does not emit */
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

/* The density with which that would have picked the hit. */
float ibl_emitter_density(const ibl_emitters *emitters, const ibl_world *world, float4 from,
                          const ibl_hit *hit, const ibl_surface *surface);

#endif
