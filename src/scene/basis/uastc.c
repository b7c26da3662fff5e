/* UASTC (Khronos Data Format Specification 1.4, "Universal ASTC Compressed Texture Images"). A 4x4
 * block is 128 bits: its mode, hints for transcoders, a partition or a second plane's channel,
 * pairs of endpoint colours, and each texel's weight between a pair. */
#include "scene/basis/basis.h"

#define BLOCK_BYTES 16
#define MODE_COUNT 19
#define SOLID_MODE 8
#define LONGEST_MODE_CODE 7

typedef struct partitions {
    uint32_t count, index_bits;
    const char (*subsets)[17]; /* the subset of each texel */
} partitions;

static const char two_subset_list[][17] = {
    "0011001100110011", "0001000100010001", "1000100010001000", "0001001100110111",
    "1111111011101100", "0011011101111111", "1110110010000000", "1111111011001000",
    "0000000000010011", "1100100000000000", "0000000101111111", "1111111111101000",
    "1110100000000000", "1111111100000000", "0000111111111111", "1111111111110000",
    "1000111011111111", "1111111101110001", "0111001100010000", "0011000100000000",
    "0000100011001110", "1111111101110011", "1000110011001110", "0011000100010000",
    "1111011101110011", "0110011001100110", "1111000000001111", "1010101010101010",
    "1111000011110000", "1001001101101100"};
static const char mode_7_list[][17] = {
    "0000111100000000", "0010001000100010", "1100110010000000", "0000000100110011",
    "1111111100001111", "0100010001000100", "0001001111111111", "0111001100110011",
    "1100000000111100", "0111011100000000", "0000000011101110", "1100000000001100",
    "0111001100000000", "0000000111111111", "1111111111110110", "1100110011001000",
    "1111111110001000", "0011011011001000", "1111011100000000"};
static const char three_subset_list[][17] = {
    "0000000011221122", "1111111100002222", "1111000000002222", "1111222200000000",
    "1120112011201120", "0112011201120112", "0211021102110211", "2000200021112111",
    "2012201220122012", "1111000022221111", "0022001100110022"};

static const partitions whole = {1, 0, (const char[][17]){"0000000000000000"}};
static const partitions halves = {IBL_COUNT(two_subset_list), 5, two_subset_list};
static const partitions mode_7_halves = {IBL_COUNT(mode_7_list), 5, mode_7_list};
static const partitions thirds = {IBL_COUNT(three_subset_list), 4, three_subset_list};

typedef struct mode {
    uint8_t code, code_bits, hint_bits;
    uint8_t channels; /* 2: luminance and alpha */
    uint8_t subsets, planes;
    uint8_t base, endpoint_bits; /* an endpoint is a digit in this base, and these plain bits */
    uint8_t weight_bits;
    const partitions *partitions;
} mode;

static const mode modes[MODE_COUNT] = {
    {0x01, 4, 15, 3, 1, 1, 3, 6, 4, &whole},  {0x35, 6, 15, 3, 1, 1, 1, 8, 2, &whole},
    {0x1D, 5, 15, 3, 2, 1, 1, 4, 3, &halves}, {0x03, 5, 15, 3, 3, 1, 3, 2, 2, &thirds},
    {0x13, 5, 15, 3, 2, 1, 5, 3, 2, &halves}, {0x0B, 5, 15, 3, 1, 1, 1, 8, 3, &whole},
    {0x1B, 5, 15, 3, 1, 2, 5, 5, 2, &whole},  {0x07, 5, 15, 3, 2, 1, 5, 3, 2, &mode_7_halves},
    {0x17, 5, 0, 4, 1, 1, 1, 8, 1, &whole},   {0x0F, 5, 23, 4, 2, 1, 1, 4, 2, &halves},
    {0x02, 3, 17, 4, 1, 1, 3, 4, 4, &whole},  {0x00, 2, 17, 4, 1, 2, 3, 4, 2, &whole},
    {0x06, 3, 17, 4, 1, 1, 3, 6, 3, &whole},  {0x1F, 5, 23, 4, 1, 2, 1, 8, 1, &whole},
    {0x0D, 5, 23, 4, 1, 1, 1, 8, 2, &whole},  {0x05, 7, 23, 2, 1, 1, 1, 8, 4, &whole},
    {0x15, 6, 23, 2, 2, 1, 1, 8, 2, &halves}, {0x25, 6, 23, 2, 1, 2, 1, 8, 2, &whole},
    {0x09, 4, 15, 3, 1, 1, 1, 5, 5, &whole}};

