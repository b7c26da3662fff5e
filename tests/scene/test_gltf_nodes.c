/* Node trees, scenes, cameras, lights and metadata. */
#include "scene/gltf_file.h"

#include "iblkit/bake.h"

#include <string.h>

#define QUARTER_TURN_ABOUT_Z "[0,0,0.70710678,0.70710678]"

static void children_follow_their_parents_and_share_a_mesh(void **state)
{
    gltf_file *file = *state;
    set(file, "nodes",
        "[{'name':'leaf','mesh':0,'matrix':[1,0,0,0,1,1,0,0,0,0,1,0,1,0,0,1]},"
        "{'name':'root','children':[2,0],'translation':[0,0,5],'scale':[2,2,2],"
        "'rotation':" QUARTER_TURN_ABOUT_Z "},{'name':'twin','mesh':0}]");
    const ibl_scene *scene = load(file);
    const ibl_scene_node *root = scene->nodes[0], *leaf = ibl_scene_find_node(scene, "leaf");
    assert_string_equal(root->name, "root");
    assert_string_equal(root->first_child->name, "twin");
    assert_true(root->first_child->next_sibling == leaf && leaf->parent == root);
    assert_ptr_equal(root->first_child->mesh, leaf->mesh);
    assert_floats(leaf->local + 4, 1, 1, 0, 0); /* the shear is kept */
    assert_floats(leaf->world, 0, 2, 0, 0, -2, 2, 0, 0, 0, 0, 2, 0, 0, 2, 5, 1);
    assert_int_equal(scene->triangle_count, 2);
    assert_floats(scene->bounds.min, -2, 0, 5);
    assert_floats(scene->bounds.max, 0, 4, 5);
}

static void bounds_are_those_of_the_turned_vertices(void **state)
{
    gltf_file *file = *state;
    set(file, "nodes/0/rotation", "[0,0,0.38268343,0.92387953]");
    assert_floats(load(file)->bounds.max, sqrtf(0.5f), sqrtf(0.5f), 0);
}

static void bounds_miss_no_copy_among_many(void **state)
{
    gltf_file *file = *state;
    enum { COUNT = 600 };
    set(file, "nodes/0/rotation", "[0,0,0.38268343,0.92387953]");
    for (int raised = 0; raised < COUNT; raised += 128) {
        float moves[COUNT][3] = {{0}};
        moves[raised][2] = 1 + (float)raised;
        set(file, "nodes/0/extensions/EXT_mesh_gpu_instancing/attributes/TRANSLATION", "%d",
            add_accessor(file, "VEC3", FLOAT, COUNT, moves, sizeof moves));
        assert_floats(load(file)->bounds.max, sqrtf(0.5f), sqrtf(0.5f), 1 + (float)raised);
    }
}

static void a_mirroring_matrix_becomes_a_negative_scale(void **state)
{
    gltf_file *file = *state;
    set(file, "nodes/0/matrix", "[0,2,0,0,3,0,0,0,0,0,4,0,0,0,0,1]");
    ibl_scene *scene = load(file);
    assert_floats(scene->nodes[0]->rest.scale, -2, 3, 4);
    scene->nodes[0]->pose.translation[2] = 7;
    assert_ok(file->context, ibl_scene_update(file->context, scene));
    assert_floats(scene->nodes[0]->world, 0, 2, 0, 0, 3, 0, 0, 0, 0, 0, 4, 0, 0, 0, 7, 1);
}

static void left_handed_scenes_are_mirrored_at_the_root(void **state)
{
    gltf_file *file = *state;
    file->options.left_handed = true;
    set(file, "nodes/0/translation", "[3,0,1]");
    const ibl_scene *scene = load(file);
    assert_floats(scene->root_transform, -1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1);
    assert_floats(scene->nodes[0]->local + 12, 3, 0, 1);
    assert_floats(scene->bounds.min, -4, 0, 1);
    assert_floats(geometry_of(file, 0)->positions + 3, 1, 0, 0);
}

static void a_scene_is_chosen_by_the_file_by_name_or_by_number(void **state)
{
    gltf_file *file = *state;
    set(file, "nodes", "[{'name':'a','mesh':0},{'name':'b','mesh':0},{'name':'in none'}]");
    set(file, "scenes", "[{'name':'Day','nodes':[0]},{'name':'Night','nodes':[1]},{}]");
    set(file, "scene", "1");
    const char *const choices[][2] = {{NULL, "b"}, {"Day", "a"}, {"1", "b"}};
    for (int i = 0; i < 3; i++) {
        file->options.scene = choices[i][0];
        assert_int_equal(load(file)->node_count, 1);
        assert_string_equal(file->scene->nodes[0]->name, choices[i][1]);
    }
    assert_int_equal(file->scene->metadata.scene_count, 3);
    file->options.scene = "2";
    assert_int_equal(load(file)->node_count, 0);
    assert_true(file->scene->bounds.min[0] > file->scene->bounds.max[0]);
    file->options.scene = "Dusk";
    assert_refused(file->context, try_load(file), IBL_ERROR_ARGUMENT, "0 \"Day\", 1 \"Night\", 2");
}

