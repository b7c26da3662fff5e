#include "base/bytes.h"
#include "splat/exercise.h"

#include <libdeflate.h>
#include <stdlib.h>

#define DIRECTORY_ENTRY_SIZE 46

static uint32_t field_at(ibl_span zip, size_t offset, size_t size)
{
    uint32_t value = 0;
    ibl_span bytes;
    if (ibl_subspan(zip, offset, size, &bytes))
        memcpy(&value, bytes.data, size);
    return value;
}

/* So that mutations of stored entries get past their checksums. */
static void mend_checksums(uint8_t *bytes, size_t size)
{
    const ibl_span zip = {bytes, size};
    for (size_t entry = 0; entry + DIRECTORY_ENTRY_SIZE <= size; entry++) {
        if (bytes[entry] != 'P' || memcmp(bytes + entry, "PK\1\2", 4) != 0)
            continue;
        const size_t header = field_at(zip, entry + 42, 4);
        const size_t start =
            header + 30 + field_at(zip, header + 26, 2) + field_at(zip, header + 28, 2);
        ibl_span content;
        if (ibl_subspan(zip, start, field_at(zip, entry + 20, 4), &content))
            (void)ibl_put_u32(bytes + entry + 16, libdeflate_crc32(0, content.data, content.size));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size < 64 || memcmp(data, "PK\3\4", 4) != 0 || memmem(data, size, ".usd", 4))
        return 0;
    uint8_t *copy = memcpy(malloc(size), data, size);
    mend_checksums(copy, size);
    exercise_splats(copy, size);
    free(copy);
    return 0;
}
