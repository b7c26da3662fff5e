#include "light/exact_sum.h"

#include "base/simd.h"

#include <math.h>

#define DOUBLE_LANES (IBL_LANES / 2)

typedef double vdouble __attribute__((vector_size(4 * IBL_LANES), may_alias));
typedef int64_t vlong __attribute__((vector_size(4 * IBL_LANES)));
typedef uint64_t vulong __attribute__((vector_size(4 * IBL_LANES)));

/* base^exponent for a base in [0, 1], to 1e-9 times the exponent. libm's would take twenty times as
 * long as the rest of the loop. */
IBL_INLINE vdouble power(vdouble base, double exponent)
{
    const double rounder = 0x1.8p52; /* adding it leaves the nearest integer in the low bits */
    const vulong biased = ((vulong)base + (0x3ff0000000000000 - 0x3fe6a09e667f3bcd)) >> 52;
    const vdouble mantissa = (vdouble)((vulong)base - ((biased - 1023) << 52));
    const vdouble octaves = (vdouble)(biased | 0x4338000000000000) - (rounder + 1023);
    const vdouble z = (mantissa - 1) / (mantissa + 1), zz = z * z;
    const vdouble series = 1 + zz * (1. / 3 + zz * (1. / 5 + zz * (1. / 7 + zz * (1. / 9))));
    const vdouble twos = exponent * (octaves + 2 * M_LOG2E * z * series);
    const vdouble shifted = twos + rounder, rest = (twos - (shifted - rounder)) * M_LN2;
    vdouble result = 1 + rest * (1. / 8);
    for (int term = 7; term > 0; term--)
        result = 1 + result * rest * (1. / term);
    return (vdouble)(((vulong)result + ((vulong)shifted << 52)) & (vulong)(twos > -1000));
}

IBL_INLINE vdouble lobe(const ibl_exact_probe *probe, bool is_charlie, vdouble c)
{
    const double aa = probe->alpha * probe->alpha;
    const vdouble root = (1 + aa) - (1 - aa) * c;
    const vdouble k =
        is_charlie ? c * power((1 - c) / 2, 1 / (2 * probe->alpha)) : c / (root * root);
    return (vdouble)((vlong)k & (c > 0) & (is_charlie ? c < 1 : c < 2));
}

double IBL_KERNEL(ibl_exact_lobe)(const ibl_exact_probe *probe, double cosine)
{
    return lobe(probe, probe->is_charlie, cosine + (vdouble){0})[0];
}

IBL_INLINE size_t sum_run(const ibl_exact_probe *probe, bool is_charlie, const ibl_exact_run *run,
                          size_t count, double sum[3], uint16_t *coarse)
{
    const ibl_exact_probe p = *probe;
    vdouble red = {0}, green = {0}, blue = {0};
    size_t coarse_count = 0;
    for (size_t i = 0; i < count; i += DOUBLE_LANES) {
        const vdouble c = *(const vdouble *)&run->direction[0][i] * p.normal[0] +
                          *(const vdouble *)&run->direction[1][i] * p.normal[1] +
                          *(const vdouble *)&run->direction[2][i] * p.normal[2];
        /* Dark and bright pixels have a zero direction. */
        const vlong is_coarse = (c > p.coarse_from) & (c < p.coarse_to) & (c != 0);
        if (vmask_bits((vint)is_coarse))
            for (size_t lane = 0; lane < DOUBLE_LANES; lane++)
                if (is_coarse[lane] && i + lane < count)
                    coarse[coarse_count++] = (uint16_t)(i + lane);
        if (!vmask_bits((vint)(c > 0)))
            continue;
        const vdouble k = (vdouble)((vlong)lobe(&p, is_charlie, c) & ~is_coarse);
        red += k * *(const vdouble *)&run->flux[0][i];
        green += k * *(const vdouble *)&run->flux[1][i];
        blue += k * *(const vdouble *)&run->flux[2][i];
    }
    for (int lane = 0; lane < DOUBLE_LANES; lane++) {
        sum[0] += red[lane];
        sum[1] += green[lane];
        sum[2] += blue[lane];
    }
    return coarse_count;
}

size_t IBL_KERNEL(ibl_exact_sum)(const ibl_exact_probe *probe, const ibl_exact_run *run,
                                 size_t count, double sum[3], uint16_t coarse[IBL_EXACT_RUN])
{
    return probe->is_charlie ? sum_run(probe, true, run, count, sum, coarse)
                             : sum_run(probe, false, run, count, sum, coarse);
}
