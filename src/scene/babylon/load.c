/* The .babylon format: recognising it, and what the scene as a whole says. */
#include "scene/babylon/babylon.h"

#include <stdio.h>

static ibl_status read_metadata(ibl_babylon *loader)
{
    ibl_scene_metadata *metadata = &loader->builder->scene->metadata;
    const ibl_json producer = ibl_json_get(&loader->root, "producer");
    if (producer.type == IBL_JSON_OBJECT) {
        char name[256];
        const char *version = ibl_babylon_text(&producer, "version");
        (void)snprintf(name, sizeof name, "%s%s%s", ibl_babylon_text(&producer, "name"),
                       *version ? " " : "", version);
        if (!(metadata->generator = ibl_scene_copy_text(loader->builder, name)))
            return IBL_ERROR_MEMORY;
    }
    return ibl_babylon_read_extras(loader, &loader->root, &metadata->extras);
}

static ibl_status read_clear_color(ibl_babylon *loader)
{
    float color[4] = {0, 0, 0, 1};
    const ibl_json stored = ibl_json_get(&loader->root, "clearColor");
    if (!ibl_babylon_vector(&stored, NULL, color, ibl_json_count(&stored) > 3 ? 4 : 3))
        return ibl_json_status(&stored);
    for (int c = 0; c < 3; c++)
        color[c] = ibl_babylon_linear(color[c]);
    loader->builder->scene->clear_color = ibl_scene_copy(loader->builder, color, sizeof color);
    return loader->builder->scene->clear_color ? IBL_OK : IBL_ERROR_MEMORY;
}

static ibl_status warn_of_effects(ibl_babylon *loader)
{
    if (ibl_babylon_mode(&loader->root, "fogMode", 0) != 0)
        IBL_TRY(ibl_scene_warn(loader->builder, "the fog is left out"));
    const char *const lists[] = {"particleSystems", "lensFlareSystems", "spriteManagers"};
    for (size_t i = 0; i < IBL_COUNT(lists); i++)
        if (ibl_babylon_has_items(&loader->root, lists[i]))
            IBL_TRY(ibl_scene_warn(loader->builder, "the %s are left out", lists[i]));
    return IBL_OK;
}

static ibl_status load_parts(ibl_babylon *loader)
{
    IBL_TRY(read_metadata(loader));
    IBL_TRY(read_clear_color(loader));
    const ibl_json environment = ibl_json_get(&loader->root, "environmentTexture");
    if (environment.type == IBL_JSON_OBJECT || *ibl_babylon_text(&environment, NULL))
        IBL_TRY(ibl_babylon_offer_environment(loader, &environment, false));
    IBL_TRY(ibl_babylon_index_materials(loader));
    IBL_TRY(ibl_babylon_index_geometries(loader));
    IBL_TRY(ibl_babylon_index_skeletons(loader));
    IBL_TRY(ibl_babylon_index_morphs(loader));
    IBL_TRY(ibl_babylon_load_nodes(loader));
    IBL_TRY(ibl_babylon_load_animations(loader));
    IBL_TRY(ibl_babylon_load_ambient_light(loader));
    return warn_of_effects(loader);
}

static ibl_status load_babylon(ibl_scene_builder *builder)
{
    ibl_babylon loader = {.builder = builder, .context = builder->context, .root = builder->json};
    loader.z_sign = ibl_babylon_flag(&loader.root, "useRightHandedSystem", false) ? 1 : -1;
    builder->limits_growth = true;
    ibl_status status = load_parts(&loader);
    /* To the parts, memory that the limit refused looked like memory that had run out. */
    if (ibl_scene_spend(builder, 0) != IBL_OK)
        status = IBL_ERROR_LIMIT;
    builder->limits_growth = false;
    const ibl_babylon_index indices[] = {loader.nodes,     loader.deformers, loader.geometries,
                                         loader.materials, loader.skeletons, loader.morph_managers};
    for (size_t i = 0; i < IBL_COUNT(indices); i++)
        ibl_free(loader.context, indices[i].keys);
    return status;
}

static bool is_babylon(const ibl_scene_builder *builder)
{
    const char *const keys[] = {"meshes",     "transformNodes", "lights",   "cameras",
                                "clearColor", "autoClear",      "producer", "multiMaterials"};
    for (size_t i = 0; i < IBL_COUNT(keys); i++)
        if (ibl_json_has(&builder->json, keys[i]))
            return true;
    return false;
}

const ibl_scene_format ibl_babylon_format = {"Babylon", is_babylon, load_babylon};
