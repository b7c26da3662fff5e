/* The errors of one level: of every texel, or of one texel from each of its cells. */
#ifndef IBL_INSPECT_ERROR_MAP_H
#define IBL_INSPECT_ERROR_MAP_H

#include "iblkit/inspect.h"
#include "sphere/grid.h"

typedef struct ibl_error_map {
    ibl_grid cells; /* the level's own grid, or a coarser one of its layout */
    float *errors;
} ibl_error_map;

/* Sets `sampled`, `mean` and `p99`, and raises `worst`. */
void ibl_summarize_errors(const ibl_error_map *map, ibl_level_error *summary);

ibl_status ibl_draw_heat_map(ibl_context *context, const ibl_error_map *maps, uint32_t count,
                             ibl_texture *picture);

#endif
