#include "support/exact.h"

#include "light/exact.h"
#include "sphere/resample.h"

#include <stdlib.h>
#include <string.h>

#define PANORAMA(width, height) ((ibl_grid){IBL_LAYOUT_PANORAMA, width, height, 0})
#define CUBE(size) ibl_grid_of_size(IBL_LAYOUT_CUBE, size)
#define BORDERED(size) ((ibl_grid){IBL_LAYOUT_CUBE, size, size, 1})
#define OCTAHEDRAL(size) ibl_grid_of_size(IBL_LAYOUT_OCTAHEDRAL, size)

typedef struct image {
    ibl_grid grid;
    float *texels;
} image;

typedef struct grid_pair {
    ibl_grid from, to;
} grid_pair;

static image new_image(ibl_grid grid)
{
    float *texels = calloc(ibl_grid_texels(&grid), 4 * sizeof(float));
    require(texels, "out of memory");
    return (image){grid, texels};
}

static float *texel_at(const image *in, uint32_t face, uint32_t x, uint32_t y)
{
    return in->texels + 4 * (((size_t)face * in->grid.height + y) * in->grid.width + x);
}

static float *values_toward(const image *in, const double direction[3])
{
    double x = 0, y = 0;
    const uint32_t face = ibl_grid_locate(&in->grid, direction, &x, &y);
    return texel_at(in, face, IBL_MIN((uint32_t)x, in->grid.width - 1),
                    IBL_MIN((uint32_t)y, in->grid.height - 1));
}

static void point_of(const ibl_grid *grid, size_t texel, double dx, double dy, double direction[3])
{
    const size_t row = texel / grid->width;
    ibl_grid_direction(grid, (uint32_t)(row / grid->height), (double)(texel % grid->width) + dx,
                       (double)(row % grid->height) + dy, direction);
}

static ibl_status resample_rows(ibl_context *context, ibl_rows *rows, ibl_layout layout,
                                float degrees, const image *result)
{
    ibl_environment *environment = NULL;
    IBL_TRY(ibl_environment_from_rows(context, rows, layout, NULL,
                                      &(ibl_environment_options){.rotation = degrees},
                                      &environment));
    ibl_sink *sink = NULL;
    ibl_status status =
        ibl_resample_sink(context, environment, &result->grid, result->texels, &sink);
    if (status == IBL_OK) {
        status = ibl_scan(context, environment, &sink, 1, NULL);
        sink->destroy(context, sink);
    }
    ibl_environment_destroy(context, environment);
    return status;
}

static ibl_status resample_into(ibl_context *context, const image *source, float degrees,
                                const image *result)
{
    ibl_rows *rows = NULL;
    IBL_TRY(ibl_rows_from_pixels(context, source->texels, source->grid.width,
                                 source->grid.height * ibl_grid_faces(&source->grid), 4, NULL,
                                 &rows));
    return resample_rows(context, rows, source->grid.layout, degrees, result);
}

static image resample(ibl_context *context, const image *source, float degrees, ibl_grid grid)
{
    const image result = new_image(grid);
    assert_ok(context, resample_into(context, source, degrees, &result));
    return result;
}

/* Of red, leaving out a border. */
static double flux(const image *of)
{
    const ibl_grid *grid = &of->grid;
    double sum = 0;
    for (uint32_t face = 0; face < ibl_grid_faces(grid); face++)
        for (uint32_t y = grid->border; y < grid->height - grid->border; y++)
            for (uint32_t x = grid->border; x < grid->width - grid->border; x++)
                if (texel_at(of, face, x, y)[0] != 0)
                    sum += texel_at(of, face, x, y)[0] * ibl_grid_solid_angle(grid, x, y);
    return sum;
}

static image noise(ibl_grid grid)
{
    const image made = new_image(grid);
    uint64_t seed = 7;
    for (size_t i = 0; i < 4 * ibl_grid_texels(&grid); i++)
        made.texels[i] = i % 4 == 3 ? 1 : random_unit(&seed);
    return made;
}

