#include "base/context.h"

#include <stdlib.h>
#include <string.h>

#ifdef __linux__
#include <sys/mman.h>
#endif

void *ibl_system_allocate(void *user, size_t size)
{
    (void)user;
#ifdef _WIN32
    return _aligned_malloc(size, IBL_ALIGNMENT);
#else
    return aligned_alloc(IBL_ALIGNMENT, IBL_ROUND_UP(size, IBL_ALIGNMENT));
#endif
}

void ibl_system_release(void *user, void *block)
{
    (void)user;
#ifdef _WIN32
    _aligned_free(block);
#else
    free(block);
#endif
}

/* Huge pages fault four times faster, until a virtual machine has handed them back to its host:
 * then they triple the time of a small bake. So only a context that has done much work asks for
 * them. */
static void *allocate(ibl_context *context, size_t size)
{
    const ibl_allocator *allocator = &context->options.allocator;
#ifdef MADV_HUGEPAGE
    if (allocator->allocate == ibl_system_allocate && size >= IBL_HUGE_PAGE / 2 &&
        atomic_fetch_add(&context->large_bytes, size) + size > IBL_SMALL_PAGE_BYTES) {
        const size_t whole_pages = IBL_ROUND_UP(size, IBL_HUGE_PAGE);
        void *block = aligned_alloc(IBL_HUGE_PAGE, whole_pages);
        if (block)
            (void)madvise(block, whole_pages, MADV_HUGEPAGE);
        return block;
    }
#endif
    return allocator->allocate(allocator->user, size);
}

void *ibl_alloc(ibl_context *context, size_t count, size_t size)
{
    size_t bytes = 0;
    void *block = NULL;
    if (!__builtin_mul_overflow(count, size, &bytes) && bytes <= PTRDIFF_MAX - IBL_HUGE_PAGE)
        block = allocate(context, IBL_MAX(bytes, 1));
    if (!block)
        ibl_set_message(context, "out of memory: could not allocate %.0f bytes",
                        (double)count * (double)size);
    return block;
}

void *ibl_alloc_zeroed(ibl_context *context, size_t count, size_t size)
{
    void *block = ibl_alloc(context, count, size);
    return block ? memset(block, 0, count * size) : NULL;
}

char *ibl_copy_string(ibl_context *context, const char *text)
{
    const size_t size = strlen(text) + 1;
    char *copy = ibl_alloc(context, size, 1);
    return copy ? memcpy(copy, text, size) : NULL;
}

void ibl_free(ibl_context *context, void *block)
{
    if (block)
        context->options.allocator.release(context->options.allocator.user, block);
}

void *ibl_grow(ibl_context *context, void *block, size_t *capacity, size_t needed, size_t size)
{
    if (block && needed <= *capacity)
        return block;
    const size_t larger = IBL_MAX(needed, *capacity * 2);
    void *grown = ibl_alloc(context, larger, size);
    if (!grown)
        return NULL;
    if (block)
        memcpy(grown, block, *capacity * size);
    ibl_free(context, block);
    *capacity = larger;
    return grown;
}

void ibl_buffer_free(ibl_context *context, ibl_buffer *buffer)
{
    ibl_free(context, buffer->data);
    *buffer = (ibl_buffer){0};
}
