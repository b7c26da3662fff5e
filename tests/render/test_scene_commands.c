/* `iblkit render`, `probe` and `info`, as a user runs them. */
#include "scenery.h"
#include "support/command.h"

#include <jansson.h>
#include <stdlib.h>

/* An unlit square from -1 to 1, red or in the variant "Lime" green, which "Slide" moves from x = 0
 * to x = 2 in a second. The camera shows x from -2 to 2. */
static const char model[] =
    "{'asset':{'version':'2.0'},'scenes':[{'nodes':[0,1]}],"
    "'nodes':[{'mesh':0},{'camera':0,'name':'Front','translation':[0,0,3]}],"
    "'cameras':[{'type':'orthographic','orthographic':{'xmag':2,'ymag':2,'znear':1,'zfar':9}}],"
    "'meshes':[{'primitives':[{'attributes':{'POSITION':0},'mode':6,'material':0,'extensions':"
    "{'KHR_materials_variants':{'mappings':[{'material':1,'variants':[0]}]}}}]}],"
    "'materials':[{'pbrMetallicRoughness':{'baseColorFactor':[0.5,0,0,1],'baseColorTexture':{'"
    "index':0}},"
    "'extensions':{'KHR_materials_unlit':{}}},"
    "{'pbrMetallicRoughness':{'baseColorFactor':[0,0.5,0,1]},"
    "'extensions':{'KHR_materials_unlit':{}}}],"
    "'extensions':{'KHR_materials_variants':{'variants':[{'name':'Lime'}]}},"
    "'extensionsUsed':['KHR_materials_variants','KHR_materials_unlit'],"
    "'animations':[{'name':'Slide','samplers':[{'input':1,'output':2}],"
    "'channels':[{'sampler':0,'target':{'node':0,'path':'translation'}}]}],"
    "'accessors':[{'bufferView':0,'componentType':5126,'count':4,'type':'VEC3'},"
    "{'bufferView':0,'byteOffset':48,'componentType':5126,'count':2,'type':'SCALAR'},"
    "{'bufferView':0,'byteOffset':56,'componentType':5126,'count':2,'type':'VEC3'}],"
    "'bufferViews':[{'buffer':0,'byteLength':80}],'buffers':[{'uri':'data.bin','byteLength':80}],"
    "'textures':[{'source':0}],'images':[{'uri':'white.png'}]}";

static void write_inputs(const fixture *f)
{
    const float data[] = {-1, -1, 0, 1, -1, 0, 1, 1, 0, -1, 1, 0, 0, 1, 0, 0, 0, 2, 0, 0};
    write_file(scratch_path(f, "data.bin").text, data, sizeof data);
    uint8_t white[4] = {255, 255, 255, 255};
    const ibl_texture map = {IBL_LAYOUT_FLAT, IBL_ENCODING_RGBA8_SRGB, 1, 1,
                             .levels = {{1, 1, 0, white, sizeof white}}};
    assert_ok(f->context,
              ibl_texture_save(f->context, &map, scratch_path(f, "white.png").text, NULL));
    char text[sizeof model];
    for (size_t i = 0; i < sizeof model; i++)
        text[i] = model[i] == '\'' ? '"' : model[i];
    write_file(scratch_path(f, "model.gltf").text, text, sizeof model - 1);
    float4 grey[8][16];
    for (int i = 0; i < 8 * 16; i++)
        grey[i / 16][i % 16] = (float4){0.25f, 0.25f, 0.25f, 1};
    const ibl_texture panorama = {IBL_LAYOUT_PANORAMA, IBL_ENCODING_RGBA32F, 1, 1,
                                  .levels = {{16, 8, 0, grey, sizeof grey}}};
    assert_ok(f->context,
              ibl_texture_save(f->context, &panorama, scratch_path(f, "grey.hdr").text, NULL));
}

/* Linear, at a fraction of the way along the middle row. */
static float4 read_pixel(const fixture *f, const char *name, float across)
{
    ibl_stored stored;
    assert_ok(f->context,
              ibl_stored_open(f->context, scratch_path(f, name).text,
                              &(ibl_load_options){.encoding = IBL_ENCODING_RGBA32F}, &stored));
    const ibl_level *level = &stored.texture.levels[0];
    const float4 pixel =
        ((const float4 *)level
             ->pixels)[level->height / 2 * level->width + (size_t)(across * (float)level->width)];
    ibl_texture_free(f->context, &stored.texture);
    return pixel;
}

