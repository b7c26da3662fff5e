/* Rows over encoded texels in memory or in a file, decoded as they are read. */
#ifndef IBL_FORMAT_TEXEL_ROWS_H
#define IBL_FORMAT_TEXEL_ROWS_H

#include "format/image.h"

/* Level 0 of an image of plain texels, or of one with a stream. Takes its input, unless it fails.
 */
ibl_status ibl_rows_from_image(ibl_context *context, ibl_image *image, ibl_rows **rows);

/* The SH of a cube's level 0, in the frame that the cube is in. */
ibl_status ibl_project_cube(ibl_context *context, const ibl_texture *cube, ibl_sh *sh);

#endif
