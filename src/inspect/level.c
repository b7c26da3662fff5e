#include "inspect/level.h"

#include <float.h>

static uint64_t replace_invalid(const ibl_level *level)
{
    float *values = level->pixels, largest = 0;
    const size_t count = level->size / sizeof *values;
    uint32_t is_clean = 1; /* as nearly all levels are, which this loop finds in vectors */
    for (size_t i = 0; i < count; i++)
        is_clean &= (values[i] >= 0) & (values[i] <= FLT_MAX);
    if (is_clean)
        return 0;
    uint64_t invalid = 0;
    for (size_t i = 0; i < count; i++) {
        if (i % 4 == 3)
            continue;
        if (values[i] >= 0 && values[i] <= FLT_MAX)
            largest = IBL_MAX(largest, values[i]);
        else
            invalid++;
    }
    for (size_t i = 0; invalid && i < count; i++)
        values[i] = values[i] > 0 ? IBL_MIN(values[i], largest) : 0;
    return invalid;
}

ibl_status ibl_decode_levels(ibl_context *context, const ibl_texture *stored, ibl_frame frame,
                             ibl_texture *levels, uint64_t *replaced)
{
    *levels = (ibl_texture){0};
    if (stored->layout == IBL_LAYOUT_AUTO || stored->layout == IBL_LAYOUT_FLAT)
        return ibl_fail(context, IBL_ERROR_MALFORMED, "a flat image, not an environment");
    if (stored->layout <= IBL_LAYOUT_OCTAHEDRAL) {
        IBL_TRY(ibl_texture_decode(context, stored, frame, levels));
    } else {
        ibl_texture cube;
        IBL_TRY(ibl_texture_rearrange(context, stored, IBL_LAYOUT_CUBE, &cube));
        const ibl_status status = ibl_texture_decode(context, &cube, frame, levels);
        ibl_texture_free(context, &cube);
        IBL_TRY(status);
    }
    for (uint32_t l = 0; l < levels->level_count; l++)
        *replaced += replace_invalid(&levels->levels[l]);
    return IBL_OK;
}

ibl_status ibl_level_as_environment(ibl_context *context, const ibl_texture *texture,
                                    uint32_t level, const ibl_environment_options *edits,
                                    ibl_environment **environment)
{
    const ibl_level *own = &texture->levels[level];
    ibl_rows *rows = NULL;
    *environment = NULL;
    IBL_TRY(ibl_rows_from_pixels(context, own->pixels, own->width, own->height * texture->faces, 4,
                                 NULL, &rows));
    return ibl_environment_from_rows(context, rows, texture->layout, NULL, edits, environment);
}

ibl_status ibl_resample_level(ibl_context *context, const ibl_texture *texture, uint32_t level,
                              const ibl_environment_options *edits, const ibl_grid *grid,
                              float *texels, ibl_summary *summary)
{
    ibl_environment *environment = NULL;
    IBL_TRY(ibl_level_as_environment(context, texture, level, edits, &environment));
    const ibl_level_request request = {.grid = *grid, .texels = texels};
    const ibl_status status = ibl_compute_levels(context, environment, &request, 1, summary);
    ibl_environment_destroy(context, environment);
    return status;
}
