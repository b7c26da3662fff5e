/* Bringing a level under a ceiling without losing its energy or shifting a hue. */
#ifndef IBL_SPHERE_SPREAD_H
#define IBL_SPHERE_SPREAD_H

#include "sphere/grid.h"

/* RGBA32F faces whose rows are copied only when they have to change. */
typedef struct ibl_spread_faces {
    const float *original[6];
    float *changed[6];          /* NULL until then; the caller frees them */
    uint32_t top[6], bottom[6]; /* of the rows that have been copied there */
} ibl_spread_faces;

/* Copies what a changed face lacks of the rows from `top` to `bottom`. */
void ibl_spread_copy_rows(ibl_spread_faces *faces, uint32_t face, uint32_t width, uint32_t top,
                          uint32_t bottom);

bool ibl_any_over(const float *values, size_t count, float ceiling);

/* Dims each texel whose largest channel is over `ceiling`, and pours its excess into the nearest
 * texels with room, across face edges too. Energy is lost only if the whole level is full. The grid
 * may be flat, and a cube may have a border. */
ibl_status ibl_spread_excess(ibl_context *context, const ibl_grid *grid, float ceiling,
                             ibl_spread_faces *faces);

/* The same in place, for the tiles of an atlas: encoding would spread them into each other. */
ibl_status ibl_spread_excess_in_place(ibl_context *context, const ibl_grid *grid, float ceiling,
                                      float *texels);

#endif
