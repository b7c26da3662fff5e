/* UsdPreviewSurface and the shaders that feed it, and the main inputs of other surfaces. */
#include "scene/matrix.h"
#include "usd/import.h"

#include <math.h>

#define DEEPEST_CHAIN 16

/* The names of a surface shader's inputs, and its defaults. */
typedef struct surface_kind {
    const char *id; /* a part of it, because MaterialX wraps its ids */
    const char *color, *metallic, *roughness, *normal;
    const char *color_texture, *metallic_texture, *roughness_texture; /* if apart from the above */
    float default_color, default_roughness;
} surface_kind;

static const surface_kind surface_kinds[] = {
    {"UsdPreviewSurface", "diffuseColor", "metallic", "roughness", "normal", NULL, NULL, NULL,
     0.18f, 0.5f},
    {"standard_surface", "base_color", "metalness", "specular_roughness", "normal", NULL, NULL,
     NULL, 0.8f, 0.2f},
    {"open_pbr_surface", "base_color", "base_metalness", "specular_roughness", "geometry_normal",
     NULL, NULL, NULL, 0.8f, 0.3f},
    {"gltf_pbr", "base_color", "metallic", "roughness", "normal", NULL, NULL, NULL, 1, 1},
    {"realitykit_pbr", "baseColor", "metallic", "roughness", "normal", NULL, NULL, NULL, 0.18f,
     0.5f},
    {"OmniPBR", "diffuse_color_constant", "metallic_constant", "reflection_roughness_constant",
     "normalmap_texture", "diffuse_texture", "metallic_texture", "reflectionroughness_texture",
     0.2f, 0.5f},
};
static const surface_kind *const preview_surface = &surface_kinds[0];

typedef struct reading {
    ibl_usd_importer *importer;
    ibl_usd_material *material;
    const ibl_usd_object *surface;
} reading;

static bool is_a(const ibl_usd_object *shader, const char *id)
{
    return strstr(ibl_usd_text(shader, "id", ""), id) != NULL;
}

static const ibl_usd_object *source_of(const ibl_usd_object *shader, const char *input)
{
    return ibl_usd_link(shader, input, 0, IBL_USD_SHADER);
}

/* NULL unless the shader reads one. */
static const char *primvar_of(const ibl_usd_object *shader)
{
    return ibl_usd_text(shader, "varname", ibl_usd_text(shader, "geomprop", NULL));
}

static uint32_t uv_set_of(ibl_usd_material *material, const char *name)
{
    uint32_t set = 0;
    while (set < material->uv_count && strcmp(material->uv_names[set], name) != 0)
        set++;
    if (set == material->uv_count && set < IBL_MAX_UV_SETS)
        material->uv_names[material->uv_count++] = name;
    return set % IBL_MAX_UV_SETS;
}

/* Each matrix is of a plane: its third axis is unused. */
static void append_transform(const ibl_usd_object *shader, float matrix[16])
{
    ibl_transform transform = IBL_IDENTITY_TRANSFORM;
    const float half_angle = ibl_usd_float(shader, "rotation", 0) * (float)(IBL_PI / 360);
    transform.rotation[2] = sinf(half_angle);
    transform.rotation[3] = cosf(half_angle);
    (void)ibl_usd_vector(shader, "scale", transform.scale, 2);
    (void)ibl_usd_vector(shader, "translation", transform.translation, 2);
    float step[16];
    ibl_matrix_compose(&transform, step);
    ibl_matrix_multiply(matrix, step, matrix);
}

/* USD's t runs up from the bottom and our v down from the top, so a flip goes on either side. */
static void read_coordinates(ibl_usd_material *material, const ibl_usd_object *texture,
                             const ibl_usd_object *image, ibl_material_map *map)
{
    static const float flip[16] = {[0] = 1, [5] = -1, [10] = 1, [13] = 1, [15] = 1};
    float matrix[16], tiles[2] = {1, 1};
    memcpy(matrix, flip, sizeof matrix);
    (void)ibl_usd_vector(image, "tiles", tiles, 2);
    matrix[0] /= fmaxf(tiles[0], 1);
    matrix[5] /= fmaxf(tiles[1], 1);
    const ibl_usd_object *source = source_of(texture, "st");
    if (!source)
        source = source_of(texture, "texcoord");
    for (int depth = 0; depth < DEEPEST_CHAIN && is_a(source, "UsdTransform2d"); depth++) {
        append_transform(source, matrix);
        source = source_of(source, "in");
    }
    ibl_matrix_multiply(matrix, flip, matrix);
    for (int row = 0; row < 2; row++)
        memcpy(map->transform[row], (float[3]){matrix[row], matrix[4 + row], matrix[12 + row]},
               sizeof map->transform[row]);
    map->uv_set = uv_set_of(material, primvar_of(source) ? primvar_of(source) : "st");
}

