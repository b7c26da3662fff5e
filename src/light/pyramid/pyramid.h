/* The filter for narrow GGX lobes: a sum of Gaussian blurs, on stereographic planes. */
#ifndef IBL_LIGHT_PYRAMID_PYRAMID_H
#define IBL_LIGHT_PYRAMID_PYRAMID_H

#include "light/lobe.h"
#include "light/pyramid/points.h"

/* Whether it is accurate for a level of this grid and lobe, and faster than the walk. */
bool ibl_pyramid_suits(const ibl_grid *grid, const ibl_lobe_plan *lobe);

typedef struct ibl_pyramid_job {
    const ibl_light_points *points;
    const ibl_summary *summary;
    double rotation;
    /* The narrowest first. Those with a mirror part hold the unfiltered level. */
    const ibl_level_request *requests;
    const ibl_lobe_plan *lobes;
    size_t count;
    float progress; /* the part of "filtering" that this is */
} ibl_pyramid_job;

ibl_status ibl_filter_by_pyramid(ibl_context *context, const ibl_pyramid_job *job);

#endif
