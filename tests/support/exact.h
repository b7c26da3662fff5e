/* Hard sources for the filter, and the accuracy bar measured by brute force. */
#ifndef TESTS_SUPPORT_EXACT_H
#define TESTS_SUPPORT_EXACT_H

#include "light/exact.h"
#include "light/levels.h"
#include "support/support.h"

typedef enum test_source {
    SUN_ON_SEAM, /* each sun is 2x2 pixels of (2e5, 1e5, 5e4) on a dim background */
    SUN_AT_POLE,
    SUN_ON_CUBE_EDGE,
    SUN_AT_CUBE_CORNER,
    SUN_ON_BLACK,
    COLOURED_LAMPS, /* red, green and blue, a few pixels apart on near-black */
    WHITE_LAMPS,    /* three in a triangle, which two moments cannot tell from a disc */
    STARS,          /* thousands of coloured points */
    NEON_RING,      /* a thin great circle, which lies along the horizon of its two poles */
    WINDOW,         /* a large bright rectangle in a dark room */
    HALF_LIT, /* a tilted half of the sphere, whose edge is the horizon of the darkest texel */
    NOISE,
    UNIFORM,
    TEST_SOURCE_COUNT
} test_source;

const char *test_source_name(test_source source);

/* RGB floats, with a cube's faces one below the other. Release with free(). */
float *paint_source(test_source source, const ibl_grid *grid);

/* An environment that owns its painted pixels. `options` may be NULL. */
ibl_environment *painted_environment(ibl_context *context, test_source source, const ibl_grid *grid,
                                     const ibl_environment_options *options);

/* The level's texel that holds a direction. */
ibl_exact_texel texel_toward(const ibl_level_request *level, const double direction[3]);

/* Its place among the RGBA floats of its level. */
const float *value_of_texel(const float *texels, const ibl_exact_texel *texel);

typedef struct level_error {
    double mean, p99, worst;
} level_error;

/* Measures filtered levels. Mean and 99th percentile come from `samples` texels spread over each
 * level. The worst also looks where errors gather: around the brightest and the darkest texel, on
 * the horizon of the brightest, and along the axes. */
void measure_levels(ibl_context *context, const ibl_environment *environment,
                    const ibl_level_request *levels, size_t count, size_t samples,
                    level_error *errors);

/* Mean within 0.25%, 99th percentile within 1%, worst within 3%, in every level. */
void assert_accuracy_bar(ibl_context *context, const ibl_environment *environment,
                         const ibl_level_request *levels, size_t count, size_t samples,
                         const char *name);

/* The mean of RGBA32F texels over the sphere, by exact solid angle. */
void mean_over_sphere(const ibl_grid *grid, const float *texels, double mean[3]);

#endif
