/* Each feature of a material or a mesh shows, in both modes. */
#include "scenery.h"

#include "pixel/scalar.h"

/* Red and green above, blue and transparent white below. */
static const uint8_t quarters[] = {255, 0, 0,   255, 0,   255, 0,   255,
                                   0,   0, 255, 255, 255, 255, 255, 0};

static ibl_material *add_unlit(scenery *s, float red, float green, float blue)
{
    ibl_material *material = add_matte(s, red, green, blue);
    material->shading = IBL_SHADING_UNLIT;
    return material;
}

static void maps_follow_sets_transforms_and_wraps(void **state)
{
    scenery s;
    begin_scenery(&s, ((fixture *)*state)->context);
    ibl_material *material = add_unlit(&s, 1, 1, 0.5f);
    ibl_material_map *map = add_map(&s, material, IBL_MAP_BASE_COLOR, 2, 2, quarters);
    add_square(&s, material);
    finish_scenery(&s);
    FOR_BOTH_MODES(&s)
    {
        assert_color(pixel_at(&s, -0.5f, 0.5f), 1, 0, 0, 1e-5f);
        assert_color(pixel_at(&s, -0.5f, -0.5f), 0, 0, 0.5f, 1e-5f);
    }
    map->uv_set = 1;
    FOR_BOTH_MODES(&s)
    assert_color(pixel_at(&s, -0.5f, 0.5f), 0, 1, 0, 1e-5f);

    map->uv_set = 0;
    map->transform[0][2] = 1; /* u from 1 to 2 */
    const float reds[3][2] = {
        [IBL_WRAP_REPEAT] = {1, 0}, [IBL_WRAP_CLAMP] = {0, 0}, [IBL_WRAP_MIRROR] = {0, 1}};
    for (int wrap = 0; wrap < 3; wrap++) {
        map->sampler.wrap_u = wrap;
        FOR_BOTH_MODES(&s)
        {
            assert_near(pixel_at(&s, -0.5f, 0.5f)[0], reds[wrap][0], 1e-5);
            assert_near(pixel_at(&s, 0.5f, 0.5f)[0], reds[wrap][1], 1e-5);
        }
    }
    end_scenery(&s);
}

/* Stripes squeezed along u fade to their linear mean, and those across it stay sharp. */
static void distant_maps_are_filtered_anisotropically(void **state)
{
    uint8_t bytes[8][8][4];
    for (int i = 0; i < 64; i++)
        memcpy(bytes[i / 8][i % 8], (uint8_t[]){i % 2 * 255, i / 8 / 2 % 2 * 255, 0, 255}, 4);
    scenery s;
    begin_scenery(&s, ((fixture *)*state)->context);
    ibl_material *material = add_unlit(&s, 1, 1, 1);
    ibl_material_map *map = add_map(&s, material, IBL_MAP_BASE_COLOR, 8, 8, (uint8_t *)bytes);
    map->transform[0][0] = 32;
    add_square(&s, material);
    finish_scenery(&s);
    s.options.samples = 1;
    draw(&s, false);
    assert_color(pixel_at(&s, 0.3f, 0.8f), 0.5f, 0.12f, 0, 0.13f);
    assert_near(pixel_at(&s, 0.3f, 0.3f)[0], 0.5, 0.01);
    assert_near(pixel_at(&s, 0.3f, 0.3f)[1], 0.88, 0.13);
    end_scenery(&s);
}

