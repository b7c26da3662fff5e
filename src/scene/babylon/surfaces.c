/* The colours and maps of Babylon's standard material and its three PBR materials. */
#include "scene/babylon/babylon.h"

#include <cglm/vec3.h>
#include <string.h>

enum { OPAQUE, ALPHA_TEST, ALPHA_BLEND, ALPHA_TEST_AND_BLEND }; /* "transparencyMode" */
/* Reflects everything head-on, so that the specular colour alone decides how much. */
#define MIRROR_IOR 1e4f

typedef struct surface {
    ibl_babylon *loader;
    const ibl_json *json;
    ibl_material *material;
    /* Of the last call to add_map. */
    ibl_json texture;
    ibl_material_map *map;
    float level;
} surface;

static bool is_standard(const surface *s)
{
    return s->material->shading == IBL_SHADING_BLINN_PHONG;
}

static bool flag(const surface *s, const char *key, bool fallback)
{
    return ibl_babylon_flag(s->json, key, fallback);
}

/* The standard material's colours are sRGB-encoded; the others' are linear. */
static float linear(const surface *s, float stored)
{
    return is_standard(s) ? ibl_babylon_linear(stored) : stored;
}

static void read_color(const surface *s, const char *key, float fallback, float color[3])
{
    glm_vec3_fill(color, fallback);
    ibl_babylon_vector(s->json, key, color, 3);
    for (int c = 0; c < 3; c++)
        color[c] = linear(s, color[c]);
}

static ibl_status add_map(surface *s, const char *key, ibl_map_slot slot)
{
    s->texture = ibl_json_get(s->json, key);
    s->level = ibl_json_float(&s->texture, "level", 1);
    IBL_TRY(ibl_babylon_load_map(s->loader, &s->texture, s->material, slot, &s->map));
    if (s->map && !is_standard(s))
        s->map->srgb &= ibl_babylon_flag(&s->texture, "gammaSpace", true);
    return IBL_OK;
}

static ibl_status add_color_map(surface *s, const char *key, ibl_map_slot slot)
{
    IBL_TRY(add_map(s, key, slot));
    if (s->map)
        glm_vec3_fill(s->map->scale, linear(s, s->level));
    return IBL_OK;
}

/* Its value is texel * scale + bias. */
static ibl_status add_scalar_map(surface *s, const char *key, ibl_map_slot slot,
                                 ibl_channel channel, float scale, float bias)
{
    IBL_TRY(add_map(s, key, slot));
    for (int c = 0; s->map && c < 4; c++) {
        s->map->channel = channel;
        s->map->scale[c] = scale;
        s->map->bias[c] = bias;
    }
    return IBL_OK;
}

/* Without tangents Babylon makes axes from the texture's transformed coordinates, and they point
 * backwards in a left-handed scene. */
static ibl_status add_bump_map(surface *s, const char *key, ibl_map_slot slot)
{
    IBL_TRY(add_map(s, key, slot));
    const char *const inverts[] = {"invertNormalMapX", "invertNormalMapY"};
    /* Our transform also holds the flip of the image's rows, which leaves the axes alone. */
    const bool is_flipped[] = {false, !ibl_babylon_flag(&s->texture, "invertY", true)};
    for (int axis = 0; s->map && axis < 2; axis++) {
        const bool is_inverted = flag(s, inverts[axis], false) != is_flipped[axis];
        const float strength = s->level * (is_inverted ? -s->loader->z_sign : s->loader->z_sign);
        s->map->scale[axis] *= strength;
        s->map->bias[axis] *= strength;
    }
    return IBL_OK;
}

