#include "sphere/environment.h"

#include <math.h>

#define MAX_EXPOSURE 64

static ibl_status check_options(ibl_context *context, const ibl_environment_options *options)
{
    if (!isfinite(options->rotation))
        return ibl_fail(context, IBL_ERROR_ARGUMENT, "the rotation is not a finite number");
    if (!(fabsf(options->exposure) <= MAX_EXPOSURE))
        return ibl_fail(context, IBL_ERROR_ARGUMENT, "the exposure must be within %d stops",
                        MAX_EXPOSURE);
    if (!(options->clamp >= 0))
        return ibl_fail(context, IBL_ERROR_ARGUMENT, "the clamp must be positive, or 0 for none");
    return IBL_OK;
}

ibl_status ibl_environment_from_rows(ibl_context *context, ibl_rows *rows, ibl_layout layout,
                                     const char *name, const ibl_environment_options *options,
                                     ibl_environment **environment)
{
    const ibl_environment_options edits = options ? *options : (ibl_environment_options){0};
    *environment = NULL;
    const ibl_status status = check_options(context, &edits);
    ibl_environment *created = status == IBL_OK ? ibl_alloc(context, 1, sizeof *created) : NULL;
    if (!created) {
        rows->destroy(context, rows);
        return status == IBL_OK ? IBL_ERROR_MEMORY : status;
    }
    *created = (ibl_environment){
        .rows = rows,
        .grid = {layout, rows->width, layout == IBL_LAYOUT_CUBE ? rows->width : rows->height, 0},
        .rotation = fmod(fmod(edits.rotation, 360) + 360, 360) * (IBL_PI / 180),
        .gain = exp2f(edits.exposure),
        .clamp = edits.clamp,
        .name = name ? ibl_copy_string(context, name) : NULL,
    };
    if (name && !created->name) {
        ibl_environment_destroy(context, created);
        return IBL_ERROR_MEMORY;
    }
    *environment = created;
    return IBL_OK;
}

void ibl_environment_destroy(ibl_context *context, ibl_environment *environment)
{
    if (!environment)
        return;
    environment->rows->destroy(context, environment->rows);
    ibl_free(context, environment->name);
    ibl_free(context, environment);
}

uint32_t ibl_environment_size(const ibl_environment *environment, ibl_layout layout)
{
    const ibl_grid *grid = &environment->grid;
    const uint32_t half_turn = grid->layout == IBL_LAYOUT_CUBE ? 2 * grid->height : grid->height;
    const bool is_cube = layout != IBL_LAYOUT_PANORAMA && layout != IBL_LAYOUT_OCTAHEDRAL;
    return is_cube ? IBL_DIV_UP(half_turn, 2) : half_turn;
}
