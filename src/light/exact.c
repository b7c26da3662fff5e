/* A pixel counts as a point where the lobe is nearly linear across it. Near a narrow lobe's peak,
 * and wherever one pixel holds enough light to matter alone, it is integrated over its cell
 * instead. */
#include "light/exact.h"

#include "light/exact_sum.h"
#include "sphere/scan.h"

#include <math.h>

#define POINT_BEYOND 24.0 /* pixels: the least length over which the lobe may change */
#define BRIGHT_SHARE 1e-4 /* of all the flux */
/* Of that length: the radius at which four Gauss points are good to 3e-4. */
#define SMALL_CELL 0.2
/* A cell on the horizon is split while its share of all the flux, times its radius and the lobe's
 * slope, exceeds this. The kink then costs 3e-5 of the least light that errors count against. */
#define KINK_LIMIT 1e-6
#define NARROWEST_ALPHA 1e-4
#define NARROWEST_CHARLIE_ALPHA 1e-3 /* below it the lobe underflows a double */
#define MOST_CELLS_PER_TEXEL 16
#define GAUSS_OFFSET 0.28867513459481287

typedef struct exact_sink {
    ibl_sink sink;
    ibl_grid grid;
    double total_flux;
    ibl_exact_probe *probes;
    size_t probe_count;
    double (*sums)[3]; /* [band][texel] */
    size_t texel_count;
} exact_sink;

typedef struct point {
    double direction[3], density; /* steradians for each square texel */
} point;

static point point_at(const ibl_grid *grid, uint32_t face, double x, double y)
{
    point p;
    ibl_grid_direction(grid, face, x, y, p.direction);
    const double dx = fabs(p.direction[0]), dy = fabs(p.direction[1]), dz = fabs(p.direction[2]);
    const double along[3] = {dx, dy, dz};
    const double reach = grid->layout == IBL_LAYOUT_CUBE ? along[face / 2] : dx + dy + dz;
    p.density = grid->layout == IBL_LAYOUT_PANORAMA ? sqrt(dx * dx + dz * dz) * IBL_PI * IBL_PI / 2
                                                    : reach * reach * reach;
    p.density *= 4.0 / (grid->width - 2 * grid->border) / (grid->height - 2 * grid->border);
    return p;
}

static point gauss_point(const ibl_grid *grid, uint32_t face, double x, double y, double side,
                         int i)
{
    return point_at(grid, face, x + side * (i & 1 ? 0.5 + GAUSS_OFFSET : 0.5 - GAUSS_OFFSET),
                    y + side * (i & 2 ? 0.5 + GAUSS_OFFSET : 0.5 - GAUSS_OFFSET));
}

/* The angle over which the lobe changes by its own size. */
static double lobe_length(const ibl_exact_probe *probe, double cosine)
{
    const double angle = sqrt(fmax(2 - 2 * cosine, 0));
    return probe->is_charlie ? fmin(8 * probe->alpha, angle + 0.01)
                             : hypot(angle, 2 * probe->alpha);
}

typedef struct cell_integral {
    const ibl_context *context;
    const ibl_grid *grid;
    const ibl_exact_probe *probe;
    uint32_t face;
    double pitch, total_flux;
    double radiance; /* red + green + blue, of the pixel being integrated */
} cell_integral;

/* The integral of K over a square of the source, given its Gauss points. */
static double integrate(const cell_integral *job, double x, double y, double side,
                        const point points[4])
{
    const double *n = job->probe->normal, radius = 0.75 * side * job->pitch;
    double cosines[4], middle = 0, sum = 0;
    for (int i = 0; i < 4; i++) {
        const double *d = points[i].direction;
        cosines[i] = n[0] * d[0] + n[1] * d[1] + n[2] * d[2];
        middle += cosines[i] / 4;
    }
    if (middle < -radius)
        return 0;
    const double flux = job->radiance * points[0].density * side * side;
    const bool on_horizon =
        middle < radius && flux * radius * job->probe->horizon_slope > KINK_LIMIT * job->total_flux;
    const bool splits =
        on_horizon || radius > SMALL_CELL * fmin(lobe_length(job->probe, middle), 1);
    for (int i = 0; i < 4; i++) {
        if (splits) {
            const double left = x + (i & 1 ? side / 2 : 0), top = y + (i & 2 ? side / 2 : 0);
            point inner[4];
            for (int j = 0; j < 4; j++)
                inner[j] = gauss_point(job->grid, job->face, left, top, side / 2, j);
            sum += integrate(job, left, top, side / 2, inner);
        } else {
            sum += IBL_DISPATCH(job->context, ibl_exact_lobe)(job->probe, cosines[i]) *
                   points[i].density * side * side / 4;
        }
    }
    return sum;
}

