#include "inspect/sample.h"

#include "light/exact.h"
#include "light/lobe.h"

#include <math.h>

#define MOST_SAMPLES 1536
#define FEWEST_SAMPLES 24
#define USUAL_PIXELS (1024.0 * 512) /* of the largest source that gets the most samples */
#define MOST_UNFILTERED 6144
#define PIXELS_CLIPPED 1.5e5 /* for an unfiltered level, by default */
#define SUSPECTS 8           /* of each kind */

static ibl_exact_texel question(const ibl_level_request *level, size_t texel)
{
    const size_t row = texel / level->grid.width;
    return (ibl_exact_texel){.lobe = level->lobe,
                             .roughness = level->roughness,
                             .grid = level->grid,
                             .face = (uint32_t)(row / level->grid.height),
                             .x = (uint32_t)(texel % level->grid.width),
                             .y = (uint32_t)(row % level->grid.height)};
}

static double affordable_samples(const ibl_level_request *level, const ibl_grid *source)
{
    const double pixels = (double)ibl_grid_texels(source);
    if (ibl_is_unfiltered(level)) {
        const double part = PIXELS_CLIPPED / pixels * (double)ibl_grid_texels(&level->grid);
        return fmin(fmax(part, FEWEST_SAMPLES), MOST_UNFILTERED);
    }
    /* A texel's time follows the source's side, and grows as Charlie's ring thins or an averaged
     * texel widens. */
    const ibl_exact_texel any = question(level, 0);
    const double ring = level->lobe == IBL_LOBE_CHARLIE ? pow(0.25 / level->roughness, 2) : 1;
    const double cost = ibl_exact_is_averaged(&any) ? 16 + 400 * ibl_grid_pitch(&level->grid)
                                                    : fmin(fmax(ring, 1), 16);
    return fmax(MOST_SAMPLES * fmin(sqrt(USUAL_PIXELS / pixels), 1) / cost, FEWEST_SAMPLES);
}

ibl_grid ibl_sample_cells(const ibl_level_request *request, const ibl_grid *source,
                          uint32_t samples)
{
    const ibl_grid *level = &request->grid;
    const double wanted = samples ? samples : affordable_samples(request, source);
    const double scale = fmin(sqrt(wanted / (double)ibl_grid_texels(level)), 1);
    return (ibl_grid){level->layout, (uint32_t)fmax(round(level->width * scale), 1),
                      (uint32_t)fmax(round(level->height * scale), 1), 0};
}

float ibl_error_between(const float got[3], const float reference[3], const float mean[3])
{
    const double exact[3] = {reference[0], reference[1], reference[2]};
    return (float)ibl_texel_error(got, exact, mean);
}

/* The texel at `fraction` of one of a side's cells. */
static uint32_t within_cell(uint32_t side, uint32_t cells, size_t cell, double fraction)
{
    const size_t first = cell * side / cells, end = (cell + 1) * side / cells;
    return (uint32_t)(first + (size_t)(fraction * (double)(end - first)));
}

/* Each cell's texel follows Roberts' R2 sequence, so that no row or column is favoured. */
static size_t texel_of_cell(const ibl_grid *level, const ibl_grid *cells, size_t cell)
{
    const size_t row = cell / cells->width, face = row / cells->height;
    const uint32_t x = within_cell(level->width, cells->width, cell % cells->width,
                                   fmod(0.5 + 0.7548776662466927 * (double)cell, 1));
    const uint32_t y = within_cell(level->height, cells->height, row % cells->height,
                                   fmod(0.5 + 0.5698402909980532 * (double)cell, 1));
    return (face * level->height + y) * level->width + x;
}

typedef struct ranking {
    float scores[SUSPECTS]; /* falling */
    size_t texels[SUSPECTS];
} ranking;

static void rank(ranking *best, float score, size_t texel)
{
    for (int place = SUSPECTS - 1; place >= 0 && score > best->scores[place]; place--) {
        if (place + 1 < SUSPECTS) {
            best->scores[place + 1] = best->scores[place];
            best->texels[place + 1] = best->texels[place];
        }
        best->scores[place] = score;
        best->texels[place] = texel;
    }
}

static size_t chosen_count(const ibl_sampled_level *level)
{
    const size_t cells = ibl_grid_texels(&level->map->cells);
    return cells < ibl_grid_texels(&level->estimate->grid) ? cells + 2 * (size_t)SUSPECTS : cells;
}

/* A texel from each cell, then the brightest texels and those furthest from the estimate. Returns
 * the place after them. */
static ibl_exact_texel *choose_texels(const ibl_sampled_level *level, const float mean[3],
                                      ibl_exact_texel *chosen)
{
    const ibl_level_request *estimate = level->estimate;
    for (size_t cell = 0; cell < ibl_grid_texels(&level->map->cells); cell++)
        *chosen++ = question(estimate, texel_of_cell(&estimate->grid, &level->map->cells, cell));
    if (chosen_count(level) == ibl_grid_texels(&level->map->cells))
        return chosen;
    ranking furthest = {0}, brightest = {0};
    for (size_t texel = 0; texel < ibl_grid_texels(&estimate->grid); texel++) {
        const float *rgb = estimate->texels + 4 * texel;
        rank(&furthest, ibl_error_between(level->measured + 4 * texel, rgb, mean), texel);
        rank(&brightest, rgb[0] + rgb[1] + rgb[2], texel);
    }
    for (int i = 0; i < SUSPECTS; i++) {
        *chosen++ = question(estimate, furthest.texels[i]);
        *chosen++ = question(estimate, brightest.texels[i]);
    }
    return chosen;
}

static const ibl_exact_texel *record_errors(const ibl_sampled_level *level, const float mean[3],
                                            const ibl_exact_texel *exact)
{
    const size_t cells = ibl_grid_texels(&level->map->cells);
    for (size_t i = 0; i < chosen_count(level); i++, exact++) {
        const size_t row = (size_t)exact->face * exact->grid.height + exact->y;
        const float *got = level->measured + 4 * (row * exact->grid.width + exact->x);
        const float error = (float)ibl_texel_error(got, exact->rgb, mean);
        level->summary->worst = fmax(level->summary->worst, error);
        if (i < cells)
            level->map->errors[i] = error;
    }
    return exact;
}

ibl_status ibl_measure_samples(ibl_context *context, const ibl_environment *source,
                               const float mean[3], const ibl_sampled_level *levels, size_t count)
{
    size_t total = 0;
    for (size_t l = 0; l < count; l++)
        total += chosen_count(&levels[l]);
    ibl_exact_texel *texels = ibl_alloc(context, total, sizeof *texels), *chosen = texels;
    if (!texels)
        return IBL_ERROR_MEMORY;
    for (size_t l = 0; l < count; l++)
        chosen = choose_texels(&levels[l], mean, chosen);
    const ibl_status status = ibl_exact_texels(context, source, texels, total, NULL);
    const ibl_exact_texel *answered = texels;
    for (size_t l = 0; l < count && status == IBL_OK; l++)
        answered = record_errors(&levels[l], mean, answered);
    ibl_free(context, texels);
    return status;
}
