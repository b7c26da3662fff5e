/* The fast path from a panorama to an unfiltered cube. */
#ifndef IBL_SPHERE_PANORAMA_TO_CUBE_H
#define IBL_SPHERE_PANORAMA_TO_CUBE_H

#include "sphere/scan.h"

/* A sink that fills `texels` (RGBA32F, six faces of size x size) with area averages of a panorama
 * whose pixels are uniform, turned by `rotation` as in ibl_environment. It keeps both energy and a
 * constant. It needs pixels no wider than about a texel, and at least 256 rows. */
ibl_status ibl_panorama_to_cube_sink(ibl_context *context, const ibl_grid *panorama,
                                     double rotation, uint32_t size, float *texels,
                                     ibl_sink **sink);

#endif
