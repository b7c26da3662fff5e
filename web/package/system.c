/* What libc would otherwise import from the host. The module has no files, so no descriptor is
 * valid. */
#include <errno.h>
#include <unistd.h>

void emscripten_notify_memory_growth(size_t memory_index);

void emscripten_notify_memory_growth(size_t memory_index)
{
    (void)memory_index;
}

ssize_t pread(int descriptor, void *destination, size_t size, off_t offset)
{
    (void)descriptor, (void)destination, (void)size, (void)offset;
    errno = EBADF;
    return -1;
}

int close(int descriptor)
{
    (void)descriptor;
    errno = EBADF;
    return -1;
}