typedef struct decoder {
    const uint8_t *blocks;
    uint8_t mode_by_code[1 << LONGEST_MODE_CODE]; /* MODE_COUNT if reserved */
    uint8_t endpoints[MODE_COUNT][256];           /* by digit << endpoint_bits | bits */
    uint8_t weights[MODE_COUNT][32];              /* 0 to 64 */
} decoder;

typedef struct block_bits {
    uint8_t bytes[BLOCK_BYTES + sizeof(uint16_t)];
    uint32_t position;
} block_bits;

/* At most eight. */
static uint32_t take(block_bits *bits, uint32_t count)
{
    uint16_t word;
    memcpy(&word, bits->bytes + bits->position / 8, sizeof word);
    const uint32_t value = (uint32_t)word >> bits->position % 8 & ((1u << count) - 1);
    bits->position += count;
    return value;
}

static uint32_t replicate_bits(uint32_t value, uint32_t bits, uint32_t wanted)
{
    uint32_t wide = 0, length = 0;
    for (; length < wanted; length += bits)
        wide = wide << bits | value;
    return wide >> (length - wanted);
}

/* ASTC's endpoint unquantisation, for the five ranges that UASTC uses. */
static uint8_t unquantize_endpoint(uint32_t digit, uint32_t plain, uint32_t bits)
{
    const uint32_t high = plain >> 1, flip = plain & 1 ? 0x1FF : 0;
    const uint32_t steps[] = {[2] = 93, [3] = 26, [4] = 22, [5] = 6, [6] = 5};
    const uint32_t starts[] = {[2] = high * 0x116,
                               [3] = high << 7 | high << 1 | high >> 1,
                               [4] = high << 6 | high,
                               [5] = high << 5 | high >> 3,
                               [6] = high << 4 | high >> 4};
    return (uint8_t)((flip & 0x80) | ((digit * steps[bits] + starts[bits]) ^ flip) >> 2);
}

static void prepare(decoder *d)
{
    memset(d->mode_by_code, MODE_COUNT, sizeof d->mode_by_code);
    for (uint8_t index = 0; index < MODE_COUNT; index++) {
        const mode *m = &modes[index];
        for (size_t code = m->code; code < sizeof d->mode_by_code; code += 1u << m->code_bits)
            d->mode_by_code[code] = index;
        const uint32_t bits = m->endpoint_bits;
        for (uint32_t i = 0; i < (uint32_t)m->base << bits; i++)
            d->endpoints[index][i] = m->base == 1
                                         ? (uint8_t)replicate_bits(i, bits, 8)
                                         : unquantize_endpoint(i >> bits, i % (1u << bits), bits);
        for (uint32_t i = 0; i < 1u << m->weight_bits; i++) {
            const uint32_t weight = replicate_bits(i, m->weight_bits, 6);
            d->weights[index][i] = (uint8_t)(weight + (weight > 32));
        }
    }
}

/* Five ternary or three quinary digits share each field. */
static void read_digits(block_bits *bits, uint32_t base, uint32_t count, uint8_t *digits)
{
    static const uint8_t ternary_bits[] = {0, 2, 4, 5, 7, 8};
    const uint32_t group = base == 3 ? 5 : 3;
    for (uint32_t first = 0; first < count; first += group) {
        const uint32_t size = IBL_MIN(group, count - first);
        uint32_t field = take(bits, base == 3 ? ternary_bits[size] : 7);
        for (uint32_t i = 0; i < size; i++) {
            digits[first + i] = (uint8_t)(base == 3 ? field % 3 : field % 5);
            field = base == 3 ? field / 3 : field / 5;
        }
    }
}

/* [subset][low, high][RGBA] */
static void read_endpoints(block_bits *bits, const mode *m, const uint8_t *values,
                           uint8_t colors[3][2][4])
{
    uint8_t digits[18] = {0};
    const uint8_t *digit = digits;
    if (m->base > 1)
        read_digits(bits, m->base, 2u * m->subsets * m->channels, digits);
    for (int subset = 0; subset < m->subsets; subset++) {
        uint8_t stored[4][2] = {[3] = {255, 255}};
        for (int c = 0; c < m->channels; c++)
            for (int end = 0; end < 2; end++)
                stored[c][end] =
                    values[*digit++ << m->endpoint_bits | take(bits, m->endpoint_bits)];
        for (int c = 0; c < 4; c++)
            for (int end = 0; end < 2; end++)
                colors[subset][end][c] = stored[m->channels == 2 ? c / 3 : c][end];
    }
}

