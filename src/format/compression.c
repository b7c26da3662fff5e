#include "format/compression.h"

#include <libdeflate.h>
#include <zstd.h>
#include <zstd_errors.h>

/* Level 3 makes a cube about 2% smaller in twice the time. */
#define ZSTD_LEVEL 1

static ibl_status zstd_failure(ibl_context *context, size_t result)
{
    if (ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation)
        return ibl_fail(context, IBL_ERROR_MEMORY, "out of memory in zstd");
    return ibl_fail(context, IBL_ERROR_MALFORMED, "the zstd data is damaged: %s",
                    ZSTD_isError(result) ? ZSTD_getErrorName(result) : "it is too short");
}

ibl_status ibl_zstd_compress(ibl_context *context, ibl_span source, uint8_t *destination,
                             size_t *size)
{
    *size = ZSTD_compress(destination, IBL_ZSTD_BOUND(source.size), source.data, source.size,
                          ZSTD_LEVEL);
    return ZSTD_isError(*size) ? zstd_failure(context, *size) : IBL_OK;
}

ibl_status ibl_zstd_decompress(ibl_context *context, ibl_span source, void *destination,
                               size_t size)
{
    const size_t result = ZSTD_decompress(destination, size, source.data, source.size);
    return result == size ? IBL_OK : zstd_failure(context, result);
}

ibl_status ibl_zlib_decompress(ibl_context *context, ibl_span source, void *destination,
                               size_t size)
{
    struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
    if (!inflater)
        return ibl_fail(context, IBL_ERROR_MEMORY, "out of memory in libdeflate");
    const enum libdeflate_result result =
        libdeflate_zlib_decompress(inflater, source.data, source.size, destination, size, NULL);
    libdeflate_free_decompressor(inflater);
    if (result != LIBDEFLATE_SUCCESS)
        return ibl_fail(context, IBL_ERROR_MALFORMED, "the zlib data is damaged");
    return IBL_OK;
}
