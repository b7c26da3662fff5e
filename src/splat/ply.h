/* Between the two kinds of splat PLY. */
#ifndef IBL_SPLAT_PLY_H
#define IBL_SPLAT_PLY_H

#include "splat/decode.h"
#include "splat/ply_file.h"

/* The degree that an element's f_rest properties make, and their columns in our order. */
ibl_status ibl_ply_find_harmonics(ibl_context *context, const ibl_ply_element *element,
                                  uint32_t *degree, int columns[3 * IBL_SPLAT_HARMONICS]);

ibl_status ibl_load_compressed_ply(ibl_scene_builder *builder, const ibl_ply *ply,
                                   const ibl_ply_element *vertices);

#endif