typedef struct run_of_pixels {
    ibl_exact_run points;
    point gauss[IBL_EXACT_RUN][4];
    bool has_gauss[IBL_EXACT_RUN];
    float radiance[IBL_EXACT_RUN][3];
    uint16_t bright[IBL_EXACT_RUN];
    size_t count, bright_count;
    uint32_t x, y;
} run_of_pixels;

static void load_run(const exact_sink *exact, const ibl_scanned_band *band, uint32_t x, uint32_t y,
                     run_of_pixels *run)
{
    run->count = IBL_MIN(IBL_EXACT_RUN, exact->grid.width - x);
    run->bright_count = 0;
    run->x = x;
    run->y = band->face_row + y;
    run->points = (ibl_exact_run){0};
    for (size_t i = 0; i < run->count; i++) {
        const point centre =
            point_at(&exact->grid, band->face, (double)(x + i) + 0.5, run->y + 0.5);
        double flux = 0;
        for (int c = 0; c < 3; c++) {
            run->radiance[i][c] = ibl_band_row(&band->pixels, c, y)[x + i];
            flux += run->radiance[i][c] * centre.density;
        }
        run->has_gauss[i] = false;
        if (flux > BRIGHT_SHARE * exact->total_flux) {
            run->bright[run->bright_count++] = (uint16_t)i;
            continue;
        }
        for (int c = 0; c < 3 && flux > 0; c++) {
            run->points.direction[c][i] = centre.direction[c];
            run->points.flux[c][i] = run->radiance[i][c] * centre.density;
        }
    }
}

static void add_cells(cell_integral *job, run_of_pixels *run, const uint16_t *pixels, size_t count,
                      double sum[3])
{
    for (size_t k = 0; k < count; k++) {
        const uint32_t i = pixels[k];
        for (int j = 0; j < 4 && !run->has_gauss[i]; j++)
            run->gauss[i][j] = gauss_point(job->grid, job->face, run->x + i, run->y, 1, j);
        run->has_gauss[i] = true;
        job->radiance = run->radiance[i][0] + run->radiance[i][1] + run->radiance[i][2];
        const double integral = integrate(job, run->x + i, run->y, 1, run->gauss[i]);
        for (int c = 0; c < 3; c++)
            sum[c] += integral * run->radiance[i][c];
    }
}

static ibl_status consume(ibl_context *context, ibl_sink *sink, const ibl_scanned_band *band,
                          void *scratch)
{
    const exact_sink *exact = (const exact_sink *)sink;
    run_of_pixels *run = scratch;
    double(*sums)[3] = exact->sums + band->index * exact->texel_count;
    cell_integral job = {.context = context,
                         .grid = &exact->grid,
                         .face = band->face,
                         .pitch = ibl_grid_pitch(&exact->grid),
                         .total_flux = exact->total_flux};
    for (uint32_t y = 0; y < band->pixels.row_count; y++)
        for (uint32_t x = 0; x < exact->grid.width; x += IBL_EXACT_RUN) {
            load_run(exact, band, x, y, run);
            for (size_t p = 0; p < exact->probe_count; p++) {
                job.probe = &exact->probes[p];
                double sum[3] = {0};
                uint16_t coarse[IBL_EXACT_RUN];
                const size_t coarse_count = IBL_DISPATCH(context, ibl_exact_sum)(
                    job.probe, &run->points, run->count, sum, coarse);
                add_cells(&job, run, coarse, coarse_count, sum);
                add_cells(&job, run, run->bright, run->bright_count, sum);
                for (int c = 0; c < 3; c++)
                    sums[job.probe->texel][c] += sum[c] * job.probe->weight;
            }
        }
    return IBL_OK;
}

static double alpha_of(const ibl_exact_texel *texel)
{
    const double narrowest =
        texel->lobe == IBL_LOBE_CHARLIE ? NARROWEST_CHARLIE_ALPHA : NARROWEST_ALPHA;
    const double roughness = texel->lobe == IBL_LOBE_LAMBERT ? 1 : texel->roughness;
    return fmin(fmax(roughness * roughness, narrowest), 1);
}

/* Cells on a side of a texel that is averaged, each with four probes; 0 for one at the centre. */
static uint32_t cells_of(const ibl_exact_texel *texel)
{
    const double alpha = alpha_of(texel);
    if (texel->lobe != IBL_LOBE_GGX || alpha >= 1.0 / (texel->grid.height - 2 * texel->grid.border))
        return 0;
    const double length = fmin(alpha, 0.15); /* a wide lobe still has the kink at its horizon */
    return (uint32_t)fmin(ceil(1.2 * ibl_grid_pitch(&texel->grid) / length), MOST_CELLS_PER_TEXEL);
}

uint32_t ibl_exact_cost(const ibl_exact_texel *texel)
{
    return IBL_MAX(4 * cells_of(texel) * cells_of(texel), 1);
}

