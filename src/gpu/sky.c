#include "gpu/sky.h"

#include "sphere/environment.h"

#include <stdlib.h>

#define NO_CEILING 1e24f

_Static_assert(sizeof(ibl_gpu_sky) <= 65536, "vkCmdUpdateBuffer takes no more");

typedef struct collector {
    ibl_gpu_sky *sky;
    uint32_t width;
} collector;

static void add_pixel(void *data, uint32_t column, uint32_t row, const float rgb[3])
{
    const collector *into = data;
    const uint32_t place = into->sky->pixel_count++;
    if (place < IBL_GPU_SKY_PIXELS)
        into->sky->pixels[place] =
            (ibl_gpu_sky_pixel){row * into->width + column, {rgb[0], rgb[1], rgb[2]}};
}

static int by_index(const void *a, const void *b)
{
    const uint32_t first = ((const ibl_gpu_sky_pixel *)a)->index;
    const uint32_t second = ((const ibl_gpu_sky_pixel *)b)->index;
    return (first > second) - (first < second);
}

bool ibl_gpu_describe_sky(const ibl_context *context, const ibl_environment *environment,
                          ibl_gpu_sky *sky)
{
    sky->gain = environment->gain;
    sky->ceiling = environment->clamp > 0 ? IBL_MIN(environment->clamp, NO_CEILING) : NO_CEILING;
    sky->pixel_count = 0;
    sky->terms = ibl_sky_details(context, environment, add_pixel,
                                 &(collector){sky, environment->grid.width});
    if (sky->pixel_count > IBL_GPU_SKY_PIXELS)
        return false;
    qsort(sky->pixels, sky->pixel_count, sizeof *sky->pixels, by_index);
    return true;
}
