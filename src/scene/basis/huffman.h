/* BasisLZ's bit streams and Huffman tables (KTX 2.0, "BasisLZ/ETC1S Bitstream Specification"). */
#ifndef IBL_SCENE_BASIS_HUFFMAN_H
#define IBL_SCENE_BASIS_HUFFMAN_H

#include "base/bytes.h"

#define IBL_HUFFMAN_LONGEST_CODE 16

/* Least significant bit first. Past its end it reads zeros. */
typedef struct ibl_bit_stream {
    ibl_span bytes;
    uint64_t position;
    bool damaged;
} ibl_bit_stream;

typedef struct ibl_huffman {
    uint32_t mask; /* of the longest code */
    /* By the next bits: symbol << 8 | length, or 0 where no code starts so. */
    uint32_t entries[1 << IBL_HUFFMAN_LONGEST_CODE];
} ibl_huffman;

static inline bool ibl_bits_failed(const ibl_bit_stream *stream)
{
    return stream->damaged || stream->position > (uint64_t)stream->bytes.size * 8;
}

/* At least 25 bits. */
static inline uint32_t ibl_bits_peek(const ibl_bit_stream *stream)
{
    const uint64_t byte = stream->position / 8;
    uint32_t word = 0;
    if (byte >= stream->bytes.size || !stream->bytes.data)
        return 0;
    if (stream->bytes.size - byte >= sizeof word)
        memcpy(&word, stream->bytes.data + byte, sizeof word);
    else
        memcpy(&word, stream->bytes.data + byte, (stream->bytes.size - byte) % sizeof word);
    return word >> stream->position % 8;
}

static inline uint32_t ibl_bits_read(ibl_bit_stream *stream, uint32_t count)
{
    const uint32_t bits = ibl_bits_peek(stream) & ((1u << count) - 1);
    stream->position += count;
    return bits;
}

static inline uint32_t ibl_huffman_decode(ibl_bit_stream *stream, const ibl_huffman *table)
{
    const uint32_t entry = table->entries[ibl_bits_peek(stream) & table->mask];
    stream->damaged |= !entry;
    stream->position += entry & 0xFF;
    return entry >> 8;
}

void ibl_huffman_read(ibl_bit_stream *stream, ibl_huffman *table);

#endif