static void for_each_pair(ibl_context *context, void (*check)(ibl_context *, grid_pair))
{
    const ibl_grid sources[] = {PANORAMA(2, 1),     PANORAMA(8, 4), PANORAMA(50, 31),
                                PANORAMA(512, 256), CUBE(1),        CUBE(3),
                                CUBE(16),           CUBE(75),       OCTAHEDRAL(2),
                                OCTAHEDRAL(5),      OCTAHEDRAL(32), OCTAHEDRAL(151)};
    const ibl_grid results[] = {PANORAMA(2, 1), PANORAMA(90, 45), CUBE(1),       CUBE(24),
                                BORDERED(17),   OCTAHEDRAL(3),    OCTAHEDRAL(48)};
    for (size_t s = 0; s < IBL_COUNT(sources); s++)
        for (size_t r = 0; r < IBL_COUNT(results); r++)
            check(context, (grid_pair){sources[s], results[r]});
}

#define require_for(pair, condition, what, value)                                                  \
    require(condition, "layout %d, %u wide, to layout %d, %u wide: %s %g", (pair).from.layout,     \
            (pair).from.width, (pair).to.layout, (pair).to.width, what, (double)(value))

/* Red is a lone 2x2 sun and green a constant. */
static void check_sun(ibl_context *context, grid_pair pair, const double toward[3], float degrees)
{
    const image source = new_image(pair.from);
    for (size_t i = 0; i < ibl_grid_texels(&pair.from); i++)
        source.texels[4 * i + 1] = 0.7f;
    double x = 0, y = 0;
    const uint32_t face = ibl_grid_locate(&pair.from, toward, &x, &y);
    for (uint32_t i = 0; i < 4; i++)
        texel_at(&source, face, (uint32_t)fmin(fmax(x - 1, 0) + (i & 1), pair.from.width - 1),
                 (uint32_t)fmin(fmax(y - 1, 0) + (i >> 1), pair.from.height - 1))[0] = 5e4f;
    const image result = resample(context, &source, degrees, pair.to);
    const double gain = flux(&result) / flux(&source);
    require_for(pair, fabs(gain - 1) < 1e-3, "energy is scaled by", gain);
    for (size_t i = 0; i < ibl_grid_texels(&pair.to); i++) {
        const float *texel = result.texels + 4 * i;
        require_for(pair, texel[0] >= 0 && texel[2] == 0 && texel[3] == 1, "red is", texel[0]);
        require_for(pair, fabsf(texel[1] - 0.7f) < 2e-5f, "0.7 became", texel[1]);
    }
    free(source.texels);
    free(result.texels);
}

static void check_suns(ibl_context *context, grid_pair pair)
{
    const double places[][3] = {{0, 1, 0},  {0, -1, 0}, {1, 1, 1},
                                {-1, 0, 0}, {1, 0, 1},  {0.3, -0.5, 0.8}};
    for (size_t i = 0; i < IBL_COUNT(places); i++)
        check_sun(context, pair, places[i], i % 2 ? 33.3f : 0);
}

static void keeps_a_sun_and_a_constant(void **state)
{
    ibl_context *context = ((fixture *)*state)->context;
    for_each_pair(context, check_suns);
    for (uint32_t size = 59; size < 80; size += 6) /* the coarsest cubes that are only resized */
        check_suns(context, (grid_pair){CUBE(64), CUBE(size)});
}

/* A large source that is never in memory: black, but for a 2x2 sun. */
typedef struct sun_rows {
    ibl_rows rows;
    uint32_t x, y;
} sun_rows;

static ibl_status read_sun(ibl_context *context, ibl_rows *rows, void **cursor,
                           const ibl_band *band)
{
    (void)context;
    (void)cursor;
    const sun_rows *sun = (const sun_rows *)rows;
    for (int c = 0; c < 3; c++)
        for (uint32_t y = 0; y < band->row_count; y++) {
            float *row = ibl_band_row(band, c, y);
            memset(row, 0, band->width * sizeof *row);
            row[sun->x] = row[sun->x + 1] = band->first_row + y - sun->y < 2 ? 1e6f : 0;
        }
    return IBL_OK;
}

