/* Lighting inside a Vulkan engine: uploads, and refilters recorded into your own command buffers.
 *
 * You bring a Vulkan 1.1 device with arithmetic in subgroups of four or more. Nothing has to be
 * enabled on it, except `events` for an ibl_vulkan_live on a portability-subset device. The library
 * links no Vulkan loader. If you use volk, include volk.h first. Destroy each object only when the
 * GPU has finished with it, and before the ibl_vulkan that made it. */
#ifndef IBLKIT_VULKAN_H
#define IBLKIT_VULKAN_H

#include "filter.h"
#include "sky.h"

#include <vulkan/vulkan_core.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct ibl_vulkan_options {
    PFN_vkGetInstanceProcAddr get_instance_proc_addr;
    VkInstance instance; /* created with an apiVersion of 1.1 or later */
    VkPhysicalDevice physical_device;
    VkDevice device;
    VkPipelineCache pipeline_cache; /* optional */
} ibl_vulkan_options;

/* The pipelines for one device, compiled when an object first needs them. One thread at a time may
 * create objects from it. */
typedef struct ibl_vulkan ibl_vulkan;

IBL_API ibl_status ibl_vulkan_create(ibl_context *context, const ibl_vulkan_options *options,
                                     ibl_vulkan **vulkan);
IBL_API void ibl_vulkan_destroy(ibl_context *context, ibl_vulkan *vulkan);

/* An RGBA16F image in VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL, which may also be copied from. The
 * view is a cube or a 2D image, with every level. The sampler is trilinear; it wraps a panorama's
 * columns and clamps all else. */
typedef struct ibl_vulkan_texture {
    VkImage image;
    VkImageView view;
    VkSampler sampler;
    VkDeviceMemory memory;
    uint32_t width, height, faces, level_count;
} ibl_vulkan_texture;

/* Uploads a baked or loaded environment, or a split-sum table, from any encoding. This is for load
 * time: it submits to `queue`, which no other thread may be using, and waits. */
IBL_API ibl_status ibl_vulkan_upload(ibl_context *context, const ibl_vulkan *vulkan, VkQueue queue,
                                     uint32_t queue_family, const ibl_texture *source,
                                     ibl_vulkan_texture *texture);

/* A zeroed texture may be freed. */
IBL_API void ibl_vulkan_texture_free(const ibl_vulkan *vulkan, ibl_vulkan_texture *texture);

/* What a refilter writes. The handles never change, so descriptors need writing only once. */
typedef struct ibl_vulkan_lighting {
    ibl_vulkan_texture levels;
    /* The terms of ibl_sh, as a uniform or storage block of `vec4 irradiance[9]`. */
    VkDescriptorBufferInfo sh;
} ibl_vulkan_lighting;

/* Level 0 of an image of yours, with VK_IMAGE_USAGE_SAMPLED_BIT and a float or normalised format.
 * Negative and NaN values count as 0, and infinity as 65504. */
typedef struct ibl_vulkan_source {
    VkImage image;
    VkFormat format;
    VkImageLayout image_layout; /* while it is read. Default SHADER_READ_ONLY_OPTIMAL */
    ibl_layout layout;          /* a cube (default), a panorama or an octahedral map */
    uint32_t width, height;     /* of one face */
    uint32_t first_layer;       /* of the six that make a cube, or of the one image */
} ibl_vulkan_source;

/* Zero selects the default for every field but `source`. */
typedef struct ibl_vulkan_refilter_options {
    ibl_vulkan_source source;
    ibl_filter_options filter;
    bool unwindowed_sh; /* leaves out the window of ibl_sh_window */
    uint32_t slices;    /* calls to ibl_vulkan_refilter_record that share one refilter. Default 1 */
} ibl_vulkan_refilter_options;

/* Filters one source image again and again. It owns all the memory that this takes. */
typedef struct ibl_vulkan_refilter ibl_vulkan_refilter;

IBL_API ibl_status ibl_vulkan_refilter_create(ibl_context *context, ibl_vulkan *vulkan,
                                              const ibl_vulkan_refilter_options *options,
                                              ibl_vulkan_refilter **refilter);
IBL_API void ibl_vulkan_refilter_destroy(ibl_context *context, ibl_vulkan_refilter *refilter);

IBL_API const ibl_vulkan_lighting *
ibl_vulkan_refilter_lighting(const ibl_vulkan_refilter *refilter);

/* Records the next slice, outside a render pass, for a queue that can compute. It allocates
 * nothing, reads nothing back and never waits. It includes the barriers against earlier and later
 * commands, and disturbs the bound compute pipeline, its descriptor sets and the push constants.
 * Submit each recording once, in order, to one queue.
 *
 * Returns true if this slice ends a refilter. Only such a slice writes the levels and the SH, so
 * they always belong together. Change the source only after one. The first call records a whole
 * refilter, so that the lighting is valid from the first frame. */
IBL_API bool ibl_vulkan_refilter_record(ibl_vulkan_refilter *refilter, VkCommandBuffer commands);

/* Zero selects the default for every field. */
typedef struct ibl_vulkan_live_options {
    ibl_filter_options filter;
    bool unwindowed_sh;
    uint32_t slices;
    /* Skies are painted on this grid, and environments averaged onto it. Default: level 0's. */
    ibl_layout source_layout;
    uint32_t source_size;
} ibl_vulkan_live_options;

/* A refilter with a source of its own, which any thread may replace. It starts black. */
typedef struct ibl_vulkan_live ibl_vulkan_live;

/* `options` may be NULL. */
IBL_API ibl_status ibl_vulkan_live_create(ibl_context *context, ibl_vulkan *vulkan,
                                          const ibl_vulkan_live_options *options,
                                          ibl_vulkan_live **live);

/* Waits for the updates that other threads have begun, which return IBL_CANCELLED. */
IBL_API void ibl_vulkan_live_destroy(ibl_context *context, ibl_vulkan_live *live);

IBL_API const ibl_vulkan_lighting *ibl_vulkan_live_lighting(const ibl_vulkan_live *live);

/* Updates, from any thread with a context of its own. Each is done with its arguments when it
 * returns, and gives a rising number in *revision. The one that began last wins: an earlier one
 * that ends after it returns IBL_SUPERSEDED. `options` and `revision` may be NULL. */
IBL_API ibl_status ibl_vulkan_live_set_sky(ibl_context *context, ibl_vulkan_live *live,
                                           const ibl_sky *sky,
                                           const ibl_environment_options *options,
                                           uint64_t *revision);
IBL_API ibl_status ibl_vulkan_live_set_environment(ibl_context *context, ibl_vulkan_live *live,
                                                   const ibl_environment *environment,
                                                   uint64_t *revision);

/* Call it once a frame, on the terms of ibl_vulkan_refilter_record. It goes on with the refilter in
 * hand, or starts one for the latest update, or records nothing. Returns the revision that later
 * commands will see: 0 while the lighting is black. */
IBL_API uint64_t ibl_vulkan_live_record(ibl_vulkan_live *live, VkCommandBuffer commands);

/* Whether a later update has taken this one's place, before or after it was shown. */
IBL_API bool ibl_vulkan_live_is_superseded(ibl_vulkan_live *live, uint64_t revision);

#ifdef __cplusplus
}
#endif

#endif
