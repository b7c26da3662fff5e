/* Framing, anti-aliasing, tone mapping, and what holds for any picture. */
#include "scenery.h"

/* Of the pixels that are not transparent, as fractions of the picture: left, top, right, bottom. */
static float4 drawn_extent(const ibl_texture *picture)
{
    const ibl_level *level = &picture->levels[0];
    float4 least = splat4(1), most = splat4(0);
    for (uint32_t y = 0; y < level->height; y++) {
        for (uint32_t x = 0; x < level->width; x++) {
            const float4 at = {((float)x + 0.5f) / (float)level->width,
                               ((float)y + 0.5f) / (float)level->height};
            if (((const float4 *)level->pixels)[y * level->width + x][3] > 0) {
                least = min4(at, least);
                most = max4(at, most);
            }
        }
    }
    return (float4){least[0], least[1], most[0], most[1]};
}

static void framing_takes_in_a_scene_of_any_size(void **state)
{
    scenery s;
    begin_scenery(&s, ((fixture *)*state)->context);
    ibl_scene_node *ball = add_ball(&s, add_matte(&s, 1, 1, 1));
    finish_scenery(&s);
    s.options.background = IBL_BACKGROUND_TRANSPARENT;
    s.options.framing.camera = NULL;
    const float sizes[] = {1e-4f, 1, 1e6f};
    for (int i = 0; i < 6; i++) {
        store3(ball->pose.scale, splat4(sizes[i / 2]));
        store3(ball->pose.translation, (float4){30, -7, 2, 0} * sizes[i / 2]);
        assert_ok(s.context, ibl_scene_update(s.context, s.scene));
        const int narrow = i % 2;
        s.options.width = narrow ? 100 : 200;
        s.options.height = narrow ? 200 : 100;
        draw(&s, false);
        const float4 extent = drawn_extent(&s.picture);
        assert_near(extent[!narrow], 0.07, 0.011);
        assert_near(extent[2 + !narrow], 0.93, 0.011);
        assert_near(extent[narrow] + extent[2 + narrow], 1, 0.011);
    }
    end_scenery(&s);
}

static void a_perspective_camera_projects_and_clips(void **state)
{
    scenery s;
    begin_scenery(&s, ((fixture *)*state)->context);
    store3(add_square(&s, add_matte(&s, 1, 1, 1))->rest.translation, (float4){1, 1, 0, 0});
    finish_scenery(&s);
    ibl_scene_camera *camera = s.scene->cameras[0];
    camera->orthographic = false;
    camera->vertical_fov = 2 * atanf(0.8f);
    s.options = (ibl_render_options){64, 32, .framing.camera = s.camera,
                                     .background = IBL_BACKGROUND_TRANSPARENT};
    draw(&s, false);
    assert_color(drawn_extent(&s.picture), 0.5f, 0.25f, 0.625f, 0.02f);
    camera->far_plane = 4.9f;
    draw(&s, false);
    assert_near(mean_pixel(&s.picture)[3], 0, 0);
    end_scenery(&s);
}

/* A slanted wire a third of a pixel wide misses the pixels' centres for long stretches. */
static void a_thin_wire_is_unbroken(void **state)
{
    scenery s;
    begin_scenery(&s, ((fixture *)*state)->context);
    add_square(&s, add_matte(&s, 1, 1, 1))->rest =
        (ibl_transform){{0}, {0, 0, sinf(0.04f), cosf(0.04f)}, {2, 1.0f / 3 / 40, 1}};
    finish_scenery(&s);
    s.options.width = s.options.height = 40;
    s.options.background = IBL_BACKGROUND_TRANSPARENT;
    draw(&s, false);
    for (int x = 0; x < 40; x++) {
        float width = 0;
        for (int y = 0; y < 40; y++)
            width += ((const float4 *)s.picture.levels[0].pixels)[y * 40 + x][3];
        assert_near(width, 1.0 / 3, 0.13);
    }
    end_scenery(&s);
}

static float4 half_lit_sky(float4 direction)
{
    return splat4(direction[0] > 0);
}

static void the_skybox_has_no_seams(void **state)
{
    scenery s;
    begin_scenery(&s, ((fixture *)*state)->context);
    finish_scenery(&s);
    paint_sky(&s, direction_sky);
    const float corners[2][3] = {{1, 1, 1}, {-1, -1, -1}};
    for (int i = 0; i < 2; i++) {
        s.options = (ibl_render_options){
            64, 64, .framing = {.eye = (const float[3]){0}, .target = corners[i], .fov = 20}};
        draw(&s, false);
        const float4 forward = normalize3(load3(corners[i]));
        const float4 right = normalize3(cross3(forward, (float4){0, 1, 0, 0})),
                     up = cross3(right, forward);
        for (int j = 0; j < 64 * 64; j++) {
            const int column = j % 64, row = j / 64;
            const float x = ((float)column - 31.5f) / 32, y = ((float)row - 31.5f) / 32;
            const float4 sky =
                direction_sky(normalize3(forward + (right * x + up * y) * tanf(IBL_PIF / 18)));
            assert_color(pixel_at(&s, x, y), sky[0], sky[1], sky[2], 0.005f);
        }
    }
    end_scenery(&s);
}

