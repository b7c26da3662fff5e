/* glTF meshes: primitives, their attributes, morph targets and material variants. */
#include "scene/gltf/gltf.h"

#include <string.h>

/* The slot in `sets` for a name such as "TEXCOORD_1". */
static const ibl_accessor **numbered_slot(const char *name, const char *prefix,
                                          const ibl_accessor **sets, int count)
{
    const size_t length = strlen(prefix);
    if (strncmp(name, prefix, length) != 0 || name[length] < '0' || name[length] >= '0' + count ||
        name[length + 1])
        return NULL;
    return &sets[name[length] - '0'];
}

/* The attributes that a primitive and a morph target both have. */
#define SHARED_SLOT(holder, name)                                                                  \
    (strcmp(name, "POSITION") == 0  ? &(holder)->positions                                         \
     : strcmp(name, "NORMAL") == 0  ? &(holder)->normals                                           \
     : strcmp(name, "TANGENT") == 0 ? &(holder)->tangents                                          \
     : strcmp(name, "COLOR_0") == 0                                                                \
         ? &(holder)->colors                                                                       \
         : numbered_slot(name, "TEXCOORD_", (holder)->uvs, IBL_MAX_UV_SETS))

static const ibl_accessor **attribute_slot(ibl_primitive *primitive, const char *name)
{
    const ibl_accessor **slot = SHARED_SLOT(primitive, name);
    if (!slot)
        slot = numbered_slot(name, "JOINTS_", primitive->joints, IBL_MAX_JOINT_SETS);
    return slot ? slot : numbered_slot(name, "WEIGHTS_", primitive->weights, IBL_MAX_JOINT_SETS);
}

static void read_attributes(ibl_gltf *gltf, const ibl_json *attributes, const ibl_json *draco,
                            ibl_gltf_draco_job *job, ibl_primitive *primitive)
{
    if (ibl_json_has(attributes, "JOINTS_8"))
        (void)ibl_json_fail(attributes, IBL_ERROR_LIMIT, "has more than %d joints for each vertex",
                            4 * IBL_MAX_JOINT_SETS);
    const ibl_json draco_ids = ibl_json_get(draco, "attributes");
    size_t other_count = 0;
    IBL_JSON_EACH_MEMBER (member, attributes)
        other_count += attribute_slot(primitive, member.key) == NULL;
    ibl_attribute *others = other_count ? ibl_gltf_alloc(gltf, other_count, sizeof *others) : NULL;
    primitive->other_attributes = others;

    IBL_JSON_EACH_MEMBER (member, attributes) {
        const uint32_t id =
            (uint32_t)ibl_json_whole(&draco_ids, member.key, INT32_MAX, IBL_GLTF_NONE);
        const ibl_accessor *accessor = id == IBL_GLTF_NONE
                                           ? ibl_gltf_vertices_at(gltf, &member, NULL)
                                           : ibl_gltf_draco_accessor(gltf, job, &member, id);
        const ibl_accessor **slot = attribute_slot(primitive, member.key);
        if (slot)
            *slot = accessor;
        else if (accessor && others)
            others[primitive->other_attribute_count++] = (ibl_attribute){
                ibl_gltf_allocated(gltf, ibl_scene_copy_text(gltf->builder, member.key)), accessor};
    }
}

static void read_targets(ibl_gltf *gltf, const ibl_json *list, ibl_mesh *mesh,
                         ibl_primitive *primitive)
{
    const size_t count = ibl_json_count(list);
    if (!count)
        return;
    if (mesh->target_count && count != mesh->target_count)
        (void)ibl_json_fail(list, IBL_ERROR_MALFORMED,
                            "has %zu targets, but an earlier primitive has %u", count,
                            mesh->target_count);
    mesh->target_count = (uint32_t)count;
    ibl_morph_target *targets = ibl_gltf_alloc(gltf, count, sizeof *targets);
    primitive->targets = targets;
    IBL_JSON_EACH (target, list)
        IBL_JSON_EACH_MEMBER (member, &target) {
            const ibl_accessor **slot = SHARED_SLOT(&targets[target.index], member.key);
            if (slot)
                *slot = ibl_gltf_vertices_at(gltf, &member, NULL);
        }
}

static void read_variants(ibl_gltf *gltf, const ibl_json *extension, ibl_primitive *primitive)
{
    const uint32_t count = gltf->scene->variant_count;
    const ibl_json mappings = ibl_json_get(extension, "mappings");
    if (!ibl_json_count(&mappings))
        return;
    const ibl_material **materials = ibl_gltf_alloc_unbacked(gltf, count, sizeof(ibl_material *));
    if (!materials)
        return;
    primitive->variant_materials = memset(materials, 0, count * sizeof(ibl_material *));
    IBL_JSON_EACH (mapping, &mappings) {
        const ibl_material *material =
            ibl_gltf_follow(gltf, IBL_GLTF_MATERIALS, &mapping, "material", NULL);
        const ibl_json variants = ibl_json_get(&mapping, "variants");
        IBL_JSON_EACH (variant, &variants) {
            const uint32_t index = ibl_gltf_index(&variant, NULL, count, "variants");
            if (index != IBL_GLTF_NONE)
                materials[index] = material;
        }
    }
}

