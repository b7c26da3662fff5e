/* Cameras. Babylon's look along +Z in a left-handed file, which becomes the model's -Z. */
#include "scene/babylon/babylon.h"
#include "scene/matrix.h"

#include <cglm/quat.h>

/* How Babylon keeps a camera that looks straight down from having no heading. */
#define SIDESTEP 0.001f

static void read_lens(const ibl_json *json, ibl_scene_camera *camera)
{
    camera->near_plane = ibl_json_float(json, "minZ", 1);
    camera->far_plane = ibl_json_reach(json, "maxZ", 10000);
    camera->vertical_fov = ibl_json_float(json, "fov", 0.8f);
    if (ibl_babylon_mode(json, "fovMode", 0) == 1) /* the angle is across the picture */
        camera->aspect_ratio = 1;
    camera->half_width =
        ibl_json_float(json, "orthoRight", 0) / 2 - ibl_json_float(json, "orthoLeft", 0) / 2;
    camera->half_height =
        ibl_json_float(json, "orthoTop", 0) / 2 - ibl_json_float(json, "orthoBottom", 0) / 2;
    camera->orthographic = ibl_babylon_mode(json, "mode", 0) == 1 && camera->half_height != 0;
}

static void place_on_orbit(const ibl_babylon *loader, const ibl_json *json, const vec3 target,
                           vec3 eye)
{
    const float around = ibl_json_float(json, "alpha", 0), down = ibl_json_float(json, "beta", 0);
    const float radius = ibl_json_float(json, "radius", 1);
    eye[0] = target[0] + radius * cosf(around) * sinf(down);
    eye[1] = target[1] + radius * cosf(down);
    eye[2] = target[2] + radius * sinf(around) * sinf(down) * loader->z_sign;
}

static void look_at(const ibl_babylon *loader, const ibl_json *json, vec3 target,
                    ibl_transform *transform)
{
    vec3 up = {0, 1, 0};
    mat3 axes;
    ibl_babylon_point(loader, json, "upVector", up);
    glm_vec3_sub(transform->translation, target, axes[2]);
    if (axes[2][0] == 0 && axes[2][2] == 0)
        axes[2][2] = SIDESTEP * loader->z_sign;
    glm_vec3_cross(up, axes[2], axes[0]);
    if (!ibl_normalize(axes[2]) || !ibl_normalize(axes[0]))
        return;
    glm_vec3_cross(axes[2], axes[0], axes[1]);
    glm_mat3_quat(axes, transform->rotation);
}

ibl_status ibl_babylon_load_camera(ibl_babylon *loader, const ibl_json *json,
                                   const ibl_scene_node *locked_target, ibl_scene_node *node)
{
    ibl_scene_camera *camera = ibl_scene_add_camera(loader->builder, node->name);
    if (!(node->camera = camera))
        return IBL_ERROR_MEMORY;
    read_lens(json, camera);
    vec3 target = {0};
    const bool has_target = ibl_babylon_point(loader, json, "target", target);
    for (int i = 0; locked_target && i < 3; i++)
        target[i] = locked_target->world[12 + i];
    const bool orbits = ibl_json_has(json, "alpha") && ibl_json_has(json, "radius");
    if (orbits && glm_vec3_eq(node->rest.translation, 0))
        place_on_orbit(loader, json, target, node->rest.translation);
    if (has_target || locked_target || orbits)
        look_at(loader, json, target, &node->rest);
    return IBL_OK;
}