static void backgrounds_blur_and_take_exposure(void **state)
{
    scenery s;
    begin_scenery(&s, ((fixture *)*state)->context);
    finish_scenery(&s);
    paint_sky(&s, half_lit_sky);
    s.options = (ibl_render_options){
        16, 16, .framing = {.eye = (const float[]){0, 0, 1}, .fov = 90}, .exposure = 1};
    draw(&s, false);
    assert_color(pixel_at(&s, 0.56f, 0), 2, 2, 2, 0.01f);
    s.options.blur = 1;
    draw(&s, false);
    assert_near(pixel_at(&s, 0.56f, 0)[0], 1 + 0.5625 / hypot(1, 0.5625), 0.02);
    s.options.background = IBL_BACKGROUND_COLOR;
    s.options.background_color[1] = 0.3f;
    draw(&s, false);
    assert_color(pixel_at(&s, 0.56f, 0), 0, 0.3f, 0, 0);
    end_scenery(&s);
}

static void tone_mapping_gives_known_bytes(void **state)
{
    ibl_context *context = ((fixture *)*state)->context;
    float4 pixels[] = {{0.18f, 0.5f, 0, 1}, {0.045f, 0.045f, 0.045f, 0.25f}, {1000, 2, 0.18f, 1}};
    const ibl_texture picture = {IBL_LAYOUT_FLAT, IBL_ENCODING_RGBA32F, 1, 1,
                                 .levels = {{3, 1, 0, pixels, sizeof pixels}}};
    const struct {
        ibl_tone_options options;
        int pixel;
        uint8_t bytes[4];
    } cases[] = {
        {{0}, 0, {118, 188, 0, 255}},
        {{0}, 1, {118, 118, 118, 64}},
        {{0}, 2, {255, 254, 254, 255}},
        {{IBL_TONE_NONE, 0}, 2, {255, 255, 118, 255}},
        {{IBL_TONE_NONE, 0.5f}, 0, {118, 149, 0, 255}},
        {{IBL_TONE_ACES, 0}, 1, {127, 127, 127, 64}},
    };
    for (size_t i = 0; i < IBL_COUNT(cases); i++) {
        ibl_texture display;
        assert_ok(context, ibl_tone_map(context, &picture, &cases[i].options, &display));
        for (int c = 0; c < 4; c++)
            assert_near(((uint8_t *)display.levels[0].pixels)[4 * cases[i].pixel + c],
                        cases[i].bytes[c], 1);
        ibl_texture_free(context, &display);
    }
}

static void build_busy_scene(scenery *s, ibl_context *context)
{
    begin_scenery(s, context);
    ibl_material *glass = add_matte(s, 0.2f, 0.9f, 0.4f);
    glass->alpha_mode = IBL_ALPHA_BLEND;
    glass->base_color[3] = 0.5f;
    add_ball(s, glass);
    static float places[300][16];
    uint64_t seed = 1;
    for (int i = 0; i < 300; i++) /* overlapping in one plane, so that hits tie */
        memcpy(places[i],
               (float[]){0.2f, 0, 0, 0, 0, 0.2f, 0, 0, 0, 0, 1, 0, 2 * random_unit(&seed) - 1,
                         2 * random_unit(&seed) - 1, 0, 1},
               sizeof places[i]);
    for (size_t i = 0; i < 3; i++) {
        ibl_scene_node *tiles = add_square(s, add_glow(s, (float)i, 1, 0));
        tiles->instances = (const float(*)[16])places + 100 * i;
        tiles->instance_count = 100;
    }
    add_light(s, IBL_LIGHT_POINT, 3)->rest.translation[1] = 2;
    finish_scenery(s);
    paint_sky(s, direction_sky);
    s->options = (ibl_render_options){.width = 100, .height = 60};
}

static void any_thread_count_gives_the_same_bits(void **state)
{
    (void)state;
    for (int reference = 0; reference < 2; reference++) {
        scenery s[2];
        for (int i = 0; i < 2; i++) {
            ibl_context *context;
            assert_int_equal(
                ibl_context_create(&(ibl_context_options){.threads = i ? 5 : 1}, &context), IBL_OK);
            build_busy_scene(&s[i], context);
            s[i].options.samples = reference ? 4 : 0;
            draw(&s[i], reference);
        }
        assert_memory_equal(s[0].picture.levels[0].pixels, s[1].picture.levels[0].pixels,
                            s[0].picture.levels[0].size);
        for (int i = 0; i < 2; i++) {
            end_scenery(&s[i]);
            ibl_context_destroy(s[i].context);
        }
    }
}

