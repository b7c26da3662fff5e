/* Rows over encoded texels in memory or in a file, decoded as they are read. */
#ifndef IBL_FORMAT_TEXEL_ROWS_H
#define IBL_FORMAT_TEXEL_ROWS_H

#include "format/image.h"

/* Faces follow each other. `owned`, which may be NULL, is freed with the rows, or at once on
 * failure. */
ibl_status ibl_rows_from_texels(ibl_context *context, const ibl_texels *texels, void *owned,
                                ibl_rows **rows);

/* Likewise, with the faces in `input`, which this takes. Those of `shape` are not read. */
ibl_status ibl_rows_from_input(ibl_context *context, const ibl_texels *shape, ibl_input input,
                               const ibl_extent faces[6], ibl_rows **rows);

/* The SH of a cube's level 0, in the frame that the cube is in. */
ibl_status ibl_project_cube(ibl_context *context, const ibl_texture *cube, ibl_sh *sh);

#endif
