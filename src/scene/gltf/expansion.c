/* Sparse accessors, instances and compressed meshes grow from a count. All that a document states
 * is added up before any of it is made, so the limit is met before memory runs out. */
#include "scene/gltf/gltf.h"

#include <string.h>

#define BASE_ALLOWANCE ((uint64_t)256 << 20)
#define ALLOWANCE_PER_BYTE 256

typedef struct mesh_counts {
    size_t primitives, targets;
} mesh_counts;

static bool fits(const ibl_gltf *gltf)
{
    return gltf->expansion <= BASE_ALLOWANCE + ALLOWANCE_PER_BYTE * gltf->builder->stored_size;
}

void ibl_gltf_charge(ibl_gltf *gltf, const ibl_json *place, uint64_t count, size_t size)
{
    gltf->expansion += count * size;
    /* Buffers load on first use, and their files raise the allowance. */
    if (!fits(gltf) && !gltf->has_loaded_buffers) {
        gltf->has_loaded_buffers = true;
        ibl_gltf_load_buffers(gltf);
    }
    if (!fits(gltf))
        (void)ibl_json_fail(place, IBL_ERROR_LIMIT,
                            "a count of %llu is too large for a file of this size: it may expand "
                            "to 256 MiB plus %d times the size of the files",
                            (unsigned long long)count, ALLOWANCE_PER_BYTE);
}

static void charge_views(ibl_gltf *gltf)
{
    IBL_JSON_EACH (view, &gltf->tables[IBL_GLTF_VIEWS].array) {
        IBL_GLTF_EXTENSION(meshopt, &view, "EXT_meshopt_compression");
        ibl_gltf_charge_meshopt(gltf, &meshopt);
    }
}

static void charge_accessors(ibl_gltf *gltf)
{
    IBL_JSON_EACH (item, &gltf->tables[IBL_GLTF_ACCESSORS].array) {
        /* A matrix may be copied with its columns padded, and again without. */
        const char *type = ibl_json_string(&item, "type", "");
        const bool may_be_padded = type[0] == 'M' && strcmp(type, "MAT4") != 0;
        if (!may_be_padded && ibl_json_has(&item, "bufferView") && !ibl_json_has(&item, "sparse"))
            continue;
        const ibl_accessor shape = ibl_gltf_describe_accessor(&item);
        ibl_gltf_charge(gltf, &item, shape.count, (size_t)shape.stride * (may_be_padded ? 3 : 1));
        if (shape.count > IBL_SCENE_MAX_ELEMENTS)
            (void)ibl_json_fail(&item, IBL_ERROR_LIMIT, "has more than 2^29 elements");
    }
}

/* Even if they need no copy they are checked, and any number of accessors may cover the same bytes.
 * Gives the count. */
static uint32_t charge_floats(ibl_gltf *gltf, bool *is_charged, const ibl_json *value,
                              const char *key)
{
    const ibl_gltf_table *accessors = &gltf->tables[IBL_GLTF_ACCESSORS];
    const uint32_t index = ibl_gltf_table_index(accessors, value, key);
    if (index == IBL_GLTF_NONE)
        return 0;
    const ibl_json item = ibl_gltf_item(accessors, index);
    const ibl_accessor shape = ibl_gltf_describe_accessor(&item);
    /* Loading it tells a damaged count from a large one. */
    if (shape.count > IBL_SCENE_MAX_ELEMENTS)
        (void)ibl_gltf_accessor_at(gltf, value, key);
    if (!is_charged[index])
        ibl_gltf_charge(gltf, &item, shape.count, shape.components * sizeof(float));
    is_charged[index] = true;
    return shape.count;
}

static void charge_keys_and_binds(ibl_gltf *gltf, bool *is_charged)
{
    const ibl_json animations = ibl_json_get(&gltf->root, "animations");
    IBL_JSON_EACH (animation, &animations) {
        const ibl_json samplers = ibl_json_get(&animation, "samplers");
        IBL_JSON_EACH (sampler, &samplers) {
            (void)charge_floats(gltf, is_charged, &sampler, "input");
            (void)charge_floats(gltf, is_charged, &sampler, "output");
        }
    }
    IBL_JSON_EACH (skin, &gltf->tables[IBL_GLTF_SKINS].array)
        (void)charge_floats(gltf, is_charged, &skin, "inverseBindMatrices");
}

static void charge_meshes(ibl_gltf *gltf, mesh_counts *meshes)
{
    IBL_JSON_EACH (mesh, &gltf->tables[IBL_GLTF_MESHES].array) {
        const ibl_json primitives = ibl_json_get(&mesh, "primitives");
        IBL_JSON_EACH (primitive, &primitives) {
            const ibl_json targets = ibl_json_get(&primitive, "targets");
            const size_t count = ibl_json_count(&targets);
            meshes[mesh.index].targets = IBL_MAX(meshes[mesh.index].targets, count);
            meshes[mesh.index].primitives++;
            IBL_GLTF_EXTENSION(variants, &primitive, "KHR_materials_variants");
            if (ibl_json_present(&variants))
                ibl_gltf_charge(gltf, &variants, gltf->scene->variant_count, sizeof(void *));
        }
    }
}

static void charge_nodes(ibl_gltf *gltf, const mesh_counts *meshes, bool *is_charged)
{
    uint64_t drawn = 0;
    IBL_JSON_EACH (node, &gltf->tables[IBL_GLTF_NODES].array) {
        const uint32_t mesh = ibl_gltf_table_index(&gltf->tables[IBL_GLTF_MESHES], &node, "mesh");
        if (mesh == IBL_GLTF_NONE)
            continue;
        ibl_gltf_charge(gltf, &node, meshes[mesh].targets, 2 * sizeof(float)); /* at rest, posed */
        IBL_GLTF_EXTENSION(instancing, &node, "EXT_mesh_gpu_instancing");
        const ibl_json attributes = ibl_json_get(&instancing, "attributes");
        uint32_t instances = 0;
        IBL_JSON_EACH_MEMBER (member, &attributes)
            instances = charge_floats(gltf, is_charged, &member, NULL); /* all must be equal */
        ibl_gltf_charge(gltf, &instancing, instances, sizeof(float[16]));
        drawn += (uint64_t)instances * meshes[mesh].primitives;
        if (ibl_gltf_ok(gltf))
            (void)ibl_json_name_failure(&node,
                                        ibl_scene_check_drawn(gltf->builder->context, drawn));
    }
}

void ibl_gltf_check_expansion(ibl_gltf *gltf)
{
    ibl_scene_builder *builder = gltf->builder;
    bool *is_charged = ibl_gltf_allocated(
        gltf, ibl_scene_scratch(builder, gltf->tables[IBL_GLTF_ACCESSORS].count, sizeof(bool)));
    mesh_counts *meshes = ibl_gltf_allocated(
        gltf, ibl_scene_scratch(builder, gltf->tables[IBL_GLTF_MESHES].count, sizeof *meshes));
    if (!is_charged || !meshes)
        return;
    charge_views(gltf);
    charge_accessors(gltf);
    charge_keys_and_binds(gltf, is_charged);
    charge_meshes(gltf, meshes);
    charge_nodes(gltf, meshes, is_charged);
    /* Draco streams are counted afresh, as their accessors have stated them once already. None is
     * decoded until all are counted. */
    gltf->expansion = 0;
}
