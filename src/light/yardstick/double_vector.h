/* Vectors of doubles, as wide as those of base/simd.h. */
#ifndef IBL_LIGHT_YARDSTICK_DOUBLE_VECTOR_H
#define IBL_LIGHT_YARDSTICK_DOUBLE_VECTOR_H

#include "base/simd.h"

#define DOUBLE_LANES (IBL_LANES / 2)

/* It may stand for the elements of any array of doubles. */
typedef double vdouble __attribute__((vector_size(4 * IBL_LANES), aligned(8), may_alias));

IBL_INLINE vdouble at(const double *values, size_t index)
{
    return *(const vdouble *)&values[index];
}

IBL_INLINE double total(vdouble values)
{
    typedef double pair __attribute__((vector_size(16)));
    pair pairs[DOUBLE_LANES / 2], sum = {0};
    memcpy(pairs, &values, sizeof values);
    for (int i = 0; i < DOUBLE_LANES / 2; i++)
        sum += pairs[i];
    return sum[0] + sum[1];
}

#endif
