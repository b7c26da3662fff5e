/* The inside of an environment: rows, how they cover the sphere, and the edits still to apply. */
#ifndef IBL_SPHERE_ENVIRONMENT_H
#define IBL_SPHERE_ENVIRONMENT_H

#include "base/rows.h"
#include "iblkit/environment.h"
#include "sphere/grid.h"

struct ibl_environment {
    ibl_rows *rows; /* in the standard frame; a cube's faces follow each other from top to bottom */
    ibl_grid grid;
    /* Radians in [0, 2 pi). Light stored at longitude atan2(z, x) = a arrives from a - rotation. */
    double rotation;
    float gain, clamp;
    char *name; /* for messages; may be NULL */
};

/* Wraps rows that are a panorama, a cube or an octahedral map, as `layout` says; options->layout is
 * not read. Takes the rows, on failure too. */
IBL_INTERNAL ibl_status ibl_environment_from_rows(ibl_context *context, ibl_rows *rows,
                                                  ibl_layout layout, const char *name,
                                                  const ibl_environment_options *options,
                                                  ibl_environment **environment);

#endif
