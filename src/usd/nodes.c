/* The hierarchy: transforms, their keys, point instances and skins. */
#include "scene/matrix.h"
#include "usd/import.h"

#include <math.h>
#include <stdio.h>

/* What a node hands down to its children. */
typedef struct placed {
    ibl_scene_node *node;
    float world[16];
    /* Below an instancer the nodes have no transforms of their own: these hold them all. */
    const float (*copies)[16];
    uint32_t copy_count;
} placed;

typedef struct keys {
    const float *times, *values;
    uint32_t count;
} keys;

static ibl_status refuse_field(const ibl_usd_importer *importer, const char *name)
{
    return ibl_fail(importer->context, IBL_ERROR_MALFORMED,
                    "its %s is not finite, or has the wrong size or order", name);
}

static ibl_status get_keys(const ibl_usd_importer *importer, const ibl_usd_object *object,
                           const char *name, uint32_t width, keys *found)
{
    char times_name[32], keys_name[32];
    (void)snprintf(times_name, sizeof times_name, "%s.times", name);
    (void)snprintf(keys_name, sizeof keys_name, "%s.keys", name);
    const ibl_usd_field times = ibl_usd_get(object, times_name, IBL_USD_FLOATS, 1);
    const ibl_usd_field values = ibl_usd_get(object, keys_name, IBL_USD_FLOATS, width);
    *found = (keys){times.data, values.data, times.count};
    bool valid =
        times.count == values.count && ibl_usd_is_finite(times) && ibl_usd_is_finite(values);
    for (uint32_t i = 1; i < found->count; i++)
        valid &= found->times[i] >= found->times[i - 1];
    return valid ? IBL_OK : refuse_field(importer, name);
}

static ibl_status add_track(ibl_usd_importer *importer, ibl_track track)
{
    ibl_track *tracks = ibl_grow(importer->context, importer->tracks, &importer->track_capacity,
                                 importer->track_count + 1, sizeof track);
    if (!tracks)
        return IBL_ERROR_MEMORY;
    importer->tracks = tracks;
    tracks[importer->track_count++] = track;
    return IBL_OK;
}

static ibl_status animate_transform(ibl_usd_importer *importer, const ibl_usd_object *object,
                                    ibl_scene_node *node)
{
    keys matrices;
    IBL_TRY(get_keys(importer, object, "matrix", 16, &matrices));
    if (!matrices.count)
        return IBL_OK;
    ibl_track tracks[3];
    IBL_TRY(ibl_scene_split_matrix_keys(importer->builder, matrices.times, matrices.values,
                                        matrices.count, tracks));
    for (size_t i = 0; i < IBL_COUNT(tracks); i++) {
        tracks[i].node = node;
        IBL_TRY(add_track(importer, tracks[i]));
    }
    return IBL_OK;
}

/* The model has no visibility, so a node above shrinks the prim to nothing. */
static ibl_status animate_visibility(ibl_usd_importer *importer, const ibl_usd_object *object,
                                     ibl_scene_node **parent)
{
    keys visible;
    IBL_TRY(get_keys(importer, object, "visible", 1, &visible));
    if (!visible.count)
        return IBL_OK;
    ibl_scene_node *node = *parent = ibl_scene_add_node(importer->builder, "visibility", *parent);
    float *scales = ibl_scene_alloc_raw(importer->builder, visible.count, sizeof(float[3]));
    if (!node || !scales)
        return IBL_ERROR_MEMORY;
    (void)ibl_usd_vector(object, "visible", node->rest.scale, 3);
    for (size_t i = 0; i < 3 * (size_t)visible.count; i++)
        scales[i] = visible.values[i / 3];
    return add_track(importer, (ibl_track){node, IBL_ANIMATED_SCALE, IBL_INTERPOLATION_STEP,
                                           visible.count, visible.times, scales});
}

static ibl_status animate_weights(ibl_usd_importer *importer, const ibl_usd_object *object,
                                  ibl_scene_node *node)
{
    const uint32_t count = node->mesh->target_count;
    const ibl_usd_field rest = ibl_usd_get(object, "weights", IBL_USD_FLOATS, count);
    if (!count || !rest.count)
        return IBL_OK;
    if (!ibl_usd_is_finite(rest))
        return refuse_field(importer, "weights");
    node->rest_weights = rest.data;
    keys weights;
    IBL_TRY(get_keys(importer, object, "weights", count, &weights));
    const ibl_track track = {node,          IBL_ANIMATED_WEIGHTS, IBL_INTERPOLATION_LINEAR,
                             weights.count, weights.times,        weights.values};
    return weights.count ? add_track(importer, track) : IBL_OK;
}

/* Puts each of `matrices` below each of the place's copies. limits.c has counted them. */
static ibl_status multiply_copies(ibl_usd_importer *importer, placed *place, ibl_usd_field matrices)
{
    const float(*factors)[16] = matrices.data;
    if (!place->copies) {
        place->copies = factors;
        place->copy_count = matrices.count;
        return IBL_OK;
    }
    const uint64_t count = (uint64_t)place->copy_count * matrices.count;
    float(*products)[16] = ibl_scene_alloc_raw(importer->builder, (size_t)count, sizeof *products);
    if (!products)
        return IBL_ERROR_MEMORY;
    for (size_t i = 0; i < count; i++)
        ibl_matrix_multiply(place->copies[i / matrices.count], factors[i % matrices.count],
                            products[i]);
    place->copies = (const float(*)[16])products;
    place->copy_count = (uint32_t)count;
    return IBL_OK;
}

