#include "sphere/cube_strips.h"

#include "base/simd.h"

#include <math.h>

#define CELL_FLOATS (IBL_LUNES * 4)
#define FINE_ROWS 1536 /* with this many latitudes, a strip's area is right to 3e-4 */

/* Running sums along a row are subtracted from each other, so a sun needs doubles. */
typedef double double4 __attribute__((vector_size(32), aligned(32)));

/* A strip's middle line lies at `offset` from the face's centre line. Area along it is measured by
 * `progress`: p / sqrt(1 + offset^2 + p^2) at position p of a face, carried on from face to face.
 */
typedef struct strip_walk {
    double span;       /* 1 + offset^2 */
    double face_reach; /* progress from the middle of a face to its edge */
    double per_area;   /* progress for each unit of area as the rows measure it */
    double progress, cell_end;
    uint32_t cell, last_cell, column;
} strip_walk;

/* The cells of a column that a band reaches; it has those from inner_first to inner_end to itself.
 */
typedef struct column_reach {
    uint32_t first, inner_first, inner_end, end;
} column_reach;

typedef struct workspace {
    ibl_cell_light *slots; /* [slot][column], zero between bands */
    ibl_cell_light *row_light;
    double4 *running;
    float *pixels;
    double *edges;
    strip_walk *walks;
    column_reach *reaches;
} workspace;

static void *carve(uint8_t *memory, size_t *used, size_t count, size_t size)
{
    void *part = memory ? memory + *used : NULL;
    *used += IBL_ROUND_UP(count * size, IBL_ALIGNMENT);
    return part;
}

static size_t lay_out(const ibl_cube_strips *strips, void *memory, workspace *work)
{
    const size_t width = strips->panorama.width, count = strips->strip_count;
    size_t used = 0;
    work->slots = carve(memory, &used, (size_t)strips->slot_count * strips->column_count,
                        sizeof *work->slots);
    work->row_light = carve(memory, &used, count, sizeof *work->row_light);
    work->running = carve(memory, &used, width + 3, sizeof *work->running);
    work->pixels = carve(memory, &used, width + IBL_ROW_PADDING, 4 * sizeof *work->pixels);
    work->edges = carve(memory, &used, count + 1, sizeof *work->edges);
    work->walks = carve(memory, &used, count, sizeof *work->walks);
    work->reaches = carve(memory, &used, strips->column_count, sizeof *work->reaches);
    return used;
}

size_t IBL_KERNEL(ibl_strips_scratch_size)(const ibl_cube_strips *strips)
{
    workspace unused;
    return lay_out(strips, NULL, &unused);
}

/* Half the arcsine, to 3e-7 up to 45 degrees; unlike libm's it vectorises. */
IBL_INLINE double half_arcsine(double sine)
{
    const double y = sine / sqrt(2 + 2 * sqrt(1 - sine * sine)), yy = y * y;
    return y *
           (1 + yy * (1. / 6 + yy * (3. / 40 + yy * (15. / 336 + yy * (105. / 3456 + yy / 40)))));
}

/* A row of the panorama, as the strips see it. */
typedef struct ring {
    double area;    /* for each pixel of its length */
    uint32_t reach; /* strips that it crosses */
    bool on_sides;  /* it misses the top and bottom faces; all such rows share their edges */
} ring;

/* Finds where the row crosses the strips' edges, in pixels from the lune's straight side. A strip
 * starts abruptly at a diagonal, so a coarse row is averaged over several latitudes. */
static ring cross_row(const ibl_cube_strips *strips, uint32_t row, ring before, double *edges)
{
    const uint32_t height = strips->panorama.height, count = strips->strip_count;
    const uint32_t from_pole = IBL_MIN(row, height - 1 - row);
    const double row_angle = IBL_PI / height, corner = atan(M_SQRT2), step = 1.0 / count;
    const double outermost = tan(fmin((from_pole + 1) * row_angle, corner));
    const ring crossed = {sin((from_pole + 0.5) * row_angle),
                          (uint32_t)fmin(outermost * M_SQRT1_2 * count + 1, count),
                          from_pole * row_angle > corner};
    if (crossed.on_sides && before.on_sides)
        return crossed;
    const uint32_t parts = IBL_DIV_UP(FINE_ROWS, height);
    const double lune = (double)strips->panorama.width / IBL_LUNES;
    const double scale = lune / half_arcsine(M_SQRT1_2) / parts;
    memset(edges, 0, crossed.reach * sizeof *edges);
    for (uint32_t part = 0; part < parts; part++) {
        const double radius = tan(fmin((from_pole + (part + 0.5) / parts) * row_angle, corner));
        for (int i = 0; i < (int)crossed.reach; i++) {
            const double offset = i * step, side = sqrt(1 + offset * offset);
            const double sine = offset / IBL_MIN(radius, side);
            edges[i] += scale * half_arcsine(IBL_MIN(sine, M_SQRT1_2));
        }
    }
    edges[crossed.reach] = lune;
    return crossed;
}

