#ifndef IBL_LIGHT_SPLIT_SUM_H
#define IBL_LIGHT_SPLIT_SUM_H

#include "base/kernel.h"
#include "iblkit/filter.h"

/* Integrates an RGBA32F texel for each of `count` values of n.v. */
IBL_DECLARE_KERNEL(void, ibl_split_sum_row,
                   (ibl_masking masking, float roughness, const float *cosines, size_t count,
                    float *texels));

#endif
