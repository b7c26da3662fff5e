#include "base/context.h"

#include "base/pool.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static ibl_simd widest_simd(void)
{
#ifdef IBL_X86_KERNELS
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma"))
        return IBL_SIMD_BASELINE;
    /* VBMI2 leaves out the first AVX-512 processors, which slow their clock to run it. */
    if (__builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw") &&
        __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vbmi2"))
        return IBL_SIMD_AVX512;
    return IBL_SIMD_AVX2;
#else
    return IBL_SIMD_BASELINE;
#endif
}

ibl_status ibl_context_create(const ibl_context_options *options, ibl_context **context)
{
    *context = NULL;
    ibl_context_options resolved = options ? *options : (ibl_context_options){0};
    if (resolved.threads > IBL_MAX_THREADS || (unsigned)resolved.device > IBL_DEVICE_GPU ||
        (unsigned)resolved.simd > IBL_SIMD_AVX512 ||
        !resolved.allocator.allocate != !resolved.allocator.release)
        return IBL_ERROR_ARGUMENT;
    if (!resolved.allocator.allocate)
        resolved.allocator = (ibl_allocator){ibl_system_allocate, ibl_system_release, NULL};
    if (resolved.threads == 0)
        resolved.threads = ibl_processor_count();
    const ibl_simd widest = widest_simd();
    if (resolved.simd == IBL_SIMD_BEST || resolved.simd > widest)
        resolved.simd = widest;

    ibl_context *created = resolved.allocator.allocate(resolved.allocator.user, sizeof *created);
    if (!created)
        return IBL_ERROR_MEMORY;
    *created = (ibl_context){.options = resolved, .message_taken = ATOMIC_FLAG_INIT};
    *context = created;
    return IBL_OK;
}

void ibl_context_destroy(ibl_context *context)
{
    if (!context)
        return;
    if (context->gpu)
        context->close_gpu(context);
    ibl_pool_stop(context);
    ibl_free(context, context);
}

const char *ibl_context_message(const ibl_context *context)
{
    return context->message;
}

uint32_t ibl_context_threads(const ibl_context *context)
{
    return context->options.threads;
}

const char *ibl_version(void)
{
    return IBL_VERSION_TEXT;
}

void ibl_set_message(ibl_context *context, const char *format, ...)
{
    if (context->in_parallel && atomic_flag_test_and_set(&context->message_taken))
        return;
    char text[IBL_MESSAGE_SIZE]; /* an argument may be the current message */
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    /* Messages quote files' own text, which must not break the line or steer a terminal. */
    for (char *c = text; *c; c++)
        if ((unsigned char)*c < ' ' || *c == 0x7f)
            *c = '?';
    memcpy(context->message, text, strlen(text) + 1);
}

ibl_status ibl_name_failure(ibl_context *context, ibl_status status, const char *place)
{
    if (status == IBL_OK || !place || context->in_parallel)
        return status;
    /* A long path gives up its start, so that the cause always fits. */
    const size_t length = strlen(place), room = IBL_MESSAGE_SIZE / 2;
    const bool cut = length > room;
    return ibl_fail(context, status, "%s%s: %s", cut ? "..." : "",
                    cut ? place + length - room : place, context->message);
}
