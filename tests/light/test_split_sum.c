#include "support/support.h"

#include "base/context.h"

typedef struct albedos {
    double scale[2], bias[2], sheen; /* for each masking */
} albedos;

/* The definitions as they stand, over all half vectors, with the polar angle's tangent spaced
 * logarithmically so that lobes at either end of its range are resolved. */
static albedos brute_force(double nv, double roughness)
{
    enum { POLAR_STEPS = 1500, AZIMUTH_STEPS = 200 };
    const double alpha = roughness * roughness, aa = alpha * alpha, k = alpha / 2;
    const double lowest = log(alpha) - 6, step = (8 - lowest) / POLAR_STEPS;
    double cosines[AZIMUTH_STEPS];
    for (int j = 0; j < AZIMUTH_STEPS; j++)
        cosines[j] = cos(IBL_PI * (j + 0.5) / AZIMUTH_STEPS);
    albedos sum = {0};
    for (int i = 0; i < POLAR_STEPS; i++) {
        const double polar = atan(exp(lowest + (i + 0.5) * step)), s = sin(polar), c = cos(polar);
        const double area = s * s * c * step * 2 * IBL_PI / AZIMUTH_STEPS;
        const double ggx = aa / (IBL_PI * pow(s * s + aa * c * c, 2));
        const double charlie = (2 + 1 / alpha) * pow(s, 1 / alpha) / (2 * IBL_PI);
        for (int j = 0; j < AZIMUTH_STEPS; j++) {
            const double vh = sqrt(1 - nv * nv) * s * cosines[j] + nv * c, nl = 2 * vh * c - nv;
            if (nl <= 0)
                continue;
            const double measure = nl * 4 * vh * area, away = 1 - vh;
            const double fresnel = away * away * away * away * away;
            const double visibility[2] = {
                0.5 / (nl * sqrt(aa + (1 - aa) * nv * nv) + nv * sqrt(aa + (1 - aa) * nl * nl)),
                0.25 / ((nl * (1 - k) + k) * (nv * (1 - k) + k))};
            for (int m = 0; m < 2; m++) {
                sum.scale[m] += ggx * visibility[m] * measure * (1 - fresnel);
                sum.bias[m] += ggx * visibility[m] * measure * fresnel;
            }
            sum.sheen += charlie * measure / (4 * (nl + nv - nl * nv));
        }
    }
    return sum;
}

static void brute_force_gives_the_published_values(void **state)
{
    (void)state;
    const albedos middle = brute_force(0.5, 0.5), corner = brute_force(1, 1);
    assert_near(middle.scale[0], 0.8349, 2e-4);
    assert_near(middle.bias[0], 0.0223, 2e-4);
    assert_near(middle.scale[1], 0.7285, 2e-4);
    assert_near(middle.bias[1], 0.0185, 2e-4);
    assert_near(middle.sheen, 0.2296, 2e-4);
    assert_near(corner.scale[0], 0.3068, 2e-4);
    assert_near(corner.sheen, 0.1414, 2e-4);
}

static void tables_are_within_two_thousandths(void **state)
{
    const fixture *f = *state;
    enum { SIZE = 100 };
    static const int picked[] = {0, 1, 4, 11, 27, 50, 77, 98, 99};
    ibl_texture tables[2];
    for (int m = 0; m < 2; m++)
        assert_ok(f->context, ibl_split_sum(f->context, (ibl_masking)m, SIZE, &tables[m]));
    for (size_t j = 0; j < IBL_COUNT(picked); j++)
        for (size_t i = 0; i < IBL_COUNT(picked); i++) {
            const albedos exact = brute_force((picked[i] + 0.5) / SIZE, (picked[j] + 0.5) / SIZE);
            for (int m = 0; m < 2; m++) {
                const float *texel =
                    (const float *)tables[m].levels[0].pixels + 4 * (picked[j] * SIZE + picked[i]);
                assert_near(texel[0], exact.scale[m], 0.001);
                assert_near(texel[1], exact.bias[m], 0.001);
                assert_near(texel[2], exact.sheen, 0.002);
            }
        }
    for (int m = 0; m < 2; m++)
        ibl_texture_free(f->context, &tables[m]);
}

static void sizes_are_limited(void **state)
{
    const fixture *f = *state;
    ibl_texture table;
    assert_refused(f->context, ibl_split_sum(f->context, 0, IBL_MAX_LUT_SIZE + 1, &table),
                   IBL_ERROR_LIMIT, "4096");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(brute_force_gives_the_published_values),
        FIXTURE_TEST(tables_are_within_two_thousandths),
        FIXTURE_TEST(sizes_are_limited),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
