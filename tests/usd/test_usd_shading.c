/* Materials, textures, cameras and lights, mostly judged by the picture that they give. */
#include "usd/stages.h"

#include "iblkit/file.h"
#include "iblkit/render.h"

#include <stdio.h>
#include <string.h>

#define SIDE 8

/* Looks at the square from +Z, and shows all of it and nothing else. */
#define CAMERA                                                                                     \
    "def Camera 'eye' { token projection = 'orthographic'\n"                                       \
    " float horizontalAperture = 10\n float verticalAperture = 10\n"                               \
    " double3 xformOp:translate = (0.5, 0.5, 5)\n"                                                 \
    " uniform token[] xformOpOrder = ['xformOp:translate'] }\n"

typedef struct picture {
    float pixels[SIDE][SIDE][4];
} picture;

static picture render(const fixture *f, const char *stage)
{
    ibl_scene *scene = open_stage(f, stage);
    require(!scene->warning_count, "%s", scene->warnings[0]);
    const ibl_render_options options = {SIDE, SIDE, .framing.camera = node_named(scene, "eye")};
    ibl_texture texture;
    picture result;
    assert_ok(f->context, ibl_render(f->context, scene, NULL, &options, &texture));
    memcpy(&result, texture.levels[0].pixels, sizeof result);
    ibl_texture_free(f->context, &texture);
    ibl_scene_destroy(f->context, scene);
    return result;
}

static void save_image(const fixture *f, const char *name, ibl_encoding encoding, ibl_level level)
{
    const ibl_texture texture = {IBL_LAYOUT_FLAT, encoding, 1, 1, {level}};
    assert_ok(f->context, ibl_texture_save(f->context, &texture, scratch_path(f, name).text, NULL));
}

/* Red at the top left, green at the top right, and blue below. */
static void write_flag(const fixture *f, const char *name)
{
    uint8_t texels[SIDE][SIDE][4] = {0},
            tga[18 + SIDE * SIDE * 3] = {[2] = 2, [12] = SIDE, 0, SIDE, 0, 24};
    for (int i = 0; i < SIDE * SIDE; i++) {
        const int x = i % SIDE, y = i / SIDE, channel = y < SIDE / 2 ? x >= SIDE / 2 : 2;
        texels[y][x][channel] = texels[y][x][3] = 255;
        tga[18 + ((SIDE - 1 - y) * SIDE + x) * 3 + 2 - channel] = 255;
    }
    if (strstr(name, ".tga"))
        write_file(scratch_path(f, name).text, tga, sizeof tga);
    else
        save_image(f, name, IBL_ENCODING_RGBA8_SRGB,
                   (ibl_level){SIDE, SIDE, 0, texels, sizeof texels});
}

/* The square glows with the texture. */
static picture render_texture(const fixture *f, const char *file, const char *placement)
{
    char text[2048];
    (void)snprintf(
        text, sizeof text,
        METRES CAMERA
        "def Mesh 'm' {\n" SQUARE " rel material:binding = </look>\n"
        " texCoord2f[] primvars:st = [(0,0), (0,0), (0,0), (0,0)] (interpolation = 'vertex')\n"
        " texCoord2f[] primvars:map1 = [(0,0), (1,0), (1,1), (0,1)] (interpolation = "
        "'faceVarying') }\n"
        "def Material 'look' { token outputs:surface.connect = </look/s.outputs:surface>\n"
        " string inputs:uvName = 'map1'\n"
        " def Shader 's' { uniform token info:id = 'UsdPreviewSurface'\n token outputs:surface\n"
        "  color3f inputs:emissiveColor.connect = </look/t.outputs:rgb> }\n"
        " def Shader 't' { uniform token info:id = 'UsdUVTexture'\n float3 outputs:rgb\n"
        "  asset inputs:file = @%s@\n float4 inputs:scale = (2, 2, 2, 1)\n"
        "  float2 inputs:st.connect = </look/place.outputs:result> }\n"
        " def Shader 'place' { uniform token info:id = 'UsdTransform2d'\n float2 outputs:result\n"
        "  %s\n float2 inputs:in.connect = </look/uv.outputs:result> }\n"
        " def Shader 'uv' { uniform token info:id = 'UsdPrimvarReader_float2'\n"
        "  float2 outputs:result\n string inputs:varname.connect = </look.inputs:uvName> } }\n",
        file, placement);
    return render(f, text);
}

static void shows_png_and_tga_textures_upright(void **state)
{
    static const char *const names[] = {"caf\xc3\xa9 flag.png", "flag.tga"};
    for (size_t i = 0; i < 2; i++) {
        write_flag(*state, names[i]);
        const picture shown = render_texture(*state, names[i], "");
        assert_floats(shown.pixels[1][1], 2, 0, 0);
        assert_floats(shown.pixels[1][6], 0, 2, 0);
        assert_floats(shown.pixels[6][1], 0, 0, 2);
    }
}

