/* ETC1S under BasisLZ (KTX 2.0, "BasisLZ/ETC1S Bitstream Specification"). Each 4x4 block is an
 * index into a codebook of endpoints, which give four colours, and one into a codebook of
 * selectors, which choose among them. Alpha is a second slice of blocks. */
#include "scene/basis/basis.h"
#include "scene/basis/huffman.h"

#define HISTORY_SIZE_BITS 13
#define IMAGE_DESCRIPTION_SIZE 20
#define REPEAT_PREDICTIONS 256
#define LONG_SELECTOR_RUN 63
#define SHORTEST_RUN 3

enum { PREDICTION_TABLE, ENDPOINT_TABLE, SELECTOR_TABLE, RUN_TABLE, TABLE_COUNT };
enum { FROM_LEFT, FROM_ABOVE, FROM_ABOVE_LEFT, FROM_DELTA };

typedef struct block {
    uint16_t endpoint, selector;
} block;

typedef struct decoder {
    uint32_t endpoint_count, selector_count, history_size;
    size_t columns, rows;
    block *colors, *alphas; /* alphas may be NULL */
    uint8_t palettes[UINT16_MAX][4][4];
    uint32_t selectors[UINT16_MAX]; /* two bits for each texel */
    ibl_huffman tables[TABLE_COUNT];
} decoder;

typedef struct slice {
    const decoder *d;
    ibl_bit_stream bits;
    uint32_t predictions; /* the last that were sent: two bits for each of 2x2 blocks */
    uint64_t prediction_run, selector_run;
    uint32_t endpoint; /* of the previous block */
    uint32_t history_cursor;
    uint16_t history[1 << HISTORY_SIZE_BITS]; /* of selectors; the most used drift to the front */
    uint8_t row_predictions[IBL_MAX_IMAGE_SIDE / 8];
} slice;

static void fill_palette(const uint32_t color[3], uint32_t intensity, uint8_t palette[4][4])
{
    static const int steps[8][2] = {{2, 8},   {5, 17},  {9, 29},   {13, 42},
                                    {18, 60}, {24, 80}, {33, 106}, {47, 183}};
    const int *step = steps[intensity], offsets[4] = {-step[1], -step[0], step[0], step[1]};
    for (int i = 0; i < 4; i++) {
        for (int c = 0; c < 3; c++) {
            const int value = (int)(color[c] << 3 | color[c] >> 2) + offsets[i];
            palette[i][c] = (uint8_t)IBL_MIN(IBL_MAX(value, 0), 255);
        }
        palette[i][3] = 255;
    }
}

static bool read_endpoints(decoder *d, ibl_span bytes)
{
    ibl_bit_stream bits = {.bytes = bytes};
    for (int i = 0; i < 4; i++) /* for dark, middle and bright channels, and for intensity */
        ibl_huffman_read(&bits, &d->tables[i]);
    const int channels = ibl_bits_read(&bits, 1) ? 1 : 3;
    uint32_t color[3] = {16, 16, 16}, intensity = 0;
    for (uint32_t i = 0; i < d->endpoint_count; i++) {
        intensity = (intensity + ibl_huffman_decode(&bits, &d->tables[3])) % 8;
        for (int c = 0; c < 3; c++) {
            const ibl_huffman *table = &d->tables[(color[c] > 9) + (color[c] > 21)];
            color[c] = c < channels ? (color[c] + ibl_huffman_decode(&bits, table)) % 32 : color[0];
        }
        fill_palette(color, intensity, d->palettes[i]);
    }
    return !ibl_bits_failed(&bits);
}

static bool read_selectors(decoder *d, ibl_span bytes)
{
    ibl_bit_stream bits = {.bytes = bytes};
    if (ibl_bits_read(&bits, 2) != 0)
        return false;
    const bool raw = ibl_bits_read(&bits, 1);
    if (!raw)
        ibl_huffman_read(&bits, d->tables);
    for (uint32_t i = 0; i < d->selector_count; i++) {
        const bool is_change = i && !raw;
        uint32_t rows = 0;
        for (int y = 0; y < 4; y++)
            rows |=
                (is_change ? ibl_huffman_decode(&bits, d->tables) & 0xFF : ibl_bits_read(&bits, 8))
                << 8 * y;
        d->selectors[i] = is_change ? rows ^ d->selectors[i - 1] : rows;
    }
    return !ibl_bits_failed(&bits);
}

