/* Captures as scenes: probes inside them, meshes among them, and the corpus. */
#include "splat/gaussian.h"

#include "iblkit/probe.h"
#include "support/command.h"

#include <stdlib.h>
#include <string.h>

#define SIDE 96

/* In our frame. It is linear in the direction, so its irradiance is known. */
static double radiance(const double direction[3], int channel)
{
    return 0.4 + 0.3 * direction[channel];
}

/* An opaque shell of radius 2 about the origin, evenly covered, that shows `radiance`. */
static test_path write_room(const fixture *f)
{
    const capture room = make_capture(6000, 0);
    for (uint32_t i = 0; i < room.count; i++) {
        const double y = 1 - 2 * (i + 0.5) / room.count, angle = i * M_PI * (3 - sqrt(5));
        const double direction[3] = {sqrt(1 - y * y) * cos(angle), y, sqrt(1 - y * y) * sin(angle)};
        trained_splat *splat = &room.splats[i];
        splat->logit = 6;
        for (int k = 0; k < 3; k++) {
            const double encoded = 1.055 * pow(radiance(direction, k), 1 / 2.4) - 0.055;
            splat->position[k] = (float)(direction[k] * (k < 2 ? -2 : 2));
            splat->log_scales[k] = logf(0.08f);
            splat->dc[k] = (float)((encoded - 0.5) / SH_DC);
        }
    }
    const test_path path = write_capture(&room, FORMAT_PLY, f->folder);
    free(room.splats);
    return path;
}

static void check_face(const float *texel, int face, int size)
{
    for (int i = 0; i < size * size; i++, texel += 4) {
        const int row = i / size;
        const double u = 2 * (i % size + 0.5) / size - 1, v = 2 * (row + 0.5) / size - 1;
        const double faces[6][3] = {{1, -v, -u}, {-1, -v, u}, {u, 1, v},
                                    {u, -1, -v}, {u, -v, 1},  {-u, -v, -1}};
        double direction[3];
        for (int k = 0; k < 3; k++)
            direction[k] = faces[face][k] / sqrt(1 + u * u + v * v);
        for (int c = 0; c < 3; c++)
            assert_near(texel[c], radiance(direction, c), 0.03);
    }
}

static void a_probe_sees_the_capture_around_it(void **state)
{
    const fixture *f = *state;
    const int size = 64;
    ibl_scene *scene = open_scene(f->context, write_room(f).text);
    ibl_probe_rig *rig = NULL;
    ibl_probe probe;
    ibl_texture cube;
    assert_ok(f->context, ibl_probe_rig_create(f->context, scene, NULL, size, 0, &rig));
    assert_ok(f->context, ibl_capture_probe(f->context, rig, (float[3]){0}, &probe, &cube));
    assert_false(probe.inside);
    for (int face = 0; face < 6; face++)
        check_face((const float *)cube.levels[0].pixels + (size_t)face * size * size * 4, face,
                   size);
    ibl_texture_free(f->context, &cube);
    ibl_probe_rig_destroy(f->context, rig);
    ibl_scene_destroy(f->context, scene);
}

/* A white, matte square of side 1 that faces +Z, in glTF. */
static const char square[] =
    "{\"asset\":{\"version\":\"2.0\"},\"scenes\":[{\"nodes\":[0]}],\"nodes\":[{\"mesh\":0}],"
    "\"meshes\":[{\"primitives\":[{\"attributes\":{\"POSITION\":0},\"mode\":5,\"material\":0}]}],"
    "\"materials\":[{\"pbrMetallicRoughness\":{\"metallicFactor\":0},"
    "\"extensions\":{\"KHR_materials_specular\":{\"specularFactor\":0}}}],"
    "\"accessors\":[{\"bufferView\":0,\"componentType\":5126,\"count\":4,\"type\":\"VEC3\"}],"
    "\"bufferViews\":[{\"buffer\":0,\"byteLength\":48}],"
    "\"buffers\":[{\"uri\":\"square.bin\",\"byteLength\":48}]}";

