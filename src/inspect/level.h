/* One RGBA32F level on its grid, in the standard frame. */
#ifndef IBL_INSPECT_LEVEL_H
#define IBL_INSPECT_LEVEL_H

#include "iblkit/encode.h"
#include "light/levels.h"

static inline ibl_grid ibl_grid_of_level(const ibl_texture *texture, uint32_t level)
{
    const ibl_level *own = &texture->levels[level];
    return (ibl_grid){texture->layout, own->width, own->height, 0};
}

/* Makes an RGBA32F cube, panorama or octahedral map in the standard frame. As in a source, negative
 * and NaN values become 0, and +Inf its level's largest finite value; `replaced` counts them. */
ibl_status ibl_decode_levels(ibl_context *context, const ibl_texture *stored, ibl_frame frame,
                             ibl_texture *levels, uint64_t *replaced);

/* Borrows the level's texels. `edits` may be NULL, here and below; its layout is not read. */
ibl_status ibl_level_as_environment(ibl_context *context, const ibl_texture *texture,
                                    uint32_t level, const ibl_environment_options *edits,
                                    ibl_environment **environment);

/* Fills `texels` with the level's area averages on `grid`. `summary` may be NULL. */
ibl_status ibl_resample_level(ibl_context *context, const ibl_texture *texture, uint32_t level,
                              const ibl_environment_options *edits, const ibl_grid *grid,
                              float *texels, ibl_summary *summary);

#endif
