#include "format/deflate.h"

#include "base/context.h"

#define BLOCK_BYTES 65535 /* the most that a stored block holds */
#define SYMBOLS 286
#define END_OF_BLOCK 256
#define LONGEST_CODE 14 /* four fit in the bit buffer at once */
#define LONGEST_RUN 256
#define WORD 8
#define TABLE_BITS (3 + 5 + 5 + 4 + 19 * 3 + (SYMBOLS + 2) * 4)

typedef struct code {
    uint16_t bits, length;
} code;

typedef struct bit_writer {
    uint8_t *out;
    uint64_t pending;
    unsigned count;
} bit_writer;

static inline void put_bits(bit_writer *writer, uint64_t bits, unsigned count)
{
    writer->pending |= bits << writer->count;
    writer->count += count;
    memcpy(writer->out, &writer->pending, sizeof writer->pending);
    writer->out += writer->count / 8;
    writer->pending >>= writer->count & ~7u;
    writer->count %= 8;
}

/* How many whole words from `at` repeat the byte before it, in bytes. */
static inline size_t run_at(ibl_span block, size_t at)
{
    const size_t limit = at ? IBL_MIN(block.size - at, LONGEST_RUN) : 0;
    size_t run = 0;
    while (run + WORD <= limit && !memcmp(block.data + at + run, block.data + at + run - 1, WORD))
        run += WORD;
    return run;
}

static inline unsigned extra_bits_of_run(size_t run)
{
    return (unsigned)(29 - __builtin_clz((unsigned)run - 3));
}

static inline unsigned symbol_of_run(size_t run)
{
    const unsigned extra = extra_bits_of_run(run);
    return 257 + 4 * extra + (((unsigned)run - 3) >> extra);
}

/* Returns the bits that runs need beyond their symbols. */
static size_t count_symbols(ibl_span block, uint32_t counts[SYMBOLS])
{
    uint16_t tallies[WORD][256] = {0}; /* apart, so that equal bytes do not wait for each other */
    size_t at = 0, extra_bits = 0;
    while (at + WORD <= block.size) {
        const size_t run = run_at(block, at);
        if (run) {
            counts[symbol_of_run(run)]++;
            extra_bits += extra_bits_of_run(run) + 1;
        } else {
            for (int i = 0; i < WORD; i++)
                tallies[i][block.data[at + i]]++;
        }
        at += run ? run : WORD;
    }
    for (; at < block.size; at++)
        counts[block.data[at]]++;
    for (int i = 0; i < WORD; i++)
        for (int value = 0; value < 256; value++)
            counts[value] += tallies[i][value];
    counts[END_OF_BLOCK] = 1;
    return extra_bits;
}

/* The symbols in use, rarest first, by a radix sort of their 16-bit counts. Returns how many. */
static size_t sort_symbols(const uint32_t counts[SYMBOLS], uint16_t sorted[SYMBOLS])
{
    uint16_t other[SYMBOLS], *from = sorted, *to = other;
    size_t used = 0;
    for (uint16_t symbol = 0; symbol < SYMBOLS; symbol++)
        if (counts[symbol])
            sorted[used++] = symbol;
    for (int shift = 0; shift < 16; shift += 8, from = other, to = sorted) {
        uint16_t starts[257] = {0};
        for (size_t i = 0; i < used; i++)
            starts[(counts[from[i]] >> shift & 255) + 1]++;
        for (int digit = 0; digit < 256; digit++)
            starts[digit + 1] += starts[digit];
        for (size_t i = 0; i < used; i++)
            to[starts[counts[from[i]] >> shift & 255]++] = from[i];
    }
    return used;
}

/* Huffman's lengths, with no count below `least`. False if a code is too long. */
static bool find_lengths(const uint32_t counts[SYMBOLS], const uint16_t *sorted, size_t used,
                         uint32_t least, code codes[SYMBOLS])
{
    uint32_t weights[2 * SYMBOLS] = {0};
    uint16_t parents[2 * SYMBOLS] = {0}, depths[2 * SYMBOLS] = {0};
    for (size_t i = 0; i < used; i++)
        weights[i] = IBL_MAX(counts[sorted[i]], least);
    size_t leaf = 0, branch = used, end = used;
    for (; end + 1 < 2 * used; end++) {
        for (int child = 0; child < 2; child++) {
            const bool takes_leaf =
                leaf < used && (branch == end || weights[leaf] <= weights[branch]);
            const size_t lightest = takes_leaf ? leaf++ : branch++;
            weights[end] += weights[lightest];
            parents[lightest] = (uint16_t)end;
        }
    }
    for (size_t node = end; node-- > 1;)
        depths[node - 1] = depths[parents[node - 1]] + 1;
    for (size_t i = 0; i < used; i++)
        codes[sorted[i]].length = depths[i];
    return depths[0] <= LONGEST_CODE;
}

static uint16_t reversed(unsigned bits, unsigned length)
{
    unsigned result = 0;
    for (unsigned i = 0; i < length; i++, bits >>= 1)
        result = result << 1 | (bits & 1);
    return (uint16_t)result;
}

static void build_codes(const uint32_t counts[SYMBOLS], code codes[SYMBOLS])
{
    uint16_t sorted[SYMBOLS];
    const size_t used = sort_symbols(counts, sorted);
    for (uint32_t least = 4; !find_lengths(counts, sorted, used, least, codes);)
        least *= 2;
    unsigned next[LONGEST_CODE + 2] = {0};
    for (size_t i = 0; i < used; i++)
        next[codes[sorted[i]].length + 1]++;
    for (int length = 1; length <= LONGEST_CODE; length++)
        next[length] = 2 * (next[length] + next[length - 1]);
    for (int symbol = 0; symbol < SYMBOLS; symbol++)
        if (codes[symbol].length)
            codes[symbol].bits = reversed(next[codes[symbol].length]++, codes[symbol].length);
}

