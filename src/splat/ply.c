/* The PLY that 3D Gaussian Splatting trains: logarithms of scales, and logits of opacities. */
#include "splat/ply.h"

#include "splat/formats.h"

#include <stdio.h>
#include <string.h>

enum { POSITION = 0, COLOR = 3, ROTATION = 6, SCALE = 10, OPACITY = 13, FIELD_COUNT = 14 };

static const char *const field_names[FIELD_COUNT] = {
    "x",     "y",     "z",     "f_dc_0",  "f_dc_1",  "f_dc_2",  "rot_1",
    "rot_2", "rot_3", "rot_0", "scale_0", "scale_1", "scale_2", "opacity"};

typedef struct splat_table {
    const ibl_ply *ply;
    const ibl_ply_element *vertices;
    int fields[FIELD_COUNT], sh[3 * IBL_SPLAT_HARMONICS]; /* columns */
    bool has_logits; /* otherwise opacities are stored as they are, and may pass 1 */
} splat_table;

static int find_harmonic(const ibl_ply_element *element, uint32_t index)
{
    char name[32];
    (void)snprintf(name, sizeof name, "f_rest_%u", index);
    return ibl_ply_find_property(element, name);
}

ibl_status ibl_ply_find_harmonics(ibl_context *context, const ibl_ply_element *element,
                                  uint32_t *degree, int columns[3 * IBL_SPLAT_HARMONICS])
{
    uint32_t stored = 0;
    while (find_harmonic(element, stored) >= 0)
        stored++;
    *degree = 0;
    while (*degree < IBL_HIGHEST_STORED_DEGREE && 3 * ibl_sh_count_of_degree(*degree) < stored)
        ++*degree;
    const uint32_t per_channel = ibl_sh_count_of_degree(*degree);
    if (stored != 3 * per_channel)
        return ibl_fail(context, IBL_ERROR_MALFORMED,
                        "%u f_rest properties make no whole degree of harmonics", stored);
    /* The file has all of red, then green, then blue. */
    for (uint32_t i = 0; i < 3 * IBL_MIN(per_channel, IBL_SPLAT_HARMONICS); i++)
        columns[i] = find_harmonic(element, i % 3 * per_channel + i / 3);
    return IBL_OK;
}

static ibl_status unpack(ibl_context *context, const void *file, uint32_t first,
                         const ibl_splats *block, void *scratch)
{
    const splat_table *table = file;
    const int *fields = table->fields;
    const uint32_t sh_floats = 3 * ibl_splats_sh_count(block);
    const float *row = scratch;
    float *sh = (float *)block->sh;
    IBL_TRY(
        ibl_ply_read_floats(context, table->ply, table->vertices, first, block->count, scratch));
    for (uint32_t i = 0; i < block->count; i++, row += table->vertices->property_count) {
        for (int k = 0; k < 3; k++) {
            block->positions[i][k] = row[fields[POSITION + k]];
            block->scales[i][k] = fields[SCALE + k] < 0 ? 0 : expf(row[fields[SCALE + k]]);
            block->colors[i][k] = ibl_splat_base_color(row[fields[COLOR + k]]);
        }
        const float opacity = row[fields[OPACITY]];
        block->colors[i][3] =
            table->has_logits ? ibl_sigmoid(opacity) : fminf(fmaxf(opacity, 0), 1);
        for (int k = 0; k < 4; k++)
            block->rotations[i][k] = row[fields[ROTATION + k]];
        for (uint32_t k = 0; k < sh_floats; k++)
            *sh++ = row[table->sh[k]];
    }
    return IBL_OK;
}

static ibl_status load_vertices(ibl_scene_builder *builder, const ibl_ply *ply)
{
    ibl_context *context = builder->context;
    const ibl_ply_element *vertices = ibl_ply_find_element(ply, "vertex");
    if (!vertices)
        return ibl_fail(context, IBL_ERROR_UNSUPPORTED,
                        "this PLY holds no Gaussian splats: it has no table of vertices");
    if (ibl_ply_find_property(vertices, "packed_position") >= 0)
        return ibl_load_compressed_ply(builder, ply, vertices);

    splat_table table = {.ply = ply, .vertices = vertices};
    ibl_splat_source source = {.count = vertices->row_count,
                               .antialiased = ply->antialiased,
                               .axes = IBL_SPLAT_AXES_OF_TRAINING,
                               .stored_size = builder->input->size,
                               .scratch_size = IBL_SPLAT_BLOCK * ibl_ply_float_room(vertices),
                               .unpack = unpack,
                               .file = &table};
    /* 2D Gaussian Splatting trains discs, which have no third scale. */
    IBL_TRY(ibl_ply_require_properties(context, vertices, field_names, SCALE + 2, table.fields));
    table.fields[SCALE + 2] = ibl_ply_find_property(vertices, field_names[SCALE + 2]);
    table.fields[OPACITY] = ibl_ply_find_property(vertices, "opacity_linear");
    table.has_logits = table.fields[OPACITY] < 0;
    if (table.has_logits)
        IBL_TRY(ibl_ply_require_properties(context, vertices, field_names + OPACITY, 1,
                                           table.fields + OPACITY));
    IBL_TRY(ibl_ply_find_harmonics(context, vertices, &source.sh_degree, table.sh));
    return ibl_scene_add_splats(builder, &source);
}

static bool recognizes(const ibl_scene_builder *builder)
{
    const size_t start = memcmp(builder->head, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    const uint8_t *head = builder->head + start;
    return memcmp(head, "ply", 3) == 0 && head[3] && strchr(" \t\r\n", head[3]);
}

static ibl_status load(ibl_scene_builder *builder)
{
    ibl_ply *ply = NULL;
    ibl_status status = ibl_ply_open(builder->context, builder->input, &ply);
    if (status == IBL_OK)
        status = load_vertices(builder, ply);
    ibl_ply_close(builder->context, ply);
    return status;
}

const ibl_scene_format ibl_ply_format = {"PLY", recognizes, load};
