/* Texels and pixels are cut into convex pieces with great circles for sides, and each piece of a
 * pixel is clipped by the planes of each piece of a texel near it. */
#include "light/yardstick/area.h"

#include "light/yardstick/geometry.h"

#include <string.h>

#define MOST_CORNERS 12
#define CHORD_ERROR 5e-5 /* how far a piece's side strays from its parallel, in rows */

typedef struct polygon {
    double corners[MOST_CORNERS][3]; /* unit vectors */
    int count;
} polygon;

typedef struct clipping {
    const ibl_grid *grid;
    const ibl_scanned_band *band;
    const ibl_texel_piece *pieces;
    double (*sums)[3];
} clipping;

static void normalize(double v[3], double sign)
{
    const double length = sqrt(ibl_dot(v, v));
    for (int i = 0; i < 3; i++)
        v[i] = length > 1e-14 ? sign * v[i] / length : 0;
}

uint32_t ibl_texel_piece_count(const ibl_grid *grid)
{
    if (grid->layout != IBL_LAYOUT_PANORAMA)
        return grid->layout == IBL_LAYOUT_CUBE ? 1 : 8;
    const double widest = sqrt(16 * CHORD_ERROR * IBL_PI / grid->height);
    return (uint32_t)ceil(2 * IBL_PI / grid->width / widest) * (grid->height == 1 ? 2 : 1);
}

static polygon piece_of(const ibl_grid *grid, uint32_t face, uint32_t x, uint32_t y, uint32_t index)
{
    const bool is_creased = grid->layout == IBL_LAYOUT_OCTAHEDRAL;
    const bool is_halved = is_creased || (grid->layout == IBL_LAYOUT_PANORAMA && grid->height == 1);
    const uint32_t down = is_halved ? 2 : 1,
                   across = is_creased ? 2 : ibl_texel_piece_count(grid) / down;
    const uint32_t column = index % across, row = index / across % down;
    const double left = x + (double)column / across, top = y + (double)row / down;
    /* An octahedral map's creases run along one diagonal of each quarter of a texel. */
    const int first = (2 * left < grid->width) == (2 * top < grid->height) ? 1 : 0;
    polygon piece = {.count = is_creased ? 3 : 4};
    for (int i = 0; i < piece.count; i++) {
        const int corner = (first + i + (is_creased && index >= 4 ? 2 : 0)) % 4;
        ibl_grid_direction(grid, face, left + (corner == 1 || corner == 2 ? 1.0 / across : 0),
                           top + (corner >= 2 ? 1.0 / down : 0), piece.corners[i]);
    }
    return piece;
}

static ibl_texel_piece bound_piece(const polygon *piece, double rotation, size_t texel)
{
    double inside[3] = {0};
    for (int i = 0; i < 3 * piece->count; i++)
        inside[i % 3] += piece->corners[i / 3][i % 3];
    ibl_texel_piece bounds = {.texel = texel};
    normalize(inside, 1);
    bounds.polar = acos(inside[1]);
    for (int i = 0; i < 4; i++) {
        const double *a = piece->corners[i % piece->count],
                     *b = piece->corners[(i + 1) % piece->count];
        double n[3] = {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2],
                       a[0] * b[1] - a[1] * b[0]};
        normalize(n, ibl_dot(n, inside) < 0 ? -1 : 1);
        bounds.radius = fmax(bounds.radius, IBL_PI / 2 * ibl_distance(a, inside));
        if (ibl_dot(n, n) == 0) /* a side of no length, at a pole */
            memcpy(n, inside, sizeof n);
        ibl_unturn(rotation, &n[0], &n[2]);
        memcpy(bounds.planes[i], n, sizeof n);
    }
    return bounds;
}

static void clip(const polygon *whole, const double plane[3], polygon *kept)
{
    kept->count = 0;
    for (int i = 0; i < whole->count && kept->count + 2 <= MOST_CORNERS; i++) {
        const double *a = whole->corners[i], *b = whole->corners[(i + 1) % whole->count];
        const double from = ibl_dot(a, plane), to = ibl_dot(b, plane);
        if (from >= 0)
            memcpy(kept->corners[kept->count++], a, sizeof *kept->corners);
        if ((from >= 0) == (to >= 0))
            continue;
        for (int c = 0; c < 3; c++)
            kept->corners[kept->count][c] = a[c] + (b[c] - a[c]) * (from / (from - to));
        normalize(kept->corners[kept->count++], 1);
    }
}

