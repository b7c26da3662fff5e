#include "light/pyramid/stack.h"
#include "light/spline.h"

/* Neighbouring points share cells, and a load must wait long for a store that it partly overlaps.
 * So points take their turns this far apart. */
#define TURN_STRIDE IBL_LANES

IBL_INLINE void locate_points(const ibl_light_points *points, const ibl_plane *plane, uint32_t x,
                              uint32_t y, size_t count, const ibl_mesh *light, footprints *found)
{
    const ibl_point_axis *columns = &points->axes[0], *rows = &points->axes[1];
    const float per_unit = 1 / light->spacing;
    for (size_t i = 0; i < count; i += IBL_LANES) {
        const grid_point point =
            vgrid_point(points->source.layout, plane->face, vload(columns->places + x + i),
                        vsplat(rows->places[y]));
        const vector3 d = in_axes(point.direction, plane->axes);
        const vfloat stretch = 2 / vmax(1 + d.z, vsplat(0.5f));
        const vfloat area = point.density * vload(columns->weights + x + i) * rows->weights[y];
        find_footprints(
            found, i,
            vclamp((d.x * stretch - light->origin[0]) * per_unit, 1, (float)light->width - 3),
            vclamp((d.y * stretch - light->origin[1]) * per_unit, 1, (float)light->height - 3),
            (vint){0}, (vint){0} + 4 * light->width, area * stretch * stretch);
    }
}

void IBL_KERNEL(ibl_deposit_rows)(const ibl_light_points *points, const ibl_plane *plane,
                                  uint32_t first, uint32_t end, const ibl_mesh *light)
{
    float *const cells = light->cells;
    const size_t stride = 4 * (size_t)light->width;
    for (uint32_t x = plane->first[0]; x < plane->end[0]; x += FOOTPRINT_POINTS)
        for (uint32_t y = first; y < end; y++) {
            const size_t count = IBL_MIN(FOOTPRINT_POINTS, plane->end[0] - x);
            const size_t row = (size_t)plane->face * points->height + points->axes[1].values[y];
            const float *radiance = points->radiance + 4 * row * points->width;
            const uint32_t *columns = points->axes[0].values + x;
            footprints found;
            locate_points(points, plane, x, y, count, light, &found);
            for (size_t turn = 0; turn < TURN_STRIDE; turn++)
                for (size_t i = turn; i < count; i += TURN_STRIDE)
                    deposit_point(&found, i, radiance + 4 * (size_t)columns[i],
                                  cells + found.corners[i], stride);
        }
}
