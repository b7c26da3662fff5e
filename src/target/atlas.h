/* The cubeUV atlas of three.js up to r186: one block of 3 x 2 faces for each roughness. Level 0 is
 * the largest block. */
#ifndef IBL_TARGET_ATLAS_H
#define IBL_TARGET_ATLAS_H

#include "target/plan.h"

uint32_t ibl_atlas_block_count(uint32_t size);
ibl_grid ibl_atlas_grid(uint32_t size, uint32_t level);

/* At which the shader reads a level above 0. */
float ibl_atlas_roughness(uint32_t size, uint32_t level);

/* Dims the levels in place where three.js could not hold them. */
ibl_status ibl_encode_atlas(ibl_context *context, const ibl_planned_file *file, ibl_buffer *bytes);

/* Cuts an RGBA32F atlas into cubes without their borders, each with its roughness. Free them after
 * a failure too. */
ibl_status ibl_atlas_levels(ibl_context *context, const ibl_level *atlas, ibl_texture *cubes);

#endif
