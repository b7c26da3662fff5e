#include "renderer.h"

#include "spirv/draw_fragment.h"
#include "spirv/draw_vertex.h"

#define BINDINGS 5
#define HARMONICS_BINDING 2

/* No other depth format can be drawn to on every device. */
static const VkFormat formats[2] = {VK_FORMAT_R32G32B32A32_SFLOAT, VK_FORMAT_D16_UNORM};

static attachment create_attachment(const headless *gpu, uint32_t side, bool is_depth)
{
    const VkImageCreateInfo image = {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                                     .imageType = VK_IMAGE_TYPE_2D,
                                     .format = formats[is_depth],
                                     .extent = {side, side, 1},
                                     .mipLevels = 1,
                                     .arrayLayers = 1,
                                     .samples = VK_SAMPLE_COUNT_1_BIT,
                                     .usage = is_depth ? VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT
                                                       : VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT |
                                                             VK_IMAGE_USAGE_TRANSFER_SRC_BIT};
    attachment made;
    VkMemoryRequirements needs;
    check_vulkan(vkCreateImage(gpu->device, &image, NULL, &made.image));
    vkGetImageMemoryRequirements(gpu->device, made.image, &needs);
    made.memory = headless_allocate(gpu, needs, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
    check_vulkan(vkBindImageMemory(gpu->device, made.image, made.memory, 0));
    const VkImageViewCreateInfo view = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
        .image = made.image,
        .viewType = VK_IMAGE_VIEW_TYPE_2D,
        .format = image.format,
        .subresourceRange = {is_depth ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT, 0, 1,
                             0, 1}};
    check_vulkan(vkCreateImageView(gpu->device, &view, NULL, &made.view));
    return made;
}

static void create_pass(const headless *gpu, renderer *r)
{
    const VkImageLayout depth = VK_IMAGE_LAYOUT_DEPTH_STENCIL_ATTACHMENT_OPTIMAL;
    VkAttachmentDescription attachments[2];
    VkImageView views[2];
    for (int i = 0; i < 2; i++) {
        r->attachments[i] = create_attachment(gpu, r->side, i == 1);
        views[i] = r->attachments[i].view;
        attachments[i] = (VkAttachmentDescription){
            .format = formats[i],
            .samples = VK_SAMPLE_COUNT_1_BIT,
            .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
            .stencilLoadOp = VK_ATTACHMENT_LOAD_OP_DONT_CARE,
            .finalLayout = i == 1 ? depth : VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL};
    }
    const VkSubpassDescription subpass = {
        .colorAttachmentCount = 1,
        .pColorAttachments = &(VkAttachmentReference){0, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL},
        .pDepthStencilAttachment = &(VkAttachmentReference){1, depth}};
    const VkSubpassDependency to_copy = {.dstSubpass = VK_SUBPASS_EXTERNAL,
                                         .srcStageMask =
                                             VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT,
                                         .dstStageMask = VK_PIPELINE_STAGE_TRANSFER_BIT,
                                         .srcAccessMask = VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT,
                                         .dstAccessMask = VK_ACCESS_TRANSFER_READ_BIT};
    const VkRenderPassCreateInfo pass = {.sType = VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
                                         .attachmentCount = 2,
                                         .pAttachments = attachments,
                                         .subpassCount = 1,
                                         .pSubpasses = &subpass,
                                         .dependencyCount = 1,
                                         .pDependencies = &to_copy};
    check_vulkan(vkCreateRenderPass(gpu->device, &pass, NULL, &r->pass));
    const VkFramebufferCreateInfo framebuffer = {.sType = VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
                                                 .renderPass = r->pass,
                                                 .attachmentCount = 2,
                                                 .pAttachments = views,
                                                 .width = r->side,
                                                 .height = r->side,
                                                 .layers = 1};
    check_vulkan(vkCreateFramebuffer(gpu->device, &framebuffer, NULL, &r->framebuffer));
}

static VkDescriptorType type_of(uint32_t binding)
{
    return binding == HARMONICS_BINDING ? VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER
                                        : VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
}

