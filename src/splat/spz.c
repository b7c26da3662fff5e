/* Niantic's SPZ: a column of bytes for each attribute. Versions 2 and 3 gzip the header and the
 * columns together; version 4 has a plain header and a Zstandard stream for each column. */
#include "base/bytes.h"
#include "base/parallel.h"
#include "splat/decode.h"
#include "splat/formats.h"

#include <libdeflate.h>
#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#define MAGIC "NGSP"
#define GZIP_MAGIC "\x1f\x8b\x08"
#define HEADER_SIZE 16
#define VERSION_4_HEADER_SIZE 32
#define HEADER_ROOM 4096 /* of a gzipped file: its name, Huffman tables and the header */
#define FLAG_ANTIALIASED 1
#define FLAG_EXTENSIONS 2
#define EXTENSION_ROOM ((size_t)1 << 20)
#define COORDINATE_SYSTEM_EXTENSION 0xadbe0003

enum { POSITIONS, OPACITIES, COLORS, SCALES, ROTATIONS, HARMONICS, COLUMN_COUNT };

typedef struct spz_file {
    ibl_context *context;
    ibl_splat_source source;
    uint32_t version;
    uint8_t fraction_bits, flags, stream_count;
    ibl_span streams[COLUMN_COUNT];
    uint8_t *inflated;
    float scales[256];
} spz_file;

static void unpack_rotation(const uint8_t *bytes, uint32_t version, float rotation[4])
{
    float smaller[3];
    if (version == 2) {
        for (int k = 0; k < 3; k++)
            smaller[k] = (float)bytes[k] / 127.5f - 1;
        ibl_complete_quaternion(smaller, 3, rotation);
        return;
    }
    uint32_t word;
    memcpy(&word, bytes, sizeof word);
    for (int k = 2; k >= 0; k--, word >>= 10) { /* a sign and nine bits */
        const int sign = 1 - (int)(word >> 8 & 2);
        smaller[k] = (float)(sign * (int)(word & 511)) * (float)(M_SQRT1_2 / 511);
    }
    ibl_complete_quaternion(smaller, word, rotation);
}

static void unpack_harmonics(float *restrict values, const uint8_t *restrict bytes, size_t count)
{
    for (size_t k = 0; k < count; k++)
        values[k] = (float)(bytes[k] - 128) / 128;
}

static ibl_status unpack(ibl_context *context, const void *data, uint32_t first,
                         const ibl_splats *block, void *scratch)
{
    (void)context;
    (void)scratch;
    const spz_file *file = data;
    const ibl_splat_column *columns = file->source.columns;
    const float unit = ldexpf(1, -file->fraction_bits);
    const size_t sh_count = ibl_splats_sh_count(block);
    for (uint32_t i = 0; i < block->count; i++) {
        const uint8_t *bytes[COLUMN_COUNT];
        for (int column = 0; column < COLUMN_COUNT; column++)
            bytes[column] = columns[column].bytes + (first + i) * columns[column].stride;
        for (int k = 0; k < 3; k++) {
            const uint8_t *fixed = bytes[POSITIONS] + 3 * k;
            block->positions[i][k] =
                (float)((int8_t)fixed[2] * 65536 + fixed[1] * 256 + fixed[0]) * unit;
            block->scales[i][k] = file->scales[bytes[SCALES][k]];
            block->colors[i][k] =
                ibl_splat_base_color(((float)bytes[COLORS][k] - 127.5f) * (1 / (255 * 0.15f)));
        }
        block->colors[i][3] = (float)*bytes[OPACITIES] / 255;
        unpack_rotation(bytes[ROTATIONS], file->version, block->rotations[i]);
        if (sh_count)
            unpack_harmonics((float *)(block->sh + i * sh_count), bytes[HARMONICS], 3 * sh_count);
    }
    return IBL_OK;
}

static ibl_status truncated(const spz_file *file)
{
    return ibl_fail(file->context, IBL_ERROR_MALFORMED, "the file is truncated or damaged");
}

