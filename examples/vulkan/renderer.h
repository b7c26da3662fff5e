/* One pipeline that draws triangles into a square of floats, which the host can read. */
#ifndef RENDERER_H
#define RENDERER_H

#include "headless.h"

typedef struct vertex {
    float position[3], normal[3], uv[2];
} vertex;

typedef struct draw_constants {
    float to_view[16];
    float base_color[4];
    float metallic, roughness, alpha_cutoff;
    uint32_t is_sky;
} draw_constants;

typedef struct attachment {
    VkImage image;
    VkDeviceMemory memory;
    VkImageView view;
} attachment;

typedef struct renderer {
    uint32_t side;
    mapped_buffer pixels; /* RGBA32F */
    attachment attachments[2];
    VkRenderPass pass;
    VkFramebuffer framebuffer;
    VkSampler repeating;
    VkDescriptorSetLayout set_layout;
    VkDescriptorPool pool;
    VkPipelineLayout layout;
    VkPipeline pipeline;
} renderer;

renderer renderer_create(const headless *gpu, uint32_t side, uint32_t material_count);
void renderer_destroy(const headless *gpu, renderer *r);

/* The lighting's handles never change, so a material's set is written once. */
VkDescriptorSet renderer_add_material(const headless *gpu, const renderer *r,
                                      const ibl_vulkan_lighting *lighting,
                                      const ibl_vulkan_texture *split_sum, VkImageView color,
                                      VkImageView orm);

void renderer_begin(const headless *gpu, const renderer *r);
void renderer_end(const headless *gpu, const renderer *r);

#endif
