#include "baseline.h"

#include "spirv/baseline.h"

#define SAMPLES 1024
#define FORMAT VK_FORMAT_R16G16B16A16_SFLOAT

static double radical_inverse(uint32_t i)
{
    double value = 0;
    for (int digit = 1; i > 0; i /= 2, digit++)
        value += ldexp(i % 2, -digit);
    return value;
}

/* Hammersley points through GGX's inverse distribution, each reading the mip whose texels are four
 * times its share of the sphere (Krivanek and Colbert 2008). */
static void fill_table(double roughness, uint32_t source_size, float table[SAMPLES][4],
                       baseline_level *level)
{
    const double aa = pow(roughness, 4), texel = 4 * IBL_PI / (6.0 * source_size * source_size);
    double weight = 0;
    for (uint32_t i = 0; i < SAMPLES; i++) {
        const double u = (i + 0.5) / SAMPLES, turn = 2 * IBL_PI * radical_inverse(i);
        const double half_cosine_squared = (1 - u) / (1 + (aa - 1) * u);
        const double z = 2 * half_cosine_squared - 1, ring = sqrt(1 - z * z);
        const double density = aa / (4 * IBL_PI * pow(1 + (aa - 1) * half_cosine_squared, 2));
        const double mip = 0.5 * log2(4 / (SAMPLES * density * texel));
        const float sample[4] = {ring * cos(turn), ring * sin(turn), fmax(z, 0), fmax(mip, 0)};
        memcpy(table[i], sample, sizeof sample);
        level->sample_count += z > 0;
        weight += fmax(z, 0);
    }
    level->per_weight = (float)(1 / weight);
}

static const VkDescriptorType types[] = {VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER,
                                         VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER,
                                         VK_DESCRIPTOR_TYPE_STORAGE_IMAGE};

static void create_layouts(VkDevice device, baseline *b)
{
    VkDescriptorSetLayoutBinding bindings[IBL_COUNT(types)];
    VkDescriptorPoolSize sizes[IBL_COUNT(types)];
    for (uint32_t i = 0; i < IBL_COUNT(types); i++) {
        bindings[i] =
            (VkDescriptorSetLayoutBinding){i, types[i], 1, VK_SHADER_STAGE_COMPUTE_BIT, NULL};
        sizes[i] = (VkDescriptorPoolSize){types[i], BASELINE_LEVELS};
    }
    const VkDescriptorSetLayoutCreateInfo set = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
        .bindingCount = IBL_COUNT(types),
        .pBindings = bindings};
    assert_vk(vkCreateDescriptorSetLayout(device, &set, NULL, &b->set_layout));
    const VkDescriptorPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                             .maxSets = BASELINE_LEVELS,
                                             .poolSizeCount = IBL_COUNT(types),
                                             .pPoolSizes = sizes};
    assert_vk(vkCreateDescriptorPool(device, &pool, NULL, &b->pool));
    const VkPipelineLayoutCreateInfo layout = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
        .setLayoutCount = 1,
        .pSetLayouts = &b->set_layout,
        .pushConstantRangeCount = 1,
        .pPushConstantRanges =
            &(VkPushConstantRange){VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(baseline_level)}};
    assert_vk(vkCreatePipelineLayout(device, &layout, NULL, &b->layout));
}

static void create_pipelines(VkDevice device, baseline *b)
{
    const VkShaderModuleCreateInfo code = {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                           .codeSize = sizeof spirv_baseline,
                                           .pCode = spirv_baseline};
    VkShaderModule module;
    assert_vk(vkCreateShaderModule(device, &code, NULL, &module));
    for (uint32_t v = 0; v < BASELINE_VARIANTS; v++) {
        const uint32_t lanes = 1u << v;
        const VkSpecializationInfo constants = {1, &(VkSpecializationMapEntry){0, 0, sizeof lanes},
                                                sizeof lanes, &lanes};
        const VkComputePipelineCreateInfo info = {
            .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
            .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                      .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                      .module = module,
                      .pName = "main",
                      .pSpecializationInfo = &constants},
            .layout = b->layout};
        assert_vk(vkCreateComputePipelines(device, NULL, 1, &info, NULL, &b->pipelines[v]));
    }
    vkDestroyShaderModule(device, module, NULL);
}