static ibl_wrap wrap_of(const ibl_usd_object *texture, const char *input)
{
    if (ibl_usd_text_is(texture, input, "clamp") || ibl_usd_text_is(texture, input, "black"))
        return IBL_WRAP_CLAMP;
    return ibl_usd_text_is(texture, input, "mirror") ? IBL_WRAP_MIRROR : IBL_WRAP_REPEAT;
}

static ibl_channel channel_of(const ibl_usd_object *shader, const char *input)
{
    static const char channels[] = "rgba";
    const char *found = strchr(channels, *ibl_usd_text(shader, input, "r"));
    return found && *found ? (ibl_channel)(found - channels) : IBL_CHANNEL_RED;
}

static void read_sampling(const ibl_usd_object *texture, ibl_map_slot slot, ibl_material_map *map)
{
    map->sampler.wrap_u = wrap_of(texture, "wrapS");
    map->sampler.wrap_v = wrap_of(texture, "wrapT");
    if (ibl_usd_text_is(texture, "sourceColorSpace", "raw"))
        map->srgb = false;
    if (ibl_usd_text_is(texture, "sourceColorSpace", "sRGB") && slot != IBL_MAP_NORMAL)
        map->srgb = true;
    /* A normal map that is not given a signed range was still meant to have one. */
    float bias[4] = {0};
    (void)ibl_usd_vector(texture, "bias", bias, 4);
    if (slot != IBL_MAP_NORMAL || bias[0] != 0 || bias[1] != 0) {
        memcpy(map->bias, bias, sizeof bias);
        (void)ibl_usd_vector(texture, "scale", map->scale, 4);
    }
    if (slot == IBL_MAP_BASE_COLOR) { /* opacity is an input of its own */
        map->scale[3] = 0;
        map->bias[3] = 1;
    }
}

/* Reads an input of `count` channels into a factor and, if it has a texture, a map. */
static ibl_status read_input(const reading *read, const char *input, ibl_map_slot slot,
                             float *factor, uint32_t count)
{
    (void)ibl_usd_vector(read->surface, input, factor, count);
    const ibl_usd_object *source = source_of(read->surface, input);
    if (is_a(source, "normalmap"))
        source = source_of(source, "in");
    const ibl_scene_image *image = NULL;
    ibl_usd_object *file = source ? ibl_usd_link(source, "file", 0, IBL_USD_IMAGE)
                                  : ibl_usd_link(read->surface, input, 0, IBL_USD_IMAGE);
    IBL_TRY(ibl_usd_use_image(read->importer, file, &image));
    const ibl_channel channel = channel_of(read->surface, input);
    float result[4] = {1, 1, 1, 1};
    if (image) {
        ibl_material_map *map =
            ibl_scene_add_map(read->importer->builder, &read->material->model, slot, image);
        if (!map)
            return IBL_ERROR_MEMORY;
        map->channel = channel;
        read_sampling(source, slot, map);
        read_coordinates(read->material, source, file, map);
    } else if (primvar_of(source) && slot == IBL_MAP_BASE_COLOR) {
        read->material->color_name = primvar_of(source);
    } else if (primvar_of(source) && slot == IBL_MAP_OPACITY) {
        read->material->opacity_name = primvar_of(source);
    } else if (!ibl_usd_vector(source, "fallback", result, 4)) {
        return !source || is_a(source, "UsdUVTexture")
                   ? IBL_OK
                   : ibl_scene_warn(read->importer->builder,
                                    "%s: %s comes from a %s, which is not read",
                                    read->surface->name, input, ibl_usd_text(source, "id", ""));
    }
    for (uint32_t k = 0; k < count; k++)
        factor[k] = result[count == 1 ? channel : k];
    return IBL_OK;
}

static ibl_status read_opacity(const reading *read)
{
    ibl_material *model = &read->material->model;
    IBL_TRY(read_input(read, "opacity", IBL_MAP_OPACITY, &model->base_color[3], 1));
    model->alpha_cutoff = ibl_usd_float(read->surface, "opacityThreshold", 0);
    if (model->alpha_cutoff > 0)
        model->alpha_mode = IBL_ALPHA_MASK;
    else if (model->base_color[3] < 1 || model->maps[IBL_MAP_OPACITY])
        model->alpha_mode = IBL_ALPHA_BLEND;
    return IBL_OK;
}

