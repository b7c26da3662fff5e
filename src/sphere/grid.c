#include "sphere/grid.h"

#include <math.h>

const float ibl_cube_axes[6][3][3] = {
    {{0, 0, -1}, {0, -1, 0}, {1, 0, 0}}, {{0, 0, 1}, {0, -1, 0}, {-1, 0, 0}},
    {{1, 0, 0}, {0, 0, 1}, {0, 1, 0}},   {{1, 0, 0}, {0, 0, -1}, {0, -1, 0}},
    {{1, 0, 0}, {0, -1, 0}, {0, 0, 1}},  {{-1, 0, 0}, {0, -1, 0}, {0, 0, -1}},
};

static double face_coordinate(double texels, uint32_t side, uint32_t border)
{
    return (2 * texels - side) / (side - 2 * border);
}

static double dot(const double a[3], const double b[3])
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

/* The lower half of the octahedron is folded out into the corners; folding is its own inverse. */
static void fold(double *s, double *t)
{
    const double folded_s = copysign(1 - fabs(*t), *s);
    *t = copysign(1 - fabs(*s), *t);
    *s = folded_s;
}

void ibl_grid_direction(const ibl_grid *grid, uint32_t face, double x, double y,
                        double direction[3])
{
    double s = face_coordinate(x, grid->width, grid->border);
    double t = face_coordinate(y, grid->height, grid->border);
    if (grid->layout == IBL_LAYOUT_PANORAMA) {
        const double ring = cos(IBL_PI / 2 * t);
        direction[0] = ring * cos(IBL_PI * s);
        direction[1] = -sin(IBL_PI / 2 * t);
        direction[2] = ring * sin(IBL_PI * s);
        return;
    }
    if (grid->layout == IBL_LAYOUT_CUBE) {
        const float(*axes)[3] = ibl_cube_axes[face];
        for (int i = 0; i < 3; i++)
            direction[i] = s * axes[0][i] + t * axes[1][i] + axes[2][i];
    } else {
        direction[1] = 1 - fabs(s) - fabs(t);
        if (direction[1] < 0)
            fold(&s, &t);
        direction[0] = s;
        direction[2] = t;
    }
    const double scale = 1 / sqrt(dot(direction, direction));
    for (int i = 0; i < 3; i++)
        direction[i] *= scale;
}

uint32_t ibl_grid_locate(const ibl_grid *grid, const double direction[3], double *x, double *y)
{
    const double *d = direction;
    uint32_t face = 0;
    double s = 0, t = 0;
    if (grid->layout == IBL_LAYOUT_PANORAMA) {
        s = atan2(d[2], d[0]) / IBL_PI;
        t = atan2(-d[1], sqrt(d[0] * d[0] + d[2] * d[2])) / (IBL_PI / 2);
    } else if (grid->layout == IBL_LAYOUT_CUBE) {
        uint32_t axis = fabs(d[1]) > fabs(d[0]);
        if (fabs(d[2]) > fabs(d[axis]))
            axis = 2;
        face = 2 * axis + (d[axis] < 0);
        for (int i = 0; i < 3; i++) {
            s += ibl_cube_axes[face][0][i] * d[i];
            t += ibl_cube_axes[face][1][i] * d[i];
        }
        s /= fabs(d[axis]);
        t /= fabs(d[axis]);
    } else {
        const double norm = fabs(d[0]) + fabs(d[1]) + fabs(d[2]);
        s = d[0] / norm;
        t = d[2] / norm;
        if (d[1] < 0)
            fold(&s, &t);
    }
    *x = (s * (grid->width - 2 * grid->border) + grid->width) / 2;
    *y = (t * (grid->height - 2 * grid->border) + grid->height) / 2;
    return face;
}

/* Van Oosterom and Strackee's formula. */
double ibl_triangle_solid_angle(const double a[3], const double b[3], const double c[3])
{
    const double cross[3] = {b[1] * c[2] - b[2] * c[1], b[2] * c[0] - b[0] * c[2],
                             b[0] * c[1] - b[1] * c[0]};
    return 2 * atan2(fabs(dot(a, cross)), 1 + dot(a, b) + dot(b, c) + dot(c, a));
}

/* An octahedral map has creases only along the sides and one diagonal of each quarter of a texel,
 * so its eight triangles are flat. */
static double octahedral_solid_angle(const ibl_grid *grid, uint32_t x, uint32_t y)
{
    double sum = 0;
    for (int quarter = 0; quarter < 4; quarter++) {
        const double left = x + (quarter & 1 ? 0.5 : 0), top = y + (quarter & 2 ? 0.5 : 0);
        double corner[4][3];
        for (int i = 0; i < 4; i++)
            ibl_grid_direction(grid, 0, left + (i & 1 ? 0.5 : 0), top + (i & 2 ? 0.5 : 0),
                               corner[i]);
        const int flip = (2 * left < grid->width) != (2 * top < grid->height);
        sum += ibl_triangle_solid_angle(corner[1 ^ flip], corner[2 ^ flip], corner[0 ^ flip]) +
               ibl_triangle_solid_angle(corner[1 ^ flip], corner[2 ^ flip], corner[3 ^ flip]);
    }
    return sum;
}

static double cube_corner_area(const ibl_grid *grid, uint32_t x, uint32_t y)
{
    const double s = face_coordinate(x, grid->width, grid->border);
    const double t = face_coordinate(y, grid->height, grid->border);
    return atan(s * t / sqrt(1 + s * s + t * t));
}

double ibl_grid_solid_angle(const ibl_grid *grid, uint32_t x, uint32_t y)
{
    if (grid->layout == IBL_LAYOUT_PANORAMA) {
        const double step = IBL_PI / grid->height;
        return 4 * IBL_PI / grid->width * sin((y + 0.5) * step) * sin(step / 2);
    }
    if (grid->layout == IBL_LAYOUT_OCTAHEDRAL)
        return octahedral_solid_angle(grid, x, y);
    return cube_corner_area(grid, x + 1, y + 1) - cube_corner_area(grid, x, y + 1) -
           cube_corner_area(grid, x + 1, y) + cube_corner_area(grid, x, y);
}

double ibl_grid_pitch_along(const ibl_grid *grid, int axis)
{
    if (grid->layout == IBL_LAYOUT_PANORAMA)
        return axis == 0 ? 2 * IBL_PI / grid->width : IBL_PI / grid->height;
    if (grid->layout == IBL_LAYOUT_CUBE)
        return 2.0 / (grid->width - 2 * grid->border);
    return 2 * sqrt(6.0) / grid->width;
}

double ibl_grid_pitch(const ibl_grid *grid)
{
    return fmax(ibl_grid_pitch_along(grid, 0), ibl_grid_pitch_along(grid, 1));
}

double ibl_grid_reach(const ibl_grid *grid, double width, double height)
{
    /* An octahedral map is stretched most along its diagonals. */
    const double stretch = grid->layout == IBL_LAYOUT_OCTAHEDRAL ? 1.25 : 1.02;
    return stretch * ibl_grid_pitch(grid) * sqrt(width * width + height * height) / 2;
}

void ibl_turn(double rotation, const float stored[3], float turned[3])
{
    const double sine = sin(rotation), cosine = cos(rotation), x = stored[0], z = stored[2];
    turned[0] = (float)(x * cosine + z * sine);
    turned[1] = stored[1];
    turned[2] = (float)(z * cosine - x * sine);
}
