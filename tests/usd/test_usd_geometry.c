/* Meshes, shapes, instances and what moves them. Every expected value is worked out by hand. */
#include "usd/stages.h"

#include <stdio.h>

static ibl_geometry geometry_of(const fixture *f, const ibl_scene_node *node, uint32_t primitive)
{
    ibl_geometry geometry;
    require(node->mesh && primitive < node->mesh->primitive_count, "%s lacks it", node->name);
    assert_ok(f->context, ibl_primitive_geometry(f->context, &node->mesh->primitives[primitive],
                                                 node, &geometry));
    return geometry;
}

/* The area that faces +Z, and the volume within. */
static void measure(const fixture *f, const ibl_scene_node *node, float *area, float *volume)
{
    ibl_geometry geometry = geometry_of(f, node, 0);
    *area = *volume = 0;
    for (size_t i = 0; i < geometry.index_count; i += 3) {
        const float(*points)[3] = (const float(*)[3])geometry.positions;
        const float *a = points[geometry.indices[i]], *b = points[geometry.indices[i + 1]];
        const float *c = points[geometry.indices[i + 2]];
        const float shown = ((b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])) / 2;
        *area += fmaxf(shown, 0);
        *volume += shown * (a[2] + b[2] + c[2]) / 3;
    }
    ibl_geometry_free(f->context, &geometry);
}

static void triangulates_concave_left_handed_and_holed_faces(void **state)
{
    const fixture *f = *state;
    ibl_scene *scene = open_stage(
        f,
        METRES "def Mesh 'concave' {\n"
               " point3f[] points = [(2,1,0), (1,1,0), (1,2,0), (0,2,0), (0,0,0), (2,0,0)]\n"
               " int[] faceVertexCounts = [6]\n int[] faceVertexIndices = [0,1,2,3,4,5]\n}\n"
               "def Mesh 'empty' { point3f[] points = [(0,0,0)]\n int[] faceVertexCounts = [0] }\n"
               "def Mesh 'left' {\n uniform token orientation = 'leftHanded'\n" SQUARE "}\n"
               "def Mesh 'holed' {\n point3f[] points = [(0,0,0), (1,0,0), (1,1,0), (0,3,0)]\n"
               " int[] faceVertexCounts = [3,2,3]\n int[] holeIndices = [0]\n"
               " int[] faceVertexIndices = [0,1,2, 0,1, 0,2,3]\n}\n");
    float areas[3], volume;
    measure(f, node_named(scene, "concave"), &areas[0], &volume);
    measure(f, node_named(scene, "left"), &areas[1], &volume);
    measure(f, node_named(scene, "holed"), &areas[2], &volume);
    assert_floats(areas, 3, 0, 1.5f);
    assert_int_equal(scene->triangle_count, 4 + 2 + 1);
    ibl_geometry left = geometry_of(f, node_named(scene, "left"), 0);
    assert_floats(left.normals, 0, 0, -1);
    ibl_geometry_free(f->context, &left);
    ibl_scene_destroy(f->context, scene);
}

static void reads_every_primvar_interpolation(void **state)
{
    const fixture *f = *state;
    static const struct {
        const char *interpolation, *indices;
        float reds[6]; /* at each corner */
    } cases[] = {{"constant", "1", {1, 1, 1, 1, 1, 1}},
                 {"uniform", "2,1", {2, 2, 2, 1, 1, 1}},
                 {"vertex", "3,2,1,0", {3, 2, 1, 3, 1, 0}},
                 {"varying", "0,1,2,3", {0, 1, 2, 0, 2, 3}},
                 {"faceVarying", "0,1,2,3,2,1", {0, 1, 2, 3, 2, 1}}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        char text[1024];
        (void)snprintf(text, sizeof text,
                       METRES
                       "def Mesh 'm' {\n point3f[] points = [(0,0,0), (1,0,0), (1,1,0), (0,1,0)]\n"
                       " int[] faceVertexCounts = [3,3]\n int[] faceVertexIndices = [0,1,2,0,2,3]\n"
                       " color3f[] primvars:displayColor = [(0,0,0), (1,0,0), (2,0,0), (3,0,0)]"
                       " (interpolation = '%s')\n int[] primvars:displayColor:indices = [%s]\n}\n",
                       cases[i].interpolation, cases[i].indices);
        ibl_scene *scene = open_stage(f, text);
        ibl_geometry geometry = geometry_of(f, node_named(scene, "m"), 0);
        for (int corner = 0; corner < 6; corner++)
            assert_near(geometry.colors[4 * (size_t)geometry.indices[corner]],
                        cases[i].reds[corner], 0);
        ibl_geometry_free(f->context, &geometry);
        ibl_scene_destroy(f->context, scene);
    }
}

