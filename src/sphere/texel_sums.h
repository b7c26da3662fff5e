/* Weighted means of texels that several bands contribute to, the same at any thread count. */
#ifndef IBL_SPHERE_TEXEL_SUMS_H
#define IBL_SPHERE_TEXEL_SUMS_H

#include "sphere/scan.h"

/* Part of a texel: red, green and blue times a weight, and the weight. */
typedef struct ibl_share {
    float sum[4];
    uint32_t texel;
} ibl_share;

typedef struct ibl_shares {
    ibl_share *items;
    size_t count, capacity;
} ibl_shares;

/* Makes room for `more` items after the last. */
ibl_status ibl_shares_reserve(ibl_context *context, ibl_shares *shares, size_t more);

/* A resampler's own struct starts with this. A band writes the texels that it alone covers, and
 * gives shares of the rest, which are added in order as they become ready. */
typedef struct ibl_texel_sums ibl_texel_sums;
struct ibl_texel_sums {
    ibl_sink sink;
    ibl_status (*share_band)(ibl_context *context, const ibl_texel_sums *sums,
                             const ibl_scanned_band *band, void *scratch, ibl_shares *shares);
    float *texels;
    uint64_t *is_shared; /* a bit for each texel that holds a sum, and not yet a mean */
    size_t word_count;
    struct ibl_band_shares *bands;
    uint32_t band_count, next_band;
    atomic_bool is_adding; /* its holder owns the shared texels and `next_band` */
};

/* Allocates `size` zeroed bytes that start with sums. The caller sets `share_band` and
 * `sink.scratch_size`. */
ibl_status ibl_texel_sums_create(ibl_context *context, size_t size, const ibl_grid *source,
                                 const ibl_grid *grid, float *texels, ibl_texel_sums **sums);

#endif
