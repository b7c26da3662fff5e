#include "pixel/bc6h.h"

#include "base/simd.h"

#include <string.h>

enum { R0, G0, B0, R1, G1, B1, R2, G2, B2, R3, G3, B3 };

// clang-format off
const ibl_bc6h_mode ibl_bc6h_modes[IBL_BC6H_MODES] = {
    {0x1e, 6, {6, 6, 6},
     {{R0, 0, 6}, {G3, 4, 1}, {B3, 0, 1}, {B3, 1, 1}, {B2, 4, 1}, {G0, 0, 6}, {G2, 5, 1},
      {B2, 5, 1}, {B3, 2, 1}, {G2, 4, 1}, {B0, 0, 6}, {G3, 5, 1}, {B3, 3, 1}, {B3, 5, 1},
      {B3, 4, 1}, {R1, 0, 6}, {G2, 0, 4}, {G1, 0, 6}, {G3, 0, 4}, {B1, 0, 6}, {B2, 0, 4},
      {R2, 0, 6}, {R3, 0, 6}}},
    {0x01, 7, {6, 6, 6},
     {{G2, 5, 1}, {G3, 4, 1}, {G3, 5, 1}, {R0, 0, 7}, {B3, 0, 1}, {B3, 1, 1}, {B2, 4, 1},
      {G0, 0, 7}, {B2, 5, 1}, {B3, 2, 1}, {G2, 4, 1}, {B0, 0, 7}, {B3, 3, 1}, {B3, 5, 1},
      {B3, 4, 1}, {R1, 0, 6}, {G2, 0, 4}, {G1, 0, 6}, {G3, 0, 4}, {B1, 0, 6}, {B2, 0, 4},
      {R2, 0, 6}, {R3, 0, 6}}},
    {0x12, 8, {6, 5, 5},
     {{R0, 0, 8}, {G3, 4, 1}, {B2, 4, 1}, {G0, 0, 8}, {B3, 2, 1}, {G2, 4, 1}, {B0, 0, 8},
      {B3, 3, 1}, {B3, 4, 1}, {R1, 0, 6}, {G2, 0, 4}, {G1, 0, 5}, {B3, 0, 1}, {G3, 0, 4},
      {B1, 0, 5}, {B3, 1, 1}, {B2, 0, 4}, {R2, 0, 6}, {R3, 0, 6}}},
    {0x16, 8, {5, 6, 5},
     {{R0, 0, 8}, {B3, 0, 1}, {B2, 4, 1}, {G0, 0, 8}, {G2, 5, 1}, {G2, 4, 1}, {B0, 0, 8},
      {G3, 5, 1}, {B3, 4, 1}, {R1, 0, 5}, {G3, 4, 1}, {G2, 0, 4}, {G1, 0, 6}, {G3, 0, 4},
      {B1, 0, 5}, {B3, 1, 1}, {B2, 0, 4}, {R2, 0, 5}, {B3, 2, 1}, {R3, 0, 5}, {B3, 3, 1}}},
    {0x1a, 8, {5, 5, 6},
     {{R0, 0, 8}, {B3, 1, 1}, {B2, 4, 1}, {G0, 0, 8}, {B2, 5, 1}, {G2, 4, 1}, {B0, 0, 8},
      {B3, 5, 1}, {B3, 4, 1}, {R1, 0, 5}, {G3, 4, 1}, {G2, 0, 4}, {G1, 0, 5}, {B3, 0, 1},
      {G3, 0, 4}, {B1, 0, 6}, {B2, 0, 4}, {R2, 0, 5}, {B3, 2, 1}, {R3, 0, 5}, {B3, 3, 1}}},
    {0x0e, 9, {5, 5, 5},
     {{R0, 0, 9}, {B2, 4, 1}, {G0, 0, 9}, {G2, 4, 1}, {B0, 0, 9}, {B3, 4, 1}, {R1, 0, 5},
      {G3, 4, 1}, {G2, 0, 4}, {G1, 0, 5}, {B3, 0, 1}, {G3, 0, 4}, {B1, 0, 5}, {B3, 1, 1},
      {B2, 0, 4}, {R2, 0, 5}, {B3, 2, 1}, {R3, 0, 5}, {B3, 3, 1}}},
    {0x00, 10, {5, 5, 5},
     {{G2, 4, 1}, {B2, 4, 1}, {B3, 4, 1}, {R0, 0, 10}, {G0, 0, 10}, {B0, 0, 10}, {R1, 0, 5},
      {G3, 4, 1}, {G2, 0, 4}, {G1, 0, 5}, {B3, 0, 1}, {G3, 0, 4}, {B1, 0, 5}, {B3, 1, 1},
      {B2, 0, 4}, {R2, 0, 5}, {B3, 2, 1}, {R3, 0, 5}, {B3, 3, 1}}},
    {0x02, 11, {5, 4, 4},
     {{R0, 0, 10}, {G0, 0, 10}, {B0, 0, 10}, {R1, 0, 5}, {R0, 10, 1}, {G2, 0, 4}, {G1, 0, 4},
      {G0, 10, 1}, {B3, 0, 1}, {G3, 0, 4}, {B1, 0, 4}, {B0, 10, 1}, {B3, 1, 1}, {B2, 0, 4},
      {R2, 0, 5}, {B3, 2, 1}, {R3, 0, 5}, {B3, 3, 1}}},
    {0x06, 11, {4, 5, 4},
     {{R0, 0, 10}, {G0, 0, 10}, {B0, 0, 10}, {R1, 0, 4}, {R0, 10, 1}, {G3, 4, 1}, {G2, 0, 4},
      {G1, 0, 5}, {G0, 10, 1}, {G3, 0, 4}, {B1, 0, 4}, {B0, 10, 1}, {B3, 1, 1}, {B2, 0, 4},
      {R2, 0, 4}, {B3, 0, 1}, {B3, 2, 1}, {R3, 0, 4}, {G2, 4, 1}, {B3, 3, 1}}},
    {0x0a, 11, {4, 4, 5},
     {{R0, 0, 10}, {G0, 0, 10}, {B0, 0, 10}, {R1, 0, 4}, {R0, 10, 1}, {B2, 4, 1}, {G2, 0, 4},
      {G1, 0, 4}, {G0, 10, 1}, {B3, 0, 1}, {G3, 0, 4}, {B1, 0, 5}, {B0, 10, 1}, {B2, 0, 4},
      {R2, 0, 4}, {B3, 1, 1}, {B3, 2, 1}, {R3, 0, 4}, {B3, 4, 1}, {B3, 3, 1}}},
    {0x03, 10, {10, 10, 10},
     {{R0, 0, 10}, {G0, 0, 10}, {B0, 0, 10}, {R1, 0, 10}, {G1, 0, 10}, {B1, 0, 10}}},
    {0x07, 11, {9, 9, 9},
     {{R0, 0, 10}, {G0, 0, 10}, {B0, 0, 10}, {R1, 0, 9}, {R0, 10, 1}, {G1, 0, 9}, {G0, 10, 1},
      {B1, 0, 9}, {B0, 10, 1}}},
    {0x0b, 12, {8, 8, 8},
     {{R0, 0, 10}, {G0, 0, 10}, {B0, 0, 10}, {R1, 0, 8}, {R0, 11, 1}, {R0, 10, 1}, {G1, 0, 8},
      {G0, 11, 1}, {G0, 10, 1}, {B1, 0, 8}, {B0, 11, 1}, {B0, 10, 1}}},
    {0x0f, 16, {4, 4, 4},
     {{R0, 0, 10}, {G0, 0, 10}, {B0, 0, 10}, {R1, 0, 4}, {R0, 15, 1}, {R0, 14, 1}, {R0, 13, 1},
      {R0, 12, 1}, {R0, 11, 1}, {R0, 10, 1}, {G1, 0, 4}, {G0, 15, 1}, {G0, 14, 1}, {G0, 13, 1},
      {G0, 12, 1}, {G0, 11, 1}, {G0, 10, 1}, {B1, 0, 4}, {B0, 15, 1}, {B0, 14, 1}, {B0, 13, 1},
      {B0, 12, 1}, {B0, 11, 1}, {B0, 10, 1}}},
};
// clang-format on