static double solid_angle(const polygon *p)
{
    double sum = 0;
    for (int i = 2; i < p->count; i++)
        sum += ibl_triangle_solid_angle(p->corners[0], p->corners[i - 1], p->corners[i]);
    return sum;
}

static double shared_solid_angle(const polygon *pixel, const ibl_texel_piece *texel)
{
    polygon odd, even;
    clip(pixel, texel->planes[0], &odd);
    clip(&odd, texel->planes[1], &even);
    clip(&even, texel->planes[2], &odd);
    clip(&odd, texel->planes[3], &even);
    return solid_angle(&even);
}

double ibl_cut_texel(const ibl_exact_texel *texel, size_t index, double rotation,
                     ibl_texel_piece *pieces)
{
    double area = 0;
    for (uint32_t p = 0; p < ibl_texel_piece_count(&texel->grid); p++) {
        const polygon piece = piece_of(&texel->grid, texel->face, texel->x, texel->y, p);
        pieces[p] = bound_piece(&piece, rotation, index);
        area += solid_angle(&piece);
    }
    return area;
}

static void add_pixel(const clipping *job, uint32_t x, uint32_t y, double area, double sum[3])
{
    for (int c = 0; c < 3; c++)
        sum[c] += area * ibl_band_row(&job->band->pixels, c, y - job->band->face_row)[x];
}

static void add_whole(const clipping *job, ibl_region r, size_t texel)
{
    double sum[3] = {0}, area = 0;
    for (uint32_t y = r.y; y < r.y + r.height; y++)
        for (uint32_t x = r.x; x < r.x + r.width; x++) {
            if (x == r.x || job->grid->layout != IBL_LAYOUT_PANORAMA)
                area = ibl_grid_solid_angle(job->grid, x, y);
            add_pixel(job, x, y, area, sum);
        }
    for (int c = 0; c < 3; c++)
        job->sums[texel][c] += sum[c];
}

/* Adds the region to the pieces that hold all of it. Moves the others that may touch it to the
 * front of the list, and counts them. */
static size_t keep_crossing(const clipping *job, ibl_region r, uint32_t *list, size_t count)
{
    const double radius = ibl_grid_reach(job->grid, r.width, r.height);
    double centre[3];
    ibl_grid_direction(job->grid, job->band->face, r.x + r.width / 2.0, r.y + r.height / 2.0,
                       centre);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        const uint32_t piece = list[i];
        double depth = 1;
        for (int side = 0; side < 4 && depth >= -radius; side++)
            depth = IBL_MIN(depth, ibl_dot(job->pieces[piece].planes[side], centre));
        if (depth > radius) {
            add_whole(job, r, job->pieces[piece].texel);
        } else if (depth >= -radius) {
            list[i] = list[kept];
            list[kept++] = piece;
        }
    }
    return kept;
}

static void add_region(const clipping *job, ibl_region r, uint32_t *list, size_t count)
{
    count = keep_crossing(job, r, list, count);
    if (count && r.width * r.height > 1) {
        ibl_region rest = r;
        if (r.width > r.height) {
            rest.x += r.width /= 2;
            rest.width -= r.width;
        } else {
            rest.y += r.height /= 2;
            rest.height -= r.height;
        }
        add_region(job, r, list, count);
        add_region(job, rest, list, count);
        return;
    }
    for (uint32_t p = 0; count && p < ibl_texel_piece_count(job->grid); p++) {
        const polygon pixel = piece_of(job->grid, job->band->face, r.x, r.y, p);
        for (size_t i = 0; i < count; i++) {
            const ibl_texel_piece *piece = &job->pieces[list[i]];
            add_pixel(job, r.x, r.y, shared_solid_angle(&pixel, piece), job->sums[piece->texel]);
        }
    }
}

void ibl_clip_band(const ibl_grid *grid, const ibl_scanned_band *band,
                   const ibl_texel_piece *pieces, size_t count, uint32_t *scratch,
                   double (*sums)[3])
{
    /* A panorama's band goes all round, so no disc about it would rule out a piece. */
    const double half = IBL_PI * band->pixels.row_count / grid->height / 2;
    const double polar = IBL_PI * band->face_row / grid->height + half;
    size_t near = 0;
    for (uint32_t i = 0; i < count; i++)
        if (grid->layout != IBL_LAYOUT_PANORAMA ||
            fabs(pieces[i].polar - polar) < 1.01 * half + pieces[i].radius)
            scratch[near++] = i;
    add_region(&(clipping){grid, band, pieces, sums},
               (ibl_region){0, band->face_row, grid->width, band->pixels.row_count}, scratch, near);
}
