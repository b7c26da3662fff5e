/* OpenEXR headers, and the files whose pixels we decode ourselves. */
#include "format/container.h"
#include "format/exr_codec.h"
#include "fuzz/fuzz.h"

static bool read_bytes(const void *data, uint64_t offset, size_t size, void *destination)
{
    memcpy(destination, (const uint8_t *)data + offset, size);
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    ibl_exr_header header;
    char cause[IBL_EXR_CAUSE_SIZE];
    if (ibl_exr_describe(&(ibl_exr_source){read_bytes, data, size}, &header, cause) != IBL_OK ||
        header.lines.rows == 0)
        return 0;
    return fuzz_image_file(data, size, IBL_EXR_MAGIC);
}
