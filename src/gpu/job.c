#include "gpu/job.h"

#include "gpu/resources.h"

static VkResult create_pool(ibl_gpu_job *job)
{
    VkDescriptorPoolSize sizes[IBL_GPU_BINDINGS];
    for (uint32_t i = 0; i < IBL_GPU_BINDINGS; i++)
        sizes[i] = (VkDescriptorPoolSize){ibl_gpu_descriptor_type(i), IBL_GPU_MAX_STEPS};
    const VkDescriptorPoolCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                             .maxSets = IBL_GPU_MAX_STEPS,
                                             .poolSizeCount = IBL_GPU_BINDINGS,
                                             .pPoolSizes = sizes};
    return IBL_GPU_CREATE(job->vulkan, vkCreateDescriptorPool, &info, &job->pool);
}

static VkResult allocate_set(ibl_gpu_job *job, VkDescriptorSet *set)
{
    const VkResult result = job->pool ? VK_SUCCESS : create_pool(job);
    if (result != VK_SUCCESS)
        return result;
    const VkDescriptorSetAllocateInfo info = {.sType =
                                                  VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                              .descriptorPool = job->pool,
                                              .descriptorSetCount = 1,
                                              .pSetLayouts = &job->vulkan->set_layout};
    return job->vulkan->vk.vkAllocateDescriptorSets(job->vulkan->device, &info, set);
}

static ibl_status write_set(ibl_context *context, const ibl_vulkan *vulkan, VkDescriptorSet set,
                            const ibl_gpu_bindings *bindings)
{
    VkWriteDescriptorSet writes[IBL_GPU_BINDINGS] = {
        [IBL_GPU_BINDING_SOURCE] = {.pImageInfo = &bindings->source},
        [IBL_GPU_BINDING_TREE] = {.pBufferInfo = &bindings->tree},
        [IBL_GPU_BINDING_SAMPLES] = {.pBufferInfo = &bindings->samples},
        [IBL_GPU_BINDING_BUFFER] = {.pBufferInfo = &bindings->buffer},
        [IBL_GPU_BINDING_IMAGE] = {.pImageInfo = &bindings->image}};
    for (uint32_t i = 0; i < IBL_GPU_BINDINGS; i++) {
        VkWriteDescriptorSet *write = &writes[i];
        if ((write->pImageInfo && !write->pImageInfo->imageView) ||
            (write->pBufferInfo && !write->pBufferInfo->buffer))
            continue;
        if (write->pBufferInfo && write->pBufferInfo->range > vulkan->limits.maxStorageBufferRange)
            return ibl_fail(context, IBL_ERROR_LIMIT,
                            "a level needs a buffer of %.0f MiB, over the GPU's limit of %u MiB",
                            (double)write->pBufferInfo->range / (1 << 20),
                            vulkan->limits.maxStorageBufferRange >> 20);
        write->sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET;
        write->dstSet = set;
        write->dstBinding = i;
        write->descriptorCount = 1;
        write->descriptorType = ibl_gpu_descriptor_type(i);
        vulkan->vk.vkUpdateDescriptorSets(vulkan->device, 1, write, 0, NULL);
    }
    return IBL_OK;
}

ibl_status ibl_gpu_job_add(ibl_context *context, ibl_gpu_job *job, const ibl_gpu_pass *pass,
                           const ibl_gpu_bindings *bindings)
{
    if (pass->group_count == 0)
        return IBL_OK;
    ibl_gpu_step *step = &job->steps[job->step_count++];
    step->pass = *pass;
    IBL_TRY(ibl_gpu_pipeline(context, job->vulkan, pass->program, &step->pipeline));
    IBL_TRY(ibl_gpu_check(context, allocate_set(job, &step->set), "create a descriptor set"));
    return write_set(context, job->vulkan, step->set, bindings);
}

void ibl_gpu_job_wait(ibl_gpu_job *job)
{
    job->steps[job->step_count].waits = job->step_count > 0;
}

ibl_status ibl_gpu_job_add_tree(ibl_context *context, ibl_gpu_job *job,
                                const ibl_gpu_tree_plan *tree, const ibl_gpu_bindings *bindings)
{
    for (size_t i = 0; i < IBL_COUNT(tree->passes); i++) {
        IBL_TRY(ibl_gpu_job_add(context, job, &tree->passes[i], bindings));
        ibl_gpu_job_wait(job);
    }
    return IBL_OK;
}

void ibl_gpu_job_clear(ibl_gpu_job *job)
{
    job->vulkan->vk.vkDestroyDescriptorPool(job->vulkan->device, job->pool, NULL);
    *job = (ibl_gpu_job){.vulkan = job->vulkan};
}

uint64_t ibl_gpu_job_cost(const ibl_gpu_job *job, uint32_t end_step)
{
    uint64_t cost = 0;
    for (uint32_t i = job->next_step; i < end_step; i++) {
        const ibl_gpu_pass *pass = &job->steps[i].pass;
        cost +=
            pass->group_cost * (pass->group_count - (i == job->next_step ? job->next_group : 0));
    }
    return cost;
}

static void dispatch(const ibl_vulkan *vulkan, VkCommandBuffer commands, const ibl_gpu_step *step,
                     uint32_t first_group, uint32_t group_count)
{
    const struct VolkDeviceTable *vk = &vulkan->vk;
    ibl_gpu_parameters parameters = step->pass.parameters;
    parameters.first_group = first_group;
    vk->vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, vulkan->pipeline_layout,
                                0, 1, &step->set, 0, NULL);
    vk->vkCmdPushConstants(commands, vulkan->pipeline_layout, VK_SHADER_STAGE_COMPUTE_BIT, 0,
                           sizeof parameters, &parameters);
    vk->vkCmdDispatch(commands, group_count, 1, 1);
}

void ibl_gpu_job_record(ibl_gpu_job *job, VkCommandBuffer commands, uint32_t end_step,
                        uint64_t budget)
{
    const ibl_vulkan *vulkan = job->vulkan;
    VkPipeline bound = VK_NULL_HANDLE;
    while (job->next_step < end_step && budget > 0) {
        const ibl_gpu_step *step = &job->steps[job->next_step];
        const ibl_gpu_pass *pass = &step->pass;
        if (step->waits && job->next_group == 0)
            ibl_gpu_between_kernels(vulkan, commands);
        if (bound != step->pipeline)
            vulkan->vk.vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, step->pipeline);
        bound = step->pipeline;
        const uint32_t left = IBL_MIN(pass->group_count - job->next_group,
                                      vulkan->limits.maxComputeWorkGroupCount[0]);
        const uint32_t groups = (uint32_t)IBL_MIN(left, (budget - 1) / pass->group_cost + 1);
        dispatch(vulkan, commands, step, job->next_group, groups);
        budget -= IBL_MIN(budget, groups * pass->group_cost);
        job->next_group = (job->next_group + groups) % pass->group_count;
        job->next_step += job->next_group == 0;
    }
}