static ibl_status read_header(spz_file *file, ibl_reader *header, bool gzipped)
{
    ibl_splat_source *source = &file->source;
    const ibl_span magic = ibl_read_span(header, 4);
    file->version = ibl_read_u32(header);
    source->count = ibl_read_u32(header);
    source->sh_degree = ibl_read_u8(header);
    file->fraction_bits = ibl_read_u8(header);
    file->flags = ibl_read_u8(header);
    file->stream_count = ibl_read_u8(header);
    if (header->overrun)
        return truncated(file);
    if (!ibl_starts_with(magic, MAGIC, 4))
        return ibl_fail(file->context, IBL_ERROR_UNSUPPORTED,
                        "this gzip file does not hold SPZ splats; unpack it first");
    if (file->version < 2 || file->version > 4)
        return ibl_fail(file->context, IBL_ERROR_UNSUPPORTED,
                        "SPZ version %u is not read; versions 2 to 4 are", file->version);
    if (file->version < 4 && !gzipped)
        return ibl_fail(file->context, IBL_ERROR_MALFORMED, "SPZ version %u must be gzipped",
                        file->version);
    if (source->sh_degree > IBL_HIGHEST_STORED_DEGREE || file->fraction_bits > 24)
        return ibl_fail(file->context, IBL_ERROR_MALFORMED,
                        "the SPZ header is damaged: degree %u, with %u fractional bits",
                        source->sh_degree, file->fraction_bits);
    source->antialiased = file->flags & FLAG_ANTIALIASED;
    return ibl_splat_source_check(file->context, source);
}

static size_t column_size(const spz_file *file, size_t column)
{
    return file->source.columns[column].stride * (size_t)file->source.count;
}

/* Lays the columns out between `before` and `after` spare bytes, and gives the place of the end. */
static ibl_status allocate_columns(spz_file *file, size_t before, size_t after, size_t *end)
{
    const size_t strides[COLUMN_COUNT] = {
        9, 1, 3, 3, file->version == 2 ? 3 : 4, 3 * ibl_sh_count_of_degree(file->source.sh_degree)};
    size_t starts[COLUMN_COUNT];
    *end = before;
    for (size_t column = 0; column < COLUMN_COUNT; column++) {
        file->source.columns[column].stride = strides[column];
        starts[column] = *end;
        *end += column_size(file, column);
    }
    file->inflated = ibl_alloc(file->context, *end + after, 1);
    if (!file->inflated)
        return IBL_ERROR_MEMORY;
    for (size_t column = 0; column < COLUMN_COUNT; column++)
        file->source.columns[column].bytes = file->inflated + starts[column];
    return IBL_OK;
}

static ibl_status read_extensions(spz_file *file, ibl_span records)
{
    ibl_reader reader = ibl_reader_of(records.data, records.size);
    while (file->flags & FLAG_EXTENSIONS && ibl_reader_left(&reader)) {
        const uint32_t type = ibl_read_u32(&reader);
        ibl_reader payload = {.bytes = ibl_read_span(&reader, ibl_read_u32(&reader))};
        const uint32_t system = type == COORDINATE_SYSTEM_EXTENSION ? ibl_read_u32(&payload) : 0;
        if (system > 8)
            return ibl_fail(file->context, IBL_ERROR_UNSUPPORTED,
                            "SPZ coordinate system %u is not read", system);
        if (system) /* one more than three bits that mean right, up and forward */
            file->source.axes = (system - 1) ^ (IBL_SPLAT_Y_DOWN | IBL_SPLAT_Z_BACK);
    }
    return reader.overrun ? truncated(file) : IBL_OK;
}

/* libdeflate is the faster, but it cannot stop after the header. */
static ibl_status read_gzipped_header(spz_file *file, ibl_span stored)
{
    uint8_t bytes[HEADER_SIZE];
    z_stream stream = {.next_in = stored.data,
                       .avail_in = (uInt)IBL_MIN(stored.size, UINT_MAX),
                       .next_out = bytes,
                       .avail_out = sizeof bytes};
    if (inflateInit2(&stream, MAX_WBITS + 16) != Z_OK)
        return ibl_fail(file->context, IBL_ERROR_MEMORY, "out of memory");
    (void)inflate(&stream, Z_SYNC_FLUSH); /* a failure shows as a short header */
    (void)inflateEnd(&stream);
    ibl_reader header = ibl_reader_of(bytes, stream.total_out);
    return read_header(file, &header, true);
}

static ibl_status inflate_gzip(spz_file *file, ibl_span stored)
{
    IBL_TRY(read_gzipped_header(file, stored));
    const size_t spare = file->flags & FLAG_EXTENSIONS ? EXTENSION_ROOM : 0;
    size_t end = 0, size = 0;
    IBL_TRY(allocate_columns(file, HEADER_SIZE, spare, &end));
    struct libdeflate_decompressor *decompressor = libdeflate_alloc_decompressor();
    if (!decompressor)
        return ibl_fail(file->context, IBL_ERROR_MEMORY, "out of memory");
    const enum libdeflate_result result = libdeflate_gzip_decompress(
        decompressor, stored.data, stored.size, file->inflated, end + spare, &size);
    libdeflate_free_decompressor(decompressor);
    if (result == LIBDEFLATE_INSUFFICIENT_SPACE && spare)
        return ibl_fail(
            file->context, IBL_ERROR_LIMIT,
            "the extension records are over the limit of 1 MiB, or the file is damaged");
    if (result == LIBDEFLATE_INSUFFICIENT_SPACE)
        return ibl_fail(file->context, IBL_ERROR_MALFORMED,
                        "the data inflates past the %u splats that the header counts: the file is "
                        "truncated, damaged or a decompression bomb",
                        (unsigned)file->source.count);
    if (result != LIBDEFLATE_SUCCESS)
        return truncated(file);
    if (size < end)
        return ibl_fail(file->context, IBL_ERROR_MALFORMED,
                        "the header counts %u splats, more than the data holds",
                        (unsigned)file->source.count);
    return read_extensions(file, (ibl_span){file->inflated + end, size - end});
}