static void instances_are_placed_within_their_node(void **state)
{
    gltf_file *file = *state;
    (void)ADD_FLOATS(file, "VEC3", 3, 0, 0, 0, 10, 0, 0);
    (void)ADD_VALUES(file, "VEC4", SHORT, int16_t, 4, 0, 0, 0, 32767, 0, 0, 23170, 23170);
    (void)ADD_FLOATS(file, "VEC3", 3, 1, 1, 1, 3, 1, 1);
    set(file, "accessors/2/normalized", "true");
    set(file, "nodes/0/scale", "[2,2,2]");
    set(file, "nodes/0/extensions/EXT_mesh_gpu_instancing/attributes",
        "{'TRANSLATION':1,'ROTATION':2,'SCALE':3}");
    const ibl_scene *scene = load(file);
    assert_int_equal(ibl_node_copy_count(scene->nodes[0]), 2);
    assert_int_equal(scene->triangle_count, 2);
    float matrix[16];
    ibl_node_copy_matrix(scene, scene->nodes[0], 1, matrix);
    assert_floats(matrix, 0, 6, 0, 0, -2, 0, 0, 0, 0, 0, 2, 0, 20, 0, 0, 1);
    assert_floats(scene->bounds.max, 20, 6, 0);
}

static void cameras_load_and_are_found(void **state)
{
    gltf_file *file = *state;
    set(file, "cameras",
        "[{'type':'perspective','perspective':{'yfov':0.7,'znear':0.1,'aspectRatio':1.5}},"
        "{'name':'Top','type':'orthographic','orthographic':{'xmag':2,'ymag':3,'znear':1,"
        "'zfar':9}}]");
    set(file, "nodes/1", "{'name':'Eye','camera':0}");
    set(file, "nodes/2", "{'camera':1}");
    const ibl_scene_node *eye = NULL, *top = NULL;
    assert_ok(file->context, ibl_scene_find_camera(file->context, load(file), "Eye", &eye));
    assert_ok(file->context, ibl_scene_find_camera(file->context, file->scene, "Top", &top));
    const ibl_scene_camera *a = eye->camera, *b = top->camera;
    assert_true(!a->orthographic && b->orthographic);
    assert_floats(((float[]){a->vertical_fov, a->aspect_ratio, a->near_plane, a->far_plane}), 0.7f,
                  1.5f, 0.1f, 0);
    assert_floats(((float[]){b->half_width, b->half_height, b->near_plane, b->far_plane}), 2, 3, 1,
                  9);
}

static void punctual_lights_load(void **state)
{
    gltf_file *file = *state;
    set(file, "extensions/KHR_lights_punctual/lights",
        "[{'type':'directional'},{'type':'point'},{'type':'spot','color':[1,0.5,0],"
        "'intensity':40,'range':6,'spot':{'innerConeAngle':0.2}}]");
    set(file, "nodes/0/extensions/KHR_lights_punctual/light", "2");
    const ibl_scene *scene = load(file);
    assert_int_equal(scene->lights[0]->kind, IBL_LIGHT_DIRECTIONAL);
    assert_int_equal(scene->lights[1]->kind, IBL_LIGHT_POINT);
    const ibl_scene_light *spot = scene->nodes[0]->light;
    assert_int_equal(spot->kind, IBL_LIGHT_SPOT);
    assert_floats(spot->color, 1, 0.5f, 0);
    assert_floats(((float[]){spot->intensity, spot->range, spot->inner_cone, spot->outer_cone}), 40,
                  6, 0.2f, atanf(1));
}

/* The light is 1 + 0.5 x + 0.3 y + 0.1 z. */
static ibl_baked bake_sloping_light(ibl_context *context)
{
    float pixels[32][64][3];
    for (int row = 0; row < 32; row++)
        for (int column = 0; column < 64; column++) {
            const double down = (row + 0.5) * M_PI / 32, round = (column - 31.5) * M_PI / 32;
            float *pixel = pixels[row][column];
            pixel[0] = pixel[1] = pixel[2] =
                1 + sin(down) * (0.5 * cos(round) + 0.1 * sin(round)) + 0.3 * cos(down);
        }
    ibl_environment *source = NULL;
    assert_ok(context,
              ibl_environment_from_pixels(context, &pixels[0][0][0], 64, 32, 3, NULL, &source));
    const ibl_bake_options options = {.targets = IBL_TARGET_GLTF_EXT, .size = 16};
    ibl_baked baked;
    assert_ok(context, ibl_bake(context, source, &options, &baked));
    ibl_environment_destroy(context, source);
    return baked;
}

