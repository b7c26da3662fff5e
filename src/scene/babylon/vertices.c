/* Vertex arrays: in the document, or in a delay-loaded file of JSON or of 32-bit numbers. */
#include "scene/babylon/babylon.h"

#include <stdio.h>
#include <string.h>

typedef struct source {
    ibl_babylon *loader;
    const ibl_json *json;    /* holds the arrays, or says where they are in `binary` */
    const ibl_input *binary; /* NULL for JSON */
} source;

typedef struct numbers {
    void *values; /* in the scene's memory */
    size_t count;
} numbers;

static ibl_status read_binary(const source *from, const char *key, size_t width, numbers *read)
{
    char name[64];
    (void)snprintf(name, sizeof name, "%sAttrDesc", key);
    const ibl_json range = ibl_json_get(from->json, name);
    const uint64_t count = ibl_json_whole(&range, "count", UINT32_MAX, 0) * width;
    const uint64_t offset = ibl_json_whole(&range, "offset", UINT32_MAX, 0);
    const uint64_t end = offset + count * 4;
    if (end > from->binary->size)
        return ibl_json_fail(&range, IBL_ERROR_MALFORMED,
                             "ends at byte %llu, but the file has only %llu",
                             (unsigned long long)end, (unsigned long long)from->binary->size);
    if (count == 0)
        return ibl_json_status(&range);
    *read = (numbers){ibl_scene_alloc_raw(from->loader->builder, (size_t)count, 4), (size_t)count};
    if (!read->values)
        return IBL_ERROR_MEMORY;
    return ibl_input_read(from->loader->context, from->binary, offset, read->count * 4,
                          read->values);
}

/* JavaScript writes NaN as null, and .NET as "NaN"; both turn up in normals and tangents. */
static void convert_with_gaps(const ibl_json *array, float *values)
{
    IBL_JSON_EACH (item, array)
        values[item.index] =
            strcmp(ibl_babylon_text(&item, NULL), "NaN") == 0 ? 0 : ibl_json_float(&item, NULL, 0);
}

/* Four joints packed into 32 bits may be written with a sign. */
static void convert_joints(const ibl_json *array, uint32_t *joints)
{
    IBL_JSON_EACH (item, array) {
        const double number =
            item.type == IBL_JSON_NUMBER ? ibl_json_handle_number(item.handle) : 0;
        joints[item.index] =
            number >= INT32_MIN && number <= UINT32_MAX ? (uint32_t)(int64_t)number : 0;
    }
}

static ibl_status read_numbers(const source *from, const char *key, numbers *read)
{
    *read = (numbers){0};
    if (from->binary)
        return read_binary(from, key, 1, read);
    const ibl_json array = ibl_json_get(from->json, key);
    read->count = ibl_json_count(&array);
    if (read->count == 0)
        return ibl_json_status(&array);
    if (!(read->values = ibl_scene_alloc_raw(from->loader->builder, read->count, 4)))
        return IBL_ERROR_MEMORY;
    if (strcmp(key, "indices") == 0)
        ibl_json_uint32s(&array, NULL, read->values, read->count);
    else if (strstr(key, "matricesIndices"))
        convert_joints(&array, read->values);
    else if (strcmp(key, "positions") == 0)
        ibl_json_floats(&array, NULL, read->values, read->count);
    else if (ibl_json_handle_floats(array.handle, read->values) != read->count)
        convert_with_gaps(&array, read->values);
    return ibl_json_status(&array);
}

typedef enum attribute_kind { DIRECTION, COLOR, UV } attribute_kind;

static void convert(const ibl_babylon *loader, attribute_kind kind, uint32_t width, numbers read)
{
    float *values = read.values;
    /* Babylon's V runs up an image. Mirroring reverses a tangent's handedness too. */
    for (size_t i = 0; kind == UV && i + 1 < read.count; i += 2)
        values[i + 1] = 1 - values[i + 1];
    for (size_t i = 0; kind == DIRECTION && i + width <= read.count; i += width) {
        values[i + 2] *= loader->z_sign;
        if (width == 4)
            values[i + 3] *= loader->z_sign;
    }
}

