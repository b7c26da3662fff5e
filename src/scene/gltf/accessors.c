/* glTF accessors. They point into their buffer views; only sparse ones are copied. */
#include "scene/accessor.h"
#include "scene/gltf/gltf.h"

#include <math.h>
#include <string.h>

typedef struct loaded_accessor {
    ibl_accessor accessor;
    const float *floats; /* once they have been asked for */
    bool never_decreases;
} loaded_accessor;

/* Not yet in the scene's list. */
static const ibl_scene_buffer *make_buffer(ibl_gltf *gltf, const uint8_t *data, size_t size)
{
    const ibl_scene_buffer buffer = {.data = data, .size = size};
    return ibl_gltf_allocated(gltf, ibl_scene_copy(gltf->builder, &buffer, sizeof buffer));
}

static ibl_component read_component(const ibl_json *object)
{
    const ibl_json value = ibl_json_require(object, "componentType");
    const uint64_t code = ibl_json_whole(&value, NULL, UINT32_MAX, 0);
    static const uint16_t codes[] = {
        [IBL_COMPONENT_INT8] = 5120,   [IBL_COMPONENT_UINT8] = 5121,  [IBL_COMPONENT_INT16] = 5122,
        [IBL_COMPONENT_UINT16] = 5123, [IBL_COMPONENT_UINT32] = 5125, [IBL_COMPONENT_FLOAT] = 5126};
    for (size_t i = 0; i < IBL_COUNT(codes); i++)
        if (codes[i] == code)
            return (ibl_component)i;
    (void)ibl_json_fail(&value, IBL_ERROR_MALFORMED, "%u is not a component type", (unsigned)code);
    return IBL_COMPONENT_FLOAT;
}

static uint32_t read_count(const ibl_json *object)
{
    const ibl_json value = ibl_json_require(object, "count");
    return (uint32_t)ibl_json_whole(&value, NULL, UINT32_MAX, 0);
}

ibl_accessor ibl_gltf_describe_accessor(const ibl_json *accessor)
{
    static const char *const types[] = {"SCALAR", "VEC2", "VEC3", "VEC4",
                                        "MAT2",   "MAT3", "MAT4", NULL};
    static const uint8_t components[] = {1, 2, 3, 4, 4, 9, 16};
    const ibl_json type = ibl_json_require(accessor, "type");
    ibl_accessor described = {.component = read_component(accessor)};
    described.count = read_count(accessor);
    described.components = components[ibl_json_choice(&type, NULL, types, 0)];
    described.normalized = ibl_json_bool(accessor, "normalized", false);
    described.stride = ibl_component_size(described.component) * described.components;
    return described;
}

/* Points an accessor, whose stride is still its element's size, at the bytes that `object` names.
 */
static void bind(ibl_gltf *gltf, const ibl_json *object, ibl_accessor *accessor)
{
    const ibl_json index = ibl_json_require(object, "bufferView");
    const uint64_t offset = ibl_json_whole(object, "byteOffset", (uint64_t)1 << 53, 0);
    ibl_gltf_view *view = ibl_gltf_view_at(gltf, &index, NULL);
    if (!view)
        return;
    const uint64_t size = accessor->stride, stride = view->stride ? view->stride : size;
    const uint64_t end = offset + (accessor->count ? (accessor->count - 1) * stride + size : 0);
    if (stride < size)
        (void)ibl_json_fail(object, IBL_ERROR_MALFORMED,
                            "its elements of %u bytes exceed its bufferView's byteStride of %u",
                            accessor->stride, view->stride);
    if (end > view->bytes.size)
        (void)ibl_json_fail(object, IBL_ERROR_MALFORMED,
                            "count %u from byteOffset %llu is out of range: it needs %llu bytes, "
                            "and its bufferView has %zu",
                            accessor->count, (unsigned long long)offset, (unsigned long long)end,
                            view->bytes.size);
    if (!view->buffer)
        view->buffer = make_buffer(gltf, view->bytes.data, view->bytes.size);
    accessor->buffer = view->buffer;
    accessor->offset = (size_t)offset;
    accessor->stride = (uint32_t)stride;
}