void IBL_KERNEL(ibl_strips_measure)(const ibl_cube_strips *strips, double *edges)
{
    const size_t count = strips->strip_count;
    double *total = strips->area_above + strips->band_count * count;
    memset(total, 0, count * sizeof *total);
    ring row = {0};
    for (uint32_t y = 0; y < strips->panorama.height; y++) {
        if (y % strips->band_rows == 0)
            memcpy(strips->area_above + y / strips->band_rows * count, total,
                   count * sizeof *total);
        row = cross_row(strips, y, row, edges);
        for (size_t i = 0; i < row.reach; i++)
            total[i] += (edges[i + 1] - edges[i]) * row.area;
    }
}

/* The column's texel index along a face; also its first cell. */
static uint32_t texel_of_column(const ibl_cube_strips *strips, uint32_t column)
{
    return strips->size / 2 + column;
}

IBL_INLINE uint32_t face_of_cell(uint32_t size, uint32_t cell)
{
    return (cell >= size) + (cell >= 2 * size);
}

IBL_INLINE double end_of_cell(const strip_walk *walk, uint32_t size)
{
    if (walk->cell == walk->last_cell)
        return INFINITY;
    const uint32_t face = face_of_cell(size, walk->cell);
    const double p = 2.0 * (walk->cell - face * size + 1) - size; /* in half texels */
    return 2 * walk->face_reach * face + p / sqrt(walk->span * size * size + p * p);
}

static uint32_t cell_at(const ibl_cube_strips *strips, const strip_walk *walk, double progress)
{
    const int face = (progress > walk->face_reach) + (progress > 3 * walk->face_reach);
    const double local = progress - 2 * walk->face_reach * face;
    const double p = local * sqrt(walk->span / (1 - local * local));
    const uint32_t cell = (uint32_t)((face + (p + 1) / 2) * strips->size);
    const uint32_t first = texel_of_column(strips, walk->column);
    return IBL_MIN(IBL_MAX(cell, first), 3 * strips->size - 1 - first);
}

/* Both of a band's ends come from area_above alone, so neighbouring bands agree on them. */
static void start_walks(const ibl_cube_strips *strips, uint32_t band, const workspace *work)
{
    const uint32_t count = strips->strip_count;
    const double *above = strips->area_above + (size_t)band * count;
    const double *total = strips->area_above + (size_t)strips->band_count * count;
    for (uint32_t c = 0; c < strips->column_count; c++)
        work->reaches[c] = (column_reach){UINT32_MAX, 0, UINT32_MAX, 0};
    for (uint32_t i = 0; i < count; i++) {
        const double offset = (i + 0.5) / count, span = 1 + offset * offset;
        const double start = offset / sqrt(span + offset * offset);
        strip_walk *walk = &work->walks[i];
        *walk = (strip_walk){.span = span, .face_reach = 1 / sqrt(span + 1)};
        walk->column = (count + i) / strips->strips_per_texel - strips->size / 2;
        walk->per_area = (4 * walk->face_reach - 2 * start) / total[i];
        uint32_t ends[2];
        for (int e = 1; e >= 0; e--) {
            walk->progress = start + above[e * count + i] * walk->per_area;
            ends[e] = cell_at(strips, walk, walk->progress);
        }
        walk->cell = ends[0];
        walk->last_cell = IBL_MAX(ends[0], ends[1]);
        walk->cell_end = end_of_cell(walk, strips->size);
        column_reach *reach = &work->reaches[walk->column];
        *reach = (column_reach){
            IBL_MIN(reach->first, walk->cell), IBL_MAX(reach->inner_first, walk->cell + 1),
            IBL_MIN(reach->inner_end, walk->last_cell), IBL_MAX(reach->end, walk->last_cell + 1)};
    }
}

/* Interleaves the band's row y, with a 1 in each pixel's fourth lane. */
static void load_row(const ibl_cube_strips *strips, const ibl_scanned_band *band, uint32_t y,
                     float *pixels)
{
    const uint32_t joined = strips->joined_rows, first = y * joined;
    const double row_angle = IBL_PI / (strips->panorama.height * joined);
    float shares[IBL_MOST_JOINED_ROWS], area = 0;
    for (uint32_t i = 0; i < joined; i++)
        area += shares[i] = (float)sin((band->face_row + first + i + 0.5) * row_angle);
    for (uint32_t i = 0; i < joined; i++)
        shares[i] /= area;
    const ibl_band rows = band->pixels;
    for (size_t x = 0; x < rows.width; x += IBL_LANES) {
        vfloat rgb[3] = {{0}};
        for (uint32_t i = 0; i < joined; i++)
            for (int c = 0; c < 3; c++)
                rgb[c] += shares[i] * vload(ibl_band_row(&rows, c, first + i) + x);
        vstore_rgba(pixels + 4 * x, rgb[0], rgb[1], rgb[2], vsplat(1));
    }
}

