/* A sky reduced to what its formula needs: decided once, on the host, for every back end. */
#ifndef IBL_LIGHT_SKY_H
#define IBL_LIGHT_SKY_H

#include "base/kernel.h"
#include "iblkit/sky.h"
#include "light/sky_terms.h"
#include "sphere/grid.h"

typedef struct ibl_sky_terms ibl_sky_terms;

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

/* Receives the average over a pixel, whose row is counted from the top of the first face. */
typedef void ibl_sky_pixel_taker(void *data, uint32_t column, uint32_t row, const float rgb[3]);

/* For an environment from ibl_environment_from_sky: returns its terms, and gives `take` the few
 * pixels for which the value at the centre will not do. */
ibl_sky_terms ibl_sky_details(const ibl_context *context, const ibl_environment *environment,
                              ibl_sky_pixel_taker *take, void *data);

#endif