static void a_mesh_in_a_capture_is_lit_by_its_probe(void **state)
{
    const fixture *f = *state;
    const float corners[4][3] = {{-0.5f, -0.5f}, {0.5f, -0.5f}, {-0.5f, 0.5f}, {0.5f, 0.5f}};
    write_file(scratch_path(f, "square.bin").text, corners, sizeof corners);
    write_file(scratch_path(f, "square.gltf").text, square, strlen(square));
    (void)write_room(f);
    assert_succeeds(run_iblkit(f, "probe standard.ply --at 0,0,0 -o probes --size 32 --quiet"));
    assert_succeeds(run_iblkit(f, "render square.gltf --splats standard.ply --env "
                                  "probes/probe_0000/gltf_ggx.ktx2 "
                                  "--eye 0,0,1 --target 0,0,0 --fov 90 --size 33 -o picture.exr"));
    ibl_stored picture;
    assert_ok(f->context, ibl_stored_open(f->context, scratch_path(f, "picture.exr").text,
                                          &(ibl_load_options){IBL_ENCODING_RGBA32F, 0}, &picture));
    const float(*pixels)[33][4] = picture.texture.levels[0].pixels;
    for (int c = 0; c < 3; c++) {
        assert_near(pixels[16][16][c], 0.4 + 0.3 * 2 / 3 * (c == 2), 0.01);
        /* The top of the picture looks past the square, to where the ray meets the shell. */
        assert_near(pixels[0][16][c], radiance((double[3]){0, 0.903, -0.431}, c), 0.03);
    }
    ibl_texture_free(f->context, &picture.texture);
    assert_exits(run_iblkit(f, "render square.gltf --splats square.gltf -o picture.exr"), 1,
                 "holds no splats");
}

static ibl_texture render_corpus(const fixture *f, const char *name)
{
    ibl_scene *scene = open_scene(f->context, corpus_path(name).text);
    const ibl_render_options options = {
        SIDE, SIDE, .framing = {.eye = (float[3]){0.5f, 0.7f, 2.5f}, .target = (float[3]){0, 0.5f}},
        .background = IBL_BACKGROUND_TRANSPARENT};
    ibl_texture picture;
    assert_ok(f->context, ibl_render(f->context, scene, NULL, &options, &picture));
    ibl_scene_destroy(f->context, scene);
    return picture;
}

static void every_encoding_of_the_corpus_renders_alike_and_upright(void **state)
{
    const fixture *f = *state;
    ibl_texture first = render_corpus(f, "splat/playbot_lod6");
    const float(*expected)[4] = first.levels[0].pixels;
    double coverage[2] = {0}; /* the robot above, and its wide base below */
    for (int i = 0; i < SIDE * SIDE; i++)
        coverage[i > SIDE * SIDE * 3 / 5] += expected[i][3];
    assert_true(coverage[0] > 200 && coverage[1] > 1.5 * coverage[0]);

    static const struct {
        const char *name;
        double tolerance;
    } others[] = {{"splat/playbot_lod6.sog", 1e-6},
                  {"splat/playbot_lod6.ply", 1e-4},
                  {"splat/playbot_lod6.compressed.ply", 0.01},
                  {"splat/playbot_lod6.v3.spz", 0.02},
                  {"splat/playbot_lod6.v4.spz", 0.02},
                  {"splat/playbot_lod6.splat", 0.1}}; /* it has no harmonics */
    for (size_t n = 0; n < sizeof others / sizeof *others; n++) {
        ibl_texture other = render_corpus(f, others[n].name);
        const float(*got)[4] = other.levels[0].pixels;
        double difference = 0, total = 0;
        for (int i = 0; i < SIDE * SIDE * 4; i++) {
            difference += fabsf(got[i / 4][i % 4] - expected[i / 4][i % 4]);
            total += expected[i / 4][i % 4];
        }
        assert_near(difference / total, 0, others[n].tolerance);
        ibl_texture_free(f->context, &other);
    }
    ibl_texture_free(f->context, &first);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(a_probe_sees_the_capture_around_it),
        FIXTURE_TEST(a_mesh_in_a_capture_is_lit_by_its_probe),
        FIXTURE_TEST(every_encoding_of_the_corpus_renders_alike_and_upright),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
