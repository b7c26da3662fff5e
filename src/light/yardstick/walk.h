/* Sums one band of the source for many texels. */
#ifndef IBL_LIGHT_YARDSTICK_WALK_H
#define IBL_LIGHT_YARDSTICK_WALK_H

#include "light/yardstick/probe.h"

typedef struct ibl_band_walk {
    const ibl_context *context;
    const ibl_grid *grid;
    const ibl_block_tables *tables;
    const ibl_exact_probe *probes;
    size_t probe_count;
} ibl_band_walk;

size_t ibl_band_walk_scratch(const ibl_band_walk *walk);

/* Adds the band's light to each probe's sum. The band's `flux` must be set. */
void ibl_walk_band(const ibl_band_walk *walk, const ibl_scanned_band *band, void *scratch,
                   double (*sums)[3]);

#endif
