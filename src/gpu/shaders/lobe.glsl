/* The light that a node gives through a lobe, and how wrong that can be over a tile. */

#define LOBE_IN_GLSL
#define LOBE_FUNCTION
#define LOBE_REAL float
#define LOBE_SCALAR float
#define LOBE_RECIPROCAL(x) (1 / (x))
#define LOBE_POWER(x, p) pow(x, p)
#define LOBE_SERIES(value, slope, curve) lobe_series(value, slope, curve)
#include "light/lobe_formulas.h"

const bool is_charlie = variant == 1;

/* The weights of the error estimates' terms, fitted on real panoramas and on the tests' sources. */
const float UNEVEN_SKEW = 16;
const float MOTTLING = 1.5;
const float OWN_TOLERANCE = 0.5;
const float INTERPOLATION = 20;
const float KINK = 0.06;
const float INTERPOLATED_KINK = 0.05;

lobe_series shape_at(float t)
{
    if (!is_charlie)
        return ggx_shape(t, job.sharpness);
    /* Beyond the horizon, where only a node's edge is lit, the power would grow without bound. */
    return charlie_shape(clamp(t, 1e-9, 1 + 2 / job.sharpness), job.sharpness);
}

/* Before job.scale: K's series about the node's mean, to second order. */
vec3 light_from(node n, vec3 normal)
{
    vec3 apart = normal - n.mean;
    float t = 0.5 * (spread_of(n) + dot(apart, apart)), c = 1 - t;
    float variance = dot(normal * normal, n.squares) + dot(2 * normal * normal.yzx, n.products);
    /* The horizon cuts a node gradually, as if its cosines were uniform with that variance. */
    float reach_squared = max(3 * variance, 1e-14), per_reach = inversesqrt(reach_squared);
    float lit = clamp(0.5 + 0.5 * c * per_reach, 0, 1);
    lobe_series k = lobe_kernel(shape_at(t), max(c, reach_squared * per_reach * lit * lit), lit);
    float red = dot(normal, n.red_dipole), blue = dot(normal, n.blue_dipole);
    return n.flux * (k.value + k.curve * variance) + k.slope * vec3(red, -red - blue, blue);
}

/* The range of t = 1 - cosine between two balls of directions whose radii add up to `radii`. */
vec2 range_of_t(float distance, float middle, float radii)
{
    vec2 chords = vec2(max(distance - radii, 0), distance + radii);
    return vec2(max(0.5 * chords.x * chords.x, middle - radii),
                min(0.5 * chords.y * chords.y, middle + radii));
}

float kernel_at(float t)
{
    return max(1 - t, 0) * shape_at(t).value;
}

/* K's size at t, and the angle over which it changes by about that much. */
void kernel_scales(float t, out float size, out float angle)
{
    if (is_charlie)
        angle = sqrt(2 * t) * min(1, 2.4 / job.sharpness);
    else
        angle = sqrt(2 * t + 4 / max(job.sharpness, 1e-6));
    size = shape_at(t).value * min(1, 1 - t + angle);
}

/* Estimates for a node over a tile, in the units of light_from with its channels added. */
struct outlook {
    bool is_seen;
    float least;               /* light at any texel */
    float series_error;        /* from using the node in place of its pixels */
    float interpolation_error; /* from evaluating it only at the tile's Chebyshev points */
};

/* 0 for an evenly lit square, whose deviation is 0.58 of its radius, and 1 for a point in it. */
float unevenness(node n)
{
    return max(1 - sqrt(3 * spread_of(n)) / max(n.radius, 1e-9), 0);
}

/* The first terms that the series leaves out, less what is small beside the node's own light, which
 * falls on the tile at no less than `cosine`. */
float series_error_at(node n, float t, float cosine)
{
    float size, angle;
    kernel_scales(t, size, angle);
    float skew = spread_of(n) * n.radius * (1 + UNEVEN_SKEW * unevenness(n) * unevenness(n));
    float left_out = (skew / angle + MOTTLING * n.mottling) / (angle * angle);
    return sum_of(n.flux) *
           max(size * left_out - OWN_TOLERANCE * job.tolerance * cosine * shape_at(t).value, 0);
}

/* Chebyshev interpolation converges geometrically, at a rate set by the nearest singularity. */
float interpolation_error_at(node n, float t, float half_side)
{
    float size, angle;
    kernel_scales(t, size, angle);
    float away = min(angle, 1) / half_side;
    return INTERPOLATION * sum_of(n.flux) * size *
           pow(away + sqrt(1 + away * away), -IBL_GPU_TILE_POINTS);
}

outlook look_at(node n, vec3 centre, float radius)
{
    float weight = sum_of(n.flux), deviation = sqrt(spread_of(n));
    float apart = distance(centre, n.mean), middle = 1 - dot(centre, n.mean);
    vec2 whole = range_of_t(apart, middle, radius + n.radius);
    if (weight == 0 || whole.x >= 1)
        return outlook(false, 0, 0, 0);

    vec2 bulk = range_of_t(apart, middle, radius + deviation);
    float half_side = max(0.71 * radius, 1e-6), cosine = max(1 - bulk.y, 0);
    outlook o = outlook(true, weight * kernel_at(bulk.y), 0, 0);
    if (is_charlie) {
        /* Charlie changes fastest at both ends: at the horizon, and in a cone about the normal. */
        float near = max(whole.x, 0.5 * spread_of(n) + 1e-9), far = min(whole.y, 1);
        o.least = min(o.least, weight * kernel_at(bulk.x));
        o.series_error = max(series_error_at(n, near, cosine), series_error_at(n, far, cosine));
        near = max(bulk.x, 0.02 * half_side * half_side);
        o.interpolation_error = max(interpolation_error_at(n, near, half_side),
                                    interpolation_error_at(n, far, half_side));
    } else {
        o.series_error = series_error_at(n, whole.x, cosine);
        o.interpolation_error = interpolation_error_at(n, bulk.x, half_side);
    }

    /* Every shape has a kink at the horizon. A node that is evenly lit
     * is cut by it much as light_from assumes. The errors of nodes along
     * the horizon share a sign, so the smaller and more numerous they are, the more each counts. */
    if (whole.y > 1) {
        float kink = weight * shape_at(1).value * inversesqrt(n.radius + 0.01);
        float spacing = 0.4 * half_side;
        o.series_error += KINK * kink * deviation * mix(0.2, 1, unevenness(n));
        o.interpolation_error +=
            INTERPOLATED_KINK * kink * spacing * spacing / max(spacing, deviation);
    }
    return o;
}