/* The base colour's map, the opacity map, and how alpha is used. */
static ibl_status read_base_maps(surface *s, const char *key, bool blends_by_texture)
{
    ibl_material *material = s->material;
    const ibl_json opacity = ibl_json_get(s->json, "opacityTexture");
    const bool is_grey = ibl_babylon_flag(&opacity, "getAlphaFromRGB", false);
    IBL_TRY(add_scalar_map(s, "opacityTexture", IBL_MAP_OPACITY,
                           is_grey ? IBL_CHANNEL_LUMINANCE : IBL_CHANNEL_ALPHA,
                           ibl_json_float(&opacity, "level", 1), 0));
    IBL_TRY(add_color_map(s, key, IBL_MAP_BASE_COLOR));
    const bool has_alpha = s->map && ibl_babylon_flag(&s->texture, "hasAlpha", false);
    if (s->map && !has_alpha) {
        s->map->scale[3] = 0;
        s->map->bias[3] = 1;
    }
    material->base_color[3] = glm_clamp_zo(ibl_json_float(s->json, "alpha", 1));
    material->alpha_cutoff = ibl_json_float(s->json, "alphaCutOff", 0.4f);
    const bool blends = material->base_color[3] < 1 || material->maps[IBL_MAP_OPACITY] ||
                        (has_alpha && blends_by_texture);
    const int mode = ibl_babylon_mode(s->json, "transparencyMode",
                                      blends      ? ALPHA_BLEND
                                      : has_alpha ? ALPHA_TEST
                                                  : OPAQUE);
    material->alpha_mode = mode == OPAQUE       ? IBL_ALPHA_OPAQUE
                           : mode == ALPHA_TEST ? IBL_ALPHA_MASK
                                                : IBL_ALPHA_BLEND;
    return IBL_OK;
}

/* The texture is added to the colour, while both are encoded. */
static ibl_status read_standard_emission(surface *s)
{
    ibl_material *material = s->material;
    vec3 stored = {0};
    ibl_babylon_vector(s->json, "emissive", stored, 3);
    IBL_TRY(add_map(s, "emissiveTexture", IBL_MAP_EMISSIVE));
    material->emissive_is_added = flag(s, "useEmissiveAsIllumination", false);
    const bool is_linked =
        !material->emissive_is_added && flag(s, "linkEmissiveWithDiffuse", false);
    for (int c = 0; c < 3; c++) {
        const float least = ibl_babylon_linear(stored[c]);
        material->emissive[c] = (s->map ? 1 : least) * (is_linked ? material->base_color[c] : 1);
        if (s->map) {
            s->map->bias[c] = least;
            s->map->scale[c] = ibl_babylon_linear(stored[c] + s->level) - least;
        }
    }
    return IBL_OK;
}

static ibl_status read_standard_reflection(surface *s)
{
    const ibl_json texture = ibl_json_get(s->json, "reflectionTexture");
    if (ibl_babylon_is_environment(&texture))
        return ibl_babylon_load_reflection(s->loader, &texture, &s->material->reflection);
    IBL_TRY(add_color_map(s, "reflectionTexture", IBL_MAP_REFLECTION));
    if (!s->map)
        return IBL_OK;
    /* A sphere map takes no other transform. */
    const bool is_flipped = !ibl_babylon_flag(&texture, "invertY", true);
    const float transform[2][3] = {{1, 0, 0}, {0, is_flipped ? -1 : 1, is_flipped}};
    memcpy(s->map->transform, transform, sizeof transform);
    return IBL_OK;
}

static ibl_status warn_of_fresnel(const surface *s)
{
    const char *const keys[] = {"diffuseFresnelParameters", "opacityFresnelParameters",
                                "reflectionFresnelParameters", "emissiveFresnelParameters"};
    for (size_t i = 0; i < IBL_COUNT(keys); i++) {
        const ibl_json fresnel = ibl_json_get(s->json, keys[i]);
        if (ibl_json_present(&fresnel) && ibl_babylon_flag(&fresnel, "isEnabled", true))
            IBL_TRY(ibl_scene_warn(s->loader->builder, "materials' %s are left out", keys[i]));
    }
    return IBL_OK;
}

static ibl_status read_standard(surface *s)
{
    ibl_material *material = s->material;
    material->shading = IBL_SHADING_BLINN_PHONG;
    material->metallic = 0;
    read_color(s, "diffuse", 1, material->base_color);
    read_color(s, "specular", 1, material->specular_color);
    read_color(s, "ambient", 0, material->ambient_color);
    material->specular_power = ibl_json_float(s->json, "specularPower", 64);
    IBL_TRY(read_base_maps(s, "diffuseTexture", flag(s, "useAlphaFromDiffuseTexture", false)));
    IBL_TRY(add_color_map(s, "ambientTexture", IBL_MAP_AMBIENT));
    IBL_TRY(add_map(s, "specularTexture", IBL_MAP_SPECULAR_COLOR));
    if (s->map) /* it takes the colour's place */
        glm_vec3_one(material->specular_color);
    IBL_TRY(read_standard_emission(s));
    IBL_TRY(read_standard_reflection(s));
    if (flag(s, "disableLighting", false)) {
        glm_vec3_zero(material->base_color);
        glm_vec3_zero(material->specular_color);
    }
    return warn_of_fresnel(s);
}

