/* The rows of a standard cube, from faces that lie some other way. */
#ifndef IBL_FORMAT_CUBE_ROWS_H
#define IBL_FORMAT_CUBE_ROWS_H

#include "base/rows.h"
#include "sphere/faces.h"

/* Faces that share rows are read once and held, up to this size (75 MB). Larger ones are streamed,
 * at the price of decoding each row again for each face in it. */
#define IBL_LARGEST_HELD_FACE 1024

/* Replaces `*rows`, a sheet of a cube in `frame`. After a failure they are destroyed. */
ibl_status ibl_unfold_sheet(ibl_context *context, const ibl_sheet *sheet, ibl_frame frame,
                            ibl_rows **rows);

/* Puts six images of one size under each other. Takes them, on failure too. */
ibl_status ibl_stack_faces(ibl_context *context, ibl_rows *const faces[6], ibl_rows **rows);

#endif
