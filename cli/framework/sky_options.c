#include "sky_options.h"

#include <math.h>
#include <string.h>

#define DEGREES_PER_RADIAN 57.29578f
/* Coarser pixels would be wider than the sun. */
#define LEAST_BAKED_SIZE 256

#define FIELD(name) .offset = offsetof(cli_call, sky.name)

const cli_option cli_sky_options[] = {
    {"sun", "X,Y,Z", "sky: the way to the sun (default 0.6,0.64,0.48)", cli_parse_vector,
     FIELD(sun)},
    {"elevation", "DEG", "sky: or the sun's height above the horizon", cli_parse_number,
     FIELD(elevation), .min = -90, .max = 90},
    {"azimuth", "DEG", "sky: and its bearing, from +X (a panorama's middle) towards +Z",
     cli_parse_number, FIELD(azimuth)},
    {"luminance", "L", "sky: scales the radiance (default 1)", cli_parse_number,
     FIELD(model.luminance), .max = 1e6},
    {"turbidity", "T", "sky: haze (default 10)", cli_parse_number, FIELD(model.turbidity),
     .max = 1000},
    {"rayleigh", "R", "sky: scattering by air, which makes it blue (default 2)", cli_parse_number,
     FIELD(model.rayleigh), .max = 1000},
    {"mie-coefficient", "K", "sky: scattering by haze (default 0.005)", cli_parse_number,
     FIELD(model.mie_coefficient), .max = 10},
    {"mie-g", "G", "sky: how tight the glow round the sun is, from -1 to 1 (default 0.8)",
     cli_parse_number, FIELD(model.mie_g), .min = -1, .max = 1},
    {"sun-color", "R,G,B", "sky: multiplies the sun's disc (default 1,1,1)", cli_parse_vector,
     FIELD(model.sun_color), .max = 1e6},
    {"tone-mapped", NULL, "sky: Babylon Lite's values, from 0 to 1, instead of radiance",
     cli_parse_switch, FIELD(model.tone_mapped)},
    {0},
};

cli_sky cli_default_sky(void)
{
    return (cli_sky){ibl_sky_defaults(), .sun = {NAN}, .elevation = NAN, .azimuth = NAN};
}

/* A command with no operands can mean nothing else. */
static bool has_sky(const cli_call *call)
{
    for (size_t i = 0; i < call->operand_count; i++)
        if (cli_is_sky(call->operands[i]))
            return true;
    return call->operand_count == 0;
}

static cli_exit place_sun(cli_sky *sky)
{
    float *sun = sky->model.sun_direction;
    const bool has_angle = !isnan(sky->elevation) || !isnan(sky->azimuth);
    if (has_angle && !isnan(sky->sun[0]))
        return cli_error(CLI_USAGE, "give --sun, or --elevation and --azimuth, but not both");
    if (has_angle)
        ibl_sky_place_sun(
            &sky->model,
            isnan(sky->elevation) ? DEGREES_PER_RADIAN * asinf(sun[1]) : sky->elevation,
            isnan(sky->azimuth) ? DEGREES_PER_RADIAN * atan2f(sun[2], sun[0]) : sky->azimuth);
    else if (!isnan(sky->sun[0]))
        memcpy(sun, sky->sun, sizeof sky->sun);
    return CLI_OK;
}

cli_exit cli_complete_sky(const cli_option_list *list, const bool *given, cli_call *call)
{
    for (size_t i = 0; i < list->count; i++)
        for (const cli_option *option = cli_sky_options; given[i] && option->name; option++)
            if (list->items[i] == option && !has_sky(call))
                return cli_error(CLI_USAGE, "--%s applies only to the input 'sky'", option->name);
    call->sky.size = call->bake.size > LEAST_BAKED_SIZE ? call->bake.size : LEAST_BAKED_SIZE;
    return place_sun(&call->sky);
}
