/* The Vulkan examples, under the validation layers, in light whose integrals are known: toward the
 * unit vector d the radiance is 1 + d. */
#include "iblkit/file.h"
#include "sphere/grid.h"
#include "support/command.h"

#include <stdio.h>
#include <string.h>

#define EXAMPLE                                                                                    \
    "VK_LOADER_DEBUG=layer VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation "                        \
    "VK_LAYER_ENABLES=VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT "                \
    "2>loader \"${IBLKIT_COMMAND%%/*}\"/"

static command_result run_example(const fixture *f, const char *line)
{
    enum { SIZE = 32 };
    static float pixels[6][SIZE][SIZE][4];
    const ibl_grid grid = ibl_grid_of_size(IBL_LAYOUT_CUBE, SIZE);
    for (uint32_t i = 0; i < 6 * SIZE * SIZE; i++) {
        const uint32_t face = i / SIZE / SIZE, y = i / SIZE % SIZE, x = i % SIZE;
        double direction[3];
        ibl_grid_direction(&grid, face, x + 0.5, y + 0.5, direction);
        for (int c = 0; c < 4; c++)
            pixels[face][y][x][c] = 1 + (c < 3 ? (float)direction[c] : 0);
    }
    const ibl_texture cube = {
        IBL_LAYOUT_CUBE, IBL_ENCODING_RGBA32F, 6, 1, {{SIZE, SIZE, 0, pixels, sizeof pixels}}};
    assert_ok(f->context,
              ibl_texture_save(f->context, &cube, scratch_path(f, "light.ktx2").text, NULL));

    const command_result result = run_shell(f, EXAMPLE "%s", line);
    require(result.exit_code == 0 && !strstr(result.out, "Validation"), "%s%s", result.out,
            run_shell(f, "tail -20 loader").out);
    assert_succeeds(run_shell(f, "grep -q 'Insert.*KHRONOS_validation' loader"));
    return result;
}

static void the_refilter_example_prints_the_harmonics(void **state)
{
    const command_result result = run_example(*state, "vulkan_refilter light.ktx2 2");
    const char *expected[] = {"frame 0: new", "frame 3: same", "frame 4: new",
                              "[0] = 1.000 1.000 1.000"};
    for (size_t i = 0; i < IBL_COUNT(expected); i++)
        require(strstr(result.out, expected[i]), "%s", result.out);
    require(strstr(result.out, "[3] = 0.66"), "%s", result.out);
}

/* Two triangles that face the camera: a mirror on the left, and on the right matt paint whose
 * colour comes from a texture. */
static const char model[] =
    "{\"asset\":{\"version\":\"2.0\"},\"scenes\":[{\"nodes\":[0,1]}],"
    "\"nodes\":[{\"mesh\":0,\"translation\":[-1,0,0]},{\"mesh\":1,\"translation\":[1,0,0]}],"
    "\"meshes\":[{\"primitives\":[{\"attributes\":{\"POSITION\":0},\"material\":0}]},"
    "{\"primitives\":[{\"attributes\":{\"POSITION\":0},\"material\":1}]}],"
    "\"materials\":[{\"pbrMetallicRoughness\":{\"roughnessFactor\":0}},"
    "{\"pbrMetallicRoughness\":{\"metallicFactor\":0,\"baseColorTexture\":{\"index\":0}}}],"
    "\"textures\":[{\"source\":0}],\"images\":[{\"uri\":\"paint.png\"}],"
    "\"accessors\":[{\"bufferView\":0,\"componentType\":5126,\"count\":3,\"type\":\"VEC3\","
    "\"min\":[-1,-1,0],\"max\":[1,1,0]}],"
    "\"bufferViews\":[{\"buffer\":0,\"byteLength\":36}],"
    "\"buffers\":[{\"uri\":\"corners.bin\",\"byteLength\":36}]}";

/* At (x, y) from -1 to 1, with y upward. */
static void check_pixel(const ibl_level *picture, double x, double y, const double expected[3],
                        double tolerance)
{
    const size_t column = (size_t)((1 + x) / 2 * picture->width),
                 row = (size_t)((1 - y) / 2 * picture->height);
    for (int c = 0; c < 3; c++)
        assert_near(((const float *)picture->pixels)[4 * (row * picture->width + column) + c],
                    expected[c], tolerance);
}

static void the_drawing_example_lights_a_model(void **state)
{
    const fixture *f = *state;
    const float corners[9] = {-1, -1, 0, 1, -1, 0, 0, 1, 0};
    float paint[4] = {1, 0.5f, 0.25f, 1};
    write_file(scratch_path(f, "model.gltf").text, model, strlen(model));
    write_file(scratch_path(f, "corners.bin").text, corners, sizeof corners);
    const ibl_texture texel = {
        IBL_LAYOUT_FLAT, IBL_ENCODING_RGBA32F, 1, 1, {{1, 1, 0, paint, sizeof paint}}};
    assert_ok(f->context,
              ibl_texture_save(f->context, &texel, scratch_path(f, "paint.png").text,
                               &(ibl_save_options){.encoding = IBL_ENCODING_RGBA8_SRGB}));
    run_example(f, "vulkan_draw_model model.gltf out.exr light.ktx2");

    ibl_stored out;
    assert_ok(f->context,
              ibl_stored_open(f->context, scratch_path(f, "out.exr").text,
                              &(ibl_load_options){.encoding = IBL_ENCODING_RGBA32F}, &out));
    const ibl_level *picture = &out.texture.levels[0];
    /* The ray through (x, y) is (x, y, -2.5). */
    const double sky = sqrt(0.81 + 0.64 + 6.25), mirror = hypot(0.37, 2.5);
    check_pixel(picture, 0.9, 0.8, (double[]){1 + 0.9 / sky, 1 + 0.8 / sky, 1 - 2.5 / sky}, 0.01);
    check_pixel(picture, -0.37, 0, (double[]){1 - 0.37 / mirror, 1, 1 + 2.5 / mirror}, 0.02);
    /* A rough dielectric's highlight takes about 1.3% of the light. */
    check_pixel(picture, 0.37, 0,
                (double[]){1, 0.987 * 0.5 + 0.013, (0.987 * 0.25 + 0.013) * 5 / 3}, 0.01);
    ibl_texture_free(f->context, &out.texture);
}

int main(void)
{
    const struct CMUnitTest tests[] = {FIXTURE_TEST(the_refilter_example_prints_the_harmonics),
                                       FIXTURE_TEST(the_drawing_example_lights_a_model)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
