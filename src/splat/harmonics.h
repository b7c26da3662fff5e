/* The basis of a splat's view-dependent colour. */
#ifndef IBL_SPLAT_HARMONICS_H
#define IBL_SPLAT_HARMONICS_H

#include "iblkit/splats.h"

#define IBL_SPLAT_HARMONICS 15 /* in bands 1 to 3 */

/* Files store a colour as the coefficient of band 0, around grey. */
static inline float ibl_splat_base_color(float coefficient)
{
    return 0.5f + 0.28209479f * coefficient;
}

/* The orthonormal real harmonics, with the Condon-Shortley sign, at a unit direction. */
static inline void ibl_splat_harmonics(float x, float y, float z, float basis[IBL_SPLAT_HARMONICS])
{
    const float xx = x * x, yy = y * y, zz = z * z;
    basis[0] = -0.48860251f * y;
    basis[1] = 0.48860251f * z;
    basis[2] = -0.48860251f * x;
    basis[3] = 1.09254843f * x * y;
    basis[4] = -1.09254843f * y * z;
    basis[5] = 0.31539157f * (3 * zz - 1);
    basis[6] = -1.09254843f * x * z;
    basis[7] = 0.54627422f * (xx - yy);
    basis[8] = -0.59004359f * y * (3 * xx - yy);
    basis[9] = 2.89061144f * x * y * z;
    basis[10] = -0.45704580f * y * (5 * zz - 1);
    basis[11] = 0.37317633f * z * (5 * zz - 3);
    basis[12] = -0.45704580f * x * (5 * zz - 1);
    basis[13] = 1.44530572f * z * (xx - yy);
    basis[14] = -0.59004359f * x * (xx - 3 * yy);
}

/* The orthogonal factor Q of a matrix's polar decomposition, by rows: how harmonics turn under it.
 * `matrix` is 4x4 and column-major. False if it is singular or not finite. */
bool ibl_nearest_orthogonal(const float matrix[16], float orthogonal[3][3]);

#endif
