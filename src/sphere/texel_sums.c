#include "sphere/texel_sums.h"

#include "base/parallel.h"
#include "base/simd.h"

#define WORDS_PER_TASK 1024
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
static void add_shares(const ibl_texel_sums *sums, const ibl_shares *shares)
{
    for (size_t i = 0; i < shares->count;) {
        const uint32_t texel = shares->items[i].texel;
        float4 sum = load(shares->items[i].sum);
        const size_t end = IBL_MIN(i + LONGEST_RUN, shares->count);
        while (++i < end && shares->items[i].texel == texel)
            sum += load(shares->items[i].sum);
        float *total = sums->texels + 4 * (size_t)texel;
        const uint64_t bit = (uint64_t)1 << texel % 64;
        if (sums->is_shared[texel / 64] & bit)
            sum += load(total);
        sums->is_shared[texel / 64] |= bit;
        memcpy(total, &sum, sizeof sum);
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
        add_shares(sums, &band->shares);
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

static ibl_status divide_texels(void *data, size_t task, uint32_t worker)
{
    (void)worker;
    const ibl_texel_sums *sums = data;
    const size_t end = IBL_MIN((task + 1) * WORDS_PER_TASK, sums->word_count);
    for (size_t word = task * WORDS_PER_TASK; word < end; word++)
        for (uint64_t left = sums->is_shared[word]; left; left &= left - 1) {
            float *texel = sums->texels + 4 * (64 * word + (size_t)__builtin_ctzll(left));
            const float4 sum = load(texel), mean = sum / sum[3];
            memcpy(texel, &mean, sizeof mean);
        }
    return IBL_OK;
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
    const ibl_loop divide = {.task = divide_texels,
                             .data = job.sums,
                             .count = IBL_DIV_UP(job.sums->word_count, WORDS_PER_TASK)};
    return ibl_run_loop(context, &divide);
}

static void destroy(ibl_context *context, ibl_sink *sink)
{
    ibl_texel_sums *sums = (ibl_texel_sums *)sink;
    for (uint32_t i = 0; sums->bands && i < sums->band_count; i++)
        ibl_free(context, sums->bands[i].shares.items);
    ibl_free(context, sums->bands);
    ibl_free(context, sums->is_shared);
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
    created->word_count = IBL_DIV_UP(ibl_grid_texels(grid), 64);
    created->is_shared = ibl_alloc_zeroed(context, created->word_count, sizeof(uint64_t));
    created->band_count = ibl_scan_band_count(source);
    created->bands = ibl_alloc_zeroed(context, created->band_count, sizeof *created->bands);
    if (!created->is_shared || !created->bands) {
        destroy(context, &created->sink);
        return IBL_ERROR_MEMORY;
    }
    *sums = created;
    return IBL_OK;
}
