/* Measures levels against the exact integral, on a sample of their texels. */
#ifndef IBL_INSPECT_SAMPLE_H
#define IBL_INSPECT_SAMPLE_H

#include "inspect/error_map.h"
#include "light/levels.h"

/* Cuts a level into about `samples` cells, or 0 for a number that suits the source. */
ibl_grid ibl_sample_cells(const ibl_level_request *request, const ibl_grid *source,
                          uint32_t samples);

typedef struct ibl_sampled_level {
    /* The level's lobe and grid. Its texels hold the fast filter's result, which only points out
     * where else to look for the worst texel. */
    const ibl_level_request *estimate;
    const float *measured;
    ibl_error_map *map;       /* whose errors are filled in */
    ibl_level_error *summary; /* whose `worst` is raised */
} ibl_sampled_level;

ibl_status ibl_measure_samples(ibl_context *context, const ibl_environment *source,
                               const float mean[3], const ibl_sampled_level *levels, size_t count);

/* ibl_texel_error, for a reference in floats. */
float ibl_error_between(const float got[3], const float reference[3], const float mean[3]);

#endif
