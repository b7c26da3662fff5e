/* Levels against a reference: a source's exact integral, or other levels. */
#include "inspect/compare.h"

#include "inspect/alignment.h"
#include "inspect/level.h"
#include "inspect/sample.h"
#include "light/lobe.h"
#include "sphere/resample.h"

typedef struct job {
    ibl_context *context;
    const ibl_reference *reference;
    const ibl_compare_options *options;
    ibl_comparison *comparison;
    const ibl_texture *measured;
    ibl_texture aligned;                      /* takes the place of `measured` on request */
    ibl_level_request wanted[IBL_MAX_LEVELS]; /* the reference, on each level's grid */
    ibl_error_map maps[IBL_MAX_LEVELS];
} job;

static ibl_status allocate_texels(ibl_context *context, const ibl_grid *grid, float **texels)
{
    *texels = ibl_alloc(context, ibl_grid_texels(grid), 4 * sizeof **texels);
    return *texels ? IBL_OK : IBL_ERROR_MEMORY;
}

static ibl_status compute_reference(job *j)
{
    const uint32_t count = j->comparison->level_count;
    for (uint32_t l = 0; l < count; l++) {
        j->wanted[l] = (ibl_level_request){
            .lobe = j->comparison->lobe,
            .roughness = j->measured->levels[l].roughness,
            .grid = ibl_grid_of_level(j->measured, l),
        };
        IBL_TRY(allocate_texels(j->context, &j->wanted[l].grid, &j->wanted[l].texels));
    }
    ibl_summary *summary = &j->comparison->reference;
    if (j->reference->source)
        return ibl_compute_levels(j->context, j->reference->source, j->wanted, count, summary);
    for (uint32_t l = 0; l < count; l++)
        IBL_TRY(ibl_resample_level(j->context, j->reference->levels, l, &j->options->environment,
                                   &j->wanted[l].grid, j->wanted[l].texels, l ? NULL : summary));
    return IBL_OK;
}

static ibl_status check_alignment(job *j)
{
    const ibl_grid grid = ibl_grid_of_size(IBL_LAYOUT_CUBE, IBL_ALIGNMENT_SIZE);
    ibl_texture reference = *j->measured;
    reference.levels[0].pixels = j->wanted[0].texels;
    float *wanted = ibl_alloc(j->context, ibl_grid_texels(&grid), 2 * 4 * sizeof *wanted);
    if (!wanted)
        return IBL_ERROR_MEMORY;
    float *got = wanted + 4 * ibl_grid_texels(&grid);
    ibl_status status = ibl_resample_level(j->context, &reference, 0, NULL, &grid, wanted, NULL);
    if (status == IBL_OK)
        status = ibl_resample_level(j->context, j->measured, 0, NULL, &grid, got, NULL);
    if (status == IBL_OK)
        ibl_find_misalignment(wanted, got, j->comparison);
    ibl_free(j->context, wanted);
    if (status != IBL_OK || !j->options->align || !j->comparison->misalignment[0])
        return status;
    if (j->measured->layout != IBL_LAYOUT_CUBE)
        return ibl_fail(j->context, IBL_ERROR_UNSUPPORTED,
                        "the sides differ by %s, but only a cube can be aligned",
                        j->comparison->misalignment);
    IBL_TRY(ibl_texture_decode(j->context, j->measured, j->comparison->frame, &j->aligned));
    j->measured = &j->aligned;
    return IBL_OK;
}

/* An unfiltered level that copies or magnifies its source has no integral to be held to. */
static bool is_sampled(const job *j, uint32_t l)
{
    const ibl_environment *source = j->reference->source;
    return source &&
           (!ibl_is_unfiltered(&j->wanted[l]) || ibl_resample_averages(source, &j->wanted[l].grid));
}

static ibl_status map_errors(job *j)
{
    const float *mean = j->comparison->reference.mean;
    ibl_sampled_level sampled[IBL_MAX_LEVELS];
    size_t sampled_count = 0;
    for (uint32_t l = 0; l < j->comparison->level_count; l++) {
        const ibl_level_request *wanted = &j->wanted[l];
        const float *got = j->measured->levels[l].pixels;
        ibl_error_map *map = &j->maps[l];
        map->cells = is_sampled(j, l) ? ibl_sample_cells(wanted, &j->reference->source->grid,
                                                         j->options->samples)
                                      : wanted->grid;
        map->errors = ibl_alloc(j->context, ibl_grid_texels(&map->cells), sizeof *map->errors);
        if (!map->errors)
            return IBL_ERROR_MEMORY;
        if (is_sampled(j, l))
            sampled[sampled_count++] =
                (ibl_sampled_level){wanted, got, map, &j->comparison->levels[l]};
        else
            for (size_t i = 0; i < ibl_grid_texels(&map->cells); i++)
                map->errors[i] = ibl_error_between(got + 4 * i, wanted->texels + 4 * i, mean);
    }
    return ibl_measure_samples(j->context, j->reference->source, mean, sampled, sampled_count);
}

