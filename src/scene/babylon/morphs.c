/* Morph targets. Babylon stores whole vertices, and the model their offsets. */
#include "scene/babylon/babylon.h"

typedef struct manager {
    ibl_babylon_target weights; /* what its targets' curves drive; starts with its JSON */
    ibl_babylon_target *targets;
    uint32_t count;
    const char **names;
    float *influences;
} manager;

static ibl_status read_manager(ibl_babylon *loader, void *listed)
{
    manager *added = listed;
    const ibl_json *list = ibl_babylon_keep(loader, &added->weights.json, "targets");
    added->count = list ? (uint32_t)ibl_json_count(list) : 0;
    added->targets = ibl_scene_scratch(loader->builder, added->count, sizeof *added->targets);
    added->names = ibl_scene_alloc(loader->builder, added->count, sizeof(char *));
    added->influences = ibl_scene_alloc(loader->builder, added->count, sizeof(float));
    if (!list || !added->targets || !added->names || !added->influences)
        return IBL_ERROR_MEMORY;
    IBL_JSON_EACH (item, list) {
        ibl_babylon_target *target = &added->targets[item.index];
        IBL_TRY(ibl_babylon_add_target(loader, &loader->deformers, &item, target));
        target->manager = &added->weights;
        target->slot = (uint32_t)item.index;
        added->influences[item.index] = ibl_json_float(&item, "influence", 0);
        added->names[item.index] =
            ibl_scene_copy_text(loader->builder, ibl_babylon_text(&item, "name"));
        if (!added->names[item.index])
            return IBL_ERROR_MEMORY;
    }
    return IBL_OK;
}

ibl_status ibl_babylon_index_morphs(ibl_babylon *loader)
{
    return ibl_babylon_index_list(loader, &loader->morph_managers, &loader->root,
                                  "morphTargetManagers", sizeof(manager), read_manager);
}

static manager *manager_of(const ibl_babylon *loader, const ibl_json *mesh)
{
    manager *found = ibl_babylon_find(&loader->morph_managers, mesh, "morphTargetManagerId");
    return found && found->count ? found : NULL;
}

/* Babylon ignores an array of another length. */
static ibl_status read_offsets(ibl_babylon *loader, const ibl_json *target, const char *key,
                               const ibl_accessor *base, const ibl_accessor **offsets)
{
    const ibl_json array = ibl_json_get(target, key);
    if (!base || ibl_json_count(&array) != (size_t)3 * base->count)
        return IBL_OK;
    const size_t count = (size_t)3 * base->count;
    float *values = ibl_scene_alloc_raw(loader->builder, count, sizeof *values);
    if (!values)
        return IBL_ERROR_MEMORY;
    if (!ibl_json_floats(&array, NULL, values, count))
        return ibl_json_status(target);
    const float *from = (const float *)base->buffer->data;
    for (size_t i = 0; i < count; i++)
        values[i] = values[i] * (i % 3 == 2 ? loader->z_sign : 1) - from[i];
    *offsets = ibl_scene_add_accessor(loader->builder, values, base->count, IBL_COMPONENT_FLOAT, 3);
    return *offsets ? IBL_OK : IBL_ERROR_MEMORY;
}

ibl_status ibl_babylon_read_morphs(ibl_babylon *loader, const ibl_json *mesh,
                                   ibl_babylon_vertices *vertices)
{
    const manager *source = manager_of(loader, mesh);
    if (!source)
        return IBL_OK;
    ibl_morph_target *targets = ibl_scene_scratch(loader->builder, source->count, sizeof *targets);
    if (!targets)
        return IBL_ERROR_MEMORY;
    const ibl_primitive *whole = &vertices->whole;
    for (uint32_t i = 0; i < source->count; i++) {
        const ibl_json *json = &source->targets[i].json;
        IBL_TRY(read_offsets(loader, json, "positions", whole->positions, &targets[i].positions));
        IBL_TRY(read_offsets(loader, json, "normals", whole->normals, &targets[i].normals));
    }
    vertices->whole.targets = targets;
    vertices->target_count = source->count;
    vertices->target_names = source->names;
    return IBL_OK;
}

ibl_status ibl_babylon_attach_morphs(ibl_babylon *loader, const ibl_json *mesh,
                                     ibl_scene_node *node)
{
    manager *source = manager_of(loader, mesh);
    if (!source)
        return IBL_OK;
    /* For the node's own weights, which finishing the scene adds. */
    IBL_TRY(ibl_scene_spend(loader->builder, source->count * sizeof(float)));
    node->rest_weights = source->influences;
    return ibl_babylon_bind(loader, &source->weights, node);
}
