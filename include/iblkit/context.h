/* Status codes and the context that every other call takes. */
#ifndef IBLKIT_CONTEXT_H
#define IBLKIT_CONTEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#if defined(_WIN32) && defined(IBL_BUILDING_SHARED)
#define IBL_API __declspec(dllexport)
#elif defined(__GNUC__) && !defined(_WIN32)
#define IBL_API __attribute__((visibility("default")))
#else
#define IBL_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef enum ibl_status {
    IBL_OK = 0,
    IBL_ERROR_ARGUMENT,    /* the call itself is wrong */
    IBL_ERROR_IO,          /* a file cannot be opened, read or written */
    IBL_ERROR_MALFORMED,   /* the input is damaged, or is not what it has to be */
    IBL_ERROR_UNSUPPORTED, /* the input is valid, but uses something that we do not read */
    IBL_ERROR_LIMIT,       /* a size or count is over a limit in docs/limits.md */
    IBL_ERROR_MEMORY,
    IBL_ERROR_DEVICE, /* no usable GPU, or the GPU failed */
    IBL_CANCELLED,
    IBL_SUPERSEDED /* a later update of a live environment took this one's place */
} ibl_status;

typedef enum ibl_device { IBL_DEVICE_CPU = 0, IBL_DEVICE_GPU } ibl_device;

/* Results may differ in their last bits between instruction sets, never between thread counts. */
typedef enum ibl_simd {
    IBL_SIMD_BEST = 0,
    IBL_SIMD_BASELINE, /* SSE2, NEON or WebAssembly SIMD */
    IBL_SIMD_AVX2,
    IBL_SIMD_AVX512
} ibl_simd;

/* Both functions may be called from several threads at once. */
typedef struct ibl_allocator {
    void *(*allocate)(void *user, size_t size); /* aligned to 64 bytes; NULL on failure */
    void (*release)(void *user, void *block);
    void *user;
} ibl_allocator;

/* Replaces the built-in thread pool. `run` calls work(job, i) once for each i < count, in any order
 * and on any threads, and returns when all have returned. count never exceeds the context's
 * `threads`. The calls never wait for each other to start, so running them in turn is valid. */
typedef struct ibl_scheduler {
    void (*run)(void *user, void (*work)(void *job, uint32_t index), void *job, uint32_t count);
    void *user;
} ibl_scheduler;

/* `fraction` rises from 0 to 1 within each stage. Called from any worker, one call at a time.
 * Return false to cancel: the running call then returns IBL_CANCELLED and writes no file. */
typedef struct ibl_progress {
    bool (*report)(void *user, const char *stage, float fraction);
    void *user;
} ibl_progress;

#define IBL_MAX_THREADS 1024

/* Zero selects the default for every field. */
typedef struct ibl_context_options {
    uint32_t threads; /* default: the processors that this process may use */
    ibl_device device;
    ibl_simd simd; /* the widest instruction set to use, if the processor has it */
    ibl_allocator allocator;
    ibl_scheduler scheduler;
    ibl_progress progress;
} ibl_context_options;

/* Holds the threads, the allocator and the last error. One thread at a time may call into a
 * context; separate contexts are independent. Free an object with a context that has the allocator
 * that made it. */
typedef struct ibl_context ibl_context;

/* `options` may be NULL. */
IBL_API ibl_status ibl_context_create(const ibl_context_options *options, ibl_context **context);
IBL_API void ibl_context_destroy(ibl_context *context);

/* One line that names the file and the cause of the last failure. Valid until the next call. */
IBL_API const char *ibl_context_message(const ibl_context *context);

IBL_API uint32_t ibl_context_threads(const ibl_context *context);

/* "MAJOR.MINOR.PATCH" */
IBL_API const char *ibl_version(void);

/* Bytes that the library allocated for the caller. */
typedef struct ibl_buffer {
    uint8_t *data;
    size_t size;
} ibl_buffer;

IBL_API void ibl_buffer_free(ibl_context *context, ibl_buffer *buffer);

#ifdef __cplusplus
}
#endif

#endif
