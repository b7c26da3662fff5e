/* glTF 2.0 and its binary container: the file as a whole. */
#include "scene/gltf/gltf.h"
#include "scene/model.h"

#include <string.h>

#define GLB_MAGIC "glTF"
#define GLB_JSON_CHUNK 0x4E4F534A
#define GLB_BINARY_CHUNK 0x004E4942

static const char *const supported_extensions[] = {
    "EXT_lights_image_based", "EXT_mesh_gpu_instancing", "EXT_meshopt_compression",
    "EXT_texture_webp",       "KHR_animation_pointer",   "KHR_draco_mesh_compression",
    "KHR_lights_punctual",    "KHR_materials_clearcoat", "KHR_materials_emissive_strength",
    "KHR_materials_ior",      "KHR_materials_sheen",     "KHR_materials_specular",
    "KHR_materials_unlit",    "KHR_materials_variants",  "KHR_mesh_quantization",
    "KHR_texture_basisu",     "KHR_texture_transform",   "KHR_xmp_json_ld"};

static bool is_supported(const char *extension)
{
    for (size_t i = 0; i < IBL_COUNT(supported_extensions); i++)
        if (strcmp(extension, supported_extensions[i]) == 0)
            return true;
    return false;
}

static void check_extensions(ibl_gltf *gltf)
{
    const ibl_json required = ibl_json_get(&gltf->root, "extensionsRequired");
    IBL_JSON_EACH (item, &required) {
        const char *name = ibl_json_string(&item, NULL, "");
        if (!is_supported(name))
            (void)ibl_json_fail(&required, IBL_ERROR_UNSUPPORTED, "%.100s is not supported", name);
    }
    const ibl_json used = ibl_json_get(&gltf->root, "extensionsUsed");
    IBL_JSON_EACH (item, &used) {
        const char *name = ibl_json_string(&item, NULL, "");
        if (!is_supported(name))
            (void)ibl_json_name_failure(
                &item, ibl_scene_warn(gltf->builder, "the extension %.100s is ignored", name));
    }
}

static void check_version(const ibl_json *asset)
{
    const ibl_json version = ibl_json_require(asset, "version");
    const char *number = ibl_json_string(&version, NULL, "");
    if (number[0] != '2' || (number[1] && number[1] != '.'))
        (void)ibl_json_fail(&version, IBL_ERROR_UNSUPPORTED, "glTF %.20s is not supported, only 2",
                            number);
    const ibl_json least = ibl_json_get(asset, "minVersion");
    number = ibl_json_string(&least, NULL, "2.0");
    if (strcmp(number, "2.0") > 0)
        (void)ibl_json_fail(&least, IBL_ERROR_UNSUPPORTED, "glTF %.20s is not supported, only 2.0",
                            number);
}

static void load_metadata(ibl_gltf *gltf, const ibl_json *asset)
{
    ibl_scene_metadata *metadata = &gltf->scene->metadata;
    metadata->generator = ibl_gltf_string(gltf, asset, "generator");
    metadata->copyright = ibl_gltf_string(gltf, asset, "copyright");
    metadata->extras = ibl_gltf_json_text(gltf, &gltf->root, "extras");
    metadata->asset_extras = ibl_gltf_json_text(gltf, asset, "extras");

    IBL_GLTF_EXTENSION(xmp, &gltf->root, "KHR_xmp_json_ld");
    const ibl_json packets = ibl_json_get(&xmp, "packets");
    metadata->xmp_packets = ibl_gltf_alloc(gltf, ibl_json_count(&packets), sizeof(char *));
    IBL_JSON_EACH (packet, &packets) {
        const char *text = ibl_gltf_json_text(gltf, &packet, NULL);
        metadata->xmp_packets[metadata->xmp_packet_count++] = text ? text : "null";
    }
    IBL_GLTF_EXTENSION(own, asset, "KHR_xmp_json_ld");
    const uint32_t index = ibl_gltf_index(&own, "packet", metadata->xmp_packet_count, "packets");
    if (index != IBL_GLTF_NONE)
        metadata->asset_xmp_packet = metadata->xmp_packets[index];
}

static const char **load_names(ibl_gltf *gltf, const ibl_json *objects, uint32_t *count)
{
    const char **names = ibl_gltf_alloc(gltf, ibl_json_count(objects), sizeof *names);
    IBL_JSON_EACH (object, objects) {
        const char *name = ibl_gltf_string(gltf, &object, "name");
        names[(*count)++] = name ? name : "";
    }
    return names;
}

static ibl_json choose_scene(ibl_gltf *gltf)
{
    const ibl_gltf_table *scenes = &gltf->tables[IBL_GLTF_SCENES];
    ibl_scene_metadata *metadata = &gltf->scene->metadata;
    const char *wanted = gltf->builder->options.scene;
    metadata->scene_names = load_names(gltf, &scenes->array, &metadata->scene_count);
    uint32_t index = ibl_gltf_table_index(scenes, &gltf->root, "scene");
    if (wanted && ibl_gltf_ok(gltf))
        (void)ibl_json_name_failure(
            &gltf->root, ibl_choose_text(gltf->builder->context, "scene", metadata->scene_names,
                                         metadata->scene_count, wanted, &index));
    metadata->scene_index = index == IBL_GLTF_NONE ? 0 : index;
    const ibl_json scene = ibl_gltf_item(scenes, metadata->scene_index);
    metadata->scene_extras = ibl_gltf_json_text(gltf, &scene, "extras");
    return scene;
}