#define RENDER "render model.gltf --env grey.hdr --size 32x32 --camera Front "

static void render_poses_dresses_and_exposes(void **state)
{
    const fixture *f = *state;
    write_inputs(f);
    assert_succeeds(run_iblkit(f, RENDER "-o a.exr --exposure 1 --env-exposure 2"));
    assert_color(read_pixel(f, "a.exr", 0.4f), 1, 0, 0, 1e-5f);
    assert_color(read_pixel(f, "a.exr", 0.9f), 2, 2, 2, 1e-3f);
    assert_succeeds(
        run_iblkit(f, RENDER "-o b.png --variant Lime --time 0.5 --reference --samples 2"));
    assert_color(read_pixel(f, "b.png", 0.4f), 0.25f, 0.25f, 0.25f, 0.005f);
    assert_color(read_pixel(f, "b.png", 0.9f), 0, 0.5f, 0, 0.005f);
    assert_succeeds(run_iblkit(f, RENDER "-o c.png --background transparent"));
    assert_true(read_pixel(f, "c.png", 0.5f)[3] == 1 && read_pixel(f, "c.png", 0.1f)[3] == 0);
}

static void render_draws_a_chart_without_a_scene(void **state)
{
    const fixture *f = *state;
    write_inputs(f);
    assert_succeeds(
        run_iblkit(f, "render --env grey.hdr --size 70x50 --background black -o c.exr"));
    assert_color(read_pixel(f, "c.exr", 0.5f), 0.25f, 0.25f, 0.25f, 0.002f);
    assert_color(read_pixel(f, "c.exr", 0), 0, 0, 0, 0);
}

/* The middle of the chart is white. */
static void render_shows_the_sky_at_a_fit_exposure(void **state)
{
    const fixture *f = *state;
    assert_succeeds(run_iblkit(f, "render --env sky --size 70x50 -o fit.exr"));
    assert_succeeds(run_iblkit(f, "render --env sky --size 70x50 --env-exposure 0 -o raw.exr"));
    const float fit = read_pixel(f, "fit.exr", 0.5f)[1];
    assert_true(fit > 0.3f && fit < 2);
    assert_near(read_pixel(f, "raw.exr", 0.5f)[1] / fit, 8, 0.05);
}

static void mistakes_are_named(void **state)
{
    const fixture *f = *state;
    write_inputs(f);
    assert_exits(run_iblkit(f, RENDER "-o a.jpg"), 2, "a.jpg");
    assert_exits(run_iblkit(f, RENDER "-o a.png --size 0x4"), 2, "--size");
    assert_exits(run_iblkit(f, RENDER "-o a.png --orbit 10,10"), 2, "only one");
    assert_exits(run_iblkit(f, RENDER "-o a.png --variant Plum"), 2, "Lime");
    assert_exits(run_iblkit(f, "render absent.glb -o a.png"), 1, "absent.glb");
    assert_exits(run_iblkit(f, "render --env absent.hdr -o a.png"), 1, "absent.hdr");
    assert_exits(run_iblkit(f, "probe model.gltf -o out"), 2, "--at");
    assert_exits(run_iblkit(f, "probe model.gltf --at 0,0,1 --shard 3/2 -o out"), 2, "--shard");
    assert_succeeds(run_shell(f, "test ! -e a.png && test ! -e out"));

    assert_succeeds(run_shell(f, "cp grey.hdr grey.old && cp white.png white.old"));
    assert_exits(run_iblkit(f, RENDER "-o grey.hdr"), 1, "it is an input");
    assert_exits(run_iblkit(f, RENDER "-o white.png"), 1, "it is an input");
    assert_succeeds(run_shell(f, "cmp grey.hdr grey.old && cmp white.png white.old"));
}

#define PROBE                                                                                      \
    "probe model.gltf --env grey.hdr --at 0,0,1 --grid 4,2,1 --bounds -1,0,2,1,1,2 "               \
    "--size 16 --samples 2 --for filament,bevy --quiet "

