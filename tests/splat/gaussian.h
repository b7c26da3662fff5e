/* What a splat means, from the definitions and in doubles. */
#ifndef TESTS_SPLAT_GAUSSIAN_H
#define TESTS_SPLAT_GAUSSIAN_H

#include "splat/capture.h"

typedef struct gaussian {
    double mean[3], covariance[3][3];
    double color[3], opacity;
    double sh[15][3]; /* zero past its degree */
} gaussian;

/* Both are in the frame of their source. */
gaussian gaussian_of(const ibl_splats *splats, uint32_t index);
gaussian gaussian_of_trained(const trained_splat *splat, uint32_t degree);

/* `matrix` is column-major. The harmonics are left as they are. */
gaussian moved_gaussian(gaussian original, const float matrix[16]);

/* `direction` may have any length. */
double color_along(const gaussian *splat, const double direction[3], int channel);

/* The largest difference of an entry, over the trace of `expected`. */
double covariance_error(const gaussian *got, const gaussian *expected);

/* Requires success. */
ibl_scene *open_scene(ibl_context *context, const char *path);

#endif
