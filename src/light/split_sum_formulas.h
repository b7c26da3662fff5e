/* The split-sum integrals, written once for C (scalars or vectors) and GLSL.
 *
 * Define first: LUT_FUNCTION (storage class), LUT_REAL, LUT_SPLAT(x), LUT_SQRT(x), LUT_CLAMP(x,
 * low, high), LUT_POWER(x, p), LUT_COS(x) and LUT_ACOS(x); and for plain floats LUT_SCALAR_COS(x).
 * The normal is +z, and the view is (sqrt(1 - nv^2), 0, nv). */

#define LUT_PI 3.14159265f
#define LUT_STEPS 32 /* away from the normal */
#define LUT_TURNS 20 /* around it */

struct lut_terms {
    LUT_REAL scale, bias;
};
#ifndef LOBE_IN_GLSL
typedef struct lut_terms lut_terms;
#endif

/* Steps through (0, 1), crowding both ends, which makes the midpoint rule converge much faster. */
LUT_FUNCTION float lut_place(float step, float count)
{
    float u = (0.5f + step) / count;
    return u * u * u * (10.0f + u * (6.0f * u - 15.0f));
}

LUT_FUNCTION float lut_weight(float step, float count)
{
    float u = (0.5f + step) / count;
    return u * u * (1.0f - u) * (1.0f - u) * (30.0f / count);
}

/* Integrates over the normals visible from the view, which in a space stretched by 1 / alpha are
 * the view plus a point on a spherical cap (Dupuy and Benyoub 2023). That leaves a weight of at
 * most 1. */
LUT_FUNCTION lut_terms ggx_albedo(LUT_REAL nv, float roughness, bool schlick_masking)
{
    float alpha = roughness * roughness, aa = alpha * alpha, k = 0.5f * alpha;
    LUT_REAL vx = LUT_SQRT(1.0f - nv * nv), stretch = LUT_SQRT(aa + (1.0f - aa) * nv * nv);
    LUT_REAL wx = alpha * vx / stretch, wz = nv / stretch;
    LUT_REAL whole = LUT_SPLAT(0.0f), bias = whole;
    for (int j = 0; j < LUT_TURNS; j++) {
        float cosine = LUT_SCALAR_COS(LUT_PI * (0.5f + j) / LUT_TURNS);
        /* Staggered, because seen from above every ray meets the horizon at the same step. */
        float stagger = (j % 4 - 1.5f) / 4.0f;
        for (int i = 0; i < LUT_STEPS; i++) {
            LUT_REAL drop = lut_place(i + stagger, LUT_STEPS) * (1.0f + wz);
            /* Rounding can take the last step past the pole. */
            LUT_REAL ring_squared = LUT_CLAMP(drop * (2.0f - drop), 0.0f, 1.0f);
            LUT_REAL hx = alpha * (LUT_SQRT(ring_squared) * cosine + wx), hz = 1.0f + wz - drop;
            LUT_REAL squared = hx * hx + aa * (1.0f - cosine * cosine) * ring_squared + hz * hz;
            LUT_REAL inverse = 1.0f / LUT_SQRT(squared), vh = (vx * hx + nv * hz) * inverse;
            LUT_REAL nl = LUT_CLAMP(2.0f * vh * hz * inverse - nv, 0.0f, 1.0f);
            LUT_REAL masking = schlick_masking
                                   ? 2.0f * (nl * (1.0f - k) + k) * (nv * (1.0f - k) + k)
                                   : nl * stretch + nv * LUT_SQRT(aa + (1.0f - aa) * nl * nl);
            LUT_REAL weight = lut_weight(i + stagger, LUT_STEPS) * nl / masking, away = 1.0f - vh;
            whole += weight;
            bias += weight * (away * away) * (away * away) * away;
        }
    }
    LUT_REAL factor = (nv + stretch) / LUT_TURNS;
    lut_terms terms;
    terms.bias = bias * factor;
    terms.scale = whole * factor - terms.bias;
    return terms;
}

/* Charlie's distribution with Ashikhmin's visibility, integrated ring by ring over just those half
 * vectors that reflect the view above the horizon. */
LUT_FUNCTION LUT_REAL charlie_albedo(LUT_REAL nv, float roughness)
{
    float alpha = roughness * roughness;
    LUT_REAL vx = LUT_SQRT(1.0f - nv * nv), lowest = nv / LUT_SQRT(2.0f + 2.0f * vx);
    LUT_REAL range = LUT_SQRT(LUT_CLAMP(lowest * lowest + 30.0f * alpha, 0.0f, 1.0f)) - lowest;
    LUT_REAL sum = LUT_SPLAT(0.0f);
    for (int i = 0; i < LUT_STEPS; i++) {
        LUT_REAL hz = lowest + range * lut_place(i, LUT_STEPS);
        LUT_REAL sine_squared = LUT_CLAMP(1.0f - hz * hz, 1e-12f, 1.0f);
        LUT_REAL across = vx * LUT_SQRT(sine_squared), ring = LUT_SPLAT(0.0f);
        LUT_REAL arc = LUT_ACOS(LUT_CLAMP(nv * (0.5f / hz - hz) / across, -1.0f, 1.0f));
        for (int j = 0; j < LUT_TURNS; j++) {
            LUT_REAL vh = across * LUT_COS(arc * lut_place(j, LUT_TURNS)) + nv * hz;
            LUT_REAL nl = LUT_CLAMP(2.0f * vh * hz - nv, 0.0f, 1.0f);
            ring += lut_weight(j, LUT_TURNS) * vh * nl / (nl + nv - nl * nv);
        }
        /* sin^2 rounds to 1 under a narrow lobe, so its logarithm comes from the series there. */
        LUT_REAL falloff = alpha < 2e-3f ? LUT_POWER(LUT_SPLAT(0.36787944f),
                                                     hz * hz * (0.5f + 0.25f * hz * hz) / alpha)
                                         : LUT_POWER(sine_squared, LUT_SPLAT(0.5f / alpha));
        sum += lut_weight(i, LUT_STEPS) * arc * ring * falloff;
    }
    return sum * range * ((2.0f + 1.0f / alpha) / LUT_PI);
}
