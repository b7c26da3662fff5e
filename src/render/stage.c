#include "render/stage.h"

ibl_status ibl_begin_stage(ibl_context *context, ibl_scene *scene, ibl_stage *stage)
{
    *stage = (ibl_stage){.scene = scene,
                         .lamp_kernels = {IBL_DISPATCH(context, ibl_sum_lamps),
                                          IBL_DISPATCH(context, ibl_sum_phong_lamps),
                                          IBL_DISPATCH(context, ibl_choose_lamp_rays)}};
    IBL_TRY(ibl_scene_decode_images(context, scene));
    IBL_TRY(ibl_place_lights(context, scene, &stage->lights));
    IBL_TRY(ibl_build_lamp_tree(context, &stage->lights, &stage->lamp_tree));
    return ibl_gather_world(context, scene, &stage->world);
}

ibl_status ibl_finish_stage(ibl_context *context, const ibl_environment *environment,
                            const ibl_lighting_needs *needs, const ibl_view *view, ibl_stage *stage)
{
    IBL_TRY(ibl_prepare_lighting(context, stage->scene, environment, needs, &stage->lighting));
    IBL_TRY(ibl_tracer_create(context, &stage->world, view, &stage->tracer));
    if (!needs->prefiltered)
        return ibl_find_emitters(context, &stage->world, &stage->emitters);
    if (stage->ground)
        return ibl_light_ground(context, stage->ground, stage->tracer, &stage->lighting.source);
    return IBL_OK;
}

void ibl_stage_free(ibl_context *context, ibl_stage *stage)
{
    ibl_emitters_free(context, &stage->world, &stage->emitters);
    ibl_tracer_destroy(context, stage->tracer);
    ibl_lighting_free(context, stage->scene, &stage->lighting);
    ibl_world_free(context, &stage->world);
    ibl_free(context, stage->ground);
    ibl_lamp_tree_free(context, &stage->lamp_tree);
    ibl_lights_free(context, &stage->lights);
}
