#include "scene/gltf_file.h"

#include "base/bytes.h"
#include "base/context.h"
#include "iblkit/file.h"
#include "support/seeds.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

int gltf_set_up(void **state)
{
    gltf_file *file = calloc(1, sizeof *file);
    if (!file || fixture_set_up(state) != 0) {
        free(file);
        return -1;
    }
    file->f = *state;
    file->context = file->f->context;
    start_triangle(file);
    *state = file;
    return 0;
}

static void unload(gltf_file *file)
{
    ibl_geometry_free(file->context, &file->geometry);
    ibl_scene_destroy(file->context, file->scene);
    file->scene = NULL;
}

int gltf_tear_down(void **state)
{
    gltf_file *file = *state;
    unload(file);
    free(file->bytes.data);
    json_decref(file->root);
    *state = file->f;
    free(file);
    return fixture_tear_down(state);
}

void start_triangle(gltf_file *file)
{
    json_decref(file->root);
    file->root = json_object();
    file->binary_size = 0;
    set(file, "asset/version", "'2.0'");
    set(file, "nodes/0/mesh", "0");
    set(file, PRIMITIVE "attributes/POSITION", "%d",
        ADD_FLOATS(file, "VEC3", 3, 0, 0, 0, 1, 0, 0, 0, 1, 0));
}

void start_from_glb(gltf_file *file, const uint8_t *bytes, size_t size)
{
    uint32_t length = 0;
    memcpy(&length, bytes + 12, sizeof length);
    json_decref(file->root);
    file->root = json_loadb((const char *)bytes + 20, length, 0, NULL);
    file->binary_size = size - 28 - length;
    require(file->root && file->binary_size <= sizeof file->binary, "not a small GLB file");
    memcpy(file->binary, bytes + 28 + length, file->binary_size);
}

static json_t *get_child(json_t *parent, const char *key)
{
    return json_is_array(parent) ? json_array_get(parent, strtoul(key, NULL, 10))
                                 : json_object_get(parent, key);
}

static void set_child(json_t *parent, const char *key, json_t *child)
{
    if (!child)
        json_object_del(parent, key);
    else if (!json_is_array(parent))
        json_object_set_new(parent, key, child);
    else if (get_child(parent, key))
        json_array_set_new(parent, strtoul(key, NULL, 10), child);
    else
        json_array_append_new(parent, child);
}

void set(gltf_file *file, const char *path, const char *format, ...)
{
    char text[4096], keys[256];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    for (char *c = text; (c = strchr(c, '\''));)
        *c = '"';
    json_t *value = json_loads(text, JSON_DECODE_ANY, NULL), *parent = file->root;
    require(value || !*text, "not JSON: %s", text);

    (void)snprintf(keys, sizeof keys, "%s", path);
    char *key = keys;
    for (char *slash; (slash = strchr(key, '/')); key = slash + 1) {
        *slash = '\0';
        if (!get_child(parent, key))
            set_child(parent, key, isdigit(slash[1]) ? json_array() : json_object());
        parent = get_child(parent, key);
    }
    set_child(parent, key, value);
}

static int last_of(const gltf_file *file, const char *list)
{
    return (int)json_array_size(json_object_get(file->root, list)) - 1;
}

int add_view(gltf_file *file, const void *bytes, size_t size)
{
    require(size <= sizeof file->binary - file->binary_size, "the test's buffer is full");
    set(file, "bufferViews/9999", "{'buffer':0,'byteOffset':%zu,'byteLength':%zu}",
        file->binary_size, size);
    memcpy(file->binary + file->binary_size, bytes, size);
    file->binary_size += IBL_ROUND_UP(size, 4);
    set(file, "buffers/0/byteLength", "%zu", file->binary_size);
    return last_of(file, "bufferViews");
}

int add_accessor(gltf_file *file, const char *type, int component, size_t count, const void *bytes,
                 size_t size)
{
    set(file, "accessors/9999", "{'bufferView':%d,'type':'%s','componentType':%d,'count':%zu}",
        add_view(file, bytes, size), type, component, count);
    return last_of(file, "accessors");
}

int add_image(gltf_file *file, const void *bytes, size_t size)
{
    set(file, "images/9999", "{'bufferView':%d}", add_view(file, bytes, size));
    return last_of(file, "images");
}

