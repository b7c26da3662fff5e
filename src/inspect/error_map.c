#include "inspect/error_map.h"

#include <string.h>

/* Errors are never negative, so their bits sort as they do: finds the value of a rank, 11 bits at a
 * time, without moving anything. */
static float value_of_rank(const float *errors, size_t count, size_t rank)
{
    uint32_t found = 0;
    for (int shift = 22; shift >= 0; shift -= 11) {
        size_t counts[2048] = {0};
        for (size_t i = 0; i < count; i++) {
            uint32_t bits;
            memcpy(&bits, &errors[i], sizeof bits);
            const uint32_t digit = (bits ^ found) >> shift;
            if (digit < IBL_COUNT(counts))
                counts[digit]++;
        }
        uint32_t digit = 0;
        while (rank >= counts[digit])
            rank -= counts[digit++];
        found |= digit << shift;
    }
    float value;
    memcpy(&value, &found, sizeof value);
    return value;
}

void ibl_summarize_errors(const ibl_error_map *map, ibl_level_error *summary)
{
    const size_t count = ibl_grid_texels(&map->cells);
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        sum += map->errors[i];
        summary->worst = IBL_MAX(summary->worst, map->errors[i]);
    }
    summary->sampled = count;
    summary->mean = sum / (double)count;
    summary->p99 = value_of_rank(map->errors, count, count - 1 - count / 100);
}
