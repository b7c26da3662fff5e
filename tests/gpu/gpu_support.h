/* Plays the engine in tests and benchmarks: it has a device, a queue, and volk's own globals. */
#ifndef TESTS_GPU_SUPPORT_H
#define TESTS_GPU_SUPPORT_H

#include "gpu/resources.h"
#include "gpu/session.h"
#include "support/exact.h"

#include <string.h>

#define assert_vk(call) require((call) == VK_SUCCESS, "%s failed", #call)

typedef struct engine {
    ibl_context *context; /* its device is the GPU */
    ibl_context *cpu;
    ibl_vulkan *vulkan;
    ibl_gpu_queue queue;
} engine;

/* With `is_watched`, through watched_vulkan.h. */
engine open_engine(bool is_watched);
void close_engine(engine *e);

/* Submits e->queue.commands, and waits. */
void run_commands(engine *e);

/* Any texture, as RGBA16F. */
ibl_vulkan_texture upload_texture(engine *e, const ibl_texture *texture);

/* An environment's own pixels, or their area averages if `grid` is another, as they are in RGBA16F.
 * Made on the CPU. The copy is RGBA32F. */
ibl_texture rounded_copy(engine *e, const ibl_environment *environment, ibl_layout layout,
                         uint32_t size);

/* Borrows level 0 of an RGBA32F texture. */
ibl_environment *environment_of(engine *e, const ibl_texture *texture);

ibl_vulkan_source source_of(const ibl_vulkan_texture *texture, ibl_layout layout);

/* RGBA32F copies of what is on the GPU. */
ibl_texture download_texture(engine *e, const ibl_vulkan_texture *texture, ibl_layout layout);
ibl_sh download_sh(engine *e, const ibl_vulkan_lighting *lighting);

/* Describes the levels of `texture`, which `options` made, and returns their number. */
uint32_t levels_of(engine *e, const ibl_filter_options *options, const ibl_texture *texture,
                   ibl_level_request levels[IBL_MAX_LEVELS]);

#endif
