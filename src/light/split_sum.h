#ifndef IBL_LIGHT_SPLIT_SUM_H
#define IBL_LIGHT_SPLIT_SUM_H

#include "base/kernel.h"
#include "iblkit/filter.h"

/* Fills row y of the table, as RGBA32F. */
IBL_DECLARE_KERNEL(void, ibl_split_sum_row,
                   (ibl_masking masking, uint32_t size, uint32_t y, float *texels));

#endif