static void create_layouts(const headless *gpu, uint32_t material_count, renderer *r)
{
    VkDescriptorSetLayoutBinding bindings[BINDINGS];
    VkDescriptorPoolSize sizes[BINDINGS];
    for (uint32_t i = 0; i < BINDINGS; i++) {
        bindings[i] =
            (VkDescriptorSetLayoutBinding){i, type_of(i), 1, VK_SHADER_STAGE_FRAGMENT_BIT, NULL};
        sizes[i] = (VkDescriptorPoolSize){type_of(i), material_count};
    }
    const VkDescriptorSetLayoutCreateInfo set = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
        .bindingCount = BINDINGS,
        .pBindings = bindings};
    check_vulkan(vkCreateDescriptorSetLayout(gpu->device, &set, NULL, &r->set_layout));
    const VkDescriptorPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                             .maxSets = material_count,
                                             .poolSizeCount = BINDINGS,
                                             .pPoolSizes = sizes};
    check_vulkan(vkCreateDescriptorPool(gpu->device, &pool, NULL, &r->pool));
    const VkPipelineLayoutCreateInfo layout = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
        .setLayoutCount = 1,
        .pSetLayouts = &r->set_layout,
        .pushConstantRangeCount = 1,
        .pPushConstantRanges =
            &(VkPushConstantRange){VK_SHADER_STAGE_ALL_GRAPHICS, 0, sizeof(draw_constants)}};
    check_vulkan(vkCreatePipelineLayout(gpu->device, &layout, NULL, &r->layout));
}

static VkPipelineShaderStageCreateInfo
create_stage(const headless *gpu, VkShaderStageFlagBits stage, const uint32_t *words, size_t size)
{
    const VkShaderModuleCreateInfo code = {
        .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, .codeSize = size, .pCode = words};
    VkPipelineShaderStageCreateInfo info = {.sType =
                                                VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                            .stage = stage,
                                            .pName = "main"};
    check_vulkan(vkCreateShaderModule(gpu->device, &code, NULL, &info.module));
    return info;
}

static void create_pipeline(const headless *gpu, renderer *r)
{
    const VkPipelineShaderStageCreateInfo stages[] = {
        create_stage(gpu, VK_SHADER_STAGE_VERTEX_BIT, spirv_draw_vertex, sizeof spirv_draw_vertex),
        create_stage(gpu, VK_SHADER_STAGE_FRAGMENT_BIT, spirv_draw_fragment,
                     sizeof spirv_draw_fragment)};
    const VkVertexInputAttributeDescription attributes[] = {
        {0, 0, VK_FORMAT_R32G32B32_SFLOAT, offsetof(vertex, position)},
        {1, 0, VK_FORMAT_R32G32B32_SFLOAT, offsetof(vertex, normal)},
        {2, 0, VK_FORMAT_R32G32_SFLOAT, offsetof(vertex, uv)}};
    const VkPipelineVertexInputStateCreateInfo input = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
        .vertexBindingDescriptionCount = 1,
        .pVertexBindingDescriptions = &(VkVertexInputBindingDescription){.stride = sizeof(vertex)},
        .vertexAttributeDescriptionCount = 3,
        .pVertexAttributeDescriptions = attributes};
    const VkPipelineInputAssemblyStateCreateInfo assembly = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
        .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
    const VkPipelineViewportStateCreateInfo viewport = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
        .viewportCount = 1,
        .pViewports = &(VkViewport){0, 0, (float)r->side, (float)r->side, 0, 1},
        .scissorCount = 1,
        .pScissors = &(VkRect2D){.extent = {r->side, r->side}}};
    const VkPipelineRasterizationStateCreateInfo raster = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1};
    const VkPipelineMultisampleStateCreateInfo samples = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
        .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
    const VkPipelineDepthStencilStateCreateInfo depth = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
        .depthTestEnable = VK_TRUE,
        .depthWriteEnable = VK_TRUE,
        .depthCompareOp = VK_COMPARE_OP_LESS};
    const VkPipelineColorBlendStateCreateInfo blend = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
        .attachmentCount = 1,
        .pAttachments = &(VkPipelineColorBlendAttachmentState){.colorWriteMask = 0xf}};
    const VkGraphicsPipelineCreateInfo info = {.sType =
                                                   VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                               .stageCount = 2,
                                               .pStages = stages,
                                               .pVertexInputState = &input,
                                               .pInputAssemblyState = &assembly,
                                               .pViewportState = &viewport,
                                               .pRasterizationState = &raster,
                                               .pMultisampleState = &samples,
                                               .pDepthStencilState = &depth,
                                               .pColorBlendState = &blend,
                                               .layout = r->layout,
                                               .renderPass = r->pass};
    check_vulkan(
        vkCreateGraphicsPipelines(gpu->device, VK_NULL_HANDLE, 1, &info, NULL, &r->pipeline));
    for (int i = 0; i < 2; i++)
        vkDestroyShaderModule(gpu->device, stages[i].module, NULL);
}