/* There specularColor is the reflectance at normal incidence; here it multiplies the ior's. */
static ibl_status read_specular_workflow(const reading *read)
{
    ibl_material *model = &read->material->model;
    model->metallic = 0;
    model->maps[IBL_MAP_METALLIC] = NULL;
    model->ior = 1.5f;
    memset(model->specular_color, 0, sizeof model->specular_color);
    IBL_TRY(read_input(read, "specularColor", IBL_MAP_SPECULAR_COLOR, model->specular_color, 3));
    for (int k = 0; k < 3; k++)
        model->specular_color[k] /= 0.04f;
    return IBL_OK;
}

static ibl_status read_preview_extras(const reading *read)
{
    ibl_material *model = &read->material->model;
    IBL_TRY(read_input(read, "emissiveColor", IBL_MAP_EMISSIVE, model->emissive, 3));
    IBL_TRY(read_input(read, "occlusion", IBL_MAP_OCCLUSION, NULL, 0));
    IBL_TRY(read_input(read, "clearcoat", IBL_MAP_CLEARCOAT, &model->clearcoat, 1));
    IBL_TRY(read_input(read, "clearcoatRoughness", IBL_MAP_CLEARCOAT_ROUGHNESS,
                       &model->clearcoat_roughness, 1));
    model->ior = fmaxf(ibl_usd_float(read->surface, "ior", model->ior), 1);
    if (ibl_usd_float(read->surface, "useSpecularWorkflow", 0) != 0)
        IBL_TRY(read_specular_workflow(read));
    return read_opacity(read);
}

static ibl_status read_surface(const reading *read, const surface_kind *kind)
{
    ibl_material *model = &read->material->model;
    read->material->color_name = read->material->opacity_name = NULL;
    model->base_color[0] = model->base_color[1] = model->base_color[2] = kind->default_color;
    model->roughness = kind->default_roughness;
    IBL_TRY(read_input(read, kind->color, IBL_MAP_BASE_COLOR, model->base_color, 3));
    IBL_TRY(read_input(read, kind->metallic, IBL_MAP_METALLIC, &model->metallic, 1));
    IBL_TRY(read_input(read, kind->roughness, IBL_MAP_ROUGHNESS, &model->roughness, 1));
    IBL_TRY(read_input(read, kind->normal, IBL_MAP_NORMAL, NULL, 0));
    if (kind->color_texture) {
        IBL_TRY(read_input(read, kind->color_texture, IBL_MAP_BASE_COLOR, model->base_color, 3));
        IBL_TRY(read_input(read, kind->metallic_texture, IBL_MAP_METALLIC, &model->metallic, 1));
        IBL_TRY(read_input(read, kind->roughness_texture, IBL_MAP_ROUGHNESS, &model->roughness, 1));
    }
    return kind == preview_surface ? read_preview_extras(read) : IBL_OK;
}

ibl_status ibl_usd_use_material(ibl_usd_importer *importer, ibl_usd_object *object,
                                ibl_usd_material **material)
{
    *material = object ? object->made : importer->unbound;
    if (*material)
        return IBL_OK;
    const ibl_usd_material displayed = {
        .model = {.name = object ? ibl_usd_short_name(object) : "displayColor",
                  .base_color = {1, 1, 1, 1},
                  .roughness = 0.5f,
                  .ior = 1.5f,
                  .specular = 1,
                  .specular_color = {1, 1, 1},
                  .clearcoat_roughness = 0.01f},
        .color_name = "displayColor",
        .opacity_name = "displayOpacity"};
    *material = ibl_scene_copy(importer->builder, &displayed, sizeof displayed);
    if (!*material)
        return IBL_ERROR_MEMORY;
    if (!object) {
        importer->unbound = *material;
        return IBL_OK;
    }
    object->made = *material;
    const reading read = {importer, *material, source_of(object, "surface")};
    for (size_t i = 0; i < IBL_COUNT(surface_kinds); i++)
        if (is_a(read.surface, surface_kinds[i].id))
            return read_surface(&read, &surface_kinds[i]);
    return ibl_scene_warn(importer->builder,
                          "%s has no UsdPreviewSurface, so displayColor is shown", object->name);
}

const ibl_material *ibl_usd_material_variant(ibl_usd_importer *importer, ibl_usd_material *material,
                                             bool double_sided, bool translucent)
{
    const ibl_material **variant = &material->variants[double_sided][translucent];
    ibl_material *added = *variant ? NULL : ibl_scene_add_material(importer->builder, NULL);
    if (added) {
        material->model.index = added->index;
        *added = material->model;
        added->double_sided = double_sided;
        if (translucent && added->alpha_mode == IBL_ALPHA_OPAQUE)
            added->alpha_mode = IBL_ALPHA_BLEND;
        *variant = added;
    }
    return *variant;
}
