/* Following glTF's indices, and copying from its document into the scene. */
#include "scene/gltf/gltf.h"

#define MAX_ITEMS ((size_t)1 << 22)

void ibl_gltf_table_fill(ibl_gltf *gltf, ibl_json array, ibl_gltf_table *table)
{
    *table = (ibl_gltf_table){.array = array};
    const size_t count = ibl_json_count(&array);
    if (count > MAX_ITEMS)
        (void)ibl_json_fail(&array, IBL_ERROR_LIMIT, "has %zu items; the limit is %zu", count,
                            MAX_ITEMS);
    if (!count || !ibl_gltf_ok(gltf))
        return;
    table->entries =
        ibl_gltf_allocated(gltf, ibl_alloc(gltf->builder->context, count, sizeof *table->entries));
    if (!table->entries)
        return;
    IBL_JSON_EACH (item, &array) {
        if (item.type != IBL_JSON_OBJECT)
            (void)ibl_json_fail(&item, IBL_ERROR_MALFORMED, "must be an object");
        else
            table->entries[table->count++] = (struct ibl_gltf_entry){item.handle, NULL};
    }
}

ibl_json ibl_gltf_item(const ibl_gltf_table *table, uint32_t index)
{
    ibl_json item = {.document = table->array.document, .parent = &table->array, .index = index};
    if (index < table->count) {
        item.type = IBL_JSON_OBJECT;
        item.handle = table->entries[index].handle;
    }
    return item;
}

uint32_t ibl_gltf_index(const ibl_json *value, const char *key, size_t count, const char *plural)
{
    const ibl_json member = ibl_json_get(value, key);
    if (!ibl_json_present(&member))
        return IBL_GLTF_NONE;
    const uint64_t index = ibl_json_whole(&member, NULL, UINT32_MAX, IBL_GLTF_NONE);
    if (index >= count)
        (void)ibl_json_fail(&member, IBL_ERROR_MALFORMED,
                            "index %llu is out of range: %s has %zu item%s",
                            (unsigned long long)index, plural, count, count == 1 ? "" : "s");
    return ibl_json_status(value) == IBL_OK ? (uint32_t)index : IBL_GLTF_NONE;
}

uint32_t ibl_gltf_table_index(const ibl_gltf_table *table, const ibl_json *value, const char *key)
{
    return ibl_gltf_index(value, key, table->count, table->array.key);
}

void *ibl_gltf_follow(ibl_gltf *gltf, ibl_gltf_kind kind, const ibl_json *value, const char *key,
                      void *(*load)(ibl_gltf *gltf, const ibl_json *item))
{
    const ibl_gltf_table *table = &gltf->tables[kind];
    const uint32_t index = ibl_gltf_table_index(table, value, key);
    if (index == IBL_GLTF_NONE)
        return NULL;
    if (load && !table->entries[index].loaded) {
        const ibl_json item = ibl_gltf_item(table, index);
        table->entries[index].loaded = load(gltf, &item);
    }
    return ibl_gltf_ok(gltf) ? table->entries[index].loaded : NULL;
}

void *ibl_gltf_allocated(ibl_gltf *gltf, const void *block)
{
    if (!block)
        (void)ibl_json_name_failure(&gltf->root, IBL_ERROR_MEMORY);
    return (void *)block;
}

void *ibl_gltf_alloc(ibl_gltf *gltf, size_t count, size_t size)
{
    if (!ibl_gltf_ok(gltf))
        return NULL;
    return ibl_gltf_allocated(gltf, ibl_scene_alloc(gltf->builder, count, size));
}

void *ibl_gltf_alloc_unbacked(ibl_gltf *gltf, size_t count, size_t size)
{
    if (!ibl_gltf_ok(gltf))
        return NULL;
    return ibl_gltf_allocated(gltf, ibl_scene_alloc_raw(gltf->builder, count, size));
}

const char *ibl_gltf_name(const ibl_json *object)
{
    return ibl_json_string(object, "name", "");
}

static const char *keep(ibl_gltf *gltf, const char *text)
{
    return text ? ibl_gltf_allocated(gltf, ibl_scene_copy_text(gltf->builder, text)) : NULL;
}

const char *ibl_gltf_string(ibl_gltf *gltf, const ibl_json *value, const char *key)
{
    return keep(gltf, ibl_json_string(value, key, NULL));
}

const char *ibl_gltf_json_text(ibl_gltf *gltf, const ibl_json *value, const char *key)
{
    const ibl_json member = ibl_json_get(value, key);
    return keep(gltf, ibl_json_text(&member));
}
