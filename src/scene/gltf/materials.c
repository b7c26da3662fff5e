/* glTF materials, and the textures and samplers that they name. */
#include "scene/gltf/gltf.h"

#include <float.h>
#include <math.h>

enum {
    GL_NEAREST = 9728,
    GL_LINEAR,
    GL_NEAREST_MIPMAP_NEAREST = 9984,
    GL_LINEAR_MIPMAP_NEAREST,
    GL_NEAREST_MIPMAP_LINEAR,
    GL_CLAMP_TO_EDGE = 33071,
    GL_MIRRORED_REPEAT = 33648
};

static ibl_wrap read_wrap(const ibl_json *sampler, const char *key)
{
    const uint64_t code = ibl_json_whole(sampler, key, UINT32_MAX, 0);
    if (code == GL_CLAMP_TO_EDGE)
        return IBL_WRAP_CLAMP;
    return code == GL_MIRRORED_REPEAT ? IBL_WRAP_MIRROR : IBL_WRAP_REPEAT;
}

static ibl_sampler read_sampler(const ibl_json *item)
{
    ibl_sampler sampler = {.wrap_u = read_wrap(item, "wrapS"), .wrap_v = read_wrap(item, "wrapT")};
    if (ibl_json_whole(item, "magFilter", UINT32_MAX, 0) == GL_NEAREST)
        sampler.magnify = IBL_SAMPLING_NEAREST;
    const uint64_t code = ibl_json_whole(item, "minFilter", UINT32_MAX, 0);
    if (code == GL_NEAREST || code == GL_NEAREST_MIPMAP_NEAREST || code == GL_NEAREST_MIPMAP_LINEAR)
        sampler.minify = IBL_SAMPLING_NEAREST;
    if (code == GL_NEAREST || code == GL_LINEAR)
        sampler.mip = IBL_SAMPLING_NONE;
    if (code == GL_NEAREST_MIPMAP_NEAREST || code == GL_LINEAR_MIPMAP_NEAREST)
        sampler.mip = IBL_SAMPLING_NEAREST;
    return sampler;
}

static const ibl_scene_image *read_source(ibl_gltf *gltf, const ibl_json *texture)
{
    const ibl_json extensions = ibl_json_get(texture, "extensions");
    const ibl_json webp = ibl_json_get(&extensions, "EXT_texture_webp");
    const ibl_json basis = ibl_json_get(&extensions, "KHR_texture_basisu");
    const ibl_json *holder = texture;
    if (ibl_json_has(&basis, "source"))
        holder = &basis;
    else if (ibl_json_has(&webp, "source"))
        holder = &webp;
    return ibl_gltf_image_at(gltf, holder, "source");
}

static void read_uv_mapping(const ibl_json *info, ibl_material_map *map)
{
    IBL_GLTF_EXTENSION(transform, info, "KHR_texture_transform");
    const ibl_json *set_holder = ibl_json_has(&transform, "texCoord") ? &transform : info;
    map->uv_set = (uint32_t)ibl_json_whole(set_holder, "texCoord", IBL_MAX_UV_SETS - 1, 0);
    float offset[2] = {0, 0}, scale[2] = {1, 1};
    (void)ibl_json_floats(&transform, "offset", offset, 2);
    (void)ibl_json_floats(&transform, "scale", scale, 2);
    const float angle = ibl_json_float(&transform, "rotation", 0);
    const float rotation[2][2] = {{cosf(angle), sinf(angle)}, {-sinf(angle), cosf(angle)}};
    for (int row = 0; row < 2; row++) {
        map->transform[row][0] = rotation[row][0] * scale[0];
        map->transform[row][1] = rotation[row][1] * scale[1];
        map->transform[row][2] = offset[row];
    }
}

static void read_strength(const ibl_json *info, ibl_map_slot slot, ibl_material_map *map)
{
    if (slot == IBL_MAP_OCCLUSION) {
        map->scale[0] = ibl_json_float(info, "strength", 1);
        map->bias[0] = 1 - map->scale[0];
    } else if (slot == IBL_MAP_NORMAL || slot == IBL_MAP_CLEARCOAT_NORMAL) {
        const float scale = ibl_json_float(info, "scale", 1);
        map->scale[0] = map->scale[1] = 2 * scale;
        map->bias[0] = map->bias[1] = -scale;
    }
}

static void read_map(ibl_gltf *gltf, const ibl_json *holder, const char *key,
                     ibl_material *material, ibl_map_slot slot)
{
    static const ibl_channel channels[IBL_MAP_COUNT] = {
        [IBL_MAP_METALLIC] = IBL_CHANNEL_BLUE,
        [IBL_MAP_ROUGHNESS] = IBL_CHANNEL_GREEN,
        [IBL_MAP_SPECULAR] = IBL_CHANNEL_ALPHA,
        [IBL_MAP_SHEEN_ROUGHNESS] = IBL_CHANNEL_ALPHA,
        [IBL_MAP_CLEARCOAT_ROUGHNESS] = IBL_CHANNEL_GREEN};
    const ibl_json info = ibl_json_get(holder, key);
    if (!ibl_json_present(&info))
        return;
    const ibl_gltf_table *textures = &gltf->tables[IBL_GLTF_TEXTURES];
    const ibl_json index = ibl_json_require(&info, "index");
    const ibl_json texture = ibl_gltf_item(textures, ibl_gltf_table_index(textures, &index, NULL));
    const ibl_scene_image *image = read_source(gltf, &texture);
    if (!image) {
        if (ibl_gltf_ok(gltf))
            (void)ibl_json_name_failure(
                &texture,
                ibl_scene_warn(gltf->builder, "textures[%zu] has no image that can be read",
                               texture.index));
        return;
    }
    ibl_material_map *map =
        ibl_gltf_allocated(gltf, ibl_scene_add_map(gltf->builder, material, slot, image));
    if (!map)
        return;
    const ibl_gltf_table *samplers = &gltf->tables[IBL_GLTF_SAMPLERS];
    const ibl_json sampler =
        ibl_gltf_item(samplers, ibl_gltf_table_index(samplers, &texture, "sampler"));
    map->sampler = read_sampler(&sampler);
    map->channel = channels[slot];
    read_uv_mapping(&info, map);
    read_strength(&info, slot, map);
}

