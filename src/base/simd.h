/* Vectors as wide as the instruction set being compiled for, on the compiler's vector extensions.
 * Comparisons give a vint of -1 or 0 in each lane. */
#ifndef IBL_BASE_SIMD_H
#define IBL_BASE_SIMD_H

#include "base/kernel.h"

#include <string.h>

#if defined(__AVX512F__)
#include <immintrin.h>
#define IBL_LANES 16
#define IBL_X86(operation) _mm512_##operation
#define IBL_EACH_LANE(f)                                                                           \
    f(0), f(1), f(2), f(3), f(4), f(5), f(6), f(7), f(8), f(9), f(10), f(11), f(12), f(13), f(14), \
        f(15)
#elif defined(__AVX2__)
#include <immintrin.h>
#define IBL_LANES 8
#define IBL_X86(operation) _mm256_##operation
#define IBL_EACH_LANE(f) f(0), f(1), f(2), f(3), f(4), f(5), f(6), f(7)
#else
#define IBL_LANES 4
#define IBL_EACH_LANE(f) f(0), f(1), f(2), f(3)
#if defined(__SSE2__)
#include <emmintrin.h>
#define IBL_X86(operation) _mm_##operation
#elif defined(__aarch64__)
#include <arm_neon.h>
#elif defined(__wasm_simd128__)
#include <wasm_simd128.h>
#endif
#endif

#define IBL_FOURS (IBL_LANES / 4) /* RGBA texels, or rows of four, in a vector */
#define IBL_INLINE static inline __attribute__((always_inline))

typedef float vfloat __attribute__((vector_size(4 * IBL_LANES)));
typedef int32_t vint __attribute__((vector_size(4 * IBL_LANES)));
typedef uint32_t vuint __attribute__((vector_size(4 * IBL_LANES)));
typedef float float4 __attribute__((vector_size(16))); /* one RGBA texel */
typedef int32_t int4 __attribute__((vector_size(16)));

#define IBL_LANE_INDEX(i) (i)
#define IBL_LANE_BIT(i) (1U << (i))
#define IBL_LANE_EVEN(i) (2 * (i))
#define IBL_LANE_ODD(i) (2 * (i) + 1)
#define IBL_LANE_ZIP_LOW(i) ((i) / 2 + (i) % 2 * IBL_LANES)
#define IBL_LANE_ZIP_HIGH(i) (IBL_LANE_ZIP_LOW(i) + IBL_LANES / 2)

IBL_INLINE vfloat vsplat(float value)
{
    return value - (vfloat){0};
}

/* 0, 1, 2, ... */
IBL_INLINE vfloat vlane_indices(void)
{
    return (vfloat){IBL_EACH_LANE(IBL_LANE_INDEX)};
}

IBL_INLINE vfloat vload(const float *source)
{
    vfloat value;
    memcpy(&value, source, sizeof value);
    return value;
}

IBL_INLINE void vstore(float *destination, vfloat value)
{
    memcpy(destination, &value, sizeof value);
}

/* Four floats from each of IBL_LANES / 4 places. */
IBL_INLINE vfloat vload_fours(const float *const *sources)
{
#if IBL_LANES == 16
    __m512 value = _mm512_broadcast_f32x4(_mm_loadu_ps(sources[0]));
    value = _mm512_mask_broadcast_f32x4(value, 0x00f0, _mm_loadu_ps(sources[1]));
    value = _mm512_mask_broadcast_f32x4(value, 0x0f00, _mm_loadu_ps(sources[2]));
    return _mm512_mask_broadcast_f32x4(value, 0xf000, _mm_loadu_ps(sources[3]));
#elif IBL_LANES == 8
    return _mm256_loadu2_m128(sources[1], sources[0]);
#else
    return vload(sources[0]);
#endif
}

/* One byte into each lane. */
IBL_INLINE vint vload_bytes(const uint8_t *source)
{
#if IBL_LANES == 16
    return (vint)_mm512_cvtepu8_epi32(_mm_loadu_si128((const __m128i *)source));
#elif IBL_LANES == 8
    return (vint)_mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i *)source));
#elif defined(__wasm_simd128__)
    return (vint)wasm_u32x4_extend_low_u16x8(
        wasm_u16x8_extend_low_u8x16(wasm_v128_load32_zero(source)));
#else
    return (vint){source[0], source[1], source[2], source[3]};
#endif
}

IBL_INLINE vfloat vto_float(vint value)
{
    return __builtin_convertvector(value, vfloat);
}

IBL_INLINE vint vtruncate(vfloat value)
{
    return __builtin_convertvector(value, vint);
}

