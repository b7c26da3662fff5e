/* The filter for narrow Charlie lobes: a product of spherical harmonics, helped by the walk. */
#ifndef IBL_LIGHT_SPECTRUM_SPECTRUM_H
#define IBL_LIGHT_SPECTRUM_SPECTRUM_H

#include "light/lobe.h"
#include "light/spectrum/census.h"

/* Whether it is faster than the walk. */
bool ibl_spectrum_suits(const ibl_lobe_plan *lobe);

/* Reads the source again, once or twice for each level. */
ibl_status ibl_filter_by_spectrum(ibl_context *context, const ibl_filter_job *job,
                                  const ibl_census *census);

#endif