static void fill_solid(const uint8_t color[4], ibl_texel_block texels)
{
    for (int i = 0; i < 16; i++)
        memcpy(texels[i], color, 4);
}

/* Flat arrays, so that the compiler blends the whole block in vectors. */
static void blend(const uint8_t *low, const uint8_t *high, const uint8_t *weights,
                  uint8_t *restrict texels)
{
    for (size_t i = 0; i < sizeof(ibl_texel_block); i++) {
        /* (sum * 257 + 32) >> 14, without leaving 16 bits */
        const uint16_t sum = (uint16_t)(low[i] * (64 - weights[i]) + high[i] * weights[i]);
        texels[i] = (uint8_t)((uint16_t)(sum + ((uint16_t)(sum + 32) >> 8)) >> 6);
    }
}

static bool decode_interpolated(const decoder *d, uint32_t index, block_bits *bits,
                                ibl_texel_block texels)
{
    const mode *m = &modes[index];
    const uint32_t partition = take(bits, m->partitions->index_bits);
    if (partition >= m->partitions->count)
        return false;
    const uint32_t second_plane = m->planes == 2 && m->channels > 2 ? take(bits, 2) : 3;
    uint8_t colors[3][2][4] = {0};
    read_endpoints(bits, m, d->endpoints[index], colors);

    ibl_texel_block low, high, weights;
    uint32_t seen_subsets = 0;
    for (int i = 0; i < 16; i++) {
        const int subset = m->partitions->subsets[partition][i] - '0';
        /* The first weight of each subset has no top bit. */
        const uint32_t weight_bits = m->weight_bits - !(seen_subsets >> subset & 1);
        seen_subsets |= 1u << subset;
        memcpy(low[i], colors[subset][0], 4);
        memcpy(high[i], colors[subset][1], 4);
        memset(weights[i], d->weights[index][take(bits, weight_bits)], 4);
        if (m->planes == 2)
            weights[i][second_plane] = d->weights[index][take(bits, weight_bits)];
    }
    blend((uint8_t *)low, (uint8_t *)high, (uint8_t *)weights, (uint8_t *)texels);
    return true;
}

static void decode_block(const void *data, size_t block, ibl_texel_block texels)
{
    static const uint8_t error_color[4] = {255, 0, 255, 255};
    const decoder *d = data;
    block_bits bits = {0};
    memcpy(bits.bytes, d->blocks + block * BLOCK_BYTES, BLOCK_BYTES);
    const uint32_t index = d->mode_by_code[bits.bytes[0] % sizeof d->mode_by_code];
    if (index == MODE_COUNT) {
        fill_solid(error_color, texels);
        return;
    }
    bits.position = modes[index].code_bits + modes[index].hint_bits;
    if (index == SOLID_MODE) {
        uint8_t color[4];
        for (int c = 0; c < 4; c++)
            color[c] = (uint8_t)take(&bits, 8);
        fill_solid(color, texels);
    } else if (!decode_interpolated(d, index, &bits, texels)) {
        fill_solid(error_color, texels);
    }
}

ibl_status ibl_uastc_decode(ibl_context *context, const ibl_ktx2 *ktx, ibl_picture *picture)
{
    const size_t size = ibl_basis_block_count(picture) * BLOCK_BYTES;
    if (ktx->levels[0].inflated_size != size)
        return ibl_fail(context, IBL_ERROR_MALFORMED, "UASTC data of %ux%u must have %zu bytes",
                        picture->width, picture->height, size);
    uint8_t *blocks = ibl_alloc(context, size, 1);
    if (!blocks)
        return IBL_ERROR_MEMORY;
    decoder d = {.blocks = blocks};
    prepare(&d);
    ibl_status status = ibl_ktx2_read_level(context, ktx, 0, blocks, size);
    if (status == IBL_OK)
        status = ibl_basis_fill(context, picture, decode_block, &d);
    ibl_free(context, blocks);
    return status;
}
