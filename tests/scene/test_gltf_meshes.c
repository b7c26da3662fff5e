/* Accessors and primitives. */
#include "scene/gltf_file.h"

#include <meshoptimizer.h>
#include <string.h>

static const ibl_primitive *first_primitive(gltf_file *file)
{
    return load(file)->meshes[0]->primitives;
}

static void every_component_type_reads_plain_and_normalised(void **state)
{
    gltf_file *file = *state;
    const struct {
        int component;
        const void *values;
        size_t size;
        float plain[3], normalized[3];
    } cases[] = {
        {BYTE, (int8_t[9]){-128, -127, 64}, 9, {-128, -127, 64}, {-1, -1, 64 / 127.0f}},
        {UNSIGNED_BYTE, (uint8_t[9]){0, 255, 51}, 9, {0, 255, 51}, {0, 1, 0.2f}},
        {SHORT, (int16_t[9]){-32768, 32767, 2}, 18, {-32768, 32767, 2}, {-1, 1, 2 / 32767.0f}},
        {UNSIGNED_SHORT, (uint16_t[9]){0, 65535, 13107}, 18, {0, 65535, 13107}, {0, 1, 0.2f}},
        {UNSIGNED_INT, (uint32_t[9]){0, UINT32_MAX, 1}, 36, {0, 0x1p32f, 1}, {0, 1, 0}}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        for (int normalized = 0; normalized < 2; normalized++) {
            start_triangle(file);
            set(file, PRIMITIVE "attributes/POSITION", "%d",
                add_accessor(file, "VEC3", cases[i].component, 3, cases[i].values, cases[i].size));
            set(file, "accessors/1/normalized", normalized ? "true" : "false");
            (void)load(file);
            const float *expected = normalized ? cases[i].normalized : cases[i].plain;
            assert_floats(geometry_of(file, 0)->positions, expected[0], expected[1], expected[2]);
        }
}

static void indices_may_be_of_any_unsigned_type(void **state)
{
    gltf_file *file = *state;
    set(file, PRIMITIVE "attributes/NORMAL", "0");
    const int accessors[] = {ADD_VALUES(file, "SCALAR", UNSIGNED_BYTE, uint8_t, 1, 2, 0, 1),
                             ADD_VALUES(file, "SCALAR", UNSIGNED_SHORT, uint16_t, 1, 2, 0, 1),
                             ADD_VALUES(file, "SCALAR", UNSIGNED_INT, uint32_t, 1, 2, 0, 1)};
    for (int i = 0; i < 3; i++) {
        set(file, PRIMITIVE "indices", "%d", accessors[i]);
        (void)load(file);
        assert_memory_equal(geometry_of(file, 0)->indices, ((uint32_t[]){2, 0, 1}), 12);
    }
}

static void interleaved_vertices_stay_in_the_files_own_bytes(void **state)
{
    gltf_file *file = *state;
    const struct {
        float position[3];
        uint16_t uv[2];
    } vertices[] = {{{1, 2, 3}, {10, 20}}, {{4, 5, 6}, {30, 40}}, {{7, 8, 0}, {50, 60}}};
    (void)add_accessor(file, "VEC3", FLOAT, 3, vertices, sizeof vertices);
    set(file, "bufferViews/1/byteStride", "16");
    set(file, "accessors/2",
        "{'bufferView':1,'byteOffset':12,'type':'VEC2','componentType':5123,'count':3}");
    set(file, PRIMITIVE "attributes", "{'POSITION':1,'TEXCOORD_0':2}");
    const ibl_primitive *primitive = first_primitive(file);

    assert_int_equal(file->scene->buffer_count, 1);
    const ibl_scene_buffer *buffer = file->scene->buffers[0];
    assert_ptr_equal(buffer->data, file->bytes.data + file->bytes.size - sizeof vertices);
    assert_ptr_equal(primitive->positions->buffer, buffer);
    assert_ptr_equal(primitive->uvs[0]->buffer, buffer);
    assert_int_equal(primitive->uvs[0]->offset, 12);
    assert_int_equal(primitive->uvs[0]->stride, 16);
    float copy[12];
    ibl_accessor_read(primitive->uvs[0], 4, copy);
    assert_floats(copy, 10, 20, 0, 1, 30, 40, 0, 1, 50, 60, 0, 1);
    assert_floats(primitive->bounds.min, 1, 2, 0);
    assert_floats(primitive->bounds.max, 7, 8, 6);
}

static void sparse_values_replace_stored_ones_or_zeros(void **state)
{
    gltf_file *file = *state;
    const int places = add_view(file, (uint8_t[]){0, 2}, 2);
    const int values = add_view(file, (float[]){5, 6, 7, -1, -2, -3}, 24);
    set(file, "accessors/0/sparse",
        "{'count':2,'indices':{'bufferView':%d,'componentType':5121},'values':{'bufferView':%d}}",
        places, values);
    assert_floats(load(file)->bounds.min, -1, -2, -3);
    assert_floats(geometry_of(file, 0)->positions, 5, 6, 7, 1, 0, 0, -1, -2, -3);
    set(file, "accessors/0/bufferView", "%s", "");
    (void)load(file);
    assert_floats(geometry_of(file, 0)->positions, 5, 6, 7, 0, 0, 0, -1, -2, -3);
}

static void small_matrices_lose_their_padding(void **state)
{
    gltf_file *file = *state;
    set(file, PRIMITIVE "attributes/_FRAME", "%d",
        ADD_VALUES(file, "MAT2", UNSIGNED_BYTE, uint8_t, 8, 1, 2, 0, 0, 3, 4, 0, 0, 5, 6, 0, 0, 7,
                   8, [23] = 0));
    const ibl_primitive *primitive = first_primitive(file);
    assert_int_equal(primitive->other_attribute_count, 1);
    assert_string_equal(primitive->other_attributes[0].name, "_FRAME");
    float values[12];
    ibl_accessor_read(primitive->other_attributes[0].accessor, 4, values);
    assert_floats(values, 1, 2, 3, 4, 5, 6, 7, 8, 0);
}

static void every_mode_becomes_a_list(void **state)
{
    gltf_file *file = *state;
    const struct {
        ibl_topology topology;
        const char *list;
    } modes[] = {{IBL_TOPOLOGY_POINTS, "01234"},       {IBL_TOPOLOGY_LINES, "0123"},
                 {IBL_TOPOLOGY_LINES, "0112233440"},   {IBL_TOPOLOGY_LINES, "01122334"},
                 {IBL_TOPOLOGY_TRIANGLES, "012"},      {IBL_TOPOLOGY_TRIANGLES, "012132234"},
                 {IBL_TOPOLOGY_TRIANGLES, "120230340"}};
    (void)ADD_FLOATS(file, "VEC3", 3, 1, 2, 3, [14] = 1);
    set(file, PRIMITIVE "attributes", "{'POSITION':1,'NORMAL':1}");
    for (int mode = 0; mode < 7; mode++) {
        set(file, PRIMITIVE "mode", "%d", mode);
        const size_t count = strlen(modes[mode].list);
        assert_int_equal(load(file)->triangle_count, mode < 4 ? 0 : count / 3);
        const ibl_geometry *geometry = geometry_of(file, 0);
        assert_int_equal(geometry->topology, modes[mode].topology);
        assert_int_equal(geometry->index_count, count);
        for (size_t i = 0; i < count; i++)
            assert_int_equal(geometry->indices[i], modes[mode].list[i] - '0');
    }
}

static void colours_of_every_form_become_rgba(void **state)
{
    gltf_file *file = *state;
    const int forms[] = {
        ADD_VALUES(file, "VEC3", UNSIGNED_BYTE, uint8_t, 3, [3] = 255, 51, [8] = 0),
        ADD_VALUES(file, "VEC3", UNSIGNED_SHORT, uint16_t, 3, [3] = 65535, 13107, [8] = 0),
        ADD_VALUES(file, "VEC4", UNSIGNED_BYTE, uint8_t, 4, [4] = 255, 51, 0, 102, [11] = 0),
        ADD_VALUES(file, "VEC4", UNSIGNED_SHORT, uint16_t, 4, [4] = 65535, 13107, 0,
                   26214, [11] = 0),
        ADD_FLOATS(file, "VEC3", 3, [3] = 1, 0.2f, [8] = 0),
        ADD_FLOATS(file, "VEC4", 4, [4] = 1, 0.2f, 0, 0.4f, [11] = 0)};
    for (int i = 0; i < 6; i++) {
        json_t *accessor = json_array_get(json_object_get(file->root, "accessors"), forms[i]);
        json_object_set_new(accessor, "normalized", json_boolean(i < 4));
        set(file, PRIMITIVE "attributes/COLOR_0", "%d", forms[i]);
        const bool has_alpha = first_primitive(file)->colors->components == 4;
        assert_floats(geometry_of(file, 0)->colors + 4, 1, 0.2f, 0, has_alpha ? 0.4f : 1);
    }
}

static void uv_sets_keep_their_numbers_and_stay_finite(void **state)
{
    gltf_file *file = *state;
    set(file, PRIMITIVE "attributes/TEXCOORD_0", "%d",
        ADD_FLOATS(file, "VEC2", 2, NAN, INFINITY, 3, 4, 5, 6));
    set(file, PRIMITIVE "attributes/TEXCOORD_7", "%d", ADD_FLOATS(file, "VEC2", 2, 9, 8, [5] = 0));
    (void)load(file);
    const ibl_geometry *geometry = geometry_of(file, 0);
    assert_floats(geometry->uvs[0], 0, 0, 3, 4, 5, 6);
    assert_null(geometry->uvs[1]);
    assert_floats(geometry->uvs[7], 9, 8);
}

static void missing_normals_are_flat(void **state)
{
    gltf_file *file = *state;
    set(file, PRIMITIVE "attributes/POSITION", "%d",
        ADD_FLOATS(file, "VEC3", 3, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1));
    set(file, PRIMITIVE "indices", "%d",
        ADD_VALUES(file, "SCALAR", UNSIGNED_BYTE, uint8_t, 1, 0, 1, 2, 0, 2, 3));
    assert_null(first_primitive(file)->normals);
    const ibl_geometry *geometry = geometry_of(file, 0);
    assert_int_equal(geometry->vertex_count, 6);
    assert_floats(geometry->normals, 0, 0, 1, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0, 0, 1, 0, 0);
}

static void a_normal_map_gets_tangents_for_its_own_uv_set(void **state)
{
    gltf_file *file = *state;
    set(file, PRIMITIVE "attributes/TEXCOORD_0", "%d",
        ADD_FLOATS(file, "VEC2", 2, 0, 1, 1, 1, 0, 0));
    set(file, PRIMITIVE "attributes/TEXCOORD_1", "%d",
        ADD_FLOATS(file, "VEC2", 2, 1, 1, 0, 1, 1, 0));
    (void)load(file);
    assert_null(geometry_of(file, 0)->tangents);

    set(file, "textures/0/source", "%d", add_png(file, (uint8_t[]){128, 128, 255, 255}, 1, 1));
    set(file, PRIMITIVE "material", "0");
    for (int mirrored = 0; mirrored < 2; mirrored++) {
        set(file, "materials/0/normalTexture", "{'index':0,'texCoord':%d}", mirrored);
        (void)load(file);
        /* Either way the bitangent is +Y, which is up the picture. */
        const float sign = mirrored ? -1 : 1;
        assert_floats(geometry_of(file, 0)->tangents, sign, 0, 0, sign);
    }
}

static void meshopt_index_streams_decode(void **state)
{
    gltf_file *file = *state;
    const unsigned indices[] = {0, 1, 2, 0, 2, 1};
    for (int as_triangles = 0; as_triangles < 2; as_triangles++) {
        uint8_t stream[128];
        const size_t size =
            (as_triangles ? meshopt_encodeIndexBuffer
                          : meshopt_encodeIndexSequence)(stream, sizeof stream, indices, 6);
        start_triangle(file);
        set(file, PRIMITIVE "indices", "%d",
            add_accessor(file, "SCALAR", UNSIGNED_SHORT, 6, stream, size));
        set(file, "buffers/1",
            "{'byteLength':12,'extensions':{'EXT_meshopt_compression':{'fallback':true}}}");
        set(file, "bufferViews/1",
            "{'buffer':1,'byteLength':12,'extensions':{'EXT_meshopt_compression':{'buffer':0,"
            "'byteOffset':36,'byteLength':%zu,'byteStride':2,'count':6,'mode':'%s'}}}",
            size, as_triangles ? "TRIANGLES" : "INDICES");
        assert_int_equal(load(file)->triangle_count, 2);
        assert_floats(geometry_of(file, 0)->normals + 6, 0, 0, 1, 0, 0, -1);
    }
}

/* The samples are the sheet of samples.js. */
static void compressed_sheets_have_their_shape(void **state)
{
    gltf_file *file = *state;
    const char *const names[] = {"draco.glb", "draco-sequential.glb", "meshopt-filtered.glb"};
    for (int n = 0; n < 3; n++) {
        read_sample(file, names[n]);
        assert_ok(file->context, load_packed(file));
        assert_int_equal(file->scene->triangle_count, 32);
        const ibl_geometry *sheet =
            geometry_of(file, ibl_scene_find_node(file->scene, "sheet")->index);
        assert_int_equal(sheet->vertex_count, 25);
        for (size_t i = 0; i < 25; i++) {
            const float *point = sheet->positions + i * 3;
            assert_near(point[1], 0.1 * sinf(5 * point[0] + 3 * point[2]), 1e-3);
            assert_near(sheet->uvs[0][i * 2], fabsf(2 * point[0] - 1), 1e-3);
            assert_near(sheet->colors[i * 4 + 1], point[2], 0.01);
        }
    }
}

static void primitives_that_share_a_draco_stream_share_its_vertices(void **state)
{
    gltf_file *file = *state;
    read_sample(file, "draco.glb");
    start_from_glb(file, file->bytes.data, file->bytes.size);
    json_t *meshes = json_object_get(file->root, "meshes");
    json_array_append(meshes, json_array_get(meshes, 0));

    const ibl_scene *scene = load(file);
    assert_ptr_equal(scene->meshes[0]->primitives->positions,
                     scene->meshes[1]->primitives->positions);
    assert_int_equal(scene->buffer_count, 7);
}

static void a_primitive_without_positions_is_left_out(void **state)
{
    gltf_file *file = *state;
    set(file, "meshes/0/primitives/1", "{'attributes':{'NORMAL':0}}");
    const ibl_scene *scene = load(file);
    assert_int_equal(scene->meshes[0]->primitive_count, 1);
    assert_string_equal(scene->warnings[0], "meshes[0].primitives[1] has no positions");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GLTF_TEST(every_component_type_reads_plain_and_normalised),
        GLTF_TEST(indices_may_be_of_any_unsigned_type),
        GLTF_TEST(interleaved_vertices_stay_in_the_files_own_bytes),
        GLTF_TEST(sparse_values_replace_stored_ones_or_zeros),
        GLTF_TEST(small_matrices_lose_their_padding),
        GLTF_TEST(every_mode_becomes_a_list),
        GLTF_TEST(colours_of_every_form_become_rgba),
        GLTF_TEST(uv_sets_keep_their_numbers_and_stay_finite),
        GLTF_TEST(missing_normals_are_flat),
        GLTF_TEST(a_normal_map_gets_tangents_for_its_own_uv_set),
        GLTF_TEST(meshopt_index_streams_decode),
        GLTF_TEST(compressed_sheets_have_their_shape),
        GLTF_TEST(primitives_that_share_a_draco_stream_share_its_vertices),
        GLTF_TEST(a_primitive_without_positions_is_left_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
