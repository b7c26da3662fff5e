/* Babylon's polynomial holds the cosine lobe's factors (1, 2/3, 1/4) twice; its shader removes one
 * set. */
#include "format/env.h"

const char *const ibl_polynomial_keys[9] = {"x", "y", "z", "xx", "yy", "zz", "yz", "zx", "xy"};

void ibl_sh_to_polynomial(const ibl_sh *sh, ibl_polynomial *polynomial)
{
    const float(*s)[3] = sh->irradiance;
    for (int c = 0; c < 3; c++) {
        polynomial->x[c] = s[3][c] / 1.5f;
        polynomial->y[c] = s[1][c] / 1.5f;
        polynomial->z[c] = s[2][c] / 1.5f;
        polynomial->xx[c] = s[0][c] - s[6][c] / 4 + s[8][c] / 4;
        polynomial->yy[c] = s[0][c] - s[6][c] / 4 - s[8][c] / 4;
        polynomial->zz[c] = s[0][c] + s[6][c] / 2;
        polynomial->yz[c] = s[5][c] / 4;
        polynomial->zx[c] = s[7][c] / 4;
        polynomial->xy[c] = s[4][c] / 4;
    }
}

void ibl_sh_from_polynomial(const ibl_polynomial *polynomial, ibl_sh *sh)
{
    const ibl_polynomial *p = polynomial;
    float(*s)[3] = sh->irradiance;
    for (int c = 0; c < 3; c++) {
        s[0][c] = (p->xx[c] + p->yy[c] + p->zz[c]) / 3;
        s[1][c] = 1.5f * p->y[c];
        s[2][c] = 1.5f * p->z[c];
        s[3][c] = 1.5f * p->x[c];
        s[4][c] = 4 * p->xy[c];
        s[5][c] = 4 * p->yz[c];
        s[6][c] = (2 * p->zz[c] - p->xx[c] - p->yy[c]) / 1.5f;
        s[7][c] = 4 * p->zx[c];
        s[8][c] = 2 * (p->xx[c] - p->yy[c]);
    }
}