static bool read_slice_tables(decoder *d, ibl_span bytes)
{
    ibl_bit_stream bits = {.bytes = bytes};
    for (int i = 0; i < TABLE_COUNT; i++)
        ibl_huffman_read(&bits, &d->tables[i]);
    d->history_size = ibl_bits_read(&bits, HISTORY_SIZE_BITS);
    return !ibl_bits_failed(&bits);
}

/* Groups of `group_bits`, each followed by a bit that says whether another comes. */
static uint64_t read_long_number(ibl_bit_stream *bits, uint32_t group_bits)
{
    uint64_t number = 0;
    for (uint32_t shift = 0; shift < 32; shift += group_bits) {
        number |= (uint64_t)ibl_bits_read(bits, group_bits) << shift;
        if (!ibl_bits_read(bits, 1))
            break;
    }
    return number;
}

static uint32_t next_predictions(slice *s)
{
    if (s->prediction_run) {
        s->prediction_run--;
        return s->predictions;
    }
    const uint32_t symbol = ibl_huffman_decode(&s->bits, &s->d->tables[PREDICTION_TABLE]);
    if (symbol == REPEAT_PREDICTIONS)
        s->prediction_run = read_long_number(&s->bits, 4) + SHORTEST_RUN - 1;
    else
        s->predictions = symbol;
    return s->predictions;
}

static uint16_t next_endpoint(slice *s, const block *at, size_t x, size_t y)
{
    const decoder *d = s->d;
    if (x % 2 == 0 && y % 2 == 0)
        s->row_predictions[x / 2] = (uint8_t)next_predictions(s);
    const uint32_t source = s->row_predictions[x / 2] >> (y % 2 * 4 + x % 2 * 2) & 3;
    if (source == FROM_DELTA) {
        s->endpoint += ibl_huffman_decode(&s->bits, &d->tables[ENDPOINT_TABLE]);
        s->endpoint -= s->endpoint < d->endpoint_count ? 0 : d->endpoint_count;
    } else if ((source != FROM_ABOVE && !x) || (source != FROM_LEFT && !y)) {
        s->bits.damaged = true;
    } else if (source != FROM_LEFT) {
        s->endpoint = (at - d->columns - (source == FROM_ABOVE_LEFT))->endpoint;
    }
    s->bits.damaged |= s->endpoint >= d->endpoint_count;
    return (uint16_t)s->endpoint;
}

static uint16_t next_selector(slice *s)
{
    const decoder *d = s->d;
    if (s->selector_run) {
        s->selector_run--;
        return s->history[0];
    }
    const uint32_t symbol = ibl_huffman_decode(&s->bits, &d->tables[SELECTOR_TABLE]);
    if (symbol < d->selector_count) {
        s->history[s->history_cursor++] = (uint16_t)symbol;
        if (s->history_cursor >= d->history_size)
            s->history_cursor = d->history_size / 2;
        return (uint16_t)symbol;
    }
    const uint32_t place = symbol - d->selector_count;
    if (place < d->history_size) {
        const uint16_t selector = s->history[place];
        s->history[place] = s->history[place / 2];
        return s->history[place / 2] = selector;
    }
    s->bits.damaged |= place > d->history_size;
    const uint32_t run = ibl_huffman_decode(&s->bits, &d->tables[RUN_TABLE]);
    s->selector_run =
        (run == LONG_SELECTOR_RUN ? read_long_number(&s->bits, 7) : run) + SHORTEST_RUN - 1;
    return s->history[0];
}

