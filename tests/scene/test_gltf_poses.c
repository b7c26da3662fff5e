/* Animations, morph targets and skins. */
#include "scene/gltf_file.h"

/* Node 0's `path`, with keys at 1 s and 3 s. */
static void animate(gltf_file *file, const char *path, const char *interpolation, int values)
{
    set(file, "animations/0",
        "{'name':'Move','channels':[{'sampler':0,'target':{'node':0,'path':'%s'}}],"
        "'samplers':[{'input':%d,'output':%d,'interpolation':'%s'}]}",
        path, ADD_FLOATS(file, "SCALAR", 1, 1, 3), values, interpolation);
    (void)load(file);
}

static const ibl_scene_node *posed_at(gltf_file *file, float time)
{
    const ibl_animation *animation = NULL;
    assert_ok(file->context,
              ibl_scene_find_animation(file->context, file->scene, "Move", &animation));
    assert_ok(file->context, ibl_scene_pose(file->context, file->scene, animation, time));
    return file->scene->nodes[0];
}

static void linear_and_step_tracks_hold_their_ends(void **state)
{
    gltf_file *file = *state;
    const int values = ADD_FLOATS(file, "VEC3", 3, 2, 0, 0, 6, 4, 0);
    animate(file, "translation", "LINEAR", values);
    assert_true(file->scene->animations[0]->start == 1 && file->scene->animations[0]->end == 3);
    assert_int_equal(file->scene->buffer_count, 1); /* keys are not for uploading */
    assert_floats(posed_at(file, -5)->world + 12, 2, 0, 0);
    assert_floats(posed_at(file, 1.5f)->world + 12, 3, 1, 0);
    assert_floats(posed_at(file, INFINITY)->world + 12, 6, 4, 0);
    assert_floats(file->scene->bounds.max, 7, 5, 0);
    assert_ok(file->context, ibl_scene_pose(file->context, file->scene, NULL, 0));
    assert_floats(file->scene->bounds.max, 1, 1, 0);

    animate(file, "scale", "STEP", values);
    assert_floats(posed_at(file, 2.99f)->pose.scale, 2, 0, 0);
    assert_floats(posed_at(file, 3)->pose.scale, 6, 4, 0);
}

static void a_cubic_track_follows_a_cubic_exactly(void **state)
{
    gltf_file *file = *state;
    /* x = t^3, so its slopes are 3 and 27. The outer tangents must not matter. */
    animate(file, "translation", "CUBICSPLINE",
            ADD_FLOATS(file, "VEC3", 3, 99, 0, 0, 1, 0, 0, 3, 0, 0, 27, 0, 0, 27, 0, 0, 99, 0, 0));
    assert_floats(posed_at(file, 1.5f)->pose.translation, 3.375f, 0, 0);
    assert_floats(posed_at(file, 4)->pose.translation, 27, 0, 0);
}

static void rotations_take_the_shorter_arc_at_even_speed(void **state)
{
    gltf_file *file = *state;
    /* 120 degrees about Z, written as the longer way round. */
    animate(file, "rotation", "LINEAR",
            ADD_FLOATS(file, "VEC4", 4, 0, 0, 0, 1, 0, 0, -sqrtf(0.75f), -0.5f));
    assert_floats(posed_at(file, 1.5f)->world, sqrtf(0.75f), 0.5f, 0);
}

static void cubic_rotations_are_normalised(void **state)
{
    gltf_file *file = *state;
    animate(file, "rotation", "CUBICSPLINE",
            ADD_FLOATS(file, "VEC4", 4, [7] = 1, [18] = 1, [23] = 0));
    assert_floats(posed_at(file, 2)->pose.rotation, 0, 0, sqrtf(0.5f), sqrtf(0.5f));
}

static void morphed_colours_are_clamped(void **state)
{
    gltf_file *file = *state;
    set(file, PRIMITIVE "attributes/COLOR_0", "%d",
        ADD_FLOATS(file, "VEC3", 3, 0.5f, 0.5f, 0.5f, [8] = 0));
    set(file, PRIMITIVE "targets/0/COLOR_0", "%d",
        ADD_FLOATS(file, "VEC3", 3, 1, -1, 0.25f, [8] = 0));
    set(file, "meshes/0/weights", "[1]");
    (void)load(file);
    assert_floats(geometry_of(file, 0)->colors, 1, 0, 0.75f, 1);
}

static void pointers_animate_nodes_and_others_are_noted(void **state)
{
    gltf_file *file = *state;
    animate(file, "pointer", "LINEAR", ADD_FLOATS(file, "VEC3", 3, 0, 0, 0, 0, 8, 0));
    const char *pointer = "animations/0/channels/0/target/extensions/KHR_animation_pointer/pointer";
    set(file, "animations/0/channels/0/target/node", "%s", "");
    set(file, pointer, "'/nodes/0/translation'");
    (void)load(file);
    assert_floats(posed_at(file, 2)->world + 12, 0, 4, 0);
    set(file, pointer, "'/materials/0/emissiveFactor'");
    assert_int_equal(load(file)->animations[0]->track_count, 0);
    assert_string_equal(file->scene->warnings[0], "/materials/0/emissiveFactor is not animated");
}

