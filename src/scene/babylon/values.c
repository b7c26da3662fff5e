/* Reading single values, and finding objects by their ids. */
#include "pixel/scalar.h"
#include "scene/babylon/babylon.h"
#include "scene/matrix.h"

#include <cglm/quat.h>
#include <stdlib.h>
#include <string.h>

#define BRIGHTEST_ENCODED 1e4f /* keeps decoded values, and their products, finite */

const ibl_json *ibl_babylon_keep(ibl_babylon *loader, const ibl_json *object, const char *key)
{
    ibl_json *kept = ibl_scene_scratch(loader->builder, 1, sizeof *kept);
    if (kept)
        *kept = ibl_json_get(object, key);
    return kept;
}

bool ibl_babylon_flag(const ibl_json *object, const char *key, bool fallback)
{
    const ibl_json member = ibl_json_get(object, key);
    if (member.type == IBL_JSON_NUMBER)
        return ibl_json_handle_number(member.handle) != 0;
    return ibl_json_bool(&member, NULL, fallback);
}

int ibl_babylon_mode(const ibl_json *object, const char *key, int fallback)
{
    const ibl_json member = ibl_json_get(object, key);
    const double mode = member.type == IBL_JSON_NUMBER ? ibl_json_handle_number(member.handle) : -1;
    return mode >= 0 && mode < 256 ? (int)mode : fallback;
}

const char *ibl_babylon_text(const ibl_json *object, const char *key)
{
    const ibl_json member = ibl_json_get(object, key);
    return member.type == IBL_JSON_STRING ? ibl_json_handle_string(member.handle) : "";
}

bool ibl_babylon_has_items(const ibl_json *object, const char *key)
{
    const ibl_json member = ibl_json_get(object, key);
    return member.type == IBL_JSON_ARRAY && ibl_json_count(&member) > 0;
}

bool ibl_babylon_vector(const ibl_json *object, const char *key, float *numbers, size_t count)
{
    const ibl_json array = ibl_json_get(object, key);
    /* JavaScript writes a typed array as an object. */
    ibl_json item =
        ibl_json_start(&array, array.type == IBL_JSON_OBJECT ? IBL_JSON_OBJECT : IBL_JSON_ARRAY);
    size_t found = 0;
    while (found < count && ibl_json_next(&item))
        numbers[found++] = ibl_json_float(&item, NULL, 0);
    if (found > 0 && found < count)
        (void)ibl_json_fail(&array, IBL_ERROR_MALFORMED, "must have %zu numbers, not %zu", count,
                            found);
    return found == count;
}

bool ibl_babylon_point(const ibl_babylon *loader, const ibl_json *object, const char *key,
                       float point[3])
{
    const bool found = ibl_babylon_vector(object, key, point, 3);
    if (found)
        point[2] *= loader->z_sign;
    return found;
}

void ibl_babylon_convert_matrix(const ibl_babylon *loader, float matrix[16])
{
    for (int i = 0; i < 4; i++) {
        matrix[4 * i + 2] *= loader->z_sign;
        matrix[8 + i] *= loader->z_sign;
    }
}

void ibl_babylon_convert_rotation(const ibl_babylon *loader, float rotation[4])
{
    rotation[0] *= loader->z_sign;
    rotation[1] *= loader->z_sign;
}

ibl_transform ibl_babylon_transform(const ibl_babylon *loader, const ibl_json *node)
{
    ibl_transform transform = IBL_IDENTITY_TRANSFORM;
    float angles[3];
    ibl_babylon_point(loader, node, "position", transform.translation);
    ibl_babylon_vector(node, "scaling", transform.scale, 3);
    if (!ibl_babylon_vector(node, "rotationQuaternion", transform.rotation, 4) &&
        ibl_babylon_vector(node, "rotation", angles, 3))
        ibl_babylon_euler(angles, transform.rotation);
    ibl_babylon_convert_rotation(loader, transform.rotation);
    return transform;
}

void ibl_babylon_euler(const float angles[3], float rotation[4])
{
    versor pitch, yaw, roll, yaw_and_pitch;
    glm_quat(pitch, angles[0], 1, 0, 0);
    glm_quat(yaw, angles[1], 0, 1, 0);
    glm_quat(roll, angles[2], 0, 0, 1);
    glm_quat_mul(yaw, pitch, yaw_and_pitch);
    glm_quat_mul(yaw_and_pitch, roll, rotation);
}

