#include "light/pyramid/plane.h"

#include <math.h>

#define OUTLINE_STEPS 32
#define OUTLINE_SLACK                                                                              \
    0.005f /* of the piece's extent: how far a polar circle strays between steps */

static double dot(const double a[3], const float b[3])
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

/* `across` and `down` go from 0 to 1 over the piece. */
static void direction_in_piece(const ibl_light_points *points, const ibl_plane *plane,
                               double across, double down, double direction[3])
{
    double place[2] = {across, down};
    for (int i = 0; i < 2; i++) {
        const float *places = points->axes[i].places;
        const double low = places[plane->first[i]], high = places[plane->end[i] - 1];
        place[i] = (low + (high - low) * place[i] + 1) / 2;
    }
    const ibl_grid *source = &points->source;
    ibl_grid_direction(source, plane->face, place[0] * source->width, place[1] * source->height,
                       direction);
}

static void store_unit(const double vector[3], float unit[3])
{
    const double length = hypot(hypot(vector[0], vector[1]), vector[2]);
    for (int i = 0; i < 3; i++)
        unit[i] = (float)(vector[i] / length);
}

/* The first axis follows the piece's rows, which keeps its bounds tight. */
static void choose_axes(const ibl_light_points *points, ibl_plane *plane)
{
    double middle[3] = {0}, along[3] = {0}, direction[3];
    for (int y = 0; y < 4; y++)
        for (int x = 0; x < 4; x++) {
            direction_in_piece(points, plane, (x + 0.5) / 4, (y + 0.5) / 4, direction);
            for (int i = 0; i < 3; i++) {
                middle[i] += direction[i];
                along[i] += x < 2 ? -direction[i] : direction[i];
            }
        }
    float(*axes)[3] = plane->axes;
    store_unit(middle, axes[2]);
    const double outward = dot(along, axes[2]);
    for (int i = 0; i < 3; i++)
        along[i] -= outward * axes[2][i];
    store_unit(along, axes[0]);
    for (int i = 0; i < 3; i++)
        axes[1][i] = axes[2][(i + 1) % 3] * axes[0][(i + 2) % 3] -
                     axes[2][(i + 2) % 3] * axes[0][(i + 1) % 3];
}

static void find_bounds(const ibl_light_points *points, ibl_plane *plane)
{
    for (int side = 0; side < 4; side++)
        for (int step = 0; step <= OUTLINE_STEPS; step++) {
            const double along = (double)step / OUTLINE_STEPS, edge = side % 2;
            double direction[3];
            direction_in_piece(points, plane, side < 2 ? along : edge, side < 2 ? edge : along,
                               direction);
            for (int i = 0; i < 2; i++) {
                const double place =
                    2 * dot(direction, plane->axes[i]) / (1 + dot(direction, plane->axes[2]));
                plane->low[i] = fminf(plane->low[i], (float)place);
                plane->high[i] = fmaxf(plane->high[i], (float)place);
            }
        }
    for (int i = 0; i < 2; i++) {
        const float slack = OUTLINE_SLACK * (plane->high[i] - plane->low[i]);
        plane->low[i] -= slack;
        plane->high[i] += slack;
    }
}

uint32_t ibl_piece_count(const ibl_grid *source, uint32_t cuts)
{
    return (source->layout == IBL_LAYOUT_OCTAHEDRAL ? 16 : 6) * cuts * cuts;
}

/* Columns, then rows, in quarters of a face. */
typedef struct quarters {
    uint32_t start[2], length[2];
} quarters;

/* A panorama has two caps, and a belt in four. */
static quarters uncut_piece(ibl_layout layout, uint32_t index)
{
    if (layout == IBL_LAYOUT_CUBE)
        return (quarters){{0, 0}, {4, 4}};
    if (layout == IBL_LAYOUT_OCTAHEDRAL)
        return (quarters){{index % 4, index / 4}, {1, 1}};
    return index < 2 ? (quarters){{0, 3 * index}, {4, 1}} : (quarters){{index - 2, 1}, {1, 2}};
}

ibl_plane ibl_plane_of_piece(const ibl_light_points *points, uint32_t cuts, uint32_t piece)
{
    const uint32_t index = piece / (cuts * cuts), cut[2] = {piece % cuts, piece / cuts % cuts};
    const quarters whole = uncut_piece(points->source.layout, index);
    ibl_plane plane = {.face = points->source.layout == IBL_LAYOUT_CUBE ? index : 0};
    for (int i = 0; i < 2; i++) {
        const uint32_t start = whole.start[i] * cuts + whole.length[i] * cut[i];
        plane.first[i] = points->axes[i].count * start / (4 * cuts);
        plane.end[i] = points->axes[i].count * (start + whole.length[i]) / (4 * cuts);
    }
    choose_axes(points, &plane);
    find_bounds(points, &plane);
    return plane;
}

ibl_mesh ibl_mesh_over(const ibl_plane *plane, float spacing)
{
    ibl_mesh mesh = {.spacing = spacing};
    int32_t size[2];
    for (int i = 0; i < 2; i++) {
        mesh.origin[i] = plane->low[i] - IBL_MESH_MARGIN * spacing;
        size[i] = (int32_t)((plane->high[i] - plane->low[i]) / spacing) + 2 * IBL_MESH_MARGIN + 2;
    }
    mesh.width = IBL_ROUND_UP(size[0], 4);
    mesh.height = IBL_ROUND_UP(size[1], 4);
    return mesh;
}

float ibl_direction_on_plane(const float axes[3][3], float x, float y, float direction[3])
{
    const float shrink = 1 / (1 + (x * x + y * y) / 4);
    for (int i = 0; i < 3; i++)
        direction[i] = shrink * (x * axes[0][i] + y * axes[1][i]) + (2 * shrink - 1) * axes[2][i];
    return shrink;
}
