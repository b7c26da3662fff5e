/* A sky reduced to what its formula needs: decided once, on the host, for every back end. */
#ifndef IBL_LIGHT_SKY_H
#define IBL_LIGHT_SKY_H

#include "base/kernel.h"
#include "iblkit/sky.h"
#include "sphere/grid.h"

/* sky_formulas.h says where each goes. */
typedef struct ibl_sky_terms {
    float toward_sun[3], toward_peak[3]; /* unit vectors; the haze's glow peaks at the second */
    float g;
    float rayleigh[3], mie[3], sun[3], extinction[3], night[3];
    float dusk;
    float exposure; /* multiplies sky_channel(), before any tone mapping */
    float darkest;  /* for sky_tone_map() */
    bool tone_mapped;
} ibl_sky_terms;

/* For a sky that ibl_check_sky accepts. */
ibl_sky_terms ibl_plan_sky(const ibl_sky *sky);

/* Unit directions to values, a plane for each axis or channel. All are read and written up to the
 * next multiple of IBL_ROW_PADDING. */
IBL_DECLARE_KERNEL(void, ibl_sky_points,
                   (const ibl_sky_terms *terms, size_t count, const float *const directions[3],
                    float *const values[3]));

/* The values at the centres of one row of pixels, written likewise. */
IBL_DECLARE_KERNEL(void, ibl_sky_row,
                   (const ibl_sky_terms *terms, const ibl_grid *grid, uint32_t face, uint32_t row,
                    float *const values[3]));

#endif