static void load_parts(ibl_gltf *gltf)
{
    static const char *const keys[IBL_GLTF_KIND_COUNT] = {
        "buffers",   "bufferViews", "accessors", "images", "samplers", "textures",
        "materials", "meshes",      "cameras",   "skins",  "nodes",    "scenes"};
    const ibl_json asset = ibl_json_require(&gltf->root, "asset");
    check_version(&asset);
    check_extensions(gltf);
    load_metadata(gltf, &asset);
    for (int kind = 0; kind < IBL_GLTF_KIND_COUNT; kind++)
        ibl_gltf_table_fill(gltf, ibl_json_get(&gltf->root, keys[kind]), &gltf->tables[kind]);
    IBL_GLTF_EXTENSION(extension, &gltf->root, "KHR_materials_variants");
    const ibl_json variants = ibl_json_get(&extension, "variants");
    gltf->scene->variants = load_names(gltf, &variants, &gltf->scene->variant_count);
    const ibl_json scene = choose_scene(gltf);
    ibl_gltf_check_expansion(gltf);

    ibl_gltf_load_materials(gltf);
    ibl_gltf_load_meshes(gltf);
    ibl_gltf_load_cameras(gltf);
    ibl_gltf_load_lights(gltf);
    ibl_gltf_load_environment(gltf, &scene);
    ibl_gltf_load_nodes(gltf, &scene);
    ibl_gltf_load_animations(gltf);
}

static ibl_status load_document(ibl_scene_builder *builder, ibl_json root, ibl_span binary_chunk)
{
    ibl_gltf gltf = {
        .builder = builder, .scene = builder->scene, .root = root, .binary_chunk = binary_chunk};
    load_parts(&gltf);
    for (int kind = 0; kind < IBL_GLTF_KIND_COUNT; kind++)
        ibl_free(builder->context, gltf.tables[kind].entries);
    return ibl_json_status(&root);
}

static ibl_status split_glb(ibl_context *context, ibl_span file, ibl_span *text, ibl_span *binary)
{
    ibl_reader reader = ibl_reader_of(file.data, file.size);
    (void)ibl_read_u32(&reader);
    const uint32_t version = ibl_read_u32(&reader), length = ibl_read_u32(&reader);
    if (reader.overrun || length > file.size)
        return ibl_fail(context, IBL_ERROR_MALFORMED, "the GLB file is truncated after %zu bytes",
                        file.size);
    if (version != 2)
        return ibl_fail(context, IBL_ERROR_UNSUPPORTED, "GLB version %u is not supported, only 2",
                        version);
    reader.bytes.size = IBL_MAX(length, reader.position);
    for (int chunk = 0; chunk < 2 && ibl_reader_left(&reader); chunk++) {
        const uint32_t size = ibl_read_u32(&reader), type = ibl_read_u32(&reader);
        const ibl_span bytes = ibl_read_span(&reader, size);
        if (reader.overrun)
            return ibl_fail(context, IBL_ERROR_MALFORMED,
                            "GLB chunk %d runs past the end of the file", chunk);
        if (type == (chunk ? GLB_BINARY_CHUNK : GLB_JSON_CHUNK))
            *(chunk ? binary : text) = bytes;
    }
    /* The padding should be spaces, but some writers use zeros. */
    while (text->size && text->data[text->size - 1] == 0)
        text->size--;
    return text->size ? IBL_OK
                      : ibl_fail(context, IBL_ERROR_MALFORMED, "the first GLB chunk is not JSON");
}

static ibl_status load_gltf(ibl_scene_builder *builder)
{
    ibl_context *context = builder->context;
    ibl_span text = {0}, binary = {0};
    if (ibl_json_present(&builder->json))
        return load_document(builder, builder->json, binary);

    ibl_span file = {builder->input->bytes, (size_t)builder->input->size};
    if (!file.data)
        IBL_TRY(ibl_scene_bulk_read(builder, builder->input, file.size, &file.data));
    IBL_TRY(split_glb(context, file, &text, &binary));
    ibl_json_document document;
    ibl_json root;
    const ibl_input chunk = ibl_input_borrow(text.data, text.size);
    IBL_TRY(ibl_json_parse(context, &chunk, &document, &root));
    const ibl_status status = load_document(builder, root, binary);
    ibl_json_free(&document);
    return status;
}

static bool is_gltf(const ibl_scene_builder *builder)
{
    const ibl_json *json = &builder->json;
    if (!ibl_json_present(json))
        return memcmp(builder->head, GLB_MAGIC, 4) == 0;
    /* A .sog's meta.json has an "asset" too. */
    return ibl_json_has(json, "accessors") ||
           (ibl_json_has(json, "asset") && !ibl_json_has(json, "means"));
}

const ibl_scene_format ibl_gltf_format = {"glTF", is_gltf, load_gltf};
