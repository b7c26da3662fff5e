/* Area averages by brute force in float64: the yardstick for unfiltered levels. It shares nothing
 * with the resampler but the directions of the grids' corners. */
#ifndef IBL_LIGHT_EXACT_AREA_H
#define IBL_LIGHT_EXACT_AREA_H

#include "light/exact.h"

/* Fills in each texel's `rgb` with the mean of the source's uniform pixels over it; its lobe is not
 * read. A pixel that a texel touches takes about a microsecond. */
IBL_INTERNAL ibl_status ibl_exact_averages(ibl_context *context, const ibl_environment *environment,
                                           ibl_exact_texel *texels, size_t count);

#endif
