#include "light/sky.h"
#include "sphere/angle_vector.h"
#include "sphere/grid_vector.h"

#define SKY_FUNCTION IBL_INLINE
#define SKY_REAL vfloat
#define SKY_SCALAR float
#define SKY_CLAMP vclamp
#define SKY_SQRT vsqrt
#define SKY_EXP(x) vexp2((x)*1.44269504f)
#define SKY_POWER(x, p) vexp2((p)*vlog2(x))
#define SKY_ASIN(x) ((float)(IBL_PI / 2) - vacos(x))
#include "light/sky_formulas.h"

IBL_INLINE vfloat gap(vector3 direction, const float toward[3])
{
    const vector3 offset = vector3_subtract(direction, vector3_splat(toward));
    return 0.5f * vector3_dot(offset, offset);
}

IBL_INLINE void store_sky(const ibl_sky_terms *terms, vector3 direction, float *const values[3],
                          size_t at)
{
    const vfloat sun_gap = gap(direction, terms->toward_sun), air_mass = sky_air_mass(direction.y);
    const vfloat rayleigh = sky_rayleigh_phase(sun_gap), disc = sky_disc(sun_gap);
    const vfloat mie = sky_mie_phase(gap(direction, terms->toward_peak), terms->g);
    for (int c = 0; c < 3; c++) {
        const vfloat value =
            terms->exposure * sky_channel(terms->rayleigh[c] * rayleigh + terms->mie[c] * mie,
                                          terms->sun[c] * disc, terms->extinction[c] * air_mass,
                                          terms->dusk, terms->night[c]);
        vstore(values[c] + at, terms->tone_mapped ? sky_tone_map(value, terms->darkest) : value);
    }
}

void IBL_KERNEL(ibl_sky_points)(const ibl_sky_terms *terms, size_t count,
                                const float *const directions[3], float *const values[3])
{
    for (size_t i = 0; i < count; i += IBL_LANES)
        store_sky(
            terms,
            (vector3){vload(directions[0] + i), vload(directions[1] + i), vload(directions[2] + i)},
            values, i);
}

void IBL_KERNEL(ibl_sky_row)(const ibl_sky_terms *terms, const ibl_grid *grid, uint32_t face,
                             uint32_t row, float *const values[3])
{
    const vfloat t = vface_coordinate(vsplat((float)row + 0.5f), grid->height, 0);
    for (uint32_t x = 0; x < grid->width; x += IBL_LANES) {
        const vfloat s = vface_coordinate(vlane_indices() + ((float)x + 0.5f), grid->width, 0);
        store_sky(terms, vgrid_point(grid->layout, face, s, t).direction, values, x);
    }
}
