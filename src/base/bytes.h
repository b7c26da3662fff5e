/* Bounds-checked reading of little-endian data, and the matching stores. */
#ifndef IBL_BASE_BYTES_H
#define IBL_BASE_BYTES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "texels and headers are copied as is");

typedef struct ibl_span {
    const uint8_t *data;
    size_t size;
} ibl_span;

/* Reading past the end gives zeros and sets `overrun` for good, so one check may follow many reads.
 */
typedef struct ibl_reader {
    ibl_span bytes;
    size_t position;
    bool overrun;
} ibl_reader;

static inline ibl_reader ibl_reader_of(const void *bytes, size_t size)
{
    return (ibl_reader){{bytes, size}, 0, false};
}

/* False if the range is not all inside `whole`. */
static inline bool ibl_subspan(ibl_span whole, uint64_t offset, uint64_t size, ibl_span *part)
{
    const bool inside = offset <= whole.size && size <= whole.size - offset;
    *part = inside && whole.data ? (ibl_span){whole.data + offset, (size_t)size} : (ibl_span){0};
    return inside;
}

static inline bool ibl_starts_with(ibl_span bytes, const void *prefix, size_t size)
{
    return bytes.size >= size && memcmp(bytes.data, prefix, size) == 0;
}

static inline size_t ibl_reader_left(const ibl_reader *reader)
{
    return reader->bytes.size - reader->position;
}

/* The next `size` bytes, or an empty span after an overrun. */
static inline ibl_span ibl_read_span(ibl_reader *reader, uint64_t size)
{
    ibl_span part;
    reader->overrun |= !ibl_subspan(reader->bytes, reader->position, size, &part);
    reader->position = reader->overrun ? reader->bytes.size : reader->position + part.size;
    return part;
}

static inline void ibl_read_into(ibl_reader *reader, void *destination, size_t size)
{
    const ibl_span part = ibl_read_span(reader, size);
    if (part.data)
        memcpy(destination, part.data, size);
    else
        memset(destination, 0, size);
}

#define IBL_DEFINE_READ(name, type)                                                                \
    static inline type name(ibl_reader *reader)                                                    \
    {                                                                                              \
        type value;                                                                                \
        ibl_read_into(reader, &value, sizeof value);                                               \
        return value;                                                                              \
    }
IBL_DEFINE_READ(ibl_read_u8, uint8_t)
IBL_DEFINE_READ(ibl_read_u16, uint16_t)
IBL_DEFINE_READ(ibl_read_u32, uint32_t)
IBL_DEFINE_READ(ibl_read_u64, uint64_t)
IBL_DEFINE_READ(ibl_read_f32, float)

/* These store without checking, and return the place after what they stored. */
static inline uint8_t *ibl_put_bytes(uint8_t *place, const void *bytes, size_t size)
{
    return (uint8_t *)memcpy(place, bytes, size) + size;
}

static inline uint8_t *ibl_put_u32(uint8_t *place, uint32_t value)
{
    return ibl_put_bytes(place, &value, sizeof value);
}

static inline uint8_t *ibl_put_u64(uint8_t *place, uint64_t value)
{
    return ibl_put_bytes(place, &value, sizeof value);
}

#endif
