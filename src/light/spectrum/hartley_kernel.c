/* The real form of Fourier's transform: out[k] is the sum of in[j] (cos + sin)(2 pi j k / count).
 * Each lane is a transform of its own. */
#include "light/spectrum/globe.h"

#include "base/simd.h"

#define LONGEST_DIRECT 8

typedef struct transform {
    const float *sines, *cosines;
    size_t stride; /* floats between the whole transform's inputs */
    float direct[LONGEST_DIRECT][LONGEST_DIRECT];
} transform;

/* Of every step-th input. */
static void transform_part(const transform *t, const float *in, size_t count, size_t step,
                           vfloat *out)
{
    if (count <= LONGEST_DIRECT) {
        vfloat sums[LONGEST_DIRECT] = {{0}};
        for (size_t j = 0; j < count; j++)
            for (size_t k = 0; k < LONGEST_DIRECT; k++)
                sums[k] += vload(in + j * step * t->stride) * t->direct[j][k];
        memcpy(out, sums, sizeof sums); /* the next part overwrites any that are spare */
        return;
    }
    const size_t half = count / 2;
    vfloat *evens = out, *odds = out + half;
    transform_part(t, in, half, 2 * step, evens);
    transform_part(t, in + step * t->stride, half, 2 * step, odds);
    for (size_t k = 0; 2 * k <= half; k++) {
        const float sine = t->sines[k * step], cosine = t->cosines[k * step];
        const size_t mirror = k ? half - k : 0;
        const vfloat even = evens[k], mirror_even = evens[mirror];
        const vfloat odd = odds[k] * cosine + odds[mirror] * sine;
        const vfloat mirror_odd = odds[k] * sine - odds[mirror] * cosine;
        evens[mirror] = mirror_even + mirror_odd;
        odds[mirror] = mirror_even - mirror_odd;
        evens[k] = even + odd;
        odds[k] = even - odd;
    }
}

void IBL_KERNEL(ibl_transform_parallels)(const ibl_globe *globe, size_t first, size_t end,
                                         void *scratch)
{
    const size_t count = globe->meridians;
    transform t = {globe->sines, globe->sines + count / 4, .stride = globe->stride};
    size_t direct = count;
    while (direct > LONGEST_DIRECT)
        direct /= 2;
    for (size_t j = 0; j < direct; j++)
        for (size_t k = 0; k < direct; k++) {
            const size_t angle = j * k % direct * (count / direct);
            t.direct[j][k] = t.sines[angle] + t.cosines[angle];
        }
    vfloat *results = scratch;
    for (size_t i = first; i < end; i += IBL_LANES) {
        transform_part(&t, globe->cells + i, count, 1, results);
        for (size_t k = 0; k < count; k++)
            vstore(ibl_meridian(globe, k) + i, results[k]);
    }
}
