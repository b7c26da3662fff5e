#include "splat/gaussian.h"

#include <stdlib.h>
#include <string.h>

/* Column-major; 0.6, 0.8 and 0.28, 0.96 are sines and cosines. */
static const float turn[16] = {0.6f,   0.8f,    0,     0, -0.224f, 0.168f, 0.96f, 0,
                               0.768f, -0.576f, 0.28f, 0, 0,       0,      0,     1};

/* `turn` times a symmetric `stretch`, so that the nearest rotation is known. */
static void make_matrix(const float stretch[3][3], float matrix[16])
{
    memcpy(matrix, (float[16]){[12] = 3, -2, 0.5f, 1}, sizeof(float[16]));
    for (int n = 0; n < 27; n++) {
        const int row = n / 9, column = n / 3 % 3, k = n % 3;
        matrix[4 * column + row] += turn[4 * k + row] * stretch[k][column];
    }
}

static void check_transform(const fixture *f, const float stretch[3][3], double mirror)
{
    const capture source = make_capture(200, 3);
    const test_path path = write_capture(&source, FORMAT_PLY, f->folder);
    ibl_scene *before = open_scene(f->context, path.text),
              *after = open_scene(f->context, path.text);
    ibl_splats baked = *after->nodes[0]->splats;
    float matrix[16];
    make_matrix(stretch, matrix);
    assert_ok(f->context, ibl_splats_transform(f->context, &baked, matrix));
    uint64_t seed = 1;
    for (uint32_t i = 0; i < source.count; i++) {
        const gaussian original = gaussian_of(before->nodes[0]->splats, i);
        const gaussian got = gaussian_of(&baked, i), expected = moved_gaussian(original, matrix);
        const double d[3] = {random_unit(&seed) - 0.5, random_unit(&seed) - 0.5, 0.2};
        double turned[3];
        for (int k = 0; k < 3; k++)
            turned[k] = turn[k] * d[0] * mirror + turn[4 + k] * d[1] + turn[8 + k] * d[2];
        for (int c = 0; c < 3; c++) {
            assert_near(got.mean[c], expected.mean[c], 2e-6);
            assert_true(got.mean[c] >= baked.bounds.min[c] && got.mean[c] <= baked.bounds.max[c]);
            assert_near(color_along(&got, turned, c), color_along(&original, d, c), 2e-6);
        }
        assert_near(covariance_error(&got, &expected), 0, 5e-6);
    }
    ibl_scene_destroy(f->context, before);
    ibl_scene_destroy(f->context, after);
    free(source.splats);
}

static void turns_and_scales(void **state)
{
    check_transform(*state, (const float[3][3]){{2, 0, 0}, {0, 2, 0}, {0, 0, 2}}, 1);
}

static void mirrors(void **state)
{
    check_transform(*state, (const float[3][3]){{-1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, -1);
    check_transform(*state, (const float[3][3]){{-3, 0, 0}, {0, 1, 0}, {0, 0, 0.5f}}, -1);
}

static void stretches_and_shears(void **state)
{
    check_transform(*state, (const float[3][3]){{3, 0.5f, 0}, {0.5f, 1, 0.2f}, {0, 0.2f, 0.4f}}, 1);
}

static void refuses_a_matrix_that_flattens_or_projects(void **state)
{
    const fixture *f = *state;
    const float matrices[][16] = {{[0] = 1, [5] = 1, [15] = 1},
                                  {[0] = 1, [5] = 1, [10] = 1, [11] = 1, [15] = 1},
                                  {[0] = NAN, [5] = 1, [10] = 1, [15] = 1}};
    for (size_t i = 0; i < sizeof matrices / sizeof *matrices; i++)
        assert_refused(f->context, ibl_splats_transform(f->context, &(ibl_splats){0}, matrices[i]),
                       IBL_ERROR_ARGUMENT, "invertible");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(turns_and_scales),
        FIXTURE_TEST(mirrors),
        FIXTURE_TEST(stretches_and_shears),
        FIXTURE_TEST(refuses_a_matrix_that_flattens_or_projects),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
