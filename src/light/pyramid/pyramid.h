/* The filter for narrow GGX lobes: a sum of Gaussian blurs, on stereographic planes. */
#ifndef IBL_LIGHT_PYRAMID_PYRAMID_H
#define IBL_LIGHT_PYRAMID_PYRAMID_H

#include "light/lobe.h"
#include "light/points.h"

/* Whether it is accurate for a level of this grid and lobe, and faster than the walk. */
bool ibl_pyramid_suits(const ibl_grid *grid, const ibl_lobe_plan *lobe);

ibl_status ibl_filter_by_pyramid(ibl_context *context, const ibl_filter_job *job,
                                 const ibl_light_points *points);

#endif