/* `width` numbers for each vertex; an attribute of four may also come with three. */
static ibl_status read_attribute(const source *from, const char *key, attribute_kind kind,
                                 uint32_t width, uint32_t vertex_count,
                                 const ibl_accessor **accessor)
{
    numbers read;
    IBL_TRY(read_numbers(from, key, &read));
    if (read.count == 0)
        return IBL_OK;
    if (width == 4 && read.count == (size_t)3 * vertex_count)
        width = 3;
    if (read.count < (size_t)width * vertex_count)
        return ibl_json_fail(from->json, IBL_ERROR_MALFORMED,
                             "has %u vertices, but %s has only %zu numbers", vertex_count, key,
                             read.count);
    convert(from->loader, kind, width, read);
    *accessor = ibl_scene_add_accessor(from->loader->builder, read.values, vertex_count,
                                       IBL_COMPONENT_FLOAT, width);
    return *accessor ? IBL_OK : IBL_ERROR_MEMORY;
}

static ibl_status read_uvs(const source *from, uint32_t count, ibl_primitive *whole)
{
    const char *const keys[][2] = {{"uvs"},          {"uvs2", "uv2s"}, {"uvs3", "uv3s"},
                                   {"uvs4", "uv4s"}, {"uvs5", "uv5s"}, {"uvs6", "uv6s"}};
    for (size_t set = 0; set < IBL_COUNT(keys); set++)
        for (int i = 0; i < 2 && keys[set][i] && !whole->uvs[set]; i++)
            IBL_TRY(read_attribute(from, keys[set][i], UV, 2, count, &whole->uvs[set]));
    return IBL_OK;
}

/* Joints are four numbers for each vertex, or the four bytes of one. */
static ibl_status read_joint_set(const source *from, uint32_t count, int set, ibl_primitive *whole)
{
    numbers joints, weights;
    IBL_TRY(read_numbers(from, set ? "matricesIndicesExtra" : "matricesIndices", &joints));
    IBL_TRY(read_numbers(from, set ? "matricesWeightsExtra" : "matricesWeights", &weights));
    if (joints.count < count || weights.count < (size_t)4 * count)
        return IBL_OK;
    ibl_scene_builder *builder = from->loader->builder;
    const bool is_packed = joints.count < (size_t)4 * count;
    whole->joints[set] = ibl_scene_add_accessor(
        builder, joints.values, count, is_packed ? IBL_COMPONENT_UINT8 : IBL_COMPONENT_UINT32, 4);
    whole->weights[set] =
        ibl_scene_add_accessor(builder, weights.values, count, IBL_COMPONENT_FLOAT, 4);
    return whole->joints[set] && whole->weights[set] ? IBL_OK : IBL_ERROR_MEMORY;
}

static ibl_status read_arrays(const source *from, ibl_primitive *whole)
{
    ibl_scene_builder *builder = from->loader->builder;
    numbers positions, indices;
    IBL_TRY(read_numbers(from, "positions", &positions));
    if (positions.count == 0)
        return IBL_OK;
    if (positions.count % 3 != 0)
        return ibl_json_fail(from->json, IBL_ERROR_MALFORMED,
                             "positions has %zu numbers, which is no multiple of 3",
                             positions.count);
    const uint32_t count = (uint32_t)(positions.count / 3);
    convert(from->loader, DIRECTION, 3, positions);
    IBL_TRY(read_attribute(from, "normals", DIRECTION, 3, count, &whole->normals));
    IBL_TRY(read_attribute(from, "tangents", DIRECTION, 4, count, &whole->tangents));
    IBL_TRY(read_attribute(from, "colors", COLOR, 4, count, &whole->colors));
    IBL_TRY(read_uvs(from, count, whole));
    IBL_TRY(read_joint_set(from, count, 0, whole));
    IBL_TRY(read_joint_set(from, count, 1, whole));
    IBL_TRY(read_numbers(from, "indices", &indices));
    if (indices.count &&
        !(whole->indices = ibl_scene_add_accessor(builder, indices.values, (uint32_t)indices.count,
                                                  IBL_COMPONENT_UINT32, 1)))
        return IBL_ERROR_MEMORY;
    whole->positions =
        ibl_scene_add_accessor(builder, positions.values, count, IBL_COMPONENT_FLOAT, 3);
    return whole->positions ? IBL_OK : IBL_ERROR_MEMORY;
}