static void alpha_modes_cut_and_blend(void **state)
{
    scenery s;
    begin_scenery(&s, ((fixture *)*state)->context);
    ibl_material *front = add_unlit(&s, 1, 1, 1), *back = add_unlit(&s, 0, 0, 1);
    add_map(&s, front, IBL_MAP_BASE_COLOR, 2, 2, quarters);
    add_square(&s, front);
    add_square(&s, back)->rest.translation[2] = -1;
    finish_scenery(&s);
    s.options.background = IBL_BACKGROUND_TRANSPARENT;
    front->base_color[3] = 0.6f;
    const float reds[3][2] = {
        [IBL_ALPHA_OPAQUE] = {1, 1}, [IBL_ALPHA_MASK] = {1, 0}, [IBL_ALPHA_BLEND] = {0.6f, 0}};
    for (int alpha_mode = 0; alpha_mode < 3; alpha_mode++) {
        front->alpha_mode = alpha_mode;
        FOR_BOTH_MODES(&s)
        {
            const float *red = reds[alpha_mode];
            assert_color(pixel_at(&s, -0.5f, 0.5f), red[0], 0, 1 - red[0], 1e-5f);
            assert_color(pixel_at(&s, 0.5f, -0.5f), red[1], red[1], 1, 1e-5f);
        }
    }
    back->alpha_mode = IBL_ALPHA_BLEND;
    back->base_color[3] = 0.5f;
    FOR_BOTH_MODES(&s)
    {
        assert_color(pixel_at(&s, -0.5f, 0.5f), 0.6f, 0, 0.2f, 1e-5f);
        assert_near(pixel_at(&s, -0.5f, 0.5f)[3], 0.8, 1e-5);
    }
    end_scenery(&s);
}

static void vertex_colours_occlusion_and_emission_show(void **state)
{
    scenery s;
    begin_scenery(&s, ((fixture *)*state)->context);
    ibl_material *material = add_matte(&s, 1, 1, 1);
    add_map(&s, material, IBL_MAP_OCCLUSION, 2, 1, (const uint8_t[]){255, 0, 0, 0, 51, 0, 0, 0});
    add_map(&s, material, IBL_MAP_EMISSIVE, 2, 2, quarters);
    store3(material->emissive, (float4){0, 0, 3, 0});
    const float colors[] = {1, 0.5f, 0, 1, 0.5f, 0, 1, 0.5f, 0, 1, 0.5f, 0};
    add_square(&s, material)->mesh->primitives[0].colors = add_floats(&s, colors, 4, 3);
    finish_scenery(&s);
    paint_sky(&s, white_sky);
    FOR_BOTH_MODES(&s)
    {
        assert_color(pixel_at(&s, -0.5f, 0.5f), 1, 0.5f, 0, 0.02f);
        const float open = mode ? 1 : 0.2f; /* paths find the occlusion for themselves */
        assert_color(pixel_at(&s, 0.5f, -0.5f), open, open / 2, 3, 0.02f);
    }
    end_scenery(&s);
}

/* A light from the upper right, on a normal tilted toward it, then away from it by mirroring. */
static void normal_maps_tilt_the_right_way(void **state)
{
    scenery s;
    begin_scenery(&s, ((fixture *)*state)->context);
    ibl_material *material = add_matte(&s, 0.01f, 0.01f, 0.01f); /* too dark to light itself */
    add_map(&s, material, IBL_MAP_NORMAL, 1, 1, (const uint8_t[]){191, 160, 234, 255});
    ibl_scene_node *square = add_square(&s, material);
    const float4 to_light = normalize3((float4){1, 1, 2, 0});
    store3(add_light(&s, IBL_LIGHT_POINT, 1e8f * IBL_PIF)->rest.translation, to_light * 1000);
    finish_scenery(&s);
    float4 normal = normalize3((float4){191, 160, 234, 0} / 127.5f - 1);
    for (int mirror = 0; mirror < 2; mirror++) {
        FOR_BOTH_MODES(&s)
        assert_near(pixel_at(&s, 0, 0)[0], dot3(normal, to_light), 0.005);
        square->pose.scale[0] = -1;
        normal[0] = -normal[0];
        assert_ok(s.context, ibl_scene_update(s.context, s.scene));
    }
    end_scenery(&s);
}