/* `shape` describes the tight `elements`. */
static void substitute(ibl_gltf *gltf, const ibl_json *sparse, const ibl_accessor *shape,
                       uint8_t *elements)
{
    const ibl_json index_list = ibl_json_require(sparse, "indices");
    const ibl_json value_list = ibl_json_require(sparse, "values");
    ibl_accessor indices = {.component = read_component(&index_list), .components = 1};
    ibl_accessor values = *shape;
    indices.stride = ibl_component_size(indices.component);
    indices.count = values.count = read_count(sparse);
    if (!ibl_accessor_is_unsigned(&indices))
        (void)ibl_json_fail(&index_list, IBL_ERROR_MALFORMED, "must be unsigned integers");
    if (indices.count > shape->count)
        (void)ibl_json_fail(sparse, IBL_ERROR_MALFORMED,
                            "count %u is out of range: the accessor has %u elements", indices.count,
                            shape->count);
    bind(gltf, &index_list, &indices);
    bind(gltf, &value_list, &values);
    if (!indices.buffer || !values.buffer)
        return;
    for (uint32_t i = 0; ibl_gltf_ok(gltf) && i < indices.count; i++) {
        uint32_t index = 0;
        ibl_accessor_read_integers(&indices, i, 1, &index);
        if (index < shape->count)
            memcpy(elements + (size_t)index * shape->stride, ibl_accessor_element(&values, i),
                   shape->stride);
        else
            (void)ibl_json_fail(&index_list, IBL_ERROR_MALFORMED,
                                "index %u is out of range: the accessor has %u elements", index,
                                shape->count);
    }
}

static void build_copy(ibl_gltf *gltf, const ibl_json *item, ibl_accessor *accessor)
{
    ibl_accessor base = *accessor;
    if (ibl_json_has(item, "bufferView"))
        bind(gltf, item, &base);
    const size_t size = accessor->stride;
    uint8_t *elements = ibl_gltf_alloc_unbacked(gltf, accessor->count, size);
    if (!elements)
        return;
    if (base.buffer)
        for (uint32_t i = 0; i < accessor->count; i++)
            memcpy(elements + i * size, ibl_accessor_element(&base, i), size);
    else
        memset(elements, 0, accessor->count * size);
    const ibl_json sparse = ibl_json_get(item, "sparse");
    if (ibl_json_present(&sparse))
        substitute(gltf, &sparse, accessor, elements);
    accessor->buffer = make_buffer(gltf, elements, accessor->count * size);
}

/* Each column of a matrix starts on a multiple of four bytes. */
static void unpad_matrix(ibl_gltf *gltf, const ibl_json *item, ibl_accessor *accessor, size_t side)
{
    const size_t column = accessor->stride / side, padded = IBL_ROUND_UP(column, 4);
    ibl_accessor stored = *accessor;
    stored.stride = (uint32_t)(padded * side);
    if (ibl_json_has(item, "sparse") || !ibl_json_has(item, "bufferView"))
        build_copy(gltf, item, &stored);
    else
        bind(gltf, item, &stored);
    uint8_t *elements = ibl_gltf_alloc_unbacked(gltf, accessor->count, accessor->stride);
    if (!elements || !stored.buffer)
        return;
    for (size_t i = 0; i < accessor->count * side; i++)
        memcpy(elements + i * column, ibl_accessor_element(&stored, i / side) + i % side * padded,
               column);
    accessor->buffer = make_buffer(gltf, elements, accessor->count * side * column);
}

