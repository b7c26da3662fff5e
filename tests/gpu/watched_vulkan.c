#include "gpu/watched_vulkan.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

vulkan_watch watch;
static VkDebugUtilsMessengerEXT messenger;

static VkBool32 VKAPI_CALL complain(VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                                    VkDebugUtilsMessageTypeFlagsEXT type,
                                    const VkDebugUtilsMessengerCallbackDataEXT *message, void *user)
{
    (void)severity, (void)type, (void)user;
    (void)fprintf(stderr, "%s\n", message->pMessage);
    watch.complaints++;
    return VK_FALSE;
}

static VkResult VKAPI_CALL watched_vkCreateInstance(const VkInstanceCreateInfo *given,
                                                    const VkAllocationCallbacks *allocator,
                                                    VkInstance *instance)
{
    VkInstanceCreateInfo info = *given;
    info.pNext = &(VkValidationFeaturesEXT){
        .sType = VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT,
        .enabledValidationFeatureCount = 1,
        .pEnabledValidationFeatures = &(VkValidationFeatureEnableEXT){
            VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT}};
    info.enabledLayerCount = 1;
    info.ppEnabledLayerNames = (const char *[]){"VK_LAYER_KHRONOS_validation"};
    info.enabledExtensionCount = 2;
    info.ppEnabledExtensionNames = (const char *[]){VK_EXT_DEBUG_UTILS_EXTENSION_NAME,
                                                    VK_EXT_VALIDATION_FEATURES_EXTENSION_NAME};
    const VkResult result = vkCreateInstance(&info, allocator, instance);
    if (result != VK_SUCCESS)
        return result;
    volkLoadInstance(*instance);
    const VkDebugUtilsMessengerCreateInfoEXT listener = {
        .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
        .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT |
                           VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
        .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT |
                       VK_DEBUG_UTILS_MESSAGE_TYPE_PERFORMANCE_BIT_EXT,
        .pfnUserCallback = complain};
    return vkCreateDebugUtilsMessengerEXT(*instance, &listener, NULL, &messenger);
}

static void VKAPI_CALL watched_vkDestroyInstance(VkInstance instance,
                                                 const VkAllocationCallbacks *allocator)
{
    vkDestroyDebugUtilsMessengerEXT(instance, messenger, NULL);
    vkDestroyInstance(instance, allocator);
}

static bool is_failing(void)
{
    return ++watch.calls == watch.failing_call;
}

#define WATCH_CREATION(name, Info, Handle)                                                         \
    static VkResult VKAPI_CALL watched_##name(VkDevice device, const Info *info,                   \
                                              const VkAllocationCallbacks *allocator,              \
                                              __typeof__(Handle) *handle)                          \
    {                                                                                              \
        memset(handle, 0x55, sizeof(uint64_t)); /* as a driver may, when it fails */               \
        return is_failing() ? watch.failure : name(device, info, allocator, handle);               \
    }

WATCH_CREATION(vkAllocateMemory, VkMemoryAllocateInfo, VkDeviceMemory)
WATCH_CREATION(vkCreateBuffer, VkBufferCreateInfo, VkBuffer)
WATCH_CREATION(vkCreateDescriptorPool, VkDescriptorPoolCreateInfo, VkDescriptorPool)
WATCH_CREATION(vkCreateCommandPool, VkCommandPoolCreateInfo, VkCommandPool)
WATCH_CREATION(vkCreateEvent, VkEventCreateInfo, VkEvent)
WATCH_CREATION(vkCreateFence, VkFenceCreateInfo, VkFence)
WATCH_CREATION(vkCreateImage, VkImageCreateInfo, VkImage)
WATCH_CREATION(vkCreateImageView, VkImageViewCreateInfo, VkImageView)
WATCH_CREATION(vkCreateSampler, VkSamplerCreateInfo, VkSampler)

static VkResult VKAPI_CALL watched_vkQueueSubmit(VkQueue queue, uint32_t count,
                                                 const VkSubmitInfo *submissions, VkFence fence)
{
    watch.submissions++;
    return is_failing() ? watch.failure : vkQueueSubmit(queue, count, submissions, fence);
}

static VkResult VKAPI_CALL watched_vkWaitForFences(VkDevice device, uint32_t count,
                                                   const VkFence *fences, VkBool32 all,
                                                   uint64_t timeout)
{
    const VkResult result = vkWaitForFences(device, count, fences, all, timeout);
    return is_failing() ? watch.failure : result;
}

static PFN_vkVoidFunction find_watched(const char *name, PFN_vkVoidFunction otherwise);

static PFN_vkVoidFunction VKAPI_CALL watched_vkGetDeviceProcAddr(VkDevice device, const char *name)
{
    return find_watched(name, vkGetDeviceProcAddr(device, name));
}

static PFN_vkVoidFunction find_watched(const char *name, PFN_vkVoidFunction otherwise)
{
#define WATCHED(function)                                                                          \
    {                                                                                              \
#function, (PFN_vkVoidFunction)watched_##function                                          \
    }
    static const struct {
        const char *name;
        PFN_vkVoidFunction function;
    } watched[] = {
        WATCHED(vkAllocateMemory), WATCHED(vkCreateBuffer),    WATCHED(vkCreateCommandPool),
        WATCHED(vkCreateEvent),    WATCHED(vkCreateFence),     WATCHED(vkCreateDescriptorPool),
        WATCHED(vkCreateImage),    WATCHED(vkCreateImageView), WATCHED(vkCreateInstance),
        WATCHED(vkCreateSampler),  WATCHED(vkDestroyInstance), WATCHED(vkGetDeviceProcAddr),
        WATCHED(vkQueueSubmit),    WATCHED(vkWaitForFences)};
    for (size_t i = 0; i < sizeof watched / sizeof *watched; i++)
        if (strcmp(name, watched[i].name) == 0)
            return watched[i].function;
    return otherwise;
}

PFN_vkVoidFunction VKAPI_CALL watched_proc_addr(VkInstance instance, const char *name)
{
    return find_watched(name, vkGetInstanceProcAddr(instance, name));
}
