/* Each lobe's formula, written once for C (scalars or vectors) and GLSL.
 *
 * A lobe is K = c * shape(t) for c = n.l > 0, with t = 1 - c. Narrow lobes need t to more digits
 * than 1 - c has in a float, so callers compute it as half the squared distance from n to l.
 *
 * Define first: LOBE_FUNCTION (storage class), LOBE_REAL, LOBE_SCALAR, LOBE_RECIPROCAL(x),
 * LOBE_POWER(x, p), and LOBE_SERIES(value, slope, curve), which builds a lobe_series. */

/* A function of c, its derivative, and half its second derivative. */
struct lobe_series {
    LOBE_REAL value, slope, curve;
};
#ifndef LOBE_IN_GLSL
typedef struct lobe_series lobe_series;
#endif

/* GGX: 1 / ((1 + a^2) - (1 - a^2) c)^2, times (2 a^2)^2 so that it peaks at 1.
 * `sharpness` is (1 - a^2) / (2 a^2). Lambert is GGX with a = 1. */
LOBE_FUNCTION lobe_series ggx_shape(LOBE_REAL t, LOBE_SCALAR sharpness)
{
    LOBE_REAL inverse = LOBE_RECIPROCAL(1.0f + sharpness * t);
    LOBE_REAL value = inverse * inverse;
    LOBE_REAL rate = sharpness * inverse;
    LOBE_REAL half_slope = value * rate;
    return LOBE_SERIES(value, 2.0f * half_slope, 3.0f * rate * half_slope);
}

/* Multiplying K's `curve` by this, not by `spread` (the variance of c over a patch of light), adds
 * the series' next two terms for a patch that is an even square. `variance` is that of its
 * directions. Most patches nearly are, and their errors would otherwise share a sign. */
LOBE_FUNCTION LOBE_REAL ggx_spread(LOBE_REAL t, LOBE_SCALAR sharpness, LOBE_REAL spread,
                                   LOBE_REAL variance)
{
    LOBE_REAL rate = sharpness * LOBE_RECIPROCAL(1.0f + sharpness * t);
    LOBE_REAL steep_spread = rate * spread;
    return spread + steep_spread * (3.5f * steep_spread - 0.8f * variance);
}

/* Charlie: (t / 2)^p, times 2^p so that it reaches 1 at the horizon. `sharpness` is p = 1 / (2 a).
 * t must be positive. */
LOBE_FUNCTION lobe_series charlie_shape(LOBE_REAL t, LOBE_SCALAR sharpness)
{
    LOBE_REAL inverse = LOBE_RECIPROCAL(t);
    LOBE_REAL value = LOBE_POWER(t, sharpness);
    LOBE_REAL slope = -sharpness * value * inverse;
    return LOBE_SERIES(value, slope, (0.5f - 0.5f * sharpness) * slope * inverse);
}

/* K from a shape, over a patch whose cosines are spread evenly about c. `ramp` is the mean of their
 * positive parts, and `lit` the share of them that are positive. */
LOBE_FUNCTION lobe_series lobe_kernel(lobe_series shape, LOBE_REAL ramp, LOBE_REAL lit)
{
    return LOBE_SERIES(ramp * shape.value, lit * shape.value + ramp * shape.slope,
                       lit * lit * (3.0f - 2.0f * lit) * shape.slope + ramp * shape.curve);
}
