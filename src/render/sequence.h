/* Sample points: a two-dimensional Sobol sequence, shuffled and scrambled afresh for each decision
 * along a path (Burley 2020, "Practical Hash-based Owen Scrambling"). They depend only on a seed
 * and an index, so no thread shares any state. */
#ifndef IBL_RENDER_SEQUENCE_H
#define IBL_RENDER_SEQUENCE_H

#include "render/vector.h"

#define IBL_BELOW_ONE 0x1.fffffep-1f

typedef struct ibl_sequence {
    uint32_t seed;
    uint32_t reversed_index;
} ibl_sequence;

/* Each in [0, 1). */
typedef struct ibl_pair {
    float u, v;
} ibl_pair;

IBL_INLINE uint32_t hash_bits(uint32_t bits)
{
    bits = (bits ^ bits >> 16) * 0x21f0aaadu;
    bits = (bits ^ bits >> 15) * 0x735a2d97u;
    return bits ^ bits >> 15;
}

IBL_INLINE float bits_to_unit(uint32_t bits)
{
    return (float)(int32_t)(bits >> 8) * 0x1p-24f;
}

IBL_INLINE uint32_t reverse_bits(uint32_t bits)
{
    bits = __builtin_bswap32(bits);
    bits = (bits & 0x0f0f0f0f) << 4 | (bits >> 4 & 0x0f0f0f0f);
    bits = (bits & 0x33333333) << 2 | (bits >> 2 & 0x33333333);
    return (bits & 0x55555555) << 1 | (bits >> 1 & 0x55555555);
}

/* A permutation in which each bit depends only on lower ones: Owen's scramble, on reversed bits. */
IBL_INLINE uint32_t scramble_upward(uint32_t bits, uint32_t seed)
{
    bits ^= bits * 0x3d20adeau;
    bits = (bits + seed) * (seed >> 16 | 1);
    bits ^= bits * 0x05526c56u;
    return bits ^ bits * 0x53a22864u;
}

/* The generator of Sobol's second dimension is Pascal's triangle modulo 2. */
IBL_INLINE uint32_t times_pascal_matrix(uint32_t bits)
{
    bits ^= bits >> 1 & 0x55555555;
    bits ^= bits >> 2 & 0x33333333;
    bits ^= bits >> 4 & 0x0f0f0f0f;
    bits ^= bits >> 8 & 0x00ff00ff;
    return bits ^ bits >> 16;
}

IBL_INLINE ibl_sequence start_sequence(uint32_t seed, uint32_t index)
{
    return (ibl_sequence){hash_bits(seed), reverse_bits(index)};
}

IBL_INLINE uint32_t next_seed(ibl_sequence *sequence)
{
    return sequence->seed = hash_bits(sequence->seed + 0x9e3779b9u);
}

IBL_INLINE ibl_pair next_pair(ibl_sequence *sequence)
{
    const uint32_t seed = next_seed(sequence);
    const uint32_t index = reverse_bits(scramble_upward(sequence->reversed_index, seed));
    const uint32_t u = scramble_upward(index, hash_bits(seed + 1));
    const uint32_t v = scramble_upward(times_pascal_matrix(index), hash_bits(seed + 2));
    return (ibl_pair){bits_to_unit(reverse_bits(u)), bits_to_unit(reverse_bits(v))};
}

/* Unstratified bits, different for each sample. */
IBL_INLINE uint32_t next_bits(ibl_sequence *sequence)
{
    return hash_bits(next_seed(sequence) ^ sequence->reversed_index);
}

#endif