static ibl_status inflate_stream(void *data, size_t index, uint32_t worker)
{
    (void)worker;
    const spz_file *file = data;
    const size_t column = (index + HARMONICS) % COLUMN_COUNT; /* the longest go first */
    const ibl_span stream = file->streams[column];
    const size_t size = column_size(file, column);
    uint8_t *bytes = file->source.columns[column].bytes;
    const size_t got = size ? ZSTD_decompress(bytes, size, stream.data, stream.size) : 0;
    if (ZSTD_getErrorCode(got) == ZSTD_error_memory_allocation)
        return ibl_fail(file->context, IBL_ERROR_MEMORY, "out of memory in zstd");
    if (got != size)
        return ibl_fail(file->context, IBL_ERROR_MALFORMED,
                        "SPZ stream %zu is damaged, or does not hold %u splats", column,
                        (unsigned)file->source.count);
    return IBL_OK;
}

static ibl_status inflate_streams(spz_file *file, ibl_span stored)
{
    ibl_reader reader = {.bytes = stored};
    IBL_TRY(read_header(file, &reader, false));
    const uint64_t table_offset = ibl_read_u32(&reader);
    (void)ibl_read_span(&reader, VERSION_4_HEADER_SIZE - reader.position);
    IBL_TRY(read_extensions(file, ibl_read_span(&reader, table_offset - VERSION_4_HEADER_SIZE)));
    ibl_reader table = {.bytes = ibl_read_span(&reader, file->stream_count * sizeof(uint64_t[2]))};
    for (size_t column = 0; column < IBL_MIN(file->stream_count, COLUMN_COUNT); column++) {
        file->streams[column] = ibl_read_span(&reader, ibl_read_u64(&table));
        (void)ibl_read_u64(&table); /* its inflated size, which the header already gives */
    }
    if (reader.overrun)
        return truncated(file);
    size_t end = 0;
    IBL_TRY(allocate_columns(file, 0, 0, &end));
    return ibl_run_loop(file->context, &(ibl_loop){inflate_stream, file, .count = COLUMN_COUNT});
}

static bool is_gzip(const ibl_scene_builder *builder)
{
    return memcmp(builder->head, GZIP_MAGIC, 3) == 0;
}

static bool recognizes(const ibl_scene_builder *builder)
{
    return is_gzip(builder) || memcmp(builder->head, MAGIC, 4) == 0;
}

/* So that a count over a limit is met before a file of that size is read. */
static ibl_status check_header(const ibl_scene_builder *builder, spz_file *file)
{
    uint8_t start[HEADER_ROOM];
    ibl_reader reader = ibl_reader_of(start, (size_t)IBL_MIN(builder->input->size, sizeof start));
    IBL_TRY(ibl_input_read(file->context, builder->input, 0, reader.bytes.size, start));
    const ibl_status status = is_gzip(builder) ? read_gzipped_header(file, reader.bytes)
                                               : read_header(file, &reader, false);
    return status == IBL_ERROR_MALFORMED ? IBL_OK : status; /* it may lie further in */
}

static ibl_status load(ibl_scene_builder *builder)
{
    ibl_context *context = builder->context;
    spz_file file = {.context = context,
                     .source = {.axes = IBL_SPLAT_X_RIGHT | IBL_SPLAT_Z_BACK,
                                .stored_size = builder->input->size,
                                .unpack = unpack,
                                .file = &file}};
    for (int byte = 0; byte < 256; byte++)
        file.scales[byte] = expf((float)byte / 16 - 10);
    IBL_TRY(check_header(builder, &file));

    /* The stored bytes go before the splats are allocated, which lowers the peak. */
    ibl_input input = *builder->input;
    input.owned = NULL;
    IBL_TRY(ibl_input_load(context, &input));
    const ibl_span stored = {input.bytes, (size_t)input.size};
    ibl_status status = (is_gzip(builder) ? inflate_gzip : inflate_streams)(&file, stored);
    ibl_free(context, input.owned);
    if (status == IBL_OK)
        status = ibl_scene_add_splats(builder, &file.source);
    ibl_free(context, file.inflated);
    return status;
}

const ibl_scene_format ibl_spz_format = {"SPZ", recognizes, load};
