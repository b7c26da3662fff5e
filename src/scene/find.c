/* Finding the parts of a scene by name or number. */
#include "scene/model.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LISTED_CHOICES 12

/* Things to choose from, each of which may have two names. */
typedef struct choice_list {
    const char *kind;
    const void *items;
    uint32_t count;
    const char *(*name)(const void *items, uint32_t index);
    const char *(*other_name)(const void *items, uint32_t index); /* may be NULL */
} choice_list;

static ibl_status list_choices(ibl_context *context, const choice_list *choices, const char *name)
{
    char list[IBL_MESSAGE_SIZE] = "";
    for (uint32_t i = 0; i < IBL_MIN(choices->count, LISTED_CHOICES); i++) {
        const size_t used = strlen(list);
        const char *choice = choices->name(choices->items, i);
        if (!*choice && choices->other_name)
            choice = choices->other_name(choices->items, i);
        (void)snprintf(list + used, sizeof list - used, *choice ? "%s%u \"%.48s\"" : "%s%u",
                       i ? ", " : "", i, choice);
    }
    return ibl_fail(context, IBL_ERROR_ARGUMENT, "there is no %s \"%.80s\"; the file has %s%s",
                    choices->kind, name, choices->count ? list : "none",
                    choices->count > LISTED_CHOICES ? ", ..." : "");
}

static ibl_status choose(ibl_context *context, const choice_list *choices, const char *name,
                         uint32_t *index)
{
    for (*index = 0; *index < choices->count; ++*index)
        if (strcmp(choices->name(choices->items, *index), name) == 0 ||
            (choices->other_name && strcmp(choices->other_name(choices->items, *index), name) == 0))
            return IBL_OK;
    const unsigned long long number = strtoull(name, NULL, 10);
    if (!*name || name[strspn(name, "0123456789")] || number >= choices->count)
        return list_choices(context, choices, name);
    *index = (uint32_t)number;
    return IBL_OK;
}

static const char *text_at(const void *items, uint32_t index)
{
    return ((const char *const *)items)[index];
}

ibl_status ibl_choose_text(ibl_context *context, const char *kind, const char **names,
                           uint32_t count, const char *name, uint32_t *index)
{
    return choose(context, &(choice_list){kind, names, count, text_at, NULL}, name, index);
}

static const char *animation_name(const void *animations, uint32_t index)
{
    return ((ibl_animation *const *)animations)[index]->name;
}

ibl_status ibl_scene_find_animation(ibl_context *context, const ibl_scene *scene, const char *name,
                                    const ibl_animation **animation)
{
    const choice_list choices = {"animation", scene->animations, scene->animation_count,
                                 animation_name, NULL};
    uint32_t index = 0;
    IBL_TRY(choose(context, &choices, name, &index));
    *animation = scene->animations[index];
    return IBL_OK;
}

static const char *node_name(const void *nodes, uint32_t index)
{
    return ((const ibl_scene_node *const *)nodes)[index]->name;
}

static const char *camera_name(const void *nodes, uint32_t index)
{
    return ((const ibl_scene_node *const *)nodes)[index]->camera->name;
}

ibl_status ibl_scene_find_camera(ibl_context *context, const ibl_scene *scene, const char *name,
                                 const ibl_scene_node **node)
{
    const ibl_scene_node **carriers =
        ibl_alloc(context, scene->node_count, sizeof(ibl_scene_node *));
    if (!carriers)
        return IBL_ERROR_MEMORY;
    choice_list choices = {"camera", carriers, 0, node_name, camera_name};
    for (uint32_t i = 0; i < scene->node_count; i++)
        if (scene->nodes[i]->camera)
            carriers[choices.count++] = scene->nodes[i];
    uint32_t index = 0;
    const ibl_status status = choose(context, &choices, name, &index);
    if (status == IBL_OK)
        *node = carriers[index];
    ibl_free(context, carriers);
    return status;
}

ibl_status ibl_scene_choose_variant(ibl_context *context, ibl_scene *scene, const char *name)
{
    uint32_t variant = 0;
    if (name)
        IBL_TRY(ibl_choose_text(context, "variant", scene->variants, scene->variant_count, name,
                                &variant));
    for (uint32_t m = 0; m < scene->mesh_count; m++)
        for (uint32_t p = 0; p < scene->meshes[m]->primitive_count; p++) {
            ibl_primitive *primitive = &scene->meshes[m]->primitives[p];
            primitive->material = name && primitive->variant_materials
                                      ? primitive->variant_materials[variant]
                                      : primitive->own_material;
        }
    return IBL_OK;
}

ibl_scene_node *ibl_scene_find_node(const ibl_scene *scene, const char *name)
{
    for (uint32_t i = 0; i < scene->node_count; i++)
        if (strcmp(scene->nodes[i]->name, name) == 0)
            return scene->nodes[i];
    return NULL;
}
