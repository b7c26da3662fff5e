#include "sphere/overlap.h"

#include <math.h>

/* Radians. Within this a side is straight, and solid angle is linear in position, to 1e-4. */
#define WIDEST_QUAD 0.02
/* In pixels. A cell's part is a difference of sums over the quadrilateral, so it rounds as they do.
 */
#define MOST_PIXELS_ACROSS 16
#define SLICE_CELLS 1024  /* in a row of a slice, over all copies */
#define STRIDE_PADDING 48 /* floats, to keep a slice's rows out of each other's cache sets */

static float quad_side(const ibl_grid *source, const ibl_grid *grid)
{
    const double widest = fmin(WIDEST_QUAD, MOST_PIXELS_ACROSS * ibl_grid_pitch(source));
    /* No side may cross an octahedral map's creases, which an odd size has inside its texels. */
    const bool has_creases =
        source->layout == IBL_LAYOUT_OCTAHEDRAL || grid->layout == IBL_LAYOUT_OCTAHEDRAL;
    float side = has_creases && grid->height % 2 ? 0.5f : 1;
    while (side * ibl_grid_pitch(grid) > widest)
        side /= 2;
    return side;
}

static uint32_t copy_count(const ibl_grid *source, double rotation)
{
    if (source->layout != IBL_LAYOUT_PANORAMA || source->width % 4)
        return 1;
    return source->width % 8 || rotation != 0 ? 4 : 8;
}

/* Follows a short step from the face's middle along each axis. */
static ibl_face_copy copy_of_face(const ibl_grid *grid, uint32_t face, uint32_t copy)
{
    if (copy == 0)
        return (ibl_face_copy){face * grid->width * grid->height, 1, grid->width};
    const int64_t side = grid->width;
    const double middle = (double)side / 2, step = 0.125;
    int64_t along[2], copied_face = 0;
    for (int axis = 0; axis < 2; axis++) {
        double d[3], x = 0, y = 0;
        ibl_grid_direction(grid, face, middle + step * !axis, middle + step * axis, d);
        for (uint32_t turn = 0; turn < copy % 4; turn++) {
            const double before = d[0];
            d[0] = -d[2];
            d[2] = before;
        }
        d[2] = copy < 4 ? d[2] : -d[2];
        copied_face = ibl_grid_locate(grid, d, &x, &y);
        along[axis] = lround((x - middle) / step) + lround((y - middle) / step) * side;
    }
    const int64_t first =
        copied_face * side * side + (side - 1) * (1 + side - along[0] - along[1]) / 2;
    return (ibl_face_copy){(uint32_t)first, (uint32_t)along[0], (uint32_t)along[1]};
}

ibl_status ibl_overlap_sink(ibl_context *context, const ibl_grid *source, double rotation,
                            const ibl_grid *grid, float *texels, ibl_sink **sink)
{
    ibl_texel_sums *sums = NULL;
    IBL_TRY(ibl_texel_sums_create(context, sizeof(ibl_overlap), source, grid, texels, &sums));
    ibl_overlap *overlap = (ibl_overlap *)sums;
    overlap->source = *source;
    overlap->grid = *grid;
    overlap->rotation = rotation;
    overlap->quad_side = quad_side(source, grid);
    const uint32_t copies = overlap->copy_count = copy_count(source, rotation);
    for (uint32_t face = 0; face < ibl_grid_faces(grid); face++)
        for (uint32_t copy = 0; copy < copies; copy++)
            overlap->copies[face][copy] = copy_of_face(grid, face, copy);
    const uint32_t cells = ibl_cells_per_texel(source);
    const uint32_t parts = source->layout == IBL_LAYOUT_PANORAMA ? IBL_MAX(copies, 2) : 1;
    overlap->slice_columns =
        IBL_MIN(IBL_MAX(source->width / parts, 1), SLICE_CELLS / (copies * cells));
    overlap->slice_stride =
        (size_t)4 * IBL_ROUND_UP(overlap->slice_columns, IBL_ROW_PADDING) * cells * copies +
        STRIDE_PADDING;
    sums->share_band = IBL_DISPATCH(context, ibl_overlap_band);
    sums->sink.scratch_size =
        overlap->slice_stride * ibl_scan_band_rows(source) * cells * sizeof(float);
    *sink = &sums->sink;
    return IBL_OK;
}