/* The map's bumps turn with it, unless the file gives tangents. */
static void normal_maps_follow_their_transforms(void **state)
{
    scenery s;
    begin_scenery(&s, ((fixture *)*state)->context);
    ibl_material *material = add_matte(&s, 1, 1, 1);
    ibl_material_map *map =
        add_map(&s, material, IBL_MAP_NORMAL, 1, 1, (const uint8_t[]){191, 160, 234, 255});
    ibl_primitive *square = add_square(&s, material)->mesh->primitives;
    square->normals = add_floats(&s, (const float[]){0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1}, 4, 3);
    const ibl_accessor *tangents =
        add_floats(&s, (const float[]){1, 0, 0, 1, 1, 0, 0, 1, 1, 0, 0, 1, 1, 0, 0, 1}, 4, 4);
    const float4 to_light = normalize3((float4){2, 1, 4, 0});
    store3(add_light(&s, IBL_LIGHT_POINT, 1e6f * IBL_PIF)->rest.translation, to_light * 1000);
    finish_scenery(&s);
    const float4 n = normalize3((float4){191, 160, 234, 0} / 127.5f - 1);
    const struct {
        float transform[2][3];
        float4 normal;
    } cases[] = {{{{5, 0}, {0, 2}}, n},
                 {{{-5, 0}, {0, 2}}, {-n[0], n[1], n[2]}},
                 {{{0, 5}, {-2, 0}}, {n[1], -n[0], n[2]}}}; /* the map's right is down the square */
    for (size_t i = 0; i < 2 * IBL_COUNT(cases); i++) {
        memcpy(map->transform, cases[i / 2].transform, sizeof map->transform);
        square->tangents = i % 2 ? tangents : NULL;
        draw(&s, false);
        assert_near(pixel_at(&s, 0, 0)[0], dot3(i % 2 ? n : cases[i / 2].normal, to_light), 0.005);
    }
    end_scenery(&s);
}

/* Face on in a white furnace, a black surface shows just the albedo of its other layers. */
static void layers_reflect_what_their_factors_say(void **state)
{
    scenery s;
    begin_scenery(&s, ((fixture *)*state)->context);
    ibl_material *m = add_matte(&s, 0, 0, 0);
    m->roughness = 0;
    add_square(&s, m);
    finish_scenery(&s);
    paint_sky(&s, white_sky);
    m->clearcoat = 0.5f;
    FOR_BOTH_MODES(&s)
    assert_color(mean_pixel(&s.picture), 0.02f, 0.02f, 0.02f, 0.001f);
    m->clearcoat = 0;
    m->ior = 2;
    m->specular = 0.9f;
    store3(m->specular_color, (float4){1, 0.5f, 20, 0});
    FOR_BOTH_MODES(&s)
    assert_color(mean_pixel(&s.picture), 0.1f, 0.05f, 0.9f, 0.003f);

    m->specular = 0;
    m->sheen_roughness = 1;
    store3(m->sheen_color, (float4){1, 0.5f, 0, 0});
    const float albedo = sqrtf(2) / 10; /* 3/4 of the integral of c sqrt((1 - c) / 2), 0 to 1 */
    FOR_BOTH_MODES(&s)
    assert_color(mean_pixel(&s.picture), albedo, albedo / 2, 0, 0.003f);
    end_scenery(&s);
}

