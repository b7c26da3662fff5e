/* How much of the sphere has each brightness, roughly. A pixel's brightness is its largest channel.
 */
#ifndef IBL_LIGHT_SPECTRUM_CENSUS_H
#define IBL_LIGHT_SPECTRUM_CENSUS_H

#include "sphere/scan.h"

#define IBL_CENSUS_BINS 510 /* two to each octave of the finite floats */

typedef struct ibl_census {
    ibl_sink sink;
    ibl_grid source;
    atomic_uint areas[IBL_CENSUS_BINS]; /* whole numbers, which sum alike in any order */
} ibl_census;

/* Makes it a sink, which needs no freeing. */
void ibl_census_start(ibl_census *census, const ibl_grid *source);

/* The mean brightness, if none counts for more than the ceiling. */
float ibl_census_mean_under(const ibl_census *census, float ceiling);

#endif
