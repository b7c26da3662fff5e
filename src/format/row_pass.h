/* One parallel pass over rows, with their values as stored. */
#ifndef IBL_FORMAT_ROW_PASS_H
#define IBL_FORMAT_ROW_PASS_H

#include "base/rows.h"

/* Calls `visit` once for each band of the range, from several threads at once. */
ibl_status ibl_visit_rows(ibl_context *context, ibl_rows *rows, uint32_t first_row,
                          uint32_t end_row, void (*visit)(void *data, const ibl_band *band),
                          void *data);

#endif
