/* PlayCanvas's compressed PLY: four words for each splat, which give places within the ranges of
 * its chunk, and a byte for each harmonic. */
#include "splat/ply.h"

#include <inttypes.h>
#include <string.h>

#define CHUNK_SPLATS 256

enum { POSITION_RANGE = 0, SCALE_RANGE = 6, COLOR_RANGE = 12, RANGE_COUNT = 18 };
enum { POSITION, ROTATION, SCALE, COLOR, WORD_COUNT };

static const char *const range_names[RANGE_COUNT] = {
    "min_x",       "min_y",       "min_z",       "max_x",       "max_y",       "max_z",
    "min_scale_x", "min_scale_y", "min_scale_z", "max_scale_x", "max_scale_y", "max_scale_z",
    "min_r",       "min_g",       "min_b",       "max_r",       "max_g",       "max_b"};
static const char *const word_names[WORD_COUNT] = {"packed_position", "packed_rotation",
                                                   "packed_scale", "packed_color"};

typedef struct packed_tables {
    const ibl_ply *ply;
    const ibl_ply_element *chunks, *vertices, *harmonics;
    int range_count, range_columns[RANGE_COUNT];
    int word_offsets[WORD_COUNT], sh_offsets[3 * IBL_SPLAT_HARMONICS];
    float sh_values[256];
} packed_tables;

static float unorm(uint32_t word, int shift, int bits)
{
    const uint32_t most = (1U << bits) - 1;
    return (float)(word >> shift & most) * (1.0f / (float)most);
}

/* `range` is three minima and three maxima. */
static float within(const float *range, int axis, float fraction)
{
    return range[axis] * (1 - fraction) + range[axis + 3] * fraction;
}

static void unpack_splat(const uint32_t words[WORD_COUNT], const float ranges[RANGE_COUNT],
                         const ibl_splats *block, uint32_t i)
{
    static const int shifts[3] = {21, 11, 0}, bits[3] = {11, 10, 11};
    float smaller[3];
    for (int k = 0; k < 3; k++) {
        block->positions[i][k] =
            within(ranges + POSITION_RANGE, k, unorm(words[POSITION], shifts[k], bits[k]));
        block->scales[i][k] =
            expf(within(ranges + SCALE_RANGE, k, unorm(words[SCALE], shifts[k], bits[k])));
        block->colors[i][k] = within(ranges + COLOR_RANGE, k, unorm(words[COLOR], 24 - 8 * k, 8));
        smaller[k] = (unorm(words[ROTATION], 20 - 10 * k, 10) - 0.5f) * (float)M_SQRT2;
    }
    block->colors[i][3] = unorm(words[COLOR], 0, 8);
    ibl_complete_wxyz(smaller, words[ROTATION] >> 30, block->rotations[i]);
}

static ibl_status unpack_chunk(ibl_context *context, const packed_tables *tables, uint32_t first,
                               const ibl_splats *chunk, void *scratch)
{
    /* Early files have no colour range. */
    float ranges[RANGE_COUNT] = {[COLOR_RANGE + 3] = 1, 1, 1};
    IBL_TRY(ibl_ply_read_floats(context, tables->ply, tables->chunks, first / CHUNK_SPLATS, 1,
                                scratch));
    for (int k = 0; k < tables->range_count; k++)
        ranges[k] = ((const float *)scratch)[tables->range_columns[k]];

    const uint8_t *row = scratch;
    IBL_TRY(
        ibl_ply_read_rows(context, tables->ply, tables->vertices, first, chunk->count, scratch));
    for (uint32_t i = 0; i < chunk->count; i++, row += tables->vertices->row_size) {
        uint32_t words[WORD_COUNT];
        for (int k = 0; k < WORD_COUNT; k++)
            memcpy(&words[k], row + tables->word_offsets[k], sizeof words[k]);
        unpack_splat(words, ranges, chunk, i);
    }
    return IBL_OK;
}