static void prepare_level(engine *e, const ibl_vulkan_texture *source, float roughness, uint32_t l,
                          baseline *b)
{
    float table[SAMPLES][4];
    b->levels[l].size = b->result.width >> l;
    fill_table(roughness, source->width, table, &b->levels[l]);
    assert_ok(e->cpu, ibl_gpu_buffer_create(e->cpu, e->vulkan, sizeof table, IBL_GPU_PRIVATE,
                                            &b->tables[l]));
    vkCmdUpdateBuffer(e->queue.commands, b->tables[l].handle, 0, sizeof table, table);
    assert_ok(e->cpu, ibl_gpu_view_faces(e->cpu, e->vulkan, b->result.image, FORMAT,
                                         ibl_gpu_faces(l, 0, 6), &b->views[l]));
    const VkDescriptorSetAllocateInfo set = {.sType =
                                                 VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                             .descriptorPool = b->pool,
                                             .descriptorSetCount = 1,
                                             .pSetLayouts = &b->set_layout};
    assert_vk(vkAllocateDescriptorSets(e->vulkan->device, &set, &b->sets[l]));
    const VkDescriptorImageInfo images[] = {{source->sampler, source->view, IBL_GPU_READABLE},
                                            {NULL, b->views[l], VK_IMAGE_LAYOUT_GENERAL}};
    const VkDescriptorBufferInfo buffer = ibl_gpu_whole(&b->tables[l]);
    for (uint32_t i = 0; i < IBL_COUNT(types); i++) {
        const VkWriteDescriptorSet write = {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                            .dstSet = b->sets[l],
                                            .dstBinding = i,
                                            .descriptorCount = 1,
                                            .descriptorType = types[i],
                                            .pImageInfo = &images[i / 2],
                                            .pBufferInfo = &buffer};
        vkUpdateDescriptorSets(e->vulkan->device, 1, &write, 0, NULL);
    }
}

baseline create_baseline(engine *e, const ibl_vulkan_texture *source,
                         const float roughness[BASELINE_LEVELS])
{
    baseline b = {0};
    const ibl_grid grid = ibl_grid_of_size(IBL_LAYOUT_CUBE, source->width / 2);
    assert_ok(e->cpu,
              ibl_gpu_texture_create(e->cpu, e->vulkan, &grid, BASELINE_LEVELS, FORMAT, &b.result));
    create_layouts(e->vulkan->device, &b);
    create_pipelines(e->vulkan->device, &b);
    for (uint32_t l = 0; l < BASELINE_LEVELS; l++)
        prepare_level(e, source, roughness[l], l, &b);
    run_commands(e);
    return b;
}

void destroy_baseline(engine *e, baseline *b)
{
    VkDevice device = e->vulkan->device;
    for (uint32_t v = 0; v < BASELINE_VARIANTS; v++)
        vkDestroyPipeline(device, b->pipelines[v], NULL);
    for (uint32_t l = 0; l < BASELINE_LEVELS; l++) {
        vkDestroyImageView(device, b->views[l], NULL);
        ibl_gpu_buffer_free(e->vulkan, &b->tables[l]);
    }
    vkDestroyPipelineLayout(device, b->layout, NULL);
    vkDestroyDescriptorPool(device, b->pool, NULL);
    vkDestroyDescriptorSetLayout(device, b->set_layout, NULL);
    ibl_vulkan_texture_free(e->vulkan, &b->result);
}

void record_baseline(engine *e, void *data)
{
    const baseline *b = data;
    VkCommandBuffer commands = e->queue.commands;
    ibl_gpu_change_layout(e->vulkan, commands, b->result.image, VK_IMAGE_LAYOUT_UNDEFINED,
                          VK_IMAGE_LAYOUT_GENERAL);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, b->pipelines[b->variant]);
    for (uint32_t l = 0; l < BASELINE_LEVELS; l++) {
        const baseline_level *level = &b->levels[l];
        vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, b->layout, 0, 1,
                                &b->sets[l], 0, NULL);
        vkCmdPushConstants(commands, b->layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof *level,
                           level);
        vkCmdDispatch(commands, IBL_DIV_UP(level->size, 8), IBL_DIV_UP(level->size, 4), 6);
    }
    ibl_gpu_change_layout(e->vulkan, commands, b->result.image, VK_IMAGE_LAYOUT_GENERAL,
                          IBL_GPU_READABLE);
}
