#include "light/exact.h"

#include "light/lobe.h"
#include "light/yardstick/area.h"
#include "light/yardstick/walk.h"

#define NARROWEST_ALPHA 1e-5
#define SMOOTH_RADII 4.5 /* from a lobe's peak: there a block is right to 3e-5 at worst */
#define NEGLIGIBLE 1e-9  /* of a lobe: 1e-6 of the least light that errors count against */
#define SCAN_BYTES ((size_t)48 << 20) /* more texels than fit in this take further scans */

/* The texels of one scan. */
typedef struct batch {
    ibl_sink sink;
    size_t count, averaged_count, piece_count;
    ibl_band_walk walk;
    ibl_block_tables *tables;
    ibl_exact_probe *probes;
    ibl_averaged_texel *shapes;
    ibl_texel_piece *pieces;
    double *divisors;  /* [texel] */
    double (*sums)[3]; /* [band][texel] */
} batch;

static ibl_status consume(ibl_context *context, ibl_sink *sink, const ibl_scanned_band *band,
                          void *scratch)
{
    (void)context;
    const batch *b = (const batch *)sink;
    double(*sums)[3] = b->sums + band->index * b->count;
    ibl_clip_band(b->walk.grid, band, b->pieces, b->piece_count, scratch, sums);
    if (b->walk.probe_count)
        ibl_walk_band(&b->walk, band, scratch, sums);
    return IBL_OK;
}

static bool is_unfiltered(const ibl_exact_texel *texel)
{
    return ibl_is_unfiltered(&(ibl_level_request){texel->lobe, .roughness = texel->roughness});
}

static double alpha_of(const ibl_exact_texel *texel)
{
    const double roughness = texel->lobe == IBL_LOBE_LAMBERT ? 1 : texel->roughness;
    return fmin(fmax(roughness * roughness, NARROWEST_ALPHA), 1);
}

bool ibl_exact_is_averaged(const ibl_exact_texel *texel)
{
    return texel->lobe == IBL_LOBE_GGX && !is_unfiltered(texel) &&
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
                             .steepness = fmax(SMOOTH_RADII, 1.4 * power),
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

static void place_texels(batch *b, const ibl_exact_texel *texels, double rotation)
{
    ibl_exact_probe *probe = b->probes;
    ibl_averaged_texel *shape = b->shapes;
    ibl_texel_piece *piece = b->pieces;
    for (size_t i = 0; i < b->count; i++) {
        const ibl_exact_texel *t = &texels[i];
        b->divisors[i] = is_unfiltered(t) ? ibl_cut_texel(t, i, rotation, piece) : 1;
        if (is_unfiltered(t)) {
            piece += ibl_texel_piece_count(&t->grid);
            continue;
        }
        *probe = (t->lobe == IBL_LOBE_CHARLIE ? charlie_probe : ggx_probe)(alpha_of(t));
        probe->index = i;
        ibl_grid_direction(&t->grid, t->face, t->x + 0.5, t->y + 0.5, probe->normal);
        ibl_unturn(rotation, &probe->normal[0], &probe->normal[2]);
        if (ibl_exact_is_averaged(t)) {
            shape_texel(b->walk.context, t, rotation, shape);
            probe->radius = shape->block.radius;
            probe->texel = shape++;
        }
        probe++;
    }
}

/* Counts as many of the texels as one scan can take. */
static batch plan_batch(const ibl_exact_texel *texels, size_t count, size_t bands)
{
    batch b = {0};
    for (size_t bytes = 0; b.count < count && bytes < SCAN_BYTES; b.count++) {
        const ibl_exact_texel *t = &texels[b.count];
        b.piece_count += is_unfiltered(t) ? ibl_texel_piece_count(&t->grid) : 0;
        b.walk.probe_count += !is_unfiltered(t);
        b.averaged_count += ibl_exact_is_averaged(t);
        bytes = b.count * (bands * sizeof *b.sums + sizeof *b.probes) +
                b.averaged_count * sizeof *b.shapes + b.piece_count * sizeof *b.pieces;
    }
    return b;
}

static ibl_status run_batch(ibl_context *context, const ibl_environment *environment, batch *b,
                            ibl_exact_texel *texels, ibl_summary *summary)
{
    const size_t bands = ibl_scan_band_count(&environment->grid);
    b->walk.context = context;
    b->walk.grid = &environment->grid;
    b->walk.tables = b->tables = ibl_alloc(context, 1, sizeof *b->tables);
    b->walk.probes = b->probes = ibl_alloc(context, b->walk.probe_count, sizeof *b->probes);
    b->shapes = ibl_alloc(context, b->averaged_count, sizeof *b->shapes);
    b->pieces = ibl_alloc(context, b->piece_count, sizeof *b->pieces);
    b->divisors = ibl_alloc(context, b->count, sizeof *b->divisors);
    b->sums = ibl_alloc_zeroed(context, b->count, bands * sizeof *b->sums);
    if (!b->tables || !b->probes || !b->shapes || !b->pieces || !b->divisors || !b->sums)
        return IBL_ERROR_MEMORY;
    IBL_DISPATCH(context, ibl_fill_block_tables)(ibl_scan_band_rows(&environment->grid), b->tables);
    place_texels(b, texels, environment->rotation);
    b->sink = (ibl_sink){
        .scratch_size = IBL_MAX(ibl_band_walk_scratch(&b->walk), b->piece_count * sizeof(uint32_t)),
        .consume = consume};
    IBL_TRY(ibl_scan(context, environment, &(ibl_sink *){&b->sink}, 1, summary));
    for (size_t t = 0; t < b->count; t++)
        for (int c = 0; c < 3; c++) {
            double sum = 0;
            for (size_t band = 0; band < bands; band++)
                sum += b->sums[band * b->count + t][c];
            texels[t].rgb[c] = sum < 0 ? 0 : sum / b->divisors[t];
        }
    return IBL_OK;
}

ibl_status ibl_exact_texels(ibl_context *context, const ibl_environment *environment,
                            ibl_exact_texel *texels, size_t count, ibl_summary *summary)
{
    ibl_summary unwanted;
    ibl_status status = IBL_OK;
    for (size_t done = 0; done < count && status == IBL_OK;) {
        batch b = plan_batch(texels + done, count - done, ibl_scan_band_count(&environment->grid));
        status = run_batch(context, environment, &b, texels + done, summary ? summary : &unwanted);
        done += b.count;
        void *const blocks[] = {b.tables, b.probes, b.shapes, b.pieces, b.divisors, b.sums};
        for (size_t i = 0; i < IBL_COUNT(blocks); i++)
            ibl_free(context, blocks[i]);
    }
    return status;
}

double ibl_texel_error(const float got[3], const double exact[3], const float mean[3])
{
    double difference = 0, divisor = 0.01 * ((double)mean[0] + mean[1] + mean[2]) / 3;
    for (int c = 0; c < 3; c++) {
        difference = isnan(got[c]) ? INFINITY : IBL_MAX(fabs(got[c] - exact[c]), difference);
        divisor = IBL_MAX(exact[c], divisor);
    }
    return difference == 0 ? 0 : difference / divisor;
}