static void keep_rows(ibl_context *context, ibl_rows *rows)
{
    (void)context;
    (void)rows;
}

static void keeps_a_sun_from_4k(void **state)
{
    ibl_context *context = ((fixture *)*state)->context;
    const ibl_grid source = PANORAMA(4096, 2048);
    const ibl_grid results[] = {CUBE(64), BORDERED(64), OCTAHEDRAL(64), PANORAMA(128, 64)};
    sun_rows sun = {{4096, 2048, .read = read_sun, .destroy = keep_rows}, 2559, 622};
    const double expected = 2e6 * (ibl_grid_solid_angle(&source, 0, sun.y) +
                                   ibl_grid_solid_angle(&source, 0, sun.y + 1));
    for (size_t i = 0; i < IBL_COUNT(results); i++) {
        const image result = new_image(results[i]);
        assert_ok(context, resample_rows(context, &sun.rows, IBL_LAYOUT_PANORAMA, 0, &result));
        assert_near(flux(&result) / expected, 1, 5e-4);
        free(result.texels);
    }
}

/* The source's red at many points of a texel, no two of them in one row or column. */
static double sampled_average(const image *source, double degrees, const ibl_grid *grid,
                              size_t texel)
{
    const uint32_t points = 48;
    const double sine = sin(degrees * IBL_PI / 180), cosine = cos(degrees * IBL_PI / 180);
    const ibl_grid fine = {grid->layout, grid->width * points, grid->height * points,
                           grid->border * points};
    const uint32_t left = texel % grid->width * points;
    const uint32_t top = texel / grid->width % grid->height * points;
    double sum = 0, total = 0;
    for (uint32_t y = 0; y < points; y++)
        for (uint32_t x = 0; x < points; x++) {
            double d[3];
            point_of(grid, texel, (x + (y + 0.5) / points) / points,
                     (y + (x + 0.5) / points) / points, d);
            const double stored[3] = {d[0] * cosine - d[2] * sine, d[1],
                                      d[0] * sine + d[2] * cosine};
            const double weight = ibl_grid_solid_angle(&fine, left + x, top + y);
            sum += weight * values_toward(source, stored)[0];
            total += weight;
        }
    return sum / total;
}

/* Of every texel. Release with free(). */
static ibl_exact_texel *exact_averages(ibl_context *context, const image *source, float degrees,
                                       const ibl_grid *grid)
{
    const size_t count = ibl_grid_texels(grid);
    ibl_exact_texel *texels = calloc(count, sizeof *texels);
    require(texels, "out of memory");
    for (uint32_t i = 0; i < count; i++)
        texels[i] = (ibl_exact_texel){.grid = *grid,
                                      .face = i / grid->width / grid->height,
                                      .x = i % grid->width,
                                      .y = i / grid->width % grid->height};
    const ibl_environment_options options = {.layout = source->grid.layout, .rotation = degrees};
    ibl_environment *environment = NULL;
    assert_ok(context,
              ibl_environment_from_pixels(context, source->texels, source->grid.width,
                                          source->grid.height * ibl_grid_faces(&source->grid), 4,
                                          &options, &environment));
    assert_ok(context, ibl_exact_texels(context, environment, texels, count, NULL));
    ibl_environment_destroy(context, environment);
    return texels;
}

/* Point samples check the exact averages, which check every texel. */
static void check_averages(ibl_context *context, grid_pair pair, float degrees)
{
    const image source = noise(pair.from);
    const image result = resample(context, &source, degrees, pair.to);
    ibl_exact_texel *exact = exact_averages(context, &source, degrees, &pair.to);
    const size_t count = ibl_grid_texels(&pair.to);
    for (size_t i = 0; i < count; i += count / 24 + 1) {
        const double error = exact[i].rgb[0] - sampled_average(&source, degrees, &pair.to, i);
        require_for(pair, fabs(error) < 0.015, "an exact average is off by", error);
    }
    for (size_t i = 0; i < count; i++)
        for (int c = 0; c < 3; c++) {
            const double error = result.texels[4 * i + c] - exact[i].rgb[c];
            require_for(pair, fabs(error) < 0.003, "a texel is off by", error);
        }
    free(exact);
    free(source.texels);
    free(result.texels);
}