static void check_light(gltf_file *file, float mean, const float slope[3])
{
    const ibl_scene_environment *light = load(file)->environment;
    ibl_environment *opened = NULL;
    ibl_summary summary;
    assert_ok(file->context,
              ibl_scene_open_environment(file->context, file->scene, light, NULL, &opened));
    assert_ok(file->context, ibl_environment_summarize(file->context, opened, &summary));
    ibl_environment_destroy(file->context, opened);
    assert_near(summary.mean[0], mean, 0.01 * mean);
    assert_near(light->sh->irradiance[0][0] * light->color[0], mean, 0.01 * mean);
    const int terms[3] = {3, 1, 2}; /* of x, y and z */
    for (int axis = 0; axis < 3; axis++) {
        float stored = 0;
        for (int i = 0; i < 3; i++)
            stored += light->sh->irradiance[terms[i]][0] * light->frame[i][axis];
        assert_near(stored * light->color[0], slope[axis] * 2 / 3, 0.01);
        assert_near(summary.sh.irradiance[terms[axis]][0], slope[axis] * 2 / 3, 0.01);
    }
}

static void an_image_based_light_comes_back_as_it_was_baked(void **state)
{
    gltf_file *file = *state;
    ibl_baked baked = bake_sloping_light(file->context);
    start_from_glb(file, baked.files[0].bytes, baked.files[0].size);
    ibl_baked_free(file->context, &baked);
    /* The target is turned as Babylon.js shows a panorama, a quarter about Y in glTF's axes. */
    check_light(file, 1, (float[]){-0.1f, 0.3f, 0.5f});
    set(file, "extensions/EXT_lights_image_based/lights/0/intensity", "2");
    set(file, "extensions/EXT_lights_image_based/lights/0/rotation", "[0,0.7071068,0,0.7071068]");
    check_light(file, 2, (float[]){1, 0.6f, 0.2f});
}

static void extras_and_xmp_are_kept_as_json(void **state)
{
    gltf_file *file = *state;
    set(file, "asset",
        "{'version':'2.0','generator':'Pen','copyright':'\xC2\xA9 A','extras':1,"
        "'extensions':{'KHR_xmp_json_ld':{'packet':1}}}");
    set(file, "extensions/KHR_xmp_json_ld/packets", "[{'a':1},{'dc:title':'T'}]");
    set(file, "extras", "[2]");
    set(file, "scenes/0", "{'nodes':[0],'extras':'three'}");
    set(file, "nodes/0/extras", "{'tag':'<\\'>','on':true}");
    set(file, "meshes/0/extras", "5");
    set(file, PRIMITIVE "extras", "6");
    set(file, "materials/0/extras", "7");
    const ibl_scene *scene = load(file);
    const ibl_scene_metadata *m = &scene->metadata;
    const char *const pairs[][2] = {{m->format, "glTF"},
                                    {m->generator, "Pen"},
                                    {m->copyright, "\xC2\xA9 A"},
                                    {m->xmp_packets[0], "{\"a\":1}"},
                                    {m->asset_xmp_packet, "{\"dc:title\":\"T\"}"},
                                    {m->asset_extras, "1"},
                                    {m->extras, "[2]"},
                                    {m->scene_extras, "\"three\""},
                                    {scene->nodes[0]->extras, "{\"tag\":\"<\\\">\",\"on\":true}"},
                                    {scene->meshes[0]->extras, "5"},
                                    {scene->meshes[0]->primitives->extras, "6"},
                                    {scene->materials[0]->extras, "7"}};
    for (size_t i = 0; i < sizeof pairs / sizeof *pairs; i++)
        assert_string_equal(pairs[i][0], pairs[i][1]);
}

static void an_unknown_optional_extension_is_a_warning(void **state)
{
    gltf_file *file = *state;
    set(file, "extensionsUsed", "['KHR_materials_transmission','KHR_materials_ior']");
    assert_int_equal(load(file)->warning_count, 1);
    assert_non_null(strstr(file->scene->warnings[0], "KHR_materials_transmission"));
}

static void a_chain_of_100000_nodes_loads(void **state)
{
    gltf_file *file = *state;
    json_t *nodes = json_object_get(file->root, "nodes");
    for (int i = 1; i < 100000; i++)
        json_array_append_new(nodes, json_pack("{s[i]}", "children", i - 1));
    set(file, "nodes/99999/translation", "[0,0,3]");
    assert_int_equal(load(file)->node_count, 100000);
    assert_floats(file->scene->bounds.max, 1, 1, 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GLTF_TEST(children_follow_their_parents_and_share_a_mesh),
        GLTF_TEST(bounds_miss_no_copy_among_many),
        GLTF_TEST(bounds_are_those_of_the_turned_vertices),
        GLTF_TEST(a_mirroring_matrix_becomes_a_negative_scale),
        GLTF_TEST(left_handed_scenes_are_mirrored_at_the_root),
        GLTF_TEST(a_scene_is_chosen_by_the_file_by_name_or_by_number),
        GLTF_TEST(instances_are_placed_within_their_node),
        GLTF_TEST(cameras_load_and_are_found),
        GLTF_TEST(punctual_lights_load),
        GLTF_TEST(an_image_based_light_comes_back_as_it_was_baked),
        GLTF_TEST(extras_and_xmp_are_kept_as_json),
        GLTF_TEST(an_unknown_optional_extension_is_a_warning),
        GLTF_TEST(a_chain_of_100000_nodes_loads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
