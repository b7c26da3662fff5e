/* The sky's formula, written once for C (scalars or vectors) and GLSL. It is the single-scattering
 * model of Hoffman and Preetham, with the constants of Babylon's SkyMaterial.
 *
 * Angles from the sun arrive as gaps, 1 - cosine, which callers compute as half a squared distance
 * to keep their digits. The scalars are the fields of ibl_sky_terms, in sky_terms.h.
 *
 * Define first: SKY_FUNCTION (storage class), SKY_REAL, SKY_SCALAR, SKY_CLAMP(x, low, high),
 * SKY_SQRT(x), SKY_EXP(x), SKY_POWER(x, p) for x > 0, and SKY_ASIN(x) for x from 0 to 1. */

/* The disc is full out to the first gap (0.39 degrees) and has faded by the second (0.53). */
#define SKY_DISC_CORE 2.33230536e-5f
#define SKY_DISC_RIM 4.33230536e-5f

/* The length of the path through the air, in zenith paths. Below the horizon it stays as on it. */
SKY_FUNCTION SKY_REAL sky_air_mass(SKY_REAL y)
{
    SKY_REAL sine = SKY_CLAMP(y, 0.0f, 1.0f);
    return 1.0f / (sine + 0.15f * SKY_POWER(3.885f + 57.2957795f * SKY_ASIN(sine), -1.253f));
}

SKY_FUNCTION SKY_REAL sky_rayleigh_phase(SKY_REAL sun_gap)
{
    SKY_REAL nearness = 1.0f - 0.5f * sun_gap;
    return 0.0596831037f * (1.0f + nearness * nearness);
}

/* Henyey and Greenstein's. `peak_gap` is from the peak, and `g` is not negative. */
SKY_FUNCTION SKY_REAL sky_mie_phase(SKY_REAL peak_gap, SKY_SCALAR g)
{
    SKY_REAL spread = (1.0f - g) * (1.0f - g) + 2.0f * g * peak_gap;
    return 0.0795774715f * (1.0f - g * g) / (spread * SKY_SQRT(spread));
}

SKY_FUNCTION SKY_REAL sky_disc(SKY_REAL sun_gap)
{
    SKY_REAL x = SKY_CLAMP((SKY_DISC_RIM - sun_gap) / (SKY_DISC_RIM - SKY_DISC_CORE), 0.0f, 1.0f);
    return x * x * (3.0f - 2.0f * x);
}

/* One channel, where
 *     scattered = rayleigh * sky_rayleigh_phase() + mie * sky_mie_phase()
 *     direct    = sun * sky_disc()
 *     depth     = extinction * sky_air_mass() */
SKY_FUNCTION SKY_REAL sky_channel(SKY_REAL scattered, SKY_REAL direct, SKY_REAL depth,
                                  SKY_SCALAR dusk, SKY_SCALAR night)
{
    SKY_REAL passed = SKY_EXP(-depth);
    SKY_REAL gathered = scattered * SKY_CLAMP(1.0f - passed, 0.0f, 1.0f);
    SKY_REAL reddening = 1.0f - dusk + dusk * SKY_SQRT(scattered * passed);
    return 0.04f * (gathered * SKY_SQRT(gathered) * reddening + (0.1f + direct) * passed) + night;
}

/* Hable's filmic curve with white at 1000, then decoded as a colour of gamma 2.2. */
SKY_FUNCTION SKY_REAL sky_tone_map(SKY_REAL exposed, SKY_SCALAR darkest)
{
    SKY_REAL x = SKY_CLAMP(exposed, -1e15f, 1e15f);
    SKY_REAL curve = x * (0.14f * x + 0.0166666667f) / (x * (0.15f * x + 0.5f) + 0.06f);
    return SKY_POWER(SKY_CLAMP(curve / 0.930342929f, darkest, 1.0f), 2.2f);
}
