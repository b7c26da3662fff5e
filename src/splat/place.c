/* Puts one file's splats into another's scene. */
#include "iblkit/splats.h"
#include "scene/builder.h"
#include "scene/matrix.h"

ibl_status ibl_scene_place_splats(ibl_context *context, ibl_scene *scene, const ibl_splats *splats,
                                  const float *matrix)
{
    ibl_scene_builder builder = {.context = context, .scene = scene};
    float local[16];
    ibl_matrix_invert(scene->root_transform, local);
    if (matrix)
        ibl_matrix_multiply(local, matrix, local);
    ibl_scene_node *node = ibl_scene_add_node(&builder, "splats", NULL);
    if (!node)
        return IBL_ERROR_MEMORY;
    IBL_TRY(ibl_scene_set_matrix(&builder, node, local));
    node->pose = node->rest;
    node->splats = splats;
    scene->splat_count += splats->count;
    return ibl_scene_update(context, scene);
}
