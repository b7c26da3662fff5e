/* Bad files get a message that names the place, and nothing worse. */
#include "scene/exercise.h"
#include "scene/gltf_file.h"

#include "support/seeds.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>

typedef struct fault {
    const char *path, *value, *words;
} fault;

static void check_faults(gltf_file *file, const fault *faults, ibl_status status)
{
    for (; faults->path; faults++) {
        start_everything(file);
        set(file, faults->path, "%s", faults->value);
        assert_refused(file->context, try_load(file), status, faults->words);
        assert_null(file->scene);
    }
}

#define MESHOPT "bufferViews/4/extensions/EXT_meshopt_compression/"

static void indices_out_of_range_are_named(void **state)
{
    const fault faults[] = {
        {"scene", "1", "scene: index 1 is out of range: scenes has 1 item"},
        {"scenes/0/nodes/1", "4", "scenes[0].nodes[1]: index 4 is out of range"},
        {"nodes/1/children/0", "7", "nodes[1].children[0]: index 7"},
        {"nodes/0/mesh", "2", "nodes[0].mesh: index 2"},
        {"nodes/0/mesh", "-1", "nodes[0].mesh: -1 is out of range"},
        {"nodes/0/mesh", "0.5", "nodes[0].mesh: 0.5 is out of range"},
        {"nodes/0/skin", "1", "nodes[0].skin: index 1"},
        {"nodes/2/camera", "1", "nodes[2].camera: index 1"},
        {"nodes/3/extensions/KHR_lights_punctual/light", "1", "KHR_lights_punctual.light: index 1"},
        {"skins/0/joints/1", "9", "skins[0].joints[1]: index 9"},
        {"skins/0/joints", "[1]", "primitives[0]: joint 1 of vertex 1 is out of range"},
        {PRIMITIVE "attributes/POSITION", "8", "primitives[0].attributes.POSITION: index 8"},
        {PRIMITIVE "material", "2", "meshes[0].primitives[0].material: index 2"},
        {PRIMITIVE "mode", "7", "meshes[0].primitives[0].mode: 7 is out of range"},
        {"accessors/1/bufferView", "3", "meshes[0].primitives[0]: index 16256 is out of range"},
        {"accessors/0/bufferView", "99", "accessors[0].bufferView: index 99"},
        {"accessors/5/sparse/indices/bufferView", "3", "accessors[5].sparse.indices: index 16256"},
        {"bufferViews/0/buffer", "1", "bufferViews[0].buffer: index 1"},
        {"materials/0/normalTexture/index", "1", "materials[0].normalTexture.index: index 1"},
        {"textures/0/source", "1", "textures[0].source: index 1"},
        {"textures/0/sampler", "1", "textures[0].sampler: index 1"},
        {"animations/0/channels/1/sampler", "2", "animations[0].channels[1].sampler: index 2"},
        {"animations/0/channels/0/target/extensions/KHR_animation_pointer/pointer",
         "'/nodes/4/scale'", "pointer: node 4 is out of range"},
        {0}};
    check_faults(*state, faults, IBL_ERROR_MALFORMED);
}

static void offsets_and_counts_out_of_range_are_named(void **state)
{
    const fault faults[] = {
        {"accessors/0/byteOffset", "4", "accessors[0]: count 3 from byteOffset 4 is out of range"},
        {"accessors/0/count", "4294967295", "accessors[0]: count 4294967295"},
        {"accessors/0/count", "1e30", "accessors[0].count: 1e+30 is out of range"},
        {"accessors/2/count", "2", "meshes[0].primitives[0]: has 3 positions but 2 joints"},
        {"accessors/3/count", "2", "attributes.ROTATION: has 2 instances, but another"},
        {"accessors/5/sparse/count", "4", "accessors[5].sparse: count 4 is out of range"},
        {"accessors/6/count", "1", "skins[0].inverseBindMatrices: has 1 matrices for 2 joints"},
        {"bufferViews/0/byteOffset", "9007199254740992", "bufferViews[0]: byteOffset"},
        {"bufferViews/0/byteLength", "100000", "bufferViews[0]: byteOffset 0 and byteLength"},
        {"bufferViews/0/byteStride", "8", "accessors[0]: its elements of 12 bytes exceed"},
        {"buffers/0/byteLength", "4000000000", "buffers[0].byteLength: is 4000000000, but"},
        {MESHOPT "count", "4000000000", "EXT_meshopt_compression.count: 4000000000 does not suit"},
        {MESHOPT "byteStride", "6", "byteStride 6 does not suit"},
        {MESHOPT "byteOffset", "0", "EXT_meshopt_compression: the compressed data is damaged"},
        {"animations/0/samplers/0/interpolation", "'CUBICSPLINE'",
         "animations[0].samplers[0]: has 3 keys and 3 values, not 9"},
        {"accessors/7/bufferView", "3", "animations[0].samplers[0]: its time goes back at key 1"},
        {0}};
    check_faults(*state, faults, IBL_ERROR_MALFORMED);
}

