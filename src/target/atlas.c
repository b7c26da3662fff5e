#include "target/atlas.h"

#include "base/parallel.h"
#include "base/texture.h"
#include "format/container.h"
#include "pixel/encode.h"
#include "sphere/spread.h"

#include <math.h>
#include <string.h>

/* The shader numbers blocks by m, from log2(size) down to -2. Tiles are 2^m wide, but at least 16;
 * the blocks with m <= 4 lie side by side. */
#define SMALLEST_TILE_LOG2 4
#define SMALLEST_TILE (1 << SMALLEST_TILE_LOG2)
#define SMALL_BLOCKS 7
#define TEXEL_SIZE (4 * sizeof(float))
#define ROWS_PER_TASK SMALLEST_TILE

/* Half floats end at 65504, and HDRLoader multiplies by 256 / 255 before it converts to them. */
#define CEILING 65000.0f

static int block_number(uint32_t size, uint32_t level)
{
    return __builtin_ctz(size) - (int)level;
}

uint32_t ibl_atlas_block_count(uint32_t size)
{
    return (uint32_t)(block_number(size, 0) - SMALLEST_TILE_LOG2 + SMALL_BLOCKS);
}

ibl_grid ibl_atlas_grid(uint32_t size, uint32_t level)
{
    const uint32_t tile = IBL_MAX(size >> level, SMALLEST_TILE);
    return (ibl_grid){IBL_LAYOUT_CUBE, tile, tile, .border = 1};
}

float ibl_atlas_roughness(uint32_t size, uint32_t level)
{
    static const float small[SMALL_BLOCKS] = {0.21f, 0.305f, 0.4f, 1.6f / 3, 2.0f / 3, 0.8f, 1};
    const int m = block_number(size, level);
    return m > SMALLEST_TILE_LOG2 ? exp2f(-0.5f * (float)m) / 1.16f : small[SMALLEST_TILE_LOG2 - m];
}

static uint32_t atlas_width(uint32_t size)
{
    return 3 * IBL_MAX(size, SMALL_BLOCKS * SMALLEST_TILE);
}

static size_t block_left(uint32_t size, uint32_t level)
{
    return (size_t)IBL_MAX(SMALLEST_TILE_LOG2 - block_number(size, level), 0) * 3 * SMALLEST_TILE;
}

typedef struct layout_job {
    const ibl_context *context;
    const ibl_planned_file *file;
    ibl_texture atlas;
} layout_job;

/* A block has -X -Y -Z above +X +Y +Z, and each tile is the standard face mirrored left to right.
 */
static void encode_block_rows(const layout_job *job, const ibl_level_request *level,
                              size_t block_row, uint8_t *place, size_t row_bytes)
{
    const uint32_t tile = level->grid.width;
    const ibl_encoding encoding = job->atlas.encoding;
    for (size_t face = block_row < tile; face < 6; face += 2) {
        const float *row = level->texels + 4 * (face * tile + block_row % tile) * tile;
        const ibl_walk walk = {row + 4 * (size_t)(tile - 1), -4, 4 * (ptrdiff_t)tile, tile,
                               ROWS_PER_TASK};
        (void)IBL_DISPATCH(job->context, ibl_encode_rows)(&walk, 0, ROWS_PER_TASK, encoding, place,
                                                          row_bytes);
        place += ibl_face_bytes(encoding, tile, 1);
    }
}

static ibl_status lay_out_rows(void *data, size_t index, uint32_t worker)
{
    (void)worker;
    const layout_job *job = data;
    const uint32_t size = job->file->levels[0]->grid.width;
    const size_t texel_bytes = ibl_face_bytes(job->atlas.encoding, 1, 1);
    const size_t y = index * ROWS_PER_TASK, row_bytes = job->atlas.levels[0].width * texel_bytes;
    uint8_t *rows = (uint8_t *)job->atlas.levels[0].pixels + y * row_bytes;
    memset(rows, 0, ROWS_PER_TASK * row_bytes);
    for (uint32_t i = 0; i < job->file->level_count; i++) {
        const ibl_level_request *level = job->file->levels[i];
        const size_t top = 2 * (size_t)level->grid.width; /* which is also the block's height */
        if (y >= top && y < 2 * top)
            encode_block_rows(job, level, y - top, rows + block_left(size, i) * texel_bytes,
                              row_bytes);
    }
    return IBL_OK;
}

ibl_status ibl_encode_atlas(ibl_context *context, const ibl_planned_file *file, ibl_buffer *bytes)
{
    for (uint32_t i = 0; i < file->level_count; i++)
        IBL_TRY(ibl_spread_excess_in_place(context, &file->levels[i]->grid, CEILING,
                                           file->levels[i]->texels));
    const uint32_t size = file->levels[0]->grid.width;
    const ibl_container_traits *traits = &ibl_containers[ibl_container_of_name(file->output->name)];
    const ibl_save_options options = {.encoding =
                                          file->encoding ? file->encoding : traits->usual_encoding,
                                      .cube_uv_atlas = true};
    layout_job job = {context, .file = file};
    IBL_TRY(ibl_texture_alloc(context, IBL_LAYOUT_FLAT, options.encoding, atlas_width(size),
                              4 * size, 1, &job.atlas));
    *bytes = (ibl_buffer){0};
    ibl_status status =
        ibl_run_loop(context, &(ibl_loop){lay_out_rows, &job, .count = 4 * size / ROWS_PER_TASK});
    if (status == IBL_OK)
        status = traits->write(context, &job.atlas, &options, bytes);
    if (status != IBL_OK)
        ibl_buffer_free(context, bytes);
    ibl_texture_free(context, &job.atlas);
    return status;
}

static void cut_block(const ibl_level *atlas, size_t left, const ibl_level *cube)
{
    const size_t tile = cube->width + 2;
    float *texel = cube->pixels;
    for (size_t face = 0; face < 6; face++) {
        for (size_t y = 1; y < tile - 1; y++) {
            const size_t start =
                ((3 - face % 2) * tile + y) * atlas->width + left + face / 2 * tile;
            for (size_t x = tile - 2; x > 0; x--, texel += 4)
                memcpy(texel, (const float *)atlas->pixels + 4 * (start + x), TEXEL_SIZE);
        }
    }
}

ibl_status ibl_atlas_levels(ibl_context *context, const ibl_level *atlas, ibl_texture *cubes)
{
    const uint32_t size = atlas->height / 4;
    *cubes = (ibl_texture){0};
    if (size < IBL_MIN_BAKE_SIZE || size > IBL_MAX_BAKE_SIZE ||
        (atlas->height & (atlas->height - 1)) || atlas->width != atlas_width(size))
        return ibl_fail(context, IBL_ERROR_MALFORMED, "%ux%u is not the shape of a three.js atlas",
                        atlas->width, atlas->height);
    for (uint32_t l = 0; l < ibl_atlas_block_count(size); l++) {
        IBL_TRY(ibl_texture_add_cube(context, cubes, ibl_atlas_grid(size, l).width - 2,
                                     l ? ibl_atlas_roughness(size, l) : 0));
        cut_block(atlas, block_left(size, l), &cubes->levels[l]);
    }
    return IBL_OK;
}
