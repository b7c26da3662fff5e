/* What a scan does to each band before its sinks see it. */
#ifndef IBL_SPHERE_BAND_STATISTICS_H
#define IBL_SPHERE_BAND_STATISTICS_H

#include "base/kernel.h"
#include "sphere/scan.h"
#include "sphere/sh.h"

typedef struct ibl_band_statistics {
    ibl_moments moments[3];
    float min[3], max[3];
    uint64_t negative_count, nan_count, infinite_count;
} ibl_band_statistics;

/* Zeroes the padding and finds min and max. Returns false, with those undefined, if some value is
 * negative or not finite. */
IBL_DECLARE_KERNEL(bool, ibl_band_range, (const ibl_band *band, ibl_band_statistics *statistics));

/* Multiplies by `gain`, less where a pixel's largest channel would pass `ceiling`. */
IBL_DECLARE_KERNEL(void, ibl_band_scale, (const ibl_band *band, float gain, float ceiling));

/* Adds the band's light to the moments. */
IBL_DECLARE_KERNEL(void, ibl_band_moments,
                   (const ibl_grid *grid, const ibl_scanned_band *band, ibl_moments moments[3]));

#endif
