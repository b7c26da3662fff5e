/* Light in both modes, against answers that are known in closed form. */
#include "scenery.h"

#include "iblkit/sky.h"

static void a_white_furnace_stays_white(void **state)
{
    const struct {
        float metallic, roughness, sheen, clearcoat;
    } cases[] = {{0, 0, 0, 0},    {0, 1, 0, 0},    {1, 0, 0, 0},
                 {1, 0.4f, 0, 0}, {1, 1, 0, 0},    {0.5f, 0.7f, 0, 0},
                 {0, 0.6f, 1, 0}, {1, 0.5f, 0, 1}, {0, 0.3f, 1, 1}};
    scenery s;
    begin_scenery(&s, ((fixture *)*state)->context);
    ibl_material *white = add_matte(&s, 1, 1, 1);
    white->specular = 1;
    add_ball(&s, white);
    finish_scenery(&s);
    paint_sky(&s, white_sky);
    for (size_t i = 0; i < IBL_COUNT(cases); i++) {
        white->metallic = cases[i].metallic;
        white->roughness = white->sheen_roughness = cases[i].roughness;
        white->clearcoat_roughness = 0.5f * cases[i].roughness;
        store3(white->sheen_color, splat4(cases[i].sheen));
        white->clearcoat = cases[i].clearcoat;
        FOR_BOTH_MODES(&s)
        {
            assert_color(mean_pixel(&s.picture), 1, 1, 1, 0.005f);
            for (int x = 0; x < 8; x++)
                assert_color(pixel_at(&s, 0.125f * (float)x, 0), 1, 1, 1, mode ? 0.08f : 0.005f);
        }
    }
    end_scenery(&s);
}

/* Light that bounces many times between white walls loses nothing either. */
static void a_white_corner_stays_white(void **state)
{
    scenery s;
    begin_scenery(&s, ((fixture *)*state)->context);
    ibl_material *white = add_matte(&s, 1, 1, 1), *open = add_matte(&s, 1, 1, 1);
    open->alpha_mode = IBL_ALPHA_MASK;
    open->base_color[3] = 0;
    add_box(&s, splat4(0), splat4(1), (ibl_material *[]){white, white, white, white, open, white},
            true);
    finish_scenery(&s);
    paint_sky(&s, white_sky);
    draw(&s, true);
    assert_color(mean_pixel(&s.picture), 1, 1, 1, 0.015f);
    end_scenery(&s);
}

static void balls_show_the_sky_on_the_right_sides(void **state)
{
    scenery s;
    begin_scenery(&s, ((fixture *)*state)->context);
    ibl_material *material = add_matte(&s, 1, 1, 1);
    add_ball(&s, material);
    finish_scenery(&s);
    paint_sky(&s, direction_sky);
    const float4 normal = {0.5625f, 0.3125f, sqrtf(1 - square(0.5625f) - square(0.3125f)), 0};
    const float4 matte = 0.5f + 0.4f * 2 / 3 * normal;
    const float4 mirrored = direction_sky(reflect3((float4){0, 0, 1, 0}, normal));
    FOR_BOTH_MODES(&s)
    {
        assert_color(pixel_at(&s, normal[0], normal[1]), matte[0], matte[1], matte[2], 0.015f);
        assert_color(pixel_at(&s, 0.95f, 0.95f), 0.5f, 0.5f, 0.1f, 0.01f);
    }
    material->metallic = 1;
    material->roughness = 0;
    FOR_BOTH_MODES(&s)
    assert_color(pixel_at(&s, normal[0], normal[1]), mirrored[0], mirrored[1], mirrored[2], 0.015f);
    end_scenery(&s);
}

/* The sun is found by importance sampling: samples of the BSDF alone would seldom meet it. */
static void paths_gather_a_small_sun(void **state)
{
    scenery s;
    begin_scenery(&s, ((fixture *)*state)->context);
    add_square(&s, add_matte(&s, 1, 1, 1));
    finish_scenery(&s);
    ibl_sky sky = ibl_sky_defaults();
    ibl_sky_place_sun(&sky, 35, 70);
    assert_ok(s.context, ibl_environment_from_sky(s.context, &sky, 64, NULL, &s.environment));
    ibl_texture lambert;
    const ibl_filter_options options = {.lobe = IBL_LOBE_LAMBERT, .size = 1};
    assert_ok(s.context, ibl_filter(s.context, s.environment, &options, &lambert, NULL));
    const float4 expected = ((const float4 *)lambert.levels[0].pixels)[4];
    s.options.samples = 256;
    draw(&s, true);
    assert_color(mean_pixel(&s.picture) / expected, 1, 1, 1, 0.02f);
    assert_color(pixel_at(&s, 0, 0) / expected, 1, 1, 1, 0.2f);
    ibl_texture_free(s.context, &lambert);
    end_scenery(&s);
}

