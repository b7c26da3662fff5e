#include "scenery.h"
#include "support/seeds.h"
#include "support/textures.h"

#include <stdlib.h>
#include <unistd.h>

#define SIZE 16

static ibl_probe capture(scenery *s, float x, float y, float z)
{
    ibl_probe_rig *rig;
    ibl_probe probe;
    ibl_texture_free(s->context, &s->picture);
    assert_ok(s->context,
              ibl_probe_rig_create(s->context, s->scene, s->environment, SIZE, 16, &rig));
    assert_ok(s->context,
              ibl_capture_probe(s->context, rig, (const float[]){x, y, z}, &probe, &s->picture));
    ibl_probe_rig_destroy(s->context, rig);
    return probe;
}

static float4 texel_at(const scenery *s, int face, int x, int y)
{
    return ((const float4 *)s->picture.levels[0].pixels)[(face * SIZE + y) * SIZE + x];
}

static void add_plain_box(scenery *s, float4 middle, float4 half_size, ibl_material *m, bool inward)
{
    add_box(s, middle, half_size, (ibl_material *[]){m, m, m, m, m, m}, inward);
}

static void an_empty_scene_gives_back_its_environment(void **state)
{
    scenery s;
    begin_scenery(&s, ((fixture *)*state)->context);
    finish_scenery(&s);
    paint_sky(&s, direction_sky);
    const ibl_probe probe = capture(&s, 1, 2, 3);
    assert_false(probe.inside);
    assert_color(load3(probe.sh.irradiance[0]), 0.5f, 0.5f, 0.5f, 1e-3f);
    assert_color(load3(probe.sh.irradiance[3]), 0.4f * 2 / 3, 0, 0, 3e-3f);
    assert_color(load3(probe.sh.irradiance[2]), 0, 0, 0.4f * 2 / 3, 3e-3f);
    const float4 corner = direction_sky(normalize3((float4){1, 15.0f / 16, 15.0f / 16, 0}));
    assert_color(texel_at(&s, 0, 0, 0), corner[0], corner[1], corner[2],
                 0.4f * IBL_PIF / SKY_HEIGHT / 4);
    end_scenery(&s);
}

/* White sky, and a room from (-2, 0, -4) to (4, 3, 1) whose walls glow in six colours. */
static const float4 wall_colors[6] = {{1, 0, 0}, {0, 1, 1}, {0, 1, 0},
                                      {1, 0, 1}, {0, 0, 1}, {1, 1, 0}};

static void build_room(scenery *s, ibl_context *context)
{
    begin_scenery(s, context);
    ibl_material *walls[6];
    for (int i = 0; i < 6; i++)
        walls[i] = add_glow(s, wall_colors[i][0], wall_colors[i][1], wall_colors[i][2]);
    add_box(s, (float4){1, 1.5f, -1.5f, 0}, (float4){3, 1.5f, 2.5f, 0}, walls, true);
    add_plain_box(s, (float4){3, 0.5f, -3, 0}, splat4(0.5f), add_matte(s, 0, 0, 0), false);
    finish_scenery(s);
    paint_sky(s, white_sky);
}

static void each_wall_is_on_its_own_side(void **state)
{
    scenery s;
    build_room(&s, ((fixture *)*state)->context);
    const ibl_probe probe = capture(&s, 0, 1.5f, 0);
    for (int face = 0; face < 6; face++)
        check_color(__FILE__, __LINE__, texel_at(&s, face, SIZE / 2, SIZE / 2), wall_colors[face],
                    1e-5f);
    /* The +X face has +Z on its left, and the ceiling at its top. */
    check_color(__FILE__, __LINE__, texel_at(&s, 0, 0, SIZE / 2), wall_colors[4], 1e-5f);
    check_color(__FILE__, __LINE__, texel_at(&s, 0, SIZE / 2 + 1, 0), wall_colors[2], 1e-5f);
    assert_color(load3(probe.box.min), -2, 0, -4, 1e-4f);
    assert_color(load3(probe.box.max), 4, 3, 1, 1e-4f);
    assert_false(probe.inside);
    end_scenery(&s);
}

static void a_buried_probe_is_flagged(void **state)
{
    scenery s;
    build_room(&s, ((fixture *)*state)->context);
    assert_true(capture(&s, 3, 0.5f, -3).inside);
    assert_false(capture(&s, 2.4f, 0.5f, -3).inside);
    end_scenery(&s);
}