static void only_fronts_show_unless_double_sided(void **state)
{
    scenery s;
    begin_scenery(&s, ((fixture *)*state)->context);
    ibl_material *material = add_matte(&s, 1, 1, 1);
    ibl_scene_node *alone = add_square(&s, material), *copies = add_square(&s, material);
    add_light(&s, IBL_LIGHT_DIRECTIONAL, IBL_PIF);
    /* Along the top: as it is, mirrored, turned round, and mirrored front to back. */
    static const float signs[4][2] = {{1, 1}, {-1, 1}, {-1, -1}, {1, -1}};
    static float places[4][16];
    for (int i = 0; i < 4; i++)
        memcpy(places[i],
               (float[]){0.25f * signs[i][0], 0, 0, 0, 0, 0.5f, 0, 0, 0, 0, signs[i][1], 0,
                         0.5f * (float)i - 0.75f, 0.5f, 0, 1},
               sizeof places[i]);
    copies->instances = (const float(*)[16])places;
    copies->instance_count = 4;
    alone->rest = (ibl_transform){{0, -0.5f, 0}, {0, 0, 0, 1}, {-1, 0.5f, 1}};
    finish_scenery(&s);
    for (int double_sided = 0; double_sided < 2; double_sided++) {
        material->double_sided = double_sided;
        FOR_BOTH_MODES(&s)
        {
            for (int i = 0; i < 4; i++)
                assert_near(pixel_at(&s, places[i][12], 0.5f)[0], i < 2 || double_sided, 1e-4);
            assert_near(pixel_at(&s, 0, -0.5f)[0], 1, 1e-4);
        }
    }
    end_scenery(&s);
}

static void points_and_lines_are_a_few_pixels_wide(void **state)
{
    scenery s;
    begin_scenery(&s, ((fixture *)*state)->context);
    ibl_scene_node *lines = add_square(&s, add_matte(&s, 1, 0, 0));
    ibl_scene_node *points = add_square(&s, add_matte(&s, 0, 1, 0));
    lines->mesh->primitives[0].topology = IBL_TOPOLOGY_LINE_LOOP;
    points->mesh->primitives[0].topology = IBL_TOPOLOGY_POINTS;
    store3(lines->rest.scale, splat4(0.8f));
    store3(points->rest.scale, splat4(0.4f));
    finish_scenery(&s);
    s.options.width = s.options.height = 40;
    FOR_BOTH_MODES(&s)
    {
        const float4 area = mean_pixel(&s.picture) * 40 * 40;
        assert_near(area[0], 4 * 32 * 1.5, 15);
        assert_near(area[1], 4 * IBL_PI * 1.5 * 1.5, 2);
    }
    end_scenery(&s);
}

/* Half-strength light on Babylon's standard material gives half the sRGB value. */
static void blinn_phong_is_shaded_on_encoded_values(void **state)
{
    scenery s;
    begin_scenery(&s, ((fixture *)*state)->context);
    ibl_material *m = add_matte(&s, 1, ibl_srgb_to_linear(0.6f), 0);
    m->shading = IBL_SHADING_BLINN_PHONG;
    m->specular_power = 64;
    store3(m->specular_color, (float4){0, 0, ibl_srgb_to_linear(0.4f), 0});
    add_square(&s, m);
    add_light(&s, IBL_LIGHT_DIRECTIONAL, 0.5f);
    store3(s.scene->lights[0]->specular_color, splat4(1));
    finish_scenery(&s);
    FOR_BOTH_MODES(&s)
    assert_color(pixel_at(&s, 0, 0), ibl_srgb_to_linear(0.5f), ibl_srgb_to_linear(0.3f),
                 ibl_srgb_to_linear(0.2f), 1e-3f);
    end_scenery(&s);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(maps_follow_sets_transforms_and_wraps),
        FIXTURE_TEST(distant_maps_are_filtered_anisotropically),
        FIXTURE_TEST(alpha_modes_cut_and_blend),
        FIXTURE_TEST(vertex_colours_occlusion_and_emission_show),
        FIXTURE_TEST(normal_maps_tilt_the_right_way),
        FIXTURE_TEST(normal_maps_follow_their_transforms),
        FIXTURE_TEST(layers_reflect_what_their_factors_say),
        FIXTURE_TEST(only_fronts_show_unless_double_sided),
        FIXTURE_TEST(points_and_lines_are_a_few_pixels_wide),
        FIXTURE_TEST(blinn_phong_is_shaded_on_encoded_values),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
