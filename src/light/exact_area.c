/* Texels and pixels are cut into convex pieces with great circles for sides, and each piece of a
 * pixel is clipped by the planes of each piece of a texel near it. */
#include "light/exact_area.h"

#include "sphere/scan.h"

#include <math.h>
#include <string.h>

#define MOST_CORNERS 12
#define CHORD_ERROR                                                                                \
    5e-5 /* of a panorama's row: how far a piece's side strays from its parallel                   \
          */

typedef struct polygon {
    double corners[MOST_CORNERS][3]; /* unit vectors */
    int count;
} polygon;

typedef struct texel_piece {
    double planes[4][3]; /* unit normals, inward, in the source's stored frame; or zero */
    size_t texel;
} texel_piece;

typedef struct area_sink {
    ibl_sink sink;
    ibl_grid grid;
    const texel_piece *pieces;
    size_t piece_count, texel_count;
    double (*sums)[4]; /* [band][texel]: red, green and blue flux, and solid angle */
} area_sink;

static double dot(const double a[3], const double b[3])
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static void normalize(double v[3], double sign)
{
    const double length = sqrt(dot(v, v));
    for (int i = 0; i < 3; i++)
        v[i] = length > 1e-14 ? sign * v[i] / length : 0;
}

static uint32_t piece_count(const ibl_grid *grid)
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
    const uint32_t down = is_halved ? 2 : 1, across = is_creased ? 2 : piece_count(grid) / down;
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

static texel_piece bound_piece(const polygon *piece, double rotation, size_t texel)
{
    const double sine = sin(rotation), cosine = cos(rotation);
    double inside[3] = {0};
    for (int i = 0; i < 3 * piece->count; i++)
        inside[i % 3] += piece->corners[i / 3][i % 3];
    texel_piece bounds = {.texel = texel};
    for (int i = 0; i < piece->count; i++) {
        const double *a = piece->corners[i], *b = piece->corners[(i + 1) % piece->count];
        double n[3] = {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2],
                       a[0] * b[1] - a[1] * b[0]};
        normalize(n, dot(n, inside) < 0 ? -1 : 1);
        bounds.planes[i][0] = cosine * n[0] - sine * n[2];
        bounds.planes[i][1] = n[1];
        bounds.planes[i][2] = sine * n[0] + cosine * n[2];
    }
    return bounds;
}

static void clip(const polygon *whole, const double plane[3], polygon *kept)
{
    kept->count = 0;
    for (int i = 0; i < whole->count && kept->count + 2 <= MOST_CORNERS; i++) {
        const double *a = whole->corners[i], *b = whole->corners[(i + 1) % whole->count];
        const double from = dot(a, plane), to = dot(b, plane);
        if (from >= 0)
            memcpy(kept->corners[kept->count++], a, sizeof *kept->corners);
        if ((from >= 0) == (to >= 0))
            continue;
        for (int c = 0; c < 3; c++)
            kept->corners[kept->count][c] = a[c] + (b[c] - a[c]) * (from / (from - to));
        normalize(kept->corners[kept->count++], 1);
    }
}

static double shared_solid_angle(const polygon *pixel, const texel_piece *texel)
{
    polygon odd, even;
    clip(pixel, texel->planes[0], &odd);
    clip(&odd, texel->planes[1], &even);
    clip(&even, texel->planes[2], &odd);
    clip(&odd, texel->planes[3], &even);
    double sum = 0;
    for (int i = 2; i < even.count; i++)
        sum += ibl_triangle_solid_angle(even.corners[0], even.corners[i - 1], even.corners[i]);
    return sum;
}

/* Pixels of a band. */
typedef struct region {
    uint32_t x, y, width, height;
} region;

/* Moves the pieces that may touch the region to the front of the list, and counts them. */
static size_t keep_near(const area_sink *area, uint32_t face, region r, uint32_t *list,
                        size_t count)
{
    const double radius = ibl_grid_reach(&area->grid, r.width, r.height);
    double centre[3];
    ibl_grid_direction(&area->grid, face, r.x + r.width / 2.0, r.y + r.height / 2.0, centre);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        const uint32_t piece = list[i];
        int side = 0;
        while (side < 4 && dot(area->pieces[piece].planes[side], centre) >= -radius)
            side++;
        if (side == 4) {
            list[i] = list[kept];
            list[kept++] = piece;
        }
    }
    return kept;
}

static void add_region(const area_sink *area, const ibl_scanned_band *band, region r,
                       uint32_t *list, size_t count)
{
    count = keep_near(area, band->face, r, list, count);
    if (count && r.width * r.height > 1) {
        region rest = r;
        if (r.width > r.height) {
            rest.x += r.width /= 2;
            rest.width -= r.width;
        } else {
            rest.y += r.height /= 2;
            rest.height -= r.height;
        }
        add_region(area, band, r, list, count);
        add_region(area, band, rest, list, count);
        return;
    }
    for (uint32_t p = 0; count && p < piece_count(&area->grid); p++) {
        const polygon pixel = piece_of(&area->grid, band->face, r.x, r.y, p);
        for (size_t i = 0; i < count; i++) {
            const texel_piece *piece = &area->pieces[list[i]];
            const double shared = shared_solid_angle(&pixel, piece);
            double *sum = area->sums[band->index * area->texel_count + piece->texel];
            for (int c = 0; c < 3; c++)
                sum[c] += shared * ibl_band_row(&band->pixels, c, r.y - band->face_row)[r.x];
            sum[3] += shared;
        }
    }
}

static ibl_status consume(ibl_context *context, ibl_sink *sink, const ibl_scanned_band *band,
                          void *scratch)
{
    (void)context;
    const area_sink *area = (const area_sink *)sink;
    uint32_t *list = scratch;
    for (uint32_t i = 0; i < area->piece_count; i++)
        list[i] = i;
    add_region(area, band, (region){0, band->face_row, area->grid.width, band->pixels.row_count},
               list, area->piece_count);
    return IBL_OK;
}

ibl_status ibl_exact_averages(ibl_context *context, const ibl_environment *environment,
                              ibl_exact_texel *texels, size_t count)
{
    const size_t bands = ibl_scan_band_count(&environment->grid);
    size_t total = 0;
    for (size_t t = 0; t < count; t++)
        total += piece_count(&texels[t].grid);
    texel_piece *pieces = ibl_alloc(context, total, sizeof *pieces);
    area_sink area = {
        .sink = {.scratch_size = total * sizeof(uint32_t), .consume = consume},
        .grid = environment->grid,
        .pieces = pieces,
        .texel_count = count,
        .sums = ibl_alloc_zeroed(context, count, bands * sizeof *area.sums),
    };
    ibl_status status = IBL_ERROR_MEMORY;
    if (pieces && area.sums) {
        for (const ibl_exact_texel *t = texels; t < texels + count; t++)
            for (uint32_t p = 0; p < piece_count(&t->grid); p++) {
                const polygon piece = piece_of(&t->grid, t->face, t->x, t->y, p);
                pieces[area.piece_count++] =
                    bound_piece(&piece, environment->rotation, (size_t)(t - texels));
            }
        status = ibl_scan(context, environment, &(ibl_sink *){&area.sink}, 1, NULL);
    }
    for (size_t t = 0; t < count && status == IBL_OK; t++) {
        double sum[4] = {0};
        for (size_t i = 0; i < 4 * bands; i++)
            sum[i % 4] += area.sums[i / 4 * count + t][i % 4];
        for (int c = 0; c < 3; c++)
            texels[t].rgb[c] = sum[c] / sum[3];
    }
    ibl_free(context, pieces);
    ibl_free(context, area.sums);
    return status;
}
