/* The library against a broken iblkit-usd and against damaged output. It needs no OpenUSD. */
#include "usd/stages.h"

#include "base/bytes.h"
#include "support/seeds.h"
#include "usd/stream_format.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

typedef struct stream {
    uint8_t bytes[8192];
    size_t size;
    uint32_t object_count;
} stream;

static void put(stream *s, const void *bytes, size_t size)
{
    require(s->size + size + 3 < sizeof s->bytes, "the stream is too long");
    memcpy(s->bytes + s->size, bytes, size);
    s->size += (size + 3) / 4 * 4;
}

static void put_record(stream *s, uint32_t type, const char *name, const void *data, size_t size,
                       uint32_t width)
{
    const uint32_t count = (uint32_t)size / (type < IBL_USD_TEXT ? 4 : 1) / width;
    const ibl_usd_record header = {type, (uint32_t)strlen(name) + 1, count, width};
    put(s, &header, sizeof header);
    put(s, name, header.name_size);
    put(s, data, size);
}

static uint32_t begin(stream *s, ibl_usd_record_type type, const char *name)
{
    put_record(s, type, name, "", 0, 1);
    return s->object_count++;
}

#define FIELD(type, element, name, width, ...)                                                     \
    put_record(s, type, name, (element[]){__VA_ARGS__}, sizeof((element[]){__VA_ARGS__}), width)
#define FLOATS(name, width, ...) FIELD(IBL_USD_FLOATS, float, name, width, __VA_ARGS__)
#define INTS(name, ...) FIELD(IBL_USD_INTS, int32_t, name, 1, __VA_ARGS__)
#define LINKS(name, ...) FIELD(IBL_USD_LINKS, uint32_t, name, 1, __VA_ARGS__)
#define TEXT(name, text) put_record(s, IBL_USD_TEXT, name, text, strlen(text) + 1, 1)
#define AT_X(x) 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, x, 0, 0, 1

static uint32_t add_material(stream *s, uint32_t image)
{
    const uint32_t reader = begin(s, IBL_USD_SHADER, "/uv");
    TEXT("varname", "st");
    const uint32_t placement = begin(s, IBL_USD_SHADER, "/place");
    TEXT("id", "UsdTransform2d");
    FLOATS("rotation", 1, 30);
    LINKS("in", reader);
    const uint32_t texture = begin(s, IBL_USD_SHADER, "/texture");
    LINKS("file", image);
    LINKS("st", placement);
    const uint32_t surface = begin(s, IBL_USD_SHADER, "/surface");
    TEXT("id", "UsdPreviewSurface");
    FLOATS("useSpecularWorkflow", 1, 1);
    TEXT("opacity", "a");
    LINKS("opacity", texture);
    LINKS("normal", texture);
    const uint32_t material = begin(s, IBL_USD_MATERIAL, "/look");
    LINKS("surface", surface);
    return material;
}

static uint32_t add_mesh(stream *s, uint32_t material)
{
    const uint32_t uvs = begin(s, IBL_USD_PRIMVAR, "st");
    TEXT("interpolation", "faceVarying");
    FLOATS("values", 2, 0, 0, 1, 0, 1, 1, 0, 1, 0, 0, 1, 1, 0, 1);
    const uint32_t joints = begin(s, IBL_USD_PRIMVAR, "skel:jointIndices");
    FLOATS("elementSize", 1, 2);
    INTS("values", 0, 0);
    const uint32_t weights = begin(s, IBL_USD_PRIMVAR, "skel:jointWeights");
    FLOATS("elementSize", 1, 2);
    FLOATS("values", 1, 0.5f, 0.5f);
    const uint32_t subset = begin(s, IBL_USD_SUBSET, "/part");
    INTS("indices", 1);
    LINKS("material", material);
    const uint32_t shape = begin(s, IBL_USD_BLEND_SHAPE, "smile");
    FLOATS("offsets", 3, 0, 0, 1);
    INTS("pointIndices", 2);
    const uint32_t mesh = begin(s, IBL_USD_MESH, "/mesh");
    TEXT("type", "Mesh");
    FLOATS("points", 3, 0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0);
    INTS("faceVertexCounts", 4, 3);
    INTS("faceVertexIndices", 0, 1, 2, 3, 0, 2, 3);
    LINKS("primvars", uvs, joints, weights);
    LINKS("subsets", subset);
    LINKS("blendShapes", shape);
    return mesh;
}

