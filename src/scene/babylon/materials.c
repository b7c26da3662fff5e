/* Which material a sub-mesh has, and the copies of it that meshes' own settings call for. */
#include "scene/babylon/babylon.h"

static ibl_status add_to_index(ibl_babylon *loader, const char *key, ibl_babylon_material **items,
                               size_t *count)
{
    const ibl_json *list = ibl_babylon_keep(loader, &loader->root, key);
    *count = list ? ibl_json_count(list) : 0;
    *items = list ? ibl_scene_scratch(loader->builder, *count, sizeof **items) : NULL;
    if (!*items)
        return IBL_ERROR_MEMORY;
    IBL_JSON_EACH (item, list) {
        (*items)[item.index].json = item;
        IBL_TRY(ibl_babylon_index_add(loader, &loader->materials, &item, &(*items)[item.index]));
    }
    return ibl_json_status(list);
}

static ibl_status find_parts(ibl_babylon *loader, ibl_babylon_material *multi)
{
    const bool has_numbers = ibl_babylon_has_items(&multi->json, "materialsUniqueIds");
    const ibl_json ids =
        ibl_json_get(&multi->json, has_numbers ? "materialsUniqueIds" : "materials");
    multi->part_count = ibl_json_count(&ids);
    if (!(multi->parts = ibl_scene_scratch(loader->builder, multi->part_count, sizeof(void *))))
        return IBL_ERROR_MEMORY;
    IBL_JSON_EACH (id, &ids)
        multi->parts[id.index] = ibl_babylon_find(&loader->materials, &id, NULL);
    return ibl_json_status(&ids);
}

ibl_status ibl_babylon_index_materials(ibl_babylon *loader)
{
    ibl_babylon_material *multis, *singles;
    size_t multi_count, single_count;
    IBL_TRY(add_to_index(loader, "multiMaterials", &multis, &multi_count));
    IBL_TRY(add_to_index(loader, "materials", &singles, &single_count));
    ibl_babylon_index_sort(&loader->materials);
    for (size_t i = 0; i < multi_count; i++)
        IBL_TRY(find_parts(loader, &multis[i]));
    if (!(loader->default_material = ibl_scene_scratch(loader->builder, 1, sizeof *singles)))
        return IBL_ERROR_MEMORY;
    loader->default_material->json.document = loader->root.document;
    return IBL_OK;
}

ibl_babylon_material *ibl_babylon_material_of(const ibl_babylon *loader, const ibl_json *mesh,
                                              uint32_t index)
{
    ibl_babylon_material *found = ibl_babylon_find(&loader->materials, mesh, "materialUniqueId");
    if (!found)
        found = ibl_babylon_find(&loader->materials, mesh, "materialId");
    if (found && found->parts)
        found = index < found->part_count ? found->parts[index] : NULL;
    return found && !found->parts ? found : loader->default_material;
}

static ibl_status load_plain(ibl_babylon *loader, ibl_babylon_material *source)
{
    const char *name =
        ibl_json_present(&source->json) ? ibl_babylon_text(&source->json, "name") : "default";
    ibl_material *material = ibl_scene_add_material(loader->builder, name);
    if (!(source->variants[0][0] = material))
        return IBL_ERROR_MEMORY;
    IBL_TRY(ibl_babylon_read_surface(loader, source, material));
    return ibl_babylon_read_extras(loader, &source->json, &material->extras);
}

static ibl_status make_variant(ibl_babylon *loader, const ibl_babylon_material *source,
                               ibl_babylon_usage usage, const ibl_material **made)
{
    const ibl_material *plain = source->variants[0][0];
    ibl_material *material = ibl_scene_add_material(loader->builder, NULL);
    if (!(*made = material))
        return IBL_ERROR_MEMORY;
    const uint32_t index = material->index;
    *material = *plain;
    material->index = index;
    material->base_color[3] *= IBL_MIN(usage.visibility, 1);
    if ((usage.has_vertex_alpha || usage.visibility < 1) &&
        !ibl_json_has(&source->json, "transparencyMode"))
        material->alpha_mode = IBL_ALPHA_BLEND;
    if (!usage.has_tangents)
        return IBL_OK;
    ibl_material_map bump = *plain->maps[IBL_MAP_NORMAL];
    for (int axis = 0; axis < 2; axis++) {
        bump.scale[axis] = 2 * source->bump_with_tangents;
        bump.bias[axis] = -source->bump_with_tangents;
    }
    material->maps[IBL_MAP_NORMAL] = ibl_scene_copy(loader->builder, &bump, sizeof bump);
    return material->maps[IBL_MAP_NORMAL] ? IBL_OK : IBL_ERROR_MEMORY;
}

ibl_status ibl_babylon_use_material(ibl_babylon *loader, ibl_babylon_material *source,
                                    ibl_babylon_usage usage, const ibl_material **material)
{
    if (!source->variants[0][0])
        IBL_TRY(load_plain(loader, source));
    usage.has_tangents &= source->variants[0][0]->maps[IBL_MAP_NORMAL] != NULL;
    if (usage.visibility < 1)
        return make_variant(loader, source, usage, material);
    const ibl_material **variant = &source->variants[usage.has_vertex_alpha][usage.has_tangents];
    if (!*variant)
        IBL_TRY(make_variant(loader, source, usage, variant));
    *material = *variant;
    return IBL_OK;
}