static void read_primitive(ibl_gltf *gltf, const ibl_json *item, ibl_mesh *mesh,
                           ibl_primitive *primitive)
{
    static const ibl_topology modes[] = {IBL_TOPOLOGY_POINTS,      IBL_TOPOLOGY_LINES,
                                         IBL_TOPOLOGY_LINE_LOOP,   IBL_TOPOLOGY_LINE_STRIP,
                                         IBL_TOPOLOGY_TRIANGLES,   IBL_TOPOLOGY_TRIANGLE_STRIP,
                                         IBL_TOPOLOGY_TRIANGLE_FAN};
    primitive->topology = modes[ibl_json_whole(item, "mode", IBL_COUNT(modes) - 1, 4)];
    primitive->material = ibl_gltf_follow(gltf, IBL_GLTF_MATERIALS, item, "material", NULL);
    primitive->extras = ibl_gltf_json_text(gltf, item, "extras");

    const ibl_json extensions = ibl_json_get(item, "extensions");
    const ibl_json draco = ibl_json_get(&extensions, "KHR_draco_mesh_compression");
    ibl_gltf_draco_job *job =
        ibl_json_present(&draco) ? ibl_gltf_queue_draco(gltf, item, &draco) : NULL;
    if (!job) {
        primitive->indices = ibl_gltf_vertices_at(gltf, item, "indices");
    } else if (primitive->topology != IBL_TOPOLOGY_POINTS) {
        primitive->topology = IBL_TOPOLOGY_TRIANGLES; /* strips come back as a list */
        primitive->indices = ibl_gltf_draco_accessor(gltf, job, item, IBL_GLTF_NONE);
    }
    const ibl_json attributes = ibl_json_get(item, "attributes");
    read_attributes(gltf, &attributes, &draco, job, primitive);
    const ibl_json targets = ibl_json_get(item, "targets");
    read_targets(gltf, &targets, mesh, primitive);
    const ibl_json variants = ibl_json_get(&extensions, "KHR_materials_variants");
    read_variants(gltf, &variants, primitive);
}

/* A convention of exporters, so extras of any other shape are no fault. */
static void read_target_names(ibl_gltf *gltf, const ibl_json *item, ibl_mesh *mesh)
{
    const ibl_json extras = ibl_json_get(item, "extras");
    if (extras.type != IBL_JSON_OBJECT || !mesh->target_count)
        return;
    ibl_json names = {0};
    IBL_JSON_EACH_MEMBER (member, &extras) /* of which there may be too many to look up */
        if (strcmp(member.key, "targetNames") == 0)
            names = member;
    if (names.type != IBL_JSON_ARRAY)
        return;
    mesh->target_names = ibl_gltf_alloc(gltf, mesh->target_count, sizeof(char *));
    IBL_JSON_EACH (name, &names)
        if (name.index < mesh->target_count && name.type == IBL_JSON_STRING)
            mesh->target_names[name.index] = ibl_gltf_string(gltf, &name, NULL);
}

static ibl_mesh *read_mesh(ibl_gltf *gltf, const ibl_json *item)
{
    const ibl_json primitives = ibl_json_require(item, "primitives");
    size_t count = 0;
    IBL_JSON_EACH (primitive, &primitives) {
        const ibl_json attributes = ibl_json_require(&primitive, "attributes");
        count += ibl_json_has(&attributes, "POSITION");
    }
    ibl_mesh *mesh =
        ibl_gltf_allocated(gltf, ibl_scene_add_mesh(gltf->builder, ibl_gltf_name(item), count));
    if (!mesh)
        return NULL;
    ibl_primitive *next = mesh->primitives;
    IBL_JSON_EACH (primitive, &primitives) {
        const ibl_json attributes = ibl_json_get(&primitive, "attributes");
        if (ibl_json_has(&attributes, "POSITION"))
            read_primitive(gltf, &primitive, mesh, next++);
        else
            (void)ibl_json_name_failure(
                &primitive,
                ibl_scene_warn(gltf->builder, "meshes[%zu].primitives[%zu] has no positions",
                               item->index, primitive.index));
    }
    mesh->extras = ibl_gltf_json_text(gltf, item, "extras");
    read_target_names(gltf, item, mesh);
    return mesh;
}

void ibl_gltf_load_meshes(ibl_gltf *gltf)
{
    ibl_gltf_table *meshes = &gltf->tables[IBL_GLTF_MESHES];
    IBL_JSON_EACH (item, &meshes->array)
        meshes->entries[item.index].loaded = read_mesh(gltf, &item);
    ibl_gltf_decode_draco(gltf);
}