/* A quarter turn takes (s, t) to (-t, s), and the step makes that (1 - t, s). */
static void transforms_texture_coordinates(void **state)
{
    write_flag(*state, "flag.png");
    const picture shown = render_texture(
        *state, ".\\flag.png", "float inputs:rotation = 90\n float2 inputs:translation = (1, 0)");
    assert_floats(shown.pixels[1][6], 2, 0, 0);
    assert_floats(shown.pixels[6][6], 0, 2, 0);
    assert_floats(shown.pixels[1][1], 0, 0, 2);
}

static void shows_each_udim_tile_in_its_place(void **state)
{
    static const char *const names[] = {"t.1001.png", "t.1002.png", "t.1011.png"};
    for (int tile = 0; tile < 3; tile++) {
        uint8_t texels[4 * 4][4] = {0};
        for (int i = 0; i < 4 * 4; i++)
            texels[i][tile] = texels[i][3] = 255;
        save_image(*state, names[tile], IBL_ENCODING_RGBA8_SRGB,
                   (ibl_level){4, 4, 0, texels, sizeof texels});
    }
    const picture shown = render_texture(*state, "t.<UDIM>.png", "float2 inputs:scale = (2, 2)");
    assert_floats(shown.pixels[6][1], 2, 0, 0);
    assert_floats(shown.pixels[6][6], 0, 2, 0);
    assert_floats(shown.pixels[1][1], 0, 0, 2);
}

static void binds_preview_surfaces_to_subsets(void **state)
{
    const fixture *f = *state;
    write_flag(f, "flag.png");
    ibl_scene *scene = open_stage(
        f, METRES
        "def Mesh 'm' (apiSchemas = ['MaterialBindingAPI']) {\n"
        " point3f[] points = [(0,0,0), (1,0,0), (1,1,0), (0,1,0)]\n uniform bool doubleSided = 1\n"
        " int[] faceVertexCounts = [3,4]\n int[] faceVertexIndices = [0,1,2,0,1,2,3]\n"
        " rel material:binding = </plain>\n"
        " def GeomSubset 'part' (apiSchemas = ['MaterialBindingAPI']) { int[] indices = [1]\n"
        "  uniform token familyName = 'materialBind'\n rel material:binding = </mapped> } }\n"
        "def Material 'plain' { token outputs:surface.connect = </plain/s.outputs:surface>\n"
        " def Shader 's' { uniform token info:id = 'UsdPreviewSurface'\n token outputs:surface\n"
        "  color3f inputs:diffuseColor = (0.1, 0.2, 0.3)\n float inputs:opacity = 0.4\n"
        "  float inputs:metallic = 0.5\n float inputs:roughness = 0.6\n float inputs:clearcoat = "
        "0.7 } }\n"
        "def Material 'mapped' { token outputs:surface.connect = </mapped/s.outputs:surface>\n"
        " def Shader 's' { uniform token info:id = 'UsdPreviewSurface'\n token outputs:surface\n"
        "  float inputs:roughness.connect = </mapped/t.outputs:g>\n float inputs:opacityThreshold "
        "= 0.5\n"
        "  color3f inputs:diffuseColor.connect = </mapped/lost.outputs:rgb> }\n"
        " def Shader 't' { uniform token info:id = 'UsdUVTexture'\n float outputs:g\n"
        "  asset inputs:file = @flag.png@\n token inputs:wrapT = 'mirror' }\n"
        " def Shader 'lost' { uniform token info:id = 'UsdUVTexture'\n float3 outputs:rgb\n"
        "  asset inputs:file = @lost.png@\n float4 inputs:fallback = (1, 0, 1, 1) } }\n");
    const ibl_primitive *parts = node_named(scene, "m")->mesh->primitives;
    const ibl_material *plain = parts[0].material, *mapped = parts[1].material;
    assert_int_equal(ibl_primitive_triangle_count(&parts[1]), 2);
    assert_floats(plain->base_color, 0.1f, 0.2f, 0.3f, 0.4f);
    assert_floats(((float[]){plain->metallic, plain->roughness, plain->clearcoat}), 0.5f, 0.6f,
                  0.7f);
    assert_true(plain->double_sided && plain->alpha_mode == IBL_ALPHA_BLEND);
    const ibl_material_map *map = mapped->maps[IBL_MAP_ROUGHNESS];
    require(map, "roughness has no map");
    assert_true(map->channel == IBL_CHANNEL_GREEN && !map->srgb && mapped->roughness == 1);
    assert_true(map->sampler.wrap_v == IBL_WRAP_MIRROR && mapped->alpha_mode == IBL_ALPHA_MASK);
    assert_floats(mapped->base_color, 1, 0, 1, 1);
    assert_true(has_warning(scene, "lost.png"));
    ibl_scene_destroy(f->context, scene);
}

