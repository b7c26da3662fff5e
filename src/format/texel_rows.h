/* Rows over encoded texels in memory, decoded as they are read. */
#ifndef IBL_FORMAT_TEXEL_ROWS_H
#define IBL_FORMAT_TEXEL_ROWS_H

#include "base/rows.h"
#include "iblkit/environment.h"
#include "pixel/texels.h"

/* Faces follow each other. `owned`, which may be NULL, is freed with the rows, or at once on
 * failure. */
ibl_status ibl_rows_from_texels(ibl_context *context, const ibl_texels *texels, void *owned,
                                ibl_rows **rows);

/* The SH of a cube's level 0, in the frame that the cube is in. */
ibl_status ibl_project_cube(ibl_context *context, const ibl_texture *cube, ibl_sh *sh);

#endif
