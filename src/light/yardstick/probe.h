/* What one texel gets from a block or a pixel of the source. */
#ifndef IBL_LIGHT_YARDSTICK_PROBE_H
#define IBL_LIGHT_YARDSTICK_PROBE_H

#include "light/yardstick/block.h"
#include "light/yardstick/outline.h"

typedef struct ibl_averaged_texel {
    ibl_block block; /* for light that is far from it */
    ibl_outline outline;
} ibl_averaged_texel;

typedef struct ibl_exact_probe {
    double normal[3];                /* in the frame of the stored rows */
    const ibl_averaged_texel *texel; /* or NULL */
    double radius;                   /* of that texel, or 0 */
    size_t index;                    /* among a band's sums */
    /* With q = 1 - c, the lobe is scale c q^sharpness for Charlie, or else scale c / (1 + sharpness
     * q)^2. Its integral is 1. */
    bool is_charlie;
    double sharpness, scale, horizon_slope;
    /* At a distance d from its peak, or from the outline, the lobe is smooth within a radius of
     * hypot(d, core) / steepness. */
    double core, steepness;
    double dark; /* the distance from the peak within which the lobe is negligible */
} ibl_exact_probe;

/* The lobe must be smooth over the block, but for its horizon. */
IBL_DECLARE_KERNEL(void, ibl_probe_block,
                   (const ibl_exact_probe *probe, const ibl_block *block, double sum[3]));

/* The lobe's integral over a pixel, of any size and anywhere. */
IBL_DECLARE_KERNEL(double, ibl_probe_pixel,
                   (const ibl_exact_probe *probe, const ibl_outline *pixel));

#endif
