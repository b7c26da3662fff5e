#include "headless.h"

#include <stdio.h>
#include <stdlib.h>

void check_vulkan(VkResult result)
{
    if (result >= VK_SUCCESS)
        return;
    (void)fprintf(stderr, "Vulkan error %d\n", result);
    exit(1);
}

void check_iblkit(const headless *gpu, ibl_status status)
{
    if (status == IBL_OK)
        return;
    (void)fprintf(stderr, "%s\n",
                  gpu->context ? ibl_context_message(gpu->context) : "out of memory");
    exit(1);
}

/* The first device, and its first queue that can both draw and compute. */
static void create_device(headless *gpu)
{
    const VkInstanceCreateInfo instance = {
        .sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
        .pApplicationInfo = &(VkApplicationInfo){.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                                 .apiVersion = VK_API_VERSION_1_1}};
    check_vulkan(vkCreateInstance(&instance, NULL, &gpu->instance));
    uint32_t count = 1;
    check_vulkan(vkEnumeratePhysicalDevices(gpu->instance, &count, &gpu->physical_device));
    check_vulkan(count > 0 ? VK_SUCCESS : VK_ERROR_INCOMPATIBLE_DRIVER);

    const VkQueueFlags wanted = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT;
    VkQueueFamilyProperties families[16];
    count = 16;
    vkGetPhysicalDeviceQueueFamilyProperties(gpu->physical_device, &count, families);
    while (gpu->queue_family < count && (families[gpu->queue_family].queueFlags & wanted) != wanted)
        gpu->queue_family++;
    check_vulkan(gpu->queue_family < count ? VK_SUCCESS : VK_ERROR_FEATURE_NOT_PRESENT);

    const VkDeviceQueueCreateInfo queue = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                           .queueFamilyIndex = gpu->queue_family,
                                           .queueCount = 1,
                                           .pQueuePriorities = &(float){1}};
    const VkDeviceCreateInfo device = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                       .queueCreateInfoCount = 1,
                                       .pQueueCreateInfos = &queue};
    check_vulkan(vkCreateDevice(gpu->physical_device, &device, NULL, &gpu->device));
    vkGetDeviceQueue(gpu->device, gpu->queue_family, 0, &gpu->queue);
}

headless headless_open(void)
{
    headless gpu = {0};
    create_device(&gpu);
    const VkCommandPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                          .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
                                          .queueFamilyIndex = gpu.queue_family};
    check_vulkan(vkCreateCommandPool(gpu.device, &pool, NULL, &gpu.pool));
    const VkCommandBufferAllocateInfo commands = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
        .commandPool = gpu.pool,
        .commandBufferCount = 1};
    check_vulkan(vkAllocateCommandBuffers(gpu.device, &commands, &gpu.commands));

    const ibl_vulkan_options handles = {.get_instance_proc_addr = vkGetInstanceProcAddr,
                                        .instance = gpu.instance,
                                        .physical_device = gpu.physical_device,
                                        .device = gpu.device};
    check_iblkit(&gpu, ibl_context_create(NULL, &gpu.context));
    check_iblkit(&gpu, ibl_vulkan_create(gpu.context, &handles, &gpu.vulkan));
    return gpu;
}

void headless_close(headless *gpu)
{
    ibl_vulkan_destroy(gpu->context, gpu->vulkan);
    ibl_context_destroy(gpu->context);
    vkDestroyCommandPool(gpu->device, gpu->pool, NULL);
    vkDestroyDevice(gpu->device, NULL);
    vkDestroyInstance(gpu->instance, NULL);
}

void headless_begin_frame(const headless *gpu)
{
    const VkCommandBufferBeginInfo info = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    check_vulkan(vkBeginCommandBuffer(gpu->commands, &info));
}

void headless_end_frame(const headless *gpu)
{
    const VkMemoryBarrier to_host = {.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                                     .srcAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
                                     .dstAccessMask = VK_ACCESS_HOST_READ_BIT};
    vkCmdPipelineBarrier(gpu->commands, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_HOST_BIT,
                         0, 1, &to_host, 0, NULL, 0, NULL);
    check_vulkan(vkEndCommandBuffer(gpu->commands));
    const VkSubmitInfo frame = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                                .commandBufferCount = 1,
                                .pCommandBuffers = &gpu->commands};
    check_vulkan(vkQueueSubmit(gpu->queue, 1, &frame, VK_NULL_HANDLE));
    check_vulkan(vkQueueWaitIdle(gpu->queue));
}

VkDeviceMemory headless_allocate(const headless *gpu, VkMemoryRequirements needs,
                                 VkMemoryPropertyFlags flags)
{
    VkPhysicalDeviceMemoryProperties properties;
    vkGetPhysicalDeviceMemoryProperties(gpu->physical_device, &properties);
    VkMemoryAllocateInfo info = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                 .allocationSize = needs.size};
    while (!(needs.memoryTypeBits >> info.memoryTypeIndex & 1) ||
           (properties.memoryTypes[info.memoryTypeIndex].propertyFlags & flags) != flags)
        info.memoryTypeIndex++;
    VkDeviceMemory memory;
    check_vulkan(vkAllocateMemory(gpu->device, &info, NULL, &memory));
    return memory;
}

mapped_buffer mapped_buffer_create(const headless *gpu, VkDeviceSize size, VkBufferUsageFlags usage)
{
    const VkBufferCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = size, .usage = usage};
    mapped_buffer buffer;
    VkMemoryRequirements needs;
    check_vulkan(vkCreateBuffer(gpu->device, &info, NULL, &buffer.handle));
    vkGetBufferMemoryRequirements(gpu->device, buffer.handle, &needs);
    buffer.memory = headless_allocate(
        gpu, needs, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
    check_vulkan(vkBindBufferMemory(gpu->device, buffer.handle, buffer.memory, 0));
    check_vulkan(vkMapMemory(gpu->device, buffer.memory, 0, size, 0, &buffer.bytes));
    return buffer;
}

void mapped_buffer_destroy(const headless *gpu, mapped_buffer *buffer)
{
    vkDestroyBuffer(gpu->device, buffer->handle, NULL);
    vkFreeMemory(gpu->device, buffer->memory, NULL);
}

ibl_vulkan_texture headless_upload(const headless *gpu, const ibl_texture *texture)
{
    ibl_vulkan_texture uploaded;
    check_iblkit(gpu, ibl_vulkan_upload(gpu->context, gpu->vulkan, gpu->queue, gpu->queue_family,
                                        texture, &uploaded));
    return uploaded;
}
