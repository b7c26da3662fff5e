#include "gpu/queue.h"

static VkResult begin_commands(const ibl_gpu_queue *queue)
{
    const VkCommandBufferBeginInfo info = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                           .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    return queue->vulkan->vk.vkBeginCommandBuffer(queue->commands, &info);
}

ibl_status ibl_gpu_queue_open(ibl_context *context, const ibl_vulkan *vulkan, VkQueue handle,
                              uint32_t family, ibl_gpu_queue *queue)
{
    const struct VolkDeviceTable *vk = &vulkan->vk;
    *queue = (ibl_gpu_queue){.vulkan = vulkan, .handle = handle};
    const VkCommandPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                          .queueFamilyIndex = family};
    const VkFenceCreateInfo fence = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    VkResult result = IBL_GPU_CREATE(vulkan, vkCreateCommandPool, &pool, &queue->pool);
    const VkCommandBufferAllocateInfo commands = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
        .commandPool = queue->pool,
        .commandBufferCount = 1};
    if (result == VK_SUCCESS)
        result = vk->vkAllocateCommandBuffers(vulkan->device, &commands, &queue->commands);
    if (result == VK_SUCCESS)
        result = IBL_GPU_CREATE(vulkan, vkCreateFence, &fence, &queue->fence);
    if (result == VK_SUCCESS)
        result = begin_commands(queue);
    return ibl_gpu_check(context, result, "create a command buffer");
}

void ibl_gpu_queue_close(ibl_gpu_queue *queue)
{
    const ibl_vulkan *vulkan = queue->vulkan;
    if (!vulkan)
        return;
    vulkan->vk.vkDestroyFence(vulkan->device, queue->fence, NULL);
    vulkan->vk.vkDestroyCommandPool(vulkan->device, queue->pool, NULL);
    *queue = (ibl_gpu_queue){0};
}

ibl_status ibl_gpu_queue_run(ibl_context *context, ibl_gpu_queue *queue)
{
    const struct VolkDeviceTable *vk = &queue->vulkan->vk;
    VkDevice device = queue->vulkan->device;
    const VkMemoryBarrier to_host = {.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                                     .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                                     .dstAccessMask = VK_ACCESS_HOST_READ_BIT};
    vk->vkCmdPipelineBarrier(queue->commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                             VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &to_host, 0, NULL, 0, NULL);
    const VkSubmitInfo submission = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                                     .commandBufferCount = 1,
                                     .pCommandBuffers = &queue->commands};
    VkResult result = vk->vkEndCommandBuffer(queue->commands);
    if (result == VK_SUCCESS)
        result = vk->vkQueueSubmit(queue->handle, 1, &submission, queue->fence);
    if (result == VK_SUCCESS) {
        result = vk->vkWaitForFences(device, 1, &queue->fence, VK_TRUE, UINT64_MAX);
        if (result != VK_SUCCESS) /* what the commands use is about to be freed */
            (void)vk->vkQueueWaitIdle(queue->handle);
    }
    if (result == VK_SUCCESS)
        result = vk->vkResetFences(device, 1, &queue->fence);
    if (result == VK_SUCCESS)
        result = vk->vkResetCommandPool(device, queue->pool, 0);
    if (result == VK_SUCCESS)
        result = begin_commands(queue);
    return ibl_gpu_check(context, result, "run commands");
}
