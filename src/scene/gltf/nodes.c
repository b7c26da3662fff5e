/* glTF's node trees and skins, in linear time and without recursion. */
#include "scene/gltf/gltf.h"
#include "scene/matrix.h"

#include <string.h>

#define NONE IBL_GLTF_NONE

typedef struct link {
    uint32_t parent, first_child, last_child, next_sibling;
    bool reached;
    bool shown; /* in the chosen scene */
    bool kept;  /* shown, or needed to place a joint */
} link;

typedef struct forest {
    ibl_gltf *gltf;
    ibl_gltf_table *nodes;
    link *links;
    uint32_t *order; /* each node after its parent */
} forest;

static void link_children(const forest *f, const ibl_json *item)
{
    link *parent = &f->links[item->index];
    const ibl_json children = ibl_json_get(item, "children");
    IBL_JSON_EACH (entry, &children) {
        const uint32_t child = ibl_gltf_table_index(f->nodes, &entry, NULL);
        if (child == NONE)
            continue;
        if (f->links[child].parent != NONE) {
            (void)ibl_json_fail(&entry, IBL_ERROR_MALFORMED,
                                "node %u is already a child of node %u; nodes must form trees, "
                                "with no cycle and no second parent",
                                child, f->links[child].parent);
            return;
        }
        f->links[child].parent = (uint32_t)item->index;
        if (parent->last_child == NONE)
            parent->first_child = child;
        else
            f->links[parent->last_child].next_sibling = child;
        parent->last_child = child;
    }
}

static uint32_t next_in_tree(const link *links, uint32_t node)
{
    if (links[node].first_child != NONE)
        return links[node].first_child;
    while (node != NONE && links[node].next_sibling == NONE)
        node = links[node].parent;
    return node == NONE ? NONE : links[node].next_sibling;
}

/* No root leads to `node`, so its ancestors end in a cycle. */
static void refuse_cycle(const forest *f, uint32_t node)
{
    for (; !f->links[node].reached; node = f->links[node].parent)
        f->links[node].reached = true;
    const ibl_json item = ibl_gltf_item(f->nodes, node);
    (void)ibl_json_fail(&item, IBL_ERROR_MALFORMED, "is its own ancestor: the nodes form a cycle");
}

static void sort_nodes(const forest *f)
{
    uint32_t sorted = 0;
    for (uint32_t i = 0; i < f->nodes->count; i++)
        f->links[i] = (link){NONE, NONE, NONE, NONE, false, false, false};
    IBL_JSON_EACH (item, &f->nodes->array)
        link_children(f, &item);
    for (uint32_t root = 0; root < f->nodes->count; root++)
        for (uint32_t i = f->links[root].parent == NONE ? root : NONE; i != NONE;
             i = next_in_tree(f->links, i)) {
            f->links[i].reached = true;
            f->order[sorted++] = i;
        }
    for (uint32_t i = 0; i < f->nodes->count && ibl_gltf_ok(f->gltf); i++)
        if (!f->links[i].reached)
            refuse_cycle(f, i);
}

static void keep_with_ancestors(link *links, uint32_t node)
{
    for (; node != NONE && !links[node].kept; node = links[node].parent)
        links[node].kept = true;
}

static void choose_nodes(const forest *f, const ibl_json *scene)
{
    const ibl_json roots = ibl_json_get(scene, "nodes");
    IBL_JSON_EACH (root, &roots) {
        const uint32_t index = ibl_gltf_table_index(f->nodes, &root, NULL);
        if (index != NONE)
            f->links[index].shown = true;
    }
    for (uint32_t i = 0; i < f->nodes->count; i++) {
        link *node = &f->links[f->order[i]];
        node->shown |=
            node->parent == NONE ? !ibl_json_present(scene) : f->links[node->parent].shown;
        if (node->shown)
            keep_with_ancestors(f->links, f->order[i]);
    }
    IBL_JSON_EACH (skin, &f->gltf->tables[IBL_GLTF_SKINS].array) {
        const ibl_json joints = ibl_json_require(&skin, "joints");
        IBL_JSON_EACH (joint, &joints)
            keep_with_ancestors(f->links, ibl_gltf_table_index(f->nodes, &joint, NULL));
    }
}