/* running[i] is the sum of the i pixels from first_pixel on; its fourth lane counts them. */
static void sum_along_row(const ibl_cube_strips *strips, const workspace *work)
{
    const size_t width = strips->panorama.width;
    const float *pixels = work->pixels;
    double4 sum = {0}, *running = work->running;
    *running++ = sum;
    for (size_t x = strips->first_pixel, left = width + 2; left > 0; x = 0) {
        const size_t end = IBL_MIN(width, x + left);
        for (left -= end - x; x < end; x++) {
            const float *p = pixels + 4 * x;
            *running++ = sum += (double4){p[0], p[1], p[2], p[3]};
        }
    }
}

/* Lune 2q runs west from the middle of side face q, and lune 2q + 1 east. */
static void share_along_row(const ibl_cube_strips *strips, uint32_t reach, const workspace *work)
{
    const double4 *running = work->running;
    const double *edges = work->edges;
    ibl_cell_light *light = work->row_light;
    for (int lune = 0; lune < IBL_LUNES; lune++) {
        const double middle =
            strips->first_fraction + (lune | 1) * ((double)strips->panorama.width / IBL_LUNES);
        const double heading = lune & 1 ? 1 : -1;
        double4 before = {0};
        for (uint32_t i = 0; i <= reach; i++) {
            const double x = middle + heading * edges[i];
            const int pixel = (int)x;
            const double4 here =
                running[pixel] + (running[pixel + 1] - running[pixel]) * (x - pixel);
            const float4 between = __builtin_convertvector((here - before) * heading, float4);
            memcpy(light[i - (i > 0)].lunes[lune], &between, sizeof between);
            before = here;
        }
    }
}

IBL_INLINE void add_light(ibl_cell_light *sum, const ibl_cell_light *added, float weight)
{
    float *to = (float *)sum;
    for (int i = 0; i < CELL_FLOATS; i += IBL_LANES)
        vstore(to + i, vload(to + i) + vload((const float *)added + i) * weight);
}

static void share_down_strips(const ibl_cube_strips *strips, const ring *row, const workspace *work)
{
    const uint32_t size = strips->size;
    const size_t columns = strips->column_count;
    for (uint32_t i = 0; i < row->reach; i++) {
        const double width = work->edges[i + 1] - work->edges[i];
        if (width < 1e-9)
            continue;
        strip_walk walk = work->walks[i];
        const double end = walk.progress + width * row->area * walk.per_area;
        const double weight = 1 / (walk.span * width);
        ibl_cell_light *slot =
            work->slots + (walk.cell - work->reaches[walk.column].first) * columns + walk.column;
        for (; walk.cell_end < end; slot += columns) {
            add_light(slot, &work->row_light[i], (float)((walk.cell_end - walk.progress) * weight));
            walk.progress = walk.cell_end;
            walk.cell++;
            walk.cell_end = end_of_cell(&walk, size);
        }
        add_light(slot, &work->row_light[i], (float)((end - walk.progress) * weight));
        walk.progress = end;
        work->walks[i] = walk;
    }
}

/* Where a cell of a column lies in each lune's part of the cube. */
IBL_INLINE void locate_cell(uint32_t size, uint32_t texel, uint32_t cell, size_t places[IBL_LUNES])
{
    static const uint8_t side_faces[4] = {0, 4, 1, 5};
    const size_t n = size, last = n - 1, part = face_of_cell(size, cell);
    const size_t outward = part == 0 ? cell : 3 * n - 1 - cell;
    for (int lune = 0; lune < IBL_LUNES; lune++) {
        const size_t eastward = lune & 1 ? texel : last - texel, quarter = lune / 2;
        const size_t xs[4] = {outward, last - eastward, last - outward, eastward};
        const size_t x = xs[quarter], z = xs[(quarter + 3) % 4];
        places[lune] = part == 1   ? (side_faces[quarter] * n + cell - n) * n + last - eastward
                       : part == 0 ? (2 * n + z) * n + x
                                   : (3 * n + last - z) * n + x;
    }
}