static ibl_status read_metallic(surface *s, const char *key, bool is_packed_as_in_gltf)
{
    s->material->metallic = ibl_json_float(s->json, "metallic", 1);
    s->material->roughness = ibl_json_float(s->json, "roughness", 1);
    const bool is_blue =
        is_packed_as_in_gltf || flag(s, "useMetallnessFromMetallicTextureBlue", false);
    IBL_TRY(add_scalar_map(s, key, IBL_MAP_METALLIC, is_blue ? IBL_CHANNEL_BLUE : IBL_CHANNEL_RED,
                           1, 0));
    if (!s->map)
        return IBL_OK;
    /* Other channels of the one texture. */
    const bool is_alpha =
        !is_packed_as_in_gltf && flag(s, "useRoughnessFromMetallicTextureAlpha", true);
    const struct {
        bool is_used;
        ibl_map_slot slot;
        ibl_channel channel;
    } others[] = {
        {is_packed_as_in_gltf || is_alpha || flag(s, "useRoughnessFromMetallicTextureGreen", false),
         IBL_MAP_ROUGHNESS, is_alpha ? IBL_CHANNEL_ALPHA : IBL_CHANNEL_GREEN},
        {flag(s, "useAmbientOcclusionFromMetallicTextureRed", false), IBL_MAP_OCCLUSION,
         IBL_CHANNEL_RED}};
    for (size_t i = 0; i < IBL_COUNT(others); i++)
        if (others[i].is_used)
            IBL_TRY(add_scalar_map(s, key, others[i].slot, others[i].channel, 1, 0));
    return IBL_OK;
}

static ibl_status read_specular(surface *s, const char *color_key, const char *gloss_key,
                                const char *texture_key, bool alpha_is_gloss)
{
    ibl_material *material = s->material;
    const float gloss = ibl_json_float(s->json, gloss_key, 1);
    material->metallic = 0;
    material->ior = MIRROR_IOR;
    material->roughness = 1 - gloss;
    read_color(s, color_key, 1, material->specular_color);
    IBL_TRY(add_color_map(s, texture_key, IBL_MAP_SPECULAR_COLOR));
    if (!s->map || !alpha_is_gloss)
        return IBL_OK;
    material->roughness = 1;
    return add_scalar_map(s, texture_key, IBL_MAP_ROUGHNESS, IBL_CHANNEL_ALPHA, -gloss, 1);
}

/* Newer files keep these under "plugins". */
static ibl_json layer_of(const surface *s, const ibl_json *plugins, const char *key,
                         const char *plugin_key)
{
    return ibl_json_has(plugins, plugin_key) ? ibl_json_get(plugins, plugin_key)
                                             : ibl_json_get(s->json, key);
}

static ibl_status read_layers(const surface *s)
{
    ibl_material *material = s->material;
    const ibl_json plugins = ibl_json_get(s->json, "plugins");
    const ibl_json coat = layer_of(s, &plugins, "clearCoat", "PBRClearCoatConfiguration");
    const ibl_json sheen = layer_of(s, &plugins, "sheen", "PBRSheenConfiguration");
    surface layer = {s->loader, &coat, .material = material};
    if (flag(&layer, "isEnabled", false)) {
        material->clearcoat = ibl_json_float(&coat, "intensity", 1);
        material->clearcoat_roughness = ibl_json_float(&coat, "roughness", 0);
        IBL_TRY(add_map(&layer, "texture", IBL_MAP_CLEARCOAT));
        const bool is_shared = flag(&layer, "useRoughnessFromMainTexture", true);
        IBL_TRY(add_scalar_map(&layer, is_shared ? "texture" : "textureRoughness",
                               IBL_MAP_CLEARCOAT_ROUGHNESS, IBL_CHANNEL_GREEN, 1, 0));
        IBL_TRY(add_bump_map(&layer, "bumpTexture", IBL_MAP_CLEARCOAT_NORMAL));
    }
    layer.json = &sheen;
    if (!flag(&layer, "isEnabled", false))
        return IBL_OK;
    read_color(&layer, "color", 1, material->sheen_color);
    const float intensity = ibl_json_float(&sheen, "intensity", 1);
    glm_vec3_scale(material->sheen_color, intensity, material->sheen_color);
    material->sheen_roughness = ibl_json_float(&sheen, "roughness", material->roughness);
    return add_color_map(&layer, "texture", IBL_MAP_SHEEN_COLOR);
}

