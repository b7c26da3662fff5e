#include "scene/basis/huffman.h"

#include "base/context.h"

#define SYMBOL_COUNT_BITS 14

static uint32_t reverse_bits(uint32_t code, uint32_t length)
{
    uint32_t reversed = 0;
    for (uint32_t i = 0; i < length; i++)
        reversed |= (code >> i & 1) << (length - 1 - i);
    return reversed;
}

/* Canonical codes, as in Deflate. False if the lengths need more codes than there are. */
static bool build_table(const uint8_t *lengths, uint32_t count, ibl_huffman *table)
{
    uint32_t next_code[IBL_HUFFMAN_LONGEST_CODE + 2] = {0}, longest = 0;
    for (uint32_t symbol = 0; symbol < count; symbol++) {
        next_code[lengths[symbol] + 1] += lengths[symbol] ? 2 : 0;
        longest = IBL_MAX(longest, lengths[symbol]);
    }
    for (uint32_t length = 2; length <= longest; length++)
        next_code[length] += 2 * next_code[length - 1];
    table->mask = (1u << longest) - 1;
    memset(table->entries, 0, sizeof table->entries[0] << longest);
    for (uint32_t symbol = 0; symbol < count; symbol++) {
        const uint32_t length = lengths[symbol];
        if (!length)
            continue;
        const uint32_t code = next_code[length]++;
        if (code >> length)
            return false;
        for (uint32_t i = reverse_bits(code, length); i <= table->mask; i += 1u << length)
            table->entries[i] = symbol << 8 | length;
    }
    return true;
}

/* The code in which a table's own lengths are written. */
static void read_length_code(ibl_bit_stream *stream, ibl_huffman *table)
{
    static const uint8_t order[] = {17, 18, 19, 20, 0,  8, 7,  9, 6,  10, 5,
                                    11, 4,  12, 3,  13, 2, 14, 1, 15, 16};
    uint8_t lengths[IBL_COUNT(order)] = {0};
    const uint32_t count = ibl_bits_read(stream, 5);
    for (uint32_t i = 0; i < IBL_MIN(count, IBL_COUNT(order)); i++)
        lengths[order[i]] = (uint8_t)ibl_bits_read(stream, 3);
    stream->damaged |= !build_table(lengths, IBL_COUNT(order), table) || count > IBL_COUNT(order);
}

void ibl_huffman_read(ibl_bit_stream *stream, ibl_huffman *table)
{
    /* What symbols 17 to 20 stand for. */
    static const struct {
        uint8_t extra_bits, shortest;
        bool repeats_last;
    } runs[] = {{3, 3, false}, {7, 11, false}, {2, 3, true}, {7, 7, true}};
    uint8_t lengths[1 << SYMBOL_COUNT_BITS];
    const uint32_t count = ibl_bits_read(stream, SYMBOL_COUNT_BITS);
    if (count)
        read_length_code(stream, table);
    uint32_t done = 0;
    while (done < count && !stream->damaged) {
        const uint32_t symbol = ibl_huffman_decode(stream, table);
        if (symbol <= IBL_HUFFMAN_LONGEST_CODE) {
            lengths[done++] = (uint8_t)symbol;
            continue;
        }
        const uint32_t kind = symbol - IBL_HUFFMAN_LONGEST_CODE - 1;
        const uint32_t run = runs[kind].shortest + ibl_bits_read(stream, runs[kind].extra_bits);
        if (run > count - done || (runs[kind].repeats_last && !done))
            break;
        memset(lengths + done, runs[kind].repeats_last ? lengths[done - 1] : 0, run);
        done += run;
    }
    stream->damaged |= !build_table(lengths, done, table) || done != count;
}
