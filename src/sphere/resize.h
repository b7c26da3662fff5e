/* Area averages between grids whose rows and columns are parallel: two panoramas, or two cubes that
 * are not turned. */
#ifndef IBL_SPHERE_RESIZE_H
#define IBL_SPHERE_RESIZE_H

#include "sphere/scan.h"

/* `rotation` is as in ibl_environment, and `texels` as in ibl_resample_sink. */
bool ibl_can_resize(const ibl_grid *source, double rotation, const ibl_grid *grid);
ibl_status ibl_resize_sink(ibl_context *context, const ibl_grid *source, double rotation,
                           const ibl_grid *grid, float *texels, ibl_sink **sink);

#endif
