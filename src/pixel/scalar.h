/* Half floats and the sRGB curve, one value at a time. */
#ifndef IBL_PIXEL_SCALAR_H
#define IBL_PIXEL_SCALAR_H

#include "base/context.h"

#include <math.h>
#include <string.h>

#define IBL_HALF_MAX 65504.0f
#define IBL_RGBD_GAMMA 2.2f

static inline float ibl_half_to_float(uint16_t half)
{
    const uint32_t magnitude = half & 0x7fff;
    const uint32_t bits = (magnitude << 13) + (magnitude < 0x7c00 ? 112u << 23 : 224u << 23);
    float value;
    memcpy(&value, &bits, sizeof value);
    if (magnitude < 0x400)
        value = (float)magnitude * 0x1p-24f;
    return half & 0x8000 ? -value : value;
}

/* Rounds to the nearest finite half. NaN becomes 0. */
static inline uint16_t ibl_float_to_half(float value)
{
    const float magnitude = isnan(value) ? 0 : IBL_MIN(fabsf(value), IBL_HALF_MAX);
    uint32_t bits;
    memcpy(&bits, &magnitude, sizeof bits);
    const uint32_t half = magnitude < 0x1p-14f
                              ? (uint32_t)lrintf(magnitude * 0x1p24f)
                              : (bits - (112u << 23) + 0xfff + (bits >> 13 & 1)) >> 13;
    return (uint16_t)(half | (value < 0 ? 0x8000 : 0));
}

static inline float ibl_srgb_to_linear(float value)
{
    return value <= 0.04045f ? value / 12.92f : powf((value + 0.055f) / 1.055f, 2.4f);
}

static inline float ibl_linear_to_srgb(float value)
{
    return value <= 0.0031308f ? value * 12.92f : 1.055f * powf(value, 1 / 2.4f) - 0.055f;
}

/* The linear value of each sRGB byte. */
static inline void ibl_srgb_table(float linear[256])
{
    for (int i = 0; i < 256; i++)
        linear[i] = ibl_srgb_to_linear((float)i / 255);
}

#endif
