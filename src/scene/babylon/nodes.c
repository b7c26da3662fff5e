/* The hierarchy. Lights, cameras, transform nodes, meshes and instances each name their parent. */
#include "scene/babylon/babylon.h"
#include "scene/matrix.h"

#include <string.h>

/* In the order in which Babylon lets one hide another of the same id. */
typedef enum entry_kind { LIGHT, CAMERA, TRANSFORM_NODE, MESH, INSTANCE } entry_kind;

typedef struct entry {
    ibl_babylon_target target; /* first, as the index of nodes holds both */
    entry_kind kind;
    struct entry *source;  /* of an instance */
    size_t instance_count; /* a mesh's follow it in the list */
    struct entry *waiting; /* the child that is placed once this is */
    ibl_scene_node *node;
    const ibl_mesh *mesh;
    bool is_visited, is_enabled, is_detail_level, has_loaded_mesh;
} entry;

typedef struct hierarchy {
    ibl_babylon *loader;
    entry *entries;
    size_t count;
} hierarchy;

static ibl_status add_entry(hierarchy *h, const ibl_json *json, entry_kind kind, entry *source)
{
    entry *added = &h->entries[h->count++];
    *added = (entry){.kind = kind, .source = source};
    IBL_TRY(ibl_babylon_add_target(h->loader, &h->loader->nodes, json, &added->target));
    if (kind != MESH || !ibl_babylon_has_items(json, "instances"))
        return IBL_OK;
    const ibl_json *instances = ibl_babylon_keep(h->loader, &added->target.json, "instances");
    if (!instances)
        return IBL_ERROR_MEMORY;
    added->instance_count = ibl_json_count(instances);
    IBL_JSON_EACH (instance, instances)
        IBL_TRY(add_entry(h, &instance, INSTANCE, added));
    return ibl_json_status(json);
}

static ibl_status list_entries(hierarchy *h)
{
    const char *const keys[] = {"lights", "cameras", "transformNodes", "meshes"};
    const ibl_json *lists[MESH + 1];
    size_t count = 0;
    for (int kind = 0; kind <= MESH; kind++) {
        if (!(lists[kind] = ibl_babylon_keep(h->loader, &h->loader->root, keys[kind])))
            return IBL_ERROR_MEMORY;
        count += ibl_json_count(lists[kind]);
    }
    IBL_JSON_EACH (mesh, lists[MESH]) {
        const ibl_json instances = ibl_json_get(&mesh, "instances");
        count += ibl_json_count(&instances);
    }
    IBL_TRY(ibl_json_status(&h->loader->root));
    if (!(h->entries = ibl_scene_scratch(h->loader->builder, count, sizeof(entry))))
        return IBL_ERROR_MEMORY;
    for (int kind = 0; kind <= MESH; kind++)
        IBL_JSON_EACH (item, lists[kind])
            IBL_TRY(add_entry(h, &item, kind, NULL));
    ibl_babylon_index_sort(&h->loader->nodes);
    return IBL_OK;
}

static entry *parent_of(const ibl_babylon *loader, const entry *child)
{
    entry *parent = ibl_babylon_find(&loader->nodes, &child->target.json, "parentId");
    const float instance = ibl_json_float(&child->target.json, "parentInstanceIndex", -1);
    if (parent && instance >= 0 && instance < (float)parent->instance_count)
        return parent + 1 + (size_t)instance;
    return parent;
}

/* "localMatrix" comes before the scale and rotation; a "pivotMatrix" is also undone after them. */
static ibl_status apply_pivot(ibl_babylon *loader, const ibl_json *json, ibl_scene_node *node)
{
    float pivot[16], matrix[16];
    const bool is_kept = ibl_babylon_vector(json, "localMatrix", pivot, 16);
    if ((!is_kept && !ibl_babylon_vector(json, "pivotMatrix", pivot, 16)) ||
        ibl_is_identity_matrix(pivot))
        return IBL_OK;
    ibl_babylon_convert_matrix(loader, pivot);
    ibl_transform turn = node->rest;
    memset(turn.translation, 0, sizeof turn.translation);
    ibl_matrix_compose(&turn, matrix);
    ibl_matrix_multiply(matrix, pivot, matrix);
    if (!is_kept && ibl_matrix_determinant(pivot) != 0) {
        ibl_matrix_invert(pivot, pivot);
        ibl_matrix_multiply(pivot, matrix, matrix);
    }
    for (int i = 0; i < 3; i++)
        matrix[12 + i] += node->rest.translation[i];
    return ibl_scene_set_matrix(loader->builder, node, matrix);
}

static ibl_status place(ibl_babylon *loader, entry *placed, const entry *parent)
{
    const ibl_json *json = &placed->target.json;
    const char *name = ibl_babylon_text(json, "name");
    ibl_scene_node *node = ibl_scene_add_node(loader->builder, name, parent ? parent->node : NULL);
    if (!(placed->node = node))
        return IBL_ERROR_MEMORY;
    if (!parent && *ibl_babylon_text(json, "parentId"))
        IBL_TRY(ibl_scene_warn(loader->builder, "node \"%.80s\": its parent \"%.80s\" is missing",
                               name, ibl_babylon_text(json, "parentId")));
    placed->is_enabled =
        (!parent || parent->is_enabled) && ibl_babylon_flag(json, "isEnabled", true);
    node->rest = ibl_babylon_transform(loader, json);
    IBL_TRY(apply_pivot(loader, placed->source ? &placed->source->target.json : json, node));
    placed->target.has_pivot = node->rest_matrix != NULL;
    IBL_TRY(ibl_babylon_bind(loader, &placed->target, node));

    /* Cameras and skins need this before the scene is posed. */
    if (node->rest_matrix)
        memcpy(node->world, node->rest_matrix, sizeof node->world);
    else
        ibl_matrix_compose(&node->rest, node->world);
    if (parent)
        ibl_matrix_multiply(parent->node->world, node->world, node->world);
    return ibl_babylon_read_extras(loader, json, &node->extras);
}

