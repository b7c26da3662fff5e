#include "splat/exercise.h"

#include <libdeflate.h>
#include <stdlib.h>
#include <string.h>

/* Versions before 4 come plain and are gzipped here, so that mutations get past the checksum. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size < 5 || (memcmp(data, "NGSP", 4) != 0 && memcmp(data, "\x1f\x8b", 2) != 0))
        return 0;
    if (*data != 'N' || data[4] >= 4) {
        exercise_splats(data, size);
        return 0;
    }
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(0);
    const size_t room = libdeflate_gzip_compress_bound(compressor, size);
    uint8_t *gzipped = malloc(room);
    exercise_splats(gzipped, libdeflate_gzip_compress(compressor, data, size, gzipped, room));
    free(gzipped);
    libdeflate_free_compressor(compressor);
    return 0;
}
