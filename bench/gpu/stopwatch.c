#include "stopwatch.h"

#include <stdlib.h>

#define RUNS 15
#define LEAST_MILLISECONDS 600

static int ascending(const void *a, const void *b)
{
    return (*(const uint64_t *)a > *(const uint64_t *)b) -
           (*(const uint64_t *)a < *(const uint64_t *)b);
}

double milliseconds_of(engine *e, void (*record)(engine *e, void *data), void *data)
{
    VkDevice device = e->vulkan->device;
    const VkQueryPoolCreateInfo info = {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                        .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                        .queryCount = RUNS + 1};
    VkQueryPool pool;
    assert_vk(vkCreateQueryPool(device, &info, NULL, &pool));
    double best = INFINITY, spent = 0;
    while (spent < LEAST_MILLISECONDS) {
        vkCmdResetQueryPool(e->queue.commands, pool, 0, RUNS + 1);
        for (uint32_t i = 0; i <= RUNS; i++) {
            if (i > 0)
                record(e, data);
            vkCmdWriteTimestamp(e->queue.commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, pool, i);
        }
        run_commands(e);
        uint64_t ticks[RUNS + 1];
        assert_vk(vkGetQueryPoolResults(device, pool, 0, RUNS + 1, sizeof ticks, ticks,
                                        sizeof *ticks, VK_QUERY_RESULT_64_BIT));
        for (uint32_t i = 0; i < RUNS; i++)
            ticks[i] = ticks[i + 1] - ticks[i];
        qsort(ticks, RUNS, sizeof *ticks, ascending);
        const uint64_t middle = ticks[RUNS / 2];
        require(middle > 0, "this queue has no timestamps");
        const double median = (double)middle * e->vulkan->limits.timestampPeriod * 1e-6;
        best = fmin(best, median);
        spent += RUNS * median;
    }
    vkDestroyQueryPool(device, pool, NULL);
    return best;
}