static ibl_status render_again(ibl_context *context, void *data)
{
    const scenery *s = data;
    ibl_texture picture, display = {0};
    ibl_status status = ibl_render(context, s->scene, s->environment, &s->options, &picture);
    if (status == IBL_OK)
        status = ibl_tone_map(context, &picture, NULL, &display);
    ibl_texture_free(context, &picture);
    ibl_texture_free(context, &display);
    return status;
}

static ibl_status make_chart(ibl_context *context, void *data)
{
    (void)data;
    ibl_scene *chart;
    const ibl_status status = ibl_scene_create_chart(context, &chart);
    ibl_scene_destroy(context, chart);
    return status;
}

static void a_lack_of_memory_is_an_error(void **state)
{
    scenery s;
    begin_scenery(&s, ((fixture *)*state)->context);
    add_square(&s, add_glow(&s, 1, 1, 1));
    finish_scenery(&s);
    s.options.width = s.options.height = 2;
    sweep_allocation_failures(*state, render_again, &s);
    paint_sky(&s, white_sky);
    s.options.reference = s.options.ground = true;
    sweep_allocation_failures(*state, render_again, &s);
    sweep_allocation_failures(*state, make_chart, NULL);
    end_scenery(&s);
}

static void bad_options_are_refused(void **state)
{
    scenery s;
    begin_scenery(&s, ((fixture *)*state)->context);
    ibl_scene_node *square = add_square(&s, add_matte(&s, 1, 1, 1));
    finish_scenery(&s);
    const struct {
        ibl_render_options options;
        ibl_status status;
        const char *words;
    } cases[] = {
        {{.width = 16385}, IBL_ERROR_LIMIT, "16384"},
        {{.samples = 65537}, IBL_ERROR_LIMIT, "samples"},
        {{.framing.fov = 180}, IBL_ERROR_ARGUMENT, "fov"},
        {{.framing.eye = (const float[]){0, NAN, 0}}, IBL_ERROR_ARGUMENT, "eye"},
        {{.framing.camera = square}, IBL_ERROR_ARGUMENT, "no camera"},
    };
    for (size_t i = 0; i < IBL_COUNT(cases); i++)
        assert_refused(s.context,
                       ibl_render(s.context, s.scene, NULL, &cases[i].options, &s.picture),
                       cases[i].status, cases[i].words);
    square->pose.scale[0] = 1e20f;
    assert_ok(s.context, ibl_scene_update(s.context, s.scene));
    assert_refused(s.context, ibl_render(s.context, s.scene, NULL, NULL, &s.picture),
                   IBL_ERROR_LIMIT, "from the origin");
    end_scenery(&s);
}

static ibl_texture render_file(scenery *s, const char *name)
{
    ibl_scene *scene;
    ibl_texture picture;
    assert_ok(s->context, ibl_scene_open(s->context, corpus_path(name).text, NULL, &scene));
    assert_ok(s->context, ibl_render(s->context, scene, s->environment, &s->options, &picture));
    ibl_scene_destroy(s->context, scene);
    return picture;
}

static void compressed_ducks_look_like_the_plain_one(void **state)
{
    corpus_path("gltf");
    scenery s;
    begin_scenery(&s, ((fixture *)*state)->context);
    paint_sky(&s, direction_sky);
    s.options = (ibl_render_options){128, 128, .background = IBL_BACKGROUND_TRANSPARENT};
    s.picture = render_file(&s, "gltf/Duck.glb");
    const float4 mean = mean_pixel(&s.picture);
    require(mean[3] > 0.3f && mean[0] > 5 * mean[2], "the duck is not large and yellow");
    const char *const names[] = {"gltf/DuckQuantized/Duck.gltf", "gltf/DuckDraco/Duck.gltf",
                                 "gltf/DuckMeshopt.glb"};
    for (size_t i = 0; i < IBL_COUNT(names); i++) {
        ibl_texture other = render_file(&s, names[i]);
        float4 *differences = other.levels[0].pixels;
        for (size_t j = 0; j < 128 * 128; j++) {
            const float4 difference = differences[j] - ((float4 *)s.picture.levels[0].pixels)[j];
            differences[j] = max4(difference, -difference);
        }
        const float error = largest3(mean_pixel(&other)) / largest3(mean);
        print_message("%s differs by %.3f%%\n", names[i], 100 * error);
        assert_near(error, 0, 0.005);
        ibl_texture_free(s.context, &other);
    }
    end_scenery(&s);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(framing_takes_in_a_scene_of_any_size),
        FIXTURE_TEST(a_perspective_camera_projects_and_clips),
        FIXTURE_TEST(a_thin_wire_is_unbroken),
        FIXTURE_TEST(the_skybox_has_no_seams),
        FIXTURE_TEST(backgrounds_blur_and_take_exposure),
        FIXTURE_TEST(tone_mapping_gives_known_bytes),
        FIXTURE_TEST(any_thread_count_gives_the_same_bits),
        FIXTURE_TEST(a_lack_of_memory_is_an_error),
        FIXTURE_TEST(bad_options_are_refused),
        FIXTURE_TEST(compressed_ducks_look_like_the_plain_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