static ibl_status unpack(ibl_context *context, const void *file, uint32_t first,
                         const ibl_splats *block, void *scratch)
{
    const packed_tables *tables = file;
    for (uint32_t i = 0; i < block->count; i += CHUNK_SPLATS) {
        const ibl_splats chunk = ibl_splats_slice(block, i, CHUNK_SPLATS);
        IBL_TRY(unpack_chunk(context, tables, first + i, &chunk, scratch));
    }
    if (!block->sh)
        return IBL_OK;
    const uint32_t sh_floats = 3 * ibl_splats_sh_count(block);
    const uint8_t *row = scratch;
    float *sh = (float *)block->sh;
    IBL_TRY(
        ibl_ply_read_rows(context, tables->ply, tables->harmonics, first, block->count, scratch));
    for (uint32_t i = 0; i < block->count; i++, row += tables->harmonics->row_size)
        for (uint32_t k = 0; k < sh_floats; k++)
            *sh++ = tables->sh_values[row[tables->sh_offsets[k]]];
    return IBL_OK;
}

static ibl_status columns_to_offsets(ibl_context *context, const ibl_ply_element *element,
                                     ibl_ply_type type, int *columns, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const ibl_ply_property *property = &element->properties[columns[i]];
        if (property->type != type)
            return ibl_fail(context, IBL_ERROR_MALFORMED,
                            "property %s has the wrong type for a compressed PLY", property->name);
        columns[i] = (int)property->offset;
    }
    return IBL_OK;
}

static ibl_status find_harmonics(ibl_context *context, packed_tables *tables,
                                 ibl_splat_source *source)
{
    const ibl_ply_element *harmonics = tables->harmonics;
    if (harmonics->row_count != source->count)
        return ibl_fail(context, IBL_ERROR_MALFORMED,
                        "element sh has %" PRIu64 " rows for %" PRIu64 " splats",
                        harmonics->row_count, source->count);
    IBL_TRY(ibl_ply_find_harmonics(context, harmonics, &source->sh_degree, tables->sh_offsets));
    source->scratch_size += IBL_SPLAT_BLOCK * (size_t)harmonics->row_size;
    /* The middle of each step from -4 to 4, but the two ends themselves. */
    for (int byte = 1; byte < 255; byte++)
        tables->sh_values[byte] = ((float)byte + 0.5f) / 32 - 4;
    tables->sh_values[0] = -4;
    tables->sh_values[255] = 4;
    const uint32_t count = IBL_MIN(ibl_sh_count_of_degree(source->sh_degree), IBL_SPLAT_HARMONICS);
    return columns_to_offsets(context, harmonics, IBL_PLY_UINT8, tables->sh_offsets, 3 * count);
}

ibl_status ibl_load_compressed_ply(ibl_scene_builder *builder, const ibl_ply *ply,
                                   const ibl_ply_element *vertices)
{
    ibl_context *context = builder->context;
    const ibl_ply_element *chunks = ibl_ply_find_element(ply, "chunk");
    if (ply->encoding != IBL_PLY_LITTLE_ENDIAN)
        return ibl_fail(context, IBL_ERROR_UNSUPPORTED,
                        "a compressed PLY must be binary_little_endian");
    if (!chunks || chunks->row_count < IBL_DIV_UP(vertices->row_count, CHUNK_SPLATS))
        return ibl_fail(context, IBL_ERROR_MALFORMED,
                        "element chunk has too few rows for %" PRIu64 " splats",
                        vertices->row_count);

    const bool has_colors = ibl_ply_find_property(chunks, range_names[COLOR_RANGE]) >= 0;
    packed_tables tables = {ply, chunks, vertices, ibl_ply_find_element(ply, "sh"),
                            .range_count = has_colors ? RANGE_COUNT : COLOR_RANGE};
    ibl_splat_source source = {.count = vertices->row_count,
                               .antialiased = ply->antialiased,
                               .axes = IBL_SPLAT_AXES_OF_TRAINING,
                               .stored_size = builder->input->size,
                               .scratch_size = ibl_ply_float_room(chunks) +
                                               CHUNK_SPLATS * (size_t)vertices->row_size,
                               .unpack = unpack,
                               .file = &tables};
    IBL_TRY(ibl_ply_require_properties(context, chunks, range_names, (size_t)tables.range_count,
                                       tables.range_columns));
    IBL_TRY(
        ibl_ply_require_properties(context, vertices, word_names, WORD_COUNT, tables.word_offsets));
    IBL_TRY(columns_to_offsets(context, vertices, IBL_PLY_UINT32, tables.word_offsets, WORD_COUNT));
    if (tables.harmonics)
        IBL_TRY(find_harmonics(context, &tables, &source));
    return ibl_scene_add_splats(builder, &source);
}