static void *load_accessor(ibl_gltf *gltf, const ibl_json *item)
{
    const ibl_accessor described = ibl_gltf_describe_accessor(item);
    loaded_accessor *loaded = ibl_gltf_alloc(gltf, 1, sizeof *loaded);
    if (!loaded)
        return NULL;
    loaded->accessor = described;
    const char *type = ibl_json_string(item, "type", "");
    const size_t side = type[0] == 'M' ? (size_t)(type[3] - '0') : 0;
    if (side && described.stride / side % 4)
        unpad_matrix(gltf, item, &loaded->accessor, side);
    else if (ibl_json_has(item, "sparse") || !ibl_json_has(item, "bufferView"))
        build_copy(gltf, item, &loaded->accessor);
    else
        bind(gltf, item, &loaded->accessor);
    return loaded;
}

const ibl_accessor *ibl_gltf_accessor_at(ibl_gltf *gltf, const ibl_json *value, const char *key)
{
    return ibl_gltf_follow(gltf, IBL_GLTF_ACCESSORS, value, key, load_accessor);
}

const ibl_accessor *ibl_gltf_vertices_at(ibl_gltf *gltf, const ibl_json *value, const char *key)
{
    const ibl_accessor *accessor = ibl_gltf_accessor_at(gltf, value, key);
    if (accessor)
        (void)ibl_json_name_failure(
            value, ibl_scene_list_buffer(gltf->builder, (ibl_scene_buffer *)accessor->buffer));
    return accessor;
}

static const float *as_floats(ibl_gltf *gltf, const ibl_json *place, const ibl_accessor *accessor)
{
    const size_t count = (size_t)accessor->count * accessor->components;
    if (!ibl_gltf_ok(gltf))
        return NULL;
    const void *first = ibl_accessor_element(accessor, 0);
    const float *floats = first;
    if (accessor->component != IBL_COMPONENT_FLOAT || (uintptr_t)first % sizeof(float) ||
        accessor->stride != accessor->components * sizeof(float)) {
        float *copy = ibl_gltf_alloc_unbacked(gltf, count, sizeof(float));
        if (!copy)
            return NULL;
        ibl_accessor_read(accessor, accessor->components, copy);
        floats = copy;
    }
    for (size_t i = 0; i < count; i++)
        if (!isfinite(floats[i])) {
            (void)ibl_json_fail(place, IBL_ERROR_MALFORMED,
                                "element %zu is infinite or not a number",
                                i / accessor->components);
            return NULL;
        }
    return floats;
}

const float *ibl_gltf_floats_at(ibl_gltf *gltf, const ibl_json *value, const char *key,
                                uint32_t components, uint32_t *count)
{
    const ibl_json index = ibl_json_require(value, key);
    loaded_accessor *loaded =
        ibl_gltf_follow(gltf, IBL_GLTF_ACCESSORS, &index, NULL, load_accessor);
    *count = 0;
    if (!loaded)
        return NULL;
    if (loaded->accessor.components != components) {
        (void)ibl_json_fail(&index, IBL_ERROR_MALFORMED, "its accessor has %u components, not %u",
                            loaded->accessor.components, components);
        return NULL;
    }
    if (!loaded->floats)
        loaded->floats = as_floats(gltf, &index, &loaded->accessor);
    *count = loaded->floats ? loaded->accessor.count : 0;
    return loaded->floats;
}

const float *ibl_gltf_times_at(ibl_gltf *gltf, const ibl_json *value, const char *key,
                               uint32_t *count)
{
    const float *times = ibl_gltf_floats_at(gltf, value, key, 1, count);
    loaded_accessor *loaded = ibl_gltf_follow(gltf, IBL_GLTF_ACCESSORS, value, key, NULL);
    if (!times || !loaded || loaded->never_decreases)
        return times;
    for (uint32_t i = 1; i < *count; i++)
        if (times[i] < times[i - 1]) {
            (void)ibl_json_fail(value, IBL_ERROR_MALFORMED, "its time goes back at key %u", i);
            return NULL;
        }
    loaded->never_decreases = true;
    return times;
}
