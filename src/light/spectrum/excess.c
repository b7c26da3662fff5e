#include "light/spectrum/excess.h"

#include "base/simd.h"
#include "sphere/band_statistics.h"

/* Its scratch holds each part's own, and then a band. */
typedef struct splitter {
    ibl_sink sink;
    ibl_sink *under, *excess;
    size_t excess_start, band_start;
    float ceiling;
} splitter;

static ibl_status consume(ibl_context *context, ibl_sink *sink, const ibl_scanned_band *band,
                          void *scratch)
{
    const splitter *s = (const splitter *)sink;
    const size_t count = band->pixels.row_count * band->pixels.stride;
    ibl_scanned_band part = *band;
    for (size_t c = 0; c < 3; c++)
        part.pixels.planes[c] = memcpy((float *)((uint8_t *)scratch + s->band_start) + c * count,
                                       band->pixels.planes[c], count * sizeof(float));
    IBL_DISPATCH(context, ibl_band_scale)(&part.pixels, 1, s->ceiling);
    IBL_TRY(s->under->consume(context, s->under, &part, scratch));
    for (size_t c = 0; c < 3; c++) {
        const float *whole = band->pixels.planes[c];
        float *rest = part.pixels.planes[c];
        for (size_t i = 0; i < count; i += IBL_LANES)
            vstore(rest + i, vmax(vload(whole + i) - vload(rest + i), vsplat(0)));
    }
    return s->excess->consume(context, s->excess, &part, (uint8_t *)scratch + s->excess_start);
}

static ibl_status finish(ibl_context *context, ibl_sink *sink)
{
    const splitter *s = (const splitter *)sink;
    if (s->under->finish)
        IBL_TRY(s->under->finish(context, s->under));
    return s->excess->finish ? s->excess->finish(context, s->excess) : IBL_OK;
}

ibl_status ibl_scan_with_ceiling(ibl_context *context, const ibl_environment *environment,
                                 float ceiling, ibl_sink *under, ibl_sink *excess)
{
    if (!excess)
        return ibl_scan(context, environment, &under, 1, NULL);
    const ibl_grid *grid = &environment->grid;
    splitter s = {{.consume = consume, .finish = finish}, under, excess, .ceiling = ceiling};
    s.excess_start = IBL_ROUND_UP(under->scratch_size, IBL_ALIGNMENT);
    s.band_start = s.excess_start + IBL_ROUND_UP(excess->scratch_size, IBL_ALIGNMENT);
    s.sink.scratch_size =
        s.band_start + 3 * sizeof(float) * ibl_band_stride(grid->width) * ibl_scan_band_rows(grid);
    return ibl_scan(context, environment, (ibl_sink *[]){&s.sink}, 1, NULL);
}