static void cycles_and_wrong_shapes_are_named(void **state)
{
    const fault faults[] = {
        {"nodes/2/children", "[0]", "nodes[0]: is its own ancestor: the nodes form a cycle"},
        {"nodes/3/children", "[3]", "nodes[3]: is its own ancestor"},
        {"nodes/2/children", "[1]", "nodes[2].children[0]: node 1 is already a child of node 0"},
        {"nodes/1/scale", "[1,2]", "nodes[1].scale: must have 3 numbers, not 2"},
        {"nodes/1/scale/2", "1e39", "nodes[1].scale[2]: must be a number that fits a float"},
        {"nodes/1/name", "5", "nodes[1].name: must be a string, not a number"},
        {"nodes/1", "[]", "nodes[1]: must be an object"},
        {"accessors/0/type", "", "accessors[0].type: is missing"},
        {"accessors/0/componentType", "5124", "accessors[0].componentType: 5124 is not"},
        {PRIMITIVE "attributes/POSITION", "4", "its positions have 2 components, not 3"},
        {"materials/0/alphaMode", "'mask'", "materials[0].alphaMode: \"mask\" is not a known"},
        {"buffers/0/uri", "'data:;base64,AA*A'", "buffers[0].uri: character 15"},
        {0}};
    check_faults(*state, faults, IBL_ERROR_MALFORMED);
}

static void what_is_not_supported_is_refused_by_name(void **state)
{
    const fault faults[] = {
        {"extensionsRequired/1", "'KHR_materials_volume'", "KHR_materials_volume is not supported"},
        {"asset/version", "'1.0'", "asset.version: glTF 1.0 is not supported"},
        {"asset/minVersion", "'2.1'", "asset.minVersion: glTF 2.1 is not supported"},
        {"images/0/bufferView", "0", "images[0]: is not a PNG, JPEG, WebP"},
        {0}};
    check_faults(*state, faults, IBL_ERROR_UNSUPPORTED);
}

static void numbers_that_are_not_finite_are_refused(void **state)
{
    gltf_file *file = *state;
    set(file, "nodes/0", "{'name':'far','mesh':0,'scale':[3e38,1,1],'translation':[3e38,0,0]}");
    assert_refused(file->context, try_load(file), IBL_ERROR_MALFORMED, "node \"far\" is moved");
    memcpy(file->binary + 4, &(float){NAN}, 4);
    assert_refused(file->context, try_load(file), IBL_ERROR_MALFORMED,
                   "meshes[0].primitives[0]: a position is infinite or not a number");
}

static json_t *repeated(const char *text, size_t count)
{
    json_t *array = json_array(), *item = json_loads(text, 0, NULL);
    while (count--)
        json_array_append(array, item);
    json_decref(item);
    return array;
}

static void *allocate_little(void *user, size_t size)
{
    (void)user;
    require(size < 32 << 20, "%zu bytes were asked for", size);
    return aligned_alloc(64, (size + 63) / 64 * 64);
}

static void release(void *user, void *block)
{
    (void)user;
    free(block);
}

static void check_limit(gltf_file *file, const char *words)
{
    const ibl_context_options options = {.allocator = {allocate_little, release, NULL}};
    ibl_context *context = NULL;
    assert_int_equal(ibl_context_create(&options, &context), IBL_OK);
    pack_glb(file);
    assert_refused(context, exercise_scene(context, file->bytes.data, file->bytes.size, NULL),
                   IBL_ERROR_LIMIT, words);
    ibl_context_destroy(context);
    start_triangle(file);
}