ibl_status ibl_babylon_read_submeshes(ibl_babylon *loader, const ibl_json *mesh,
                                      ibl_babylon_vertices *vertices)
{
    const ibl_json list = ibl_json_get(mesh, "subMeshes");
    const size_t count = ibl_json_count(&list);
    if (count == 0)
        return ibl_json_status(mesh);
    ibl_babylon_submesh *submeshes = ibl_scene_scratch(loader->builder, count, sizeof *submeshes);
    if (!submeshes)
        return IBL_ERROR_MEMORY;
    IBL_JSON_EACH (item, &list) {
        const float material = ibl_json_float(&item, "materialIndex", 0);
        submeshes[item.index] = (ibl_babylon_submesh){
            material >= 0 && material < 0x1p31f ? (uint32_t)material : UINT32_MAX,
            (uint32_t)ibl_json_whole(&item, "verticesStart", UINT32_MAX, 0),
            (uint32_t)ibl_json_whole(&item, "verticesCount", UINT32_MAX, 0),
            (uint32_t)ibl_json_whole(&item, "indexStart", UINT32_MAX, 0),
            (uint32_t)ibl_json_whole(&item, "indexCount", UINT32_MAX, 0)};
    }
    vertices->submeshes = submeshes;
    vertices->submesh_count = count;
    return ibl_json_status(mesh);
}

static ibl_status read_binary_file(ibl_babylon *loader, const ibl_json *ranges,
                                   const ibl_input *file, ibl_babylon_vertices *vertices)
{
    const source from = {loader, ranges, file};
    const size_t width = sizeof(ibl_babylon_submesh) / 4;
    numbers submeshes = {0};
    IBL_TRY(read_binary(&from, "subMeshes", width, &submeshes));
    vertices->submeshes = submeshes.values;
    vertices->submesh_count = submeshes.count / width;
    return read_arrays(&from, &vertices->whole);
}

static ibl_status read_json_file(ibl_babylon *loader, const ibl_input *file,
                                 ibl_babylon_vertices *vertices)
{
    /* Any number of meshes may name the same file. */
    IBL_TRY(ibl_scene_spend(loader->builder, file->size));
    ibl_json_document document;
    ibl_json root;
    ibl_status status = ibl_json_parse(loader->context, file, &document, &root);
    if (status == IBL_OK)
        status = ibl_babylon_read_submeshes(loader, &root, vertices);
    if (status == IBL_OK)
        status = read_arrays(&(source){loader, &root, NULL}, &vertices->whole);
    ibl_json_free(&document);
    return status;
}

/* Any bytes would pass for vertices, so the last file's name, links resolved, must vouch for it. */
static bool opened_mesh_data(const ibl_scene *scene)
{
    const char *extension = strrchr(strrchr(scene->files[scene->file_count - 1], '/'), '.');
    return extension && strncasecmp(extension, ".babylon", 8) == 0;
}

ibl_status ibl_babylon_read_vertices(ibl_babylon *loader, const ibl_json *json,
                                     ibl_babylon_vertices *vertices)
{
    const ibl_json name = ibl_json_get(json, "delayLoadingFile");
    const char *path = ibl_babylon_text(&name, NULL);
    if (!*path)
        return read_arrays(&(source){loader, json, NULL}, &vertices->whole);
    IBL_TRY(ibl_json_status(json));
    const ibl_json ranges = ibl_json_get(json, "_binaryInfo");
    ibl_input file;
    ibl_status status = ibl_scene_open_reference(loader->builder, path, &file);
    if (status != IBL_OK)
        return ibl_json_name_failure(&name, status);
    if (!opened_mesh_data(loader->builder->scene))
        status = ibl_fail(loader->context, IBL_ERROR_UNSUPPORTED,
                          "is not a .babylonmeshdata, .babylongeometrydata or "
                          ".babylonbinarymeshdata file");
    else if (ibl_json_present(&ranges))
        status = read_binary_file(loader, &ranges, &file, vertices);
    else
        status = read_json_file(loader, &file, vertices);
    ibl_input_close(loader->context, &file);
    return ibl_json_name_failure(&name, ibl_name_failure(loader->context, status, path));
}
