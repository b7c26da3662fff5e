#include "splat/capture.h"

#include "base/context.h"

#include <stdio.h>
#include <string.h>

#define CHUNK 256

typedef struct ply_writer {
    FILE *file;
    splat_format format;
    const char *line_end;
} ply_writer;

static ply_writer begin_ply(const capture *source, splat_format format, const char *path)
{
    const bool text = format == FORMAT_TEXT_PLY;
    const ply_writer out = {fopen(path, "wb"), format, text ? "\r\n" : "\n"};
    require(out.file, "cannot write %s", path);
    const char *binary =
        format == FORMAT_BIG_ENDIAN_PLY ? "binary_big_endian" : "binary_little_endian";
    (void)fprintf(out.file, "%sply%sformat %s 1.0%s", text ? "\xef\xbb\xbf" : "", out.line_end,
                  text ? "ascii" : binary, out.line_end);
    if (source->antialiased)
        (void)fprintf(out.file, "comment SplatRenderMode: mip%s", out.line_end);
    return out;
}

/* `names` are parted by spaces. */
static void declare(const ply_writer *out, const char *type, const char *names)
{
    for (int length; *names; names += length + (names[length] == ' ')) {
        length = (int)strcspn(names, " ");
        (void)fprintf(out->file, "property %s %.*s%s", type, length, names, out->line_end);
    }
}

static void declare_rest(const ply_writer *out, const char *type, const capture *source)
{
    for (uint32_t k = 0; k < 3 * rest_count(source); k++)
        (void)fprintf(out->file, "property %s f_rest_%u%s", type, k, out->line_end);
}

static void put_values(const ply_writer *out, const float *values, size_t count)
{
    if (out->format == FORMAT_PLY)
        (void)fwrite(values, sizeof *values, count, out->file);
    for (size_t i = 0; i < count && out->format == FORMAT_TEXT_PLY; i++)
        (void)fprintf(out->file, "%.9g ", values[i]);
    for (size_t i = 0; i < count && out->format == FORMAT_BIG_ENDIAN_PLY; i++) {
        uint64_t bits;
        memcpy(&bits, &(double){values[i]}, sizeof bits);
        (void)fwrite(&(uint64_t){__builtin_bswap64(bits)}, sizeof bits, 1, out->file);
    }
}

/* All of red, then green, then blue. */
static void list_rest(const capture *source, uint32_t index, float *values)
{
    for (int c = 0; c < 3; c++)
        for (uint32_t k = 0; k < rest_count(source); k++)
            *values++ = source->splats[index].rest[k][c];
}

void write_ply(const capture *source, splat_format format, const char *path)
{
    const ply_writer out = begin_ply(source, format, path);
    const bool unusual = format == FORMAT_BIG_ENDIAN_PLY;
    const char *type = unusual ? "double" : "float";
    (void)fprintf(out.file, "element vertex %u%s", source->count, out.line_end);
    declare(&out, "uchar", unusual ? "segment" : "");
    declare(&out, type, "x y z f_dc_0 f_dc_1 f_dc_2");
    declare_rest(&out, type, source);
    declare(&out, type, "opacity scale_0 scale_1 scale_2 rot_0 rot_1 rot_2 rot_3");
    if (unusual)
        (void)fputs("element face 0\nproperty list uchar int vertex_indices\n", out.file);
    (void)fprintf(out.file, "end_header%s", out.line_end);
    for (uint32_t i = 0; i < source->count; i++) {
        const trained_splat *splat = &source->splats[i];
        float rest[3 * IBL_COUNT(splat->rest)], rotation[4];
        list_rest(source, i, rest);
        for (int k = 0; k < 4; k++)
            rotation[k] = 1.5f * splat->rotation[k]; /* training does not keep them unit */
        if (unusual)
            (void)fputc(7, out.file);
        put_values(&out, splat->position, 3);
        put_values(&out, splat->dc, 3);
        put_values(&out, rest, 3 * (size_t)rest_count(source));
        put_values(&out, &splat->logit, 1);
        put_values(&out, splat->log_scales, 3);
        put_values(&out, rotation, 4);
        if (format == FORMAT_TEXT_PLY)
            (void)fputs(out.line_end, out.file);
    }
    assert_int_equal(fclose(out.file), 0);
}

