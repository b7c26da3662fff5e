/* The lobes' formulas, a vector at a time. */
#ifndef IBL_LIGHT_LOBE_VECTOR_H
#define IBL_LIGHT_LOBE_VECTOR_H

#include "base/simd.h"

#define LOBE_FUNCTION IBL_INLINE
#define LOBE_REAL vfloat
#define LOBE_SCALAR float
#define LOBE_RECIPROCAL vrough_reciprocal
#define LOBE_POWER(x, p) vexp2((p)*vlog2(x))
#define LOBE_SERIES(value, slope, curve) ((lobe_series){value, slope, curve})
#include "light/lobe_formulas.h"

#endif