renderer renderer_create(const headless *gpu, uint32_t side, uint32_t material_count)
{
    renderer r = {.side = side,
                  .pixels = mapped_buffer_create(gpu, sizeof(float[4]) * side * side,
                                                 VK_BUFFER_USAGE_TRANSFER_DST_BIT)};
    const VkSamplerCreateInfo sampler = {.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
                                         .magFilter = VK_FILTER_LINEAR,
                                         .minFilter = VK_FILTER_LINEAR,
                                         .mipmapMode = VK_SAMPLER_MIPMAP_MODE_LINEAR,
                                         .maxLod = VK_LOD_CLAMP_NONE};
    check_vulkan(vkCreateSampler(gpu->device, &sampler, NULL, &r.repeating));
    create_pass(gpu, &r);
    create_layouts(gpu, material_count, &r);
    create_pipeline(gpu, &r);
    return r;
}

void renderer_destroy(const headless *gpu, renderer *r)
{
    vkDestroyPipeline(gpu->device, r->pipeline, NULL);
    vkDestroyPipelineLayout(gpu->device, r->layout, NULL);
    vkDestroyDescriptorPool(gpu->device, r->pool, NULL);
    vkDestroyDescriptorSetLayout(gpu->device, r->set_layout, NULL);
    vkDestroyFramebuffer(gpu->device, r->framebuffer, NULL);
    vkDestroyRenderPass(gpu->device, r->pass, NULL);
    for (int i = 0; i < 2; i++) {
        vkDestroyImageView(gpu->device, r->attachments[i].view, NULL);
        vkDestroyImage(gpu->device, r->attachments[i].image, NULL);
        vkFreeMemory(gpu->device, r->attachments[i].memory, NULL);
    }
    vkDestroySampler(gpu->device, r->repeating, NULL);
    mapped_buffer_destroy(gpu, &r->pixels);
}

VkDescriptorSet renderer_add_material(const headless *gpu, const renderer *r,
                                      const ibl_vulkan_lighting *lighting,
                                      const ibl_vulkan_texture *split_sum, VkImageView color,
                                      VkImageView orm)
{
    const VkDescriptorSetAllocateInfo info = {.sType =
                                                  VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                              .descriptorPool = r->pool,
                                              .descriptorSetCount = 1,
                                              .pSetLayouts = &r->set_layout};
    VkDescriptorSet set;
    check_vulkan(vkAllocateDescriptorSets(gpu->device, &info, &set));
    const VkImageLayout readable = VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL;
    const VkDescriptorImageInfo images[BINDINGS] = {
        {lighting->levels.sampler, lighting->levels.view, readable},
        {split_sum->sampler, split_sum->view, readable},
        [3] = {r->repeating, color, readable},
        [4] = {r->repeating, orm, readable}};
    for (uint32_t i = 0; i < BINDINGS; i++) {
        const VkWriteDescriptorSet write = {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                            .dstSet = set,
                                            .dstBinding = i,
                                            .descriptorCount = 1,
                                            .descriptorType = type_of(i),
                                            .pImageInfo = &images[i],
                                            .pBufferInfo = &lighting->sh};
        vkUpdateDescriptorSets(gpu->device, 1, &write, 0, NULL);
    }
    return set;
}

void renderer_begin(const headless *gpu, const renderer *r)
{
    const VkClearValue clear[2] = {[1].depthStencil.depth = 1};
    const VkRenderPassBeginInfo info = {.sType = VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
                                        .renderPass = r->pass,
                                        .framebuffer = r->framebuffer,
                                        .renderArea.extent = {r->side, r->side},
                                        .clearValueCount = 2,
                                        .pClearValues = clear};
    vkCmdBeginRenderPass(gpu->commands, &info, VK_SUBPASS_CONTENTS_INLINE);
    vkCmdBindPipeline(gpu->commands, VK_PIPELINE_BIND_POINT_GRAPHICS, r->pipeline);
}

void renderer_end(const headless *gpu, const renderer *r)
{
    const VkBufferImageCopy copy = {.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                                    .imageExtent = {r->side, r->side, 1}};
    vkCmdEndRenderPass(gpu->commands);
    vkCmdCopyImageToBuffer(gpu->commands, r->attachments[0].image,
                           VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, r->pixels.handle, 1, &copy);
}
