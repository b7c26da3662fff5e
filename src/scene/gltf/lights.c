/* glTF cameras, KHR_lights_punctual and EXT_lights_image_based. */
#include "format/gltf_harmonics.h"
#include "format/picture.h"
#include "scene/gltf/gltf.h"
#include "scene/matrix.h"

static float read_required(const ibl_json *object, const char *key)
{
    const ibl_json value = ibl_json_require(object, key);
    return ibl_json_float(&value, NULL, 0);
}

static void read_camera(const ibl_json *item, ibl_scene_camera *camera)
{
    static const char *const types[] = {"perspective", "orthographic", NULL};
    const ibl_json type = ibl_json_require(item, "type");
    camera->orthographic = ibl_json_choice(&type, NULL, types, 0);
    const ibl_json lens = ibl_json_require(item, types[camera->orthographic]);
    camera->near_plane = ibl_json_float(&lens, "znear", 0);
    camera->far_plane = ibl_json_reach(&lens, "zfar", 0);
    if (camera->orthographic) {
        camera->half_width = read_required(&lens, "xmag");
        camera->half_height = read_required(&lens, "ymag");
    } else {
        camera->vertical_fov = read_required(&lens, "yfov");
        camera->aspect_ratio = ibl_json_float(&lens, "aspectRatio", 0);
    }
}

void ibl_gltf_load_cameras(ibl_gltf *gltf)
{
    ibl_gltf_table *cameras = &gltf->tables[IBL_GLTF_CAMERAS];
    IBL_JSON_EACH (item, &cameras->array) {
        ibl_scene_camera *camera =
            ibl_gltf_allocated(gltf, ibl_scene_add_camera(gltf->builder, ibl_gltf_name(&item)));
        cameras->entries[item.index].loaded = camera;
        if (camera)
            read_camera(&item, camera);
    }
}

void ibl_gltf_load_lights(ibl_gltf *gltf)
{
    static const char *const kinds[] = {"directional", "point", "spot", NULL};
    IBL_GLTF_EXTENSION(extension, &gltf->root, "KHR_lights_punctual");
    const ibl_json lights = ibl_json_get(&extension, "lights");
    IBL_JSON_EACH (item, &lights) {
        const ibl_json type = ibl_json_require(&item, "type");
        const ibl_light_kind kind = (ibl_light_kind)ibl_json_choice(&type, NULL, kinds, 0);
        ibl_scene_light *light = ibl_gltf_allocated(
            gltf, ibl_scene_add_light(gltf->builder, ibl_gltf_name(&item), kind));
        if (!light)
            return;
        (void)ibl_json_floats(&item, "color", light->color, 3);
        memcpy(light->specular_color, light->color, sizeof light->color);
        light->intensity = ibl_json_float(&item, "intensity", 1);
        light->range = ibl_json_reach(&item, "range", 0);
        const ibl_json spot = ibl_json_get(&item, "spot");
        light->inner_cone = ibl_json_float(&spot, "innerConeAngle", 0);
        light->outer_cone = ibl_json_float(&spot, "outerConeAngle", light->outer_cone);
    }
}

static const ibl_sh *read_irradiance(ibl_gltf *gltf, const ibl_json *light)
{
    const ibl_json terms = ibl_json_require(light, "irradianceCoefficients");
    if (ibl_json_count(&terms) != 9)
        (void)ibl_json_fail(&terms, IBL_ERROR_MALFORMED, "must have nine colours");
    ibl_sh *sh = ibl_gltf_alloc(gltf, 1, sizeof *sh);
    IBL_JSON_EACH (term, &terms) {
        (void)ibl_json_floats(&term, NULL, sh->irradiance[term.index], 3);
        for (int c = 0; c < 3; c++)
            sh->irradiance[term.index][c] /= ibl_gltf_sh_factor(term.index);
    }
    return sh;
}

/* The extension's text leaves the cube's handedness open. This is how Babylon.js, which it was
 * written for, shows it: rows reversed, and X mirrored. */
static void read_frame(const ibl_json *light, ibl_scene_environment *environment)
{
    ibl_transform turn = IBL_IDENTITY_TRANSFORM;
    float matrix[16];
    (void)ibl_json_floats(light, "rotation", turn.rotation, 4);
    turn.scale[0] = -1;
    ibl_matrix_compose(&turn, matrix);
    for (int row = 0; row < 3; row++) /* a column is a row of the inverse */
        memcpy(environment->frame[row], matrix + row * 4, sizeof environment->frame[row]);
    environment->upside_down = true;
}

static bool holds_rgbd(ibl_gltf *gltf, const ibl_json *place, const ibl_scene_image *image)
{
    const ibl_span file = {image->bytes, image->size};
    ibl_picture picture = {0};
    if (ibl_container_of_bytes(file) == IBL_CONTAINER_PNG)
        (void)ibl_json_name_failure(place,
                                    ibl_picture_measure(gltf->builder->context, file, &picture));
    return picture.has_alpha;
}

static const ibl_scene_environment *read_environment(ibl_gltf *gltf, const ibl_json *light)
{
    const ibl_json levels = ibl_json_require(light, "specularImages");
    const size_t level_count = ibl_json_count(&levels);
    if (level_count < 1 || level_count > IBL_MAX_LEVELS) {
        (void)ibl_json_fail(&levels, IBL_ERROR_MALFORMED, "must have 1 to %d levels",
                            IBL_MAX_LEVELS);
        return NULL;
    }
    ibl_scene_environment *environment =
        ibl_gltf_allocated(gltf, ibl_scene_add_environment(gltf->builder, ibl_gltf_name(light),
                                                           (uint32_t)level_count, 6));
    if (!environment)
        return NULL;
    IBL_JSON_EACH (level, &levels) {
        if (ibl_json_count(&level) != 6)
            (void)ibl_json_fail(&level, IBL_ERROR_MALFORMED, "must have six faces");
        IBL_JSON_EACH (face, &level) {
            const ibl_json index = ibl_json_require(&face, NULL);
            environment->images[level.index * 6 + face.index] =
                ibl_gltf_image_at(gltf, &index, NULL);
        }
    }
    environment->rgbd = ibl_gltf_ok(gltf) && holds_rgbd(gltf, &levels, environment->images[0]);
    environment->color[0] = environment->color[1] = environment->color[2] =
        ibl_json_float(light, "intensity", 1);
    environment->sh = read_irradiance(gltf, light);
    read_frame(light, environment);
    return environment;
}

void ibl_gltf_load_environment(ibl_gltf *gltf, const ibl_json *scene)
{
    IBL_GLTF_EXTENSION(extension, &gltf->root, "EXT_lights_image_based");
    IBL_GLTF_EXTENSION(choice, scene, "EXT_lights_image_based");
    const ibl_json lights = ibl_json_get(&extension, "lights");
    const uint32_t index = ibl_gltf_index(&choice, "light", ibl_json_count(&lights), "lights");
    IBL_JSON_EACH (light, &lights)
        if (light.index == index)
            gltf->scene->environment = read_environment(gltf, &light);
}