ibl_buffer encode_png(ibl_context *context, const void *rgba, uint32_t width, uint32_t height)
{
    const ibl_texture texture = {
        .layout = IBL_LAYOUT_FLAT,
        .encoding = IBL_ENCODING_RGBA8,
        .faces = 1,
        .level_count = 1,
        .levels = {{width, height, 0, (void *)rgba, (size_t)width * height * 4}}};
    const ibl_save_options options = {.container = IBL_CONTAINER_PNG};
    ibl_buffer png;
    assert_ok(context, ibl_texture_save_to_buffer(context, &texture, &options, &png));
    return png;
}

int add_png(gltf_file *file, const void *rgba, uint32_t width, uint32_t height)
{
    ibl_buffer png = encode_png(file->context, rgba, width, height);
    const int index = add_image(file, png.data, png.size);
    ibl_buffer_free(file->context, &png);
    return index;
}

static void replace_bytes(gltf_file *file, void *bytes, size_t size)
{
    require(bytes, "out of memory");
    unload(file);
    free(file->bytes.data);
    file->bytes = (ibl_buffer){bytes, size};
}

void pack_glb(gltf_file *file)
{
    char *text = json_dumps(file->root, JSON_COMPACT | JSON_REAL_PRECISION(9));
    const size_t length = strlen(text), padded = IBL_ROUND_UP(length, 4);
    const size_t size = 28 + padded + file->binary_size;
    replace_bytes(file, malloc(size), size);
    uint8_t *next = ibl_put_u32(ibl_put_bytes(file->bytes.data, "glTF\2\0\0\0", 8), size);
    next = ibl_put_bytes(ibl_put_u32(next, padded), "JSON", 4);
    next = ibl_put_bytes(ibl_put_bytes(next, text, length), "   ", padded - length);
    next = ibl_put_bytes(ibl_put_u32(next, file->binary_size), "BIN", 4);
    memcpy(next, file->binary, file->binary_size);
    free(text);
}

static json_t *data_uri(const uint8_t *bytes, size_t size)
{
    const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    const size_t length = IBL_DIV_UP(size, 3) * 4;
    char *text = memset(calloc(length + 1, 1), '=', length);
    for (size_t bit = 0; bit < size * 8; bit += 6) {
        const unsigned pair = bytes[bit / 8] << 8 | (bit / 8 + 1 < size ? bytes[bit / 8 + 1] : 0);
        text[bit / 6] = digits[pair >> (10 - bit % 8) & 63];
    }
    json_t *uri = json_sprintf("data:application/octet-stream;base64,%s", text);
    free(text);
    return uri;
}

void pack_text(gltf_file *file, const char *uri)
{
    json_t *buffer = json_array_get(json_object_get(file->root, "buffers"), 0);
    json_object_set_new(buffer, "uri",
                        uri ? json_string(uri) : data_uri(file->binary, file->binary_size));
    char *text = json_dumps(file->root, JSON_INDENT(1) | JSON_REAL_PRECISION(9));
    replace_bytes(file, text, strlen(text));
    json_object_del(buffer, "uri");
}

void read_sample(gltf_file *file, const char *name)
{
    char path[TEST_PATH_SIZE];
    (void)snprintf(path, sizeof path, "%s/%s", SAMPLES_FOLDER, name);
    size_t size = 0;
    uint8_t *bytes = read_file(path, &size);
    replace_bytes(file, bytes, size);
}

ibl_status load_packed(gltf_file *file)
{
    unload(file);
    return ibl_scene_from_bytes(file->context, file->bytes.data, file->bytes.size, &file->options,
                                &file->scene);
}

ibl_status try_load(gltf_file *file)
{
    pack_glb(file);
    return load_packed(file);
}

ibl_scene *load(gltf_file *file)
{
    assert_ok(file->context, try_load(file));
    save_seed("gltf", file->bytes.data, file->bytes.size);
    return file->scene;
}

const ibl_geometry *geometry_of(gltf_file *file, uint32_t node)
{
    const ibl_scene_node *carrier = file->scene->nodes[node];
    ibl_geometry_free(file->context, &file->geometry);
    assert_ok(file->context, ibl_primitive_geometry(file->context, carrier->mesh->primitives,
                                                    carrier, &file->geometry));
    return &file->geometry;
}
