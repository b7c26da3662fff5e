/* The light of a render that is given none: a grey studio with three soft lamps. It is colourless,
 * so that materials show their own colours. */
#include "scene_commands.h"

#include <stdlib.h>

#define HEIGHT 128
#define WIDTH (2 * HEIGHT)

static const struct {
    float direction[3], radius, radiance; /* radius: as a chord of the unit sphere */
} lamps[] = {
    {{-0.42f, 0.70f, 0.58f}, 0.36f, 11},  /* key */
    {{0.94f, 0.24f, 0.24f}, 0.45f, 2.5f}, /* fill */
    {{0.35f, 0.66f, -0.66f}, 0.26f, 7},   /* rim */
};

static float smooth_step(float from, float to, float value)
{
    const float t = fminf(fmaxf((value - from) / (to - from), 0), 1);
    return t * t * (3 - 2 * t);
}

static float radiance_along(float x, float y, float z)
{
    float radiance = 0.1f + 0.22f * smooth_step(-0.6f, 0.7f, y);
    for (size_t i = 0; i < CLI_COUNT(lamps); i++) {
        const float *to = lamps[i].direction;
        const float chord = sqrtf(powf(x - to[0], 2) + powf(y - to[1], 2) + powf(z - to[2], 2));
        radiance +=
            lamps[i].radiance * smooth_step(lamps[i].radius, 0.75f * lamps[i].radius, chord);
    }
    return radiance;
}

cli_exit light_by_studio(const cli_call *call, staging *opened)
{
    float *pixel = opened->studio = malloc(sizeof(float[HEIGHT][WIDTH][3]));
    if (!pixel)
        return cli_out_of_memory();
    for (int row = 0; row < HEIGHT; row++) {
        const float step = (float)M_PI / HEIGHT, polar = ((float)row + 0.5f) * step;
        for (int column = 0; column < WIDTH; column++, pixel += 3) {
            const float longitude = ((float)column + 0.5f - HEIGHT) * step;
            pixel[0] = pixel[1] = pixel[2] = radiance_along(
                sinf(polar) * cosf(longitude), cosf(polar), sinf(polar) * sinf(longitude));
        }
    }
    ibl_environment_options options = call->environment;
    options.layout = IBL_LAYOUT_PANORAMA;
    return cli_report(call, ibl_environment_from_pixels(call->context, opened->studio, WIDTH,
                                                        HEIGHT, 3, &options, &opened->environment));
}
