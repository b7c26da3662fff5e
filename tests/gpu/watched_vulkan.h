/* Vulkan with the validation layers on, and with calls that can be counted and made to fail. */
#ifndef TESTS_GPU_WATCHED_VULKAN_H
#define TESTS_GPU_WATCHED_VULKAN_H

#include <stdatomic.h>
#include <volk.h>

typedef struct vulkan_watch {
    atomic_long complaints; /* validation warnings and errors, each also printed */
    atomic_long calls;      /* that create, allocate, submit or wait */
    atomic_long submissions;
    atomic_long failing_call; /* the value of `calls` at which one fails; 0: none */
    VkResult failure;
} vulkan_watch;

extern vulkan_watch watch;

/* Stands in for the loader, for one instance at a time. Call volkInitialize first. */
PFN_vkVoidFunction VKAPI_CALL watched_proc_addr(VkInstance instance, const char *name);

#endif
