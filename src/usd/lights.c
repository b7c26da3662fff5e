/* Cameras, and UsdLux lights. A light's intensity is the radiance of its surface, or with
 * `normalize` that times the surface's area; each becomes the point source that is as bright. */
#include "scene/matrix.h"
#include "splat/harmonics.h"
#include "usd/import.h"

#include <math.h>
#include <stdio.h>

#define PI ((float)IBL_PI)
#define DEGREE (PI / 180)

/* Before 2021 the names had no prefix. */
static void read_input(const ibl_usd_object *light, const char *name, float *values, uint32_t count)
{
    char prefixed[64];
    (void)snprintf(prefixed, sizeof prefixed, "inputs:%s", name);
    if (!ibl_usd_vector(light, prefixed, values, count))
        (void)ibl_usd_vector(light, name, values, count);
}

static float input(const ibl_usd_object *light, const char *name, float fallback)
{
    read_input(light, name, &fallback, 1);
    return fallback;
}

static void read_color(const ibl_usd_object *light, float color[3])
{
    float tint[3] = {1, 1, 1};
    read_input(light, "color", color, 3);
    if (input(light, "enableColorTemperature", 0) != 0)
        (void)ibl_usd_vector(light, "temperatureColor", tint, 3);
    for (int k = 0; k < 3; k++)
        color[k] = fmaxf(color[k] * tint[k], 0);
}

static float read_intensity(const ibl_usd_object *light, float fallback)
{
    const float intensity =
        input(light, "intensity", fallback) * exp2f(input(light, "exposure", 0));
    return fminf(fmaxf(intensity, 0), 1e30f);
}

/* As in OpenEXR, the middle of USD's panorama lies toward +Z; ours lies toward +X. */
static void orient_dome(const float world[16], bool pole_is_z, float frame[3][3])
{
    float turn[3][3];
    if (!ibl_nearest_orthogonal(world, turn))
        return;
    for (int k = 0; k < 3; k++) {
        frame[0][k] = pole_is_z ? -turn[k][1] : turn[k][2];
        frame[1][k] = turn[k][pole_is_z ? 2 : 1];
        frame[2][k] = -turn[k][0];
    }
}

static ibl_status add_dome(ibl_usd_importer *importer, const ibl_usd_object *object,
                           const float world[16])
{
    ibl_scene *scene = importer->builder->scene;
    if (scene->environment)
        return ibl_scene_warn(importer->builder,
                              "%s is left out: only the first dome light is used", object->name);
    const ibl_scene_image *image = NULL;
    IBL_TRY(ibl_usd_use_image(importer, ibl_usd_link(object, "image", 0, IBL_USD_IMAGE), &image));
    ibl_scene_environment *dome =
        ibl_scene_add_environment(importer->builder, ibl_usd_short_name(object), image ? 1 : 0, 1);
    if (!dome)
        return IBL_ERROR_MEMORY;
    if (image)
        dome->images[0] = image;
    read_color(object, dome->color);
    for (int k = 0; k < 3; k++)
        dome->color[k] *= read_intensity(object, 1);
    const char *pole = ibl_usd_text(object, "poleAxis",
                                    ibl_usd_text_is(object, "type", "DomeLight") ? "Y" : "scene");
    orient_dome(world, strcmp(pole, "scene") == 0 ? importer->z_up : *pole == 'Z', dome->frame);
    scene->environment = dome;
    return IBL_OK;
}

/* A surface's area in the stage's units, and the part of it that shows from a typical direction. */
typedef struct emitter {
    float area, shown;
    bool is_flat;
} emitter;

static emitter measure_emitter(const ibl_usd_object *light, const float scale[3])
{
    const float radius = input(light, "radius", 0.5f), face = scale[0] * scale[1];
    if (ibl_usd_text_is(light, "type", "RectLight"))
        return (emitter){input(light, "width", 1) * input(light, "height", 1) * face, 1, true};
    if (ibl_usd_text_is(light, "type", "DiskLight"))
        return (emitter){PI * radius * radius * face, 1, true};
    if (ibl_usd_text_is(light, "type", "CylinderLight"))
        return (emitter){2 * PI * radius * input(light, "length", 1) * face, 0.25f, false};
    if (ibl_usd_text_is(light, "type", "SphereLight"))
        return (emitter){4 * PI * radius * radius * face, 0.25f, false};
    return (emitter){0};
}

