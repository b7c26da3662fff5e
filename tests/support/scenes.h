/* For the tests of every scene format. Inline, as only those tests link the scene library. */
#ifndef TESTS_SCENES_H
#define TESTS_SCENES_H

#include "iblkit/scene.h"
#include "support/support.h"

#include <string.h>

/* An attempt for sweep_allocation_failures. */
static inline ibl_status open_and_destroy(ibl_context *context, void *path)
{
    ibl_scene *scene = NULL;
    const ibl_status status = ibl_scene_open(context, path, NULL, &scene);
    ibl_scene_destroy(context, scene);
    return status;
}

static inline bool has_warning(const ibl_scene *scene, const char *words)
{
    for (uint32_t i = 0; i < scene->warning_count; i++)
        if (strstr(scene->warnings[i], words))
            return true;
    return false;
}

#endif
