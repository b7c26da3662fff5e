/* Properties that ibl_filter has for any source, checked on seeded random ones. */
#include "support/exact.h"
#include "support/textures.h"

#include <stdlib.h>
#include <string.h>

#define WIDTH 96
#define HEIGHT 48
#define VALUES ((size_t)WIDTH * HEIGHT * 3)
#define SIZE 24
#define SEEDS 6

/* Dim noise with a few lamps up to 100,000 times brighter. */
static void paint(uint64_t seed, float pixels[VALUES])
{
    for (size_t i = 0; i < VALUES; i++)
        pixels[i] = 0.01f + random_unit(&seed);
    for (int lamp = 0; lamp < 5; lamp++)
        pixels[(size_t)(random_unit(&seed) * VALUES)] = powf(10, 5 * random_unit(&seed));
}

static ibl_status try_filter(ibl_context *context, const float *pixels, ibl_lobe lobe,
                             float rotation, ibl_texture *texture)
{
    ibl_environment *environment = NULL;
    IBL_TRY(ibl_environment_from_pixels(context, pixels, WIDTH, HEIGHT, 3,
                                        &(ibl_environment_options){.rotation = rotation},
                                        &environment));
    const ibl_filter_options options = {lobe, .size = SIZE, .level_count = 4,
                                        .roughness = (float[]){0, 0.14f, 0.27f, 0.7f}};
    const ibl_status status = ibl_filter(context, environment, &options, texture, NULL);
    ibl_environment_destroy(context, environment);
    return status;
}

static ibl_texture filtered(ibl_context *context, const float *pixels, uint64_t seed,
                            float rotation)
{
    ibl_texture texture;
    assert_ok(context, try_filter(context, pixels, (ibl_lobe)(seed % 3), rotation, &texture));
    return texture;
}

static float largest(const float rgb[3])
{
    return fmaxf(fmaxf(rgb[0], rgb[1]), rgb[2]);
}

static void it_is_linear(void **state)
{
    const fixture *f = *state;
    float a[VALUES], b[VALUES], mixed[VALUES];
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        paint(seed, a);
        paint(seed + 100, b);
        for (size_t i = 0; i < VALUES; i++)
            mixed[i] = 3 * a[i] + b[i];
        ibl_texture t[3] = {filtered(f->context, a, seed, 0), filtered(f->context, b, seed, 0),
                            filtered(f->context, mixed, seed, 0)};
        for (uint32_t l = 0; l < t[0].level_count; l++)
            for (size_t i = 0; i < level_texel_count(&t[0].levels[l]); i++)
                for (int c = 0; c < 3; c++)
                    assert_near(level_texel(&t[2].levels[l], i)[c],
                                3 * level_texel(&t[0].levels[l], i)[c] +
                                    level_texel(&t[1].levels[l], i)[c],
                                0.02 * largest(level_texel(&t[2].levels[l], i)));
        for (int k = 0; k < 3; k++)
            ibl_texture_free(f->context, &t[k]);
    }
}

static void check_range(ibl_context *context, const float pixels[VALUES], uint64_t seed)
{
    ibl_texture texture = filtered(context, pixels, seed, 11.0f * (float)seed);
    for (size_t c = 0; c < 3; c++) {
        float least = INFINITY, most = 0;
        for (size_t i = c; i < VALUES; i += 3) {
            least = fminf(least, pixels[i]);
            most = fmaxf(most, pixels[i]);
        }
        for (uint32_t l = 0; l < texture.level_count; l++)
            for (size_t i = 0; i < level_texel_count(&texture.levels[l]); i++) {
                const float *texel = level_texel(&texture.levels[l], i);
                require(texel[c] >= least * 0.9999f && texel[c] <= most * 1.0001f && texel[3] == 1,
                        "level %u has %g, outside %g to %g", l, texel[c], least, most);
            }
    }
    ibl_texture_free(context, &texture);
}

static void it_stays_within_the_source_range(void **state)
{
    const fixture *f = *state;
    float pixels[VALUES];
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        paint(seed, pixels);
        check_range(f->context, pixels, seed);
        for (size_t i = 0; i < VALUES; i++)
            pixels[i] = pixels[i] > 2 ? pixels[i] : 0;
        check_range(f->context, pixels, seed);
    }
}

static void it_keeps_a_constant(void **state)
{
    const fixture *f = *state;
    const float constants[] = {1, 0, 1e-20f, 3e25f};
    float pixels[VALUES];
    for (uint64_t run = 0; run < 3 * IBL_COUNT(constants); run++) {
        for (size_t i = 0; i < VALUES; i++)
            pixels[i] = constants[run / 3];
        check_range(f->context, pixels, run);
    }
}