static double luminance(const float rgb[3])
{
    return 0.2126 * rgb[0] + 0.7152 * rgb[1] + 0.0722 * rgb[2];
}

/* Of two sets of texels. Every layout is symmetric, so a quarter of a face has all solid angles. */
static void find_mean_luminances(const ibl_grid *grid, const float *const texels[2],
                                 double means[2])
{
    const uint32_t width = grid->width, height = grid->height;
    means[0] = means[1] = 0;
    for (uint32_t y = 0; 2 * y < height; y++)
        for (uint32_t x = 0; 2 * x < width; x++) {
            /* A middle row or column is its own mirror image. */
            const double share = ibl_grid_solid_angle(grid, x, y) / (4 * IBL_PI) /
                                 ((2 * x + 1 == width ? 2 : 1) * (2 * y + 1 == height ? 2 : 1));
            for (size_t i = 0; i < 4 * (size_t)ibl_grid_faces(grid); i++) {
                const size_t row = i / 4 * height + (i & 2 ? height - 1 - y : y);
                const size_t texel = row * width + (i & 1 ? width - 1 - x : x);
                for (int side = 0; side < 2; side++)
                    means[side] += share * luminance(texels[side] + 4 * texel);
            }
        }
}

static double energy_ratio(const job *j, uint32_t l)
{
    const ibl_level_request *wanted = &j->wanted[l];
    double means[2];
    find_mean_luminances(&wanted->grid,
                         (const float *[]){j->measured->levels[l].pixels, wanted->texels}, means);
    const double whole = j->reference->source ? luminance(j->comparison->reference.mean) : means[1];
    return means[0] == whole ? 1 : means[0] / whole;
}

static ibl_status run(job *j)
{
    IBL_TRY(compute_reference(j));
    IBL_TRY(check_alignment(j));
    IBL_TRY(map_errors(j));
    for (uint32_t l = 0; l < j->comparison->level_count; l++) {
        const ibl_texture *other = j->reference->levels ? j->reference->levels : j->measured;
        ibl_level_error *level = &j->comparison->levels[l];
        level->size = j->wanted[l].grid.height;
        level->texels = ibl_grid_texels(&j->wanted[l].grid);
        level->roughness = j->measured->levels[l].roughness;
        level->reference_roughness = other->levels[l].roughness;
        level->energy = energy_ratio(j, l);
        ibl_summarize_errors(&j->maps[l], level);
    }
    if (!j->options->heat_map)
        return IBL_OK;
    return ibl_draw_heat_map(j->context, j->maps, j->comparison->level_count,
                             &j->comparison->heat_map);
}

ibl_status ibl_compare_levels(ibl_context *context, const ibl_reference *reference,
                              const ibl_texture *measured, ibl_lobe lobe,
                              const ibl_compare_options *options, ibl_comparison *comparison)
{
    *comparison = (ibl_comparison){
        .is_exact = reference->source != NULL,
        .lobe = lobe,
        .level_count = reference->levels
                           ? IBL_MIN(measured->level_count, reference->levels->level_count)
                           : measured->level_count,
    };
    job j = {context, reference, options, comparison, .measured = measured};
    const ibl_status status = run(&j);
    for (size_t l = 0; l < IBL_COUNT(j.wanted); l++)
        ibl_free(context, j.wanted[l].texels);
    for (size_t l = 0; l < IBL_COUNT(j.maps); l++)
        ibl_free(context, j.maps[l].errors);
    ibl_texture_free(context, &j.aligned);
    return status;
}

ibl_status ibl_compare(ibl_context *context, const ibl_environment *source,
                       const ibl_texture *levels, const ibl_compare_options *options,
                       ibl_comparison *comparison)
{
    const ibl_compare_options given = options ? *options : (ibl_compare_options){0};
    ibl_texture decoded;
    *comparison = (ibl_comparison){0};
    uint64_t replaced = 0;
    IBL_TRY(ibl_decode_levels(context, levels, (ibl_frame){0}, &decoded, &replaced));
    const ibl_status status = ibl_compare_levels(context, &(ibl_reference){.source = source},
                                                 &decoded, given.meaning.lobe, &given, comparison);
    comparison->replaced = replaced;
    ibl_texture_free(context, &decoded);
    return status;
}