static void averages_areas_when_minifying(void **state)
{
    ibl_context *context = ((fixture *)*state)->context;
    const ibl_grid sources[] = {PANORAMA(96, 48), CUBE(31), OCTAHEDRAL(77)};
    const ibl_grid results[] = {PANORAMA(44, 22), CUBE(15), BORDERED(16), OCTAHEDRAL(33)};
    for (size_t s = 0; s < IBL_COUNT(sources); s++)
        for (size_t r = 0; r < IBL_COUNT(results); r++)
            check_averages(context, (grid_pair){sources[s], results[r]}, 20);
    check_averages(context, (grid_pair){CUBE(67), CUBE(29)}, 0);
}

static void keeps_the_energy_of_hard_panoramas(void **state)
{
    ibl_context *context = ((fixture *)*state)->context;
    const struct {
        uint32_t width, height, size;
        float degrees;
    } shapes[] = {{1024, 512, 256, 0}, {1024, 512, 64, 33}, {750, 375, 99, -100.5f},
                  {512, 256, 1, 0},    {601, 300, 2, 7},    {512, 256, 3, 225}};
    for (size_t s = 0; s < IBL_COUNT(shapes); s++)
        for (test_source source = 0; source < TEST_SOURCE_COUNT; source++) {
            const ibl_environment_options turned = {.rotation = shapes[s].degrees};
            ibl_environment *environment = painted_environment(
                context, source, &PANORAMA(shapes[s].width, shapes[s].height), &turned);
            const image cube = new_image(CUBE(shapes[s].size));
            const ibl_level_request request = {.grid = cube.grid, .texels = cube.texels};
            ibl_summary summary;
            assert_ok(context, ibl_compute_levels(context, environment, &request, 1, &summary));
            double mean[3];
            mean_over_sphere(&cube.grid, cube.texels, mean);
            for (int c = 0; c < 3; c++)
                require(fabs(mean[c] / summary.mean[c] - 1) < 5e-4, "%s, shape %zu: energy x %f",
                        test_source_name(source), s, mean[c] / summary.mean[c]);
            for (size_t i = 0; i < 4 * ibl_grid_texels(&cube.grid); i++)
                require(source == UNIFORM || i % 4 == 3 ? cube.texels[i] == 1 : cube.texels[i] >= 0,
                        "%s, shape %zu: value %zu is %g", test_source_name(source), s, i,
                        cube.texels[i]);
            free(cube.texels);
            ibl_environment_destroy(context, environment);
        }
}

static double ramp(const ibl_grid *grid, size_t texel)
{
    double d[3];
    point_of(grid, texel, 0.5, 0.5, d);
    return 1 + 0.6 * d[0] + 0.64 * d[1] + 0.48 * d[2];
}

/* Blocks would step by a whole pixel's change between two texels. */
static void is_smooth_when_magnifying(void **state)
{
    const ibl_grid sources[] = {PANORAMA(32, 16), CUBE(8), OCTAHEDRAL(16)};
    const ibl_grid results[] = {PANORAMA(256, 128), CUBE(64), OCTAHEDRAL(160)};
    for (size_t s = 0; s < IBL_COUNT(sources); s++)
        for (size_t r = 0; r < IBL_COUNT(results); r++) {
            const grid_pair pair = {sources[s], results[r]};
            const image source = new_image(pair.from);
            for (size_t i = 0; i < ibl_grid_texels(&pair.from); i++)
                source.texels[4 * i] = (float)ramp(&pair.from, i);
            const image result = resample(((fixture *)*state)->context, &source, 0, pair.to);
            double total = 0;
            for (size_t i = 0; i < ibl_grid_texels(&pair.to); i++) {
                total += fabs(result.texels[4 * i] - ramp(&pair.to, i));
                const double step =
                    i % pair.to.width ? result.texels[4 * i] - result.texels[4 * i - 4] : 0;
                require_for(pair, fabs(step) < 0.075, "neighbours differ by", step);
            }
            const double mean = total / (double)ibl_grid_texels(&pair.to);
            require_for(pair, mean < 0.012, "the mean error is", mean);
            free(source.texels);
            free(result.texels);
        }
}

