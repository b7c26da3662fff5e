/* From a sky's parameters to the terms of its formula. */
#include "light/sky.h"

#include "base/rows.h"

#include <math.h>

/* Keeps the glow's peak finite. */
#define GREATEST_G 0.999f
/* Babylon Lite's floor for the sun's colour, before it is decoded. */
#define DARKEST_SUN 0.5f

ibl_sky ibl_sky_defaults(void)
{
    return (ibl_sky){
        .sun_direction = {0.6f, 0.64f, 0.48f},
        .luminance = 1,
        .turbidity = 10,
        .rayleigh = 2,
        .mie_coefficient = 0.005f,
        .mie_g = 0.8f,
        .sun_color = {1, 1, 1},
    };
}

void ibl_sky_place_sun(ibl_sky *sky, float elevation, float azimuth)
{
    const double up = elevation * (IBL_PI / 180), around = azimuth * (IBL_PI / 180);
    sky->sun_direction[0] = (float)(cos(up) * cos(around));
    sky->sun_direction[1] = (float)sin(up);
    sky->sun_direction[2] = (float)(cos(up) * sin(around));
}

static double sun_distance(const ibl_sky *sky)
{
    const double x = sky->sun_direction[0], y = sky->sun_direction[1], z = sky->sun_direction[2];
    return sqrt(x * x + y * y + z * z);
}

ibl_status ibl_check_sky(ibl_context *context, const ibl_sky *sky)
{
    const struct {
        const char *name;
        float value;
        int min, max;
    } fields[] = {
        {"luminance", sky->luminance, 0, 1000000},
        {"turbidity", sky->turbidity, 0, 1000},
        {"Rayleigh factor", sky->rayleigh, 0, 1000},
        {"Mie coefficient", sky->mie_coefficient, 0, 10},
        {"Mie g", sky->mie_g, -1, 1},
        {"sun colour", sky->sun_color[0], 0, 1000000},
        {"sun colour", sky->sun_color[1], 0, 1000000},
        {"sun colour", sky->sun_color[2], 0, 1000000},
    };
    for (size_t i = 0; i < IBL_COUNT(fields); i++)
        if (!(fields[i].value >= (float)fields[i].min && fields[i].value <= (float)fields[i].max))
            return ibl_fail(context, IBL_ERROR_ARGUMENT, "the sky's %s must be from %d to %d",
                            fields[i].name, fields[i].min, fields[i].max);
    if (!isnormal(sun_distance(sky)))
        return ibl_fail(context, IBL_ERROR_ARGUMENT,
                        "the sun's direction must be finite, and not zero");
    if (sky->tone_mapped && sky->luminance == 0)
        return ibl_fail(context, IBL_ERROR_ARGUMENT,
                        "a tone-mapped sky's luminance must be above 0");
    return IBL_OK;
}

/* Coefficients are for each metre. The air is as thick as 8400 m at sea level, the haze 1250 m. */
static void plan_channel(const ibl_sky *sky, int channel, ibl_sky_terms *terms)
{
    const double wavelength[3] = {680e-9, 550e-9, 450e-9}, haze[3] = {0.686, 0.678, 0.666};
    const double clearness[3] = {94, 40, 18}, night[3] = {0, 0.0003, 0.00075};
    const double height = terms->toward_sun[1], wavenumber = 2 * IBL_PI / wavelength[channel];
    const double sunlight = 1000 * fmax(0, 1 - exp((acos(height) - IBL_PI / 1.95) / 1.5));
    const double fade = fmin(1, exp(height / 900));
    const double rayleigh = fmax(0, sky->rayleigh - 1.0 + fade) * 0.0005 / clearness[channel];
    const double mie = 0.434 * 2e-18 * IBL_PI * sky->mie_coefficient * sky->turbidity * wavenumber *
                       wavenumber * haze[channel];
    const double share = rayleigh + mie > 0 ? sunlight / (rayleigh + mie) : 0;
    terms->rayleigh[channel] = (float)(share * rayleigh);
    terms->mie[channel] = (float)(share * mie);
    terms->sun[channel] = (float)(19000 * sunlight * sky->sun_color[channel]);
    terms->extinction[channel] = (float)(8400 * rayleigh + 1250 * mie);
    terms->night[channel] = (float)night[channel];
}

ibl_sky_terms ibl_plan_sky(const ibl_sky *sky)
{
    ibl_sky_terms terms = {
        .g = fminf(fabsf(sky->mie_g), GREATEST_G),
        .exposure = sky->tone_mapped ? 1 - 4 * log2f(sky->luminance) : sky->luminance,
        .darkest = 1e-12f,
        .tone_mapped = sky->tone_mapped,
    };
    for (int i = 0; i < 3; i++) {
        terms.toward_sun[i] = (float)(sky->sun_direction[i] / sun_distance(sky));
        terms.toward_peak[i] = sky->mie_g < 0 ? -terms.toward_sun[i] : terms.toward_sun[i];
    }
    terms.dusk = fminf(1, powf(1 - terms.toward_sun[1], 5));
    for (int c = 0; c < 3; c++)
        plan_channel(sky, c, &terms);
    return terms;
}

ibl_status ibl_sky_sun_color(ibl_context *context, const ibl_sky *sky, float rgb[3])
{
    IBL_TRY(ibl_check_sky(context, sky));
    ibl_sky_terms terms = ibl_plan_sky(sky);
    terms.darkest = DARKEST_SUN;
    const float *sun = terms.toward_sun;
    const float direction[3][IBL_ROW_PADDING] = {{sun[0]}, {sun[1]}, {sun[2]}};
    float values[3][IBL_ROW_PADDING];
    IBL_DISPATCH(context, ibl_sky_points)
    (&terms, 1, (const float *const[]){direction[0], direction[1], direction[2]},
     (float *const[]){values[0], values[1], values[2]});
    for (int c = 0; c < 3; c++)
        rgb[c] = values[c][0];
    return IBL_OK;
}
