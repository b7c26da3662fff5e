/* Stands in for what the module has no use for. */
#include "format/container.h"

#include <errno.h>
#include <unistd.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"

/* The readers of GPU containers would take a tenth of the size. The linker sends their calls here.
 */

static ibl_status refuse(ibl_context *context, ibl_image *image)
{
    return ibl_fail(context, IBL_ERROR_UNSUPPORTED, "the package reads only Radiance .hdr files");
}

__attribute__((alias("refuse"))) ibl_container_reader __wrap_ibl_read_dds, __wrap_ibl_read_ktx1,
    __wrap_ibl_read_ktx2;

/* libc would import these from the host. There are no files, so no descriptor is valid. */

void emscripten_notify_memory_growth(size_t memory_index)
{
}

ssize_t pread(int descriptor, void *destination, size_t size, off_t offset)
{
    errno = EBADF;
    return -1;
}

int close(int descriptor)
{
    errno = EBADF;
    return -1;
}