static void copies_equal_grids(void **state)
{
    const ibl_grid grids[] = {PANORAMA(36, 18), CUBE(1), CUBE(19), OCTAHEDRAL(20)};
    for (size_t g = 0; g < IBL_COUNT(grids); g++)
        for (int turns = 0; turns < 4; turns++) {
            const image source = noise(grids[g]);
            const image result =
                resample(((fixture *)*state)->context, &source, 90.0f * (float)turns, grids[g]);
            for (size_t i = 0; i < ibl_grid_texels(&grids[g]); i++) {
                double d[3];
                point_of(&grids[g], i, 0.5, 0.5, d);
                for (int turn = 0; turn < turns; turn++) { /* anticlockwise takes +X to -Z */
                    const double x = d[0];
                    d[0] = d[2];
                    d[2] = -x;
                }
                assert_memory_equal(values_toward(&result, d), source.texels + 4 * i, 16);
            }
            free(source.texels);
            free(result.texels);
        }
}

static void check_threads_and_instruction_sets(ibl_context *context, grid_pair pair)
{
    const image source = noise(pair.from), expected = resample(context, &source, 10, pair.to);
    const ibl_context_options variants[] = {
        {.threads = 1}, {.threads = 5}, {.simd = IBL_SIMD_BASELINE}, {.simd = IBL_SIMD_AVX2}};
    for (size_t v = 0; v < IBL_COUNT(variants); v++) {
        ibl_context *other = NULL;
        assert_int_equal(ibl_context_create(&variants[v], &other), IBL_OK);
        const image result = resample(other, &source, 10, pair.to);
        for (size_t i = 0; i < 4 * ibl_grid_texels(&pair.to); i++) {
            const float change = fabsf(result.texels[i] - expected.texels[i]);
            require_for(pair, change <= (variants[v].threads ? 0 : 2e-4f), "differs by", change);
        }
        free(result.texels);
        ibl_context_destroy(other);
    }
    free(source.texels);
    free(expected.texels);
}

static void is_the_same_on_any_machine(void **state)
{
    for_each_pair(((fixture *)*state)->context, check_threads_and_instruction_sets);
}

static ibl_status attempt_pair(ibl_context *context, void *data)
{
    const image *images = data;
    return resample_into(context, &images[0], 5, &images[1]);
}

static void survives_failed_allocations(void **state)
{
    const grid_pair pairs[] = {{PANORAMA(8, 4), PANORAMA(64, 32)},
                               {PANORAMA(64, 32), OCTAHEDRAL(4)},
                               {OCTAHEDRAL(4), PANORAMA(16, 8)}};
    for (size_t i = 0; i < IBL_COUNT(pairs); i++) {
        image images[2] = {noise(pairs[i].from), new_image(pairs[i].to)};
        sweep_allocation_failures(*state, attempt_pair, images);
        free(images[0].texels);
        free(images[1].texels);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(keeps_a_sun_and_a_constant),
        FIXTURE_TEST(keeps_a_sun_from_4k),
        FIXTURE_TEST(averages_areas_when_minifying),
        FIXTURE_TEST(keeps_the_energy_of_hard_panoramas),
        FIXTURE_TEST(is_smooth_when_magnifying),
        FIXTURE_TEST(copies_equal_grids),
        FIXTURE_TEST(is_the_same_on_any_machine),
        FIXTURE_TEST(survives_failed_allocations),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
