/* From moments of the light to spherical harmonics. */
#ifndef IBL_SPHERE_SH_H
#define IBL_SPHERE_SH_H

#include "iblkit/filter.h"

/* Integrals over the sphere of one channel's radiance times 1, times the direction, and times
 * products of its parts. zz is flux - xx - yy. */
typedef struct ibl_moments {
    double flux, first[3], xx, yy, xy, yz, xz;
} ibl_moments;

void ibl_moments_add(ibl_moments *sum, const ibl_moments *added);

ibl_sh ibl_sh_from_moments(const ibl_moments moments[3]);

/* Takes a stored direction to where an environment's `rotation` puts it. */
void ibl_rotation_matrix(double rotation, float matrix[3][3]);

#endif