static void makes_closed_implicit_shapes(void **state)
{
    const fixture *f = *state;
    ibl_scene *scene = open_stage(
        f,
        METRES "def Cube 'cube' { double size = 3 }\n def Sphere 'sphere' { double radius = 2 }\n"
               "def Cylinder 'cylinder' { double height = 10; uniform token axis = 'X' }\n"
               "def Cone 'cone' { uniform token axis = 'Y' }\n def Capsule 'capsule' {}\n"
               "def Plane 'plane' { double width = 3 }\n def BasisCurves 'hair' {}\n");
    const double pi = M_PI;
    const struct {
        const char *name;
        double area, volume;
    } shapes[] = {
        {"cube", 9, 27},         {"sphere", 4 * pi, 32 * pi / 3},      {"cylinder", 20, 10 * pi},
        {"cone", 2, 2 * pi / 3}, {"capsule", pi / 4, pi / 4 + pi / 6}, {"plane", 6, 0}};
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++) {
        float area, volume;
        measure(f, node_named(scene, shapes[i].name), &area, &volume);
        assert_near(area, shapes[i].area, 0.01 * shapes[i].area);
        assert_near(volume, shapes[i].volume, 0.01 * shapes[i].volume);
    }
    assert_true(has_warning(scene, "BasisCurves"));
    ibl_scene_destroy(f->context, scene);
}

static void shares_the_geometry_of_equal_shapes(void **state)
{
    const fixture *f = *state;
    ibl_scene *scene = open_stage(
        f, METRES "def Sphere 'a' {}\n def Sphere 'b' { double3 xformOp:translate = (5, 0, 0)\n"
                  " uniform token[] xformOpOrder = ['xformOp:translate'] }\n"
                  "def Sphere 'larger' { double radius = 2 }\n"
                  "def Sphere 'red' { color3f[] primvars:displayColor = [(1, 0, 0)] }\n");
    assert_ptr_equal(node_named(scene, "a")->mesh, node_named(scene, "b")->mesh);
    assert_int_equal(scene->mesh_count, 3);
    assert_bounds(scene, -2, -2, -2, 6, 2, 2);
    ibl_scene_destroy(f->context, scene);
}

static void turns_z_up_centimetres_into_y_up_metres(void **state)
{
    const fixture *f = *state;
    ibl_scene *scene = open_stage(
        f, "#usda 1.0\n(upAxis = 'Z')\n def Mesh 'm' {\n" SQUARE
           "double3 xformOp:translate = (100, 200, 300)\n float3 xformOp:scale = (10, 20, 1)\n"
           "uniform token[] xformOpOrder = ['xformOp:translate', 'xformOp:scale']\n}\n");
    assert_bounds(scene, 1, 3, -2.2f, 1.1f, 3, -2);
    ibl_scene_destroy(f->context, scene);
}

static void honours_visibility_purpose_and_transform_resets(void **state)
{
    const fixture *f = *state;
    ibl_scene *scene = open_stage(
        f, METRES "def Xform 'hidden' { token visibility = 'invisible'\n def Sphere 'a' {} }\n"
                  "def Xform 'proxy' { uniform token purpose = 'proxy'\n def Sphere 'b' {} }\n"
                  "def Sphere 'guide' { uniform token purpose = 'guide' }\n"
                  "def Sphere 'inactive' (active = false) {}\n class Sphere 'abstract' {}\n"
                  "def Xform 'far' { double3 xformOp:translate = (50, 0, 0)\n"
                  " uniform token[] xformOpOrder = ['xformOp:translate']\n"
                  " def Cube 'c' { uniform token purpose = 'render'\n"
                  "  uniform token[] xformOpOrder = ['!resetXformStack!'] } }\n");
    assert_int_equal(scene->triangle_count, 12);
    assert_bounds(scene, -1, -1, -1, 1, 1, 1);
    ibl_scene_destroy(f->context, scene);
}

