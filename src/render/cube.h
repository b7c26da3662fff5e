/* Cubes whose faces have a border, so that filtered lookups never cross an edge. */
#ifndef IBL_RENDER_CUBE_H
#define IBL_RENDER_CUBE_H

#include "light/levels.h"
#include "render/sequence.h"

#define IBL_CUBE_BORDER 2

typedef struct ibl_cube {
    float4 *texels; /* NULL: black */
    uint32_t size;  /* of a face, without its border */
    bool lacks_border;
    /* For sampling: running totals over the 6 * size rows, and then within each row. */
    float *row_totals, *column_totals;
    uint16_t *row_guide; /* followed by one for each row's columns */
} ibl_cube;

/* Allocates the cube, and describes it for ibl_compute_levels. */
ibl_status ibl_request_cube(ibl_context *context, ibl_lobe lobe, float roughness, uint32_t size,
                            ibl_cube *cube, ibl_level_request *request);

/* After ibl_compute_levels. */
void ibl_complete_cube(ibl_cube *cube);

/* A zeroed cube may be freed. */
void ibl_cube_free(ibl_context *context, ibl_cube *cube);

/* Bilinear. The direction may have any length. */
float4 ibl_read_cube(const ibl_cube *cube, float4 direction);
float4 ibl_read_between_cubes(const ibl_cube cubes[2], float4 direction, float blend);

/* A cubic B-spline, which shows no texels however far it is magnified. */
float4 ibl_read_cube_smoothly(const ibl_cube *cube, float4 direction);

/* Makes the totals, unless the cube is black. */
ibl_status ibl_prepare_cube_sampling(ibl_context *context, ibl_cube *cube);

/* A unit direction, chosen by the light that it brings; `density` is per steradian. */
float4 ibl_sample_cube(const ibl_cube *cube, ibl_pair pair, float *density);
float ibl_cube_density(const ibl_cube *cube, float4 direction);

#endif
