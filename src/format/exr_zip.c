/* OpenEXR's ZIP: zlib over the differences of bytes. */
#include "format/compression.h"
#include "format/exr_lines.h"

typedef uint8_t byte16 __attribute__((vector_size(16)));
typedef uint16_t pair8 __attribute__((vector_size(16)));
typedef uint64_t long2 __attribute__((vector_size(16)));

/* Moves each byte up by `count` places, with zeros behind it. */
#define SHIFTED(bytes, count)                                                                      \
    __builtin_shufflevector((byte16){0}, bytes, 16 - (count), 17 - (count), 18 - (count),          \
                            19 - (count), 20 - (count), 21 - (count), 22 - (count), 23 - (count),  \
                            24 - (count), 25 - (count), 26 - (count), 27 - (count), 28 - (count),  \
                            29 - (count), 30 - (count), 31 - (count))

/* The even bytes are stored before the odd ones, and each byte after the first as its difference
 * from the one before, plus 128. Both halves are added up side by side, as they are interleaved. */
static void add_up(const uint8_t *restrict even, size_t half, uint8_t *restrict out)
{
    const uint8_t *odd = even + half;
    uint8_t sums[2] = {128, 128};
    for (size_t i = 0; i < half; i++)
        sums[1] += even[i] ^ 128;
    pair8 before = (pair8){0} + (uint16_t)(sums[0] | sums[1] << 8);
    size_t i = 0;
    for (; i + 8 <= half; i += 8) {
        uint64_t words[2];
        memcpy(&words[0], even + i, 8);
        memcpy(&words[1], odd + i, 8);
        byte16 bytes =
            128 ^ __builtin_shufflevector((byte16)(long2){words[0]}, (byte16)(long2){words[1]}, 0,
                                          16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
        bytes += SHIFTED(bytes, 2);
        bytes += SHIFTED(bytes, 4);
        bytes += SHIFTED(bytes, 8);
        const pair8 totals = (pair8)(bytes + (byte16)before);
        memcpy(out + 2 * i, &totals, sizeof totals);
        before = __builtin_shufflevector(totals, totals, 7, 7, 7, 7, 7, 7, 7, 7);
    }
    memcpy(sums, &before, sizeof sums);
    for (; i < half; i++) {
        out[2 * i] = sums[0] += even[i] ^ 128;
        out[2 * i + 1] = sums[1] += odd[i] ^ 128;
    }
}

ibl_status ibl_exr_undo_zip(ibl_context *context, const ibl_exr_header *header, size_t row_count,
                            size_t stored, uint8_t *bytes)
{
    const size_t size = row_count * header->lines.row_bytes;
    IBL_TRY(ibl_zlib_decompress(context, (ibl_span){bytes, stored}, bytes + size, size));
    add_up(bytes + size, size / 2, bytes);
    return IBL_OK;
}
