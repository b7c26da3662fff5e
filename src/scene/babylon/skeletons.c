/* Skeletons. Babylon skins a mesh in the mesh's own space, so each gets a copy of the bones below
 * its node. */
#include "scene/babylon/babylon.h"
#include "scene/matrix.h"

typedef struct bone {
    ibl_babylon_target target;
    ibl_scene_node *node; /* in the latest copy */
    float bind[16];       /* from its own space to the mesh's */
} bone;

typedef struct skeleton {
    ibl_json json;
    bone *bones;
    size_t count;
} skeleton;

static ibl_status read_skeleton(ibl_babylon *loader, void *listed)
{
    skeleton *added = listed;
    const ibl_json *bones = ibl_babylon_keep(loader, &added->json, "bones");
    if (!bones)
        return IBL_ERROR_MEMORY;
    added->count = ibl_json_count(bones);
    if (!(added->bones = ibl_scene_scratch(loader->builder, added->count, sizeof(bone))))
        return IBL_ERROR_MEMORY;
    IBL_JSON_EACH (item, bones)
        IBL_TRY(ibl_babylon_add_target(loader, &loader->deformers, &item,
                                       &added->bones[item.index].target));
    return IBL_OK;
}

ibl_status ibl_babylon_index_skeletons(ibl_babylon *loader)
{
    return ibl_babylon_index_list(loader, &loader->skeletons, &loader->root, "skeletons",
                                  sizeof(skeleton), read_skeleton);
}

/* A bone may take its pose, and its animation, from a transform node. */
static ibl_status follow_link(ibl_babylon *loader, const bone *linked)
{
    const ibl_json *json = &linked->target.json;
    ibl_babylon_target *leader =
        ibl_babylon_find(&loader->nodes, json, "linkedTransformNodeUniqueId");
    if (!leader)
        leader = ibl_babylon_find(&loader->nodes, json, "linkedTransformNodeId");
    if (!leader)
        return IBL_OK;
    linked->node->rest_matrix = NULL;
    linked->node->rest = ibl_babylon_transform(loader, &leader->json);
    return ibl_babylon_bind(loader, leader, linked->node);
}

static ibl_status copy_bone(ibl_babylon *loader, const skeleton *source, size_t place,
                            ibl_scene_node *root)
{
    bone *copied = &source->bones[place];
    const ibl_json *json = &copied->target.json;
    const float parent_place = ibl_json_float(json, "parentBoneIndex", -1);
    const bone *parent = parent_place >= 0 && parent_place < (float)place
                             ? &source->bones[(size_t)parent_place]
                             : NULL;
    ibl_matrix_identity(copied->bind);
    ibl_babylon_vector(json, "matrix", copied->bind, 16);
    ibl_babylon_convert_matrix(loader, copied->bind);
    copied->node = ibl_scene_add_node(loader->builder, ibl_babylon_text(json, "name"),
                                      parent ? parent->node : root);
    if (!copied->node)
        return IBL_ERROR_MEMORY;
    IBL_TRY(ibl_scene_set_matrix(loader->builder, copied->node, copied->bind));
    if (parent)
        ibl_matrix_multiply(parent->bind, copied->bind, copied->bind);
    IBL_TRY(ibl_babylon_bind(loader, &copied->target, copied->node));
    return follow_link(loader, copied);
}

static const skeleton *skeleton_of(const ibl_babylon *loader, const ibl_json *mesh)
{
    const skeleton *found = ibl_babylon_find(&loader->skeletons, mesh, "skeletonUniqueId");
    return found ? found : ibl_babylon_find(&loader->skeletons, mesh, "skeletonId");
}

bool ibl_babylon_has_skeleton(const ibl_babylon *loader, const ibl_json *mesh)
{
    return skeleton_of(loader, mesh) != NULL;
}

ibl_status ibl_babylon_attach_skeleton(ibl_babylon *loader, const ibl_json *mesh,
                                       ibl_scene_node *node)
{
    const skeleton *source = skeleton_of(loader, mesh);
    if (!source)
        return IBL_OK;
    /* The index after the last bone's leaves a vertex where it is. */
    const uint32_t count = (uint32_t)source->count + 1;
    ibl_skin *skin =
        ibl_scene_add_skin(loader->builder, ibl_babylon_text(&source->json, "name"), count);
    float(*inverse_binds)[16] = ibl_scene_alloc_raw(loader->builder, count, sizeof(float[16]));
    if (!skin || !inverse_binds)
        return IBL_ERROR_MEMORY;
    for (uint32_t i = 0; i < count; i++) {
        skin->joints[i] = node;
        ibl_matrix_identity(inverse_binds[i]);
    }
    for (size_t i = 0; i < source->count; i++) {
        IBL_TRY(copy_bone(loader, source, i, node));
        const bone *copied = &source->bones[i];
        const float joint = ibl_json_float(&copied->target.json, "index", (float)i);
        if (joint >= 0 && joint < (float)count && ibl_matrix_determinant(copied->bind) != 0) {
            skin->joints[(size_t)joint] = copied->node;
            ibl_matrix_invert(copied->bind, inverse_binds[(size_t)joint]);
        }
    }
    skin->inverse_binds = (const float(*)[16])inverse_binds;
    node->skin = skin;
    return IBL_OK;
}
