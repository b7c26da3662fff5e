/* OpenEXR's ZIP: zlib over the differences of bytes. */
#include "format/compression.h"
#include "format/exr_lines.h"

typedef uint8_t byte16 __attribute__((vector_size(16)));

/* Moves each byte up by `count` places, with zeros behind it. */
#define SHIFTED(bytes, count)                                                                      \
    __builtin_shufflevector((byte16){0}, bytes, 16 - (count), 17 - (count), 18 - (count),          \
                            19 - (count), 20 - (count), 21 - (count), 22 - (count), 23 - (count),  \
                            24 - (count), 25 - (count), 26 - (count), 27 - (count), 28 - (count),  \
                            29 - (count), 30 - (count), 31 - (count))

/* Each byte after the first is stored as its difference from the one before, plus 128. */
static void add_up(uint8_t *bytes, size_t size)
{
    uint8_t sum = 128;
    size_t i = 0;
    for (; i + sizeof(byte16) <= size; i += sizeof(byte16)) {
        byte16 sums;
        memcpy(&sums, bytes + i, sizeof sums);
        sums ^= 128;
        sums += SHIFTED(sums, 1);
        sums += SHIFTED(sums, 2);
        sums += SHIFTED(sums, 4);
        sums += SHIFTED(sums, 8);
        const byte16 totals = sums + sum;
        memcpy(bytes + i, &totals, sizeof totals);
        sum += sums[15];
    }
    for (; i < size; i++)
        bytes[i] = sum += bytes[i] ^ 128;
}

/* The even bytes are stored before the odd ones. */
static void interleave(const uint8_t *restrict halves, size_t size, uint8_t *restrict out)
{
    for (size_t i = 0; i < size / 2; i++) {
        out[2 * i] = halves[i];
        out[2 * i + 1] = halves[size / 2 + i];
    }
}

ibl_status ibl_exr_undo_zip(ibl_context *context, const ibl_exr_header *header, size_t row_count,
                            size_t stored, uint8_t *bytes)
{
    const size_t size = row_count * header->lines.row_bytes;
    IBL_TRY(ibl_zlib_decompress(context, (ibl_span){bytes, stored}, bytes + size, size));
    add_up(bytes + size, size);
    interleave(bytes + size, size, bytes);
    return IBL_OK;
}
