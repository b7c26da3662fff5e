/* Linux lets one write() at a time into a file, but any number of threads into a map of it. */
#include "format/large_write.h"

#ifdef __linux__
#include <sys/mman.h>
#endif

#if defined(__linux__) && defined(MADV_POPULATE_WRITE)
#include "base/parallel.h"

#include <fcntl.h>
#include <string.h>

typedef struct mapped_file {
    uint8_t *map;
    const ibl_file *file;
} mapped_file;

bool ibl_reserve_file(int descriptor, size_t size)
{
    return fallocate(descriptor, 0, 0, (off_t)size) == 0;
}

static ibl_status copy_page(void *data, size_t index, uint32_t worker)
{
    (void)worker;
    const mapped_file *mapped = data;
    const size_t start = index * IBL_HUGE_PAGE;
    const size_t size = IBL_MIN(IBL_HUGE_PAGE, mapped->file->size - start);
    /* Where a store would get a signal, this gets an error. */
    if (madvise(mapped->map + start, size, MADV_POPULATE_WRITE) != 0)
        return IBL_ERROR_IO;
    memcpy(mapped->map + start, (const uint8_t *)mapped->file->bytes + start, size);
    return IBL_OK;
}

bool ibl_write_in_parallel(ibl_context *context, int descriptor, const ibl_file *file)
{
    if (!ibl_reserve_file(descriptor, file->size))
        return false;
    mapped_file mapped = {mmap(NULL, file->size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0),
                          file};
    if (mapped.map == MAP_FAILED)
        return false;
    (void)madvise(mapped.map, file->size, MADV_HUGEPAGE);
    const ibl_loop loop = {copy_page, &mapped, .count = IBL_DIV_UP(file->size, IBL_HUGE_PAGE)};
    const bool filled = ibl_run_loop(context, &loop) == IBL_OK;
    (void)munmap(mapped.map, file->size);
    return filled;
}
#else
bool ibl_reserve_file(int descriptor, size_t size)
{
    (void)descriptor;
    (void)size;
    return false;
}

bool ibl_write_in_parallel(ibl_context *context, int descriptor, const ibl_file *file)
{
    (void)context;
    return ibl_reserve_file(descriptor, file->size);
}
#endif
