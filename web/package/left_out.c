/* Stands in for what the module has no use for. */
#include "base/decimal.h"
#include "format/container.h"

#include <errno.h>
#include <string.h>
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

/* The only number read is a Radiance file's EXPOSURE, which the package does not report. strtod
 * would bring arithmetic in 128 bits. */
bool __wrap_ibl_parse_decimal(const char **text, const char *end, double *value)
{
    return false;
}

/* libm needs this, and 3 kB of the digits of pi, only for the sine of a million radians. */
int __wrap___rem_pio2_large(double *parts, double *rest, int exponent, int count, int precision)
{
    __builtin_trap();
}

/* libc would import these from the host. There are no files, so no descriptor is valid. */

void emscripten_notify_memory_growth(size_t memory_index)
{
}

ssize_t pread(int descriptor, void *destination, size_t size, off_t offset)
{
    errno = EBADF;
    return -1;
}

char *strerror(int number)
{
    return "there are no files";
}

int close(int descriptor)
{
    errno = EBADF;
    return -1;
}
