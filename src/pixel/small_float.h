/* Vectors of the unsigned floats with five exponent bits: half's magnitude, and 11 and 10 bits. */
#ifndef IBL_PIXEL_SMALL_FLOAT_H
#define IBL_PIXEL_SMALL_FLOAT_H

#include "base/simd.h"

#define IBL_SMALL_FLOAT_REBIAS ((127 - 15) << 23)

/* Rounds a value between 0 and the format's largest to the nearest, ties to even. */
IBL_INLINE vint vto_small_float(vfloat value, int mantissa_bits)
{
    const int dropped = 23 - mantissa_bits;
    const vint bits = (vint)value;
    const vint normal =
        (bits - IBL_SMALL_FLOAT_REBIAS + ((1 << (dropped - 1)) - 1) + (bits >> dropped & 1)) >>
        dropped;
    /* Adding this leaves the count of least steps in the low bits. */
    const vfloat rounder = vsplat(0x1p-14f * (float)(1 << dropped));
    const vint subnormal = (vint)(value + rounder) - (vint)rounder;
    return (vint)vselect(value < 0x1p-14f, (vfloat)subnormal, (vfloat)normal);
}

IBL_INLINE vfloat vfrom_small_float(vint bits, int mantissa_bits)
{
    const vint is_special = bits >= 31 << mantissa_bits;
    const vint normal = (bits << (23 - mantissa_bits)) + IBL_SMALL_FLOAT_REBIAS +
                        (is_special & IBL_SMALL_FLOAT_REBIAS);
    const vfloat subnormal = vto_float(bits) * (0x1p-14f / (float)(1 << mantissa_bits));
    return vselect(bits < 1 << mantissa_bits, subnormal, (vfloat)normal);
}

#endif
