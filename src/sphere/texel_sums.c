#include "sphere/texel_sums.h"

#include "base/parallel.h"
#include "base/simd.h"

#define TEXELS_PER_TASK ((size_t)1 << 15)
#define LONGEST_RUN 128

typedef struct ibl_band_shares {
    ibl_shares shares;
    atomic_bool is_ready;
} ibl_band_shares;

ibl_status ibl_shares_reserve(ibl_context *context, ibl_shares *shares, size_t more)
{
    ibl_share *items =
        ibl_grow(context, shares->items, &shares->capacity, shares->count + more, sizeof *items);
    if (!items)
        return IBL_ERROR_MEMORY;
    shares->items = items;
    return IBL_OK;
}

static float4 load(const float *source)
{
    float4 value;
    memcpy(&value, source, sizeof value);
    return value;
}

/* A run of shares of one texel is summed apart, so that a large total does not swallow them. */
static void add_shares(float *texels, const ibl_shares *shares)
{
    for (size_t i = 0; i < shares->count;) {
        const uint32_t texel = shares->items[i].texel;
        float4 sum = load(shares->items[i].sum);
        const size_t end = IBL_MIN(i + LONGEST_RUN, shares->count);
        while (++i < end && shares->items[i].texel == texel)
            sum += load(shares->items[i].sum);
        sum += load(texels + 4 * (size_t)texel);
        memcpy(texels + 4 * (size_t)texel, &sum, sizeof sum);
    }
}

static void add_ready_bands(ibl_context *context, ibl_texel_sums *sums)
{
    if (atomic_exchange(&sums->is_adding, true))
        return;
    for (; sums->next_band < sums->band_count; sums->next_band++) {
        ibl_band_shares *band = &sums->bands[sums->next_band];
        if (!atomic_load(&band->is_ready))
            break;
        add_shares(sums->texels, &band->shares);
        ibl_free(context, band->shares.items);
        band->shares.items = NULL;
    }
    atomic_store(&sums->is_adding, false);
}

static ibl_status consume(ibl_context *context, ibl_sink *sink, const ibl_scanned_band *band,
                          void *scratch)
{
    ibl_texel_sums *sums = (ibl_texel_sums *)sink;
    ibl_band_shares *result = &sums->bands[band->index];
    IBL_TRY(sums->share_band(context, sums, band, scratch, &result->shares));
    atomic_store(&result->is_ready, true);
    add_ready_bands(context, sums);
    return IBL_OK;
}

static ibl_status clear_texels(void *data, size_t task, uint32_t worker)
{
    (void)worker;
    const ibl_texel_sums *sums = data;
    const size_t first = task * TEXELS_PER_TASK;
    memset(sums->texels + 4 * first, 0,
           IBL_MIN(TEXELS_PER_TASK, sums->texel_count - first) * sizeof(float4));
    return IBL_OK;
}

static ibl_status divide_texels(void *data, size_t task, uint32_t worker)
{
    (void)worker;
    const ibl_texel_sums *sums = data;
    const size_t end = IBL_MIN((task + 1) * TEXELS_PER_TASK, sums->texel_count);
    for (size_t i = task * TEXELS_PER_TASK; i < end; i++) {
        const float4 sum = load(sums->texels + 4 * i), mean = sum / sum[3];
        memcpy(sums->texels + 4 * i, &mean, sizeof mean);
    }
    return IBL_OK;
}

static ibl_loop loop_over_texels(ibl_texel_sums *sums, ibl_status (*task)(void *, size_t, uint32_t))
{
    return (ibl_loop){
        .task = task, .data = sums, .count = IBL_DIV_UP(sums->texel_count, TEXELS_PER_TASK)};
}

/* The bands still waiting are added in a loop too, so that denormals are treated alike. */
typedef struct last_bands {
    ibl_context *context;
    ibl_texel_sums *sums;
} last_bands;

static ibl_status add_last_bands(void *data, size_t task, uint32_t worker)
{
    (void)task;
    (void)worker;
    const last_bands *job = data;
    add_ready_bands(job->context, job->sums);
    return IBL_OK;
}

static ibl_status finish(ibl_context *context, ibl_sink *sink)
{
    last_bands job = {context, (ibl_texel_sums *)sink};
    IBL_TRY(ibl_run_loop(context, &(ibl_loop){.task = add_last_bands, .data = &job, .count = 1}));
    const ibl_loop divide = loop_over_texels(job.sums, divide_texels);
    return ibl_run_loop(context, &divide);
}

static void destroy(ibl_context *context, ibl_sink *sink)
{
    ibl_texel_sums *sums = (ibl_texel_sums *)sink;
    for (uint32_t i = 0; sums->bands && i < sums->band_count; i++)
        ibl_free(context, sums->bands[i].shares.items);
    ibl_free(context, sums->bands);
    ibl_free(context, sums);
}

ibl_status ibl_texel_sums_create(ibl_context *context, size_t size, const ibl_grid *source,
                                 const ibl_grid *grid, float *texels, ibl_texel_sums **sums)
{
    ibl_texel_sums *created = ibl_alloc_zeroed(context, 1, size);
    if (!created)
        return IBL_ERROR_MEMORY;
    created->sink = (ibl_sink){.consume = consume, .finish = finish, .destroy = destroy};
    created->texels = texels;
    created->texel_count = ibl_grid_texels(grid);
    created->band_count = ibl_scan_band_count(source);
    created->bands = ibl_alloc_zeroed(context, created->band_count, sizeof *created->bands);
    const ibl_loop clear = loop_over_texels(created, clear_texels);
    const ibl_status status = created->bands ? ibl_run_loop(context, &clear) : IBL_ERROR_MEMORY;
    if (status == IBL_OK)
        *sums = created;
    else
        destroy(context, &created->sink);
    return status;
}