static float read_fraction(const ibl_json *object, const char *key, float fallback)
{
    return fminf(fmaxf(ibl_json_float(object, key, fallback), 0), 1);
}

static void read_color(const ibl_json *object, const char *key, float *color, size_t count)
{
    (void)ibl_json_floats(object, key, color, count);
    for (size_t i = 0; i < count; i++)
        color[i] = fmaxf(color[i], 0);
}

static void read_core(ibl_gltf *gltf, const ibl_json *item, ibl_material *material)
{
    static const char *const alpha_modes[] = {"OPAQUE", "MASK", "BLEND", NULL};
    material->alpha_mode = (ibl_alpha_mode)ibl_json_choice(item, "alphaMode", alpha_modes, 0);
    material->alpha_cutoff = ibl_json_float(item, "alphaCutoff", 0.5f);
    material->double_sided = ibl_json_bool(item, "doubleSided", false);
    read_color(item, "emissiveFactor", material->emissive, 3);
    read_map(gltf, item, "normalTexture", material, IBL_MAP_NORMAL);
    read_map(gltf, item, "occlusionTexture", material, IBL_MAP_OCCLUSION);
    read_map(gltf, item, "emissiveTexture", material, IBL_MAP_EMISSIVE);

    const ibl_json pbr = ibl_json_get(item, "pbrMetallicRoughness");
    read_color(&pbr, "baseColorFactor", material->base_color, 4);
    material->metallic = read_fraction(&pbr, "metallicFactor", 1);
    material->roughness = read_fraction(&pbr, "roughnessFactor", 1);
    read_map(gltf, &pbr, "baseColorTexture", material, IBL_MAP_BASE_COLOR);
    read_map(gltf, &pbr, "metallicRoughnessTexture", material, IBL_MAP_METALLIC);
    read_map(gltf, &pbr, "metallicRoughnessTexture", material, IBL_MAP_ROUGHNESS);
}

static void read_extensions(ibl_gltf *gltf, const ibl_json *extensions, ibl_material *material)
{
    if (ibl_json_has(extensions, "KHR_materials_unlit"))
        material->shading = IBL_SHADING_UNLIT;

    const ibl_json emissive = ibl_json_get(extensions, "KHR_materials_emissive_strength");
    const float strength = fmaxf(ibl_json_float(&emissive, "emissiveStrength", 1), 0);
    for (int c = 0; c < 3; c++)
        material->emissive[c] = fminf(material->emissive[c] * strength, FLT_MAX);

    const ibl_json ior = ibl_json_get(extensions, "KHR_materials_ior");
    material->ior = fmaxf(ibl_json_float(&ior, "ior", 1.5f), 0);

    const ibl_json specular = ibl_json_get(extensions, "KHR_materials_specular");
    material->specular = read_fraction(&specular, "specularFactor", 1);
    read_color(&specular, "specularColorFactor", material->specular_color, 3);
    read_map(gltf, &specular, "specularTexture", material, IBL_MAP_SPECULAR);
    read_map(gltf, &specular, "specularColorTexture", material, IBL_MAP_SPECULAR_COLOR);

    const ibl_json sheen = ibl_json_get(extensions, "KHR_materials_sheen");
    read_color(&sheen, "sheenColorFactor", material->sheen_color, 3);
    material->sheen_roughness = read_fraction(&sheen, "sheenRoughnessFactor", 0);
    read_map(gltf, &sheen, "sheenColorTexture", material, IBL_MAP_SHEEN_COLOR);
    read_map(gltf, &sheen, "sheenRoughnessTexture", material, IBL_MAP_SHEEN_ROUGHNESS);

    const ibl_json coat = ibl_json_get(extensions, "KHR_materials_clearcoat");
    material->clearcoat = read_fraction(&coat, "clearcoatFactor", 0);
    material->clearcoat_roughness = read_fraction(&coat, "clearcoatRoughnessFactor", 0);
    read_map(gltf, &coat, "clearcoatTexture", material, IBL_MAP_CLEARCOAT);
    read_map(gltf, &coat, "clearcoatRoughnessTexture", material, IBL_MAP_CLEARCOAT_ROUGHNESS);
    read_map(gltf, &coat, "clearcoatNormalTexture", material, IBL_MAP_CLEARCOAT_NORMAL);
}

void ibl_gltf_load_materials(ibl_gltf *gltf)
{
    ibl_gltf_table *materials = &gltf->tables[IBL_GLTF_MATERIALS];
    IBL_JSON_EACH (item, &materials->array) {
        ibl_material *material =
            ibl_gltf_allocated(gltf, ibl_scene_add_material(gltf->builder, ibl_gltf_name(&item)));
        if (!material)
            return;
        materials->entries[item.index].loaded = material;
        material->extras = ibl_gltf_json_text(gltf, &item, "extras");
        read_core(gltf, &item, material);
        const ibl_json extensions = ibl_json_get(&item, "extensions");
        read_extensions(gltf, &extensions, material);
    }
}
