/* Where glTF keeps bytes: buffers, their views, and images. */
#include "scene/gltf/gltf.h"
#include "scene/uri.h"

#include <stdio.h>

#define MAX_BYTES ((uint64_t)1 << 53)
#define MAX_STRIDE 65532 /* glTF's own limit is 252, but wide skinned vertices break it */

static ibl_status read_buffer_file(ibl_gltf *gltf, const char *uri, uint64_t length,
                                   ibl_span *bytes)
{
    char path[PATH_MAX];
    IBL_TRY(ibl_uri_to_path(gltf->builder->context, uri, path));
    IBL_TRY(ibl_scene_read_buffer_file(gltf->builder, path, length, &bytes->data));
    bytes->size = (size_t)length;
    return IBL_OK;
}

static void *load_buffer(ibl_gltf *gltf, const ibl_json *item)
{
    const ibl_json length_value = ibl_json_require(item, "byteLength");
    const uint64_t length = ibl_json_whole(&length_value, NULL, MAX_BYTES, 0);
    const ibl_json uri_value = ibl_json_get(item, "uri");
    const char *uri = ibl_json_string(&uri_value, NULL, NULL);
    ibl_span *bytes = ibl_gltf_alloc(gltf, 1, sizeof *bytes);
    if (!bytes)
        return NULL;
    if (uri)
        (void)ibl_json_name_failure(
            &uri_value, ibl_is_data_uri(uri) ? ibl_scene_read_data_uri(gltf->builder, uri, bytes)
                                             : read_buffer_file(gltf, uri, length, bytes));
    else if (item->index == 0 && gltf->binary_chunk.data)
        *bytes = gltf->binary_chunk;
    else
        (void)ibl_json_fail(item, IBL_ERROR_MALFORMED, "has no uri, and no GLB chunk to stand for");
    if (length > bytes->size)
        (void)ibl_json_fail(&length_value, IBL_ERROR_MALFORMED, "is %llu, but there are %zu bytes",
                            (unsigned long long)length, bytes->size);
    bytes->size = (size_t)length;
    return bytes;
}

ibl_span ibl_gltf_buffer_range(ibl_gltf *gltf, const ibl_json *range)
{
    const ibl_json index = ibl_json_require(range, "buffer");
    const ibl_json length_value = ibl_json_require(range, "byteLength");
    const uint64_t offset = ibl_json_whole(range, "byteOffset", MAX_BYTES, 0);
    const uint64_t length = ibl_json_whole(&length_value, NULL, MAX_BYTES, 0);
    const ibl_span *buffer = ibl_gltf_follow(gltf, IBL_GLTF_BUFFERS, &index, NULL, load_buffer);
    ibl_span bytes = {0};
    if (buffer && !ibl_subspan(*buffer, offset, length, &bytes))
        (void)ibl_json_fail(range, IBL_ERROR_MALFORMED,
                            "byteOffset %llu and byteLength %llu are out of range: its buffer has "
                            "%zu bytes",
                            (unsigned long long)offset, (unsigned long long)length, buffer->size);
    return bytes;
}

void ibl_gltf_load_buffers(ibl_gltf *gltf)
{
    IBL_JSON_EACH (view, &gltf->tables[IBL_GLTF_VIEWS].array) {
        IBL_GLTF_EXTENSION(meshopt, &view, "EXT_meshopt_compression");
        (void)ibl_gltf_buffer_range(gltf, ibl_json_present(&meshopt) ? &meshopt : &view);
    }
}

static void *load_view(ibl_gltf *gltf, const ibl_json *item)
{
    ibl_gltf_view *view = ibl_gltf_alloc(gltf, 1, sizeof *view);
    if (!view)
        return NULL;
    IBL_GLTF_EXTENSION(meshopt, item, "EXT_meshopt_compression");
    view->stride = (uint32_t)ibl_json_whole(item, "byteStride", MAX_STRIDE, 0);
    view->bytes = ibl_json_present(&meshopt) ? ibl_gltf_decode_meshopt(gltf, &meshopt)
                                             : ibl_gltf_buffer_range(gltf, item);
    return view;
}

ibl_gltf_view *ibl_gltf_view_at(ibl_gltf *gltf, const ibl_json *value, const char *key)
{
    return ibl_gltf_follow(gltf, IBL_GLTF_VIEWS, value, key, load_view);
}

static ibl_status add_embedded_image(ibl_gltf *gltf, const char *name, ibl_span bytes,
                                     const ibl_scene_image **image)
{
    IBL_TRY(ibl_scene_check_image(gltf->builder->context, bytes));
    *image = ibl_scene_add_image(gltf->builder, name, bytes.data, bytes.size);
    return *image ? IBL_OK : IBL_ERROR_MEMORY;
}

static ibl_status add_image_at_uri(ibl_gltf *gltf, const char *name, const char *uri,
                                   const ibl_scene_image **image)
{
    if (ibl_is_data_uri(uri)) {
        ibl_span bytes;
        IBL_TRY(ibl_scene_read_data_uri(gltf->builder, uri, &bytes));
        return add_embedded_image(gltf, name, bytes, image);
    }
    char path[PATH_MAX];
    IBL_TRY(ibl_uri_to_path(gltf->builder->context, uri, path));
    return ibl_scene_add_image_file(gltf->builder, path, image);
}

static void *load_image(ibl_gltf *gltf, const ibl_json *item)
{
    char place[32];
    (void)snprintf(place, sizeof place, "images[%zu]", item->index);
    const char *name = *ibl_gltf_name(item) ? ibl_gltf_name(item) : place;
    const ibl_json uri_value = ibl_json_get(item, "uri");
    const char *uri = ibl_json_string(&uri_value, NULL, NULL);
    ibl_gltf_view *view = ibl_gltf_view_at(gltf, item, "bufferView");
    if (view) {
        if (!view->image)
            (void)ibl_json_name_failure(item,
                                        add_embedded_image(gltf, name, view->bytes, &view->image));
        return (void *)view->image;
    }
    const ibl_scene_image *image = NULL;
    if (uri && ibl_gltf_ok(gltf))
        (void)ibl_json_name_failure(&uri_value, add_image_at_uri(gltf, name, uri, &image));
    else
        (void)ibl_json_fail(item, IBL_ERROR_MALFORMED, "has neither a uri nor a bufferView");
    return (void *)image;
}

const ibl_scene_image *ibl_gltf_image_at(ibl_gltf *gltf, const ibl_json *value, const char *key)
{
    return ibl_gltf_follow(gltf, IBL_GLTF_IMAGES, value, key, load_image);
}
