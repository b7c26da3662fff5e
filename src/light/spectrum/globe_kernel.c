/* Between directions and the globe's cells. */
#include "light/spectrum/globe.h"

#include "light/spline.h"
#include "sphere/angle_vector.h"

#include <math.h>

/* A footprint's runs lie along meridians. */
IBL_INLINE void locate(const ibl_globe *globe, vector3 d, vfloat weight, footprints *found,
                       size_t at)
{
    const float parallels = (float)globe->parallels, per_radian = parallels / (float)IBL_PI;
    const vfloat polar = vatan2(vsqrt(d.x * d.x + d.z * d.z), d.y) * per_radian;
    const vfloat longitude = vclamp(vatan2(d.z, d.x) * per_radian, -parallels, parallels);
    find_footprints(found, at, polar + (IBL_GLOBE_MARGIN - 0.5f), longitude + (parallels + 1),
                    (vint){0}, (vint){0} + (int32_t)globe->stride, weight);
}

void IBL_KERNEL(ibl_deposit_patch)(const ibl_globe *globe, const ibl_light_points *points,
                                   ibl_square patch)
{
    const ibl_point_axis *columns = &points->axes[0], *rows = &points->axes[1];
    const size_t count = IBL_MIN(IBL_GLOBE_PATCH, columns->count - patch.x), stride = globe->stride;
    float *const cells = globe->cells;
    for (uint32_t y = patch.y; y < IBL_MIN(patch.y + IBL_GLOBE_PATCH, rows->count); y++) {
        footprints found;
        for (size_t i = 0; i < count; i += IBL_LANES) {
            const grid_point point =
                vgrid_point(points->source.layout, patch.face, vload(columns->places + patch.x + i),
                            vsplat(rows->places[y]));
            const vfloat area =
                point.density * vload(columns->weights + patch.x + i) * rows->weights[y];
            locate(globe, point.direction, area, &found, i);
        }
        const size_t row = (size_t)patch.face * points->height + rows->values[y];
        const float *radiance = points->radiance + 4 * row * points->width;
        for (size_t i = 0; i < count; i++)
            deposit_point(&found, i, radiance + 4 * (size_t)columns->values[patch.x + i],
                          cells + found.corners[i], stride);
    }
}

/* The greatest alpha in a footprint, which is about as wide as one wave of the highest harmonics.
 */
IBL_INLINE float swing_at(const float *run, size_t stride)
{
    vfloat greatest = {0};
    for (size_t row = 0; row < 4; row++)
        for (size_t v = 0; v < RUN_VECTORS; v++)
            greatest = vmax(greatest, vabs(vload(run + row * stride + v * IBL_LANES)));
    return vgreatest(vselect((vtruncate(vlane_indices()) & 3) == 3, greatest, vsplat(0)));
}

void IBL_KERNEL(ibl_read_square)(const ibl_globe *globe, const ibl_filter_job *job,
                                 ibl_square square)
{
    const ibl_grid *grid = &job->requests->grid;
    const float sine = (float)sin(job->environment->rotation);
    const float cosine = (float)cos(job->environment->rotation);
    const size_t count = IBL_MIN(IBL_GLOBE_PATCH, grid->width - square.x);
    for (uint32_t y = square.y; y < IBL_MIN(square.y + IBL_GLOBE_PATCH, grid->height); y++) {
        footprints found;
        const vfloat t = vface_coordinate(vsplat((float)y + 0.5f), grid->height, grid->border);
        for (size_t i = 0; i < count; i += IBL_LANES) {
            const vfloat x = vlane_indices() + ((float)(square.x + i) + 0.5f);
            const vector3 normal = vgrid_vector(grid->layout, square.face,
                                                vface_coordinate(x, grid->width, grid->border), t);
            locate(globe, vector3_unturn(normal, sine, cosine), vsplat(1), &found, i);
        }
        const size_t row = (size_t)square.face * grid->height + y;
        float4 *texels = (float4 *)job->requests->texels + row * grid->width + square.x;
        for (size_t i = 0; i < count; i++) {
            texels[i] = vsum_fours(read_point(globe->cells, &found, i));
            texels[i][3] = swing_at(globe->cells + found.corners[i], globe->stride);
        }
    }
}
