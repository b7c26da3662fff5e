/* Area averages from one panorama to another, whose rows and columns are parallel. */
#ifndef IBL_SPHERE_PANORAMA_RESIZE_H
#define IBL_SPHERE_PANORAMA_RESIZE_H

#include "sphere/scan.h"

/* `rotation` is as in ibl_environment, and `texels` as in ibl_resample_sink. */
ibl_status ibl_panorama_resize_sink(ibl_context *context, const ibl_grid *source, double rotation,
                                    const ibl_grid *grid, float *texels, ibl_sink **sink);

#endif
