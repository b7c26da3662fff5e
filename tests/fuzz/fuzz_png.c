/* PNG, with its CRCs put right so that changes reach the decoder. */
#include "format/container.h"
#include "fuzz/fuzz.h"

#include <libdeflate.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    uint8_t *copy = size > IBL_MAGIC_SIZE(IBL_PNG_MAGIC) ? malloc(size) : NULL;
    if (!copy)
        return 0;
    ibl_reader reader = {{memcpy(copy, data, size), size},
                         .position = IBL_MAGIC_SIZE(IBL_PNG_MAGIC)};
    while (!reader.overrun) {
        const ibl_span chunk =
            ibl_read_span(&reader, 4 + (uint64_t)__builtin_bswap32(ibl_read_u32(&reader)));
        if (ibl_read_span(&reader, 4).data && !reader.overrun)
            (void)ibl_put_u32(copy + reader.position - 4,
                              __builtin_bswap32(libdeflate_crc32(0, chunk.data, chunk.size)));
    }
    const int result = fuzz_image_file(copy, size, IBL_PNG_MAGIC);
    free(copy);
    return result;
}