/* A quarter turn about +Y takes +X to -Z, -Z to -X, and so on, and turns no side face's picture. */
static void it_commutes_with_quarter_turns(void **state)
{
    const fixture *f = *state;
    const size_t sides[] = {0, 5, 1, 4, 0};
    float pixels[VALUES], shifted[VALUES];
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        paint(seed, pixels);
        for (size_t i = 0; i < VALUES; i++) {
            const size_t row = (size_t)WIDTH * 3;
            shifted[i] = pixels[i - i % row + (i + row / 4) % row];
        }
        ibl_texture t[3] = {filtered(f->context, pixels, seed, 0),
                            filtered(f->context, pixels, seed, 90),
                            filtered(f->context, shifted, seed, 0)};
        for (uint32_t l = 0; l < t[0].level_count; l++) {
            const size_t face = level_texel_count(&t[0].levels[l]) / 6;
            for (size_t i = 0; i < 4 * face; i++) {
                const float *before =
                    level_texel(&t[0].levels[l], sides[i / face] * face + i % face);
                for (int k = 0; k < 6; k++)
                    assert_near(level_texel(&t[1 + k / 3].levels[l],
                                            sides[i / face + 1] * face + i % face)[k % 3],
                                before[k % 3], 0.02 * largest(before));
            }
        }
        for (int k = 0; k < 3; k++)
            ibl_texture_free(f->context, &t[k]);
    }
}

static void any_thread_count_gives_the_same_bits(void **state)
{
    const fixture *f = *state;
    float pixels[VALUES];
    for (uint32_t seed = 0; seed < 3; seed++) {
        paint(seed, pixels);
        ibl_texture first = filtered(f->context, pixels, seed, 5);
        for (uint32_t threads = 1; threads < 16; threads = 2 * threads + 1) {
            ibl_context *context = NULL;
            assert_int_equal(
                ibl_context_create(&(ibl_context_options){.threads = threads}, &context), IBL_OK);
            ibl_texture again = filtered(context, pixels, seed, 5);
            for (uint32_t l = 0; l < first.level_count; l++)
                assert_memory_equal(first.levels[l].pixels, again.levels[l].pixels,
                                    first.levels[l].size);
            ibl_texture_free(context, &again);
            ibl_context_destroy(context);
        }
        ibl_texture_free(f->context, &first);
    }
}

typedef struct attempt {
    float pixels[VALUES];
    ibl_lobe lobe;
} attempt;

static ibl_status filter_and_free(ibl_context *context, void *data)
{
    ibl_texture texture = {0};
    const attempt *a = data;
    const ibl_status status = try_filter(context, a->pixels, a->lobe, 0, &texture);
    ibl_texture_free(context, &texture);
    return status;
}

static void any_allocation_may_fail(void **state)
{
    attempt a = {.lobe = IBL_LOBE_GGX};
    paint(1, a.pixels);
    sweep_allocation_failures(*state, filter_and_free, &a);
    /* A lamp, and an edge along the horizon of a texel, each take a tree of their own. */
    a.lobe = IBL_LOBE_CHARLIE;
    for (size_t i = 0; i < VALUES; i++)
        a.pixels[i] = i < VALUES / 2 ? 1 : 0;
    a.pixels[VALUES / 4] = 200;
    sweep_allocation_failures(*state, filter_and_free, &a);
}

static void wrong_options_are_refused(void **state)
{
    const fixture *f = *state;
    const ibl_grid grid = ibl_grid_of_size(IBL_LAYOUT_PANORAMA, 4);
    ibl_environment *environment = painted_environment(f->context, UNIFORM, &grid, NULL);
    const struct {
        ibl_filter_options options;
        ibl_status status;
        const char *words;
    } cases[] = {
        {{.size = IBL_MAX_CUBE_SIZE + 1}, IBL_ERROR_LIMIT, "limit"},
        {{.size = 4, .level_count = 4}, IBL_ERROR_ARGUMENT, "room for 3"},
        {{.roughness = (float[]){NAN}, .level_count = 1}, IBL_ERROR_ARGUMENT, "between 0 and 1"},
        {{.layout = IBL_LAYOUT_FLAT}, IBL_ERROR_ARGUMENT, "cube"},
    };
    for (size_t i = 0; i < IBL_COUNT(cases); i++) {
        ibl_texture texture;
        assert_refused(f->context,
                       ibl_filter(f->context, environment, &cases[i].options, &texture, NULL),
                       cases[i].status, cases[i].words);
    }
    ibl_environment_destroy(f->context, environment);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(it_is_linear),
        FIXTURE_TEST(it_stays_within_the_source_range),
        FIXTURE_TEST(it_keeps_a_constant),
        FIXTURE_TEST(it_commutes_with_quarter_turns),
        FIXTURE_TEST(any_thread_count_gives_the_same_bits),
        FIXTURE_TEST(any_allocation_may_fail),
        FIXTURE_TEST(wrong_options_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