/* Every length is sent as four plain bits. Of the two distances, only the first, 1, is used. */
static void put_table(bit_writer *writer, const code codes[SYMBOLS])
{
    const unsigned dynamic_block = 2 << 1;
    put_bits(writer, dynamic_block, 3);
    put_bits(writer, SYMBOLS - 257, 5);
    put_bits(writer, 2 - 1, 5);
    put_bits(writer, 19 - 4, 4);
    for (int i = 0; i < 19; i++)
        put_bits(writer, i < 3 ? 0 : 4, 3);
    for (int symbol = 0; symbol < SYMBOLS + 2; symbol++)
        put_bits(writer, reversed(symbol < SYMBOLS ? codes[symbol].length : 1, 4), 4);
}

static inline void put_four(bit_writer *writer, const code codes[SYMBOLS], const uint8_t *bytes)
{
    uint64_t bits = 0;
    unsigned count = 0;
    for (int i = 0; i < 4; i++) {
        bits |= (uint64_t)codes[bytes[i]].bits << count;
        count += codes[bytes[i]].length;
    }
    put_bits(writer, bits, count);
}

static bit_writer put_symbols(bit_writer writer, ibl_span block, const code codes[SYMBOLS])
{
    size_t at = 0;
    while (at + WORD <= block.size) {
        const size_t run = run_at(block, at);
        if (run) {
            const code length = codes[symbol_of_run(run)];
            const unsigned extra = extra_bits_of_run(run);
            put_bits(&writer, length.bits | ((run - 3) & ((1u << extra) - 1)) << length.length,
                     length.length + extra + 1);
        } else {
            put_four(&writer, codes, block.data + at);
            put_four(&writer, codes, block.data + at + 4);
        }
        at += run ? run : WORD;
    }
    for (; at < block.size; at++)
        put_bits(&writer, codes[block.data[at]].bits, codes[block.data[at]].length);
    put_bits(&writer, codes[END_OF_BLOCK].bits, codes[END_OF_BLOCK].length);
    return writer;
}

static uint8_t *put_stored(bit_writer writer, ibl_span block, bool is_last)
{
    put_bits(&writer, is_last, 3);
    uint8_t *out = writer.out + (writer.count > 0);
    out = ibl_put_u32(out, (uint32_t)block.size | ~(uint32_t)block.size << 16);
    return ibl_put_bytes(out, block.data, block.size);
}

static uint8_t *deflate_block(ibl_span block, bool is_last, uint8_t *out)
{
    bit_writer writer = {.out = out};
    if (block.size <= TABLE_BITS / 8)
        return put_stored(writer, block, is_last);
    uint32_t counts[SYMBOLS] = {0};
    code codes[SYMBOLS] = {0};
    size_t bits = TABLE_BITS + count_symbols(block, counts);
    build_codes(counts, codes);
    for (int symbol = 0; symbol < SYMBOLS; symbol++)
        bits += (size_t)counts[symbol] * codes[symbol].length;
    if (bits / 8 >= block.size)
        return put_stored(writer, block, is_last);
    put_table(&writer, codes);
    /* An empty stored block reaches the next whole byte. */
    return put_stored(put_symbols(writer, block, codes), (ibl_span){block.data, 0}, is_last);
}

uint8_t *ibl_deflate(ibl_span piece, bool is_last, uint8_t *out)
{
    for (size_t blocks = IBL_DIV_UP(piece.size, BLOCK_BYTES); blocks > 0; blocks--) {
        const size_t size = IBL_DIV_UP(piece.size, blocks);
        out = deflate_block((ibl_span){piece.data, size}, is_last && blocks == 1, out);
        piece = (ibl_span){piece.data + size, piece.size - size};
    }
    return out;
}

#define ADLER_MODULUS 65521
#define ADLER_LANES 16
#define ADLER_STEPS 4096 /* before a lane's sum of sums could overflow */

uint32_t ibl_adler32(ibl_span bytes)
{
    uint64_t low = 1, high = 0;
    size_t at = 0;
    while (bytes.size - at >= ADLER_LANES) {
        const size_t steps = IBL_MIN((bytes.size - at) / ADLER_LANES, ADLER_STEPS);
        uint32_t sums[ADLER_LANES] = {0}, sums_of_sums[ADLER_LANES] = {0};
        for (size_t step = 0; step < steps; step++, at += ADLER_LANES) {
#pragma GCC unroll 1 /* so that this is the loop that gets vectorised */
            for (int lane = 0; lane < ADLER_LANES; lane++)
                sums_of_sums[lane] += sums[lane] += bytes.data[at + lane];
        }
        high += low * steps * ADLER_LANES;
        for (uint64_t lane = 0; lane < ADLER_LANES; lane++) {
            low += sums[lane];
            high += (uint64_t)ADLER_LANES * sums_of_sums[lane] - lane * sums[lane];
        }
        low %= ADLER_MODULUS;
        high %= ADLER_MODULUS;
    }
    for (; at < bytes.size; at++)
        high += low += bytes.data[at];
    return (uint32_t)(high % ADLER_MODULUS << 16 | low % ADLER_MODULUS);
}

uint32_t ibl_adler32_join(uint32_t first, uint32_t second, size_t second_size)
{
    const uint64_t carried = (first & 0xffff) + ADLER_MODULUS - 1;
    const uint64_t high = (first >> 16) + (second >> 16) + carried * second_size;
    return (uint32_t)(high % ADLER_MODULUS << 16 | (carried + (second & 0xffff)) % ADLER_MODULUS);
}
