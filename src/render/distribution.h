/* Choosing an item in proportion to its weight, from running totals that end at 1. */
#ifndef IBL_RENDER_DISTRIBUTION_H
#define IBL_RENDER_DISTRIBUTION_H

#include "render/sequence.h"

/* Turns non-negative weights into running totals, and returns their sum. If that is 0, all items
 * become equally likely. */
static inline double ibl_accumulate_weights(float *weights, size_t count)
{
    double total = 0, so_far = 0;
    for (size_t i = 0; i < count; i++)
        total += weights[i];
    for (size_t i = 0; i < count; i++) {
        so_far += weights[i];
        weights[i] = (float)(total > 0 ? so_far / total : (double)(i + 1) / (double)count);
    }
    return total;
}

static inline float ibl_item_chance(const float *totals, size_t item)
{
    return totals[item] - (item ? totals[item - 1] : 0);
}

/* `unit` chooses, and is then stretched to be uniform again. */
static inline uint32_t ibl_choose_item(const float *totals, uint32_t count, float *unit)
{
    uint32_t item = 0;
    for (; count > 1; count -= count / 2) /* with a mask: a branch would be mispredicted */
        item += count / 2 & -(uint32_t)(totals[item + count / 2 - 1] <= *unit);
    const float chance = ibl_item_chance(totals, item);
    *unit = clampf((*unit - (totals[item] - chance)) / chance, 0, IBL_BELOW_ONE);
    return item;
}

#endif
