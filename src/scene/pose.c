/* Sampling animations, and the matrices that follow from a pose. */
#include "scene/matrix.h"
#include "scene/model.h"

#include <cglm/quat.h>
#include <math.h>
#include <string.h>

/* The last key at or before `time`, or the first. */
static uint32_t find_key(const ibl_track *track, float time)
{
    uint32_t low = 0, high = track->key_count;
    while (high - low > 1) {
        const uint32_t middle = low + (high - low) / 2;
        if (track->times[middle] <= time)
            low = middle;
        else
            high = middle;
    }
    return low;
}

/* The weights of two quaternions for the shorter arc between them. */
static void weigh_arc(const float from[4], const float to[4], float t, float weights[2])
{
    const float cosine = from[0] * to[0] + from[1] * to[1] + from[2] * to[2] + from[3] * to[3];
    if (fabsf(cosine) < 0.9995f) {
        const float angle = acosf(fabsf(cosine));
        weights[0] = sinf((1 - t) * angle) / sinf(angle);
        weights[1] = sinf(t * angle) / sinf(angle);
    }
    if (cosine < 0)
        weights[1] = -weights[1];
}

static void sample_track(const ibl_track *track, float time, size_t width, float *value)
{
    const bool cubic = track->interpolation == IBL_INTERPOLATION_CUBIC;
    const size_t key_width = cubic ? 3 * width : width;
    const uint32_t key = find_key(track, time);
    const float *from = track->values + key * key_width + (cubic ? width : 0);
    if (track->interpolation == IBL_INTERPOLATION_STEP || key + 1 == track->key_count ||
        time <= track->times[key]) {
        memcpy(value, from, width * sizeof *value);
        return;
    }
    const float *to = from + key_width;
    const float span = track->times[key + 1] - track->times[key];
    const float t = (time - track->times[key]) / span, s = 1 - t;
    if (cubic) {
        const float *leaving = from + width, *arriving = to - width;
        for (size_t i = 0; i < width; i++)
            value[i] = s * s * ((1 + 2 * t) * from[i] + t * span * leaving[i]) +
                       t * t * ((1 + 2 * s) * to[i] - s * span * arriving[i]);
        return;
    }
    float weights[2] = {s, t};
    if (track->property == IBL_ANIMATED_ROTATION)
        weigh_arc(from, to, t, weights);
    for (size_t i = 0; i < width; i++)
        value[i] = weights[0] * from[i] + weights[1] * to[i];
}

static void apply_track(const ibl_track *track, float time)
{
    ibl_scene_node *node = track->node;
    switch (track->property) {
    case IBL_ANIMATED_TRANSLATION:
        sample_track(track, time, 3, node->pose.translation);
        break;
    case IBL_ANIMATED_ROTATION:
        sample_track(track, time, 4, node->pose.rotation);
        glm_quat_normalize(node->pose.rotation);
        break;
    case IBL_ANIMATED_SCALE:
        sample_track(track, time, 3, node->pose.scale);
        break;
    case IBL_ANIMATED_WEIGHTS:
        if (node->weights)
            sample_track(track, time, node->mesh->target_count, node->weights);
        break;
    }
}

ibl_status ibl_scene_pose(ibl_context *context, ibl_scene *scene, const ibl_animation *animation,
                          float time)
{
    if (isnan(time))
        return ibl_fail(context, IBL_ERROR_ARGUMENT, "the time is not a number");
    for (uint32_t i = 0; i < scene->node_count; i++) {
        ibl_scene_node *node = scene->nodes[i];
        node->pose = node->rest;
        if (node->weights)
            memcpy(node->weights, node->rest_weights, node->mesh->target_count * sizeof(float));
    }
    for (uint32_t i = 0; animation && i < animation->track_count; i++)
        apply_track(&animation->tracks[i], time);
    return ibl_scene_update(context, scene);
}

ibl_status ibl_scene_set_bone(ibl_context *context, ibl_scene *scene, const char *name,
                              const ibl_transform *pose)
{
    for (uint32_t s = 0; s < scene->skin_count; s++)
        for (uint32_t j = 0; j < scene->skins[s]->joint_count; j++) {
            ibl_scene_node *joint = scene->skins[s]->joints[j];
            if (strcmp(joint->name, name) == 0) {
                joint->pose = *pose;
                return ibl_scene_update(context, scene);
            }
        }
    return ibl_fail(context, IBL_ERROR_ARGUMENT, "there is no bone named \"%s\"", name);
}

static bool is_at_rest(const ibl_scene_node *node)
{
    const ibl_transform *pose = &node->pose, *rest = &node->rest;
    bool same = pose->rotation[3] == rest->rotation[3];
    for (int i = 0; i < 3; i++)
        same &= pose->translation[i] == rest->translation[i] &&
                pose->rotation[i] == rest->rotation[i] && pose->scale[i] == rest->scale[i];
    return same;
}

static void update_skin(const ibl_skin *skin, const float inverse_root[16])
{
    memcpy(ibl_skin_from_world(skin), inverse_root, sizeof(float[16]));
    for (uint32_t j = 0; j < skin->joint_count; j++) {
        float *matrix = skin->joint_matrices[j];
        ibl_matrix_multiply(inverse_root, skin->joints[j]->world, matrix);
        if (skin->inverse_binds)
            ibl_matrix_multiply(matrix, skin->inverse_binds[j], matrix);
    }
}

ibl_status ibl_scene_update(ibl_context *context, ibl_scene *scene)
{
    for (uint32_t i = 0; i < scene->node_count; i++) {
        ibl_scene_node *node = scene->nodes[i];
        if (node->rest_matrix && is_at_rest(node))
            memcpy(node->local, node->rest_matrix, sizeof node->local);
        else
            ibl_matrix_compose(&node->pose, node->local);
        ibl_matrix_multiply(node->parent ? node->parent->world : scene->root_transform, node->local,
                            node->world);
    }
    float inverse_root[16];
    ibl_matrix_invert(scene->root_transform, inverse_root);
    for (uint32_t i = 0; i < scene->skin_count; i++)
        update_skin(scene->skins[i], inverse_root);
    IBL_TRY(ibl_scene_check_deformation(context, scene));
    return ibl_scene_measure(context, scene);
}

uint32_t ibl_node_copy_count(const ibl_scene_node *node)
{
    if (!node->mesh)
        return 0;
    return node->instances ? node->instance_count : 1;
}

void ibl_node_copy_matrix(const ibl_scene *scene, const ibl_scene_node *node, uint32_t copy,
                          float matrix[16])
{
    memcpy(matrix, node->skin ? scene->root_transform : node->world, sizeof(float[16]));
    if (node->instances)
        ibl_matrix_multiply(matrix, node->instances[copy], matrix);
}
