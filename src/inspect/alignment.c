/* Cubes are matched by the logarithm of their colours, less its mean, so that neither a clipped sun
 * nor a change of exposure hides the match. */
#include "inspect/alignment.h"

#include "sphere/grid.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define SIZE IBL_ALIGNMENT_SIZE
#define VALUES (3 * IBL_ALIGNMENT_TEXELS)
#define CLEARLY_BETTER 0.5 /* times the mismatch of the sides as they are */
#define BEATS_SIMPLER 0.9  /* times that of a symmetry which is easier to describe */
#define NEGLIGIBLE 0.005   /* a mismatch that rounding explains */

static const struct named_symmetry {
    ibl_frame frame;
    const char *words;
} named[] = {
    {{{-3, 2, 1}}, "a quarter turn about Y, as by --rotate 90"},
    {{{3, 2, -1}}, "a quarter turn about Y, as by --rotate -90"},
    {{{-1, 2, -3}}, "a half turn about Y, as by --rotate 180"},
    {{{1, 2, -3}}, "a mirror that negates Z (a panorama flipped left to right)"},
    {{{-1, 2, 3}}, "a mirror that negates X"},
    {{{1, -2, 3}}, "a mirror that negates Y (upside down)"},
    {{{3, 2, 1}}, "a mirror and a quarter turn, which swap X and Z"},
    {{{-3, 2, -1}}, "a mirror and a quarter turn, which swap X and -Z"},
};

static void take_logarithms(const float *texels, float logarithms[VALUES])
{
    double mean = 0, mean_logarithm = 0;
    for (int i = 0; i < VALUES; i++)
        mean += texels[i / 3 * 4 + i % 3] / (double)VALUES;
    for (int i = 0; i < VALUES; i++) {
        logarithms[i] = (float)log(texels[i / 3 * 4 + i % 3] + 1e-3 * mean + 1e-30);
        mean_logarithm += logarithms[i] / (double)VALUES;
    }
    for (int i = 0; i < VALUES; i++)
        logarithms[i] -= (float)mean_logarithm;
}

/* How badly `measured` fits, taken as a cube in `frame`. */
static double mismatch(const float *reference, const float *measured, ibl_frame frame)
{
    const ibl_grid grid = ibl_grid_of_size(IBL_LAYOUT_CUBE, SIZE);
    double sum = 0;
    for (uint32_t texel = 0; texel < IBL_ALIGNMENT_TEXELS; texel++) {
        double q[3], direction[3], x, y;
        ibl_grid_direction(&grid, texel / (SIZE * SIZE), texel % SIZE + 0.5,
                           texel / SIZE % SIZE + 0.5, q);
        for (int i = 0; i < 3; i++)
            direction[i] = (frame.axes[i] < 0 ? -1 : 1) * q[abs(frame.axes[i]) - 1];
        const uint32_t face = ibl_grid_locate(&grid, direction, &x, &y);
        const uint32_t other = (face * SIZE + (uint32_t)y) * SIZE + (uint32_t)x;
        for (int c = 0; c < 3; c++)
            sum += fabsf(measured[3 * texel + c] - reference[3 * other + c]);
    }
    return sum / VALUES;
}

/* The even permutations come first, and the low three bits negate. */
static ibl_frame symmetry(int index, bool *is_mirrored)
{
    static const int8_t orders[6][3] = {{1, 2, 3}, {2, 3, 1}, {3, 1, 2},
                                        {2, 1, 3}, {1, 3, 2}, {3, 2, 1}};
    ibl_frame frame;
    *is_mirrored = index / 8 >= 3;
    for (int i = 0; i < 3; i++) {
        const bool negated = index >> i & 1;
        frame.axes[i] = (int8_t)(negated ? -orders[index / 8][i] : orders[index / 8][i]);
        *is_mirrored ^= negated;
    }
    return frame;
}

static const char *words_for(ibl_frame frame)
{
    for (size_t i = 0; i < IBL_COUNT(named); i++)
        if (named[i].frame.axes[0] == frame.axes[0] && named[i].frame.axes[1] == frame.axes[1] &&
            named[i].frame.axes[2] == frame.axes[2])
            return named[i].words;
    return NULL;
}

static void describe(ibl_comparison *comparison)
{
    static const char *const axes[] = {"-z", "-y", "-x", "", "x", "y", "z"};
    const int8_t *own = comparison->frame.axes;
    const char *words = words_for(comparison->frame);
    if (words)
        snprintf(comparison->misalignment, sizeof comparison->misalignment, "%s", words);
    else
        snprintf(comparison->misalignment, sizeof comparison->misalignment,
                 "%s: (x, y, z) holds the light from (%s, %s, %s)",
                 comparison->is_mirrored ? "a mirror and quarter turns" : "quarter turns",
                 axes[own[0] + 3], axes[own[1] + 3], axes[own[2] + 3]);
}

void ibl_find_misalignment(const float *reference, const float *measured,
                           ibl_comparison *comparison)
{
    float wanted[VALUES], got[VALUES];
    take_logarithms(reference, wanted);
    take_logarithms(measured, got);
    double to_beat = CLEARLY_BETTER * mismatch(wanted, got, (ibl_frame){{1, 2, 3}}) - NEGLIGIBLE;
    for (int index = 1; index < 48 && to_beat > 0; index++) {
        bool is_mirrored;
        const ibl_frame frame = symmetry(index, &is_mirrored);
        const double found = mismatch(wanted, got, frame);
        const double handicapped = words_for(frame) ? found : found / BEATS_SIMPLER + NEGLIGIBLE;
        if (handicapped < to_beat) {
            to_beat = handicapped;
            comparison->frame = frame;
            comparison->is_mirrored = is_mirrored;
            describe(comparison);
        }
    }
}