static void morph_weights_come_from_the_mesh_the_node_or_a_track(void **state)
{
    gltf_file *file = *state;
    const int up = ADD_FLOATS(file, "VEC3", 3, 0, 0, 1, 0, 0, 1, 0, 0, 1);
    const int aside = ADD_FLOATS(file, "VEC3", 3, 4, [8] = 0);
    set(file, PRIMITIVE "attributes/NORMAL", "%d", up);
    set(file, PRIMITIVE "targets", "[{'POSITION':%d},{'POSITION':%d,'NORMAL':%d}]", up, aside,
        aside);
    set(file, "meshes/0/extras/targetNames", "['up','aside']");
    assert_false(ibl_node_is_deformed(load(file)->nodes[0]));
    assert_string_equal(file->scene->meshes[0]->target_names[1], "aside");
    set(file, "meshes/0/weights", "[0.5,0]");
    assert_floats(load(file)->bounds.max, 1, 1, 0.5f);
    set(file, "nodes/0/weights", "[-1,0.25]");
    (void)load(file);
    assert_floats(geometry_of(file, 0)->positions, 1, 0, -1);
    assert_floats(file->geometry.normals, sqrtf(0.5f), 0, sqrtf(0.5f));
    animate(file, "weights", "LINEAR", ADD_FLOATS(file, "SCALAR", 1, 0, 1, 1, 0));
    assert_floats(posed_at(file, 1.5f)->weights, 0.25f, 0.75f);
    assert_floats(geometry_of(file, 0)->positions, 3, 0, 0.25f);
}

/* Vertex 0 follows "base", vertex 1 "tip", which lies at x = 1, and vertex 2 both. Joints and
 * weights are interleaved, and the joints that have no weight hold rubbish. */
static void add_skin(gltf_file *file)
{
    (void)ADD_VALUES(file, "VEC4", UNSIGNED_BYTE, uint8_t, 8, 0, 9, 9, 9, 255, 0, 0, 0, 9, 1, 9, 9,
                     0, 255, 0, 0, 0, 1, 9, 9, 127, 127, 0, 0);
    set(file, "bufferViews/1/byteStride", "8");
    set(file, "accessors/2",
        "{'bufferView':1,'byteOffset':4,'type':'VEC4','componentType':5121,'normalized':true,"
        "'count':3}");
    set(file, PRIMITIVE "attributes", "{'POSITION':0,'JOINTS_0':1,'WEIGHTS_0':2}");
    set(file, "nodes",
        "[{'mesh':0,'skin':0,'translation':[50,0,0]},{'name':'base','children':[2]},"
        "{'name':'tip','translation':[1,0,0]}]");
    set(file, "skins/0", "{'joints':[1,2],'inverseBindMatrices':%d}",
        ADD_FLOATS(file, "MAT4", 16, [0] = 1, [5] = 1, [10] = 1, [15] = 1, [16] = 1, [21] = 1,
                   [26] = 1, [28] = -1, [31] = 1));
}

static void raise_tip(gltf_file *file)
{
    const ibl_transform raised = {{1, 0, 2}, {0, 0, 0, 1}, {1, 1, 1}};
    assert_ok(file->context, ibl_scene_set_bone(file->context, load(file), "tip", &raised));
}

static void bones_move_vertices_and_the_skinned_node_does_not(void **state)
{
    gltf_file *file = *state;
    add_skin(file);
    assert_floats(load(file)->bounds.max, 1, 1, 0);
    for (int mirrored = 0; mirrored < 2; mirrored++) {
        file->options.left_handed = mirrored;
        raise_tip(file);
        assert_floats(geometry_of(file, 0)->positions, 0, 0, 0, 1, 0, 2, 0, 1, 1);
        assert_floats(file->scene->bounds.max, mirrored ? 0 : 1, 1, 2);
    }
    assert_refused(file->context,
                   ibl_scene_set_bone(file->context, file->scene, "toe", &(ibl_transform){0}),
                   IBL_ERROR_ARGUMENT, "no bone named \"toe\"");
}

static void joints_may_be_sparse_in_two_sets_and_outside_the_scene(void **state)
{
    gltf_file *file = *state;
    add_skin(file);
    set(file, "scenes", "[{'nodes':[0]}]");
    const int view = add_view(file, (uint8_t[]){0, 0, 0, 0, 1, 0, 0, 0, 255, 0, 0, 0}, 12);
    for (int weights = 0; weights < 2; weights++)
        set(file, "accessors/9999",
            "{'type':'VEC4','componentType':5121,'normalized':%s,'count':3,'sparse':{'count':1,"
            "'indices':{'bufferView':%d,'componentType':5125},"
            "'values':{'bufferView':%d,'byteOffset':%d}}}",
            weights ? "true" : "false", view, view, 4 + 4 * weights);
    set(file, PRIMITIVE "attributes/JOINTS_1", "4");
    set(file, PRIMITIVE "attributes/WEIGHTS_1", "5");
    raise_tip(file);
    assert_floats(geometry_of(file, 0)->positions, 0, 0, 1, 1, 0, 2, 0, 1, 1);
}

static void a_primitive_without_joints_follows_its_node(void **state)
{
    gltf_file *file = *state;
    add_skin(file);
    set(file, "meshes/0/primitives/1/attributes/POSITION", "0");
    file->options.left_handed = true;
    assert_floats(load(file)->bounds.min, -51, 0, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GLTF_TEST(linear_and_step_tracks_hold_their_ends),
        GLTF_TEST(a_cubic_track_follows_a_cubic_exactly),
        GLTF_TEST(rotations_take_the_shorter_arc_at_even_speed),
        GLTF_TEST(cubic_rotations_are_normalised),
        GLTF_TEST(morphed_colours_are_clamped),
        GLTF_TEST(pointers_animate_nodes_and_others_are_noted),
        GLTF_TEST(morph_weights_come_from_the_mesh_the_node_or_a_track),
        GLTF_TEST(bones_move_vertices_and_the_skinned_node_does_not),
        GLTF_TEST(joints_may_be_sparse_in_two_sets_and_outside_the_scene),
        GLTF_TEST(a_primitive_without_joints_follows_its_node),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
