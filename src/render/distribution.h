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

/* The item must be among `count` from `item` on. */
static inline uint32_t ibl_search_totals(const float *totals, uint32_t item, uint32_t count,
                                         float *unit)
{
    for (; count > 1; count -= count / 2) /* with a mask: a branch would be mispredicted */
        item += count / 2 & -(uint32_t)(totals[item + count / 2 - 1] <= *unit);
    const float chance = ibl_item_chance(totals, item);
    *unit = clampf((*unit - (totals[item] - chance)) / chance, 0, IBL_BELOW_ONE);
    return item;
}

/* `unit` chooses, and is then stretched to be uniform again. */
static inline uint32_t ibl_choose_item(const float *totals, uint32_t count, float *unit)
{
    return ibl_search_totals(totals, 0, count, unit);
}

/* A guide holds the item that each of 0, 1 / steps, ... 1 chooses, and so shortens the search (Chen
 * and Asau 1974). `steps` is a power of two, and there are at most 65,536 items. */
static inline void ibl_make_guide(const float *totals, uint32_t count, uint32_t steps,
                                  uint16_t *guide)
{
    for (uint32_t step = 0, item = 0; step <= steps; step++) {
        while (item + 1 < count && totals[item] <= (float)step / (float)steps)
            item++;
        guide[step] = (uint16_t)item;
    }
}

static inline uint32_t ibl_choose_guided(const float *totals, const uint16_t *guide, uint32_t steps,
                                         float *unit)
{
    guide += (int32_t)(*unit * (float)steps);
    __builtin_prefetch(totals + guide[0]); /* the search would wait for each line in turn */
    __builtin_prefetch(totals + guide[1]);
    return ibl_search_totals(totals, guide[0], guide[1] - guide[0] + 1U, unit);
}

#endif
