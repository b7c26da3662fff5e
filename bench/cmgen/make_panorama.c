/* make_panorama WIDTH prints a Radiance panorama of an outdoor scene: a sun, clouds, a skyline with
 * lit windows, and grain that keeps it as hard to compress as a photograph. */
#include "iblkit/iblkit.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PI 3.14159265f
#define BAND_ROWS 64
#define SUN_RADIUS 0.008f

static float hash(uint32_t x, uint32_t y)
{
    uint32_t bits = x * 0x9e3779b1U ^ y * 0x85ebca6bU;
    bits = (bits ^ bits >> 15) * 0x2c1b3c6dU;
    return (float)((bits ^ bits >> 13) & 0xffff) / 0xffff;
}

static void paint(float u, float v, float grain, float rgb[3])
{
    static const float zenith[3] = {0.15f, 0.3f, 0.8f}, haze[3] = {1.0f, 1.05f, 1.1f};
    static const float sunlight[3] = {6e4f, 5.4e4f, 4.5e4f}, ground[3] = {0.22f, 0.25f, 0.08f};
    static const float sun[3] = {0.48f, 0.64f, 0.6f};
    const float ring = sinf(PI * v), longitude = 2 * PI * (u - 0.5f);
    const float x = ring * cosf(longitude), y = cosf(PI * v), z = ring * sinf(longitude);
    const float from_sun = hypotf(hypotf(x - sun[0], y - sun[1]), z - sun[2]);
    const float cloud = fmaxf(sinf(7 * x + 3 * sinf(11 * z)) * sinf(9 * y + 2 * sinf(13 * x)), 0);
    const float skyline = 0.25f * hash((uint32_t)(40 * u), 0);
    const bool is_lit = hash((uint32_t)(400 * u), (uint32_t)(200 * v)) > 0.97f;
    for (int c = 0; c < 3; c++) {
        if (y < 0)
            rgb[c] = ground[c] * (0.4f + 1.2f * grain);
        else if (y < skyline)
            rgb[c] = is_lit ? 12 - 4 * (float)c : 0.1f + 0.1f * grain;
        else if (from_sun < SUN_RADIUS)
            rgb[c] = sunlight[c];
        else
            rgb[c] = (zenith[c] + haze[c] * (expf(-4 * y) + cloud + 0.05f / from_sun)) *
                     (0.98f + 0.04f * grain);
    }
}

/* Prints the rows without the header that they were saved with, so that no size needs much memory.
 */
static ibl_status print_band(ibl_context *context, const ibl_texture *band, uint32_t first_row)
{
    const uint32_t width = band->levels[0].width;
    float *texel = band->levels[0].pixels;
    for (uint32_t y = first_row; y < first_row + BAND_ROWS; y++)
        for (uint32_t x = 0; x < width; x++, texel += 4)
            paint(((float)x + 0.5f) / (float)width, (2 * (float)y + 1) / (float)width, hash(x, y),
                  texel);
    ibl_buffer file;
    const ibl_save_options radiance = {.container = IBL_CONTAINER_RADIANCE};
    const ibl_status status = ibl_texture_save_to_buffer(context, band, &radiance, &file);
    if (status != IBL_OK)
        return status;
    const char *start = (const char *)file.data,
               *rows = strchr(strstr(start, "\n-Y ") + 1, '\n') + 1;
    (void)fwrite(rows, 1, file.size - (size_t)(rows - start), stdout);
    ibl_buffer_free(context, &file);
    return IBL_OK;
}

int main(int argc, char **argv)
{
    const unsigned width = argc == 2 ? (unsigned)strtoul(argv[1], NULL, 10) : 0;
    ibl_context *context;
    if (width == 0 || width % (2 * BAND_ROWS) || ibl_context_create(NULL, &context) != IBL_OK) {
        (void)fprintf(stderr, "usage: make_panorama WIDTH, a multiple of %d\n", 2 * BAND_ROWS);
        return 2;
    }
    const size_t size = sizeof(float[BAND_ROWS][4]) * width;
    const ibl_texture band = {IBL_LAYOUT_FLAT,
                              IBL_ENCODING_RGBA32F,
                              1,
                              1,
                              {{width, BAND_ROWS, 0, calloc(size, 1), size}}};
    ibl_status status = band.levels[0].pixels ? IBL_OK : IBL_ERROR_MEMORY;
    printf("#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y %u +X %u\n", width / 2, width);
    for (uint32_t row = 0; row < width / 2 && status == IBL_OK; row += BAND_ROWS)
        status = print_band(context, &band, row);
    free(band.levels[0].pixels);
    ibl_context_destroy(context);
    return status != IBL_OK || fflush(stdout) != 0 || ferror(stdout);
}
