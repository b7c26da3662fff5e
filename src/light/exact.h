/* The lighting integral in float64: the yardstick for the filter and for other
 * tools. On purpose it shares neither the light tree nor the lobes' formulas with the filter. */
#ifndef IBL_LIGHT_EXACT_H
#define IBL_LIGHT_EXACT_H

#include "iblkit/filter.h"
#include "sphere/environment.h"

typedef struct ibl_exact_texel {
    ibl_lobe lobe;
    float roughness; /* perceptual; 0 gives the area average, and Lambert ignores it */
    ibl_grid grid;
    uint32_t face, x, y;
    double rgb[3]; /* the result */
} ibl_exact_texel;

/* Fills in each texel's `rgb`, to an error of 0.02%. They share a pass over the source, so ask for
 * all of them in one call. `summary` may be NULL. */
IBL_INTERNAL ibl_status ibl_exact_texels(ibl_context *context, const ibl_environment *environment,
                                         ibl_exact_texel *texels, size_t count,
                                         ibl_summary *summary);

/* Whether the texel is wider than its lobe. It then takes 20 to 1000 times as long. */
IBL_INTERNAL bool ibl_exact_is_averaged(const ibl_exact_texel *texel);

/* The largest channel of the difference over the largest channel of `exact`, with that divisor
 * floored at 1% of the environment's `mean`. */
IBL_INTERNAL double ibl_texel_error(const float got[3], const double exact[3], const float mean[3]);

#endif
