#include "support/exact.h"

#include <stdlib.h>
#include <string.h>

#define DARKEST 9 /* texels, around the darkest */
#define AXES 4    /* +X and -X, where the largest nodes meet, and the poles */

const char *test_source_name(test_source source)
{
    static const char *const names[] = {
        "sun on the seam", "sun at a pole",  "sun on a cube edge", "sun at a cube corner",
        "sun on black",    "coloured lamps", "white lamps",        "stars",
        "neon ring",       "window",         "half lit",           "noise",
        "uniform"};
    return names[source];
}

/* Paints `side` x `side` pixels that start (dx, dy) from the pixel corner nearest to `direction`.
 */
static void paint_lamp(float *pixels, const ibl_grid *grid, const double direction[3], int dx,
                       int dy, int side, const float colour[3])
{
    double x = 0, y = 0;
    const size_t face = ibl_grid_locate(grid, direction, &x, &y);
    const int width = (int)grid->width, height = (int)grid->height;
    int left = (int)lround(x) + dx, top = (int)lround(y) + dy;
    top = IBL_MIN(IBL_MAX(top, 0), height - side);
    if (grid->layout != IBL_LAYOUT_PANORAMA)
        left = IBL_MIN(IBL_MAX(left, 0), width - side);
    for (int j = top; j < top + side; j++)
        for (int i = left; i < left + side; i++) {
            const int column = i < 0 ? i + width : i < width ? i : i - width;
            memcpy(pixels + 3 * ((face * height + j) * width + column), colour, 3 * sizeof *colour);
        }
}

static void paint_background(test_source source, const double d[3], double pitch, uint64_t *random,
                             float rgb[3])
{
    const bool in_window = d[2] > 0 && fabs(d[0] - 0.1) < 0.4 * d[2] && fabs(d[1]) < 0.3 * d[2];
    const bool is_star = source == STARS && random_unit(random) < 0.004f;
    const float scale = expf(4 * random_unit(random));
    for (int c = 0; c < 3; c++) {
        rgb[c] = source == UNIFORM ? 1 : source < SUN_ON_BLACK ? 0.1f : 1e-4f;
        if (source == SUN_ON_BLACK)
            rgb[c] = 0;
        else if (source == NOISE || is_star)
            rgb[c] = scale * random_unit(random);
        else if (source == WINDOW && in_window)
            rgb[c] = 50.0f + 20.0f * (float)c;
        else if (source == HALF_LIT && 0.1 * d[0] + d[1] + 0.05 * d[2] > 0)
            rgb[c] = 1;
        else if (source == NEON_RING && fabs(0.6 * d[0] + 0.8 * d[1]) < pitch)
            rgb[c] = c == 1 ? 20 : 300;
    }
}

float *paint_source(test_source source, const ibl_grid *grid)
{
    float *pixels = malloc(ibl_grid_texels(grid) * 3 * sizeof *pixels), *next = pixels;
    require(pixels, "out of memory");
    const double pitch = ibl_grid_pitch(grid);
    uint64_t random = 7;
    for (uint32_t face = 0; face < ibl_grid_faces(grid); face++)
        for (uint32_t y = 0; y < grid->height; y++)
            for (uint32_t x = 0; x < grid->width; x++, next += 3) {
                double direction[3] = {0};
                if (source >= NEON_RING && source <= HALF_LIT)
                    ibl_grid_direction(grid, face, x + 0.5, y + 0.5, direction);
                paint_background(source, direction, pitch, &random, next);
            }
    static const double places[][3] = {{-1, 0.3, 0}, {0, 1, 0},        {1, 1, 0},       {1, 1, 1},
                                       {3, -1, 2},   {0.3, 0.4, -0.8}, {0.3, 0.4, -0.8}};
    if (source <= SUN_ON_BLACK)
        paint_lamp(pixels, grid, places[source], -1, -1, 2, (float[]){2e5f, 1e5f, 5e4f});
    for (int i = 0; i < 3 && (source == COLOURED_LAMPS || source == WHITE_LAMPS); i++) {
        float colour[3];
        for (int c = 0; c < 3; c++)
            colour[c] = c == i || source == WHITE_LAMPS ? 5000 : 0;
        paint_lamp(pixels, grid, places[source], 3 * i, i == 1 ? 5 : 0, 1 + (source == WHITE_LAMPS),
                   colour);
    }
    return pixels;
}

