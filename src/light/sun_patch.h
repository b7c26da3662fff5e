/* A copy of an environment's pixels around one direction, which can be edited and put back. */
#ifndef IBL_LIGHT_SUN_PATCH_H
#define IBL_LIGHT_SUN_PATCH_H

#include "sphere/environment.h"

#define IBL_RUN_PIXELS IBL_ROW_PADDING

/* Neighbours in a row, with exposure and clamp applied. */
typedef struct ibl_pixel_run {
    float rgb[3][IBL_RUN_PIXELS];
    uint32_t row, x; /* rows are counted through all faces */
    uint32_t edited; /* a bit for each pixel */
} ibl_pixel_run;

typedef struct ibl_patch {
    ibl_pixel_run *runs; /* ordered by row */
    size_t count;
} ibl_patch;

/* Copies at least the pixels within `radius` radians of the unit `centre`, which is a direction
 * before the environment's rotation. */
ibl_status ibl_read_patch(ibl_context *context, const ibl_environment *environment,
                          const float centre[3], double radius, ibl_patch *patch);

/* The environment, which is borrowed, with the edited pixels in place of its own. Takes the runs,
 * on failure too. */
ibl_status ibl_patched_environment(ibl_context *context, const ibl_environment *environment,
                                   ibl_patch patch, ibl_environment **patched);

#endif