const uint16_t ibl_bc6h_partitions[IBL_BC6H_PARTITIONS] = {
    0xcccc, 0x8888, 0xeeee, 0xecc8, 0xc880, 0xfeec, 0xfec8, 0xec80, 0xc800, 0xffec, 0xfe80,
    0xe800, 0xffe8, 0xff00, 0xfff0, 0xf000, 0xf710, 0x008e, 0x7100, 0x08ce, 0x008c, 0x7310,
    0x3100, 0x8cce, 0x088c, 0x3110, 0x6666, 0x366c, 0x17e8, 0x0ff0, 0x718e, 0x399c};

const uint8_t ibl_bc6h_anchors[IBL_BC6H_PARTITIONS] = {15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15,
                                                       15, 15, 15, 15, 15, 15, 2,  8,  2,  2,  8,
                                                       8,  15, 2,  8,  2,  2,  8,  8,  2,  2};

#define PARTITION_BITS 5
#define HALF_ONE 0x3c00

typedef uint16_t half4 __attribute__((vector_size(8)));

/* A block is a queue of bits, lowest first. */
typedef struct bit_queue {
    uint64_t low, high;
} bit_queue;

static uint32_t take(bit_queue *queue, unsigned count)
{
    const uint32_t value = (uint32_t)queue->low & ((1u << count) - 1);
    queue->low = queue->low >> count | queue->high << (64 - count);
    queue->high >>= count;
    return value;
}

