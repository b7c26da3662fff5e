/* All that is prepared before any pixel: what rays hit, and what lights it. */
#ifndef IBL_RENDER_STAGE_H
#define IBL_RENDER_STAGE_H

#include "render/emitters.h"
#include "render/ground.h"
#include "render/lamp_sum.h"
#include "render/lighting.h"

typedef struct ibl_stage {
    ibl_scene *scene;
    ibl_world world;
    ibl_ground *ground; /* may be NULL */
    ibl_tracer *tracer;
    ibl_lighting lighting;
    ibl_lights lights;
    ibl_lamp_tree lamp_tree;
    ibl_lamp_kernels lamp_kernels;
    ibl_emitters emitters; /* for paths only */
} ibl_stage;

/* A stage is made in two steps, between which the caller places a view and may add the ground. Free
 * it after a failure too. */
ibl_status ibl_begin_stage(ibl_context *context, ibl_scene *scene, ibl_stage *stage);
/* `view` may be NULL; see ibl_tracer_create. */
ibl_status ibl_finish_stage(ibl_context *context, const ibl_environment *environment,
                            const ibl_lighting_needs *needs, const ibl_view *view,
                            ibl_stage *stage);
void ibl_stage_free(ibl_context *context, ibl_stage *stage);

#endif