enum { POSITION, SCALE, COLOR, RANGED_COUNT };

typedef struct chunk_ranges {
    float ends[RANGED_COUNT][2][3];
} chunk_ranges;

static float ranged_value(const trained_splat *splat, int kind, int axis)
{
    if (kind == COLOR)
        return 0.5f + (float)SH_DC * splat->dc[axis];
    return (kind == POSITION ? splat->position : splat->log_scales)[axis];
}

static chunk_ranges measure_chunk(const capture *source, uint32_t first)
{
    chunk_ranges ranges;
    for (int kind = 0; kind < RANGED_COUNT; kind++)
        for (int axis = 0; axis < 3; axis++) {
            float low = INFINITY, high = -INFINITY;
            for (uint32_t i = first; i < IBL_MIN(first + CHUNK, source->count); i++) {
                low = fminf(low, ranged_value(&source->splats[i], kind, axis));
                high = fmaxf(high, ranged_value(&source->splats[i], kind, axis));
            }
            ranges.ends[kind][0][axis] = low;
            ranges.ends[kind][1][axis] = high;
        }
    return ranges;
}

static uint32_t pack_ranged(const trained_splat *splat, const chunk_ranges *ranges, int kind)
{
    uint32_t word = 0;
    for (int axis = 0; axis < 3; axis++) {
        const int bits = kind == COLOR ? 8 : 11 - axis % 2;
        const float low = ranges->ends[kind][0][axis], high = ranges->ends[kind][1][axis];
        word = word << bits |
               quantize((ranged_value(splat, kind, axis) - low) / (high - low), (1U << bits) - 1);
    }
    return word;
}

static void put_packed(const trained_splat *splat, const chunk_ranges *ranges, FILE *file)
{
    float smaller[3];
    uint32_t rotation = smallest_three(splat->rotation, smaller);
    for (int k = 0; k < 3; k++)
        rotation = rotation << 10 | quantize(smaller[k] * M_SQRT1_2 + 0.5, 1023);
    const uint32_t words[4] = {
        pack_ranged(splat, ranges, POSITION), rotation, pack_ranged(splat, ranges, SCALE),
        pack_ranged(splat, ranges, COLOR) << 8 | quantize(opacity_of(splat), 255)};
    (void)fwrite(words, sizeof words, 1, file);
}

void write_compressed_ply(const capture *source, const char *path)
{
    const ply_writer out = begin_ply(source, FORMAT_COMPRESSED_PLY, path);
    (void)fprintf(out.file, "element chunk %u\n", IBL_DIV_UP(source->count, CHUNK));
    declare(&out, "float",
            "min_x min_y min_z max_x max_y max_z min_scale_x min_scale_y min_scale_z max_scale_x "
            "max_scale_y max_scale_z min_r min_g min_b max_r max_g max_b");
    (void)fprintf(out.file, "element vertex %u\n", source->count);
    declare(&out, "uint", "packed_position packed_rotation packed_scale packed_color");
    if (source->degree)
        (void)fprintf(out.file, "element sh %u\n", source->count);
    declare_rest(&out, "uchar", source);
    (void)fputs("end_header\n", out.file);
    chunk_ranges ranges;
    for (uint32_t first = 0; first < source->count; first += CHUNK) {
        ranges = measure_chunk(source, first);
        (void)fwrite(&ranges, sizeof ranges, 1, out.file);
    }
    for (uint32_t i = 0; i < source->count; i++) {
        if (i % CHUNK == 0)
            ranges = measure_chunk(source, i);
        put_packed(&source->splats[i], &ranges, out.file);
    }
    for (uint32_t i = 0; i < source->count; i++) {
        float rest[3 * IBL_COUNT(source->splats->rest)] = {0};
        list_rest(source, i, rest);
        for (uint32_t k = 0; k < 3 * rest_count(source); k++)
            (void)fputc_unlocked((int)((rest[k] / 8 + 0.5f) * 256), out.file);
    }
    assert_int_equal(fclose(out.file), 0);
}
