/* The inside of a context: errors and memory. */
#ifndef IBL_BASE_CONTEXT_H
#define IBL_BASE_CONTEXT_H

#include "iblkit/context.h"

#include <stdatomic.h>

/* Exported for libiblkit-scene and the command alone; not part of the API. */
#define IBL_INTERNAL IBL_API

#define IBL_MESSAGE_SIZE 1024
#define IBL_ALIGNMENT 64
#define IBL_HUGE_PAGE ((size_t)2 << 20)
#define IBL_SMALL_PAGE_BYTES ((size_t)28 << 20) /* large blocks past this total get huge pages */
#define IBL_PI 3.14159265358979323846

#define IBL_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define IBL_MIN(a, b) ((a) < (b) ? (a) : (b))
#define IBL_MAX(a, b) ((a) > (b) ? (a) : (b))
#define IBL_DIV_UP(a, b) (((a) + (b)-1) / (b))
#define IBL_ROUND_UP(a, b) (IBL_DIV_UP(a, b) * (b))

/* Returns from the calling function unless `call` succeeds. */
#define IBL_TRY(call)                                                                              \
    do {                                                                                           \
        const ibl_status tried = (call);                                                           \
        if (tried != IBL_OK)                                                                       \
            return tried;                                                                          \
    } while (0)

struct ibl_context {
    ibl_context_options options; /* with every default resolved */
    struct ibl_pool *pool;       /* started by the first parallel loop that needs it */
    struct ibl_gpu_session *gpu; /* opened by the first call that needs it, which sets close_gpu */
    void (*close_gpu)(ibl_context *context);
    atomic_size_t large_bytes; /* allocated so far in large blocks */
    bool in_parallel;
    atomic_flag message_taken; /* within a parallel loop, the first failure keeps its message */
    char message[IBL_MESSAGE_SIZE];
};

IBL_INTERNAL void ibl_set_message(ibl_context *context, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Records the cause and yields `status`. Safe inside parallel tasks. */
#define ibl_fail(context, status, ...) (ibl_set_message(context, __VA_ARGS__), (ibl_status)(status))

/* Puts "PLACE: " before the message unless `status` is IBL_OK, and returns `status`. Readers state
 * only the cause; whoever knows the file's name adds it. Does nothing inside parallel tasks. */
IBL_INTERNAL ibl_status ibl_name_failure(ibl_context *context, ibl_status status,
                                         const char *place);

/* count * size bytes, aligned to IBL_ALIGNMENT. On overflow or exhaustion these set the message and
 * return NULL; the caller returns IBL_ERROR_MEMORY. Safe inside parallel tasks. */
IBL_INTERNAL void *ibl_alloc(ibl_context *context, size_t count, size_t size);
IBL_INTERNAL void *ibl_alloc_zeroed(ibl_context *context, size_t count, size_t size);
IBL_INTERNAL char *ibl_copy_string(ibl_context *context, const char *text);
IBL_INTERNAL void ibl_free(ibl_context *context, void *block);

/* Returns `block`, or its replacement, with room for `needed` items; capacity at least doubles. On
 * failure returns NULL and leaves `block` as it was. */
IBL_INTERNAL void *ibl_grow(ibl_context *context, void *block, size_t *capacity, size_t needed,
                            size_t size);

/* The default allocator. */
void *ibl_system_allocate(void *user, size_t size);
void ibl_system_release(void *user, void *block);

#endif
