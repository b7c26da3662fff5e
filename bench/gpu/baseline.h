/* The peer: 1024-sample filtered importance sampling. Its source's mips are made beforehand. */
#ifndef BENCH_GPU_BASELINE_H
#define BENCH_GPU_BASELINE_H

#include "gpu/gpu_support.h"

#define BASELINE_LEVELS 4
#define BASELINE_VARIANTS 5 /* variant v shares each texel among 2^v invocations */

typedef struct baseline_level {
    uint32_t size, sample_count;
    float per_weight;
} baseline_level;

typedef struct baseline {
    ibl_vulkan_texture result; /* half the source's size */
    uint32_t variant;

    ibl_gpu_buffer tables[BASELINE_LEVELS];
    baseline_level levels[BASELINE_LEVELS];
    VkImageView views[BASELINE_LEVELS];
    VkDescriptorSet sets[BASELINE_LEVELS];
    VkDescriptorSetLayout set_layout;
    VkDescriptorPool pool;
    VkPipelineLayout layout;
    VkPipeline pipelines[BASELINE_VARIANTS];
} baseline;

baseline create_baseline(engine *e, const ibl_vulkan_texture *source,
                         const float roughness[BASELINE_LEVELS]);
void destroy_baseline(engine *e, baseline *b);

/* Records the filter. `data` is a baseline. */
void record_baseline(engine *e, void *data);

#endif