static ibl_status read_pbr_extras(surface *s, const char *occlusion_key, const char *strength_key,
                                  const char *environment_key)
{
    ibl_material *material = s->material;
    read_color(s, "emissive", 0, material->emissive);
    const float intensity = ibl_json_float(s->json, "emissiveIntensity", 1);
    glm_vec3_scale(material->emissive, intensity, material->emissive);
    IBL_TRY(add_color_map(s, "emissiveTexture", IBL_MAP_EMISSIVE));
    const float strength = ibl_json_float(s->json, strength_key, 1);
    IBL_TRY(add_scalar_map(s, occlusion_key, IBL_MAP_OCCLUSION, IBL_CHANNEL_RED, strength,
                           1 - strength));
    if (flag(s, "unlit", false))
        material->shading = IBL_SHADING_UNLIT;
    const ibl_json environment = ibl_json_get(s->json, environment_key);
    if (ibl_babylon_is_environment(&environment))
        IBL_TRY(ibl_babylon_offer_environment(s->loader, &environment, false));
    return read_layers(s);
}

static ibl_status read_full_pbr(surface *s)
{
    ibl_material *material = s->material;
    read_color(s, "albedo", 1, material->base_color);
    IBL_TRY(read_base_maps(s, "albedoTexture", flag(s, "useAlphaFromAlbedoTexture", false)));
    if (ibl_json_has(s->json, "metallic") || ibl_json_has(s->json, "roughness") ||
        ibl_json_has(s->json, "metallicTexture")) {
        IBL_TRY(read_metallic(s, "metallicTexture", false));
        IBL_TRY(add_map(s, "microSurfaceTexture", IBL_MAP_ROUGHNESS));
        material->specular = ibl_json_float(s->json, "metallicF0Factor", 1);
        read_color(s, "metallicReflectanceColor", 1, material->specular_color);
    } else {
        IBL_TRY(read_specular(s, "reflectivity", "microSurface", "reflectivityTexture",
                              flag(s, "useMicroSurfaceFromReflectivityMapAlpha", false)));
    }
    return read_pbr_extras(s, "ambientTexture", "ambientTextureStrength", "reflectionTexture");
}

static ibl_status read_simple_pbr(surface *s, bool is_metallic)
{
    read_color(s, is_metallic ? "baseColor" : "diffuse", 1, s->material->base_color);
    IBL_TRY(read_base_maps(s, is_metallic ? "baseTexture" : "diffuseTexture", true));
    IBL_TRY(is_metallic
                ? read_metallic(s, "metallicRoughnessTexture", true)
                : read_specular(s, "specular", "glossiness", "specularGlossinessTexture", true));
    return read_pbr_extras(s, "occlusionTexture", "occlusionStrength", "environmentTexture");
}

ibl_status ibl_babylon_read_surface(ibl_babylon *loader, ibl_babylon_material *source,
                                    ibl_material *material)
{
    surface s = {loader, &source->json, .material = material};
    const char *type = ibl_babylon_text(s.json, "customType");
    const bool is_metallic = strcmp(type, "BABYLON.PBRMetallicRoughnessMaterial") == 0;
    const bool is_simple =
        is_metallic || strcmp(type, "BABYLON.PBRSpecularGlossinessMaterial") == 0;
    const bool is_pbr = strstr(type, "PBR") != NULL;
    if (*type && !is_pbr && strcmp(type, "BABYLON.StandardMaterial") != 0)
        IBL_TRY(
            ibl_scene_warn(loader->builder, "each %.80s is drawn as a standard material", type));
    IBL_TRY(is_simple ? read_simple_pbr(&s, is_metallic)
            : is_pbr  ? read_full_pbr(&s)
                      : read_standard(&s));
    material->double_sided = !flag(&s, "backFaceCulling", true) || flag(&s, "doubleSided", false);
    IBL_TRY(add_color_map(&s, "lightmapTexture", IBL_MAP_LIGHTMAP));
    material->lightmap_multiplies = flag(&s, "useLightmapAsShadowmap", false);
    IBL_TRY(add_bump_map(&s, is_simple ? "normalTexture" : "bumpTexture", IBL_MAP_NORMAL));
    source->bump_with_tangents = is_pbr ? s.level : 1;
    return IBL_OK;
}
