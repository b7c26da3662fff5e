/* The tiled, vectorised drawing against every splat evaluated at every pixel, in doubles. */
#include "splat/gaussian.h"

#include "render/splats.h"

#include <stdlib.h>

#define WIDTH 75 /* neither is a whole number of tiles or patches */
#define HEIGHT 50
#define COUNT 400

typedef struct picture {
    float4 color[HEIGHT][WIDTH];
    float depth[HEIGHT][WIDTH];
} picture;

typedef struct footprint {
    double distance, depth, x, y, xx, xy, yy, opacity, color[3];
} footprint;

static const ibl_view outside = {.origin = {0.9f, 0.3f, 2.6f},
                                 .right = {0.96f, 0, -0.28f},
                                 .down = {0, -1, 0},
                                 .forward = {-0.28f, 0, -0.96f},
                                 .focal_x = 55,
                                 .focal_y = 50,
                                 .near_plane = 0.01f,
                                 .far_plane = INFINITY,
                                 .width = WIDTH,
                                 .height = HEIGHT};

static double along(float4 axis, const double vector[3])
{
    return axis[0] * vector[0] + axis[1] * vector[1] + axis[2] * vector[2];
}

/* Kerbl et al. 2023: J S J' plus 0.3, with J held to 1.3 half-widths from the middle. */
static footprint project(const gaussian *splat, bool antialiased, const ibl_view *view)
{
    double offset[3], forward[3], rows[2][3];
    for (int k = 0; k < 3; k++) {
        offset[k] = splat->mean[k] - view->origin[k];
        forward[k] = view->forward[k];
    }
    footprint made = {hypot(hypot(offset[0], offset[1]), offset[2]), along(view->forward, offset),
                      .opacity = splat->opacity};
    const double divisor = view->orthographic ? 1 : made.depth;
    const double x = view->focal_x * along(view->right, offset) / divisor;
    const double y = view->focal_y * along(view->down, offset) / divisor;
    const double band = view->orthographic ? 0 : 0.65;
    for (int k = 0; k < 3; k++) {
        const double held_x = fmin(fmax(x, -band * WIDTH), band * WIDTH);
        const double held_y = fmin(fmax(y, -band * HEIGHT), band * HEIGHT);
        rows[0][k] = (view->focal_x * view->right[k] - held_x * forward[k]) / divisor;
        rows[1][k] = (view->focal_y * view->down[k] - held_y * forward[k]) / divisor;
        made.color[k] = fmax(color_along(splat, view->orthographic ? forward : offset, k), 0);
    }
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++) {
            made.xx += rows[0][i] * splat->covariance[i][j] * rows[0][j];
            made.xy += rows[0][i] * splat->covariance[i][j] * rows[1][j];
            made.yy += rows[1][i] * splat->covariance[i][j] * rows[1][j];
        }
    const double bare = made.xx * made.yy - made.xy * made.xy;
    made.xx += 0.3;
    made.yy += 0.3;
    made.opacity *= antialiased ? sqrt(bare / (made.xx * made.yy - made.xy * made.xy)) : 1;
    made.distance = view->orthographic ? made.depth : made.distance;
    made.x = WIDTH / 2.0 + x;
    made.y = HEIGHT / 2.0 + y;
    return made;
}

static int nearest_first(const void *a, const void *b)
{
    return ((const footprint *)a)->distance < ((const footprint *)b)->distance ? -1 : 1;
}

static double to_linear(double encoded)
{
    return encoded <= 0.04045 ? encoded / 12.92 : pow((encoded + 0.055) / 1.055, 2.4);
}

/* The surface is opaque, or not there. */
static float4 shade(const footprint *sorted, int column, int row, float4 surface, double depth,
                    double near_plane)
{
    double sum[3] = {0}, clear = 1;
    for (const footprint *s = sorted; s < sorted + COUNT; s++) {
        const double u = column + 0.5 - s->x, v = row + 0.5 - s->y;
        const double squared =
            (s->yy * u * u - 2 * s->xy * u * v + s->xx * v * v) / (s->xx * s->yy - s->xy * s->xy);
        if (s->depth <= near_plane || s->depth >= depth || squared > 12)
            continue;
        const double alpha = fmin(s->opacity * exp(-squared / 2), 0.99);
        for (int c = 0; c < 3 && alpha >= 1.0 / 255; c++)
            sum[c] += clear * alpha * s->color[c];
        clear *= alpha >= 1.0 / 255 ? 1 - alpha : 1;
    }
    float4 color = surface * (float)clear;
    color[3] += (float)(1 - clear);
    for (int c = 0; c < 3 && clear < 1; c++)
        color[c] += (float)(to_linear(sum[c] / (1 - clear)) * (1 - clear));
    return color;
}

static void clear_picture(picture *canvas, float wall_depth)
{
    for (int i = 0; i < WIDTH * HEIGHT; i++) {
        const bool walled = wall_depth < INFINITY && i % WIDTH > 30;
        canvas->color[i / WIDTH][i % WIDTH] = walled ? (float4){2, 0.5f, 0.1f, 1} : (float4){0};
        canvas->depth[i / WIDTH][i % WIDTH] = walled ? wall_depth : INFINITY;
    }
}

static picture *draw(const ibl_context_options *options, const ibl_scene *scene,
                     const ibl_view *view, float wall_depth)
{
    ibl_context *context = NULL;
    picture *drawn = malloc(sizeof *drawn);
    require(drawn && ibl_context_create(options, &context) == IBL_OK, "out of memory");
    clear_picture(drawn, wall_depth);
    assert_ok(context, ibl_draw_splats(context, scene, view,
                                       &(ibl_canvas){drawn->color[0], drawn->depth[0]}));
    ibl_context_destroy(context);
    return drawn;
}