static ibl_status place_node(ibl_usd_importer *importer, const ibl_usd_object *object,
                             placed *place)
{
    const ibl_usd_field matrix = ibl_usd_get(object, "matrix", IBL_USD_FLOATS, 16);
    const ibl_usd_field instances = ibl_usd_get(object, "instances", IBL_USD_FLOATS, 16);
    if (matrix.count > 1 || !ibl_usd_is_finite(matrix) || !ibl_usd_is_finite(instances))
        return refuse_field(importer, "transform");
    if (matrix.count && !ibl_is_identity_matrix(matrix.data)) {
        ibl_matrix_multiply(place->world, matrix.data, place->world);
        IBL_TRY(place->copies ? multiply_copies(importer, place, matrix)
                              : ibl_scene_set_matrix(importer->builder, place->node, matrix.data));
    }
    if (!place->copies)
        IBL_TRY(animate_transform(importer, object, place->node));
    return instances.count ? multiply_copies(importer, place, instances) : IBL_OK;
}

static ibl_status fill_node(ibl_usd_importer *importer, const ibl_usd_object *object,
                            const placed *place)
{
    ibl_scene_node *node = place->node;
    const ibl_usd_object *mesh = ibl_usd_link(object, "mesh", 0, IBL_USD_MESH);
    if (mesh && mesh->made) {
        node->mesh = mesh->made;
        node->instances = place->copies;
        node->instance_count = place->copy_count;
        return animate_weights(importer, object, node);
    }
    if (!ibl_usd_text(object, "type", NULL))
        return IBL_OK;
    if (place->copies)
        return ibl_scene_warn(importer->builder, "%s is left out: only meshes are point-instanced",
                              object->name);
    return ibl_usd_add_light_or_camera(importer, object, node, place->world);
}

static const placed *linked_place(const ibl_usd_object *object, const char *name, uint32_t index)
{
    const ibl_usd_object *target = ibl_usd_link(object, name, index, IBL_USD_NODE);
    if (!target)
        target = ibl_usd_link(object, name, index, IBL_USD_STAGE);
    return target ? target->made : NULL;
}

ibl_status ibl_usd_add_node(ibl_usd_importer *importer, ibl_usd_object *object)
{
    const placed *parent = linked_place(object, "parent", 0);
    if (!parent)
        return ibl_fail(importer->context, IBL_ERROR_MALFORMED, "it has no parent");
    placed *place = object->made = ibl_scene_copy(importer->builder, parent, sizeof *parent);
    if (!place)
        return IBL_ERROR_MEMORY;
    IBL_TRY(animate_visibility(importer, object, &place->node));
    place->node = ibl_scene_add_node(importer->builder, ibl_usd_short_name(object), place->node);
    if (!place->node)
        return IBL_ERROR_MEMORY;
    IBL_TRY(place_node(importer, object, place));
    return fill_node(importer, object, place);
}

ibl_status ibl_usd_add_stage(ibl_usd_importer *importer, ibl_usd_object *object)
{
    placed *root = object->made = ibl_scene_alloc(importer->builder, 1, sizeof *root);
    if (!root)
        return IBL_ERROR_MEMORY;
    const float unit = importer->metres_per_unit = ibl_usd_float(object, "metersPerUnit", 0);
    if (unit <= 0)
        return ibl_fail(importer->context, IBL_ERROR_MALFORMED, "metersPerUnit must be positive");
    importer->z_up = ibl_usd_text_is(object, "upAxis", "Z");
    const float from_y_up[16] = {[0] = unit, [5] = unit, [10] = unit, [15] = 1};
    const float from_z_up[16] = {[0] = unit, [6] = -unit, [9] = unit, [15] = 1};
    memcpy(root->world, importer->z_up ? from_z_up : from_y_up, sizeof root->world);
    memcpy(importer->builder->scene->root_transform, root->world, sizeof root->world);
    return IBL_OK;
}

ibl_status ibl_usd_add_skin(ibl_usd_importer *importer, ibl_usd_object *object)
{
    const placed *skinned = linked_place(object, "node", 0);
    const ibl_usd_field binds = ibl_usd_get(object, "bindTransforms", IBL_USD_FLOATS, 16);
    const ibl_usd_field mesh_bind = ibl_usd_get(object, "geomBindTransform", IBL_USD_FLOATS, 16);
    if (!skinned || !skinned->node || mesh_bind.count != 1 || !ibl_usd_is_finite(mesh_bind))
        return refuse_field(importer, "skin");
    if (skinned->copies)
        return ibl_scene_warn(importer->builder, "%s is point-instanced, and so is not skinned",
                              object->name);
    ibl_skin *skin = ibl_scene_add_skin(importer->builder, ibl_usd_short_name(object), binds.count);
    float(*inverses)[16] = ibl_scene_alloc_raw(importer->builder, binds.count, sizeof *inverses);
    if (!skin || !inverses)
        return IBL_ERROR_MEMORY;
    for (uint32_t i = 0; i < binds.count; i++) {
        const placed *joint = linked_place(object, "joints", i);
        if (!joint || !joint->node)
            return ibl_fail(importer->context, IBL_ERROR_MALFORMED, "joint %u is missing", i);
        skin->joints[i] = joint->node;
        ibl_matrix_invert((const float *)binds.data + 16 * (size_t)i, inverses[i]);
        ibl_matrix_multiply(inverses[i], mesh_bind.data, inverses[i]);
    }
    if (!ibl_are_finite(inverses, (size_t)16 * binds.count))
        return ibl_fail(importer->context, IBL_ERROR_MALFORMED,
                        "a bind transform cannot be inverted");
    skin->inverse_binds = (const float(*)[16])inverses;
    skinned->node->skin = skin;
    return IBL_OK;
}
