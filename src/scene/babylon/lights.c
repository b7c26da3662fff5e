/* Lights. Their colours are used as they are stored, by standard and PBR materials alike. */
#include "scene/babylon/babylon.h"
#include "scene/matrix.h"

#include <cglm/quat.h>

enum { POINT, DIRECTIONAL, SPOT, HEMISPHERIC }; /* "type" */
enum { GLTF_FALLOFF = 2, STANDARD_FALLOFF };    /* "falloffType" */
enum { LUMINOUS_POWER = 1, LUMINANCE = 4 };     /* "intensityMode" */

/* To candela or lux. */
static float photometric_scale(const ibl_json *json, int type)
{
    const int mode = ibl_babylon_mode(json, "intensityMode", 0);
    const float radius = ibl_json_float(json, "radius", 1e-5f);
    if (type == DIRECTIONAL && mode == LUMINANCE)
        return (float)(2 * IBL_PI * (1 - cos(fmax(radius, 0.001))));
    if (type != POINT && type != SPOT)
        return 1;
    return mode == LUMINOUS_POWER ? (float)(1 / (4 * IBL_PI))
           : mode == LUMINANCE    ? radius * radius
                                  : 1;
}

static void read_falloff(const ibl_json *json, ibl_scene_light *light)
{
    const int falloff = ibl_babylon_mode(json, "falloffType", 0);
    light->falloff = falloff == GLTF_FALLOFF       ? IBL_FALLOFF_INVERSE_SQUARE
                     : falloff == STANDARD_FALLOFF ? IBL_FALLOFF_LINEAR
                                                   : IBL_FALLOFF_BY_SHADING;
    const ibl_json range = ibl_json_get(json, "range"); /* .NET writes "Infinity" */
    light->range = range.type == IBL_JSON_NUMBER ? ibl_json_reach(&range, NULL, 0) : 0;
    if (light->kind != IBL_LIGHT_SPOT)
        return;
    light->outer_cone = glm_clamp(ibl_json_float(json, "angle", 0) / 2, 0, GLM_PIf);
    light->inner_cone = light->outer_cone;
    if (falloff == GLTF_FALLOFF)
        light->inner_cone =
            glm_clamp(ibl_json_float(json, "innerAngle", 0) / 2, 0, light->outer_cone);
    else
        light->spot_exponent = fmaxf(ibl_json_float(json, "exponent", 0), 0);
}

static void aim(const ibl_babylon *loader, const ibl_json *json, int type, ibl_scene_node *node)
{
    vec3 direction = {0, 1, 0}, axis = {0, type == HEMISPHERIC, -(type != HEMISPHERIC)};
    ibl_babylon_point(loader, json, "direction", direction);
    glm_quat_identity(node->rest.rotation);
    if (type != POINT && ibl_normalize(direction))
        glm_quat_from_vecs(axis, direction, node->rest.rotation);
}

ibl_status ibl_babylon_load_light(ibl_babylon *loader, const ibl_json *json, ibl_scene_node *node)
{
    const ibl_light_kind kinds[] = {IBL_LIGHT_POINT, IBL_LIGHT_DIRECTIONAL, IBL_LIGHT_SPOT,
                                    IBL_LIGHT_HEMISPHERIC};
    const int type = ibl_babylon_mode(json, "type", POINT);
    if (type > HEMISPHERIC)
        return ibl_scene_warn(loader->builder, "light \"%.80s\" is left out: its type is %d",
                              node->name, type);
    ibl_scene_light *light = ibl_scene_add_light(loader->builder, node->name, kinds[type]);
    if (!(node->light = light))
        return IBL_ERROR_MEMORY;
    ibl_babylon_vector(json, "diffuse", light->color, 3);
    ibl_babylon_vector(json, "specular", light->specular_color, 3);
    ibl_babylon_vector(json, "groundColor", light->ground_color, 3);
    light->intensity = ibl_json_float(json, "intensity", 1) * photometric_scale(json, type);
    read_falloff(json, light);
    aim(loader, json, type, node);
    if (ibl_babylon_has_items(json, "excludedMeshesIds") ||
        ibl_babylon_has_items(json, "includedOnlyMeshesIds"))
        return ibl_scene_warn(loader->builder,
                              "light \"%.80s\" is meant for some meshes, but lights them all",
                              node->name);
    return IBL_OK;
}

ibl_status ibl_babylon_load_ambient_light(ibl_babylon *loader)
{
    vec3 color = {0};
    ibl_babylon_vector(&loader->root, "ambientColor", color, 3);
    if (glm_vec3_max(color) <= 0)
        return IBL_OK;
    ibl_scene_node *node = ibl_scene_add_node(loader->builder, "ambient", NULL);
    ibl_scene_light *light = ibl_scene_add_light(loader->builder, "ambient", IBL_LIGHT_AMBIENT);
    if (!node || !light)
        return IBL_ERROR_MEMORY;
    glm_vec3_copy(color, light->color);
    node->light = light;
    return IBL_OK;
}