static void reads_cameras_and_lights_in_metres(void **state)
{
    const fixture *f = *state;
    ibl_scene *scene = open_stage(
        f, "#usda 1.0\n(metersPerUnit = 0.1)\n"
           "def Camera 'eye' { float focalLength = 10\n float horizontalAperture = 40\n"
           " float verticalAperture = 20\n float2 clippingRange = (2, 500) }\n"
           "def SphereLight 'bulb' { float inputs:radius = 2\n float inputs:intensity = 25\n"
           " float inputs:exposure = 2\n color3f inputs:color = (1, 0.5, 0) }\n"
           "def RectLight 'panel' { float inputs:width = 20\n float inputs:height = 10 }\n"
           "def SphereLight 'spot' { float shaping:cone:angle = 30 }\n"
           "def DistantLight 'sun' { float inputs:intensity = 3\n bool inputs:normalize = 1 }\n");
    const ibl_scene_camera *eye = node_named(scene, "eye")->camera;
    assert_floats(
        ((float[]){eye->vertical_fov, eye->aspect_ratio, eye->near_plane, eye->far_plane}),
        (float)M_PI / 2, 2, 0.2f, 50);
    assert_floats(node_named(scene, "bulb")->light->color, 1, 0.5f, 0, 100 * (float)M_PI * 0.04f);
    assert_near(node_named(scene, "panel")->light->intensity, 2, 1e-5);
    assert_near(node_named(scene, "spot")->light->outer_cone, M_PI / 6, 1e-6);
    assert_int_equal(node_named(scene, "sun")->light->kind, IBL_LIGHT_DIRECTIONAL);
    assert_near(node_named(scene, "sun")->light->intensity, 3, 0);
    ibl_scene_destroy(f->context, scene);
}

/* What a narrow camera sees of a panorama whose red is its column and whose green is its row. */
static picture look_at_dome(const fixture *f, const char *up, const char *dome, const char *turn)
{
    float texels[32][64][4];
    for (int i = 0; i < 32 * 64; i++) {
        const int x = i % 64, y = i / 64;
        memcpy(texels[y][x], (float[4]){((float)x + 0.5f) / 64, ((float)y + 0.5f) / 32, 1, 1}, 16);
    }
    save_image(f, "sky.exr", IBL_ENCODING_RGBA32F, (ibl_level){64, 32, 0, texels, sizeof texels});
    char text[1024];
    (void)snprintf(text, sizeof text,
                   "#usda 1.0\n(upAxis = '%s')\n def %s asset inputs:texture:file = @sky.exr@\n"
                   " float inputs:intensity = 2 }\n def Camera 'eye' { float focalLength = 5000\n"
                   " float3 xformOp:rotateXYZ = (%s)\n"
                   " uniform token[] xformOpOrder = ['xformOp:rotateXYZ'] }\n",
                   up, dome, turn);
    return render(f, text);
}

/* UsdLux follows OpenEXR: the panorama's middle lies toward +Z, and +X a quarter from its left. */
static void turns_the_dome_light_into_the_environment(void **state)
{
    static const struct {
        const char *up, *dome, *turn;
        double column, row;
    } views[] = {
        {"Y", "DomeLight 'sky' {", "0, 180, 0", 0.5, 0.5},
        {"Y", "DomeLight 'sky' {", "45, -90, 0", 0.25, 0.25},
        {"Z", "DomeLight_1 'sky' {", "135, 0, -90", 0.25, 0.25},
        {"Z",
         "DomeLight 'sky' { float3 xformOp:rotateXYZ = (90, 0, 90)\n"
         " uniform token[] xformOpOrder = ['xformOp:rotateXYZ']\n",
         "135, 0, -90", 0.5, 0.25},
    };
    for (size_t i = 0; i < sizeof views / sizeof *views; i++) {
        const picture seen = look_at_dome(*state, views[i].up, views[i].dome, views[i].turn);
        assert_near(seen.pixels[4][4][0], 2 * views[i].column, 0.01);
        assert_near(seen.pixels[4][4][1], 2 * views[i].row, 0.01);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(shows_png_and_tga_textures_upright),
        FIXTURE_TEST(transforms_texture_coordinates),
        FIXTURE_TEST(shows_each_udim_tile_in_its_place),
        FIXTURE_TEST(binds_preview_surfaces_to_subsets),
        FIXTURE_TEST(reads_cameras_and_lights_in_metres),
        FIXTURE_TEST(turns_the_dome_light_into_the_environment),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