static void punctual_lights_have_their_units(void **state)
{
    scenery s;
    begin_scenery(&s, ((fixture *)*state)->context);
    add_square(&s, add_matte(&s, 1, 0.5f, 0.25f));
    ibl_scene_node *node = add_light(&s, IBL_LIGHT_DIRECTIONAL, IBL_PIF);
    ibl_scene_light *light = s.scene->lights[0];
    store3(node->rest.translation, (float4){0.0625f, 0.0625f, 2, 0});
    finish_scenery(&s);
    FOR_BOTH_MODES(&s)
    assert_color(pixel_at(&s, 0.7f, 0.7f), 1, 0.5f, 0.25f, 1e-4f);

    light->kind = IBL_LIGHT_POINT;
    const float slanted = 2 / powf(4 + square(0.75f), 1.5f);
    FOR_BOTH_MODES(&s)
    {
        assert_near(pixel_at(&s, 0.06f, 0.06f)[0], 0.25, 1e-3);
        assert_near(pixel_at(&s, 0.81f, 0.06f)[0], slanted, 1e-3);
    }
    light->range = 4;
    FOR_BOTH_MODES(&s)
    assert_near(pixel_at(&s, 0.06f, 0.06f)[0], 0.25 * (1 - 1.0 / 16), 1e-3);

    light->range = 0;
    light->kind = IBL_LIGHT_SPOT;
    light->inner_cone = 0.1f;
    light->outer_cone = 0.3f;
    FOR_BOTH_MODES(&s)
    {
        assert_near(pixel_at(&s, 0.06f, 0.06f)[0], 0.25, 1e-3);
        assert_near(pixel_at(&s, 0.44f, 0.06f)[0], 0.237 * square((0.9829f - 0.9553f) / 0.0397f),
                    0.01);
        assert_near(pixel_at(&s, 0.81f, 0.06f)[0], 0, 0);
    }
    end_scenery(&s);
}

/* Previews find the lamps in range, and paths pick a few: both must give the sum over all. */
static void many_lamps_add_up(void **state)
{
    scenery s;
    begin_scenery(&s, ((fixture *)*state)->context);
    add_square(&s, add_matte(&s, 1, 1, 1));
    add_light(&s, IBL_LIGHT_DIRECTIONAL, 0.25f * IBL_PIF);
    uint64_t seed = 1;
    float expected = 0.25f;
    for (uint32_t i = 1; i <= 101; i++) {
        const float4 offset = {8 * random_unit(&seed) - 4, 8 * random_unit(&seed) - 4,
                               1 + random_unit(&seed), 0};
        store3(add_light(&s, IBL_LIGHT_POINT, 0.002f * (float)i)->rest.translation, offset);
        const float distance = length3(offset),
                    range = s.builder.scene->lights[i]->range = i % 8 ? 3 : 0;
        const float window = range ? saturate(1 - powf(distance / range, 4)) : 1;
        expected += 0.002f * (float)i * window * offset[2] / powf(distance, 3) / IBL_PIF;
    }
    finish_scenery(&s);
    s.options.framing.zoom = 1000;
    FOR_BOTH_MODES(&s)
    assert_near(mean_pixel(&s.picture)[0], expected, mode ? 0.002 : 1e-4);
    end_scenery(&s);
}

static void babylons_lamps_fade_in_their_own_ways(void **state)
{
    scenery s;
    begin_scenery(&s, ((fixture *)*state)->context);
    add_square(&s, add_matte(&s, 1, 1, 1));
    store3(add_light(&s, IBL_LIGHT_SPOT, IBL_PIF)->rest.translation, (float4){1.5f, 0, 2, 0});
    finish_scenery(&s);
    s.options.framing.zoom = 1000;
    const float distance = 2.5f, cosine = 0.8f, outer = 0.7f;
    const struct {
        ibl_falloff falloff;
        float range, exponent, fading;
    } cases[] = {
        {IBL_FALLOFF_LINEAR, 10, 3, (1 - distance / 10) * powf(cosine, 3)},
        {IBL_FALLOFF_LINEAR, 0, 1, cosine},
        {IBL_FALLOFF_LINEAR, 2, 1, 0},
        {IBL_FALLOFF_BY_SHADING, 2, 3, powf(0.01f, (1 - cosine) / (1 - outer)) / square(distance)},
    };
    for (size_t i = 0; i < IBL_COUNT(cases); i++) {
        ibl_scene_light *light = s.scene->lights[0];
        light->outer_cone = acosf(outer);
        light->falloff = cases[i].falloff;
        light->range = cases[i].range;
        light->spot_exponent = cases[i].exponent;
        FOR_BOTH_MODES(&s)
        assert_near(mean_pixel(&s.picture)[0], cases[i].fading * cosine, 1e-5);
    }
    end_scenery(&s);
}

