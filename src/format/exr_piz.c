/* OpenEXR's PIZ. The 16-bit words of a chunk are numbered by rank, each channel goes through a Haar
 * wavelet, and all of them are then Huffman coded together. */
#include "base/bytes.h"
#include "format/exr_lines.h"

#define WORDS 65536
#define SYMBOLS (WORDS + 1) /* the last one in use stands for a run */
#define PREFIX_BITS 14
#define WINDOW_BITS 57 /* that one load is sure to give */
#define SHORT_GAP 59   /* lengths from here count unused symbols instead */
#define LONG_GAP 63

/* The codes of one length are consecutive, and longer codes have smaller values. */
typedef struct tables {
    uint32_t counts[SHORT_GAP];
    uint64_t least_window[SHORT_GAP];
    uint64_t code_to_place[SHORT_GAP]; /* added to a code, gives its place in `words` */
    unsigned longest;
    uint32_t run_symbol, run_place;
    uint8_t least_length[1 << PREFIX_BITS]; /* of the codes that start so */
    uint8_t lengths[SYMBOLS];
    uint16_t words[SYMBOLS];
    uint16_t word_of_rank[WORDS];
} tables;

/* Bits come highest first. */
static inline uint64_t window_at(const uint8_t *bytes, uint64_t bit)
{
    uint64_t word;
    memcpy(&word, bytes + bit / 8, sizeof word);
    return __builtin_bswap64(word) << bit % 8;
}

/* Returns how many different words there are, or 0. */
static size_t read_ranks(ibl_reader *reader, tables *t)
{
    const size_t first = ibl_read_u16(reader), last = ibl_read_u16(reader);
    const ibl_span used = ibl_read_span(reader, first <= last ? last + 1 - first : 0);
    if (last >= WORDS / 8)
        return 0;
    memset(t->word_of_rank, 0, sizeof t->word_of_rank);
    size_t count = 1; /* zero always has a rank */
    for (size_t i = 0; i < used.size; i++)
        for (unsigned bits = used.data[i] & (first + i ? 255 : 254); bits; bits &= bits - 1)
            t->word_of_rank[count++] = (uint16_t)(8 * (first + i) + (size_t)__builtin_ctz(bits));
    return count;
}

static bool read_lengths(ibl_reader *reader, uint32_t first_symbol, tables *t)
{
    const uint8_t *bytes = reader->bytes.data + reader->position;
    const uint64_t end = 8 * (uint64_t)ibl_reader_left(reader);
    uint64_t bit = 0;
    memset(t->counts, 0, sizeof t->counts);
    for (uint32_t symbol = first_symbol, count; symbol <= t->run_symbol; symbol += count) {
        const uint64_t window = window_at(bytes, bit);
        const unsigned length = (unsigned)(window >> 58);
        count = length == LONG_GAP    ? (window >> 50 & 255) + (LONG_GAP - SHORT_GAP + 2)
                : length >= SHORT_GAP ? length - SHORT_GAP + 2
                                      : 1;
        bit += length == LONG_GAP ? 14 : 6;
        if (bit > end || count > t->run_symbol + 1 - symbol)
            return false;
        if (length < SHORT_GAP) {
            t->lengths[symbol] = (uint8_t)length;
            t->counts[length]++;
        } else {
            memset(t->lengths + symbol, 0, count);
        }
    }
    (void)ibl_read_span(reader, IBL_DIV_UP(bit, 8));
    return true;
}

/* False unless the codes make a whole tree, so that any bits at all start with one of them. */
static bool assign_codes(uint32_t first_symbol, tables *t)
{
    for (t->longest = SHORT_GAP - 1; t->longest && !t->counts[t->longest];)
        t->longest--;
    if (t->longest > WINDOW_BITS) /* no chunk has words enough for that */
        return false;
    uint32_t next[SHORT_GAP], place = 0;
    uint64_t first = 0;
    unsigned shortest = 0;
    for (unsigned length = t->longest; length > 0; length--) {
        const uint32_t count = t->counts[length];
        if ((first + count) % 2)
            return false;
        t->least_window[length] = first << (64 - length);
        t->code_to_place[length] = place - first;
        next[length] = place;
        place += count;
        first = (first + count) / 2;
        shortest = count ? length : shortest;
    }
    if (first != 1)
        return false;
    for (uint32_t symbol = first_symbol; symbol <= t->run_symbol; symbol++) {
        t->run_place = t->lengths[symbol] ? next[t->lengths[symbol]]++ : SYMBOLS;
        if (t->lengths[symbol])
            t->words[t->run_place] = (uint16_t)symbol;
    }
    for (uint64_t prefix = 1 << PREFIX_BITS, length = shortest; prefix > 0; prefix--) {
        while ((prefix << (64 - PREFIX_BITS)) - 1 < t->least_window[length])
            length++;
        t->least_length[prefix - 1] = (uint8_t)length;
    }
    return true;
}

/* The next code waits only for this one's length, which its prefix nearly always tells. More
 * bits are loaded meanwhile. */