static uint32_t add_node(stream *s, const char *name, uint32_t parent)
{
    const uint32_t node = begin(s, IBL_USD_NODE, name);
    LINKS("parent", parent);
    return node;
}

static void add_character(stream *s, uint32_t mesh)
{
    const uint32_t joint = add_node(s, "/joint", 0);
    FLOATS("matrix", 16, AT_X(1));
    FLOATS("matrix.times", 1, 0, 1);
    FLOATS("matrix.keys", 16, AT_X(1), AT_X(2));
    const uint32_t node = add_node(s, "/skinned", 0);
    LINKS("mesh", mesh);
    FLOATS("weights", 1, 0);
    FLOATS("weights.times", 1, 0, 1);
    FLOATS("weights.keys", 1, 0, 1);
    FLOATS("visible.times", 1, 0, 1);
    FLOATS("visible.keys", 1, 1, 0);
    (void)begin(s, IBL_USD_SKIN, "/skin");
    LINKS("node", node);
    LINKS("joints", joint);
    FLOATS("bindTransforms", 16, AT_X(0));
    FLOATS("geomBindTransform", 16, AT_X(0));
}

/* One of everything. */
static void make_stream(stream *s)
{
    *s = (stream){0};
    put(s, IBL_USD_SIGNATURE, IBL_USD_SIGNATURE_SIZE);
    (void)begin(s, IBL_USD_STAGE, "/");
    FLOATS("metersPerUnit", 1, 1);
    const uint32_t image = begin(s, IBL_USD_IMAGE, "a.tga");
    put_record(s, IBL_USD_BYTES, "pixels", "RGBARGBA", 8, 4);
    add_character(s, add_mesh(s, add_material(s, image)));
    const uint32_t cube = begin(s, IBL_USD_MESH, "/cube");
    TEXT("type", "Cube");
    const uint32_t instancer = add_node(s, "/instancer", 0);
    FLOATS("instances", 16, AT_X(0), AT_X(5));
    (void)add_node(s, "/copied", instancer);
    FLOATS("matrix", 16, AT_X(1));
    LINKS("mesh", cube);
    static const char *const types[] = {"Camera", "DomeLight", "RectLight", "DistantLight"};
    for (size_t i = 0; i < sizeof types / sizeof *types; i++) {
        (void)add_node(s, types[i], 0);
        TEXT("type", types[i]);
        LINKS("image", image);
    }
    (void)begin(s, IBL_USD_FILE, "a.tga");
    (void)begin(s, IBL_USD_WARNING, "a warning");
    (void)begin(s, IBL_USD_END, "");
}

static ibl_status import(ibl_context *context, void *data)
{
    const stream *s = data;
    ibl_scene *scene = NULL;
    const ibl_status status = ibl_scene_from_bytes(context, s->bytes, s->size, NULL, &scene);
    ibl_scene_destroy(context, scene);
    return status;
}

static void imports_a_whole_stream(void **state)
{
    const fixture *f = *state;
    stream s;
    make_stream(&s);
    save_seed("usd", s.bytes, s.size);
    ibl_scene *scene = NULL;
    assert_ok(f->context, ibl_scene_from_bytes(f->context, s.bytes, s.size, NULL, &scene));
    assert_int_equal(scene->triangle_count, 3 + 2 * 12);
    assert_bounds(scene, 0, -1, -1, 7, 1, 1);
    assert_true(scene->environment && scene->light_count == 2 && scene->skin_count == 1);
    assert_ok(f->context, ibl_scene_decode_images(f->context, scene));
    assert_memory_equal(scene->images[0]->data.levels[0].pixels, "RGBARGBA", 8);
    ibl_scene_destroy(f->context, scene);
}