static void add_node(const forest *f, uint32_t index)
{
    ibl_gltf *gltf = f->gltf;
    const ibl_json item = ibl_gltf_item(f->nodes, index);
    const uint32_t parent = f->links[index].parent;
    ibl_scene_node *node = ibl_gltf_allocated(
        gltf, ibl_scene_add_node(gltf->builder, ibl_gltf_name(&item),
                                 parent == NONE ? NULL : f->nodes->entries[parent].loaded));
    if (!node)
        return;
    f->nodes->entries[index].loaded = node;
    node->extras = ibl_gltf_json_text(gltf, &item, "extras");
    float matrix[16];
    if (ibl_json_floats(&item, "matrix", matrix, 16)) {
        (void)ibl_json_name_failure(&item, ibl_scene_set_matrix(gltf->builder, node, matrix));
        return;
    }
    (void)ibl_json_floats(&item, "translation", node->rest.translation, 3);
    (void)ibl_json_floats(&item, "rotation", node->rest.rotation, 4);
    (void)ibl_json_floats(&item, "scale", node->rest.scale, 3);
}

static void *load_skin(ibl_gltf *gltf, const ibl_json *item)
{
    const ibl_json joints = ibl_json_get(item, "joints");
    ibl_skin *skin =
        ibl_gltf_allocated(gltf, ibl_scene_add_skin(gltf->builder, ibl_gltf_name(item),
                                                    (uint32_t)ibl_json_count(&joints)));
    if (!skin)
        return NULL;
    IBL_JSON_EACH (joint, &joints) {
        const ibl_json index = ibl_json_require(&joint, NULL);
        skin->joints[joint.index] = ibl_gltf_follow(gltf, IBL_GLTF_NODES, &index, NULL, NULL);
    }
    const ibl_json matrices = ibl_json_get(item, "inverseBindMatrices");
    if (!ibl_json_present(&matrices))
        return skin;
    uint32_t count = 0;
    skin->inverse_binds = (const float(*)[16])ibl_gltf_floats_at(gltf, &matrices, NULL, 16, &count);
    if (count < skin->joint_count)
        (void)ibl_json_fail(&matrices, IBL_ERROR_MALFORMED, "has %u matrices for %u joints", count,
                            skin->joint_count);
    return skin;
}

static void read_weights(ibl_gltf *gltf, const ibl_json *item, ibl_scene_node *node)
{
    const ibl_json mesh = ibl_gltf_item(&gltf->tables[IBL_GLTF_MESHES], node->mesh->index);
    const uint32_t count = node->mesh->target_count;
    float *weights = ibl_gltf_alloc_unbacked(gltf, count, sizeof *weights);
    if (weights && !ibl_json_floats(item, "weights", weights, count) &&
        !ibl_json_floats(&mesh, "weights", weights, count))
        memset(weights, 0, count * sizeof *weights);
    node->rest_weights = weights;
}

static uint32_t count_instances(ibl_gltf *gltf, const ibl_json *attributes)
{
    uint32_t count = NONE;
    IBL_JSON_EACH_MEMBER (member, attributes) {
        const ibl_accessor *accessor = ibl_gltf_accessor_at(gltf, &member, NULL);
        if (accessor && count != NONE && accessor->count != count)
            (void)ibl_json_fail(&member, IBL_ERROR_MALFORMED,
                                "has %u instances, but another attribute has %u", accessor->count,
                                count);
        if (accessor)
            count = accessor->count;
    }
    return count;
}