static ibl_scene *open_capture(const fixture *f, uint32_t count, bool antialiased)
{
    capture source = make_capture(count, 3);
    source.antialiased = antialiased;
    ibl_scene *scene = open_scene(f->context, write_capture(&source, FORMAT_PLY, f->folder).text);
    free(source.splats);
    return scene;
}

/* What is left is where a splat's faint edge, or the last thousandth of light, is cut off. */
static void check_close(const picture *got, const picture *expected)
{
    double sum = 0, coverage = 0;
    for (int i = 0; i < WIDTH * HEIGHT * 4; i++) {
        const int row = i / 4 / WIDTH, column = i / 4 % WIDTH;
        assert_near(got->color[row][column][i % 4], expected->color[row][column][i % 4], 0.01);
        sum += fabsf(got->color[row][column][i % 4] - expected->color[row][column][i % 4]);
        coverage += got->color[row][column][3];
    }
    assert_near(sum / (WIDTH * HEIGHT * 4), 0, 1e-4);
    assert_true(coverage / (WIDTH * HEIGHT * 4) > 0.2);
}

static void check_view(const fixture *f, const ibl_view *view, bool antialiased, float wall_depth)
{
    ibl_scene *scene = open_capture(f, COUNT, antialiased);
    footprint sorted[COUNT];
    for (uint32_t i = 0; i < COUNT; i++) {
        const gaussian splat = gaussian_of(scene->nodes[0]->splats, i);
        sorted[i] = project(&splat, antialiased, view);
    }
    qsort(sorted, COUNT, sizeof *sorted, nearest_first);
    static picture expected;
    clear_picture(&expected, wall_depth);
    for (int row = 0; row < HEIGHT; row++)
        for (int column = 0; column < WIDTH; column++)
            expected.color[row][column] = shade(sorted, column, row, expected.color[row][column],
                                                expected.depth[row][column], view->near_plane);
    for (ibl_simd simd = IBL_SIMD_BASELINE; simd <= IBL_SIMD_AVX512; simd++) {
        picture *drawn = draw(&(ibl_context_options){.simd = simd}, scene, view, wall_depth);
        check_close(drawn, &expected);
        free(drawn);
    }
    ibl_scene_destroy(f->context, scene);
}

static void matches_brute_force_from_outside(void **state)
{
    check_view(*state, &outside, false, INFINITY);
    check_view(*state, &outside, true, INFINITY);
}

static void matches_brute_force_from_inside_and_mirrored(void **state)
{
    ibl_view view = outside;
    view.origin = (float4){0.2f, 0, 0.3f};
    view.right = -view.right;
    view.focal_x = view.focal_y = 30;
    check_view(*state, &view, false, INFINITY);
}

static void matches_brute_force_in_an_orthographic_view(void **state)
{
    ibl_view view = outside;
    view.orthographic = true;
    view.focal_x = view.focal_y = 20;
    check_view(*state, &view, false, INFINITY);
}

static void shows_only_the_splats_before_a_surface(void **state)
{
    check_view(*state, &outside, false, 2.1f);
}

static void draws_a_moved_node_like_its_baked_splats(void **state)
{
    const fixture *f = *state;
    ibl_scene *scene = open_capture(f, COUNT, false);
    ibl_scene_node *node = scene->nodes[0];
    node->pose = (ibl_transform){{0.2f, 0, 0}, {0.48f, 0.6f, 0, 0.64f}, {-1.2f, 0.8f, 1}};
    assert_ok(f->context, ibl_scene_update(f->context, scene));
    picture *moved = draw(NULL, scene, &outside, INFINITY);
    ibl_splats baked = *node->splats;
    assert_ok(f->context, ibl_splats_transform(f->context, &baked, node->world));
    assert_ok(f->context, ibl_scene_pose(f->context, scene, NULL, 0));
    picture *still = draw(NULL, scene, &outside, INFINITY);
    check_close(moved, still);
    free(moved);
    free(still);
    ibl_scene_destroy(f->context, scene);
}

static void gives_the_same_bits_on_any_number_of_threads(void **state)
{
    const fixture *f = *state;
    ibl_scene *scene = open_capture(f, 40000, false);
    picture *alone = draw(&(ibl_context_options){.threads = 1}, scene, &outside, INFINITY);
    picture *shared = draw(&(ibl_context_options){.threads = 5}, scene, &outside, INFINITY);
    assert_true(alone->color[HEIGHT / 2][WIDTH / 2][3] > 0.99f);
    assert_memory_equal(alone->color, shared->color, sizeof alone->color);
    free(alone);
    free(shared);
    ibl_scene_destroy(f->context, scene);
}

static ibl_status draw_once(ibl_context *context, void *scene)
{
    static picture canvas;
    clear_picture(&canvas, INFINITY);
    return ibl_draw_splats(context, scene, &outside,
                           &(ibl_canvas){canvas.color[0], canvas.depth[0]});
}

static void survives_every_failed_allocation(void **state)
{
    fixture *f = *state;
    ibl_scene *scene = open_capture(f, 20, false);
    sweep_allocation_failures(f, draw_once, scene);
    ibl_scene_destroy(f->context, scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(matches_brute_force_from_outside),
        FIXTURE_TEST(matches_brute_force_from_inside_and_mirrored),
        FIXTURE_TEST(matches_brute_force_in_an_orthographic_view),
        FIXTURE_TEST(shows_only_the_splats_before_a_surface),
        FIXTURE_TEST(draws_a_moved_node_like_its_baked_splats),
        FIXTURE_TEST(gives_the_same_bits_on_any_number_of_threads),
        FIXTURE_TEST(survives_every_failed_allocation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
