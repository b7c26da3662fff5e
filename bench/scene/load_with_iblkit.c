#include "iblkit/scene.h"
#include "time_load.h"

#include <stdio.h>

uint64_t load_scene(const char *path)
{
    ibl_context *context = NULL;
    ibl_scene *scene = NULL;
    if (ibl_context_create(NULL, &context) != IBL_OK)
        return 0;
    if (ibl_scene_open(context, path, NULL, &scene) != IBL_OK)
        (void)fprintf(stderr, "%s\n", ibl_context_message(context));
    uint64_t triangles = 0;
    for (uint32_t m = 0; scene && m < scene->mesh_count; m++)
        for (uint32_t p = 0; p < scene->meshes[m]->primitive_count; p++)
            triangles += ibl_primitive_triangle_count(&scene->meshes[m]->primitives[p]);
    return triangles;
}
