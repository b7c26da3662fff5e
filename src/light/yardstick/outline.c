#include "light/yardstick/outline.h"

#include <string.h>

#define LONGEST_ARC 0.6 /* radians */

void ibl_trace_outline(const ibl_grid *grid, uint32_t face, uint32_t x, uint32_t y, double rotation,
                       ibl_outline *outline)
{
    uint32_t arcs = (uint32_t)ceil(ibl_grid_pitch(grid) / LONGEST_ARC);
    if (grid->layout == IBL_LAYOUT_OCTAHEDRAL) /* whose creases may halve a side */
        arcs += arcs % 2;
    outline->area = ibl_grid_solid_angle(grid, x, y);
    outline->arcs_per_side = arcs;
    outline->has_parallels = grid->layout == IBL_LAYOUT_PANORAMA;
    for (uint32_t i = 0; i < 4 * arcs; i++) {
        const double along = (double)(i % arcs) / arcs;
        const double path[4] = {along, 1, 1 - along, 0};
        const double first = path[i / arcs], second = path[(i / arcs + 3) % 4];
        /* Only a panorama is drawn as it looks from inside. */
        ibl_grid_direction(grid, face, x + (outline->has_parallels ? first : second),
                           y + (outline->has_parallels ? second : first), outline->corners[i]);
        if (rotation != 0)
            ibl_unturn(rotation, &outline->corners[i][0], &outline->corners[i][2]);
    }
}

static void point_on(const ibl_arc *arc, double fraction, double point[3])
{
    double kept = 0, length = 0;
    for (int k = 0; k < 3; k++) {
        point[k] = arc->from[k] + fraction * (arc->to[k] - arc->from[k]);
        kept += arc->is_parallel && k == 1 ? 0 : arc->from[k] * arc->from[k];
        length += arc->is_parallel && k == 1 ? 0 : point[k] * point[k];
    }
    const double scale = arc->is_parallel ? sqrt(kept / length) : 1 / sqrt(length);
    for (int k = 0; k < 3; k++)
        point[k] *= arc->is_parallel && k == 1 ? 1 : scale;
}

static ibl_arc arc_between(const double from[3], const double to[3], bool is_parallel)
{
    ibl_arc arc = {.is_parallel = is_parallel};
    memcpy(arc.from, from, sizeof arc.from);
    memcpy(arc.to, to, sizeof arc.to);
    point_on(&arc, 0.5, arc.middle);
    arc.radius = ibl_distance(arc.middle, from);
    return arc;
}

ibl_arc ibl_outline_arc(const ibl_outline *outline, uint32_t index)
{
    const uint32_t next = index + 1 < 4 * outline->arcs_per_side ? index + 1 : 0;
    return arc_between(outline->corners[index], outline->corners[next],
                       outline->has_parallels && index / outline->arcs_per_side % 2 == 0);
}

void ibl_split_arc(const ibl_arc *arc, double fraction, ibl_arc parts[2])
{
    double cut[3];
    point_on(arc, fraction, cut);
    parts[0] = arc_between(arc->from, cut, arc->is_parallel);
    parts[1] = arc_between(cut, arc->to, arc->is_parallel);
}

static bool arc_is_within(const ibl_arc *arc, const double point[3], double distance)
{
    const double to_middle = ibl_distance(arc->middle, point);
    if (to_middle - arc->radius > distance)
        return false;
    if (to_middle < distance || 4 * arc->radius < distance)
        return true;
    ibl_arc halves[2];
    ibl_split_arc(arc, 0.5, halves);
    return arc_is_within(&halves[0], point, distance) || arc_is_within(&halves[1], point, distance);
}

bool ibl_outline_is_within(const ibl_outline *outline, const double point[3], double distance)
{
    for (uint32_t i = 0; i < 4 * outline->arcs_per_side; i++) {
        const ibl_arc arc = ibl_outline_arc(outline, i);
        if (arc_is_within(&arc, point, distance))
            return true;
    }
    return false;
}
