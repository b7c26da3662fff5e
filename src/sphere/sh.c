#include "sphere/sh.h"

#include "base/context.h"

#include <math.h>

void ibl_moments_add(ibl_moments *sum, const ibl_moments *added)
{
    sum->flux += added->flux;
    for (int i = 0; i < 3; i++)
        sum->first[i] += added->first[i];
    sum->xx += added->xx;
    sum->yy += added->yy;
    sum->xy += added->xy;
    sum->yz += added->yz;
    sum->xz += added->xz;
}

ibl_sh ibl_sh_from_moments(const ibl_moments moments[3])
{
    ibl_sh sh;
    for (int c = 0; c < 3; c++) {
        const ibl_moments *m = &moments[c];
        const double zz = m->flux - m->xx - m->yy;
        /* Each factor is the basis function's normalisation, squared, times the cosine lobe's. */
        const double projected[9] = {m->flux / 4,
                                     m->first[1] / 2,
                                     m->first[2] / 2,
                                     m->first[0] / 2,
                                     m->xy * 15 / 16,
                                     m->yz * 15 / 16,
                                     (3 * zz - m->flux) * 5 / 64,
                                     m->xz * 15 / 16,
                                     (m->xx - m->yy) * 15 / 64};
        for (int k = 0; k < 9; k++)
            sh.irradiance[k][c] = (float)(projected[k] / IBL_PI);
    }
    return sh;
}

void ibl_rotation_matrix(double rotation, float matrix[3][3])
{
    const float s = (float)sin(rotation), c = (float)cos(rotation);
    const float turned[3][3] = {{c, 0, s}, {0, 1, 0}, {-s, 0, c}};
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            matrix[i][j] = turned[i][j];
}

/* One channel as constant + linear . n + n' quadratic n, with no trace in the quadratic. */
typedef struct quadric {
    double constant, linear[3], quadratic[3][3];
} quadric;

static quadric quadric_of(const ibl_sh *sh, int channel)
{
    double s[9];
    for (int k = 0; k < 9; k++)
        s[k] = sh->irradiance[k][channel];
    return (quadric){s[0],
                     {s[3], s[1], s[2]},
                     {{s[8] - s[6], s[4] / 2, s[7] / 2},
                      {s[4] / 2, -s[8] - s[6], s[5] / 2},
                      {s[7] / 2, s[5] / 2, 2 * s[6]}}};
}

void ibl_sh_evaluate(const ibl_sh *sh, const float normal[3], float rgb[3])
{
    const float x = normal[0], y = normal[1], z = normal[2];
    const float basis[9] = {1, y, z, x, x * y, y * z, 3 * z * z - 1, x * z, x * x - y * y};
    for (int c = 0; c < 3; c++) {
        rgb[c] = 0;
        for (int k = 0; k < 9; k++)
            rgb[c] += sh->irradiance[k][c] * basis[k];
    }
}

void ibl_sh_transform(ibl_sh *sh, const float matrix[3][3])
{
    for (int c = 0; c < 3; c++) {
        const quadric old = quadric_of(sh, c);
        double b[3] = {0}, a[3][3] = {{0}};
        for (int i = 0; i < 3; i++)
            for (int k = 0; k < 3; k++) {
                b[i] += matrix[i][k] * old.linear[k];
                for (int j = 0; j < 3; j++)
                    for (int l = 0; l < 3; l++)
                        a[i][j] += matrix[i][k] * old.quadratic[k][l] * matrix[j][l];
            }
        const double s[9] = {old.constant, b[1],        b[2],
                             b[0],         2 * a[0][1], 2 * a[1][2],
                             a[2][2] / 2,  2 * a[0][2], (a[0][0] - a[1][1]) / 2};
        for (int k = 0; k < 9; k++)
            sh->irradiance[k][c] = (float)s[k];
    }
}

/* For a shift below the least eigenvalue of A, f(n) - shift (|n|^2 - 1) is convex, and its least
 * value anywhere bounds f on the sphere from below. Returns false if the shift is too high: not
 * below that eigenvalue, or past the best bound, where the minimiser leaves the sphere. */
static bool bound_with_shift(const quadric *f, double shift, double *bound)
{
    const double(*a)[3] = f->quadratic, *b = f->linear;
    const double d0 = a[0][0] - shift, l10 = a[1][0] / d0, l20 = a[2][0] / d0; /* L D L' */
    const double d1 = a[1][1] - shift - l10 * a[1][0], l21 = (a[2][1] - l20 * a[1][0]) / d1;
    const double d2 = a[2][2] - shift - l20 * a[2][0] - l21 * l21 * d1;
    if (!(d0 > 0 && d1 > 0 && d2 > 0))
        return false;
    const double y1 = b[1] - l10 * b[0], y2 = b[2] - l20 * b[0] - l21 * y1;
    const double x2 = y2 / d2, x1 = y1 / d1 - l21 * x2, x0 = b[0] / d0 - l10 * x1 - l20 * x2;
    *bound = f->constant + shift - (b[0] * x0 + b[1] * x1 + b[2] * x2) / 4;
    return x0 * x0 + x1 * x1 + x2 * x2 <= 4;
}

/* The best of those bounds is the true minimum on the sphere. */
static bool stays_positive(const ibl_sh *sh, int channel)
{
    const quadric f = quadric_of(sh, channel);
    double low = 0, high = 0;
    for (int k = 1; k < 9; k++)
        low -= 2 * fabs((double)sh->irradiance[k][channel]);
    if (f.constant + low >= 0)
        return true;
    for (int i = 0; i < 28; i++) {
        const double shift = (low + high) / 2;
        double bound = -1;
        const bool low_enough = bound_with_shift(&f, shift, &bound);
        if (bound >= 0)
            return true;
        *(low_enough ? &low : &high) = shift;
    }
    return false;
}

/* A Gaussian window, exp(-k l (l + 1)), is a blur: more of it never makes a new negative. */
static bool window_suffices(const ibl_sh *sh, float factor, ibl_sh *windowed)
{
    for (int k = 0; k < 9; k++)
        for (int c = 0; c < 3; c++)
            windowed->irradiance[k][c] =
                sh->irradiance[k][c] * (k == 0  ? 1
                                        : k < 4 ? factor
                                                : factor * factor * factor);
    return stays_positive(windowed, 0) && stays_positive(windowed, 1) &&
           stays_positive(windowed, 2);
}

float ibl_sh_window(ibl_sh *sh)
{
    ibl_sh windowed;
    if (window_suffices(sh, 1, &windowed))
        return 1;
    float enough = 0, too_little = 1;
    for (int i = 0; i < 13; i++) {
        const float factor = (enough + too_little) / 2;
        *(window_suffices(sh, factor, &windowed) ? &enough : &too_little) = factor;
    }
    (void)window_suffices(sh, enough, &windowed);
    *sh = windowed;
    return enough;
}