static void shares_the_geometry_of_native_instances(void **state)
{
    const fixture *f = *state;
    ibl_scene *scene =
        open_stage(f, METRES "class 'tile' { def Mesh 'm' {\n" SQUARE "} }\n"
                             "def Xform 'a' (instanceable = true; references = </tile>) {}\n"
                             "def Xform 'b' (instanceable = true; references = </tile>) {\n"
                             " double3 xformOp:translate = (5, 0, 0)\n"
                             " uniform token[] xformOpOrder = ['xformOp:translate'] }\n"
                             "def Xform 'tinted' (instanceable = true; references = </tile>) {\n"
                             " color3f[] primvars:displayColor = [(1, 0, 0)] }\n");
    assert_int_equal(scene->triangle_count, 6);
    assert_ptr_equal(node_named(scene, "a")->first_child->mesh,
                     node_named(scene, "b")->first_child->mesh);
    assert_bounds(scene, 0, 0, 0, 6, 1, 0);
    ibl_geometry tinted = geometry_of(f, node_named(scene, "tinted")->first_child, 0);
    assert_floats(tinted.colors, 1, 0, 0);
    ibl_geometry_free(f->context, &tinted);
    ibl_scene_destroy(f->context, scene);
}

static void shares_the_geometry_of_nested_point_instancers(void **state)
{
    const fixture *f = *state;
    ibl_scene *scene = open_stage(
        f, METRES "def PointInstancer 'outer' {\n rel prototypes = </outer/kinds/inner>\n"
                  " int[] protoIndices = [0, 0, 0]\n int64[] invisibleIds = [2]\n"
                  " point3f[] positions = [(0,0,0), (0,0,7), (99,99,99)]\n"
                  " over 'kinds' { def PointInstancer 'inner' {\n"
                  "  rel prototypes = </outer/kinds/inner/m>\n int[] protoIndices = [0, 0]\n"
                  "  point3f[] positions = [(0,0,0), (10,0,0)]\n"
                  "  float3[] scales = [(1,1,1), (2,2,2)]\n"
                  "  quath[] orientations = [(1,0,0,0), (0,0,0,1)]\n"
                  "  def Mesh 'm' {\n" SQUARE "double3 xformOp:translate = (0, 1, 0)\n"
                  "   uniform token[] xformOpOrder = ['xformOp:translate'] } } }\n}\n");
    assert_int_equal(scene->mesh_count, 1);
    assert_int_equal(node_named(scene, "m")->instance_count, 4);
    assert_bounds(scene, 0, -4, 0, 10, 2, 7);
    ibl_scene_destroy(f->context, scene);
}

static void turns_point_instances_by_orientations_in_floats(void **state)
{
    const fixture *f = *state;
    ibl_scene *scene = open_stage(
        f, METRES "def PointInstancer 'i' {\n rel prototypes = </i/m>\n int[] protoIndices = [0]\n"
                  " point3f[] positions = [(0,0,0)]\n"
                  " quatf[] orientationsf.timeSamples = {0: [(1,0,0,0)], 10: [(0,0,0,1)]}\n"
                  " def Mesh 'm' {\n" SQUARE "}\n}\n");
    assert_int_equal(scene->animation_count, 1);
    pose_at(f, scene, 1);
    assert_bounds(scene, -1, -1, 0, 0, 0, 0);
    ibl_scene_destroy(f->context, scene);
}

static void follows_time_samples(void **state)
{
    const fixture *f = *state;
    ibl_scene *scene = open_stage(
        f, METRES
        "def Mesh 'm' {\n" SQUARE " float xformOp:rotateZ.timeSamples = {0: 0, 40: 360}\n"
        " uniform token[] xformOpOrder = ['xformOp:rotateZ'] }\n"
        "def Cube 'late' { token visibility.timeSamples = {0: 'invisible', 30: 'inherited'}\n"
        " double size = 8 }\n");
    assert_floats(&scene->animations[0]->start, 0, 4);
    pose_at(f, scene, 1);
    assert_bounds(scene, -1, 0, 0, 0, 1, 0);
    pose_at(f, scene, 3.5f);
    assert_bounds(scene, -4, -4, -4, 4, 4, 4);
    ibl_scene_destroy(f->context, scene);
}

