#include "heap.h"

#include <stdint.h>
#include <stdlib.h>

#if __GLIBC__ == 2 && __GLIBC_MINOR__ >= 33
#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#define SMALL_PAGE 4096
#define HUGE_PAGE (2 << 20)
#define HEAP_SIZE (64 << 20)
#define LARGEST_HEAP_BLOCK (32 << 20)

/* Touching fresh small pages is a tenth of a bake's work. So all threads share one heap of huge
 * pages, which keeps what is freed for the next step or the next file. */
void cli_prepare_heap(void)
{
    mallopt(M_ARENA_MAX, 1);
    mallopt(M_MMAP_THRESHOLD, LARGEST_HEAP_BLOCK);
    mallopt(M_TRIM_THRESHOLD, HEAP_SIZE);
    mallopt(M_TOP_PAD, HEAP_SIZE);
    /* A block that is never touched grows the heap, and fills it to just short of a huge page. */
    char *const end = sbrk(0);
    const size_t gap = HUGE_PAGE + -(uintptr_t)end % HUGE_PAGE;
    static void *volatile filler;
    filler = malloc(mallinfo2().keepcost + gap - SMALL_PAGE);
    if (filler)
        (void)madvise(end + gap, HEAP_SIZE - HUGE_PAGE, MADV_HUGEPAGE);
}
#else
void cli_prepare_heap(void)
{
}
#endif