/* As modellers leave a pillar: double-sided, and sunk into the floor. */
static void a_double_sided_solid_is_told_from_a_room(void **state)
{
    scenery s;
    begin_scenery(&s, ((fixture *)*state)->context);
    ibl_material *stone = add_matte(&s, 0.5f, 0.5f, 0.5f);
    stone->double_sided = true;
    add_plain_box(&s, (float4){0, -1, 0, 0}, (float4){5, 1, 5, 0}, stone, false);
    add_plain_box(&s, (float4){0, 1, 0, 0}, (float4){1, 2, 1, 0}, stone, false);
    finish_scenery(&s);
    paint_sky(&s, white_sky);
    assert_true(capture(&s, 0, 0.5f, 0).inside);
    assert_false(capture(&s, 1.1f, 0.5f, 0).inside);
    stone->emissive[0] = 1;
    assert_false(capture(&s, 0, 0.5f, 0).inside);
    end_scenery(&s);
}

/* Walls that emit 1 and reflect a share a of all light reach 1 / (1 - a). */
static void light_bounces_to_its_limit(void **state)
{
    scenery s;
    begin_scenery(&s, ((fixture *)*state)->context);
    ibl_material *wall = add_matte(&s, 0, 0.5f, 0.8f);
    store3(wall->emissive, splat4(1));
    add_plain_box(&s, splat4(0), (float4){1, 2, 3, 0}, wall, true);
    finish_scenery(&s);
    const ibl_probe probe = capture(&s, 0.2f, 0, 1);
    assert_color(load3(probe.sh.irradiance[0]) / ((float4){1, 2, 5, 1}), 1, 1, 1, 0.01f);
    end_scenery(&s);
}

static void blending_is_exact_at_probes_and_smooth_between(void **state)
{
    (void)state;
    enum { COUNT = 4 * 2 * 3 };
    const ibl_bounds room = {{0, 0, 0}, {4, 2, 3}};
    float positions[COUNT][3];
    ibl_probe_grid(&room, (const uint32_t[]){4, 2, 3}, (float *)positions);
    assert_color(load3(positions[13]), 1.5f, 1.5f, 1.5f, 0);
    ibl_probe probes[COUNT];
    for (int i = 0; i < COUNT; i++) {
        probes[i] = (ibl_probe){.box = room};
        store3(probes[i].position, load3(positions[i]));
        store3(probes[i].sh.irradiance[0], load3(positions[i]));
    }
    const ibl_probe_set set = {probes, COUNT};
    ibl_probe_blend blend = ibl_blend_probes(&set, positions[13]);
    assert_true(blend.count == 1 && blend.indices[0] == 13 && blend.weights[0] == 1);
    blend = ibl_blend_probes(&set, (const float[]){2, 1, 1});
    assert_int_equal(blend.count, 8);
    assert_color(load3(blend.sh.irradiance[0]), 2, 1, 1, 1e-5f);

    float4 before = {0};
    for (int step = 0; step <= 2000; step++) {
        const float4 point =
            mix4((float4){0.5f, 0.6f, 0.4f}, (float4){3.6f, 1.3f, 2.4f}, (float)step / 2000);
        blend = ibl_blend_probes(&set, (const float *)&point);
        const float4 blended = load3(blend.sh.irradiance[0]);
        check_color(__FILE__, __LINE__, blended, step ? before : point, step ? 0.01f : 0.2f);
        check_color(__FILE__, __LINE__, blended, point, 0.3f);
        before = blended;
    }
}

static void blending_skips_buried_probes_and_other_rooms(void **state)
{
    (void)state;
    ibl_probe probes[] = {{{-0.5f, 0, 0}, {{-4, -1, -1}, {0, 1, 1}}, .inside = false},
                          {{3, 0, 0}, {{0, -1, -1}, {4, 1, 1}}, .inside = false},
                          {{0.5f, 0, 0}, {{0, -1, -1}, {4, 1, 1}}, .inside = true}};
    const float point[3] = {0.5f, 0, 0};
    const ibl_probe_blend blend = ibl_blend_probes(&(ibl_probe_set){probes, 3}, point);
    assert_true(blend.count == 2 && blend.indices[0] == 1 && blend.weights[0] > 0.9f);
    assert_int_equal(ibl_blend_probes(&(ibl_probe_set){probes + 2, 1}, point).count, 0);
}