/* Climbs to the first ancestor that is placed, then places each on the way back down. */
static ibl_status place_with_ancestors(ibl_babylon *loader, entry *last)
{
    entry *top = NULL, *parent = last;
    for (; parent && !parent->node; parent = parent_of(loader, top)) {
        if (parent->is_visited)
            return ibl_json_fail(&parent->target.json, IBL_ERROR_MALFORMED, "is its own ancestor");
        parent->is_visited = true;
        parent->waiting = top;
        top = parent;
    }
    for (; top; parent = top, top = top->waiting)
        IBL_TRY(place(loader, top, parent));
    return IBL_OK;
}

static void mark_detail_levels(const ibl_babylon *loader, const entry *mesh)
{
    const ibl_json ids = ibl_json_get(&mesh->target.json, "lodMeshIds");
    IBL_JSON_EACH (id, &ids) {
        entry *coarser = ibl_babylon_find(&loader->nodes, &id, NULL);
        if (coarser && coarser != mesh)
            coarser->is_detail_level = true;
    }
}

static ibl_status read_thin_instances(ibl_babylon *loader, const ibl_json *json,
                                      ibl_scene_node *node)
{
    const ibl_json thin = ibl_json_get(json, "thinInstances");
    const ibl_json data = ibl_json_get(&thin, "matrixData");
    const size_t numbers = ibl_json_count(&data);
    const uint64_t count = ibl_json_whole(&thin, "instancesCount", numbers / 16, numbers / 16);
    IBL_TRY(ibl_json_status(json));
    if (count == 0)
        return IBL_OK;
    float *matrices = ibl_scene_alloc_raw(loader->builder, numbers, sizeof *matrices);
    if (!matrices)
        return IBL_ERROR_MEMORY;
    if (!ibl_json_floats(&data, NULL, matrices, numbers))
        return ibl_json_status(json);
    for (size_t i = 0; i < count; i++)
        ibl_babylon_convert_matrix(loader, matrices + 16 * i);
    node->instances = (const float(*)[16])matrices;
    node->instance_count = (uint32_t)count;
    return IBL_OK;
}

static ibl_status attach_mesh(ibl_babylon *loader, entry *drawn)
{
    entry *owner = drawn->source ? drawn->source : drawn;
    if (!drawn->is_enabled || owner->is_detail_level ||
        !ibl_babylon_flag(&drawn->target.json, "isVisible", true))
        return IBL_OK;
    if (!owner->has_loaded_mesh)
        IBL_TRY(ibl_babylon_load_mesh(loader, &owner->target.json,
                                      ibl_matrix_determinant(owner->node->world) < 0,
                                      &owner->mesh));
    owner->has_loaded_mesh = true;
    drawn->node->mesh = owner->mesh;
    if (!owner->mesh)
        return IBL_OK;
    IBL_TRY(ibl_babylon_attach_morphs(loader, &owner->target.json, drawn->node));
    IBL_TRY(read_thin_instances(loader, &drawn->target.json, drawn->node));
    return drawn->node->instances
               ? IBL_OK
               : ibl_babylon_attach_skeleton(loader, &owner->target.json, drawn->node);
}

static ibl_status attach_camera(ibl_babylon *loader, const entry *camera)
{
    ibl_scene *scene = loader->builder->scene;
    const entry *target = ibl_babylon_find(&loader->nodes, &camera->target.json, "lockedTargetId");
    const char *active = ibl_babylon_text(&loader->root, "activeCameraID");
    if (!scene->active_camera ||
        (*active && strcmp(active, ibl_babylon_text(&camera->target.json, "id")) == 0))
        scene->active_camera = camera->node;
    return ibl_babylon_load_camera(loader, &camera->target.json, target ? target->node : NULL,
                                   camera->node);
}

static ibl_status attach(ibl_babylon *loader, entry *item)
{
    if (item->kind == LIGHT && item->is_enabled)
        return ibl_babylon_load_light(loader, &item->target.json, item->node);
    if (item->kind == CAMERA)
        return attach_camera(loader, item);
    return item->kind >= MESH ? attach_mesh(loader, item) : IBL_OK;
}

ibl_status ibl_babylon_load_nodes(ibl_babylon *loader)
{
    hierarchy h = {.loader = loader};
    IBL_TRY(list_entries(&h));
    for (size_t i = 0; i < h.count; i++) {
        IBL_TRY(place_with_ancestors(loader, &h.entries[i]));
        mark_detail_levels(loader, &h.entries[i]);
    }
    for (size_t i = 0; i < h.count; i++) {
        IBL_TRY(attach(loader, &h.entries[i]));
        IBL_TRY(ibl_json_status(&loader->root));
    }
    return IBL_OK;
}