static double lobe_integral(const ibl_exact_probe *probe)
{
    const double power = 1 / (2 * probe->alpha), aa = probe->alpha * probe->alpha, b = 1 - aa;
    if (probe->is_charlie)
        return 2 * IBL_PI * exp2(-power) / ((power + 1) * (power + 2));
    return b < 1e-5 ? IBL_PI / 4 : 2 * IBL_PI * (b / (2 * aa) - log1p(b / (2 * aa))) / (b * b);
}

static ibl_exact_probe probe_for(const ibl_exact_texel *texel, size_t index, double pitch)
{
    ibl_exact_probe probe = {.alpha = alpha_of(texel),
                             .is_charlie = texel->lobe == IBL_LOBE_CHARLIE,
                             .coarse_to = 2,
                             .texel = index};
    const double reach = POINT_BEYOND * pitch;
    if (probe.is_charlie)
        probe.coarse_to = 5 * probe.alpha < reach ? 30 * probe.alpha : pitch;
    else
        probe.coarse_from = 1 - (reach * reach - 4 * probe.alpha * probe.alpha) / 2;
    /* A pixel whose centre is below the horizon may still reach above it. */
    if (probe.coarse_from <= 0)
        probe.coarse_from = -pitch;
    const double slope =
        probe.is_charlie ? exp2(-1 / (2 * probe.alpha)) : pow(1 + probe.alpha * probe.alpha, -2);
    probe.horizon_slope = slope / lobe_integral(&probe);
    return probe;
}

/* Returns how many probes it wrote. */
static size_t place_probes(const ibl_environment *environment, const ibl_exact_texel *texel,
                           size_t index, ibl_exact_probe *probes)
{
    const ibl_exact_probe shared = probe_for(texel, index, ibl_grid_pitch(&environment->grid));
    const uint32_t cells = cells_of(texel), count = ibl_exact_cost(texel);
    const double s = sin(environment->rotation), c = cos(environment->rotation);
    double area = 0;
    for (uint32_t i = 0; i < count; i++) {
        point p = point_at(&texel->grid, texel->face, texel->x + 0.5, texel->y + 0.5);
        if (cells) {
            const uint32_t column = i / 4 % cells, row = i / 4 / cells;
            p = gauss_point(&texel->grid, texel->face, texel->x + (double)column / cells,
                            texel->y + (double)row / cells, 1.0 / cells, (int)(i % 4));
        }
        probes[i] = shared;
        probes[i].normal[0] = c * p.direction[0] - s * p.direction[2];
        probes[i].normal[1] = p.direction[1];
        probes[i].normal[2] = s * p.direction[0] + c * p.direction[2];
        area += probes[i].weight = p.density;
    }
    for (uint32_t i = 0; i < count; i++)
        probes[i].weight /= area * lobe_integral(&shared);
    return count;
}

ibl_status ibl_exact_texels(ibl_context *context, const ibl_environment *environment,
                            ibl_exact_texel *texels, size_t count, ibl_summary *summary)
{
    ibl_summary found;
    IBL_TRY(ibl_scan(context, environment, NULL, 0, &found));
    if (summary)
        *summary = found;
    size_t most_probes = 0;
    for (size_t t = 0; t < count; t++)
        most_probes += ibl_exact_cost(&texels[t]);
    const size_t bands = ibl_scan_band_count(&environment->grid);
    exact_sink exact = {
        .sink = {.scratch_size = sizeof(run_of_pixels), .consume = consume},
        .grid = environment->grid,
        .total_flux = 4 * IBL_PI * (found.mean[0] + found.mean[1] + found.mean[2]),
        .probes = ibl_alloc(context, most_probes, sizeof *exact.probes),
        .sums = ibl_alloc_zeroed(context, count, bands * sizeof *exact.sums),
        .texel_count = count,
    };
    ibl_status status = IBL_ERROR_MEMORY;
    if (exact.probes && exact.sums) {
        for (size_t t = 0; t < count; t++)
            exact.probe_count +=
                place_probes(environment, &texels[t], t, exact.probes + exact.probe_count);
        status = ibl_scan(context, environment, &(ibl_sink *){&exact.sink}, 1, NULL);
    }
    for (size_t t = 0; t < count && status == IBL_OK; t++)
        for (int c = 0; c < 3; c++) {
            texels[t].rgb[c] = 0;
            for (size_t band = 0; band < bands; band++)
                texels[t].rgb[c] += exact.sums[band * count + t][c];
        }
    ibl_free(context, exact.probes);
    ibl_free(context, exact.sums);
    return status;
}

double ibl_texel_error(const float got[3], const double exact[3], const float mean[3])
{
    double difference = 0, divisor = 0.01 * ((double)mean[0] + mean[1] + mean[2]) / 3;
    for (int c = 0; c < 3; c++) {
        difference = isnan(got[c]) ? INFINITY : fmax(difference, fabs(got[c] - exact[c]));
        divisor = fmax(divisor, exact[c]);
    }
    return difference == 0 ? 0 : difference / divisor;
}