ibl_environment *painted_environment(ibl_context *context, test_source source, const ibl_grid *grid,
                                     const ibl_environment_options *options)
{
    const size_t size = ibl_grid_texels(grid) * 3 * sizeof(float);
    float *painted = paint_source(source, grid), *owned = ibl_alloc(context, size, 1);
    require(owned, "out of memory");
    memcpy(owned, painted, size);
    free(painted);
    ibl_rows *rows = NULL;
    ibl_environment *environment = NULL;
    assert_ok(context, ibl_rows_from_pixels(context, owned, grid->width,
                                            grid->height * ibl_grid_faces(grid), 3, owned, &rows));
    assert_ok(context,
              ibl_environment_from_rows(context, rows, grid->layout, NULL, options, &environment));
    return environment;
}

ibl_exact_texel texel_toward(const ibl_level_request *level, const double direction[3])
{
    double x = 0, y = 0;
    const uint32_t face = ibl_grid_locate(&level->grid, direction, &x, &y);
    return (ibl_exact_texel){level->lobe,
                             level->roughness,
                             level->grid,
                             face,
                             IBL_MIN((uint32_t)x, level->grid.width - 1),
                             IBL_MIN((uint32_t)y, level->grid.height - 1),
                             {0}};
}

const float *value_of_texel(const float *texels, const ibl_exact_texel *texel)
{
    const ibl_grid *grid = &texel->grid;
    return texels + 4 * (((size_t)texel->face * grid->height + texel->y) * grid->width + texel->x);
}

/* Toward the texel with the most red times `sign`. */
static void find_extreme(const ibl_level_request *level, float sign, double direction[3])
{
    const ibl_grid *grid = &level->grid;
    size_t best = 0;
    for (size_t i = 0; i < ibl_grid_texels(grid); i++)
        if (sign * level->texels[4 * i] > sign * level->texels[4 * best])
            best = i;
    const size_t row = best / grid->width;
    ibl_grid_direction(grid, (uint32_t)(row / grid->height), (double)(best % grid->width) + 0.5,
                       (double)(row % grid->height) + 0.5, direction);
}

/* Under Charlie a light is brightest on its horizon, so the source's own mean direction serves. */
static void find_peak(const ibl_level_request *level, const ibl_summary *summary, double peak[3])
{
    find_extreme(level, 1, peak);
    const float(*sh)[3] = summary->sh.irradiance;
    const double length = hypotf(hypotf(sh[3][0], sh[1][0]), sh[2][0]);
    for (int i = 0; i < 3 && level->lobe == IBL_LOBE_CHARLIE && length > 0; i++)
        peak[i] = sh[(i + 2) % 3 + 1][0] / length;
}