float ibl_babylon_linear(float encoded)
{
    return ibl_srgb_to_linear(glm_clamp(encoded, 0, BRIGHTEST_ENCODED));
}

ibl_status ibl_babylon_read_extras(ibl_babylon *loader, const ibl_json *object, const char **extras)
{
    const ibl_json metadata = ibl_json_get(object, "metadata");
    const char *text = ibl_json_text(&metadata);
    if (text && !(*extras = ibl_scene_copy_text(loader->builder, text)))
        return IBL_ERROR_MEMORY;
    return ibl_json_status(object);
}

typedef struct ibl_babylon_key {
    const char *text; /* NULL for a number */
    double number;
    size_t order;
    void *item;
} id_key;

static bool read_key(const ibl_json *value, id_key *read)
{
    *read = (id_key){0};
    if (value->type == IBL_JSON_NUMBER)
        read->number = ibl_json_handle_number(value->handle);
    else if (*ibl_babylon_text(value, NULL))
        read->text = ibl_json_handle_string(value->handle);
    return value->type == IBL_JSON_NUMBER || read->text;
}

static int compare_ids(const void *left, const void *right)
{
    const id_key *a = left, *b = right;
    if (a->text && b->text)
        return strcmp(a->text, b->text);
    if (a->text || b->text)
        return a->text ? 1 : -1;
    return (a->number > b->number) - (a->number < b->number);
}

static int compare_keys(const void *left, const void *right)
{
    const id_key *a = left, *b = right;
    const int by_id = compare_ids(a, b);
    return by_id ? by_id : (a->order < b->order) - (a->order > b->order);
}

ibl_status ibl_babylon_index_add(ibl_babylon *loader, ibl_babylon_index *index,
                                 const ibl_json *object, void *item)
{
    id_key *keys =
        ibl_grow(loader->context, index->keys, &index->capacity, index->count + 2, sizeof *keys);
    if (!keys)
        return IBL_ERROR_MEMORY;
    index->keys = keys;
    const ibl_json ids[] = {ibl_json_get(object, "id"), ibl_json_get(object, "uniqueId")};
    for (size_t i = 0; i < IBL_COUNT(ids); i++)
        if (read_key(&ids[i], &keys[index->count])) {
            keys[index->count].order = index->count;
            keys[index->count++].item = item;
        }
    return ibl_json_status(object);
}

void ibl_babylon_index_sort(ibl_babylon_index *index)
{
    if (index->count == 0)
        return;
    qsort(index->keys, index->count, sizeof(id_key), compare_keys);
    size_t distinct = 1;
    for (size_t i = 1; i < index->count; i++)
        if (compare_ids(&index->keys[i], &index->keys[distinct - 1]) != 0)
            index->keys[distinct++] = index->keys[i];
    index->count = distinct;
}

ibl_status ibl_babylon_index_list(ibl_babylon *loader, ibl_babylon_index *index,
                                  const ibl_json *holder, const char *key, size_t size,
                                  ibl_status (*read)(ibl_babylon *loader, void *item))
{
    const ibl_json *list = ibl_babylon_keep(loader, holder, key);
    uint8_t *items = list ? ibl_scene_scratch(loader->builder, ibl_json_count(list), size) : NULL;
    if (!items)
        return IBL_ERROR_MEMORY;
    IBL_JSON_EACH (json, list) {
        void *item = memcpy(items + json.index * size, &json, sizeof json);
        if (read)
            IBL_TRY(read(loader, item));
        IBL_TRY(ibl_babylon_index_add(loader, index, &json, item));
    }
    ibl_babylon_index_sort(index);
    return ibl_json_status(list);
}

void *ibl_babylon_find(const ibl_babylon_index *index, const ibl_json *object, const char *key)
{
    const ibl_json id = ibl_json_get(object, key);
    id_key wanted;
    if (index->count == 0 || !read_key(&id, &wanted))
        return NULL;
    const id_key *found = bsearch(&wanted, index->keys, index->count, sizeof wanted, compare_ids);
    return found ? found->item : NULL;
}
