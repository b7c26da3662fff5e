#include "gpu/session.h"

#include "gpu/resources.h"

#ifdef _WIN32
#include <windows.h>
#define OPEN_LOADER() LoadLibraryA("vulkan-1.dll")
#define FIND_SYMBOL GetProcAddress
#else
#include <dlfcn.h>
#define OPEN_LOADER() dlopen("libvulkan.so.1", RTLD_NOW | RTLD_LOCAL)
#define FIND_SYMBOL dlsym
#endif

#define MAX_DEVICES 32
#define MAX_QUEUE_FAMILIES 16

/* About 10^10 instructions: some 30 ms on a weak integrated GPU, where watchdogs allow 2 s. */
#define SUBMISSION_COST (1u << 28)

ibl_status ibl_gpu_find_loader(ibl_context *context, PFN_vkGetInstanceProcAddr *loader)
{
    void *library = OPEN_LOADER();
    *loader =
        library ? (PFN_vkGetInstanceProcAddr)FIND_SYMBOL(library, "vkGetInstanceProcAddr") : NULL;
    if (!*loader)
        return ibl_fail(context, IBL_ERROR_DEVICE, "no usable GPU: Vulkan is not installed");
    return IBL_OK;
}

static ibl_status create_instance(ibl_context *context, ibl_vulkan_options *handles)
{
    VkInstanceCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
        .pApplicationInfo = &(VkApplicationInfo){.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                                 .pEngineName = "iblkit",
                                                 .apiVersion = VK_API_VERSION_1_1}};
    VkInstance instance;
    const VkResult result =
        IBL_INSTANCE_FUNCTION(handles, vkCreateInstance)(&info, NULL, &instance);
    if (result == VK_SUCCESS)
        handles->instance = instance;
    if (result == VK_ERROR_INCOMPATIBLE_DRIVER)
        return ibl_fail(context, IBL_ERROR_DEVICE, "no usable GPU: found no Vulkan 1.1 driver");
    return ibl_gpu_check(context, result, "start Vulkan");
}

static bool find_queue_family(ibl_gpu_session *session)
{
    VkQueueFamilyProperties families[MAX_QUEUE_FAMILIES];
    uint32_t count = MAX_QUEUE_FAMILIES;
    IBL_INSTANCE_FUNCTION(&session->handles, vkGetPhysicalDeviceQueueFamilyProperties)
    (session->handles.physical_device, &count, families);
    for (session->queue_family = 0; session->queue_family < count; session->queue_family++)
        if (families[session->queue_family].queueFlags & VK_QUEUE_COMPUTE_BIT)
            return true;
    return false;
}

static int rank_of(VkPhysicalDeviceType type)
{
    return type == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU ? 3
           : type == VK_PHYSICAL_DEVICE_TYPE_CPU        ? 1
                                                        : 2;
}

static ibl_status choose_device(ibl_context *context, ibl_gpu_session *session)
{
    VkPhysicalDevice devices[MAX_DEVICES];
    uint32_t count = MAX_DEVICES;
    if (IBL_INSTANCE_FUNCTION(&session->handles, vkEnumeratePhysicalDevices)(
            session->handles.instance, &count, devices) < VK_SUCCESS)
        count = 0;
    int best = 0;
    for (uint32_t i = 0; i < count; i++) {
        ibl_gpu_session candidate = *session;
        candidate.handles.physical_device = devices[i];
        if (ibl_gpu_is_capable(&candidate.handles, &candidate.properties) &&
            find_queue_family(&candidate) && rank_of(candidate.properties.deviceType) > best) {
            best = rank_of(candidate.properties.deviceType);
            *session = candidate;
        }
    }
    if (best == 0)
        return ibl_fail(context, IBL_ERROR_DEVICE,
                        "no usable GPU: found no device with " IBL_GPU_NEEDS);
    return IBL_OK;
}

static ibl_status start(ibl_context *context, ibl_gpu_session *session)
{
    ibl_vulkan_options *handles = &session->handles;
    IBL_TRY(create_instance(context, handles));
    IBL_TRY(choose_device(context, session));
    const VkDeviceQueueCreateInfo queue = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                           .queueFamilyIndex = session->queue_family,
                                           .queueCount = 1,
                                           .pQueuePriorities = &(float){0.5f}};
    const VkDeviceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                     .queueCreateInfoCount = 1,
                                     .pQueueCreateInfos = &queue};
    const PFN_vkCreateDevice create_device = IBL_INSTANCE_FUNCTION(handles, vkCreateDevice);
    VkDevice device;
    IBL_TRY(ibl_gpu_check(context, create_device(handles->physical_device, &info, NULL, &device),
                          "open the GPU"));
    handles->device = device;
    IBL_TRY(ibl_vulkan_create(context, handles, &session->vulkan));
    session->vulkan->vk.vkGetDeviceQueue(handles->device, session->queue_family, 0,
                                         &session->queue);
    return IBL_OK;
}

static void close_session(ibl_context *context)
{
    const ibl_vulkan_options *handles = &context->gpu->handles;
    ibl_vulkan_destroy(context, context->gpu->vulkan);
    if (handles->device)
        IBL_INSTANCE_FUNCTION(handles, vkDestroyDevice)(handles->device, NULL);
    if (handles->instance)
        IBL_INSTANCE_FUNCTION(handles, vkDestroyInstance)(handles->instance, NULL);
    ibl_free(context, context->gpu);
    context->gpu = NULL;
}

ibl_status ibl_gpu_session_open(ibl_context *context, PFN_vkGetInstanceProcAddr loader)
{
    context->gpu = ibl_alloc_zeroed(context, 1, sizeof *context->gpu);
    if (!context->gpu)
        return IBL_ERROR_MEMORY;
    context->close_gpu = close_session;
    context->gpu->handles.get_instance_proc_addr = loader;
    const ibl_status status = start(context, context->gpu);
    if (status != IBL_OK)
        close_session(context);
    return status;
}

ibl_status ibl_gpu_with_queue(ibl_context *context,
                              ibl_status (*work)(ibl_context *context, ibl_gpu_queue *queue,
                                                 void *data),
                              void *data)
{
    if (!context->gpu) {
        PFN_vkGetInstanceProcAddr loader;
        IBL_TRY(ibl_gpu_find_loader(context, &loader));
        IBL_TRY(ibl_gpu_session_open(context, loader));
    }
    const ibl_gpu_session *session = context->gpu;
    ibl_gpu_queue queue;
    ibl_status status =
        ibl_gpu_queue_open(context, session->vulkan, session->queue, session->queue_family, &queue);
    if (status == IBL_OK)
        status = work(context, &queue, data);
    ibl_gpu_queue_close(&queue);
    if (status == IBL_ERROR_DEVICE)
        close_session(context);
    return status;
}

ibl_status ibl_gpu_run_job(ibl_context *context, ibl_gpu_queue *queue, ibl_gpu_job *job)
{
    ibl_gpu_between_commands(job->vulkan, queue->commands);
    while (job->next_step < job->step_count) {
        ibl_gpu_job_record(job, queue->commands, job->step_count, SUBMISSION_COST);
        IBL_TRY(ibl_gpu_queue_run(context, queue));
    }
    ibl_gpu_job_clear(job);
    return IBL_OK;
}