/* Writes the texels of a complete cell, and clears it. */
IBL_INLINE void write_cell(const ibl_cube_strips *strips, uint32_t column, uint32_t cell,
                           ibl_cell_light *light)
{
    const uint32_t size = strips->size, texel = texel_of_column(strips, column);
    size_t places[IBL_LUNES];
    locate_cell(size, texel, cell, places);
    float4 sums[IBL_LUNES];
    memcpy(sums, light, sizeof sums);
    /* Lunes meet in the texels on a diagonal, and in the middle column of an odd size. */
    if (cell == texel || cell == 3 * size - 1 - texel || 2 * texel + 1 == size)
        for (int a = 0; a < IBL_LUNES; a++)
            for (int b = 0; b < IBL_LUNES; b++)
                for (int c = 0; c < 4 && a != b && places[a] == places[b]; c++)
                    sums[a][c] += light->lunes[b][c];
    for (int lune = 0; lune < IBL_LUNES; lune++) {
        float4 mean = sums[lune] / sums[lune][3];
        mean = (float4)((int4)mean & (mean > 0));
        memcpy(strips->texels + 4 * places[lune], &mean, sizeof mean);
    }
    *light = (ibl_cell_light){0};
}

static bool is_inner(const column_reach *reach, uint32_t cell)
{
    return cell >= reach->inner_first && cell < reach->inner_end;
}

static ibl_status set_shared_aside(ibl_context *context, const ibl_cube_strips *strips,
                                   const workspace *work, ibl_shared_cells *shared)
{
    const size_t columns = strips->column_count;
    size_t count = 0;
    for (const column_reach *reach = work->reaches; reach < work->reaches + columns; reach++)
        count += reach->end - reach->first -
                 (IBL_MAX(reach->inner_end, reach->inner_first) - reach->inner_first);
    shared->starts =
        ibl_alloc(context, 1, (columns + 1) * sizeof(uint32_t) + count * sizeof(ibl_shared_cell));
    if (!shared->starts)
        return IBL_ERROR_MEMORY;
    ibl_shared_cell *next = shared->cells = (ibl_shared_cell *)(shared->starts + columns + 1);
    for (size_t c = 0; c < columns; c++) {
        const column_reach *reach = &work->reaches[c];
        shared->starts[c] = (uint32_t)(next - shared->cells);
        for (uint32_t cell = reach->first; cell < reach->end; cell++) {
            if (is_inner(reach, cell))
                cell = reach->inner_end;
            ibl_cell_light *slot = &work->slots[(cell - reach->first) * columns + c];
            if (slot->lunes[0][3] != 0)
                *next++ = (ibl_shared_cell){*slot, cell};
            *slot = (ibl_cell_light){0};
        }
    }
    shared->starts[columns] = (uint32_t)(next - shared->cells);
    return IBL_OK;
}

ibl_status IBL_KERNEL(ibl_strips_consume)(ibl_context *context, ibl_sink *sink,
                                          const ibl_scanned_band *band, void *scratch)
{
    const ibl_cube_strips *strips = (const ibl_cube_strips *)sink;
    workspace work;
    (void)lay_out(strips, scratch, &work);
    start_walks(strips, band->index, &work);
    ring row = {0};
    for (uint32_t y = 0; y < band->pixels.row_count / strips->joined_rows; y++) {
        row = cross_row(strips, band->face_row / strips->joined_rows + y, row, work.edges);
        load_row(strips, band, y, work.pixels);
        sum_along_row(strips, &work);
        share_along_row(strips, row.reach, &work);
        share_down_strips(strips, &row, &work);
    }
    const uint32_t columns = strips->column_count;
    for (uint32_t slot = 1; slot < strips->slot_count; slot++)
        for (uint32_t c = 0; c < columns; c++)
            if (is_inner(&work.reaches[c], work.reaches[c].first + slot))
                write_cell(strips, c, work.reaches[c].first + slot,
                           &work.slots[(size_t)slot * columns + c]);
    return set_shared_aside(context, strips, &work, &strips->shared[band->index]);
}

void IBL_KERNEL(ibl_strips_merge)(const ibl_cube_strips *strips, uint32_t column,
                                  ibl_cell_light *sums)
{
    for (int writing = 0; writing < 2; writing++)
        for (uint32_t band = 0; band < strips->band_count; band++) {
            const ibl_shared_cells *shared = &strips->shared[band];
            for (uint32_t i = shared->starts[column]; i < shared->starts[column + 1]; i++) {
                const ibl_shared_cell *part = &shared->cells[i];
                if (!writing)
                    add_light(&sums[part->cell], &part->light, 1);
                else if (sums[part->cell].lunes[0][3] != 0)
                    write_cell(strips, column, part->cell, &sums[part->cell]);
            }
        }
}
