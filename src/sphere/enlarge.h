/* Smooth enlargement by whole factors that keeps energy, a constant and the sign. */
#ifndef IBL_SPHERE_ENLARGE_H
#define IBL_SPHERE_ENLARGE_H

#include "sphere/scan.h"

ibl_grid ibl_enlarged_grid(const ibl_grid *source, const uint32_t factors[2]);

/* A sink that keeps its source, and when it finishes scans the enlarged image into `next`, a sink
 * for ibl_enlarged_grid(). Takes `next`, on failure too. */
ibl_status ibl_enlarge_sink(ibl_context *context, const ibl_grid *source, const uint32_t factors[2],
                            ibl_sink *next, ibl_sink **sink);

#endif