static void a_small_file_cannot_ask_for_much_memory_or_time(void **state)
{
    gltf_file *file = *state;
    const char *zeros = "{'type':'VEC3','componentType':5126,'count':%d}";
    set(file, "accessors/0", zeros, 500000000);
    check_limit(file, "accessors[0]: a count of 500000000 is too large for a file of this size");

    /* Each of these fits by itself, and none is made. */
    set(file, "accessors/0", zeros, 15000000);
    set(file, "accessors/1", zeros, 15000000);
    set(file, PRIMITIVE "attributes/NORMAL", "1");
    check_limit(file, "accessors[1]: a count of 15000000 is too large");
    set(file, "accessors/1", zeros, 1000000);
    json_object_set_new(file->root, "nodes",
                        repeated("{\"mesh\":0,\"extensions\":{\"EXT_mesh_gpu_instancing\":"
                                 "{\"attributes\":{\"SCALE\":1}}}}",
                                 10));
    check_limit(file, "a count of 1000000 is too large");

    /* An edgebreaker header that claims 2^28 vertices and faces. */
    const char draco[] = "DRACO\2\2\1\1\0\0\0\x80\x80\x80\x80\1\x80\x80\x80\x80\1";
    set(file, PRIMITIVE "extensions/KHR_draco_mesh_compression",
        "{'bufferView':%d,'attributes':{'POSITION':0}}", add_view(file, draco, sizeof draco));
    check_limit(file, "KHR_draco_mesh_compression: a count of 268435456 is too large");

    set(file, "accessors/1", zeros, 100000);
    set(file, "nodes/0/extensions/EXT_mesh_gpu_instancing/attributes/SCALE", "1");
    json_object_set_new(json_array_get(json_object_get(file->root, "meshes"), 0), "primitives",
                        repeated("{\"attributes\":{\"POSITION\":0}}", 1000));
    check_limit(file, "the scene draws more than 2^26 primitives");

    set(file, "accessors/0", zeros, 1000000);
    set(file, PRIMITIVE "targets", "[{'POSITION':0}]");
    json_object_set_new(file->root, "nodes", repeated("{\"mesh\":0,\"weights\":[1]}", 1000));
    check_limit(file, "move more than 2^29 vertices");

    set(file, PRIMITIVE "attributes/JOINTS_8", "0");
    check_limit(file, "more than 32 joints for each vertex");

    for (int i = 0; i < 1024; i++)
        json_object_setn_new(file->root, (char[]){'A' + i / 32, 'A' + i % 32}, 2, json_null());
    pack_text(file, NULL); /* whose format is told by those members */
    assert_refused(file->context, load_packed(file), IBL_ERROR_LIMIT, "more than 1024 members");
    check_limit(file, "has more than 1024 members");

    json_t *nested = json_array();
    for (int depth = 0; depth < 1100; depth++)
        nested = json_pack("[o]", nested);
    json_object_set_new(file->root, "extras", nested);
    check_limit(file, "too deep");
}

static void check_survives(gltf_file *file, const void *bytes, size_t size)
{
    const ibl_status status = exercise_scene(file->context, bytes, size, NULL);
    require(status != IBL_ERROR_ARGUMENT && status != IBL_ERROR_MEMORY, "%s",
            ibl_context_message(file->context));
}

/* Puts each of `others` in the place of every value below `parent`, in turn. */
static void replace_each_value(gltf_file *file, json_t *parent, const json_t *others)
{
    void *member = json_object_iter(parent);
    for (size_t index = 0; member || index < json_array_size(parent); index++) {
        json_t *value =
            json_incref(member ? json_object_iter_value(member) : json_array_get(parent, index));
        for (size_t i = 0; i <= json_array_size(others); i++) {
            json_t *other = i < json_array_size(others) ? json_array_get(others, i) : value;
            (void)(member ? json_object_iter_set(parent, member, other)
                          : json_array_set(parent, index, other));
            if (other == value)
                continue;
            pack_glb(file);
            check_survives(file, file->bytes.data, file->bytes.size);
        }
        replace_each_value(file, value, others);
        json_decref(value);
        member = member ? json_object_iter_next(parent, member) : NULL;
    }
}

static void any_value_may_be_replaced_by_any_other(void **state)
{
    gltf_file *file = *state;
    start_everything(file);
    json_t *others = json_loads("[null, 0, 1, 3, 4294967295, [], {}]", 0, NULL);
    replace_each_value(file, file->root, others);
    json_decref(others);
}