IBL_INLINE vfloat vselect(vint mask, vfloat if_set, vfloat if_clear)
{
    return (vfloat)((mask & (vint)if_set) | (~mask & (vint)if_clear));
}

/* Bit i is set where lane i of the mask is. */
IBL_INLINE unsigned vmask_bits(vint mask)
{
#if IBL_LANES == 16
    return _mm512_movepi32_mask((__m512i)mask);
#elif defined(IBL_X86)
    return (unsigned)IBL_X86(movemask_ps)((vfloat)mask);
#elif defined(__wasm_simd128__)
    return wasm_i32x4_bitmask((v128_t)mask);
#else
    const vint bits = mask & (vint){1, 2, 4, 8};
    return (unsigned)(bits[0] | bits[1] | bits[2] | bits[3]);
#endif
}

IBL_INLINE vint vmask_of_bits(unsigned bits)
{
    return ((vuint){IBL_EACH_LANE(IBL_LANE_BIT)} & bits) != 0;
}

/* Both give `b` where `a` is NaN. */
IBL_INLINE vfloat vmin(vfloat a, vfloat b)
{
#ifdef IBL_X86
    return IBL_X86(min_ps)(a, b);
#elif defined(__aarch64__)
    return vminnmq_f32(a, b);
#elif defined(__wasm_simd128__)
    return (vfloat)wasm_f32x4_pmin((v128_t)b, (v128_t)a);
#else
    return vselect(a < b, a, b);
#endif
}

IBL_INLINE vfloat vmax(vfloat a, vfloat b)
{
#ifdef IBL_X86
    return IBL_X86(max_ps)(a, b);
#elif defined(__aarch64__)
    return vmaxnmq_f32(a, b);
#elif defined(__wasm_simd128__)
    return (vfloat)wasm_f32x4_pmax((v128_t)b, (v128_t)a);
#else
    return vselect(a > b, a, b);
#endif
}

IBL_INLINE vfloat vclamp(vfloat value, float low, float high)
{
    return vmin(vmax(value, vsplat(low)), vsplat(high));
}

IBL_INLINE float4 float4_clamp(float4 value, float4 low, float4 high)
{
    const int4 under = value<low, over = value> high;
    return (float4)((under & (int4)low) | (over & (int4)high) | (~(under | over) & (int4)value));
}

IBL_INLINE vfloat vabs(vfloat value)
{
    return (vfloat)((vint)value & INT32_MAX);
}

IBL_INLINE vfloat vsqrt(vfloat value)
{
#ifdef IBL_X86
    return IBL_X86(sqrt_ps)(value);
#elif defined(__aarch64__)
    return vsqrtq_f32(value);
#elif defined(__wasm_simd128__)
    return (vfloat)wasm_f32x4_sqrt((v128_t)value);
#else
    for (int i = 0; i < IBL_LANES; i++)
        value[i] = __builtin_sqrtf(value[i]);
    return value;
#endif
}

/* 1 / x and 1 / sqrt(x), to a relative error of 4e-4 or better. */
IBL_INLINE vfloat vrough_reciprocal(vfloat value)
{
#if IBL_LANES == 16
    return _mm512_rcp14_ps(value);
#elif defined(IBL_X86)
    return IBL_X86(rcp_ps)(value);
#else
    return 1.0f / value;
#endif
}

IBL_INLINE vfloat vrough_rsqrt(vfloat value)
{
#if IBL_LANES == 16
    return _mm512_rsqrt14_ps(value);
#elif defined(IBL_X86)
    return IBL_X86(rsqrt_ps)(value);
#else
    return 1.0f / vsqrt(value);
#endif
}

IBL_INLINE vfloat vrough_sqrt(vfloat value)
{
    return value * vrough_rsqrt(value + 1e-36f);
}

/* The even and the odd lanes of a followed by b. */
IBL_INLINE vfloat veven(vfloat a, vfloat b)
{
    return __builtin_shufflevector(a, b, IBL_EACH_LANE(IBL_LANE_EVEN));
}

IBL_INLINE vfloat vodd(vfloat a, vfloat b)
{
    return __builtin_shufflevector(a, b, IBL_EACH_LANE(IBL_LANE_ODD));
}

/* The first and the second half of a0 b0 a1 b1 ... */
IBL_INLINE vfloat vzip_low(vfloat a, vfloat b)
{
    return __builtin_shufflevector(a, b, IBL_EACH_LANE(IBL_LANE_ZIP_LOW));
}

IBL_INLINE vfloat vzip_high(vfloat a, vfloat b)
{
    return __builtin_shufflevector(a, b, IBL_EACH_LANE(IBL_LANE_ZIP_HIGH));
}