/* Spots and points of many colours, on the +Z side and above y = 0. */
static void scatter_lamps(scenery *s, uint32_t count, float intensity)
{
    uint64_t seed = 2;
    for (uint32_t i = 0; i < count; i++) {
        float *place =
            add_light(s, i % 3 ? IBL_LIGHT_POINT : IBL_LIGHT_SPOT, intensity)->rest.translation;
        ibl_scene_light *light = s->builder.scene->lights[i];
        for (int c = 0; c < 3; c++) {
            place[c] = 4 * random_unit(&seed) + (const float[]){-2, 0, 2}[c];
            light->color[c] = random_unit(&seed);
            light->specular_color[c] = 1 - light->color[c];
        }
        light->outer_cone = 0.8f;
    }
}

/* Previews take a vector of lamps at a time, and paths take lamps one by one. */
static void every_instruction_set_sums_lamps_as_paths_do(void **state)
{
    fixture *f = *state;
    scenery s;
    begin_scenery(&s, f->context);
    ibl_material *material = add_matte(&s, 0.2f, 0.1f, 0.3f);
    material->specular = material->clearcoat = 1;
    material->metallic = material->roughness = material->clearcoat_roughness = 0.5f;
    material->sheen_roughness = 0.8f;
    material->specular_power = 8;
    store3(material->sheen_color, (float4){0.9f, 0.5f, 0, 0});
    add_square(&s, material);
    scatter_lamps(&s, 61, 0.3f);
    finish_scenery(&s);
    for (int is_phong = 0; is_phong < 2; is_phong++) {
        material->shading = is_phong ? IBL_SHADING_BLINN_PHONG : IBL_SHADING_PBR;
        s.options.samples = is_phong ? 4 : 64;
        draw(&s, true);
        const float4 expected = mean_pixel(&s.picture);
        s.options.samples = 4;
        for (int simd = IBL_SIMD_BASELINE; simd <= (int)f->context->options.simd; simd++) {
            const ibl_context_options options = {.allocator = f->allocator, .simd = simd};
            assert_int_equal(ibl_context_create(&options, &s.context), IBL_OK);
            draw(&s, false);
            assert_color(mean_pixel(&s.picture) / expected, 1, 1, 1, 0.005f);
            ibl_context_destroy(s.context);
            s.context = f->context;
        }
    }
    end_scenery(&s);
}

/* A preview's rays are too few for them all. The ball is black, so no light bounces. */
static void the_ground_takes_the_shadows_of_many_lamps(void **state)
{
    scenery s;
    begin_scenery(&s, ((fixture *)*state)->context);
    ibl_material *black = add_matte(&s, 0, 0, 0);
    add_ball(&s, black);
    scatter_lamps(&s, 400, 1);
    finish_scenery(&s);
    s.options.ground = true;
    s.options.framing = (ibl_framing){
        .eye = (const float[]){3, 0, 0}, .target = (const float[]){0.8f, -1, -0.7f}, .fov = 0.5f};
    s.options.samples = 64;
    draw(&s, true);
    const float4 expected = mean_pixel(&s.picture);
    s.options.samples = 0;
    draw(&s, false);
    assert_color(mean_pixel(&s.picture) / expected, 1, 1, 1, 0.015f);
    black->alpha_mode = IBL_ALPHA_MASK;
    black->base_color[3] = 0;
    draw(&s, false);
    assert_true(mean_pixel(&s.picture)[0] > 1.3f * expected[0]);
    end_scenery(&s);
}

static void blinn_phong_paths_take_the_shadows_of_many_lamps(void **state)
{
    scenery s;
    begin_scenery(&s, ((fixture *)*state)->context);
    ibl_material *white = add_matte(&s, 1, 1, 1);
    white->shading = IBL_SHADING_BLINN_PHONG;
    store3(white->specular_color, splat4(0));
    add_square(&s, white);
    add_square(&s, add_matte(&s, 0, 0, 0))->rest.translation[2] = 6; /* behind the camera */
    for (int i = 0; i < 100; i++) /* 40 of them before that, each giving 0.01 */
        add_light(&s, IBL_LIGHT_POINT, i < 40 ? 0.04f : 0.64f)->rest.translation[2] =
            i < 40 ? 2 : 8;
    finish_scenery(&s);
    s.options.framing.zoom = 1000;
    s.options.samples = 4;
    draw(&s, true);
    assert_near(mean_pixel(&s.picture)[0], pow((0.4 + 0.055) / 1.055, 2.4), 0.002);
    end_scenery(&s);
}

