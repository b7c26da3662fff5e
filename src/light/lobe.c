#include "light/lobe.h"

#include <math.h>

/* Work grows as 1 / alpha^2, so each lobe has a floor. */
#define NARROWEST_GGX 1e-3
#define NARROWEST_CHARLIE 1e-3

/* The integral of c / (1 + s (1 - c))^2 over c in [0, 1]. */
static double ggx_integral(double s)
{
    return s < 1e-4 ? 0.5 - s / 3 : (s - log1p(s)) / (s * s);
}

/* The side of the cube whose texels are as large as this grid's. */
static double cube_equivalent(const ibl_grid *grid)
{
    return 2 / ibl_grid_pitch(grid);
}

ibl_lobe_plan ibl_plan_lobe(const ibl_level_request *request)
{
    const double roughness = request->lobe == IBL_LOBE_LAMBERT ? 1 : fmin(request->roughness, 1);
    const double alpha = roughness * roughness;
    if (request->lobe == IBL_LOBE_CHARLIE) {
        const double power = 1 / (2 * fmax(alpha, NARROWEST_CHARLIE));
        const double scale = (power + 1) * (power + 2) / (2 * IBL_PI);
        return (ibl_lobe_plan){
            .is_charlie = true,
            .sharpness = (float)power,
            .scale = (float)scale,
            .horizon_slope = (float)scale,
            .width = (float)fmin(1 / power, 0.5),
        };
    }
    /* Below the floor, a lobe is a spike inside its texel plus a tail that falls as alpha^2. The
     * floor's lobe, scaled down, supplies the tail, and the unfiltered level the spike. The pyramid
     * has a finer blend of its own. */
    const double resolved = fmax(alpha, fmin(NARROWEST_GGX, 0.5 / cube_equivalent(&request->grid)));
    const double sharpness = (1 - resolved * resolved) / (2 * resolved * resolved);
    const double scale = 1 / (2 * IBL_PI * ggx_integral(sharpness));
    const double size = request->grid.height - 2.0 * request->grid.border;
    return (ibl_lobe_plan){
        .sharpness = (float)sharpness,
        .scale = (float)scale,
        .horizon_slope = (float)(scale / ((1 + sharpness) * (1 + sharpness))),
        .width = (float)(2 * resolved),
        .is_averaged = request->lobe == IBL_LOBE_GGX && alpha < 1 / size,
        .mirror_part = (float)(1 - alpha * alpha / (resolved * resolved)),
    };
}