static void shards_add_up_to_one_run(void **state)
{
    const fixture *f = *state;
    write_inputs(f);
    assert_succeeds(run_iblkit(f, PROBE "-o whole --threads 2"));
    assert_succeeds(run_shell(f, "test -s whole/probe_0008/manifest.json"));
    assert_succeeds(run_iblkit(f, PROBE "-o shared --shard 2/2"));
    assert_succeeds(run_shell(f, "test ! -e shared/manifest.json"));
    assert_succeeds(run_iblkit(f, PROBE "-o shared --shard 1/2"));
    assert_succeeds(run_shell(f, "diff -r whole shared"));

    assert_succeeds(run_iblkit(f, PROBE "-o here --shard 0/2"));
    assert_succeeds(run_iblkit(f, PROBE "-o there --shard 1/2"));
    assert_exits(run_iblkit(f, PROBE "-o here --merge"), 1, "probe_0000");
    assert_succeeds(run_shell(f, "cp -R there/. here"));
    assert_succeeds(run_iblkit(f, PROBE "-o here --merge"));
    assert_succeeds(run_shell(f, "diff -r whole here"));
}

/* Babylon negates X as it imports glTF, and we negate Z as we read its own files. */
static void a_probe_for_babylon_follows_its_levels_format(void **state)
{
    const fixture *f = *state;
    write_inputs(f);
    assert_succeeds(
        run_shell(f, "echo '{\"clearColor\": [0, 0, 0], \"meshes\": []}' >level.babylon"));
    const char *const cases[2][3] = {{"model.gltf", "-x", "+z"}, {"level.babylon", "+x", "-z"}};
    for (int i = 0; i < 2; i++) {
        assert_succeeds(run_iblkit(
            f, "probe %s --at 0,0,1 --size 16 --samples 1 --for babylon -o out", cases[i][0]));
        json_t *manifest =
            json_load_file(scratch_path(f, "out/probe_0000/manifest.json").text, 0, NULL);
        const char *centre = "", *right = "";
        json_unpack(manifest, "{s{s{s{ssss}}}}", "targets", "babylon", "frame", "centre", &centre,
                    "right", &right);
        assert_string_equal(centre, cases[i][1]);
        assert_string_equal(right, cases[i][2]);
        json_decref(manifest);
    }
}

static void info_describes_a_scene(void **state)
{
    const fixture *f = *state;
    write_inputs(f);
    const command_result result = run_iblkit(f, "info model.gltf --json");
    assert_succeeds(result);
    json_t *facts = json_loads(result.out, 0, NULL);
    const char *kind = "", *camera = "", *animation = "";
    int triangles = 0;
    double left = 0;
    assert_int_equal(json_unpack(facts, "{ss si s{s[F]} s[s] s[{ss}]}", "kind", &kind, "triangles",
                                 &triangles, "bounds", "min", &left, "cameras", &camera,
                                 "animations", "name", &animation),
                     0);
    assert_string_equal(kind, "scene");
    assert_string_equal(camera, "Front");
    assert_string_equal(animation, "Slide");
    assert_true(triangles == 2 && left == -1);
    json_decref(facts);
    assert_non_null(strstr(run_iblkit(f, "info model.gltf").out, "triangles  2\n"));
}

static void a_bake_loads_no_scene_library(void **state)
{
    const fixture *f = *state;
    assert_succeeds(run_shell(f, "ldd \"$IBLKIT_COMMAND-scene\" | grep -q embree"));
    assert_succeeds(run_shell(f, "! ldd \"$IBLKIT_COMMAND\" | grep -E 'embree|tbb|draco|scene'"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(render_poses_dresses_and_exposes),
        FIXTURE_TEST(render_draws_a_chart_without_a_scene),
        FIXTURE_TEST(render_shows_the_sky_at_a_fit_exposure),
        FIXTURE_TEST(mistakes_are_named),
        FIXTURE_TEST(shards_add_up_to_one_run),
        FIXTURE_TEST(a_bake_loads_no_scene_library),
        FIXTURE_TEST(a_probe_for_babylon_follows_its_levels_format),
        FIXTURE_TEST(info_describes_a_scene),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