/* A ball of radius r at distance d gives a facing surface r^2 / d^2 of its radiance. */
static void an_emitter_of_many_triangles_lights_evenly(void **state)
{
    scenery s;
    begin_scenery(&s, ((fixture *)*state)->context);
    add_square(&s, add_matte(&s, 1, 1, 1));
    add_ball(&s, add_glow(&s, 64, 0, 0))->rest.translation[2] = 8;
    finish_scenery(&s);
    s.options.framing.zoom = 1000;
    draw(&s, true);
    assert_near(mean_pixel(&s.picture)[0], 1, 0.015);
    end_scenery(&s);
}

static float grain_of_left_half(const scenery *s)
{
    float sum = 0;
    for (int y = 0; y < 32; y++)
        for (int x = 0; x < 12; x++)
            sum += fabsf(pixel_at(s, ((float)x - 15.5f) / 16, ((float)y - 15.5f) / 16)[0] -
                         pixel_at(s, ((float)x - 14.5f) / 16, ((float)y - 15.5f) / 16)[0]);
    return sum;
}

static void denoising_keeps_energy_and_maps(void **state)
{
    scenery s;
    begin_scenery(&s, ((fixture *)*state)->context);
    ibl_material *halves = add_matte(&s, 1, 1, 1);
    add_map(&s, halves, IBL_MAP_BASE_COLOR, 2, 1,
            (const uint8_t[]){255, 0, 0, 255, 0, 0, 255, 255});
    add_square(&s, halves);
    finish_scenery(&s);
    paint_sky(&s, direction_sky);
    s.options.width = s.options.height = 32;
    s.options.samples = 4;
    draw(&s, true);
    const float4 mean = mean_pixel(&s.picture);
    const float grain = grain_of_left_half(&s);
    s.options.denoise = true;
    draw(&s, true);
    assert_color(mean_pixel(&s.picture), mean[0], mean[1], mean[2], 1e-4f);
    assert_true(grain_of_left_half(&s) < 0.2f * grain);
    assert_color(pixel_at(&s, -0.03f, 0), 0.5f, 0, 0, 0.1f);
    assert_color(pixel_at(&s, 0.03f, 0), 0, 0, 0.5f + 0.4f * 2 / 3, 0.15f);
    end_scenery(&s);
}

static void a_hemispheric_light_blends_sky_and_ground(void **state)
{
    scenery s;
    begin_scenery(&s, ((fixture *)*state)->context);
    add_ball(&s, add_matte(&s, 1, 1, 1));
    add_light(&s, IBL_LIGHT_HEMISPHERIC, 2);
    store3(s.scene->lights[0]->color, (float4){0, 0, 1, 0});
    store3(s.scene->lights[0]->ground_color, (float4){0.5f, 0, 0, 0});
    finish_scenery(&s);
    FOR_BOTH_MODES(&s)
    assert_color(pixel_at(&s, 0, 0.5625f), 0.5f * (1 - 0.5625f), 0, 1 + 0.5625f, 0.01f);
    end_scenery(&s);
}

/* Two copies of one square, of different sizes, light the floor by their form factors. */
static void emitters_light_paths_from_their_fronts(void **state)
{
    scenery s;
    begin_scenery(&s, ((fixture *)*state)->context);
    add_square(&s, add_matte(&s, 1, 1, 1));
    ibl_material *glow = add_glow(&s, 1000, 0, 0);
    ibl_scene_node *lamps = add_square(&s, glow);
    static const float places[2][16] = {{0.1f, 0, 0, 0, 0, 0.1f, 0, 0, 0, 0, -1, 0, 1, 0, 6, 1},
                                        {-0.2f, 0, 0, 0, 0, 0.2f, 0, 0, 0, 0, -1, 0, 0, 0, 8, 1}};
    lamps->instances = places;
    lamps->instance_count = 2;
    finish_scenery(&s);
    const float expected = 1000 * (0.04f * 36 / square(37) + 0.16f / 64) / IBL_PIF;
    draw(&s, true);
    assert_color(pixel_at(&s, 0, 0), expected, 0, 0, 0.03f * expected);

    lamps->instances = NULL;
    lamps->instance_count = 0;
    store3(lamps->pose.scale, splat4(0.2f));
    lamps->pose.translation[2] = 8;
    assert_ok(s.context, ibl_scene_update(s.context, s.scene));
    draw(&s, true);
    assert_color(pixel_at(&s, 0, 0), 0, 0, 0, 0);
    glow->double_sided = true;
    draw(&s, true);
    assert_near(pixel_at(&s, 0, 0)[0], 1000 * 0.16 / 64 / IBL_PI, 0.02);
    end_scenery(&s);
}