static void refuses_every_truncation(void **state)
{
    const fixture *f = *state;
    stream s;
    make_stream(&s);
    while (--s.size >= IBL_USD_SIGNATURE_SIZE)
        assert_refused(f->context, import(f->context, &s), IBL_ERROR_MALFORMED, "truncated");
}

static void survives_a_wrong_value_in_every_word(void **state)
{
    const fixture *f = *state;
    static const uint32_t wrong[] = {0, 3, IBL_USD_ERROR, 0x7f7fffff, UINT32_MAX};
    stream whole, s;
    make_stream(&whole);
    for (size_t offset = IBL_USD_SIGNATURE_SIZE; offset < whole.size; offset += 4)
        for (size_t i = 0; i < sizeof wrong / sizeof *wrong; i++) {
            s = whole;
            (void)ibl_put_u32(s.bytes + offset, wrong[i]);
            const ibl_status status = import(f->context, &s);
            require(status == IBL_OK ||
                        (status == IBL_ERROR_MALFORMED && *ibl_context_message(f->context)),
                    "byte %zu: status %d, %s", offset, (int)status,
                    ibl_context_message(f->context));
        }
}

static void survives_every_failed_allocation(void **state)
{
    stream s;
    make_stream(&s);
    sweep_allocation_failures(*state, import, &s);
}

static void counts_instances_before_it_makes_any(void **state)
{
    fixture *f = *state;
    stream *s = &(stream){0};
    put(s, IBL_USD_SIGNATURE, IBL_USD_SIGNATURE_SIZE);
    uint32_t node = begin(s, IBL_USD_STAGE, "/");
    FLOATS("metersPerUnit", 1, 1);
    for (int level = 0; level < 25; level++) {
        node = add_node(s, "/nested", node);
        FLOATS("instances", 16, AT_X(0), AT_X(1));
    }
    (void)begin(s, IBL_USD_END, "");
    f->allocations_left = 10;
    assert_refused(f->context, import(f->context, s), IBL_ERROR_LIMIT, "point instances");
}

static void check_program(const fixture *f, const char *line, ibl_status status, const char *words)
{
    const test_path program = scratch_path(f, line ? "stand-in" : "absent");
    char script[256];
    (void)snprintf(script, sizeof script, "#!/bin/sh\n%s\n", line ? line : "");
    write_file(scratch_path(f, "stand-in").text, script, strlen(script));
    assert_int_equal(chmod(scratch_path(f, "stand-in").text, 0700), 0);
    assert_int_equal(setenv("IBLKIT_USD", program.text, 1) | setenv("IBLKIT_USD_TIMEOUT", "1", 1),
                     0);
    ibl_scene *scene = NULL;
    assert_refused(f->context,
                   ibl_scene_from_bytes(f->context, METRES, strlen(METRES), NULL, &scene), status,
                   words);
}

static void outlives_a_missing_or_broken_program(void **state)
{
    check_program(*state, NULL, IBL_ERROR_UNSUPPORTED, "`make usd`");
    check_program(*state, "exit 127", IBL_ERROR_IO, "`make usd`");
    check_program(*state, "ulimit -c 0; kill -SEGV $$", IBL_ERROR_MALFORMED, "crashed");
    check_program(*state, "echo nonsense", IBL_ERROR_MALFORMED, "damaged");
    check_program(*state, "exec sleep 60", IBL_ERROR_LIMIT, "was stopped");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(imports_a_whole_stream),
        FIXTURE_TEST(refuses_every_truncation),
        FIXTURE_TEST(survives_a_wrong_value_in_every_word),
        FIXTURE_TEST(survives_every_failed_allocation),
        FIXTURE_TEST(counts_instances_before_it_makes_any),
        FIXTURE_TEST(outlives_a_missing_or_broken_program),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
