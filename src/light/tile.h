/* A square of 8 x 8 output points, the unit of the filter's work. */
#ifndef IBL_LIGHT_TILE_H
#define IBL_LIGHT_TILE_H

#include "light/node_vector.h"

#define TILE_SIDE 8
#define QUARTER_SIDE 4
#define TILE_POINTS (TILE_SIDE * TILE_SIDE)
#define TILE_VECTORS (TILE_POINTS / IBL_LANES)

typedef struct tile_points {
    vector3 normals[TILE_VECTORS]; /* in the tree's frame, row by row */
    float centre[3], radius;       /* of a ball that holds the whole tile */
    int side; /* TILE_SIDE, or QUARTER_SIDE with the first points alone in use */
} tile_points;

typedef struct tile_light {
    _Alignas(IBL_ALIGNMENT) float channels[3][TILE_POINTS];
} tile_light;

#endif