static __attribute__((noinline)) bool decode_words(const tables *t, const uint8_t *bytes,
                                                   uint64_t bit_count, uint16_t *words,
                                                   size_t count)
{
    const size_t codes_in_a_window = WINDOW_BITS / t->longest, run_place = t->run_place;
    size_t done = 0;
    uint64_t bit = 0, window = window_at(bytes, 0);
    while (done < count && bit <= bit_count) {
        const uint64_t ahead = bit + WINDOW_BITS, next_window = window_at(bytes, ahead);
        const size_t end = IBL_MIN(done + codes_in_a_window, count);
        for (; done < end; done++) {
            size_t length = t->least_length[window >> (64 - PREFIX_BITS)];
            while (__builtin_expect(window < t->least_window[length], 0))
                length++;
            const uint64_t place = (window >> (64 - length)) + t->code_to_place[length];
            window <<= length;
            bit += length;
            if (place == run_place)
                break;
            words[done] = t->words[place];
        }
        window |= next_window >> (ahead - bit);
        if (done == end)
            continue;
        const size_t run = (size_t)(window >> 56);
        if (done == 0 || run > count - done)
            return false;
        for (size_t i = 0; i < run; i++)
            words[done + i] = words[done - 1];
        done += run;
        bit += 8;
        window = window_at(bytes, IBL_MIN(bit, bit_count));
    }
    return bit <= bit_count;
}

static bool read_words(ibl_reader *reader, tables *t, uint16_t *words, size_t count)
{
    ibl_reader coded = {.bytes = ibl_read_span(reader, ibl_read_u32(reader))};
    struct {
        uint32_t first_symbol, last_symbol, table_size, bit_count, unused;
    } front;
    ibl_read_into(&coded, &front, sizeof front);
    t->run_symbol = front.last_symbol;
    return coded.bytes.data && !coded.overrun && front.last_symbol < SYMBOLS &&
           read_lengths(&coded, front.first_symbol, t) && assign_codes(front.first_symbol, t) &&
           front.bit_count <= 8 * (uint64_t)ibl_reader_left(&coded) &&
           decode_words(t, coded.bytes.data + coded.position, front.bit_count, words, count);
}

/* Turns means and differences back into pairs: `run` words in each of `count` places, `step` apart,
 * with their partners `distance` further on. Ranks of over 14 bits are taken modulo 2^16. */
static inline __attribute__((always_inline)) void
unpair(uint16_t *words, size_t distance, size_t run, size_t step, size_t count, bool is_modular)
{
    for (size_t place = 0; place < count; place++, words += step) {
        for (size_t i = 0; i < run; i++) {
            const uint16_t mean = words[i], difference = words[i + distance];
            const uint16_t half =
                is_modular ? difference >> 1 : (uint16_t)((int16_t)difference >> 1);
            const uint16_t second = mean - half;
            words[i] = (uint16_t)(second + difference + (is_modular ? 0x8000 : 0));
            words[i + distance] = second;
        }
    }
}

/* `size` is the words in a value. The finest level is most of the work, and is vectorised. */
static void undo_wavelet(uint16_t *words, size_t width, size_t height, size_t size, bool is_modular)
{
    const size_t row = width * size;
    size_t span = 1;
    while (4 * span <= IBL_MIN(width, height))
        span *= 2;
    for (; span > 0 && IBL_MIN(width, height) > 1; span /= 2) {
        for (size_t y = 0; y + 2 * span <= height; y += 2 * span) {
            if (span == 1)
                unpair(words + y * row, row, row, 0, 1, is_modular);
            else
                for (size_t i = 0; i < size; i++)
                    unpair(words + y * row + i, span * row, 1, span * size, width / span,
                           is_modular);
        }
        for (size_t y = 0; y + span <= height; y += span) {
            if (span == 1 && size == 1)
                unpair(words + y * row, 1, 1, 2, width / 2, is_modular);
            else if (span == 1)
                unpair(words + y * row, 2, 2, 4, width / 2, is_modular);
            else
                for (size_t i = 0; i < size; i++)
                    unpair(words + y * row + i, span * size, 1, 2 * span * size, width / span / 2,
                           is_modular);
        }
    }
}

static bool decode_chunk(const ibl_exr_header *header, size_t row_count, ibl_reader reader,
                         tables *t, uint16_t *plain)
{
    const ibl_exr_lines *lines = &header->lines;
    const size_t row_words = lines->row_bytes / 2, width = (size_t)header->data.width;
    const size_t rank_count = read_ranks(&reader, t);
    uint16_t *planes = plain + row_count * row_words + IBL_EXR_CHUNK_SLACK / 2;
    if (rank_count == 0 || !read_words(&reader, t, planes, row_count * row_words))
        return false;
    for (int c = 0; c < 3; c++) {
        const size_t size = lines->is_half[c] ? 1 : 2, start = lines->starts[c] / 2;
        uint16_t *ranks = planes + row_count * start;
        undo_wavelet(ranks, width, row_count, size, rank_count > 1 << 14);
        for (size_t y = 0; y < row_count; y++)
            for (size_t i = 0; i < width * size; i++)
                plain[y * row_words + start + i] = t->word_of_rank[*ranks++];
    }
    return true;
}

ibl_status ibl_exr_undo_piz(ibl_context *context, const ibl_exr_header *header, size_t row_count,
                            size_t stored, uint8_t *bytes)
{
    tables *t = ibl_alloc(context, 1, sizeof *t);
    if (!t)
        return IBL_ERROR_MEMORY;
    memset(bytes + stored, 0, IBL_EXR_CHUNK_SLACK); /* windows reach past the last bit */
    const bool decoded =
        decode_chunk(header, row_count, ibl_reader_of(bytes, stored), t, (uint16_t *)(void *)bytes);
    ibl_free(context, t);
    return decoded ? IBL_OK : ibl_fail(context, IBL_ERROR_MALFORMED, "the PIZ data is damaged");
}
