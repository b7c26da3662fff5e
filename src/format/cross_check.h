/* Telling a cross from a photograph of the same shape. */
#ifndef IBL_FORMAT_CROSS_CHECK_H
#define IBL_FORMAT_CROSS_CHECK_H

#include "base/rows.h"
#include "sphere/faces.h"

/* Reads a few rows, and refuses them with IBL_ERROR_UNSUPPORTED if they plainly are no cross. */
ibl_status ibl_check_cross(ibl_context *context, const ibl_sheet *cross, ibl_rows *rows);

#endif