/* A probe's frames are not those of a bake, so each file must say which it is in. */
static void a_probes_files_read_back_in_the_scenes_frame(void **state)
{
    fixture *f = *state;
    scenery s;
    begin_scenery(&s, f->context);
    finish_scenery(&s);
    paint_sky(&s, direction_sky);
    const ibl_probe_job job = {(const float[]){0, 0, 0}, 1,
                               .bake = {.targets = IBL_TARGET_GLTF_EXT | IBL_TARGET_BABYLON |
                                                   IBL_TARGET_FILAMENT | IBL_TARGET_BEVY,
                                        .size = SIZE}};
    assert_ok(f->context,
              ibl_bake_probes(f->context, s.scene, s.environment, &job, f->folder, NULL));
    const char *names[] = {"probe_0000/gltf_ext.glb", "probe_0000/babylon.env",
                           "probe_0000/filament_ibl.ktx", "probe_0000/bevy_specular.ktx2"};
    for (size_t i = 0; i < IBL_COUNT(names); i++)
        assert_file_shows_directions(f->context, scratch_path(f, names[i]).text);
    end_scenery(&s);
}

typedef struct job_test {
    scenery room;
    ibl_probe_job job;
    test_path folder, manifest;
} job_test;

static ibl_status run_job(ibl_context *context, void *data)
{
    job_test *t = data;
    return ibl_bake_probes(context, t->room.scene, NULL, &t->job, t->folder.text, NULL);
}

static ibl_status read_manifest(ibl_context *context, void *data)
{
    ibl_probe_set set;
    const ibl_status status = ibl_probe_set_open(context, ((job_test *)data)->manifest.text, &set);
    ibl_probe_set_free(context, &set);
    return status;
}

static ibl_status merge_shards(ibl_context *context, void *data)
{
    job_test *t = data;
    return ibl_merge_probes(context, &t->job, t->folder.text);
}

/* Fails each allocation in reading the file, then cuts it short, and then puts it back. */
static void sweep_json(fixture *f, const char *name, ibl_status (*read)(ibl_context *, void *),
                       job_test *t)
{
    sweep_allocation_failures(f, read, t);
    const test_path path = scratch_path(f, name);
    size_t size;
    uint8_t *text = read_file(path.text, &size);
    for (off_t length = (off_t)size - 2; length >= 0; length--) {
        assert_int_equal(truncate(path.text, length), 0);
        assert_refused(f->context, read(f->context, t), IBL_ERROR_MALFORMED, name);
    }
    write_file(path.text, text, size);
    free(text);
}

static void a_manifest_reads_back_or_is_refused(void **state)
{
    fixture *f = *state;
    job_test t = {
        .job = {(const float[]){0, 1.5f, 0, 3, 0.5f, -3}, 2, 16,
                .bake = {.targets = IBL_TARGET_FILAMENT, .size = SIZE, .unwindowed_sh = true}},
        .folder = scratch_path(f, "probes"),
        .manifest = scratch_path(f, "probes/manifest.json")};
    build_room(&t.room, f->context);
    assert_ok(f->context, run_job(f->context, &t));
    ibl_probe_set set;
    assert_ok(f->context, ibl_probe_set_open(f->context, t.manifest.text, &set));
    const ibl_probe first = capture(&t.room, 0, 1.5f, 0);
    assert_true(set.count == 2 && !set.probes[0].inside && set.probes[1].inside);
    assert_memory_equal(&set.probes[0], &first, offsetof(ibl_probe, inside));
    ibl_probe_set_free(f->context, &set);

    size_t size;
    uint8_t *text = read_file(t.manifest.text, &size);
    save_seed("probes", text, size);
    free(text);
    sweep_json(f, "probes/manifest.json", read_manifest, &t);
    sweep_json(f, "probes/probe_0001/probe.json", merge_shards, &t);
    t.job.count = t.job.samples = 1;
    t.job.shard_count = 2;
    sweep_allocation_failures(f, run_job, &t);
    end_scenery(&t.room);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(an_empty_scene_gives_back_its_environment),
        FIXTURE_TEST(each_wall_is_on_its_own_side),
        FIXTURE_TEST(a_buried_probe_is_flagged),
        FIXTURE_TEST(a_double_sided_solid_is_told_from_a_room),
        FIXTURE_TEST(light_bounces_to_its_limit),
        FIXTURE_TEST(blending_is_exact_at_probes_and_smooth_between),
        FIXTURE_TEST(blending_skips_buried_probes_and_other_rooms),
        FIXTURE_TEST(a_probes_files_read_back_in_the_scenes_frame),
        FIXTURE_TEST(a_manifest_reads_back_or_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