static const float *instance_values(ibl_gltf *gltf, const ibl_json *attributes, const char *key,
                                    uint32_t components)
{
    uint32_t count = 0;
    return ibl_json_has(attributes, key)
               ? ibl_gltf_floats_at(gltf, attributes, key, components, &count)
               : NULL;
}

static void read_instances(ibl_gltf *gltf, const ibl_json *extension, ibl_scene_node *node)
{
    const ibl_json attributes = ibl_json_get(extension, "attributes");
    const uint32_t count = count_instances(gltf, &attributes);
    if (count == NONE)
        return;
    const float *translations = instance_values(gltf, &attributes, "TRANSLATION", 3);
    const float *rotations = instance_values(gltf, &attributes, "ROTATION", 4);
    const float *scales = instance_values(gltf, &attributes, "SCALE", 3);
    float(*matrices)[16] = ibl_gltf_alloc_unbacked(gltf, count, sizeof *matrices);
    for (size_t i = 0; matrices && i < count; i++) {
        ibl_transform transform = IBL_IDENTITY_TRANSFORM;
        if (translations)
            memcpy(transform.translation, translations + i * 3, sizeof transform.translation);
        if (rotations)
            memcpy(transform.rotation, rotations + i * 4, sizeof transform.rotation);
        if (scales)
            memcpy(transform.scale, scales + i * 3, sizeof transform.scale);
        ibl_matrix_compose(&transform, matrices[i]);
    }
    node->instances = (const float(*)[16])matrices;
    node->instance_count = count;
}

static void attach_contents(const forest *f, uint32_t index)
{
    ibl_gltf *gltf = f->gltf;
    ibl_scene_node *node = f->nodes->entries[index].loaded;
    const ibl_json item = ibl_gltf_item(f->nodes, index);
    const ibl_json extensions = ibl_json_get(&item, "extensions");
    const ibl_json punctual = ibl_json_get(&extensions, "KHR_lights_punctual");
    const uint32_t light = ibl_gltf_index(&punctual, "light", gltf->scene->light_count, "lights");
    node->light = light == NONE ? NULL : gltf->scene->lights[light];
    node->camera = ibl_gltf_follow(gltf, IBL_GLTF_CAMERAS, &item, "camera", NULL);
    node->skin = ibl_gltf_follow(gltf, IBL_GLTF_SKINS, &item, "skin", load_skin);
    node->mesh = ibl_gltf_follow(gltf, IBL_GLTF_MESHES, &item, "mesh", NULL);
    if (!node->mesh)
        return;
    if (node->mesh->target_count)
        read_weights(gltf, &item, node);
    const ibl_json instancing = ibl_json_get(&extensions, "EXT_mesh_gpu_instancing");
    read_instances(gltf, &instancing, node);
}

static void load_forest(const forest *f, const ibl_json *scene)
{
    sort_nodes(f);
    if (ibl_gltf_ok(f->gltf))
        choose_nodes(f, scene);
    for (uint32_t i = 0; i < f->nodes->count && ibl_gltf_ok(f->gltf); i++)
        if (f->links[f->order[i]].kept)
            add_node(f, f->order[i]);
    for (uint32_t i = 0; i < f->nodes->count && ibl_gltf_ok(f->gltf); i++)
        if (f->links[f->order[i]].shown)
            attach_contents(f, f->order[i]);
}

void ibl_gltf_load_nodes(ibl_gltf *gltf, const ibl_json *scene)
{
    if (!ibl_gltf_ok(gltf))
        return;
    ibl_context *context = gltf->builder->context;
    ibl_gltf_table *nodes = &gltf->tables[IBL_GLTF_NODES];
    const forest f = {
        gltf, nodes, ibl_gltf_allocated(gltf, ibl_alloc(context, nodes->count, sizeof(link))),
        ibl_gltf_allocated(gltf, ibl_alloc_zeroed(context, nodes->count, sizeof(uint32_t)))};
    if (f.links && f.order)
        load_forest(&f, scene);
    ibl_free(context, f.links);
    ibl_free(context, f.order);
}
