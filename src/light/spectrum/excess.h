/* A scan that cuts the source's light in two, at a ceiling. */
#ifndef IBL_LIGHT_SPECTRUM_EXCESS_H
#define IBL_LIGHT_SPECTRUM_EXCESS_H

#include "sphere/scan.h"

/* `under` gets each pixel scaled down until no channel is over the ceiling, and `excess`, unless it
 * is NULL, gets the rest. */
ibl_status ibl_scan_with_ceiling(ibl_context *context, const ibl_environment *environment,
                                 float ceiling, ibl_sink *under, ibl_sink *excess);

#endif