static void choose_texels(const ibl_level_request *level, const ibl_summary *summary,
                          size_t samples, ibl_exact_texel *texels)
{
    const double golden_angle = 2.399963229728653, pitch = ibl_grid_pitch(&level->grid);
    require(samples > 0, "no samples");
    double peak[3];
    find_peak(level, summary, peak);
    for (size_t i = 0; i < samples + samples / 2; i++) {
        const double y = 1 - (2 * (double)(i % samples) + 1) / (double)samples;
        const double ring = sqrt(1 - y * y), turn = golden_angle * (double)i;
        double d[3] = {ring * cos(turn), y, ring * sin(turn)};
        if (i >= samples) {
            const double along = d[0] * peak[0] + d[1] * peak[1] + d[2] * peak[2];
            const double offset = pitch * 0.5 * sqrt((double)(i - samples));
            for (int k = 0; k < 3; k++)
                d[k] = i % 2 ? d[k] - along * peak[k] : peak[k] + offset * (d[k] - along * peak[k]);
        }
        texels[i] = texel_toward(level, d);
    }
    for (size_t axis = 0; axis < AXES; axis++) {
        double d[3] = {0};
        d[axis / 2] = axis % 2 ? -1 : 1;
        texels[samples + samples / 2 + axis] = texel_toward(level, d);
    }
    double darkest[3];
    find_extreme(level, -1, darkest);
    for (size_t i = 0; i < DARKEST; i++) {
        double d[3];
        for (int k = 0; k < 3; k++)
            d[k] = darkest[k] + pitch * sqrt((double)i) * cos(golden_angle * (double)i + 2.1 * k);
        texels[samples + samples / 2 + AXES + i] = texel_toward(level, d);
    }
}

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

void measure_levels(ibl_context *context, const ibl_environment *environment,
                    const ibl_level_request *levels, size_t count, size_t samples,
                    level_error *errors)
{
    const size_t chosen = samples + samples / 2 + AXES + DARKEST;
    ibl_exact_texel *texels = calloc(count * chosen, sizeof *texels);
    double *sorted = calloc(chosen, sizeof *sorted);
    require(texels && sorted, "out of memory");
    ibl_summary summary;
    assert_ok(context, ibl_environment_summarize(context, environment, &summary));
    for (size_t l = 0; l < count; l++)
        choose_texels(&levels[l], &summary, samples, texels + l * chosen);
    assert_ok(context, ibl_exact_texels(context, environment, texels, count * chosen, NULL));
    for (size_t l = 0; l < count; l++) {
        errors[l] = (level_error){0};
        for (size_t i = 0; i < chosen; i++) {
            const ibl_exact_texel *texel = &texels[l * chosen + i];
            sorted[i] =
                ibl_texel_error(value_of_texel(levels[l].texels, texel), texel->rgb, summary.mean);
            errors[l].mean += i < samples ? sorted[i] / (double)samples : 0;
            errors[l].worst = fmax(errors[l].worst, sorted[i]);
        }
        qsort(sorted, samples, sizeof *sorted, ascending);
        errors[l].p99 = sorted[samples * 99 / 100];
    }
    free(sorted);
    free(texels);
}

void assert_accuracy_bar(ibl_context *context, const ibl_environment *environment,
                         const ibl_level_request *levels, size_t count, size_t samples,
                         const char *name)
{
    level_error errors[32];
    require(count <= IBL_COUNT(errors), "too many levels");
    measure_levels(context, environment, levels, count, samples, errors);
    for (size_t l = 0; l < count; l++) {
        const level_error *e = &errors[l];
        require(e->mean <= 0.0025 && e->p99 <= 0.01 && e->worst <= 0.03,
                "%s, lobe %d, roughness %g, size %u: mean %.3f%%, 99th %.3f%%, worst %.3f%%", name,
                (int)levels[l].lobe, levels[l].roughness, levels[l].grid.height, 100 * e->mean,
                100 * e->p99, 100 * e->worst);
    }
}

void mean_over_sphere(const ibl_grid *grid, const float *texels, double mean[3])
{
    const size_t face_texels = (size_t)grid->width * grid->height;
    mean[0] = mean[1] = mean[2] = 0;
    for (size_t i = 0; i < face_texels; i++) {
        const double share =
            ibl_grid_solid_angle(grid, (uint32_t)(i % grid->width), (uint32_t)(i / grid->width)) /
            (4 * IBL_PI);
        for (size_t face = 0; face < ibl_grid_faces(grid); face++)
            for (int c = 0; c < 3; c++)
                mean[c] += share * texels[4 * (face * face_texels + i) + c];
    }
}