static void shadows_follow_alpha(void **state)
{
    scenery s;
    begin_scenery(&s, ((fixture *)*state)->context);
    add_square(&s, add_matte(&s, 1, 1, 1));
    ibl_material *shade = add_matte(&s, 0, 0, 0);
    add_square(&s, shade)->rest.translation[2] = 6; /* behind the camera */
    add_light(&s, IBL_LIGHT_DIRECTIONAL, IBL_PIF);
    finish_scenery(&s);
    shade->base_color[3] = 0.3f;
    const float passed[] = {[IBL_ALPHA_OPAQUE] = 0, [IBL_ALPHA_MASK] = 1, [IBL_ALPHA_BLEND] = 0.7f};
    for (int alpha_mode = 0; alpha_mode < 3; alpha_mode++) {
        shade->alpha_mode = alpha_mode;
        FOR_BOTH_MODES(&s)
        assert_near(mean_pixel(&s.picture)[0], mode ? passed[alpha_mode] : 1, 0.01);
    }
    end_scenery(&s);
}

/* A black ball of radius 1 on the floor hides 1 / d^3 of the sky at distance d from its middle. */
static void the_ground_takes_a_soft_shadow(void **state)
{
    scenery s;
    begin_scenery(&s, ((fixture *)*state)->context);
    add_ball(&s, add_matte(&s, 0, 0, 0));
    finish_scenery(&s);
    paint_sky(&s, white_sky);
    s.options.ground = true;
    s.options.framing = (ibl_framing){
        .eye = (const float[]){3, 0, 0}, .target = (const float[]){0.75f, -1, 0}, .fov = 0.5f};
    const float expected = 0.4f * (1 - powf(1.25f, -3));
    FOR_BOTH_MODES(&s)
    assert_color(mean_pixel(&s.picture), expected, expected, expected, 0.012f);
    end_scenery(&s);
}

static void the_scenes_own_surroundings_are_the_default(void **state)
{
    scenery s;
    begin_scenery(&s, ((fixture *)*state)->context);
    add_ball(&s, add_matte(&s, 1, 1, 1));
    ibl_scene_environment *own = ibl_scene_add_environment(&s.builder, NULL, 0, 1);
    store3(own->color, (float4){0.2f, 0.4f, 0.8f, 0});
    finish_scenery(&s);
    s.scene->clear_color = (const float[]){0.1f, 0, 0.3f, 1};
    FOR_BOTH_MODES(&s)
    assert_color(pixel_at(&s, 0.95f, 0.95f), 0.1f, 0, 0.3f, 0);
    s.scene->environment = own;
    FOR_BOTH_MODES(&s)
    assert_color(mean_pixel(&s.picture), 0.2f, 0.4f, 0.8f, 0.005f);
    own->is_backdrop = true;
    FOR_BOTH_MODES(&s)
    {
        assert_color(pixel_at(&s, 0.95f, 0.95f), 0.2f, 0.4f, 0.8f, 1e-3f);
        assert_color(pixel_at(&s, 0, 0), 0, 0, 0, 0);
    }
    end_scenery(&s);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(a_white_furnace_stays_white),
        FIXTURE_TEST(a_white_corner_stays_white),
        FIXTURE_TEST(balls_show_the_sky_on_the_right_sides),
        FIXTURE_TEST(paths_gather_a_small_sun),
        FIXTURE_TEST(punctual_lights_have_their_units),
        FIXTURE_TEST(many_lamps_add_up),
        FIXTURE_TEST(babylons_lamps_fade_in_their_own_ways),
        FIXTURE_TEST(every_instruction_set_sums_lamps_as_paths_do),
        FIXTURE_TEST(the_ground_takes_the_shadows_of_many_lamps),
        FIXTURE_TEST(blinn_phong_paths_take_the_shadows_of_many_lamps),
        FIXTURE_TEST(an_emitter_of_many_triangles_lights_evenly),
        FIXTURE_TEST(denoising_keeps_energy_and_maps),
        FIXTURE_TEST(a_hemispheric_light_blends_sky_and_ground),
        FIXTURE_TEST(emitters_light_paths_from_their_fronts),
        FIXTURE_TEST(shadows_follow_alpha),
        FIXTURE_TEST(the_ground_takes_a_soft_shadow),
        FIXTURE_TEST(the_scenes_own_surroundings_are_the_default),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