/* Enters at the top, so that after 128 bits the first has reached the bottom. */
static void give(bit_queue *queue, uint32_t value, unsigned count)
{
    (void)take(queue, count);
    queue->high |= (uint64_t)value << (64 - count);
}

static unsigned code_bits(const ibl_bc6h_mode *mode)
{
    return mode->code < 2 ? 2 : 5;
}

static bool has_deltas(const ibl_bc6h_mode *mode)
{
    return mode->delta_bits[0] != mode->precision;
}

static bool has_two_regions(const ibl_bc6h_block *block)
{
    return block->mode < IBL_BC6H_FIRST_ONE_REGION_MODE;
}

static unsigned index_bits(const ibl_bc6h_block *block, unsigned texel)
{
    if (!has_two_regions(block))
        return texel == 0 ? 3 : 4;
    return texel == 0 || texel == ibl_bc6h_anchors[block->partition] ? 2 : 3;
}

void ibl_bc6h_pack(const ibl_bc6h_block *block, uint8_t *bytes)
{
    const ibl_bc6h_mode *mode = &ibl_bc6h_modes[block->mode];
    uint32_t values[IBL_COUNT(block->endpoints)];
    for (size_t i = 0; i < IBL_COUNT(values); i++)
        values[i] = (uint32_t)(block->endpoints[i] -
                               (i >= 3 && has_deltas(mode) ? block->endpoints[i % 3] : 0));
    bit_queue queue = {0};
    give(&queue, mode->code, code_bits(mode));
    for (const ibl_bc6h_field *field = mode->fields; field->count; field++)
        give(&queue, values[field->value] >> field->first, field->count);
    if (has_two_regions(block))
        give(&queue, block->partition, PARTITION_BITS);
    for (unsigned i = 0; i < 16; i++)
        give(&queue, block->indices[i], index_bits(block, i));
    memcpy(bytes, &queue, sizeof queue);
}

static int32_t sign_extend(int32_t value, unsigned bits)
{
    const int32_t sign = 1 << (bits - 1);
    return (value ^ sign) - sign;
}

static uint64_t with_zero_at(uint64_t bits, unsigned place)
{
    return bits + (bits >> place << place);
}

