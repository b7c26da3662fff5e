/* The inner loop of the brute-force integral. */
#ifndef IBL_LIGHT_EXACT_SUM_H
#define IBL_LIGHT_EXACT_SUM_H

#include "base/kernel.h"

#define IBL_EXACT_RUN 256

/* A run of source pixels as points of light. The part past the row's end has no flux. */
typedef struct ibl_exact_run {
    _Alignas(IBL_ALIGNMENT) double direction[3][IBL_EXACT_RUN];
    double flux[3][IBL_EXACT_RUN];
} ibl_exact_run;

/* One direction at which a lobe is integrated. */
typedef struct ibl_exact_probe {
    double normal[3]; /* in the frame of the stored rows */
    double alpha;
    bool is_charlie;
    /* A pixel whose cosine is between these is too large to count as a point. */
    double coarse_from, coarse_to;
    double horizon_slope; /* of the normalised lobe */
    double weight;        /* in its texel, normalisation included */
    size_t texel;
} ibl_exact_probe;

/* K(c), not normalised. */
IBL_DECLARE_KERNEL(double, ibl_exact_lobe, (const ibl_exact_probe *probe, double cosine));

/* Adds flux times K for the first `count` pixels, but for the coarse ones, which it lists instead.
 * Returns how many those are. */
IBL_DECLARE_KERNEL(size_t, ibl_exact_sum,
                   (const ibl_exact_probe *probe, const ibl_exact_run *run, size_t count,
                    double sum[3], uint16_t coarse[IBL_EXACT_RUN]));

#endif