static bool read_slice(const decoder *d, ibl_span bytes, block *blocks)
{
    slice s = {.d = d, .bits = {.bytes = bytes}, .history_cursor = d->history_size / 2};
    for (size_t y = 0; y < d->rows && !ibl_bits_failed(&s.bits); y++)
        for (size_t x = 0; x < d->columns; x++, blocks++) {
            blocks->endpoint = next_endpoint(&s, blocks, x, y);
            blocks->selector = next_selector(&s);
        }
    return !ibl_bits_failed(&s.bits);
}

static bool locate_slice(ibl_reader *description, ibl_span level, ibl_span *bytes)
{
    const uint32_t offset = ibl_read_u32(description), size = ibl_read_u32(description);
    return ibl_subspan(level, offset, size, bytes);
}

/* Returns the name of the part that is damaged, if any. */
static const char *read_blocks(decoder *d, const ibl_ktx2 *ktx)
{
    ibl_reader global = {.bytes = ktx->global_data};
    d->endpoint_count = ibl_read_u16(&global);
    d->selector_count = ibl_read_u16(&global);
    uint32_t sizes[4]; /* of the endpoints, selectors, tables and extensions */
    ibl_read_into(&global, sizes, sizeof sizes);
    ibl_reader images = {.bytes =
                             ibl_read_span(&global, IMAGE_DESCRIPTION_SIZE * ktx->level_count)};
    const ibl_span endpoints = ibl_read_span(&global, sizes[0]);
    const ibl_span selectors = ibl_read_span(&global, sizes[1]);
    const ibl_span tables = ibl_read_span(&global, sizes[2]);
    ibl_span colors, alphas;
    (void)ibl_read_u32(&images); /* flags that concern only video */
    if (global.overrun || !d->endpoint_count || !d->selector_count ||
        !locate_slice(&images, ktx->levels[0].stored, &colors) ||
        !locate_slice(&images, ktx->levels[0].stored, &alphas))
        return "global data";
    if (!read_endpoints(d, endpoints))
        return "endpoint codebook";
    if (!read_selectors(d, selectors))
        return "selector codebook";
    if (!read_slice_tables(d, tables))
        return "set of Huffman tables";
    if (!read_slice(d, colors, d->colors))
        return "colour slice";
    d->alphas = alphas.size ? d->colors + d->columns * d->rows : NULL;
    return d->alphas && !read_slice(d, alphas, d->alphas) ? "alpha slice" : NULL;
}

static void decode_block(const void *data, size_t index, ibl_texel_block texels)
{
    const decoder *d = data;
    const uint8_t(*palette)[4] = d->palettes[d->colors[index].endpoint];
    uint32_t choices = d->selectors[d->colors[index].selector];
    for (int i = 0; i < 16; i++)
        memcpy(texels[i], palette[choices >> 2 * i & 3], 4);
    if (!d->alphas)
        return;
    palette = d->palettes[d->alphas[index].endpoint];
    choices = d->selectors[d->alphas[index].selector];
    for (int i = 0; i < 16; i++)
        texels[i][3] = palette[choices >> 2 * i & 3][1];
}

ibl_status ibl_etc1s_decode(ibl_context *context, const ibl_ktx2 *ktx, ibl_picture *picture)
{
    if (ktx->supercompression != IBL_KTX2_BASIS_LZ)
        return ibl_fail(context, IBL_ERROR_UNSUPPORTED, "ETC1S data must be stored as BasisLZ");
    decoder *d =
        ibl_alloc(context, 1, sizeof *d + 2 * ibl_basis_block_count(picture) * sizeof(block));
    if (!d)
        return IBL_ERROR_MEMORY;
    d->columns = IBL_DIV_UP(picture->width, 4);
    d->rows = IBL_DIV_UP(picture->height, 4);
    d->colors = (block *)(d + 1);
    const char *damaged = read_blocks(d, ktx);
    const ibl_status status =
        damaged ? ibl_fail(context, IBL_ERROR_MALFORMED, "the ETC1S %s is damaged", damaged)
                : ibl_basis_fill(context, picture, decode_block, d);
    ibl_free(context, d);
    return status;
}