static void shape_lamp(const ibl_usd_object *object, emitter surface, float metres_per_unit,
                       ibl_scene_light *light)
{
    const bool normalized = input(object, "normalize", 0) != 0 || surface.area == 0;
    const float area = normalized ? 1 : fabsf(surface.area);
    light->intensity =
        read_intensity(object, 1) * area * surface.shown * metres_per_unit * metres_per_unit;
    const float cone = input(object, "shaping:cone:angle", 180);
    if (!surface.is_flat && cone > 90)
        return;
    const float softness = fminf(fmaxf(input(object, "shaping:cone:softness", 0), 0), 1);
    light->kind = IBL_LIGHT_SPOT;
    light->outer_cone = fminf(fmaxf(cone, 0), 90) * DEGREE;
    light->inner_cone = light->outer_cone * (1 - softness);
    light->spot_exponent = surface.is_flat;
}

static float sun_irradiance(const ibl_usd_object *object)
{
    const float sine = sinf(fminf(input(object, "angle", 0.53f), 180) / 2 * DEGREE);
    const bool normalized = input(object, "normalize", 0) != 0 || sine <= 0;
    return read_intensity(object, 50000) * (normalized ? 1 : PI * sine * sine);
}

static ibl_status add_light(ibl_usd_importer *importer, const ibl_usd_object *object,
                            ibl_scene_node *node, const float scale[3])
{
    const bool is_sun = ibl_usd_text_is(object, "type", "DistantLight");
    const emitter surface = measure_emitter(object, scale);
    if (!is_sun && surface.shown == 0)
        return ibl_scene_warn(importer->builder, "%s is left out: a %s is not read", object->name,
                              ibl_usd_text(object, "type", ""));
    ibl_scene_light *light = ibl_scene_add_light(importer->builder, node->name,
                                                 is_sun ? IBL_LIGHT_DIRECTIONAL : IBL_LIGHT_POINT);
    if (!light)
        return IBL_ERROR_MEMORY;
    read_color(object, light->color);
    memcpy(light->specular_color, light->color, sizeof light->color);
    if (is_sun)
        light->intensity = sun_irradiance(object);
    else
        shape_lamp(object, surface, importer->metres_per_unit, light);
    node->light = light;
    return IBL_OK;
}

static ibl_status add_camera(ibl_usd_importer *importer, const ibl_usd_object *object,
                             ibl_scene_node *node, float metres_per_unit)
{
    const float width = ibl_usd_float(object, "horizontalAperture", 20.955f);
    const float height = ibl_usd_float(object, "verticalAperture", 15.2908f);
    const float focal_length = ibl_usd_float(object, "focalLength", 50);
    const bool orthographic = ibl_usd_text_is(object, "projection", "orthographic");
    float clipping[2] = {1, 1000000};
    (void)ibl_usd_vector(object, "clippingRange", clipping, 2);
    if (width <= 0 || height <= 0 || (focal_length <= 0 && !orthographic))
        return ibl_scene_warn(importer->builder, "%s is left out: its lens has no size",
                              object->name);
    ibl_scene_camera *camera = ibl_scene_add_camera(importer->builder, node->name);
    if (!camera)
        return IBL_ERROR_MEMORY;
    camera->orthographic = orthographic;
    camera->vertical_fov = 2 * atan2f(height / 2, focal_length);
    camera->aspect_ratio = width / height;
    camera->half_width = width / 20 * metres_per_unit; /* apertures are in tenths of a unit */
    camera->half_height = height / 20 * metres_per_unit;
    camera->near_plane = fmaxf(clipping[0], 0) * metres_per_unit;
    camera->far_plane = clipping[1] > clipping[0] ? fmaxf(clipping[1], 0) * metres_per_unit : 0;
    node->camera = camera;
    return IBL_OK;
}

ibl_status ibl_usd_add_light_or_camera(ibl_usd_importer *importer, const ibl_usd_object *object,
                                       ibl_scene_node *node, const float world[16])
{
    const char *type = ibl_usd_text(object, "type", "");
    ibl_transform placement = ibl_matrix_decompose(world);
    if (strcmp(type, "Camera") == 0)
        return add_camera(importer, object, node, placement.scale[2]);
    if (strcmp(type, "DomeLight") == 0 || strcmp(type, "DomeLight_1") == 0)
        return add_dome(importer, object, world);
    for (int k = 0; k < 3; k++)
        placement.scale[k] /= importer->metres_per_unit;
    return add_light(importer, object, node, placement.scale);
}