/* IBL_LANES interleaved RGBA texels, from and to one vector for each channel. */
IBL_INLINE void vload_rgba(const float *texels, vfloat channels[4])
{
    const size_t n = IBL_LANES;
    const vfloat a = vload(texels), b = vload(texels + n);
    const vfloat c = vload(texels + 2 * n), d = vload(texels + 3 * n);
    channels[0] = veven(veven(a, b), veven(c, d));
    channels[1] = veven(vodd(a, b), vodd(c, d));
    channels[2] = vodd(veven(a, b), veven(c, d));
    channels[3] = vodd(vodd(a, b), vodd(c, d));
}

IBL_INLINE void vstore_rgba(float *texels, vfloat r, vfloat g, vfloat b, vfloat a)
{
    const size_t n = IBL_LANES;
    vstore(texels, vzip_low(vzip_low(r, b), vzip_low(g, a)));
    vstore(texels + n, vzip_high(vzip_low(r, b), vzip_low(g, a)));
    vstore(texels + 2 * n, vzip_low(vzip_high(r, b), vzip_high(g, a)));
    vstore(texels + 3 * n, vzip_high(vzip_high(r, b), vzip_high(g, a)));
}

IBL_INLINE float vsum(vfloat value)
{
    for (int n = IBL_LANES; n > 1; n /= 2)
        value = veven(value, value) + vodd(value, value);
    return value[0];
}

/* Of the RGBA texels in a vector. */
IBL_INLINE float4 vsum_fours(vfloat value)
{
    float4 fours[IBL_LANES / 4];
    memcpy(fours, &value, sizeof value);
    for (int i = 1; i < IBL_LANES / 4; i++)
        fours[0] += fours[i];
    return fours[0];
}

IBL_INLINE float vleast(vfloat value)
{
    for (int n = IBL_LANES; n > 1; n /= 2)
        value = vmin(veven(value, value), vodd(value, value));
    return value[0];
}

IBL_INLINE float vgreatest(vfloat value)
{
    return -vleast(-value);
}

/* Of a positive normal number, to 1e-7 plus rounding. */
IBL_INLINE vfloat vlog2(vfloat value)
{
    const int32_t sqrt_half_bits = 0x3f3504f3;
    const vint exponent = ((vint)value - sqrt_half_bits) >> 23;
    const vfloat mantissa = (vfloat)((vuint)value - ((vuint)exponent << 23));
    const vfloat z = (mantissa - 1.0f) / (mantissa + 1.0f), zz = z * z; /* the series of atanh */
    return vto_float(exponent) +
           z * (2.88539008f + zz * (0.96179669f + zz * (0.57707802f + zz * 0.41219858f)));
}

/* To a relative error of 3e-6. The argument is clamped to the normal range. */
IBL_INLINE vfloat vexp2(vfloat value)
{
    const float rounder = 12582912.0f; /* adding 1.5 * 2^23 leaves the nearest integer's bits */
    value = vclamp(value, -126.0f, 127.0f);
    const vfloat shifted = value + rounder, f = value - (shifted - rounder);
    const vfloat tail = 0.05550411f + f * (0.00966637f + f * 0.00133814f);
    const vfloat power = 1.0f + f * (0.69314718f + f * (0.24022349f + f * tail));
    return (vfloat)((vuint)power + ((vuint)shifted << 23));
}

/* For angles within a few turns of zero, to 2e-7. */
IBL_INLINE void vsincos(vfloat angle, vfloat *sine, vfloat *cosine)
{
    const float rounder = 12582912.0f;
    const vfloat shifted = angle * 0.636619772f + rounder, quarters = shifted - rounder;
    const vfloat x = (angle - quarters * 1.5703125f) - quarters * 4.83826795e-4f, xx = x * x;
    const vfloat sine_tail = 1.0f / 120 + xx * (-1.0f / 5040 + xx * (1.0f / 362880));
    const vfloat cosine_tail = 1.0f / 24 + xx * (-1.0f / 720 + xx * (1.0f / 40320));
    const vfloat s = x + x * xx * (-1.0f / 6 + xx * sine_tail);
    const vfloat c = 1.0f + xx * (-0.5f + xx * cosine_tail);
    const vuint quadrant = (vuint)shifted;
    const vint swapped = (quadrant & 1) != 0;
    *sine = (vfloat)((vuint)vselect(swapped, c, s) ^ ((quadrant & 2) << 30));
    *cosine = (vfloat)((vuint)vselect(swapped, s, c) ^ (((quadrant + 1) & 2) << 30));
}

#endif
