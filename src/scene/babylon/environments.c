/* Cubes and panoramas: the scene's environment, skyboxes, and standard materials' reflections. */
#include "iblkit/file.h"
#include "scene/babylon/babylon.h"

#include <cglm/vec3.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#define MAX_REFLECTIONS 1024

/* Materials that reflect the same share one, so that it is prepared only once. */
typedef struct ibl_babylon_environment {
    struct ibl_babylon_environment *older;
    const ibl_scene_environment *environment;
} known_reflection;

bool ibl_babylon_is_environment(const ibl_json *texture)
{
    return ibl_babylon_flag(texture, "isCube", false) ||
           ibl_babylon_mode(texture, "coordinatesMode", 0) == IBL_BABYLON_PANORAMA_MODE;
}

/* Babylon lists the positive faces first. */
static ibl_status load_faces(ibl_babylon *loader, const ibl_json *texture, const char *name,
                             ibl_scene_environment *environment)
{
    const char *endings[6] = {"_px.jpg", "_py.jpg", "_pz.jpg", "_nx.jpg", "_ny.jpg", "_nz.jpg"};
    const bool has_files = ibl_babylon_has_items(texture, "files");
    const ibl_json listed = ibl_json_get(texture, has_files ? "files" : "extensions");
    IBL_JSON_EACH (item, &listed)
        if (item.index < 6)
            endings[item.index] = ibl_json_string(&item, NULL, "");
    for (int i = 0; i < 6; i++) {
        char path[PATH_MAX];
        (void)snprintf(path, sizeof path, "%s%s", has_files ? "" : name, endings[i]);
        const ibl_scene_image **face = &environment->images[i % 3 * 2 + i / 3];
        IBL_TRY(ibl_babylon_load_image(loader, texture, path, face));
        if (!*face) {
            environment->images[0] = NULL;
            break;
        }
    }
    return IBL_OK;
}

/* A cube is looked up in the left-handed frame, whichever the file's is. */
static void turn(const ibl_babylon *loader, float angle, bool inverts_z, float frame[3][3])
{
    const float sine = sinf(angle) * -loader->z_sign, cosine = cosf(angle);
    glm_vec3_copy((vec3){cosine, 0, -sine}, frame[0]);
    glm_vec3_scale((vec3){-sine, 0, -cosine}, inverts_z ? -1 : 1, frame[2]);
}

/* `texture` is an object, or the scene's "environmentTexture" as a file's name. */
static ibl_status load(ibl_babylon *loader, const ibl_json *texture, ibl_scene_environment **loaded)
{
    *loaded = NULL;
    const bool is_name = texture->type == IBL_JSON_STRING;
    const char *name = ibl_babylon_text(texture, is_name ? NULL : "name");
    const bool is_cube = is_name || ibl_babylon_flag(texture, "isCube", false);
    const ibl_container container = ibl_container_of_name(name);
    const bool is_six_files =
        !is_name && is_cube && !ibl_babylon_flag(texture, "isRenderTarget", false) &&
        !*ibl_babylon_text(texture, "forcedExtension") &&
        (ibl_babylon_has_items(texture, "files") || container == IBL_CONTAINER_UNKNOWN);
    ibl_scene_environment *environment =
        ibl_scene_add_environment(loader->builder, name, 1, is_six_files ? 6 : 1);
    if (!environment)
        return IBL_ERROR_MEMORY;
    IBL_TRY(is_name        ? ibl_babylon_load_image(loader, texture, name, environment->images)
            : is_six_files ? load_faces(loader, texture, name, environment)
                           : ibl_babylon_load_texture_image(loader, texture, environment->images));
    if (!environment->images[0])
        return IBL_OK;

    if (is_name)
        turn(loader, ibl_json_float(&loader->root, "environmentTextureRotationY", 0), false,
             environment->frame);
    else
        turn(loader, ibl_json_float(texture, "rotationY", 0),
             ibl_babylon_flag(texture, "invertZ", false), environment->frame);
    /* A panorama that Babylon turns into a cube has its middle column at +Z. */
    const bool is_panorama = container == IBL_CONTAINER_RADIANCE || container == IBL_CONTAINER_EXR;
    for (int i = 0; is_cube && is_panorama && i < 3; i++)
        glm_swapf(&environment->frame[0][i], &environment->frame[2][i]);
    glm_vec3_fill(environment->color, is_name ? 1 : ibl_json_float(texture, "level", 1));
    *loaded = environment;
    return ibl_json_status(texture);
}

static bool are_alike(const ibl_scene_environment *a, const ibl_scene_environment *b)
{
    bool alike = a->faces == b->faces && a->color[0] == b->color[0];
    for (uint32_t face = 0; alike && face < a->faces; face++)
        alike = a->images[face] == b->images[face];
    for (int i = 0; alike && i < 9; i++)
        alike = a->frame[i / 3][i % 3] == b->frame[i / 3][i % 3];
    return alike;
}

ibl_status ibl_babylon_load_reflection(ibl_babylon *loader, const ibl_json *texture,
                                       const ibl_scene_environment **reflection)
{
    ibl_scene_environment *loaded;
    IBL_TRY(load(loader, texture, &loaded));
    if (!(*reflection = loaded))
        return IBL_OK;
    glm_vec3_fill(loaded->color, ibl_babylon_linear(loaded->color[0]));
    size_t count = 0;
    for (const known_reflection *known = loader->environments; known; known = known->older, count++)
        if (are_alike(known->environment, loaded)) {
            *reflection = known->environment;
            return IBL_OK;
        }
    if (count == MAX_REFLECTIONS)
        return ibl_json_fail(texture, IBL_ERROR_LIMIT,
                             "the scene has more than %d different reflections", MAX_REFLECTIONS);
    known_reflection *added = ibl_scene_scratch(loader->builder, 1, sizeof *added);
    if (!added)
        return IBL_ERROR_MEMORY;
    *added = (known_reflection){loader->environments, loaded};
    loader->environments = added;
    return IBL_OK;
}

ibl_status ibl_babylon_offer_environment(ibl_babylon *loader, const ibl_json *texture,
                                         bool is_backdrop)
{
    ibl_scene *scene = loader->builder->scene;
    if (scene->environment && (is_backdrop || !scene->environment->is_backdrop))
        return IBL_OK;
    ibl_scene_environment *loaded;
    IBL_TRY(load(loader, texture, &loaded));
    if (!loaded)
        return IBL_OK;
    const float intensity = ibl_json_float(&loader->root, "environmentIntensity", 1) *
                            ibl_json_float(&loader->root, "iblIntensity", 1);
    glm_vec3_fill(loaded->color, is_backdrop ? ibl_babylon_linear(loaded->color[0])
                                             : fmaxf(loaded->color[0] * intensity, 0));
    loaded->is_backdrop = is_backdrop;
    scene->environment = loaded;
    return IBL_OK;
}
