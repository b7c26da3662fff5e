/* The products of counts, by which a small stage can ask for any amount of memory. */
#include "scene/matrix.h"
#include "usd/import.h"

#define MOST_INSTANCES (1U << 25)
#define MOST_OFFSETS (1U << 29)

/* Gives the matrices that are made for the node. `copies` has each object's number, or 0. */
static uint64_t count_products(const ibl_usd_object *node, uint64_t *copies)
{
    const ibl_usd_object *parent = ibl_usd_link(node, "parent", 0, IBL_USD_NODE);
    const uint64_t inherited = parent ? copies[parent - node->all] : 0;
    const uint32_t own = ibl_usd_get(node, "instances", IBL_USD_FLOATS, 16).count;
    const ibl_usd_field matrix = ibl_usd_get(node, "matrix", IBL_USD_FLOATS, 16);
    copies[node - node->all] = own ? IBL_MAX(inherited, 1) * own : inherited;
    return inherited * ((uint64_t)own + (matrix.count && !ibl_is_identity_matrix(matrix.data)));
}

static uint64_t count_primitives(const ibl_usd_object *node)
{
    const ibl_usd_object *mesh = ibl_usd_link(node, "mesh", 0, IBL_USD_MESH);
    return mesh ? IBL_MAX(ibl_usd_link_count(mesh, "subsets"), 1) : 0;
}

/* Each corner may become a vertex of its own. */
static uint64_t count_offsets(const ibl_usd_object *mesh)
{
    const uint64_t points = ibl_usd_get(mesh, "points", IBL_USD_FLOATS, 3).count;
    const uint64_t corners = ibl_usd_get(mesh, "faceVertexIndices", IBL_USD_INTS, 1).count;
    return ibl_usd_link_count(mesh, "blendShapes") * IBL_MAX(points, corners);
}

ibl_status ibl_usd_check_limits(ibl_scene_builder *builder, const ibl_usd_stream *stream)
{
    uint64_t *copies = ibl_scene_scratch(builder, stream->object_count, sizeof *copies);
    if (!copies)
        return IBL_ERROR_MEMORY;
    uint64_t instances = 0, offsets = 0, drawn = 0;
    for (size_t i = 0; i < stream->object_count; i++) {
        const ibl_usd_object *object = &stream->objects[i];
        instances += object->type == IBL_USD_NODE ? count_products(object, copies) : 0;
        offsets += object->type == IBL_USD_MESH ? count_offsets(object) : 0;
        if (instances > MOST_INSTANCES)
            return ibl_fail(builder->context, IBL_ERROR_LIMIT,
                            "%s: the stage is over the limit of %u point instances", object->name,
                            MOST_INSTANCES);
        if (offsets > MOST_OFFSETS)
            return ibl_fail(builder->context, IBL_ERROR_LIMIT,
                            "%s: blend shapes times corners are over the limit of %u", object->name,
                            MOST_OFFSETS);
        drawn += copies[i] * count_primitives(object);
        IBL_TRY(ibl_scene_check_drawn(builder->context, drawn));
    }
    return IBL_OK;
}
