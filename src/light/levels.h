/* Any set of levels from an environment, each by the method that suits it. */
#ifndef IBL_LIGHT_LEVELS_H
#define IBL_LIGHT_LEVELS_H

#include "iblkit/filter.h"
#include "sphere/environment.h"

typedef struct ibl_level_request {
    ibl_lobe lobe;
    float roughness; /* perceptual; 0 is unfiltered, above 1 counts as 1, and Lambert ignores it */
    ibl_grid grid;
    float *texels; /* the caller's RGBA32F buffer, filled in the standard frame with alpha 1 */
} ibl_level_request;

/* Checks the options, which may be NULL, and lists their levels, without texels. */
ibl_status ibl_list_levels(ibl_context *context, const ibl_filter_options *options,
                           ibl_level_request requests[IBL_MAX_LEVELS], uint32_t *count);

/* Runs on the context's device. `summary` may be NULL. */
IBL_INTERNAL ibl_status ibl_compute_levels(ibl_context *context, const ibl_environment *environment,
                                           const ibl_level_request *requests, size_t count,
                                           ibl_summary *summary);

#endif
