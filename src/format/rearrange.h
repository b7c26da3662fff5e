/* Moving a cube's faces into and out of one image. */
#ifndef IBL_FORMAT_REARRANGE_H
#define IBL_FORMAT_REARRANGE_H

#include "sphere/faces.h"

/* Makes a sheet of a cube or a cube of a sheet, whichever the source is not, and gives it `layout`.
 * The sheet has no border. */
ibl_status ibl_rearrange(ibl_context *context, const ibl_texture *source, const ibl_sheet *sheet,
                         ibl_layout layout, ibl_texture *result);

#endif
