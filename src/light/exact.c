#include "light/exact.h"

#include "light/yardstick/walk.h"

#define NARROWEST_ALPHA 1e-5
#define SMOOTH_RADII 4.5 /* from a lobe's peak: there a block is right to 5e-5 at worst */
#define NEGLIGIBLE 1e-9  /* of a lobe: 1e-6 of the least light that errors count against */
#define SCAN_BYTES ((size_t)48 << 20) /* more texels than fit in this take further scans */

typedef struct exact_sink {
    ibl_sink sink;
    ibl_band_walk walk;
    double (*sums)[3]; /* [band][texel] */
} exact_sink;

static ibl_status consume(ibl_context *context, ibl_sink *sink, const ibl_scanned_band *band,
                          void *scratch)
{
    (void)context;
    const exact_sink *exact = (const exact_sink *)sink;
    ibl_walk_band(&exact->walk, band, scratch, exact->sums + band->index * exact->walk.probe_count);
    return IBL_OK;
}

static double alpha_of(const ibl_exact_texel *texel)
{
    const double roughness = texel->lobe == IBL_LOBE_LAMBERT ? 1 : texel->roughness;
    return fmin(fmax(roughness * roughness, NARROWEST_ALPHA), 1);
}

bool ibl_exact_is_averaged(const ibl_exact_texel *texel)
{
    return texel->lobe == IBL_LOBE_GGX &&
           alpha_of(texel) < 1.0 / (texel->grid.height - 2 * texel->grid.border);
}

static ibl_exact_probe charlie_probe(double alpha)
{
    const double power = 1 / (2 * alpha), scale = (power + 1) * (power + 2) / (2 * IBL_PI);
    return (ibl_exact_probe){.is_charlie = true,
                             .sharpness = power,
                             .scale = scale,
                             .horizon_slope = scale,
                             .core = NARROWEST_ALPHA,
                             .steepness = SMOOTH_RADII + 1.5 * power,
                             .dark = sqrt(2 * pow(NEGLIGIBLE / scale, 1 / power))};
}

static ibl_exact_probe ggx_probe(double alpha)
{
    const double s = (1 - alpha * alpha) / (2 * alpha * alpha);
    const double integral = s < 1e-4 ? 0.5 - s / 3 + s * s / 4 : (s - log1p(s)) / (s * s);
    const double scale = 1 / (2 * IBL_PI * integral);
    return (ibl_exact_probe){.sharpness = s,
                             .scale = scale,
                             .horizon_slope = scale / ((1 + s) * (1 + s)),
                             .core = 2 * alpha,
                             .steepness = SMOOTH_RADII};
}

static void shape_texel(const ibl_context *context, const ibl_exact_texel *t, double rotation,
                        ibl_averaged_texel *shape)
{
    ibl_trace_outline(&t->grid, t->face, t->x, t->y, rotation, &shape->outline);
    IBL_DISPATCH(context, ibl_make_texel_block)(&t->grid, t->face, t->x, t->y, &shape->block);
    for (size_t i = 0; i < shape->block.point_count; i++)
        ibl_unturn(rotation, &shape->block.direction[0][i], &shape->block.direction[2][i]);
}

static void place_probes(const ibl_context *context, const ibl_exact_texel *texels, size_t count,
                         double rotation, ibl_exact_probe *probe, ibl_averaged_texel *shape)
{
    for (const ibl_exact_texel *t = texels; t < texels + count; t++, probe++) {
        *probe = (t->lobe == IBL_LOBE_CHARLIE ? charlie_probe : ggx_probe)(alpha_of(t));
        ibl_grid_direction(&t->grid, t->face, t->x + 0.5, t->y + 0.5, probe->normal);
        ibl_unturn(rotation, &probe->normal[0], &probe->normal[2]);
        if (ibl_exact_is_averaged(t)) {
            shape_texel(context, t, rotation, shape);
            probe->radius = shape->block.radius;
            probe->texel = shape++;
        }
    }
}

static ibl_status scan_for(ibl_context *context, const ibl_environment *environment,
                           ibl_exact_texel *texels, size_t count, size_t averaged_count,
                           ibl_summary *summary)
{
    const ibl_grid *grid = &environment->grid;
    const size_t bands = ibl_scan_band_count(grid);
    ibl_block_tables *tables = ibl_alloc(context, 1, sizeof *tables);
    ibl_exact_probe *probes = ibl_alloc(context, count, sizeof *probes);
    ibl_averaged_texel *shapes = ibl_alloc(context, averaged_count, sizeof *shapes);
    exact_sink exact = {
        .walk = {context, grid, tables, probes, count},
        .sums = ibl_alloc_zeroed(context, count, bands * sizeof *exact.sums),
    };
    exact.sink = (ibl_sink){.scratch_size = ibl_band_walk_scratch(&exact.walk), .consume = consume};
    ibl_status status = IBL_ERROR_MEMORY;
    if (tables && probes && shapes && exact.sums) {
        IBL_DISPATCH(context, ibl_fill_block_tables)(ibl_scan_band_rows(grid), tables);
        place_probes(context, texels, count, environment->rotation, probes, shapes);
        status = ibl_scan(context, environment, &(ibl_sink *){&exact.sink}, 1, summary);
    }
    for (size_t t = 0; t < count && status == IBL_OK; t++)
        for (int c = 0; c < 3; c++) {
            double sum = 0;
            for (size_t band = 0; band < bands; band++)
                sum += exact.sums[band * count + t][c];
            texels[t].rgb[c] = fmax(sum, 0);
        }
    ibl_free(context, tables);
    ibl_free(context, probes);
    ibl_free(context, shapes);
    ibl_free(context, exact.sums);
    return status;
}

ibl_status ibl_exact_texels(ibl_context *context, const ibl_environment *environment,
                            ibl_exact_texel *texels, size_t count, ibl_summary *summary)
{
    const size_t each =
        sizeof(ibl_exact_probe) + ibl_scan_band_count(&environment->grid) * sizeof texels->rgb;
    ibl_summary unwanted;
    for (size_t taken; count > 0; texels += taken, count -= taken) {
        size_t averaged = 0;
        for (taken = 0;
             taken < count && taken * each + averaged * sizeof(ibl_averaged_texel) < SCAN_BYTES;
             taken++)
            averaged += ibl_exact_is_averaged(&texels[taken]);
        IBL_TRY(
            scan_for(context, environment, texels, taken, averaged, summary ? summary : &unwanted));
    }
    return IBL_OK;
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
