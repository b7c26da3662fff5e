/* Unfiltered levels: area averages that keep the source's energy, smooth when magnifying. */
#ifndef IBL_SPHERE_RESAMPLE_H
#define IBL_SPHERE_RESAMPLE_H

#include "sphere/scan.h"

/* The parts across and down into which each source pixel is smoothly cut, when magnifying. */
void ibl_enlargement_factors(const ibl_grid *source, const ibl_grid *grid, uint32_t factors[2]);

/* Whether texels are means of uniform pixels: the source is neither copied nor enlarged. */
bool ibl_resample_averages(const ibl_environment *environment, const ibl_grid *grid);

/* Makes a sink for a scan of `environment`. When that scan returns, `texels` (RGBA32F, alpha 1)
 * holds the environment on `grid`, rotation included. */
ibl_status ibl_resample_sink(ibl_context *context, const ibl_environment *environment,
                             const ibl_grid *grid, float *texels, ibl_sink **sink);

/* The same, but pixels stay uniform however large they are. `rotation` is as in ibl_environment. */
ibl_status ibl_averaging_sink(ibl_context *context, const ibl_grid *source, double rotation,
                              const ibl_grid *grid, float *texels, ibl_sink **sink);

#endif