/* Packs each kind of file in turn, and returns false after the last. */
static bool pack_sample(gltf_file *file, int index)
{
    const char *const scenes[] = {"draco.glb", "draco-sequential.glb", "meshopt-filtered.glb"};
    const char *const textures[] = {"etc1s.ktx2", "uastc.ktx2", "uastc-zstd.ktx2"};
    start_everything(file);
    if (index < 3) {
        read_sample(file, scenes[index]);
    } else if (index < 6) {
        read_sample(file, textures[index - 3]);
        save_seed("basis", file->bytes.data, file->bytes.size);
        set(file, "textures/0/source", "%d", add_image(file, file->bytes.data, file->bytes.size));
        pack_glb(file);
    } else if (index == 6) {
        pack_glb(file);
    } else {
        pack_text(file, NULL);
    }
    save_seed("gltf", file->bytes.data, file->bytes.size);
    return index < 8;
}

static ibl_status attempt(ibl_context *context, void *data)
{
    const ibl_buffer *bytes = data;
    return exercise_scene(context, bytes->data, bytes->size, NULL);
}

static void any_allocation_may_fail(void **state)
{
    gltf_file *file = *state;
    for (int index = 0; pack_sample(file, index); index++)
        sweep_allocation_failures(file->f, attempt, &file->bytes);
}

static void a_file_may_end_anywhere(void **state)
{
    gltf_file *file = *state;
    for (int index = 6; pack_sample(file, index); index++)
        for (size_t size = 0; size < file->bytes.size; size += index == 6 ? 1 : 13) {
            void *start = memcpy(malloc(size + !size), file->bytes.data, size);
            const ibl_status status = exercise_scene(file->context, start, size, NULL);
            free(start);
            assert_refused(file->context, status, IBL_ERROR_MALFORMED, "");
        }
}

static void a_compressed_stream_may_end_anywhere(void **state)
{
    gltf_file *file = *state;
    const char *const names[] = {"draco.glb", "draco-sequential.glb", "etc1s.ktx2", "uastc.ktx2",
                                 "uastc-zstd.ktx2"};
    for (int n = 0; n < 5; n++) {
        start_triangle(file);
        read_sample(file, names[n]);
        const uint8_t *end = file->bytes.data + file->bytes.size;
        const uint8_t *stream =
            n < 2 ? memmem(file->bytes.data, file->bytes.size, "DRACO\2", 6) : file->bytes.data;
        (void)add_view(file, stream, end - stream);
        if (n < 2) {
            set(file, PRIMITIVE "extensions/KHR_draco_mesh_compression",
                "{'bufferView':1,'attributes':{'POSITION':0}}");
        } else {
            set(file, "images/0/bufferView", "1");
            set(file, "textures/0/source", "0");
            set(file, "materials/0/emissiveTexture/index", "0");
        }
        /* Draco's stream is followed by the file's other data. */
        size_t accepted = 0;
        for (size_t size = end - stream; size > 0; size--) {
            set(file, "bufferViews/1/byteLength", "%zu", size);
            pack_glb(file);
            accepted += attempt(file->context, &file->bytes) == IBL_OK;
        }
        assert_in_range(accepted, 1, n < 2 ? 48 : 1);
    }
}

static void every_real_file_loads(void **state)
{
    gltf_file *file = *state;
    glob_t found;
    assert_int_equal(glob(corpus_path("gltf/{,*/}*.{glb,gltf}").text, GLOB_BRACE, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        char *path = found.gl_pathv[i];
        size_t size = 0;
        uint8_t *bytes = read_file(path, &size);
        *strrchr(path, '/') = '\0';
        const ibl_scene_options options = {.folder = path};
        assert_ok(file->context, exercise_scene(file->context, bytes, size, &options));
        free(bytes);
    }
    globfree(&found);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GLTF_TEST(indices_out_of_range_are_named),
        GLTF_TEST(offsets_and_counts_out_of_range_are_named),
        GLTF_TEST(cycles_and_wrong_shapes_are_named),
        GLTF_TEST(what_is_not_supported_is_refused_by_name),
        GLTF_TEST(numbers_that_are_not_finite_are_refused),
        GLTF_TEST(a_small_file_cannot_ask_for_much_memory_or_time),
        GLTF_TEST(any_value_may_be_replaced_by_any_other),
        GLTF_TEST(any_allocation_may_fail),
        GLTF_TEST(a_file_may_end_anywhere),
        GLTF_TEST(a_compressed_stream_may_end_anywhere),
        GLTF_TEST(every_real_file_loads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