static void follows_moving_points_and_instances(void **state)
{
    const fixture *f = *state;
    ibl_scene *scene = open_stage(
        f, METRES
        "def Mesh 'cache' { int[] faceVertexCounts = [3]\n int[] faceVertexIndices = [0,1,2]\n"
        " point3f[] points.timeSamples = {0: [(0,0,0), (1,0,0), (0,1,0)],\n"
        "  10: [(0,0,0), (1,0,0), (0,5,0)]} }\n"
        "def PointInstancer 'flock' { rel prototypes = </flock/m>\n int[] protoIndices = [0]\n"
        " point3f[] positions.timeSamples = {0: [(0,0,0)], 10: [(0,0,4)]}\n"
        " def Mesh 'm' {\n" SQUARE "} }\n");
    pose_at(f, scene, 0.5f);
    assert_bounds(scene, 0, 0, 0, 1, 3, 2);
    ibl_scene_destroy(f->context, scene);
}

#define AT_HEIGHT(y) "((1,0,0,0), (0,1,0,0), (0,0,1,0), (0," #y ",0,1))"

/* The square's top edge hangs from a joint at (0, 1, 0), which turns a quarter about z. */
static void skins_and_blends(void **state)
{
    const fixture *f = *state;
    ibl_scene *scene = open_stage(
        f, METRES
        "def SkelRoot 'root' { double3 xformOp:translate = (0, 0, 3)\n"
        " uniform token[] xformOpOrder = ['xformOp:translate']\n"
        " def Mesh 'm' (apiSchemas = ['SkelBindingAPI']) {\n" SQUARE
        "  rel skel:skeleton = </root/bones>\n uniform token[] skel:joints = ['hip/arm', 'hip']\n"
        "  int[] primvars:skel:jointIndices = [1,1,0,0] (interpolation = 'vertex')\n"
        "  float[] primvars:skel:jointWeights = [1,1,1,1] (interpolation = 'vertex')\n"
        "  matrix4d primvars:skel:geomBindTransform = " AT_HEIGHT(
            1) "\n"
               "  uniform token[] skel:blendShapes = ['wide']\n rel skel:blendShapeTargets = "
               "</root/m/wide>\n"
               "  def BlendShape 'wide' { uniform vector3f[] offsets = [(4, 0, 0)]\n"
               "   uniform vector3f[] inbetweens:half = [(1, 0, 0)] (weight = 0.5)\n"
               "   uniform int[] pointIndices = [1] } }\n"
               " def Skeleton 'bones' (apiSchemas = ['SkelBindingAPI']) {\n"
               "  token visibility = 'invisible'\n uniform token[] joints = ['hip', 'hip/arm']\n"
               "  uniform matrix4d[] bindTransforms = [" AT_HEIGHT(0) ", " AT_HEIGHT(
                   1) "]\n"
                      "  uniform matrix4d[] restTransforms = [" AT_HEIGHT(0) ", " AT_HEIGHT(
                          1) "]\n"
                             "  rel skel:animationSource = </root/bones/wave>\n"
                             "  def SkelAnimation 'wave' { uniform token[] joints = ['hip/arm']\n"
                             "   float3[] translations = [(0, 1, 0)]\n half3[] scales = [(1, 1, "
                             "1)]\n"
                             "   quatf[] rotations.timeSamples = {10: [(1,0,0,0)], 20: "
                             "[(0.70710678,0,0,0.70710678)]}\n"
                             "   uniform token[] blendShapes = ['wide']\n"
                             "   float[] blendShapeWeights.timeSamples = {0: [0], 20: [1]} } } "
                             "}\n");
    assert_bounds(scene, 0, 1, 3, 1, 2, 3);
    pose_at(f, scene, 1);
    assert_bounds(scene, 0, 1, 3, 2, 2, 3);
    pose_at(f, scene, 2);
    assert_bounds(scene, -1, 1, 3, 5, 2, 3);
    ibl_scene_destroy(f->context, scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(triangulates_concave_left_handed_and_holed_faces),
        FIXTURE_TEST(reads_every_primvar_interpolation),
        FIXTURE_TEST(makes_closed_implicit_shapes),
        FIXTURE_TEST(shares_the_geometry_of_equal_shapes),
        FIXTURE_TEST(turns_z_up_centimetres_into_y_up_metres),
        FIXTURE_TEST(honours_visibility_purpose_and_transform_resets),
        FIXTURE_TEST(shares_the_geometry_of_native_instances),
        FIXTURE_TEST(shares_the_geometry_of_nested_point_instancers),
        FIXTURE_TEST(follows_time_samples),
        FIXTURE_TEST(turns_point_instances_by_orientations_in_floats),
        FIXTURE_TEST(follows_moving_points_and_instances),
        FIXTURE_TEST(skins_and_blends),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
