/* time_resample [FROM TO]... times the unfiltered level between every pair of layouts. Sizes are
 * those of cubes; the other layouts get as many texels round the horizon. It prints the cost of
 * each pixel read or written, and fails if a result's energy is off by more than 0.1%. */
#include "../timing.h"
#include "sphere/environment.h"

#include <math.h>
#include <string.h>

#define NOISE_LENGTH 40009
#define ENERGY_TOLERANCE 0.001

static const struct {
    const char *name;
    ibl_layout layout;
    uint32_t scale;
} layouts[] = {
    {"panorama", IBL_LAYOUT_PANORAMA, 2},
    {"cube", IBL_LAYOUT_CUBE, 1},
    {"octahedral", IBL_LAYOUT_OCTAHEDRAL, 2},
};

static float noise[2 * NOISE_LENGTH];

/* Noise, with as much light again in one pixel. */
static ibl_status read_noise(ibl_context *context, ibl_rows *rows, void **cursor,
                             const ibl_band *band)
{
    (void)context;
    (void)cursor;
    for (uint32_t y = 0; y < band->row_count; y++)
        for (int c = 0; c < 3; c++) {
            const size_t row = band->first_row + y;
            float *values = ibl_band_row(band, c, y);
            memcpy(values, noise + (3 * row + c) * 997 % NOISE_LENGTH, band->width * sizeof *noise);
            if (row == rows->height * 3 / 7)
                values[band->width / 3] = 0.5f * (float)rows->width * (float)rows->height;
        }
    return IBL_OK;
}

static double mean_of(ibl_context *context, const ibl_texture *texture)
{
    const ibl_level *level = texture->levels;
    ibl_environment *environment = NULL;
    ibl_summary summary;
    check(context, ibl_environment_from_pixels(
                       context, level->pixels, level->width, level->height * texture->faces, 4,
                       &(ibl_environment_options){.layout = texture->layout}, &environment));
    check(context, ibl_environment_summarize(context, environment, &summary));
    ibl_environment_destroy(context, environment);
    return summary.mean[0];
}

static bool time_pair(ibl_context *context, size_t from, uint32_t from_size, size_t to,
                      uint32_t to_size)
{
    const ibl_grid grid = ibl_grid_of_size(layouts[from].layout, layouts[from].scale * from_size);
    ibl_rows rows = {grid.width, grid.height * ibl_grid_faces(&grid), .read = read_noise};
    const ibl_environment source = {.rows = &rows, .grid = grid, .gain = 1};
    const ibl_filter_options options = {
        .layout = layouts[to].layout, .size = layouts[to].scale * to_size, .level_count = 1};
    ibl_texture texture;
    ibl_summary summary;
    const double wall = milliseconds(CLOCK_MONOTONIC), cpu = milliseconds(CLOCK_PROCESS_CPUTIME_ID);
    check(context, ibl_filter(context, &source, &options, &texture, &summary));
    const double wall_spent = milliseconds(CLOCK_MONOTONIC) - wall;
    const double cpu_spent = milliseconds(CLOCK_PROCESS_CPUTIME_ID) - cpu;
    const size_t pixels = ibl_grid_texels(&grid) + texture.levels[0].size / sizeof(float[4]);
    const double error = mean_of(context, &texture) / summary.mean[0] - 1;
    ibl_texture_free(context, &texture);
    printf("%-10s %5u  %-10s %5u %9.1f %9.1f %9.1f %+9.4f%%\n", layouts[from].name, grid.width,
           layouts[to].name, ibl_grid_of_size(options.layout, options.size).width, wall_spent,
           cpu_spent, 1e6 * cpu_spent / (double)pixels, 100 * error);
    return fabs(error) <= ENERGY_TOLERANCE;
}

int main(int argc, char **argv)
{
    for (size_t i = 0; i < IBL_COUNT(noise); i++)
        noise[i] = (float)(i * i % NOISE_LENGTH) / NOISE_LENGTH;
    ibl_context *context = NULL;
    check(NULL, ibl_context_create(NULL, &context));
    printf("%-10s %5s  %-10s %5s %9s %9s %9s %10s\n", "from", "width", "to", "width", "ms",
           "CPU ms", "ns/pixel", "energy");
    bool keeps_energy = true;
    for (int i = 1; i + 1 < argc; i += 2)
        for (size_t pair = 0; pair < 9; pair++)
            keeps_energy &= time_pair(context, pair / 3, strtoul(argv[i], NULL, 10), pair % 3,
                                      strtoul(argv[i + 1], NULL, 10));
    ibl_context_destroy(context);
    return keeps_energy ? 0 : 1;
}