/* False for a reserved mode. */
static bool unpack(const uint8_t *bytes, ibl_bc6h_block *block)
{
    *block = (ibl_bc6h_block){0};
    const unsigned code = bytes[0] & (bytes[0] & 2 ? 31 : 1);
    while (ibl_bc6h_modes[block->mode].code != code)
        if (++block->mode == IBL_BC6H_MODES)
            return false;
    const ibl_bc6h_mode *mode = &ibl_bc6h_modes[block->mode];
    bit_queue queue;
    memcpy(&queue, bytes, sizeof queue);
    (void)take(&queue, code_bits(mode));
    int32_t *values = block->endpoints;
    for (const ibl_bc6h_field *field = mode->fields; field->count; field++)
        values[field->value] |= (int32_t)(take(&queue, field->count) << field->first);
    for (size_t i = 3; has_deltas(mode) && i < IBL_COUNT(block->endpoints); i++)
        values[i] = (values[i % 3] + sign_extend(values[i], mode->delta_bits[i % 3])) &
                    ((1 << mode->precision) - 1);
    if (has_two_regions(block))
        block->partition = take(&queue, PARTITION_BITS);
    /* With a zero for each top bit that is left out, the indices all have one width. */
    const unsigned width = has_two_regions(block) ? 3 : 4;
    uint64_t indices = with_zero_at(queue.low, width - 1);
    if (has_two_regions(block))
        indices = with_zero_at(indices, width * ibl_bc6h_anchors[block->partition] + width - 1);
    for (unsigned i = 0; i < 16; i++, indices >>= width)
        block->indices[i] = (uint8_t)(indices & ((1u << width) - 1));
    return true;
}

/* Widens an endpoint to 16 bits, keeping both ends of the range. */
static int32_t unquantize(int32_t value, unsigned precision, bool is_signed)
{
    if (is_signed)
        value = sign_extend(value, precision);
    const int32_t magnitude = value < 0 ? -value : value;
    if (precision == 16 || magnitude == 0)
        return value;
    const int32_t wide = magnitude >= (1 << (precision - is_signed)) - 1
                             ? 0xffff >> is_signed
                             : ((magnitude << 16) + 0x8000) >> precision;
    return value < 0 ? -wide : wide;
}

/* The three channels of a texel at once. All values are whole numbers under 2^24, and so exact. */
static int4 half_between(float4 start, float4 span, float weight, bool is_signed)
{
    const int4 value = __builtin_convertvector(start + span * weight, int4) >> 6;
    if (!is_signed)
        return ((value << 5) - value) >> 6;
    const int4 sign = value >> 31, magnitude = (value ^ sign) - sign;
    return ((magnitude << 5) - magnitude) >> 5 | (sign & 0x8000);
}

void ibl_bc6h_decode(const uint8_t *bytes, bool is_signed, uint16_t texels[16][4])
{
    static const float weights[2][16] = {
        {0, 4, 9, 13, 17, 21, 26, 30, 34, 38, 43, 47, 51, 55, 60, 64},
        {0, 9, 18, 27, 37, 46, 55, 64}};
    ibl_bc6h_block block;
    if (unpack(bytes, &block))
        for (size_t i = 0; i < IBL_COUNT(block.endpoints); i++)
            block.endpoints[i] =
                unquantize(block.endpoints[i], ibl_bc6h_modes[block.mode].precision, is_signed);
    const bool two_regions = has_two_regions(&block);
    const unsigned regions = two_regions ? ibl_bc6h_partitions[block.partition] : 0;
    float4 starts[2], spans[2];
    for (size_t region = 0; region < 2; region++) {
        const int32_t *ends = block.endpoints + 6 * region;
        const float4 first = __builtin_convertvector((int4){ends[0], ends[1], ends[2]}, float4);
        starts[region] = 64 * first + 32;
        spans[region] = __builtin_convertvector((int4){ends[3], ends[4], ends[5]}, float4) - first;
    }
    for (unsigned i = 0; i < 16; i++) {
        const unsigned region = regions >> i & 1;
        const int4 halves = half_between(starts[region], spans[region],
                                         weights[two_regions][block.indices[i]], is_signed);
        const half4 texel = __builtin_convertvector(halves | (int4){0, 0, 0, HALF_ONE}, half4);
        memcpy(texels[i], &texel, sizeof texel);
    }
}
